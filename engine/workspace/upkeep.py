"""Looking after a workspace for years: bounding what grows, emptying the trash, checking and backing up."""

import os
import shutil
import tarfile
import time
from contextlib import suppress
from pathlib import Path

from engine.errors import GicastError
from engine.progress import Progress, silent
from engine.workspace import disk
from engine.workspace.workspace import Workspace
from engine.writing import replacing

LARGEST_CACHE_BYTES = 2 * 2**30
DAY_S = 86400
NOT_WORTH_KEEPING = ("cache", "jobs", "locks", "staging", "uploads")


def tidy(workspace: Workspace, largest_cache_bytes: int = LARGEST_CACHE_BYTES) -> None:
    """Remove the uploads, jobs and locks that are a day old, and the oldest part of a full cache."""
    waiting = {job.id for job in workspace.jobs.list() if job.active}
    for folder in _a_day_old(workspace, "uploads/*", "jobs/*"):
        if folder.name not in waiting:
            shutil.rmtree(folder, ignore_errors=True)
    for path in _a_day_old(workspace, "locks/task-*", "locks/staging-*", "locks/output-*"):
        with disk.if_free(workspace.path, path.name) as unused:
            if unused:
                path.unlink()
    cached = []
    for parent, _, names in os.walk(workspace.cache):
        for name in names:
            with suppress(FileNotFoundError):
                status = Path(parent, name).stat()
                cached.append((max(status.st_atime, status.st_mtime), status.st_size, Path(parent, name)))
    room = largest_cache_bytes
    for _, size, path in sorted(cached, reverse=True):
        room -= size
        if room < 0:
            path.unlink(missing_ok=True)


def _a_day_old(workspace: Workspace, *patterns: str) -> list[Path]:
    old = []
    for path in (path for pattern in patterns for path in workspace.path.glob(pattern)):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > DAY_S:
                old.append(path)
    return old


def remove_queue(workspace: Workspace) -> None:
    for path in workspace.path.glob(f"{workspace.queue_file.name}*"):
        path.unlink(missing_ok=True)


def empty_trash(workspace: Workspace) -> int:
    """Delete for good, and say how many items that was."""
    folders = [*(workspace.path / "trash").glob("*/*")]
    for folder in folders:
        with disk.lock(workspace.path, "edit"), suppress(FileNotFoundError):  # one by one, so that nobody waits long
            shutil.rmtree(folder)
    return len(folders)


def faults(workspace: Workspace, progress: Progress = silent) -> list[tuple[str, str]]:
    """The id of each damaged storm and run, and what is wrong with it."""
    items = [(shelf, item_id) for shelf in (workspace.storms, workspace.runs) for item_id in shelf.ids()]
    found = []
    for number, (shelf, item_id) in enumerate(items):
        progress(f"Checking the {shelf.noun}s", number / len(items))
        try:
            shelf.check(item_id)
        except GicastError as error:
            found.append((item_id, str(error)))
    return found


def back_up(workspace: Workspace, archive: Path) -> None:
    """Write the workspace as it is at one moment to a tar file, while the server goes on.

    Stored files are replaced and never changed in place, so hard links made under the lock are a snapshot.
    """
    if archive.resolve().is_relative_to(workspace.path.resolve()):
        raise GicastError("A backup inside the workspace would be lost with it. Choose another folder.")

    def left_out(parent: str, names: list[str]) -> list[str]:
        passing = (*NOT_WORTH_KEEPING, workspace.queue_file.name) if Path(parent) == workspace.path else ()
        return [name for name in names if name.startswith(passing) or name.endswith(".partial") or name == "reserve"]

    with workspace.staging() as snapshot:
        with disk.lock(workspace.path, "edit"):
            shutil.copytree(workspace.path, snapshot, ignore=left_out, copy_function=os.link, dirs_exist_ok=True)
        with replacing(archive) as file, tarfile.open(fileobj=file, mode="w|") as tar:
            tar.add(snapshot, arcname=".")
