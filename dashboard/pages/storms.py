"""Every stored storm, the trash, and the catalogue of public storms."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, State, html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.kit import Page, Region, View
from dashboard.kit.forms import disclosure, pressed, small_button, task_progress
from dashboard.kit.labels import origin_badges, storm_origin
from dashboard.kit.watch import Watch
from engine import jobs
from engine.record import LABELS
from engine.sources import catalogue
from engine.text import duration, number, span, when
from engine.workspace import Storm

MOST_TRASHED_SHOWN = 50
ORDERS: dict[str, tuple[str, Callable[[Storm], Any]]] = {
    "added": ("Last added", lambda storm: -storm.created.timestamp()),
    "date": ("Latest storm", lambda storm: -storm.start.timestamp()),
    "peak": ("Largest peak", lambda storm: -(storm.peak or 0)),
    "name": ("Name", lambda storm: storm.name.casefold()),
}


def _matching(view: View) -> list[Storm]:
    words = view.get("search").casefold().split()

    def text(storm: Storm) -> str:
        sources = " ".join(f"{LABELS[name]} {each.provenance} {each.source}" for name, each in storm.channels.items())
        return f"{storm.name} {storm.start:%Y-%m-%d %B} {sources}".casefold()

    storms = view.workspace.storms.list()
    found = [storm for storm in storms if all(word in text(storm) for word in words)] if words else storms
    return sorted(found, key=ORDERS[view.choice("order", [*ORDERS])][1])


def _trace(values: Sequence[float | None]) -> Component:
    """The band between each span's lowest and highest reading, cut out of a coloured box. A gap has no width."""
    held = [value for value in values if value is not None] or [0]
    top, height = max(held), (max(held) - min(held)) or 1
    upper, lower = [], []
    for column, (low, high) in enumerate(zip(values[::2], values[1::2], strict=True)):
        x = f"{100 * column / max(len(values) // 2 - 1, 1):.1f}%"
        gap = low is None or high is None
        upper.append(f"{x} {50 if gap else 96 * (top - (high or 0)) / height:.0f}%")
        lower.append(f"{x} {50 if gap else 96 * (top - (low or 0)) / height + 4:.0f}%")
    return html.Div(className="small-trace", style={"clipPath": f"polygon({','.join(upper + lower[::-1]) or '0 0'})"})


def _button(text: str, action: str, target: str, name: str) -> Component:
    return small_button(text, {"storms": action, "target": target}, f"{text} {name}")


def _row(view: View, storm: Storm) -> Component:
    if view.get("rename") == storm.id:
        named = kit.attributes(aria_label="New name")
        name = dmc.TextInput(id={"storms-name": storm.id}, value=storm.name, inputProps={"autoFocus": True}, **named)
        actions = [_button("Save", "rename", storm.id, "the name"), kit.preset("Cancel", rename=None)]
    else:
        name = html.A(storm.name, href=kit.link("/", storm=storm.id))
        actions = [kit.preset("Rename", rename=storm.id), _button("Delete", "delete", storm.id, storm.name)]
    cadence_s = next(iter(storm.channels.values())).cadence_s
    cells: list[Any] = [
        [name, html.P(span(storm.start, storm.end), className="muted")],
        _trace(storm.trace),
        duration((storm.end - storm.start).total_seconds()),
        duration(cadence_s) if cadence_s else "–",
        "–" if storm.peak is None else f"{number(storm.peak, '.1f')} A",
        html.Div(origin_badges(storm_origin(storm)), className="badges"),
        html.Div(actions, className="buttons"),
    ]
    return html.Tr([html.Td(cell) for cell in cells])


def _list(view: View) -> Component:
    storms = _matching(view)
    if not storms and view.get("search"):
        return kit.empty("No storm matches", "Search by name, date, channel, provenance or file name.")
    if not storms:
        return kit.empty("No storm is stored yet", "Upload a record of your own, or fetch a public storm below.")
    shown, paging = kit.paged(view, storms)
    head = html.Tr([html.Th(each) for each in ("Storm", "Trace", "Span", "Cadence", "Peak", "Channels", "")])
    table = html.Table([html.Thead(head), html.Tbody([_row(view, storm) for storm in shown])], className="storms")
    return kit.card(None, table, paging, id="storms-stored")


LIST = Region("storms-list", _list, ("search", "order", "page", "rename"))


