"""Writes the sample workspace of the current format, from a random walk: `python -m tests.ops.formats.write`.

Run it once for each new format. The samples of released formats are never written again.
"""

import shutil
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from engine.batches.running import run_batch
from engine.batches.work import Forecasting, Source
from engine.corrections import Correction
from engine.jobs import execute_run
from engine.progress import silent
from engine.readers import read_record
from engine.settings import RunSettings
from engine.workspace import Workspace
from engine.workspace.models import FORMAT
from engine.writing import write_csv
from tests.ops.samples import walk

home = Path(__file__).parent / str(FORMAT)
home.mkdir()
workspace = Workspace.open(home)
with workspace.staging() as folder:
    write_csv(walk().to_frame().head(3), folder / "walk.csv")
    storm = workspace.storms.add(walk(), "A random walk", [folder / "walk.csv"])
workspace.storms.add_channels(storm.id, walk(1, length=20, channel="x"))
workspace.storms.set_alert_level(storm.id, 15)
storm = workspace.storms.edit_corrections(storm.id, lambda *_: [Correction(kind="offset", amount=2)])
settings = RunSettings(models=("autoregression",), horizons_s=(10,), split=0.9)
execute_run(workspace, workspace.runs.create("compare", storm, settings).id)
workspace.storms.delete(workspace.storms.add(walk(2, length=20), "Deleted").id)
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    sources = [Source("north_2020-01-01", partial(walk, 3)), Source("south", partial(read_record, [Path("south.csv")]))]
    run_batch(
        workspace, Forecasting(RunSettings(models=("persistence",)), Path("forecasts")), sources, None, False, silent
    )
shutil.rmtree(home / "locks")
