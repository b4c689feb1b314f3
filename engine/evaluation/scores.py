"""Scores of point forecasts, for the test interval, for any window inside it and for each mode.

Every function takes `Result.forecasts` or `Result.modes`. A window selects forecasts by the time that they are for,
`issued + horizon_s`, and includes both of its ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.evaluation.lag import lag_seconds
from engine.record import SECOND, nanoseconds, utc_times

BY_MODEL = ("model", "protocol", "horizon_s")
BY_MODE = ("model", "mode", "horizon_s")
SCORE_COLUMNS = ["r2", "rmse", "mae", "skill", "lag_s", "coverage", "n"]

Moment = datetime | str | None


@dataclass(frozen=True, eq=False)
class Track:
    """The forecasts of one model at one horizon, as plain arrays in the order of issue."""

    issued: np.ndarray
    target: np.ndarray
    forecast: np.ndarray
    observed: np.ndarray
    persistence: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @cached_property
    def is_one_series(self) -> bool:
        """Whether it has one horizon and no issue time twice, which a group that pools models or runs has not."""
        return bool((np.diff(self.issued) > 0).all() and not np.ptp(self.target - self.issued))

    @cached_property
    def _answered(self) -> np.ndarray:
        return np.isfinite(self.forecast + self.observed + self.persistence)

    def scored(self, start: Moment = None, end: Moment = None) -> np.ndarray:
        """Which rows have a forecast and its truth, inside the window."""
        chosen = self._answered.copy()
        if start is not None:
            chosen &= self.target >= pd.Timestamp(start).value
        if end is not None:
            chosen &= self.target <= pd.Timestamp(end).value
        return chosen


Tracks = list[tuple[dict[str, Any], Track]]
Forecasts: TypeAlias = pd.DataFrame | Tracks
"""A table, or its tracks. Splitting it once is quicker where many windows are scored."""


def tracks(table: Forecasts, by: Sequence[str], quantity: str = "gic") -> Tracks:
    """Each group of the table with its key, in the order in which they first appear."""
    if isinstance(table, list):
        return table
    if table.empty:
        return []
    issued = nanoseconds(table["issued"])
    columns = [issued, issued + np.rint(table["horizon_s"].to_numpy(float) * SECOND).astype(np.int64)]
    absent = np.broadcast_to(np.nan, len(table))
    for name in ("forecast", "observed", "persistence", "lower", "upper"):
        columns.append(table[name].to_numpy(float) if name in table else absent)

    # Stored tables keep each group together, so grouping the runs of equal keys spares hashing every row.
    keys = table[list(dict.fromkeys([*by, *table.columns.intersection(["quantity"])]))]
    changed = np.logical_or.reduce([np.asarray(keys[name].array[1:] != keys[name].array[:-1]) for name in keys])
    edges = np.concatenate([[0], np.flatnonzero(changed) + 1, [len(table)]])
    runs = keys.iloc[edges[:-1]].reset_index(drop=True)
    if "quantity" in runs:
        runs = runs[runs["quantity"] == quantity]
    found = []
    for key, group in runs.groupby(list(by), sort=False, observed=True):
        spans = [(edges[run], edges[run + 1]) for run in group.index]
        rows = slice(*spans[0]) if len(spans) == 1 else np.concatenate([np.arange(*span) for span in spans])
        order = np.argsort(issued[rows], kind="stable") if (np.diff(issued[rows]) < 0).any() else slice(None)
        found.append((dict(zip(by, key, strict=True)), Track(*(column[rows][order] for column in columns))))
    return found


def score(table: Forecasts, by: Sequence[str] = BY_MODEL, start: Moment = None, end: Moment = None) -> pd.DataFrame:
    """R², RMSE, MAE, skill, lag and the coverage of the 80% interval, for each group of forecasts of the current.

    Skill is 1 - MSE / MSE of persistence on the same rows. `n` counts the forecasts that had a reading to answer
    them. A score that is undefined, such as R² of a constant current, is NaN.
    """
    rows = [key | _scores(track, track.scored(start, end)) for key, track in tracks(table, by)]
    return pd.DataFrame(rows, columns=[*by, *SCORE_COLUMNS])


def _skill(squared_error: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Against a flawless reference only an equal has a skill, of 0."""
    return 1 - np.divide(squared_error, reference, out=np.where(squared_error == 0, 1, np.nan), where=reference > 0)


