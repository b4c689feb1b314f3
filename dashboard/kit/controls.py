"""Controls that write one key of the address. They need no callback: whatever has that key is redrawn."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import dash_mantine_components as dmc
from dash import Dash, Input, html
from dash.development.base_component import Component

from dashboard.kit.components import attributes, navigate
from dashboard.kit.view import ADDRESS, View, in_address

T = TypeVar("T")

ITEMS_IN_A_PAGE = 15


def _data(options: Mapping[Any, str]) -> list[dict[str, str]]:
    return [{"value": in_address(value), "label": label} for value, label in options.items()]


def labelled(label: Any, control: Any) -> Component:
    """A label above a control that has none of its own."""
    return html.Div([html.Div(label, className="field-label"), control], className="field")


def select(key: str, label: str, options: Mapping[Any, str], value: Any, **props: Any) -> Component:
    """One of many. `options` maps each value to its label."""
    chosen = in_address(value) if value in options else None
    props = {"allowDeselect": False, **props}
    return dmc.Select(id={"key": key}, label=label, data=_data(options), value=chosen, **props)


def segmented(key: str, label: str, options: Mapping[Any, str], value: Any) -> Component:
    """One of a few."""
    named = attributes(aria_label=label)
    return labelled(label, dmc.SegmentedControl(id={"key": key}, data=_data(options), value=in_address(value), **named))


def multi_select(key: str, label: str, options: Mapping[Any, str], values: Sequence[Any], **props: Any) -> Component:
    """Any of many, which `View.choices` reads."""
    return dmc.MultiSelect(id={"key": key}, label=label, data=_data(options), value=[*map(in_address, values)], **props)


def switch(key: str, label: str, on: bool) -> Component:
    """Writes `on` or `off`."""
    return dmc.Switch(id={"switch": key}, label=label, checked=on, className="switch")


def text_input(key: str, label: str, value: str, **props: Any) -> Component:
    """Written on Enter, or on leaving the field."""
    return dmc.TextInput(id={"key": key}, label=label, value=value, debounce=True, **props)


def paged(view: View, items: Sequence[T]) -> tuple[Sequence[T], Component]:
    """The items on the page that the key `page` names, and the line that counts them and turns the pages."""
    pages = range(1, math.ceil(len(items) / ITEMS_IN_A_PAGE) + 1)
    page = view.choice("page", pages)
    first, stop = (page - 1) * ITEMS_IN_A_PAGE, min(page * ITEMS_IN_A_PAGE, len(items))
    count = html.Span(f"{first + 1:,} to {stop:,} of {len(items):,}", className="muted")
    turns = [preset(text, page=to) for text, to in [("Previous", page - 1), ("Next", page + 1)] if to in pages]
    return items[first:stop], html.Div([count, *turns], className="buttons")


def time_input(view: View, key: str, label: str, placeholder: str) -> Component:
    return text_input(key, label, view.get(key).replace("T", " ").removesuffix("Z"), placeholder=placeholder, w=176)


def preset(text: str, current: bool = False, **changes: object) -> Component:
    """A button that sets several keys at once. None drops a key."""
    values = {key: None if value is None else in_address(value) for key, value in changes.items()}
    state = attributes(data_set=json.dumps(values), aria_pressed=str(current).lower())
    return html.Button(text, className="button", **state)


def window_controls(view: View, *presets: Component, whole: str = "Whole record") -> list[Component]:
    """The window as two fields, for the keyboard, and buttons. Put them in a region with the keys start and end."""
    fields = [time_input(view, "start", "From (UTC)", "the start"), time_input(view, "end", "To (UTC)", "the end")]
    everything = preset(whole, not (view.get("start") or view.get("end")), start=None, end=None)
    return [*fields, html.Div([everything, *presets], className="buttons")]


def tabs(key: str, label: str, options: Mapping[str, str], value: str) -> Component:
    """The row of tabs only. What they show is a region with their key."""
    row = [dmc.TabsTab(title, value=name) for name, title in options.items()]
    return dmc.Tabs(dmc.TabsList(row, **attributes(aria_label=label)), id={"key": key}, value=value)


def on_click(app: Dash, button_id: str, act: Callable[[View], object]) -> None:
    """Have a button act on the view, and then draw the page afresh."""

    @app.callback(Input(button_id, "n_clicks"), ADDRESS, prevent_initial_call=True)
    def clicked(clicks: int | None, address: dict) -> None:
        if clicks:
            act(View.at(address))
            navigate()
