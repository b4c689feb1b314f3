"""What each kind of run computes."""

from engine.evaluation import backtest
from engine.forecasting import forecast, with_peaks
from engine.progress import Progress, part
from engine.result import Result
from engine.workspace import Run, Workspace


def compared(workspace: Workspace, run: Run, progress: Progress) -> Result:
    record = workspace.runs.record(run.id)
    result = backtest.backtest(record, run.settings, part(progress, 0, 0.97))
    return with_peaks(result, record, part(progress, 0.97, 1))


def forecasted(workspace: Workspace, run: Run, progress: Progress) -> Result:
    """The settings name the model after persistence, which is always among them."""
    return forecast(workspace.runs.record(run.id), run.settings.models[-1], progress)


def applied(workspace: Workspace, run: Run, progress: Progress) -> Result:
    record, weights = workspace.runs.record(run.id), workspace.runs.weights(run.source_run_id or "")
    result = backtest.apply(record, run.settings, weights, part(progress, 0, 0.9))
    return with_peaks(result, record, part(progress, 0.9, 1))
