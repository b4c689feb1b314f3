"""The pooled scores of `gicast compare` and `gicast forecast` over many records."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from dash import ALL, Dash, Input, html

from dashboard import kit
from dashboard.figures.batches import skill_by_record
from dashboard.kit import Chart, Origin, Page, Table, View
from dashboard.kit.forms import disclosure, pressed, small_button
from dashboard.kit.labels import origin_badges
from dashboard.kit.scoring import ERRORS, SKILL
from engine.batches.pooling import failures, pooled, record_scores, shared_notes
from engine.batches.shelf import Batch, Batches
from engine.names import LOOK_AHEAD_LABEL
from engine.text import duration, when
from engine.workspace import Workspace

KEYS = ("batch", "horizon")
GROUPINGS = {"storm": "By storm", "monitor": "By monitor", "record": "Each record"}
MOST_NOTES = 3  # the table of records has them all
EXAMPLE = "gicast compare monitors/*.csv -o results --horizons 10s"


class Shown(NamedTuple):
    batch: Batch
    scores: pd.DataFrame
    failed: pd.DataFrame
    notes: list[str]


@lru_cache(maxsize=4)
def _read(workspace: Workspace, batch: Batch) -> Shown:
    """A batch changes whenever one of its records ends, so it is a safe key."""
    outcomes = Batches(workspace).outcomes(batch.id, batch.names)
    return Shown(batch, record_scores(outcomes), failures(outcomes), shared_notes(outcomes))


def _shown(view: View) -> Shown:
    batches = Batches(view.workspace)
    return _read(view.workspace, batches.get(view.get("batch") or next((each.id for each in batches.list()), "")))


def _horizon(view: View) -> tuple[list[float], float]:
    """The batch's horizons, and the chosen one: by default, the one that most records have."""
    horizons = _shown(view).scores["horizon_s"]
    return sorted(horizons.unique()), view.choice("horizon", sorted(horizons.unique()), horizons.mode()[0])


def _scores(view: View) -> pd.DataFrame:
    scores = _shown(view).scores
    return scores[scores["horizon_s"] == _horizon(view)[1]] if len(scores) else scores


def _origin(view: View) -> Origin:
    batch, scores, *_ = _shown(view)
    ahead = f", {duration(_horizon(view)[1])} ahead" if len(scores) else ""
    return Origin(
        f"Batch {batch.id}, {batch.protocol} protocol{ahead}",
        "; ".join(f"GIC {provenance}" for provenance in sorted(scores["provenance"].unique())),
        LOOK_AHEAD_LABEL if batch.protocol == "paper" else "",
    )


def _table(name: str, title: str, rows: Any, columns: list[dict[str, Any]], about: str | None = None) -> Table:
    return Table(f"batches-{name}", title, rows, columns, KEYS, about=about, origin=_origin, cache=False)


_, RMSE, MAE = ERRORS
MEAN_SKILL = kit.column("mean_skill", "Mean skill", ".3f")
WORST_SKILL = kit.column("worst_skill", "Worst skill", ".3f")
COVERAGE = kit.column("coverage", "In 80% band", ".0%", "coverage")
PROVENANCE = kit.column("provenance", "Data", minWidth=68)
NOTES = kit.column("notes", "Notes", tooltipField="notes", cellStyle={"lineHeight": "14.5px"}, flex=2, minWidth=80)
POOLED_COLUMNS = [
    kit.model_column(),
    *(column | {"minWidth": 47} for column in (SKILL, MEAN_SKILL, WORST_SKILL, RMSE, MAE, COVERAGE)),
    kit.column("records", "Records", ",d"),
    PROVENANCE,
]


def _name_column(field: str, width: int = 84) -> dict[str, Any]:
    return kit.column(field, field.capitalize(), filter=True, minWidth=width, flex=1.4)


