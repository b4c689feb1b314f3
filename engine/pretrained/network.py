"""The Keras model, its loss and its training loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.backend import keras, tf
from engine.pretrained.examples import Examples
from engine.pretrained.heads import BAND, HEADS, PEAK_QUANTILES, wire
from engine.progress import Progress

# A layer whose name begins with "odd" has no bias, which would break the symmetry.
UNITS = {
    "setting": 128,
    "odd_shape": 128,
    "hidden": 96,
    "odd_filters": 48,
    "gains": 48,
    "odd_changes": 2 * HEADS,
    "widths": HEADS,
    "size": 48,
    "odd_side": 48,
    "peak": len(PEAK_QUANTILES),
}
BATCH = 512
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.3
# Short horizons have many more independent examples, so they can be fitted harder before the network overfits.
HEAD_WEIGHTS = np.array([0.1, 0.1, 0.1, 3, 0.6, 0.3, 1.3, 0.3, 0.7, 0.15, 1], dtype=np.float32)
QUANTILES = np.array(
    [[point] * HEADS + [peak] for point, peak in zip((BAND[0], 0.5, BAND[1]), PEAK_QUANTILES, strict=True)],
    dtype=np.float32,
)
IS_MEAN = QUANTILES == 0.5
ROBUST_BEYOND = 4.0


def dense_layers() -> dict[str, keras.Layer]:
    return {
        name: keras.layers.Dense(
            units,
            use_bias=not name.startswith("odd"),
            kernel_initializer="zeros" if name == "odd_changes" else "glorot_uniform",
            name=name,
        )
        for name, units in UNITS.items()
    }


def build(odd: int, even: int, height: int) -> keras.Model:
    """A network for inputs of these widths. It starts as persistence."""
    inputs = [keras.Input((width,)) for width in (odd, even, height)]
    return keras.Model(inputs, wire(dense_layers(), keras.ops, *inputs))


def weights_of(model: keras.Model) -> dict[str, np.ndarray]:
    return {f"{name}.{variable.name}": variable.numpy() for name in UNITS for variable in model.get_layer(name).weights}


def loss(outputs: Any, targets: Any, activity: Any, weight: Any) -> Any:
    """Softened squared error for the forecasts, and pinball loss for the bounds and the peak.

    Targets are in units of recent activity. Multiplying by `activity` turns their errors back towards amperes
    relative to the record's own persistence error, which is how skill is scored: the storm's active hours decide it.
    """
    known = tf.math.is_finite(targets)
    errors = tf.where(known, targets, 0.0)[:, None] - outputs
    activity = activity[:, None]
    squared = 2 * ROBUST_BEYOND**2 * (tf.sqrt(1 + (errors / ROBUST_BEYOND) ** 2) - 1) * activity**1.5
    pinball = tf.maximum(QUANTILES * errors, (QUANTILES - 1) * errors) * activity
    by_head = tf.reduce_sum(tf.where(IS_MEAN, squared, pinball), axis=1) * tf.cast(known, "float32") * HEAD_WEIGHTS
    return tf.reduce_mean(tf.reduce_sum(by_head, axis=1) * weight)


def fit(
    make: Callable[[], keras.Model],
    inputs: list[np.ndarray],
    examples: Examples,
    steps: int,
    seed: int,
    progress: Progress,
    compiled: bool = True,
) -> keras.Model:
    """Train a new model from `make` on rows drawn at random. The same seed gives the same weights.

    `compiled` uses XLA, which speeds up dense layers and slows down recurrent ones.
    """
    keras.utils.set_random_seed(seed)
    model = make()
    rate = keras.optimizers.schedules.PolynomialDecay(LEARNING_RATE, steps, LEARNING_RATE / 100)
    optimizer = keras.optimizers.AdamW(rate, weight_decay=WEIGHT_DECAY, beta_2=0.99, global_clipnorm=1.0)
    optimizer.build(model.trainable_variables)

    @tf.function(jit_compile=compiled, autograph=False)
    def step(batch: list[Any], *truth: Any) -> None:
        with tf.GradientTape() as tape:
            cost = loss(model([tf.cast(part, "float32") for part in batch]), *truth)
        optimizer.apply(tape.gradient(cost, model.trainable_variables), model.trainable_variables)

    random, count = np.random.default_rng(seed), len(examples.weight)
    order = np.concatenate([random.permutation(count) for _ in range(steps * BATCH // count + 1)])
    for number, rows in enumerate(order[: steps * BATCH].reshape(steps, BATCH)):
        truth = (part.take(rows, 0) for part in (examples.targets, examples.activity, examples.weight))
        step([part.take(rows, 0) for part in inputs], *truth)
        progress("Training", number / steps)
    return model
