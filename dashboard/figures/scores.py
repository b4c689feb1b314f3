"""Scores as figures. Each takes a table of `engine.evaluation`."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.forecasts import Series
from dashboard.figures.series import Window
from dashboard.figures.style import INK, MODEL_COLOURS, MUTED, Figure, Trace, as_model, axis, figure, label, message
from engine.names import MODEL_LABELS
from engine.text import duration, mode_label, number

NAMES_ON_THE_LEFT = {"l": 205, "r": 14, "t": 22, "b": 44}
UNDER_A_LEGEND = {"l": 62, "r": 14, "t": 6, "b": 44}
NOTHING_SCORED = "No forecast in this window has a reading to be scored against."
ERROR_BINS = 61


def reference(value: float, on: str) -> dict[str, Any]:
    """A dashed line across the plot, at a value of the axis `on`."""
    other = "y" if on == "x" else "x"
    ends = {f"{on}0": value, f"{on}1": value, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
    return {"type": "line", **ends, "line": {"color": MUTED, "width": 1, "dash": "dash"}, "layer": "below"}


def whiskers(rows: pd.DataFrame, colour: str) -> dict[str, Any]:
    """Error bars from `low` to `high` about `skill`."""
    reach = {"array": (rows["high"] - rows["skill"]).to_numpy(), "arrayminus": (rows["skill"] - rows["low"]).to_numpy()}
    return {"type": "data", "symmetric": False, **reach, "color": colour, "thickness": 1.4, "width": 3}


def _rows_of_names(traces: list[Trace], count: int, x_axis: dict[str, Any], **layout: Any) -> Figure:
    names = axis(type="category", autorange="reversed", showgrid=False, ticks="", ticklabelstandoff=5)
    return figure(traces, max(250, 70 + 30 * count), xaxis=x_axis, yaxis=names, margin=NAMES_ON_THE_LEFT, **layout)


def skill_ranges(scores: pd.DataFrame) -> Figure:
    """Each model's skill with its bootstrap interval. Rows whose `side` is B are hollow."""
    rivals = scores[scores["model"] != "persistence"].dropna(subset="skill")
    if rivals.empty:
        return message("No model but persistence has a score in this window.")
    traces = []
    for (model, side), rows in rivals.groupby(["model", "side"], sort=False, observed=True):
        colour, name = MODEL_COLOURS[model], MODEL_LABELS[model] + (", B" if side == "B" else "")
        marker = {"color": colour, "size": 9, "symbol": "circle-open" if side == "B" else "circle"}
        points = {"x": rows["skill"].to_numpy(), "y": [name], "error_x": whiskers(rows, colour), "xhoverformat": ".3f"}
        traces.append({"type": "scatter", "mode": "markers", "name": name, "marker": marker, **points})
    zero = label("Persistence", 0, 1, xref="x", xanchor="center", font={"color": MUTED})
    x_axis = axis("Skill", rangemode="tozero")
    return _rows_of_names(traces, len(traces), x_axis, shapes=[reference(0, "x")], annotations=[zero])


def skill_by_horizon(intervals: pd.DataFrame) -> Figure:
    if intervals.empty:
        return message(NOTHING_SCORED)
    traces = []
    for place, (model, rows) in enumerate(intervals.groupby("model", sort=False, observed=True)):
        points = {"x": [*map(duration, rows["horizon_s"])], "y": rows["skill"].to_numpy(), "yhoverformat": ".3f"}
        bars = {"error_y": whiskers(rows, MODEL_COLOURS[model]), "offsetgroup": str(place)}
        traces.append({"type": "scatter", "mode": "lines+markers", **points, **bars, **as_model(model)})
    axes = {"xaxis": axis("Horizon", type="category", showgrid=False), "yaxis": axis("Skill")}
    # The models stand a little apart at each horizon, so that their intervals do not hide each other.
    return figure(traces, 320, **axes, showlegend=True, margin=UNDER_A_LEGEND, scattermode="group", scattergap=0.7)


