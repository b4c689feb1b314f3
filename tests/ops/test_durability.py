"""Real servers, real kills."""

import os
import resource
import shutil
import socket
import subprocess
import sysconfig
from pathlib import Path

import pytest
import requests

from engine import jobs
from engine.settings import RunSettings
from engine.workspace import upkeep
from tests.ops.samples import QUICK, finished_run, walk
from tests.serving import GICAST, PATIENCE_S, Server, is_gone, wait_for

# Each takes many minutes in the stage that it is named after.
DECOMPOSING = RunSettings(models=("ceemdan-lstm",), decomposer="pyemd", trials=1000)
TRAINING = RunSettings(models=("lstm",), epochs=200, folds=10, grid={"units": range(100, 164), "learning_rate": [1e-5]})


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    # Under a limit on file size, Python could leave a cut-off bytecode file behind.
    with Server(tmp_path_factory.mktemp("durable") / "home", PYTHONDONTWRITEBYTECODE="1") as server:
        server.finished_run = finished_run(server.workspace, walk(length=3000))
        yield server


@pytest.fixture
def server(running):
    """After each test, all that was finished still opens, and the server still answers."""
    yield running
    for task in jobs.active(running.workspace):
        jobs.cancel(running.workspace, task.id)
    wait_for(lambda: not running.running("engine.jobs.child"), "the end of cancelled work")
    assert upkeep.faults(running.workspace) == []
    assert requests.get(f"{running.url}/export/comparison-scores.csv?run={running.finished_run.id}").ok


def submit(server, settings):
    return jobs.submit_run(server.workspace, server.finished_run.storm_id, settings).id


def at_stage(server, run_id, word):
    """Wait until the run has come that far, and return its process."""

    def there():
        run = server.workspace.runs.get(run_id)
        assert run.active, run.error
        return run.state == "running" and word in run.stage.lower()

    wait_for(there, f"the stage {word!r}")
    (process,) = wait_for(lambda: server.running(run_id))
    return process


def test_a_training_yields_to_short_work_and_a_kill_marks_it_failed(server):
    run_id = submit(server, TRAINING)
    process = at_stage(server, run_id, "grid search")
    assert process.nice() > os.nice(0) or os.nice(0) == 19
    process.suspend()
    assert server.finished(submit(server, QUICK)).state == "done"
    assert server.health()["running"] == 1
    process.kill()
    run = server.finished(run_id)
    assert run.state == "failed"
    assert "killed" in run.error
    wait_for(lambda: f"{run_id}: failed. {run.error}" in server.log, "the cause in the log")


def test_a_killed_worker_comes_back_and_takes_up_its_run(server):
    run_id = submit(server, DECOMPOSING)
    process = at_stage(server, run_id, "pyemd")
    (worker,) = server.running("engine.jobs.worker")
    worker.kill()
    wait_for(lambda: is_gone(process), "the orphan to end")
    wait_for(lambda: server.workspace.runs.get(run_id).attempts == 2, "the second attempt")
    assert server.health()["worker"] == "alive"


def test_cancel_ends_the_process_even_if_it_never_reports(server):
    run_id = submit(server, DECOMPOSING)
    process = at_stage(server, run_id, "starting")
    process.suspend()
    jobs.cancel(server.workspace, run_id)
    wait_for(lambda: is_gone(process), "the process to end")
    assert server.workspace.runs.get(run_id).state == "cancelled"


def test_an_upload_that_loses_its_web_process_leaves_nothing_and_harms_no_earlier_one(server):
    route, home = f"{server.url}/upload/files", server.workspace.path
    readings = walk().to_frame().to_csv()
    earlier = requests.post(route, files={"file": ("first.csv", readings)}).json()["upload"]

    def half_a_file():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="half.csv"\r\n\r\n' + b"1,2\n" * 100_000
        wait_for(lambda: any(path.stat().st_size for path in home.glob("staging/*/*")), "the first part on the disk")
        for process in server.running("gicast"):
            process.kill()
        yield b"3,4\n"

    with pytest.raises(requests.ConnectionError):
        requests.post(route, data=half_a_file(), headers={"Content-Type": "multipart/form-data; boundary=x"})
    wait_for(lambda: not any(home.glob("staging/*")), "the worker to remove the half")
    assert [path.name for path in server.workspace.uploads.iterdir()] == [earlier]
    field = walk(channel="x").to_frame().to_csv()
    assert requests.post(route, params={"upload": earlier}, files={"file": ("second.csv", field)}).ok


def test_the_cache_may_vanish_while_the_server_runs(server):
    shutil.rmtree(server.workspace.cache)
    storm = server.workspace.storms.get(server.finished_run.storm_id)
    job = jobs.submit(server.workspace, "decompose", storm_id=storm.id, fingerprint=storm.fingerprint)
    assert server.finished(job.id).state == "done"


def test_a_run_is_done_although_the_queue_file_was_damaged(server):
    for path in server.workspace.path.glob("queue.sqlite*"):
        with path.open("r+b") as file:
            file.write(b"\xff" * path.stat().st_size)
    assert server.finished(submit(server, QUICK)).state == "done"


def test_a_run_that_finds_no_room_fails_with_that_cause(server):
    """A limit on file size stands in for a full disk: either makes a write fail half-way."""
    storm = server.workspace.storms.add(walk(1, length=30_000))
    run_id = jobs.submit_run(server.workspace, storm.id, QUICK).id
    at_stage(server, run_id, "starting").rlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
    run = server.finished(run_id)
    assert run.state == "failed"
    assert run.error.startswith("The disk has no room")
    assert not list(server.workspace.path.glob("staging/*"))


def test_after_everything_is_killed_a_new_start_finishes_the_run(home):
    with Server(home) as server:
        server.finished_run = finished_run(server.workspace, walk())
        run_id = submit(server, QUICK)
        at_stage(server, run_id, "starting")
        server.kill()
    assert server.workspace.runs.get(run_id).state == "queued"
    with Server(home) as server:
        assert server.finished(run_id).state == "done"
        assert upkeep.faults(server.workspace) == []
        processes = server.processes()
        server.process.kill()
        wait_for(lambda: all(map(is_gone, processes)), "the children of a killed master to end")


def test_the_procfile_honours_port_and_stopping_stops_everything(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = subprocess.run([*GICAST, "serve", "--port", str(port)], capture_output=True, text=True)
    assert refusal.returncode == 1
    assert refusal.stderr.startswith(f"Cannot listen on 127.0.0.1, port {port}. Address already in use.")

    command = (Path(__file__).parents[2] / "Procfile").read_text().removeprefix("web:")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    with Server(home, ["sh", "-c", f"exec {command}"], PORT=str(port), PATH=path) as server:
        assert server.url == f"http://127.0.0.1:{port}"
        assert requests.get(server.url, headers={"Host": "example.org"}).status_code == 403
        server.finished_run = finished_run(server.workspace, walk(length=3000))
        run_id = submit(server, DECOMPOSING)
        at_stage(server, run_id, "starting")
        processes = server.processes()
        server.process.terminate()
        assert server.process.wait(PATIENCE_S) == 0
        assert all(map(is_gone, processes))
    run = server.workspace.runs.get(run_id)
    assert (run.state, run.attempts) == ("queued", 0)
    assert "Traceback" not in server.log
