"""Downloads from NERC's GMD database: a device, a month-first UTC time, and the current or X, Y and Z."""

from engine.readers.formats.delimited import read_columns
from engine.readers.options import ReadOptions
from engine.readers.reading import Reading
from engine.readers.splitting import read_table
from engine.readers.text import Text
from engine.readers.times import read_times
from engine.readers.vocabulary import letters


def recognises(text: Text) -> bool:
    lines = map(letters, text.head[:20])
    return any("sampledatetime" in line and ("gicmeasured" in line or "geobfield" in line) for line in lines)


def read(text: Text, options: ReadOptions) -> list[Reading]:
    """A copy that a spreadsheet has saved again keeps the header but not always the month first, nor AM and PM."""
    table = read_table(text, options)
    return [read_columns(table, read_times(table, order_with_am_pm="month-first"), "NERC")]
