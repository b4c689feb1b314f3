"""What really happened after each forecast, and what persistence said of it."""

import numpy as np
import pandas as pd

from engine.record import SECOND, cadence_of, nanoseconds, possible


def target_rows(times: np.ndarray, issued: np.ndarray, horizon_s: float, cadence_s: float) -> np.ndarray:
    """For each issue time, the row of the reading that answers it, or -1. Times are in nanoseconds.

    That is the later reading nearest to `issued + horizon_s`, within half a cadence, so that a logger's jitter loses
    no score and a held value never counts as truth.
    """
    wanted = issued + round(horizon_s * SECOND)
    after = np.minimum(np.searchsorted(times, wanted), len(times) - 1)
    before = np.maximum(after - 1, 0)
    rows = np.where(np.abs(wanted - times[before]) <= np.abs(times[after] - wanted), before, after)
    return np.where((np.abs(times[rows] - wanted) <= cadence_s * SECOND / 2) & (times[rows] > issued), rows, -1)


def answering_rows(times: np.ndarray, issued: np.ndarray, horizon_s: float, cadence_s: float) -> np.ndarray:
    """`target_rows` for issue times that may fall between readings.

    The horizon then runs from the latest reading, so the answer is the one that will be the latest when it has passed.
    """
    latest = times[np.searchsorted(times, issued, side="right") - 1]
    return target_rows(times, np.where(issued - latest < cadence_s * SECOND, latest, issued), horizon_s, cadence_s)


def peak_before(times: np.ndarray, values: np.ndarray, ends: np.ndarray, span_s: float) -> np.ndarray:
    """The largest absolute value in (end - span, end], for each of the rising `ends`; NaN where there is none."""
    edges = np.searchsorted(times, np.column_stack([ends - round(span_s * SECOND), ends]), side="right")
    # Every second result spans the way from one window to the next. The zero lets an edge lie past the last value.
    peaks = np.maximum.reduceat(np.append(np.abs(values), 0), edges.ravel())[::2]
    return np.where(edges[:, 0] < edges[:, 1], peaks, np.nan)


def with_truth(forecasts: pd.DataFrame, gic: pd.Series) -> pd.DataFrame:
    """Add `observed` and `persistence` to a table with `quantity`, `issued` and `horizon_s`."""
    readings = possible(gic)
    times, values, cadence_s = nanoseconds(readings.index), readings.to_numpy(), cadence_of(readings.index)
    all_issued = nanoseconds(forecasts["issued"])
    observed, persistence = np.full((2, len(forecasts)), np.nan)
    for (quantity, horizon_s), rows in forecasts.groupby(["quantity", "horizon_s"], observed=True).indices.items():
        issued = all_issued[rows]
        if quantity == "peak":
            ends = issued + round(horizon_s * SECOND)
            observed[rows] = np.where(ends <= times[-1], peak_before(times, values, ends, horizon_s), np.nan)
            persistence[rows] = peak_before(times, values, issued, horizon_s)
        else:
            answers = answering_rows(times, issued, horizon_s, cadence_s)
            observed[rows] = np.where(answers >= 0, values[answers], np.nan)
            persistence[rows] = values[np.searchsorted(times, issued, side="right") - 1]
    return forecasts.assign(observed=observed, persistence=persistence)
