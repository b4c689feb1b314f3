"""Finished runs of any size with no training, for testing and timing the pages that draw them.

The "forecasts" peek at the truth and add noise, so that each model has a skill of its own. They mean nothing.
"""

import numpy as np
import pandas as pd

from engine.evaluation.plan import plan
from engine.evaluation.truth import with_truth
from engine.forecasting import with_peaks
from engine.names import MODEL_LABELS, mode_names
from engine.result import Result


def _modes(readings, count):
    """Differences of ever longer means, which sum to the readings as real modes do."""
    means = [readings.rolling(2**number, min_periods=1).mean() for number in range(count)]
    return dict(zip(mode_names(count), [*(means[n] - means[n + 1] for n in range(count - 1)), means[-1]], strict=True))


def made_up_result(record, settings, mode_count=5):
    planned, random = plan(record, settings), np.random.default_rng(settings.seed)
    issued = planned.readings[planned.test_start : planned.test_end].index

    def guessed(series, horizon_s, model):
        rows = with_truth(pd.DataFrame({"quantity": "gic", "issued": issued, "horizon_s": horizon_s}), series)
        insight = list(MODEL_LABELS).index(model) / (7 if settings.protocol == "paper" else 14)
        change = (rows["observed"] - rows["persistence"]).fillna(0)
        forecast = rows["persistence"] + insight * (change + random.normal(0, change.std() / 2, len(rows)))
        reach = np.nan if settings.protocol == "paper" else 1.1 * (forecast - rows["observed"]).std()
        bounds = {"lower": forecast - reach, "upper": forecast + reach}
        return rows.assign(model=model, protocol=settings.protocol, forecast=forecast, **bounds)

    forecasts = [guessed(planned.readings, h, model) for model in settings.models for h in planned.horizons_s]
    modes = [
        guessed(series, horizon_s, model).assign(mode=mode).drop(columns=["quantity", "protocol", "lower", "upper"])
        for model in settings.models
        if model.startswith("ceemdan")
        for mode, series in _modes(planned.readings[issued[0] :], mode_count).items()
        for horizon_s in planned.horizons_s
    ]
    by_mode = pd.concat(modes).astype({"model": "category", "mode": "category"}) if modes else pd.DataFrame()
    return Result(pd.concat(forecasts, ignore_index=True), planned.test_start, planned.test_end, by_mode)


def made_up_run(workspace, storm, settings, mode_count=5, **options):
    run = workspace.runs.create("compare", storm, settings, **options)
    record = workspace.storms.record(storm.id)
    return workspace.runs.save(run.id, with_peaks(made_up_result(record, settings, mode_count), record))
