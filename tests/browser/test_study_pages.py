"""Decomposition, IMF predictions, Comparison, the audit and the report, used as a reader would use them."""

import struct
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import mean_squared_error

from engine.decomposition import decompose_record
from engine.names import LOOK_AHEAD_LABEL, MODEL_LABELS
from engine.record import Channel, Record
from engine.settings import RunSettings
from engine.sources.simulated import november_2004
from engine.studies import audit
from tests.made_up import made_up_run

NAME = "<b>Bay</b> 3 & </script> %{x}"
MODELS = ("autoregression", "ceemdan-lstm")
TRACES = """(card) => document.querySelector(`#${card} .js-plotly-plot`)?._fullData?.map((trace) => (
  {name: trace.name, meta: trace.meta, x: Array.from(trace.x ?? []), y: Array.from(trace.y ?? [])})) ?? []"""


@pytest.fixture(scope="module")
def stored(server):
    workspace = server.workspace
    gic = november_2004(1).gic.readings["2004-11-08 06:30Z":"2004-11-08 08:30Z"]
    storm = workspace.storms.add(Record({"gic": Channel(gic, "simulated")}), NAME)
    common = {"models": MODELS, "split": 0.4}
    paper = made_up_run(workspace, storm, RunSettings(protocol="paper", **common), mode_count=7)
    causal = made_up_run(workspace, storm, RunSettings(horizons_s=(1, 10), **common))
    return SimpleNamespace(workspace=workspace, storm=storm, paper=paper, causal=causal, gic=gic)


def settled(page):
    page.wait_for_selector("html:not([data-busy], :has(.dash-graph--pending))")
    page.wait_for_function("[...document.querySelectorAll('.dash-graph')].every((g) => g.querySelector('.main-svg'))")


def visit(page, address):
    page.goto(address)
    settled(page)


def query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def traces(page, card):
    settled(page)
    return page.evaluate(TRACES, card)


def drawn(page, card, name):
    trace = next(trace for trace in traces(page, card) if trace["name"] == name)
    return pd.Series(trace["y"], pd.to_datetime(trace["x"], utc=True), dtype=float).dropna()


def cells(page, card, column):
    return page.locator(f"#{card} .ag-cell[col-id={column}]")


