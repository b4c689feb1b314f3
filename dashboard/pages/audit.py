"""How much of the paper protocol's gain is look-ahead."""

import math
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, html

from dashboard import kit
from dashboard.figures import audit as figures
from dashboard.figures.audit import SUBJECTS
from dashboard.kit import Chart, Page, Table, View
from dashboard.kit.scoring import BOUNDS, ERRORS, SKILL
from dashboard.kit.storm_job import StormJob
from engine import jobs
from engine.errors import GicastError
from engine.evaluation.plan import estimate_seconds
from engine.names import LOOK_AHEAD_LABEL, MODEL_LABELS
from engine.studies import audit
from engine.studies.audit import AUDITED_MODEL, Audit
from engine.text import duration, number
from engine.workspace import Job, Run

EXPLANATION = [
    "The paper decomposes the whole record, and only then splits it into training and test. A mode is found from "
    "envelopes that run through later peaks, so its value at any time already holds some of what came after. A "
    "network that is given those modes can read part of the answer from its input.",
    "This is easy to miss, because the networks are never trained on the test interval, and the scores are computed "
    "correctly. But a live forecaster has no later samples. The causal protocol decomposes only what had arrived at "
    "each issue time, so its skill is the one to expect in operation.",
    "The random walk is the control. Nothing can forecast it better than persistence, so skill on it, beyond chance, "
    "is look-ahead.",
]
MODES = {mode: f"IMF {mode}" for mode in range(1, audit.MODES_SHOWN + 1)}
DEFAULT_MODE = 3
PICTURE_JOB = StormJob("revisions", "Drawing how a mode changes", "The picture could not be made")


def _runs(view: View) -> Audit:
    return audit.audit_runs(view.workspace, view.storm)


def _scores(view: View) -> pd.DataFrame:
    runs = _runs(view)
    if not all(run and run.state == "done" for run in runs.values()):
        raise GicastError("This storm's audit is not finished.")
    name = " ".join(run.id for run in runs.values() if run)
    return kit.cached(f"audit {name}", view.only(()), lambda view: audit.audit_scores(view.workspace, runs))


def _score_rows(view: View) -> pd.DataFrame:
    scores = _scores(view)
    return scores.assign(subject=scores["subject"].map(SUBJECTS))


def _revisions(view: View) -> tuple[dict[str, Any], int]:
    job = PICTURE_JOB.latest(view)
    if not job or not isinstance(job.result, dict):
        raise GicastError("The picture is not ready. Open the Look-ahead audit page to make it.")
    return job.result, view.choice("imf", [*MODES], DEFAULT_MODE) - 1


def _origin(view: View) -> kit.Origin:
    origin = kit.origin_of(view)
    subject = f"{origin.subject}, and a simulated random walk · {MODEL_LABELS[AUDITED_MODEL]}, one sample ahead"
    return origin._replace(subject=subject, look_ahead=LOOK_AHEAD_LABEL)


SKILLS = Chart(
    "audit-skill",
    "Skill with and without look-ahead",
    lambda view: figures.skills(_scores(view), AUDITED_MODEL),
    about=["The whiskers are 95% intervals, by ", kit.term("bootstrap", "block bootstrap"), "."],
    series=_score_rows,
    origin=_origin,
    cache=False,
)
SCORES = Table(
    "audit-scores",
    "Scores of the four runs",
    _score_rows,
    [
        kit.column("subject", "Record", flex=1.3),
        kit.column("protocol", "Protocol", minWidth=58),
        kit.model_column(),
        SKILL,
        BOUNDS,
        *ERRORS,
    ],
    origin=_origin,
    cache=False,
)
PICTURE = Chart(
    "audit-revisions",
    "A mode changes as later samples arrive",
    lambda view: figures.changing_mode(*_revisions(view)),
    ("imf",),
    about="The readings around the peak current, decomposed five times. Left of t they are the same each time, and yet "
    "the mode is not. The paper protocol gives a network the version that has seen everything.",
    series=lambda view: figures.revised_mode(*_revisions(view)),
    origin=lambda view: kit.origin_of(view)._replace(look_ahead="Uses look-ahead: every curve but the one known at t"),
)


