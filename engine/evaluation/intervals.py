"""Central 80% intervals, calibrated only on errors that are known when the forecast is issued."""

import numpy as np
import pandas as pd
from numba import njit

from engine.evaluation.fading import FadingMeans
from engine.evaluation.truth import peak_before
from engine.record import SECOND, nanoseconds, possible

COVERAGE = 0.8
RESPONSE_S = 1800.0
"""About how long a wrong width takes to mend. Outcomes of longer horizons overlap, so those mend more slowly."""
WIDEST_FACTOR = 8.0
EDGE = 0.01


def outcomes(
    times: np.ndarray, values: np.ndarray, issued: np.ndarray, horizon_s: float, peak: bool = False
) -> np.ndarray:
    """The latest reading once the horizon has passed, or the peak until then. NaN if its second half is empty.

    Scores take the nearest reading, but that may come later still, and so is not yet known.
    """
    horizon = round(horizon_s * SECOND)
    rows = np.searchsorted(times, issued + horizon, side="right") - 1
    known = peak_before(times, values, issued + horizon, horizon_s) if peak else values[rows]
    return np.where(times[rows] > issued + horizon // 2, known, np.nan)


@njit(cache=True, error_model="numpy")
def calibrate(
    issued: np.ndarray, misses: np.ndarray, horizon_s: float, factors: np.ndarray, start: int, response_s: float
) -> None:
    """Fill `factors[start:]` with what to multiply each width by, so that 80% of outcomes fall inside.

    `misses` is the factor that each row would have needed. It is read only once the row's horizon has passed. Each
    outcome outside its interval widens later ones and each inside narrows them, in the ratio that balances at 80%:
    adaptive conformal inference (Gibbs and Candès 2021), on the logarithm of the width.
    """
    horizon = round(horizon_s * SECOND)
    factor = factors[start - 1] if start else 1.0
    due = 0
    while start and issued[due] + horizon <= issued[start - 1]:
        due += 1
    for row in range(start, len(issued)):
        while issued[due] + horizon <= issued[row]:
            if not np.isnan(misses[due]):
                # A ramp for a step, so that rounding never decides between a hit and a miss.
                outside = min(max((misses[due] / factors[due] - 1) / EDGE + 0.5, 0.0), 1.0)
                rate = min((issued[due + 1] - issued[due]) / SECOND, 60.0) / (response_s + 10 * horizon_s)
                factor *= np.exp(3 * rate * (outside - (1 - COVERAGE)))
                factor = min(max(factor, 1 / WIDEST_FACTOR), WIDEST_FACTOR)
            due += 1
        factors[row] = factor


def causal_interval(
    readings: pd.Series, issued: pd.DatetimeIndex, horizon_s: float, forecast: np.ndarray, peak: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Lower and upper bounds for any model's forecasts of the current or its peak, issued at rising times.

    The width follows the changes of the last minutes, so it opens as a storm does, and the model's own known errors
    set its size. Before the first error is known it is that of persistence on the earlier readings.
    """
    readings = possible(readings)
    times, values, at = nanoseconds(readings.index), readings.to_numpy(), nanoseconds(issued)
    latest = np.maximum(np.searchsorted(times, at, side="right") - 1, 0)
    horizon = round(horizon_s * SECOND)
    changes = np.abs(values - values[np.maximum(np.searchsorted(times, times - horizon, side="right") - 1, 0)])
    typical = _recent(times, changes, horizon_s)[latest]

    errors = np.abs(outcomes(times, values, at, horizon_s, peak) - forecast)
    answered = np.isfinite(errors)
    known = np.searchsorted(at[answered] + horizon, at, side="right")
    own = np.append(0.0, _recent(at[answered], errors[answered], horizon_s))[known]
    trust = known / (known + 10)
    # 80% of normal errors lie within 1.6 times their mean size.
    width = 1.6 * (trust * own + (1 - trust) * typical)

    factors = np.ones(len(at))
    misses = np.divide(errors, width, out=np.full(len(at), np.nan), where=width > 0)
    calibrate(at, misses, float(horizon_s), factors, 0, RESPONSE_S)
    return (forecast - factors * width).clip(0 if peak else None), forecast + factors * width


def _recent(times: np.ndarray, sizes: np.ndarray, horizon_s: float) -> np.ndarray:
    """The size to expect next. Bursts die down, so the further ahead, the more it leans on the last hours."""
    step_s = np.minimum(np.diff(times, prepend=times[:1] - SECOND) / SECOND, 60)
    quick, slow, usual = FadingMeans(30 + horizon_s / 2, 300 + 4 * horizon_s, 14400)(sizes[:, None], step_s)[..., 0].T
    lean = 0.2 + 0.3 * min(horizon_s / 300, 1) ** 0.4
    return (0.6 * quick + 0.4 * slow) ** (1 - lean) * usual**lean
