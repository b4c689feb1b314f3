"""Which columns hold the current and the field, and their values in amperes and nanoteslas."""

import re

import numpy as np
import pyarrow.compute as pc

from engine.errors import GicastError
from engine.readers import vocabulary
from engine.readers.numbers import read_numbers
from engine.readers.options import AmbiguityError, Choice, NoTableError, listed, shown
from engine.readers.table import Table
from engine.readers.vocabulary import CURRENT_UNITS, FIELD_UNITS, power_of
from engine.record import LABELS, UNITS

FILLS = [
    *(sign * fill for sign in (1, -1) for fill in (999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 9999.999)),
    *(sign * fill for sign in (1, -1) for fill in (99999, 99999.9, 99999.99, 999999, 999999.9, 9999999, 99999999)),
    *(-999, -999.25, 88888, 88888.8, 88888.88, -32768, 32767, -7999, -(2**31), 2**31 - 1, -999999999, 999999999),
]
# A fill this large is no reading of that channel. Smaller ones, such as -999 mA, may well be.
IMPOSSIBLE = {"gic": 999, "sym_h": 999}
IMPOSSIBLE_FIELD_NT = 88_888
HUGE_FILL = 1e20
UNIT_NAMES = {0: "A", -3: "mA", 3: "kA", -6: "µA"}


def value_columns(table: Table, time_columns: list[int]) -> list[int]:
    return [c for c in table.columns if c not in time_columns and table.kinds[c] in ("number", "missing")]


def asked_columns(table: Table, time_columns: list[int]) -> dict[str, int | None]:
    """The user's own choices. One that this file lacks is meant for another file of the same storm."""
    asked: dict[str, int | None] = {}
    for channel in UNITS:
        wanted = table.options.column(channel)
        if wanted == "":
            asked[channel] = None
        for column in table.find_all(wanted)[:1]:
            # A number would also fit the magnetometer's file that was given with the logger's.
            is_field = str(wanted).isdecimal() and table.names[column].channel not in (None, "gic")
            if column not in time_columns and not (channel == "gic" and is_field):
                asked[channel] = column
    return asked


def choose_columns(table: Table, time_columns: list[int]) -> dict[str, int]:
    asked = asked_columns(table, time_columns)
    chosen = {channel: column for channel, column in asked.items() if column is not None}
    free = [
        c for c in table.columns if c not in time_columns and c not in chosen.values() and not _is_unit_column(table, c)
    ]
    # A named column of text is still read, so that its first bad cell is reported.
    numeric = [column for column in value_columns(table, time_columns) if column in free]
    meanings = {c: _meaning(table, c) for c in free if c in numeric or table.names[c].letters in ("gic", "current")}
    for channel in ("x", "y", "z", "h", "d", "sym_h"):
        columns = [column for column, meaning in meanings.items() if meaning == channel]
        if columns and channel not in asked and (channel in UNITS or not {"x", "y"} & {*chosen, *asked}):
            chosen[channel] = _only(table, channel, columns) if channel in UNITS else columns[0]
    if "gic" not in asked and (columns := _currents(table, meanings, bool(chosen))):
        chosen["gic"] = _only(table, "gic", columns)
    unread = [table.labels[c] for c in numeric if c not in chosen.values() and not _is_bookkeeping(table, c)]
    if not chosen:
        _ask_for_the_current(table, unread)
    if unread and "gic" not in chosen:
        table.notes.append(f"No column was recognised as the current. Not read: {listed(unread)}.")
    return chosen


def _meaning(table: Table, column: int) -> str | None:
    name = table.names[column]
    letters = [other.letters for other in table.names]
    if vocabulary.SOLAR_WIND.search(" ".join(table.header)) and name.letters in ("bx", "by", "bz", "x", "y", "z"):
        return None  # the interplanetary field, or the place of a spacecraft
    if name.letters == "bz" and "sym_h" in (other.channel for other in table.names) and "bx" not in letters:
        return None
    if name.letters == "i" and not name.unit and {"d", "h", "f"} & set(letters):
        return None  # inclination
    if re.fullmatch(r"[a-z]{3}[xyz]", name.letters) and all(name.letters[:3] + axis in letters for axis in "xyz"):
        return name.letters[3]  # after an observatory's code
    in_amperes = any(power_of(unit, CURRENT_UNITS) is not None for unit in _units_beside(table, column))
    return "gic" if in_amperes and not vocabulary.NOT_CURRENT.search(name.words) else name.channel


def _units_beside(table: Table, column: int) -> list[str]:
    return [table.unit_cell(column), re.sub(r"^.*[\d.]", "", table.sample[column][0])]


