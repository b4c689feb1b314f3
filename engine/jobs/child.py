"""What a `TaskProcess` runs: the task that is its argument, and then each that standard input names."""

import itertools
import signal
import sys

from engine.collecting import collect_seldom
from engine.errors import GicastError, plain_message
from engine.jobs.execute import perform
from engine.jobs.process import die_with_parent, log, start_logging
from engine.workspace import Workspace


def main(home: str, first_id: str) -> None:
    die_with_parent(signal.SIGKILL)
    start_logging()
    collect_seldom()
    workspace = Workspace.open(home)
    for task_id in itertools.chain([first_id], map(str.strip, sys.stdin)):
        shelf = workspace.shelf_of(task_id)
        try:
            perform(workspace, shelf.get(task_id))
        except Exception as error:
            if not isinstance(error, GicastError | OSError | MemoryError):
                log.exception("The %s %s met a fault in gicast", shelf.noun, task_id)
            shelf.fail(task_id, plain_message(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
