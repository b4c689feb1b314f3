"""Finding the table in a text: its delimiter, its first row, its header and its row of units."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from engine.readers.options import NoTableError, shown
from engine.readers.shapes import Kind, kind_of
from engine.readers.table import PADDING, spread, usual_kind
from engine.readers.text import Text
from engine.readers.vocabulary import ANY_VALUE, Name, is_unit

SPACES = " "
# A comma may be a decimal mark and a space may part a date from its time, so these two come last.
DELIMITERS = ("\t", ";", "|", "，", "；", ",", SPACES)
COMMENT = r'^[\s"]*(?:#(?:[^N]|N[^/]|$)|%|//|!|<)'
TIME_KINDS: tuple[Kind, ...] = ("stamp", "date", "clock")
MOST_WORDS_IN_A_TIME = 7
HEADER_LINES = 6


@dataclass(frozen=True)
class Layout:
    delimiter: str
    spans: list[tuple[int, int]]
    kinds: list[Kind]

    def cells(self, line: str) -> list[str]:
        pieces = split(line, self.delimiter)
        return [" ".join(pieces[start:end]) for start, end in self.spans]

    @property
    def anchor(self) -> int:
        """The column that tells a row of readings from any other line."""
        timed = [column for column, kind in enumerate(self.kinds) if kind in TIME_KINDS]
        return timed[0] if timed else self.kinds.index("number")

    def is_anchored(self, line: str) -> bool:
        cells, usual = self.cells(line), self.kinds[self.anchor]
        kind = kind_of(cells[self.anchor])
        if (kind, usual) == ("missing", "date") and "clock" in map(kind_of, cells):
            kind = usual  # the date is written only when it changes
        return not re.match(COMMENT, line) and (kind == usual or {kind, usual} == {"stamp", "date"})

    def holds_number(self, line: str) -> bool:
        pairs = enumerate(zip(self.cells(line), self.kinds, strict=True))
        return any(kind == kind_of(cell) == "number" for column, (cell, kind) in pairs if column != self.anchor)


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return line.replace('"', "").split()
    cells = next(csv.reader([line.replace("\n", " ")], delimiter=delimiter, skipinitialspace=True)) or [""]
    return [cell.strip(PADDING) for cell in cells]


def find_layout(text: Text) -> Layout:
    lines = [line for row in spread(len(text)) if not re.match(COMMENT, line := text.line(row))]
    stated = re.match(r'"?sep=([,;|\t])', text.head[0]) if lines else None
    delimiters = [text.delimiter] if text.delimiter else [stated[1]] if stated else DELIMITERS
    found = {d: [row for line in lines if d in line and _is_row(row := split(line, d))] for d in delimiters}
    merits = {delimiter: sum(map(_merit, rows)) for delimiter, rows in found.items()}
    most = max(merits.values())
    if not most:
        second = min(len(text) - 1, 1)
        raise NoTableError(
            f"{text.file} holds no rows with a time and a value: line {text.numbers[second]} is "
            f"{shown(text.line(second))}. gicast reads tables, as text or .xlsx, with the date and time in full."
        )
    delimiter, rows = next((delimiter, rows) for delimiter, rows in found.items() if 2 * merits[delimiter] > most)
    if delimiter == "," and _wordless(found.get(SPACES, [])) > _wordless(rows):  # they were decimal commas
        delimiter, rows = SPACES, found[SPACES]
    if delimiter == SPACES:
        shapes = Counter(tuple(_word_spans(row)) for row in rows)
        spans = list(
            max(shapes, key=lambda spans: (4 * shapes[spans] >= len(rows)) * len(spans) * len(rows) + shapes[spans])
        )
    else:
        spans = [(column, column + 1) for column in range(Counter(map(len, reversed(rows))).most_common(1)[0][0])]
    kinds = [usual_kind([kind_of(" ".join(row[start:end])) for row in reversed(rows)]) for start, end in spans]
    if not {"number", *TIME_KINDS} & set(kinds):
        raise NoTableError(f"{text.file} holds no column of times.")
    return Layout(delimiter, spans, kinds)


def _is_row(cells: list[str]) -> bool:
    kinds = Counter(map(kind_of, cells))
    timed = any(kinds[kind] for kind in TIME_KINDS)
    return len(cells) > 1 and (timed or kinds["number"] > 1 or (kinds["number"] == 1 and not kinds["text"]))


def _merit(row: list[str]) -> float:
    """A time with nothing but text beside it is probably a row that was cut in the wrong place."""
    return 1 if sum(kind_of(cell) != "text" for cell in row) > 1 else 0.25


def _wordless(rows: list[list[str]]) -> int:
    return sum(all(kind_of(cell) != "text" or cell.isalpha() for cell in row) for row in rows)


def _word_spans(words: list[str]) -> list[tuple[int, int]]:
    """Spaces also part a date from its time, and a number from its unit. Those stay one column."""
    spans, start = [], 0
    while start < len(words):
        ends = range(min(len(words), start + MOST_WORDS_IN_A_TIME), start + 1, -1)
        end = next((end for end in ends if _is_one_time(words[start:end])), start + 1)
        if kind_of(words[start]) == "number" and end == start + 1 < len(words) and is_unit(words[end]):
            end += 1
        spans.append((start, end))
        start = end
    return spans


def _is_one_time(words: list[str]) -> bool:
    """A reading such as -5 or 1230 after a time is not its zone or its clock."""
    ends_in_reading = kind_of(words[-1]) == "number" and not re.fullmatch(r"[-+][01]\d[03]0", words[-1])
    ctime = len(words) > 3 and words[0].isalpha() and words[-1].isdigit() and ":" in "".join(words[-3:])
    return (ctime or not ends_in_reading) and kind_of(" ".join(words)) in TIME_KINDS


def first_row(text: Text, layout: Layout) -> int:
    """Lines such as "Start,2024-05-10" look like rows, so start from a full row and walk back."""
    anchored = (row for row, line in enumerate(text.head) if layout.is_anchored(line))
    first = next(anchored, None)
    if first is None:
        raise NoTableError(f"{text.file} holds no row with a time and a value in its first {len(text.head)} lines.")
    row = (
        first
        if layout.holds_number(text.head[first])
        else next((r for r in anchored if layout.holds_number(text.head[r])), first)
    )
    for above in range(row - 1, -1, -1):
        line = text.head[above]
        damaged = layout.holds_number(line) and len(re.findall(r"\d", layout.cells(line)[layout.anchor])) > 5
        if layout.is_anchored(line) or (damaged and not re.match(COMMENT, line)):
            row = above
        elif _recognised(names_in(line, layout)) > 1 and not any(map(layout.is_anchored, text.head[above - 1 : above])):
            break
    return row


def find_header(above: list[str], layout: Layout) -> tuple[int | None, int | None]:
    """Which of the lines above the rows hold the names and the units."""
    rows = {row: names_in(above[row], layout) for row in range(len(above))}
    values = [column for column, kind in enumerate(layout.kinds) if kind != "text" and column != layout.anchor]
    named = {
        row: names
        for row, names in rows.items()
        if _recognised(names) > 1 or any(re.search(r"\w", "".join(names[c : c + 1])) for c in values)
    }
    named = {row: names for row, names in named.items() if _recognised(names) or not re.match(COMMENT, above[row])}
    near = [row for row in named if row >= len(above) - HEADER_LINES or _recognised(named[row]) > 1]
    if not near:
        return None, None
    units = {row for row in near if any(is_unit(name) for name in named[row]) and _recognised(named[row]) < 2}
    header = max(near, key=lambda row: (row not in units, min(_recognised(named[row]), 2), row))
    below = [row for row in near if row > header and (row in units or not re.match(COMMENT, above[row]))]
    return header, min(below, key=lambda row: (row not in units, row), default=None)


def _recognised(names: list[str]) -> int:
    parsed = [Name.of(name) for name in names if kind_of(name) == "text"]
    return sum(
        bool(name.words and (name.channel or name.is_time or ANY_VALUE.fullmatch(name.letters))) for name in parsed
    )


def names_in(line: str, layout: Layout) -> list[str]:
    line = re.sub(r"^\s*(?:#+(?![,;\t])|%+|//|!) *", "", line)
    if layout.delimiter != SPACES:
        return _aligned([" ".join(name.split()) for name in split(line, layout.delimiter)], layout)
    wide = [name.strip(PADDING) for name in re.split(r"\s{2,}|\t", line.strip(" |"))]
    words = [
        word.strip('"') for word in re.findall(r'"[^"]*"|[(\[][^)\]]*[)\]]|[^\s(\[|]+(?:[(\[][^)\]]*[)\]])?', line)
    ]
    if len(wide) == len(layout.spans) and len(words) > layout.spans[-1][1]:
        return wide
    return _spaced_names(words, layout)


def _aligned(names: list[str], layout: Layout) -> list[str]:
    """Three ways in which a header has not one name above each column."""
    anchor, one_short = layout.anchor, len(names) + 1 == len(layout.spans) and layout.kinds[-1] != "missing"
    if one_short and anchor == 1 and Name.of(names[0]).is_time:  # R does not name its row numbers
        return ["", *names]
    if (
        one_short
        and layout.kinds[anchor : anchor + 2] == ["date", "clock"]
        and not Name.of("".join(names[anchor + 1 :][:1])).is_time
    ):
        return [*names[: anchor + 1], "", *names[anchor + 1 :]]
    filled = [kind != "missing" for kind in layout.kinds]
    if (
        layout.delimiter == "\t" and anchor == 0 and names[0] and sum(map(bool, names)) == sum(filled)
    ):  # tabs as padding
        words = filter(None, names)
        return [next(words) if is_filled else "" for is_filled in filled]
    return names


def _spaced_names(words: list[str], layout: Layout) -> list[str]:
    """Names may hold spaces too: a unit belongs to the name before it, and "Date Time" may head one column."""
    if words and all(is_unit(word) for word in words) and len(words) < len(layout.spans):
        return [""] * (len(layout.spans) - len(words)) + words
    of_units = not any(Name.of(word).channel and not is_unit(word) for word in words) and is_unit("".join(words[-1:]))
    names: list[str] = []
    for word in words:
        at_time = len(names) == layout.anchor + 1 and layout.kinds[layout.anchor] in TIME_KINDS
        more_time = at_time and (Name.of(word).is_time or re.match(r"[(\[]?(?:hh:|utc|gmt)", word, re.IGNORECASE))
        if names and (more_time or (not of_units and (word[:1] in "([" or is_unit(word) or word == "in"))):
            names[-1] += f" {word}"
        else:
            names.append(word)
    last = len(layout.spans) - 1
    if len(names) > last + 1 and (last == 1 or of_units):
        return [*names[:last], " ".join(names[last:])]
    return names if len(names) == last + 1 else [""] * last + [" ".join(names)] * (last == 1 and bool(names))
