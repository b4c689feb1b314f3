"""How much of the paper protocol's skill is look-ahead.

One model is run under both protocols, on the storm and on a random walk. No method can forecast a random walk better
than persistence, so any skill there must come from samples that had not arrived yet.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from engine import jobs
from engine.decomposition import ceemdan
from engine.errors import GicastError
from engine.evaluation.plan import plan
from engine.evaluation.uncertainty import skill_intervals
from engine.progress import Progress
from engine.quality.report import WILD, suspect
from engine.record import Channel, Record, nanoseconds, possible
from engine.settings import Protocol, RunSettings
from engine.studies.whole_record import unchanged_record
from engine.workspace import Run, Storm, Workspace

AUDITED_MODEL = "ceemdan-cnn-lstm-attention"
RANDOM_WALK = "Random walk (simulated)"
WALK_STEPS, WALK_STEP_A = 20_000, 0.1
PROTOCOLS: tuple[Protocol, ...] = ("paper", "causal")

HISTORY, SHOWN_BEFORE, MODES_SHOWN = 1024, 64, 4
LATER_SAMPLES = (0, 2, 6, 16, 64)

Audit = dict[tuple[str, Protocol], Run | None]
"""By subject, which is `storm` or `walk`, and protocol."""


def random_walk() -> Record:
    steps = np.random.default_rng(0).normal(0, WALK_STEP_A, WALK_STEPS)
    times = pd.date_range("2000-01-01", periods=WALK_STEPS, freq="s", tz="UTC")
    return Record({"gic": Channel.from_rows(times, steps.cumsum(), "simulated", "A Gaussian random walk")}, RANDOM_WALK)


def audit_settings(protocol: Protocol) -> RunSettings:
    return RunSettings(protocol=protocol, models=(AUDITED_MODEL,))


def audit_runs(workspace: Workspace, storm: Storm) -> Audit:
    """The audit's runs, as far as they exist. They are found by content, so all storms share the random walk's."""
    runs = [run for run in workspace.runs.list() if run.kind == "compare"]
    audit: Audit = {}
    for subject, fingerprint in [("storm", storm.fingerprint), ("walk", random_walk().fingerprint)]:
        for protocol in PROTOCOLS:
            same = [run for run in runs if (run.input_hash, run.settings) == (fingerprint, audit_settings(protocol))]
            audit[subject, protocol] = max(same, key=lambda run: (run.state == "done", run.active), default=None)
    return audit


def still_to_run(audit: Audit) -> Iterator[tuple[str, Protocol]]:
    return (key for key, run in audit.items() if not run or run.state in ("failed", "cancelled"))


def start_audit(workspace: Workspace, storm: Storm) -> None:
    """Queue the runs that are missing. A record that cannot serve both protocols is refused before any is."""
    record = workspace.storms.record(storm.id)
    for protocol in PROTOCOLS:
        plan(record, audit_settings(protocol))
    for subject, protocol in list(still_to_run(audit_runs(workspace, storm))):
        stored = storm if subject == "storm" else workspace.storms.find_or_add(random_walk())
        jobs.submit_run(workspace, stored.id, audit_settings(protocol), audit_group=storm.id)


def audit_scores(workspace: Workspace, audit: Audit) -> pd.DataFrame:
    """`subject, run` and the scores of each finished run, with the 95% interval on the skill in `low, high`."""
    tables = []
    for (subject, _), run in audit.items():
        if run and run.state == "done":
            bounds = skill_intervals(workspace.runs.forecasts(run.id))[["model", "low", "high"]]
            scores = workspace.runs.metrics(run.id).merge(bounds, how="left", on="model")
            tables.append(scores.assign(subject=subject, run=run.id, provenance=f"GIC {run.provenance}"))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def look_ahead_share(paper_skill: float, causal_skill: float) -> float:
    """The share of the paper protocol's gain over persistence that is lost without look-ahead. NaN with no gain."""
    return float(np.clip(1 - causal_skill / paper_skill, 0, 1)) if paper_skill > 0 else float("nan")


def revisions(workspace: Workspace, progress: Progress, storm_id: str, fingerprint: str) -> dict[str, Any]:
    """The fastest modes around the peak current, decomposed again and again as later samples arrive.

    `modes[k][m]` is mode `m` when `later[k]` samples after row `now` of `times` are known.
    """
    readings = possible(unchanged_record(workspace, storm_id, fingerprint).gic.readings)
    if len(readings) <= SHOWN_BEFORE + LATER_SAMPLES[-1]:
        raise GicastError(f"The picture needs more than {SHOWN_BEFORE + LATER_SAMPLES[-1]} readings.")
    peak = np.argmax(readings.abs().to_numpy() * ~suspect(readings, WILD))  # a spike would make a poor example
    now = int(np.clip(peak, SHOWN_BEFORE, len(readings) - 1 - LATER_SAMPLES[-1]))
    first, modes = max(now - HISTORY, 0), []
    for done, later in enumerate(LATER_SAMPLES):
        progress("Decomposing as samples arrive", done / len(LATER_SAMPLES))
        oscillations = ceemdan(readings.iloc[first : now + later + 1])[:-1]
        modes.append(oscillations[:MODES_SHOWN, now - first - SHOWN_BEFORE :].round(6).tolist())
    shown = readings.iloc[now - SHOWN_BEFORE : now + LATER_SAMPLES[-1] + 1]
    times = nanoseconds(shown.index).tolist()
    return {"times": times, "gic": shown.tolist(), "now": SHOWN_BEFORE, "later": [*LATER_SAMPLES], "modes": modes}
