"""The form for a new run."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.figures.runs import split_figure
from dashboard.kit import Region, View
from dashboard.kit.forms import disclosure
from dashboard.runs.command import command_box
from dashboard.runs.request import KEYS, TEST_KEYS, as_words, forecastable, settings_of, usual_horizons, with_storm
from engine.command_line import compare_command
from engine.errors import GicastError
from engine.evaluation.plan import estimate_seconds, plan
from engine.names import DEFAULT_MODELS, LOOK_AHEAD_LABEL, MODEL_LABELS, NETWORK_MODELS
from engine.record import LABELS, possible
from engine.settings import RunSettings
from engine.text import duration, span

USUAL = RunSettings()
GRID_LABELS = {"window": "Window (samples)", "filters": "Filters", "units": "Units", "learning_rate": "Learning rate"}
TRAINING_LABELS = {"epochs": "Most epochs", "folds": "Folds", "trials": "CEEMDAN trials", "sifts": "Sifts"}


def _field(view: View, key: str, label: str, usual: Any, width: int = 112, **props: Any) -> Component:
    """An emptied field falls back on the usual value, which then shows as its placeholder."""
    words = usual if isinstance(usual, str) else as_words(usual)
    return kit.text_input(key, label, view.get(key, words), **{"placeholder": words or "usual", "w": width, **props})


def _models(view: View) -> Component:
    boxes = [
        dmc.Checkbox(label=kit.model_name(name), value=name, disabled=name == "persistence") for name in MODEL_LABELS
    ]
    chosen = {"persistence", *view.choices("models", list(MODEL_LABELS), DEFAULT_MODELS)}
    value = [name for name in MODEL_LABELS if name in chosen]
    return dmc.CheckboxGroup(html.Div(boxes, className="toolbar"), id={"key": "models"}, label="Models", value=value)


def _more(view: View) -> Component:
    grid = [_field(view, key, label, getattr(USUAL.grid, key), 140) for key, label in GRID_LABELS.items()]
    training = [_field(view, key, label, getattr(USUAL, key)) for key, label in TRAINING_LABELS.items()]
    decomposers = {"gicast": "gicast", "pyemd": "PyEMD (slow)"}
    training.append(kit.segmented("decomposer", "Decomposer", decomposers, view.choice("decomposer", [*decomposers])))
    parts = [
        html.P(
            "The search tries every combination of these lists, on folds that run forward in time.", className="muted"
        ),
        kit.toolbar(*grid),
        kit.toolbar(*training),
    ]
    if fields := {name: LABELS[name] for name in view.storm.channels if name != "gic"}:
        inputs = kit.multi_select("inputs", "Field inputs (causal)", fields, view.choices("inputs", [*fields]), miw=238)
        parts.append(kit.toolbar(inputs, _field(view, "delay", "Known after", f"{USUAL.input_delay_s:g}s")))
    changed = any(view.get(key) for key in (*GRID_LABELS, *TRAINING_LABELS, "decomposer", "inputs", "delay"))
    return disclosure("Grid search, training and field inputs", *parts, open=changed)


def _test_interval(view: View) -> list[Component]:
    times = [
        kit.time_input(view, "test_start", "Test from (UTC)", "by the share"),
        kit.time_input(view, "test_end", "Test to (UTC)", "the end"),
    ]
    share = _field(view, "split", "Training share", USUAL.split, disabled=bool(view.get("test_start")))
    clear = kit.preset("Split by share", test_start=None, test_end=None)
    return [share, *times, clear] if any(map(view.get, TEST_KEYS)) else [share, *times]


def _split(view: View) -> Component:
    readings = possible(view.record.gic.readings)
    try:
        planned = plan(view.record, settings_of(view).model_copy(update={"models": ("persistence",), "horizons_s": ()}))
        test = planned.test_start, planned.test_end
    except GicastError:  # the summary gives the reason
        test = None
    return kit.graph("runs-split", split_figure(readings, test))


def _summary(view: View) -> list[Component]:
    settings = settings_of(view)
    planned = plan(view.record, settings)
    training = planned.readings.index.searchsorted(planned.test_start)
    tested = len(planned.readings.loc[planned.test_start : planned.test_end])
    searched = not set(settings.models).isdisjoint(NETWORK_MODELS)
    candidates = len(settings.grid.candidates())
    figures = kit.stats(
        ("Estimated time", f"about {rough_duration(estimate_seconds(training + tested, settings))}", "on two cores"),
        ("Training readings", f"{training:,}", f"every {duration(planned.cadence_s)}"),
        ("Test readings", f"{tested:,}", span(planned.test_start, planned.test_end)),
        (
            "Grid",
            f"{candidates} × {settings.folds}" if searched else "none",
            "candidates × folds" if searched else "no network",
        ),
    )
    warning = [kit.notice(f"{LOOK_AHEAD_LABEL}.", "warning")] if settings.protocol == "paper" else []
    return [figures, *warning, *map(kit.notice, planned.notes), command_box(compare_command(view.storm.name, settings))]


def rough_duration(seconds: float) -> str:
    """An estimate deserves no third digit."""
    unit = 5 if seconds < 55 else 60 if seconds < 5400 else 1800
    return duration(max(round(seconds / unit), 1) * unit)


def _of_the_storm(draw: Callable[[View], Any]) -> Callable[[View], Any]:
    return lambda view: draw(with_storm(view))


TEST_INTERVAL = Region("runs-test", _test_interval, ("split", *TEST_KEYS), "toolbar")
SPLIT = Region("runs-split-figure", _of_the_storm(_split), ("split", *TEST_KEYS))
SUMMARY = Region("runs-summary", _of_the_storm(_summary), KEYS)
PARTS = [TEST_INTERVAL, SPLIT, SUMMARY]


def form(view: View) -> Component:
    storms = {storm.id: storm.name for storm in forecastable(view)}
    if not storms:
        upload = kit.link_button("Upload a record", kit.link("/upload"), True)
        return kit.empty("No storm to forecast", "A run needs a stored storm with a GIC channel.", upload)
    view = with_storm(view)
    storm = kit.select("storm", "Storm", storms, view.storm.id, searchable=True, w=320)
    protocols = {"causal": "Causal", "paper": "Paper (look-ahead)"}
    protocol = kit.segmented("protocol", "Protocol", protocols, view.choice("protocol", [*protocols]))
    horizons = _field(view, "horizons", "Horizons (up to 10 min)", usual_horizons(view.storm), 160)
    buttons = [
        dmc.Button("Start the run", id="runs-start"),
        dmc.Button("Forecast the whole storm, with no training", id="runs-forecast", variant="default"),
    ]
    return kit.card(
        "New run",
        kit.toolbar(storm, protocol, horizons, _field(view, "seed", "Seed", USUAL.seed, 84)),
        _models(view),
        TEST_INTERVAL(view),
        SPLIT(view),
        _more(view),
        SUMMARY(view),
        html.Div(buttons, className="buttons"),
        about=[
            "Every model is scored beside ",
            kit.term("persistence"),
            ". Only the ",
            kit.term("causal"),
            " protocol could run live.",
        ],
        actions=kit.provenance_badge(view.storm.provenance, "GIC"),
        id="runs-form",
    )
