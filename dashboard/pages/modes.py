"""How well each mode was forecast, and which modes the error of their sum comes from."""

from typing import Any

import pandas as pd

from dashboard import kit
from dashboard.figures import forecasts
from dashboard.figures.scores import error_by_mode
from dashboard.figures.style import Figure
from dashboard.kit import WINDOW, Chart, Page, Region, Table, View
from dashboard.kit.scoring import ERRORS, SKILL, horizon_control, horizon_of, scored_window_controls
from engine.errors import GicastError
from engine.evaluation.scores import BY_MODE, Tracks, error_shares, score, tracks
from engine.names import MODEL_LABELS
from engine.text import duration, mode_label
from engine.workspace import Run, Workspace

KEYS = (*WINDOW, "model", "horizon")
OBSERVED = {
    "causal": "A mode's observed value is its last sample in the trailing window, so the modes sum to the reading.",
    "paper": "The observed modes come from the whole record, so each already holds some of its own future.",
}


def decomposing_models(run: Run) -> list[str]:
    """The paper's own model comes first."""
    return [model for model in reversed(run.models) if model.startswith("ceemdan")]


def _model(view: View) -> str:
    if not decomposing_models(view.run):
        raise GicastError("This run has no CEEMDAN model, so it forecasts no modes.")
    return view.choice("model", decomposing_models(view.run))


def _read(workspace: Workspace, run_id: str, model: str, horizon_s: float) -> tuple[Tracks, forecasts.Series]:
    modes = tracks(workspace.runs.modes(run_id, model, horizon_s), BY_MODE)
    if not modes:
        raise GicastError("No mode was forecast: the model's window never filled in the test interval.")
    return modes, forecasts.by_target(modes, "mode")


def _stored(view: View) -> tuple[Tracks, forecasts.Series]:
    return kit.held(_read, view.workspace, view.run.id, _model(view), horizon_of(view))


def _scores(view: View) -> pd.DataFrame:
    def compute(view: View) -> pd.DataFrame:
        modes = _stored(view)[0]
        return score(modes, BY_MODE, *view.window).merge(error_shares(modes, *view.window), how="left")

    return kit.cached("mode-scores", view.only(KEYS), compute).drop(columns="coverage")


def _mode(view: View) -> str:
    scores = _scores(view)
    return view.choice("mode", [*scores["mode"]], scores["mode"][scores["share"].astype(float).fillna(0).idxmax()])


def _grid(view: View) -> Figure:
    return forecasts.mode_grid(_stored(view)[1], _model(view), _scores(view), view.window)


def _enlarged(view: View) -> Figure:
    return forecasts.one_mode(_stored(view)[1], _mode(view), _model(view), _scores(view), view.window)


def _series(view: View, *modes: str) -> pd.DataFrame:
    series = _stored(view)[1]
    frames = {mode: view.window.of(series[mode])[["observed", "forecast"]] for mode in modes or series}
    table = pd.concat(frames, axis=1)
    return table.set_axis([f"{mode}_{column}" for mode, column in table], axis=1)


def _origin(view: View) -> kit.Origin:
    origin = kit.origin_of(view)
    if not decomposing_models(view.run):
        return origin
    return origin._replace(
        subject=f"{origin.subject} · {MODEL_LABELS[_model(view)]}, {duration(horizon_of(view))} ahead"
    )


def _mode_control(view: View) -> Any:
    return kit.select(
        "mode", "Enlarged mode", {mode: mode_label(mode) for mode in _stored(view)[1]}, _mode(view), w=130
    )


def _score_rows(view: View) -> pd.DataFrame:
    scores = _scores(view)
    return scores.assign(mode=scores["mode"].map(mode_label))


WINDOW_BAR = Region("modes-window", scored_window_controls, WINDOW, "toolbar")
MODE_CONTROL = Region("modes-choice", _mode_control, (*KEYS, "mode"), "toolbar")
GRID = Chart(
    "modes-grid",
    "Observed and predicted modes",
    _grid,
    KEYS,
    about="Click a mode to enlarge it. Drag over any to score that window.",
    series=_series,
    origin=_origin,
    click="mode",
)
ENLARGED = Chart(
    "modes-grid-mode",
    "One mode, enlarged",
    _enlarged,
    (*KEYS, "mode"),
    series=lambda view: _series(view, _mode(view)),
    origin=_origin,
)
SHARES = Chart(
    "modes-shares",
    "Where the error comes from",
    lambda view: error_by_mode(_scores(view), _model(view)),
    KEYS,
    about="Each mode's part in the squared error of the sum. A mode whose errors cancel the others' is negative.",
    series=lambda view: _scores(view)[[*BY_MODE, "share"]],
    origin=_origin,
)
SCORES = Table(
    "modes-scores",
    "Scores of each mode",
    _score_rows,
    [
        kit.column("mode", "Mode", term="imf", sortable=False),
        SKILL,
        *ERRORS,
        kit.column("share", "Share of the error", ".1%"),
    ],
    KEYS,
    about="Skill is against persistence of the same mode.",
    origin=_origin,
)


def _without_modes(view: View) -> Any:
    others = [run for run in view.workspace.runs.list(view.run.storm_id) if run.active or decomposing_models(run)]
    others = [run for run in others if any(model.startswith("ceemdan") for model in run.settings.models)]
    actions = [kit.link_button("Open a run that has one", view.link("/modes", run=run.id), True) for run in others[:1]]
    actions.append(kit.link_button("Start a run", kit.link("/runs", storm=view.run.storm_id), not others))
    return kit.empty("This run forecasts no modes", "Only the CEEMDAN models do, and this run has none.", *actions)


def _layout(view: View) -> Any:
    models = decomposing_models(view.run)
    if not models:
        return _without_modes(view)
    model = kit.select("model", "Model", {name: MODEL_LABELS[name] for name in models}, _model(view), w=260)
    return [
        kit.toolbar(model, horizon_control(view), MODE_CONTROL(view)),
        WINDOW_BAR(view),
        GRID(view),
        kit.notice(OBSERVED[view.run.settings.protocol]),
        ENLARGED(view),
        SHARES(view),
        SCORES(view),
    ]


PAGE = Page(
    path="/modes",
    title="IMF predictions",
    about=["The forecast of each ", kit.term("IMF"), " against what it turned out to be."],
    needs="run",
    prefers=lambda run: bool(decomposing_models(run)),
    layout=_layout,
    parts=[WINDOW_BAR, MODE_CONTROL, GRID, ENLARGED, SHARES, SCORES],
    keys=("model", "horizon"),
)
