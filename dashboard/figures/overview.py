"""A storm at a glance: the paper's Figures 5 and 6, and a stretch of its latest forecasts."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dashboard.figures.series import WHOLE, Window, band, line, stamp, stamps
from dashboard.figures.stack import Panel, shade, stack
from dashboard.figures.style import ACCENT, ALARM, INK, MUTED, WARNING, Figure, Trace, as_model, faint, label
from engine.derived import by_interval, horizontal_rate
from engine.marks import Mark
from engine.record import LABELS, UNITS, Record, possible
from engine.result import PEAK_HORIZON_S
from engine.text import number

GREY = "#8b929d"
MOST_SPANS, LANE_HEIGHT = 300, 24
TITLES = {name: f"{LABELS[name]} ({unit})" for name, unit in UNITS.items()} | {"dh_dt": "dH/dt (nT/min)"}

Edges = tuple[pd.Timestamp, pd.Timestamp]


class Split(NamedTuple):
    train_start: pd.Timestamp
    test_start: pd.Timestamp
    test_end: pd.Timestamp


class Flag(NamedTuple):
    """A finding or an exclusion to mark. `spans` are pairs of nanoseconds; with none it concerns the whole channel."""

    title: str
    channel: str
    spans: np.ndarray
    doubtful: bool = True

    @property
    def colour(self) -> str:
        return WARNING if self.doubtful else GREY


def shown_series(
    record: Record, window: Window = WHOLE, means: bool = False, rate: bool = False
) -> dict[str, pd.Series]:
    """What the panels draw, with a margin around the window so that the statistics at its edges are whole."""
    margin = pd.Timedelta(seconds=PEAK_HORIZON_S)
    wider = Window(window.start and window.start - margin, window.end and window.end + margin)
    held = {name: record.channels[name].readings for name in UNITS if name in record.channels}
    series = {name: readings.iloc[wider.rows(readings.index, beyond=2)] for name, readings in held.items()}
    if means:
        series = {name: by_interval(readings, 60) for name, readings in series.items()}
    if rate and (horizontal := [series[name] for name in "xy" if name in series]):
        series["dh_dt"] = horizontal_rate(*horizontal)
    return {name: series[name] for name in ("gic", "dh_dt", "x", "y", "z", "sym_h") if name in series}


def channels_figure(
    series: Mapping[str, pd.Series],
    window: Window,
    marks: Sequence[Mark] = (),
    flags: Sequence[Flag] = (),
    split: Split | None = None,
    alert_level_a: float | None = None,
) -> Figure:
    """The channels on one time axis, and under them a lane for each flag. `window` needs both its ends."""
    panels = _panels(series, window)
    axes = {name: f"y{number}" if number > 1 else "y" for number, name in enumerate(series, 1)}
    if flags:
        lanes = [_lane(flag, row, window) for row, flag in enumerate(flags)]
        panels.append(Panel("", lanes, LANE_HEIGHT * len(flags) + 4))
    lane_name = {"yref": f"y{len(panels)}", "xshift": 2, "yshift": 3, "font": {"size": 10, "color": MUTED}}
    drawn = [
        *(_intervals(split, window) if split else []),
        *(each for mark in marks if window.start <= mark.time <= window.end for each in _mark(mark, axes, window)),
        *(each for flag in flags if len(flag.spans) for each in _tint(flag, axes[flag.channel], window)),
        *(label(flag.title, 0, row, **lane_name) for row, flag in enumerate(flags)),
        *(_alert_lines(alert_level_a, window.of(series["gic"])) if alert_level_a and "gic" in series else []),
    ]
    labels, shapes = [each for each in drawn if "text" in each], [each for each in drawn if "text" not in each]
    figure = stack(panels, window, labels, shapes=shapes)
    layout = figure["layout"]
    layout["margin"] = layout["margin"] | {"t": 14, "l": 66}
    for key in (key for key in layout if key.startswith("yaxis")):
        layout[key] |= {"nticks": max(layout[key]["nticks"], 5), "tickformat": "~f"}
        layout[key]["title"]["standoff"] = 66  # the margin stops every title at the same place
    if "gic" in series:
        layout["yaxis"] |= _scale_of_possible(window.of(series["gic"]))
    if flags:
        layout[f"yaxis{len(panels)}"] |= {"visible": False, "range": [len(flags) - 0.65, -0.8]}
    return figure


def _scale_of_possible(gic: pd.Series) -> dict[str, Any]:
    """Readings that no transformer could carry run off the panel, or one wrapped value would flatten the storm."""
    sound = possible(gic)
    if not 0 < len(sound) < gic.count():
        return {}
    room = 0.15 * (sound.max() - sound.min()) or 1
    return {"range": [float(sound.min() - room), float(sound.max() + room)]}


def _panels(series: Mapping[str, pd.Series], window: Window) -> list[Panel]:
    lead = next(iter(series))
    others = min(130, max(74, 330 // max(len(series) - 1, 1)))
    panels = []
    for name, readings in series.items():
        filled: Trace = (
            {"fill": "tozeroy", "fillcolor": faint(GREY, 0.16)} if name == "sym_h" and not readings.hasnans else {}
        )
        trace = line(readings, window, colour=ACCENT if name == "gic" else INK, name=TITLES[name], **filled)
        trace["hovertemplate"] = f"%{{y:.6~g}} {UNITS.get(name, 'nT/min')}<extra></extra>"
        height = others if name != lead else 190 if len(series) > 3 else 300
        panels.append(Panel(TITLES[name], [trace], height))
    if [*series] == ["gic"]:
        peaks = by_interval(possible(series["gic"]).abs(), PEAK_HORIZON_S, "max")
        peaks.index += pd.Timedelta(seconds=PEAK_HORIZON_S / 2)
        bars = line(peaks, window, colour=GREY, name="10-minute peak (A)")
        bars |= {
            "type": "bar",
            "width": 900 * PEAK_HORIZON_S,
            "marker": {"color": faint(GREY, 0.6), "line": {"width": 0}},
        }
        panels.append(Panel("10-min peak (A)", [bars], 110))
    return panels


def _intervals(split: Split, window: Edges) -> list[dict[str, Any]]:
    drawn = []
    for title, start, end, colour in [("Training", *split[:2], GREY), ("Test", *split[1:], ACCENT)]:
        start, end = max(start, window[0]), min(end, window[1])
        if start < end:
            middle = stamp((start + (end - start) / 2).floor("ms"))
            drawn.append(shade(start, end, colour, 0.05 if colour == GREY else 0.1))
            drawn.append(label(title, middle, 1, xref="x", xanchor="center", yanchor="top", font={"color": MUTED}))
    return drawn


def _mark(mark: Mark, axes: Mapping[str, str], window: Edges) -> list[dict[str, Any]]:
    at = stamp(mark.time)
    if mark.kind == "commencement":
        rule = {"type": "line", "xref": "x", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        explanation = f"Sudden commencement at {mark.time:%H:%M}: {LABELS[mark.channel]} rose {mark.value:.0f} nT"
        name = label("SC", at, 1, xref="x", xanchor="center", yshift=-2, hovertext=explanation, font={"size": 10})
        return [rule | {"line": {"color": MUTED, "width": 0.7, "dash": "2px,3px"}}, name]
    side = 1 if mark.time - window[0] < (window[1] - window[0]) * 0.6 else -1
    what = "Peak" if mark.kind == "peak" else "Minimum"
    words = f"{what} <b>{number(round(mark.value, 1), 'g')} {UNITS[mark.channel]}</b> at {mark.time:%H:%M}"
    outwards = -9 if mark.kind == "peak" and mark.value > 0 else 9  # past an extreme there are no readings to hide
    arrow = {"showarrow": True, "arrowhead": 6, "arrowwidth": 1, "arrowcolor": MUTED, "ax": 26 * side, "ay": outwards}
    anchor = "left" if side > 0 else "right"
    return [label(words, at, mark.value, xref="x", yref=axes[mark.channel], xanchor=anchor, yanchor="middle", **arrow)]


def _spans_on_show(flag: Flag, window: Edges) -> np.ndarray:
    edges = window[0].value, window[1].value
    spans = flag.spans if len(flag.spans) else np.array([edges])
    return spans[(spans[:, 1] >= edges[0]) & (spans[:, 0] <= edges[1])][:MOST_SPANS].clip(*edges)


def _tint(flag: Flag, axis: str, window: Edges) -> list[dict[str, Any]]:
    """All of a finding's spans as one shape behind its channel, since plotly is slow with many."""
    times = [text.replace("T", "_") for text in stamps(_spans_on_show(flag, window).ravel())]
    path = "".join(f"M{start},0V1H{end}V0Z" for start, end in zip(times[::2], times[1::2], strict=True))
    looks = {"fillcolor": faint(flag.colour, 0.13), "line": {"width": 0}, "layer": "below"}
    return [{"type": "path", "path": path, "xref": "x", "yref": f"{axis} domain", **looks}] if path else []


