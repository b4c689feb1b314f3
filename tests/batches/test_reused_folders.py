"""Whatever happens in a folder that is used again, no old number passes for a new one, and nothing else is lost."""

import pandas as pd
import pytest

from engine.errors import GicastError
from tests.batches.commands import BASELINES, run, write_record

ONE = {"metrics.csv", "forecasts.csv", "run.json"}
POOLED = {"metrics.csv", "by_storm.csv", "by_monitor.csv", "records.csv", "failed.csv"}


@pytest.fixture
def sources(tmp_path):
    return [write_record(tmp_path / f"{name}.csv", seed) for seed, name in enumerate("ABC")]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def held(folder, ending=("csv", "json")):
    return {str(file.relative_to(folder)) for file in folder.rglob("*") if file.name.endswith(ending)}


def within(folder, names):
    return {f"{folder}/{name}" for name in names}


def test_a_command_that_is_refused_leaves_the_folder_as_it_was(sources, out):
    command = "compare", sources[0], "-o", out, *BASELINES
    run(*command)
    old = (out / "metrics.csv").read_bytes()
    sources[0].write_text("not a record")
    with pytest.raises(GicastError, match="holds no rows"):
        run(*command)
    assert (held(out, ""), (out / "metrics.csv").read_bytes()) == (ONE, old)

    write_record(sources[0], 9)
    assert "superseded" not in run(*command)
    assert held(out, "") == ONE


def test_single_comparisons_and_batches_take_turns_in_one_folder(sources, out, tmp_path, monkeypatch):
    run("compare", sources[2], "-o", out / "apart", *BASELINES)
    run("compare", sources[2], "-o", out, *BASELINES, "--score-window", "2020-03-01T00:35", "2020-03-01T00:36")
    assert "(3 in all)" in run("compare", *sources[:2], "-o", out, *BASELINES)
    assert held(out) == within("apart", ONE) | within("A", ONE) | within("B", ONE) | POOLED

    monkeypatch.setenv("GICAST_HOME", str(tmp_path / "a colleague's"))
    run("compare", sources[2], "-o", out, *BASELINES)
    assert held(out) == within("apart", ONE) | ONE


def test_a_record_that_fails_in_a_batch_has_no_forecasts_and_gets_them_back_when_mended(sources, out):
    command = "forecast", *sources[:2], "-o", out, "--model", "persistence"
    run(*command)
    whole, forecasts = sources[0].read_bytes(), (out / "A.csv").read_bytes()
    sources[0].unlink()
    with pytest.raises(GicastError, match="1 of 2 records failed"):
        run(*command)
    assert held(out) == {"B.csv", *within("scores", POOLED)}
    sources[0].write_bytes(whole)
    assert "1 of 2 records were already done" in run(*command)
    assert ((out / "A.csv").read_bytes(), held(out, "superseded")) == (forecasts, set())


def test_forecasts_gather_in_a_folder_but_its_pooled_scores_do_not_outlive_them(sources, out):
    options = "-o", out, "--model", "persistence"
    run("forecast", sources[2], *options)
    assert "The pooled tables leave out 1 earlier forecast" in run("forecast", *sources[:2], *options)
    run("forecast", write_record(sources[0], 9), *options)
    assert held(out) == {"A.csv", "B.csv", "C.csv"}


def test_files_that_gicast_did_not_write_are_never_lost(sources, out):
    out.mkdir()
    for name in "search.csv", "by_storm.csv", "metrics.csv", "metrics.csv.kept", "run.json":
        (out / name).write_text(f"my own {name}")
    run("compare", sources[0], "-o", out, *BASELINES)
    assert len(pd.read_csv(out / "metrics.csv")) == 4
    assert {file.name: file.read_text() for file in out.iterdir() if file.name not in ONE} == {
        "search.csv": "my own search.csv",
        "by_storm.csv": "my own by_storm.csv",
        "metrics.csv.kept": "my own metrics.csv.kept",
        "metrics.csv.kept1": "my own metrics.csv",
        "run.json.kept": "my own run.json",
    }