POOLED = _table(
    "pooled",
    "All records",
    lambda view: pooled(_scores(view)),
    POOLED_COLUMNS,
    "Skill and the errors count every forecast once, so large currents weigh most. Mean skill counts each record once.",
)
GROUPED = {
    "storm": _table(
        "by-storm",
        "By storm",
        lambda view: pooled(_scores(view), "storm"),
        [_name_column("storm"), *POOLED_COLUMNS],
        "Records that overlap in time are one storm, named by the day on which the first starts.",
    ),
    "monitor": _table(
        "by-monitor",
        "By monitor",
        lambda view: pooled(_scores(view), "monitor"),
        [_name_column("monitor"), *POOLED_COLUMNS],
        "A monitor is a record's name without its date.",
    ),
    "record": _table(
        "records",
        "Each record",
        _scores,
        [_name_column("record", 120), kit.model_column(), SKILL, RMSE, MAE, COVERAGE, PROVENANCE, NOTES],
    ),
}
FAILED = _table(
    "failed",
    "Failed records",
    lambda view: _shown(view).failed,
    [_name_column("record", 200), kit.column("error", "Cause", flex=6, wrapText=True, autoHeight=True)],
    "Mend them and run the same command: it does only these again.",
)
SPREAD = Chart(
    "batches-skill",
    "Skill, record by record",
    lambda view: skill_by_record(_scores(view)),
    KEYS,
    about="Each dot is a record, and the bar is their mean. Left of zero, persistence does better.",
    series=_scores,
    origin=_origin,
    cache=False,
)
BREAKDOWN = kit.Region(
    "batches-breakdown",
    lambda view: GROUPED[view.choice("by", [*GROUPINGS])](view),
    ("by",),
    holds=[*GROUPED.values()],
)


def _label(batch: Batch) -> str:
    ahead = ", uses look-ahead" if batch.protocol == "paper" else ""
    return f"{Path(batch.output).name}: {batch.kind}, {len(batch.names):,} records{ahead} · {when(batch.created)}"


def _state(batch: Batch) -> list[Any]:
    if batch.active:
        return [kit.notice(f"This batch is still running ({batch.stage}). Reload the page for newer scores.")]
    resume = "This batch stopped before its end. Run the same command again, and it goes on from there."
    return [] if batch.state == "done" else [kit.notice(resume, "warning")]


def _button(action: str, batch: Batch) -> Any:
    return small_button(action, {"batches": action, "batch": batch.id}, f"{action} {_label(batch)}")


def _trash(view: View) -> Any:
    trashed = Batches(view.workspace).trashed()
    items = [html.Li([html.Span(_label(batch)), _button("Restore", batch)]) for batch in trashed]
    return disclosure(f"Trash ({len(trashed)})", html.Ul(items, className="trash")) if trashed else None


def _layout(view: View) -> Any:
    batches = Batches(view.workspace).list()
    if not batches:
        advice = ["Give a command many records, and their pooled scores appear here:", html.Br(), html.Code(EXAMPLE)]
        return [kit.empty("No batches yet", advice, sign="batches"), _trash(view)]
    batch, scores, failed, notes = _shown(view)
    controls = [kit.select("batch", "Batch", {each.id: _label(each) for each in batches}, batch.id, w=440)]
    results = []
    if len(scores):
        horizons, horizon = _horizon(view)
        controls.append(kit.select("horizon", "Horizon", {each: duration(each) for each in horizons}, horizon, w=110))
        grouping = kit.segmented("by", "Break down", GROUPINGS, view.choice("by", [*GROUPINGS]))
        results = [POOLED(view), SPREAD(view), kit.toolbar(grouping), BREAKDOWN(view)]
    actions = [_button(action, batch) for action in (("Cancel", "Delete") if batch.active else ("Delete",))]
    return [
        kit.toolbar(*controls, html.Div([*origin_badges(_origin(view)), *actions], className="buttons")),
        *_state(batch),
        *map(kit.notice, notes[:MOST_NOTES]),
        kit.stats(
            ("Records scored", f"{scores['record'].nunique():,} of {len(batch.names):,}"),
            ("Failed", f"{len(failed):,}"),
            ("Storms", f"{scores['storm'].nunique():,}"),
            ("Monitors", f"{scores['monitor'].nunique():,}"),
        ),
        *results,
        *([FAILED(view)] if len(failed) else []),
        _trash(view),
    ]


def _register(app: Dash) -> None:
    @app.callback(Input({"batches": ALL, "batch": ALL}, "n_clicks"), prevent_initial_call=True)
    def act(clicks: list) -> None:
        button, batches = pressed(), Batches(kit.current_workspace())
        action, batch_id = button["batches"], button["batch"]
        {"Cancel": batches.cancel, "Delete": batches.delete, "Restore": batches.restore}[action](batch_id)
        if action == "Delete":
            kit.notify("Moved to the trash, at the foot of the page. Its runs and its output folder are kept.")
        kit.navigate(kit.link("/batches", batch=None if action == "Delete" else batch_id))


PAGE = Page(
    path="/batches",
    title="Batches",
    about=["Many records in one table: each model's ", kit.term("skill"), " overall, by storm and by monitor."],
    layout=_layout,
    keys=("batch",),
    parts=[POOLED, SPREAD, BREAKDOWN, *GROUPED.values(), FAILED],
    register=_register,
)
