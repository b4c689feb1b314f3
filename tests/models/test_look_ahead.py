"""A causal forecast depends on nothing after its issue time. The paper's does."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from engine.evaluation.backtest import backtest
from engine.evaluation.scores import score
from engine.models.features import field_changes
from engine.names import MODEL_LABELS, NETWORK_MODELS
from engine.record import nanoseconds
from engine.settings import RunSettings
from tests.models.records import at, noisy_sines, quick, random_walk, record_of

NOW = 1700
NUMBERS = ["forecast", "lower", "upper"]


def storm(future):
    """A record with a short gap just before NOW, and a field at one minute. Only what follows NOW differs."""
    seconds = np.setdiff1d(np.arange(2000), np.arange(NOW - 7, NOW - 1))
    values = (noisy_sines(2000) + random_walk(2000) / 3)[seconds]
    minutes = np.arange(0, 2000, 60)
    field = random_walk(len(minutes), seed=1)
    later = seconds > NOW
    if future == "changed":
        values[later] = 40 * random_walk(later.sum(), seed=2) + 200
        # A one-minute mean holds part of the minute after its stamp.
        field[minutes > NOW - 60] += 500
    elif future == "cut":
        seconds, values = seconds[~later], values[~later]
    elif future == "faster":
        seconds = np.append(seconds[~later], NOW + np.arange(1, 3000) / 10)
        values = np.append(values[~later], random_walk(2999, seed=3))
    return record_of(values, seconds, x=(minutes, field))


def until_now(table):
    return table[table["issued"] <= at(NOW)].reset_index(drop=True)


CAUSAL = RunSettings(
    models=tuple(MODEL_LABELS), horizons_s=(1, 10), test_start=at(1500), epochs=2, inputs=("x",), input_delay_s=0
)


@pytest.fixture(scope="module")
def causal():
    return backtest(storm("same"), CAUSAL)


@pytest.mark.parametrize("future", ["changed", "cut", "faster"])
def test_no_causal_forecast_moves_when_the_future_does(causal, future):
    other = backtest(storm(future), CAUSAL)
    before, after = until_now(causal.forecasts), until_now(other.forecasts)
    assert set(before["model"]) == set(MODEL_LABELS)
    assert before[NUMBERS].notna().all(axis=None)
    pd.testing.assert_frame_equal(before[NUMBERS], after[NUMBERS], check_exact=True)
    known = ["forecast", "persistence"]
    pd.testing.assert_frame_equal(until_now(causal.modes)[known], until_now(other.modes)[known], check_exact=True)


def test_the_networks_in_that_test_had_learnt_something(causal):
    """Untrained, they would equal the autoregression, and a leak in their inputs could not show."""
    by_model = causal.forecasts.groupby("model")["forecast"]
    for name in NETWORK_MODELS:
        assert not np.allclose(by_model.get_group(name), by_model.get_group("autoregression"))


def test_a_field_that_starts_late_is_not_timed_by_its_later_rows():
    def changes(seconds):
        field = record_of([0, 1], x=(seconds, random_walk(len(seconds)))).channels["x"]
        return field_changes(field, nanoseconds(at(np.arange(241))), delay_s=0)

    so_far = np.arange(0, 241, 60)
    slow, fast = (changes(np.append(so_far, 240 + step * np.arange(1, 30))) for step in (60, 1))
    np.testing.assert_array_equal(slow, fast)


def test_the_paper_protocol_fails_the_same_test():
    settings = quick(protocol="paper", test_start=at(1500), epochs=1)
    before, after = (until_now(backtest(storm(future), settings).forecasts) for future in ("same", "changed"))
    moved = (before["forecast"] - after["forecast"]).abs().groupby(before["model"]).max()
    assert (moved[list(NETWORK_MODELS)] > 1e-3).all()


def test_a_seed_gives_the_same_forecasts_in_another_process_and_another_seed_does_not(tmp_path):
    settings = quick(models=("ceemdan-cnn-lstm-attention",), seed=5)
    script = f"""
from engine.evaluation.backtest import backtest
from tests.models.records import *
settings = RunSettings.model_validate_json({settings.model_dump_json()!r})
np.save({str(tmp_path / "other.npy")!r}, backtest(record_of(noisy_sines(1000)), settings).forecasts["forecast"])
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    record = record_of(noisy_sines(1000))
    here = backtest(record, settings).forecasts["forecast"]
    np.testing.assert_array_equal(here, np.load(tmp_path / "other.npy"))
    assert not np.array_equal(here, backtest(record, settings.model_copy(update={"seed": 6})).forecasts["forecast"])


def test_only_look_ahead_forecasts_a_random_walk():
    walk = record_of(random_walk(12_000))
    causal = score(backtest(walk, RunSettings(models=tuple(MODEL_LABELS))).forecasts)
    paper = score(backtest(walk, quick(protocol="paper", models=("ceemdan-lstm",), trials=None, epochs=4)).forecasts)
    assert causal["skill"].max() <= 0.02
    assert paper["skill"].max() > 0.3


def test_each_causal_network_beats_persistence_on_noisy_sines():
    skill = score(backtest(record_of(noisy_sines(3000)), quick()).forecasts).set_index("model")["skill"]
    # Persistence errs by 0.61 A, and the noise alone by 0.1 A: no model can pass 0.975.
    assert skill[list(NETWORK_MODELS)].between(0.9, 0.98).all()
