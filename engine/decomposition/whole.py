"""CEEMDAN of a whole series on gicast's kernel.

This runs in double precision: near the peak of a mode that lasts for hours, neighbouring samples differ by less than
single precision can tell, and rounding would make false extrema.
"""

import threading
from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.decomposition.ensemble import NOISE_LEVEL, NoiseBlock, add_trials, draw_noise, next_noise_mode, thread_pool
from engine.decomposition.sifting import new_scratch, sift
from engine.progress import Progress

# PyEMD's end conditions, for a series of unit variance.
MOST_MODES = 101
SMALLEST_RANGE = 0.01
SMALLEST_POWER = 0.05

# A thread needs about 85 bytes for each sample, so a long record uses fewer threads: about 1 GB in all.
MOST_SCRATCH_SAMPLES = 12_000_000


class _Sifter(threading.local):
    """The work of a stage. Each thread that uses it gets scratch memory of its own."""

    def __init__(self, length: int, sifts: int) -> None:
        self.scratch, self.sifts = new_scratch(length, np.float64), sifts

    def oscillates(self, residual: np.ndarray) -> bool:
        self.scratch.signal[:] = residual[:, None]
        return bool(sift(self.scratch, self.sifts))

    def trials(self, residual: np.ndarray, amplitude: float, first: bool, noise: NoiseBlock) -> np.ndarray:
        total = np.zeros(len(residual))
        next_noise_mode(noise, first, self.scratch, self.sifts)
        add_trials(total, residual, amplitude, self.scratch.signal, noise.gains, first, self.scratch, self.sifts)
        return total


def _kept(blocks: Iterator[NoiseBlock], keep: list[NoiseBlock]) -> Iterator[NoiseBlock]:
    """Lets the threads start on the first block while the others are still being drawn."""
    for block in blocks:
        keep.append(block)
        yield block


def modes_of(series: np.ndarray, trials: int, sifts: int, seed: int, progress: Progress) -> list[np.ndarray]:
    """The modes of a series of zero mean and unit variance, fastest first, without the residual."""
    sifter, residual = _Sifter(len(series), sifts), series
    blocks: list[NoiseBlock] = []
    modes: list[np.ndarray] = []
    with thread_pool(max(2, MOST_SCRATCH_SAMPLES // len(series))) as pool:
        while np.ptp(residual) >= SMALLEST_RANGE and np.abs(residual).sum() >= SMALLEST_POWER:
            # Each mode is about twice as slow as the last, so there are about log2(length) of them.
            progress(f"Sifting mode {len(modes) + 1}", min(len(modes) / np.log2(len(series)), 0.99))
            oscillates = pool.submit(sifter.oscillates, residual)
            stage = partial(sifter.trials, residual, NOISE_LEVEL * residual.std(), not modes)
            totals = pool.map(stage, blocks or _kept(draw_noise(trials, len(series), seed, np.float64), blocks))
            if len(modes) == MOST_MODES or (modes and not oscillates.result()):
                pool.shutdown(cancel_futures=True)
                break
            # Summed in the order of the blocks, so that the bits do not depend on the number of threads.
            modes.append(sum(totals, np.zeros(len(series))) / trials)
            residual = residual - modes[-1]
    return modes
