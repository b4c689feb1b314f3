"""Work on a storm that a page asks the worker for, once for each content that the storm has had."""

from dataclasses import dataclass

import dash_mantine_components as dmc
from dash import Dash
from dash.development.base_component import Component

from dashboard.kit.components import empty, waiting
from dashboard.kit.controls import on_click
from dashboard.kit.view import View
from engine import jobs
from engine.workspace import Job


@dataclass(frozen=True)
class StormJob:
    kind: str
    working: str
    failed: str
    """The titles that stand in for the result."""

    def latest(self, view: View) -> Job | None:
        return jobs.latest(view.workspace, self.kind, storm_id=view.storm.id, fingerprint=view.storm.fingerprint)

    def submit(self, view: View) -> Job:
        return jobs.submit(view.workspace, self.kind, storm_id=view.storm.id, fingerprint=view.storm.fingerprint)

    def stand_in(self, job: Job) -> Component:
        """The job's progress, or why it ended and a button to try again."""
        if job.state in ("failed", "cancelled"):
            again = dmc.Button("Try again", id=f"{self.kind}-again", variant="default")
            return empty(self.failed, job.error or job.stage, again, sign="warning")
        return waiting(self.working, job.stage, job.share)

    def register(self, app: Dash) -> None:
        on_click(app, f"{self.kind}-again", self.submit)
