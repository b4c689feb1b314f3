"""Alerts that the current will pass a level in the next ten minutes, with their log and their scores.

The level is in amperes at the neutral, and a reading passes it when its absolute value reaches it. The state at an
issue time depends on nothing later. Outcomes do, so each of them carries the time from which it is known.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.record import SECOND, nanoseconds, possible, utc_times
from engine.result import PEAK_HORIZON_S

DEFAULT_LEVEL_A = 10.0
"""Until a monitor's user sets one. A level taken from the record would give its future away."""
RAISE_PROBABILITY = 0.5
CLEAR_PROBABILITY = 0.3
CLEAR_AFTER_S = 180

CAVEAT = (
    "gicast is a research tool, not a protection system. "
    "It cannot foresee a sudden commencement from the current alone."
)
OUTCOMES = ("under way", "miss", "hit", "open", "false alarm")
ALERT_SCORE_COLUMNS = ["hits", "misses", "false_alarms", "correct_negatives", "pod", "pofd", "hss", "brier"]
NEVER = np.iinfo(np.int64).min  # pandas reads this as NaT


@dataclass(frozen=True, eq=False)
class Alerts:
    """The alerts of one model at one level.

    `states` has a row for each issue time: `issued`, `probability`, `alert`, `persistence` (the level was passed in
    the last ten minutes) and `event` (1 if it was passed in the next ten, 0 if not, NaN if that is unknown).

    `log` has a row for each alert: `raised`, `cleared`, `passed` (the first reading at the level), `lead_s`, `outcome`
    and `decided`, from when the outcome is known. The outcomes are:

    - "hit": the current passed the level while the alert stood;
    - "miss": it passed with no alert standing, and so raised this one;
    - "false alarm": the alert cleared before it did;
    - "open": the alert still stands and the level has not been passed;
    - "under way": the current was already at the level when the forecasts began.
    """

    states: pd.DataFrame
    log: pd.DataFrame


