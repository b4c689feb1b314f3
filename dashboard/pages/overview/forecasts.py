"""The overview's forecasts: the latest finished run, those under way, and the monitor's alert level."""

from collections.abc import Collection

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, State, html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.figures.overview import forecasts_figure
from dashboard.figures.series import Window
from dashboard.figures.style import Figure
from dashboard.kit import Chart, Region, View
from dashboard.kit.forms import entered_number, task_progress
from dashboard.kit.labels import run_origin
from engine import jobs
from engine.corrections import total
from engine.errors import GicastError
from engine.evaluation.scores import most_active_window
from engine.names import NETWORK_MODELS
from engine.record import possible
from engine.settings import RunSettings
from engine.text import duration, number
from engine.workspace import Run

SHOWN_HORIZON_S = 10
MOST_HORIZONS = 3
SHOWN_HORIZONS = 30  # the figure's length, in horizons


def latest_run(view: View, kinds: Collection[str] = ("compare", "forecast", "apply")) -> Run | None:
    """The newest finished run on this very current and clock. One that looks ahead, or an audit's, comes last."""
    storm = view.storm
    runs = [
        run
        for run in view.workspace.runs.list(storm.id)
        if run.state == "done"
        and run.kind in kinds
        and run.channels["gic"] == storm.channels.get("gic")
        and total(run.corrections, "clock", "gic") == total(storm.corrections, "clock", "gic")
    ]
    return max(runs, key=lambda run: (run.settings.protocol == "causal", not run.audit_group), default=None)


def _of_run(view: View) -> View:
    if not (run := latest_run(view)):
        raise GicastError("This storm has no finished run.")
    return View(view.workspace, {"storm": run.storm_id, "run": run.id})


def _horizon(run: Run) -> float:
    return min(run.horizons_s, key=lambda horizon: abs(horizon - SHOWN_HORIZON_S))


def _most_active(view: View) -> tuple[pd.DataFrame, Window]:
    """The forecasts of persistence and of the run's last model that aim at its most active minutes."""
    horizon_s = _horizon(view.run)
    models = dict.fromkeys([view.run.models[0], view.run.models[-1]])
    tables = [view.workspace.runs.forecasts(view.run.id, model, horizon_s, "gic") for model in models]
    start, end = most_active_window(tables[0], span_s=max(300, SHOWN_HORIZONS * horizon_s))
    first = start - pd.Timedelta(seconds=2 * horizon_s)
    return pd.concat(rows[rows["issued"].between(first, end)] for rows in tables), Window(start, end)


def _figure(view: View) -> Figure:
    record = view.record if view.run.input_hash == view.storm.fingerprint else view.run_record  # the first is in memory
    figure = forecasts_figure(possible(record.gic.readings), *_most_active(view))
    horizon_s = _horizon(view.run)
    figure["layout"]["xaxis"] |= {"fixedrange": True}
    figure["layout"]["xaxis"]["title"]["text"] = f"Time (UTC), with forecasts issued {duration(horizon_s)} earlier"
    return figure


CHART = Chart(
    "overview-forecasts",
    "Latest forecasts",
    lambda view: kit.cached("overview-forecasts", _of_run(view), _figure),
    about="The run's last model, with its 80% interval, where the current was most active. Scores shows every model.",
    series=lambda view: _most_active(_of_run(view))[0],
    origin=lambda view: run_origin(_of_run(view).run),
    cache=False,
)


def chart(view: View) -> Component | None:
    return CHART(view) if latest_run(view) else None


def _progress(view: View) -> list[Component]:
    runs = view.workspace.runs.list(view.storm.id)
    shown = [run for run in runs if run.active][-2:] + [run for run in runs[:1] if run.state == "failed"]
    return [
        task_progress(
            run, "Forecasting" if set(run.settings.models).isdisjoint(NETWORK_MODELS) else "Training the networks"
        )
        for run in shown
    ]


PROGRESS = Region("overview-runs", _progress, ("jobs",))


def _skills(view: View, run: Run) -> list[Component]:
    horizons = sorted(sorted(run.horizons_s, key=lambda each: abs(each - SHOWN_HORIZON_S))[:MOST_HORIZONS])
    skill = view.workspace.runs.metrics(run.id).set_index(["model", "horizon_s"])["skill"]
    head = html.Tr([html.Th(kit.term("Skill")), *(html.Th(duration(each)) for each in horizons)])
    rows = [
        html.Tr([html.Td(kit.model_name(model)), *(html.Td(number(skill.get((model, h)), "z.2f")) for h in horizons)])
        for model in run.models
    ]
    remarks = [kit.protocol_badge(run.settings.protocol)]
    if run.provenance != "measured":
        remarks.append(kit.provenance_badge(run.provenance, "GIC"))
    if run.corrections != view.storm.corrections:
        remarks.append(kit.badge("Corrections changed since", "warning"))
    notes = [html.P(note, className="muted") for note in run.notes[:2]]
    table = html.Table([html.Thead(head), html.Tbody(rows)], className="skills")
    return [table, html.Div(remarks, className="badges"), *notes]


def card(view: View) -> Component:
    run, storm = latest_run(view), view.storm
    forecast = dmc.Button(
        "Run pretrained" if run else "Forecast now", id="overview-forecast", variant="default" if run else "filled"
    )
    if run:
        replay = kit.link_button("Replay", kit.link("/replay", storm=storm.id, run=run.id), primary=True)
        actions = [replay, kit.link_button("Scores", kit.link("/comparison", storm=storm.id, run=run.id)), forecast]
        result = _skills(view, run)
    else:
        actions = [forecast]
        result = [html.P("The pretrained model forecasts any monitor in seconds, with no training.", className="muted")]
    level = dmc.NumberInput(
        id="overview-level",
        label="Alert level (A at the neutral)",
        value=storm.alert_level_a or "",
        placeholder="None",
        hideControls=True,
    )
    return kit.card(
        "Forecasts",
        *result,
        PROGRESS(view),
        html.Div(actions, className="buttons"),
        html.Div([level, dmc.Button("Set", id="overview-set-level", variant="default")], className="entry-row ruled"),
        actions=html.A("Train models", href=kit.link("/runs", storm=storm.id)),
        id="overview-forecast-card",
    )


def _forecast_now(view: View) -> None:
    if not any(run.active and run.kind == "forecast" for run in view.workspace.runs.list(view.storm.id)):
        jobs.submit_run(view.workspace, view.storm.id, RunSettings(models=("pretrained",)), "forecast")


def register(app: Dash) -> None:
    kit.on_click(app, "overview-forecast", _forecast_now)

    @app.callback(
        Input("overview-set-level", "n_clicks"),
        Input("overview-level", "n_submit"),
        State("overview-level", "value"),
        kit.ADDRESS,
        prevent_initial_call=True,
    )
    def set_level(clicks: int | None, submits: int | None, level: float | str | None, address: dict) -> None:
        view = View.at(address)
        if clicks or submits:
            storm = view.workspace.storms.set_alert_level(view.storm.id, entered_number(level))
            kit.notify(
                f"The alert level is {storm.alert_level_a:g} A." if storm.alert_level_a else "No alert level is set."
            )
            kit.navigate()
