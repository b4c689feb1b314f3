"""A finished run's model on readings as they arrive. Each new reading costs the same, however many came before."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.evaluation.plan import TRAILING_WINDOW, Plan, check_applicable, check_cadence, history_needed
from engine.models import make_model
from engine.models.task import Task, Weights
from engine.progress import silent
from engine.record import Channel, Record, cadence_of, possible
from engine.settings import RunSettings


class Follower:
    """Gives the point forecasts that applying the run to the whole record would give."""

    def __init__(self, settings: RunSettings, weights: Mapping[str, Weights], model: str | None = None) -> None:
        check_applicable(settings)
        trained = [name for name in settings.models if name not in ("persistence", "pretrained")]
        if not trained:
            raise GicastError("This run trained no model. For the pretrained one, use `gicast watch`.")
        self.model = model or trained[-1]
        if self.model not in trained:
            raise GicastError(f"This run did not train {self.model!r}. Its models are {', '.join(trained)}.")
        if settings.inputs:
            raise GicastError("This run needs field inputs. Follow with a run on the current alone.")
        self._settings, self._weights = settings, weights[self.model]
        self._predict = make_model(self.model, settings.protocol).predict
        self._history = history_needed(self.model, settings)
        self._cadence_s, self._horizons_s = float(self._weights["cadence_s"]), self._weights["horizons_s"]
        self._latest: Task | None = None

    def feed(self, readings: pd.Series) -> pd.DataFrame:
        """Takes amperes on a time index. Gives a row for each reading, with a column for each horizon in seconds."""
        if not isinstance(readings, pd.Series) or not pd.api.types.is_numeric_dtype(readings):
            raise GicastError("Give the new readings as a series of amperes, in numbers.")
        if not isinstance(readings.index, pd.DatetimeIndex) or readings.index.hasnans:
            raise GicastError("Every reading needs a time: give a DatetimeIndex with none missing.")
        new = possible(Channel.from_rows(readings.index, readings).readings)
        forecasts = new.to_numpy()[:, None].repeat(len(self._horizons_s), axis=1)
        if len(new):
            task = self._task_with(new)
            origins = np.flatnonzero(task.timeline.measured)[-len(new) :]
            filled = task.timeline.age[origins] >= self._history
            forecasts[filled] += self._predict(task, self._weights, origins[filled], silent).change
            self._latest = task
        return pd.DataFrame(forecasts, new.index.rename("issued"), pd.Index(self._horizons_s, name="horizon_s"))

    def _task_with(self, new: pd.Series) -> Task:
        """The new readings, after just enough earlier ones to fill their windows."""
        readings, latest = new, self._latest
        if latest:
            if new.index[0] <= latest.plan.test_end:
                raise GicastError(f"Readings must come after the last one, which was at {latest.plan.test_end}.")
            readings = pd.concat([latest.plan.readings.iloc[1 - max(self._history, TRAILING_WINDOW) :], new])
        # Checked as the first window fills. After that, an odd stretch is a gap like any other.
        if len(readings) >= self._history and (not latest or len(latest.plan.readings) < self._history):
            check_cadence(cadence_of(readings.index), self._cadence_s)
        plan = Plan(readings, new.index[0], new.index[-1], self._cadence_s, tuple(self._horizons_s), ())
        task = Task(Record({"gic": Channel(readings)}), self._settings, plan)
        if latest:
            task.timeline = task.timeline.continuing(latest.timeline)
        return task
