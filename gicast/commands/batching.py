"""What `gicast compare` and `gicast forecast` share: one record or many, here or on a cluster."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from engine.batches.pooling import pooled, record_scores, shared_notes
from engine.batches.running import run_batch, run_one
from engine.batches.work import Source, Work
from engine.errors import GicastError
from engine.names import LOOK_AHEAD_LABEL
from engine.readers import ReadOptions
from engine.text import span
from engine.workspace import Workspace
from gicast.commands.console import note, print_table, progress_bar
from gicast.commands.reading import load_source

Sources = Annotated[
    list[str], typer.Argument(metavar="SOURCE", help="Files, or names of stored storms. Each is one record.")
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write in.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")]
Again = Annotated[bool, typer.Option("--again", help="With many records: redo those that are already done.")]

HEADINGS = {
    "model": "Model",
    "horizon_s": "Horizon (s)",
    "skill": "Skill",
    "mean_skill": "Mean skill",
    "worst_skill": "Worst skill",
    "r2": "R²",
    "rmse": "RMSE (A)",
    "mae": "MAE (A)",
    "lag_s": "Lag (s)",
    "coverage": "In 80% band",
    "records": "Records",
}


def run_and_report(work: Work, texts: Sequence[str], options: ReadOptions, scheduler: str | None, again: bool) -> None:
    sources = [Source(text, partial(load_source, text, options)) for text in texts]
    if len(sources) == 1:
        with progress_bar() as progress:
            record, done = run_one(work, sources[0], scheduler, progress)
        _print_scores(done.scores, sources[0].name, record.gic.provenance, work)
        if len(done.window_scores):
            window = span(*done.window_scores[["start", "end"]].iloc[0])
            _print_scores(done.window_scores, window, record.gic.provenance, work)
        for text in done.notes:
            note(text)
        stored = f", and stored run {done.run_id}" if done.run_id else ""
        note(f"Wrote to {work.output}{stored}.")
        return

    with progress_bar() as progress:
        finished = run_batch(Workspace.open(), work, sources, scheduler, again, progress)
    for provenance, table in pooled(record_scores(finished.outcomes)).groupby("provenance"):
        _print_scores(table.drop(columns=["r2", "mae"]), "Pooled over the records", str(provenance), work)
    for text in [*shared_notes(finished.outcomes), *finished.notes]:
        note(text)
    if finished.resumed:
        note(f"{finished.resumed} of {len(sources)} records were already done. --again does them again.")
    note(f"Wrote the pooled tables to {work.pooled_folder}. The dashboard shows them under Batches.")
    if failed := [f"  {outcome.name}: {outcome.error}" for outcome in finished.outcomes if outcome.error]:
        heading = f"{len(failed)} of {len(sources)} records failed. The same command tries only these again."
        raise GicastError("\n".join([heading, *failed]))


def _print_scores(scores: pd.DataFrame, subject: str, provenance: str, work: Work) -> None:
    protocol = work.settings.protocol
    shown = scores.sort_values("horizon_s", kind="stable").dropna(axis="columns", how="all")
    title = f"{subject.removesuffix(f' ({provenance})')} ({provenance}), {protocol} protocol"
    if protocol == "paper":
        title += f"\n{LOOK_AHEAD_LABEL}."
    print_table(shown.filter(HEADINGS).rename(columns=HEADINGS), title)