def _currents(table: Table, meanings: dict[int, str | None], has_others: bool) -> list[int]:
    unknown = [c for c, meaning in meanings.items() if not meaning and table.kinds[c] == "number"]
    possible = [column for column in unknown if not _is_bookkeeping(table, column)]
    if named := [column for column, meaning in meanings.items() if meaning == "gic"]:
        if [table.title(column).lower() for column in named] == ["a"]:  # amperes, or the first of a, b and c
            return sorted(named + possible)
        if all(vocabulary.POWER_CURRENT.search(table.names[column].words) for column in named):
            return sorted(named + possible)
        return [column for column in named if table.kinds[column] != "missing"] or named
    if any(table.header):
        general = [c for c in possible if table.title(c) and vocabulary.ANY_VALUE.fullmatch(table.names[c].letters)]
        return general if len(possible) == 1 else []
    possible = possible or unknown[-1:]
    return possible if len(possible) == 1 and not (has_others or _may_be_an_index(table, possible[0])) else []


def _may_be_an_index(table: Table, column: int) -> bool:
    """Whole numbers on the minute with no header are how archives serve SYM-H."""
    on_the_minute = all(re.search(r"T\d\d:\d\d(:00\.000)?Z$", cell) for cell in table.sample[0])
    in_parts = table.kinds[:5] == ["number"] * 5 == table.kinds
    return (on_the_minute or in_parts) and all(re.fullmatch(r"-?\d+", cell) for cell in table.sample[column])


def _is_bookkeeping(table: Table, column: int) -> bool:
    """A row counter, a device's number, a flag, or another way of writing the time."""
    name, cells = table.names[column], table.sample[column]
    if table.kinds[column] == "missing" or name.is_time or vocabulary.NOT_CURRENT.search(name.words):
        return True
    if re.fullmatch(r"index|record|row|n|sample|seq|unnamed\d+|序号", name.letters):
        return True
    if name.letters or not all(re.fullmatch(r"\d{1,9}", cell) for cell in cells[:10]):
        return False
    steps = set(np.diff([int(cell) for cell in cells[:10]]))
    return steps in ({1}, {-1}) or (len(set(cells)) == 1 and column < table.columns[-1])


def _only(table: Table, channel: str, columns: list[int]) -> int:
    if len(columns) == 1:
        return columns[0]
    labels = [table.labels[column] for column in columns]
    raise AmbiguityError(
        f"{table.file}: several columns could be the {'current' if channel == 'gic' else LABELS[channel]}, "
        f"{listed(labels)}. Which is it?",
        [Choice(f"{channel}_column", label, label) for label in labels],
        monitors=channel == "gic",
    )


def _ask_for_the_current(table: Table, labels: list[str]) -> None:
    if not labels:
        held = f" Its columns are {listed(table.labels)}." if table.header else ""
        raise NoTableError(
            f"{table.text.place(0)}: {table.first_line} has a time, but no column of current, X, Y, Z or SYM-H.{held}"
        )
    choices = [Choice("gic_column", label, f"{label} is the current") for label in labels]
    if len(labels) == 1:
        question = f"{table.file}: it is ambiguous whether the column {listed(labels)} is the current."
        raise AmbiguityError(question, [*choices, Choice("sym_h_column", labels[0], f"{labels[0]} is SYM-H")])
    question = f"{table.file}: several columns could be the current, {listed(labels)}. Which is it?"
    raise AmbiguityError(question, choices, monitors=True)


def _is_unit_column(table: Table, column: int) -> bool:
    first = table.sample[column][0]
    named = table.names[column].letters in ("unit", "units", "单位") and not re.search(r"\d", first)
    return table.kinds[column] == "text" and (named or (len(first) > 1 and power_of(first, CURRENT_UNITS) is not None))


def read_channel(table: Table, channel: str, column: int, timed: np.ndarray) -> tuple[np.ndarray, str]:
    """The column in the record's unit, with fills missing, and the unit that it was written in."""
    numbers = read_numbers(table, column)
    if (bad := numbers.bad & timed & table.kept).any():
        cell = table.cells(column)[table.first(bad)].as_py()
        table.refuse(bad, f"{shown(cell)} in {shown(table.labels[column])} is not a number")
    in_cells = dict(numbers.units)
    for other in [c for c in table.columns if channel == "gic" and _is_unit_column(table, c)][:1]:
        cells = table.cells(other)
        in_cells |= {u: pc.equal(cells, u).to_numpy(False) for u in pc.unique(cells)[:20].to_pylist() if u}
    in_cells = {unit: rows for unit, rows in in_cells.items() if (rows & timed & table.kept).any()}
    headed = _headed_unit(table, channel, column)
    common = next((unit for unit, rows in in_cells.items() if 2 * rows.sum() > len(rows)), "")
    power = _power(table, channel, column, common or headed)
    powers: np.ndarray | int = power
    for unit, rows in in_cells.items():
        if unit != common and power_of(unit, CURRENT_UNITS if channel == "gic" else FIELD_UNITS) is None:
            table.refuse(rows & timed, f"{shown(table.cells(column)[table.first(rows)].as_py())} is not a number")
        elif unit != common:
            powers = np.where(rows, _power(table, channel, column, unit), powers)
    values = _signed(table, column, numbers.values)
    if np.any(powers):
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.round(values * 10.0**powers, 10)
    stated = [float(fill.replace(",", ".")) for line in table.preamble for fill in vocabulary.STATED_FILL.findall(line)]
    fills = _fills(numbers.values, values, IMPOSSIBLE.get(channel, IMPOSSIBLE_FIELD_NT))
    fills = (fills | np.isin(numbers.values, stated)) & timed & table.kept
    if fills.any():
        fill = numbers.values[fills.argmax()]
        table.notes.append(
            f"{LABELS.get(channel, channel.upper())}: fill values such as {fill:g} are missing ({fills.sum():,})."
        )
    return np.where(fills, np.nan, values), UNIT_NAMES[power] if channel == "gic" else common or headed


