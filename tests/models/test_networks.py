import numpy as np
import pandas as pd
import pytest

from engine.backend import keras, tf
from engine.errors import GicastError
from engine.evaluation.backtest import apply, backtest
from engine.evaluation.scores import score
from engine.models.layers import Architecture, build
from engine.models.search import forward_folds
from engine.models.training import network
from engine.settings import Grid
from tests.models.records import at, noisy_sines, quick, random_walk, record_of

HYBRID = "ceemdan-cnn-lstm-attention"


def skills(result):
    return score(result.forecasts).set_index("model")["skill"]


def test_the_hybrid_has_the_papers_layers():
    kinds = [type(layer).__name__ for layer in build(Architecture(True, 16, 2, 0, 1, 8, 8), 0).layers]
    wanted = ["Conv1D", "MaxPooling1D", "LSTM", "MultiHeadAttention", "Dense"]
    assert [kind for kind in kinds if kind in wanted] == wanted


@pytest.mark.parametrize("attention", [False, True])
def test_the_traced_network_equals_keras_and_sees_the_newest_sample(attention):
    net, random = network(Architecture(attention, 7, 3, 2, 2, 4, 4), 0), np.random.default_rng(0)
    weights = [random.normal(0, 0.5, weight.shape) for weight in net.keras_model.get_weights()]
    net.keras_model.set_weights(weights)
    parameters = np.concatenate([weight.ravel() for weight in weights])
    sequence, context = random.normal(size=(5, 7, 3)), random.normal(size=(5, 2))
    expected = net.keras_model([sequence, context]).numpy()
    np.testing.assert_allclose(
        net.outputs(parameters, lambda r: (sequence[r], context[r]), np.arange(5)), expected, atol=1e-5
    )
    sequence[:, -1] += 3
    assert not np.allclose(net.outputs(parameters, lambda r: (sequence[r], context[r]), np.arange(5)), expected)


@pytest.mark.parametrize(("attention", "window"), [(False, 5), (True, 7), (True, 8)])
def test_batch_last_layers_give_the_outputs_and_gradients_of_keras_own(attention, window):
    architecture, random = Architecture(attention, window, 3, 2, 2, 5, 4), np.random.default_rng(0)
    ours, theirs = build(architecture, 0), build(architecture, 0, keras.layers)
    weights = [random.normal(0, 0.5, weight.shape) for weight in theirs.get_weights()]
    inputs = [random.normal(size=(6, window, 3)), random.normal(size=(6, 2))]

    def results(model):
        initial = model.get_weights()
        model.set_weights(weights)
        with tf.GradientTape() as tape:
            outputs = model(inputs)
        variables = [weight.value for weight in model.weights]
        return [*initial, outputs, *tape.gradient(outputs, variables, unconnected_gradients="zero")]

    for got, expected in zip(results(ours), results(theirs), strict=True):
        np.testing.assert_allclose(got, expected, atol=2e-5)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_folds_run_forward_with_a_gap_of_the_horizon(count):
    origins = np.arange(1000)
    targets = origins[:, None] + [1, 30]
    folds = forward_folds(origins, targets, count)
    assert len(folds) == count
    assert folds[-1][1][-1] == 999
    for training, validation in folds:
        assert targets[training].max() == validation.min()


def test_the_search_keeps_every_score_and_chooses_the_least():
    grid = Grid(window=(8, 16), learning_rate=(1e-7, 0.01))
    result = backtest(record_of(noisy_sines(1500)), quick(protocol="paper", models=("lstm",), grid=grid, epochs=3))
    loss = result.search.groupby(["window", "learning_rate", "chosen"])["loss"].agg(["mean", "size"])
    assert loss["size"].tolist() == [2] * 4
    assert loss["mean"].idxmin()[1:] == (0.01, True)
    assert result.search["chosen"].sum() == 2


def test_training_stops_early_where_there_is_nothing_to_learn():
    result = backtest(record_of(random_walk(1500)), quick(models=("lstm",), epochs=100))
    assert result.curves["epoch"].max() < 20


