"""From one new reading to a trained network's forecasts, beside Keras's `predict`: `python -m benchmarks.latency`."""

import time
from collections.abc import Callable, Iterable

import numpy as np

from benchmarks.records import usual_record
from benchmarks.report import publish
from engine.backend import keras
from engine.evaluation.backtest import backtest
from engine.evaluation.following import Follower
from engine.models.layers import Architecture, build
from engine.names import MODEL_LABELS, NETWORK_MODELS
from engine.settings import RunSettings

TRAINING_SAMPLES, NEW_READINGS, PREDICTS = 10_000, 2000, 50
SETTINGS = RunSettings(horizons_s=(10, 60, 300), epochs=1)


def milliseconds(call: Callable, arguments: Iterable) -> np.ndarray:
    """Each call's time, but for the first, which traces the network."""
    seconds = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        seconds.append(time.perf_counter() - started)
    return 1000 * np.array(seconds[1:])


def predict_ms(attention: bool) -> float:
    window, filters, units, _ = SETTINGS.grid.candidates()[0]
    model = build(Architecture(attention, window, 2, 0, 1, filters, units), 0, keras.layers)
    sample = [np.zeros((1, window, 2)), np.zeros((1, 0))]
    return np.median(milliseconds(lambda inputs: model.predict(inputs, verbose=0), [sample] * PREDICTS))


def main() -> None:
    weights, readings = backtest(usual_record(TRAINING_SAMPLES), SETTINGS).weights, usual_record().gic.readings
    rows = []
    for name in NETWORK_MODELS:
        follower = Follower(SETTINGS, weights, name)
        follower.feed(readings.iloc[:-NEW_READINGS])
        new = [readings.iloc[row : row + 1] for row in range(len(readings) - NEW_READINGS, len(readings))]
        median, slow = np.percentile(milliseconds(follower.feed, new), [50, 99])
        peer = predict_ms("attention" in name)
        rows.append(
            {"Model": MODEL_LABELS[name], "Median (ms)": median, "99% within (ms)": slow}
            | {"Keras `predict` alone (ms)": peer, "As fast": f"{peer / median:.0f}×", "Target": "5 ms"}
        )
    publish("One new sample", rows)


if __name__ == "__main__":
    main()
