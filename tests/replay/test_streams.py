import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dashboard.app import create_app
from dashboard.replay.stream import MOST_BYTES, Stream
from engine.jobs import execute_run
from engine.record import SECOND, Channel, Record
from engine.settings import RunSettings
from engine.workspace import Workspace
from tests.pretrained.monitors import ragged, record_of, stormy
from tests.replay.played import BURST, HYBRID, START, stored_run, stormy_record


def unpacked(chunk):
    line, body = chunk.split(b"\n", 1)
    header = json.loads(line)
    rows = header["rows"]
    values = np.frombuffer(body, "<f4", offset=8 * rows).reshape(len(header["columns"]), rows)
    return header, pd.DataFrame(values.T, np.frombuffer(body, "<f8", rows), header["columns"])


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("home"))
    runs = {protocol: stored_run(workspace, stormy_record(), protocol).id for protocol in ("causal", "paper")}
    client = create_app(workspace).server.test_client()

    def get(protocol="causal", **query):
        return client.get("/replay/stream", query_string={"run": runs[protocol], "to": 1e15, **query})

    return get


def executed(workspace, record, kind="compare", **settings):
    run = workspace.runs.create(kind, workspace.storms.add(record), RunSettings(**settings))
    return execute_run(workspace, run.id)


def stream_of(workspace, run, name, **query):
    client = create_app(workspace).server.test_client()
    response = client.get("/replay/stream", query_string={"run": run.id, "name": name, "to": 1e15, **query})
    assert response.status_code == 200, response.text
    return unpacked(response.data)[1]


