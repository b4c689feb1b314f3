"""What the buttons of the Runs page do. A run that cannot work is refused here, before it is queued."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, State, html, no_update
from dash.development.base_component import Component

from dashboard import kit
from dashboard.kit import View
from dashboard.kit.forms import pressed
from dashboard.runs.request import settings_of
from engine import jobs
from engine.errors import GicastError
from engine.evaluation.plan import plan, plan_to_apply, usable_readings
from engine.settings import RunSettings
from engine.workspace import Run, Workspace
from engine.workspace.models import RunKind


def start(workspace: Workspace, storm_id: str, settings: RunSettings, kind: RunKind, source: str | None = None) -> None:
    record = workspace.storms.record(storm_id)
    if kind == "apply":
        plan_to_apply(record, settings, workspace.runs.weights(source or ""))
    elif kind == "compare":
        plan(record, settings)
    else:
        usable_readings(record)
    _open(jobs.submit_run(workspace, storm_id, settings, kind, source_run_id=source))


def _open(run: Run) -> None:
    kit.navigate(kit.link("/runs", storm=run.storm_id, run=run.id))


def _cancel(view: View, task_id: str) -> None:
    jobs.cancel(view.workspace, task_id)
    kit.navigate()


def _again(view: View, run_id: str) -> None:
    run = view.workspace.runs.get(run_id)
    start(view.workspace, run.storm_id, run.settings, run.kind, run.source_run_id)


def _delete(view: View, run_id: str) -> None:
    view.workspace.runs.delete(run_id)
    kit.notify("The run is in the trash, from where it can be restored.")
    kit.navigate(kit.link("/runs", **{**view.query, "run": None}) if view.get("run") == run_id else "")


def _restore(view: View, run_id: str) -> None:
    _open(view.workspace.runs.restore(run_id))


ACTIONS: dict[str, Callable[[View, str], None]] = {
    "Cancel": _cancel,
    "Run again": _again,
    "Delete": _delete,
    "Restore": _restore,
}


def action_button(action: str, task_id: str, place: str, subject: str = "") -> Component:
    """A button in a list has a `subject`, which tells it from its neighbours for a screen reader."""
    id = {"runs-action": action, "task": task_id, "place": place}
    if subject:
        named = kit.attributes(aria_label=f"{action}: {subject}")
        return dmc.Button(action, id=id, variant="subtle", size="compact-xs", **named)
    return html.Button(action, id=id, className="button")


def register(app: Dash) -> None:
    def on_click(button: str, *states: State) -> Callable:
        once = [(Output(button, "loading"), True, False)]
        return app.callback(
            Output(button, "title"),
            Input(button, "n_clicks"),
            kit.ADDRESS,
            *states,
            running=once,
            prevent_initial_call=True,
        )

    @on_click("runs-start", State({"key": ALL}, "id"), State({"key": ALL}, "value"))
    def compare(_: int, address: dict, ids: list[dict], values: list[Any]) -> Any:
        # A field that was left by this very click has not reached the address yet.
        words = (",".join(value) if isinstance(value, list) else value or "" for value in values)
        view = View(kit.current_workspace(), {id["key"]: text for id, text in zip(ids, words, strict=True)})
        start(view.workspace, view.storm.id, settings_of(view), "compare")
        return no_update

    @on_click("runs-forecast", State({"key": "storm"}, "value"))
    def forecast(_: int, address: dict, storm_id: str) -> Any:
        start(kit.current_workspace(), storm_id, RunSettings(models=("pretrained",)), "forecast")
        return no_update

    @on_click("runs-apply", State("runs-apply-to", "value"))
    def apply(_: int, address: dict, storm_id: str | None) -> Any:
        if not storm_id:
            raise GicastError("Choose the storm to apply these models to.")
        view = View.at(address)
        start(view.workspace, storm_id, view.run.settings, "apply", view.run.id)
        return no_update

    buttons = {"runs-action": MATCH, "task": MATCH, "place": MATCH}

    @app.callback(Output(buttons, "title"), Input(buttons, "n_clicks"), kit.ADDRESS, prevent_initial_call=True)
    def act(_: int, address: dict) -> Any:
        button = pressed()
        ACTIONS[button["runs-action"]](View.at(address), button["task"])
        return no_update

    dragged = Output("runs-split", "className"), Input("runs-split", "relayoutData")
    app.clientside_callback(ClientsideFunction("runs", "fromDrag"), *dragged, prevent_initial_call=True)
