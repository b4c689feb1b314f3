"""A run played as if it were live. This lays out the frames, and assets/replay fills them."""

from collections.abc import Sequence
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.kit import Page, Region, Table, View
from dashboard.replay import downloads
from dashboard.replay.alerting import alert_notes
from dashboard.replay.choices import KEYS, MOST_HORIZONS, PLACEHOLDER_LEVEL, choices_of, level_of, parse_level
from dashboard.replay.serving import ROUTE, serve_chunk, setup
from engine.errors import GicastError
from engine.evaluation.alerts import CAVEAT, CLEAR_AFTER_S, CLEAR_PROBABILITY, RAISE_PROBABILITY
from engine.names import MODEL_LABELS
from engine.text import duration

KEYBOARD = {"Space": "play", "← →": "a reading", "Shift ← →": "a minute", "P N": "peaks", "− +": "speed"}
ALERT_RULE = (
    f"An alert is raised at a chance of {RAISE_PROBABILITY:.0%}, or by a reading at the level. It clears after "
    f"{duration(CLEAR_AFTER_S)} under {CLEAR_PROBABILITY:.0%}. The chance comes from the pretrained model."
)
ALERT_COUNTS = (
    "These count every forecast, not the alerts of the log. "
    "Persistence warns if the level was passed in the last ten minutes."
)
SCORE_HEADINGS = {"skill": "Skill", "rmse": "RMSE (A)", "mae": "MAE (A)", "r2": "R²", "coverage": "Coverage"}
ALERT_HEADINGS = {
    "Hits": "Forecasts under an alert after which the level was passed within ten minutes.",
    "Misses": "Forecasts with no alert after which the level was passed within ten minutes.",
    "False": "False alarms: forecasts under an alert after which the level was not passed.",
    "POD": "Probability of detection: hits / (hits + misses).",
    "POFD": "Probability of false detection: the share of quiet ten minutes that had an alert.",
    "HSS": "Heidke skill score: 0 is chance and 1 is perfect.",
    "Brier": "The mean squared error of the probability. 0 is perfect.",
}
LOG_HEADINGS = {
    "Outcome": "A hit: the level was passed while the alert stood. A miss: it was passed first, which raised the "
    "alert. A false alarm: the alert cleared before it was.",
    "Lead time": "From the alert to the first reading at the level.",
}


def _controls(view: View) -> Component:
    run, chosen = view.run, choices_of(view)
    models = {name: MODEL_LABELS[name] for name in run.models}
    horizons = {horizon_s: duration(horizon_s) for horizon_s in run.horizons_s}
    controls = [
        kit.multi_select("models", "Models", models, chosen.models, miw=260),
        kit.multi_select("horizons", "Horizons", horizons, chosen.horizons_s, maxValues=MOST_HORIZONS, miw=120),
        kit.select("span", "Look back", {span: duration(span) for span in chosen.spans_s}, chosen.span_s, w=96),
    ]
    if run.settings.protocol == "causal":
        controls += [
            kit.select("focus", "80% interval of", models, chosen.focus, w=244),
            kit.text_input("level", "Alert level (A at the neutral)", f"{level_of(view):g}", w=170),
        ]
    return kit.toolbar(*controls)


def _button(name: str, label: str, key: str, words: str = "") -> Component:
    named = kit.attributes(aria_label=label, aria_keyshortcuts=key)
    style = "button primary" if name == "play" else "button"
    return html.Button([html.I(), words], id=f"replay-{name}", className=style, title=f"{label} ({key})", **named)


def _transport() -> Component:
    buttons = [
        _button("previous-peak", "Previous peak", "P"),
        _button("back", "Step back", "ArrowLeft"),
        _button("play", "Play", "Space"),
        _button("forward", "Step forward", "ArrowRight"),
        _button("next-peak", "Next peak", "N", "Next peak"),
        html.Select(
            id="replay-speed", className="button", title="Times real time", **kit.attributes(aria_label="Speed")
        ),
    ]
    clock = html.Div([html.Strong(id="replay-time"), html.Span(id="replay-date")], className="clock", role="timer")
    scrubber = html.Div(html.Canvas(id="replay-overview"), id="replay-scrubber")
    problem = html.P(id="replay-problem", role="alert")
    return html.Div([html.Div(buttons, className="buttons"), clock, scrubber, problem], className="transport")


