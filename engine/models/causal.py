"""The paper's four networks with no look-ahead.

Each learns what the autoregression misses, in units of recent volatility. The CEEMDAN models see all modes of a
trailing window in one network, because the modes' end errors cancel only in their sum.
"""

import numpy as np

from engine.evaluation.plan import history_needed
from engine.models import baselines, features
from engine.models.layers import Architecture
from engine.models.search import forward_folds, grid_search, learning_curve
from engine.models.task import TRAILING_COMPONENTS, Fitted, Prediction, Task, Weights
from engine.models.timeline import windows
from engine.models.training import Inputs, Lesson, network, retrain
from engine.progress import Progress, part
from engine.settings import Candidate

SQUARED_UNTIL = 2.5
MODE_LOSS_WEIGHT = 0.05
IMFS = TRAILING_COMPONENTS - 1
# Pooling blurs the newest steps, which matter most, so they also go straight to the last layers.
LATEST_STEPS = 4


class Observations:
    """A network's inputs at any origin. They are gathered batch by batch, so memory does not grow with the window."""

    def __init__(self, task: Task, step: float, modes: np.ndarray | None) -> None:
        timeline = task.timeline
        self.values, self.increments, self.modes = timeline.values, timeline.increments(), modes
        self.scale = features.volatility(timeline, step)
        signed = [np.arcsinh(features.slow_deviations(timeline) / self.scale[:, None])]
        for name in task.settings.inputs:
            signed.append(
                features.field_changes(task.record.channels[name], timeline.times, task.settings.input_delay_s)
            )
        self.signed = np.hstack(signed, dtype=np.float32)
        self.unsigned = features.activity(timeline, step).astype(np.float32)
        self.channels = 2 + (TRAILING_COMPONENTS if modes is not None else 0)
        self.context = LATEST_STEPS + self.signed.shape[1] + self.unsigned.shape[1]

    def at(self, origins: np.ndarray, window: int, sign: np.ndarray | int) -> Inputs:
        """Induction is linear, so the mirror image of a storm is a storm too: `sign` of -1 gives it."""
        sign = np.broadcast_to(sign, len(origins))[:, None]
        sequence = np.empty((len(origins), window, self.channels), dtype=np.float32)
        sequence[..., 0] = windows(self.increments, origins, window)
        sequence[..., 1] = (windows(self.values, origins, window) - self.values[origins, None]) / 2
        if self.modes is not None:
            sequence[..., 2:] = self.modes[origins, -window:]
        sequence *= (sign / self.scale[origins, None]).astype(np.float32)[..., None]
        latest = sequence[:, -LATEST_STEPS:, 0].clip(-baselines.JUMP_LIMIT, baselines.JUMP_LIMIT)
        return sequence.clip(-8, 8), np.hstack([latest, sign * self.signed[origins], self.unsigned[origins]])

    def mode_levels(self, rows: np.ndarray | slice) -> np.ndarray:
        """The last sample of each mode in the window that ends at each row. They sum to the reading."""
        assert self.modes is not None
        levels = self.modes[rows, -1].astype(np.float64)
        levels[..., -1] = self.values[rows] - levels[..., :-1].sum(axis=-1)
        return levels


