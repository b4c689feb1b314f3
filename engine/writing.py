"""Writing tables that other programs, and spreadsheets, read back as they were meant."""

import csv
import io
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from engine.errors import GicastError

ROWS_AT_ONCE = 50_000
DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"))
FORMULA_START = r"^([=+\-@\t\r])"


def write_csv(frame: pd.DataFrame, target: Path | str | IO[bytes]) -> None:
    """A path is replaced only once the whole table is written."""
    with replacing(Path(target)) if isinstance(target, Path | str) else nullcontext(target) as file:
        file.writelines(csv_chunks(frame))


def csv_chunks(frame: pd.DataFrame) -> Iterator[bytes]:
    """UTF-8 CSV: times in ISO 8601 with Z, missing values empty, and no text that a spreadsheet would run.

    A named index becomes the first column.
    """
    frame = frame.reset_index(drop=not any(frame.index.names))
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_inert(pa.array(map(str, frame.columns), pa.string())).to_pylist())
    yield header.getvalue().encode()
    columns = [_typed(column) for _, column in frame.items()]
    for start in range(0, len(frame), ROWS_AT_ONCE):
        part = [column[start : start + ROWS_AT_ONCE] for column in columns]
        quoted = any(_needs_quotes(column) for column in part)
        table = pa.table([_cells(column) for column in part], names=[str(n) for n in range(len(part))])
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
        pyarrow.csv.write_csv(table, chunk := io.BytesIO(), options)
        yield chunk.getvalue()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` when it is complete, and vanishes if it never is."""
    if path.is_dir():
        raise GicastError(f"{path} is a folder. Name a file to write.")
    if path.parent in DEVICE_FOLDERS or (path.exists() and not path.is_file()):  # streams cannot be replaced
        with path.open("ab") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def refuse_overwrite(sources: Iterable[Path | str], outputs: Iterable[Path | str]) -> None:
    """Stop before any work if an output is one of the sources, by any name or link, or two outputs share a name."""
    existing = {_identity(source) for source in map(Path, sources) if source.is_file()}
    seen: set[str] = set()
    for output in map(Path, outputs):
        if output.resolve().exists() and _identity(output.resolve()) in existing:
            raise GicastError(f"{output} is one of the files being read. Choose another place for the output.")
        name = str(output.resolve()).casefold()  # as the file systems of macOS and Windows compare names
        if name in seen:
            raise GicastError(f"Two results would both be written to {output}. Rename a source, or run them apart.")
        seen.add(name)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _typed(column: pd.Series) -> pa.Array:
    """Times in the coarsest unit that loses nothing, and text as a dictionary, so each word is checked once."""
    if pd.api.types.is_datetime64_any_dtype(column):
        times = pd.DatetimeIndex(pd.to_datetime(column, utc=True, cache=False)).tz_localize(None).as_unit("ns")
        ns = times.dropna().asi8
        unit = next(
            unit for unit, size in (("s", 10**9), ("ms", 10**6), ("us", 10**3), ("ns", 1)) if not np.any(ns % size)
        )
        return pa.array(times.as_unit(unit))
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column, from_pandas=True)
    codes, words = pd.factorize(column)
    return pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=codes < 0), _inert(pa.array(map(str, words), pa.string()))
    )


def _inert(words: pa.Array) -> pa.Array:
    """A leading apostrophe keeps a spreadsheet from taking text for a formula."""
    return pc.replace_substring_regex(words, FORMULA_START, r"'\1")


def _needs_quotes(column: pa.Array) -> bool:
    return pa.types.is_dictionary(column.type) and bool(
        pc.any(pc.match_substring_regex(column.dictionary, '[",\r\n]')).as_py()
    )


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        with_t = pc.binary_replace_slice(column.cast(pa.string()), 10, 11, "T")
        return pc.binary_join_element_wise(with_t, "Z", "")
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