def _table(view: View, name: str, title: str, headings: Sequence[Any], about: Any = None) -> Component:
    head = html.Thead(html.Tr([html.Th(heading, scope="col") for heading in headings]))
    table = html.Div(html.Table([head, html.Tbody(id=f"replay-{name}-rows")]), className="readout", tabIndex=0)
    origin = kit.origin_of(view)._replace(subject="")
    return kit.export_card(f"replay-{name}", title, origin, table, formats=("csv",), about=about)


def _explained(headings: dict[str, str]) -> list[Component]:
    return [kit.explained(heading, explanation) for heading, explanation in headings.items()]


def _alert_cards(view: View) -> list[Component]:
    if view.run.settings.protocol == "paper":
        return [kit.notice("The paper protocol uses look-ahead, so it has no interval and raises no alert.", "warning")]
    state = [
        html.H2(id="replay-alert-words", role="status"),
        html.P(id="replay-alert-outlook"),
        html.P(PLACEHOLDER_LEVEL, id="replay-placeholder", className="placeholder", hidden=True),
        html.P([CAVEAT, " ", kit.explained("How alerts work", ALERT_RULE)], className="muted"),
        *(html.P(note, className="look-ahead") for note in alert_notes(view)),
    ]
    return [
        html.Section(state, id="replay-alert", className="alert-state"),
        _table(view, "alert-log", "Alert log", ["Raised (UTC)", *_explained(LOG_HEADINGS), "Lasted"]),
        _table(view, "alert-scores", "Alert scores so far", ["", *_explained(ALERT_HEADINGS)], ALERT_COUNTS),
    ]


def _layout(view: View) -> list[Component]:
    described = kit.attributes(
        aria_label="Readings and forecasts up to the replay's clock. The CSV download holds their values."
    )
    canvas = html.Canvas(id="replay-canvas", role="img", **described)
    keys = html.P([html.Span([html.Kbd(key), action]) for key, action in KEYBOARD.items()], className="keys")
    modes = None if choices_of(view).decomposed else "Modes are shown for a run that has a CEEMDAN model."
    title, formats = "Readings and forecasts", ("svg", "png", "csv")
    frame = kit.export_card("replay-frame", title, kit.origin_of(view), canvas, keys, formats=formats, about=modes)
    headings = ["Model", *(kit.term(name, words) for name, words in SCORE_HEADINGS.items())]
    state, *alerts = _alert_cards(view)
    side = html.Div([state, _table(view, "scores", "Scores so far", headings), *alerts], className="side")
    player = html.Div([_transport(), frame, side], id="replay-player", **kit.attributes(aria_busy="true"))
    return [_controls(view), *map(kit.notice, view.run.notes), SETUP(view), player]


def _setup(view: View) -> Component:
    return dcc.Store(id="replay-setup", data=setup(view))


def _register(app: Dash) -> None:
    app.server.get(ROUTE)(serve_chunk)
    # Dash calls a function for a component that has just appeared only if it has an output.
    app.clientside_callback(
        ClientsideFunction("replay", "show"), Output("replay-setup", "clear_data"), Input("replay-setup", "data")
    )
    level = {"key": "level"}

    @app.callback(Output(level, "error"), Input(level, "value"), kit.ADDRESS, prevent_initial_call=True)
    def keep_level(text: str, address: dict) -> str | None:
        view = View.at(address)
        try:
            view.workspace.storms.set_alert_level(view.run.storm_id, parse_level(text))
        except GicastError as error:
            return str(error)
        return None


SETUP = Region("replay-setup", _setup, KEYS)
DOWNLOADS = {
    "replay-frame": downloads.frame,
    "replay-scores": downloads.running_scores,
    "replay-alert-log": downloads.alert_log,
    "replay-alert-scores": downloads.running_alert_scores,
}

PAGE = Page(
    path="/replay",
    title="Replay",
    about="The storm as if it were live: each forecast as it was issued, and nothing from after the clock.",
    needs="run",
    prefers=lambda run: run.settings.protocol == "causal",
    layout=_layout,
    parts=[SETUP, *(Table(id, "", rows, (), ("t", *KEYS), cache=False) for id, rows in DOWNLOADS.items())],
    register=_register,
)