def drag(page, card, start, end):
    area = page.locator(f"#{card} .nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + 25, steps=2)
    page.mouse.up()


def stored_forecasts(stored, run, model, horizon_s):
    rows = stored.workspace.runs.forecasts(run.id, model, horizon_s)
    return rows.set_index(rows["issued"] + pd.Timedelta(seconds=horizon_s))


def skills(stored, run, horizon_s, start=None, end=None):
    """By scikit-learn, as the table writes them."""
    tables = [
        stored_forecasts(stored, run, model, horizon_s)[start:end].dropna(subset="observed") for model in run.models
    ]
    errors = [
        [mean_squared_error(rows["observed"], rows[name]) for name in ("forecast", "persistence")] for rows in tables
    ]
    return [f"{1 - model / persistence:.3f}" for model, persistence in errors]


def saved(page, card, form):
    with page.expect_download() as download:
        page.locator(f"#{card} [data-export={form}]").click()
    return Path(download.value.path())


def test_a_dragged_window_is_scored_and_drawn_raw_and_back_undoes_it(page, stored):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Shanghai"})
    visit(page, "/comparison")
    assert query(page) == {"storm": stored.storm.id, "run": stored.causal.id}
    page.get_by_text("10 s", exact=True).click()
    expect(cells(page, "comparison-scores", "skill")).to_have_text(skills(stored, stored.causal, 10))
    rows = stored_forecasts(stored, stored.causal, "ceemdan-lstm", 10)
    whole = drawn(page, "comparison-overlay", "CEEMDAN-LSTM")
    assert len(whole) < len(rows) / 2
    assert [whole.min(), whole.max()] == pytest.approx([rows["forecast"].min(), rows["forecast"].max()], rel=1e-6)

    drag(page, "comparison-overlay", 0.5, 0.55)
    start, end = (pd.Timestamp(query(page)[key]) for key in ("start", "end"))
    assert abs(start - rows.index[len(rows) // 2]) < pd.Timedelta(seconds=10)
    expect(cells(page, "comparison-scores", "skill")).to_have_text(skills(stored, stored.causal, 10, start, end))
    for card in ("comparison-overlay", "comparison-panels"):
        assert np.allclose(drawn(page, card, "CEEMDAN-LSTM")[start:end], rows["forecast"][start:end], atol=1e-5)
    band = traces(page, "comparison-panels")[-3]["y"]
    assert np.isclose(band[1], rows["upper"][start], atol=1e-5)
    assert len(pd.read_csv(saved(page, "comparison-overlay", "csv"))) == 3 * len(rows[start:end])
    page.get_by_role("switch", name="Overlay the errors").click()
    errors = (rows["forecast"] - rows["observed"])[start:end]
    assert np.allclose(drawn(page, "comparison-overlay", "CEEMDAN-LSTM")[start:end], errors, atol=1e-5)

    page.get_by_role("button", name="Paper: 07:50–07:55").click()
    expect(cells(page, "comparison-scores", "n")).to_have_text(["301"] * 3)
    page.go_back()
    expect(cells(page, "comparison-scores", "n")).to_have_text([str(len(rows[start:end]))] * 3)
    settled(page)
    page.locator("#comparison-overlay .nsewdrag").first.dblclick(force=True)
    expect(cells(page, "comparison-scores", "skill")).to_have_text(skills(stored, stored.causal, 10))


def test_tabs_sorting_and_a_second_run(page, stored):
    visit(page, f"/comparison?run={stored.causal.id}&show=intervals")
    coverage = stored.workspace.runs.metrics(stored.causal.id).query("horizon_s == 1")["coverage"]
    assert [np.mean(trace["y"]) for trace in traces(page, "comparison-reliability")] == pytest.approx(
        coverage, abs=1e-3
    )
    page.get_by_role("tab", name="Errors and lag").click()
    assert traces(page, "comparison-lag")[0]["x"][0] == 1, "Persistence lags by its horizon"
    assert all(99 < np.nansum(np.array(trace["y"], float)) < 100.01 for trace in traces(page, "comparison-errors"))
    page.get_by_role("tab", name="Published table").click()
    expect(cells(page, "comparison-published", "r2").last).to_have_text("0.992")
    page.get_by_role("tab", name="Skill").click()
    expect(cells(page, "comparison-differences", "verdict")).to_have_text(["Better"] * 3)

    expect(page.locator(".heading")).not_to_contain_text("look-ahead")
    page.get_by_role("combobox", name="Beside run").click()
    page.get_by_role("option", name="paper").click()
    both = skills(stored, stored.causal, 1) + skills(stored, stored.paper, 1)
    expect(cells(page, "comparison-scores", "skill")).to_have_text(both)
    expect(page.locator(".heading")).to_contain_text("Uses look-ahead")
    assert [f"{trace['x'][0]:.3f}" for trace in traces(page, "comparison-skill")] == [*both[1:3], *both[4:]]
    page.locator("#comparison-scores .ag-header-cell[col-id=rmse]").click()
    expect(page.locator("#comparison-scores .ag-row[row-index='0'] [col-id=skill]")).to_have_text(max(both))


def test_the_tables_fit_a_tablet_without_scrolling_sideways(page, stored):
    page.set_viewport_size({"width": 768, "height": 1024})
    for address in (f"/comparison?beside={stored.paper.id}&show=skill&", "/modes?", "/runs?"):
        visit(page, f"{address}run={stored.causal.id}")
        for table in page.locator(".grid").all():
            expect(table.locator(".ag-cell").first).to_be_visible()
        too_wide = "(boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent)"
        assert page.locator("html, .ag-center-cols-viewport, .ag-cell").evaluate_all(too_wide) == []


def test_exports_from_the_dark_theme_are_on_white_and_labelled(page, stored):
    visit(page, f"/comparison?run={stored.paper.id}")
    observed = page.locator("#comparison-overlay .subplot.xy .js-line").last
    expect(observed).to_have_css("stroke", "rgb(28, 37, 48)")
    page.get_by_label("Switch between light and dark").click()
    expect(observed).to_have_css("stroke", "rgb(221, 227, 234)")

    svg = saved(page, "comparison-overlay", "svg").read_text()
    words = " ".join(ElementTree.fromstring(svg).itertext())
    for expected in ("Forecasts and readings", NAME, "GIC simulated", LOOK_AHEAD_LABEL, "GIC (A)", "Time (UTC)"):
        assert expected in words
    assert "rgb(221, 227, 234)" not in svg
    assert struct.unpack(">I", saved(page, "comparison-overlay", "png").read_bytes()[16:20]) == (3000,)


def test_the_report_stands_alone(page, stored, tmp_path):
    visit(page, f"/comparison?run={stored.paper.id}")
    with page.expect_download() as download:
        page.get_by_text("Download the report").click()
    download.value.save_as(tmp_path / "report.html")
    page.goto("about:blank")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())

    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("table").first.locator("td:nth-child(2)")).to_have_text(skills(stored, stored.paper, 1))
    for expected in (LOOK_AHEAD_LABEL, "GIC simulated", "--protocol paper", stored.paper.input_hash):
        expect(page.locator("main")).to_contain_text(expected)
    assert requests == [page.url]


def test_a_click_enlarges_a_mode(page, stored):
    visit(page, f"/modes?run={stored.paper.id}&start=2004-11-08T07:50:00Z&end=2004-11-08T07:55:00Z")
    modes = stored.workspace.runs.modes(stored.paper.id)
    modes = modes.set_index(modes["issued"] + pd.Timedelta(seconds=1)).sort_index()[
        "2004-11-08 07:50Z":"2004-11-08 07:55:00Z"
    ]
    assert {trace["meta"] for trace in traces(page, "modes-grid")} == set(modes["mode"])
    errors = modes.assign(error=modes["forecast"] - modes["observed"]).pivot(columns="mode", values="error")
    shares = errors.mul(errors.sum(axis=1), axis=0).sum() / (errors.sum(axis=1) ** 2).sum()
    assert traces(page, "modes-shares")[0]["y"] == pytest.approx(shares.tolist(), abs=1e-5)

    page.locator("#modes-grid .nsewdrag[data-subplot=x2y5]").click(force=True)
    expect(page.get_by_role("combobox", name="Enlarged mode")).to_have_value("IMF 5")
    expect(page.locator("#modes-grid-mode")).to_be_in_viewport()
    for name, column in [("Observed", "observed"), (MODEL_LABELS["ceemdan-lstm"], "forecast")]:
        assert np.allclose(
            drawn(page, "modes-grid-mode", name)[1:-1], modes[modes["mode"] == "imf5"][column], atol=1e-5
        )


def test_the_worker_decomposes_a_storm_and_the_page_follows(page, stored):
    page.goto(f"/decomposition?storm={stored.storm.id}")
    expect(page.locator("#decomposition-spectrum .heatmaplayer image")).to_be_visible()
    expect(page.locator(".heading")).to_contain_text("Uses look-ahead")
    for label, time in [("From (UTC)", "2004-11-08 07:50"), ("To (UTC)", "2004-11-08 07:55")]:
        page.get_by_label(label).fill(time)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url, time=time: time[-5:] in url)
        settled(page)

    expected = decompose_record(stored.workspace.storms.record(stored.storm.id))[
        "2004-11-08 07:49:59Z":"2004-11-08 07:55:01Z"
    ]
    current, *modes = (trace["y"] for trace in traces(page, "decomposition-modes"))
    assert np.allclose(np.transpose(modes), expected, atol=1e-5)
    assert np.allclose(current, stored.gic[expected.index], atol=1e-5)
    expect(cells(page, "decomposition-summary", "mode")).to_have_count(expected.shape[1])