def _damaged(view: View) -> list[Component]:
    storms = view.workspace.storms
    lost = set(storms.ids()) - {storm.id for storm in storms.list()}
    advice = "is damaged and cannot be opened. Restore it from a backup, or delete it and import it again. "
    return [
        kit.notice([f"Storm {each} {advice}", _button("Delete", "delete", each, each)], "warning")
        for each in sorted(lost)
    ]


def _trash(view: View) -> Component | None:
    trashed = view.workspace.storms.trashed()
    items = [
        html.Li(
            [
                html.Span([storm.name, html.Span(f" · {when(storm.start)}", className="muted")]),
                _button("Restore", "restore", storm.id, storm.name),
            ]
        )
        for storm in trashed[:MOST_TRASHED_SHOWN]
    ]
    more = html.P([html.Code("gicast list --trash"), " shows the rest."]) if len(trashed) > len(items) else None
    return disclosure(f"Trash ({len(trashed)})", html.Ul(items, className="trash"), more) if trashed else None


def _download(name: str, view: View) -> Component | None:
    job = jobs.latest(view.workspace, "fetch", name=name)
    if job and job.state == "done" and str(job.result) in view.workspace.storms.ids():
        return kit.notice(html.A("Stored. Open it", href=kit.link("/", storm=job.result)), "good")
    return task_progress(job, "Fetching") if job and (job.active or job.state == "failed") else None


DOWNLOADS = {name: Region(f"storms-fetch-{name}", partial(_download, name), ("jobs",)) for name in catalogue.STORMS}
WATCH = Watch("storms-watch", lambda view: str(len(view.workspace.storms.list())))


def _catalogue(view: View) -> Component:
    items = []
    for name, entry in catalogue.STORMS.items():
        heading = html.Div([html.H3(entry.title), _button("Fetch", "fetch", name, name)], className="item-heading")
        labels = html.Div([kit.provenance_badge(entry.provenance, "GIC"), html.Code(name)], className="badges")
        items.append(html.Li([heading, html.P(entry.summary, className="muted"), labels, DOWNLOADS[name](view)]))
    names_by_credit: dict[str, list[str]] = {}
    for name, entry in catalogue.STORMS.items():
        names_by_credit.setdefault(entry.credit, []).append(name)
    credits = [html.P(f"{', '.join(names)}. {credit}.") for credit, names in names_by_credit.items()]
    about = "Downloaded by the server from public archives. Credit their owners in anything that you publish."
    return kit.card(
        "Public storms", html.Ul(items, className="catalogue"), about=about, footer=credits, id="storms-catalogue"
    )


def _layout(view: View) -> list:
    search = dmc.TextInput(
        id={"key": "search"},
        label="Search",
        value=view.get("search"),
        debounce=250,
        w=260,
        placeholder="Name, date or provenance",
    )
    order = kit.select(
        "order", "Order", {key: label for key, (label, _) in ORDERS.items()}, view.choice("order", [*ORDERS]), w=150
    )
    controls = kit.toolbar(search, order, kit.link_button("Upload a record", kit.link("/upload"), primary=True))
    return [controls, *_damaged(view), LIST(view), _trash(view), _catalogue(view), WATCH(view)]


def _register(app: Dash) -> None:
    WATCH.register(app)

    @app.callback(
        Input({"storms": ALL, "target": ALL}, "n_clicks"),
        Input({"storms-name": ALL}, "n_submit"),
        State({"storms-name": ALL}, "value"),
        kit.ADDRESS,
        prevent_initial_call=True,
    )
    def act(clicks: list, submits: list, names: list[str], address: dict) -> None:
        button, view = pressed(), View.at(address)
        storms, query = view.workspace.storms, {**view.query, "rename": ""}
        action, target = button.get("storms", "rename"), button.get("target") or button["storms-name"]
        if action == "fetch":
            catalogue.entry(target)
            jobs.submit(view.workspace, "fetch", name=target)
        elif action == "rename":
            storms.rename(target, names[0])
        elif action == "restore":
            kit.notify(f"Restored {storms.restore(target).name}.")
        else:
            storms.delete(target)
            kit.notify("Moved to the trash, below the list. Its runs are kept.")
            if view.get("storm") == target:  # or every link in the navigation would lead to the deleted storm
                query |= dict.fromkeys(("storm", "run", "start", "end"), "")
        kit.navigate(kit.link("/storms", **query))


PAGE = Page(
    path="/storms",
    title="Storms",
    about="The records in this workspace, and public ones to fetch.",
    layout=_layout,
    parts=[LIST, *DOWNLOADS.values(), WATCH.part],
    register=_register,
)
