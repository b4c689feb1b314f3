"""The paper's experiment as one would first write it: PyEMD, then one Keras `fit` for each mode, in batches of 64.

It has gicast's default window, layers, epochs, inputs and stopping rule, and none of its speed. A full run is long, so
its RMSEs are kept in plain_script.json: `python -m benchmarks.plain_script` makes that file again.
"""

import json
import time
from pathlib import Path

import numpy as np
from PyEMD import CEEMDAN

from benchmarks.records import usual_record
from engine.backend import keras
from engine.models.layers import Architecture, build
from engine.models.paper import ScaledMode
from engine.models.search import forward_folds
from engine.models.training import PATIENCE
from engine.names import NETWORK_MODELS
from engine.settings import RunSettings

KEPT = Path(__file__).with_suffix(".json")
SEED = 0
DEFAULTS = RunSettings()
WINDOW, FILTERS, UNITS, _ = DEFAULTS.grid.candidates()[0]


def decompose(values: np.ndarray) -> np.ndarray:
    return CEEMDAN(trials=100, FIXE=10, parallel=False, seed=SEED)(values)


def forecast_mode(mode: np.ndarray, attention: bool, epochs: int = DEFAULTS.epochs) -> tuple[np.ndarray, int]:
    """One-step forecasts of the last fifth of a mode, and the epochs that training took."""
    first_test = int(len(mode) * DEFAULTS.split)
    origins = np.arange(WINDOW, first_test - 1)
    training, validation = (origins[rows] for rows in forward_folds(origins, origins[:, None] + 1, 1)[0])
    scaled = ScaledMode(mode, origins, origins[:, None] + 1)

    def examples(rows: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        return [*scaled.inputs(rows, WINDOW)], (scaled.level[rows + 1] - scaled.level[rows]) / scaled.unit

    model = build(Architecture(attention, WINDOW, 2, 0, 1, FILTERS, UNITS), SEED, keras.layers)
    model.compile(optimizer="adam", loss="mse")
    history = model.fit(
        *examples(training),
        validation_data=examples(validation),
        batch_size=64,
        epochs=epochs,
        callbacks=[keras.callbacks.EarlyStopping(patience=PATIENCE, restore_best_weights=True)],
        verbose=0,
    )
    test = np.arange(first_test, len(mode) - 1)
    change = model.predict(examples(test)[0], batch_size=64, verbose=0)[:, 0] * scaled.unit * scaled.amperes
    return mode[test] + change, len(history.epoch)


def main() -> None:
    keras.utils.set_random_seed(SEED)
    values = usual_record().gic.readings.to_numpy()
    modes = decompose(values)
    kept: dict = {"seed": SEED, "rmse": {}, "epochs": {}}
    for name in NETWORK_MODELS:
        started = time.process_time()
        series = modes if name.startswith("ceemdan") else [values]
        forecasts, kept["epochs"][name] = zip(
            *(forecast_mode(mode, "attention" in name) for mode in series), strict=True
        )
        forecast = np.sum(forecasts, axis=0)
        kept["rmse"][name] = float(np.sqrt(np.mean((values[-len(forecast) :] - forecast) ** 2)))
        print(
            f"{name}: RMSE {kept['rmse'][name]:.5f} A, {time.process_time() - started:.0f} s of processor time",
            flush=True,
        )
    KEPT.write_text(json.dumps(kept) + "\n")


if __name__ == "__main__":
    main()