def _scores(track: Track, scored: np.ndarray) -> dict[str, float]:
    observed = track.observed[scored]
    if not len(observed):
        return {"n": 0}
    error, change = track.forecast[scored] - observed, track.persistence[scored] - observed
    squared_error = np.square(error).sum()
    lower, upper = track.lower[scored], track.upper[scored]
    intervals = np.count_nonzero(lower <= upper)
    horizon_s = (track.target[0] - track.issued[0]) / SECOND
    series = (track.forecast, track.observed, track.persistence)
    return {
        "r2": 1 - squared_error / (observed.var() * len(observed)) if np.ptp(observed) else np.nan,
        "rmse": np.sqrt(squared_error / len(observed)),
        "mae": np.abs(error).mean(),
        "skill": float(_skill(squared_error, np.square(change).sum())),
        "lag_s": lag_seconds(track.issued, horizon_s, *series, scored) if track.is_one_series else np.nan,
        "coverage": np.count_nonzero((lower <= observed) & (observed <= upper)) / intervals if intervals else np.nan,
        "n": len(observed),
    }


def running_scores(track: Track) -> dict[str, np.ndarray]:
    """R², RMSE, MAE, skill, coverage and n of the track's first scored row, of its first two, and so on."""
    scored = track.scored()
    observed, lower, upper = track.observed[scored], track.lower[scored], track.upper[scored]
    error, count = track.forecast[scored] - observed, np.arange(1, len(observed) + 1)
    squared_error, reference = np.cumsum(error**2), np.cumsum((track.persistence[scored] - observed) ** 2)
    rise = observed - observed[:1]
    spread = np.cumsum(rise**2) - np.cumsum(rise) ** 2 / count
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "r2": np.where(spread > 0, 1 - squared_error / spread, np.nan),
            "rmse": np.sqrt(squared_error / count),
            "mae": np.cumsum(np.abs(error)) / count,
            "skill": _skill(squared_error, reference),
            "coverage": np.cumsum((lower <= observed) & (observed <= upper)) / np.cumsum(lower <= upper),
            "n": count,
        }


def error_shares(modes: Forecasts, start: Moment = None, end: Moment = None) -> pd.DataFrame:
    """Where the squared error of the summed forecast comes from: `model, mode, horizon_s, share`.

    The total error is the sum of the modes' errors, so its square splits exactly into each mode's product with it.
    The shares of a model add up to 1. A mode whose errors cancel those of the others has a negative share.
    """
    groups: dict[tuple[str, float], dict[str, Track]] = {}
    for key, track in tracks(modes, BY_MODE):
        groups.setdefault((key["model"], key["horizon_s"]), {})[key["mode"]] = track
    rows = []
    for (model, horizon_s), by_mode in groups.items():
        shared = scored_by_all([*by_mode.values()], start, end)
        errors = [
            track.forecast[own] - track.observed[own] for track, own in zip(by_mode.values(), shared, strict=True)
        ]
        products = np.einsum("mi,i", errors, sum(errors))
        shares = products / (products.sum() or np.nan)
        rows += [(model, mode, horizon_s, share) for mode, share in zip(by_mode, shares, strict=True)]
    return pd.DataFrame(rows, columns=[*BY_MODE, "share"])


def scored_by_all(group: Sequence[Track], start: Moment = None, end: Moment = None) -> list[np.ndarray]:
    """Each track's rows at the issue times that are scored in every one of them."""
    rows = [np.flatnonzero(track.scored(start, end)) for track in group]
    times = [track.issued[own] for track, own in zip(group, rows, strict=True)]
    if all(np.array_equal(times[0], others) for others in times[1:]):
        return rows
    shared = reduce(lambda some, others: np.intersect1d(some, others, assume_unique=True), times)
    return [np.searchsorted(track.issued, shared) for track in group]


def most_active_window(forecasts: Forecasts, span_s: float = 300) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The start and end of the `span_s` seconds in which the observed current strays most from its mean there."""
    candidates = [track for _, track in tracks(forecasts, BY_MODEL) if track.scored().any()]
    if not candidates:
        raise GicastError("No forecast of this run has a reading to be scored against.")
    track = min(candidates, key=lambda track: track.target[0] - track.issued[0])
    scored = track.scored()
    times, values = track.target[scored], track.observed[scored] - track.observed[scored].mean()

    # Windows that would pass the last reading are left out, unless the whole interval is shorter than one.
    span = round(span_s * SECOND)
    first = np.arange(max(np.searchsorted(times, times[-1] - span, side="right"), 1))
    stop = np.searchsorted(times, times[first] + span, side="right")
    sums, squares = (np.concatenate([[0], np.cumsum(powers)]) for powers in (values, values**2))
    spread = squares[stop] - squares[first] - (sums[stop] - sums[first]) ** 2 / (stop - first)
    start = times[np.argmax(spread)]
    start, end = utc_times([start, min(start + span, times[-1])])
    return start, end
