"""The forecaster that ships with gicast and serves any monitor with no training.

Readings go through `schedule`, `window` and `ridge` to `features`, then through the `ensemble` to the `forecaster`.
`training` makes the ensemble from `examples` and `variants` with the Keras `network`; only it imports TensorFlow.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.evaluation.truth import with_truth
from engine.pretrained.card import model_notes, was_trained_on
from engine.progress import Progress, silent
from engine.record import Record, nanoseconds, possible

__all__ = ["model_notes", "predict", "predict_peaks", "was_trained_on"]


def predict(readings: pd.Series, issued: np.ndarray, horizons_s: Sequence[float]) -> np.ndarray:
    """The current as [issue time, lower/forecast/upper, horizon], for any horizons up to 600 s.

    The readings are all possible. `issued` holds rising nanoseconds, from the first reading on.
    """
    from engine.pretrained.forecaster import Forecaster  # numba is slow to import

    times = nanoseconds(readings.index)
    needed = np.searchsorted(times, issued.max(initial=times[0])) + 2
    forecasts = Forecaster(horizons_s).feed(times[:needed], readings.to_numpy()[:needed], issued)
    return forecasts.bands[np.searchsorted(forecasts.issued, issued), :, :-1]


def predict_peaks(record: Record, start: pd.Timestamp, end: pd.Timestamp, progress: Progress = silent) -> pd.DataFrame:
    """The `peak` rows that alerts are made from, with their truth, at the regular issue times of a test interval.

    Each row holds the `model_notes` as `notes`, since it may be read when another model is in use.
    """
    from engine.pretrained.forecaster import Forecaster

    known = possible(record.gic.readings).loc[:end]
    forecasts = Forecaster([]).feed(nanoseconds(known.index), known.to_numpy(), progress=progress)
    rows = forecasts.table([], every_horizon=True)
    rows = with_truth(rows[rows["issued"] >= start].reset_index(drop=True), record.gic.readings)
    return rows.assign(notes="\n".join(model_notes(record))).astype({"notes": "category"})
