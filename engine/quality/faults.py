"""Which readings a faulty sensor or logger made. Each test takes plain arrays with no missing values.

The thresholds were set on measured NERC records. All are relative, to the logger's resolution or to how much the
neighbouring readings move, because a healthy quantised record can sit on one value for minutes, and a storm can
move tens of amperes in seconds.
"""

from collections.abc import Collection

import numpy as np

from engine.record import LARGEST_POSSIBLE_GIC_A, SECOND, only

WORD = 2**16
LONGEST_SPIKE_S, WIDEST_SPIKE = 10, 5
SPIKE_NEIGHBOURS = 16
SPIKE_RATIO = 8
SHORTEST_FLAT_S, FEWEST_FLAT = 120, 15
FLAT_NEIGHBOURS, FLAT_RATIO = 30, 50
ALWAYS_FLAT_S = 3 * 3600
RAMPS = ((16, 200), (32, 60), (64, 12), (128, 8), (256, 3), (512, 3), (1024, 3), (2048, 2), (4096, 2))
"""Lengths in readings, each with the fewest steps of the logger's resolution that a ramp so long must climb."""


def runs(mask: np.ndarray) -> np.ndarray:
    """The first and last row of each stretch of True, as an array of pairs."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2) - [0, 1]


def covered(count: int, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """The inverse of `runs`, for stretches that may overlap."""
    mask = np.zeros(count, dtype=bool)
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        mask[first : last + 1] = True
    return mask


def sample(values: np.ndarray) -> np.ndarray:
    """Enough evenly spaced values for a statistic of the whole."""
    return values[:: len(values) // 100_000 + 1]


def resolution(values: np.ndarray) -> float:
    """The logger's smallest step. For values that were never rounded it is next to nothing."""
    gaps = np.diff(np.unique(sample(values)))
    gaps = gaps[gaps > 1e-9]
    return float(np.quantile(gaps, 0.05, method="lower")) if len(gaps) else 1e-9


def wrapped(values: np.ndarray) -> np.ndarray:
    """Small negative currents that were stored in an unsigned 16-bit word, so that -0.1 A reads as 6553.5."""
    if values.min() >= 0:
        for top in (WORD / 100, WORD / 10, WORD):
            high = values > top / 2
            if high.any() and values.max() <= top:
                jumps = np.abs(np.diff(values))[high[1:] != high[:-1]]
                return high & (len(jumps) > 0 and np.median(jumps) > 0.8 * top)
    return (values > 0.95 * WORD / 10) & (values <= WORD / 10)


