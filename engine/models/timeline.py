"""Readings as the evenly counted samples that models look back on."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.record import LONGEST_BRIDGED_GAP_S, MOST_GRID_SAMPLES, SECOND, nanoseconds


@dataclass(frozen=True, eq=False)
class Timeline:
    """Every reading is a sample, and a short gap is bridged by held copies of the reading before it.

    Nothing is moved onto a grid, so a logger's jitter never makes the newest reading stale.
    """

    values: np.ndarray
    times: np.ndarray
    """Nanoseconds. A held sample has the time of the reading that it holds."""
    measured: np.ndarray
    """False for held samples."""
    age: np.ndarray
    """How many samples have arrived since the start or the last long gap, this one included."""
    earlier: int = 0
    """How many samples came before the first, where this is the end of a longer timeline."""
    means: dict[Hashable, np.ndarray] = field(default_factory=dict)
    """The trailing means that are known so far, each from the first sample on."""

    @classmethod
    def of(cls, readings: pd.Series, cadence_s: float) -> "Timeline":
        times = nanoseconds(readings.index)
        steps_s = np.diff(times) / SECOND
        long_gap = steps_s > max(LONGEST_BRIDGED_GAP_S, 1.5 * cadence_s)
        copies = np.append(np.where(long_gap, 1, np.maximum(np.round(steps_s / cadence_s), 1)), 1).astype(np.int64)
        if copies.sum() > MOST_GRID_SAMPLES:
            raise GicastError(
                f"At its cadence of {cadence_s:g} s the record takes {copies.sum():,} samples; "
                f"the limit is {MOST_GRID_SAMPLES:,}."
            )
        first_copy = np.cumsum(copies) - copies
        position = np.arange(copies.sum())
        measured = np.zeros(len(position), dtype=bool)
        measured[first_copy] = True
        start = np.zeros_like(position)
        resumed = first_copy[1:][long_gap]
        start[resumed] = resumed
        age = position - np.maximum.accumulate(start) + 1
        return cls(np.repeat(readings.to_numpy(), copies), np.repeat(times, copies), measured, age)

    def continuing(self, before: "Timeline") -> "Timeline":
        """This timeline, which starts at a reading of `before`, with what the trailing means remember from there."""
        start = int(np.searchsorted(before.times, self.times[0]))
        means = {name: mean[start:] for name, mean in before.means.items()}
        return replace(self, earlier=before.earlier + start, means=means)

    def increments(self, lag: int = 1) -> np.ndarray:
        """The change over `lag` samples up to each one; zero where that would reach across a long gap."""
        earlier = self.values[np.maximum(np.arange(len(self.values)) - lag, 0)]
        return np.where(self.age > lag, self.values - earlier, 0.0)


def windows(series: np.ndarray, origins: np.ndarray, length: int) -> np.ndarray:
    """The `length` samples that end at each origin, oldest first."""
    return series.take(origins[:, None] + np.arange(1 - length, 1), axis=0)  # ten times as quick as indexing
