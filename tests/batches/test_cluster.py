"""The same results on a real Dask cluster as on this machine."""

import socket
import subprocess
import time

import pytest
from distributed import Client

from engine.batches import cluster as joining
from engine.errors import GicastError
from tests.batches.commands import assert_same_tables, run, two_storms_at_two_monitors, write_record
from tests.batches.dask_processes import dask_cluster
from tests.serving import GICAST, wait_for

HYBRID = "--models", "autoregression,ceemdan-lstm", "--epochs", "1", "--folds", "1", "--window", "4", "--units", "4"


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def assert_a_cancelled_step_frees_its_worker(client):
    def busy():
        return any(client.run(lambda dask_worker: dask_worker.state.executing_count).values())

    def endless(progress):
        while True:
            progress("Thinking", 0)
            time.sleep(0.05)

    def cancel_once_begun(stage, share):
        if busy():
            raise GicastError("Cancelled")

    with pytest.raises(GicastError, match="Cancelled"):
        joining.Cluster(client)([endless], cancel_once_begun)
    wait_for(lambda: not busy(), "the step to end")


def test_results_equal_the_local_ones_also_when_a_worker_is_killed(tmp_path):
    records = two_storms_at_two_monitors(tmp_path)
    local, remote = tmp_path / "local", tmp_path / "remote"
    run("forecast", *records, "-o", local / "forecast")
    run("compare", *records, "-o", local / "compare", *HYBRID)

    with dask_cluster(tmp_path / "dask") as (address, processes), Client(address) as client:
        run("forecast", *records, "-o", remote / "forecast", "--scheduler", address)
        assert sum(tasks_done(client).values()) == 4

        # A lone record leaves a core idle, so its two grid candidates go out as tasks beside its three models and
        # the forecast of its peaks.
        run("compare", records[0], "-o", tmp_path / "lone", *HYBRID, "--scheduler", address)
        assert sum(tasks_done(client).values()) == 4 + 3 + 2 + 1
        assert_same_tables(tmp_path / "lone", local / "compare" / records[0].stem)

        assert_a_cancelled_step_frees_its_worker(client)

        command = [*GICAST, "compare", *records, "-o", remote / "compare", *HYBRID, "--scheduler", address]
        with subprocess.Popen(command) as batch:
            # The workers have work queued at this point, so the one that dies takes tasks with it.
            wait_for(lambda: all(len(tasks) > 0 for tasks in client.processing().values()), "busy workers")
            processes["worker0"].kill()
        assert batch.returncode == 0
        assert len(client.nthreads()) == 1

    assert_same_tables(local, remote)
    assert not list(tmp_path.glob("dask/*/home"))


def test_a_scheduler_that_is_not_there_gets_one_plain_line(tmp_path):
    record = write_record(tmp_path / "storm.csv", 0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = subprocess.run(
            [*GICAST, "forecast", record, "-o", tmp_path / "out", "--scheduler", address],
            capture_output=True,
            text=True,
        )
    assert done.returncode == 1
    assert done.stderr.startswith("No Dask scheduler answers")
    assert len(done.stderr.splitlines()) == 1


def test_a_scheduler_without_workers_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(joining, "PATIENCE_S", 5)
    with dask_cluster(tmp_path, workers=0) as (address, _), pytest.raises(GicastError, match="no workers"):
        joining.connected(address).__enter__()
