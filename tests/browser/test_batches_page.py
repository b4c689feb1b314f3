import pandas as pd
import pytest
from playwright.sync_api import expect

from engine.errors import GicastError
from tests.batches.commands import BASELINES, run, two_storms_at_two_monitors


def test_a_batch_is_shown_pooled_by_storm_and_by_monitor(page, server, tmp_path, monkeypatch):
    page.goto("/batches")
    expect(page.get_by_text("No batches yet")).to_be_visible()

    monkeypatch.setenv("GICAST_HOME", str(server.workspace.path))
    (tmp_path / "<b>bad.csv").write_text("not a record")
    sources = [*two_storms_at_two_monitors(tmp_path), tmp_path / "<b>bad.csv"]
    with pytest.raises(GicastError, match="1 of 5 records failed"):
        run("compare", *sources, "-o", tmp_path / "out", *BASELINES, "--protocol", "paper")

    def skill(file, rows):
        table = pd.read_csv(tmp_path / "out" / file).query("model == 'autoregression' and horizon_s == 10")
        return f"{table.query(rows).skill.item():.3f}"

    page.goto("/batches?horizon=10")
    expect(page.locator("#batches-pooled")).to_contain_text(skill("metrics.csv", "n > 0"))
    expect(page.locator("#batches-pooled")).to_contain_text("Uses look-ahead")
    expect(page.locator("#batches-by-storm")).to_contain_text(skill("by_storm.csv", "storm == '2021-11-04'"))
    expect(page.locator("#batches-failed")).to_contain_text("<b>bad")
    page.get_by_text("By monitor", exact=True).click()
    expect(page.locator("#batches-by-monitor")).to_contain_text(skill("by_monitor.csv", "monitor == 'south'"))

    with page.expect_download() as download:
        page.get_by_label("Download By monitor as CSV").click()
    exported = pd.read_csv(download.value.path())
    assert (set(exported.monitor), set(exported.horizon_s)) == ({"north", "south"}, {10})

    page.get_by_role("button", name="Delete out").click()
    expect(page.get_by_text("No batches yet")).to_be_visible()
    assert (tmp_path / "out" / "metrics.csv").is_file()
    page.get_by_text("Trash (1)").click()
    page.get_by_role("button", name="Restore out").click()
    expect(page.locator("#batches-failed")).to_contain_text("<b>bad")
