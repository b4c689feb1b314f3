"""The pieces that pages are laid out with. Their looks are in assets/."""

import logging
from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html, set_props
from dash.development.base_component import Component

from dashboard.kit.view import View
from engine.errors import GicastError, plain_message


def attributes(**values: str | None) -> dict[str, Any]:
    """`aria_label="x"` as the keyword `aria-label`, which Python cannot spell."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def icon(name: str) -> Component:
    """A drawing of assets/icons, in the colour of the text around it."""
    return html.Span(
        className="icon", style={"maskImage": f"url(assets/icons/{name}.svg)"}, **attributes(aria_hidden="true")
    )


def card(
    title: Any, *children: Any, about: Any = None, actions: Any = None, footer: Any = None, **div: Any
) -> Component:
    """A titled box. `about` is a line under the title, and `actions` stand to its right."""
    heading = html.Div([html.H2(title), about and html.P(about, className="about")])
    header = html.Header([heading, actions and html.Div(actions, className="actions")])
    return html.Section([title and header, *children, footer and html.Footer(footer)], className="card", **div)


def columns(*cards: Any) -> Component:
    """Cards side by side, or one under another on a narrow screen."""
    return html.Div(list(cards), className="columns")


def toolbar(*controls: Any) -> Component:
    """A row of controls, which wraps."""
    return html.Div(list(controls), className="toolbar")


def stats(*readouts: Sequence[Any]) -> Component:
    """A strip of headline figures, each `(label, value)` or `(label, value, detail)`."""
    cells = [
        html.Div([html.Dt(label), html.Dd(value), *(html.Dd(line, className="detail") for line in detail)])
        for label, value, *detail in readouts
    ]
    return html.Dl(cells, className="stats")


def notice(children: Any, tone: str = "plain") -> Component:
    """A sentence that stands out. The tones are plain, good, warning and alarm."""
    sign = icon({"plain": "info", "good": "check"}.get(tone, "warning"))
    role = "alert" if tone == "alarm" else "note"
    return html.Div([sign, html.Div(children)], className=f"notice {tone}", role=role)


def link_button(text: str, href: str, primary: bool = False, **anchor: Any) -> Component:
    return html.A(text, href=href, className="button primary" if primary else "button", **anchor)


def empty(title: str, advice: Any, *actions: Any, sign: str = "info") -> Component:
    """What stands where there is nothing to show: why, and what to do next."""
    children = [icon(sign), html.H2(title), html.P(advice), html.Div(list(actions), className="actions")]
    return html.Div(children, className="empty")


def progress_bar(share: float, label: str, **props: Any) -> Component:
    return dmc.Progress(value=100 * share, size="sm", **attributes(aria_label=label), **props)


def waiting(title: str, stage: str, share: float) -> Component:
    """The progress of a job. Show it in a page or region whose keys include `jobs`, which then follows it."""
    advice = f"{stage or 'Waiting for the worker'}. It goes on if you close this tab."
    return empty(title, advice, progress_bar(share, title, w=280), sign="clock")


def notify(message: str, tone: str = "good") -> None:
    """From inside a callback, show a passing message."""
    colour = {"good": "teal", "warning": "yellow", "alarm": "red"}[tone]
    note = {"action": "show", "message": message, "color": colour, "autoClose": 4000 if tone == "good" else 12000}
    set_props("notifications", {"sendNotifications": [note]})


def reason(error: Exception) -> str:
    """What to tell the user. A fault of gicast's own is logged too."""
    if not isinstance(error, GicastError):
        logging.getLogger("gicast").error("A page failed", exc_info=error)
    return plain_message(error)


def navigate(href: str = "") -> None:
    """From inside a callback, go to an address, or with none draw this page afresh."""
    set_props("destination", {"data": {"href": href}})


def no_current(view: View) -> Component:
    """For a page that needs the current, on a storm that has only the magnetic field."""
    advice = "Add a monitor's file to it, or model the current from its magnetic field, on the Overview page."
    return empty("This storm has no GIC channel", advice, link_button("Overview", view.link("/"), True))
