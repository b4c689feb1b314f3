"""The life of a run or job: queued, running, and then done, failed or cancelled.

Whoever works on a task holds its lock. A task that is stored as running while its lock is free was interrupted, and
every reader sees that at once, with no timeout to wait for and nothing to write.
"""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pydantic import JsonValue

from engine.errors import GicastError, plain_message
from engine.workspace import disk
from engine.workspace.models import Job, Task, now
from engine.workspace.shelf import MissingError, Shelf

T = TypeVar("T", bound=Task)

MOST_ATTEMPTS = 3
RESERVE_BYTES = 32_768


class StoppedError(GicastError):
    """The task was cancelled, or someone else has taken it."""


class TaskShelf(Shelf[T]):
    def get(self, item_id: str) -> T:
        task = super().get(item_id)
        if task.state != "running":
            return task
        with disk.if_free(self.home, f"task-{item_id}") as abandoned:
            return _after_interruption(super().get(item_id)) if abandoned else task

    def list(self) -> builtins.list[T]:
        tasks = []
        for task in super().list():
            with suppress(GicastError):
                tasks.append(self.get(task.id) if task.active else task)
        return tasks

    @contextmanager
    def working_on(self, task_id: str) -> Iterator[T]:
        """Take a queued task. An exception marks it failed, with the cause; Ctrl-C marks it cancelled."""
        reserve = self.folder(task_id) / "reserve"
        with disk.lock(self.home, f"task-{task_id}"):
            with self._editing():
                task = _after_interruption(Shelf.get(self, task_id))
                if task.state != "queued":
                    raise StoppedError(f"This {self.noun} is no longer queued: it is marked as {task.state}.")
                reserve.write_bytes(bytes(RESERVE_BYTES))  # given back below, so that a full disk can be recorded
                task = self._change(task, state="running", stage="Starting", started=now(), attempts=task.attempts + 1)
            try:
                yield task
            except Exception as error:
                self.fail(task_id, plain_message(error))
                raise
            except KeyboardInterrupt:
                self._end(task_id, state="cancelled", stage="Cancelled")
                raise
            finally:
                reserve.unlink(missing_ok=True)

    def report(self, task_id: str, stage: str, share: float) -> None:
        """Store the progress. Lists read an active task afresh anyway, so they are not told to look again."""
        with disk.lock(self.home, "edit"):
            task, share = self._active(task_id), min(1.0, max(0.0, share))
            if (task.stage, task.share) != (stage, share):
                self._change(task, stage=stage, share=share)

    def requeue(self, task_id: str) -> None:
        """Hand a task back because the worker is stopping. That does not count as an attempt."""
        with self._editing(), suppress(StoppedError):
            task = self._active(task_id)
            self._change(task, state="queued", stage="Waiting", share=0.0, attempts=task.attempts - 1)

    def fail(self, task_id: str, cause: str) -> None:
        self._end(task_id, state="failed", stage="Failed", error=cause)

    def cancel(self, task_id: str) -> None:
        """Does nothing to a task that has already ended. Whoever works on it sees the new state, and stops."""
        if self.get(task_id).active:
            self._end(task_id, state="cancelled", stage="Cancelled")

    def delete(self, item_id: str) -> None:
        with suppress(GicastError, OSError):  # damaged, or the disk is full
            self.cancel(item_id)
        super().delete(item_id)

    def raise_if_cancelled(self, task_id: str) -> None:
        """For whoever works on the task. Deleting it cancels it too."""
        self._unless_stopped(task_id, lambda task: task.state != "cancelled")

    def _active(self, task_id: str) -> T:
        return self._unless_stopped(task_id, lambda task: task.active)

    def _unless_stopped(self, task_id: str, goes_on: Callable[[T], bool]) -> T:
        with suppress(MissingError):
            if goes_on(task := Shelf.get(self, task_id)):
                return task
        raise StoppedError(f"The {self.noun} was cancelled.")

    def _end(self, task_id: str, **changes: Any) -> None:
        (self.folder(task_id) / "reserve").unlink(missing_ok=True)
        with self._editing(), suppress(StoppedError):
            self._change(self._active(task_id), finished=now(), **changes)


def _after_interruption(task: T) -> T:
    if task.state != "running":
        return task
    if task.background and task.attempts < MOST_ATTEMPTS:
        return task.model_copy(update={"state": "queued", "stage": "Interrupted, and queued again", "share": 0.0})
    cause = f"Interrupted at the stage '{task.stage}': its process was killed, or the machine stopped. Run it again."
    return task.model_copy(update={"state": "failed", "stage": "Failed", "error": cause})


class Jobs(TaskShelf[Job]):
    noun = "job"
    model = Job

    def create(self, kind: str, arguments: dict[str, JsonValue]) -> Job:
        with disk.staging(self.home) as staged, self._editing():
            return self._publish(Job(kind=kind, arguments=arguments, background=True), staged)

    def finish(self, job_id: str, result: JsonValue) -> None:
        self._end(job_id, state="done", stage="Done", share=1.0, result=result)
