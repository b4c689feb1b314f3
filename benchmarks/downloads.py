"""Window scores and every download of the pages, timed in Chromium. `benchmarks.pages` runs it at each size."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import psutil
from playwright.sync_api import Locator, Page

from dashboard.pages.comparison import TABS
from engine.workspace import Run
from tests.serving import Server

SAMPLING_S = 0.01
DRAWN = """!document.querySelector("[data-busy], [aria-busy=true], .dash-graph--pending")
  && [...document.querySelectorAll(".dash-graph")].every((graph) => graph.querySelector(".main-svg"))"""


class Cost(NamedTuple):
    seconds: float
    peak_gb: float


def cost_of(work: Callable[[], object], processes: Sequence[psutil.Process]) -> Cost:
    """The peak is the resident memory of the largest of the processes."""
    done, sizes = threading.Event(), []

    def watch() -> None:
        while not sizes or not done.wait(SAMPLING_S):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    done.set()
    watcher.join()
    return Cost(seconds, max(sizes) / 1e9)


def download(page: Page, button: Locator) -> None:
    with page.expect_download() as started:
        button.dispatch_event("click")
    assert started.value.path().stat().st_size
    started.value.delete()


def score_window(page: Page, table: str, run: Run) -> None:
    """The middle half of the test interval, which nothing has scored yet."""
    quarter = (run.test_end - run.test_start) / 4
    window = {"start": f"{run.test_start + quarter:%FT%TZ}", "end": f"{run.test_end - quarter:%FT%TZ}"}
    assert page.request.get(f"/export/{table}.csv", params={"run": run.id, **window}).ok


def costs(page: Page, server: Server, causal: Run, paper: Run) -> Iterator[tuple[str, Cost]]:
    """Each page is opened first, as it must be. Figures are exported by the browser, and the rest by the server."""
    figures: dict[str, list[Cost]] = {"svg": [], "png": []}
    seen = set()
    subject = f"storm={causal.storm_id}&run={causal.id}"
    views = {
        f"/?{subject}": "Overview",
        f"/decomposition?{subject}": "Decomposition",
        f"/runs?{subject}": "Runs",
        f"/modes?run={paper.id}": "IMF predictions",
        **{f"/comparison?{subject}&show={tab}": "Comparison" for tab in TABS},
        f"/audit?{subject}": "Audit",
        f"/replay?{subject}&level=5&t={causal.test_end:%FT%TZ}": "Replay",
    }
    page.goto("/upload")
    page.wait_for_function(DRAWN)
    web, chromium = server.processes(), [each for each in psutil.Process().children(True) if "chrom" in each.name()]
    for address, name in views.items():
        page.evaluate("(href) => gicast.address.go(href)", address)
        page.wait_for_function(DRAWN)
        for button in page.locator("[data-export]").all():
            form, card, title = button.evaluate(
                "(b) => [b.dataset.export, b.closest('.card').id, b.closest('.card').querySelector('h2').textContent]"
            )
            if (card, form) in seen:
                continue
            seen.add((card, form))
            page.wait_for_timeout(110)  # Chromium drops downloads past ten a second
            if form == "csv":
                yield f"CSV, {name}: {title}", cost_of(partial(download, page, button), web)
            else:
                figures[form].append(cost_of(partial(download, page, button), chromium))
    for form, each in figures.items():
        yield f"{form.upper()}, the slowest figure", Cost(*map(max, zip(*each, strict=True)))
    yield "Window scores, six models", cost_of(partial(score_window, page, "comparison-scores", causal), web)
    yield "Window scores, each mode", cost_of(partial(score_window, page, "modes-scores", paper), web)
    for run in (causal, paper):
        page.evaluate("(href) => gicast.address.go(href)", f"/comparison?run={run.id}")
        page.wait_for_function(DRAWN)
        report = partial(download, page, page.get_by_text("Download the report"))
        yield f"HTML report, {run.settings.protocol} run", cost_of(report, web)
