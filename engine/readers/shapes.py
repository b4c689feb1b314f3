"""The ways of writing a time or a number.

A cell's shape is its text with every digit turned into 9. A file has few shapes, however many rows it has, so the
patterns here are matched once for each shape and may be as generous as they like.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Literal

Kind = Literal["stamp", "date", "clock", "number", "missing", "text"]

# How each month's name begins in English, German, Dutch, French, Spanish, Portuguese, Italian, Swedish, Danish,
# Norwegian, Finnish and Russian.
MONTHS = (
    "jan|jän|ene|gen|tammi|янв",
    "f[eé][bv]|helmi|фев",
    "mar(?!ras)|mär|mr[zt]|maa|мар",
    "a[pvb]r|huhti|апр",
    "ma[yijg]|mei|touko|ма[йя]",
    "jui?n|giu|kesä|июн",
    "jui?l|lug|heinä|июл",
    "aug|ao[uû]|ago|elo|авг",
    "se[pt]|syys|сен",
    "o[cktu]t|loka|окт",
    "nov|marras|ноя",
    "d[eé][czs]|dic|joulu|дек",
)
LONGEST_CELL = 64
NINES = str.maketrans("012345678", "999999999")

_MONTH = rf"(?P<month_name>(?:{'|'.join(MONTHS)})[^\W\d_]{{0,7}})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? +)?"
_YEAR = r"9999|(?<! )99|99(?![:.]9)"  # in "May 13 22:10:00" the 22 is an hour
# `first`, `second` and `third` are parts whose meaning the shape leaves open.
_DATES = (
    r"(?P<year>9999) ?(?:(?P<mark>[-/._ ])|年) ?(?P<month>99?) ?[-/.月_ ] ?(?P<day>99?)(?: ?日|\.)?",
    rf"(?P<year>9999)[-/. ]?{_MONTH}[-/ ]?(?P<day>99?)",
    rf"(?P<year>9999)[-/ ](?P<day>99?)[-/ ]{_MONTH}",
    r"(?P<year>9999)[-/: ](?P<doy>999)",
    rf"(?P<first>99?)[-/.] ?(?P<second>99?)[-/.] ?(?P<third>{_YEAR})(?:(?<=9999)\.)?",
    rf"(?P<day>99?)(?:st|nd|rd|th|\. | de)[-/ ]?{_MONTH}(?: de)?[-/ ,]{{0,2}}(?P<year>{_YEAR})",
    rf"(?P<first>99?)[-/. ]?{_MONTH}[-/ ,]{{0,2}}(?P<third>{_YEAR})",
    rf"{_MONTH}[-/ ]+(?P<day>99?)(?:st|nd|rd|th)?[-/ ,]+(?P<year>{_YEAR})",
)
_HALF = r"[ap]\.? ?m\.?|[上下]午"
_CLOCK = (
    rf"(?:(?P<half_before>{_HALF}) ?)?(?P<hour>99?)[:时](?P<minute>99?)分?"
    rf"(?:(?::|(?<=分))(?P<seconds>99?)(?:[.,:](?P<fraction>9+))?秒?)?(?:\s*(?P<half>{_HALF}))?"
)
# These pass for dates or numbers, so they count only after a date.
_LOOSE_CLOCKS = (
    rf"(?P<hour>99?)[-._ ](?P<minute>99)[-._ ](?P<seconds>99)(?:[.,](?P<fraction>9+))?(?:\s*(?P<half>{_HALF}))?",
    r"(?P<hour>99)(?P<minute>99)(?:(?P<seconds>99)(?:[.,]?(?P<fraction>9+))?)?",
    rf"(?P<hour>99?)(?:(?<=t99)|\s*(?P<half>{_HALF}))",
)
_ZONE = (
    r"(?:\s*(?:(?:(?:utc|gmt) ?|(?<!\s)|(?=[-+]99:?99))(?P<sign>[-+])(?P<zone_hours>99?)(?::?(?P<zone_minutes>99))?"
    r"(?:\[.*\]| \(.*\)| [a-z]{3,4})?"
    r"|\(?(?P<zone>z|ut|utc|(?-i:[A-Z]{2,3}T|MSK|MES?Z)|[a-z]+/[a-z_/]+)\)?))?"
)
_COMPACT_DATE = r"(?P<year>9999)(?P<month>99)(?P<day>99)"
_BETWEEN = r"(?:t|,?\s+(?:at |- )?|[-_:,/]|(?<=日))"
COMPACT = f"{_COMPACT_DATE}(?:{_LOOSE_CLOCKS[1]})?"

NUMBER = re.compile(
    r"[(']?[-+–]? ?(?:9+(?:[.,'’]9+| 999)*\.?|[.,]9+)(?:[ed][-+]?9+)?[-)]?(?: ?[^\W\d]{1,12}| ?%)?",
    re.IGNORECASE,
)
MISSING = (
    r"|[-–—.?*_#/]+|[-+]?(?:nan|inf|infinity)|-?\d\.#\w+|n/?a|n\.a\.|<na>|nat|n/?d|null|\\n|nil|none|missing|no ?data"
    r"|#\S+[!?]|#[^\s\d]/[^\s\d]|#nv|err|error|bad|bad input|invalid|fault|ol|[-+]?over|overrange|overflow|i/o timeout"
    r"|缺测|缺失|无|无数据|无效|空"
)


def kind_of(cell: str) -> Kind:
    return "text" if len(cell) > LONGEST_CELL else _kind_of_shape(cell.translate(NINES))


@lru_cache(maxsize=4096)
def _kind_of_shape(shape: str) -> Kind:
    if re.fullmatch(MISSING, shape.lower()):
        return "missing"
    if "9" not in shape:
        return "text"
    number = NUMBER.fullmatch(shape)
    if (not number or re.search(r"[ .]", shape)) and (found := written_time(shape)):
        return found[0]
    return "number" if number else "text"


def written_time(shape: str) -> tuple[Kind, re.Match[str]] | None:
    return next(((kind, match) for kind, form in _forms(shape) if (match := re.fullmatch(form, shape, re.I))), None)


def _forms(shape: str) -> Iterator[tuple[Kind, str]]:
    """Only those with a date that the shape begins with, as to compile all would slow the start of every command."""
    dates = [date for date in (*_DATES, _COMPACT_DATE) if re.match(rf"\[?{_WEEKDAY}{date}", shape, re.I)]
    for clock, date in product((_CLOCK, *_LOOSE_CLOCKS), dates):
        yield "stamp", rf"\[?{_WEEKDAY}{date}{_BETWEEN}{clock}{_ZONE}\]?"
    yield from (("date", f"{_WEEKDAY}{date}z?") for date in dates if date != _COMPACT_DATE)
    if re.search("9[:时]9", shape):
        yield "clock", f"{_CLOCK}{_ZONE}"
        yield "stamp", rf"{_WEEKDAY}{_MONTH} +(?P<day>99?) {_CLOCK}{_ZONE} (?P<year>9999)"
        yield from (("stamp", f"{_CLOCK},? +{date}{_ZONE}") for date in _DATES if re.match(_CLOCK, shape, re.I))


def month_number(name: str) -> int:
    """Zero for a word that is no month."""
    return next((number for number, month in enumerate(MONTHS, 1) if re.match(month, name, re.I)), 0)
