"""The models side by side, scored over any window."""

from dataclasses import replace
from typing import Any

from dash import html

from dashboard import kit, report, scores
from dashboard.figures import forecasts
from dashboard.figures import scores as figures
from dashboard.kit import WINDOW, Chart, Page, Region, Table, View
from dashboard.kit.scoring import BOUNDS, ERRORS, SKILL, horizon_control, horizon_of, scored_window_controls
from dashboard.scores import KEYS
from engine.names import LOOK_AHEAD_LABEL
from engine.studies.published import CITATION, published_scores
from engine.text import duration, span


def _one_run(view: View) -> kit.Origin:
    origin = kit.origin_of(view)
    return origin._replace(subject=f"{origin.subject} · {duration(horizon_of(view))} ahead")


def _both_runs(view: View) -> kit.Origin:
    origin, other = _one_run(view), scores.sides(view).get("B")
    if not other:
        return origin
    protocol = other.settings.protocol
    subject = f"A: {origin.subject} · B: run {other.id}, {protocol} protocol, GIC {other.provenance}"
    return origin._replace(subject=subject, look_ahead=LOOK_AHEAD_LABEL if protocol == "paper" else origin.look_ahead)


def _shows_errors(view: View) -> bool:
    return view.get("errors") == "on"


WINDOW_BAR = Region("comparison-window", scored_window_controls, WINDOW, "toolbar")
OVERLAY = Chart(
    "comparison-overlay",
    "Forecasts and readings",
    lambda view: forecasts.overlay(scores.series(view), view.window, scores.series(view, "B"), _shows_errors(view)),
    (*KEYS, "errors"),
    about="Drag over any window to score it, and double-click to go back. Click a name to hide its line.",
    series=scores.forecast_rows,
    origin=_both_runs,
)
SCORES = Table(
    "comparison-scores",
    "Scores in this window",
    scores.scores,
    [
        kit.model_column(),
        SKILL,
        BOUNDS,
        *ERRORS,
        kit.column("lag_s", "Lag (s)", ".2f", "lag", minWidth=46),
        kit.column("coverage", "Coverage", ".1%", "coverage", minWidth=60),
        kit.column("n", "Forecasts", ",d", minWidth=62),
    ],
    KEYS,
    origin=_both_runs,
)
PANELS = Chart(
    "comparison-panels",
    "Each model against the readings",
    lambda view: forecasts.panels(scores.series(view), scores.own_scores(view), view.window),
    KEYS,
    about=[
        "The coloured line is the forecast. A causal run has its ",
        kit.term("interval", "80% interval"),
        " as a band.",
    ],
    series=lambda view: scores.forecast_rows(view.only((*WINDOW, "horizon"))),
    origin=_one_run,
)
RANGES = Chart(
    "comparison-skill",
    "Skill, with its 95% interval",
    lambda view: figures.skill_ranges(scores.scores(view)),
    KEYS,
    about=[
        "By ",
        kit.term("bootstrap", "block bootstrap"),
        ". An interval across zero may be no better than persistence.",
    ],
    series=scores.scores,
    origin=_both_runs,
)
HORIZONS = Chart(
    "comparison-horizons",
    "Skill against horizon",
    lambda view: figures.skill_by_horizon(scores.at_every_horizon(view)),
    WINDOW,
    about="At every horizon of the run.",
    series=scores.at_every_horizon,
)
DIFFERENCES = Table(
    "comparison-differences",
    "Do two models really differ?",
    scores.differences,
    [
        kit.model_column(),
        kit.model_column("other") | {"headerName": "Against"},
        kit.column("difference", "Skill gained", "+.3f"),
        BOUNDS,
        kit.column("verdict", "Verdict", type="rightAligned", flex=1.4),
    ],
    KEYS,
    about="Both are resampled on the same blocks, so they can differ although their own intervals overlap. "
    "Among many pairs, one in twenty will seem to differ by chance.",
    origin=_one_run,
)
ERROR_SHARES = Chart(
    "comparison-errors",
    "Error distributions",
    lambda view: figures.error_distributions(scores.series(view), view.window),
    KEYS,
    about="On a logarithmic scale, so that the rare large errors show.",
    origin=_one_run,
)
LAGS = Chart(
    "comparison-lag",
    "Lag behind the current",
    lambda view: figures.lags(scores.own_scores(view)),
    KEYS,
    about="The delay of the current that matches the forecast best. Persistence lags by the whole horizon.",
    series=scores.own_scores,
    origin=_one_run,
)
RELIABILITY = Chart(
    "comparison-reliability",
    "Reliability of the 80% intervals",
    lambda view: figures.reliability_diagram(scores.interval_reliability(view)),
    KEYS,
    about="A reliable interval holds 80% of the readings however active the last ten minutes were.",
    series=scores.interval_reliability,
    origin=_one_run,
)
PUBLISHED = Table(
    "comparison-published",
    "As published, not computed by gicast",
    lambda view: published_scores(),
    [
        kit.model_column(),
        kit.column("window", "Window (UTC)", flex=2),
        kit.column("r2", "R²", ".3f"),
        kit.column("rmse", "RMSE (A)", ".2f"),
        kit.column("mae", "MAE (A)", ".2f"),
    ],
    about="The Ling'ao record is confidential, and the paper gives no score for persistence, so these cannot be set "
    "against the scores above. The first three rows follow from the differences that the paper states.",
    origin=lambda view: kit.Origin("Ling'ao, 1 s ahead", f"published in {CITATION}", LOOK_AHEAD_LABEL),
)

