"""A storm's whole-record decomposition, made once by the worker and kept in the cache under the storm's fingerprint."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.decomposition import decompose_record
from engine.decomposition.analysis import HilbertSpectrum, hilbert_spectrum, summary
from engine.errors import GicastError
from engine.progress import Progress, part
from engine.record import Record, nanoseconds, utc_times
from engine.workspace import Workspace
from engine.writing import replacing

FORMAT = 1
TRIALS, SIFTS, SEED = 100, 10, 0
FEWEST_READINGS = 16
SPECTRUM_COLUMNS, SPECTRUM_ROWS = 16_000, 56


@dataclass(frozen=True, eq=False)
class Decomposition:
    components: pd.DataFrame
    summary: pd.DataFrame
    spectrum: HilbertSpectrum


def decomposition_file(workspace: Workspace, fingerprint: str) -> Path:
    return workspace.cache / "decompositions" / f"{fingerprint}-{FORMAT}.arrow"


def unchanged_record(workspace: Workspace, storm_id: str, fingerprint: str) -> Record:
    """The record that a job was queued for. Its result is kept under that fingerprint, so no other will do."""
    record = workspace.storms.record(storm_id)
    if record.fingerprint != fingerprint:
        raise GicastError("The storm was changed while it was being decomposed.")
    return record


def store_decomposition(workspace: Workspace, progress: Progress, storm_id: str, fingerprint: str) -> None:
    """The worker's job. The analyses travel in the file's metadata, so that the cache keeps or drops all together."""
    record = unchanged_record(workspace, storm_id, fingerprint)
    if record.gic.readings.count() < FEWEST_READINGS:
        raise GicastError(f"The record is too short to decompose: that takes {FEWEST_READINGS} readings.")
    components = decompose_record(record, trials=TRIALS, sifts=SIFTS, seed=SEED, progress=part(progress, 0, 0.85))
    progress("Computing the Hilbert spectrum", 0.85)
    spectrum, analyses = hilbert_spectrum(components, SPECTRUM_COLUMNS, SPECTRUM_ROWS), io.BytesIO()
    arrays = {"times": nanoseconds(spectrum.times), "periods_s": spectrum.periods_s}
    arrays |= {name: column.to_numpy() for name, column in summary(components).drop(columns="mode").items()}
    np.savez(analyses, allow_pickle=False, amplitude=spectrum.amplitude.astype(np.float32), **arrays)
    columns = {"time": nanoseconds(components.index)} | {name: mode.to_numpy() for name, mode in components.items()}
    table = pa.table(columns, metadata={b"analyses": analyses.getvalue()})
    with replacing(decomposition_file(workspace, fingerprint)) as file, pa.ipc.new_file(file, table.schema) as writer:
        writer.write_table(table)


def read_decomposition(path: Path) -> Decomposition:
    """The modes are mapped and not read, so they cost no memory until they are drawn."""
    try:
        table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    except (OSError, pa.ArrowInvalid):
        path.unlink(missing_ok=True)
        raise GicastError("This storm's decomposition is not ready. Open its Decomposition page to make it.") from None
    names = table.column_names[1:]
    modes = {name: table[name].to_numpy() for name in names}
    with np.load(io.BytesIO(table.schema.metadata[b"analyses"]), allow_pickle=False) as arrays:
        rows = {name: arrays[name] for name in ("mean_period_s", "rms_a", "variance_share")}
        spectrum = HilbertSpectrum(utc_times(arrays["times"]), arrays["periods_s"], arrays["amplitude"])
    components = pd.DataFrame(modes, utc_times(table["time"].to_numpy()), copy=False)
    return Decomposition(components, pd.DataFrame({"mode": names, **rows}), spectrum)