def _verdict(view: View) -> list[Any]:
    scores = _scores(view)
    rows = scores[scores["model"] == AUDITED_MODEL].set_index(["subject", "protocol"])

    def readout(subject: str, protocol: str) -> tuple[Any, ...]:
        row = rows.loc[subject, protocol]
        bounds = f"95%: {number(row['low'], '.3f')} to {number(row['high'], '.3f')}"
        return f"{SUBJECTS[subject]}, {protocol} skill", number(row["skill"], ".3f"), bounds

    share = audit.look_ahead_share(rows["skill"]["storm", "paper"], rows["skill"]["storm", "causal"])
    meaning = "the paper protocol gains nothing here" if math.isnan(share) else "1 − causal skill / paper skill"
    caveat = (
        "The protocols also differ in what the network predicts and how its inputs are scaled, so the share is an "
        "estimate. The random walk shows what look-ahead gives by itself."
    )
    readouts = [readout(*key) for key in rows.index]
    return [kit.stats(("Gain that was look-ahead", number(share, ".0%"), meaning), *readouts), kit.notice(caveat)]


def _run_line(subject: str, protocol: str, run: Run | None) -> Any:
    name = f"{SUBJECTS[subject]}, {protocol}"
    if not run:
        return html.Li([html.Span(name), html.Span("Not run yet", className="muted")])
    page = "/comparison" if run.state == "done" else "/runs"
    state = f"{run.stage} ({run.share:.0%})" if run.state == "running" else run.error or run.stage
    return html.Li(
        [html.A(name, href=kit.link(page, storm=run.storm_id, run=run.id)), html.Span(state, className="muted")]
    )


def _runs_card(view: View, runs: Audit) -> Any:
    sizes = {"storm": view.storm.channels["gic"].count, "walk": audit.WALK_STEPS}
    missing, actions = [*audit.still_to_run(runs)], []
    if missing:
        seconds = sum(estimate_seconds(sizes[subject], audit.audit_settings(protocol)) for subject, protocol in missing)
        estimate = f"About {duration(60 * math.ceil(seconds / 60))}. It goes on if you close this tab."
        actions = [dmc.Button("Run the audit", id="audit-start"), html.Span(estimate, className="muted")]
    if any(run and run.active for run in runs.values()):
        actions.append(dmc.Button("Cancel", id="audit-cancel", variant="default"))
    lines = html.Ul([_run_line(*key, run) for key, run in runs.items()], className="pairs")
    about = f"{MODEL_LABELS[AUDITED_MODEL]} with the default settings, one sample ahead."
    return kit.card("The four runs", lines, html.Div(actions, className="buttons"), about=about)


def _picture(view: View, job: Job) -> list[Any]:
    if job.state != "done":
        return [PICTURE_JOB.stand_in(job)]
    return [kit.toolbar(kit.segmented("imf", "Mode", MODES, _revisions(view)[1] + 1)), PICTURE(view)]


def _layout(view: View) -> Any:
    if "gic" not in view.storm.channels:
        return kit.no_current(view)
    runs, job = _runs(view), PICTURE_JOB.latest(view) or PICTURE_JOB.submit(view)
    why = kit.card("What look-ahead is", html.Div([*map(html.P, EXPLANATION)], className="prose"))
    if all(run and run.state == "done" for run in runs.values()):
        content = [
            *_verdict(view),
            kit.columns(SKILLS(view), why),
            *_picture(view, job),
            SCORES(view),
            _runs_card(view, runs),
        ]
    else:
        content = [kit.columns(why, _runs_card(view, runs)), *_picture(view, job)]
    return kit.Unfinished(content) if any(task and task.active for task in (job, *runs.values())) else content


def _register(app: Dash) -> None:
    def cancel(view: View) -> None:
        for run in filter(None, _runs(view).values()):
            jobs.cancel(view.workspace, run.id)

    kit.on_click(app, "audit-start", lambda view: audit.start_audit(view.workspace, view.storm))
    kit.on_click(app, "audit-cancel", cancel)
    PICTURE_JOB.register(app)


PAGE = Page(
    path="/audit",
    title="Look-ahead audit",
    about=[
        "One model under the ",
        kit.term("paper"),
        " and the ",
        kit.term("causal"),
        " protocol, on this storm and on a random walk.",
    ],
    needs="storm",
    layout=_layout,
    parts=[SKILLS, SCORES, PICTURE],
    register=_register,
)
