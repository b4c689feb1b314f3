"""HAPI CSV: UTC times, then the parameters in the order of an optional JSON header whose lines begin with #.

A parameter with a `size` takes that many columns, and each names its own `fill` and `units`.
"""

import json
import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from engine.errors import GicastError
from engine.readers.formats.delimited import read_columns
from engine.readers.options import ReadOptions
from engine.readers.reading import Reading
from engine.readers.splitting import MOST_COLUMNS, read_table
from engine.readers.text import Text
from engine.readers.times import read_times
from engine.readers.vocabulary import Name

VECTOR_ROW = re.compile(r"\d{4}-[-\d]+[T ][\d:.]+(?:Z|[-+]\d\d:?\d\d)((?:[,;\t][^,;\t]*){4})[,;\s]*")
EARTH_FIELD_NT = (20_000, 70_000)
LARGEST_ANGLE = 360


class Parameter(BaseModel):
    name: str
    units: str | list[str | None] | None = None
    label: str | list[str] | None = None
    description: str | None = None
    fill: str | float | None = None
    size: list[int] = []

    def columns(self) -> list[tuple[str, str]]:
        """The name and unit of each column."""
        count = min(math.prod(self.size), MOST_COLUMNS)
        units = self.units if isinstance(self.units, list) else [self.units] * count
        names = self.label if isinstance(self.label, list) else [f"{self.name} {n + 1}" for n in range(count)]
        if self.name.lower() == "field_vector" and count == 3 and not all(Name.of(name).channel for name in names):
            stated = re.search(r"\b(XYZ|HDZ|DIF)", (self.description or "").upper())
            names = list(stated[1] if stated else "XYZ" if len(set(units)) == 1 else "HDZ")
        return list(zip(names if count > 1 else [self.name], (unit or "" for unit in units), strict=False))


class Info(BaseModel):
    parameters: list[Parameter]


def recognises(text: Text) -> bool:
    return _header_row(text) is not None or _is_bare_vector(text)


def _header_row(text: Text) -> int | None:
    first = next((row for row, line in enumerate(text.head[:20]) if re.match(r"#\s*\{", line)), None)
    return first if any('"parameters"' in line for line in text.head) else None


def _is_bare_vector(text: Text) -> bool:
    """INTERMAGNET sends X, Y, Z and F with no header. Only the earth's field has that length, and no angle for Y."""
    rows = [VECTOR_ROW.fullmatch(line.replace('"', "")) for line in text.head]
    if not rows or not rows[0] or rows.count(None) > 1 + len(rows) // 10:
        return False
    cells = [re.split("[,;\t]", row[1][1:]) for row in rows if row]
    values = pd.to_numeric(np.ravel(cells), errors="coerce").reshape(-1, 4)
    x, y, z, _ = values[(np.abs(values[:, :3]) < EARTH_FIELD_NT[1]).all(axis=1)].T
    length = np.sqrt(x**2 + y**2 + z**2)
    return bool(len(x) and (length > EARTH_FIELD_NT[0]).all() and np.median(np.abs(y)) > LARGEST_ANGLE)


def read(text: Text, options: ReadOptions) -> list[Reading]:
    if (start := _header_row(text)) is None:
        table = read_table(text, options, header=["Time", "X", "Y", "Z", "F"])
        table.notes.append("The columns have no names, and were read as X, Y, Z and F, as INTERMAGNET sends them.")
        return [read_columns(table, read_times(table, utc_only=True), "HAPI")]
    text = text.only(slice(start, None))
    first = int(text.matching("^#").argmin()) or len(text)
    try:
        info = Info.model_validate(json.loads("\n".join(line[1:] for line in text.lines[:first].to_pylist())))
    except (ValueError, ValidationError, RecursionError) as error:
        raise GicastError(f"{text.file}: the HAPI header is not valid JSON that lists the parameters.") from error
    if first == len(text):
        raise GicastError(f"{text.file} has a HAPI header, but no rows.")
    columns = [(*column, parameter.fill) for parameter in info.parameters for column in parameter.columns()]
    table = read_table(text.only(slice(first, None)), options, header=[name for name, _, _ in columns])
    cells = table.text.line(0).split(table.separator)
    if len(cells) < len(columns) or any(cell.strip() for cell in cells[len(columns) :]):
        raise GicastError(
            f"{text.place(first)}: the row does not have the {len(columns)} columns that the header lists."
        )
    table = replace(table, units=[unit for _, unit, _ in columns], fills=[_number(fill) for _, _, fill in columns])
    return [read_columns(table, read_times(table, utc_only=True), "HAPI")]


def _number(fill: str | float | None) -> float:
    return (
        float(fill) if fill is not None and re.fullmatch(r"[-+]?\d+\.?\d*(e[-+]?\d+)?", str(fill).lower()) else math.nan
    )
