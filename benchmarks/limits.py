"""The inner loops beside the least that this machine needs for their work: `python -m benchmarks.limits`."""

import timeit
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.records import USUAL_SAMPLES, usual_record
from benchmarks.report import publish
from engine.decomposition import TrailingCeemdan, ceemdan
from engine.decomposition.lanes import empty_rows, lane_count
from engine.models.layers import Architecture
from engine.models.training import BATCH, Lesson, network

SIFTS, WINDOW, UNITS = 10, 16, 16


def least_s(work: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(work, number=number, repeat=5)) / number


def row(work: str, seconds: float, floor: str, floor_s: float) -> dict:
    cells = {"Work": work, "gicast (µs)": 1e6 * seconds, "Floor": floor, "Floor (µs)": 1e6 * floor_s}
    return cells | {"Above the floor": f"{seconds / floor_s:.1f}×"}


def pass_s(rows: int, dtype: type) -> float:
    """To read and write one row of lanes in an array of this length."""
    signal = empty_rows(rows, dtype)
    signal[:] = 1
    return least_s(lambda: np.negative(signal, out=signal), 20) / rows


def whole_record(samples: int) -> dict:
    values, trials = usual_record(samples).gic.readings.to_numpy(), lane_count(np.float64)
    stages = len(ceemdan(values, trials=trials)) - 1
    seconds = least_s(lambda: ceemdan(values, trials=trials))
    # One block of trials keeps to one thread. Each stage sifts the noise and then the sum.
    floor_s = pass_s(samples, np.float64) * samples * stages * 2 * SIFTS
    return row(f"{trials} trials of {samples:,} samples", seconds, "one pass through the signal for each sift", floor_s)


def windows() -> dict:
    trailing, values = TrailingCeemdan(), usual_record().gic.readings.to_numpy()
    ends = np.linspace(255, len(values) - 1, 256).astype(int)  # as many as one thread takes at a time
    seconds = least_s(lambda: trailing.tails(values, ends, 1)) / len(ends)
    return row("A window of 256 samples", seconds, "the same, in the cache", pass_s(4096, np.float32) * 256 * 4 * SIFTS)


def training() -> dict:
    architecture, random = Architecture(False, WINDOW, 2, 0, 1, UNITS, UNITS), np.random.default_rng(0)
    net, rows = network(architecture, 0), np.arange(BATCH)
    batch = (random.normal(size=(BATCH, WINDOW, 2)), np.zeros((BATCH, 0))), *np.ones((2, BATCH, 1))
    seconds = least_s(lambda: net.gradient(net.initial, Lesson(architecture, lambda _: batch, np.inf), rows), 50)
    square = np.ones((1024, 1024), np.float32)
    with threadpool_limits(1, "blas"):
        product_s = least_s(lambda: square @ square) / 1024**3
    # Each step has one matrix product forwards and two backwards.
    products = 3 * BATCH * WINDOW * 4 * UNITS * (UNITS + 3)
    return row(f"An LSTM's gradient on {BATCH} examples", seconds, "its products, at BLAS's best", products * product_s)


if __name__ == "__main__":
    publish("Limits", [whole_record(USUAL_SAMPLES), whole_record(10 * USUAL_SAMPLES), windows(), training()])
