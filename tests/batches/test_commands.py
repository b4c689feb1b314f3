"""`compare` and `forecast`, for one record and for many."""

import gzip
import shlex

import numpy as np
import pandas as pd
import pytest

from engine.batches.pooling import monitor_of
from engine.batches.running import run_batch
from engine.batches.shelf import Batches
from engine.batches.work import Comparing, Forecasting, Source
from engine.command_line import compare_command
from engine.errors import GicastError
from engine.readers import read_record
from engine.result import FORECAST_COLUMNS
from engine.settings import RunSettings
from engine.workspace import Workspace
from tests.batches.commands import BASELINES, assert_same_tables, run, two_storms_at_two_monitors, write_record


@pytest.fixture
def storm(tmp_path):
    return write_record(tmp_path / "storm.csv", 0)


@pytest.fixture
def records(tmp_path):
    return two_storms_at_two_monitors(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_compare_writes_scores_that_follow_from_its_forecasts(storm, out):
    assert "Skill" in run(
        "compare", storm, "-o", out, *BASELINES, "--score-window", "2020-03-01T00:35", "2020-03-01T00:36"
    )
    metrics, forecasts = pd.read_csv(out / "metrics.csv"), pd.read_csv(out / "forecasts.csv", parse_dates=["issued"])
    assert list(forecasts.columns[:8]) == FORECAST_COLUMNS
    assert len(metrics) == 4
    assert len(forecasts) == 4 * 240
    readings = read_record([storm]).gic.readings
    own = forecasts.query("model == 'autoregression' and horizon_s == 10")
    error = own.forecast.to_numpy() - readings.reindex(own.issued + pd.Timedelta("10s"))
    for file, errors in ("metrics", error), ("window_metrics", error["2020-03-01 00:35:00":"2020-03-01 00:36:00"]):
        scored = pd.read_csv(out / f"{file}.csv").query("model == 'autoregression' and horizon_s == 10")
        assert scored.rmse.item() == pytest.approx(np.sqrt((errors**2).mean()))
    [stored] = Workspace.open().runs.list()
    assert (stored.state, stored.storm_name) == ("done", "storm")


def test_the_paper_protocol_is_labelled_in_every_table(records, out):
    assert "Uses look-ahead" in run("compare", *records[:2], "-o", out, *BASELINES, "--protocol", "paper")
    for file in out.rglob("*.csv"):
        assert (pd.read_csv(file).look_ahead == "uses look-ahead").all()


def test_the_command_that_a_run_shows_repeats_its_settings(storm, out):
    settings = RunSettings.checked(
        models=("autoregression",),
        horizons_s=(4, 60),
        test_start="2020-03-01T00:30",
        test_end="2020-03-01T00:39",
        seed=5,
        grid={"window": (8, 12), "filters": (4,), "units": (6,), "learning_rate": (1e-5,)},
        epochs=3,
        folds=1,
        trials=2,
        sifts=3,
        decomposer="pyemd",
        input_delay_s=90,
    )
    run(*shlex.split(compare_command(str(storm), settings))[1:], "-o", out)
    assert Workspace.open().runs.list()[0].settings == settings


def test_a_stored_run_serves_a_stored_storm_whose_name_is_no_path(storm, records, out):
    run("compare", storm, "-o", out / "first", *BASELINES)
    workspace = Workspace.open()
    workspace.storms.add(read_record([records[2]]), "../North 1.5 kV")
    run("compare", "../North 1.5 kV", records[3], "-o", out / "applied", "--from-run", workspace.runs.list()[0].id)
    assert len(pd.read_csv(out / "applied" / "_North 1.5 kV" / "forecasts.csv")) == 4 * 1200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--models", "lsmt"], "Unknown model"),
        (["--test-start", "2030-01-01"], "test interval is empty"),
        (["--test-start", "soon"], "test start"),
        (["--split", "0.01"], "too short"),
        (["--split", "0.5", "--test-start", "2020-03-01T00:30"], "either"),
        (["--epochs", "many"], "epochs"),
        (["--window", "16,x"], "window"),
        (["--score-window", "2020-03-01T00:00", "2020-03-01T00:05"], "outside the test interval"),
        (["--from-run", "0123456789ab"], "no such run"),
    ],
)
def test_bad_input_is_refused_before_anything_is_stored(storm, out, arguments, cause):
    with pytest.raises(GicastError, match=cause):
        run("compare", storm, "-o", out, *arguments)
    assert not out.exists()
    assert not Workspace.open().storms.list()


def test_no_source_is_written_over_and_no_two_results_share_a_name(storm, tmp_path, out):
    before = storm.read_bytes()
    (tmp_path / "storm.csv.gz").write_bytes(gzip.compress(before))
    with pytest.raises(GicastError, match="being read"):
        run("forecast", storm, "-o", tmp_path)
    with pytest.raises(GicastError, match="Name a folder"):
        run("compare", tmp_path / "storm.csv.gz", "-o", storm)
    for command in "forecast", "compare":
        with pytest.raises(GicastError, match="Two results"):
            run(command, storm, tmp_path / "storm.csv.gz", "-o", out)
    assert storm.read_bytes() == before
    assert not out.exists()


def test_forecast_writes_one_file_of_one_model_for_each_source(records, out):
    run("forecast", records[0], "-o", out / "one")
    run("forecast", *records, "-o", out / "many")
    assert [file.name for file in (out / "one").iterdir()] == [records[0].name]
    assert (out / "one" / records[0].name).read_bytes() == (out / "many" / records[0].name).read_bytes()
    assert {file.name for file in (out / "many").glob("*.csv")} == {file.name for file in records}
    written = pd.read_csv(out / "one" / records[0].name)
    assert set(zip(written.model, written.quantity, written.horizon_s, strict=True)) == {
        *(("pretrained", "gic", horizon) for horizon in (10, 60, 300)),
        ("pretrained", "peak", 600),
    }
    assert pd.read_csv(out / "many" / "scores" / "metrics.csv").records.tolist() == [4] * 6


