"""Sortable tables."""

from collections.abc import Sequence
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash.development.base_component import Component

from dashboard.figures.style import MODEL_COLOURS
from dashboard.kit.terms import TERMS
from engine.names import MODEL_LABELS


def column(field: str, heading: str, form: str = "", term: str = "", **options: Any) -> dict[str, Any]:
    """A column of text; or of numbers, in a d3 `form` such as `.3f` or `.0%`. `term` explains the heading."""
    definition: dict[str, Any] = {"field": field, "headerName": heading}
    if form:
        formatter = {"function": f"params.value == null ? '–' : d3.format('{form}')(params.value)"}
        definition |= {"type": "rightAligned", "valueFormatter": formatter}
    if term:
        definition["headerTooltip"] = TERMS[term]
    return definition | options


def model_column(field: str = "model") -> dict[str, Any]:
    """A column of models' names, shown by label and colour."""
    models = {name: [label, MODEL_COLOURS[name]] for name, label in MODEL_LABELS.items()}
    return column(field, "Model", cellRenderer="Model", cellRendererParams={"models": models}, minWidth=122, flex=2.6)


def grid_rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Each has its place as an id, so that new values go into the cells that are there and no row is built again."""
    return frame.astype(object).where(frame.notna(), None).assign(row_id=range(len(frame))).to_dict("records")


def grid(id: str | dict, frame: pd.DataFrame, columns: Sequence[dict[str, Any]], **props: Any) -> Component:
    """A table as tall as its rows, in pages if there are many. Keywords go to AgGrid."""
    options = {"domLayout": "autoHeight", "animateRows": False, "enableCellTextSelection": True}
    options |= {"tooltipShowDelay": 200, "suppressFieldDotNotation": True, "suppressMovableColumns": True}
    options |= {"rowHeight": 30, "headerHeight": 32, "localeText": {"noRowsToShow": "Nothing to show"}}
    if len(frame) > 25:
        options |= {"pagination": True, "paginationPageSize": 25, "paginationPageSizeSelector": False}
    return dag.AgGrid(
        id=id,
        rowData=grid_rows(frame),
        getRowId="'row' + params.data.row_id",
        columnDefs=list(columns),
        defaultColDef={"flex": 1, "minWidth": 52, "wrapHeaderText": True, "cellDataType": False},
        dashGridOptions=options | props.pop("dashGridOptions", {}),
        className="grid",
        style={"height": None},
        **props,
    )
