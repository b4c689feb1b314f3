"""The training loop of both protocols.

A Keras network is traced once as a function of its weights, so every mode, candidate and fold shares one graph and
many fits can run in threads at once. `fit` in Keras would build, trace and hold a graph for each.
"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

import numpy as np

from engine.backend import tf
from engine.models.layers import Architecture, build
from engine.progress import Progress

BATCH = 512
FEWEST_STEPS, MOST_STEPS = 24, 256
FEWEST_STEPS_OF_A_SHARE = 6
MOST_PASSES = 3
PATIENCE = 3
CLIPPED_PAST = 2
FORWARD_BATCH = 1024

Inputs = tuple[np.ndarray, np.ndarray]
"""Sequences [row, lag, channel] and contexts [row, number]."""
Fold = tuple[np.ndarray, np.ndarray]
"""Training rows and validation rows."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """What a network is to learn, under Huber's loss: squared up to `squared_until`, linear past it."""

    architecture: Architecture
    batch: Callable[[np.ndarray], tuple[Inputs, np.ndarray, np.ndarray]]
    """Inputs, targets [row, output] and loss weights [row, output] of some rows."""
    squared_until: float
    start: np.ndarray | None = None
    """The weights to start from, if not the seed's."""
    share: float = 1.0
    """How much of a full epoch's steps, and of the validation rows, this lesson is worth."""


@dataclass(eq=False)
class Fit:
    parameters: np.ndarray
    train_losses: list[float]
    validation_losses: list[float]
    """By epoch, from 0, which is the starting network: a reference that is never chosen."""

    @property
    def loss(self) -> float:
        return self.validation_losses[self.best_epoch]

    @property
    def best_epoch(self) -> int:
        return 1 + int(np.argmin(self.validation_losses[1:]))


class Network:
    """A Keras network as pure functions of one flat vector of its weights."""

    def __init__(self, architecture: Architecture, seed: int) -> None:
        self.keras_model = model = build(architecture, seed)
        weights = model.get_weights()
        self.initial = np.concatenate([weight.ravel() for weight in weights])

        def forward(parameters: tf.Tensor, sequence: tf.Tensor, context: tf.Tensor) -> tf.Tensor:
            pieces = tf.split(parameters, [weight.size for weight in weights])
            shaped = [tf.reshape(piece, weight.shape) for piece, weight in zip(pieces, weights, strict=True)]
            return model.stateless_call(shaped, model.non_trainable_variables, [sequence, context])[0]

        def gradient(parameters: tf.Tensor, sequence: tf.Tensor, context: tf.Tensor, *goal: tf.Tensor) -> tf.Tensor:
            with tf.GradientTape() as tape:
                tape.watch(parameters)
                loss = huber(forward(parameters, sequence, context), *goal)
            return loss, tape.gradient(loss, parameters)

        def specs(rows: int) -> list[tf.TensorSpec]:
            return [tf.TensorSpec(self.initial.shape), *(tf.TensorSpec((rows, *x.shape[1:])) for x in model.inputs)]

        goal = [tf.TensorSpec((BATCH, architecture.outputs))] * 2 + [tf.TensorSpec(())]
        self._forward = cache(lambda rows: tf.function(forward, autograph=False).get_concrete_function(*specs(rows)))
        self._gradient = tf.function(gradient, autograph=False).get_concrete_function(*specs(BATCH), *goal)

    def start(self, lesson: Lesson) -> np.ndarray:
        return self.initial if lesson.start is None else lesson.start

    def outputs(self, parameters: np.ndarray, inputs: Callable[[np.ndarray], Inputs], rows: np.ndarray) -> np.ndarray:
        """Batches have one size, so that a row's rounding never depends on how many rows follow it.

        Only a lone row, which is a live forecast, is not padded.
        """
        size = 1 if len(rows) == 1 else FORWARD_BATCH
        with _tracing:
            forward = self._forward(size)
        outputs = np.empty((len(rows), self.keras_model.output_shape[1]))
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            padded = inputs(np.resize(some, size))
            outputs[start : start + len(some)] = forward(*_tensors(parameters, *padded)).numpy()[: len(some)]
        return outputs

    def loss(self, parameters: np.ndarray, lesson: Lesson, rows: np.ndarray) -> float:
        outputs = self.outputs(parameters, lambda some: lesson.batch(some)[0], rows)
        return float(huber(*_tensors(outputs, *lesson.batch(rows)[1:], lesson.squared_until)))

    def gradient(self, parameters: np.ndarray, lesson: Lesson, rows: np.ndarray) -> tuple[float, np.ndarray]:
        inputs, targets, weights = lesson.batch(rows)
        loss, gradient = self._gradient(*_tensors(parameters, *inputs, targets, weights, lesson.squared_until))
        return float(loss), gradient.numpy()


