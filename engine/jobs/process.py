"""Tasks in a process of their own. TensorFlow hangs after a fork, and only the end of a process stops a training at
once and gives all its memory back."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from engine.errors import GicastError, plain_message
from engine.progress import Progress
from engine.waiting import POLL_S
from engine.workspace import MissingError, Task, Workspace

log = logging.getLogger("gicast")


def start_logging() -> None:
    """In gunicorn's format, with which it shares standard error."""
    handler = logging.StreamHandler()
    handler.addFilter(_on_one_line)
    form = "%(asctime)s [%(process)d] [%(levelname)s] %(message)s"
    logging.basicConfig(format=form, datefmt="[%Y-%m-%d %H:%M:%S %z]", handlers=[handler])
    log.setLevel(logging.INFO)


def _on_one_line(record: logging.LogRecord) -> bool:
    """On a full disk, the cache would log a traceback for everything that it cannot keep."""
    if record.levelno <= logging.WARNING and record.exc_info and isinstance(error := record.exc_info[1], OSError):
        record.msg, record.args, record.exc_info = f"{record.getMessage()}. {plain_message(error)}", (), None
    return True


def spawn(module: str, *arguments: str | Path, stdin: int = subprocess.DEVNULL) -> subprocess.Popen:
    """Run a module that calls `die_with_parent`. It leads a process group, so that one signal ends all that it starts.

    -P keeps the files of the current folder from being imported.
    """
    environment = {**os.environ, "GICAST_PARENT": str(os.getpid())}
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdin=stdin, bufsize=0, process_group=0)


def die_with_parent(by: signal.Signals) -> None:
    """A parent that is killed outright cannot stop its children, so they watch for its end themselves."""
    parent = int(os.environ.pop("GICAST_PARENT"))

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.killpg(0, by)

    threading.Thread(target=watch, daemon=True).start()


class TaskProcess:
    """Does tasks that this process has taken. It lasts until `end`, so that many can share its slow imports."""

    def __init__(self, workspace: Workspace, niceness: int = 0) -> None:
        self.workspace, self.niceness = workspace, niceness
        self._child: subprocess.Popen | None = None

    def doing(self, task_id: str) -> Iterator[Task]:
        """Start the task, and give its stored state again and again until it, or the process, has ended."""
        child = self._child
        if child and child.stdin and child.poll() is None:
            child.stdin.write(f"{task_id}\n".encode())
        else:
            self.end()
            child = self._child = spawn("engine.jobs.child", self.workspace.path, task_id, stdin=subprocess.PIPE)
            os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + self.niceness)
        shelf = self.workspace.shelf_of(task_id)
        with suppress(MissingError):
            while child.poll() is None and (task := shelf.get(task_id)).active:
                yield task
                time.sleep(POLL_S)

    def perform(self, task_id: str, progress: Progress) -> None:
        """Wait for the task. Unless it gets done, the process is ended and the cause is raised."""
        shelf = self.workspace.shelf_of(task_id)
        try:
            for task in self.doing(task_id):
                progress(task.stage, task.share)
            shelf.raise_if_cancelled(task_id)
            if (task := shelf.get(task_id)).state != "done":
                raise GicastError(task.error or cause_of_end(self.end()))
        except BaseException:
            self.end()
            raise

    def end(self) -> int:
        """Kill the process and all that it started, and give its exit status."""
        child, self._child = self._child, None
        if child is None:
            return 0
        with child, suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        return child.returncode


def cause_of_end(returncode: int) -> str:
    if returncode == -signal.SIGKILL:
        return "Its process was killed, most often because memory ran out. Run it again, or use a shorter record."
    how = signal.strsignal(-returncode) if returncode < 0 else f"exit status {returncode}"
    return f"Its process ended early ({how}). The log has the details."
