"""Opening gzip and zip files, in memory and within the size limit. A member's name is only ever a label."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from engine.errors import GicastError

LARGEST_FILE = 500 * 2**20
MOST_MEMBERS = 2000
DEEPEST_PACKING = 3
PIECE = 2**22

GZIP, ZIP, OLE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
OTHER_KINDS = {
    rb".{257}ustar": "a tar archive. Unpack it first, or pack its files as a zip",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "packed in another way than zip or gzip. Unpack it first",
    rb"PK.{28}mimetypeapplication/vnd\.oasis": "an OpenDocument file. Save it as .xlsx or CSV",
}
DESKTOP_LITTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)")
DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Member:
    """An unpacked file. `part` is its name inside a zip, and empty for a file that stood alone."""

    file: str
    part: str
    data: bytes

    @property
    def label(self) -> str:
        return f"{self.file} ({self.part})" if self.part else self.file


def too_large(file: str) -> GicastError:
    return GicastError(
        f"{file} is over the limit of {LARGEST_FILE // 2**20} MB a file, which also holds after unpacking. "
        "Cut it down to the days of the storm."
    )


def contents(path: Path, file: str) -> bytes:
    if path.is_dir():
        raise GicastError(f"{path} is a folder. Name the files in it.")
    if not path.exists():
        raise GicastError(f"There is no file {path}.")
    if path.stat().st_size > LARGEST_FILE:
        raise too_large(file)
    with path.open("rb") as stream:
        return _read(stream, LARGEST_FILE, file)  # a pipe has no size


def is_workbook(data: bytes) -> bool:
    """An .xlsx is a zip that lists a workbook; an .xls is an OLE container."""
    names = zipfile.ZipFile(io.BytesIO(data)).namelist() if data.startswith(ZIP) else []
    return data.startswith(OLE) or any(name.startswith("xl/workbook.") for name in names)


def unpack(file: str, data: bytes) -> list[Member]:
    """The files inside, or the file itself. What it is comes from its first bytes, never from its name."""
    try:
        return list(_Unpacker(file).members("", data, DEEPEST_PACKING))
    except DAMAGE as error:
        raise GicastError(f"{file} is damaged or cut off, and cannot be unpacked ({error}).") from error


class _Unpacker:
    """Counts what all the members of one file unpack to."""

    def __init__(self, file: str) -> None:
        self.file, self.room, self.count = file, LARGEST_FILE, 0

    def members(self, part: str, data: bytes, depth: int) -> Iterator[Member]:
        for signature, what in OTHER_KINDS.items():
            if re.match(signature, data[:300], re.DOTALL):
                raise GicastError(f"{self.file} is {what}.")
        if is_workbook(data) or not data.startswith((GZIP, ZIP)):
            self.room -= _unpacked_size(data)
            if self.room < 0:
                raise too_large(self.file)
            yield Member(self.file, part, data)
        elif depth == 0:
            raise GicastError(f"{self.file} is packed more than {DEEPEST_PACKING} times over. Unpack it first.")
        elif data.startswith(GZIP):
            inner = _read(gzip.GzipFile(fileobj=io.BytesIO(data)), self.room, self.file)
            yield from self.members(part, inner, depth - 1)
        else:
            yield from self._zipped(part, zipfile.ZipFile(io.BytesIO(data)), depth - 1)

    def _zipped(self, part: str, archive: zipfile.ZipFile, depth: int) -> Iterator[Member]:
        entries = [e for e in archive.infolist() if e.file_size and not DESKTOP_LITTER.search(e.filename)]
        self.count += len(entries)
        if self.count > MOST_MEMBERS:
            raise GicastError(f"{self.file} holds more than {MOST_MEMBERS} files. Pack only those of one storm.")
        if sum(entry.file_size for entry in entries) > self.room:
            raise too_large(self.file)
        for entry in sorted(entries, key=lambda entry: entry.filename):
            if entry.flag_bits & 1:
                raise GicastError(f"{self.file} is locked with a password. Unpack it first.")
            name = "".join(filter(str.isprintable, f"{part}/{entry.filename}" if part else entry.filename))
            yield from self.members(name, _read(archive.open(entry), self.room, self.file), depth)


def _read(stream: IO[bytes] | gzip.GzipFile, room: int, file: str) -> bytes:
    """Sizes that a packed file states may be lies, so the bytes are counted as they come."""
    whole = io.BytesIO()
    while piece := stream.read(PIECE):
        if whole.tell() + len(piece) > room:
            raise too_large(file)
        whole.write(piece)
    return whole.getvalue()


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(ZIP):
        return len(data)
    return sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
