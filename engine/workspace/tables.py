"""Records, tables and weights as files. None is a pickle, and each is checked against its checksum before use."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from engine.record import Channel, Record, nanoseconds, utc_times
from engine.workspace.models import ChannelInfo
from engine.workspace.shelf import DamagedError

GROUPS = b"gicast.groups"
ROWS_IN_A_GROUP = 1_000_000


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@lru_cache(maxsize=1024)
def _checksum_once(path: Path, *stamp: int) -> str:
    return checksum(path)


def intact(path: Path, expected: str | None) -> Path:
    """The path, if the file is as it was written."""
    try:
        status = path.stat()
        if _checksum_once(path, status.st_ino, status.st_ctime_ns, status.st_size) == expected:
            return path
    except OSError:
        pass
    raise DamagedError(path)


def channel_file(name: str, info: ChannelInfo) -> str:
    """Named by content, so that replacing a channel never touches a file that someone is reading."""
    return f"{name}-{info.checksum}.parquet"


def write_channels(folder: Path, record: Record) -> dict[str, ChannelInfo]:
    infos = {}
    for name, channel in record.channels.items():
        path = folder / f"{name}.parquet"
        table = pa.table({"time": utc_times(nanoseconds(channel.readings.index)), "value": channel.readings.to_numpy()})
        _write_parquet(path, table.schema, [table])
        infos[name] = ChannelInfo(
            provenance=channel.provenance,
            source=channel.source,
            cadence_s=None if math.isnan(channel.cadence_s) else channel.cadence_s,
            count=int(channel.readings.count()),
            repeats=channel.repeats,
            disagreeing_repeats=channel.disagreeing_repeats,
            checksum=checksum(path),
        )
        path.rename(folder / channel_file(name, infos[name]))
    return infos


def read_channels(folder: Path, infos: Mapping[str, ChannelInfo], record_name: str) -> Record:
    channels = {}
    for name, info in infos.items():
        with pq.ParquetFile(intact(folder / channel_file(name, info), info.checksum)) as file:
            table = file.read()
        readings = pd.Series(table["value"].to_numpy(), index=utc_times(table["time"].cast(pa.int64()).to_numpy()))
        channels[name] = Channel(readings, info.provenance, info.source, info.repeats, info.disagreeing_repeats)
    return Record(channels, record_name)


def write_table(path: Path, frame: pd.DataFrame, by: Sequence[str] = ()) -> None:
    """Each combination of the columns in `by` gets row groups of its own, so that it can be read alone."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    groups = frame.groupby([*by], observed=True, sort=False).indices if by and len(frame) else {(): range(len(frame))}
    parts = [
        (dict(zip(by, key, strict=False)), rows[start : start + ROWS_IN_A_GROUP])
        for key, rows in sorted(groups.items(), key=lambda group: min(group[1][:1], default=0))
        for start in range(0, len(rows), ROWS_IN_A_GROUP)
    ]
    keys = json.dumps([key for key, _ in parts], default=lambda number: number.item())
    schema = table.schema.with_metadata({**table.schema.metadata, GROUPS: keys})
    _write_parquet(path, schema, (table.take(np.asarray(rows)) for _, rows in parts))


def read_table(path: Path, columns: Sequence[str] | None = None, **wanted: Any) -> pd.DataFrame:
    """The rows whose grouping columns equal `wanted`, where None means any."""
    with pq.ParquetFile(path) as file:
        keys = json.loads(file.schema_arrow.metadata[GROUPS])
        chosen = [n for n, key in enumerate(keys) if all(v is None or key[k] == v for k, v in wanted.items())]
        return file.read_row_groups(chosen, columns).to_pandas()


def _write_parquet(path: Path, schema: pa.Schema, groups: Any) -> None:
    steps = {field.name: "DELTA_BINARY_PACKED" for field in schema if pa.types.is_timestamp(field.type)}
    words = [field.name for field in schema if field.name not in steps and not pa.types.is_floating(field.type)]
    with (
        path.open("wb") as file,
        pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=words, column_encoding=steps) as writer,
    ):
        for group in groups:
            writer.write_table(group, row_group_size=ROWS_IN_A_GROUP)


def write_weights(path: Path, weights: Mapping[str, Mapping[str, np.ndarray]]) -> None:
    flat = {f"{model}/{name}": array for model, arrays in weights.items() for name, array in arrays.items()}
    np.savez(path, allow_pickle=False, **flat)


def read_weights(path: Path) -> dict[str, dict[str, np.ndarray]]:
    weights: dict[str, dict[str, np.ndarray]] = {}
    with np.load(path, allow_pickle=False) as flat:
        for key, array in flat.items():
            model, name = key.split("/", 1)
            weights.setdefault(model, {})[name] = array
    return weights
