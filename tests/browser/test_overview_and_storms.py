import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from engine.readers import read_record
from engine.record import Channel, Record
from engine.sources.simulated import november_2004
from tests.archives import Archives
from tests.serving import Server, wait_for

PLOT = "#overview-channels .js-plotly-plot"


@pytest.fixture(scope="module")
def archives(shared):
    with Archives(shared) as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, archives):
    home = tmp_path_factory.mktemp("served") / "home"
    with Server(home, GICAST_EXAMPLES="baselines", **archives.environment) as running:
        wait_for(lambda: any(run.state == "done" for run in running.workspace.runs.list()), "the first run")
        yield running


def small(name, start="2004-11-07 18:00", seed=0):
    times = pd.date_range(start, periods=600, freq="10s", tz="UTC").delete(range(200, 260))
    return Record({"gic": Channel.from_rows(times, np.random.default_rng(seed).normal(size=540).cumsum())}, name)


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("html:not([data-busy])")


def traces(page, ready="true"):
    """The drawn traces by name, once `ready` holds of the list `data`."""
    script = f"""() => {{
        const data = document.querySelector("{PLOT}")?._fullData;
        return data?.length && ({ready}) && data.map((each) => [each.name, each.x, Array.from(each.y)]);
    }}"""
    drawn = page.wait_for_function(script).json_value()
    return {name: pd.Series(y, pd.to_datetime(x, utc=True), dtype=float) for name, x, y in drawn}


def test_first_start_shows_the_storm_its_marks_and_its_forecasts(page, server):
    visit(page, "/")
    record, drawn = november_2004(1), traces(page)
    assert [*drawn] == ["GIC (A)", "X (nT)", "Y (nT)", "Z (nT)", "SYM-H (nT)"]
    gic = drawn["GIC (A)"]
    assert len(gic) < 2000
    assert gic.min() == pytest.approx(record.gic.readings.min())
    np.testing.assert_allclose(gic, record.gic.readings[gic.index], atol=1e-4)
    labels = page.locator(f"{PLOT} .annotation-text")
    expect(labels).to_have_text(["Training", "Test", re.compile("Peak.*18:28"), "Minimum −394 nT at 05:55", "SC", "SC"])
    expect(page.locator("#overview-channels footer")).to_contain_text("GIC, X, Y, Z, SYM-H simulated")

    run = server.workspace.runs.list()[-1]
    skill = server.workspace.runs.metrics(run.id).query("model == 'autoregression'")["skill"]
    expect(page.locator(".skills tr", has_text="Autoregression").locator("td")).to_have_text(
        ["Autoregression", *(f"{each:.2f}" for each in skill)]
    )
    expect(page.locator("#overview-forecasts .legendtext")).to_have_text(["Observed", "Persistence", "Autoregression"])
    expect(page.locator("#overview-forecast-card").get_by_role("link", name="Replay")).to_have_attribute(
        "href", re.compile(run.id)
    )

    page.get_by_role("button", name="Peak", exact=True).click()
    gic = traces(page, "data[0].x[0] > '2004-11-07T18'")["GIC (A)"]
    assert gic.index.min() > pd.Timestamp("2004-11-07 18:12Z")
    page.get_by_text("1-min means").click()
    page.get_by_role("switch").click()
    drawn = traces(page, "data.length === 6 && data[0].x.length < 40")
    x, y, means = (record.channels[name].readings.resample("min").mean() for name in ("x", "y", "gic"))
    minute = "2004-11-07 18:28Z"
    assert drawn["GIC (A)"][minute] == pytest.approx(means[minute])
    assert drawn["dH/dt (nT/min)"][minute] == pytest.approx(np.hypot(x.diff(), y.diff())[minute])


def test_a_fault_is_marked_corrected_and_the_correction_undone(page, server, shared):
    storms = server.workspace.storms
    storm = storms.add(read_record([shared / "formats/faulty-monitors/2024E02_10116.csv.gz"]), "spiky")
    visit(page, f"/?storm={storm.id}")
    assert traces(page)["Spikes"].index[0] == pd.Timestamp("2024-04-19 06:29:36Z")
    page.get_by_role("button", name="Exclude: Spikes").click()
    assert traces(page, "data.at(-1).name === 'Excluded from GIC'")["GIC (A)"].max() < 15
    page.get_by_role("button", name="Undo: Exclude").click()
    assert traces(page, "data.some((each) => each.name === 'Spikes')")["GIC (A)"].max() == pytest.approx(139.88)
    assert storms.get(storm.id).corrections == ()

    visit(page, f"/?storm={storm.id}&start=2024-04-19T01:00:00Z&end=2024-04-19T02:00:00Z")
    page.get_by_text("Make a correction").click()
    page.get_by_role("button", name="Move").click()
    expect(page.get_by_text("A correction of zero changes nothing")).to_be_visible()
    page.get_by_role("button", name="Exclude the window on show").click()
    expect(page.locator(".corrections")).to_contain_text("from 2024-04-19 01:00:00 to 2024-04-19 02:00:00")
    page.get_by_text("Make a correction").click()
    page.get_by_label("Hours to add").fill("-1.50")
    page.get_by_role("button", name="Move").click()
    expect(page.locator(".corrections")).to_contain_text("1.5 h earlier")
    assert storms.get(storm.id).start == pd.Timestamp("2024-04-18 22:30Z")