def error_distributions(series: Series, window: Window) -> Figure:
    """Shares are of all errors, although the most extreme thousandth lie outside the plot."""
    frames = {model: window.of(frame) for model, frame in series.items()}
    errors = {model: (frame["forecast"] - frame["observed"]).dropna().to_numpy() for model, frame in frames.items()}
    errors = {model: error for model, error in errors.items() if len(error)}
    if not errors:
        return message(NOTHING_SCORED)
    reach = max(np.quantile(np.abs(error), 0.999) for error in errors.values()) or 1.0
    bins = int(np.clip(np.sqrt(min(map(len, errors.values()))), 9, ERROR_BINS)) | 1
    traces = []
    for model, error in errors.items():
        counts, edges = np.histogram(error, bins, (-reach, reach))
        points = {"x": (edges[1:] + edges[:-1]) / 2, "y": np.where(counts, 100 * counts / len(error), np.nan)}
        traces.append({"type": "scatter", "mode": "lines+markers", **points, **as_model(model)})
        traces[-1]["marker"]["size"] = 3
    shares = axis("Share of forecasts (%)", type="log", dtick=1, exponentformat="none", hoverformat=".3~r")
    axes = {"xaxis": axis("Forecast − observed (A)", hoverformat=".3~r"), "yaxis": shares}
    return figure(traces, 320, **axes, showlegend=True, margin=UNDER_A_LEGEND, hovermode="x unified")


def lags(scores: pd.DataFrame) -> Figure:
    rows = scores.dropna(subset="lag_s")
    if rows.empty:
        return message("This window is too short or too flat to show a lag.")
    bars = {
        "type": "bar",
        "name": "Lag (s)",
        "orientation": "h",
        "width": 0.5,
        "x": rows["lag_s"].to_numpy(),
        "y": [MODEL_LABELS[model] for model in rows["model"]],
        "marker": {"color": [MODEL_COLOURS[model] for model in rows["model"]]},
        "xhoverformat": ".3~r",
    }
    horizon_s = rows["horizon_s"].iloc[0]
    mark = label("Horizon", horizon_s, 1, xref="x", xanchor="right", font={"color": MUTED})
    return _rows_of_names([bars], len(rows), axis("Lag (s)"), shapes=[reference(horizon_s, "x")], annotations=[mark])


def reliability_diagram(reliability: pd.DataFrame) -> Figure:
    if reliability.empty:
        return message("No forecast in this window has an interval. The paper protocol gives none.")
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": rows["bin"].to_numpy(),
            "y": rows["coverage"].to_numpy(),
            "text": [
                f"activity {number(row.activity_a)} A, width {number(row.width_a)} A" for row in rows.itertuples()
            ],
            **as_model(model),
        }
        for model, rows in reliability.groupby("model", sort=False, observed=True)
    ]
    lowest = min(0.6, reliability["coverage"].min() - 0.03)
    coverage = axis("Readings inside the 80% interval", tickformat=".0%", hoverformat=".1%", range=[lowest, 1.01])
    axes = {"xaxis": axis("Tenths of the forecasts, from the quietest to the most active", dtick=1), "yaxis": coverage}
    return figure(traces, 340, **axes, showlegend=True, margin=UNDER_A_LEGEND, shapes=[reference(0.8, "y")])


def error_by_mode(scores: pd.DataFrame, model: str) -> Figure:
    if scores["share"].isna().all():
        return message(NOTHING_SCORED)
    bars = {
        "type": "bar",
        "name": "Share of the squared error",
        "x": [*map(mode_label, scores["mode"])],
        "y": scores["share"].to_numpy(),
        "marker": {"color": MODEL_COLOURS[model]},
        "text": [number(share, ".0%") if abs(share) >= 0.005 else "" for share in scores["share"]],
        **{"textposition": "outside", "textfont": {"color": INK}, "cliponaxis": False, "hoverinfo": "x+y"},
    }
    shares = axis("Share of the squared error", tickformat=".0%", hoverformat=".1%")
    margin = {"l": 62, "r": 14, "t": 16, "b": 50}
    return figure([bars], 240, xaxis=axis(type="category"), yaxis=shares, margin=margin, bargap=0.4)