def test_a_network_learns_what_no_linear_model_can():
    """The sine map is chaotic and odd: each value follows from the last, but not linearly."""
    values = [0.3]
    for _ in range(3999):
        values.append(2.9 * np.sin(values[-1]))
    skill = skills(backtest(record_of(np.array(values)), quick(models=("autoregression", "lstm"), epochs=12)))
    assert 1 - skill["lstm"] < (1 - skill["autoregression"]) / 2


def test_a_field_that_leads_the_current_helps_only_within_its_delay():
    minutes = np.arange(3000) * 60
    field = random_walk(3000)
    current = np.append([0, 0], field[:-2])
    record = record_of(current, minutes, x=(minutes, field))
    timely, late = (
        skills(backtest(record, quick(models=("lstm",), inputs=("x",), input_delay_s=delay, epochs=8)))["lstm"]
        for delay in (60, 120)
    )
    assert timely > 0.5
    assert late < 0.03


@pytest.mark.parametrize("protocol", ["causal", "paper"])
def test_modes_sum_to_the_current(protocol):
    result = backtest(record_of(noisy_sines(900) + 7), quick(protocol=protocol, models=(HYBRID,), horizons_s=(1, 10)))
    columns = ["forecast", "observed", "persistence"]
    summed = result.modes.groupby(["horizon_s", "issued"])[columns].sum(min_count=1)
    total = result.forecasts.query("model == @HYBRID").set_index(["horizon_s", "issued"])[columns]
    pd.testing.assert_frame_equal(summed, total, atol=1e-9)


def test_forecasts_follow_the_records_scale_and_sign():
    values = np.round(noisy_sines(900) * 64) / 64
    plain, scaled = (backtest(record_of(values * k), quick(models=("lstm",))).forecasts["forecast"] for k in (1, 8))
    np.testing.assert_allclose(scaled, plain * 8, atol=1e-3)


@pytest.fixture(scope="module")
def trained():
    record, settings = record_of(noisy_sines(1200)), quick(models=("autoregression", HYBRID), horizons_s=(1, 10))
    return record, settings, backtest(record, settings)


def test_stored_weights_repeat_the_run_and_say_that_the_record_is_no_stranger(trained):
    record, settings, result = trained
    applied = apply(record, settings, result.weights)
    again = applied.forecasts[applied.forecasts["issued"] >= result.test_start]
    np.testing.assert_allclose(again["forecast"], result.forecasts["forecast"], atol=1e-5)
    assert "not those of an unseen storm" in applied.notes[0]


def test_a_run_forecasts_another_storm_from_its_first_reading(trained):
    _, settings, result = trained
    applied = apply(record_of(noisy_sines(800, seed=1), np.arange(800) + 86400), settings, result.weights)
    assert applied.forecasts["issued"].min() == at(86400)
    assert score(applied.forecasts, start=at(86400 + 200)).query("model == @HYBRID")["skill"].min() > 0.9
    assert not applied.notes


@pytest.mark.parametrize(("model", "size", "released"), [("lstm", 3553, 5.312327), (HYBRID, 7045, 5.481427)])
def test_stored_weights_mean_what_they_meant_in_the_first_release(model, size, released):
    """Runs store a flat vector, so a change of the layers, their order or their inputs needs a migration."""
    record, settings = record_of(noisy_sines(400)), quick(models=("autoregression", model))
    weights = dict(backtest(record, quick(models=("autoregression",))).weights)
    weights[model] = weights["autoregression"] | {
        "parameters": 0.3 * np.sin(np.arange(size)),
        "coefficients": 0.3 * np.sin(np.arange(46))[None],
        "layout": np.array([16, 16, 16]),
        "spread": np.ones(1),
    }
    assert apply(record, settings, weights).forecasts["forecast"].iloc[-1] == pytest.approx(released, abs=1e-5)


def test_a_run_is_not_applied_at_another_cadence_or_with_look_ahead(trained):
    record, settings, result = trained
    with pytest.raises(GicastError, match="cadence of 1 s, and this record's is 10 s"):
        apply(record_of(noisy_sines(800), np.arange(800) * 10), settings, result.weights)
    with pytest.raises(GicastError, match="Only a causal run"):
        apply(record, quick(protocol="paper"), result.weights)
