"""Gunicorn, with gicast's worker as one more process that its master keeps alive."""

import gc
import logging
import signal
import socket
import subprocess
import time
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from engine.jobs import process
from engine.workspace import Workspace

log = logging.getLogger("gicast")

THREADS = 4
RESTART_PAUSE_S = 3
STOP_WITHIN_S = 5


class Application(BaseApplication):
    def __init__(self, workspace: Workspace, listener: socket.socket, web_processes: int) -> None:
        self.workspace = workspace
        self.settings = {
            "bind": f"fd://{listener.detach()}",
            "workers": web_processes,
            "worker_class": "gthread",
            "threads": THREADS,
            "preload_app": True,  # import once, and share the memory
            "timeout": 120,
            "keepalive": 75,  # the default of 2 s would close a connection just as the next poll is sent on it
            "graceful_timeout": STOP_WITHIN_S,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.settings.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        gc.disable()  # imports leave little to collect, and looking for it is a fifth of their time
        from dashboard.wsgi import create_wsgi_app

        app = create_wsgi_app(self.workspace)
        gc.freeze()  # or each web process's collector would touch, and so copy, every page that they share
        gc.enable()
        return app


class Master(Arbiter):
    def __init__(self, application: Application) -> None:
        self.workspace = application.workspace
        self.outlives_terminal = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # as under nohup
        self._start_worker()  # first, so that it is at work while the dashboard is imported
        super().__init__(application)

    def manage_workers(self) -> None:
        """Gunicorn calls this every second, and whenever a child has ended."""
        super().manage_workers()
        if self.job_worker.poll() is not None and time.monotonic() > self.job_worker_started + RESTART_PAUSE_S:
            log.warning("The worker has ended. Starting another")
            self._start_worker()

    def handle_hup(self) -> None:
        """Stop when the terminal closes, as other programs do."""
        if not self.outlives_terminal:
            self.handle_term()

    def stop(self, graceful: bool = True) -> None:
        self.job_worker.terminate()
        super().stop(graceful)
        try:
            self.job_worker.wait(STOP_WITHIN_S)
        except subprocess.TimeoutExpired:
            self.job_worker.kill()

    def _start_worker(self) -> None:
        self.job_worker = process.spawn("engine.jobs.worker", self.workspace.path)
        self.job_worker_started = time.monotonic()