def test_the_audit_starts_with_one_click_and_shows_the_share(page, stored):
    workspace = stored.workspace
    visit(page, f"/audit?storm={stored.storm.id}")
    assert "Run the audit" in page.inner_text("main")
    expect(page.locator("#audit-revisions .point")).to_have_count(len(audit.LATER_SAMPLES))
    page.get_by_role("button", name="Run the audit").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".pairs").get_by_text("Cancelled")).to_have_count(4)

    # Training is tested elsewhere. Here the same four runs get their results at once.
    runs = {
        key: made_up_run(workspace, workspace.storms.get(run.storm_id), run.settings)
        for key, run in audit.audit_runs(workspace, stored.storm).items()
    }
    page.reload()
    skill = {key: workspace.runs.metrics(run.id)["skill"].iloc[-1] for key, run in runs.items()}
    expect(page.locator(".stats dd").first).to_have_text(
        f"{1 - skill['storm', 'causal'] / skill['storm', 'paper']:.0%}"
    )
    paper, causal = traces(page, "audit-skill")
    assert paper["y"] + causal["y"] == pytest.approx(
        [skill[s, p] for p in ("paper", "causal") for s in ("storm", "walk")]
    )


def test_links_that_lead_nowhere_say_so_and_offer_a_way_on(page, stored):
    run = made_up_run(stored.workspace, stored.storm, RunSettings(models=("autoregression",)))
    visit(page, f"/modes?run={run.id}")
    expect(page.locator("main")).to_contain_text("This run forecasts no modes")
    stored.workspace.runs.delete(run.id)
    page.get_by_role("link", name="Comparison").click()
    expect(page.locator("main")).to_contain_text("This run was deleted")
    expect(page.get_by_role("combobox", name="Run", exact=True)).to_have_value("")
    assert query(page)["run"] == run.id
    page.get_by_text("Start this page afresh").click()
    expect(page.locator("#comparison-scores")).to_contain_text("Persistence")
    visit(page, "/nowhere")
    expect(page.locator("main")).to_contain_text("No page has this address")
