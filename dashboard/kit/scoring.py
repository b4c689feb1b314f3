"""What the pages that score a run have in common: the horizon, the window's presets and the score columns."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from dashboard.figures.series import Window
from dashboard.kit.cache import cached
from dashboard.kit.components import notice
from dashboard.kit.controls import preset, segmented, select, window_controls
from dashboard.kit.grid import column
from dashboard.kit.view import View
from engine.errors import GicastError
from engine.evaluation.scores import most_active_window
from engine.studies.published import WINDOWS
from engine.text import duration, span

SKILL = column("skill", "Skill", ".3f", "skill")
_RANGE = "params.value == null ? '–' : d3.format('.3f')(params.value) + ' to ' + d3.format('.3f')(params.data.high)"
BOUNDS = column("low", "95% interval", ".3f", "bootstrap", valueFormatter={"function": _RANGE}, minWidth=68, flex=1.5)
ERRORS = [
    column("r2", "R²", ".4f", "r2"),
    column("rmse", "RMSE (A)", ".3r", "rmse"),
    column("mae", "MAE (A)", ".3r", "mae"),
]


def horizon_of(view: View) -> float:
    return view.choice("horizon", view.run.horizons_s)


def horizon_control(view: View) -> Component:
    options = {horizon_s: duration(horizon_s) for horizon_s in view.run.horizons_s}
    return (segmented if len(options) < 6 else select)("horizon", "Horizon", options, horizon_of(view))


def most_active(view: View) -> tuple[pd.Timestamp, pd.Timestamp]:
    def find(view: View) -> tuple[pd.Timestamp, pd.Timestamp]:
        run = view.run
        return most_active_window(view.workspace.runs.forecasts(run.id, run.models[0], run.horizons_s[0], "gic"))

    return cached("most-active", view.only(()), find)


def scored_window_controls(view: View) -> list[Any]:
    """The window's fields and presets. The paper's two windows are offered where the run forecasts them."""
    first, last = pd.Timestamp(view.run.test_start), pd.Timestamp(view.run.test_end)
    windows = {f"Paper: {name}": ends for name, ends in WINDOWS.items() if ends[0] < last and ends[1] > first}
    windows["Most active 5 min"] = most_active(view)
    try:
        now = view.window
    except GicastError:  # the figures say what is wrong, and the fields stay so that it can be put right
        now = Window()
    presets = [preset(name, ends == now, start=ends[0], end=ends[1]) for name, ends in windows.items()]
    controls = window_controls(view, *presets, whole="Test interval")
    if (now.start and now.start > last) or (now.end and now.end < first):
        return [*controls, notice(f"This window lies outside the test interval, {span(first, last)}.", "warning")]
    return controls
