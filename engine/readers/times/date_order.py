"""Which part of a written date is the day, which the month and which the year."""

import re
from itertools import product

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.readers.options import AmbiguityError, Choice, DateOrder, shown
from engine.readers.table import Table
from engine.readers.times.stamps import DAY, NO_TIME, TimeColumns
from engine.record import only
from engine.text import when

_DAY, _MONTH, _YEAR = "(?:dd?|tt)", "(?:m{1,4}|mon)", "(?:yy|jj)"
HINTS: dict[DateOrder, str] = {
    "day-first": rf"(?<![-/.\w]){_DAY}[-/. ]{_MONTH}[-/. ]{_YEAR}",
    "month-first": rf"(?<![-/.\w]){_MONTH}[-/. ]{_DAY}[-/. ]{_YEAR}",
    "year-first": rf"{_YEAR}[-/. ]{_MONTH}[-/. ]{_DAY}",
    "year-day-month": rf"{_YEAR}[-/. ]{_DAY}[-/. ]{_MONTH}",
}
LONGEST_STEP_AT_MIDNIGHT = DAY // 4
MOST_LEAPS_CHECKED = 100


def date_order(table: Table, found: TimeColumns, customary: DateOrder | None) -> DateOrder | None:
    """The key of the right times in `found.stamps.wall`. The user decides, then the dates, the header and custom."""
    walls, asked = found.stamps.wall, table.options.date_order
    if asked in walls and asked:
        return asked
    if None in walls and (asked == "year-first" or len(walls) == 1):
        return None
    if asked == "year-first":
        raise GicastError(f"{table.text.place(0)}: the dates do not begin with the year.")
    words = " ".join([table.heading(found.columns), *table.preamble]).lower()
    hinted = [order for order, hint in HINTS.items() if re.search(hint, words)]
    best = _best_fits(walls, hinted)
    stated = [order for order in hinted if order in best]
    if len(stated) == 1:
        return stated[0]
    if customary and customary in best:
        return customary
    differing = [int(differs.argmax()) for order in best[1:] if (differs := walls[order] != walls[best[0]]).any()]
    if not differing:
        return best[0]
    row = min(differing)
    days = {order: pd.Timestamp(walls[order][row]) for order in best}
    meanings = {order: f"{day.day} {day.month_name()} {day.year}" for order, day in days.items() if day is not pd.NaT}
    cell = table.cells(found.columns[0])[row].as_py()
    raise AmbiguityError(
        f"{table.text.place(row)}: the date in {shown(cell)} is ambiguous, as day, month and year cannot be told "
        f"apart: it may be {' or '.join(meanings.values())}.",
        [Choice("date_order", order or "year-first", meanings.get(order, str(order))) for order in best],
    )


def _best_fits(walls: dict[DateOrder | None, np.ndarray], hinted: list[DateOrder]) -> list[DateOrder | None]:
    """The orders in which the record runs on through most midnights and, of those, in which its dates exist.

    A mistyped date must not turn all the others round, so a few rows count for nothing. Year, day, month is rare,
    so it is taken only where the header names it or the usual orders fail.
    """
    dated = {order: only(wall, wall != NO_TIME) for order, wall in walls.items()}
    midnights = {order: _midnights(wall) for order, wall in dated.items()}
    counts = {order: len(dated[order]) for order in walls if midnights[order] == max(midnights.values())}
    rare = counts.get("year-day-month", 0)
    usual = [count for order, count in counts.items() if order != "year-day-month"]
    if usual and "year-day-month" not in hinted and rare <= 2 * max(usual):
        counts.pop("year-day-month", None)
    return [order for order, count in counts.items() if count >= 0.99 * max(counts.values())]


def _midnights(wall: np.ndarray) -> int:
    days = wall // DAY
    last = np.flatnonzero(days[1:] != days[:-1])
    return int((np.abs(wall[last + 1] - wall[last]) < LONGEST_STEP_AT_MIDNIGHT).sum())


def refuse_swapped_dates(wall: np.ndarray, table: Table) -> None:
    """A leap of months that closes when day and month change places, on either side of it, is no gap.

    A spreadsheet that opens another country's CSV swaps them in the first twelve days of a month, and only there.
    """
    rows = np.flatnonzero(wall != NO_TIME)
    for leap in np.flatnonzero(np.abs(np.diff(wall[rows])) > 20 * DAY)[:MOST_LEAPS_CHECKED]:
        before, after = (pd.Timestamp(wall[row]) for row in rows[leap : leap + 2])
        pairs = product(_either_way(before), _either_way(after))
        if any(abs(one - other) < LONGEST_STEP_AT_MIDNIGHT for one, other in pairs):
            raise GicastError(
                f"{table.text.place(rows[leap + 1])}: {when(after)} follows {when(before)}, so day and month are "
                "swapped in some or all rows, as when a spreadsheet opens another country's CSV. Use the logger's "
                "own file, or correct the dates. If they are right, split the file there."
            )


def _either_way(time: pd.Timestamp) -> list[int]:
    return [time.value, time.replace(day=time.month, month=time.day).value] if time.day <= 12 else [time.value]
