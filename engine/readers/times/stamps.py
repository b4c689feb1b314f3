"""Written dates and times to nanoseconds, a whole column at once."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.readers.options import DateOrder
from engine.readers.shapes import COMPACT, LONGEST_CELL, month_number, written_time
from engine.record import SECOND

NO_TIME = np.iinfo(np.int64).min
NO_OFFSET = np.iinfo(np.int16).min
DAY = 86_400 * SECOND
YEARS = range(1840, 2200)
ROWS_AT_ONCE = 250_000
MOST_SHAPES = 500
AS_SHAPE = bytes.maketrans(b"012345678", b"999999999")
ORDERS: dict[DateOrder, tuple[str, str, str]] = {
    "day-first": ("day", "month", "year"),
    "month-first": ("month", "day", "year"),
    "year-first": ("year", "month", "day"),
    "year-day-month": ("year", "day", "month"),
}
Field = np.ndarray | int


@dataclass
class Stamps:
    """Times as the clock showed them, `NO_TIME` where a cell holds none.

    A date such as 03/04/2024 can be read in several orders, so `wall` has the times for each order. The key is
    None for the usual meaning of a date like 2024-04-03. `offsets` has the minutes east of UTC that each cell states.
    """

    wall: dict[DateOrder | None, np.ndarray]
    offsets: np.ndarray
    zones: dict[str, np.ndarray] = field(default_factory=dict)
    has_seconds: bool = False
    has_half_days: bool = False

    @classmethod
    def of(cls, wall: np.ndarray, is_utc: bool = False) -> "Stamps":
        """From times that were worked out of numbers."""
        offsets = np.full(len(wall), 0 if is_utc else NO_OFFSET, dtype=np.int16)
        return cls({None: wall}, offsets, has_seconds=bool((wall[wall != NO_TIME] % (60 * SECOND)).any()))


@dataclass(frozen=True)
class TimeColumns:
    columns: list[int]
    stamps: Stamps
    form: str


def days_since_1970(year: Field, month: Field, day: Field) -> np.ndarray:
    """Whole days in nanoseconds, and `NO_TIME` for a date that the calendar does not have."""
    year, month, day = np.broadcast_arrays(year, month, day)
    firsts = np.flatnonzero(np.r_[True, (year[1:] != year[:-1]) | (month[1:] != month[:-1]) | (day[1:] != day[:-1])])
    lengths = np.diff(firsts, append=len(year))  # a date lasts for many rows, and is worked out once
    year, month, day = year[firsts], month[firsts], day[firsts]
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    valid = (year >= YEARS.start) & (year < YEARS.stop) & (month > 0) & (month < 13)
    valid &= days.astype(months.dtype) == months
    return np.repeat(np.where(valid, days.view(np.int64) * DAY, NO_TIME), lengths)


def day_of_year(year: np.ndarray, day: Field) -> np.ndarray:
    first, last = days_since_1970(year, 1, 1), days_since_1970(year, 12, 31)
    days = first + (np.clip(day, 0, 400) - 1) * DAY
    return np.where((first != NO_TIME) & (days >= first) & (days <= last), days, NO_TIME)


def at_clock(days: Field, clock: Field) -> np.ndarray:
    return np.where(np.equal(days, NO_TIME) | np.equal(clock, NO_TIME), NO_TIME, np.add(days, clock))


def read_clocks(cells: pa.Array) -> np.ndarray:
    """Times of day, counted from midnight."""
    return read_stamps(cells, dated=False).wall[None]


def read_stamps(cells: pa.Array, dated: bool = True) -> Stamps:
    stamps = Stamps({None: np.full(len(cells), NO_TIME)}, np.full(len(cells), NO_OFFSET, dtype=np.int16))
    for start in range(0, len(cells), ROWS_AT_ONCE):
        part = pa.concat_arrays([cells[start : start + ROWS_AT_ONCE]])
        _, offsets, data = part.buffers()
        shaped = pa.py_buffer(data.to_pybytes().translate(AS_SHAPE))
        shapes = pa.StringArray.from_buffers(len(part), offsets, shaped).dictionary_encode()
        codes = shapes.indices.to_numpy()
        for code in np.argsort(-np.bincount(codes), kind="stable")[:MOST_SHAPES]:
            shape = shapes.dictionary[code].as_py()
            if len(shape) <= LONGEST_CELL and (match := _match(shape, dated)):
                rows = np.flatnonzero(codes == code)
                text = pc.take(part, rows).buffers()[2]
                digits = np.frombuffer(text, np.uint8, len(rows) * len(shape.encode())).reshape(len(rows), -1)
                spans = {name: len(shape[: match.start(name)].encode()) for name in match.groupdict()}
                words = {name: word for name, word in match.groupdict().items() if word}
                _fill(stamps, start + rows, words, _reader(digits, spans, words))
    if open_orders := stamps.wall.keys() - {None, "year-day-month"}:
        plain = stamps.wall.pop(None)
        stamps.wall |= {order: np.maximum(stamps.wall[order], plain) for order in open_orders}
    return stamps


def _match(shape: str, dated: bool) -> re.Match[str] | None:
    if found := written_time(shape):
        return found[1] if (found[0] != "clock") == dated else None
    return re.fullmatch(COMPACT, shape) if dated else None


def _reader(digits: np.ndarray, starts: Mapping[str, int], words: Mapping[str, str]) -> Callable[[str], np.ndarray]:
    """Cells of one shape have each field at the same bytes."""

    def number(name: str) -> np.ndarray:
        value = np.zeros(len(digits), dtype=np.int64)
        for place in range(min(len(words.get(name, "")), 9)):
            value *= 10
            value += digits[:, starts[name] + place] - ord("0")
        return value

    return number


def _fill(stamps: Stamps, rows: np.ndarray, words: Mapping[str, str], number: Callable[[str], np.ndarray]) -> None:
    clock = _clock(words, number)
    stamps.has_seconds |= "seconds" in words
    stamps.has_half_days |= "half" in words or "half_before" in words
    for order, days in _days(words, number).items():
        if order not in stamps.wall:
            stamps.wall[order] = np.full(len(stamps.offsets), NO_TIME)
        stamps.wall[order][rows] = at_clock(days, clock)
    if "sign" in words:
        stamps.offsets[rows] = (number("zone_hours") * 60 + number("zone_minutes")) * int(words["sign"] + "1")
    elif words.get("zone", "").upper() in ("Z", "UT", "UTC", "GMT"):
        stamps.offsets[rows] = 0
    elif "zone" in words:
        stamps.zones.setdefault(words["zone"], np.zeros(len(stamps.offsets), dtype=bool))[rows] = True


def _days(words: Mapping[str, str], number: Callable[[str], np.ndarray]) -> dict[DateOrder | None, Field]:
    """The dates in each order that their shape allows."""
    month = month_number(words["month_name"]) if "month_name" in words else None
    if "first" in words:
        parts = [number("first"), month or number("second"), number("third")]
        may_begin_with_year = len(words["first"]) == len(words["third"]) == 2
        if month and not may_begin_with_year:
            return {None: days_since_1970(parts[2], month, parts[0])}
        return {
            order: days_since_1970(**dict(zip(meanings, parts, strict=True)))
            for order, meanings in ORDERS.items()
            if (may_begin_with_year or meanings[0] != "year") and (not month or meanings[1] == "month")
        }
    if "year" not in words:
        return {None: 0}
    if "doy" in words:
        return {None: day_of_year(number("year"), number("doy"))}
    year, day, months = number("year"), number("day"), month or number("month")
    days: dict[DateOrder | None, Field] = {None: days_since_1970(year, months, day)}
    if "mark" in words and day.min() <= 12:
        days["year-day-month"] = days_since_1970(year, day, months)
    return days


def _clock(words: Mapping[str, str], number: Callable[[str], np.ndarray]) -> np.ndarray:
    hour, minute, second = number("hour"), number("minute"), number("seconds")
    valid = (minute < 60) & (second <= 60)  # 60 is a leap second
    if half := (words.get("half") or words.get("half_before", "")).lower()[:1]:
        afternoon = half in ("p", "下")
        valid &= hour < (24 if afternoon else 13)
        hour = hour % 12 + 12 * afternoon
    fraction = number("fraction") * 10 ** max(0, 9 - len(words.get("fraction", "")))
    clock = (hour * 3600 + minute * 60 + second) * SECOND + fraction
    return np.where(valid & (clock <= DAY), clock, NO_TIME)
