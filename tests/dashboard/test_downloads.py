import io
import json

import numpy as np
import pandas as pd
import pytest

from dashboard.app import create_app
from dashboard.pages import SECTIONS
from engine.corrections import Correction
from engine.jobs import execute_run
from engine.progress import silent
from engine.record import Channel, Record
from engine.settings import RunSettings
from engine.studies import audit
from engine.studies.whole_record import decomposition_file, store_decomposition
from engine.workspace import Workspace
from tests.made_up import made_up_run

MODELS = ("autoregression", "ceemdan-lstm")
WINDOW = {"start": "2024-05-10T01:00:00Z", "end": "2024-05-10T01:05:00Z"}
NOTHING_FORECAST = {"start": "1999-01-01", "end": "1999-01-02"}
STUDY_PAGES = [page for pages in SECTIONS.values() for page in pages if page.path in ("/comparison", "/modes")]


@pytest.fixture
def workspace(home):
    return Workspace.open(home)


@pytest.fixture
def storm(workspace):
    times = pd.date_range("2024-05-10", periods=2000, freq="2s", tz="UTC")
    gic = np.sin(np.arange(2000) / 10) * 5 + np.random.default_rng(0).normal(0, 0.2, 2000)
    return workspace.storms.add(Record({"gic": Channel.from_rows(times, gic, "modelled")}), "A monitor")


@pytest.fixture
def client(workspace):
    return create_app(workspace).server.test_client()


def download(client, part, **query):
    with client.get(f"/export/{part}.csv", query_string=query) as response:
        assert response.status_code == 200, response.text
        return pd.read_csv(io.BytesIO(response.data))


def drawn(client, path, **query):
    """The answer to the browser's first request for a page."""
    callback = next(each for each in client.get("/_dash-dependencies").json if "page.children" in each["output"])
    outputs = [
        dict(zip(("id", "property"), name.split("."), strict=True)) for name in callback["output"][2:-2].split("...")
    ]
    address = {"path": path, "query": query, "visit": 1, "jobs": None}
    request = {
        "output": callback["output"],
        "outputs": [[] if output["id"].startswith("{") else output for output in outputs],
        "inputs": [{"id": "address", "property": "data", "value": address}],
        "state": [{"id": "drawn", "property": "data"}],
    }
    return json.dumps(client.post("/_dash-update-component", json=request).json["response"], ensure_ascii=False)


@pytest.mark.parametrize("protocol", ["causal", "paper"])
def test_every_download_of_a_run_carries_its_provenance_and_look_ahead(client, workspace, storm, protocol):
    run = made_up_run(workspace, storm, RunSettings(protocol=protocol, models=MODELS))
    parts = [part.id for page in STUDY_PAGES for part in page.parts if hasattr(part, "frame")]
    for part in set(parts) - {"comparison-published", "comparison-reliability"}:
        table = download(client, part, run=run.id, **WINDOW)
        assert set(table["provenance"]) == {"GIC modelled"}, part
        assert set(table["look_ahead"]) == {"uses look-ahead" if protocol == "paper" else "none"}, part
    assert download(client, "comparison-published", run=run.id)["provenance"][0].startswith("published in Fang")


def test_runs_side_by_side_are_labelled_row_by_row(client, workspace, storm):
    causal, paper = (made_up_run(workspace, storm, RunSettings(protocol=p, models=MODELS)) for p in ("causal", "paper"))
    table = download(client, "comparison-scores", run=causal.id, beside=paper.id, **WINDOW)
    labels = table.groupby("run")["look_ahead"].agg(set).to_dict()
    assert labels == {causal.id: {"none"}, paper.id: {"uses look-ahead"}}
    assert set(table["window_start"]) == {WINDOW["start"]}
    assert set(table["n"]) == {151}


@pytest.mark.parametrize("window", [NOTHING_FORECAST, {"start": WINDOW["end"], "end": "2024-05-10T01:05:01Z"}])
def test_a_window_with_no_forecast_or_with_one_is_still_drawn(client, workspace, storm, window):
    run = made_up_run(workspace, storm, RunSettings(models=MODELS, horizons_s=(2, 60)))
    store_decomposition(workspace, silent, storm.id, storm.fingerprint)
    views = [("/comparison", show) for show in ("models", "skill", "errors", "intervals")]
    for path, show in [*views, ("/modes", ""), ("/decomposition", "")]:
        answer = drawn(client, path, run=run.id, show=show, **window)
        assert '"ready": true' in answer
        assert "fault of its own" not in answer, (path, show)
        assert ("outside the test interval" in answer) == (window == NOTHING_FORECAST and path != "/decomposition")


@pytest.mark.parametrize(
    ("query", "words"),
    [({"start": "soon"}, "is not a time"), ({"start": WINDOW["end"], "end": WINDOW["start"]}, "window is empty")],
)
def test_a_bad_window_gets_a_plain_message(client, workspace, storm, query, words):
    run = made_up_run(workspace, storm, RunSettings(models=MODELS))
    response = client.get("/export/comparison-scores.csv", query_string={"run": run.id, **query})
    assert (response.status_code, response.mimetype) == (400, "text/plain")
    assert words in response.text
    answer = drawn(client, "/comparison", run=run.id, **query)
    assert words in answer
    assert "From (UTC)" in answer, "The fields must stay, so that the slip can be put right"


