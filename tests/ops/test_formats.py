"""Workspaces that earlier releases wrote must open for ever. `formats/write.py` says what each holds."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from engine.batches.pooling import failures, pooled, record_scores
from engine.batches.shelf import Batches
from engine.workspace import Workspace, upkeep
from engine.workspace.models import FORMAT
from tests.ops.samples import walk


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_workspace_of_each_format_opens(version, home):
    workspace = Workspace.open(shutil.copytree(Path(__file__).parent / "formats" / str(version), home))
    assert upkeep.faults(workspace) == []

    (storm,) = workspace.storms.list()
    assert (storm.name, storm.alert_level_a, [*storm.channels]) == ("A random walk", 15, ["gic", "x"])
    ((name, original),) = workspace.storms.originals(storm.id)
    first_reading = float(original.read_text().splitlines()[1].split(",")[1])
    record = workspace.storms.record(storm.id)
    assert (name, record.gic.readings.iloc[0]) == ("walk.csv", first_reading - 2)

    (run,) = workspace.runs.list()
    assert workspace.runs.record(run.id).fingerprint == run.input_hash == record.fingerprint
    persistence = workspace.runs.forecasts(run.id, "persistence", 10)
    np.testing.assert_allclose(persistence["forecast"], record.gic.readings[persistence["issued"]], rtol=1e-6)
    assert [*workspace.runs.metrics(run.id)["model"]] == ["persistence", "autoregression"]
    assert workspace.runs.weights(run.id)["autoregression"]

    (deleted,) = workspace.storms.trashed()
    assert len(workspace.storms.record(workspace.storms.restore(deleted.id).id).gic.readings) == 20

    (batch,) = Batches(workspace).list()
    outcomes = Batches(workspace).outcomes(batch.id, batch.names)
    assert (batch.state, [*failures(outcomes)["record"]]) == ("done", ["south"])
    scores = pooled(record_scores(outcomes), "monitor").query("horizon_s == 10")
    errors = walk(3).gic.readings.iloc[::10].diff()
    assert (scores["monitor"].item(), scores["mae"].item()) == ("north", pytest.approx(errors.abs().mean()))
