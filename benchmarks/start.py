"""How soon `gicast --help` answers, `gicast serve` has its first page drawn in an open browser, and work stops."""

import itertools
import os
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.records import usual_record
from benchmarks.report import publish
from engine.workspace import Workspace
from tests.serving import GICAST, Server, chromium_path, is_gone, wait_for

REPEATS = 3
STOP_AFTER_S = (0.5, 1, 2, 4, 7, 10)


def help_seconds() -> float:
    start = time.perf_counter()
    subprocess.run([*GICAST, "--help"], check=True, capture_output=True)
    return time.perf_counter() - start


def serve_seconds(browser: Browser, home: Path) -> tuple[float, float]:
    """Until the overview is drawn, and until the first forecasts are stored too.

    With the defaults, so the networks' training starts meanwhile. The browser's cache is empty.
    """
    with browser.new_context() as context:
        page, server = context.new_page(), Server(home, GICAST_EXAMPLES="all")
        start = time.perf_counter()
        with server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_selector(".js-plotly-plot .scatterlayer .js-line", state="attached", timeout=120_000)
            drawn = time.perf_counter() - start
            assert server.finished(server.workspace.runs.list()[-1].id).state == "done"
            return drawn, time.perf_counter() - start


def stop_seconds(home: Path) -> dict[str, list[float]]:
    """While the first start's networks train."""
    with Server(home, GICAST_EXAMPLES="all") as server:
        runs = server.workspace.runs
        training = runs.list()[0].id
        wait_for(lambda: runs.get(training).share > 0.2, "the training")
        timings = {}
        for work, processes, stop in (
            ("Cancel, to the end of the training's process", server.running(training), lambda: runs.cancel(training)),
            ("Stop, to the end of every process", server.processes(), server.process.terminate),
        ):
            start = time.perf_counter()
            stop()
            wait_for(lambda processes=processes: all(map(is_gone, processes)))
            timings[work] = [time.perf_counter() - start]
    return timings


def command_stop_seconds(folder: Path) -> dict[str, list[float]]:
    """A six-model `gicast compare` of the usual record, stopped at moments all through its work."""
    workspace = Workspace.open(folder / "home")
    command = [*GICAST, "compare", workspace.storms.add(usual_record()).name, "-o", folder / "out"]
    environment = os.environ | {"GICAST_HOME": str(workspace.path)}
    cancelled, interrupted = [], []
    for after_s, timings in zip(STOP_AFTER_S, itertools.cycle([cancelled, interrupted])):
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
            [run] = wait_for(lambda: [run for run in workspace.runs.list() if run.state == "running"], "the run")
            time.sleep(after_s)
            start = time.perf_counter()
            workspace.runs.cancel(run.id) if timings is cancelled else process.send_signal(signal.SIGINT)
        timings.append(time.perf_counter() - start)
        assert workspace.runs.get(run.id).state == "cancelled"
    return {"Cancel, to the end of `gicast compare`": cancelled, "Ctrl-C, to the end of `gicast compare`": interrupted}


def main() -> None:
    timings = {"`gicast --help`": [help_seconds() for _ in range(3 * REPEATS)]}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        homes = [Path(folder, f"home{number}") for number in range(REPEATS)]
        first, again = ([serve_seconds(browser, home) for home in homes] for _ in range(2))
        stops = stop_seconds(Path(folder, "stopped")) | command_stop_seconds(Path(folder))
    timings["First `gicast serve`, to the drawn overview"] = [drawn for drawn, _ in first]
    timings["The same, to the baselines' forecasts"] = [stored for _, stored in first]
    timings["A later `gicast serve`, to the drawn overview"] = [drawn for drawn, _ in again]
    rows = [
        {"Work": work, "Median (s)": statistics.median(s), "Slowest (s)": max(s)}
        for work, s in (timings | stops).items()
    ]
    publish("Starting and stopping", rows)


if __name__ == "__main__":
    main()
