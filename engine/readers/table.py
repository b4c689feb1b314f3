"""Rows of text under column names: what every format is cut into before anything is taken for a time or a number."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.readers.options import SKIP_BAD_ROWS, AmbiguityError, ReadOptions, shown
from engine.readers.shapes import Kind, kind_of
from engine.readers.text import Text
from engine.readers.vocabulary import Name, plain

SEPARATOR = "\x1f"
PADDING = " \t\"'="
SAMPLED_ROWS = 60
EXCERPT_ROWS = 3


def spread(count: int) -> np.ndarray:
    """The first rows, and others from the whole length: a column may be empty or constant at the start."""
    return np.unique(
        np.r_[np.arange(min(count, SAMPLED_ROWS // 3)), np.linspace(0, count - 1, SAMPLED_ROWS)].astype(int)
    )


def usual_kind(kinds: list[Kind]) -> Kind:
    present = Counter(kind for kind in kinds if kind != "missing")
    return present.most_common(1)[0][0] if present else "missing"


@dataclass(eq=False)
class Table:
    """`separator` splits each row of `text` into pieces, and `spans` says which pieces make each column."""

    text: Text
    separator: str
    spans: list[tuple[int, int]]
    options: ReadOptions
    delimiter: str
    kept: np.ndarray
    header: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    fills: list[float] = field(default_factory=list)
    preamble: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def file(self) -> str:
        return self.text.file

    @property
    def columns(self) -> range:
        return range(len(self.spans))

    def title(self, column: int) -> str:
        return self.header[column] if column < len(self.header) else ""

    def unit_cell(self, column: int) -> str:
        return self.units[column] if column < len(self.units) else ""

    def heading(self, columns: list[int]) -> str:
        return " ".join(f"{self.title(column)} {self.unit_cell(column)}" for column in columns)

    @cached_property
    def names(self) -> list[Name]:
        return [Name.of(self.title(column)) for column in self.columns]

    @cached_property
    def labels(self) -> list[str]:
        """What the user calls each column: its name, with its number where the name is absent or shared."""
        titles = [self.title(column) for column in self.columns]
        count = Counter(titles)
        return [t if t and count[t] == 1 else f"{t} column {n}".strip() for n, t in enumerate(titles, start=1)]

    def find_all(self, wanted: str | None) -> list[int]:
        """The column of this name or number, or those joined by +. Nothing unless the table has them all."""
        if not wanted:
            return []
        found = [self._find(name) for name in ([wanted] if self._find(wanted) is not None else wanted.split("+"))]
        return [] if None in found else [column for column in found if column is not None]

    def _find(self, wanted: str) -> int | None:
        labels, wanted = [plain(label) for label in self.labels], plain(wanted)
        if wanted in labels:
            return labels.index(wanted)
        return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted[:9]) <= len(labels) else None

    @cached_property
    def sample(self) -> list[list[str]]:
        """Some cells of each column."""
        rows = [self.text.line(row).split(self.separator) for row in spread(len(self.text))]
        return [[" ".join(row[start:end]).strip(PADDING) for row in rows] for start, end in self.spans]

    @property
    def first_line(self) -> str:
        return shown(self.text.line(0).replace(self.separator, " "), 60)

    @property
    def excerpt(self) -> str:
        """The names and the first rows, cell by cell."""
        columns = [[self.title(c), self.unit_cell(c), *self.sample[c][:EXCERPT_ROWS]] for c in self.columns[:20]]
        padded = [[cell[:40].ljust(min(40, max(map(len, cells)))) for cell in cells] for cells in columns]
        return "\n".join(line for row in zip(*padded, strict=True) if (line := "  ".join(row).rstrip()))

    @cached_property
    def kinds(self) -> list[Kind]:
        return [usual_kind([kind_of(cell) for cell in cells]) for cells in self.sample]

    def of_kind(self, columns: list[int], *kinds: Kind) -> list[int]:
        return [column for column in columns if self.kinds[column] in kinds]

    def mostly(self, column: int, pattern: str) -> bool:
        """Whether nearly all the sampled cells match: a footer or a damaged row must not change what a column is."""
        cells = [cell for cell in self.sample[column] if re.search(r"\d", cell) or self.kinds[column] == "text"]
        return sum(bool(re.fullmatch(pattern, cell, re.IGNORECASE)) for cell in cells) > 0.7 * len(cells)

    def cells(self, column: int) -> pa.Array:
        """A whole column, trimmed. A row that stops short has an empty cell."""
        start, end = self.spans[column]
        return pa.chunked_array([self._cut(rows, start, end) for rows in self.text.lines.chunks]).combine_chunks()

    def _cut(self, rows: pa.Array, start: int, end: int) -> pa.Array:
        pieces = pc.split_pattern(rows, self.separator, max_splits=end)
        if end - start == 1 and len(rows) and pc.min(pc.list_value_length(pieces)).as_py() >= end:
            return pc.utf8_trim(pc.list_element(pieces, start), PADDING)
        return pc.utf8_trim(pc.binary_join(pc.list_slice(pieces, start, end), " "), PADDING)

    def leave_out(self, rows: np.ndarray, why: str) -> None:
        """Nothing is dropped silently: the note counts the rows and names the first."""
        rows = np.flatnonzero(rows & self.kept)
        if len(rows):
            first = self.text.numbers[rows[0]]
            where = f"line {first}" if len(rows) == 1 else f"{len(rows):,} lines, from line {first},"
            self.notes.append(f"Left out {where} {why}.")
            self.kept[rows] = False

    def refuse(self, rows: np.ndarray, cause: str) -> None:
        """Stop at the first of these rows, unless the user has allowed bad rows. `cause` is said of that row."""
        rows = rows & self.kept
        count = int(rows.sum())
        if count and not self.options.skip_bad_rows:
            more = f" {count - 1:,} more {'lines are' if count > 2 else 'line is'} like it." if count > 1 else ""
            question = (
                f"{self.text.place(int(rows.argmax()))}: {cause}.{more} Correct the file, or leave such rows out."
            )
            raise AmbiguityError(question, [SKIP_BAD_ROWS])
        self.leave_out(rows, f"where {cause}")

    def first(self, rows: np.ndarray) -> int:
        return int((rows & self.kept).argmax())
