"""The overview's quality report, with the user's corrections and their undoing."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Dash, Input, State, html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.kit import View
from dashboard.kit.forms import disclosure, entered_number, pressed, small_button
from engine.corrections import Correction, as_shown, with_correction, without_correction
from engine.errors import GicastError
from engine.quality import Finding, findings
from engine.quality.report import with_fix
from engine.record import LABELS, Record
from engine.text import counted

MOST_SPANS_KEPT = 5000
LEAST_MARGIN_CADENCES = 40
FIXES = {"exclude": "Exclude", "offset": "Subtract it", "clock": "Correct the clock"}


def findings_of(view: View) -> list[Finding]:
    def trimmed(view: View) -> list[Finding]:
        found = findings(view.record, view.storm.corrections)
        return [
            replace(
                each, spans=each.spans[:MOST_SPANS_KEPT], fix=each.fix and each.fix.model_copy(update={"spans": ()})
            )
            for each in found
        ]

    return kit.cached("overview-findings", view.only(()), trimmed)


def _key(correction: Correction) -> str:
    """Names a correction by its content, as a colleague may change the list before the button is pressed."""
    return hashlib.sha256(correction.model_dump_json().encode()).hexdigest()[:16]


def _finding(view: View, finding: Finding) -> Component:
    actions = []
    if len(finding.spans):
        start, end = finding.worst
        cadence = pd.Timedelta(seconds=view.storm.channels[finding.channels[0]].cadence_s or 1)
        margin = max((end - start) / 2, LEAST_MARGIN_CADENCES * cadence)
        actions.append(kit.preset("Show", start=(start - margin).floor("s"), end=(end + margin).ceil("s")))
    if fix := finding.fix:
        id = {"overview-fix": finding.kind, "channel": fix.channel}
        actions.append(small_button(FIXES[fix.kind], id, f"{FIXES[fix.kind]}: {finding.title}"))
    heading = html.Div([html.H3(finding.heading), html.Div(actions, className="buttons")], className="item-heading")
    return html.Li(
        [heading, html.P(finding.message, className="muted")], className="warning" if finding.doubtful else ""
    )


def _corrections(view: View) -> list[Component]:
    stored = view.storm.corrections
    items = [
        html.Li(
            [
                html.Span(str(shown)),
                small_button("Undo", {"overview-undo": f"{number} {_key(each)}"}, f"Undo: {shown}"),
            ]
        )
        for number, (each, shown) in enumerate(zip(stored, as_shown(stored), strict=True))
    ]
    return [html.H3("Your corrections"), html.Ul(items, className="corrections")] if items else []


def _form(view: View) -> Component:
    channels = [{"value": name, "label": LABELS[name]} for name in view.storm.channels]

    def amount(kind: str, label: str, verb: str) -> Component:
        field = dmc.NumberInput(id=f"overview-{kind}", label=label, hideControls=True)
        return html.Div(
            [field, dmc.Button(verb, id={"overview-correct": kind}, variant="default")], className="entry-row"
        )

    return disclosure(
        "Make a correction",
        html.P("The readings as they were read are kept, and finished runs do not change.", className="muted"),
        dmc.Select(
            id="overview-channel", label="Channel", data=channels, value=channels[0]["value"], allowDeselect=False
        ),
        dmc.Button("Exclude the window on show", id={"overview-correct": "exclude"}, variant="default"),
        amount("offset", "Offset (A or nT)", "Subtract"),
        amount("clock", "Hours to add to its clock", "Move"),
    )


def card(view: View) -> Component:
    found = findings_of(view)
    report = html.Ul([_finding(view, each) for each in found], className="findings")
    clean = kit.notice("No gaps, spikes, offsets or other faults were found.", "good")
    count = kit.badge(counted(len(found), "finding"), "warning") if found else None
    return kit.card(
        "Quality", report if found else clean, *_corrections(view), _form(view), actions=count, id="overview-quality"
    )


def _asked(view: View, kind: str, channel: str, offset: float | None, hours: float | None) -> Correction:
    if kind != "exclude":
        return Correction.checked(
            kind=kind, channel=channel, amount=(offset or 0) if kind == "offset" else 3600 * (hours or 0)
        )
    if not any(view.window):
        raise GicastError("First drag over the span to exclude, or type its start and end above the figure.")
    return Correction.checked(kind=kind, channel=channel, spans=[view.window.or_else(view.storm.start, view.storm.end)])


def register(app: Dash) -> None:
    @app.callback(
        Input({"overview-fix": ALL, "channel": ALL}, "n_clicks"),
        Input({"overview-undo": ALL}, "n_clicks"),
        Input({"overview-correct": ALL}, "n_clicks"),
        State("overview-channel", "value", allow_optional=True),
        State("overview-offset", "value", allow_optional=True),
        State("overview-clock", "value", allow_optional=True),
        kit.ADDRESS,
        prevent_initial_call=True,
    )
    def correct(fixes: list, undos: list, own: list, channel: str, offset: str, hours: str, address: dict) -> None:
        button, view = pressed(), View.at(address)

        def edited(raw: Record, stored: Sequence[Correction]) -> Sequence[Correction]:
            if "overview-fix" in button:
                return with_fix(raw, stored, button["overview-fix"], button["channel"])
            if "overview-undo" in button:
                keys, key = [*map(_key, stored)], button["overview-undo"].split()[-1]
                return without_correction(stored, keys.index(key) + 1) if key in keys else stored
            asked = _asked(view, button["overview-correct"], channel, entered_number(offset), entered_number(hours))
            return with_correction(raw, stored, asked)

        view.workspace.storms.edit_corrections(view.storm.id, edited)
        kit.navigate()
