"""Panels stacked on one UTC axis, with one cursor through them all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from dashboard.figures.series import WHOLE, Window, stamp
from dashboard.figures.style import MUTED, Figure, Trace, axis, faint, figure, label

TIME_TITLE = "Time (UTC)"


class Panel(NamedTuple):
    """`title` names the y axis, with its unit. `heading` and `remark` stand above, on the left and on the right."""

    title: str
    traces: Sequence[Trace]
    height: int = 130
    heading: str = ""
    remark: str = ""


def captioned(name: str, remark: str) -> str:
    """A heading and its remark as one label, which fits a narrow panel and is quicker to draw than two."""
    return f'<b>{name}</b>  <span style="fill: {MUTED};font-size:10.5px">{remark}</span>'


def shared_title(text: str) -> dict[str, Any]:
    """One y title for many panels."""
    return label(text, 0, 0.5, xshift=-44, xanchor="right", yanchor="middle", textangle=-90, font={"color": MUTED})


def time_axis(window: Window = WHOLE, title: str = TIME_TITLE, **options: Any) -> dict[str, Any]:
    cursor = {"showspikes": True, "spikemode": "across", "spikesnap": "cursor", "spikethickness": 1}
    cursor |= {"spikedash": "solid", "spikecolor": MUTED, "hoverformat": "%d %b %Y %H:%M:%S"}
    span = {"range": [stamp(window.start), stamp(window.end)]} if window.start and window.end else {}
    return axis(title, **{"type": "date", "fixedrange": False, "tickangle": 0, **cursor, **span, **options})


def _value_axis(panel: Panel, **place: Any) -> dict[str, Any]:
    return axis(panel.title, type="linear", ticks="", ticklabelstandoff=3, nticks=max(panel.height // 24, 4), **place)


def stack(
    panels: Sequence[Panel], window: Window = WHOLE, annotations: Sequence[dict[str, Any]] = (), **layout: Any
) -> Figure:
    """Panels from top to bottom, on the y axes `y`, `y2`, `y3`... Other keywords go to the layout.

    The panels share a single x axis, which plotly redraws much faster than many axes that follow each other.
    """
    spaces = [22 if panel.heading or panel.remark else 12 for panel in panels]
    total = sum(spaces) + sum(panel.height for panel in panels)
    traces, axes, labels, top = [], {}, [], total
    for number, (panel, space) in enumerate(zip(panels, spaces, strict=True), 1):
        suffix = str(number) if number > 1 else ""
        top -= space
        domain = [(top - panel.height) / total, top / total]
        axes[f"yaxis{suffix}"] = _value_axis(panel, domain=domain)
        traces += [trace | {"yaxis": f"y{suffix}"} for trace in panel.traces]
        if panel.heading:
            labels.append(label(panel.heading, 0, top / total))
        if panel.remark:
            labels.append(label(panel.remark, 1, top / total, xanchor="right", font={"color": MUTED}))
        top -= panel.height
    axes["xaxis"] = time_axis(window, anchor=f"y{suffix}")
    cursor = {"hovermode": "x", "hoversubplots": "axis", "annotations": [*labels, *annotations]}
    return figure(traces, total + (90 if layout.get("showlegend") else 66), **(axes | cursor | layout))


def shade(start: pd.Timestamp, end: pd.Timestamp, colour: str, opacity: float = 0.08) -> dict[str, Any]:
    """A shape that tints a span of time through every panel."""
    span = {"xref": "x", "x0": stamp(start), "x1": stamp(end), "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "rect", **span, "fillcolor": faint(colour, opacity), "line": {"width": 0}, "layer": "below"}


def tiles(
    panels: Sequence[Panel], across: int, window: Window, annotations: Sequence[dict[str, Any]], **layout: Any
) -> Figure:
    """Panels of one height in rows of `across`. Each column has an x axis, and the first its title."""
    rows, space, gutter = -(-len(panels) // across), 30, 0.09
    height, width = panels[0].height, (1 + gutter) / across
    total = rows * (height + space)
    traces, axes, labels = [], {}, []
    for number, panel in enumerate(panels):
        row, column = divmod(number, across)
        x, y = (f"{n + 1}" if n else "" for n in (column, number))
        left, bottom = column * width, (rows - 1 - row) * (height + space) / total
        domain = [bottom, bottom + height / total]
        axes[f"yaxis{y}"] = _value_axis(panel, domain=domain, anchor=f"x{x}")
        shares = [left, min(left + width - gutter, 1)]
        title = "" if column else TIME_TITLE
        axes[f"xaxis{x}"] = time_axis(window, title, domain=shares, anchor=f"y{y}", nticks=4)
        traces += [trace | {"xaxis": f"x{x}", "yaxis": f"y{y}"} for trace in panel.traces]
        labels.append(label(panel.heading, left, domain[1]))
    return figure(traces, total + 84, **(axes | {"hovermode": "x", "annotations": [*labels, *annotations]} | layout))
