import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from dashboard.app import create_app
from dashboard.figures.overview import channels_figure, shown_series
from dashboard.figures.series import Window
from dashboard.kit import View
from dashboard.pages import overview, storms
from dashboard.runs.request import settings_of
from engine.evaluation.plan import plan
from engine.record import Channel, Record
from engine.workspace import Workspace

TIMES = pd.date_range("2024-05-10", periods=3600, freq="s", tz="UTC")
NOISE = np.random.default_rng(0).normal(size=3600)


def channel(values, times=TIMES):
    return Channel.from_rows(times[: len(values)], values)


@pytest.mark.parametrize(
    "channels",
    [
        {"gic": channel([1.0])},
        {"gic": channel(np.zeros(50))},
        {"gic": channel([6553.5, 6553.4, 9999])},
        {"sym_h": channel(NOISE)},
        {"x": channel(NOISE), "z": channel([1.0])},
        {"gic": channel(NOISE), "x": channel(NOISE, TIMES + pd.Timedelta(days=3)), "y": channel([np.nan, 2])},
    ],
)
@pytest.mark.parametrize("query", [{}, {"samples": "means", "rate": "on", "end": "2024-05-10T00:00:30Z"}])
def test_any_storm_that_can_be_stored_can_be_shown(home, channels, query):
    workspace = Workspace.open(home)
    storm = workspace.storms.add(Record(channels), "odd")
    view = View(workspace, {"storm": storm.id, **query})
    with create_app(workspace).server.test_request_context():
        assert "Time (UTC)" in to_json_plotly(overview.PAGE.layout(view))
        assert "1 to 1 of 1" in to_json_plotly(storms.PAGE.layout(view))


def test_a_wrapped_value_is_drawn_but_sets_neither_the_scale_nor_a_ten_minute_peak():
    record = Record({"gic": channel(np.where(np.arange(3600) == 1000, 6553.5, NOISE))})
    figure = channels_figure(shown_series(record), Window(TIMES[0], TIMES[-1]))
    (low, high), (current, peaks) = figure["layout"]["yaxis"]["range"], figure["data"]
    assert 2 * NOISE.min() < low < NOISE.min() < NOISE.max() < high < 2 * NOISE.max()
    assert (current["y"].max(), peaks["y"].max()) == (6553.5, abs(NOISE).max())


@pytest.mark.parametrize(("count", "horizons_s"), [(600, (1, 10)), (3600, (1, 10, 60))])
def test_the_run_that_the_form_offers_can_be_trained_on_a_short_record(home, count, horizons_s):
    workspace = Workspace.open(home)
    view = View(workspace, {"storm": workspace.storms.add(Record({"gic": channel(NOISE[:count])}), "short").id})
    assert tuple(plan(view.record, settings_of(view)).horizons_s) == horizons_s


def test_a_narrow_window_does_not_cut_its_means_or_peaks_short():
    record, window = Record({"gic": channel(np.arange(3600.0))}), Window(TIMES[1210], TIMES[1220])
    assert shown_series(record, window, means=True)["gic"][TIMES[1200]] == 1229.5
    bars = channels_figure(shown_series(record, window), window)["data"][1]
    assert dict(zip(bars["x"], bars["y"], strict=True))["2024-05-10T00:25:00"] == 1799
