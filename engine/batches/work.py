"""What `gicast compare` and `gicast forecast` do with one record, alone or in a batch."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

import pandas as pd

from engine.batches import outputs
from engine.batches.shelf import Batches
from engine.errors import GicastError
from engine.evaluation.plan import plan, plan_to_apply
from engine.evaluation.scores import BY_MODE, score
from engine.jobs import execute_run
from engine.jobs.process import TaskProcess
from engine.names import NETWORK_MODELS
from engine.progress import Progress, part
from engine.readers.files import File
from engine.record import Record
from engine.result import FORECAST_COLUMNS, with_origin
from engine.settings import RunSettings
from engine.spreading import spread
from engine.text import span
from engine.waiting import interruptibly
from engine.workspace import Workspace

POOLED_TABLES = ("metrics", "by_storm", "by_monitor", "records", "failed")


class Source(NamedTuple):
    text: str
    """A file or a stored storm, as the user named it."""
    load: Callable[[], Record]

    @property
    def name(self) -> str:
        """`A` for `A.csv` and `A.csv.gz`. A storm's name may hold anything, so it is made fit to be a file's."""
        path = Path(self.text)
        stem = File(path.name, path).stem
        name = stem if path.exists() or stem != path.name else self.text
        return "".join(c if c.isprintable() and c not in "/\\" else "_" for c in name).lstrip(".") or "record"


class Done(NamedTuple):
    scores: pd.DataFrame
    notes: tuple[str, ...]
    run_id: str = ""
    window_scores: pd.DataFrame = pd.DataFrame()


@dataclass(frozen=True)
class Comparing:
    """Trains and tests, and stores the storm and the run as the dashboard would."""

    kind: ClassVar[Literal["compare"]] = "compare"
    TABLES: ClassVar = ("metrics", "window_metrics", "forecasts", "mode_metrics", "mode_forecasts", "search", "curves")

    workspace: Workspace = field(repr=False)
    settings: RunSettings
    output: Path
    many: bool
    from_run: str | None = None
    """The run whose trained models are used, in place of training."""
    score_window: tuple[datetime, datetime] | None = None
    """Part of the test interval, to be scored by itself too."""
    process: TaskProcess | None = field(default=None, repr=False)
    """Where its runs are done, if not here."""

    @property
    def pooled_folder(self) -> Path:
        return self.output

    @property
    def heavy_steps(self) -> int:
        """How many cores one record keeps busy, before its grid search is spread too."""
        return max(1, sum(model in NETWORK_MODELS for model in self.settings.models))

    def files(self, name: str) -> list[Path]:
        return self._files_in(self.output / name if self.many else self.output)

    def earlier_files(self) -> list[Path]:
        """What earlier comparisons may have left in the folder, which is to hold one command's results only."""
        batches, output = Batches(self.workspace), self.output.resolve()
        earlier = [batch for batch in (*batches.list(), *batches.trashed()) if Path(batch.output).resolve() == output]
        names = {name for batch in earlier for name in batch.names}
        if outputs.is_result(listing := self.output / "records.csv"):  # also of a batch in another workspace
            with listing.open(errors="replace", newline="") as lines:
                names |= {row[0] for row in csv.reader(lines) if row}
        folders = [self.output, *(folder for folder in self.output.glob("*") if folder.name in names)]
        return [*pooled_files(self), *(file for folder in folders for file in self._files_in(folder))]

    def _files_in(self, folder: Path) -> list[Path]:
        return [*(folder / f"{table}.csv" for table in self.TABLES), folder / "run.json"]

    def do(self, source: Source, record: Record, progress: Progress) -> Done:
        workspace, runs = self.workspace, self.workspace.runs
        self._check(record)
        path = Path(source.text)
        if path.exists() and not path.is_dir():
            storm = workspace.storms.find_or_add(record, [path] if path.is_file() else [])  # a pipe is used up
        else:
            storm = workspace.storms.find(source.text)
        run = runs.create("apply" if self.from_run else "compare", storm, self.settings, source_run_id=self.from_run)
        run = execute_run(workspace, run.id, part(progress, 0, 0.98), self.process)

        progress("Writing", 0.98)
        scores, forecasts, modes = runs.metrics(run.id), runs.forecasts(run.id), runs.modes(run.id)
        in_window = pd.DataFrame()
        if self.score_window:
            start, end = self.score_window
            in_window = score(forecasts, start=start, end=end).assign(start=start, end=end)
        tables = scores, in_window, forecasts, score(modes, BY_MODE), modes, runs.search(run.id), runs.curves(run.id)
        *files, description = self.files(source.name)
        for table, file in zip(tables, files, strict=True):
            if len(table):
                outputs.write_table(with_origin(table, self.settings.protocol, run.provenance), file)
        with outputs.writing(description) as stream:
            stream.write(run.model_dump_json(indent=1).encode())
        return Done(scores, run.notes, run.id, in_window)

    def _check(self, record: Record) -> None:
        """Refuse before anything is stored."""
        if self.from_run:
            planned = plan_to_apply(record, self.settings, self.workspace.runs.weights(self.from_run))
        else:
            planned = plan(record, self.settings)
        if self.score_window:
            start, end = self.score_window
            if end <= planned.test_start or start > planned.test_end + timedelta(seconds=max(planned.horizons_s)):
                tested = span(planned.test_start, planned.test_end)
                raise GicastError(f"The window to score lies outside the test interval, which is {tested}.")


@dataclass(frozen=True)
class Forecasting:
    """Forecasts the whole record with no training, and stores neither storm nor run."""

    kind: ClassVar[Literal["forecast"]] = "forecast"
    heavy_steps: ClassVar = 1

    settings: RunSettings
    """Its last model forecasts, and is scored beside persistence."""
    output: Path

    @property
    def pooled_folder(self) -> Path:
        """Apart from the forecasts, any of which might be called metrics.csv."""
        return self.output / "scores"

    def files(self, name: str) -> list[Path]:
        return [self.output / f"{name}.csv"]

    def earlier_files(self) -> list[Path]:
        """Not the forecasts of other sources: each is named after its own, so a folder may gather them."""
        return pooled_files(self)

    def do(self, source: Source, record: Record, progress: Progress) -> Done:
        from engine.forecasting import forecast  # numba is slow to import, and a comparison may not need it

        model = self.settings.models[-1]
        [result] = interruptibly(lambda: spread([partial(forecast, record, model)], part(progress, 0, 0.9)))
        progress("Writing", 0.9)
        own = result.forecasts.loc[result.forecasts["model"] == model, FORECAST_COLUMNS]
        outputs.write_table(with_origin(own, "causal", record.gic.provenance), *self.files(source.name))
        return Done(score(result.forecasts), tuple(result.notes))


Work = Comparing | Forecasting


def pooled_files(work: Work) -> list[Path]:
    return [work.pooled_folder / f"{table}.csv" for table in POOLED_TABLES]