def huber(outputs: tf.Tensor, targets: tf.Tensor, weights: tf.Tensor, squared_until: tf.Tensor) -> tf.Tensor:
    error = tf.abs(outputs - targets)
    near = tf.minimum(error, squared_until)
    return tf.reduce_mean(tf.reduce_sum(weights * near * (2 * error - near), axis=1))


def _tensors(*arrays: np.ndarray | float) -> list[tf.Tensor]:
    return [tf.constant(np.asarray(array, dtype=np.float32)) for array in arrays]


_traced = lru_cache(maxsize=16)(Network)
_tracing = threading.Lock()


def network(architecture: Architecture, seed: int) -> Network:
    with _tracing:
        return _traced(architecture, seed)


def descend(lesson: Lesson, rows: np.ndarray, learning_rate: float, seed: int) -> Iterator[tuple[np.ndarray, float]]:
    """Adam, without end. Yields each epoch's weights and training loss.

    An epoch's weights are the mean over its second half, which removes most of the noise of single steps.
    """
    net, random = network(lesson.architecture, seed), np.random.default_rng(seed)
    # A small set is passed over several times in an epoch, and a huge one is sampled.
    steps = int(np.clip(len(rows) // BATCH, min(FEWEST_STEPS, MOST_PASSES * len(rows) // BATCH + 1), MOST_STEPS))
    steps = max(round(steps * lesson.share), min(steps, FEWEST_STEPS_OF_A_SHARE))
    parameters, usual_size = net.start(lesson), 0.0
    momentum, power, step = np.zeros_like(parameters), np.zeros_like(parameters), 0
    while True:
        losses, visited = [], []
        for batch in np.resize(random.permutation(rows), (steps, BATCH)):
            loss, gradient = net.gradient(parameters, lesson, batch)
            # One batch with a storm's onset in it would otherwise throw the weights far off.
            size = float(np.linalg.norm(gradient))
            usual_size = usual_size or size
            if size > CLIPPED_PAST * usual_size:
                gradient = gradient * (CLIPPED_PAST * usual_size / size)
            usual_size += 0.05 * (min(size, CLIPPED_PAST * usual_size) - usual_size)
            step += 1
            momentum += 0.1 * (gradient - momentum)
            power += 0.001 * (gradient**2 - power)
            direction = momentum / (1 - 0.9**step) / (np.sqrt(power / (1 - 0.999**step)) + 1e-7)
            parameters = parameters - learning_rate * direction
            losses.append(loss)
            visited.append(parameters)
        yield np.mean(visited[steps // 2 :], axis=0), float(np.mean(losses))


def train(lesson: Lesson, fold: Fold, learning_rate: float, epochs: int, seed: int, progress: Progress) -> Fit:
    """Keep the epoch that does best on the fold's validation rows, and stop when several have not bettered it."""
    training, validation = fold
    net = network(lesson.architecture, seed)
    checked = min(max(round(len(validation) * lesson.share), FORWARD_BATCH), len(validation))
    validation = validation[np.linspace(0, len(validation) - 1, checked).round().astype(int)]
    fit = Fit(net.start(lesson), [np.nan], [net.loss(net.start(lesson), lesson, validation)])
    for epoch, (parameters, loss) in enumerate(islice(descend(lesson, training, learning_rate, seed), epochs), 1):
        fit.train_losses.append(loss)
        fit.validation_losses.append(float(np.nan_to_num(net.loss(parameters, lesson, validation), nan=np.inf)))
        progress(f"epoch {epoch}", epoch / epochs)
        if fit.best_epoch == epoch:
            fit.parameters = parameters
        elif epoch - fit.best_epoch >= PATIENCE:
            break
    return fit


def retrain(
    lesson: Lesson, rows: np.ndarray, learning_rate: float, epochs: int, seed: int, progress: Progress
) -> np.ndarray:
    """The weights after a number of epochs that validation has already chosen."""
    descent = descend(lesson, rows, learning_rate, seed)
    for epoch in range(1, epochs + 1):
        parameters, _ = next(descent)
        progress(f"training on the whole interval, epoch {epoch} of {epochs}", epoch / epochs)
    return parameters
