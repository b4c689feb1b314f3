"""Small files, written in the tests, and ways to read them."""

import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from engine.errors import GicastError
from engine.readers import ReadOptions
from engine.readers.files import File, read_file, record_of

TIMES = ["2024-05-13 22:10:00", "2024-05-13 22:10:10", "2024-05-13 22:10:20"]
AMPERES = [1.5, -0.25, 12.0]


def encoded(text):
    return text if isinstance(text, bytes) else text.encode()


def read(text, name="log.csv", **options):
    return record_of(read_file(File(name, encoded(text), ReadOptions(**options))))


def notes(text, **options):
    return " ".join(
        note for one in read_file(File("log.csv", encoded(text), ReadOptions(**options))) for note in one.notes
    )


def refusal(text, name="log.csv", **options):
    with pytest.raises(GicastError) as caught:
        read(text, name, **options)
    return caught.value


def table(header, row, cells=("1.5", "-0.25", "12.0")):
    """A file whose three rows follow `row`, in which {t} is the time and {v} the cell."""
    rows = [row.format(t=pd.Timestamp(t), v=v, n=n) for n, (t, v) in enumerate(zip(TIMES, cells, strict=True))]
    return "\n".join([header, *rows] if header else rows) + "\n"


def times_of(record, channel="gic"):
    return [str(time.tz_localize(None)) for time in record.channels[channel].readings.index]


def values_of(record, channel="gic"):
    return [None if pd.isna(value) else value for value in record.channels[channel].readings]


def assert_clean(record):
    assert list(record.channels) == ["gic"]
    assert (times_of(record), values_of(record)) == (TIMES, AMPERES)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
