import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.corrections import Correction
from engine.errors import GicastError
from engine.record import Channel, Record
from engine.workspace import DamagedError, MissingError, Workspace, upkeep
from tests.ops.samples import QUICK, finished_run, result_for, walk

OFFSET = Correction(kind="offset", amount=2.0)


def age(path, seconds):
    then = time.time() - seconds
    os.utime(path, (then, then))


def test_a_storm_comes_back_to_the_bit(workspace, home, tmp_path):
    times = pd.to_datetime([0, 1_000_000_001, 1_000_000_001, 2 * 10**9, 9 * 10**9], utc=True)
    gic = Channel.from_rows(times, [0.1, 5.0, -7.25, np.nan, 6553.0], "measured", "logger 3")
    record = Record({"x": Channel.from_rows(times[:1], [20_000.0]), "gic": gic}, "file name")
    (tmp_path / "sent").write_bytes(b"as it was sent")
    storm = workspace.storms.add(record, "Storm", {"../../a.csv": tmp_path / "sent"})

    storms = Workspace.open(home).storms
    again = storms.record(storm.id)
    pd.testing.assert_series_equal(again.gic.readings, gic.readings)
    assert (again.name, again.gic.source, again.gic.disagreeing_repeats) == ("Storm", "logger 3", 1)
    assert again.fingerprint == record.fingerprint == storm.fingerprint
    assert storm.peak == 7.25  # the wrapped value is no current
    ((name, path),) = storms.originals(storm.id)
    assert (name, path.read_bytes(), path.parent) == ("../../a.csv", b"as it was sent", storms.folder(storm.id))


def test_the_trace_keeps_a_one_sample_peak_and_shows_a_gap(workspace):
    readings = walk(length=5000).gic.readings
    readings.iloc[77] = 900
    readings = readings.drop(readings.index[2000:3000])
    trace = workspace.storms.add(Record({"gic": Channel(readings)}, "gap")).trace
    assert 900 in trace
    assert trace[len(trace) // 2] is None


def test_a_name_never_leads_to_another_record(workspace):
    first = workspace.storms.add(walk(1), "May")
    assert workspace.storms.add(walk(1), "May").id == first.id
    assert workspace.storms.find_or_add(walk(1, name="other")).id == first.id
    second = workspace.storms.add(walk(2), "May")
    assert second.name == "May (2)"
    with pytest.raises(GicastError, match="already called"):
        workspace.storms.rename(second.id, "May")
    assert workspace.storms.find("May").id == first.id


@pytest.mark.parametrize("name", ["../../escape", "/etc/passwd", "<script>", "=1+1", "岭澳 8/11", "a\x1b[2Jb\udcff"])
def test_a_name_is_never_a_path(workspace, home, name):
    storm = workspace.storms.add(walk(), name)
    assert storm.name == name.replace("\x1b", " ").replace("\udcff", "")
    assert {path.parent for path in home.parent.rglob("*.parquet")} == {home / "storms" / storm.id}


@pytest.mark.parametrize("item_id", ["..", "../runs", "", "/", "0" * 12, "0" * 12 + "\n", None, ["a"]])
def test_an_id_from_an_address_is_never_a_path(workspace, item_id):
    for action in (workspace.storms.get, workspace.storms.delete, workspace.runs.restore, workspace.runs.forecasts):
        with pytest.raises(MissingError):
            action(item_id)


def test_a_run_comes_back_whole_and_in_parts(workspace):
    result, runs = result_for(walk()), workspace.runs
    run = finished_run(workspace, walk())
    pd.testing.assert_frame_equal(runs.forecasts(run.id), result.forecasts)
    part = result.forecasts.query("model == 'lstm' and horizon_s == 10").reset_index(drop=True)
    pd.testing.assert_frame_equal(runs.forecasts(run.id, "lstm", 10), part)
    pd.testing.assert_frame_equal(runs.modes(run.id), result.modes)
    pd.testing.assert_frame_equal(runs.curves(run.id), result.curves)
    assert runs.search(run.id).empty
    assert runs.forecasts(run.id, quantity="peak").empty
    np.testing.assert_array_equal(runs.weights(run.id)["lstm"]["layer/0"], result.weights["lstm"]["layer/0"])
    rmse = runs.metrics(run.id).query("model == 'lstm' and horizon_s == 10")["rmse"].item()
    assert rmse == pytest.approx(np.sqrt(((part.forecast - part.observed) ** 2).mean()))
    assert (run.state, run.horizons_s, run.notes, run.input_hash) == ("done", (1, 10), ("A note.",), walk().fingerprint)
    assert run.versions["numpy"] == np.__version__


def test_nothing_done_to_a_storm_changes_its_runs(workspace):
    run = finished_run(workspace, walk())
    workspace.storms.edit_corrections(run.storm_id, lambda *_: [OFFSET])
    assert workspace.storms.get(run.storm_id).fingerprint != run.input_hash
    workspace.storms.add_channels(run.storm_id, walk(5))
    workspace.storms.rename(run.storm_id, "Renamed")
    workspace.storms.delete(run.storm_id)
    upkeep.empty_trash(workspace)
    assert workspace.runs.record(run.id).fingerprint == walk().fingerprint
    assert workspace.runs.get(run.id).storm_name == "Renamed"


def test_a_replaced_channel_loses_its_corrections_and_others_keep_theirs(workspace):
    storm = workspace.storms.add(walk(1))
    workspace.storms.add_channels(storm.id, walk(2, channel="x"))
    workspace.storms.edit_corrections(storm.id, lambda *_: [OFFSET, Correction(kind="offset", channel="x", amount=3.0)])
    storm = workspace.storms.add_channels(storm.id, walk(3))
    record = workspace.storms.record(storm.id)
    np.testing.assert_array_equal(record.gic.readings, walk(3).gic.readings)
    np.testing.assert_array_equal(record.channels["x"].readings, walk(2).gic.readings - 3)
    assert storm.fingerprint == record.fingerprint


def test_the_trash_gives_back_what_was_deleted(workspace):
    run = finished_run(workspace, walk(1))
    workspace.runs.delete(run.id)
    workspace.storms.delete(run.storm_id)
    assert workspace.runs.list() == workspace.storms.list() == []
    with pytest.raises(MissingError, match="trash"):
        workspace.runs.get(run.id)
    workspace.storms.add(walk(2))
    assert workspace.runs.restore(run.id) == run
    assert workspace.storms.restore(run.storm_id).name == "walk (2)"
    assert workspace.storms.record(run.storm_id).fingerprint == walk(1).fingerprint


def test_people_who_work_at_once_do_not_harm_each_other(workspace, home):
    common = workspace.storms.add(walk(100, name="common"))

    def person(number):
        own = Workspace.open(home)
        run = finished_run(own, walk(number, name="upload"))
        own.storms.edit_corrections(common.id, lambda raw, stored: [*stored, OFFSET])
        own.storms.rename(common.id, f"common {number}")
        own.storms.set_alert_level(common.id, 1 + number)
        own.runs.delete(run.id)
        return own.runs.restore(run.id)

    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(person, range(8)))
    assert len({storm.name for storm in workspace.storms.list()}) == 9
    assert len(workspace.storms.get(common.id).corrections) == 8
    assert [workspace.storms.record(run.storm_id).fingerprint for run in runs] == [
        walk(n).fingerprint for n in range(8)
    ]
    assert upkeep.faults(workspace) == []


