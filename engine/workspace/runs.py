"""Stored runs: settings, a copy of the record, and once a run is done its tables and weights."""

import builtins
import platform
import shutil
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd

from engine.corrections import corrected
from engine.errors import GicastError
from engine.record import Record
from engine.result import Result
from engine.settings import RunSettings
from engine.workspace import disk, tables
from engine.workspace.models import Run, RunKind, Storm, now
from engine.workspace.tasks import TaskShelf

LIBRARIES = (
    "gicast",
    "numpy",
    "pandas",
    "scikit-learn",
    "numba",
    "EMD-signal",
    "keras",
    "tensorflow",
    "tensorflow-cpu",
)


class Runs(TaskShelf[Run]):
    noun = "run"
    model = Run

    def create(
        self,
        kind: RunKind,
        storm: Storm,
        settings: RunSettings,
        *,
        source_run_id: str | None = None,
        audit_group: str | None = None,
        background: bool = False,
    ) -> Run:
        """A queued run with its own copy of the record, so that nothing done to the storm later can change it."""
        if "gic" not in storm.channels:
            raise GicastError(f"{storm.name} has no GIC channel, so there is nothing to forecast.")
        run = Run(
            kind=kind,
            storm_id=storm.id,
            storm_name=storm.name,
            settings=settings,
            input_hash=storm.fingerprint,
            channels=storm.channels,
            corrections=storm.corrections,
            source_run_id=source_run_id,
            audit_group=audit_group,
            background=background,
        )
        with disk.staging(self.home) as staged:
            for name, info in storm.channels.items():
                source = self.home / "storms" / storm.id / tables.channel_file(name, info)
                shutil.copyfile(tables.intact(source, info.checksum), staged / source.name)
            disk.flush(staged)
            with self._editing():
                return self._publish(run, staged)

    def save(self, run_id: str, result: Result) -> Run:
        """Store the result, all of it or none, and mark the run done. Refuses a run that was cancelled meanwhile."""
        from engine.evaluation.scores import score

        forecasts = result.forecasts
        current = forecasts[forecasts["quantity"] == "gic"]
        with disk.staging(self.home) as staged:
            tables.write_table(staged / "forecasts.parquet", forecasts, by=("model", "quantity", "horizon_s"))
            tables.write_table(staged / "modes.parquet", result.modes, by=("model", "mode", "horizon_s"))
            tables.write_table(staged / "metrics.parquet", score(current))
            tables.write_table(staged / "search.parquet", result.search)
            tables.write_table(staged / "curves.parquet", result.curves)
            tables.write_table(staged / "peaks.parquet", result.peaks)
            tables.write_weights(staged / "weights.npz", result.weights)
            disk.flush(staged)
            outcome = {
                "checksums": {path.name: tables.checksum(path) for path in sorted(staged.iterdir())},
                "versions": _versions(),
                "notes": result.notes,
                "test_start": result.test_start,
                "test_end": result.test_end,
                "models": [*forecasts["model"].unique()],
                "horizons_s": sorted(current["horizon_s"].unique()),
            }
            with self._editing():
                run = self._active(run_id)
                shutil.rmtree(self.folder(run_id) / "result", ignore_errors=True)  # of an attempt killed just here
                staged.rename(self.folder(run_id) / "result")
                return self._change(run, state="done", stage="Done", share=1.0, finished=now(), **outcome)

    def list(self, storm_id: str | None = None) -> builtins.list[Run]:
        return [run for run in super().list() if storm_id in (None, run.storm_id)]

    def record(self, run_id: str) -> Record:
        """The record as it was when the run was created, with the corrections of that time."""
        run = self.get(run_id)
        return corrected(tables.read_channels(self.folder(run_id), run.channels, run.storm_name), run.corrections)

    def forecasts(
        self,
        run_id: str,
        model: str | None = None,
        horizon_s: float | None = None,
        quantity: str | None = None,
        columns: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """`Result.forecasts`, or part of it. Only the rows that are asked for are read."""
        path = self._file(run_id, "forecasts.parquet")
        return tables.read_table(path, columns, model=model, horizon_s=horizon_s, quantity=quantity)

    def modes(
        self,
        run_id: str,
        model: str | None = None,
        horizon_s: float | None = None,
        mode: str | None = None,
        columns: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        path = self._file(run_id, "modes.parquet")
        return tables.read_table(path, columns, model=model, horizon_s=horizon_s, mode=mode)

    def metrics(self, run_id: str) -> pd.DataFrame:
        """The scores of the summed current over the test interval, a row for each model and horizon."""
        return tables.read_table(self._file(run_id, "metrics.parquet"))

    def search(self, run_id: str) -> pd.DataFrame:
        return tables.read_table(self._file(run_id, "search.parquet"))

    def curves(self, run_id: str) -> pd.DataFrame:
        return tables.read_table(self._file(run_id, "curves.parquet"))

    def peaks(self, run_id: str) -> pd.DataFrame:
        """`Result.peaks`. Runs of gicast 0.1.0 have no such file."""
        name = "peaks.parquet"
        return tables.read_table(self._file(run_id, name)) if name in self.get(run_id).checksums else pd.DataFrame()

    def trained(self, run_id: str) -> Run:
        """A run whose models can forecast other readings."""
        if (run := self.get(run_id)).kind != "compare":
            raise GicastError(f"Run {run_id} trained no models. Name a run that did.")
        return run

    def weights(self, run_id: str) -> dict[str, dict[str, np.ndarray]]:
        return tables.read_weights(self._file(run_id, "weights.npz"))

    def check(self, run_id: str) -> None:
        """Raise if any of the run's files is damaged."""
        self.record(run_id)
        for name in self.get(run_id).checksums:
            self._file(run_id, name)

    def follow_rename(self, storm: Storm) -> None:
        """Keep the storm's name current, so that the command which repeats a run still finds its storm."""
        for listed in self.list(storm.id):
            with self._editing(), suppress(GicastError):
                self._change(self._read(self.folder(listed.id)), storm_name=storm.name)

    def _file(self, run_id: str, name: str) -> Path:
        run = self.get(run_id)
        if run.state != "done":
            raise GicastError(f"This run has no results: it is marked as {run.state}. {run.error}".strip())
        return tables.intact(self.folder(run_id) / "result" / name, run.checksums.get(name))


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # TensorFlow goes by one of two names
            versions[library] = metadata.version(library)
    return versions
