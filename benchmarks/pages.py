"""How soon each page is drawn and redrawn in Chromium against `gicast serve`, and how much data that takes.

The runs hold made-up forecasts of all six models, because drawing costs the same whatever the numbers are.
"""

import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.downloads import DRAWN, costs
from benchmarks.report import publish
from benchmarks.scaling import SIZES, row
from engine import jobs
from engine.record import Channel, Record
from engine.settings import RunSettings
from engine.sources.simulated import november_2004
from engine.studies import audit
from engine.workspace import Run
from tests.made_up import made_up_run
from tests.serving import GICAST, Server, chromium_path

PAPER_MODES = 16
ZOOMS = 5

# From the release of the mouse to the frame that shows the page's last change, once it has been still for a while.
STOPWATCH = """() => {
  performance.clearResourceTimings();
  window.timing = new Promise((resolve) => addEventListener("mouseup", ({ timeStamp: start }) => {
    let [painted, inSight] = [Infinity, start];
    const afterPaint = (records) => {
      painted = Infinity;
      const cards = new Set(records.map(({ target }) => target.parentElement?.closest(".card")));
      requestAnimationFrame(() => scheduler.postTask(() => {
        painted = performance.now();
        const boxes = [...cards].map((card) => card?.getBoundingClientRect());
        if (boxes.some((box) => box && box.bottom > 0 && box.top < innerHeight)) inSight = painted;
      }, { priority: "user-blocking" }));
    };
    const changes = new MutationObserver(afterPaint);
    const drawing = { subtree: true, childList: true, characterData: true, attributeFilter: ["d", "aria-busy"] };
    changes.observe(document.querySelector("main"), drawing);
    const check = setInterval(() => {
      if (!(DRAWN) || performance.now() - painted < 300) return;
      clearInterval(check);
      changes.disconnect();
      const data = performance.getEntriesByType("resource").filter((entry) => entry.initiatorType === "fetch");
      const total = (size) => data.reduce((sum, entry) => sum + entry[size], 0) / 1000;
      const [seconds, in_sight] = [painted, inSight].map((end) => (end - start) / 1000);
      resolve({ seconds, in_sight, sent: total("encodedBodySize"), unpacked: total("decodedBodySize") });
    }, 50);
  }, { once: true, capture: true }));
}""".replace("DRAWN", DRAWN)


def lengthened(record: Record, times: int) -> Record:
    """The storm again and again."""
    span = (record.end - record.start).ceil("min")
    channels = {
        name: Channel(pd.concat([channel.readings.shift(n, freq=span) for n in range(times)]), channel.provenance)
        for name, channel in record.channels.items()
    }
    return Record(channels, f"The storm, {times} times")


def record_of(samples: int) -> Record:
    """The simulated storm many times over, or the part of it that starts with its most active minutes."""
    storm = november_2004(1)
    if samples >= len(storm.gic.readings):
        return lengthened(storm, samples // len(storm.gic.readings))
    times = storm.gic.readings["2004-11-08 07:45Z":].index[:samples]
    parts = {name: replace(each, readings=each.readings[times[0] : times[-1]]) for name, each in storm.channels.items()}
    return Record(parts, "Part of the storm")


def prepare(server: Server, samples: int) -> tuple[Run, Run]:
    """The causal and the paper run of a storm with everything that its pages show."""
    workspace = server.workspace
    storm = workspace.storms.add(record_of(samples))
    kinds = ("decompose", "revisions")
    work = [jobs.submit(workspace, kind, storm_id=storm.id, fingerprint=storm.fingerprint) for kind in kinds]
    for subject in (storm, workspace.storms.add(audit.random_walk())):
        for protocol in audit.PROTOCOLS:
            made_up_run(workspace, subject, audit.audit_settings(protocol), audit_group=storm.id)
    paper = made_up_run(workspace, storm, RunSettings(protocol="paper"), PAPER_MODES)
    horizons_s = (1, 10, 60) if samples > 600 else (1, 5, 10)  # ten minutes cannot train a horizon of one
    causal = made_up_run(workspace, storm, RunSettings(horizons_s=horizons_s))
    for job in (server.finished(each.id) for each in work):
        assert job.state == "done", job.error
    return causal, paper


def open_from_elsewhere(page: Page, path: str, query: str) -> dict[str, float]:
    page.evaluate("(href) => gicast.address.go(href)", f"{'./storms' if path == '/upload' else './upload'}?{query}")
    page.wait_for_selector("html:not([data-busy])")
    page.wait_for_timeout(150)
    page.evaluate(STOPWATCH)
    page.click(f"nav a[data-path='{path}']")
    timing = page.evaluate("timing")
    assert not page.get_by_text("This view cannot be shown").count(), path
    return timing


def zoom(page: Page) -> dict[str, float]:
    """Drag over the middle half of the first figure."""
    plot = page.locator("[data-zoom=true] .nsewdrag").first
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 3 / 4, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(150)
    page.evaluate(STOPWATCH)
    page.mouse.up()
    return page.evaluate("timing")


def measure(page: Page, causal: Run, paper: Run) -> list[dict]:
    page.goto("/upload")
    page.wait_for_selector("html:not([data-busy])")
    rows = []
    entries = "[...document.querySelectorAll('nav a[data-path]')].map((entry) => [entry.dataset.path, entry.innerText])"
    for path, title in page.evaluate(entries):
        query = f"storm={causal.storm_id}&run={(paper if path == '/modes' else causal).id}"
        first, *later = (open_from_elsewhere(page, path, query) for _ in range(3))
        zooms = [zoom(page) for _ in range(ZOOMS)] if page.locator("[data-zoom=true]").count() else []
        rows.append(
            {
                "Page": title,
                "Samples": f"{causal.channels['gic'].count:,}",
                "First visit (s)": first["seconds"],
                "Later visits (s)": statistics.median(each["seconds"] for each in later),
                "Zoom, in sight (s)": statistics.median(each["in_sight"] for each in zooms) if zooms else None,
                "Zoom, whole page (s)": statistics.median(each["seconds"] for each in zooms) if zooms else None,
                "Slowest zoom (s)": max((each["seconds"] for each in zooms), default=None),
                "Most data sent (kB)": max(float(each["sent"]) for each in (first, *zooms)),
                "Uncompressed (kB)": max(float(each["unpacked"]) for each in (first, *zooms)),
            }
        )
    return rows


@contextmanager
def chromium(server: Server) -> Iterator[Page]:
    with sync_playwright() as play:
        browser = play.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(base_url=server.url, viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        yield page


def main() -> None:
    pages, downloads = [], {}
    for samples in SIZES.values():
        with tempfile.TemporaryDirectory() as folder:
            with Server(Path(folder, "home")) as server:
                runs = prepare(server, samples)
                with chromium(server) as page:
                    pages += measure(page, *runs)
            # A new server, so that its memory is what the downloads and their pages take.
            alone = (*GICAST, "serve", "--web-processes", "1")
            with Server(Path(folder, "home"), alone) as server, chromium(server) as page:
                for work, cost in costs(page, server, *runs):
                    downloads.setdefault(work, []).append(cost)
    publish("Pages", pages)
    publish("Scores and downloads", [row(work, *zip(*each, strict=True)) for work, each in downloads.items()])


if __name__ == "__main__":
    main()
