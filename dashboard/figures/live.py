"""A watched monitor's latest readings, with the forecasts that run on from them."""

import pandas as pd

from dashboard.figures.series import Window, band, line, stamp
from dashboard.figures.stack import Panel, shade, stack
from dashboard.figures.style import ALARM, INK, MODEL_COLOURS, Figure, Trace, faint, message
from engine.live.outlook import Outlook
from engine.result import PEAK_HORIZON_S

COLOUR = MODEL_COLOURS["pretrained"]
PAST_HORIZON_S = 60


def live_figure(outlook: Outlook, span_s: int, current: bool) -> Figure:
    """Stale readings are drawn with no forecast ahead of them."""
    if outlook.alerts is None:
        return message("No forecast has been issued yet.")
    end, states = outlook.readings.index[-1], outlook.alerts.states.set_index("issued")
    window = Window(end - pd.Timedelta(seconds=span_s), end + pd.Timedelta(seconds=PEAK_HORIZON_S))
    past = outlook.forecasts[outlook.forecasts["horizon_s"] == PAST_HORIZON_S]
    past = past.set_index(past["issued"] + pd.Timedelta(seconds=PAST_HORIZON_S))[:end]
    traces = [
        band(past["lower"], past["upper"], COLOUR, window, name="80% interval issued 1 min before", showlegend=True),
        line(outlook.readings, window, name="Reading"),
        *(_ahead(outlook) if current else []),
    ]
    chance = line(100 * states["probability"], window, colour=INK, name="Chance", showlegend=False, yhoverformat=".0f")
    panels = [
        Panel("GIC (A)", traces, 270),
        Panel("Chance (%)", [chance], 90, f"Chance of passing {outlook.level_a:g} A within ten minutes"),
    ]
    log = outlook.alerts.log.fillna({"cleared": end})
    shapes = [shade(alert.raised, alert.cleared, ALARM) for alert in log[log["cleared"] >= window.start].itertuples()]
    shapes += [
        _level(level_a) for level_a in (outlook.level_a, -outlook.level_a) if _in_reach(outlook, window, level_a)
    ]
    figure = stack(panels, window, shapes=shapes, showlegend=True)
    figure["layout"]["yaxis2"] |= {"range": [-4, 104], "tickvals": [0, 50, 100]}
    figure["layout"]["xaxis"]["fixedrange"] = True
    return figure


def _ahead(outlook: Outlook) -> list[Trace]:
    rows = outlook.latest[outlook.latest["quantity"] == "gic"]
    issued = outlook.latest["issued"].iloc[0]
    times = [stamp(issued + pd.Timedelta(seconds=horizon_s)) for horizon_s in (0, *rows["horizon_s"])]
    now = float(outlook.readings.asof(issued))
    lower, forecast, upper = ([now, *rows[name].tolist()] for name in ("lower", "forecast", "upper"))
    fan = {"x": times + times[::-1], "y": upper + lower[::-1], "fill": "toself", "fillcolor": faint(COLOUR, 0.35)}
    dots = {"mode": "lines+markers", "marker": {"size": [0] + [6] * len(rows), "opacity": 1}, "yhoverformat": ".2f"}
    return [
        {"type": "scatter", "mode": "none", "hoverinfo": "skip", "showlegend": False, **fan},
        {
            "type": "scatter",
            "name": "Forecast",
            "x": times,
            "y": forecast,
            "line": {"color": COLOUR, "width": 1.6},
            **dots,
        },
    ]


def _in_reach(outlook: Outlook, window: Window, level_a: float) -> bool:
    """A far-off level would flatten the readings."""
    return bool((window.of(outlook.readings) / level_a).max() > 0.4)


def _level(level_a: float) -> dict:
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "yref": "y", "y0": level_a, "y1": level_a}
    label = {"text": f"Alert level {abs(level_a):g} A", "textposition": "end", "font": {"color": ALARM, "size": 11}}
    return across | {
        "label": label | {"yanchor": "top" if level_a > 0 else "bottom"},
        "line": {"color": ALARM, "width": 1, "dash": "dot"},
    }
