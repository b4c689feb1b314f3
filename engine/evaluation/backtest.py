"""The one backtest: train each model, forecast from every reading of the test interval, return tidy tables."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from engine import pretrained
from engine.evaluation.intervals import causal_interval
from engine.evaluation.plan import history_needed, plan, plan_to_apply
from engine.evaluation.truth import with_truth
from engine.models import make_model
from engine.models.task import Fitted, Prediction, Task, Weights
from engine.names import MODEL_LABELS, NETWORK_MODELS, mode_names
from engine.progress import Progress, headed, part, silent
from engine.record import Record, utc_times
from engine.result import Result
from engine.settings import RunSettings
from engine.spreading import CLUSTER, spread

# Forecasts from the end of the training interval give the first intervals their errors.
CALIBRATION_ORIGINS = 3000
# A model in training holds about 2 kB for each sample, so the models of a long record take turns.
MOST_SAMPLES_AT_ONCE = 400_000


def backtest(record: Record, settings: RunSettings, progress: Progress = silent) -> Result:
    return _run(Task(record, settings, plan(record, settings)), None, progress)


def apply(record: Record, settings: RunSettings, weights: Mapping[str, Weights], progress: Progress = silent) -> Result:
    """Forecast the whole of a record with the models of a finished causal run, as they were trained."""
    return _run(Task(record, settings, plan_to_apply(record, settings, weights)), weights, progress)


def _run(task: Task, trained: Mapping[str, Weights] | None, progress: Progress) -> Result:
    settings, timeline = task.settings, task.timeline
    origins = np.flatnonzero(timeline.measured & (timeline.times <= task.plan.test_end.value))
    origins = origins[max(np.searchsorted(origins, task.first_test) - CALIBRATION_ORIGINS, 0) :]
    steps = [partial(_run_model, task, name, origins, trained) for name in settings.models]
    progress("Starting", 0)
    if not CLUSTER.get():
        for name in settings.models:
            make_model(name, settings.protocol)  # libraries are not safe to import from several threads at once
    efforts = [_effort(name, settings) for name in settings.models]
    with _one_blas_thread():
        done = spread(steps, progress, efforts, max(1, MOST_SAMPLES_AT_ONCE // len(timeline.values)))
    fitted, forecasts, modes = zip(*done, strict=True)
    fits = dict(zip(settings.models, fitted, strict=True))
    progress("Scoring", 1)
    return Result(
        forecasts=with_truth(pd.concat(forecasts, ignore_index=True), task.plan.readings),
        test_start=task.plan.test_start,
        test_end=task.plan.test_end,
        modes=_stacked(modes),
        search=_stacked([_with_model(fit.search, name) for name, fit in fits.items()]),
        curves=_stacked([_with_model(fit.curves, name) for name, fit in fits.items()]),
        weights={} if trained else {name: fit.weights | _trained_on(task) for name, fit in fits.items()},
        notes=[*task.plan.notes, *_notes(task)],
    )


def _run_model(
    task: Task, name: str, origins: np.ndarray, trained: Mapping[str, Weights] | None, progress: Progress
) -> tuple[Fitted, pd.DataFrame, pd.DataFrame]:
    own = headed(progress, f"{MODEL_LABELS[name]}: ")
    own("starting", 0)
    model = make_model(name, task.settings.protocol)
    with _one_blas_thread():
        fit = model.fit(task, part(own, 0, 0.9)) if trained is None else Fitted(trained.get(name, {}))
        filled = task.timeline.age[origins] >= history_needed(name, task.settings)
        prediction = model.predict(task, fit.weights, origins[filled], part(own, 0.9, 1))
    return (
        fit,
        _forecast_table(task, name, origins, filled, prediction),
        _mode_table(task, name, origins[filled], prediction),
    )


def _one_blas_thread() -> threadpool_limits:
    """One thread sums in one order, so a laptop and a cluster's workers get the same bits.

    The limit is the whole process's. Set around all models too, it stays when the first of them ends.
    """
    return threadpool_limits(1, "blas")


def _effort(name: str, settings: RunSettings) -> int:
    if name not in NETWORK_MODELS:
        return 1
    return 40 if settings.protocol == "paper" and name.startswith("ceemdan") else 12


def _trained_on(task: Task) -> Weights:
    return {
        "cadence_s": np.array(task.plan.cadence_s),
        "horizons_s": np.array(task.plan.horizons_s),
        "training_span": task.timeline.times[[0, max(task.first_test - 1, 0)]],
    }


def _notes(task: Task) -> list[str]:
    return pretrained.model_notes(task.record) if "pretrained" in task.settings.models else []


def _with_model(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.assign(model=name)[["model", *table.columns]]


def _stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def _forecast_table(
    task: Task, name: str, origins: np.ndarray, filled: np.ndarray, prediction: Prediction
) -> pd.DataFrame:
    issued = utc_times(task.timeline.times[origins])
    tables = []
    for column, horizon_s in enumerate(task.plan.horizons_s):
        forecast = task.timeline.values[origins]
        forecast[filled] += prediction.change[:, column]
        if task.settings.protocol == "paper":
            lower, upper = np.full((2, len(origins)), np.nan)
        elif prediction.bounds is not None:
            lower, upper = prediction.bounds[:, :, column]
        else:
            lower, upper = causal_interval(task.plan.readings, issued, horizon_s, forecast)
        labels = {"model": name, "protocol": task.settings.protocol, "quantity": "gic"}
        numbers = {
            "issued": issued,
            "horizon_s": float(horizon_s),
            "forecast": forecast,
            "lower": lower,
            "upper": upper,
        }
        tables.append(pd.DataFrame(labels | numbers)[origins >= task.first_test])
    return pd.concat(tables)


def _mode_table(task: Task, name: str, origins: np.ndarray, prediction: Prediction) -> pd.DataFrame:
    if prediction.mode_change is None or prediction.mode_level is None:
        return pd.DataFrame()
    tested = origins >= task.first_test
    origins, level = origins[tested], prediction.mode_level
    names, horizons_s = mode_names(level.shape[1]), task.plan.horizons_s
    targets = np.array([task.targets(origins, horizon_s) for horizon_s in horizons_s])
    # Each array is [mode, horizon, origin].
    observed = np.where(targets >= 0, level.T[:, targets], np.nan)
    latest = np.broadcast_to(level.T[:, None, origins], observed.shape)
    models = task.settings.models
    return pd.DataFrame(
        {
            "model": pd.Categorical.from_codes(np.full(observed.size, models.index(name), np.int8), models),
            "mode": pd.Categorical.from_codes(np.repeat(np.arange(len(names), dtype=np.int8), targets.size), names),
            "issued": utc_times(np.tile(task.timeline.times[origins], len(names) * len(horizons_s))),
            "horizon_s": np.tile(np.repeat(np.array(horizons_s, float), len(origins)), len(names)),
            "forecast": (latest + prediction.mode_change[tested].T).ravel(),
            "observed": observed.ravel(),
            "persistence": latest.ravel(),
        },
        copy=False,
    )
