"""Cutting a text into a table, and refusing rows whose cells would land in the wrong columns."""

import re
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import GicastError
from engine.readers.layout import COMMENT, SPACES, Layout, find_header, find_layout, first_row, names_in
from engine.readers.options import ReadOptions, shown
from engine.readers.table import SEPARATOR, Table, spread
from engine.readers.text import Text, holds, matches

DELIMITER_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "spaces"}
MOST_LINES_IN_A_CELL = 10
MOST_COLUMNS = 2000
FOOTER_LINES = 20
ROWS_THAT_SET_THE_DECIMALS = 60


def read_table(text: Text, options: ReadOptions, header: list[str] | None = None) -> Table:
    """`header` is for formats that name their columns somewhere else than above them."""
    quoted = any(holds(chunk, '"') for chunk in text.lines.chunks)
    text = _join_broken_cells(text) if quoted else text
    text = _out_of_one_column(text)
    layout = find_layout(text)
    if len(layout.spans) > MOST_COLUMNS:
        raise GicastError(f"{text.file} has more than {MOST_COLUMNS} columns. Each time needs a row of its own.")
    start = first_row(text, layout)
    above = text.head[:start]
    names_row, units_row = find_header(above, layout) if header is None else (None, None)
    if units_row is not None and layout.holds_number(above[units_row]):
        start, above, units_row = units_row, above[:units_row], None  # a row whose time is damaged
    body = text.only(slice(start, None))
    comments = body.matching(COMMENT)
    if names_row is not None:
        _refuse_new_header(body.only(comments), above[names_row], layout)
    repeated = pc.is_in(body.lines, pa.array(above, pa.string())).to_numpy() if above else False
    body = body.only(~(comments | repeated))
    header = (header or []) if names_row is None else names_in(above[names_row], layout)
    spans = layout.spans
    if layout.delimiter != SPACES:
        spans = [(column, column + 1) for column in range(max(len(spans), len(header)))]
    lines, separator = _separated(body.lines, layout.delimiter, spans[-1][1], quoted)
    titles = [line for row, line in enumerate(above) if row not in (names_row, units_row)]
    table = Table(
        replace(body, lines=lines),
        separator,
        spans,
        options,
        DELIMITER_NAMES.get(layout.delimiter, layout.delimiter),
        np.ones(len(body), dtype=bool),
        header,
        units=[] if units_row is None else names_in(above[units_row], layout),
        preamble=[line for line in (*titles, text.sheet, *_footer(text, layout, start)) if line],
    )
    _check_widths(table, layout)
    return table


def _footer(text: Text, layout: Layout, start: int) -> list[str]:
    """Remarks under the table, which may give its unit or zone as well as those above it."""
    last = map(text.line, range(len(text) - 1, max(start, len(text) - FOOTER_LINES), -1))
    below = takewhile(lambda line: not layout.is_anchored(line), last)
    return [line for line in below if line not in text.head[:start] and not layout.holds_number(line)]


def _out_of_one_column(text: Text) -> Text:
    """A spreadsheet that expects another delimiter puts each row in one cell, and saves it quoted or padded."""
    rows = [text.line(row) for row in spread(len(text))]

    def mostly(pattern: str) -> bool:
        return sum(bool(re.fullmatch(pattern, row)) for row in rows) > 0.7 * len(rows)

    if mostly(r'"[^"]*[,;\t](?:[^"]|"")*"[,;]*'):
        lines = pc.replace_substring_regex(text.lines, r'^"(.*)"[,;]*$', r"\1")
        return replace(text, lines=pc.replace_substring(lines, '""', '"'))
    if mostly(r"[^;]*,[^;]*;+"):
        return replace(text, lines=pc.utf8_rtrim(text.lines, ";"))
    if text.delimiter and mostly(r"[^\t]+\t*"):
        return replace(text, lines=pc.utf8_rtrim(text.lines, "\t"), delimiter=None)
    return text


def _join_broken_cells(text: Text) -> Text:
    """A quoted cell may hold line breaks. A quote that never closes spoils only its own line."""
    odd = np.flatnonzero(pc.count_substring(text.lines, '"').to_numpy() % 2)
    ends = text.lines.take(odd)
    opens, closes = matches(ends, r'(^|[,;\t])"([^"]|"")*$'), matches(ends, r'^([^"]|"")*"([,;\t]|$)')
    pairs = np.flatnonzero(opens[:-1] & closes[1:] & (np.diff(odd) <= MOST_LINES_IN_A_CELL))
    if not len(pairs):
        return text
    starts_row = np.ones(len(text), dtype=bool)
    for pair in pairs:
        starts_row[odd[pair] + 1 : odd[pair + 1] + 1] = False
    groups = pa.ListArray.from_arrays(np.r_[np.flatnonzero(starts_row), len(text)], text.lines.combine_chunks())
    return replace(text, lines=pa.chunked_array([pc.binary_join(groups, " ")]), numbers=text.numbers[starts_row])


