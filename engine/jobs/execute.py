"""Doing one task, for the worker and the command line alike."""

import pkgutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from engine.errors import GicastError
from engine.jobs.kinds import JOBS, RUNS
from engine.jobs.process import TaskProcess
from engine.progress import Progress, part, silent
from engine.waiting import interruptibly
from engine.workspace import Job, Run, Workspace
from engine.workspace.tasks import TaskShelf

HEARTBEAT_S = 0.5


def execute_run(
    workspace: Workspace, run_id: str, progress: Progress = silent, process: TaskProcess | None = None
) -> Run:
    """Do a queued run now, here or in `process`, and return it when done. A failure is stored with it, and raised."""
    runs = workspace.runs
    with runs.working_on(run_id) as run:
        if process is None:
            interruptibly(partial(perform, workspace, run, progress), partial(runs.raise_if_cancelled, run_id))
        else:
            process.perform(run_id, progress)
    return runs.get(run_id)


def perform(workspace: Workspace, task: Run | Job, progress: Progress = silent) -> None:
    """Do a task that this process, or its parent, has taken."""
    with _heartbeat(workspace.shelf_of(task.id), task.id, progress) as progress:
        if isinstance(task, Job):
            result = pkgutil.resolve_name(JOBS[task.kind][0])(workspace, progress, **task.arguments)
            workspace.jobs.finish(task.id, result)
        else:
            result = pkgutil.resolve_name(RUNS[task.kind])(workspace, task, part(progress, 0, 0.98))
            progress("Saving", 0.98)
            workspace.runs.save(task.id, result)


@contextmanager
def _heartbeat(shelf: TaskShelf, task_id: str, watcher: Progress) -> Iterator[Progress]:
    """A progress that a thread stores twice a second, and that raises in the work once the task is cancelled."""
    latest = ("Starting", 0.0)
    refusal: GicastError | None = None
    ended = threading.Event()

    def progress(stage: str, share: float) -> None:
        nonlocal latest
        if refusal:
            raise refusal
        latest = (stage, float(share))
        watcher(stage, share)

    def beat() -> None:
        nonlocal refusal
        while not (refusal or ended.wait(HEARTBEAT_S)):
            try:
                shelf.report(task_id, *latest)
            except GicastError as error:
                refusal = error
            except OSError:  # a full disk may have room again by the time that there is something to save
                continue

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        ended.set()
        thread.join()
