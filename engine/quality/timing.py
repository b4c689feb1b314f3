"""Gaps and changes of cadence, from times in nanoseconds."""

import numpy as np

from engine.record import usual_step

STEADY_STEPS = 30
LONGEST_USUAL_STEP = 1.5


def local_steps(steps: np.ndarray) -> np.ndarray:
    """The logger's cadence at each step. A running median follows a lasting change exactly, and ignores a gap."""
    usual = usual_step(steps)
    odd = np.flatnonzero(steps != usual)
    half = STEADY_STEPS // 2  # at either end of the record a window holds each step twice
    if len(steps) <= 2 * STEADY_STEPS or (odd[half:] - odd[:-half] > 2 * STEADY_STEPS).all():
        return np.broadcast_to(usual, len(steps))
    from scipy.ndimage import median_filter  # slow to import, and most records never need it

    return median_filter(steps, 2 * STEADY_STEPS + 1, mode="mirror")


def gap_rows(steps: np.ndarray, local: np.ndarray) -> np.ndarray:
    """The rows after which at least one reading is missing."""
    longer = np.flatnonzero(steps > local)
    return longer[steps[longer] > LONGEST_USUAL_STEP * local[longer]]


def cadence_changes(local: np.ndarray, usual: float) -> np.ndarray:
    """For each lasting change: the row at which it begins, the step before it, and the step after it."""
    changed = np.r_[0, np.flatnonzero(local[1:] != local[:-1]) + 1]
    band = np.round(2 * np.log2(local[changed] / usual))  # half octaves, so that jitter is no change
    firsts = changed[np.diff(band, prepend=np.nan) != 0]
    lengths = np.diff(firsts, append=len(local))
    firsts, lengths = firsts[lengths > STEADY_STEPS], lengths[lengths > STEADY_STEPS]
    steady = local[firsts + lengths // 2]
    before, after = steady[:-1], steady[1:]
    return np.column_stack([firsts[1:], before, after])[np.abs(np.log2(after / before)) > 0.4]
