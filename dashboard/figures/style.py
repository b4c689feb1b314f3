"""The colours and the frame that all figures share.

Figures are always made for a white page, which is how they are exported. For the dark theme, assets/figures.css
repaints the neutral colours below, so a change of theme redraws nothing.
"""

import html
from typing import Any

from engine.names import MODEL_LABELS

Figure = dict[str, Any]
Trace = dict[str, Any]

INK = "rgb(28, 37, 48)"
MUTED = "rgb(91, 102, 117)"
RULE = "rgb(184, 192, 203)"
GRID = "rgb(233, 236, 241)"
PAPER = "rgb(255, 255, 255)"

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
MODEL_COLOURS = {
    "persistence": "#8b929d",
    "autoregression": "#56b4e9",
    "lstm": "#0072b2",
    "cnn-lstm-attention": "#cc79a7",
    "ceemdan-lstm": "#e69f00",
    "ceemdan-cnn-lstm-attention": "#d55e00",
    "pretrained": "#009e73",
}
ACCENT = "#2f86a6"
WARNING = "#c98a00"
ALARM = "#d64545"

FONT = "Inter, 'Helvetica Neue', 'Segoe UI', Arial, sans-serif"


def plain(text: object) -> str:
    """Users' text for a label. Plotly would read it as HTML, and `%{...}` as a field of a hover template."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def faint(colour: str, opacity: float = 0.18) -> str:
    """A `#rrggbb` colour as a see-through fill."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def as_model(model: str) -> Trace:
    """The name and colour that a model's trace has on every page."""
    colour = MODEL_COLOURS[model]
    return {
        "name": MODEL_LABELS[model],
        "legendgroup": model,
        "line": {"color": colour, "width": 1.3},
        "marker": {"color": colour},
    }


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "font": {"size": 11}},
        "gridcolor": GRID,
        "zerolinecolor": GRID,
        "linecolor": RULE,
        "tickcolor": RULE,
        "showline": True,
        "ticks": "outside",
        "ticklen": 3,
        "ticklabeloverflow": "allow",  # spares plotly measuring every label at each zoom
        "fixedrange": True,
        **options,
    }


def figure(traces: list[Trace], height: int = 300, **layout: Any) -> Figure:
    """Traces in the common frame. Keywords replace whole entries of the layout."""
    frame = {
        "height": height,
        "font": {"family": FONT, "size": 11, "color": MUTED},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 62, "r": 36, "t": 6, "b": 54},
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": RULE, "font": {"color": INK, "size": 11}, "namelength": -1},
    }
    return {"data": traces, "layout": frame | layout}


def label(text: str, x: Any, y: Any, **options: Any) -> dict[str, Any]:
    """An annotation, placed in shares of the plot unless `xref` or `yref` says otherwise."""
    placed = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {"text": text, "showarrow": False, "font": {"color": INK}, **placed, **options}


def message(text: str) -> Figure:
    """What stands in for a figure that cannot be drawn."""
    hidden = {"visible": False, "fixedrange": True}
    words = label(plain(text), 0.5, 0.5, xanchor="center", font={"size": 13})
    return figure([], 160, xaxis=hidden, yaxis=hidden, annotations=[words])