def test_a_list_reads_no_file_until_another_process_changes_something(workspace, home, monkeypatch):
    run = finished_run(workspace, walk())
    age(workspace.runs.path, 5)
    assert workspace.runs.list() == [run]
    with monkeypatch.context() as patched:
        patched.setattr(Path, "glob", None)
        patched.setattr(Path, "read_bytes", None)
        assert workspace.runs.list() == [run]
    Workspace.open(home).storms.rename(run.storm_id, "Renamed")
    assert workspace.runs.list()[0].storm_name == "Renamed"


DAMAGES = {
    "removed": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "one byte changed": lambda path: path.write_bytes(
        bytes(byte ^ 0x80 * (place == 20) for place, byte in enumerate(path.read_bytes()))
    ),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_named_and_harms_nothing_else(workspace, home, damage):
    finished_run(workspace, walk(1))
    run = finished_run(workspace, walk(2))
    files = [path for item_id in (run.id, run.storm_id) for path in home.glob(f"*/{item_id}/**/*.*")]
    assert len(files) == 11
    for path in files:
        whole = path.read_bytes()
        DAMAGES[damage](path)
        fresh = Workspace.open(home)
        ((item_id, message),) = upkeep.faults(fresh)
        assert item_id in path.parts
        assert f"{path} is damaged" in message
        assert len(fresh.storms.list()) + len(fresh.runs.list()) == 4 - (path.suffix == ".json")
        path.write_bytes(whole)


def test_a_damaged_storm_is_not_taken_for_the_file_that_is_imported_again(workspace):
    storm = workspace.storms.add(walk())
    next(workspace.storms.folder(storm.id).glob("*.parquet")).write_bytes(b"noise")
    with pytest.raises(DamagedError):
        workspace.runs.create("compare", storm, QUICK)
    assert workspace.storms.record(workspace.storms.find_or_add(walk()).id).fingerprint == walk().fingerprint


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    (tmp_path / "workspace.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(GicastError, match=r"format 2.*Upgrade gicast"):
        Workspace.open(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["workspace.json"]


def test_a_folder_with_somebody_elses_files_is_not_adopted(tmp_path):
    (tmp_path / "staging" / "thesis").mkdir(parents=True)
    with pytest.raises(GicastError, match="not a gicast workspace"):
        Workspace.open(tmp_path)
    assert (tmp_path / "staging" / "thesis").exists()


def test_a_damaged_format_marker_costs_nothing(workspace, home):
    run = finished_run(workspace, walk())
    (home / "workspace.json").write_bytes(b"\xff\x00")
    assert Workspace.open(home).runs.list() == [run]


def test_tidying_removes_only_what_is_old_or_over_the_bound(workspace):
    (workspace.cache / "views").mkdir(parents=True)
    for number in range(5):
        (workspace.cache / "views" / str(number)).write_bytes(bytes(1000))
        age(workspace.cache / "views" / str(number), 100 * number)
    for name, seconds in {"fresh": 3600, "forgotten": 90_000}.items():
        (workspace.uploads / name).mkdir()
        age(workspace.uploads / name, seconds)
    waiting, ended = (workspace.jobs.create("fetch", {}) for _ in range(2))
    workspace.jobs.cancel(ended.id)
    for job in (waiting, ended):
        age(workspace.jobs.folder(job.id), 90_000)
    with workspace.staging() as in_use:
        upkeep.tidy(workspace, largest_cache_bytes=2500)
        Workspace.open(workspace.path)
        assert in_use.is_dir()
    assert sorted(path.name for path in workspace.cache.glob("views/*")) == ["0", "1"]
    assert [path.name for path in workspace.uploads.iterdir()] == ["fresh"]
    assert workspace.jobs.list() == [waiting]
