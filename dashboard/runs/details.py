"""One run: its progress or its results, its settings, and the command that repeats it."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.figures.runs import learning_curves
from dashboard.figures.style import Figure
from dashboard.kit import Chart, Region, Table, View
from dashboard.kit.forms import disclosure
from dashboard.kit.scoring import ERRORS, SKILL
from dashboard.runs.actions import action_button
from dashboard.runs.command import command_box, command_of
from dashboard.runs.lists import seconds_taken, state_badge
from dashboard.runs.request import as_words, forecastable, form_query
from engine import jobs
from engine.errors import GicastError
from engine.settings import Grid
from engine.text import duration, mode_label, span, when
from engine.workspace import Run
from engine.workspace.models import now


def _progress(view: View) -> Any:
    run = view.run
    if not run.active:
        return kit.navigate()
    if run.state == "queued" and not jobs.worker_is_alive(view.workspace):
        return kit.notice("No worker is running, so this run waits. `gicast serve` starts one.", "warning")
    words: list[Any] = [html.Strong(run.stage), f" · {run.share:.0%}"]
    if run.started and run.state == "running":
        words.append(f" · {duration(round((now() - run.started).total_seconds()))} so far")
    status = html.P([*words, ". It goes on if you close this tab."], role="status")
    return [status, kit.progress_bar(run.share, run.stage)]


def _modes_with_curves(curves: pd.DataFrame) -> list[str]:
    return [mode for mode in curves["mode"].unique() if mode != "all"]


def _curves(view: View) -> Figure:
    curves = view.workspace.runs.curves(view.run.id)
    mode = view.choice("curve", _modes_with_curves(curves) or ["all"])
    return learning_curves(curves[curves["mode"].isin(["all", mode])])


def _search(view: View) -> pd.DataFrame:
    return view.workspace.runs.search(view.run.id).replace({"filters": {0: np.nan}})  # an LSTM has none


PROGRESS = Region("runs-progress", _progress, ("jobs",))
SCORES = Table(
    "runs-scores",
    "Scores",
    lambda view: view.workspace.runs.metrics(view.run.id).sort_values("horizon_s", kind="stable", ignore_index=True),
    [
        kit.model_column(),
        kit.column("horizon_s", "Horizon (s)", "~g", "horizon"),
        SKILL,
        *ERRORS,
    ],
    about="Over the whole test interval.",
)
CURVES = Chart(
    "runs-curves",
    "Learning curves",
    _curves,
    ("curve",),
    about="The chosen candidate of each network. The epoch with the least validation loss is kept; 0 is untrained.",
    series=lambda view: view.workspace.runs.curves(view.run.id),
)
SEARCH = Table(
    "runs-search",
    "Grid search",
    _search,
    [
        kit.model_column(),
        *(kit.column(key, key.replace("_", " ").capitalize(), "~g") for key in (*Grid.model_fields, "fold")),
        kit.column("loss", "Loss", ".4g", minWidth=70),
        kit.column("epochs", "Epochs", "d"),
        kit.column("chosen", "Chosen", type="rightAligned", valueFormatter={"function": "params.value ? '✓' : ''"}),
    ],
    about="Each candidate's validation loss on each fold. The folds run forward in time inside the training interval.",
)
PARTS: list[Chart | Region | Table] = [PROGRESS, SCORES, CURVES, SEARCH]


def _buttons(view: View) -> Component:
    run, buttons = view.run, []
    here = {"storm": run.storm_id, "run": run.id}
    if run.state == "done":
        buttons += [
            kit.link_button("Compare the models", kit.link("/comparison", **here), primary=True),
            kit.link_button("Replay it", kit.link("/replay", **here)),
            kit.link_button("Download the report", f"report/{run.id}.html", download=""),
        ]
    buttons.append(action_button("Cancel" if run.active else "Run again", run.id, "details"))
    if run.kind == "compare":
        query = {"horizons": as_words(run.horizons_s)} | form_query(run.settings)
        buttons.append(kit.link_button("Change and run", kit.link("/runs", storm=run.storm_id, **query)))
    return html.Div([*buttons, action_button("Delete", run.id, "details")], className="buttons")


def _storm_changes(view: View) -> list[Component]:
    """A run keeps its own copy of the record, but its command reads the stored storm."""
    try:
        same = view.workspace.storms.get(view.run.storm_id).fingerprint == view.run.input_hash
    except GicastError:
        return [kit.notice("Its storm was deleted. Restore the storm to repeat this run.", "warning")]
    changed = "The storm has changed since this run, so repeating it gives other numbers."
    return [] if same else [kit.notice(changed, "warning")]


def _settings(run: Run) -> Component:
    settings = {name: value for name, value in (dict(run.settings) | dict(run.settings.grid)).items() if name != "grid"}
    facts = {"run": run.id, "input hash": run.input_hash, "models of run": run.source_run_id}
    facts |= (settings if run.kind != "forecast" else {}) | run.versions
    rows = [
        html.Div([html.Dt(name.replace("_", " ")), html.Dd(as_words(value))])
        for name, value in facts.items()
        if as_words(value)
    ]
    return disclosure("Settings, input hash and versions", html.Dl(rows, className="facts"))


def _apply(view: View) -> list[Component]:
    run = view.run
    storms = [{"value": storm.id, "label": storm.name} for storm in forecastable(view) if storm.id != run.storm_id]
    if not (storms and run.kind == "compare" and run.settings.protocol == "causal"):
        return []
    storm = dmc.Select(
        id="runs-apply-to", label="Storm to forecast", data=storms, value=storms[0]["value"], searchable=True, w=320
    )
    about = "These models, as they were trained, forecast the whole of another storm of the same cadence."
    controls = kit.toolbar(storm, dmc.Button("Apply", id="runs-apply", variant="default"))
    return [kit.card("Apply to another storm", controls, about=about)]


def _results(view: View) -> list[Component | None]:
    curves = view.workspace.runs.curves(view.run.id)
    if curves.empty:
        return [SCORES(view), *_apply(view)]
    modes = _modes_with_curves(curves)
    labels = {mode: mode_label(mode) for mode in modes}
    picker = (
        kit.toolbar(kit.select("curve", "Learning curves of", labels, view.choice("curve", modes))) if modes else None
    )
    return [SCORES(view), picker, CURVES(view), SEARCH(view), *_apply(view)]


def details(view: View) -> list[Component | None]:
    try:
        run = view.run
    except GicastError as error:
        trashed = any(run.id == view.get("run") for run in view.workspace.runs.trashed())
        restore = [action_button("Restore", view.get("run"), "details")] if trashed else []
        return [kit.empty("This run cannot be shown", str(error), *restore, sign="warning")]

    body: list[Any] = [PROGRESS(view)] if run.active else []
    if run.state == "failed":
        body.append(kit.notice(f"This run failed. {run.error}", "alarm"))
    if run.test_start and run.test_end:
        test = (
            "Test interval",
            duration((run.test_end - run.test_start).total_seconds()),
            span(run.test_start, run.test_end),
        )
        horizons = (kit.term("horizon", "Horizons"), ", ".join(map(duration, run.horizons_s)))
        body.append(kit.stats(test, horizons, ("Took", duration(round(seconds_taken(run), 0)))))
    body += [
        *map(kit.notice, run.notes),
        *_storm_changes(view),
        command_box(command_of(run)),
        _settings(run),
        _buttons(view),
    ]
    badges = [] if run.active else [state_badge(run)]
    badges += [kit.provenance_badge(run.provenance, "GIC"), kit.protocol_badge(run.settings.protocol)]
    card = kit.card(
        run.storm_name, *body, about=f"Run {run.id}, created {when(run.created)} UTC", actions=badges, id="runs-details"
    )
    try:
        return [card, *_results(view)] if run.state == "done" else [card]
    except GicastError as error:
        return [card, kit.notice(str(error), "alarm")]