def test_pooled_scores_are_those_of_all_forecasts_together(records, out):
    run("compare", *records, "-o", out, *BASELINES)
    rows = pd.concat({file.stem: pd.read_csv(out / file.stem / "forecasts.csv") for file in records}, names=["record"])
    rows = rows.dropna().query("model == 'autoregression' and horizon_s == 10").reset_index()
    rows = rows.assign(error=(rows.forecast - rows.observed) ** 2, reference=(rows.persistence - rows.observed) ** 2)
    for file, group, chosen in [
        ("metrics", "n > 0", ""),
        ("by_storm", "storm == '2021-11-04'", "2021"),
        ("by_monitor", "monitor == 'south'", "south"),
    ]:
        [pooled] = (
            pd.read_csv(out / f"{file}.csv")
            .query(f"model == 'autoregression' and horizon_s == 10 and {group}")
            .itertuples()
        )
        own = rows[rows.record.str.contains(chosen)]
        by_record = own.groupby("record")
        skills = 1 - by_record.error.sum() / by_record.reference.sum()
        assert (pooled.records, pooled.n) == (len(skills), len(own))
        assert (pooled.mean_skill, pooled.worst_skill) == pytest.approx((skills.mean(), skills.min()))
        assert pooled.skill == pytest.approx(1 - own.error.sum() / own.reference.sum())
        assert (pooled.rmse, pooled.mae) == pytest.approx((own.error.mean() ** 0.5, (own.error**0.5).mean()))
        assert pooled.r2 == pytest.approx(
            1 - own.error.sum() / ((own.observed - by_record["observed"].transform("mean")) ** 2).sum()
        )
        assert pooled.coverage == pytest.approx(own.observed.between(own.lower, own.upper).mean())


def test_simulated_records_are_pooled_apart_from_measured_ones(records, out):
    pd.read_csv(records[0]).assign(provenance="simulated").to_csv(records[0], index=False)
    run("compare", *records, "-o", out, *BASELINES)
    assert pd.read_csv(out / "metrics.csv").groupby("provenance").records.max().to_dict() == {
        "measured": 3,
        "simulated": 1,
    }


@pytest.mark.parametrize(
    ("name", "monitor"),
    [
        ("2015E01_10184", "10184"),
        ("lingao_2004-11-07", "lingao"),
        ("20240510T0400Z-T2", "T2"),
        ("site 2015", "site 2015"),
    ],
)
def test_a_monitor_is_a_name_without_its_date(name, monitor):
    assert monitor_of(name) == monitor


def test_a_batch_goes_on_past_bad_records_and_then_does_only_what_is_left(records, tmp_path, out):
    whole = records[1].read_bytes()
    records[1].write_text("not a record")
    command = "compare", *records, "-o", out, *BASELINES
    with pytest.raises(
        GicastError, match=f"2 of 5 records failed.*\n  {records[1].stem}: .*\n  absent: There is no file"
    ):
        run(*command, tmp_path / "absent.csv")
    assert pd.read_csv(out / "failed.csv").record.tolist() == [records[1].stem, "absent"]
    assert set(pd.read_csv(out / "metrics.csv").records) == {3}

    records[1].write_bytes(whole)
    write_record(records[2], 7, "2021-11-04")
    (out / records[3].stem / "forecasts.csv").write_text("damaged")
    assert "1 of 4 records were already done" in run(*command)
    assert len(Workspace.open().runs.list()) == 3 + 3
    run("compare", *records, "-o", tmp_path / "fresh", *BASELINES)
    assert_same_tables(out, tmp_path / "fresh")
    assert "already done" not in run(*command, "--again")
    assert "already done" not in run(*command, "--split", "0.7")


def test_a_batch_in_which_every_record_fails_says_so(tmp_path, out):
    with pytest.raises(GicastError, match="2 of 2 records failed"):
        run("forecast", tmp_path / "a.csv", tmp_path / "b.csv", "-o", out)
    assert len(pd.read_csv(out / "scores" / "failed.csv")) == 2


@pytest.mark.parametrize("command", ["compare", "forecast"])
def test_a_batch_refuses_to_run_twice_at_once(records, out, command):
    workspace, settings = Workspace.open(), RunSettings(models=("persistence",))
    work = Comparing(workspace, settings, out, many=True) if command == "compare" else Forecasting(settings, out)

    def start_again():
        run_batch(workspace, work, sources, None, False, lambda stage, share: None)

    sources = [Source(str(records[0]), start_again), Source(str(records[1]), lambda: read_record([records[1]]))]
    finished = run_batch(workspace, work, sources, None, False, lambda stage, share: None)
    assert ["already running" in outcome.error for outcome in finished.outcomes] == [True, False]
    assert Batches(workspace).get(finished.batch.id).state == "done"


def test_forecast_names_its_models_in_one_plain_message(storm, out):
    with pytest.raises(GicastError, match=r"no model 'lstm'\. Use persistence or pretrained"):
        run("forecast", storm, "-o", out, "--model", "lstm")
    assert not out.exists()


def test_a_title_gives_the_provenance_once(storm, out):
    run("import", storm, "--name", "Trial (simulated)", "--provenance", "simulated")
    assert "Trial (simulated), causal protocol" in run("compare", "Trial (simulated)", "-o", out, *BASELINES)


def test_importing_other_readings_under_a_taken_name_says_so(storm):
    run("import", storm, "--name", "May")
    assert "this one is called May (2)" in run("import", write_record(storm, 1), "--name", "May")
