"""Which parts of the paper's network help a pretrained forecaster: `python -m benchmarks.ablation FOLDER`.

FOLDER is NERC's training storms, a subfolder each. Three are held out, and every candidate learns from the same
examples of the rest, for the same small number of steps. It takes minutes, so `python -m benchmarks` leaves it out.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

from benchmarks.report import publish
from engine.backend import keras, tf
from engine.decomposition import TrailingCeemdan
from engine.pretrained import network
from engine.pretrained.examples import Examples, examples_of, lessons
from engine.pretrained.heads import HEAD_HORIZONS_S, HEADS, ODD_HEIGHTS, head_scales, wire
from engine.pretrained.schedule import HORIZONS_S, TICK
from engine.progress import silent
from engine.readers import ReadOptions
from engine.record import SECOND, nanoseconds
from gicast.commands.pretrain import read_folders

HELD_OUT = ("20150622", "20180825", "20230323")
SCORED = np.searchsorted(HEAD_HORIZONS_S, HORIZONS_S)
STEPS, VARIANTS, SHARE_KEPT = 1500, 6, 0.4
WINDOW, UNITS = 32, 24
CEEMDAN = TrailingCeemdan()
layers = keras.layers


class Data(NamedTuple):
    examples: Examples
    modes: np.ndarray
    """The last `WINDOW` samples of each trailing-window mode, on the 10 s grid. They sum to the readings."""
    record: np.ndarray


def with_modes(parts: list[tuple[pd.Series, Examples]]) -> Data:
    modes = []
    for readings, examples in parts:
        times = nanoseconds(readings.index)
        grid = (times[0] // TICK - CEEMDAN.window) * TICK + np.arange(
            (times[-1] - times[0]) // TICK + CEEMDAN.window + 2
        ) * TICK
        held = readings.to_numpy()[(np.searchsorted(times, grid, side="right") - 1).clip(0)]
        tails = CEEMDAN.tails(held, np.searchsorted(grid, examples.issued, side="right") - 1, WINDOW)
        modes.append((tails / examples.scales[:, 1, None, None]).clip(-30, 30).astype(np.float16))
    record = np.repeat(np.arange(len(parts)), [len(each) for each in modes])
    return Data(Examples.joined([examples for _, examples in parts]), np.concatenate(modes), record)


def prepare(folder: Path) -> tuple[Data, Data]:
    random, storms = np.random.default_rng(0), sorted(folder.iterdir())
    taught, unseen = (
        list(read_folders([each for each in storms if (each.name in HELD_OUT) == held], ReadOptions(), silent).values())
        for held in (False, True)
    )
    train = with_modes(
        [
            (each, rows(lesson, random.random(len(lesson.issued)) < SHARE_KEPT))
            for each, lesson in lessons(taught, VARIANTS, random)
        ]
    )
    # Mirroring half of the examples teaches the symmetry to the candidates that do not have it built in.
    mirrored = random.random(len(train.record)) < 0.5
    for signed in (
        train.modes,
        train.examples.odd,
        train.examples.height[:, :ODD_HEIGHTS],
        train.examples.targets[:, :HEADS],
    ):
        signed[mirrored] *= -1
    tests = []
    for readings in unseen:
        every = examples_of(readings, np.zeros(len(readings), dtype=bool), 10**12, random)
        tests.append(
            (
                readings,
                rows(
                    every,
                    (every.issued % (30 * SECOND) == 0) & (every.issued >= readings.index[0].value + 7200 * SECOND),
                ),
            )
        )
    return train, with_modes(tests)


def rows(examples: Examples, kept: np.ndarray) -> Examples:
    return Examples(*(part[kept] for part in examples))


def summary(sequence: keras.KerasTensor, convolution: bool, attention: bool) -> keras.KerasTensor:
    if convolution:
        sequence = layers.MaxPooling1D(2)(layers.Conv1D(UNITS, 3, padding="causal", activation="relu")(sequence))
    states = layers.LSTM(UNITS, return_sequences=True)(sequence)
    latest = states[:, -1:]
    return layers.Flatten()(
        layers.Concatenate()([latest, layers.MultiHeadAttention(1, UNITS)(latest, states)]) if attention else latest
    )


def papers(convolution: bool, attention: bool, *shapes: tuple[int, ...]) -> keras.Model:
    sequence, context = inputs = [keras.Input(shape) for shape in shapes]
    hidden = layers.Dense(2 * UNITS, activation="relu")(
        layers.Concatenate()([summary(sequence, convolution, attention), context])
    )
    return keras.Model(
        inputs, layers.Reshape((3, HEADS + 1))(layers.Dense(3 * (HEADS + 1), kernel_initializer="zeros")(hidden))
    )


def both(*shapes: tuple[int, ...]) -> keras.Model:
    odd, even, height, modes = inputs = [keras.Input(shape) for shape in shapes]
    return keras.Model(
        inputs,
        wire(network.dense_layers(), keras.ops, odd, layers.Concatenate()([even, summary(modes, True, True)]), height),
    )


def dense(*shapes: tuple[int, ...]) -> keras.Model:
    return network.build(*(shape[0] for shape in shapes))


def features(data: Data) -> list[np.ndarray]:
    return [data.examples.odd, data.examples.even, data.examples.height]


def features_and_modes(data: Data) -> list[np.ndarray]:
    ends = (data.modes[:, [-2, -4, -7, -19]] - data.modes[:, -1:]).reshape(len(data.modes), -1)
    return [np.column_stack([data.examples.odd, data.modes[:, -1], ends]), *features(data)[1:]]


def sequences(decomposed: bool, data: Data) -> list[np.ndarray]:
    sequence = data.modes if decomposed else data.modes.sum(axis=2, keepdims=True, dtype=np.float32)
    return [sequence, np.diff(np.log(data.examples.scales)).astype(np.float32)]


def by_network(
    make: Callable[..., keras.Model], inputs: Callable[[Data], list[np.ndarray]], train: Data, test: Data
) -> np.ndarray:
    taught, unseen = inputs(train), inputs(test)
    model = network.fit(
        partial(make, *(part.shape[1:] for part in taught)), taught, train.examples, STEPS, 0, silent, compiled=False
    )
    run = tf.function(lambda batch: model([tf.cast(part, "float32") for part in batch]), reduce_retracing=True)
    return np.concatenate(
        [run([part[start : start + 2048] for part in unseen]) for start in range(0, len(test.record), 2048)]
    )[:, 1, SCORED]


def by_trees(train: Data, test: Data) -> np.ndarray:
    taught, unseen = (np.column_stack(features(data)[:2]).astype(np.float32) for data in (train, test))
    forecasts = []
    for head in SCORED:
        target, weight = (
            train.examples.targets[:, head],
            train.examples.weight * train.examples.activity[:, head] ** 1.5,
        )
        known = np.isfinite(target)
        trees = HistGradientBoostingRegressor(
            max_iter=150,
            learning_rate=0.08,
            min_samples_leaf=200,
            max_features=0.3,
            max_bins=63,
            early_stopping=False,
            random_state=0,
        )
        forecasts.append(trees.fit(taught[known], target[known].clip(-10, 10), weight[known]).predict(unseen))
    return np.column_stack(forecasts)


def skills(forecasts: np.ndarray, test: Data) -> np.ndarray:
    """As [record, horizon]."""
    targets, units = test.examples.targets[:, SCORED], head_scales(test.examples.scales)[:, SCORED]
    errors, changes = (
        pd.DataFrame((each * units) ** 2).groupby(test.record).mean() for each in (targets - forecasts, targets)
    )
    return (1 - errors / changes).to_numpy()


def main(folder: Path) -> None:
    train, test = prepare(folder)
    candidates = {
        "Dense network on the features (shipped)": partial(by_network, dense, features),
        "The same, with CEEMDAN modes": partial(by_network, dense, features_and_modes),
        "The same, with CEEMDAN-CNN-LSTM-Attention": partial(
            by_network, both, lambda data: [*features(data), data.modes]
        ),
        "Boosted trees on the features": by_trees,
    }
    for decomposed, convolution, attention in np.ndindex(2, 2, 2):
        name = "CEEMDAN-" * decomposed + "CNN-" * convolution + "LSTM" + "-Attention" * attention
        candidates[name] = partial(
            by_network, partial(papers, bool(convolution), bool(attention)), partial(sequences, bool(decomposed))
        )
    table, shipped = [], None
    for name, candidate in candidates.items():
        started = time.process_time()
        by_record = skills(candidate(train, test), test)
        shipped = by_record.mean(axis=1) if shipped is None else shipped
        row = {"Model": name, "Skill": f"{by_record.mean():.3f}"}
        row |= {
            f"{horizon_s} s": f"{skill:.3f}"
            for horizon_s, skill in zip(HORIZONS_S, by_record.mean(axis=0), strict=True)
        }
        row["Records better than the first"] = f"{(by_record.mean(axis=1) > shipped).sum()} of {len(shipped)}"
        table.append(row | {"CPU s": f"{time.process_time() - started:.0f}"})
        print(*table[-1].values(), file=sys.stderr, flush=True)
    publish("Ablation of the pretrained model", table, "pretrained.md")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
