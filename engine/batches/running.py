"""Running a batch: going on past a bad record, and resuming where an earlier attempt stopped."""

import hashlib
import math
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from importlib import metadata, util
from pathlib import Path
from typing import NamedTuple

from engine.batches import outputs
from engine.batches.pooling import failures, pooled, record_scores
from engine.batches.shelf import Batch, Batches, Outcome, StopBatchError
from engine.batches.work import Comparing, Done, Source, Work, pooled_files
from engine.errors import GicastError, plain_message
from engine.jobs.process import TaskProcess
from engine.pretrained.card import model_folder, read_card
from engine.progress import Progress
from engine.record import Record
from engine.result import with_origin
from engine.spreading import Runner, using
from engine.waiting import POLL_S
from engine.workspace import Workspace, disk
from engine.writing import refuse_overwrite

# A training uses every core by itself, and a forecast about one. Each record in hand takes memory.
MOST_LOCAL_FORECASTS = 4
STOP_WITHIN_S = 0.7


class Finished(NamedTuple):
    batch: Batch
    outcomes: list[Outcome]
    resumed: int
    """How many records an earlier attempt had already done."""
    notes: list[str]
    """On earlier results in the output folder."""


def run_one(work: Work, source: Source, scheduler: str | None, progress: Progress) -> tuple[Record, Done]:
    """One record, which makes no batch. Its failure is raised, and leaves the earlier results as they were."""
    _check_outputs(work, [source], [])
    with _sole_writer(work), _workers(work, 1, scheduler) as (cluster, _), using(cluster):
        in_the_way = _in_the_way(work, [source])
        superseded = outputs.supersede(in_the_way)
        try:
            record = source.load()
            done = work.do(source, record, progress)
        except BaseException:
            if not any(map(outputs.is_result, in_the_way)):  # or old and new would mix
                for file in superseded:
                    file.replace(file.with_suffix(""))
            raise
    return record, done._replace(notes=(*done.notes, *outputs.notes(superseded)))


def run_batch(
    workspace: Workspace, work: Work, sources: Sequence[Source], scheduler: str | None, again: bool, progress: Progress
) -> Finished:
    """Do every record that is not done yet, and write the pooled tables.

    A batch is known by its command, settings and output folder. A record counts as done if its readings and the files
    written for it are as they were, so sources can be added, mended or dropped between attempts.
    """
    _check_outputs(work, sources, pooled_files(work))
    batches = Batches(workspace)
    batch = Batch(
        id=_identity(work),
        kind=work.kind,
        protocol=work.settings.protocol,
        output=str(work.output),
        names=tuple(source.name for source in sources),
    )
    with _sole_writer(work), _workers(work, len(sources), scheduler) as (cluster, at_once):
        in_the_way = _in_the_way(work, sources)
        batches.queue(batch, again)
        with batches.working_on(batch.id), _apart(work, cluster) as work:
            superseded = outputs.supersede(in_the_way)
            attempt = _Attempt(batches, batch, work, cluster, progress)
            outcomes = attempt.run(sources, at_once)
            scores = record_scores(outcomes)
            tables = pooled(scores), pooled(scores, "storm"), pooled(scores, "monitor"), scores
            for table, file in zip([*tables, failures(outcomes)], pooled_files(work), strict=True):
                outputs.write_table(with_origin(table, batch.protocol), file)
            batches.finish(batch.id)
    resumed = sum(outcome is attempt.earlier.get(outcome.name) for outcome in outcomes)
    written = {file for name in batch.names for file in work.files(name)}
    others = set(work.output.glob("*.csv")) - written if work.kind == "forecast" else ()
    return Finished(batch, outcomes, resumed, outputs.notes(superseded, others))