def alert_state(issued: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Whether an alert stands at each issue time, in nanoseconds.

    It is raised at `RAISE_PROBABILITY`, and clears only once the probability has stayed under the lower
    `CLEAR_PROBABILITY` for `CLEAR_AFTER_S`. The two thresholds and the wait keep it from flickering. A missing
    probability neither raises nor clears.
    """

    def latest(happened: np.ndarray) -> np.ndarray:
        return np.maximum.accumulate(np.where(happened, np.arange(len(issued)), -1))

    doubtful = latest(~(probability < CLEAR_PROBABILITY))
    calm = (doubtful < 0) | (issued - issued[doubtful] >= CLEAR_AFTER_S * SECOND)
    return latest(probability >= RAISE_PROBABILITY) > latest(calm)


def assess(peak_rows: pd.DataFrame, probability: np.ndarray, gic: pd.Series, level_a: float) -> Alerts:
    """Alerts from one model's `peak` rows, in the order of issue and with their truth, and their probabilities.

    A reading at the level raises an alert whatever the model says, so that no all-clear stands beside it.
    """
    issued, readings = nanoseconds(peak_rows["issued"]), possible(gic)
    times, high = nanoseconds(readings.index), readings.abs().to_numpy() >= level_a
    first_reading = times[np.searchsorted(times, issued[0], side="right") - 1]
    passes = times[high & (times >= first_reading) & (times <= issued[-1] + PEAK_HORIZON_S * SECOND)]
    just_passed = np.diff(np.searchsorted(passes, issued, side="right"), prepend=0) > 0
    alert = alert_state(issued, np.where(just_passed, 1.0, probability))

    observed = peak_rows["observed"].to_numpy()
    states = {
        "issued": utc_times(issued),
        "probability": probability,
        "alert": alert,
        "persistence": peak_rows["persistence"].to_numpy() >= level_a,
        "event": np.where(np.isnan(observed), np.nan, observed >= level_a),
    }
    return Alerts(pd.DataFrame(states), _log(issued, alert, passes))


def _log(issued: np.ndarray, alert: np.ndarray, passes: np.ndarray) -> pd.DataFrame:
    switches = np.flatnonzero(np.diff(alert, prepend=False, append=False))
    on, off = switches[::2], switches[1::2]
    padded = np.append(issued, NEVER)
    raised, cleared = issued[on], padded[off]
    passed = np.append(passes, NEVER)[np.searchsorted(passes, padded[on - 1], side="right")]
    standing = cleared == NEVER
    passed[~standing & (passed > cleared)] = NEVER
    reached, late = passed != NEVER, (passed != NEVER) & (passed <= raised)
    outcome = np.select([late & (on == 0), late, reached, standing], OUTCOMES[:-1], OUTCOMES[-1])
    return pd.DataFrame(
        {
            "raised": utc_times(raised),
            "cleared": utc_times(cleared),
            "passed": utc_times(passed),
            "lead_s": np.where(outcome == "hit", (passed - raised) / SECOND, np.nan),
            "outcome": outcome,
            "decided": utc_times(np.select([late, reached], [raised, passed], cleared)),
        }
    )


def log_history(log: pd.DataFrame) -> pd.DataFrame:
    """Every version that an entry of the log went through, in the order of `known`, the time from which it held.

    The log as it stood at a time is the last version of each `entry` that was known by then.
    """
    entries = log.rename_axis("entry").reset_index()
    moments = ("raised", "decided", "cleared")
    versions = pd.concat([entries.assign(known=entries[moment]) for moment in moments], ignore_index=True)
    versions = versions.dropna(subset="known").drop_duplicates(["entry", "known"])
    decided = versions["decided"] <= versions["known"]
    return versions.assign(
        cleared=versions["cleared"].where(versions["cleared"] <= versions["known"]),
        outcome=versions["outcome"].where(decided, "open"),
        **{name: versions[name].where(decided) for name in ("passed", "lead_s", "decided")},
    ).sort_values("known", kind="stable", ignore_index=True)


def contingency_scores(
    hits: ArrayLike, misses: ArrayLike, false_alarms: ArrayLike, correct_negatives: ArrayLike
) -> dict[str, np.ndarray]:
    """Probability of detection, probability of false detection and the Heidke skill score. NaN where undefined."""
    hit, miss, false, quiet = (np.asarray(count, float) for count in (hits, misses, false_alarms, correct_negatives))
    with np.errstate(invalid="ignore"):
        return {
            "pod": hit / (hit + miss),
            "pofd": false / (false + quiet),
            "hss": 2 * (hit * quiet - false * miss) / ((hit + miss) * (miss + quiet) + (hit + false) * (false + quiet)),
        }


def running_alert_scores(states: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For "model" and "persistence", the scores of all issue times so far, indexed by when they are known."""
    states = states.dropna(subset=["event", "probability"])
    event = states["event"].to_numpy(bool)
    known = pd.DatetimeIndex(states["issued"], name="known") + pd.Timedelta(seconds=PEAK_HORIZON_S)
    tables = {}
    for source, (alert, probability) in {
        "model": ("alert", "probability"),
        "persistence": ("persistence",) * 2,
    }.items():
        warned = states[alert].to_numpy(bool)
        counts = np.cumsum([warned & event, ~warned & event, warned & ~event, ~warned & ~event], axis=1)
        brier = np.cumsum((states[probability].to_numpy(float) - event) ** 2) / np.arange(1, len(event) + 1)
        columns = [*counts, *contingency_scores(*counts).values(), brier]
        tables[source] = pd.DataFrame(dict(zip(ALERT_SCORE_COLUMNS, columns, strict=True)), known)
    return tables


def alert_scores(states: pd.DataFrame, clock: pd.Timestamp | None = None) -> pd.DataFrame:
    """For "model" and "persistence", the contingency table, its scores and the Brier score as they stood at `clock`."""
    last = {source: table.loc[:clock].tail(1) for source, table in running_alert_scores(states).items()}
    return pd.concat(last, names=["source"]).reset_index("known")
