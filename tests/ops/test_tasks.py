"""The life of runs and jobs, with no server."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine import jobs
from engine.errors import GicastError
from engine.jobs import kinds, queue
from engine.jobs.examples import add_examples
from engine.jobs.execute import perform
from engine.settings import RunSettings
from engine.workspace.tasks import MOST_ATTEMPTS
from tests.ops.samples import QUICK, result_for, walk
from tests.serving import PATIENCE_S, wait_for


@pytest.fixture
def storm(workspace):
    return workspace.storms.add(walk())


def doubled(workspace, progress, number):
    return {"twice": 2 * number}


def endless(workspace, run, progress):
    wait_for(lambda: progress("Thinking", 0.5) or workspace.runs.get(run.id).stage == "Thinking")
    workspace.runs.cancel(run.id)
    wait_for(lambda: progress("Thinking", 0.6), "the cancellation to stop the work")


def test_a_job_is_queued_once_and_keeps_its_result(workspace, monkeypatch):
    monkeypatch.setitem(kinds.JOBS, "double", (f"{__name__}:doubled", "short"))
    job = jobs.submit(workspace, "double", number=21)
    assert jobs.submit(workspace, "double", number=21).id == job.id != jobs.submit(workspace, "double", number=1).id
    with workspace.jobs.working_on(job.id):
        perform(workspace, job)
    assert jobs.latest(workspace, "double", number=21).result == {"twice": 42}
    assert [task.arguments for task in jobs.active(workspace)] == [{"number": 1}]


def test_a_run_in_this_process_shows_its_progress_and_can_be_cancelled(workspace, storm, monkeypatch):
    monkeypatch.setitem(kinds.RUNS, "compare", f"{__name__}:endless")
    run = workspace.runs.create("compare", storm, QUICK)
    with pytest.raises(GicastError, match="cancelled"):
        jobs.execute_run(workspace, run.id)
    assert workspace.runs.get(run.id).state == "cancelled"
    with pytest.raises(GicastError, match="cancelled"):
        workspace.runs.save(run.id, result_for(walk()))


def test_a_failed_run_says_why_and_leaves_no_result(workspace):
    run = workspace.runs.create("compare", workspace.storms.add(walk(length=3)), RunSettings())
    with pytest.raises(GicastError) as raised:
        jobs.execute_run(workspace, run.id)
    run = workspace.runs.get(run.id)
    assert (run.state, run.error) == ("failed", str(raised.value))
    assert sorted(path.suffix for path in workspace.runs.folder(run.id).iterdir()) == [".json", ".parquet"]


def test_an_interrupted_run_is_tried_again_but_not_for_ever(workspace, storm):
    run = jobs.submit_run(workspace, storm.id, QUICK)
    states = []
    for _ in range(MOST_ATTEMPTS):
        with workspace.runs.working_on(run.id):
            assert workspace.runs.list()[0].state == "running"
        states.append(workspace.runs.list()[0].state)
    assert states == ["queued"] * (MOST_ATTEMPTS - 1) + ["failed"]
    assert "killed" in workspace.runs.get(run.id).error


def test_a_full_queue_refuses_at_once_and_stores_nothing(workspace, storm):
    runs = [jobs.submit_run(workspace, storm.id, QUICK) for _ in range(queue.MOST_WAITING)]
    with pytest.raises(GicastError, match="The queue is full"):
        jobs.submit_run(workspace, storm.id, QUICK)
    assert len(workspace.runs.ids()) == queue.MOST_WAITING
    jobs.cancel(workspace, runs[0].id)
    assert jobs.submit_run(workspace, storm.id, QUICK).state == "queued"


def test_first_start_shows_baselines_and_queues_the_networks_once(workspace, monkeypatch):
    monkeypatch.delenv("GICAST_EXAMPLES", raising=False)
    add_examples(workspace)
    assert [storm.provenance for storm in workspace.storms.list()] == ["simulated"] * 2
    networks, baselines = workspace.runs.list()
    assert kinds.lane_of(baselines) == "short"
    assert jobs.execute_run(workspace, baselines.id).models == ("persistence", "autoregression")
    assert (networks.state, len(networks.settings.models), kinds.lane_of(networks)) == ("queued", 6, "long")
    workspace.storms.delete(baselines.storm_id)
    add_examples(workspace)
    assert len(workspace.storms.list()) == 1


def test_a_kill_at_any_step_of_a_write_leaves_the_old_state_or_the_new(tmp_path):
    command = [sys.executable, "-m", "tests.ops.crash_everywhere", tmp_path]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=PATIENCE_S)
    assert ended.returncode == 0, ended.stderr
    kills = [int(line.split(": ")[1]) for line in ended.stdout.splitlines()]
    assert len(kills) == 5
    assert min(kills) >= 3


def test_a_warning_about_a_full_disk_is_logged_on_one_line():
    script = """import logging; from engine.jobs.process import start_logging; start_logging()
logging.warning("Cannot keep %s", "100%", exc_info=OSError(28, "No space"))"""
    (line,) = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()
    assert "[WARNING] Cannot keep 100%. The disk has no room" in line
