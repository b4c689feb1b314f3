"""Which rows are readings, whose they are, and in what order they were taken."""

import math
import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from engine.errors import GicastError
from engine.readers.options import AmbiguityError, Choice, listed, shown
from engine.readers.table import Table
from engine.readers.text import matches
from engine.readers.times import Times
from engine.readers.times.stamps import DAY, NO_TIME
from engine.readers.vocabulary import DEVICE, Name, letters, unit_above
from engine.record import MOST_GRID_SAMPLES, SECOND, UNITS, cadence_of, only, usual_step, utc_times

MOST_DEVICES = 500
SUMMARY = (
    r"(?i)^\W*(total|sum|mean|average|avg|min|max|count|std|median|rms|peak|records|rows|end|合计|总计|平均|最大|最小)"
)


def drop_untimed(table: Table, times: Times, value_columns: list[int]) -> None:
    """Remarks and footers are left out with a note. A line that may have been a reading stops the import."""
    untimed = (times.utc == NO_TIME) & table.kept
    if not untimed.any():
        return
    if untimed.sum() == table.kept.sum():
        raise GicastError(f"{table.text.place(0)}: {_time_cell(table, times, 0)} is not a time, nor is any after it.")
    rows = np.flatnonzero(untimed)
    lines = table.text.lines.take(rows)
    harmless = ~matches(lines, r"\d[-/.:]\d\d?[-/.:]\d|\d{9}|^\W*\d") | matches(lines, r"^\W*(\d+ )?\pL[^\d]{3}")
    footer = (rows > np.flatnonzero(times.utc != NO_TIME)[-1]) & harmless & (len(rows) < 100)
    for column in value_columns:
        harmless &= ~matches(table.cells(column).take(rows), r"\d")
    _refuse_new_header(table, rows[:1000])
    harmless |= footer | matches(lines, SUMMARY)
    table.leave_out(np.isin(np.arange(len(untimed)), rows[harmless]), "with no time and no reading")
    if not table.text.ends_in_newline:
        table.leave_out(untimed & (np.arange(len(untimed)) == len(untimed) - 1), "at the end, which is cut off")
    if (untimed & table.kept).any():
        table.refuse(untimed, f"{_time_cell(table, times, table.first(untimed))} is not a time")


def _time_cell(table: Table, times: Times, row: int) -> str:
    return shown(" ".join(table.cells(column)[row].as_py() for column in times.columns))


def _refuse_new_header(table: Table, rows: np.ndarray) -> None:
    """A second header with another order or unit would make everything under it wrong."""
    known = {letters(" ".join(cells)) for cells in (table.header, table.units)}
    for row in rows[rows < len(table.kept) - 1]:
        line = table.text.line(row).replace(table.separator, " " if table.delimiter == "spaces" else "\t")
        names = [Name.of(cell) for cell in line.split(None if table.delimiter == "spaces" else "\t")[:50]]
        heads = any(name.channel for name in names) and (any(name.is_time for name in names) or line[:1].isspace())
        new_unit = (unit := unit_above([line])) and unit != unit_above(table.preamble)
        if (new_unit or heads) and letters(line) not in known:
            raise GicastError(f"{table.text.place(row)}: a new header, {shown(line)}, begins. Split the file there.")


def choose_device(table: Table, times: Times, value_columns: list[int]) -> list[str]:
    """Keep one device's rows where a column says whose each row is. Returns all the devices."""
    others = [c for c in table.columns if c not in times.columns and c not in value_columns]
    others = [c for c in others if table.kinds[c] in ("number", "text") and not table.names[c].channel]
    utc = times.utc[table.kept]
    crowded = not (np.diff(utc) > 0).all() and len(pd.unique(utc)) <= 0.75 * len(utc)
    for column in others:
        named = DEVICE.search(table.names[column].words) and not re.search(
            "temp|status|volt", table.names[column].words
        )
        if not (named or crowded):
            continue
        devices = table.cells(column).dictionary_encode()
        codes = devices.indices.to_numpy()
        present = {
            str(devices.dictionary[code].as_py()): code for code in pd.unique(codes[table.kept])[: MOST_DEVICES + 1]
        }
        present.pop("", None)
        recurring = (np.bincount(codes[table.kept])[list(present.values())] > 1).sum()
        if recurring < 2 or len(present) > min(MOST_DEVICES, len(utc) / 2):
            continue
        pairs = pd.DataFrame({"time": utc, "device": codes[table.kept]})
        if not named and (pairs.duplicated().mean() > 0.1 or any("." in name for name in present)):
            continue
        if table.options.sensor not in present:
            currents = [name for name in present if Name.of(name).channel == "gic"]  # a long table also lists X and Y
            currents = currents if any(Name.of(name).channel in UNITS.keys() - {"gic"} for name in present) else []
            raise AmbiguityError(
                f"{table.file} holds the rows of several sensors: "
                f"{shown(table.labels[column])} is {listed(list(present))}. Which is wanted?",
                [Choice("sensor", name, name) for name in currents or present],
                monitors=True,
            )
        table.kept &= pc.equal(devices.indices, int(present[table.options.sensor])).to_numpy(zero_copy_only=False)
        return list(present)
    return []


