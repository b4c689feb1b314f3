"""What causal models know at each sample, beside the latest readings. Every filter here is one-sided."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from engine.models.timeline import Timeline
from engine.record import SECOND, Channel, cadence_of, nanoseconds

AVERAGE_SPANS = (8, 16, 32, 64, 128, 256, 1024)
VOLATILITY_SPAN = 48
FIELD_LAGS_S = (60, 120, 300, 900)
CADENCE_ROWS = 10


def trailing_mean(timeline: Timeline, name: Hashable, values: np.ndarray, span: int) -> np.ndarray:
    """An exponentially weighted mean that forgets over about `span` samples. It goes on from what is known of it."""
    known, kept = timeline.means.get((name, span), values[:0]), 1 - 1 / span
    if len(known) < len(values):
        counts = timeline.earlier + np.arange(len(known), len(values) + 1)
        weights = span * -np.expm1(counts * np.log(kept))
        carried = kept * weights[0] * known[-1:].sum()
        sums, _ = lfilter([1], [1, -kept], values[len(known) :], zi=[carried])
        timeline.means[name, span] = known = np.append(known, sums / weights[1:])
    return known


def volatility(timeline: Timeline, typical_step: float, span: int = VOLATILITY_SPAN, lag: int = 1) -> np.ndarray:
    """The recent size of changes over `lag` samples. Its floor keeps a stuck logger from dividing by zero."""
    mean_square = trailing_mean(timeline, lag, timeline.increments(lag) ** 2, span)
    return np.sqrt(mean_square + (0.3 * typical_step) ** 2)


def slow_deviations(timeline: Timeline) -> np.ndarray:
    """How far the current lies from each of its slow averages, in a random walk's proportions.

    GIC follows the field's rate of change, so it always returns to the monitor's offset.
    """
    values = timeline.values
    columns = [(values - trailing_mean(timeline, "level", values, span)) / np.sqrt(span / 2) for span in AVERAGE_SPANS]
    return np.column_stack(columns)


def smoothness(timeline: Timeline, typical_step: float) -> np.ndarray:
    """Below zero where changes are mostly noise, which does not grow with the lag, and above it in smooth swings."""
    growth = volatility(timeline, typical_step, lag=4) / volatility(timeline, typical_step)
    return 2 * np.tanh(np.log(growth / 1.5))


def activity(timeline: Timeline, typical_step: float) -> np.ndarray:
    """Logarithms of ratios that tell a storm from quiet, and smooth swings from the sensor's noise."""
    recent = volatility(timeline, typical_step)
    others = [(4, 1), (12, 1), (400, 1), (VOLATILITY_SPAN, 4), (VOLATILITY_SPAN, 16), (400, 4), (400, 32)]
    ratios = [volatility(timeline, typical_step, span, lag) / (recent * lag**0.25) for span, lag in others]
    return np.log(np.column_stack([recent / typical_step, *ratios])).clip(-3, 3)


def field_changes(channel: Channel, times: np.ndarray, delay_s: float) -> np.ndarray:
    """The latest known changes of a field component at each time, over their recent size; zero where it is stale.

    A value may be a mean over its interval, so it is known no sooner than one step after its time stamp.
    """
    readings = channel.readings.dropna()
    stamps, values = nanoseconds(readings.index), readings.to_numpy()
    if len(stamps) < CADENCE_ROWS:
        return np.zeros((len(times), len(FIELD_LAGS_S)))
    # The step comes from the first rows, and nothing is known until they have all arrived.
    step_s = cadence_of(readings.index[:CADENCE_ROWS])
    newest = times - round(max(delay_s, step_s) * SECOND)
    started = newest >= stamps[CADENCE_ROWS - 1]

    def known(lag_s: float) -> np.ndarray:
        wanted = newest - round(lag_s * SECOND)
        rows = np.searchsorted(stamps, wanted, side="right") - 1
        fresh = started & (rows >= 0) & (wanted - stamps[rows] <= max(300, step_s) * SECOND)
        return np.where(fresh, values[rows], np.nan)

    changes = np.nan_to_num(np.column_stack([known(0) - known(lag_s) for lag_s in FIELD_LAGS_S]))
    size = np.sqrt(pd.DataFrame(changes**2).ewm(span=2000).mean().to_numpy())
    return np.arcsinh(np.divide(changes, size, out=np.zeros_like(changes), where=size > 0))
