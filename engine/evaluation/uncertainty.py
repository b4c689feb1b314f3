"""How far the scores can be trusted: bootstrap intervals on skill, and the reliability of forecast intervals.

Errors of neighbouring forecasts are far from independent: their horizons overlap, and storms come in bursts. So the
bootstrap resamples long blocks of consecutive forecasts (the circular block bootstrap). Every model gets the same
blocks, which makes the interval on a difference much narrower than the two skills' own intervals suggest.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from engine.evaluation.scores import BY_MODEL, Forecasts, Moment, Track, scored_by_all, tracks

CONFIDENCE = 0.95
RESAMPLES = 1000
FEWEST_BLOCKS, MOST_BLOCKS = 8, 50
HORIZONS_PER_BLOCK = 3
ACTIVITY_SPAN = "600s"


def skill_intervals(forecasts: Forecasts, start: Moment = None, end: Moment = None) -> pd.DataFrame:
    """`model, protocol, horizon_s, skill, low, high`: each skill with its 95% interval.

    The bounds are NaN where the window is too short for its horizon to give an honest interval.
    """
    rows = [
        {"model": model, **key, "skill": samples[0], **_bounds(samples[1:])}
        for key, skills in _resampled_skills(forecasts, start, end)
        for model, samples in skills.items()
    ]
    return pd.DataFrame(rows, columns=[*BY_MODEL, "skill", "low", "high"])


def skill_differences(forecasts: Forecasts, start: Moment = None, end: Moment = None) -> pd.DataFrame:
    """`model, other, protocol, horizon_s, difference, low, high, differs`, for each pair of models.

    `difference` is the skill of `model` less that of `other`. They differ where its 95% interval leaves out zero.
    """
    rows = []
    for key, skills in _resampled_skills(forecasts, start, end):
        for other, model in itertools.combinations(skills, 2):
            samples = skills[model] - skills[other]
            bounds = _bounds(samples[1:])
            differs = bounds["low"] > 0 or bounds["high"] < 0
            rows.append({"model": model, "other": other, **key, "difference": samples[0], **bounds, "differs": differs})
    columns = ["model", "other", "protocol", "horizon_s", "difference", "low", "high", "differs"]
    return pd.DataFrame(rows, columns=columns)


def reliability(forecasts: Forecasts, start: Moment = None, end: Moment = None, bins: int = 10) -> pd.DataFrame:
    """How often the 80% interval held, from the quietest forecasts (`bin` 1) to the most active.

    The columns are `model, protocol, horizon_s, bin, activity_a, coverage, below, above, width_a, n`. Activity is the
    standard deviation of the current in the ten minutes up to the issue time. A reliable interval has a coverage of
    0.8 in every bin, with 0.1 of the readings below it and 0.1 above. Models without intervals have no rows.
    """
    rows = []
    for key, track in tracks(forecasts, BY_MODEL):
        chosen = np.flatnonzero(track.scored(start, end) & (track.lower <= track.upper))
        if not len(chosen):
            continue
        recent = pd.Series(track.persistence, track.issued.view("datetime64[ns]")).rolling(ACTIVITY_SPAN)
        activity = recent.std(ddof=0).to_numpy()
        ranked = chosen[np.argsort(activity[chosen], kind="stable")]
        for number, members in enumerate(np.array_split(ranked, min(bins, len(ranked))), start=1):
            observed, lower, upper = track.observed[members], track.lower[members], track.upper[members]
            below, above = np.mean(observed < lower), np.mean(observed > upper)
            shares = (1 - below - above, below, above)
            rows.append(
                (*key.values(), number, activity[members].mean(), *shares, np.mean(upper - lower), len(members))
            )
    return pd.DataFrame(rows, columns=[*BY_MODEL, "bin", "activity_a", "coverage", "below", "above", "width_a", "n"])


def _bounds(samples: np.ndarray) -> dict[str, float]:
    samples = samples[np.isfinite(samples)]
    if len(samples) < RESAMPLES / 2:
        return {"low": np.nan, "high": np.nan}
    low, high = np.quantile(samples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return {"low": low, "high": high}


def _resampled_skills(
    forecasts: Forecasts, start: Moment, end: Moment
) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """For each protocol and horizon, every model's skill on the forecasts that all made, followed by its resamples."""
    rivals: dict[tuple[str, float], dict[str, Track]] = {}
    for key, track in tracks(forecasts, BY_MODEL):
        rivals.setdefault((key["protocol"], key["horizon_s"]), {})[key["model"]] = track
    for (protocol, horizon_s), models in rivals.items():
        shared = scored_by_all([*models.values()], start, end)
        if not len(shared[0]):
            continue
        errors = []
        for track, rows in zip(models.values(), shared, strict=True):
            errors.append(track.forecast[rows] - track.observed[rows])
        errors.append(track.persistence[rows] - track.observed[rows])
        issued = track.issued[rows]
        overlap = np.median(np.searchsorted(issued, track.target[rows[::16]]) - np.arange(0, len(issued), 16))
        sums = _block_sums(np.square(errors), int(HORIZONS_PER_BLOCK * overlap))
        ratios = np.divide(sums[:-1], sums[-1], out=np.full_like(sums[:-1], np.nan), where=sums[-1] > 0)
        yield {"protocol": protocol, "horizon_s": horizon_s}, dict(zip(models, 1 - ratios, strict=True))


def _block_sums(squares: np.ndarray, shortest_block: int) -> np.ndarray:
    """Each row's sum, and then its sums over resampled blocks if there are enough of them."""
    count = squares.shape[1]
    block = max(shortest_block, round(count**0.5), count // MOST_BLOCKS)
    totals = squares.sum(axis=1, keepdims=True)
    if count // block < FEWEST_BLOCKS:
        return totals
    running = np.cumsum(np.hstack([np.zeros_like(totals), squares, squares[:, :block]]), axis=1)
    starts = np.random.default_rng(0).integers(count, size=(RESAMPLES, count // block))
    return np.hstack([totals, (running[:, starts + block] - running[:, starts]).sum(axis=2)])
