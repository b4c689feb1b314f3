"""A real `gicast serve` on a free loopback port, for tests and benchmarks."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from engine.workspace import Workspace

GICAST = [sys.executable, "-m", "gicast"]
PATIENCE_S = 180


def wait_for(condition, what="the condition", timeout_s=PATIENCE_S):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout_s} s for {what}"
        time.sleep(0.05)
    return value


def chromium_path():
    """None if there is none on PATH, which makes Playwright use its own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def deployment_block(language):
    """The code block of docs/deployment.md that is in this language."""
    manual = Path(__file__).parents[1] / "docs" / "deployment.md"
    return re.search(rf"```{language}\n(.*?)```", manual.read_text(), re.DOTALL)[1]


def deployment_settings(home):
    return dict(line.split("=") for line in deployment_block("ini").splitlines()) | {"GICAST_HOME": str(home)}


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Server:
    """Use it in a `with`. `url` has no closing slash, and keywords are environment variables."""

    def __init__(self, home, command=(*GICAST, "serve"), **environment):
        self.workspace = Workspace.open(home)
        self.command = command
        self.log_file = self.workspace.path.with_suffix(".log")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GICAST_")}
        defaults = {"GICAST_HOME": str(home), "GICAST_EXAMPLES": "none", "PORT": "0"}
        self.environment = inherited | defaults | environment

    def __enter__(self):
        with self.log_file.open("w") as log:
            self.process = psutil.Popen(
                self.command, env=self.environment, cwd=self.log_file.parent, stdout=log, stderr=subprocess.STDOUT
            )
        try:
            self.url = wait_for(self._address, "the server's address").rstrip("/")
            requests.get(f"{self.url}/healthz", timeout=PATIENCE_S).raise_for_status()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *error):
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            self.process.terminate()
            self.process.wait(30)
        self.kill()

    @property
    def log(self):
        return self.log_file.read_text()

    def health(self):
        return requests.get(f"{self.url}/healthz", timeout=PATIENCE_S).json()

    def finished(self, task_id):
        """Wait for a run or job to end, and return it."""
        shelf = self.workspace.shelf_of(task_id)
        wait_for(lambda: not shelf.get(task_id).active, f"the end of {task_id}")
        return shelf.get(task_id)

    def processes(self):
        return [] if is_gone(self.process) else [self.process, *self.process.children(recursive=True)]

    def running(self, word):
        """The server's processes that have this word in their command: a module, or the id of a task."""
        found = []
        for process in self.processes()[1:]:
            with suppress(psutil.NoSuchProcess):
                if word in process.cmdline():
                    found.append(process)
        return found

    def kill(self):
        """End every process at once, as a power cut would."""
        processes = self.processes()
        for action in (psutil.Process.suspend, psutil.Process.kill):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    action(process)
        wait_for(lambda: all(map(is_gone, processes)), "the processes to end")
        self.process.poll()

    def _address(self):
        assert self.process.poll() is None, f"The server ended:\n{self.log}"
        found = re.search(r"http://127\.0\.0\.1:\d+\S*", self.log)
        return found and found[0]
