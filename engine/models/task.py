"""What a model is given, and what it gives back."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from engine import decomposition
from engine.evaluation.plan import TRAILING_WINDOW, Plan, check_examples
from engine.evaluation.truth import target_rows
from engine.models.timeline import Timeline
from engine.progress import Progress
from engine.quality import suspect
from engine.record import Record
from engine.settings import RunSettings

TRAILING_COMPONENTS = 5
TRAILING_TRIALS = 16
WHOLE_RECORD_TRIALS = 100

Weights = dict[str, np.ndarray]

_decomposing = threading.Lock()  # not on the task, which a cluster must pickle


class Task:
    """One record under one run's settings. Models share it, and with it the decomposition."""

    def __init__(self, record: Record, settings: RunSettings, plan: Plan) -> None:
        self.record, self.settings, self.plan = record, settings, plan
        self.timeline = Timeline.of(plan.readings, plan.cadence_s)
        self.first_test = int(np.searchsorted(self.timeline.times, plan.test_start.value))
        self._reading_rows = np.flatnonzero(self.timeline.measured)
        self._modes: np.ndarray | None = None

    def targets(self, origins: np.ndarray, horizon_s: float, before: int | None = None) -> np.ndarray:
        """The sample that answers a forecast from each origin, among those `before` a given one; or -1."""
        rows = self._reading_rows if before is None else self._reading_rows[self._reading_rows < before]
        times = self.timeline.times
        found = target_rows(times[rows], times[origins], horizon_s, self.plan.cadence_s)
        return np.where(found >= 0, rows[found], -1)

    @cached_property
    def _teaches(self) -> np.ndarray:
        """The training samples that may be targets. Faults are sought in the training interval alone."""
        teaches = self.timeline.measured[: self.first_test].copy()
        if self.settings.protocol == "causal":
            sound = ~suspect(self.plan.readings.iloc[: teaches.sum()])
            # Where most of a record looks faulty, that is this monitor's nature, and the model must learn it.
            if sound.mean() > 0.5:
                teaches[teaches.copy()] = sound
        return teaches

    def examples(self, history: int) -> tuple[np.ndarray, np.ndarray]:
        """Training origins with a full window, and their target sample for each horizon."""
        origins = np.flatnonzero((self.timeline.measured & (self.timeline.age >= history))[: self.first_test])
        targets = np.column_stack([self.targets(origins, h, self.first_test) for h in self.plan.horizons_s])
        usable = ((targets >= 0) & self._teaches[targets]).all(axis=1)
        check_examples(int(usable.sum()), history)
        return origins[usable], targets[usable]

    def modes(self, progress: Progress) -> np.ndarray:
        """The protocol's decomposition, made once.

        Paper: [component, sample] of the whole record. Causal: [sample, lag, component], the end of the window
        that each reading closes, less that reading.
        """
        with _decomposing:
            if self._modes is None:
                decompose = self._whole_record if self.settings.protocol == "paper" else self._trailing
                self._modes = decompose(progress)
            return self._modes

    def _whole_record(self, progress: Progress) -> np.ndarray:
        settings = self.settings
        return decomposition.ceemdan(
            self.timeline.values,
            trials=settings.trials or WHOLE_RECORD_TRIALS,
            sifts=settings.sifts,
            seed=settings.seed,
            decomposer=settings.decomposer,
            progress=progress,
        )

    def _trailing(self, progress: Progress) -> np.ndarray:
        settings, timeline = self.settings, self.timeline
        trailing = decomposition.TrailingCeemdan(
            window=TRAILING_WINDOW,
            components=TRAILING_COMPONENTS,
            trials=settings.trials or TRAILING_TRIALS,
            sifts=settings.sifts,
            seed=settings.seed,
            decomposer=settings.decomposer,
        )
        last_target = self.plan.test_end + pd.Timedelta(seconds=max(self.plan.horizons_s) + self.plan.cadence_s)
        ends = np.flatnonzero(
            timeline.measured & (timeline.age >= TRAILING_WINDOW) & (timeline.times <= last_target.value)
        )
        keep = max(settings.grid.window)
        tails = np.zeros((len(timeline.values), keep, TRAILING_COMPONENTS), dtype=np.float32)
        tails[ends] = trailing.tails(timeline.values, ends, keep, progress)
        return tails


@dataclass(frozen=True, eq=False)
class Fitted:
    """What training leaves: all that `predict` needs, and the tables that `Result` describes."""

    weights: Weights
    search: pd.DataFrame = field(default_factory=pd.DataFrame)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True, eq=False)
class Prediction:
    change: np.ndarray
    """[origin, horizon]: the forecast less the latest reading, in amperes."""
    mode_change: np.ndarray | None = None
    """[origin, horizon, component], summing to `change`."""
    mode_level: np.ndarray | None = None
    """[sample, component]: each mode's observed value; NaN where no window has filled."""
    bounds: np.ndarray | None = None
    """[2, origin, horizon] in amperes, from a model that makes its own interval."""


class Model(Protocol):
    def fit(self, task: Task, progress: Progress) -> Fitted:
        """Learn from the samples before `task.first_test`."""

    def predict(self, task: Task, weights: Weights, origins: np.ndarray, progress: Progress) -> Prediction:
        """Forecast from samples that each have a full window behind them."""
