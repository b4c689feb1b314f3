import subprocess

import numpy as np
import pytest

from engine.errors import GicastError
from engine.forecasting import forecast
from engine.pretrained.card import SHIPPED, read_card
from engine.pretrained.ensemble import load
from engine.pretrained.examples import lessons
from engine.pretrained.features import Observer
from engine.pretrained.heads import head_scales
from engine.record import nanoseconds
from tests.pretrained.monitors import lines_of, record_of, stormy
from tests.serving import GICAST


def test_pretrain_makes_a_model_that_forecasts_and_passes_over_what_cannot_teach(tmp_path, monkeypatch):
    records, model = tmp_path / "records", tmp_path / "model"
    records.mkdir()
    monitors = {"a": stormy(12, 10, seed=1), "b": stormy(6, 5, seed=2), "brief": stormy(0.2), "dead": stormy(6, 10) * 0}
    for name, readings in monitors.items():
        (records / f"{name}.csv").write_text("time,gic\n" + lines_of(readings))
    (records / "notes.txt").write_text("Ask the substation about the second sensor.\n")
    small = ["--members", "1", "--steps", "200", "--variants", "3"]
    done = subprocess.run([*GICAST, "pretrain", records, "-o", model, *small], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(name in done.stderr for name in ("brief", "dead", "notes.txt"))
    assert list(read_card(model).records) == ["a", "b"]

    monkeypatch.setenv("GICAST_PRETRAINED", str(model))
    result = forecast(record_of(stormy(12, 10, seed=3)))
    rows = result.forecasts.query("model == 'pretrained' and horizon_s == 10").dropna()
    assert ((rows["forecast"] - rows["observed"]) ** 2).mean() < 0.8 * (
        (rows["persistence"] - rows["observed"]) ** 2
    ).mean()
    assert len(result.notes) == 1
    assert "not the shipped one" in result.notes[0]
    assert "trained on this record" in forecast(record_of(monitors["a"])).notes[1]


def test_the_shipped_weights_give_the_same_numbers_in_keras():
    from engine.pretrained import network

    readings = stormy(1)
    features = next(Observer().feed(nanoseconds(readings.index), readings.to_numpy()))
    inputs = [features.odd, features.even, features.height]
    model, outputs = network.build(*(part.shape[1] for part in inputs)), []
    with np.load(SHIPPED / "weights.npz") as weights:
        for member in range(read_card(SHIPPED).members):
            for name in network.UNITS:
                for variable in model.get_layer(name).weights:
                    variable.assign(weights[f"{name}.{variable.name}"][member])
            outputs.append(model(inputs).numpy())
    np.testing.assert_allclose(load(SHIPPED)(*inputs), np.mean(outputs, axis=0), atol=1e-4)


def test_the_shipped_model_is_small_and_saw_only_the_training_records(shared):
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 5e6
    assert set(read_card(SHIPPED).records) == {path.name.split(".")[0] for path in shared.glob("storms/nerc/train/*/*")}


def test_a_spike_is_no_target():
    readings = stormy(6, 10)
    readings.iloc[1000] = 700.0
    for _, examples in lessons([readings], 2, np.random.default_rng(0)):
        # From the spike itself, the fall back to the sound readings is a true target.
        others = examples.issued != readings.index[1000].ceil("10s").value
        assert np.nanmax(np.abs(examples.targets * head_scales(examples.scales))[others]) < 100


def test_a_missing_or_damaged_model_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("GICAST_PRETRAINED", str(tmp_path))
    with pytest.raises(GicastError, match="holds no model"):
        forecast(record_of(stormy(1)))
    (tmp_path / "card.json").write_bytes((SHIPPED / "card.json").read_bytes())
    (tmp_path / "weights.npz").write_bytes((SHIPPED / "weights.npz").read_bytes()[:-100])
    with pytest.raises(GicastError, match="not those of its card"):
        forecast(record_of(stormy(1)))
