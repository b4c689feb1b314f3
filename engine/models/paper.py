"""The four networks as Fang et al. (2025) use them. THIS LOOKS AHEAD.

The whole record is decomposed and scaled before it is split, so each mode's envelopes already run through later
extrema. Every mode then has a network of its own, and their predictions are summed.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import minmax_scale

from engine.evaluation.plan import history_needed
from engine.models.layers import Architecture
from engine.models.search import fit_on, forward_folds, grid_search, learning_curve
from engine.models.task import Fitted, Prediction, Task, Weights
from engine.models.timeline import windows
from engine.models.training import Inputs, Lesson, network
from engine.names import mode_names
from engine.progress import Progress, part
from engine.settings import Candidate
from engine.text import mode_label

# A mode with less of the error than this has too few steps to learn from nothing.
BORROWS_BELOW = 1 / 3


class ScaledMode:
    """One mode, scaled to (-1, 1) over the whole record.

    Its network predicts the level as the last level plus its output. It sees each level and the step that led to it:
    a slow mode's steps are too small to be learnt from the levels alone.
    """

    def __init__(self, mode: np.ndarray, origins: np.ndarray, targets: np.ndarray) -> None:
        self.level = minmax_scale(mode, (-1, 1))
        self.amperes = np.ptp(mode) / 2
        steps = np.diff(self.level, prepend=self.level[0])
        self.series = np.column_stack([self.level, steps / _weighty_size(steps[origins])]).astype(np.float32)
        self.unit = _weighty_size(self.level[targets] - self.level[origins, None])

    def inputs(self, origins: np.ndarray, window: int) -> Inputs:
        return windows(self.series, origins, window), np.empty((len(origins), 0))


def _weighty_size(changes: np.ndarray) -> np.ndarray:
    """The size of the changes that make up most of the squared error: their RMS, weighted by their squares."""
    squares = changes**2
    return np.sqrt((squares**2).sum(axis=0) / (squares.sum(axis=0) + 1e-300)) + 1e-12


class PaperNetwork:
    def __init__(self, name: str) -> None:
        self.name, self.decomposes, self.attention = name, name.startswith("ceemdan"), name.endswith("attention")

    def _modes(self, task: Task, progress: Progress) -> np.ndarray:
        return task.modes(progress) if self.decomposes else task.timeline.values[None]

    def _architecture(self, task: Task, window: int, filters: int, units: int) -> Architecture:
        return Architecture(self.attention, window, 2, 0, len(task.plan.horizons_s), filters, units)

    def fit(self, task: Task, progress: Progress) -> Fitted:
        settings = task.settings
        modes = [*self._modes(task, part(progress, 0, 0.05))]
        origins, targets = task.examples(history_needed(self.name, settings))
        folds = forward_folds(origins, targets, settings.folds)
        scaled = [ScaledMode(mode, origins, targets) for mode in modes]

        def lesson(mode: ScaledMode, candidate: Candidate) -> Lesson:
            def batch(rows: np.ndarray) -> tuple[Inputs, np.ndarray, np.ndarray]:
                goal = (mode.level[targets[rows]] - mode.level[origins[rows], None]) / mode.unit
                return mode.inputs(origins[rows], candidate.window), goal, np.full(goal.shape, 1 / goal.shape[1])

            return Lesson(self._architecture(task, *candidate[:3]), batch, np.inf)

        # The grid is searched on the mode that persistence forecasts worst, and its winner serves every mode.
        errors = np.sqrt([np.mean((mode[targets] - mode[origins, None]) ** 2, axis=0) for mode in modes])
        hardest = int(np.argmax((errors**2).sum(axis=1)))
        searched = 0.5 if self.decomposes else 1
        best, hardest_fit, scores = grid_search(
            lambda candidate, _: lesson(scaled[hardest], candidate),
            folds,
            self.attention,
            settings,
            part(progress, 0.05, searched),
        )
        # The others get steps in proportion to their error, and the lesser ones start from their neighbour's network.
        shares = (errors / (errors.max(axis=0) + 1e-300)).max(axis=1)
        names = mode_names(len(modes)) if self.decomposes else ["all"]
        trained = {hardest: hardest_fit}
        for number in [*range(hardest + 1, len(modes)), *reversed(range(hardest))]:
            neighbour = trained[number - 1 if number > hardest else number + 1]
            start = neighbour.parameters if shares[number] < BORROWS_BELOW else None
            own = replace(lesson(scaled[number], best), start=start, share=shares[number])
            span = np.interp([len(trained), len(trained) + 1], [1, len(modes)], [searched, 1])
            trained[number] = fit_on(own, folds[-1], best, settings, mode_label(names[number]))(part(progress, *span))
        fits = [trained[number] for number in range(len(modes))]
        weights = {"parameters": np.array([fit.parameters for fit in fits]), "layout": np.array(best[:3])}
        return Fitted(weights, scores, pd.concat(map(learning_curve, fits, names)))

    def predict(self, task: Task, weights: Weights, origins: np.ndarray, progress: Progress) -> Prediction:
        modes = self._modes(task, progress)
        examples = task.examples(history_needed(self.name, task.settings))
        architecture = self._architecture(task, *weights["layout"].tolist())
        net = network(architecture, task.settings.seed)

        def change(mode: np.ndarray, parameters: np.ndarray) -> np.ndarray:
            scaled = ScaledMode(mode, *examples)
            outputs = net.outputs(parameters, lambda rows: scaled.inputs(rows, architecture.window), origins)
            return outputs * scaled.unit * scaled.amperes

        changes = np.stack(list(map(change, modes, weights["parameters"])), axis=-1)
        return Prediction(changes.sum(axis=-1), changes, modes.T) if self.decomposes else Prediction(changes[..., 0])