def drop_strays(table: Table, utc: np.ndarray) -> None:
    """A logger that loses its battery starts again at 1970, and one such row would stretch the time grid by decades."""
    times = utc[table.kept]
    times.sort(kind="stable")
    steps = np.diff(times)
    if not steps.any():
        return
    cadence = usual_step(only(steps, steps > 0))
    too_long = (int(times[-1]) - int(times[0])) / cadence > MOST_GRID_SAMPLES
    breaks = np.flatnonzero(steps > (MOST_GRID_SAMPLES // 10 * cadence if too_long else 366 * DAY))
    runs = np.split(times, breaks + 1)
    main = max(runs, key=len)
    stray = (utc < main[0]) | (utc > main[-1])
    if len(breaks) and len(times) - len(main) <= max(1, len(times) // (5 if too_long else 100)):
        when, rest = pd.Timestamp(utc[table.first(stray)]), pd.Timestamp(main[0])
        table.refuse(stray, f"the date {when:%Y-%m-%d} lies far from the rest, which start on {rest:%Y-%m-%d}")


def separate_repeats(
    table: Table, times: Times, utc: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Where most times repeat with other values, keeping the last row would silently drop half the file, or more.

    Takes the rows in the order they were written. Returns their times, which of them to keep, and the sensors.
    """
    everything = np.ones(len(utc), dtype=bool)
    if table.options.repeats == "last" or (np.diff(utc) > 0).all():
        return utc, everything, []
    by_time = pd.Series(values).groupby(utc)
    sizes = by_time.size()
    if len(utc) - len(sizes) < 2 or (sizes > 1).mean() <= 0.5 or (by_time.max() > by_time.min()).mean() < 0.05:
        return utc, everything, []
    rank, size = by_time.cumcount().to_numpy(), by_time.transform("size").to_numpy()
    usual = int(sizes.mode().max())
    tick = next((tick for tick in (DAY, 60 * SECOND, SECOND) if not (utc % tick).any()), 0)
    if table.options.repeats == "spread" and tick:
        step = tick / usual
        late_start = np.where((utc == utc.min()) & (size < usual), usual - size, 0)
        table.notes.append(f"Rows that share a time were spread evenly, about {step / SECOND:g} s apart.")
        return (
            utc + np.rint((rank + late_start) * tick / np.maximum(size, usual) / 10**6).astype(np.int64) * 10**6,
            everything,
            [],
        )
    sensors = [str(number) for number in range(1, usual + 1)] if usual == 2 or (usual < 5 and times.has_seconds) else []
    if table.options.sensor in sensors:
        if odd := int((sizes != usual).sum()):
            table.notes.append(f"{odd:,} times without exactly {usual} rows are missing: whose they are is unknown.")
        return utc, (size == usual) & (rank == int(str(table.options.sensor)) - 1), sensors
    choices = [Choice("sensor", name, f"Sensor {name}: row {name} of each time") for name in sensors]
    choices += [Choice("repeats", "spread", "One sensor: spread the rows evenly")] * bool(tick)
    choices += [Choice("repeats", "last", "Keep the last row of each time")]
    lost = {DAY: "the times of day are absent", 60 * SECOND: "the seconds were lost, as when Excel saves a CSV"}
    cause = lost.get(tick, "the logger reads faster than its clock counts")
    if sensors:
        cause = f"the file interleaves {'two' if usual == 2 else usual} sensors" + (
            f", or {cause}" if tick > SECOND else ""
        )
    often = "twice" if usual == 2 else f"{usual} times"
    question = f"{table.file}: nearly every time appears {often} with different values, because {cause}."
    raise AmbiguityError(question, choices, monitors=bool(sensors))


def on_grid(table: Table, utc: np.ndarray, keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cadence that the user gives: it steadies a jittery clock, or thins a fast record to each step's last reading.

    A reading moves to the next step, not the nearest, so that beyond its jitter it is never dated before it was taken.
    """
    if table.options.cadence is None or math.isnan(found := cadence_of(utc_times(utc[keep]).unique().sort_values())):
        return utc, keep
    if not max(found * 0.9, 0.001) <= table.options.cadence <= DAY / SECOND:
        raise GicastError(f"{table.file}: the rows are {found:g} s apart, so the cadence must be from that to a day.")
    step, jitter = round(table.options.cadence * SECOND), round(found * SECOND / 4)
    gridded = -((jitter - utc) // step) * step
    rows = np.flatnonzero(keep)
    rows = rows[np.argsort(utc[rows], kind="stable")]
    last = np.zeros(len(utc), dtype=bool)
    last[rows[np.r_[np.diff(gridded[rows]) > 0, True]]] = True
    table.notes.append(f"{last.sum():,} of {keep.sum():,} rows were put on a grid of {table.options.cadence:g} s.")
    return gridded, last
