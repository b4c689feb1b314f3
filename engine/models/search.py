"""Grid search on folds that run forward in time inside the training interval."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from engine.errors import GicastError
from engine.models.training import Fit, Fold, Lesson, train
from engine.progress import Progress, headed
from engine.settings import Candidate, RunSettings
from engine.spreading import Step, spread

VALIDATION_SHARE = 0.15
MOST_VALIDATION_ROWS = 32_768


def forward_folds(origins: np.ndarray, targets: np.ndarray, count: int) -> list[Fold]:
    """Training and validation rows. A training row whose target lies in the validation block is left out."""
    size = int(len(origins) * min(VALIDATION_SHARE, 0.5 / count))
    folds = []
    for training, validation in TimeSeriesSplit(count + 1, test_size=max(size, 1)).split(origins):
        known = targets[training].max(axis=1) <= origins[validation[0]]
        folds.append((training[known], validation[:: -(-len(validation) // MOST_VALIDATION_ROWS)]))
    # scikit-learn makes two folds at the least, so one too many was asked for.
    if not len(folds[1][0]):
        raise GicastError("The training interval is too short for this horizon: a fold has nothing to train on.")
    return folds[1:]


def fit_on(lesson: Lesson, fold: Fold, candidate: Candidate, settings: RunSettings, label: str) -> Step[Fit]:
    rate, epochs, seed = candidate.learning_rate, settings.epochs, settings.seed
    return lambda progress: train(lesson, fold, rate, epochs, seed, headed(progress, f"{label}, "))


def grid_search(
    lesson: Callable[[Candidate, int], Lesson],
    folds: list[Fold],
    attention: bool,
    settings: RunSettings,
    progress: Progress,
) -> tuple[Candidate, Fit, pd.DataFrame]:
    """The candidate with the least mean validation loss, its fit on the last fold, and every candidate's scores.

    The last fold trains on all but the end of the training interval. A single candidate needs no other fold.
    """
    candidates = settings.grid.candidates()
    if not attention:
        candidates = list(dict.fromkeys(candidate._replace(filters=0) for candidate in candidates))
    numbers = range(len(folds) - 1 if len(candidates) == 1 else 0, len(folds))
    trials = [(candidate, number) for number in reversed(numbers) for candidate in candidates]
    steps = [
        fit_on(lesson(candidate, number), folds[number], candidate, settings, f"grid search, fit {n} of {len(trials)}")
        for n, (candidate, number) in enumerate(trials, 1)
    ]
    fits = spread(steps, progress)
    by_trial = dict(zip(trials, fits, strict=True))
    best = min(candidates, key=lambda candidate: sum(by_trial[candidate, number].loss for number in numbers))
    scores = [
        candidate._asdict()
        | {"fold": number + 1, "loss": fit.loss, "epochs": len(fit.train_losses) - 1, "chosen": candidate == best}
        for (candidate, number), fit in sorted(by_trial.items())
    ]
    return best, by_trial[best, numbers[-1]], pd.DataFrame(scores)


def learning_curve(fit: Fit, mode: str) -> pd.DataFrame:
    losses = {"train_loss": fit.train_losses, "validation_loss": fit.validation_losses}
    return pd.DataFrame({"mode": mode, "epoch": range(len(fit.train_losses))} | losses)