TABS = {
    "models": ("Each model", lambda view: PANELS(view)),
    "skill": ("Skill", lambda view: [kit.columns(RANGES(view), HORIZONS(view)), DIFFERENCES(view)]),
    "errors": ("Errors and lag", lambda view: kit.columns(ERROR_SHARES(view), LAGS(view))),
    "intervals": ("Intervals", lambda view: RELIABILITY(view)),
    "published": ("Published table", lambda view: PUBLISHED(view)),
}
IN_TABS: list[Chart | Table] = [PANELS, RANGES, HORIZONS, DIFFERENCES, ERROR_SHARES, LAGS, RELIABILITY, PUBLISHED]
DETAIL = Region(
    "comparison-detail", lambda view: TABS[view.choice("show", [*TABS])][1](view), ("show",), "region tabbed", IN_TABS
)


def _beside_control(view: View) -> Any:
    others = [run for run in view.workspace.runs.list(view.run.storm_id) if run.state == "done" and run != view.run]
    hint = "Choose a second run" if others else "This storm has no other run"
    options, chosen = {run.id: kit.run_label(run) for run in others}, view.get("beside") or None
    return kit.select(
        "beside", "Beside run", options, chosen, placeholder=hint, clearable=True, disabled=not others, w=250
    )


def _cautions(view: View) -> list[Any]:
    run, other, sentences = view.run, scores.beside(view), [*view.run.notes]
    if other and "B" not in scores.sides(view):
        sentences.append(f"Run B has no forecasts {duration(horizon_of(view))} ahead. Choose another horizon.")
    elif other and other.test_start and other.test_end:
        if (other.test_start, other.test_end) != (run.test_start, run.test_end):
            tested = span(other.test_start, other.test_end)
            sentences.append(
                f"Run B has another test interval, {tested}. Compare the runs in a window that both cover."
            )
        if other.input_hash != run.input_hash:
            sentences.append("The two runs were not made on the same record.")
    return [kit.notice(sentence, "warning") for sentence in sentences]


def _layout(view: View) -> list[Any]:
    table = SCORES
    if "B" in scores.sides(view):
        run = {"function": "params.value + ', ' + params.data.protocol"}
        model, *numbers = SCORES.columns
        table = replace(SCORES, columns=[model, kit.column("side", "Run", valueFormatter=run, minWidth=44), *numbers])
    download = kit.link_button("Download the report", f"report/{view.run.id}.html", download="")
    errors = kit.switch("errors", "Overlay the errors", _shows_errors(view))
    tabs = {name: title for name, (title, _) in TABS.items()}
    return [
        kit.toolbar(horizon_control(view), _beside_control(view), errors, html.Div(download, className="at-end")),
        WINDOW_BAR(view),
        *_cautions(view),
        OVERLAY(view),
        table(view),
        kit.tabs("show", "More on this window", tabs, view.choice("show", [*TABS])),
        DETAIL(view),
    ]


PAGE = Page(
    path="/comparison",
    title="Comparison",
    about=["Each model's forecasts and its ", kit.term("skill"), " over ", kit.term("persistence"), "."],
    needs="run",
    layout=_layout,
    parts=[WINDOW_BAR, OVERLAY, SCORES, DETAIL, *IN_TABS],
    keys=("horizon", "beside"),
    origin=_both_runs,
    register=report.register,
)
