"""Forecasts against the readings, each drawn at the time that it is for: the paper's Figures 8, 9 and 10."""

from collections.abc import Mapping

import pandas as pd

from dashboard.figures.series import Window, band, line
from dashboard.figures.stack import Panel, captioned, shared_title, stack, tiles
from dashboard.figures.style import INK, MODEL_COLOURS, MUTED, Figure, Trace, as_model
from engine.errors import GicastError
from engine.evaluation.scores import Forecasts, tracks
from engine.names import MODEL_LABELS
from engine.record import utc_times
from engine.text import mode_label, number

Series = Mapping[str, pd.DataFrame]
"""By model or by mode: `observed, forecast, lower, upper` on the times that the forecasts are for."""

PANEL_POINTS, TILE_POINTS = 900, 360
# Wider than a forecast, so that it still shows where the two agree.
UNDERNEATH: Trace = {"name": "Observed", "legendgroup": "observed", "line": {"color": INK, "width": 2}}


def by_target(table: Forecasts, by: str) -> Series:
    """One horizon of `Result.forecasts` by model, or one model and horizon of `Result.modes` by mode."""
    names = ("observed", "forecast", "lower", "upper")
    return {
        key[by]: pd.DataFrame({name: getattr(track, name) for name in names}, utc_times(track.target), copy=False)
        for key, track in tracks(table, [by])
    }


def span_of(series: Series, window: Window) -> Window:
    """The window, with the forecasts' own ends where it has none."""
    times = next(iter(series.values())).index
    if (window.start and window.start > times[-1]) or (window.end and window.end < times[0]):
        raise GicastError("No forecast is for a time in this window.")
    return window.or_else(times[0], times[-1])


def _pair(frame: pd.DataFrame, model: str, window: Window, points: int, **options: object) -> list[Trace]:
    observed = line(frame["observed"], window, points, **UNDERNEATH)
    return [observed | options, line(frame["forecast"], window, points, **as_model(model)) | options]


def _remark(scores: pd.Series) -> str:
    rmse = f"RMSE {number(scores['rmse'])} A"
    return f"skill {number(scores['skill'], '.3f')} · {rmse} · R² {number(scores['r2'], '.4f')}"


def _error(frame: pd.DataFrame, window: Window) -> pd.Series:
    near = frame.iloc[window.rows(frame.index, beyond=1)]
    return near["forecast"] - near["observed"]


def overlay(series: Series, window: Window, beside: Series | None = None, errors: bool = False) -> Figure:
    """Every model's forecasts with the readings, or else their errors. Those of a second run are dotted."""
    window = span_of(series, window)
    styled = [(frame, as_model(model)) for model, frame in series.items()]
    for model, frame in (beside or {}).items():
        if model != "persistence":
            dotted = {"color": MODEL_COLOURS[model], "width": 1.3, "dash": "dot"}
            styled.append((frame, {"name": f"{MODEL_LABELS[model]}, B", "line": dotted}))
    traces = [
        line(_error(frame, window) if errors else frame["forecast"], window, PANEL_POINTS, **style)
        for frame, style in styled
    ]
    if not errors:
        traces.append(line(styled[0][0]["observed"], window, name="Observed", legendrank=0))
    panel = Panel("Forecast − observed (A)" if errors else "GIC (A)", traces, 250)
    return stack([panel], window, showlegend=True, hovermode="x unified")


def panels(series: Series, scores: pd.DataFrame, window: Window) -> Figure:
    """A panel for each model, on one scale, with its 80% interval where it has one."""
    window, by_model, stacked = span_of(series, window), scores.set_index("model"), []
    observed = line(next(iter(series.values()))["observed"], window, PANEL_POINTS, **UNDERNEATH)
    for letter, (model, frame) in zip("abcdefg", series.items(), strict=False):
        interval = band(frame["lower"], frame["upper"], MODEL_COLOURS[model], window)
        traces = [interval, observed, line(frame["forecast"], window, PANEL_POINTS, **as_model(model))]
        stacked.append(
            Panel("", traces, 112, captioned(f"({letter}) {MODEL_LABELS[model]}", _remark(by_model.loc[model])))
        )
    drawn = stack(stacked, window, [shared_title("GIC (A)")])
    for place in range(2, len(stacked) + 1):
        drawn["layout"][f"yaxis{place}"]["matches"] = "y"
    return drawn


def mode_grid(series: Series, model: str, scores: pd.DataFrame, window: Window) -> Figure:
    window, by_mode = span_of(series, window), scores.set_index("mode")
    tiled: list[Panel] = []
    for mode, frame in series.items():
        remark = f"R² {number(by_mode['r2'][mode], '.3f')} · skill {number(by_mode['skill'][mode], '.2f')}"
        traces = _pair(frame, model, window, TILE_POINTS, meta=mode, showlegend=not tiled)
        tiled.append(Panel("", traces, 96, captioned(mode_label(mode), remark)))
    return tiles(tiled, 3, window, [shared_title("Current (A)")], showlegend=True)


def one_mode(series: Series, mode: str, model: str, scores: pd.DataFrame, window: Window) -> Figure:
    window, name = span_of(series, window), mode_label(mode)
    frame = series[mode]
    error = line(_error(frame, window), window, colour=MUTED, name="Error")
    remark = _remark(scores.set_index("mode").loc[mode])
    pair = Panel(f"{name} (A)", _pair(frame, model, window, 1600), 230, f"<b>{name}</b>", remark)
    return stack([pair, Panel("Error (A)", [error], 80)], window, showlegend=True)
