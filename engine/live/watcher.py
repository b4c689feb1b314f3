"""Keeps a monitor's forecasts up with its logger's file."""

import io
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from engine.errors import GicastError
from engine.live.monitor import FORECAST, READING, Monitor, Status
from engine.live.tail import Tail
from engine.pretrained.forecaster import Forecaster
from engine.pretrained.schedule import HORIZONS_S, labelled
from engine.readers import ReadOptions
from engine.record import LARGEST_POSSIBLE_GIC_A, SECOND, nanoseconds, possible
from engine.workspace import Workspace
from engine.workspace.disk import if_free
from engine.writing import replacing, write_csv

FURTHEST_AHEAD_S = 86400


class Watcher:
    """The forecasts are always those of `gicast forecast` on all the readings so far.

    Every reading is kept, so a restart runs through them again and carries on with the same numbers.
    """

    def __init__(self, monitor: Monitor, status: Status, tail: Tail, output: Path | None) -> None:
        self.monitor, self.status, self.tail, self.output = monitor, status, tail, output
        self._start_over(monitor.reading_rows.read())

    def poll(self) -> bool:
        """Take in what the logger has added. Returns whether that changed any reading."""
        read = self.tail.read()
        readings = possible(read)
        # One row from a clock gone wrong would stay the latest reading for good.
        ahead = nanoseconds(readings.index) > (time.time() + FURTHEST_AHEAD_S) * SECOND
        before = self.latest
        changed = self._take(readings[~ahead])
        update: dict[str, object] = {
            "bookmark": self.tail.bookmark.model_copy(),
            "provenance": self.tail.provenance or self.status.provenance,
        }
        if ahead.any():
            update["problem"] = "Rows dated more than a day ahead are left out."
        elif len(readings) < read.count():
            update["problem"] = f"Readings beyond ±{LARGEST_POSSIBLE_GIC_A:,.0f} A are impossible, and are left out."
        elif len(readings) or self.tail.problem:
            update["problem"] = self.tail.problem
        if self.latest > before:
            update["arrived"] = min(self.tail.bookmark.modified_ns / SECOND, time.time())
        if (status := self.status.model_copy(update=update)) != self.status:
            self.status = status
            self.monitor.set_status(status)
        return changed

    def _take(self, readings: pd.Series) -> bool:
        rows = np.rec.fromarrays([nanoseconds(readings.index), readings.to_numpy()], dtype=READING)
        earlier = rows[rows["time"] <= self.latest]
        if len(earlier) and not np.array_equal(earlier, self.monitor.reading_rows.read(len(earlier))):
            known = self.monitor.reading_rows.read()
            if not np.array_equal(earlier, known[np.searchsorted(known["time"], earlier["time"])]):
                # A late or corrected row changes all that follows it. Where a time repeats, the last row wins.
                newest_first = np.concatenate([rows, known])
                self._start_over(newest_first[np.unique(newest_first["time"], return_index=True)[1]])
                return True
        if len(rows) > len(earlier):
            self._write(rows[len(earlier) :], append=True)
        return len(rows) > len(earlier)

    def _start_over(self, rows: np.ndarray) -> None:
        self.forecaster, self.latest = Forecaster(HORIZONS_S), np.iinfo(np.int64).min
        self._write(rows, append=False)

    def _write(self, rows: np.ndarray, append: bool) -> None:
        self.monitor.reading_rows.write(rows, append)
        self.latest = rows["time"].max(initial=self.latest)
        forecasts = self.forecaster.feed(rows["time"], rows["gic"])
        self.monitor.forecast_rows.write(np.rec.fromarrays(list(forecasts), dtype=FORECAST), append)
        if self.output:
            text = io.BytesIO()
            write_csv(labelled(forecasts.table(), "pretrained").sort_values("issued", kind="stable"), text)
            with self.output.open("ab") if append else replacing(self.output) as file:
                file.write(text.getvalue().partition(b"\n")[2] if append else text.getvalue())


@contextmanager
def watching(
    workspace: Workspace,
    path: Path,
    name: str,
    options: ReadOptions,
    *,
    stale_after_s: float,
    output: Path | None = None,
    afresh: bool = False,
) -> Iterator[Watcher]:
    """A watcher that carries on from where the last one of this name stopped, unless `afresh`."""
    monitor, source = Monitor.named(workspace, name), str(path.absolute())
    with if_free(workspace.path, f"live-{monitor.id}") as free:
        if not free:
            raise GicastError(f"{name} is already being watched. Stop that `gicast watch`, or give another --name.")
        stored = monitor.status
        former = stored if stored and stored.arrived and not afresh else None
        if former and former.source != source:
            raise GicastError(
                f"{name} holds the readings of {former.source}. Give another --name, or drop them with --afresh."
            )
        if not former:
            monitor.reading_rows.path.unlink(missing_ok=True)
        chosen = {"running": True, "stale_after_s": stale_after_s}
        status = (former or Status(name=name, source=source, stale_after_s=stale_after_s)).model_copy(update=chosen)
        with closing(Tail(path, options, status.bookmark)) as tail:
            watcher = Watcher(monitor, status, tail, output)
            monitor.set_status(status)
            try:
                yield watcher
            finally:
                monitor.set_status(watcher.status.model_copy(update={"running": False}))
