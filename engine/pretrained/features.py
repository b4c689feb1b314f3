"""The network's inputs: causal, free of the monitor's gain, and sorted by how they answer a change of sign."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.evaluation.fading import FadingMeans
from engine.pretrained.ridge import OnlineRidge
from engine.pretrained.schedule import CADENCE_STEPS, LONGEST_GAP, TICK, issue_times, recent_cadence_s
from engine.pretrained.window import LAGS_S, WINDOW, Window, look_back
from engine.record import SECOND

FILLED_S = 300
PIECE = 4096
TINY = 1e-30
LAG_10, LAG_60, LAG_300 = np.searchsorted(LAGS_S, [10, 60, 300])
RIDGE_BINS = [1, 3, 4, 6, 8, 11, 13, 15, 17, 19]


class Features(NamedTuple):
    """A row for each issue time."""

    issued: np.ndarray
    regular: np.ndarray
    """False for a time that was asked for beside the regular ones. Nothing is learnt from those."""
    cadence_s: np.ndarray
    level: np.ndarray
    """The latest reading."""
    scales: np.ndarray
    """Typical changes over 10, 60 and 300 s, in amperes."""
    ready: np.ndarray
    """False until five minutes of readings have followed the start or a long gap, and while nothing has moved."""
    past_peak: np.ndarray
    odd: np.ndarray
    """Inputs that change sign with the current: its recent shape. Like `even`, they hold no offset."""
    even: np.ndarray
    """Inputs that do not: how active the storm is, and how noisy, coarse and smooth the monitor."""
    height: np.ndarray
    """How far the current lies from zero, for the peak alone. The first two columns are odd, the rest even."""


class Observer:
    """Follows one monitor. Readings may come in pieces of any length, and the features are the same."""

    def __init__(self) -> None:
        self.times, self.values, self.cadence_s = np.zeros(0, dtype=np.int64), np.zeros(0), np.zeros(0)
        self.resumed = np.zeros(0, dtype=np.int64)
        self.answered_until = self.learnt_at = np.iinfo(np.int64).min // 2
        self.origin = 0.0
        self.activity = FadingMeans(60, 300, 1800, 14400)
        self.baselines = FadingMeans(1800, 7200, 43200)
        self.calm_baselines = FadingMeans(3600, 43200)
        self.habits = FadingMeans(1200, 14400)
        self.rhythm = FadingMeans(7200)
        self.peaks = FadingMeans(1800, 14400)
        self.ridge = OnlineRidge(len(RIDGE_BINS) + 4)

    def feed(self, times: np.ndarray, values: np.ndarray, also: np.ndarray | None = None) -> Iterator[Features]:
        """Take later readings, and yield the features at every issue time that they complete, and at `also`."""
        self._append(times, values)
        if len(self.times) < 2:
            return
        regular = issue_times(self.times, self.cadence_s)
        regular = regular[regular > self.answered_until]
        issued = regular if also is None else pd.Index(regular).union(pd.Index(also)).to_numpy()
        step_s = np.zeros(len(issued))
        steps = np.diff(regular, prepend=self.learnt_at)
        step_s[np.searchsorted(issued, regular)] = np.where(steps > LONGEST_GAP, TICK, steps) / SECOND
        self.answered_until, self.learnt_at = self.times[-1], regular[-1] if len(regular) else self.learnt_at
        for start in range(0, len(issued), PIECE):
            yield self._describe(issued[start : start + PIECE], step_s[start : start + PIECE])

    def _append(self, times: np.ndarray, values: np.ndarray) -> None:
        if len(self.times):
            needed = np.searchsorted(self.times, self.times[-1] - WINDOW) - CADENCE_STEPS
            kept = slice(max(needed, 0), None)
            self.times, self.values = self.times[kept], self.values[kept]
            self.cadence_s, self.resumed = self.cadence_s[kept], self.resumed[kept]
        elif len(times):
            self.origin = values[0]
        self.times, self.values = np.append(self.times, times), np.append(self.values, values)
        if len(self.times) < 2:
            return
        known = len(self.cadence_s)
        context = max(known - CADENCE_STEPS, 0)
        self.cadence_s = np.append(self.cadence_s, recent_cadence_s(self.times[context:])[known - context :])
        began = self.resumed[0] if known else self.times[0]
        after_gap = np.diff(self.times, prepend=self.times[0]) > LONGEST_GAP
        self.resumed = np.maximum.accumulate(np.where(after_gap, self.times, began))

    def _describe(self, issued: np.ndarray, step_s: np.ndarray) -> Features:
        latest = np.searchsorted(self.times, issued, side="right") - 1
        resumed, level, cadence_s = self.resumed[latest], self.values[latest], self.cadence_s[latest]
        window = look_back(self.times, self.values, issued, latest, np.searchsorted(self.times, resumed))
        age_s, stale_s = (issued - resumed) / SECOND, (issued - self.times[latest]) / SECOND

        # Levels are averaged about the first reading, so that a flat record averages to exactly nothing.
        moved = (level - self.origin)[:, None]
        baselines = self.baselines(moved, step_s)[..., 0] - moved
        changes = np.abs(
            _join(window.lagged[:, [LAG_10, LAG_60, LAG_300]], window.means[:, 4] - window.means[:, 1], baselines[:, 1])
        )
        activity = self.activity(changes, step_s)
        scales = (
            0.2 * activity[:, 0, :3] + 0.4 * activity[:, 1, :3] + 0.3 * activity[:, 2, :3] + 0.1 * activity[:, 3, :3]
        )
        scales = scales + 0.05 * changes[:, :3]
        scales = scales + 0.05 * scales[:, 1:2] + 0.02 * scales[:, 2:]
        alive = scales[:, 1] > TINY
        scales = np.where(alive[:, None], scales, 0)
        short, middle, long = np.maximum(scales, TINY).T[..., None]

        # The current rests at the monitor's offset when the field is calm.
        calm = np.where(alive & (age_s >= FILLED_S), long[:, 0] ** -2.0, 0)
        rest = np.where(alive[:, None], self.calm_baselines(moved, step_s, calm)[..., 0] - moved, 0)
        regressors = _join(window.last[:, :2], window.means[:, RIDGE_BINS], baselines[:, 0], rest[:, 1]) / middle
        ready = alive & (age_s >= FILLED_S) & (stale_s <= LONGEST_GAP / SECOND)
        linear, linear_record = self.ridge(
            issued, step_s, _soften(regressors, 12), level, np.where(ready, scales[:, 1], 0)
        )
        odd_habits, even_habits = self._habits(window, rest, short, long, step_s)

        odd = _join(
            window.last / short,
            window.lagged[:, :3] / short,
            window.means[:, :8] / middle,
            window.means[:, 8:] / long,
            np.diff(window.means[:, :9]) / short,
            (window.highs + window.lows) / (2 * long),
            baselines / (2 * long),
            rest / (2 * long),
            2 * linear[:, 0] * middle / short,
            2 * linear[:, 1],
            2 * linear[:, 2] * middle / long,
            odd_habits,
        )
        even = _join(
            _log(activity / _join(scales, scales[:, 0], scales[:, 2]).clip(TINY)[:, None]),
            _log(_join(short / middle, middle / long)),
            _log((window.highs - window.lows) / long),
            _log(_join(window.roughness, window.resolution) / short),
            window.moving,
            np.log1p(_join(window.unchanged_s, stale_s, cadence_s).clip(max=600)) / 2,
            np.log(age_s.clip(FILLED_S, 14400) / 14400),
            4 * linear_record,
            even_habits,
            self._rhythm(issued, np.abs(window.lagged[:, :1]) / short, step_s),
        )
        peaks = np.maximum(np.abs(level[:, None] + window.highs), np.abs(level[:, None] + window.lows))
        usual_peaks = self.peaks(peaks[:, 3:4], step_s)[..., 0]
        above = _join(peaks, usual_peaks, np.abs(level + rest[:, 1])) - np.abs(level)[:, None]
        height = _join(
            _soften(_join(level, level + rest[:, 1]) / long, 4),
            _soften(above / long, 8),
            _soften(np.abs(level)[:, None] / long, 4),
        )
        inputs = (part.astype(np.float32) for part in (_soften(odd, 16), even, height))
        return Features(issued, step_s > 0, cadence_s, level, scales, ready, peaks[:, 3], *inputs)

    def _habits(
        self, window: Window, rest: np.ndarray, short: np.ndarray, long: np.ndarray, step_s: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Skew, which shows one-sided interference, and whether a change tends to go on or to turn back."""
        lagged, last = window.lagged, window.last
        newer = _join(last[:, 0], lagged[:, [0, 2, 3, 5]])
        older = _join(last[:, 1], lagged[:, [1, 3, 4, 6]]) - newer
        units = _join(short, short, np.sqrt(short * long), np.sqrt(short * long), long)
        newer, older, away = _soften(newer / units, 3), _soften(older / units, 3), _soften(rest[:, 1:] / long, 4)
        skews = _join(
            newer[:, [1, 3]] * np.abs(newer[:, [1, 3]]),
            away * np.abs(away) / 4,
            _soften((window.highs + window.lows)[:, 4:] / long, 4) / 2 - away,
        )
        means = self.habits(_join(newer * older, newer**2, skews), step_s)
        return 3 * means[..., 10:], _join(2 * means[..., :5] / (means[..., 5:10] + 0.01), means[:, 1, 5:10])

    def _rhythm(self, issued: np.ndarray, change: np.ndarray, step_s: np.ndarray) -> np.ndarray:
        """How much more than usual the reading moves in the last, this and the next ten seconds of a minute.

        A sensor that is polled every 12 or 15 s and logged every 10 s moves at fixed places in the minute.
        """
        place = issued[:, None] // TICK % 6
        by_place = self.rhythm((place == np.arange(6)) * _soften(change, 3), step_s)[:, 0]
        around = np.take_along_axis(by_place, (place + np.arange(-1, 2)) % 6, axis=1)
        return 2 * (6 * around + 0.01) / (by_place.sum(axis=1, keepdims=True) + 0.01) - 2


def _join(*parts: np.ndarray) -> np.ndarray:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)


def _soften(values: np.ndarray, limit: float) -> np.ndarray:
    """Nearly the same while small, and never beyond the limit."""
    return values / np.sqrt(1 + (values / limit) ** 2)


def _log(ratios: np.ndarray) -> np.ndarray:
    return np.log(ratios.clip(0, 50) + 0.05)
