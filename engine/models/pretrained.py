"""The pretrained forecaster as one of a comparison's models."""

import numpy as np

from engine import pretrained
from engine.models.task import Fitted, Prediction, Task, Weights
from engine.progress import Progress


class Pretrained:
    def fit(self, task: Task, progress: Progress) -> Fitted:
        return Fitted({})

    def predict(self, task: Task, weights: Weights, origins: np.ndarray, progress: Progress) -> Prediction:
        bands = pretrained.predict(task.plan.readings, task.timeline.times[origins], task.plan.horizons_s)
        lower, forecast, upper = bands.swapaxes(0, 1)
        return Prediction(forecast - task.timeline.values[origins, None], bounds=np.stack([lower, upper]))
