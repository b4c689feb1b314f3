"""The queue, and the list of all runs. The list is searched and paged here, so its size never reaches the browser."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.kit import Origin, Region, Table, View
from dashboard.runs.actions import action_button
from engine.names import MODEL_LABELS
from engine.result import with_origin
from engine.text import duration, when
from engine.workspace import Job, Run

LIST_KEYS = ("find", "trash", "page", "jobs")
STATE_TONES = {"done": "good", "failed": "alarm", "cancelled": "warning"}
EXPORTED = ("id", "created", "storm_name", "provenance", "kind", "state", "error", "test_start", "test_end")
KIND_WORDS = {"forecast": "whole storm", "apply": "applied"}


def state_badge(task: Run | Job) -> Component:
    return kit.badge(task.state.capitalize(), STATE_TONES.get(task.state, "plain"))


def seconds_taken(run: Run) -> float:
    return (run.finished - run.started).total_seconds() if run.started and run.finished else float("nan")


def _table(headings: Sequence[str], rows: Sequence[Component]) -> Component:
    head = html.Thead(html.Tr([html.Th(heading, scope="col") for heading in headings]))
    return html.Div(html.Table([head, html.Tbody(list(rows))]), className="run-list")


def _row(*cells: Any, **row: Any) -> Component:
    return html.Tr([html.Td(cell) for cell in cells], **row)


def _run_link(run: Run) -> Component:
    return html.A(run.storm_name, href=kit.link("/runs", storm=run.storm_id, run=run.id), className="storm")


def _queue(view: View) -> Component | None:
    # Runs that were started on the command line take the same cores, so they are listed too.
    tasks: list[Run | Job] = [*view.workspace.runs.list(), *view.workspace.jobs.list()]
    others = [task for task in tasks if task.active and task.id != view.get("run")]
    others.sort(key=lambda task: (task.state != "running", task.created))
    if not others:
        return None
    rows = []
    for task in others:
        work = (
            [_run_link(task), html.Div(f"{_models(task)} · {task.settings.protocol} protocol", className="muted")]
            if isinstance(task, Run)
            else task.kind.capitalize()
        )
        stage = html.Div(f"{task.stage} · {task.share:.0%}")
        progress = html.Div([stage, kit.progress_bar(task.share, task.stage)], className="progress")
        subject = task.storm_name if isinstance(task, Run) else task.kind
        rows.append(_row(work, state_badge(task), progress, action_button("Cancel", task.id, "queue", subject)))
    about = "Work goes on when this tab is closed. Short work does not wait behind a training."
    return kit.card("Queue", _table(["Work", "State", "Progress", ""], rows), about=about, id="runs-queue")


def _models(run: Run) -> str:
    models = run.settings.models
    words = f"{len(models)} models" if len(models) > 2 else MODEL_LABELS[models[-1]]
    return f"{words}, {KIND_WORDS[run.kind]}" if run.kind in KIND_WORDS else words


def _found(view: View) -> list[Run]:
    """Those whose storm, id, protocol, state or models hold every word of the search."""
    shelf, words = view.workspace.runs, view.get("find").casefold().split()

    def matches(run: Run) -> bool:
        text = " ".join([run.storm_name, run.id, run.kind, run.settings.protocol, run.state, *run.settings.models])
        return all(word in text.casefold() for word in words)

    runs = shelf.trashed() if view.get("trash") == "on" else shelf.list()
    return list(filter(matches, runs)) if words else runs


def _run_row(view: View, run: Run) -> Component:
    trashed = view.get("trash") == "on"
    look_ahead = run.settings.protocol == "paper"
    return _row(
        [
            html.Span(run.storm_name, className="storm") if trashed else _run_link(run),
            html.Div(f"{when(run.created)} UTC · {run.provenance}", className="muted"),
        ],
        kit.badge("Uses look-ahead", "warning") if look_ahead else "Causal",
        [
            _models(run),
            html.Div(", ".join(map(duration, run.horizons_s or run.settings.horizons_s)), className="muted"),
        ],
        state_badge(run),
        duration(round(seconds_taken(run), 0)),
        action_button("Restore" if trashed else "Delete", run.id, "list", f"{run.storm_name}, {when(run.created)}"),
        **kit.attributes(aria_current=str(run.id == view.get("run")).lower()),
    )


def _runs(view: View) -> Any:
    runs = _found(view)
    if not runs:
        nothing = "The trash holds no run." if view.get("trash") == "on" else "There is no run yet. Start one above."
        return html.P("No run matches these words." if view.get("find") else nothing, className="muted")
    shown, paging = kit.paged(view, runs)
    headings = ["Storm", "Protocol", "Models and horizons", "State", "Took", ""]
    return [_table(headings, [_run_row(view, run) for run in shown]), paging]


def _as_frame(view: View) -> pd.DataFrame:
    rows = [
        {name: getattr(run, name) for name in EXPORTED}
        | {"protocol": run.settings.protocol, "models": " ".join(run.settings.models), "took_s": seconds_taken(run)}
        for run in _found(view)
    ]
    return with_origin(pd.DataFrame(rows), protocol="")


QUEUE = Region("runs-queue-rows", _queue, ("jobs",))
RUNS = Region("runs-rows", _runs, LIST_KEYS)
PARTS: list[Region | Table] = [
    QUEUE,
    RUNS,
    Table("runs-list", "", _as_frame, (), LIST_KEYS, origin=lambda view: Origin(), cache=False),
]


def all_runs(view: View) -> Component:
    search = kit.text_input("find", "Search", view.get("find"), placeholder="storm, model, protocol or state", w=260)
    controls = kit.toolbar(search, kit.switch("trash", "Show the trash", view.get("trash") == "on"))
    return kit.export_card("runs-list", "All runs", Origin(), controls, RUNS(view), formats=("csv",))
