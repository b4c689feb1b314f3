"""The UTC time of each row of a table."""

from dataclasses import dataclass
from datetime import UTC, tzinfo

import numpy as np

from engine.readers.options import DateOrder, NoTableError, listed, shown
from engine.readers.table import Table
from engine.readers.text import matches, release_memory
from engine.readers.times import zones
from engine.readers.times.date_order import date_order, refuse_swapped_dates
from engine.readers.times.number_columns import counts, undated
from engine.readers.times.part_columns import named_parts, unnamed_parts
from engine.readers.times.stamps import DAY, NO_OFFSET, NO_TIME, TimeColumns, read_stamps
from engine.readers.times.written_columns import half_day_columns, written
from engine.readers.vocabulary import ZONE_COLUMN
from engine.record import SECOND


@dataclass(frozen=True)
class Times:
    """`utc` is in nanoseconds, with `NO_TIME` for each row that holds none."""

    utc: np.ndarray
    columns: list[int]
    form: str
    zone: str
    date_order: DateOrder | None
    has_seconds: bool
    zone_assumed: bool = False


def read_times(table: Table, *, utc_only: bool = False, order_with_am_pm: DateOrder | None = None) -> Times:
    """`utc_only` is for formats whose specification fixes the times, so that options for a logger leave them be."""
    found = _find_times(table)
    release_memory()
    stamps = found.stamps
    if utc_only:
        stamps.wall.pop("year-day-month", None)
    order = date_order(table, found, order_with_am_pm if stamps.has_half_days else None)
    wall = stamps.wall[order]
    stamps.wall.clear()  # each order takes tens of megabytes in a large file
    refuse_swapped_dates(wall, table)
    stated = (stamps.offsets != NO_OFFSET) & (wall != NO_TIME)
    utc = np.multiply(stamps.offsets * stated, -60 * SECOND, dtype=np.int64)
    utc += wall
    for name, rows in stamps.zones.items():
        if zone := zones.find_zone(name):
            utc[rows], stated[rows] = zones.to_utc(np.where(rows, wall, NO_TIME), zone, table)[rows], True
        elif not table.options.zone:
            raise zones.ask_zone(f"{table.text.place(int(rows.argmax()))}: the zone {shown(name)} is ambiguous.")
    naive = ~stated & (wall != NO_TIME)
    if not naive.any() or utc_only:
        if table.options.zone and not utc_only and str(zones.named_zone(table.options.zone)) != "UTC":
            table.notes.append(f"The times state their own zone, so {table.options.zone} was not applied.")
        return Times(utc, found.columns, found.form, "", order, stamps.has_seconds)
    given = _zone(table, found.columns)
    zone = given or UTC
    if stated.any() and (utc != wall).any() and not table.options.zone:
        _refuse_unzoned(table, naive)
    unzoned = np.where(naive, wall, NO_TIME)
    zones.refuse_clock_changes(unzoned, table, zone, bool(table.options.zone), stamps.has_half_days)
    utc = np.where(naive, zones.to_utc(unzoned, zone, table), utc)
    return Times(utc, found.columns, found.form, str(zone), order, stamps.has_seconds, given is None)


def _find_times(table: Table) -> TimeColumns:
    columns = table.find_all(table.options.time_column) or list(table.columns)
    if found := written(table, columns):
        return _with_half_days(table, found)
    for finder in (named_parts, counts, unnamed_parts, undated):
        if found := finder(table, columns):
            is_whole = finder is counts and len(found.columns) == 1
            return found if is_whole else _with_half_days(table, _with_clocks_zone(table, found))
    named = f" among {listed([table.labels[column] for column in columns])}" if table.header else ""
    raise NoTableError(
        f"{table.text.place(0)}: no column{named} holds times that gicast can read, in {table.first_line}."
    )


def _with_half_days(table: Table, found: TimeColumns) -> TimeColumns:
    """AM or PM in a column of its own. It belongs to the nearest time, and never to one whose cells state a zone."""
    unused = [c for c in table.of_kind(list(table.columns), "clock", "stamp") if c not in found.columns]
    for column in half_day_columns(table):
        nearest = min([*found.columns, *unused], key=lambda other: abs(other + 0.25 - column))
        if nearest in unused or (len(found.columns) == 1 and (found.stamps.offsets != NO_OFFSET).any()):
            continue
        cells, stamps = table.cells(column), found.stamps
        morning, afternoon = matches(cells, "^[aA上]"), matches(cells, "^[pP下]")
        for wall in stamps.wall.values():
            hour = np.where(wall == NO_TIME, -1, wall % DAY // zones.HOUR)
            wall[morning & (hour == 12)] -= DAY // 2
            wall[morning & (hour > 12)] = NO_TIME
            wall[afternoon & (hour >= 0) & (hour < 12)] += DAY // 2
        stamps.has_half_days = True
        found.columns.append(column)
    return found


def _with_clocks_zone(table: Table, found: TimeColumns) -> TimeColumns:
    """A clock may state its zone, although the date beside it is made of numbers."""
    for column in table.of_kind(found.columns, "clock"):
        stated, stamps = read_stamps(table.cells(column), dated=False), found.stamps
        stamps.offsets = np.where(stated.offsets == NO_OFFSET, stamps.offsets, stated.offsets)
        stamps.zones = stated.zones
    return found


def _refuse_unzoned(table: Table, naive: np.ndarray) -> None:
    if (naive & table.kept).any():
        raise zones.ask_zone(f"{table.text.place(table.first(naive))}: this time has no zone, while others have one.")


def _zone(table: Table, columns: list[int]) -> tzinfo | None:
    heading = table.heading(columns)
    words = [zones.zone_in(heading), zones.zone_above(table.preamble), _zone_column(table)]
    clear = next((zone for word in words if word and (zone := zones.find_zone(word))), None)
    if table.options.zone:
        zone = zones.named_zone(table.options.zone)
        if clear and str(clear) != str(zone):
            table.notes.append(f"The file says {clear}, but its times were read as {zone}, as asked.")
        return zone
    if any(words) and not clear:
        raise zones.ask_zone(f"{table.file} gives its times in {shown(next(filter(None, words)))}, which is ambiguous.")
    return clear


def _zone_column(table: Table) -> str | None:
    """A column of offsets in hours. One called just "zone" may number the parts of a grid."""
    named = [c for c in table.columns if ZONE_COLUMN.fullmatch(name := table.names[c].letters) and name != "zone"]
    stated = {zones.zone_stated(cell) for column in named[:1] for cell in table.sample[column] if cell}
    return " or ".join(sorted(stated)) or None
