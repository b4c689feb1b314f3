"""The replay's tables as CSV, as they stood at the clock of the address."""

import pandas as pd

from dashboard.kit import View
from dashboard.replay.alerting import alerts_at
from dashboard.replay.choices import choices_of, level_of
from dashboard.replay.sources import answer_times, played_span
from engine.evaluation.alerts import alert_scores, log_history
from engine.evaluation.scores import score
from engine.record import nanoseconds


def clock_of(view: View) -> pd.Timestamp:
    start, end = played_span(view)
    return min(max(view.time("t") or start, start), end)


def _forecasts_so_far(view: View) -> pd.DataFrame:
    """Those of the chosen horizons, with only the truth that had arrived."""
    clock, tables = clock_of(view), []
    for horizon_s in choices_of(view).horizons_s:
        table = view.workspace.runs.forecasts(view.run.id, horizon_s=horizon_s, quantity="gic")
        table = table[table["issued"] <= clock]
        arrived = answer_times(view, nanoseconds(table["issued"]), horizon_s) <= clock.value
        tables.append(table.assign(observed=table["observed"].where(arrived)))
    return pd.concat(tables, ignore_index=True)


def frame(view: View) -> pd.DataFrame:
    chosen, table = choices_of(view), _forecasts_so_far(view)
    left = clock_of(view) - pd.to_timedelta(chosen.span_s + table["horizon_s"].to_numpy(), "s")
    return table[table["model"].isin(chosen.models) & (table["issued"] >= left)].reset_index(drop=True)


def running_scores(view: View) -> pd.DataFrame:
    return score(_forecasts_so_far(view)).drop(columns="lag_s").assign(clock=clock_of(view))


def alert_log(view: View) -> pd.DataFrame:
    history = log_history(alerts_at(view, level_of(view)).log)
    log = history[history["known"] <= clock_of(view)].drop_duplicates("entry", keep="last")
    return log.drop(columns=["entry", "known"]).assign(level_a=level_of(view)).reset_index(drop=True)


def running_alert_scores(view: View) -> pd.DataFrame:
    scores = alert_scores(alerts_at(view, level_of(view)).states, clock_of(view))
    return scores.reset_index().assign(level_a=level_of(view))
