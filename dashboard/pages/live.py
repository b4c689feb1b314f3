"""The monitors that `gicast watch` follows. This page only reads what that command writes."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from dashboard import kit
from dashboard.figures.live import live_figure
from dashboard.figures.style import Figure
from dashboard.kit import Chart, Origin, Page, Region, Table, View
from dashboard.replay.choices import PLACEHOLDER_LEVEL, parse_level
from engine.errors import GicastError
from engine.evaluation.alerts import CAVEAT
from engine.evaluation.truth import with_truth
from engine.live.monitor import Monitor, Status, monitors
from engine.live.outlook import HEADLINES, Outlook
from engine.pretrained.schedule import labelled
from engine.text import duration, number, when

REFRESH_MS = 2000
SPANS_S = (1800, 7200, 21600, 86400)
TONES = {"waiting": "muted", "stale": "warning", "stuck": "warning", "alert": "alarm", "clear": "good"}
LOG_COLUMNS = {"raised": "Raised (UTC)", "cleared": "Cleared (UTC)", "outcome": "Outcome", "lead": "Lead time"}


def _chosen(view: View) -> tuple[Monitor, Status]:
    """With none named, the first by name, so that the page does not jump from one to another."""
    watched = {monitor.id: (monitor, status) for monitor, status in monitors(view.workspace)}
    if not watched or view.get("monitor") not in ("", *watched):
        raise GicastError("That monitor is not in this workspace.")
    return watched[view.choice("monitor", list(watched))]


def _outlook(monitor: Monitor) -> Outlook:
    return _worked_out(monitor.folder, monitor.revision)


@lru_cache(maxsize=4)
def _worked_out(folder: Path, revision: tuple) -> Outlook:
    return Outlook.of(Monitor(folder))


def _origin(view: View) -> Origin:
    status = _chosen(view)[1]
    return Origin(f"{status.name} · live, pretrained model", f"GIC {status.provenance}")


def _state(view: View) -> list[Component]:
    monitor, status = _chosen(view)
    outlook, now = _outlook(monitor), time.time()
    state, sentence = outlook.state(status, now)
    words = [
        html.H2(HEADLINES[state], role="status"),
        html.P(sentence),
        html.P(PLACEHOLDER_LEVEL, className="placeholder", hidden=monitor.level_file.exists()),
        html.P(CAVEAT, className="muted"),
    ]
    parts: list[Component] = [
        html.Section(words, id="live-state", className="alert-state", style={"--tone": f"var(--{TONES[state]})"})
    ]
    parts += [kit.notice(text, "warning") for text in (status.problem, outlook.clock_warning(status)) if text]
    if len(outlook.readings):
        stamped = f"{when(outlook.readings.index[-1], seconds=True)} UTC"
        readouts = [
            ("Last reading" if state == "stale" else "Now", f"{number(outlook.readings.iloc[-1], '.4g')} A", stamped)
        ]
        if state != "stale":
            readouts += [_readout(row) for row in outlook.latest.itertuples()]
        parts.append(kit.stats(*readouts))
    return parts


def _readout(row: Any) -> tuple[str, str, str]:
    lower, forecast, upper = (number(value, ".1f") for value in (row.lower, row.forecast, row.upper))
    label = f"Peak within {duration(row.horizon_s)}" if row.quantity == "peak" else f"In {duration(row.horizon_s)}"
    return label, f"{forecast} A", f"80%: {lower} to {upper}"


def _figure(view: View) -> Figure:
    monitor, status = _chosen(view)
    outlook = _outlook(monitor)
    return live_figure(outlook, view.choice("span", SPANS_S), outlook.fresh_for_s(status, time.time()) > 0)


def _forecasts(view: View) -> pd.DataFrame:
    monitor = _chosen(view)[0]
    table = labelled(monitor.forecasts().table(), "pretrained")
    return with_truth(table, monitor.readings()) if len(table) else table


def _log_rows(view: View) -> pd.DataFrame:
    alerts = _outlook(_chosen(view)[0]).alerts
    if alerts is None:
        return pd.DataFrame(columns=list(LOG_COLUMNS))
    log = alerts.log.iloc[::-1]
    times = {name: log[name].dt.strftime("%Y-%m-%d %H:%M:%S") for name in ("raised", "cleared")}
    return pd.DataFrame(times | {"outcome": log["outcome"], "lead": log["lead_s"].map(duration)})


STATE = Region("live-now", _state, ("monitor",))
CHART = Chart(
    "live-chart", "Readings and forecasts", _figure, ("monitor", "span"), series=_forecasts, origin=_origin, cache=False
)
LOG = Table(
    "live-log",
    "Alerts of the last day",
    _log_rows,
    [kit.column(*each) for each in LOG_COLUMNS.items()],
    ("monitor",),
    origin=_origin,
    cache=False,
)


def _names(view: View) -> dict[str, str]:
    return {monitor.id: status.name for monitor, status in monitors(view.workspace)}


def _layout(view: View) -> list[Any]:
    names = _names(view)
    refreshing = [
        dcc.Interval(id="live-tick", interval=REFRESH_MS),
        dcc.Store(id="live-names", data=list(names)),
        dcc.Store(id="live-asked"),
        dcc.Store(id="live-answered"),
    ]
    if not names:
        advice = [
            "On the machine that serves this page, run ",
            html.Code("gicast watch FILE"),
            " on the CSV that your logger appends to. It will appear here.",
        ]
        return [kit.empty("No monitor is being watched", advice, sign="live"), *refreshing]
    monitor = _chosen(view)[0]
    controls = kit.toolbar(
        kit.select("monitor", "Monitor", names, monitor.id, w=240),
        kit.segmented("span", "Look back", {span: duration(span) for span in SPANS_S}, view.choice("span", SPANS_S)),
        dmc.TextInput(
            id="live-level", label="Alert level (A at the neutral)", value=f"{monitor.level_a:g}", debounce=True, w=170
        ),
    )
    lost = kit.notice("The server is not answering, so the readings below are stale.", "warning")
    body = [html.Div(lost, className="unanswered"), STATE(view), CHART(view), LOG(view)]
    return [controls, html.Div(body, id="live-body", className="region"), *refreshing]


def _register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("live", "tick"),
        Output("live-asked", "data"),
        Input("live-tick", "n_intervals"),
        State("live-answered", "data"),
    )

    @app.callback(
        Output("live-answered", "data"),
        Input("live-asked", "data"),
        State("live-names", "data"),
        kit.ADDRESS,
        prevent_initial_call=True,
    )
    def refresh(asked: int, names: list[str], address: dict) -> Any:
        view = View.at(address)
        if list(_names(view)) != names:
            kit.navigate()
        elif names:
            set_props({"region": STATE.id}, STATE.props(view))
            set_props({"chart": CHART.id, "zoom": False}, CHART.props(view))
            set_props({"table": LOG.id}, LOG.props(view))
        return asked

    @app.callback(Output("live-level", "error"), Input("live-level", "value"), kit.ADDRESS, prevent_initial_call=True)
    def keep_level(text: str, address: dict) -> str | None:
        try:
            _chosen(View.at(address))[0].set_level(parse_level(text))
        except GicastError as error:
            return str(error)
        return None


PAGE = Page(
    path="/live",
    title="Live",
    about="A logger's readings as they arrive, with the pretrained model's forecasts and the alert state.",
    layout=_layout,
    parts=[STATE, CHART, LOG],
    keys=("monitor",),
    register=_register,
)
