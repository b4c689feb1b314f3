"""What is settled, or refused, before any work starts."""

import numpy as np
import pytest

from engine.errors import GicastError
from engine.evaluation.backtest import backtest
from engine.evaluation.plan import plan
from engine.evaluation.scores import score
from engine.settings import RunSettings
from tests.models.records import random_walk, record_of

STEPS = np.arange(1500)
SLOWING = record_of(random_walk(1500), np.cumsum(np.where(STEPS < 1100, 2, 10)))


def linear(**settings):
    return RunSettings(models=("autoregression",), **settings)


def test_one_sample_ahead_follows_a_logger_that_has_slowed():
    result = backtest(SLOWING, linear())
    persistence = score(result.forecasts).query("model == 'persistence'")
    assert persistence.horizon_s.item() == 10
    assert persistence.rmse.item() == pytest.approx(np.sqrt(np.mean(np.diff(random_walk(1500)[1200:]) ** 2)))
    assert "from 2 s to 10 s" in result.notes[0]


def test_the_test_interval_has_no_say_in_the_default_horizon():
    slows_at_the_split = record_of(random_walk(1500), np.cumsum(np.where(STEPS < 1200, 2, 10)))
    with pytest.raises(GicastError, match=r"no reading comes 2 s after .* 10 s apart. Choose another horizon"):
        plan(slows_at_the_split, linear())


def test_a_horizon_that_no_reading_answers_is_refused_or_noted():
    with pytest.raises(GicastError, match="Nothing could be scored: no reading comes 2 s after"):
        plan(SLOWING, linear(horizons_s=(2,)))
    assert "no reading comes 2 s after" in plan(SLOWING, linear(horizons_s=(2, 10))).notes[0]


@pytest.mark.parametrize(("step_s", "jitter_s"), [(10, 0.6), (256, 0), (0.125, 0)])
def test_the_default_horizon_is_the_step_that_the_logger_means(step_s, jitter_s):
    seconds = STEPS * step_s + np.random.default_rng(0).uniform(-jitter_s, jitter_s, len(STEPS))
    assert plan(record_of(random_walk(1500), seconds), linear()).horizons_s == (step_s,)


def test_a_record_whose_window_never_fills_is_refused_before_it_is_stored():
    with pytest.raises(GicastError, match="too short between its gaps: only 0 readings"):
        plan(record_of(random_walk(1500), STEPS + STEPS // 20 * 4000), linear())


def test_milliamperes_taken_for_amperes_are_named_as_the_cause():
    with pytest.raises(GicastError, match="--unit mA"):
        plan(record_of(random_walk(1500) + 5000), linear())
