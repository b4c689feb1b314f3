"""The streams of a finished run. Each decides from when its rows count as known."""

from functools import reduce

import numpy as np
import pandas as pd

from dashboard.kit import View
from dashboard.replay.memory import remembered
from dashboard.replay.stream import Stream
from engine.evaluation.scores import running_scores, tracks
from engine.evaluation.truth import answering_rows
from engine.record import SECOND, cadence_of, nanoseconds, possible

OVERVIEW_COLUMNS = 500
MINUTE = 60 * SECOND
PEAK_SPACING = "1200s"
MOST_PEAKS = 200


@remembered
def readings_of(view: View) -> pd.Series:
    return possible(view.run_record.gic.readings)


def played_span(view: View) -> tuple[pd.Timestamp, pd.Timestamp]:
    """From the first forecast to the last reading that can answer one."""
    times, run = readings_of(view).index, view.run
    reach = pd.Timedelta(seconds=max(run.horizons_s, default=0) + view.run_record.gic.cadence_s / 2)
    return pd.Timestamp(run.test_start), times[times.searchsorted(run.test_end + reach, side="right") - 1]


def peak_times(view: View) -> np.ndarray:
    """The larger half of the readings that stand above all others within ten minutes, in nanoseconds."""
    size = readings_of(view).loc[slice(*played_span(view))].abs()
    crests = size[size == size.rolling(PEAK_SPACING, center=True).max()]
    crests = crests[~(crests.index.diff() < pd.Timedelta(PEAK_SPACING) / 2)]  # a flat top counts once
    return np.sort(nanoseconds(crests.nlargest(min(max(len(crests) // 2, 3), MOST_PEAKS)).index))


def answer_times(view: View, issued: np.ndarray, horizon_s: float) -> np.ndarray:
    """When the reading that answers each forecast arrived, for those that have one."""
    index = readings_of(view).index
    times = nanoseconds(index)
    return times[answering_rows(times, issued, horizon_s, cadence_of(index))]


def current(view: View) -> Stream:
    readings = readings_of(view)
    return Stream.of_lines(nanoseconds(readings.index), {"value": readings})


def field(view: View, name: str) -> Stream:
    """A field value is a mean over an interval, so it is known, and drawn, only when that has ended.

    It has by the next stamp. Before a gap it is taken to last a minute, or as long as the one before if that is longer.
    The channel's usual cadence would not do: the whole record decides that, and some intervals may be longer.
    """
    readings = view.run_record.channels[name].readings
    times = nanoseconds(readings.index)
    steps = np.diff(times) if len(times) > 1 else np.array([MINUTE])
    known = times + np.append(steps[0], steps)[: len(times)].clip(MINUTE)
    known[:-1] = np.minimum(known[:-1], times[1:])
    return Stream.of_lines(known[readings.notna()], {"value": readings.dropna()})


def overview(view: View) -> Stream:
    """The lowest and highest reading under each column of the scrubber, known when that column has been played."""
    start, end = played_span(view)
    readings = readings_of(view).loc[start:end]
    width = (end - start).value // OVERVIEW_COLUMNS + 1
    columns = readings.groupby((nanoseconds(readings.index) - start.value) // width).agg(low="min", high="max")
    known = np.minimum(start.value + (columns.index.to_numpy() + 1) * width, end.value)
    return Stream(known, {"low": columns["low"], "high": columns["high"], "width": width / SECOND})


def forecasts(view: View, horizon_s: float) -> Stream:
    """What each model said, known when it was issued."""
    read, columns = view.workspace.runs.forecasts, ["issued", "forecast", "lower", "upper"]
    return _as_issued({model: read(view.run.id, model, horizon_s, "gic")[columns] for model in view.run.models})


def modes(view: View, model: str, horizon_s: float) -> Stream:
    """Each mode's value at the issue time, which `persistence` holds, and its forecast."""
    table = view.workspace.runs.modes(view.run.id, model, horizon_s)
    by_mode = table.groupby("mode", sort=False, observed=True) if len(table) else ()
    return _as_issued({str(mode): rows[["issued", "persistence", "forecast"]] for mode, rows in by_mode})


def scores(view: View, horizon_s: float) -> Stream:
    """The scores so far, which take in a forecast when the reading that answers it arrives."""
    tables, rows = {}, view.workspace.runs.forecasts(view.run.id, horizon_s=horizon_s, quantity="gic")
    for key, track in tracks(rows, ["model"]):
        answered = answer_times(view, track.issued[track.scored()], horizon_s)
        table = pd.DataFrame(running_scores(track), answered, dtype=np.float32)
        tables[key["model"]] = table[np.diff(answered, append=np.iinfo(np.int64).max) > 0]
    return Stream(*side_by_side(tables, "ffill"))


def side_by_side(tables: dict[str, pd.DataFrame], fill: str | None = None) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Tables on rising nanoseconds as the times of them all, and columns named `table.column`."""
    known = reduce(pd.Index.union, (table.index for table in tables.values()), pd.Index([], dtype=np.int64))
    aligned = {name: table.reindex(known, method=fill) for name, table in tables.items()}
    return known.to_numpy(), {f"{name}.{key}": table[key] for name, table in aligned.items() for key in table}


def _as_issued(tables: dict[str, pd.DataFrame]) -> Stream:
    indexed = {
        name: table.drop(columns="issued").set_axis(nanoseconds(table["issued"])) for name, table in tables.items()
    }
    return Stream.of_lines(*side_by_side(indexed))
