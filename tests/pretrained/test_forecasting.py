import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from engine.errors import GicastError
from engine.evaluation.exceedance import probability
from engine.evaluation.intervals import causal_interval
from engine.evaluation.truth import peak_before
from engine.forecasting import forecast
from engine.pretrained import predict, was_trained_on
from engine.pretrained.forecaster import Forecaster
from engine.pretrained.ridge import RIDGE_PENALTY, RIDGE_PRIOR, _solve
from engine.pretrained.schedule import HORIZONS_S
from engine.pretrained.window import BIN_EDGES_S, look_back
from engine.readers import read_record
from engine.record import SECOND, nanoseconds
from engine.writing import write_csv
from tests.pretrained.monitors import START, forecasts_of, ragged, record_of, stormy

MODELS = pytest.mark.parametrize("model", ["pretrained", "persistence"])


@MODELS
@pytest.mark.parametrize("count", [4, 9, 130, 700, 1281, 2000, 2150])
def test_cutting_a_record_short_changes_no_earlier_forecast(model, count):
    readings = ragged()
    whole, cut = forecasts_of(readings, model), forecasts_of(readings[:count], model)
    assert_frame_equal(
        cut, whole[whole.index.get_level_values("issued") <= readings.index[count - 1]], check_exact=True
    )


@MODELS
def test_later_readings_change_no_earlier_forecast(model):
    readings = stormy()
    changed = readings.where(readings.index < readings.index[3000], 40 - 7 * readings)
    before = forecasts_of(readings, model).index.get_level_values("issued") < readings.index[3000]
    same = (forecasts_of(readings, model) == forecasts_of(changed, model)).all(axis=1)
    assert same[before].all()
    assert not same[~before].any()


def test_readings_fed_in_pieces_of_any_length_give_the_same_forecasts():
    readings = ragged(seed=1)
    times, values = nanoseconds(readings.index), readings.to_numpy()
    cuts = np.union1d(np.arange(6), np.random.default_rng(0).integers(0, len(times), 400))
    live = Forecaster(HORIZONS_S)
    pieces = [live.feed(*piece).bands for piece in zip(np.split(times, cuts), np.split(values, cuts), strict=True)]
    np.testing.assert_array_equal(np.concatenate(pieces), Forecaster(HORIZONS_S).feed(times, values).bands)


@MODELS
@pytest.mark.parametrize("gain", [10, 0.001])
def test_scaling_a_record_scales_its_forecasts(model, gain):
    readings = ragged()
    np.testing.assert_allclose(forecasts_of(gain * readings, model) / gain, forecasts_of(readings, model), atol=1e-4)


def test_a_monitor_wired_backwards_gets_mirrored_forecasts_and_the_same_peaks():
    plain, mirrored = forecasts_of(ragged()), forecasts_of(-ragged())
    np.testing.assert_allclose(-mirrored.loc["gic"][["forecast", "upper", "lower"]], plain.loc["gic"], atol=1e-9)
    np.testing.assert_allclose(mirrored.loc["peak"], plain.loc["peak"], atol=1e-9)


def test_an_offset_shifts_the_forecasts_and_raises_the_peak():
    plain, shifted = forecasts_of(stormy()), forecasts_of(stormy() + 100)
    np.testing.assert_allclose(shifted.loc["gic"] - 100, plain.loc["gic"], atol=1e-4)
    assert shifted.loc["peak"]["forecast"].between(85, 125).all()


def test_forecasts_bridge_a_short_gap_and_resume_on_persistence_after_a_long_one():
    readings = stormy()
    seconds = (readings.index - START).total_seconds()
    readings = readings[~((seconds > 1500) & (seconds < 1700)) & ~((seconds > 3000) & (seconds < 4200))]
    table = forecasts_of(readings).loc["gic", 60]
    issued = (table.index - START).total_seconds()
    assert list(issued) == [*range(3, 3301, 10), *range(4203, 10799, 10)]
    persistence = table["forecast"] == readings.reindex(table.index, method="ffill")
    np.testing.assert_array_equal(persistence, (issued < 300) | ((issued >= 4200) & (issued < 4500)))
    assert ((table["lower"] <= table["forecast"]) & (table["forecast"] <= table["upper"])).all()


