"""From the address to the page.

A new visit draws the whole page. Within a visit, only the parts whose keys have changed are sent. Dash's own router is
not used, because it builds the page again at each change of the query, and so at each zoom.
"""

from collections.abc import Mapping
from typing import Any

from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, State, ctx, html, no_update

from dashboard.kit.components import empty, link_button, reason, waiting
from dashboard.kit.labels import origin_badges
from dashboard.kit.page import Page, Unfinished
from dashboard.kit.parts import Chart, Region, Table
from dashboard.kit.shell import pickers
from dashboard.kit.view import View, link

CHARTS = {"chart": ALL, "zoom": ALL}
PART_OUTPUTS = [(CHARTS, "figure"), (CHARTS, "style"), ({"table": ALL}, "rowData"), ({"region": ALL}, "children")]

NOT_FOUND = Page(
    path="/",
    title="No such page",
    about="",
    layout=lambda view: empty("No page has this address", "Check the link, or choose a page on the left."),
)


def register_router(app: Dash, pages: Mapping[str, Page]) -> None:
    @app.callback(
        Output("drawn", "data"),
        Output("page", "children"),
        Output("pickers", "children"),
        *(Output(*output) for output in PART_OUTPUTS),
        Input("address", "data"),
        State("drawn", "data"),
        prevent_initial_call=True,
    )
    def draw(address: dict, drawn: dict | None) -> list[Any]:
        page, view = pages.get(address["path"], NOT_FOUND), View.at(address)
        part_outputs, changed, props = ctx.outputs_list[3:], set(), {}
        frame: list[Any]
        if same_visit := drawn is not None and drawn["visit"] == address["visit"]:
            before = drawn["query"] | {"jobs": drawn["jobs"]}
            view = View(
                view.workspace, {key: before[key] for key in ("storm", "run") if key in before} | {**view.query}
            )
            after = {**view.query, "jobs": address["jobs"]}
            changed = {key for key in before | after if before.get(key) != after.get(key)}
        if drawn and same_visit and drawn["ready"] and not changed & {"storm", "run", *page.keys}:
            frame, ready = [no_update, no_update], True
            shown = {_part_id(output) for outputs in part_outputs for output in outputs}
            props = {part.id: part.props(page.seen(view)) for part in _stale(page, shown, changed)}
        else:
            view, content, ready = _whole(page, view)
            # Pickers that are sent again lose what is being typed in them.
            settled = drawn and same_visit and drawn["query"] == view.query
            frame = [html.Div(content, id=f"visit-{address['visit']}"), no_update if settled else pickers(page, view)]
        follows_jobs = not ready or any("jobs" in each.keys for each in (page, *page.parts))
        state = {"query": view.query, "title": page.title, "ready": ready, "follows_jobs": follows_jobs}
        updates = [
            [props.get(_part_id(output), {}).get(output["property"], no_update) for output in outputs]
            for outputs in part_outputs
        ]
        return [address | state, *frame, *updates]

    def in_browser(function: str, *dependencies: Any, at_start: bool = False) -> None:
        app.clientside_callback(
            ClientsideFunction("address", function), *dependencies, prevent_initial_call=not at_start
        )

    in_browser("arrive", Input("destination", "data"), at_start=True)
    in_browser("settle", Input("drawn", "data"), Input("jobs", "data"))
    for control, prop in [({"key": MATCH}, "value"), ({"switch": MATCH}, "checked")]:
        in_browser("fromControl", Output(control, "name"), Input(control, prop), State(control, "id"))
    zooming = {"chart": MATCH, "zoom": True}
    in_browser("fromZoom", Output(zooming, "relayoutData"), Input(zooming, "relayoutData"))


def _part_id(output: dict) -> str:
    return next(output["id"][kind] for kind in ("chart", "table", "region") if kind in output["id"])


def _stale(page: Page, shown: set[str], changed: set[str]) -> list[Chart | Region | Table]:
    """The parts to draw again. A region draws those that it holds by itself."""
    stale = [part for part in page.parts if part.id in shown and changed & set(part.keys)]
    within = {inner.id for part in stale if isinstance(part, Region) for inner in part.holds}
    return [part for part in stale if part.id not in within]


def _whole(page: Page, view: View) -> tuple[View, list[Any], bool]:
    """The completed view, the page's content, and whether that is the page's own layout."""
    badges, ready = [], False
    try:
        view = page.completed(view)
        content = _obstacle(page, view)
        if content is None:
            badges = origin_badges(page.origin(page.seen(view))) if page.needs != "nothing" else []
            content = page.layout(page.seen(view))
            content, ready = (content.content, False) if isinstance(content, Unfinished) else (content, True)
    except Exception as error:
        ways_on = [link_button("Start this page afresh", link(page.path), True), link_button("Runs", link("/runs"))]
        content = empty("This view cannot be shown", reason(error), *ways_on, sign="warning")
    title = html.Div([html.H1(page.title), html.P(page.about, className="about")])
    heading = html.Header([title, html.Div(badges, className="badges")], className="heading")
    return view, [heading, html.Div(content, className="region")], ready


def _obstacle(page: Page, view: View) -> Any:
    """What to show instead of a page whose storm or finished run is not there."""
    if page.needs != "nothing" and not view.get("storm"):
        ways_on = [link_button("Upload a record", link("/upload"), True), link_button("Storms", link("/storms"))]
        return empty("No storm is stored yet", "Upload a record of your own, or fetch a public storm.", *ways_on)
    if page.needs != "run":
        return None
    if not view.get("run"):
        start = link_button("Start a run", link("/runs", storm=view.storm.id), True)
        return empty("This storm has no run yet", "A run trains the models and forecasts the test interval.", start)
    if view.run.active:
        return waiting("This run is not finished yet", view.run.stage, view.run.share)
    if view.run.state != "done":
        again = link_button("Open it in Runs", view.link("/runs"), True)
        title = "This run failed" if view.run.state == "failed" else "This run was cancelled"
        return empty(title, view.run.error or "It has no results. You can run it again.", again, sign="warning")
    return None