def spikes(values: np.ndarray, cadence_s: float) -> np.ndarray:
    """Excursions that leave the curve in one step and are back on it within seconds, with calm on both sides.

    The ground and the transformer's inductance smooth a real current: even a sudden commencement takes tens of
    seconds to rise and minutes to decay. A slow logger can catch one in a single reading, so there the return must be
    more complete, and the neighbours calmer.
    """
    found = np.zeros(len(values), dtype=bool)
    if len(values) < 2 * SPIKE_NEIGHBOURS:
        return found
    steps = np.diff(values)
    np.abs(steps, out=steps)
    low, high = np.quantile(np.sort(sample(values)), [0.16, 0.84])
    if steps.max() <= (high - low) / 4:  # as in most records of the field
        return found
    least = max(20 * min(resolution(values), 0.1), (high - low) / 2, 3 * np.quantile(np.sort(sample(steps)), 0.9))
    slow = cadence_s > LONGEST_SPIKE_S
    remainder, ratio = (0.1, 2 * SPIKE_RATIO) if slow else (0.25, SPIKE_RATIO)
    mirrored = np.pad(steps, SPIKE_NEIGHBOURS + WIDEST_SPIKE, mode="reflect")
    around = np.arange(1, SPIKE_NEIGHBOURS + 1)
    firsts = np.flatnonzero(steps > least / 2) + 1
    for width in range(1, int(np.clip(LONGEST_SPIKE_S // cadence_s, 1, WIDEST_SPIKE)) + 1):
        firsts = firsts[firsts + width < len(values)]
        firsts = firsts[~found[firsts[:, None] + np.arange(-1, width + 1)].any(axis=1)]
        before, after = values[firsts - 1], values[firsts + width]
        height = np.abs(values[firsts[:, None] + np.arange(width)] - (before + after)[:, None] / 2).max(axis=1)
        returns = (height > least) & (np.abs(after - before) < remainder * height) & (steps[firsts - 1] > height / 4)
        rows = firsts[returns, None] + SPIKE_NEIGHBOURS + WIDEST_SPIKE + np.r_[-1 - around, width - 1 + around]
        # The fifth largest step, so that two more spikes nearby do not hide this one.
        unrest = np.sort(mirrored[rows], axis=1)[:, -5]
        chosen = firsts[returns][height[returns] > ratio * unrest]
        found[chosen[:, None] + np.arange(width)] = True
    return found


def flat(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Readings that repeat one value for far longer than the values on either side last, or for hours."""
    firsts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    edges = np.append(firsts, len(values))
    lengths = np.diff(edges)
    long = np.flatnonzero(lengths >= FEWEST_FLAT)
    seconds = (times[edges[long + 1] - 1] - times[edges[long]]) / SECOND
    left, right = np.maximum(long - FLAT_NEIGHBOURS, 0), np.minimum(long + 1 + FLAT_NEIGHBOURS, len(firsts))
    usual = (edges[right] - edges[left] - lengths[long]) / np.maximum(right - left - 1, 1)
    unlikely = lengths[long] >= FEWEST_FLAT + FLAT_RATIO * (usual - 1)
    stuck = long[(unlikely & (seconds >= SHORTEST_FLAT_S)) | (seconds >= ALWAYS_FLAT_S)]
    return covered(len(values), edges[stuck] + 1, edges[stuck + 1] - 1)


def interpolated(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Readings that lie on a sloping straight line to within their rounding, as a data historian fills them in.

    A rounded slow ramp is a staircase, so windows of several lengths are tried. Short ones must be exact and steep,
    because a healthy quiet record climbs a few even steps now and then.
    """
    quantum, before, after = resolution(values), values[:-1], values[1:]
    rises, falls = (np.cumsum(np.r_[False, moved], dtype=np.int32) for moved in (after > before, after < before))
    found = np.zeros(len(values), dtype=bool)
    for length, fewest_steps in RAMPS:
        hop = length // 4
        starts, ends = slice(0, max(len(values) - length + 1, 0), hop), slice(length - 1, None, hop)
        firsts = hop * np.flatnonzero((rises[starts] == rises[ends]) | (falls[starts] == falls[ends]))
        firsts = firsts[np.abs(values[firsts + length - 1] - values[firsts]) > (fewest_steps - 0.5) * quantum]
        rows = firsts[:, None] + np.arange(length)
        seconds, window = (times[rows] - times[firsts, None]) / SECOND, values[rows]
        seconds -= seconds.mean(axis=1, keepdims=True)
        slopes = (seconds * window).sum(axis=1, keepdims=True) / (seconds**2).sum(axis=1, keepdims=True)
        unbroken = np.diff(seconds).max(axis=1) < np.ptp(seconds, axis=1) / 4  # any two points lie on a line
        straight = firsts[unbroken & (np.ptp(window - slopes * seconds, axis=1) <= 1.1 * quantum)]
        found |= covered(len(values), straight, straight + length - 1)
    return found


def gic_faults(
    times: np.ndarray, values: np.ndarray, cadence_s: float, kinds: Collection[str]
) -> dict[str, np.ndarray]:
    """A mask over the readings for each of these kinds. Wild values are set aside before the others are looked for."""
    masks = {"wrapped": wrapped(values)}
    masks["impossible"] = (np.abs(values) > LARGEST_POSSIBLE_GIC_A) & ~masks["wrapped"]
    sane = ~(masks["wrapped"] | masks["impossible"])
    times, values = only(times, sane), only(values, sane)
    tests = {
        "spikes": lambda: spikes(values, cadence_s),
        "flat": lambda: flat(times, values),
        "interpolated": lambda: interpolated(times, values),
    }
    for kind, test in tests.items():
        masks[kind] = np.zeros(len(sane), dtype=bool)
        if kind in kinds and len(values) > 1:
            masks[kind][sane] = test()
    return {kind: mask for kind, mask in masks.items() if kind in kinds}
