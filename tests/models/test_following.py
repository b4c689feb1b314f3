"""A run's model, fed reading by reading, against the same model applied to the whole record."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from engine.errors import GicastError
from engine.evaluation.backtest import apply, backtest
from engine.evaluation.following import Follower
from tests.models.records import at, noisy_sines, quick, random_walk, record_of

SETTINGS = quick(models=("autoregression", "lstm", "ceemdan-cnn-lstm-attention"), horizons_s=(1, 10))
STEPS = np.arange(900)
# A bridged gap, a long one, and a reading that is not possible.
SECONDS = 86400 + STEPS + 20 * (STEPS >= 300) + 1000 * (STEPS >= 500)
STORM = record_of(np.where(STEPS == 200, 6553, noisy_sines(900, seed=1) + random_walk(900) + 40), SECONDS)


@pytest.fixture(scope="module")
def weights():
    return backtest(record_of(noisy_sines(1200) + random_walk(1200, seed=2)), SETTINGS).weights


@pytest.mark.parametrize("model", SETTINGS.models[1:])
def test_readings_in_any_portions_give_the_forecasts_of_the_whole_record(weights, model):
    whole = apply(STORM, SETTINGS, weights).forecasts.query("model == @model")
    follower, readings = Follower(SETTINGS, weights, model), STORM.gic.readings
    cuts = np.cumsum([0, *np.random.default_rng(0).choice([0, 1, 1, 1, 1, 2, 7, 40], 200), 900])
    fed = pd.concat(follower.feed(readings.iloc[start:end]) for start, end in pairwise(cuts))
    pd.testing.assert_frame_equal(
        fed, whole.pivot(index="issued", columns="horizon_s", values="forecast"), atol=1e-4, rtol=0
    )


def test_a_bad_reading_is_refused_and_changes_nothing(weights):
    disturbed, plain, readings = Follower(SETTINGS, weights), Follower(SETTINGS, weights), STORM.gic.readings
    for follower in (disturbed, plain):
        follower.feed(readings.iloc[:180])
    with pytest.raises(GicastError, match="must come after the last one"):
        disturbed.feed(readings.iloc[179:185])
    with pytest.raises(GicastError, match="needs a time"):
        disturbed.feed(pd.Series([1.0], pd.DatetimeIndex([None])))
    with pytest.raises(GicastError, match="in numbers"):
        disturbed.feed(pd.Series("ERR", readings.index[180:181]))
    pd.testing.assert_frame_equal(disturbed.feed(readings.iloc[180:185]), plain.feed(readings.iloc[180:185]))


def test_what_a_run_cannot_follow_is_refused(weights):
    follower = Follower(SETTINGS, weights, "lstm")
    slower = pd.Series(random_walk(900), at(10 * STEPS))
    follower.feed(slower.iloc[:24])
    with pytest.raises(GicastError, match="cadence of 1 s, and this record's is 10 s"):
        follower.feed(slower.iloc[24:25])
    with pytest.raises(GicastError, match="did not train 'ceemdan-lstm'"):
        Follower(SETTINGS, weights, "ceemdan-lstm")
    with pytest.raises(GicastError, match="trained no model"):
        Follower(quick(models=("pretrained",)), weights)
    with pytest.raises(GicastError, match="Only a causal run"):
        Follower(quick(protocol="paper"), weights)
    with pytest.raises(GicastError, match="field inputs"):
        Follower(quick(inputs=("x",)), weights)
