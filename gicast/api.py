"""The Python API: the command line's work, on pandas objects. Nothing here writes a file or stores a run."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from pydantic import ValidationError

from engine.command_line import parse_horizons, parse_list
from engine.decomposition import Decomposer, decompose_record
from engine.errors import GicastError
from engine.evaluation import scores
from engine.opening import open_source
from engine.readers import ReadOptions, read_record
from engine.record import Record
from engine.result import with_origin
from engine.settings import Protocol, RunSettings, plainly
from gicast.frames import Source, Time, frame_of, record_of, utc

if TYPE_CHECKING:
    from engine.evaluation.following import Follower

note = logging.getLogger("gicast").warning


class Comparison(NamedTuple):
    """The tables that `gicast compare` writes."""

    metrics: pd.DataFrame
    forecasts: pd.DataFrame
    modes: pd.DataFrame
    search: pd.DataFrame
    curves: pd.DataFrame


def read(source: str | PathLike[str], *more: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """Files of one storm, or a stored storm, as columns `gic`, `x`, `y`, `z` and `sym_h` on a UTC index.

    `options` are the command line's, such as `zone="Asia/Shanghai"` or `unit="mA"`.
    """
    try:
        reading = ReadOptions(**options)
    except ValidationError as error:
        raise plainly(error) from None
    if more:
        return frame_of(read_record([Path(path) for path in (source, *more)], reading, notify=note))
    return frame_of(open_source(source, reading, note))


def decompose(
    source: Source, *, trials: int = 100, sifts: int = 10, seed: int = 0, decomposer: Decomposer = "gicast"
) -> pd.DataFrame:
    """Whole-record CEEMDAN as `imf1`, ..., `residual`. Each mode depends on later readings too."""
    record = _record(source)
    modes = decompose_record(record, trials=trials, sifts=sifts, seed=seed, decomposer=decomposer)
    modes.attrs = {"name": record.name, "provenance": {"gic": record.gic.provenance}}
    return modes


def compare(
    source: Source,
    *,
    protocol: Protocol = "causal",
    models: str | Sequence[str] | None = None,
    horizons: str | Sequence[float] | None = None,
    test_start: Time = None,
    test_end: Time = None,
    **settings: Any,
) -> Comparison:
    """Train the models, forecast from every reading of the test interval, and score each beside persistence.

    `horizons` are seconds, or text like "10s,5min". `settings` are `split`, `seed`, `grid`, `epochs`, `folds`,
    `trials`, `sifts`, `decomposer`, `inputs` and `input_delay_s`.
    """
    from engine.evaluation.backtest import backtest

    checked = RunSettings.checked(
        protocol=protocol,
        models=parse_list(models) if isinstance(models, str) else models,
        horizons_s=parse_horizons(horizons) if isinstance(horizons, str) else horizons,
        test_start=utc(test_start),
        test_end=utc(test_end),
        **settings,
    )
    record = _record(source)
    result = backtest(record, checked)
    for text in result.notes:
        note(text)
    tables = scores.score(result.forecasts), result.forecasts, result.modes, result.search, result.curves
    return Comparison(*(with_origin(table, protocol, record.gic.provenance) for table in tables))


def forecast(source: Source, *, model: str = "pretrained") -> pd.DataFrame:
    """Forecasts of the whole record with no training, after those of persistence."""
    from engine import forecasting

    record = _record(source)
    result = forecasting.forecast(record, model)
    for text in result.notes:
        note(text)
    return with_origin(result.forecasts, "causal", record.gic.provenance)


def follow(run: str, *, model: str | None = None) -> "Follower":
    """A model of a stored causal run, by default the last that it trained, to `feed` with readings as they arrive."""
    from engine.evaluation.following import Follower
    from engine.workspace import Workspace

    runs = Workspace.open().runs
    return Follower(runs.trained(run).settings, runs.weights(run), model)


def score(forecasts: pd.DataFrame, start: Time = None, end: Time = None) -> pd.DataFrame:
    """Scores of the forecasts that are for a time from `start` to `end`. A table of modes is scored by mode."""
    if not {"issued", "forecast", "observed", "persistence"} <= set(forecasts):
        raise GicastError("This table cannot be scored. Give the forecasts that `compare` or `forecast` returned.")
    by = scores.BY_MODE if "mode" in forecasts else scores.BY_MODEL
    origin = [column for column in ("provenance", "look_ahead") if column in forecasts]
    return scores.score(forecasts, [*by, *origin], utc(start), utc(end))


def _record(source: Source) -> Record:
    return open_source(source, notify=note) if isinstance(source, str | PathLike) else record_of(source)
