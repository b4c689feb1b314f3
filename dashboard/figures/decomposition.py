"""The whole-record decomposition: the paper's Figure 7, and the Hilbert spectrum."""

import numpy as np
import pandas as pd

from dashboard.figures.series import Window, line, stamps
from dashboard.figures.stack import Panel, captioned, shared_title, stack, time_axis
from dashboard.figures.style import ACCENT, Figure, axis, figure
from engine.decomposition.analysis import HilbertSpectrum
from engine.record import nanoseconds, utc_times
from engine.text import duration, mode_label, number

SPECTRUM_COLUMNS, DECADES = 360, 3
PERIOD_TICKS_S = [1, 3, 10, 30, 120, 600, 3600, 6 * 3600, 86400, 7 * 86400]


def modes(gic: pd.Series, components: pd.DataFrame, summary: pd.DataFrame, window: Window) -> Figure:
    panels = [Panel("", [line(gic, window, name="GIC")], 110, "<b>GIC</b>")]
    start, end = window.start or gic.index[0], window.end or gic.index[-1]
    for mode in summary.itertuples():
        name, share = mode_label(mode.mode), f"{number(mode.variance_share, '.2%')} of the variance"
        remark = f"mean period {duration(mode.mean_period_s)} · {share}" if mode.mean_period_s > 0 else share
        # A slow mode has few turns, and needs few points to show every one.
        points = 1200 if mode.mean_period_s < (end - start).total_seconds() / 40 else 400
        trace = line(components[mode.mode], window, points, ACCENT, name=name)
        panels.append(Panel("", [trace], 56, captioned(name, remark)))
    return stack(panels, window, [shared_title("Current (A)")])


def coarsened(spectrum: HilbertSpectrum, window: Window, columns: int) -> HilbertSpectrum:
    """The window's part of the spectrum, with neighbouring columns merged by their mean energy."""
    rows = window.rows(spectrum.times, beyond=1)
    times, energy = nanoseconds(spectrum.times[rows]), spectrum.amplitude[:, rows] ** 2
    firsts = np.arange(0, len(times), -(-len(times) // columns))
    lasts = np.append(firsts[1:], len(times)) - 1
    filled = np.add.reduceat(np.isfinite(energy[0]), firsts, dtype=float)
    mean = np.add.reduceat(np.nan_to_num(energy), firsts, axis=1) / np.where(filled, filled, np.nan)
    middles = utc_times(times[firsts] + (times[lasts] - times[firsts]) // 2)
    return HilbertSpectrum(middles, spectrum.periods_s, np.sqrt(mean))


def hilbert(spectrum: HilbertSpectrum, window: Window) -> Figure:
    shown = coarsened(spectrum, window, SPECTRUM_COLUMNS)
    top = np.log10(np.nanmax(shown.amplitude, initial=1e-9))
    decades = np.arange(np.ceil(top - DECADES), top)
    image = {
        "type": "heatmap",
        "x": stamps(nanoseconds(shown.times)),
        "y": shown.periods_s,
        "z": np.log10(np.maximum(shown.amplitude, 10 ** (top - DECADES))),
        "zmin": top - DECADES,
        "zmax": top,
        "colorscale": "Viridis",
        "colorbar": {
            "title": {"text": "Amplitude (A)", "side": "top", "font": {"size": 11}},
            **{"orientation": "h", "x": 1, "xanchor": "right", "y": 1.02, "len": 220, "lenmode": "pixels"},
            **{"thickness": 8, "outlinewidth": 0, "xpad": 0, "ypad": 4},
            **{"tickvals": decades.tolist(), "ticktext": [f"{10**decade:g}" for decade in decades]},
        },
        "hoverongaps": False,
        "hovertemplate": "%{x}<br>period %{y:.3~r} s<br>10<sup>%{z:.1f}</sup> A<extra></extra>",
    }
    ticks = {"tickvals": PERIOD_TICKS_S, "ticktext": [*map(duration, PERIOD_TICKS_S)]}
    periods = axis("Period", type="log", showgrid=False, **ticks)
    margin = {"l": 62, "r": 36, "t": 54, "b": 54}
    return figure([image], 380, xaxis=time_axis(window, showgrid=False), yaxis=periods, margin=margin)
