"""The sheets of an Excel workbook as tab-separated text, so that one reader serves both."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from engine.errors import GicastError
from engine.readers.text import Text, numbered, ordinary
from engine.readers.unpacking import DAMAGE, ZIP

MOST_CELLS = 30_000_000
FAR_CELL = re.compile(rb'r="[A-Z](?:[A-Z]|\d{7})')
FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def sheets(file: str, data: bytes) -> Iterator[tuple[str, Text]]:
    try:
        if data.startswith(ZIP):
            _refuse_vast_sheets(file, zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
                lines = pa.array(["\t".join(map(_cell, row)) for row in rows], pa.string())
                text = numbered(f"{file} ({sheet.name})", [lines])
                yield sheet.name, replace(text, delimiter="\t", sheet=sheet.name)
    except (CalamineError, OverflowError, *DAMAGE) as error:
        raise GicastError(f"{file} cannot be opened as a workbook ({error}). Save it again, or as CSV.") from error


def _refuse_vast_sheets(file: str, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one cell in its far corner would ask for hundreds of gigabytes."""
    for name in archive.namelist():
        width = height = 0
        xml = archive.read(name)
        for cell in FILLED_CELL.finditer(xml) if FAR_CELL.search(xml) else ():
            width, height = max(width, len(cell[1]) > 1 and _column_number(cell[1]), 26), max(height, int(cell[2]))
        if width * height > MOST_CELLS:
            raise GicastError(
                f"{file} has a sheet that spans more than {MOST_CELLS:,} cells. "
                "Clear any stray cell far from the table, or save the sheet as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _cell(value: object) -> str:
    """Excel keeps times as fractions of a day, so they come back up to a few microseconds off."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime):
        return (value + timedelta(microseconds=500)).isoformat(" ", "milliseconds").removesuffix(".000")
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if isinstance(value, timedelta):
        minutes, milliseconds = divmod(round(value.total_seconds() * 1000), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".removesuffix(".000")
    return " ".join(ordinary(str(value)).replace('"', "").split())
