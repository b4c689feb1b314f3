"""A run's alerts at the user's level, and their streams."""

import numpy as np
import pandas as pd

from dashboard.kit import View, cached
from dashboard.replay.memory import remembered
from dashboard.replay.sources import readings_of
from dashboard.replay.stream import Stream
from engine.errors import GicastError
from engine.evaluation.alerts import OUTCOMES, Alerts, assess, log_history, running_alert_scores
from engine.evaluation.exceedance import probability
from engine.pretrained import model_notes, predict_peaks
from engine.record import nanoseconds


@remembered
def _stored_peaks(view: View) -> pd.DataFrame:
    """The pretrained model's forecasts of the next ten minutes' peak: among the run's own, or stored beside them."""
    rows = view.workspace.runs.forecasts(view.run.id, model="pretrained", quantity="peak")
    return rows if len(rows) else view.workspace.runs.peaks(view.run.id)


@remembered
def peak_rows(view: View) -> pd.DataFrame:
    """Those that the run lacks are made now."""
    run, rows = view.run, _stored_peaks(view)
    if run.settings.protocol == "paper":
        raise GicastError("The paper protocol uses look-ahead, so it raises no alert. Use a causal run.")
    if rows.empty:
        whole_run = View(view.workspace, {"run": run.id})
        rows = cached("replay-peaks", whole_run, lambda _: predict_peaks(view.run_record, run.test_start, run.test_end))
    if rows.empty:
        raise GicastError("The test interval is too short for an alert.")
    return rows


def alert_notes(view: View) -> list[str]:
    """What must be known of the model that made the alerts, where the run's own notes do not say it."""
    rows = _stored_peaks(view)
    notes = model_notes(view.run_record) if rows.empty else rows.iloc[0].get("notes", "").splitlines()
    return [note for note in notes if note not in view.run.notes]


@remembered
def alerts_at(view: View, level_a: float) -> Alerts:
    rows = peak_rows(view)
    return assess(rows, probability(rows, level_a), readings_of(view), level_a)


def states(view: View, level_a: float) -> Stream:
    rows, found = peak_rows(view), alerts_at(view, level_a).states
    columns = {name: rows[name] for name in ("forecast", "lower", "upper")}
    columns |= {name: found[name] for name in ("probability", "alert")}
    return Stream.of_lines(nanoseconds(found["issued"]), columns)


def scores(view: View, level_a: float) -> Stream:
    running = running_alert_scores(alerts_at(view, level_a).states)
    columns = {f"{source}.{name}": table[name] for source, table in running.items() for name in table}
    return Stream(nanoseconds(running["model"].index), columns)


def log(view: View, level_a: float) -> Stream:
    """A row for each change of an entry. An entry's first row is its raising."""
    history = log_history(alerts_at(view, level_a).log)
    columns = {
        "entry": history["entry"],
        "outcome": np.array([OUTCOMES.index(outcome) for outcome in history["outcome"]]),
        "lead_s": history["lead_s"],
        "lasted_s": (history["cleared"] - history["raised"]).dt.total_seconds(),
    }
    return Stream(nanoseconds(history["known"]), columns)