def _lane(flag: Flag, row: int, window: Edges) -> Trace:
    """A bar for each span, with a tick at either end so that a single reading shows too."""
    spans = _spans_on_show(flag, window)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": flag.title,
        "x": stamps(spans[:, [0, 1, 1]].ravel()),
        "y": np.tile([row, row, np.nan], len(spans)),
        "line": {"color": faint(flag.colour, 0.55), "width": 6},
        "marker": {"symbol": "line-ns", "size": 4.5, "line": {"color": flag.colour, "width": 2}},
        "hoverinfo": "skip",
    }


def _alert_lines(level_a: float, gic: pd.Series) -> list[dict[str, Any]]:
    """A level far beyond the readings on show is left out, as it would flatten them."""
    levels = [sign * level_a for sign in (1, -1) if (sign * gic).max() > level_a / 2]
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": ALARM, "width": 1, "dash": "5px,4px"}}
    names = [label(f"Alert level {level_a:g} A", 1, at, yref="y", xanchor="right", font={"size": 10}) for at in levels]
    return [rule | {"yref": "y", "y0": level, "y1": level} for level in levels] + names[:1]


def forecasts_figure(gic: pd.Series, forecasts: pd.DataFrame, window: Window) -> Figure:
    """Forecasts of one horizon at the times that they aim for, with the 80% interval of the last model."""
    aimed = forecasts.set_index(forecasts["issued"] + pd.to_timedelta(forecasts["horizon_s"], unit="s"))
    traces = []
    for model, rows in aimed.groupby("model", observed=True, sort=False):
        traces.append(line(rows["forecast"], window, **as_model(model)))
    if rows["lower"].notna().any():
        traces.insert(0, band(rows["lower"], rows["upper"], traces[-1]["line"]["color"], window, name="80% interval"))
    traces.append(line(gic, window, name="Observed", legendrank=1))
    return stack([Panel(TITLES["gic"], traces, 190)], window, showlegend=True)