def test_a_slow_logger_is_forecast_at_each_sample_without_the_shorter_horizon():
    readings = stormy(cadence_s=60)
    result = forecast(record_of(readings))
    assert result.notes == ["The 10 s horizon is left out: it is shorter than the cadence."]
    assert set(result.forecasts["horizon_s"]) == {60, 300, 600}
    assert list(forecasts_of(readings).loc["gic", 60].index) == list(readings.index)


@pytest.mark.parametrize("cadence_s", [1, 5, 10, 30, 60])
def test_it_beats_persistence_with_honest_intervals_at_every_cadence(cadence_s):
    table = forecast(record_of(stormy(24, cadence_s, seed=cadence_s).shift(3, freq="s"))).forecasts.dropna()
    for _, rows in table[table["model"] == "pretrained"].groupby("horizon_s"):
        errors = rows[["forecast", "persistence"]].sub(rows["observed"], axis=0).pow(2).mean()
        assert errors["forecast"] < errors["persistence"]
        assert rows["observed"].between(rows["lower"], rows["upper"]).mean() == pytest.approx(0.8, abs=0.06)


@MODELS
def test_impossible_and_missing_readings_are_as_if_absent(model):
    faulty = stormy()
    faulty.iloc[[0, 900, 901, 2000]] = [6553.1, -3276.8, np.nan, np.inf]
    assert_frame_equal(forecasts_of(faulty, model), forecasts_of(faulty[faulty.abs() < 100], model))


@MODELS
@pytest.mark.parametrize("level", [0.0, -2.7])
def test_a_flat_record_is_forecast_to_stay(model, level):
    table = forecasts_of(stormy() * 0 + level, model)
    assert (table.loc["gic"] == level).all(axis=None)
    assert (table.loc["peak"] == abs(level)).all(axis=None)


def test_a_monitor_that_sticks_and_spikes_does_no_lasting_harm():
    sound = stormy(30, 10)
    faulty = sound.copy()
    faulty.iloc[:400], faulty.iloc[1000:5000], faulty.iloc[6000] = 0.0, sound.iloc[1000], 900.0
    table = forecasts_of(faulty)
    assert np.isfinite(table).all(axis=None)
    stuck = table.loc["gic", 300][faulty.index[2500] : faulty.index[4990]]
    assert (stuck["forecast"] - sound.iloc[1000]).abs().max() < 0.2 * sound.std()
    after = table.loc["gic", 60]["forecast"][faulty.index[7000] :]
    truth, now = (
        sound.reindex(after.index + pd.Timedelta(seconds=ahead), method="ffill").to_numpy() for ahead in (60, 0)
    )
    assert np.mean((after - truth) ** 2) < np.mean((now - truth) ** 2)


@pytest.mark.parametrize(
    ("readings", "model", "words"),
    [
        (stormy()[:1], "pretrained", "too short"),
        (stormy() + 6553, "pretrained", "beyond ±3,000 A"),
        (stormy()[:2], "pretrained", "no time to issue"),
        (stormy(), "lstm", "gicast compare"),
    ],
)
def test_what_cannot_be_forecast_is_refused(readings, model, words):
    with pytest.raises(GicastError, match=words):
        forecast(record_of(readings), model)


def test_predict_answers_any_times_and_horizons_and_agrees_with_the_regular_forecasts():
    readings = stormy(cadence_s=1)
    issued = readings.index[4000:6000]
    bands = predict(readings, nanoseconds(issued), [1, 7, 60, 600])
    assert bands.shape == (2000, 3, 4)
    assert (np.diff((bands[:, 2] - bands[:, 0]).mean(axis=0)) > 0).all()
    regular = forecasts_of(readings).loc["gic", 60].loc[issued[issued.second % 10 == 0]]
    np.testing.assert_array_equal(bands[issued.second % 10 == 0, :, 2], regular[["lower", "forecast", "upper"]])


