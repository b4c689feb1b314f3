"""The new readings of a file that a logger appends to, rotates or truncates."""

import codecs
import os
import re
from pathlib import Path
from typing import IO

import pandas as pd

from engine.errors import GicastError
from engine.live.monitor import Bookmark
from engine.readers.files import File, read_file, record_of
from engine.readers.options import ReadOptions
from engine.record import Channel, Provenance

OPENING_BYTES = 1024
SEAM_BYTES = 256
CONTEXT_LINES = 50
NO_READINGS = pd.Series(dtype=float, index=pd.DatetimeIndex([], tz="UTC"))
UNFOLLOWABLE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\x1f\x8b", b"PK\x03\x04")


def layout(line: bytes) -> bytes:
    """What the rows of one file have in common, and its header has not."""
    kind = bytes([line.lstrip(b' "')[:1].isdigit(), bool(re.search(rb"\d", line))])
    return kind + re.sub(rb"[^,;\t:/]", b"", line)


class Tail:
    def __init__(self, path: Path, options: ReadOptions, bookmark: Bookmark) -> None:
        self.path, self.options, self.bookmark = path, options.having("skip_bad_rows", True), bookmark.model_copy()
        self.file: IO[bytes] | None = None
        self.offset, self.seam, self.unfinished = 0, b"", b""
        self.lines: list[bytes] = []
        self.header_known = False
        self.problem = ""
        """What was wrong with the latest lines."""
        self.provenance: Provenance | None = options.provenance
        """What the user or the latest lines say of the readings."""

    def close(self) -> None:
        if self.file:
            self.file.close()
        self.file = None

    def read(self) -> pd.Series:
        """The readings of the lines completed since the last call, with some earlier ones again."""
        found = []
        if self.file and self._was_rewritten(self.file):
            self.close()
        elif self.file and self._was_replaced(self.file):
            found.append(self._parse(self._new_lines(self.file, finished=True)))
            self.close()
        if not self.file and self.path.is_file():
            found += self._rotated_away()
            self.file, self.offset, self.seam, self.lines = self.path.open("rb", buffering=0), 0, b"", []
        if self.file:
            found.append(self._parse(self._new_lines(self.file)))
        found = [each for each in found if len(each)] or [NO_READINGS]
        return pd.concat(found).groupby(level=0).last() if found[1:] else found[0]

    def _was_rewritten(self, file: IO[bytes]) -> bool:
        """Its size cannot tell: a truncated file may have grown past the old end between two looks."""
        return os.pread(file.fileno(), len(self.seam), self.offset - len(self.seam)) != self.seam

    def _was_replaced(self, file: IO[bytes]) -> bool:
        """A logger may go on writing to the renamed file until it first writes to the new one."""
        try:
            named = self.path.stat()
        except FileNotFoundError:
            return False
        return named.st_size > 0 and not os.path.samestat(named, os.fstat(file.fileno()))

    def _new_lines(self, file: IO[bytes], finished: bool = False) -> list[bytes]:
        file.seek(self.offset)
        data = file.read()
        if self.offset == 0 and data.startswith(UNFOLLOWABLE):
            raise GicastError(f"{self.path.name} is packed or in UTF-16. Only a plain text file can be followed.")
        whole = data if finished else data[: _end_of_lines(data)]
        if whole:
            opening = self.bookmark.opening if self.offset else b""
            self.bookmark.opening = (opening + whole[:OPENING_BYTES])[:OPENING_BYTES]
            self.bookmark.modified_ns = os.fstat(file.fileno()).st_mtime_ns
            self.offset, self.seam = self.offset + len(whole), (self.seam + whole[-SEAM_BYTES:])[-SEAM_BYTES:]
        return self._split(whole, finished)

    def _split(self, data: bytes, finished: bool) -> list[bytes]:
        """A rotation can fall inside a line, whose rest then opens the next file."""
        lines = [line for line in data.replace(b"\0", b"").splitlines() if line.strip()]
        if lines:
            is_header = lines[:1] == self.bookmark.header[:1]
            if not is_header and layout(self.unfinished + lines[0]) == self.bookmark.layout != layout(lines[0]):
                lines[0] = self.unfinished + lines[0]
            self.unfinished = data[_end_of_lines(data) :] if finished else b""
        return lines

    def _rotated_away(self) -> list[pd.Series]:
        """The readings of files that this one was renamed or copied to while nobody was looking."""
        numbered = re.compile(re.escape(self.path.name) + r"[-._]\d[-\d_.T]*")
        opening, since, found = self.bookmark.opening, self.bookmark.modified_ns, []
        siblings = [each for each in self.path.parent.iterdir() if each.name.startswith(self.path.stem)]
        for modified_ns, sibling in sorted((each.stat().st_mtime_ns, each) for each in siblings if each.is_file()):
            if sibling == self.path or not 0 < since <= modified_ns:
                continue
            with sibling.open("rb") as file:
                # Two loggers can share a header, but not their first readings.
                is_copy = (
                    len(opening.splitlines()) > len(self.bookmark.header) + 1 and file.read(len(opening)) == opening
                )
            if is_copy or numbered.fullmatch(sibling.name):
                self.lines = []
                found.append(self._parse(self._split(sibling.read_bytes(), finished=True)))
        return found

    def _parse(self, new: list[bytes]) -> pd.Series:
        """The reader judges a format by many rows, so it gets the header and the last lines beside the new."""
        if not new:
            return NO_READINGS
        if not self.lines:
            self.header_known = layout(new[0]) == self.bookmark.layout  # a rotated file need not repeat its header
            self.lines = [*self.bookmark.header] if self.header_known else []
        self.lines += new
        try:
            read = read_file(File(self.path.name, b"\n".join([*self.lines, b""]), self.options))
            gic = record_of(read, self.path.name).gic
        except GicastError as error:
            self.problem = str(error)
            return NO_READINGS
        if read[0].date_order and not self.options.date_order:
            self.options = self.options.having("date_order", read[0].date_order)
        self.provenance = gic.provenance
        self._keep_context(gic)
        return gic.readings

    def _keep_context(self, gic: Channel) -> None:
        if not self.header_known:
            layouts = [layout(line) for line in self.lines[len(self.lines) // 2 :][-CONTEXT_LINES:]]
            self.bookmark.layout = max(reversed(layouts), key=layouts.count)
            first_row = next(row for row, line in enumerate(self.lines) if layout(line) == self.bookmark.layout)
            self.bookmark.header, self.header_known = self.lines[:first_row], True
        rows = self.lines[len(self.bookmark.header) :]
        lost = len(rows) > len(gic.readings) + gic.repeats and not self.options.sensor
        self.problem = f"Some lines of {self.path.name} hold no reading, and were left out." if lost else ""
        if not self.options.time_origin:  # a time of day has its date only from all the lines before it
            self.lines = self.bookmark.header + rows[-CONTEXT_LINES:]


def _end_of_lines(data: bytes) -> int:
    return max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
