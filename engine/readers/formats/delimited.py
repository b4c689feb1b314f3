"""Any table of times and values: what loggers and spreadsheets write, and the last reader to be tried."""

import numpy as np

from engine.errors import GicastError
from engine.readers.channels import choose_columns, read_channel
from engine.readers.geomagnetic import DECLINATION_UNITS, north_and_east
from engine.readers.numbers import read_numbers
from engine.readers.options import AmbiguityError, Choice, ReadOptions
from engine.readers.reading import Reading, assemble, timed_rows
from engine.readers.splitting import read_table
from engine.readers.table import Table
from engine.readers.text import Text
from engine.readers.times import Times, read_times
from engine.record import UNITS

MOST_DECLINATION = 21_600


def recognises(text: Text) -> bool:
    return True


def read(text: Text, options: ReadOptions) -> list[Reading]:
    table = read_table(text, options)
    return [read_columns(table, read_times(table), "Table")]


def read_columns(
    table: Table, times: Times, format_name: str, columns: dict[str, int] | None = None, source: str = ""
) -> Reading:
    """`columns` is for formats that say which column is which."""
    free_choice = columns is None
    columns = choose_columns(table, times.columns) if columns is None else columns
    timed, devices = timed_rows(table, times, list(columns.values()))
    read = {name: read_channel(table, name, column, timed) for name, column in columns.items() if name != "d"}
    values = {name: column for name, (column, _) in read.items()}
    if "h" in values or "d" in columns:
        values |= _from_h_and_d(table, values.pop("h", None), columns)
    if not values:
        raise GicastError(f"{table.file}: X and Y can be made only from both H and D.")
    channels, sensors = assemble(table, times, values, columns, source)
    taken = {"time": times.columns} | {name: [column] for name, column in columns.items() if name in UNITS}
    return Reading(
        table.file,
        format_name,
        channels,
        table.text.encoding,
        table.delimiter if table.text.encoding else "",
        times.form,
        times.zone,
        times.date_order,
        read["gic"][1] if "gic" in read else "",
        table.labels if free_choice else [],
        {name: "+".join(table.labels[column] for column in used) for name, used in taken.items()},
        [name for name, used in taken.items() if set(table.find_all(table.options.column(name))) & set(used)],
        devices or sensors,
        table.notes,
        times.zone_assumed,
        table.excerpt,
    )


def _from_h_and_d(table: Table, h: np.ndarray | None, columns: dict[str, int]) -> dict[str, np.ndarray]:
    if h is None or "d" not in columns:
        table.notes.append("H or D was not read: X and Y can be made only from both.")
        return {}
    written = table.heading([columns["d"]])
    stated = next((unit for unit, words in DECLINATION_UNITS.items() if words.search(written)), None)
    unit = table.options.declination_unit or stated
    if unit is None:
        choices = [Choice("declination_unit", unit, unit) for unit in DECLINATION_UNITS]
        raise AmbiguityError(f"{table.file}: the unit of the declination D is ambiguous.", choices)
    d = read_numbers(table, columns["d"]).values
    x, y = north_and_east(h, np.where(np.abs(d) <= MOST_DECLINATION, d, np.nan), unit)
    table.notes.append(f"X and Y were made from H and D, with D in {unit}.")
    return {"x": x, "y": y}