def test_a_bare_current_gets_an_alert_level_a_forecast_and_its_context(page, server):
    storm = server.workspace.storms.add(small("bare"))
    visit(page, f"/?storm={storm.id}")
    assert traces(page)["GIC (A)"].isna().sum() == 1

    page.get_by_label("Alert level").fill("7.5")
    page.get_by_label("Alert level").press("Enter")
    expect(page.locator(PLOT)).to_contain_text("Alert level 7.5 A")
    assert server.workspace.storms.get(storm.id).alert_level_a == 7.5

    page.get_by_role("button", name="Forecast now").click()
    expect(page.locator(".skills")).to_contain_text("Pretrained")

    page.get_by_text("Download SYM-H and an observatory").click()
    page.get_by_placeholder("Any INTERMAGNET code").fill("kak")
    page.get_by_role("option", name="Kakioka").click()
    page.get_by_role("button", name="Download", exact=True).click()
    assert traces(page, "data.some((each) => each.name === 'SYM-H (nT)')")["SYM-H (nT)"]["2004-11-07 18:28Z"] == 39
    expect(page.locator(".sources")).to_contain_text("INTERMAGNET and the institute that runs KAK")


def test_a_failed_fetch_says_why_and_a_good_one_can_be_modelled_anew(page, server, archives):
    archives.fault = "error in 200"
    visit(page, "/storms")
    expect(page.locator("#storms-catalogue footer")).to_contain_text("INTERMAGNET")
    page.get_by_role("button", name="Fetch nov2004", exact=True).click()
    expect(page.locator("#storms-catalogue").get_by_role("alert")).to_contain_text("HAPI status 1411")
    archives.reset()
    page.get_by_role("button", name="Fetch nov2004", exact=True).click()
    expect(page.locator(".storms tr", has_text="nov2004")).to_contain_text("GIC modelled")

    page.get_by_role("link", name="Stored. Open it").click()
    before = traces(page)["GIC (A)"].min()
    page.get_by_text("Change the model's assumptions").click()
    page.get_by_label("Conductivity").fill("0.004")
    page.get_by_role("button", name="Model the current").click()
    expect(page.locator(".sources")).to_contain_text("0.004 S/m")
    assert traces(page, f"!data[0].y.some((y) => y < {0.9 * before})")["GIC (A)"].min() == pytest.approx(
        before / 2, 1e-3
    )


def test_storms_are_searched_renamed_deleted_and_restored(page, server):
    storms, name = server.workspace.storms, "<img src=x onerror=alert(1)> & co"
    for number in range(16):
        storm = storms.add(small(f"feeder {number}", "2010-04-05", number))
    visit(page, f"/storms?storm={storm.id}")
    rows = page.locator(".storms tbody tr")
    expect(rows).to_have_count(15)
    page.get_by_label("Search").fill("april 2010")
    expect(page.get_by_text("1 to 15 of 16")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(rows).to_have_text([re.compile(r"feeder 0.*10 s.*GIC measured")])
    page.get_by_label("Search").fill("feeder 15")
    expect(rows).to_have_text([re.compile(f"feeder 15.*{storm.peak:.1f} A")])

    rows.get_by_role("button", name="Rename").click()
    page.get_by_label("New name").fill("feeder 3")
    page.get_by_label("New name").press("Enter")
    expect(page.get_by_text("Another storm is already called")).to_be_visible()
    page.get_by_label("New name").fill(f"feeder 15 {name}")
    rows.get_by_role("button", name="Save").click()
    expect(rows.get_by_role("link")).to_have_text(f"feeder 15 {name}")

    rows.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No storm matches")).to_be_visible()
    assert storm.id not in page.url
    page.get_by_text("Trash (1)").click()
    page.get_by_role("button", name="Restore").click()
    expect(rows.get_by_role("link")).to_have_text(f"feeder 15 {name}")
    assert storms.trashed() == []
