"""Cells to numbers, whatever the decimal mark, the grouping of thousands or the way of saying "missing"."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.readers.options import AmbiguityError, Choice, shown
from engine.readers.shapes import MISSING
from engine.readers.table import Table
from engine.readers.text import holds, matches

MARKS = {"point": ".", "comma": ","}
# 1,234 may be about one or about a thousand. Any other use of a mark shows that it is the decimal one.
SHOWS_DECIMAL = (
    r"^[^\d.,]*(?:(?:0\d*|\d{{4,}}|\d+(?:[{other}'’ ]\d{{3}})+)?[{mark}]\d+"
    r"|\d+[{mark}](?:\d\d?|\d{{4,}}|\d+[eE].*))[^\d.,]*$"
)
SHOWS_GROUPING = r"^[^\d.,]*\d{{1,3}}(?:[{mark}]\d{{3}}){{2,}}[^\d.,]*$"
NUMBER = (
    r"^(?P<open>\(?)(?P<sign>[-+–]?) ?(?P<digits>(?:[1-9]\d{{0,2}}(?:[{other}'’ ]\d{{3}})+|\d+)"
    r"(?:[{mark}]\d*)?|[{mark}]\d+)(?P<exponent>[eEdD][-+]?\d+)?(?P<close>[-)]?)\s*(?P<unit>[\pL%°]*)$"
)


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where a cell is missing or `bad`. `units` holds the rows of each unit written in the cells."""

    values: np.ndarray
    bad: np.ndarray
    units: dict[str, np.ndarray]


def read_numbers(table: Table, column: int) -> Numbers:
    cells = table.cells(column)
    numbers = _parsed(cells, _decimal_mark(table, column, cells))
    if column < len(table.fills):
        numbers.values[numbers.values == table.fills[column]] = np.nan
    return numbers


def _parsed(cells: pa.Array, mark: str) -> Numbers:
    if mark == "." or not holds(cells, "."):
        plain = cells if mark == "." else pc.replace_substring(cells, ",", ".")
        try:
            values = pc.if_else(pc.equal(plain, ""), None, plain).cast(pa.float64()).to_numpy(zero_copy_only=False)
            return Numbers(np.where(np.isfinite(values), values, np.nan), np.zeros(len(cells), dtype=bool), {})
        except pa.ArrowInvalid:
            pass  # some cells are more than a bare number
    return _dressed_numbers(cells, mark)


def _dressed_numbers(cells: pa.Array, mark: str) -> Numbers:
    encoded = cells.dictionary_encode()
    words, codes = encoded.dictionary, encoded.indices.to_numpy()
    parts = pc.extract_regex(words, NUMBER.format(mark=mark, other="." if mark == "," else ","))
    opened, sign, digits, exponent, closed, unit = (pc.fill_null(part, "") for part in parts.flatten())
    digits = pc.replace_substring(pc.replace_substring_regex(digits, rf"[^\d{mark}]", ""), ",", ".")
    exponent = pc.replace_substring_regex(exponent, "^.", "e")
    signs = pc.binary_join_element_wise(opened, sign, closed, "")
    good = matches(digits, r"\d") & matches(signs, r"^(.?|\(\))$") & ~matches(signs, r"^[()]$")
    text = pc.if_else(good, pc.binary_join_element_wise(digits, exponent, ""), None)
    values = text.cast(pa.float64()).to_numpy(zero_copy_only=False) * np.where(matches(signs, r"^\+?$"), 1, -1)
    bad = ~good & ~matches(words, f"(?i)^(?:{MISSING})$")
    written = [name for name in pc.unique(unit).to_pylist() if name][:20]
    units = {name: pc.equal(unit, name).to_numpy(zero_copy_only=False)[codes] for name in written}
    return Numbers(np.where(np.isfinite(values), values, np.nan)[codes], bad[codes], units)


def _decimal_mark(table: Table, column: int, cells: pa.Array) -> str:
    """From the column itself, else from its neighbours, else from the delimiter where that leaves no doubt."""
    if table.options.decimal:
        return MARKS[table.options.decimal]
    if not (holds(cells, ".") or holds(cells, ",")):
        return "."
    if mark := _shown_mark(pa.array(table.sample[column], pa.string())) or _shown_mark(cells):
        return mark
    doubtful = matches(cells, r"\d[.,]\d{3}")
    if not doubtful.any():
        return "."
    row = int(doubtful.argmax())
    used = "," if "," in cells[row].as_py() else "."
    neighbours = [cell for other in table.columns if table.kinds[other] == "number" for cell in table.sample[other]]
    elsewhere = _shown_mark(pa.array(neighbours, pa.string()))
    # Among numbers near 1.234, a bare 987 is far more likely to be one that needed no grouping.
    hundreds = matches(cells, r"^[^\d.,]*[1-9]\d\d[^\d.,]*$").any()
    usual = used == "." or (table.delimiter == "semicolon" and not hundreds)
    if elsewhere == used or (not elsewhere and usual and (table.delimiter == "comma" or not hundreds)):
        return used
    cell = cells[row].as_py()
    choices = [
        Choice(
            "decimal", name, f"{shown(cell)} is {cell.replace(',', '.') if mark == used else re.sub('[.,]', '', cell)}"
        )
        for name, mark in MARKS.items()
    ]
    question = f"{table.text.place(row)}: {shown(cell)} is ambiguous, as its mark may be decimal or part thousands."
    raise AmbiguityError(question, choices)


def _shown_mark(cells: pa.Array) -> str | None:
    votes = {
        mark: matches(cells, SHOWS_DECIMAL.format(mark=mark, other=other)).sum()
        + matches(cells, SHOWS_GROUPING.format(mark=other)).sum()
        for mark, other in (".,", ",.")
    }
    return max(votes, key=lambda mark: votes[mark]) if any(votes.values()) else None
