"""Long series as traces of a bounded size, with every peak kept and every gap left open."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tsdownsample import MinMaxDownsampler

from dashboard.figures.style import INK, Trace, faint
from engine.record import LONGEST_BRIDGED_GAP_S, SECOND, cadence_of, nanoseconds, utc_times

POINTS = 1600


class Window(NamedTuple):
    """The span of time on show. None is the data's own edge."""

    start: pd.Timestamp | None = None
    end: pd.Timestamp | None = None

    def rows(self, times: pd.Index, beyond: int = 0) -> slice:
        """The rows of rising `times` that lie inside, and `beyond` more on each side."""
        first = 0 if self.start is None else times.searchsorted(self.start)
        stop = len(times) if self.end is None else times.searchsorted(self.end, side="right")
        return slice(max(first - beyond, 0), stop + beyond)

    def of(self, series: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
        return series.iloc[self.rows(series.index)]

    def or_else(self, start: pd.Timestamp, end: pd.Timestamp) -> "Window":
        return Window(self.start or start, self.end or end)


WHOLE = Window()


def stamps(ns: np.ndarray) -> list[str]:
    """Times for a plotly axis. They go as text, because plotly reads a number in the browser's own time zone."""
    return np.datetime_as_string(ns.view("datetime64[ns]"), unit="ms" if (ns % SECOND).any() else "s").tolist()


def stamp(time: pd.Timestamp) -> str:
    return stamps(np.array([time.value]))[0]


def before_gaps(times: np.ndarray, cadence_s: float) -> np.ndarray:
    """The rows that a gap follows.

    A gap is a step that models would not bridge, or one far longer than the steps on both sides of it. The second
    test is local, so that a logger which changes its cadence is still drawn as a line.
    """
    steps = np.diff(times)
    rows = np.flatnonzero(steps > 1.5 * cadence_s * SECOND)
    either_side = steps[np.clip(np.add.outer(rows, [[-2, -1], [1, 2]]), 0, len(steps) - 1)]
    around = either_side.min(axis=2).max(axis=1)
    return rows[(steps[rows] > 1.75 * around) | (steps[rows] > LONGEST_BRIDGED_GAP_S * SECOND)]


def _gaps_wider_than(times: np.ndarray, width: float) -> np.ndarray:
    steps = np.diff(times)
    if len(times) < 2 or steps.max() <= max(width, steps.min()):  # as a rule, which spares finding the cadence
        return np.array([], dtype=int)
    gaps = before_gaps(times, cadence_of(utc_times(times)))
    return gaps[steps[gaps] > width]


def _held(window: Window, *series: pd.Series) -> list[np.ndarray]:
    """The times in and next to the window at which every series has a value, and then the values of each."""
    rows = window.rows(series[0].index, beyond=1)
    times, values = nanoseconds(series[0].index[rows]), [each.to_numpy(np.float64)[rows] for each in series]
    missing = np.isnan(sum(values))
    return [np.ascontiguousarray(each[~missing] if missing.any() else each) for each in (times, *values)]


def thinned(series: pd.Series, window: Window = WHOLE, points: int = POINTS) -> tuple[np.ndarray, np.ndarray]:
    """Times in nanoseconds and values to draw, with NaN in each gap.

    Up to `points` samples are drawn as they are. Of more, the lowest and highest of each column of pixels are kept,
    and a gap narrower than a column closes.
    """
    times, values = _held(window, series)
    if len(times) > points:
        gaps = _gaps_wider_than(times, (times[-2] - times[1]) / points * 2)
        extremes = 1 + MinMaxDownsampler().downsample(times[1:-1], values[1:-1], n_out=points // 2 * 2 - 2)
        kept = np.unique(np.concatenate([[0, len(times) - 1], extremes.astype(np.int64), gaps, gaps + 1]))
    else:
        gaps, kept = _gaps_wider_than(times, 0), np.arange(len(times))
    breaks = np.searchsorted(kept, gaps) + 1
    return np.insert(times[kept], breaks, times[gaps]), np.insert(values[kept], breaks, np.nan)


def line(series: pd.Series, window: Window = WHOLE, points: int = POINTS, colour: str = INK, **options: Any) -> Trace:
    """A series on a UTC index as a line. Keywords replace entries of the trace."""
    times, values = thinned(series, window, points)
    trace = {
        "type": "scatter",
        "mode": "lines",
        "x": stamps(times),
        "y": values,
        "line": {"color": colour, "width": 1.1},
        "yhoverformat": ".5~g",
        **options,
    }
    missing = np.isnan(np.concatenate([[np.nan], values, [np.nan]]))
    alone = missing[:-2] & missing[2:]
    if alone.any():  # a reading between two gaps has no line to lie on
        dots = {"color": trace["line"]["color"], "size": 4.0 * alone, "opacity": 1, "line": {"width": 0}}
        trace |= {"mode": "lines+markers", "marker": dots}
    return trace


def band(
    lower: pd.Series, upper: pd.Series, colour: str, window: Window = WHOLE, points: int = POINTS // 4, **options: Any
) -> Trace:
    """The area between two series on one index. Thinning only ever widens it, to the extremes of each column."""
    times, low, high = _held(window, lower, upper)
    gaps = _gaps_wider_than(times, np.ptp(times) / points if len(times) > points else 0)
    if len(times) > points:
        columns = np.searchsorted(times, np.linspace(times[0], times[-1], points, endpoint=False))
        firsts = np.unique(np.concatenate([[0, len(times) - 1], columns, gaps, gaps + 1]))
        times, low, high = times[firsts], np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)
        gaps = np.searchsorted(firsts, gaps)
    x, y = [], []
    for piece in np.split(np.arange(len(times)), gaps + 1):
        x += [times[piece], times[piece][::-1], times[piece][:1]]
        y += [high[piece], low[piece][::-1], np.full(len(piece[:1]), np.nan)]
    return {
        "type": "scatter",
        "mode": "lines",
        "x": stamps(np.concatenate(x)),
        "y": np.concatenate(y),
        "fill": "toself",
        "fillcolor": faint(colour, 0.22),
        "line": {"width": 0},
        "hoverinfo": "skip",
        "showlegend": False,
        **options,
    }
