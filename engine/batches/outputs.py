"""Keeping an output folder truthful when it is used again.

An earlier result that could pass for a new one is renamed before the work starts, so no batch or kill leaves it
beside new ones. It is removed only once its successor is written. A file that gicast did not write is never removed.
"""

import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import pandas as pd

from engine.text import counted
from engine.workspace.tables import checksum
from engine.writing import replacing, write_csv

SUPERSEDED = ".superseded"
OPENING_BYTES = 4096


def is_result(file: Path) -> bool:
    """Whether gicast wrote the file. The last column of each of its tables is `look_ahead`."""
    if not file.is_file():
        return False
    with suppress(OSError), file.open("rb") as stream:
        opening = stream.read(OPENING_BYTES)
        if file.suffix == ".json":
            return opening.startswith(b'{\n "format":') and b'\n "storm_id":' in opening
        return opening.partition(b"\n")[0].endswith(b",look_ahead")
    return False


def supersede(files: Iterable[Path]) -> list[Path]:
    """Rename those that are results, and give their new names."""
    renamed = []
    for file in filter(is_result, files):
        with suppress(FileNotFoundError):  # another command on this folder was quicker
            renamed.append(file.replace(_superseded(file)))
    return renamed


def reinstate(files: Sequence[Path], wanted: Mapping[str, str]) -> bool:
    """Undo `supersede` for one record, if the files have the checksums that they were written with."""
    held = {file: _superseded(file) for file in files if file.name in wanted}
    if any(file.exists() or not old.is_file() or checksum(old) != wanted[file.name] for file, old in held.items()):
        return False
    for file, old in held.items():
        old.replace(file)
    return True


def checksums(files: Iterable[Path]) -> dict[str, str]:
    return {file.name: checksum(file) for file in files if is_result(file)}


def notes(superseded: Iterable[Path], unpooled: Iterable[Path] = ()) -> list[str]:
    """What to say of the earlier results that are still in the folder, under their own names or not."""
    renamed, left = sum(file.exists() for file in superseded), sum(map(is_result, unpooled))
    sentences = {
        f"Earlier results in the output folder now end in {SUPERSEDED} ({renamed:,} in all).": renamed,
        f"The pooled tables leave out {counted(left, 'earlier forecast file')} in the output folder.": left,
    }
    return [sentence for sentence, count in sentences.items() if count]


def write_table(table: pd.DataFrame, file: Path) -> None:
    with writing(file) as stream:
        write_csv(table, stream)


@contextmanager
def writing(file: Path) -> Iterator[IO[bytes]]:
    if file.is_file() and file.stat().st_size and not is_result(file):
        names = (Path(f"{file}.kept{number or ''}") for number in itertools.count())
        kept = file.rename(next(name for name in names if not name.exists()))
        logging.getLogger("gicast").warning("%s was not as gicast writes it, so it is kept as %s.", file, kept.name)
    with replacing(file) as stream:
        yield stream
    _superseded(file).unlink(missing_ok=True)


def _superseded(file: Path) -> Path:
    return Path(f"{file}{SUPERSEDED}")
