"""The quality report: every check, run over a record and put into plain words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.corrections import Correction, as_shown, corrected, with_correction
from engine.errors import GicastError
from engine.quality import faults, timing
from engine.quality.clock import clock_error
from engine.quality.finding import TITLES, Finding
from engine.record import (
    LONGEST_BRIDGED_GAP_S,
    SECOND,
    UNITS,
    Channel,
    Record,
    cadence_of,
    nanoseconds,
    only,
    utc_times,
)
from engine.text import counted, duration, when

WILD = ("wrapped", "impossible", "spikes")
MOST_SPANS_TO_EXCLUDE = 5000
STRONGEST_FIELD_NT = 70_000
SMALLEST_OFFSET_A = 1.0
SHORTEST_FOR_LEVEL_S = 2 * 3600  # a real current can keep one sign for an hour


def suspect(gic: pd.Series, kinds: Collection[str] = TITLES) -> np.ndarray:
    """Which readings must not be training targets. It uses later samples, so it must never decide a model's input."""
    held = gic.notna().to_numpy()
    mask = np.zeros(len(gic), dtype=bool)
    if held.any():
        readings = only(gic, held)
        found = faults.gic_faults(nanoseconds(readings.index), readings.to_numpy(), cadence_of(readings.index), kinds)
        mask[held] = np.logical_or.reduce([*found.values()])
    return mask


def findings(record: Record, corrections: Sequence[Correction] = ()) -> list[Finding]:
    """What is wrong with a record, the worst first. Give the corrections it has had, so an exclusion is no gap."""
    merged: dict[tuple[str, str], Finding] = {}
    for name in (name for name in UNITS if name in record.channels):
        excluded = [start for each in as_shown(corrections) if each.channel == name for start, _ in each.spans]
        for found in _of_channel(name, record, nanoseconds(pd.DatetimeIndex(excluded, tz="UTC"))):
            same = merged.get((found.kind, found.message))
            merged[found.kind, found.message] = replace(same, channels=(*same.channels, name)) if same else found
    return sorted(merged.values(), key=lambda each: list(TITLES).index(each.kind))


def with_fix(raw: Record, corrections: Sequence[Correction], kind: str, channel: str) -> list[Correction]:
    """The corrections to store after taking the one that the report offers for this kind of finding."""
    found = findings(corrected(raw, corrections), corrections)
    offers = {each.kind: each.fix for each in found if each.fix and each.fix.channel == channel}
    if kind not in offers:
        raise GicastError(f"The report offers no correction called {kind!r}. It offers: {', '.join(offers) or 'none'}.")
    return with_correction(raw, corrections, offers[kind])


def _of_channel(name: str, record: Record, excluded: np.ndarray) -> Iterator[Finding]:
    channel = record.channels[name]
    readings = channel.readings.dropna()
    times, values = nanoseconds(readings.index), readings.to_numpy()
    yield from _repeats(name, channel)
    if len(readings) < 2:
        return
    yield from _timing(name, channel, times, excluded)
    if name == "gic":
        masks = faults.gic_faults(times, values, channel.cadence_s, TITLES)
        yield from (_faulty(kind, name, times, values, mask) for kind, mask in masks.items() if mask.any())
        sound = ~np.logical_or.reduce([masks[kind] for kind in WILD])
        if sound.sum() > 1:
            yield from _level(only(times, sound), only(values, sound))
            yield from _clock(only(readings, sound), record)
    elif name != "sym_h" and (mask := faults.spikes(values, channel.cadence_s)).any():
        yield _faulty("spikes", name, times, values, mask)


def _at(time_ns: int) -> str:
    return when(utc_times([time_ns])[0], seconds=True)


def _repeats(name: str, channel: Channel) -> Iterator[Finding]:
    if channel.repeats:
        disagreeing = channel.disagreeing_repeats
        outcome = f"At {counted(disagreeing, 'time')} the values disagree" if disagreeing else "The values agree"
        message = f"{counted(channel.repeats, 'row')} with a time that was already there. {outcome}."
        yield Finding("repeats", (name,), message + (" The last row is used." if disagreeing else ""))


