"""The worker: it takes tasks from the queue, watches the process of each, and keeps the workspace tidy."""

import logging
import signal
import sqlite3
import sys
import threading
import time
from contextlib import suppress

from engine.errors import GicastError, plain_message
from engine.jobs import process
from engine.jobs.kinds import Lane, lane_of
from engine.jobs.queue import active, open_lane
from engine.workspace import Job, MissingError, Run, Workspace, disk, upkeep
from engine.workspace.tasks import StoppedError, TaskShelf

log = logging.getLogger("gicast")

AT_ONCE: dict[Lane, int] = {"long": 1, "short": 2}
NICENESS: dict[Lane, int] = {"long": 10, "short": 5}
# After a start, the web processes and the first browser need the processor more than a training does.
TRAININGS_WAIT_S = 3
POLL_S = 0.2
ROUND_S = 2
TIDY_EVERY_S = 60


class Worker:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.stopping = threading.Event()
        self.trainings_from = time.monotonic() + TRAININGS_WAIT_S

    def run(self) -> None:
        """Work until a signal to stop. A second worker on the same workspace stands by until the first has gone."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), disk.lock(self.workspace.path, "worker"):
            self.workspace.heartbeat.touch()
            upkeep.remove_queue(self.workspace)  # it may be damaged, and the first round fills it again
            lanes = {lane: open_lane(self.workspace, lane, self._work_on) for lane in AT_ONCE}
            consumers = [
                lanes[lane].huey.create_consumer(workers=count, periodic=False, max_delay=POLL_S, scheduler_interval=60)
                for lane, count in AT_ONCE.items()
            ]
            for consumer in consumers:
                consumer.start()
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # each consumer took these for itself
                signal.signal(number, signal.default_int_handler)
            logging.getLogger("huey.consumer").setLevel(logging.CRITICAL)  # or each poll of a broken queue is logged
            log.info("The worker is ready")
            try:
                self._do_rounds(lanes)
            finally:
                self.stopping.set()
                for consumer in consumers:
                    consumer.stop(graceful=True)

    def _do_rounds(self, lanes: dict) -> None:
        tidied = -float("inf")
        while True:
            self.workspace.heartbeat.touch()
            self._refill(lanes)
            disk.sweep_staging(self.workspace.path)
            if time.monotonic() - tidied > TIDY_EVERY_S:
                upkeep.tidy(self.workspace)
                tidied = time.monotonic()
            time.sleep(ROUND_S)

    def _refill(self, lanes: dict) -> None:
        """Queue the waiting tasks that huey does not hold. A broken queue ends the worker, whose successor mends it."""
        tasks = active(self.workspace)
        try:
            pending = {entry.args[0] for lane in lanes.values() for entry in lane.huey.pending()}
            for task in tasks:
                if task.state == "queued" and task.id not in pending:
                    lanes[lane_of(task)](task.id)
        except sqlite3.Error:
            if all(task.state != "running" for task in tasks):
                raise

    def _work_on(self, task_id: str) -> None:
        shelf = self.workspace.shelf_of(task_id)
        try:
            pause_s = self.trainings_from - time.monotonic() if lane_of(shelf.get(task_id)) == "long" else 0
            if self.stopping.wait(pause_s) or shelf.get(task_id).state != "queued":
                return
            with shelf.working_on(task_id) as task:
                log.info("Started %s %s (%s)", shelf.noun, task_id, task.kind)
                self._supervise(shelf, task)
            task = shelf.get(task_id)
            log.info("Left %s %s: %s", shelf.noun, task_id, f"{task.state}. {task.error}".rstrip())
        except (StoppedError, MissingError):
            pass
        except (GicastError, OSError) as error:
            log.warning("Cannot work on %s %s. %s", shelf.noun, task_id, plain_message(error))

    def _supervise(self, shelf: TaskShelf, task: Run | Job) -> None:
        child = process.TaskProcess(self.workspace, NICENESS[lane_of(task)])
        try:
            for _ in child.doing(task.id):
                if self.stopping.wait(POLL_S):
                    break
        finally:
            returncode = child.end()
        # A service manager sends SIGTERM to every process at once, so the child may go before the worker hears of it.
        if self.stopping.wait(1 if returncode == -signal.SIGTERM else 0):
            shelf.requeue(task.id)
        else:
            shelf.fail(task.id, process.cause_of_end(returncode))  # which does nothing if the task has ended


def main(home: str) -> None:
    process.die_with_parent(signal.SIGTERM)
    process.start_logging()
    try:
        Worker(Workspace.open(home)).run()
    except (GicastError, OSError, sqlite3.Error) as error:
        log.error("The worker cannot go on. %s", error)
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
