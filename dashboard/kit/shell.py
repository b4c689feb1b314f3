"""The frame around every page: navigation, the storm and run pickers, background jobs and the theme."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from dashboard.hosting import password
from dashboard.kit.components import attributes, icon
from dashboard.kit.controls import select
from dashboard.kit.page import Page
from dashboard.kit.view import View, link
from engine.names import MODEL_LABELS
from engine.text import duration, when
from engine.workspace import Run

ACCENT_SHADES = "#e8f4f8 #d2e8f0 #a8d3e2 #7cbdd4 #55a6c3 #3a92b2 #237c9d #176b8a #115770 #0c4356"
DARK_SHADES = "#dde3ea #b9c2cd #97a2b0 #6d7887 #37414e #2b343f #1d242d #171d24 #11161c #0c1014"
SMALL = {"defaultProps": {"size": "xs"}}
FIELDS = ["Select", "MultiSelect", "TextInput", "NumberInput", "TagsInput", "Autocomplete", "Textarea"]
THEME: Any = {
    "fontFamily": "var(--font)",
    "fontFamilyMonospace": "var(--mono)",
    "fontSizes": {"xs": "0.8125rem", "sm": "0.8125rem", "md": "0.875rem"},
    "primaryColor": "accent",
    "primaryShade": {"light": 7, "dark": 6},
    "defaultRadius": "sm",
    "respectReducedMotion": True,
    "colors": {"accent": ACCENT_SHADES.split(), "dark": DARK_SHADES.split()},
    "components": dict.fromkeys([*FIELDS, "Button", "SegmentedControl", "Switch", "Checkbox", "Chip"], SMALL),
}


def shell(sections: Mapping[str, Sequence[Page]]) -> Component:
    brand = html.A([html.Img(src="assets/icons/logo.svg", alt=""), html.Span("gicast")], href="./", className="brand")
    groups = [html.Div([html.H2(name), *map(_entry, pages)]) for name, pages in sections.items()]
    named = attributes(aria_label="Switch between light and dark")
    theme = dmc.ColorSchemeToggle(lightIcon=icon("sun"), darkIcon=icon("moon"), color="gray", **named)
    log_out = html.Form(html.Button("Log out", className="button"), action="logout", method="POST")
    bar = [html.Div(id="pickers"), html.Div(id="activity", role="status"), theme, log_out if password() else None]
    return dmc.MantineProvider(
        [
            html.A("Skip to the page", href="#page", className="skip"),
            html.Nav([brand, *groups], **attributes(aria_label="Pages")),
            html.Div([html.Header(bar, className="top"), html.Main(id="page", tabIndex=-1)], className="frame"),
            dmc.NotificationContainer(id="notifications"),
            dcc.Interval(id="jobs-poll"),
            *(dcc.Store(id=name) for name in ("address", "drawn", "destination", "jobs")),
        ],
        theme=THEME,
        defaultColorScheme="auto",
    )


def _entry(page: Page) -> Component:
    words = [icon(page.name), html.Span(page.title)]
    return html.A(words, href=link(page.path), className="entry", **attributes(data_path=page.path))


def run_label(run: Run) -> str:
    """causal · 6 models · 1 s, 10 s · 4 Jan 2027 10:50"""
    models = [MODEL_LABELS[name] for name in run.models or run.settings.models if name != "persistence"]
    words = [
        "paper (look-ahead)" if run.settings.protocol == "paper" else "applied" if run.kind == "apply" else "causal",
        f"{len(models) + 1} models" if len(models) > 1 else "".join(models) or "Persistence",
        ", ".join(map(duration, run.horizons_s)) if run.state == "done" else run.state,
        when(run.created),
    ]
    return " · ".join(words)


def pickers(page: Page, view: View) -> list[Component]:
    """The storm and the run that the page shows, as controls."""
    if page.needs == "nothing":
        return []
    storms = {storm.id: storm.name for storm in view.workspace.storms.list()}
    words = {"placeholder": "Search" if storms else "None yet", "nothingFoundMessage": "No such storm"}
    chosen = [select("storm", "Storm", storms, view.get("storm"), searchable=True, disabled=not storms, **words)]
    if page.needs == "run":
        runs = {run.id: run_label(run) for run in view.workspace.runs.list(view.get("storm"))}
        chosen.append(select("run", "Run", runs, view.get("run"), placeholder="None yet", disabled=not runs))
    return chosen
