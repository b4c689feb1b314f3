"""A command's work stops although it never reaches its next step: in each test that work is frozen."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import pandas as pd
import psutil
import pytest

from engine.batches.shelf import Batches
from engine.errors import GicastError
from engine.workspace import Workspace
from tests.batches.commands import BASELINES, run, write_record
from tests.serving import GICAST, PATIENCE_S, is_gone, wait_for

# Like a compiled kernel, it heeds no signal and reports no progress. Only the record called "stuck" meets it.
FROZEN_BACKTEST = """
import pathlib, signal, time
from engine.evaluation import backtest

def frozen(record, *arguments, real=backtest.backtest):
    if record.name == "stuck":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        pathlib.Path("frozen").touch()
        time.sleep(3600)
    return real(record, *arguments)

backtest.backtest = frozen
"""


@contextmanager
def frozen_comparison(folder, *names):
    (folder / "sitecustomize.py").write_text(FROZEN_BACKTEST)
    records = [write_record(folder / f"{name}.csv", seed) for seed, name in enumerate(names)]
    command = [*GICAST, "compare", *records, "-o", "out", *BASELINES]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    with psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for((folder / "frozen").exists, "the work to freeze")
            children = process.children()
            yield process
            assert all(map(is_gone, children))
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def test_a_run_is_cancelled_from_elsewhere(tmp_path):
    runs = Workspace.open().runs
    with frozen_comparison(tmp_path, "stuck") as process:
        runs.cancel(runs.list()[0].id)
        assert process.communicate(timeout=PATIENCE_S)[1] == "The run was cancelled.\n"
    assert (process.returncode, runs.list()[0].state) == (1, "cancelled")


@pytest.mark.parametrize("names", [["stuck"], ["stuck", "next"]])
def test_ctrl_c_cancels(tmp_path, names):
    with frozen_comparison(tmp_path, *names) as process:
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE_S)[1] == ""
    assert (process.returncode, [each.state for each in Workspace.open().runs.list()]) == (130, ["cancelled"])


@pytest.mark.parametrize("cause", ["cancelled", "memory ran out"])
def test_a_batch_goes_on_past_a_run_that_is_cancelled_or_killed(tmp_path, cause):
    runs = Workspace.open().runs
    with frozen_comparison(tmp_path, "stuck", "next") as process:
        runs.cancel(runs.list()[0].id) if cause == "cancelled" else process.children()[0].kill()
        assert cause in process.communicate(timeout=PATIENCE_S)[1]
    assert set(pd.read_csv(tmp_path / "out" / "records.csv").record) == {"next"}


def test_what_a_killed_batch_wrote_does_not_pass_for_a_later_result(tmp_path):
    with frozen_comparison(tmp_path, "first", "stuck") as process:
        with pytest.raises(GicastError, match="Another comparison is already running"):
            run("compare", tmp_path / "first.csv", "-o", tmp_path / "out", *BASELINES)
        assert (tmp_path / "out" / "first" / "metrics.csv").exists()
        [child] = process.children()
        process.kill()
        wait_for(lambda: is_gone(child), "the orphan to end")
    run("compare", tmp_path / "stuck.csv", "-o", tmp_path / "out", *BASELINES)
    assert not list(tmp_path.glob("out/first/*.csv"))


def test_deleting_a_batch_stops_it_and_restoring_brings_back_what_was_done(tmp_path):
    batches = Batches(Workspace.open())
    with frozen_comparison(tmp_path, "first", "stuck") as process:
        [batch] = batches.list()
        assert "The batch is in the trash" in run("delete", batch.id)
        assert process.communicate(timeout=PATIENCE_S)[1] == "The batch was cancelled.\n"
    assert batches.ids() == []
    assert batch.id in run("list", "--trash")
    run("restore", batch.id)
    assert [outcome.name for outcome in batches.outcomes(batch.id, batch.names)] == ["first"]
