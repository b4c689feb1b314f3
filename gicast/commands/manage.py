"""Commands that look after the workspace."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from engine.batches.shelf import Batch, Batches
from engine.errors import GicastError
from engine.record import LABELS
from engine.workspace import Run, Storm, Workspace, upkeep
from gicast.commands.console import note, print_table, progress_bar

StormName = Annotated[str, typer.Argument(help="A stored storm's name or id.")]
Which = Annotated[str, typer.Argument(metavar="NAME_OR_ID", help="A storm's name, or the id of a storm, run or batch.")]


def list_(trash: Annotated[bool, typer.Option("--trash", help="List what was deleted instead.")] = False) -> None:
    """List the stored storms, runs and batches, newest first.

    Examples:
      gicast list
      gicast list --trash
    """
    workspace = Workspace.open()
    storms = workspace.storms.trashed() if trash else workspace.storms.list()
    runs = workspace.runs.trashed() if trash else workspace.runs.list()
    batches = Batches(workspace).trashed() if trash else Batches(workspace).list()
    if storms:
        print_table(_storm_table(storms), "Storms")
    if runs:
        print_table(_run_table(runs), "Runs")
    if batches:
        print_table(_batch_table(batches), "Batches")
    if not (storms or runs or batches):
        note("The trash is empty." if trash else f"Nothing is stored in {workspace.path} yet. Try `gicast import`.")
    if not trash and len(workspace.storms.ids()) + len(workspace.runs.ids()) > len(storms) + len(runs):
        note("Some storms or runs cannot be read. `gicast check` names them.")


def rename(storm: StormName, name: Annotated[str, typer.Argument(help="Its new name.")]) -> None:
    """Rename a stored storm.

    Examples:
      gicast rename 2015E01_10184 "St Patrick's Day 2015"
    """
    storms = Workspace.open().storms
    note(f"It is now called {storms.rename(storms.find(storm).id, name).name}.")


def delete(which: Which) -> None:
    """Move a storm, run or batch to the trash. One that is under way is cancelled.

    The runs of a storm or batch stay, and so do the files in a batch's output folder.

    Examples:
      gicast delete "St Patrick's Day 2015"
      gicast delete 3fa85f64c2d1
    """
    workspace = Workspace.open()
    shelf = next((each for each in (workspace.runs, Batches(workspace)) if which in each.ids()), workspace.storms)
    item_id = which if which in shelf.ids() else workspace.storms.find(which).id
    shelf.delete(item_id)
    note(f"The {shelf.noun} is in the trash. `gicast restore {item_id}` brings it back.")


def restore(which: Which) -> None:
    """Bring a storm, run or batch back from the trash.

    Examples:
      gicast list --trash
      gicast restore 3fa85f64c2d1
    """
    workspace = Workspace.open()
    if storm := next((each for each in workspace.storms.trashed() if which in (each.id, each.name)), None):
        note(f"Restored the storm {workspace.storms.restore(storm.id).name}.")
    elif any(run.id == which for run in workspace.runs.trashed()):
        note(f"Restored the run on {workspace.runs.restore(which).storm_name}.")
    elif any(batch.id == which for batch in Batches(workspace).trashed()):
        note(f"Restored the batch that wrote to {Batches(workspace).restore(which).output}.")
    else:
        raise GicastError(f"The trash holds nothing called {which!r}. `gicast list --trash` shows what it holds.")


def empty_trash() -> None:
    """Delete everything in the trash for good. Nothing else ever empties it.

    Examples:
      gicast list --trash
      gicast empty-trash
    """
    note(f"Items deleted for good: {upkeep.empty_trash(Workspace.open())}.")


def check() -> None:
    """Check every storm and run against its checksums. Fails if any is damaged.

    Examples:
      gicast check
      GICAST_HOME=/srv/restored gicast check
    """
    workspace = Workspace.open()
    with progress_bar() as progress:
        faults = upkeep.faults(workspace, progress)
    if faults:
        raise GicastError("\n".join(f"{item_id}: {fault}" for item_id, fault in faults))
    print(f"Nothing is damaged. Storms: {len(workspace.storms.ids())}. Runs: {len(workspace.runs.ids())}.")


def backup(archive: Annotated[Path, typer.Argument(help="The tar file to write.")]) -> None:
    """Write the workspace, as it is at this moment, to one tar file. The server need not be stopped.

    Examples:
      gicast backup /backups/gicast.tar
      mkdir /srv/restored && tar -xf /backups/gicast.tar -C /srv/restored
    """
    workspace = Workspace.open()
    if not (workspace.storms.ids() or workspace.runs.ids()):  # or a wrong GICAST_HOME would replace a good backup
        raise GicastError(f"{workspace.path} holds no storms or runs to back up. Check GICAST_HOME.")
    upkeep.back_up(workspace, archive)
    note(f"Wrote {archive}. Storms: {len(workspace.storms.ids())}. Runs: {len(workspace.runs.ids())}.")


def _storm_table(storms: Sequence[Storm]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "id": storm.id,
            "name": storm.name,
            "from (UTC)": storm.start,
            "to (UTC)": storm.end,
            "channels": ", ".join(LABELS[name] for name in storm.channels),
            "provenance": storm.provenance,
        }
        for storm in storms
    )


def _run_table(runs: Sequence[Run]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "id": run.id,
            "storm": run.storm_name,
            "kind": run.kind,
            "protocol": run.settings.protocol,
            "created (UTC)": run.created,
            "state": f"{run.state}: {run.error}" if run.error else run.state,
        }
        for run in runs
    )


def _batch_table(batches: Sequence[Batch]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "id": batch.id,
            "output": batch.output,
            "kind": batch.kind,
            "records": len(batch.names),
            "created (UTC)": batch.created,
            "state": batch.state,
        }
        for batch in batches
    )