@pytest.mark.parametrize(("kind", "model"), [("compare", "persistence"), ("forecast", "pretrained")])
def test_a_run_that_trains_nothing_is_compared_and_reported(client, workspace, storm, kind, model):
    run = execute_run(workspace, workspace.runs.create(kind, storm, RunSettings(models=(model,))).id)
    for show in ("models", "skill", "errors", "intervals"):
        answer = drawn(client, "/comparison", show=show)
        assert '"ready": true' in answer
        assert "fault of its own" not in answer, show
    stored = workspace.runs.metrics(run.id).query("horizon_s == horizon_s.min()")
    assert np.allclose(download(client, "comparison-scores")["rmse"], stored["rmse"])
    assert f"{stored['r2'].iloc[-1]:.4f}" in client.get(f"/report/{run.id}.html").text


def test_a_constant_current_is_all_residual(client, workspace):
    times = pd.date_range("2024-05-10", periods=200, freq="s", tz="UTC")
    storm = workspace.storms.add(Record({"gic": Channel.from_rows(times, np.ones(200))}), "Flat")
    store_decomposition(workspace, silent, storm.id, storm.fingerprint)
    answer = drawn(client, "/decomposition")
    assert "Hilbert spectrum" in answer
    assert "fault of its own" not in answer
    assert download(client, "decomposition-summary")["mode"].tolist() == ["Residual"]


@pytest.mark.parametrize(("largest", "cautioned"), [(300, False), (6553.5, True)])
def test_the_decomposition_says_when_impossible_readings_swamp_it(client, workspace, largest, cautioned):
    times = pd.date_range("2024-05-10", periods=200, freq="s", tz="UTC")
    gic = Channel.from_rows(times, np.where(np.arange(200) == 90, largest, np.sin(np.arange(200))))
    storm = workspace.storms.add(Record({"gic": gic}), "A monitor")
    store_decomposition(workspace, silent, storm.id, storm.fingerprint)
    assert ("swamp these modes" in drawn(client, "/decomposition")) == cautioned


def test_the_decomposition_sums_to_the_current_and_follows_a_correction(client, workspace, storm):
    def modes():
        stored = workspace.storms.get(storm.id)
        assert client.get("/export/decomposition-modes.csv", query_string={"storm": storm.id}).status_code == 400
        store_decomposition(workspace, silent, stored.id, stored.fingerprint)
        return download(client, "decomposition-modes", storm=storm.id), download(client, "decomposition-summary")

    before, summary = modes()
    assert np.allclose(before.filter(regex="imf|residual").sum(axis=1), workspace.storms.record(storm.id).gic.readings)
    strongest = summary.loc[summary["variance_share"].idxmax()]
    assert strongest["mean_period_s"] == pytest.approx(2 * np.pi * 10 * 2, rel=0.1)

    workspace.storms.edit_corrections(storm.id, lambda *_: [Correction(kind="offset", channel="gic", amount=100)])
    after, summary = modes()
    assert np.allclose(abs(after["gic"] - before["gic"]), 100)
    assert summary["rms_a"].iloc[-1] == pytest.approx(100, abs=1), "The cached table was not keyed on content"


def test_a_damaged_decomposition_is_dropped_so_that_it_is_made_again(client, workspace, storm):
    path = decomposition_file(workspace, storm.fingerprint)
    path.parent.mkdir(parents=True)
    path.write_bytes(b"half a file")
    assert "not ready" in client.get("/export/decomposition-modes.csv").text
    assert "Decomposing the record" in drawn(client, "/decomposition")
    assert [job.kind for job in workspace.jobs.list()] == ["decompose"]


def test_audits_share_the_random_walk_and_repeat_only_what_is_missing(workspace, storm):
    audit.start_audit(workspace, storm)
    first = audit.audit_runs(workspace, storm)
    assert {(run.storm_name, run.settings.protocol) for run in workspace.runs.list()} == {
        (name, protocol) for name in (storm.name, audit.RANDOM_WALK) for protocol in ("causal", "paper")
    }
    workspace.runs.cancel(first["storm", "paper"].id)
    audit.start_audit(workspace, storm)
    assert [key for key, run in audit.audit_runs(workspace, storm).items() if run.id != first[key].id] == [
        ("storm", "paper")
    ]
    assert len(workspace.runs.list()) == 5


def test_the_picture_at_t_ignores_later_samples_and_the_later_ones_do_not(workspace, storm):
    picture = audit.revisions(workspace, silent, storm.id, storm.fingerprint)
    readings = workspace.storms.record(storm.id).gic.readings
    later = readings.index > pd.Timestamp(picture["times"][picture["now"]], tz="UTC")
    other = workspace.storms.add(Record({"gic": Channel(readings.where(~later, readings / 2))}), "Another future")
    changed = audit.revisions(workspace, silent, other.id, other.fingerprint)

    assert changed["modes"][0] == picture["modes"][0]
    assert abs(changed["modes"][-1][1][picture["now"]] - picture["modes"][-1][1][picture["now"]]) > 0.01


@pytest.mark.parametrize(
    ("paper", "causal", "share"), [(0.8, 0.2, 0.75), (0.8, -0.1, 1), (0.1, 0.3, 0), (-1, 0, np.nan)]
)
def test_the_share_of_the_gain_that_was_look_ahead(paper, causal, share):
    assert audit.look_ahead_share(paper, causal) == pytest.approx(share, nan_ok=True)
