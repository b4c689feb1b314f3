"""Forecasts of a whole record, with no training."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.evaluation.intervals import causal_interval
from engine.evaluation.plan import usable_readings
from engine.evaluation.truth import peak_before, with_truth
from engine.pretrained import model_notes, predict_peaks
from engine.pretrained.card import UnusableModelError
from engine.pretrained.forecaster import Forecaster
from engine.pretrained.schedule import HORIZONS_S, Forecasts, issue_times, labelled, recent_cadence_s
from engine.progress import Progress, part, silent
from engine.record import Record, nanoseconds, utc_times
from engine.result import PEAK_HORIZON_S, Result
from engine.spreading import spread

MODELS = ("persistence", "pretrained")


def forecast(record: Record, model: str = "pretrained", progress: Progress = silent) -> Result:
    """The model's forecasts from the first reading to the last, after those of persistence."""
    if model not in MODELS:
        raise GicastError(
            f"Only {' and '.join(MODELS)} forecast with no training. Train {model!r} with `gicast compare`."
        )
    readings, notes = usable_readings(record)
    tables = {"persistence": _persistence(readings).table()}
    if tables["persistence"].empty:
        raise GicastError(
            f"{record.name or 'The record'} has no time to issue a forecast at. "
            "It must reach a multiple of 10 s, with readings at most 10 minutes apart."
        )
    notes += _horizons_left_out(tables["persistence"])
    if model == "pretrained":
        times, values = nanoseconds(readings.index), readings.to_numpy()
        tables[model] = Forecaster(HORIZONS_S).feed(times, values, progress=part(progress, 0.1, 0.9)).table()
        notes += model_notes(record)
    progress("Scoring", 0.9)
    truth = with_truth(tables["persistence"], readings)[["observed", "persistence"]]
    forecasts = pd.concat([labelled(table, each).join(truth) for each, table in tables.items()], ignore_index=True)
    return Result(forecasts, readings.index[0], readings.index[-1], notes=notes)


def with_peaks(result: Result, record: Record, progress: Progress = silent) -> Result:
    """A causal comparison with the pretrained model's forecasts of the peak, so that its replay need not wait for them.

    A pretrained model that cannot be loaded must not cost a finished training. The replay will then say what is wrong.
    """
    if result.forecasts["protocol"].iloc[0] == "causal":
        with suppress(UnusableModelError):
            step = partial(predict_peaks, record, result.test_start, result.test_end)
            return replace(result, peaks=spread([step], progress)[0])
    return result


def _persistence(readings: pd.Series) -> Forecasts:
    times, values = nanoseconds(readings.index), readings.to_numpy()
    cadence_s = recent_cadence_s(times)
    issued = issue_times(times, cadence_s)
    latest, at = np.searchsorted(times, issued, side="right") - 1, utc_times(issued)
    bands = np.zeros((len(issued), 3, len(HORIZONS_S) + 1))
    bands[:, 1, :-1] = values[latest, None]
    bands[:, 1, -1] = peak_before(times, values, issued, PEAK_HORIZON_S)
    for column, horizon_s in enumerate((*HORIZONS_S, PEAK_HORIZON_S)):
        band = bands[..., column]
        band[:, 0], band[:, 2] = causal_interval(readings, at, horizon_s, band[:, 1], peak=column == len(HORIZONS_S))
    return Forecasts(issued, cadence_s[latest], bands)


def _horizons_left_out(table: pd.DataFrame) -> list[str]:
    notes, counts = [], table["horizon_s"].value_counts()
    for horizon_s in HORIZONS_S:
        if (count := counts.get(horizon_s, 0)) < counts.max():
            where = f" at {counts.max() - count:,} issue times, where" if count else ":"
            notes.append(f"The {horizon_s} s horizon is left out{where} it is shorter than the cadence.")
    return notes
