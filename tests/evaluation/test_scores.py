import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from engine.errors import GicastError
from engine.evaluation.scores import BY_MODE, error_shares, most_active_window, running_scores, score, tracks
from tests.evaluation.forecast_tables import START, current, perfect, persistence, table, walk


def noisy(rows):
    return rows["observed"] + np.random.default_rng(1).normal(size=len(rows))


@pytest.mark.parametrize("window", [(None, None), (START + pd.Timedelta("10min"), "2004-11-08T07:15:00Z")])
def test_scores_agree_with_scikit_learn(window):
    forecasts = table(walk(), 10, persistence=persistence, noisy=noisy)
    scores = score(forecasts, start=window[0], end=window[1]).set_index("model")

    rows = forecasts[forecasts["model"] == "noisy"].dropna(subset="observed")
    if window[0]:
        rows = rows[(rows["issued"] + pd.Timedelta("10s")).between(*window)]
        assert len(rows) == 301
    truth, forecast = rows["observed"], rows["forecast"]
    assert scores.loc["noisy", ["r2", "rmse", "mae", "skill", "n"]].tolist() == pytest.approx(
        [
            metrics.r2_score(truth, forecast),
            metrics.root_mean_squared_error(truth, forecast),
            metrics.mean_absolute_error(truth, forecast),
            1 - metrics.mean_squared_error(truth, forecast) / metrics.mean_squared_error(truth, rows["persistence"]),
            len(rows),
        ]
    )
    assert scores.loc["persistence", "skill"] == 0


@pytest.mark.parametrize(("cadence_s", "horizon_s"), [(1, 1), (1, 10), (2, 60), (4, 10), (1, 600), (0.1, 0.1)])
@pytest.mark.parametrize("irregular", [False, True])
def test_persistence_lags_by_its_horizon(cadence_s, horizon_s, irregular):
    gic = walk(cadence_s=cadence_s) + 500
    if irregular:
        gic = gic.drop(gic.index[1000:1400]).sample(frac=0.8, random_state=0).sort_index()
    forecasts = table(gic, horizon_s, persistence=persistence)
    assert score(forecasts)["lag_s"].item() == horizon_s
    assert score(forecasts, start=gic.index[-100])["lag_s"].item() == horizon_s


@pytest.mark.parametrize("horizon_s", [2, 300])
@pytest.mark.parametrize("delay_s", [0, 0.5, 3, 7])
def test_a_delayed_wave_lags_by_its_delay(horizon_s, delay_s):
    def wave(seconds):
        return np.sin(seconds / 200) + np.sin(seconds / 31)

    seconds = np.arange(2000) * 2.0
    forecasts = table(current(wave(seconds), 2), horizon_s, late=lambda _: wave(seconds + horizon_s - delay_s))
    assert score(forecasts)["lag_s"].item() == pytest.approx(delay_s, abs=0.02)


def test_coverage_counts_readings_inside_the_interval():
    forecasts = table(current([0, 1, 3, 3.5, 9]), 1, persistence=persistence)
    assert np.isnan(score(forecasts)["coverage"].item())
    banded = forecasts.assign(lower=forecasts["forecast"] - 1, upper=forecasts["forecast"] + 1)
    assert score(banded)["coverage"].item() == 0.5


def test_row_order_categories_and_peak_rows_change_nothing():
    gic = walk(700)
    forecasts = table(gic, 600, persistence=persistence, noisy=noisy)
    mixed = pd.concat([forecasts, table(gic, 600, "peak", noisy=noisy)]).sample(frac=1, random_state=0)
    found = score(mixed.astype({"model": "category", "quantity": "category"}))
    pd.testing.assert_frame_equal(found.set_index("model"), score(forecasts).set_index("model"), check_like=True)


def test_undefined_scores_are_missing():
    forecasts = table(current([0.1] * 50), 1, persistence=persistence, off=lambda rows: rows["persistence"] + 1)
    scores = score(forecasts)
    assert scores["r2"].isna().all()
    assert scores["skill"].tolist() == pytest.approx([0, np.nan], nan_ok=True)
    outside = score(forecasts, start="2030-01-01")
    assert outside["n"].tolist() == [0, 0]
    assert outside["rmse"].isna().all()
    assert score(pd.DataFrame(), BY_MODE).empty


def test_running_scores_equal_those_of_the_window_so_far():
    forecasts = table(walk() + 1000, 10, noisy=noisy)
    forecasts = forecasts.assign(lower=forecasts["forecast"] - 1, upper=forecasts["forecast"] + 1)
    [(_, track)] = tracks(forecasts, ["model"])
    running = pd.DataFrame(running_scores(track))
    for row in (0, 1, 500, 2989):
        so_far = score(forecasts, end=START + pd.Timedelta(seconds=row + 10)).loc[0, running.columns]
        assert running.loc[row].tolist() == pytest.approx(so_far.tolist(), nan_ok=True)


def test_error_shares_add_up_and_show_cancelling():
    error = np.random.default_rng(0).normal(size=200)
    rows = table(walk(200), 1, hybrid=perfect).drop(columns=["quantity", "protocol", "lower", "upper"])
    sizes = {"imf1": 3, "imf2": -1, "residual": 0}
    modes = pd.concat(rows.assign(mode=mode, forecast=rows["observed"] + size * error) for mode, size in sizes.items())
    assert error_shares(modes).set_index("mode")["share"].to_dict() == pytest.approx(
        {"imf1": 1.5, "imf2": -0.5, "residual": 0}
    )
    rmse = score(modes, BY_MODE)["rmse"]
    assert (rmse / rmse[1]).tolist() == pytest.approx([3, 1, 0])


def test_tracks_that_are_split_once_give_the_shares_of_any_window_on_the_rows_that_all_modes_have():
    random, rows = np.random.default_rng(0), table(walk(200), 1, hybrid=perfect)
    modes = pd.concat(
        rows.assign(mode=mode, forecast=rows["observed"] + random.normal(0, size, 200)).sample(180, random_state=size)
        for size, mode in enumerate(["imf1", "imf2", "residual"], 1)
    )
    errors = modes.assign(error=modes["forecast"] - modes["observed"]).pivot(index="issued", columns="mode")["error"]
    split, second = tracks(modes, BY_MODE), pd.Timedelta(seconds=1)
    for start, end in [(START + 20 * second, START + 60 * second), (START, START + 150 * second)]:
        inside = errors[start - second : end - second].dropna()
        expected = inside.mul(inside.sum(axis=1), axis=0).sum() / (inside.sum(axis=1) ** 2).sum()
        assert error_shares(split, start, end)["share"].tolist() == pytest.approx(expected.tolist())


def test_the_most_active_window_holds_the_burst():
    gic = walk() / 100
    gic.iloc[1700:2001] += 20 * np.cos(np.arange(301) * np.pi / 10)
    assert most_active_window(table(gic, 5, persistence=persistence)) == (gic.index[1700], gic.index[2000])
    assert most_active_window(table(gic[:60], 1, persistence=persistence)) == (gic.index[1], gic.index[59])
    with pytest.raises(GicastError, match="No forecast"):
        most_active_window(table(gic[:3], 60, persistence=persistence))
