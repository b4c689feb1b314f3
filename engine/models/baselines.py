"""The models that a network has to beat."""

import numpy as np
from sklearn import config_context
from sklearn.linear_model import Ridge

from engine.evaluation.plan import AUTOREGRESSION_LAGS
from engine.models import features
from engine.models.task import Fitted, Prediction, Task, Weights
from engine.models.timeline import Timeline, windows
from engine.progress import Progress

RIDGE_PENALTY = 600.0
HUBER_LIMIT = 2.5
JUMP_LIMIT = 3.0
REGIME_LAGS = 8
ACTIVITY_POWER = 0.25
ROWS_AT_ONCE = 2048  # which fit the cache


class Persistence:
    """The next value equals this one."""

    def fit(self, task: Task, progress: Progress) -> Fitted:
        return Fitted({})

    def predict(self, task: Task, weights: Weights, origins: np.ndarray, progress: Progress) -> Prediction:
        return Prediction(np.zeros((len(origins), len(task.plan.horizons_s))))


class Autoregression:
    """A robust ridge regression of the coming change on the latest increments and the distance from slow averages.

    Both sides are divided by recent volatility. The sensor's noise tends to reverse and a storm's swings to go on,
    so the coefficients shift with the recent smoothness, as in a smooth-transition autoregression.
    """

    def fit(self, task: Task, progress: Progress) -> Fitted:
        timeline = task.timeline
        origins, targets = task.examples(AUTOREGRESSION_LAGS + 1)
        step = typical_step(task)
        scale = features.volatility(timeline, step)[origins, None]
        changes = timeline.values[targets] - timeline.values[origins, None]
        terms = linear_terms(timeline, origins, step)
        terms /= scale
        return Fitted(
            {"coefficients": robust_ridge(terms, changes / scale, importance(scale[:, 0])), "step": np.array(step)}
        )

    def predict(self, task: Task, weights: Weights, origins: np.ndarray, progress: Progress) -> Prediction:
        return Prediction(
            linear_forecast(linear_terms(task.timeline, origins, float(weights["step"])), weights["coefficients"])
        )


def typical_step(task: Task) -> float:
    """The mean absolute increment of the training interval."""
    return float(np.abs(np.diff(task.timeline.values[: task.first_test])).mean())


def importance(scale: np.ndarray) -> np.ndarray:
    """Sample weights. Errors in active periods matter most, but one burst must not decide the whole fit."""
    weight = np.minimum(scale, np.quantile(scale, 0.98)) ** ACTIVITY_POWER
    return weight / weight.mean()


def linear_terms(timeline: Timeline, origins: np.ndarray, step: float) -> np.ndarray:
    """In amperes. A jump far beyond the volatility before it may be a spike, so it counts as a large step only."""
    limit = JUMP_LIMIT * np.append(step, features.volatility(timeline, step)[:-1])
    increments = timeline.increments().clip(-limit, limit)
    deviations, smoothness = features.slow_deviations(timeline), features.smoothness(timeline, step)
    terms = np.empty((len(origins), AUTOREGRESSION_LAGS + REGIME_LAGS + 2 * deviations.shape[1]))
    for start in range(0, len(origins), ROWS_AT_ONCE):
        some = origins[start : start + ROWS_AT_ONCE]
        recent, slow, regime = windows(increments, some, AUTOREGRESSION_LAGS), deviations[some], smoothness[some, None]
        pieces = [recent, slow, recent[:, -REGIME_LAGS:] * regime, slow * regime]
        np.concatenate(pieces, axis=1, out=terms[start : start + ROWS_AT_ONCE])
    return terms


def linear_forecast(terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    # Unlike BLAS, einsum rounds a row the same way however many rows follow it.
    return np.einsum("nk,hk->nh", terms, coefficients)


def robust_ridge(terms: np.ndarray, targets: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Coefficients [horizon, term] under Huber's loss, by reweighted least squares.

    The penalty follows the share of the change that is left unexplained, so a clean signal is hardly shrunk.
    """
    coefficients, weighted = [], np.empty_like(terms)
    for target in targets.T:
        trusted, unexplained = weight, 1.0
        for _ in range(3):
            # Weighted here, in one buffer: Ridge would check and copy the terms twice over for each fit.
            np.multiply(terms, np.sqrt(trusted)[:, None], out=weighted)
            ridge = Ridge(RIDGE_PENALTY * unexplained + 1, fit_intercept=False, copy_X=False)
            with config_context(assume_finite=True):
                ridge.fit(weighted, target * np.sqrt(trusted))
            error = np.abs(target - terms @ ridge.coef_)
            variance = np.average(error**2, weights=trusted)
            unexplained = variance / (np.average(target**2, weights=trusted) + 1e-12)
            limit = HUBER_LIMIT * np.sqrt(variance) + 1e-12
            trusted = weight * limit / np.maximum(error, limit)
        coefficients.append(ridge.coef_)
    return np.array(coefficients)
