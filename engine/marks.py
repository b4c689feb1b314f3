"""The moments of a storm that a reader looks for first: the peak current, the SYM-H minimum and the commencements."""

from typing import Literal, NamedTuple

import pandas as pd

from engine.derived import by_interval
from engine.quality.report import WILD, suspect
from engine.record import Record

RISE_MINUTES, HOLD_MINUTES, CALM_MINUTES = 3, 7, 30
SMALLEST_STEP_NT, STEP_RATIO, LEAST_UNREST_NT = 12, 19, 0.3
SEPARATION = pd.Timedelta(minutes=30)
MOST_COMMENCEMENTS = 6


class Mark(NamedTuple):
    kind: Literal["peak", "minimum", "commencement"]
    channel: str
    time: pd.Timestamp
    value: float
    """The reading, or for a commencement the size of the step."""


def marks(record: Record) -> list[Mark]:
    """The peak leaves out readings that the quality report doubts, so that a spike never passes for the storm."""
    readings = {name: channel.readings.dropna() for name, channel in record.channels.items()}
    found = []
    if len(gic := readings.get("gic", ())) and len(sound := gic[~suspect(gic, WILD)]):
        peak = sound.abs().argmax()  # by position: a look-up by time would first hash every time
        found.append(Mark("peak", "gic", sound.index[peak], float(sound.iloc[peak])))
    if len(sym_h := readings.get("sym_h", ())):
        found.append(Mark("minimum", "sym_h", sym_h.idxmin(), float(sym_h.min())))
    if name := next((name for name in ("sym_h", "x") if len(readings.get(name, ()))), None):
        found += [Mark("commencement", name, time, step) for time, step in commencements(readings[name])]
    return found


def commencements(field: pd.Series) -> list[tuple[pd.Timestamp, float]]:
    """When a shock compressed the magnetosphere, and by how many nT.

    SYM-H, or X at a low-latitude observatory, then rises within minutes by far more than it moved in the half hour
    before, and stays up. The current alone cannot tell a shock from a substorm, so it is not used.
    """
    minutes = by_interval(field, 60)
    minutes = minutes.asfreq("min")
    before, change = minutes.shift(1), minutes.diff()
    rise = minutes.rolling(RISE_MINUTES).max().shift(1 - RISE_MINUTES) - before
    held = minutes.rolling(HOLD_MINUTES, min_periods=3).median().shift(1 - HOLD_MINUTES) - before
    unrest = change.rolling(CALM_MINUTES, min_periods=10).std().shift(1) + LEAST_UNREST_NT
    sudden = (rise >= SMALLEST_STEP_NT) & (rise >= STEP_RATIO * unrest) & (held >= rise / 3) & (change >= rise / 8)
    found: list[tuple[pd.Timestamp, float]] = []
    for time, step in rise[sudden].items():
        if not found or time - found[-1][0] > SEPARATION:
            found.append((time, float(step)))
    return sorted(sorted(found, key=lambda each: -each[1])[:MOST_COMMENCEMENTS])