@pytest.mark.parametrize("cut", [1900, 2130])
def test_no_stream_depends_on_later_values_or_time_stamps(tmp_path, cut):
    """The other future has gaps of its own, and a field so fast that it decides the channel's cadence."""
    workspace, readings = Workspace.open(tmp_path), ragged()
    clock, x = readings.index[cut], stormy(cadence_s=60, seed=1)
    later = (
        stormy(1, 2, seed=2).shift(freq=clock - stormy().index[0] + pd.Timedelta("75s")).iloc[np.arange(1800) % 7 > 1]
    )
    futures = [(readings, x), (pd.concat([readings[:clock], 9 * later]), pd.concat([x[:clock], later]))]
    settings = {"models": ["autoregression"], "horizons_s": [60], "test_start": readings.index[1400]}
    runs = [
        executed(workspace, Record({"gic": Channel(gic), "x": Channel(field)}, f"future {n}"), **settings)
        for n, (gic, field) in enumerate(futures)
    ]
    for name in ("current", "field", "forecasts", "scores", "alerts", "alert-scores", "alert-log"):
        one, other = (stream_of(workspace, run, name, horizon=60, channel="x", level=2) for run in runs)
        assert name == "alert-log" or not one.equals(other)
        pd.testing.assert_frame_equal(*(each.loc[: clock.value // 10**6] for each in (one, other)), check_exact=True)
        assert one.index[0] < clock.value // 10**6


def test_the_modes_stream_holds_each_stored_mode_and_is_empty_for_a_run_with_none(tmp_path):
    workspace = Workspace.open(tmp_path)
    run = stored_run(workspace, stormy_record())
    table = stream_of(workspace, run, "modes", model=HYBRID, horizon=60)
    stored = workspace.runs.modes(run.id, HYBRID, 60)
    assert len(table.columns) == 1 + 2 * 5
    for mode, rows in stored.groupby("mode"):
        np.testing.assert_array_equal(table[f"{mode}.forecast"], rows["forecast"].astype("f4"))
    assert stream_of(workspace, executed(workspace, stormy_record(), models=["autoregression"]), "modes").empty


def test_lines_break_at_gaps_and_once_where_a_logger_slows():
    seconds = np.cumsum([0, 2, 2, 2, 2, 4, 2, 2, 2, 900, 2, 400, 2, 2, 2, 60, 60, 60, 61, 59])
    assert np.flatnonzero(Stream.of_lines(seconds * SECOND, {}).values[0]).tolist() == [5, 9, 11, 15]


def test_running_scores_of_a_logger_off_the_grid_come_with_the_answering_reading(tmp_path):
    workspace, readings = Workspace.open(tmp_path), stormy(1, 10).shift(freq="-4s")
    readings = readings.drop(readings.index[[100, 200, 201]])
    run = executed(workspace, record_of(readings), "forecast", models=["pretrained"])
    scores, whole = stream_of(workspace, run, "scores", horizon=10), workspace.runs.metrics(run.id)
    assert scores.index[0] == readings.index[1].value // 10**6
    assert (np.diff(scores.index) >= 0).all()
    assert scores["pretrained.n"].iloc[-1] == whole["n"].iloc[0]


def test_a_run_that_was_stored_without_its_peaks_replays_the_same_alerts(tmp_path, monkeypatch):
    workspace, settings = Workspace.open(tmp_path / "home"), {"models": ["autoregression"], "horizons_s": [10]}
    run = executed(workspace, stormy_record(), **settings)
    monkeypatch.setenv("GICAST_PRETRAINED", str(tmp_path / "no model"))
    without = executed(workspace, stormy_record("Again"), **settings)
    assert workspace.runs.peaks(without.id).empty
    stored = stream_of(workspace, run, "alerts", level=5)
    monkeypatch.undo()
    assert stored["alert"].any()
    pd.testing.assert_frame_equal(stream_of(workspace, without, "alerts", level=5), stored, check_exact=True)


def test_a_run_of_the_first_release_has_no_file_of_peaks_and_still_has_alerts(tmp_path):
    workspace = Workspace.open(shutil.copytree(Path(__file__).parents[1] / "ops/formats/1", tmp_path / "home"))
    run = workspace.runs.get("177eab620751")
    assert "peaks.parquet" not in run.checksums
    assert stream_of(workspace, run, "alerts", level=0.001)["alert"].all()


def test_chunks_are_bounded_and_join_up():
    values = np.arange(50_000)
    stream = Stream(values * SECOND, {"a": values, "b": -values})
    tables, at = [], -5.0
    while at is not None:
        chunk = stream.chunk(at, 1e15)
        assert len(chunk) < MOST_BYTES + 200
        header, table = unpacked(chunk)
        assert header["from"] == (at if tables else None)
        tables.append(table)
        at = header["to"]
    assert len(tables) > 1
    assert pd.concat(tables)["b"].tolist() == (-values).tolist()
    assert unpacked(stream.chunk(1500, 1500))[1].index[0] == 1000


def test_a_minute_mean_is_known_when_its_minute_has_ended(ask):
    _, table = unpacked(ask(name="field", channel="x").data)
    assert table.index[0] == START.timestamp() * 1000 + 60_000
    assert table["value"].tolist() == pytest.approx(stormy_record().channels["x"].readings.tolist())


def test_scores_are_known_only_with_the_truth(ask):
    first = {
        name: unpacked(ask(name=name, horizon=60, level=5).data)[1].index[0]
        for name in ("forecasts", "scores", "alerts", "alert-scores")
    }
    assert first["forecasts"] < BURST.timestamp() * 1000
    assert first["scores"] - first["forecasts"] == 60_000
    assert first["alert-scores"] - first["alerts"] == 600_000


def test_a_level_that_is_never_neared_has_an_empty_log(ask):
    header, table = unpacked(ask(name="alert-log", level=2000).data)
    assert (header["from"], header["to"], len(table)) == (None, None, 0)


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ({"protocol": "paper", "name": "alerts", "level": 5}, 400, "raises no alert"),
        ({"name": "alerts", "level": "nan"}, 400, "amperes above zero"),
        ({"name": "current", "run": "0123456789ab"}, 404, "no such run"),
        ({"name": "weights"}, 404, "Not Found"),
    ],
)
def test_bad_requests_get_a_plain_answer(ask, query, status, words):
    response = ask(**query)
    assert response.status_code == status
    assert words in response.text
