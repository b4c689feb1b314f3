"""Bytes to numbered lines, held in Arrow so that millions of them cost no Python objects."""

import io
import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from engine.errors import GicastError
from engine.readers.options import NoTableError, shown
from engine.record import MOST_GRID_SAMPLES

# Big5 is left out: a short GBK header passes for it. It can still be named.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
MOST_LINES = 2 * MOST_GRID_SAMPLES
CHARACTERS_AT_ONCE = 2**22
HEAD_LINES = 1000
LONGEST_LINE = 20_000
# Padding left by a power cut, DOS's end-of-file mark, and the byte-order marks of files that were joined.
NOT_TEXT = dict.fromkeys("\0\x1a\x1f\ufeff\u200b\u200e\u200f", "")
LOOKALIKES = dict(zip("０１２３４５６７８９．＋－：−‐‑\xa0\u202f\u2009\u3000", "0123456789.+-:---    ", strict=True))
# Western text has its accents and signs alone or in short runs inside a word. Chinese has two bytes for each character.
_ACCENT = "[À-ÖØ-öø-ÿŠšŽžŒœ]"
WESTERN_RUN = re.compile(
    rf"[\0-~]?\xa0?(?:{_ACCENT}|[°º±µ²³·×©®§«»€£–—‘’“”„…™\xa0])\xa0?[\0-~]?"
    rf"|[A-Za-z]{_ACCENT}{{2,3}}[\0-~]?|[\0-~]?{_ACCENT}{{2}}[A-Za-z]"
)


@dataclass(frozen=True)
class Text:
    """The lines of a file or sheet that are not blank, and the number that an editor shows for each."""

    file: str
    lines: pa.ChunkedArray
    numbers: np.ndarray
    encoding: str = ""
    ends_in_newline: bool = True
    delimiter: str | None = None
    sheet: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def head(self) -> list[str]:
        return [line[:LONGEST_LINE] for line in self.lines[:HEAD_LINES].to_pylist()]

    def line(self, row: int) -> str:
        return self.lines[row].as_py()[:LONGEST_LINE]

    def matching(self, pattern: str) -> np.ndarray:
        return matches(self.lines, pattern)

    def only(self, keep: np.ndarray | slice) -> "Text":
        if isinstance(keep, slice):
            return replace(self, lines=self.lines[keep], numbers=self.numbers[keep])
        return self if keep.all() else replace(self, lines=self.lines.filter(keep), numbers=self.numbers[keep])

    def place(self, row: int) -> str:
        return f"{self.file}, line {self.numbers[row]}"


def matches(cells: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def holds(cells: pa.Array, character: str) -> bool:
    """Whether any cell has it. One search of all their bytes is far quicker than one for each cell."""
    return character.encode() in (cells.buffers()[2] or pa.py_buffer(b"")).to_pybytes()


def release_memory() -> None:
    """The allocator keeps what was freed for later use, which after a large file is hundreds of megabytes."""
    pa.default_memory_pool().release_unused()


def decode(file: str, data: bytes, encoding: str | None = None) -> Text:
    if data.count(b"\n") > MOST_LINES or data.count(b"\r") > MOST_LINES:
        raise GicastError(f"{file} has more than {MOST_LINES:,} lines. Cut it down to the days of the storm.")
    encoding = encoding or _encoding_of(file, data)
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")
        chunks, block = [], ""
        while more := stream.read(CHARACTERS_AT_ONCE) + stream.readline():
            block = ordinary(more)
            chunks.append(pc.split_pattern(pa.array([block.removesuffix("\n")]), "\n").flatten())
    except (LookupError, ValueError) as error:
        raise GicastError(f"{file} cannot be read as {shown(encoding)}. Try utf-8, utf-16, cp1252 or gbk.") from error
    return replace(numbered(file, chunks), encoding=encoding.replace("_", "-"), ends_in_newline=block.endswith("\n"))


def _encoding_of(file: str, data: bytes) -> str:
    fits = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    if not fits:
        raise NoTableError(f"{file} is not text in UTF-8, UTF-16, Windows-1252 or GBK. Name its --encoding.")
    # Bytes that are valid UTF-8 are UTF-8, however much likelier a table of signs and digits looks as Windows text.
    best = min(fits, key=lambda fit: "utf_8" not in fit.could_be_from_charset)
    return "cp1252" if best.encoding == "gb18030" and _is_western(data) else best.encoding


def _is_western(data: bytes) -> bool:
    """The Windows bytes of µA and °C are also rare Chinese characters, and a unit must not be lost that way."""
    runs = islice(re.finditer(rb"[\x80-\xff]+", data), 200)
    in_context = (data[max(run.start() - 1, 0) : run.end() + 1].decode("cp1252", "replace") for run in runs)
    return all(map(WESTERN_RUN.fullmatch, in_context))


def ordinary(text: str) -> str:
    for odd, usual in (NOT_TEXT | LOOKALIKES).items():
        text = text.replace(odd, usual)
    return text


def numbered(file: str, chunks: list[pa.Array]) -> Text:
    lines = pa.chunked_array(chunks, pa.string())
    text = Text(file, lines, np.arange(1, len(lines) + 1, dtype=np.int32))
    return text.only(text.matching(r'[^\s,;|"]'))
