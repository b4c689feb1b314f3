"""Whether a monitor's clock is hours off, judged against a magnetometer.

The current is driven by the change of the horizontal field, so its bursts coincide with those of dH/dt to the minute,
even a thousand kilometres away and whatever the grid's orientation. The lag that lines the bursts up is the clock's
error.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.record import SECOND, nanoseconds

MINUTE = 60 * SECOND
LARGEST_LAG = 15 * 60  # minutes: the widest time zone and a little more
SMALLEST_LAG = 25
LEAST_OVERLAP = 180
TREND_MINUTES = 121
LEAST_MATCH, LEAST_GAIN, LEAST_SIGNIFICANCE = 0.25, 0.15, 10


class ClockError(NamedTuple):
    shift_s: float
    """What to add to the monitor's times."""
    match: float
    match_unshifted: float


def clock_error(gic: pd.Series, field: list[pd.Series]) -> ClockError | None:
    """None if the clock is right, or if the records are too short, too quiet or too unlike to tell."""
    first = max(nanoseconds(each.index)[0] for each in [gic, *field]) // MINUTE - LARGEST_LAG
    count = min(nanoseconds(each.index)[-1] for each in [gic, *field]) // MINUTE + LARGEST_LAG - first
    if count < LEAST_OVERLAP or count > 400 * 1440:
        return None
    current = _bursts(np.abs(_minute_changes(gic, first, count)))
    driver = _bursts(np.sqrt(sum(_minute_changes(each, first, count) ** 2 for each in field)))
    match, overlap = _correlation_by_lag(driver, current)
    significance = match * np.sqrt(overlap)
    best = int(np.argmax(significance))
    lag, unshifted = best - LARGEST_LAG, match[LARGEST_LAG - 3 : LARGEST_LAG + 4].max()
    convincing = match[best] >= max(LEAST_MATCH, unshifted + LEAST_GAIN) and significance[best] >= LEAST_SIGNIFICANCE
    if abs(lag) < SMALLEST_LAG or not convincing:
        return None
    zone = 15 * round(lag / 15)  # every time zone is a whole number of quarter hours from UTC
    return ClockError(60.0 * (zone if abs(zone - lag) <= 3 else lag), float(match[best]), float(unshifted))


def _minute_changes(readings: pd.Series, first: int, count: int) -> np.ndarray:
    edges = np.searchsorted(nanoseconds(readings.index), (first + np.arange(count + 1)) * MINUTE)
    counts, means = np.diff(edges), np.full(count, np.nan)
    held = counts > 0
    means[held] = np.add.reduceat(readings.to_numpy()[: edges[-1]], edges[:-1][held]) / counts[held]
    return np.diff(means, prepend=np.nan)


def _bursts(sizes: np.ndarray) -> np.ndarray:
    """Activity above that of the hours around. The root keeps one large event from deciding the match."""
    activity = pd.Series(np.sqrt(sizes))
    return (activity - activity.rolling(TREND_MINUTES, center=True, min_periods=1).mean()).to_numpy()


def _correlation_by_lag(driver: np.ndarray, current: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correlation and the minutes in common, for each delay of `current` from -LARGEST_LAG to LARGEST_LAG."""
    size = 1 << (len(driver) + LARGEST_LAG).bit_length()

    def summed(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        products = np.fft.irfft(np.fft.rfft(left, size) * np.fft.rfft(right, size).conj(), size)
        return products[np.arange(-LARGEST_LAG, LARGEST_LAG + 1)]

    has_driver, has_current = np.isfinite(driver), np.isfinite(current)
    driver, current = np.nan_to_num(driver), np.nan_to_num(current)
    overlap = summed(has_driver, has_current).round().clip(0)
    power = summed(driver**2, has_current) * summed(has_driver, current**2)
    usable = (overlap >= LEAST_OVERLAP) & (power > 1e-9)
    return np.where(usable, summed(driver, current) / np.sqrt(np.where(usable, power, 1)), 0), overlap
