"""Stored batches. Each record's outcome is a file of its own, written when that record ends."""

import builtins
import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from engine.errors import GicastError
from engine.record import Provenance
from engine.settings import Protocol, UtcTime
from engine.workspace import Task, Workspace, disk
from engine.workspace.tasks import TaskShelf


class StopBatchError(GicastError):
    """A failure that is no fault of one record, and that every other record would meet too."""


class Outcome(BaseModel):
    """What became of one record: an `error`, or its scores and the checksums of the files that were written."""

    format: Literal[1] = 1
    name: str
    error: str = ""
    fingerprint: str = ""
    provenance: Provenance = "measured"
    start: UtcTime | None = None
    end: UtcTime | None = None
    run_id: str = ""
    notes: tuple[str, ...] = ()
    scores: list[dict[str, str | float | None]] = []
    files: dict[str, str] = {}


class Batch(Task):
    kind: Literal["compare", "forecast"]
    protocol: Protocol
    output: str
    names: tuple[str, ...]


class Batches(TaskShelf[Batch]):
    noun = "batch"
    model = Batch

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.path)
        self.path = workspace.path / "batches"
        self.trash = self.trash.with_name("batches")
        self.path.mkdir(exist_ok=True)

    def queue(self, batch: Batch, again: bool) -> None:
        """Store the batch. An earlier attempt's outcomes are kept, even from the trash, unless it starts `again`."""
        with disk.if_free(self.home, f"task-{batch.id}") as free, self._editing():
            if not free:
                raise GicastError(f"The same batch is already running, and writing to {batch.output}.")
            with suppress(GicastError):
                self._take_from_trash(batch.id)
            if again:
                shutil.rmtree(self.folder(batch.id) / "outcomes", ignore_errors=True)
            self._write(batch, self.folder(batch.id))

    def finish(self, batch_id: str) -> None:
        self._end(batch_id, state="done", stage="Done", share=1.0)

    def keep(self, batch_id: str, outcome: Outcome) -> None:
        with disk.lock(self.home, "edit"):
            self._active(batch_id)  # or this would bring back the folder of a batch that was deleted
            disk.write_text(self._outcome_file(batch_id, outcome.name), outcome.model_dump_json())

    def outcomes(self, batch_id: str, names: Sequence[str]) -> builtins.list[Outcome]:
        """Those of these records that have one. A damaged outcome counts as none, so its record is done again."""
        found = []
        for name in names:
            with suppress(FileNotFoundError, ValidationError):
                found.append(Outcome.model_validate_json(self._outcome_file(batch_id, name).read_bytes()))
        return found

    def _outcome_file(self, batch_id: str, name: str) -> Path:
        return self.folder(batch_id) / "outcomes" / f"{hashlib.sha256(name.encode()).hexdigest()[:24]}.json"