def _signed(table: Table, column: int, values: np.ndarray) -> np.ndarray:
    """A meter may write the sign apart from the digits. A dash alone is a missing value, unless its name says more."""
    for other in table.columns:
        marks = set(table.sample[other]) - {""}
        named = table.names[other].letters in ("sign", "direction", "polarity", "方向", "极性")
        if marks and marks <= {"+", "-"} and (named or ("+" in marks and other == column - 1)):
            return np.where(pc.equal(table.cells(other), "-").to_numpy(False), -np.abs(values), values)
    return values


def _headed_unit(table: Table, channel: str, column: int) -> str:
    below = table.unit_cell(column).strip("()[]-–— ")
    below = "" if re.fullmatch(vocabulary.QUALIFIERS + "|smp", below.lower()) else below
    unit = table.names[column].unit
    if channel != "gic":
        unit = below or unit
        return unit if vocabulary.is_unit(unit) or re.search(r"[/\d]|^[tg]$", unit.lower()) else ""  # else a station
    if below and (not unit or vocabulary.is_unit(below) or not vocabulary.is_unit(unit)):
        if vocabulary.is_unit(unit) and power_of(unit, CURRENT_UNITS) != power_of(below, CURRENT_UNITS):
            return f"{unit} or {below}"
        return below
    if not unit and vocabulary.ANY_VALUE.fullmatch(table.names[column].letters):  # a historian's tag names the value
        tags = [cell for other in table.columns if table.kinds[other] == "text" for cell in table.sample[other]]
        names = map(vocabulary.Name.of, {table.options.sensor} if table.options.sensor else set(tags))
        unit = " or ".join(
            sorted({name.unit for name in names if len(name.unit) > 1 and name.words and vocabulary.is_unit(name.unit)})
        )
    # Beside other currents, a strange last word is the name of a site.
    alone = sum(name.channel == "gic" for name in table.names) <= 1
    return unit or vocabulary.unit_above(table.preamble) or table.names[column].unknown_ending * alone


def _power(table: Table, channel: str, column: int, unit: str) -> int:
    power = power_of(unit, CURRENT_UNITS if channel == "gic" else FIELD_UNITS) if unit else 0
    if channel == "gic" and table.options.unit:
        asked = power_of(table.options.unit, CURRENT_UNITS)
        if asked is None:
            raise GicastError(
                f"{shown(table.options.unit)} is not a unit of current that gicast knows. Use A, mA or kA."
            )
        if unit and power not in (None, asked):
            table.notes.append(
                f"The file says {shown(unit)}, but its current was read in {table.options.unit}, as asked."
            )
        return asked
    if power is not None:
        return power
    written = re.search(re.escape(unit), table.title(column), re.IGNORECASE)
    unknown = f"{table.file}: the unit {shown(written[0] if written else unit)} of {shown(table.labels[column])} is not"
    if channel == "gic":
        choices = [Choice("unit", name, name) for name in ("A", "mA", "kA")]
        raise AmbiguityError(
            f"{unknown} recognised as a unit of current. Convert the column, or say what it is in.", choices
        )
    choices = [Choice(f"{channel}_column", "", "Leave it out")] if channel in UNITS else []
    raise AmbiguityError(
        f"{unknown} recognised as a unit of magnetic field. Convert it to nT, or leave it out.", choices
    )


def _fills(written: np.ndarray, values: np.ndarray, impossible: float) -> np.ndarray:
    """A row of nines is a fill where no reading could be so large, or where it lies far from all the others."""
    nines = np.isin(written, FILLS)
    others = written[~nines & (np.abs(written) < HUGE_FILL)]
    if nines.any() and len(others):
        low, high = others.min(), others.max()
        nines &= (np.abs(values) >= impossible) | (np.abs(written - np.clip(written, low, high)) > max(high - low, 500))
    return nines | (np.abs(written) >= HUGE_FILL)