def _timing(name: str, channel: Channel, times: np.ndarray, excluded: np.ndarray) -> Iterator[Finding]:
    steps = np.diff(times)
    local = timing.local_steps(steps)
    rows = timing.gap_rows(steps, local)
    spans = np.column_stack([times[rows], times[rows + 1]])
    first_row, last_row = nanoseconds(channel.readings.index)[[0, -1]]
    spans = np.vstack([spans, [[first_row, times[0]], [times[-1], last_row]]])  # empty rows at either end
    own_doing = np.isin(np.r_[rows + 1, 0, len(times)], np.searchsorted(times, excluded))
    spans = spans[(spans[:, 1] > spans[:, 0]) & ~own_doing]
    if len(spans):
        seconds = np.diff(spans).ravel() / SECOND
        spans = spans[np.argsort(-seconds, kind="stable")]
        message = _described(counted(len(spans), "gap"), seconds, spans[0, 0])
        if name == "gic" and seconds.max() > LONGEST_BRIDGED_GAP_S:
            message += " Forecasts start afresh after any gap of over 5 min."
        yield Finding("gaps", (name,), message, spans)
    changes = timing.cadence_changes(local, channel.cadence_s * SECOND)
    if len(changes):
        row, before, after = changes[0]
        message = f"From {duration(before / SECOND)} to {duration(after / SECOND)} at {_at(times[row])}"
        more = f", and {counted(len(changes) - 1, 'more change')}." if len(changes) > 1 else "."
        yield Finding("cadence", (name,), message + more, np.repeat(times[changes[:, 0]], 2).reshape(-1, 2))


def _described(counted: str, seconds: np.ndarray, longest_start: int) -> str:
    if len(seconds) == 1:
        return f"{counted} of {duration(seconds[0])}, from {_at(longest_start)}."
    longest = f"The longest is {duration(seconds.max())}, from {_at(longest_start)}."
    return f"{counted}, {duration(seconds.sum())} in all. {longest}"


def _faulty(kind: str, name: str, times: np.ndarray, values: np.ndarray, mask: np.ndarray) -> Finding:
    rows = faults.runs(mask)
    lasting = kind in ("flat", "interpolated")
    seconds = np.diff(times[rows]).ravel() / SECOND
    faulty = np.flatnonzero(mask)
    away = np.abs(values[faulty] - np.median(faults.sample(values)))
    heights = np.maximum.reduceat(away, np.searchsorted(faulty, rows[:, 0]))
    spans = times[rows[np.argsort(-(seconds if lasting else heights), kind="stable")]]
    furthest = faulty[away.argmax()]
    largest = f"{values[furthest]:.6g} {UNITS[name]} at {_at(times[furthest])}"
    readings = counted(len(faulty), "reading")
    message = {
        "wrapped": f"{readings}, as high as {largest}. They are negative currents in an unsigned 16-bit word.",
        "impossible": f"{readings} that no transformer could carry, as far out as {largest}.",
        "spikes": f"{counted(len(rows), 'spike')}, too brief to be geomagnetic. The largest reads {largest}.",
        "flat": f"{_described(counted(len(rows), 'run'), seconds, spans[0, 0])} The sensor repeats one value.",
        "interpolated": f"{_described(counted(len(rows), 'run'), seconds, spans[0, 0])} The readings lie on "
        "straight lines: they were filled in, and flatter any forecast.",
    }[kind]
    fix = None
    if len(spans) <= MOST_SPANS_TO_EXCLUDE and len(mask) - len(faulty) > 1:
        starts, ends = utc_times(spans[:, 0]).floor("us"), utc_times(spans[:, 1]).ceil("us")
        fix = Correction.checked(kind="exclude", channel=name, spans=list(zip(starts, ends, strict=True)))
    return Finding(kind, (name,), message, spans, fix)


def _level(times: np.ndarray, values: np.ndarray) -> Iterator[Finding]:
    """An induced current swings about zero, and rests there when the field is quiet."""
    if times[-1] - times[0] < SHORTEST_FOR_LEVEL_S * SECOND or len(values) < 40:
        return
    if values.min() >= 0 and values.max() > 0:
        message = "A GIC flows both ways. This monitor logs its size alone, loses its sign, or has a large offset."
        yield Finding("one-sided", ("gic",), message)
    blocks = faults.sample(values)
    blocks = blocks[: len(blocks) // 20 * 20].reshape(20, -1)
    resting = float(np.median(blocks[np.argsort(blocks.std(axis=1))[:8]]))
    same_side = np.mean(np.median(blocks, axis=1) * resting > 0)
    if abs(resting) >= SMALLEST_OFFSET_A and same_side >= 0.75:
        message = f"The current rests at {resting:.1f} A in quiet hours, where it should rest at zero."
        yield Finding("offset", ("gic",), message, fix=Correction(kind="offset", amount=round(resting, 1)))


def _clock(gic: pd.Series, record: Record) -> Iterator[Finding]:
    field = [record.channels[name].readings for name in "xy" if name in record.channels]
    field = [possible for each in field if len(possible := only(each, np.abs(each.to_numpy()) < STRONGEST_FIELD_NT))]
    if field and (error := clock_error(gic, field)):
        message = (
            f"The monitor's clock is {abs(error.shift_s) / 3600:.3g} h {'behind' if error.shift_s > 0 else 'ahead of'} "
            f"the magnetometer's, as if it kept local time. Their activity correlates at {error.match:.2f} when "
            f"shifted, and at {error.match_unshifted:.2f} as it stands."
        )
        yield Finding("clock", ("gic",), message, fix=Correction(kind="clock", amount=error.shift_s))
