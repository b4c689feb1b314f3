"""A run as one HTML file that needs neither gicast nor a network."""

from typing import Any

import flask
from dash import Dash
from plotly.offline import get_plotlyjs

from dashboard import kit, scores
from dashboard.figures import forecasts
from dashboard.figures import scores as figures
from dashboard.figures.packing import packed
from dashboard.figures.series import Window
from dashboard.figures.style import MODEL_COLOURS, Figure
from dashboard.kit import View
from dashboard.kit.parts import GRAPH_CONFIG
from dashboard.kit.scoring import most_active
from dashboard.kit.terms import TERMS
from dashboard.kit.view import in_address
from engine import text
from engine.command_line import compare_command
from engine.evaluation.scores import BY_MODE, score, tracks
from engine.names import MODEL_LABELS
from engine.paths import shipped
from engine.record import LABELS
from engine.studies.published import CITATION

STYLE_SHEETS = ("base.css", "components.css")


def _with(view: View, **query: object) -> View:
    return View(view.workspace, {**view.query, **{key: in_address(value) for key, value in query.items()}})


def _figures(view: View) -> dict[str, Figure]:
    run, series, active = view.run, scores.series(view), Window(*most_active(view))
    ahead = f"{text.duration(run.horizons_s[0])} ahead"
    drawn = {
        f"Each model against the readings, {ahead}": forecasts.panels(series, scores.scores(view), view.window),
        f"The most active five minutes, {ahead}": forecasts.overlay(series, active),
        "Skill against horizon, with 95% intervals": figures.skill_by_horizon(scores.at_every_horizon(view)),
        f"Error distributions, {ahead}": figures.error_distributions(series, view.window),
    }
    if run.settings.protocol == "causal":
        reliability = scores.interval_reliability(view)
        drawn[f"Reliability of the 80% intervals, {ahead}"] = figures.reliability_diagram(reliability)
    for model in run.models:
        if modes := tracks(view.workspace.runs.modes(run.id, model, run.horizons_s[0]), BY_MODE):
            grid = forecasts.mode_grid(forecasts.by_target(modes, "mode"), model, score(modes, BY_MODE), view.window)
            drawn[f"The modes of {MODEL_LABELS[model]}, {ahead}"] = grid
    return drawn


def _settings(view: View) -> dict[str, Any]:
    settings = view.run.settings.model_dump(mode="json")
    grid = {f"grid {name}": values for name, values in settings.pop("grid").items()}
    listed = {
        name: ", ".join(map(str, value)) if isinstance(value, list) else value
        for name, value in (settings | grid).items()
    }
    return {name.replace("_", " "): "default" if value in (None, "") else value for name, value in listed.items()}


def report(view: View) -> str:
    run, search = view.run, view.workspace.runs.search(view.run.id)
    start, end = most_active(view)
    tables = {
        f"{title}, {text.duration(horizon_s)} ahead": scores.scores(_with(view, horizon=horizon_s, **window))
        for title, window in [
            ("Test interval", {}),
            (f"Most active five minutes ({text.span(start, end)})", {"start": start, "end": end}),
        ]
        for horizon_s in run.horizons_s
    }
    chosen = search[search["chosen"]].drop_duplicates("model") if len(search) else search
    assets = shipped(__file__, "assets")
    return flask.render_template(
        "report.html",
        run=run,
        origin=kit.origin_of(view),
        tables=tables,
        figures={title: packed(figure) for title, figure in _figures(view).items()},
        settings=_settings(view),
        chosen=chosen,
        command=compare_command(run.storm_name, run.settings) if run.kind == "compare" else "",
        style="\n".join((assets / name).read_text(encoding="utf-8") for name in STYLE_SHEETS),
        plotly=get_plotlyjs(),
        graph_config=GRAPH_CONFIG | {"responsive": True, "doubleClick": "reset"},
        **{"text": text, "terms": TERMS, "citation": CITATION},
        **{"channels": LABELS, "models": MODEL_LABELS, "colours": MODEL_COLOURS},
    )


def register(app: Dash) -> None:
    @app.server.get("/report/<run_id>.html")
    def download_report(run_id: str) -> flask.Response:
        view = View(kit.current_workspace(), {"run": run_id})
        attachment = {"Content-Disposition": f'attachment; filename="gicast-report-{view.run.id}.html"'}
        return flask.Response(report(view), mimetype="text/html", headers=attachment)
