"""Finding times that count from an origin: a well-known one, such as that of Unix time, or one that the user gives."""

import re

import numpy as np
import pyarrow as pa

from engine.errors import GicastError
from engine.readers.numbers import read_numbers
from engine.readers.options import AmbiguityError, Choice, shown
from engine.readers.table import Table
from engine.readers.times import counted
from engine.readers.times.stamps import DAY, NO_TIME, Stamps, TimeColumns, at_clock, read_clocks, read_stamps
from engine.record import SECOND

ELAPSED = {"s|secs?|seconds?|秒": SECOND, "ms|milliseconds?": 10**6, "min|minutes?": 60 * SECOND, "h|hours?": DAY // 24}


def counts(table: Table, columns: list[int]) -> TimeColumns | None:
    numbers = [c for c in table.of_kind(columns, "number") if not table.names[c].channel or len(columns) == 1]
    for column in sorted(numbers, key=lambda column: not table.names[column].is_time):
        if not table.mostly(column, r"[1-9]\d{4,}([.,]\d*)?|\d[.,]\d+e\+?\d+|\d{1,3}([,. ]\d{3})+([.,]\d*)?"):
            continue
        values = read_numbers(table, column).values
        sampled = values[np.isfinite(values)]
        kinds = (counted.MODIFIED_JULIAN,) if "mjd" in table.title(column).lower() else counted.COUNTS
        count = next((count for count in kinds if len(sampled) and count.covers(np.median(sampled))), None)
        if count is None or (count.step == DAY and elapsed_step(table, column)):
            continue
        if count.step != DAY and counted.runs_like_a_clock(values):
            raise GicastError(
                f"{table.text.place(0)}: the time {shown(table.sample[column][0])} is ambiguous: it looks like "
                f"{count.name}, but runs like a clock. Write the times in full, like 20240513221000."
            )
        title = table.title(column)
        if count.step != DAY and re.search("gps", title, re.I) and not re.search("unix|posix|utc", title, re.I):
            raise GicastError(
                f"{table.text.place(0)}: the column {shown(title)} is ambiguous: GPS seconds count from 1980, and Unix "
                "time from 1970. If it is Unix time, say so in its name; otherwise write the times in UTC."
            )
        used = [column]
        if count.step == DAY and column + 1 in numbers and table.names[column + 1].is_time and not (sampled % 1).any():
            values, used = values + read_numbers(table, column + 1).values, [column, column + 1]
        if count.step == DAY and not (values % 1 > 0).any() and (clocks := table.of_kind(columns, "clock")):
            wall = at_clock(count.times(values), read_clocks(table.cells(clocks[0])))
            return TimeColumns([column, clocks[0]], Stamps.of(wall, count.is_utc), count.name)
        if counted.runs_like_time(values, count.step) or (len(sampled) == 1 and table.names[column].is_time):
            return TimeColumns(used, Stamps.of(count.times(values), count.is_utc), count.name)
    return None


def undated(table: Table, columns: list[int]) -> TimeColumns | None:
    """A clock with no date, or seconds since the logger started. Only the user knows the rest."""
    clocks = table.of_kind(columns, "clock")
    elapsed = [c for c in table.of_kind(columns, "number") if table.names[c].is_time or elapsed_step(table, c)]
    elapsed = elapsed or ([0] if table.options.time_origin and 0 in table.of_kind(columns, "number") else [])
    elapsed = [column for column in elapsed if not table.mostly(column, r"\d{9,}.*|.*e\+?\d+")]
    if not clocks and not elapsed:
        return None
    column = (clocks or elapsed)[0]
    if not table.options.time_origin:
        raise AmbiguityError(
            f"{table.text.place(0)}: {shown(table.labels[column])} holds times like {shown(table.sample[column][0])} "
            f"with no date. Give the {'date of the first row' if clocks else 'time that they count from'}.",
            [Choice("time_origin", "YYYY-MM-DD" if clocks else "YYYY-MM-DDThh:mm:ss", "")],
        )
    start = read_stamps(pa.array([table.options.time_origin.strip()]))
    origin = start.wall.get(None, [NO_TIME])[0]
    if origin == NO_TIME:
        raise GicastError(f"The time origin {shown(table.options.time_origin)} is not a time like 2024-05-10T12:00:00.")
    if clocks:
        since = read_clocks(table.cells(column))
        timed = since != NO_TIME
        since[timed] = np.unwrap(since[timed], period=DAY) - origin % DAY
    else:
        values = read_numbers(table, column).values
        since = counted.as_duration(values, elapsed_step(table, column) or SECOND, values)
    stamps = Stamps.of(at_clock(origin, since))
    stamps.offsets[:] = start.offsets[0]
    return TimeColumns([column], stamps, "times from the given origin")


def elapsed_step(table: Table, column: int) -> int | None:
    words = re.findall(r"[^\W\d_]+", table.heading([column]).lower())
    return next((step for pattern, step in ELAPSED.items() if any(re.fullmatch(pattern, w) for w in words)), None)
