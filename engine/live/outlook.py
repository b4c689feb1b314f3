"""Where a watched monitor stands now. The terminal and the Live page say the same thing, from here."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from engine.evaluation.alerts import CLEAR_AFTER_S, CLEAR_PROBABILITY, Alerts, assess
from engine.evaluation.exceedance import probability
from engine.evaluation.truth import with_truth
from engine.live.monitor import Monitor, Status
from engine.text import duration, when

SPAN_S = 86400
STALE_CADENCES = 3
STUCK_S = 1800
CLOCK_TOLERANCE_S = 300

State = Literal["waiting", "stale", "stuck", "alert", "clear"]
HEADLINES: dict[State, str] = {
    "waiting": "Waiting for readings",
    "stale": "Readings are stale",
    "stuck": "The reading is stuck",
    "alert": "Alert",
    "clear": "No alert",
}


@dataclass(frozen=True, eq=False)
class Outlook:
    """The last day of readings, forecasts and alerts."""

    level_a: float
    readings: pd.Series
    forecasts: pd.DataFrame
    alerts: Alerts | None
    cadence_s: float

    @classmethod
    def of(cls, monitor: Monitor) -> "Outlook":
        # Forecasts first: they are written after their readings, so each then has its reading.
        forecasts, readings, level_a = monitor.forecasts(SPAN_S // 10), monitor.readings(SPAN_S), monitor.level_a
        table = forecasts.table()
        if len(table) and len(readings):
            table = table[table["issued"] >= max(readings.index[0], readings.index[-1] - pd.Timedelta(seconds=SPAN_S))]
        peaks = table[table["quantity"] == "peak"]
        if peaks.empty or readings.empty:
            return cls(level_a, readings, table, None, 0)
        alerts = assess(with_truth(peaks, readings), probability(peaks, level_a), readings, level_a)
        return cls(level_a, readings, table, alerts, float(forecasts.cadence_s[-1]))

    @property
    def latest(self) -> pd.DataFrame:
        """The rows of the last issue time."""
        return self.forecasts[self.forecasts["issued"] == self.forecasts["issued"].max()]

    def fresh_for_s(self, status: Status, now: float) -> float:
        """How much longer the latest reading counts as current."""
        return (
            status.arrived + max(status.stale_after_s, STALE_CADENCES * self.cadence_s) - now if status.running else 0
        )

    def state(self, status: Status, now: float) -> tuple[State, str]:
        """The state and a sentence on it. Only current, moving readings can give an all-clear."""
        if self.fresh_for_s(status, now) <= 0 and len(self.readings) and status.arrived:
            cause = (
                f"None has come for {duration(round(now - status.arrived))}"
                if status.running
                else "The watcher has stopped"
            )
            standing = " An alert stood when they ended." if self._alerting() else ""
            return "stale", f"{cause}, so nothing is known of the current now.{standing}"
        if self.alerts is None or not status.arrived:
            return "waiting", "No forecast has been issued yet."
        chance = self.alerts.states["probability"].iloc[-1]
        words = "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
        sentence = f"The chance of passing {self.level_a:g} A in the next ten minutes is {words}."
        if abs(self.readings.iloc[-1]) >= self.level_a:
            return "alert", f"The current is at or above {self.level_a:g} A."
        if self._alerting():
            return (
                "alert",
                f"{sentence} The alert clears after {duration(CLEAR_AFTER_S)} under {CLEAR_PROBABILITY:.0%}.",
            )
        moved = np.flatnonzero(self.readings.to_numpy() != self.readings.iloc[-1])
        still_s = (self.readings.index[-1] - self.readings.index[moved[-1] + 1 if len(moved) else 0]).total_seconds()
        if still_s >= STUCK_S:
            return "stuck", f"It has not changed for {duration(still_s)}. Check the sensor."
        return "clear", sentence

    def clock_warning(self, status: Status) -> str:
        late_s = status.arrived - self.readings.index[-1].timestamp() if len(self.readings) and status.arrived else 0
        if abs(late_s) <= CLOCK_TOLERANCE_S:
            return ""
        return (
            f"The latest reading is stamped {when(self.readings.index[-1])} UTC, far from when it arrived, "
            "and the forecasts run from that stamp. Check the logger's clock and --zone."
        )

    def _alerting(self) -> bool:
        """A reading at the level counts at once, without waiting for the next issue time."""
        if self.alerts is None:
            return False
        latest = self.alerts.states.iloc[-1]
        return bool(latest["alert"] or (self.readings[latest["issued"] :].abs() >= self.level_a).any())
