"""The streams of a finished run. Each decides from when its rows count as known."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from dashboard.figures.series import Window
from dashboard.kit import View
from dashboard.replay.choices import SPANS_S
from dashboard.replay.memory import remembered
from dashboard.replay.stream import Stream
from engine.evaluation.scores import Track, running_scores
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
    size = Window(*played_span(view)).of(readings_of(view)).abs()
    crests = size[size == size.rolling(PEAK_SPACING, center=True).max()]
    crests = crests[~(crests.index.diff() < pd.Timedelta(PEAK_SPACING) / 2)]  # a flat top counts once
    return np.sort(nanoseconds(crests.nlargest(min(max(len(crests) // 2, 3), MOST_PEAKS)).index))


def answer_times(view: View, issued: np.ndarray, horizon_s: float) -> np.ndarray:
    """When the reading that answers each forecast arrived, for those that have one."""
    index = readings_of(view).index
    times = nanoseconds(index)
    return times[answering_rows(times, issued, horizon_s, cadence_of(index))]


def current(view: View) -> Stream:
    readings = _within_sight(view, readings_of(view))
    return Stream.of_lines(nanoseconds(readings.index), {"value": readings})


def field(view: View, name: str) -> Stream:
    """A field value is a mean over an interval, so it is known, and drawn, only when that has ended.

    It has by the next stamp. Before a gap it is taken to last a minute, or as long as the one before if that is longer.
    The channel's usual cadence would not do: the whole record decides that, and some intervals may be longer.
    """
    readings = _within_sight(view, view.run_record.channels[name].readings)
    times = nanoseconds(readings.index)
    steps = np.diff(times) if len(times) > 1 else np.array([MINUTE])
    known = times + np.append(steps[0], steps)[: len(times)].clip(MINUTE)
    known[:-1] = np.minimum(known[:-1], times[1:])
    return Stream.of_lines(known[readings.notna()], {"value": readings.dropna()})


def overview(view: View) -> Stream:
    """The lowest and highest reading under each column of the scrubber, known when that column has been played."""
    start, end = played_span(view)
    readings = Window(start, end).of(readings_of(view))
    width = (end - start).value // OVERVIEW_COLUMNS + 1
    columns = readings.groupby((nanoseconds(readings.index) - start.value) // width).agg(low="min", high="max")
    known = np.minimum(start.value + (columns.index.to_numpy() + 1) * width, end.value)
    return Stream(known, {"low": columns["low"], "high": columns["high"], "width": np.full(len(known), width / SECOND)})


def forecasts(view: View, horizon_s: float) -> Stream:
    """What each model said, known when it was issued."""
    return _as_issued(_by_model(view, horizon_s, ["forecast", "lower", "upper"]))


def modes(view: View, model: str, horizon_s: float) -> Stream:
    """Each mode's value at the issue time, which `persistence` holds, and its forecast."""
    read = partial(view.workspace.runs.modes, view.run.id, model, horizon_s)
    names = pd.unique(read(columns=["mode"]).get("mode", np.zeros(0)))
    return _as_issued((name, read(name, ["issued", "persistence", "forecast"])) for name in names)


def scores(view: View, horizon_s: float) -> Stream:
    """The scores so far, which take in a forecast when the reading that answers it arrives."""
    numbers, columns = ["forecast", "observed", "persistence", "lower", "upper"], {}
    for model, rows in _by_model(view, horizon_s, numbers):
        issued, answered = nanoseconds(rows["issued"]), rows["observed"].notna().to_numpy()
        track = Track(issued, issued + round(horizon_s * SECOND), *(rows[name].to_numpy() for name in numbers))
        so_far = np.cumsum(track.scored())[answered]
        for name, running in running_scores(track).items():
            columns[f"{model}.{name}"] = np.concatenate([[np.nan], running], dtype=np.float32)[so_far]
    return Stream(answer_times(view, issued[answered], horizon_s), columns)


def _by_model(view: View, horizon_s: float, columns: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """One at a time, so that each is read into the memory of the last: fresh memory costs more than the reading."""
    for model in view.run.models:
        yield model, view.workspace.runs.forecasts(view.run.id, model, horizon_s, "gic", ["issued", *columns])


def _as_issued(tables: Iterable[tuple[str, pd.DataFrame]]) -> Stream:
    """All the models of a run forecast at the same times, and so do all the modes of a model."""
    issued = np.zeros(0, np.int64)
    columns: dict[str, np.ndarray] = {}
    for name, rows in tables:
        issued = nanoseconds(rows.pop("issued"))
        columns |= {f"{name}.{column}": rows[column].to_numpy(np.float32) for column in rows}
    return Stream.of_lines(issued, columns)


def _within_sight(view: View, readings: pd.Series) -> pd.Series:
    """Without those that are older than the longest look back, when the replay starts."""
    return readings.iloc[readings.index.searchsorted(view.run.test_start - pd.Timedelta(seconds=SPANS_S[-1])) :]