class _Attempt:
    def __init__(self, batches: Batches, batch: Batch, work: Work, cluster: Runner | None, progress: Progress) -> None:
        self.batches, self.batch, self.work, self.cluster, self.progress = batches, batch, work, cluster, progress
        self.earlier = {outcome.name: outcome for outcome in batches.outcomes(batch.id, batch.names)}
        self.shares = dict.fromkeys(batch.names, 0.0)
        self.stopping = threading.Event()

    def run(self, sources: Sequence[Source], at_once: int) -> list[Outcome]:
        pool = ThreadPoolExecutor(at_once)
        futures = [pool.submit(self._outcome, source) for source in sources]
        left, total = set(futures), len(futures)
        try:
            while left:
                ended, left = wait(left, 4 * POLL_S, FIRST_COMPLETED)
                self.shares |= {future.result().name: 1 for future in ended}
                count = total - len(left)
                self.batches.report(self.batch.id, f"{count} of {total} records", count / total)  # raises if cancelled
        finally:
            self.stopping.set()
            pool.shutdown(wait=False, cancel_futures=True)
            wait([future for future in left if future.running()], STOP_WITHIN_S)
        return [future.result() for future in futures]

    def _outcome(self, source: Source) -> Outcome:
        name, files = source.name, self.work.files(source.name)

        def progress(stage: str, share: float) -> None:
            if self.stopping.is_set():
                raise KeyboardInterrupt  # only the main thread gets the real one, and the run must be marked cancelled
            self.shares[name] = share
            self.progress(f"{name}: {stage}", sum(self.shares.values()) / len(self.shares))

        try:
            progress("Reading", 0)
            record, earlier = source.load(), self.earlier.get(name)
            if earlier and earlier.fingerprint == record.fingerprint and outputs.reinstate(files, earlier.files):
                return earlier
            with using(self.cluster):
                done = self.work.do(source, record, progress)
            outcome = Outcome(
                name=name,
                fingerprint=record.fingerprint,
                provenance=record.gic.provenance,
                start=record.gic.readings.index[0],
                end=record.gic.readings.index[-1],
                run_id=done.run_id,
                notes=done.notes,
                scores=done.scores.to_dict("records"),
                files=outputs.checksums(files),
            )
        except StopBatchError:
            raise
        except Exception as error:
            outcome = Outcome(name=name, error=plain_message(error))
        self.batches.keep(self.batch.id, outcome)
        return outcome


def _identity(work: Work) -> str:
    weights = read_card(model_folder()).weights_sha256 if "pretrained" in work.settings.models else ""
    return hashlib.sha256(f"{metadata.version('gicast')} {work!r} {weights}".encode()).hexdigest()[:12]


def _check_outputs(work: Work, sources: Sequence[Source], others: Sequence[Path]) -> None:
    """Before any work, so that an hour's training does not end in a refusal."""
    files = [file for source in sources for file in work.files(source.name)]
    folders = {file.parent for file in [*files, *others]}
    refuse_overwrite([source.text for source in sources], [*files, *others, *folders])
    for folder in folders:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir():
            raise GicastError(f"{nearest} is a file. Name a folder for the output.")
        if not os.access(nearest, os.W_OK):
            raise GicastError(f"Cannot write in {nearest}. Name another folder for the output.")


def _in_the_way(work: Work, sources: Sequence[Source]) -> list[Path]:
    """Where earlier results would pass for this command's. One that is itself a source stays."""
    read = {Path(source.text).resolve() for source in sources}
    files = [*work.earlier_files(), *(file for source in sources for file in work.files(source.name))]
    return [file for file in files if file.resolve() not in read]


@contextmanager
def _sole_writer(work: Work) -> Iterator[None]:
    """Two comparisons at once would mix their files. Forecasts have one name each."""
    if not isinstance(work, Comparing):
        yield
        return
    folder = hashlib.sha256(os.fsencode(work.output.resolve())).hexdigest()[:12]
    with disk.if_free(work.workspace.path, f"output-{folder}") as free:
        if not free:
            raise GicastError(f"Another comparison is already running, and writing to {work.output}.")
        yield


@contextmanager
def _apart(work: Work, cluster: Runner | None) -> Iterator[Work]:
    """With its local runs in another process, so that the batch goes on if one is cancelled or runs out of memory."""
    if cluster or not isinstance(work, Comparing):
        yield work
        return
    process = TaskProcess(work.workspace)
    try:
        yield replace(work, process=process)
    finally:
        process.end()


@contextmanager
def _workers(work: Work, records: int, scheduler: str | None) -> Iterator[tuple[Runner | None, int]]:
    """The cluster, if there is one, and how many records to have in hand at once."""
    if not scheduler:
        yield None, min(os.cpu_count() or 1, MOST_LOCAL_FORECASTS) if work.kind == "forecast" else 1
        return
    if not util.find_spec("distributed"):
        raise GicastError("--scheduler needs Dask. Install gicast with its extra: pip install '.[cluster]'.")
    from engine.batches.cluster import Cluster, connected

    with connected(scheduler) as client:
        cores = sum(client.nthreads().values())
        # Each fit is sent its own copy of the training data, which pays only where cores would otherwise stand idle.
        # Two more records than the cores can take are being read or written meanwhile.
        yield Cluster(client, spreads_fits=records * work.heavy_steps < cores), math.ceil(cores / work.heavy_steps) + 2
