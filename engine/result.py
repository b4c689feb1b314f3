"""What a backtest returns: tidy tables, the same for every model, protocol and interface."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

FORECAST_COLUMNS = ["model", "protocol", "quantity", "issued", "horizon_s", "forecast", "lower", "upper"]
PEAK_HORIZON_S = 600
LOOK_AHEAD = ["none", "uses look-ahead"]


@dataclass(frozen=True, eq=False)
class Result:
    """A finished run.

    `forecasts` has one row per model, quantity, horizon and issue time, sorted in that order. Beside
    `FORECAST_COLUMNS` it holds `observed`, the truth (NaN where there is none), and `persistence`, what persistence
    forecast for the same row. So any subset of rows can be scored by itself. `lower` and `upper` are NaN under the
    paper protocol.

    `modes` has `model, mode, issued, horizon_s, forecast, observed, persistence` for the CEEMDAN models, where
    `persistence` is the mode's value at the issue time.

    `search` has `model, window, filters, units, learning_rate, fold, loss, epochs, chosen`, a row per candidate and
    fold. `curves` has `model, mode, epoch, train_loss, validation_loss` for the final fits; `mode` is "all" for a
    network that sees the whole current.
    """

    forecasts: pd.DataFrame
    test_start: pd.Timestamp
    test_end: pd.Timestamp
    modes: pd.DataFrame = field(default_factory=pd.DataFrame)
    search: pd.DataFrame = field(default_factory=pd.DataFrame)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    weights: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)
    """By model: plain numeric arrays, enough to rebuild it with the run's settings."""
    notes: list[str] = field(default_factory=list)
    peaks: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What a stored comparison's alerts are made from: see `engine.forecasting.with_peaks`."""


def with_origin(table: pd.DataFrame, protocol: str, provenance: str = "") -> pd.DataFrame:
    """With columns that say where the rows came from and whether they look ahead, so that no row is parted from that.

    A table's own `protocol` column comes first: rows of both protocols can share a table.
    """
    same = np.zeros(len(table), np.int8)
    if provenance and "provenance" not in table:
        table = table.assign(provenance=pd.Categorical.from_codes(same, [provenance]))
    looks_ahead = same + np.asarray(table.get("protocol", protocol) == "paper")
    return table.assign(look_ahead=pd.Categorical.from_codes(looks_ahead, LOOK_AHEAD))