def test_the_peak_before_a_time_is_the_largest_size_in_its_span():
    readings = ragged()
    times, values = nanoseconds(readings.index), readings.to_numpy()
    ends = np.sort(np.concatenate([times[::9], times[::9] + 600 * SECOND, times[::9] + 900 * SECOND, times[:1] - 1]))
    expected = [np.abs(values[(times > end - 600 * SECOND) & (times <= end)]).max(initial=-1) for end in ends]
    np.testing.assert_array_equal(np.nan_to_num(peak_before(times, values, ends, 600), nan=-1), expected)
    assert -1 in expected[1:]


def test_window_means_of_a_ramp_are_exact_at_any_cadence():
    for cadence_s in (1, 7, 60):
        seconds = np.arange(0, 4000, cadence_s)
        window = look_back(
            seconds * SECOND, 0.5 * seconds, seconds[-1:] * SECOND, np.array([len(seconds) - 1]), np.array([0])
        )
        np.testing.assert_allclose(window.means[0], -0.25 * (BIN_EDGES_S[1:] + BIN_EDGES_S[:-1]))


def test_the_ridge_solver_agrees_with_numpy():
    rows = np.random.default_rng(0).normal(size=(200, 7))
    sums, solved = rows.T @ rows, np.zeros(6)
    _solve(sums, np.zeros((7, 7)), solved)
    gram = sums[:6, :6]
    np.testing.assert_allclose(
        solved, np.linalg.solve(gram + np.diag(RIDGE_PENALTY * np.diag(gram) + RIDGE_PRIOR), sums[6, :6])
    )


def test_an_interval_on_a_random_walk_has_the_normal_width():
    walk = pd.Series(np.random.default_rng(0).normal(size=20_000).cumsum(), stormy(20_000 / 3600, 1).index)
    lower, upper = causal_interval(walk, walk.index, 4, walk.to_numpy())
    assert np.median(upper - lower) == pytest.approx(2 * 1.2816 * 2, rel=0.05)


@pytest.mark.parametrize("steps", [1, 30])
def test_an_interval_holds_on_a_measured_storm_and_in_its_active_tenth(shared, steps):
    readings = read_record([shared / "storms/nerc/train/20150317/2015E01_10184.csv.gz"]).gic.readings
    lower, upper = causal_interval(readings, readings.index, 2 * steps, readings.to_numpy())
    inside, activity = readings.shift(-steps).between(lower, upper), readings.rolling("600s").std()
    assert inside.mean() == pytest.approx(0.8, abs=0.02)
    assert inside[activity > activity.quantile(0.9)].mean() == pytest.approx(0.8, abs=0.07)


def test_the_probability_passes_through_the_quantiles_and_falls_with_the_level():
    row = pd.DataFrame({"lower": [4.0], "forecast": [6.0], "upper": [11.0]})
    assert [probability(row, level)[0] for level in (4, 6, 11)] == pytest.approx([0.9, 0.45, 0.1])
    assert (np.diff([probability(row, level)[0] for level in np.linspace(1, 60, 200)]) < 0).all()
    assert [probability(row * 0 + 5, level)[0] for level in (4, 6)] == pytest.approx([1, 0])


def test_a_training_record_is_recognised_when_cut_and_rescaled(shared):
    trained = read_record([shared / "storms/nerc/train/20130531/2013E01_10321.csv.gz"]).gic.readings
    assert "trained on this record" in forecast(record_of(2 - 10 * trained[1000:2000])).notes[0]
    assert not was_trained_on(record_of(trained.sample(frac=1, random_state=0).set_axis(trained.index)))
    assert not was_trained_on(read_record([shared / "storms/nerc/test/20170907/2017E02_10397.csv.gz"]))


def test_the_independent_scorer_finds_skill_and_every_forecast(shared, tmp_path):
    path = shared / "storms/nerc/train/20170527/2017E01_10397.csv.gz"
    write_csv(forecast(read_record([path])).forecasts, tmp_path / "2017E01_10397.csv")
    for model, least, most in [("persistence", 0, 0), ("pretrained", 0.15, 0.7)]:
        command = [sys.executable, shared / "bench/score.py", tmp_path, path, "--model", model]
        last_line = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1]
        scores = {name: float(value) for name, value in (pair.split("=") for pair in last_line.split())}
        assert scores["answered"] == 1
        assert least <= scores["skill"] <= most
        assert least <= scores["peak_skill"] <= most
