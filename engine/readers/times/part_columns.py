"""Finding times that are spread over columns of year, month, day, hour and so on."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from engine.errors import GicastError
from engine.readers.numbers import read_numbers
from engine.readers.options import AmbiguityError, Choice, DateOrder, shown
from engine.readers.shapes import month_number
from engine.readers.table import Table
from engine.readers.times import counted
from engine.readers.times.number_columns import elapsed_step
from engine.readers.times.stamps import DAY, NO_TIME, ORDERS, Stamps, TimeColumns, at_clock, read_clocks
from engine.record import usual_step

CLOCK = ("hour", "minute", "second")
MOST_WORDS = 1000
DATES: dict[DateOrder, tuple[str, ...]] = {**ORDERS, "day-of-year": ("year", "doy")}


class Fit(NamedTuple):
    """One way to read a run of columns. The best tells the most rows apart, in the most even steps."""

    merit: tuple[int, int]
    columns: list[int]
    wall: np.ndarray


def named_parts(table: Table, columns: list[int]) -> TimeColumns | None:
    parts: dict[str, int] = {}
    for column in table.of_kind(columns, "number") + table.of_kind(columns, "text"):
        part = table.names[column].time_part
        if table.names[column].letters == "mm":
            part = "minute" if "hour" in parts and "minute" not in parts else "month"
        # Text gives the month only where numbers leave the date open: "Mon" may also name the monitor.
        if part and (table.kinds[column] == "number" or (part == "month" and "day" in parts)):
            parts.setdefault(part, column)
    initials = "".join(name.letters if len(name.letters) == 1 else " " for name in table.names)
    if not parts and (lettered := re.search("ymdhms?", initials)):
        parts = dict(zip((*DATES["year-first"], *CLOCK), range(*lettered.span()), strict=False))
    if "day" in parts and "month" not in parts:
        parts.setdefault("doy", parts.pop("day"))
    if "year" not in parts or not ("doy" in parts or {"month", "day"} <= set(parts)):
        return None
    date = {part: column for part, column in parts.items() if part not in counted.PART_LENGTHS}
    if "day" not in date:
        date.pop("month", None)
    wall = counted.from_parts({part: _amounts(table, column) for part, column in date.items()})
    if "hour" not in parts and (used := table.of_kind(columns, "clock")[:1]):
        since: np.ndarray | int = read_clocks(table.cells(used[0]))
    elif "hour" in parts:
        clock = {part: column for part, column in parts.items() if part in counted.PART_LENGTHS}
        used = list(clock.values())
        since = counted.clock_from({part: _amounts(table, column) for part, column in clock.items()})
    else:
        used, since = since_midnight(table, table.of_kind(columns, "number"), max(date.values()))
    # A day with a fraction already holds its time, unless other columns give that too.
    wall = at_clock(np.where(wall == NO_TIME, wall, wall // DAY * DAY), since) if used else wall
    return TimeColumns(sorted({*used, *parts.values()}), Stamps.of(wall), _form("month" in parts))


def unnamed_parts(table: Table, columns: list[int]) -> TimeColumns | None:
    """A date around a column of years, in the order that fits best."""
    years = [column for column in table.of_kind(columns, "number") if table.mostly(column, r"(19|20)\d\d(\.0*)?")]
    if not years or table.names[years[0]].channel:
        return None
    near = [c for c in columns if -2 <= c - years[0] < 6 and c < table.columns[-1] and not table.names[c].channel]
    amounts = {column: _amounts(table, column) for column in table.of_kind(near, "number", "text")}
    fits = {order: fit for order, date in DATES.items() if (fit := _fit(table, date, years[0], amounts))}
    if not fits:
        return None
    order = table.options.date_order
    if order not in fits or order is None:
        best = {order: fit for order, fit in fits.items() if fit.merit == max(each.merit for each in fits.values())}
        if len(best) > 1:
            best.pop("year-day-month", None)
        order = next(iter(best))
        if any((fit.wall != best[order].wall).any() for fit in best.values()):
            choices = [Choice("date_order", o, f"It is {pd.Timestamp(fit.wall[0])}") for o, fit in best.items()]
            raise AmbiguityError(f"{table.text.place(0)}: the order of the date's columns is ambiguous.", choices)
    return TimeColumns(fits[order].columns, Stamps.of(fits[order].wall), _form(order != "day-of-year"))


def _fit(table: Table, date: tuple[str, ...], year: int, amounts: dict[int, np.ndarray]) -> Fit | None:
    """The date, then a written clock or as many of hour, minute and second as it takes to tell the rows apart."""
    first = year - date.index("year")
    parts: dict[str, np.ndarray] = {}
    fit, distinct = None, 1
    for column, part in enumerate((*date, *CLOCK), start=first):
        is_clock = part == "hour" and column in table.of_kind(list(table.columns), "clock")
        if not is_clock and (column not in amounts or (parts and (amounts[column - 1] % 1 > 0).any())):
            break
        parts |= {} if is_clock else {part: amounts[column]}
        if len(parts) < len(date):
            continue
        wall = at_clock(counted.from_parts(parts), read_clocks(table.cells(column)) if is_clock else 0)
        if (wall == NO_TIME).mean() > 0.1 + 1 / len(wall) or (wall == NO_TIME).all():
            break
        if is_clock or (len(pd.unique(wall)) > distinct and distinct < 0.9 * len(wall)):
            distinct, steps = len(pd.unique(wall)), np.diff(wall[wall != NO_TIME])
            uneven = int((steps != usual_step(steps)).sum()) if len(steps) else 0
            fit = Fit((distinct, -uneven), list(range(first, column + 1)), wall)
        if is_clock:
            break
    return fit


def _amounts(table: Table, column: int) -> np.ndarray:
    """A column of words can only be the month."""
    if table.kinds[column] == "number":
        return read_numbers(table, column).values
    words = pc.dictionary_encode(table.cells(column))
    months = [month_number(word) or np.nan for word in words.dictionary[:MOST_WORDS].to_pylist()]
    return np.array([*months, np.nan])[np.minimum(words.indices.to_numpy(), len(months))]


def _form(has_month: bool) -> str:
    return "year, month and day" if has_month else "year and day of year"


def since_midnight(table: Table, numbers: list[int], after: int) -> tuple[list[int], np.ndarray | int]:
    """The time of day from columns of numbers: hours, minutes and seconds by name, or one such as 1230 or 0.5208."""
    parts = {part: c for c in reversed(numbers) if (part := table.names[c].time_part) in counted.PART_LENGTHS}
    amounts = {part: read_numbers(table, column).values for part, column in parts.items()}
    unnamed = after + 1 in numbers and not table.header and after + 2 < len(table.spans)
    whole = [c for c in numbers if table.names[c].is_time and not table.names[c].time_part] or [after + 1] * unnamed
    if "hour" in parts or not whole:
        return list(parts.values()), counted.clock_from(amounts)
    column, name = whole[0], table.title(whole[0]).lower()
    values = read_numbers(table, column).values
    largest, fractional = np.max(values, initial=0, where=np.isfinite(values)), (values % 1 > 0).any()
    if step := elapsed_step(table, column) or (DAY if fractional and largest <= 1 else 0):
        return [column], counted.as_duration(values, step, values)
    padded = {len(cell) for cell in table.sample[column] if re.fullmatch(r"0\d{3}(\d\d)?", cell)}
    # A spreadsheet drops leading zeros, so 130 may be 01:30 or 00:01:30.
    if "hhmmss" in name or (not fractional and (largest > 2400 or 6 in padded)):
        amounts |= {"hour": values // 10_000, "minute": values // 100 % 100, "second": values % 100}
    elif not fractional and ("hhmm" in name or padded or "second" in parts):
        amounts |= {"hour": values // 100, "minute": values % 100}
    else:
        raise GicastError(
            f"{table.text.place(0)}: the time of day {shown(table.sample[column][0])} is ambiguous. "
            "Name its column HHMM, HHMMSS, hours or seconds."
        )
    return [column, *parts.values()], counted.clock_from(amounts)
