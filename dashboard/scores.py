"""A view's scores and forecasts, for the Comparison page and the report. `beside` names a second run."""

import numpy as np
import pandas as pd

from dashboard.figures.forecasts import Series, by_target
from dashboard.kit import WINDOW, View, cached, held
from dashboard.kit.scoring import horizon_of
from engine.evaluation.scores import BY_MODEL, Tracks, score, tracks
from engine.evaluation.uncertainty import reliability, skill_differences, skill_intervals
from engine.workspace import Run, Workspace

KEYS = (*WINDOW, "horizon", "beside")


def beside(view: View) -> Run | None:
    return view.workspace.runs.get(view.get("beside")) if view.get("beside") else None


def sides(view: View) -> dict[str, Run]:
    """The run as A, and as B the one beside it, if that has the horizon."""
    other = beside(view)
    return {"A": view.run} | ({"B": other} if other and horizon_of(view) in other.horizons_s else {})


def _read(workspace: Workspace, run_id: str, horizon_s: float) -> tuple[Tracks, Series]:
    split = tracks(workspace.runs.forecasts(run_id, None, horizon_s, "gic"), BY_MODEL)
    return split, by_target(split, "model")


def _tracks(view: View, run: Run, horizon_s: float | None = None) -> Tracks:
    return held(_read, view.workspace, run.id, horizon_s or horizon_of(view))[0]


def series(view: View, side: str = "A") -> Series:
    run = sides(view).get(side)
    return held(_read, view.workspace, run.id, horizon_of(view))[1] if run else {}


def _with_intervals(forecasts: Tracks, view: View) -> pd.DataFrame:
    bounds = skill_intervals(forecasts, *view.window).drop(columns="skill")
    return score(forecasts, BY_MODEL, *view.window).merge(bounds, how="left").astype({"low": float, "high": float})


def scores(view: View) -> pd.DataFrame:
    """Every score of each side's models, in the window and at the horizon, with the interval on the skill."""

    def compute(view: View) -> pd.DataFrame:
        tables = [
            _with_intervals(_tracks(view, run), view).assign(side=side, run=run.id) for side, run in sides(view).items()
        ]
        return pd.concat(tables, ignore_index=True)

    return cached("scores", view.only(KEYS), compute)


def own_scores(view: View) -> pd.DataFrame:
    table = scores(view)
    return table[table["side"] == "A"]


def at_every_horizon(view: View) -> pd.DataFrame:
    tables = [skill_intervals(_tracks(view, view.run, each), *view.window) for each in view.run.horizons_s]
    return pd.concat(tables, ignore_index=True)


def differences(view: View) -> pd.DataFrame:
    table = skill_differences(_tracks(view, view.run), *view.window)
    cases = {"Window too short": table["low"].isna(), "Better": table["low"] > 0, "Worse": table["high"] < 0}
    return table.assign(verdict=np.select([*cases.values()], [*cases], "Not told apart"))


def interval_reliability(view: View) -> pd.DataFrame:
    return reliability(_tracks(view, view.run), *view.window)


def forecast_rows(view: View) -> pd.DataFrame:
    """The stored forecasts of both sides that are for a time in the window."""
    horizon_s, (start, end) = horizon_of(view), view.window
    read = view.workspace.runs.forecasts
    table = pd.concat(read(run.id, None, horizon_s, "gic").assign(run=run.id) for run in sides(view).values())
    ahead = pd.Timedelta(seconds=horizon_s)
    if start:
        table = table[table["issued"] >= start - ahead]
    return table[table["issued"] <= end - ahead] if end else table