class CausalNetwork:
    def __init__(self, name: str) -> None:
        self.name, self.decomposes, self.attention = name, name.startswith("ceemdan"), name.endswith("attention")

    def _observe(self, task: Task, step: float, progress: Progress) -> Observations:
        return Observations(task, step, task.modes(progress) if self.decomposes else None)

    def _architecture(self, task: Task, seen: Observations, window: int, filters: int, units: int) -> Architecture:
        outputs = len(task.plan.horizons_s) * (1 + IMFS * self.decomposes)
        return Architecture(self.attention, window, seen.channels, seen.context, outputs, filters, units)

    def fit(self, task: Task, progress: Progress) -> Fitted:
        step = baselines.typical_step(task)
        seen = self._observe(task, step, part(progress, 0, 0.1 * self.decomposes))
        history = history_needed(self.name, task.settings)
        origins, targets = task.examples(history)
        folds = forward_folds(origins, targets, task.settings.folds)
        scale = seen.scale[origins, None]
        changes = (seen.values[targets] - seen.values[origins, None]) / scale
        spread = np.abs(changes).mean(axis=0) * np.sqrt(np.pi / 2) + 1e-6
        importance = baselines.importance(scale[:, 0])
        terms = baselines.linear_terms(task.timeline, origins, step)
        terms /= scale

        # Outputs are [horizon] for the sum, then [horizon, IMF]. The residual's forecast is what the IMFs leave.
        imf_changes, emphasis = np.empty((len(origins), 0)), np.ones(len(spread))
        if self.decomposes:
            moves = (seen.mode_levels(targets) - seen.mode_levels(origins)[:, None])[..., :IMFS]
            moves[task.timeline.age[targets] < history] = 0
            imf_changes = (moves / (scale * spread)[..., None]).reshape(len(origins), -1)
            emphasis = np.append(emphasis, np.full(imf_changes.shape[1], MODE_LOSS_WEIGHT / IMFS))

        def goal(rows: np.ndarray) -> np.ndarray:
            coefficients = baselines.robust_ridge(terms[rows], changes[rows], importance[rows])
            missed = (changes - baselines.linear_forecast(terms, coefficients)) / spread
            return np.hstack([missed, imf_changes], dtype=np.float32)

        everything = np.arange(len(origins))
        goals = [*(goal(training) for training, _ in folds), goal(everything)]

        def lesson(candidate: Candidate, fold: int) -> Lesson:
            def batch(rows: np.ndarray) -> tuple[Inputs, np.ndarray, np.ndarray]:
                sign = np.resize([1, -1], len(rows))
                weights = np.outer(importance[rows], emphasis / len(spread))
                return seen.at(origins[rows], candidate.window, sign), goals[fold][rows] * sign[:, None], weights

            return Lesson(self._architecture(task, seen, *candidate[:3]), batch, SQUARED_UNTIL)

        searching = part(progress, 0.1 * self.decomposes, 0.7)
        best, fit, scores = grid_search(lesson, folds, self.attention, task.settings, searching)
        epochs = fit.best_epoch
        parameters = retrain(
            lesson(best, -1), everything, best.learning_rate, epochs, task.settings.seed, part(progress, 0.7, 1)
        )
        own = {"parameters": parameters, "layout": np.array(best[:3]), "spread": spread}
        linear = baselines.Autoregression().fit(task, part(progress, 1, 1))
        return Fitted(linear.weights | own, scores, learning_curve(fit, "all"))

    def predict(self, task: Task, weights: Weights, origins: np.ndarray, progress: Progress) -> Prediction:
        seen = self._observe(task, float(weights["step"]), progress)
        architecture = self._architecture(task, seen, *weights["layout"].tolist())
        net = network(architecture, task.settings.seed)

        def outputs(sign: int) -> np.ndarray:
            return net.outputs(weights["parameters"], lambda rows: seen.at(rows, architecture.window, sign), origins)

        # Averaging with the mirror image's forecast removes any bias towards one sign.
        symmetric = (outputs(1) - outputs(-1)) / 2
        amperes = seen.scale[origins, None] * weights["spread"]
        horizons = amperes.shape[1]
        linear = baselines.Autoregression().predict(task, weights, origins, progress).change
        change = linear + symmetric[:, :horizons] * amperes
        if not self.decomposes:
            return Prediction(change)
        imf_changes = symmetric[:, horizons:].reshape(-1, horizons, IMFS) * amperes[..., None]
        levels = seen.mode_levels(slice(None))
        levels[task.timeline.age < history_needed(self.name, task.settings)] = np.nan
        return Prediction(change, np.dstack([imf_changes, change - imf_changes.sum(axis=-1)]), levels)
