"""The split of a record into training and test, and the learning curves of a run."""

from typing import Any

import pandas as pd

from dashboard.figures.series import Window, line, stamp
from dashboard.figures.stack import Panel, shade, stack
from dashboard.figures.style import ACCENT, MODEL_COLOURS, MUTED, Figure, Trace, axis, figure, label
from engine.names import MODEL_LABELS
from engine.text import mode_label

LOSSES = {"train_loss": "training", "validation_loss": "validation"}
PANEL_HEIGHT, BETWEEN = 150, 80


def split_figure(readings: pd.Series, test: tuple[pd.Timestamp, pd.Timestamp] | None) -> Figure:
    panel = Panel(
        "GIC (A)",
        [line(readings, points=1000, name="GIC", hoverinfo="x")],
        90,
        remark="Drag to choose the test interval",
    )
    whole = Window(readings.index[0], readings.index[-1]) if len(readings) else Window()
    if test is None:
        return stack([panel], whole)
    names = {"Training": {"xanchor": "right"}, "Test": {"xanchor": "left"}}
    labels = [label(name, stamp(test[0]), 0, xref="x", borderpad=3, **place) for name, place in names.items()]
    return stack([panel], whole, labels, shapes=[shade(*test, ACCENT, 0.16)])


def _curve(loss: str, colour: str, **trace: Any) -> Trace:
    look = {"color": colour, "dash": "dot" if loss == "train_loss" else "solid", "width": 1.6}
    return {"type": "scatter", "mode": "lines", "name": LOSSES[loss], "line": look, **trace}


def learning_curves(curves: pd.DataFrame) -> Figure:
    """Two panels a row, one for each model. `curves` holds one network of each."""
    models = list(curves["model"].unique())
    rows, width = (len(models) + 1) // 2, 0.43 if len(models) > 1 else 1
    total = rows * (PANEL_HEIGHT + BETWEEN) - BETWEEN
    traces, layout, headings = [], {}, []
    for number, model in enumerate(models):
        own, n = curves[curves["model"] == model], str(number + 1) if number else ""
        left, top = number % 2 * 0.57, 1 - number // 2 * (PANEL_HEIGHT + BETWEEN) / total
        across, up = [left, left + width], [max(top - PANEL_HEIGHT / total, 0), top]
        layout[f"xaxis{n}"] = axis("Epoch", domain=across, anchor=f"y{n}", dtick=int(own["epoch"].max()) // 12 + 1)
        layout[f"yaxis{n}"] = axis("Loss (scaled)", domain=up, anchor=f"x{n}", exponentformat="none")
        mode = own["mode"].iloc[0]
        headings.append(label(MODEL_LABELS[model] + ("" if mode == "all" else f", {mode_label(mode)}"), left, top))
        placed = {"x": own["epoch"].to_numpy(), "xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": False}
        traces += [_curve(loss, MODEL_COLOURS[model], y=own[loss].to_numpy(), **placed) for loss in LOSSES]
    traces += [_curve(loss, MUTED, x=[None], y=[None]) for loss in LOSSES]
    layout["legend"] = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1 + 20 / total, "yanchor": "bottom"}
    layout["legend"]["itemclick"] = False
    layout["margin"] = {"l": 62, "r": 14, "t": 48, "b": 52}
    return figure(traces, total + 100, annotations=headings, showlegend=True, **layout)
