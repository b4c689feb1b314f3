"""A storm: the current at one transformer neutral, and the magnetic field around it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.errors import GicastError

Provenance = Literal["measured", "modelled", "simulated"]
Rows = TypeVar("Rows", np.ndarray, pd.Series)

UNITS = {"gic": "A", "x": "nT", "y": "nT", "z": "nT", "sym_h": "nT"}
LABELS = {"gic": "GIC", "x": "X", "y": "Y", "z": "Z", "sym_h": "SYM-H"}
SECOND = 10**9

LONGEST_BRIDGED_GAP_S = 300.0
# The largest GIC ever measured is a few hundred amperes; wrapped 16-bit values lie near 3277 or 6553.
LARGEST_POSSIBLE_GIC_A = 3000.0
MOST_GRID_SAMPLES = 20_000_000


def nanoseconds(times: pd.Index | pd.Series) -> np.ndarray:
    """Times as integer nanoseconds since 1970, whatever resolution pandas holds them in. May be a view of them."""
    index = times if isinstance(times, pd.DatetimeIndex) else pd.DatetimeIndex(times, copy=False)
    return (index if index.unit == "ns" else index.as_unit("ns")).asi8


def utc_times(ns: ArrayLike) -> pd.DatetimeIndex:
    """The inverse of `nanoseconds`. May be a view of them."""
    plain = np.require(np.asarray(ns), np.int64, ["C_CONTIGUOUS", "WRITEABLE"])
    return pd.DatetimeIndex(plain, dtype="datetime64[ns, UTC]", name="time", copy=False)


def usual_step(steps: np.ndarray) -> int:
    """A median, and always a step that occurs. Most loggers keep one step, which needs no sorting to find."""
    middle = steps[len(steps) // 2]
    is_most = 2 * np.count_nonzero(steps == middle) > len(steps)
    return int(middle if is_most else np.quantile(steps, 0.5, method="lower"))


def cadence_of(times: pd.Index) -> float:
    """The usual step in seconds. NaN for fewer than two times."""
    return usual_step(np.diff(nanoseconds(times))) / SECOND if len(times) > 1 else float("nan")


def only(values: Rows, keep: np.ndarray) -> Rows:
    """The rows to keep. Usually that is all of them, and a long record is then not copied."""
    return values if keep.all() else values[keep]


def possible(gic: pd.Series) -> pd.Series:
    """The readings that a transformer could carry. Each is judged alone, so this needs no later sample."""
    return gic[gic.abs() <= LARGEST_POSSIBLE_GIC_A]


@dataclass(frozen=True, eq=False)
class Channel:
    """One quantity at its own cadence, in the unit that `UNITS` gives for its name.

    `readings` is float64 on rising, distinct UTC times. NaN is a row that was there but held no value.
    """

    readings: pd.Series
    provenance: Provenance = "measured"
    source: str = ""
    repeats: int = 0
    disagreeing_repeats: int = 0

    @classmethod
    def from_rows(
        cls, times: pd.Index | pd.Series, values: ArrayLike, provenance: Provenance = "measured", source: str = ""
    ) -> "Channel":
        """Sort rows by time. Where a time repeats, the last row that holds a value wins."""
        values = np.asarray(values, dtype=np.float64)
        rows = pd.Series(np.where(np.isfinite(values), values, np.nan), utc_times(nanoseconds(times)), copy=False)
        if not rows.index.is_monotonic_increasing:
            rows = rows.sort_index(kind="stable")
        if rows.index.is_unique:
            return cls(rows, provenance, source)
        by_time = rows.groupby(level=0)
        disagreeing = int((by_time.max() > by_time.min()).sum())
        return cls(by_time.last(), provenance, source, len(rows) - by_time.ngroups, disagreeing)

    @cached_property
    def cadence_s(self) -> float:
        return cadence_of(self.readings.dropna().index)


@dataclass(frozen=True, eq=False)
class Record:
    """The channels of one storm, by the names in `UNITS`."""

    channels: Mapping[str, Channel]
    name: str = ""

    @property
    def gic(self) -> Channel:
        if "gic" not in self.channels:
            held = ", ".join(LABELS[name] for name in self.channels)
            raise GicastError(f"{self.name or 'The record'} has no GIC channel, only {held}.")
        return self.channels["gic"]

    @property
    def start(self) -> pd.Timestamp:
        return min(channel.readings.index[0] for channel in self.channels.values())

    @property
    def end(self) -> pd.Timestamp:
        return max(channel.readings.index[-1] for channel in self.channels.values())

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of every time, value and provenance: the key of anything computed from this record."""
        digest = hashlib.sha256()
        for name, channel in sorted(self.channels.items()):
            digest.update(f"{name} {channel.provenance} {len(channel.readings)}".encode())
            digest.update(nanoseconds(channel.readings.index).tobytes())
            digest.update(channel.readings.to_numpy().tobytes())
        return digest.hexdigest()

    def to_frame(self) -> pd.DataFrame:
        """One column per channel on the union of their times, with nothing filled in."""
        columns = {name: self.channels[name].readings for name in UNITS if name in self.channels}
        return pd.DataFrame(columns).rename_axis("time")
