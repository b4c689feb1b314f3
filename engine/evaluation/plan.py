"""What a run will train on, test on and forecast, settled before any work starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.evaluation.truth import target_rows
from engine.models.timeline import Timeline
from engine.names import NETWORK_MODELS
from engine.record import LABELS, LARGEST_POSSIBLE_GIC_A, SECOND, Record, cadence_of, nanoseconds, possible, utc_times
from engine.settings import LONGEST_HORIZON_S, RunSettings
from engine.text import counted

AUTOREGRESSION_LAGS = 24
TRAILING_WINDOW = 128
FEWEST_EXAMPLES = 60
LATEST_READINGS = 60


@dataclass(frozen=True, eq=False)
class Plan:
    """Readings before `test_start` train. A forecast is issued at each one from there to `test_end`, inclusive."""

    readings: pd.Series
    test_start: pd.Timestamp
    test_end: pd.Timestamp
    cadence_s: float
    horizons_s: tuple[float, ...]
    notes: tuple[str, ...]


def history_needed(model: str, settings: RunSettings) -> int:
    """How many samples a model looks back on. Until they have arrived it falls back on persistence."""
    if model in ("persistence", "pretrained"):
        return 1
    if model == "autoregression":
        return AUTOREGRESSION_LAGS + 1
    window = max(settings.grid.window) + 1
    if settings.protocol == "paper":
        return window
    return max(window, TRAILING_WINDOW if model.startswith("ceemdan") else AUTOREGRESSION_LAGS + 1)


def _check_inputs(record: Record, settings: RunSettings) -> None:
    for name in settings.inputs:
        if name not in record.channels:
            raise GicastError(f"The record has no {LABELS[name]} channel to use as an input.")


def usable_readings(record: Record) -> tuple[pd.Series, list[str]]:
    """The readings that are physically possible, and a note on the rest."""
    readings = possible(record.gic.readings)
    impossible = record.gic.readings.count() - len(readings)
    if len(readings) < 2 <= impossible:
        raise GicastError(
            f"The readings lie beyond ±{LARGEST_POSSIBLE_GIC_A:,.0f} A, which no transformer neutral carries. "
            "Check their offset and their unit (--unit mA)."
        )
    if len(readings) < 2:
        raise GicastError(
            f"The record is too short to forecast: it has {counted(len(readings), 'usable GIC reading')}."
        )
    beyond = f"{counted(impossible, 'reading')} beyond ±{LARGEST_POSSIBLE_GIC_A:,.0f} A"
    return readings, [f"Left out as not physically possible: {beyond}."] if impossible else []


def plan(record: Record, settings: RunSettings) -> Plan:
    """Raises a plain error where the record cannot serve these settings."""
    _check_inputs(record, settings)
    readings, notes = usable_readings(record)
    if readings.min() == readings.max():
        raise GicastError(
            f"The record is constant (every reading is {readings.iloc[0]:g} A): there is nothing to forecast."
        )
    if settings.inputs and settings.protocol == "paper":
        raise GicastError(
            "The paper protocol forecasts from the current alone. Use the causal protocol for field inputs."
        )

    test = _test_times(readings.index, settings)
    training = readings[readings.index < test[0]]
    # The cadence is a fitted quantity too, so the test interval has no say in it.
    known = training.index if len(training) > 1 else test[:2]
    cadence_s = cadence_of(known)
    wanted = settings.horizons_s or [_one_sample(known, cadence_s, notes)]
    horizons_s = _horizons(wanted, cadence_s, notes)
    _check_training(training, settings, cadence_s, horizons_s)
    if test[0] + pd.Timedelta(seconds=min(horizons_s) - cadence_s / 2) > readings.index[-1]:
        raise GicastError(f"The test interval is too short: no reading comes {min(horizons_s):g} s after its start.")
    _check_answered(readings.index, test, horizons_s, notes)
    return Plan(readings, test[0], test[-1], cadence_s, horizons_s, tuple(notes))


def check_applicable(settings: RunSettings) -> None:
    if settings.protocol != "causal":
        raise GicastError("Only a causal run can be applied to another storm: the paper protocol uses look-ahead.")


def check_cadence(cadence_s: float, trained_cadence_s: float) -> None:
    if abs(cadence_s / trained_cadence_s - 1) > 0.05:
        raise GicastError(
            f"The run was trained at a cadence of {trained_cadence_s:g} s, and this record's is {cadence_s:g} s. "
            "The pretrained model serves any cadence."
        )


def plan_to_apply(record: Record, settings: RunSettings, weights: Mapping[str, Mapping[str, np.ndarray]]) -> Plan:
    """Raises a plain error where a run's models cannot serve this record."""
    check_applicable(settings)
    _check_inputs(record, settings)
    readings, notes = usable_readings(record)
    trained = weights["persistence"]
    trained_cadence_s = float(trained["cadence_s"])
    check_cadence(cadence_of(readings.index), trained_cadence_s)
    start, end = utc_times(trained["training_span"])
    if readings.index[0] <= end and readings.index[-1] >= start:
        notes.append(
            f"The models were trained on {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} UTC, which this record "
            "overlaps, so its scores are not those of an unseen storm."
        )
    horizons_s = tuple(trained["horizons_s"].tolist())
    return Plan(readings, readings.index[0], readings.index[-1], trained_cadence_s, horizons_s, tuple(notes))


def _test_times(times: pd.DatetimeIndex, settings: RunSettings) -> pd.DatetimeIndex:
    until_end = times[times <= settings.test_end] if settings.test_end else times
    if settings.test_start:
        test = until_end[until_end >= settings.test_start]
    else:
        test = until_end[int(len(until_end) * settings.split + 1e-9) :]
    if len(test) < 2:
        span = f"{times[0]:%Y-%m-%d %H:%M:%S} to {times[-1]:%Y-%m-%d %H:%M:%S} UTC"
        held = "holds one reading only" if len(test) else "is empty"
        short = "" if settings.test_start or settings.test_end else "is too short for this split: it "
        raise GicastError(f"The test interval {held}. The record {short}runs from {span}.")
    return test


