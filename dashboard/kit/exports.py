"""CSV downloads. Figures are exported in the browser, by assets/exports.js."""

from collections.abc import Iterable

import flask
import pandas as pd

from dashboard.kit.labels import Origin
from dashboard.kit.page import Page
from dashboard.kit.parts import Region
from dashboard.kit.view import View, current_workspace
from engine.result import with_origin
from engine.writing import csv_chunks


def _send_csv(frame: pd.DataFrame, origin: Origin, name: str) -> flask.Response:
    if origin.provenance:
        frame = with_origin(frame, "paper" if origin.look_ahead else "causal", origin.provenance)
    response = flask.Response(csv_chunks(frame), mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"gicast-{name}.csv")
    return response


def register_exports(server: flask.Flask, pages: Iterable[Page]) -> None:
    parts = {part.id: (page, part) for page in pages for part in page.parts if not isinstance(part, Region)}

    @server.get("/export/<name>.csv")
    def export_csv(name: str) -> flask.Response:
        page, part = parts.get(name) or flask.abort(404)
        view = page.seen(page.completed(View(current_workspace(), flask.request.args.to_dict())))
        frame = part.frame(view)
        if "start" in part.keys and any(view.window) and not _has_times(frame):
            frame = frame.assign(window_start=view.window.start, window_end=view.window.end)
        return _send_csv(frame, part.origin(view), name)


def _has_times(frame: pd.DataFrame) -> bool:
    return not frame.head(0).reset_index().select_dtypes("datetimetz").columns.empty