def _refuse_new_header(comments: Text, header: str, layout: Layout) -> None:
    """Files that were joined may bring another order or unit in a header that is written as a comment."""
    names = names_in(header, layout)
    for line in pc.unique(comments.lines)[:200].to_pylist():
        others = names_in(line[:1000], layout)
        if names[0] and others != names and len(others) == len(names) and others[0] == names[0]:
            place = comments.place(pc.index(comments.lines, line).as_py())
            raise GicastError(f"{place}: the columns change to {shown(line)}. Split the file there.")


def _separated(lines: pa.ChunkedArray, delimiter: str, width: int, quoted: bool) -> tuple[pa.ChunkedArray, str]:
    """Rows that a plain split cuts correctly, and the character to split them on."""
    if delimiter == SPACES:
        lines = pc.replace_substring(lines, '"', "") if quoted else lines
        return pa.chunked_array([_single_spaced(chunk, width) for chunk in lines.chunks], pa.string()), SPACES
    mark = rf"\x{{{ord(delimiter):x}}}"
    if not quoted or not matches(lines, rf'(^|{mark}) *"([^"{mark}]|"")*{mark}').any():
        return lines, delimiter
    closed = pc.binary_join_element_wise(lines, "", delimiter)
    cell = rf'( *"(?:[^"]|"")*" *|[^{mark}]*){mark}'
    return pc.replace_substring_regex(closed, cell, rf"\1{SEPARATOR}"), SEPARATOR


def _single_spaced(rows: pa.Array, width: int) -> pa.Array:
    """Runs of spaces are padding, except in a row that needs each of them to fill its columns."""
    words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(rows))
    has_empty_cells = pc.and_(
        pc.less(pc.list_value_length(words), width), pc.equal(pc.count_substring(rows, " "), width - 1)
    )
    return pc.if_else(has_empty_cells, rows, pc.binary_join(words, " "))


def _check_widths(table: Table, layout: Layout) -> None:
    text, width = table.text, table.spans[-1][1]
    if not len(text):
        raise GicastError(f"{table.file} holds no rows under its header.")
    counts = pc.count_substring(text.lines, table.separator).to_numpy() + 1
    if not text.ends_in_newline and _is_cut_off(table, counts):
        table.leave_out(np.arange(len(text)) == len(text) - 1, "at the end, which is cut off")
    mark = rf"\x{{{ord(table.separator):x}}}"
    named = max((column + 1 for column, title in enumerate(table.header) if title), default=0)
    if table.delimiter == "comma" and named > 1 and layout.kinds[named - 1 : named + 1] == ["number", "number"]:
        width = named
    if (counts > width).any():
        # A remark after the last cell does no harm. Digits may be the rest of a number that was cut in two.
        spilled = (counts > width) & text.matching(rf'^([^{mark}]*{mark}){{{min(width, 999)}}}[\s"{mark}]*[-+]?\d')
        spilled &= text.matching(r'^[\s"]*\d|\d:\d\d')
        hint = ", as happens where a comma is both delimiter and decimal mark" if table.delimiter == "comma" else ""
        if spilled.sum() > len(text) / 2:
            raise GicastError(f"{text.place(table.first(spilled))}: the rows have more cells than names{hint}.")
        table.refuse(spilled, f"the row has more cells than the table has columns{hint}")
    if layout.delimiter == SPACES and (counts < width).any():
        ends_in_values = len(layout.kinds) > 2 and "text" not in layout.kinds[-1:]
        gapped = (counts < width) & (counts > table.spans[layout.anchor][1]) & text.matching(r"^\d|\d:\d\d")
        table.refuse(gapped & ends_in_values, "a cell is absent, and spaces do not show which")


def _is_cut_off(table: Table, counts: np.ndarray) -> bool:
    """A last line with no line break is whole, unless it has fewer cells or decimals than all those before it."""
    before = slice(max(0, len(counts) - 1 - ROWS_THAT_SET_THE_DECIMALS), len(counts) - 1)
    last = table.text.line(len(counts) - 1)
    if len(counts) < 2 or not re.search(r"^\W*\d", last):
        return False
    if counts[-1] < counts[before].min() or last.count('"') % 2:
        return True
    if len(counts) <= ROWS_THAT_SET_THE_DECIMALS:
        return False
    decimals = [_decimals(line, table.separator) for line in table.text.lines[before].to_pylist()]
    return min(decimals) == max(decimals) > _decimals(last, table.separator) > -1


def _decimals(line: str, separator: str) -> int:
    number = re.fullmatch(r"\s*(?=\S)[-+]?\d*(?:[.,](\d*))?\s*", line.rpartition(separator)[2][:100])
    return len(number[1] or "") if number else -1
