"""Small pieces for pages that change things: which button was pressed, what was typed, and how the work stands."""

from typing import Any

from dash import ctx, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from dashboard.kit.components import attributes, notice, progress_bar
from engine.errors import GicastError
from engine.workspace import Job, Run


def pressed() -> Any:
    """The id of the button that fired this callback. Dash also fires it when such a button is merely drawn."""
    for trigger in ctx.triggered:
        if trigger["value"]:
            return ctx.triggered_prop_ids[trigger["prop_id"]]
    raise PreventUpdate


def entered_number(value: float | str | None) -> float | None:
    """A NumberInput's value. It is text while the field is empty, and for the likes of `2.50` or a lone minus."""
    try:
        return None if value is None or value == "" else float(value)
    except ValueError:
        raise GicastError(f"{value!r} is not a number.") from None


def small_button(text: str, id: dict[str, str], label: str) -> Component:
    """A button in a list. `label` tells a screen reader which item it acts on."""
    return html.Button(text, id=id, className="button", **attributes(aria_label=label))


def disclosure(summary: str, *children: Any, **details: Any) -> Component:
    """A form that stays folded until it is wanted."""
    return html.Details([html.Summary(summary), html.Div(list(children))], className="disclosure", **details)


def task_progress(task: Run | Job, title: str) -> Component:
    """A slim bar for work under way, or the reason why it failed."""
    if task.state == "failed":
        return notice(task.error, "alarm")
    words = html.Div([html.Strong(title), html.Span(f"{task.share:.0%}")])
    bar = progress_bar(task.share, title)
    return html.Div([words, bar, html.P(task.stage, className="muted")], className="task-progress")