def _one_sample(known: pd.DatetimeIndex, cadence_s: float, notes: list[str]) -> float:
    """The default horizon: the cadence without its jitter, unless the logger has lately slowed past it."""
    latest = known[-LATEST_READINGS:]
    if _is_answered(latest, latest, cadence_s, cadence_s) or cadence_of(latest) > LONGEST_HORIZON_S:
        return _nominal_step(known)
    step_s = _nominal_step(latest)
    notes.append(f"The cadence changes from {cadence_s:g} s to {step_s:g} s, so one sample ahead is {step_s:g} s.")
    return step_s


def _nominal_step(times: pd.DatetimeIndex) -> float:
    step_s = cadence_of(times)
    steady = (np.diff(nanoseconds(times)) == round(step_s * SECOND)).mean() > 0.25
    rounded = float(f"{step_s:.2g}")
    return step_s if steady or abs(rounded / step_s - 1) > 0.02 else rounded


def _is_answered(times: pd.DatetimeIndex, issued: pd.DatetimeIndex, horizon_s: float, cadence_s: float) -> bool:
    return bool((target_rows(nanoseconds(times), nanoseconds(issued), horizon_s, cadence_s) >= 0).any())


def _check_answered(
    times: pd.DatetimeIndex, test: pd.DatetimeIndex, horizons_s: tuple[float, ...], notes: list[str]
) -> None:
    cadence_s = cadence_of(times)
    unanswered = [horizon for horizon in horizons_s if not _is_answered(times, test, horizon, cadence_s)]
    if not unanswered:
        return
    cause = (
        f"no reading comes {' or '.join(f'{horizon:g}' for horizon in unanswered)} s after one of the test interval, "
        f"which has {len(test):,} readings {cadence_of(test):g} s apart"
    )
    if len(unanswered) == len(horizons_s):
        raise GicastError(f"Nothing could be scored: {cause}. Choose another horizon or test interval.")
    notes.append(f"Some scores are empty: {cause}.")


def _horizons(asked: Sequence[float], cadence_s: float, notes: list[str]) -> tuple[float, ...]:
    if cadence_s > LONGEST_HORIZON_S:
        raise GicastError(
            f"The record's cadence of {cadence_s:g} s is past the longest horizon, {LONGEST_HORIZON_S} s."
        )
    wanted = sorted(asked)
    # A logger's jitter can put the median step a little over its nominal one.
    short = [horizon for horizon in wanted if horizon < cadence_s * 0.95]
    if short == wanted:
        raise GicastError(f"Every horizon is shorter than the record's cadence of {cadence_s:g} s.")
    notes += [
        f"The {horizon:g} s horizon is shorter than the cadence of {cadence_s:g} s and was left out."
        for horizon in short
    ]
    return tuple(wanted[len(short) :])


def _check_training(training: pd.Series, settings: RunSettings, cadence_s: float, horizons_s: Sequence[float]) -> None:
    trained = [model for model in settings.models if model not in ("persistence", "pretrained")]
    if not trained:
        return
    model = max(trained, key=lambda name: (name in NETWORK_MODELS, history_needed(name, settings)))
    window, steps_ahead = history_needed(model, settings), round(max(horizons_s) / cadence_s)
    folds = settings.folds if model in NETWORK_MODELS else 0
    needed = window + (FEWEST_EXAMPLES + 2 * steps_ahead) * max(folds, 1) + steps_ahead
    if len(training) < needed:
        raise GicastError(
            f"The record is too short for {model}: its window of {window} samples and this horizon need "
            f"{needed:,} readings before the test interval, and there are {len(training):,}."
        )
    if np.ptp(training) == 0:
        raise GicastError(
            f"The training interval is constant (every reading is {training.iloc[0]:g} A): there is nothing to learn."
        )
    timeline = Timeline.of(training, cadence_s)
    times, issued = nanoseconds(training.index), timeline.times[timeline.measured & (timeline.age >= window)]
    answered = [target_rows(times, issued, horizon_s, cadence_s) >= 0 for horizon_s in horizons_s]
    check_examples(int(np.all(answered, axis=0).sum()), window)


def check_examples(count: int, window: int) -> None:
    if count < FEWEST_EXAMPLES / 2:
        raise GicastError(
            f"The training interval is too short between its gaps: only {count} readings have "
            f"a window of {window} samples before them and a sound reading at each horizon."
        )


def estimate_seconds(readings: int, settings: RunSettings) -> float:
    """A rough running time on two cores."""
    networks = [model for model in settings.models if model in NETWORK_MODELS]
    hybrids = sum(model.startswith("ceemdan") for model in networks)
    grid = settings.grid
    size = np.mean(grid.window) / 16 * (np.mean(grid.units) / 16) ** 1.3
    candidates = len(grid.candidates())
    searched = len(networks) * (candidates * settings.folds if candidates > 1 else 1)
    # The paper's batches are cheaper to gather, and its other modes together cost about one fit.
    fits = (searched + hybrids) / 2 if settings.protocol == "paper" else searched + len(networks)
    training = fits * settings.epochs * min(readings, 150_000) * size * 2e-6
    compiling = 0.5 * len(networks) * len(grid.window) * len(grid.units) * len(grid.filters)
    decomposing = bool(hybrids) * readings * 2e-5 * settings.sifts / 10
    start_up = 6 if networks or "pretrained" in settings.models else 2
    return float(start_up + compiling + decomposing + training + readings * len(settings.models) * 3e-6)
