"""Finding written dates and times, in one column or several, by their contents and whatever their names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.readers.numbers import read_numbers
from engine.readers.options import AmbiguityError, Choice, listed
from engine.readers.shapes import kind_of
from engine.readers.table import Table
from engine.readers.times import counted
from engine.readers.times.part_columns import since_midnight
from engine.readers.times.stamps import NO_TIME, TimeColumns, at_clock, read_stamps
from engine.readers.times.zones import find_zone, zone_in
from engine.readers.vocabulary import ZONE_COLUMN
from engine.record import SECOND


def written(table: Table, columns: list[int]) -> TimeColumns | None:
    numbers = [column for column in table.of_kind(columns, "number") if not table.names[column].channel]
    compact = [
        column for column in numbers if table.mostly(column, r"(19|20)\d\d[01]\d[0-3]\d[0-2]\d{3}(\d\d(\.?\d+)?)?")
    ]
    # Excel and Access keep a time of day as a moment on their first day.
    dateless = [c for c in table.of_kind(columns, "stamp") if table.mostly(c, r"(\d+\D\d+\D)?(1899|1900)\D.*")]
    stamps = [column for column in table.of_kind(columns, "stamp") if column not in dateless] + compact
    midnights = [column for column in stamps if table.mostly(column, r".*[ t](0?0:00(:00(\.0+)?)?|12:00(:00)? ?am)")]
    dates = table.of_kind(columns, "date") + [c for c in numbers if table.mostly(c, r"(19|20)\d\d[01]\d[0-3]\d")]
    clocks = table.of_kind(columns, "clock") + dateless
    # 12.30.05 passes for a date, until it is seen beside one.
    clocks += [column for column in dates[1:] if table.mostly(column, r"\d\d?[-.]\d\d[-.]\d\d")]
    clocks += [column for column in table.of_kind(columns, "text") if table.mostly(column, r"\d\d?[-.]\d\d[-.]\d\d")]
    if clocks and midnights and not dates:
        return _joined(table, [midnights[0], clocks[0]], _date_in(table, midnights[0]), _clock_in(table, clocks[0]))
    if stamps:
        return _joined(table, [column := _one_of(table, stamps)], table.cells(column))
    if clocks and not dates and not dateless and kind_of(table.sample[clocks[0]][0]) == "stamp":
        return _joined(table, clocks[:1], _date_in(table, clocks[0]), _clock_in(table, clocks[0]))
    if not dates:
        return None
    date = dates[0]
    if clocks:
        clock = _one_of(table, clocks)
        date = min((column for column in dates if column != clock), key=lambda column: abs(column + 0.5 - clock))
        return _joined(table, [date, clock], table.cells(date), _clock_in(table, clock))
    found = _joined(table, [date], table.cells(date))
    used, since = since_midnight(table, [column for column in numbers if column != date], after=date)
    found.stamps.wall = {order: at_clock(days, since) for order, days in found.stamps.wall.items()}
    found.stamps.has_seconds = bool(np.any(np.mod(since, 60 * SECOND) * np.not_equal(since, NO_TIME)))
    return TimeColumns([*found.columns, *used], found.stamps, found.form)


def half_day_columns(table: Table) -> list[int]:
    return [c for c in table.of_kind(list(table.columns), "text") if table.mostly(c, r"[ap]\.?m\.?|[上下]午")][:1]


def _date_in(table: Table, column: int) -> pa.Array:
    return pc.replace_substring_regex(table.cells(column), r"[ T]*\d+:\d.*", "")


def _clock_in(table: Table, column: int) -> pa.Array:
    cells = table.cells(column)
    is_dated = kind_of(table.sample[column][0]) == "stamp"
    return pc.replace_substring_regex(cells, r"^[^:]*[ T](\d+:\d)", r"\1") if is_dated else cells


def _carried(dates: pa.Array, clocks: pa.Array) -> pa.Array:
    """A date may be written only when it changes. With no clock beside it, it is not the time of a reading."""
    latest = pc.fill_null_forward(pc.if_else(pc.equal(dates, ""), None, dates))
    return pc.fill_null(pc.if_else(pc.equal(clocks, ""), None, latest), "")


def _joined(table: Table, columns: list[int], dates: pa.Array, clocks: pa.Array | None = None) -> TimeColumns:
    """The zone and the milliseconds may each have a column of their own."""
    cells = [dates] if clocks is None else [_carried(dates, clocks), clocks]
    last = max([*columns, *half_day_columns(table)])
    extras = [c for c in table.columns if _holds_zone(table, c, follows_time=c == last + 1)][:1]
    texts = [*cells, *map(table.cells, extras)]
    stamps = read_stamps(pc.utf8_trim_whitespace(pc.binary_join_element_wise(*texts, " ")) if texts[1:] else texts[0])
    finer = [column for column in table.columns if table.names[column].time_part == "millisecond"][:1]
    if finer and stamps.has_seconds and table.mostly(finer[0], r"\d{1,3}"):
        amounts = {"millisecond": read_numbers(table, finer[0]).values}
        if not any((wall[wall != NO_TIME] % SECOND).any() for wall in stamps.wall.values()):
            stamps.wall = {order: at_clock(wall, counted.clock_from(amounts)) for order, wall in stamps.wall.items()}
            extras += finer
    return TimeColumns([*columns, *extras], stamps, "written dates")


def _holds_zone(table: Table, column: int, follows_time: bool) -> bool:
    named = ZONE_COLUMN.fullmatch(table.names[column].letters) and not table.mostly(column, r"[-+]?\d\d?(\.\d+)?")
    looks_so = follows_time and table.kinds[column] == "text" and table.mostly(column, r"utc.*|[-+]\d\d:\d\d")
    return bool((named or looks_so) and (find_zone(table.sample[column][0]) or zone_in(table.sample[column][0])))


def _one_of(table: Table, columns: list[int]) -> int:
    """Of several time columns, the one in UTC. A column that never changes dates the file, not the rows."""
    columns = [column for column in columns if len(set(table.sample[column])) > 1] or columns
    columns = list({tuple(table.sample[column]): column for column in reversed(columns)}.values())[::-1]
    zoned = [column for column in columns if table.mostly(column, r".*\d:?\d\d(\.\d+)? ?(z|utc|[-+]\d\d:?\d\d)")]
    in_utc = zoned + [c for c in columns if c not in zoned and zone_in(table.title(c)) in ("utc", "ut", "gmt")]
    if len(columns) == 1 or len(in_utc) == 1:
        return (in_utc or columns)[0]
    labels = [table.labels[column] for column in sorted(columns)]
    raise AmbiguityError(
        f"{table.file} has several time columns, {listed(labels)}. Which dates the readings?",
        [Choice("time_column", label, label) for label in labels],
    )
