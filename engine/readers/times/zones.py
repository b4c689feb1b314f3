"""From a wall clock to UTC. The zone of the machine that runs gicast is never consulted."""

import re
import zoneinfo
from datetime import timedelta, timezone, tzinfo
from functools import cache

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.readers.options import AmbiguityError, Choice, shown
from engine.readers.table import Table
from engine.readers.times.stamps import DAY, NO_TIME
from engine.readers.vocabulary import plain
from engine.record import SECOND

HOUR = 3600 * SECOND
# CST, IST, BST and AST each name several zones, so they are asked about.
OFFSET_HOURS = {
    **dict.fromkeys(("z", "ut", "utc", "gmt", "wet", "世界时", "协调世界时"), 0),
    **dict.fromkeys(("bjt", "hkt", "sgt", "awst", "beijing", "北京时", "北京时间", "东八区"), 8),
    **{"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10},
    **{"cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "msk": 3, "мск": 3, "sast": 2, "brt": -3},
    **{"jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}
OFFSET = r"([-+−]) ?(\d\d?)(?::?([0-5]\d)|([.,](?:50?|75|00?))(?!\d))?"
AREA = r"(?:africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|us|canada|etc)/[-+\w/]+"
UNCLEAR = r"locale?|lt|lst|cst|ist|bst|ast|eastern|central|pacific|mountain|当地|本地|地方时|ortszeit"
# These also have other meanings, so they count only where nothing else names a zone.
HINTS = r"[ecmp]t|a[cn]?[sd]t|n[sdz]t|west|[wce]at|wib|pkt|ict|pht|myt|new zealand|nz|uk|china|japan|india|lokal"
LABEL = (
    r"(?:time ?_?zone|\btz|(?:utc|gmt)[ _]?offset|offset (?:from|to) (?:utc|gmt)"
    r"|时区|zeitzone|fuseau horaire|zona horaria)"
)
EXAMPLES = ("Asia/Shanghai", "America/New_York", "Europe/Helsinki")


@cache
def zone_names() -> dict[str, str]:
    names = zoneinfo.available_timezones() - {"localtime", "Factory", "posixrules"}
    return {name.lower(): name for name in sorted(names)}


@cache
def _cities() -> str:
    cities = {name.rpartition("/")[2] for name in zone_names() if re.fullmatch(AREA, name) and name[:3] != "etc"}
    return "|".join(city.replace("_", "[ _]") for city in sorted(cities - {"north", "south", "act", "center"}))


def find_zone(name: str) -> tzinfo | None:
    name = plain(name)
    if name in OFFSET_HOURS:
        return timezone(timedelta(hours=OFFSET_HOURS[name]))
    if (offset := re.fullmatch(rf"(?:utc?|gmt)? ?{OFFSET}", name)) and int(offset[2]) < 15:
        size = timedelta(hours=float(offset[2] + (offset[4] or "").replace(",", ".")), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    return zoneinfo.ZoneInfo(zone_names()[name]) if name in zone_names() else None


def named_zone(name: str) -> tzinfo:
    if zone := find_zone(name):
        return zone
    raise GicastError(f"{shown(name)} is not one time zone. Name it like Asia/Shanghai, or as an offset like UTC+8.")


def ask_zone(question: str) -> AmbiguityError:
    choices = [Choice("zone", name, name) for name in ("UTC", *EXAMPLES)]
    return AmbiguityError(
        f"{question} Name the time zone, which may be any IANA name or an offset like UTC+8.", choices
    )


def zone_in(words: str) -> str | None:
    """The words for a zone in a column's name, such as "Time (UTC+8)" or "北京时间"."""
    words = plain(re.sub(r"(?i:(time|stamp|date|zeit))(?=[A-Z]{2,4}(?![A-Za-z]))", r"\1 ", words))
    chinese = "北京时|东八区|世界时|当地|本地|地方时"
    names = "|".join([*OFFSET_HOURS, UNCLEAR])
    for pattern in (rf"(?:utc?|gmt) ?{OFFSET}", r"(?<![\w:])[-+]\d\d:\d\d(?![\d:])", AREA, chinese):
        if found := re.search(pattern, words):
            return found[0]
    found = re.search(rf"(?<![a-z])(?:{names})(?![a-z])|local(?=time|date)", words)
    if not found and re.search(r"[(\[_]|\w \w", words):
        found = re.search(rf"(?<![a-z])(?:{HINTS}|{_cities()})(?![a-z])", words)
    return found[0] if found else None


def zone_stated(value: str) -> str:
    """What stands after "Time zone:", or in a column of that name. Hours with no sign are east of Greenwich."""
    value = re.sub(r"^(?=\d\d?(?:[.:]\d\d?)?$)", "+", value.strip())
    return value if find_zone(value) else zone_in(value) or value


def zone_above(preamble: list[str]) -> str | None:
    """A zone that a title or comment gives for the times. One that only dates the export says nothing of them."""
    for line in map(plain, preamble):
        if stated := re.search(rf'{LABEL}(?: ?\(\w+\))?"?\s*[:=,;\t][\s"]*([^,;"\t]+)', line):
            return zone_stated(stated[1])
        if re.search(r"\d:\d\d:\d\d|(?<![-+\d])\d\d?:\d\d|export|creat|generat|导出", line) or not (
            zone := zone_in(line)
        ):
            continue
        if re.search(r"\btime(?:stamp)?s?\b|\bzeit\b|时间|北京时", line):
            if find_zone(zone) or re.search(
                rf"{re.escape(zone)} ?(?:standard |daylight )?(?:time|时)|times? (?:are|is|in) ", line
            ):
                return zone
        elif re.fullmatch(rf"(?:utc|gmt) ?{OFFSET}", zone):
            return line  # the station's zone, which its logger may or may not keep
    return None


def to_utc(wall: np.ndarray, zone: tzinfo, table: Table) -> np.ndarray:
    """Where the clocks go back, an hour is written twice, and the order of the rows tells the two apart."""
    if isinstance(zone, timezone):
        return np.where(wall == NO_TIME, NO_TIME, wall - int(zone.utcoffset(None).total_seconds()) * SECOND)
    naive = pd.DatetimeIndex(wall.view("datetime64[ns]"))
    one, other = (
        naive.tz_localize(zone, ambiguous=np.full(len(wall), dst), nonexistent="NaT").asi8 for dst in (True, False)
    )
    early, late = np.minimum(one, other), np.maximum(one, other)
    skipped = (early == NO_TIME) & (wall != NO_TIME)
    if skipped.any():
        cause = f"{naive[skipped.argmax()]} never came in {zone}, where the clocks went forward"
        table.refuse(skipped, f"{cause} (if the logger kept one time all year, give the zone as an offset like UTC+1)")
    rows = _as_taken(wall)
    for day in np.unique(wall[early != late] // DAY):
        twice = np.flatnonzero(((early != late) & (wall // DAY == day))[rows])
        second = _second_pass(wall[rows], twice, table, rows)
        early[rows[twice[second]]] = late[rows[twice[second]]]
    return early


def _second_pass(wall: np.ndarray, twice: np.ndarray, table: Table, rows: np.ndarray) -> np.ndarray:
    steps = np.diff(wall[twice])
    back = np.flatnonzero((steps < 0) | ((steps == 0) & (len(twice) == 2)))
    if len(back) == 1 and (steps[back[0]] == 0 or -steps[back[0]] > np.ptp(wall[twice]) / 2):
        return np.arange(len(twice)) > back[0]
    begins_there, ends_there = twice[0] == 0, twice[-1] == len(wall) - 1
    if not len(back) and begins_there != ends_there and table.options.fold is None:
        return np.full(len(twice), begins_there)
    if table.options.fold == "skip":
        table.leave_out(np.isin(np.arange(len(table.kept)), rows[twice]), "in the hour that came twice")
    elif table.options.fold is None:
        labels = {"first": "Before the clocks went back", "second": "After", "skip": "Leave that hour out"}
        raise AmbiguityError(
            f"{table.text.place(rows[twice[0]])}: {pd.Timestamp(wall[twice[0]])} came twice, as the clocks went back, "
            "and the order of the rows leaves it ambiguous which is meant.",
            [Choice("fold", value, label) for value, label in labels.items()],
        )
    return np.full(len(twice), table.options.fold == "second")


def _as_taken(wall: np.ndarray) -> np.ndarray:
    """The rows that have a time, in the order in which they were logged."""
    rows = np.flatnonzero(wall != NO_TIME)
    return rows[::-1] if is_newest_first(wall[rows]) else rows


def is_newest_first(times: np.ndarray) -> bool:
    steps = np.diff(times)
    return bool((steps < 0).sum() > (steps > 0).sum())


def refuse_clock_changes(wall: np.ndarray, table: Table, zone: tzinfo, asked: bool, half_days: bool) -> None:
    """A clock that runs through the same times again would silently replace the earlier rows."""
    rows = _as_taken(wall)
    times = wall[rows]
    steps = np.diff(times)
    slack = 2 * np.median(np.abs(steps[:1000])) + SECOND if len(steps) else 0
    for step in np.flatnonzero(steps < -HOUR // 3)[:1000]:
        before, after = pd.Timestamp(times[step]), pd.Timestamp(times[step + 1])
        place = table.text.place(rows[step + 1])
        if (
            (before.hour, after.hour) == (12, 1)
            and steps[step] + 12 * HOUR <= slack
            and not half_days
            and before.date() == after.date()
        ):
            raise GicastError(f"{place}: the clock goes from 12 to 1 with no AM or PM. Save the times with 24 hours.")
        if 0 < steps[step] + DAY <= slack and before.date() == after.date() and times[step + 1] not in times[:step]:
            raise GicastError(f"{place}: the clock passes midnight, but the date stays {after:%Y-%m-%d}. Correct it.")
        sunday_night = after.day_of_week == 6 and after.hour < 4 and after.month in (3, 4, 9, 10, 11)
        on_the_hour = times[step + 1] % HOUR <= slack and 0 <= steps[step] + HOUR <= slack
        if sunday_night and on_the_hour and not asked and isinstance(zone, timezone):
            raise ask_zone(f"{place}: the clock goes back an hour, as at the end of summer time, so it is not {zone}.")
