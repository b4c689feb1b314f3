"""Starting runs, following them, and keeping them in order."""

from dash import html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.kit import Page, View
from dashboard.runs import actions, details, form, lists


def _layout(view: View) -> list[Component | None]:
    if not view.get("run"):
        return [lists.QUEUE(view), form.form(view), lists.all_runs(view)]
    links = [kit.link_button("New run", kit.link("/runs", storm=view.get("storm")), primary=True)]
    first, *results = details.details(view)
    return [html.Div(links, className="buttons"), first, lists.QUEUE(view), *results, lists.all_runs(view)]


PAGE = Page(
    path="/runs",
    title="Runs",
    about="A run trains the models on the first part of a storm and forecasts the rest.",
    layout=_layout,
    parts=[*form.PARTS, *details.PARTS, *lists.PARTS],
    register=actions.register,
)
