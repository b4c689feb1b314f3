"""The Runs page, and the way from a stored storm through a run to every page."""

import shlex

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.pages import SECTIONS
from engine.settings import RunSettings
from tests.replay.played import START, stormy_record

DRAWN = "html:not([data-busy])"


@pytest.fixture(scope="module")
def storm(server):
    return server.workspace.storms.add(stormy_record("Burst <b>& 'co'"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def newest(server, known=()):
    return next(run for run in server.workspace.runs.list() if run.id not in known)


def test_a_small_run_from_the_form_to_every_page(page, server, storm):
    page.goto(f"/runs?storm={storm.id}&models=ceemdan-lstm,lstm")
    page.get_by_role("checkbox", name="LSTM", exact=True).uncheck()
    page.get_by_text("Grid search, training and field inputs").click()
    for label, value in {"Most epochs": "2", "Folds": "1", "CEEMDAN trials": "4", "Horizons": "10s"}.items():
        page.get_by_label(label).fill(value)
    page.get_by_label("Seed").fill("7")
    press(page, "Start the run")
    expect(page.locator("#runs-details").get_by_role("progressbar")).to_be_attached()  # at 0% it has no width

    run = server.finished(newest(server).id)
    assert run.settings == RunSettings(models=("ceemdan-lstm",), horizons_s=(10,), epochs=2, folds=1, trials=4, seed=7)
    rmse = server.workspace.runs.metrics(run.id)["rmse"]
    expect(page.locator("#runs-scores .ag-cell[col-id=rmse]")).to_have_text([f"{value:#.3g}" for value in rmse])
    expect(page.locator("#runs-search .ag-cell[col-id=learning_rate]")).to_have_text(["0.003", "0.01"])
    curves = page.locator("#runs-curves .js-plotly-plot:has(.js-line)")
    stored = server.workspace.runs.curves(run.id)["validation_loss"]
    assert curves.evaluate("plot => [...plot._fullData[1].y]") == pytest.approx(stored.tolist())
    assert shlex.split(page.locator(".command code").inner_text())[:3] == ["gicast", "compare", storm.name]
    with page.expect_download() as report:
        page.get_by_role("link", name="Download the report").click()
    assert "CEEMDAN-LSTM" in report.value.path().read_text()

    for each in (each for section in SECTIONS.values() for each in section):
        page.locator(f"nav a[data-path='{each.path}']").click()
        expect(page.locator("h1")).to_have_text(each.title)
        page.wait_for_selector(DRAWN)
        expect(page.get_by_text("cannot be shown")).to_have_count(0)
        if each.needs == "run":
            expect(page.locator("main")).to_contain_text(f"run {run.id}")


def test_refusal_a_dragged_split_and_applying(page, server, storm):
    other = server.workspace.storms.add(stormy_record("Other", changed_after=START))
    known = [run.id for run in server.workspace.runs.list()]
    page.goto(f"/runs?storm={storm.id}&models=autoregression&horizons=1s")
    refusal = "Every horizon is shorter than the record's cadence of 2 s."
    expect(page.locator("#runs-form")).to_contain_text(refusal)
    press(page, "Start the run")
    expect(page.locator(".mantine-Notification-root")).to_contain_text(refusal)
    assert len(server.workspace.runs.list()) == len(known)

    page.get_by_label("Horizons").fill("1min")
    page.get_by_label("Horizons").press("Enter")
    expect(page.locator("#runs-form")).to_contain_text("Estimated time")
    box = page.locator("#runs-split .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 3 / 4, box["y"] + 30, steps=3)
    page.mouse.up()
    expect(page.locator(".command code")).to_contain_text("--test-start")
    press(page, "Start the run")
    expect(page.locator("#runs-scores")).to_contain_text("Autoregression")
    run = newest(server, known)
    hours = [(time - START) / pd.Timedelta("1h") for time in (run.test_start, run.test_end)]
    assert hours == pytest.approx([2, 3], abs=0.02)

    press(page, "Apply")
    expect(page.locator("#runs-details h2")).to_have_text("Other")
    applied = server.finished(newest(server, [*known, run.id]).id)
    assert (applied.state, applied.storm_id, applied.source_run_id) == ("done", other.id, run.id)


def test_failure_cancel_again_delete_and_restore(page, server, storm):
    runs = server.workspace.runs
    failed, waiting = (runs.create("compare", storm, RunSettings(models=("persistence",))) for _ in range(2))
    runs.fail(failed.id, "The disk is full.")
    with runs.working_on(waiting.id):
        runs.report(waiting.id, "Reading", 0.4)
        page.goto(f"/runs?run={failed.id}")
        expect(page.locator("#runs-details")).to_contain_text("This run failed. The disk is full.")
        expect(page.locator("#runs-queue")).to_contain_text("Reading · 40%")
        page.locator("#runs-queue").get_by_role("button", name="Cancel").click()
        expect(page.locator("#runs-queue")).to_have_count(0)
    assert runs.get(waiting.id).state == "cancelled"

    page.wait_for_selector(DRAWN)
    press(page, "Run again")
    expect(page.locator("#runs-scores")).to_contain_text("Persistence")
    again = newest(server)
    assert (again.settings, again.state) == (failed.settings, "done")

    press(page, "Delete")
    expect(page.locator("#runs-form")).to_be_visible()
    assert [run.id for run in runs.trashed()] == [again.id]
    page.go_back()
    expect(page.get_by_text("This run was deleted")).to_be_visible()
    press(page, "Restore")
    expect(page.locator("#runs-scores")).to_contain_text("Persistence")
