"""Records to training examples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from engine.evaluation.truth import peak_before, target_rows
from engine.pretrained.features import Features, Observer
from engine.pretrained.heads import HEAD_HORIZONS_S, head_scales
from engine.pretrained.variants import variant
from engine.quality import suspect
from engine.record import SECOND, cadence_of, nanoseconds
from engine.result import PEAK_HORIZON_S

ROWS_PER_RECORD = 5000
ROWS_PER_VARIANT = 1200
MOST_ACTIVITY = 8.0


class Examples(NamedTuple):
    issued: np.ndarray
    scales: np.ndarray
    odd: np.ndarray
    even: np.ndarray
    height: np.ndarray
    targets: np.ndarray
    """For each head, in its unit; NaN where no sound reading answers it."""
    activity: np.ndarray
    """Each head's unit, over the root mean square of its targets in the whole record."""
    weight: np.ndarray
    """Undoes the preference for active rows."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def lessons(
    records: Sequence[pd.Series], variants: int, random: np.random.Generator
) -> Iterator[tuple[pd.Series, Examples]]:
    """Each record and then its variants, with their examples. Faults stay in the measured inputs, as they do in use."""
    faults = [suspect(readings) for readings in records]
    sound = [readings[~faulty] for readings, faulty in zip(records, faults, strict=True)]
    usable = [teaches(clean) for clean in sound]
    others = [clean for clean, good in zip(sound, usable, strict=True) if good]
    for readings, faulty, clean, good in zip(records, faults, sound, usable, strict=True):
        if good:
            yield readings, examples_of(readings, faulty, ROWS_PER_RECORD, random)
            for invented in (variant(clean, others, random) for _ in range(variants)):
                yield invented, examples_of(invented, np.zeros(len(invented), dtype=bool), ROWS_PER_VARIANT, random)


def teaches(sound: pd.Series) -> bool:
    """Whether there are two hours of readings that move, at a cadence that the model serves."""
    cadence_s = cadence_of(sound.index)
    return cadence_s <= 66 and len(sound) * cadence_s >= 7200 and sound.nunique() > 2


def examples_of(readings: pd.Series, faulty: np.ndarray, count: int, random: np.random.Generator) -> Examples:
    """About `count` rows, drawn in proportion to their activity."""
    times, values = nanoseconds(readings.index), readings.to_numpy()
    features = Features(*map(np.concatenate, zip(*Observer().feed(times, values), strict=True)))
    issued, ends = features.issued, features.issued + PEAK_HORIZON_S * SECOND
    sound, cadence_s = np.append(np.where(faulty, np.nan, values), np.nan), cadence_of(readings.index)
    changes = [
        sound[target_rows(times, issued, horizon_s, cadence_s)] - features.level for horizon_s in HEAD_HORIZONS_S
    ]
    spoilt = np.searchsorted(times[faulty], ends, side="right") > np.searchsorted(times[faulty], issued, side="right")
    peak = np.where(spoilt, np.nan, peak_before(times, values, ends, PEAK_HORIZON_S) - np.abs(features.level))
    usable = np.flatnonzero(features.ready & (ends <= times[-1]))
    targets, units = np.column_stack([*changes, peak])[usable], head_scales(features.scales[usable])

    chance = np.minimum(1, count * features.scales[usable, 1] / features.scales[usable, 1].sum())
    drawn = random.random(len(usable)) < chance
    typical = np.sqrt(np.nansum(targets**2, axis=0) / np.isfinite(targets).sum(axis=0).clip(1))
    activity = units / np.maximum(typical, units / MOST_ACTIVITY)
    weight = min(count / max(len(usable), 1), 1) / chance
    inputs = (part[usable[drawn]].astype(np.float16) for part in (features.odd, features.even, features.height))
    truth = (part[drawn].astype(np.float32) for part in (targets / units, activity, weight))
    return Examples(issued[usable[drawn]], features.scales[usable[drawn]], *inputs, *truth)
