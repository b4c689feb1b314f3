"""The sifting kernel: subtract the mean of a signal's two envelopes, again and again, in every lane at once."""

from typing import NamedTuple

import numpy as np

from engine.decomposition.compiling import inlined, kernel
from engine.decomposition.ends import enter, mirror, turn_back
from engine.decomposition.lanes import empty_rows, load, prefetch, spread, store, where
from engine.decomposition.spline import Cubic, Equation, Interval, Knot, eliminate, evaluate, substitute

TILE = 2048
"""Turns whose intervals fit the processor's own cache. Eliminating a tile again beats fetching it from memory."""
AHEAD = 32
"""How many turns ahead a sweep asks for the signal. The processor cannot foresee their uneven strides."""


class Scratch(NamedTuple):
    """One thread's memory for sifting."""

    signal: np.ndarray
    """[sample, lane]"""
    rising: np.ndarray
    """For each sample, the bits of the lanes that rise after it. A tie counts as a fall, so extrema alternate."""
    turns: np.ndarray
    """For each sample at which any lane has an extremum: the sample, and its `rising`."""
    intervals: np.ndarray
    """For each turn of one tile, the four rows of an `Interval`."""
    entries: np.ndarray
    """For each tile, the four rows of each envelope's `Equation` as the sweep enters it."""


def new_scratch(length: int, dtype: type) -> Scratch:
    return Scratch(
        empty_rows(length, dtype),
        np.empty(length, np.uint16),
        np.empty((length + 1, 2), np.int32),
        empty_rows(4 * min(length, TILE), dtype),
        empty_rows(8 * (length // TILE + 1), dtype),
    )


@inlined
def _find_turns(rising: np.ndarray, turns: np.ndarray) -> int:
    """Fills `turns` from row 1 and counts them. Row 0 holds the lanes that rise at the start."""
    rose = rising[0]
    turns[0, 0], turns[0, 1] = -1, rose
    free = np.uint64(1)  # unsigned, which spares numba its check for negative indices
    for sample in range(1, len(rising) - 1):
        rises = rising[np.uint64(sample)]
        # Always written and only sometimes kept: there is no branch to mispredict.
        turns[free, 0], turns[free, 1] = sample, rises
        free += np.uint64(rises != rose)
        rose = rises
    return int(free) - 1


@inlined
def _keep(entries: np.ndarray, row: int, equation: Equation) -> None:
    store(entries, row, equation.knot.time)
    store(entries, row + 1, equation.knot.value)
    store(entries, row + 2, equation.weight)
    store(entries, row + 3, equation.target)


@inlined
def _kept(entries: np.ndarray, row: int) -> Equation:
    return Equation(Knot(load(entries, row), load(entries, row + 1)), load(entries, row + 2), load(entries, row + 3))


@inlined
def _sweep_tile(scratch: Scratch, first: int, count: int) -> tuple[Equation, Equation]:
    """Eliminates the turns of the tile that starts at turn `first`, and fills `intervals` with theirs."""
    signal, _, turns, intervals, entries = scratch
    upper, lower = _kept(entries, first // TILE * 8), _kept(entries, first // TILE * 8 + 4)
    for turn in range(first, min(first + TILE, count)):
        rose, sample, rises = turns[turn, 1], turns[turn + 1, 0], turns[turn + 1, 1]
        prefetch(signal, turns[np.uint64(min(turn + AHEAD, count)), 0])
        knot = Knot(spread(sample, signal), load(signal, sample))
        upper, above = eliminate(upper, knot, rose & ~rises)
        lower, below = eliminate(lower, knot, rises & ~rose)
        # No lane has a peak and a trough at once, so the envelopes share their rows.
        row = 4 * (turn - first)
        store(intervals, row, where(rose, above.inverse_width, below.inverse_width))
        store(intervals, row + 1, where(rose, above.chord_slope, below.chord_slope))
        store(intervals, row + 2, where(rose, above.coupling, below.coupling))
        store(intervals, row + 3, where(rose, above.offset, below.offset))
    return upper, lower


@inlined
def _sweep_right(scratch: Scratch, count: int, upper: Equation, lower: Equation) -> tuple[Equation, Equation]:
    for first in range(0, count, TILE):
        _keep(scratch.entries, first // TILE * 8, upper)
        _keep(scratch.entries, first // TILE * 8 + 4, lower)
        upper, lower = _sweep_tile(scratch, first, count)
    return upper, lower


@inlined
def _sweep_left(scratch: Scratch, count: int, upper: Cubic, lower: Cubic) -> None:
    """Solves both envelopes on the way back, and subtracts their mean from each sample that it passes."""
    signal, rising, turns, intervals, _ = scratch
    sample = len(signal) - 1
    time, after = spread(sample, signal), load(signal, sample)
    turn = count
    while True:
        turning_sample = turns[turn, 0]
        while sample > turning_sample:
            prefetch(signal, sample - 4 * AHEAD)
            value = load(signal, sample) - 0.5 * (evaluate(upper, time) + evaluate(lower, time))
            store(signal, sample, value)
            rising[np.uint64(sample)] = after > value  # noted now, which saves the next sift a pass through memory
            sample, time, after = sample - 1, time - 1, value
        if turn == 0:
            return
        rose, rises = turns[turn - 1, 1], turns[turn, 1]
        if turn % TILE == 0 and turn < count:
            _sweep_tile(scratch, turn - TILE, count)
        turn -= 1
        knot, row = Knot(time, load(signal, sample)), 4 * (turn % TILE)
        interval = Interval(
            load(intervals, row), load(intervals, row + 1), load(intervals, row + 2), load(intervals, row + 3)
        )
        upper = substitute(upper, knot, interval, rose & ~rises)
        lower = substitute(lower, knot, interval, rises & ~rose)


@kernel
def sift(scratch: Scratch, sifts: int) -> int:
    """Turns each lane of `scratch.signal` into its fastest mode, and gives the bits of the lanes that have one.

    A lane that is down to two extrema at any sift is a trend. What is left in it has no meaning.
    """
    signal, rising, turns = scratch[:3]
    if len(signal) < 5:
        return 0
    for sample in range(len(signal) - 1):
        rising[sample] = load(signal, sample + 1) > load(signal, sample)
    alive = (1 << signal.shape[1]) - 1
    for _ in range(sifts):
        count = _find_turns(rising, turns)
        upper_start, lower_start, alive = mirror(signal, turns, count, 1, alive)
        upper_end, lower_end, alive = mirror(signal, turns, count, -1, alive)
        if not alive:
            break
        upper, lower = _sweep_right(scratch, count, enter(upper_start, upper_end), enter(lower_start, lower_end))
        _sweep_left(scratch, count, turn_back(upper, upper_start, upper_end), turn_back(lower, lower_start, lower_end))
    return alive
