"""Twenty people use a crowded workspace while a training runs.

Chromium makes one tour of the pages, and its requests are recorded. Each simulated user then repeats the tour's steps
in an order of their own, on one of several runs, with fresh random windows so that no cache can answer a zoom.
"""

import argparse
import json
import random
import re
import secrets
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import requests
from playwright.sync_api import Page, sync_playwright

from benchmarks.pages import zoom
from benchmarks.records import usual_record
from benchmarks.report import publish
from engine import jobs
from engine.record import Record
from engine.settings import RunSettings
from engine.sources.simulated import november_2004
from engine.workspace import Run, Workspace
from tests.made_up import made_up_run
from tests.ops.samples import finished_run, walk
from tests.serving import Server, chromium_path, wait_for

PAGES = ("/storms", "/", "/decomposition", "/runs", "/modes", "/comparison", "/replay")
SETTINGS = RunSettings(horizons_s=(1, 10, 60))
STUDIED_RUNS = 3
THINKING_S = (2, 6)
POLL_S = 1.5
REPLAY_S, REPLAY_SPEED = 12, "300"
TROUBLE = re.compile(rb"cannot be shown|fault of its own")


@dataclass
class Step:
    """The requests that one action makes: seconds since the action, address and body."""

    kind: str
    requests: list[tuple[float, str, str | None]] = field(default_factory=list)


def crowd(workspace: Workspace, storms: int, runs: int) -> None:
    """Small storms, and copies of one small run spread over them."""
    template = finished_run(workspace, walk())
    stored = [workspace.storms.add(walk(seed, name=f"Monitor {seed}")) for seed in range(storms)]
    for number in range(runs - 1):
        storm = stored[number % storms]
        run = template.model_copy(update={"id": secrets.token_hex(6), "storm_id": storm.id, "storm_name": storm.name})
        folder = shutil.copytree(workspace.runs.folder(template.id), workspace.runs.folder(run.id))
        (folder / "run.json").write_text(run.model_dump_json())


def studied_storm(seed: int) -> Record:
    """The usual measured current, with simulated fields beside it so that there are five channels to draw."""
    measured, simulated = usual_record(), november_2004(1, seed=seed)
    later = measured.start - simulated.start
    fields = {
        name: replace(each, readings=each.readings.shift(freq=later)) for name, each in simulated.channels.items()
    }
    return Record(fields | {"gic": measured.gic}, f"Storm {seed}")


def time_lists(home: Path) -> list[dict]:
    time.sleep(2)  # a list is not remembered while its folder may still be changing
    rows = []
    for name in ("storms", "runs"):
        shelf, seconds = getattr(Workspace.open(home), name), []
        for _ in range(2):
            start = time.perf_counter()
            count = len(shelf.list())
            seconds.append(time.perf_counter() - start)
        rows.append({"List": f"{count:,} {name}", "In a new process (s)": seconds[0], "Again (s)": seconds[1]})
    return rows


def moves_address(body: str | None) -> bool:
    return "address.data" in json.loads(body or "{}").get("changedPropIds", ())


def record_tour(page: Page, server: Server, run: Run) -> tuple[list[list[Step]], Step]:
    """The steps on each page, and the poll that every open tab makes."""
    tour, poll, step, began = [], Step("Poll for progress"), Step(""), 0.0

    def note(request) -> None:
        if request.resource_type == "fetch":
            polls = '"jobs-poll.n_intervals"' in (request.post_data or "")
            (poll if polls else step).requests.append((time.monotonic() - began, request.url, request.post_data))

    def act(kind: str, action, lasts_s: float = 1) -> None:
        nonlocal step, began
        step, began = Step(kind), time.monotonic()
        tour[-1].append(step)
        action()
        page.wait_for_selector("html:not([data-busy])")
        page.wait_for_timeout(1000 * lasts_s)

    page.goto(f"{server.url}/batches")
    page.wait_for_selector("html:not([data-busy])")
    page.on("request", note)
    for path in PAGES:
        tour.append([])
        href = f".{path}?storm={run.storm_id}&run={run.id}"
        act(f"Open {path}", lambda href=href: page.evaluate("(href) => gicast.address.go(href)", href))
        if path == "/replay":
            page.wait_for_selector("#replay-player[aria-busy=false]")
            page.select_option("#replay-speed", REPLAY_SPEED)
            act("Play the replay", lambda: page.click("#replay-play"), REPLAY_S)
        elif path in ("/", "/decomposition", "/modes", "/comparison"):
            for _ in range(2):
                act(f"Zoom {path}", lambda: zoom(page))
    assert all(step.requests for steps in tour for step in steps)
    for step in (step for steps in tour for step in steps if step.kind.startswith("Zoom")):
        assert any(moves_address(body) for _, _, body in step.requests), "Zooms would be answered from the cache"
    poll.requests = [(0, *poll.requests[-1][1:])]
    return tour, poll


@dataclass
class User:
    number: int
    recorded: Run
    run: Run
    until: float
    answers: list[tuple[str, float, bool]]

    def browse(self, tour: list[list[Step]]) -> None:
        dice = random.Random(self.number)
        with requests.Session() as session, ThreadPoolExecutor(6) as connections:  # as many as a browser opens
            while True:
                for step in dice.choice(tour):
                    time.sleep(dice.uniform(*THINKING_S))
                    if time.monotonic() > self.until:
                        return
                    began, sent = time.monotonic(), []
                    for after_s, url, body in step.requests:
                        time.sleep(max(0, began + after_s - time.monotonic()))
                        body = self._with_new_window(body, dice) if step.kind.startswith("Zoom") else body
                        sent.append(connections.submit(self._ask, session, step.kind, url, body))
                    for request in sent:
                        request.result()

    def poll(self, step: Step) -> None:
        with requests.Session() as session:
            while time.monotonic() < self.until:
                time.sleep(POLL_S * random.uniform(0.5, 1.5))
                self._ask(session, step.kind, *step.requests[0][1:])

    def _with_new_window(self, body: str | None, dice: random.Random) -> str | None:
        if not moves_address(body):
            return body
        call = json.loads(body)
        span = self.run.test_end - self.run.test_start
        start, end = (self.run.test_start + span * share for share in (dice.uniform(0, 0.45), dice.uniform(0.5, 1)))
        call["inputs"][0]["value"]["query"] |= {"start": f"{start:%FT%T}Z", "end": f"{end:%FT%T}Z"}
        return json.dumps(call)

    def _ask(self, session: requests.Session, kind: str, url: str, body: str | None) -> None:
        for old, new in ((self.recorded.id, self.run.id), (self.recorded.storm_id, self.run.storm_id)):
            url, body = url.replace(old, new), body and body.replace(old, new)
        start = time.perf_counter()
        try:
            headers = {"Content-Type": "application/json"}
            reply = session.request("POST" if body else "GET", url, data=body and body.encode(), headers=headers)
            failed = not reply.ok or bool(TROUBLE.search(reply.content))
        except requests.RequestException as error:
            print(f"{kind}: {error}")
            failed = True
        self.answers.append((kind, time.perf_counter() - start, failed))


def watch(server: Server, until: float) -> list[dict]:
    """Five samples of memory, with shared pages counted once, and of the training's progress."""
    rows, start = [], time.monotonic()
    for moment in np.linspace(start, until, 6)[1:]:
        time.sleep(max(0, moment - time.monotonic()))
        lasting = [server.process, *server.running("gicast"), *server.running("engine.jobs.worker")]
        rows.append(
            {
                "After (s)": round(moment - start),
                "Server and worker (MB)": sum(each.memory_full_info().pss for each in lasting) / 2**20,
                "Training": next((run.stage for run in jobs.active(server.workspace) if run.state == "running"), None),
            }
        )
    return rows


def summary(answers: list[tuple[str, float, bool]]) -> list[dict]:
    table = pd.DataFrame(answers, columns=["kind", "seconds", "failed"])
    actions = table[~table["kind"].str.startswith("Poll")]
    return [
        {
            "Requests": kind,
            "Count": len(rows),
            "Failed": int(rows["failed"].sum()),
            "Median (s)": rows["seconds"].median(),
            "95% within (s)": rows["seconds"].quantile(0.95),
            "Slowest (s)": rows["seconds"].max(),
        }
        for kind, rows in [("All", table), ("All but the polls", actions), *table.groupby("kind")]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"users": 20, "seconds": 300, "storms": 500, "runs": 2000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home")) as server:
        workspace = server.workspace
        crowd(workspace, asked.storms, asked.runs)
        publish("Lists", time_lists(workspace.path))

        storms = [workspace.storms.add(studied_storm(seed)) for seed in range(STUDIED_RUNS)]
        runs = [made_up_run(workspace, storm, SETTINGS) for storm in storms]
        for storm in storms:
            job = jobs.submit(workspace, "decompose", storm_id=storm.id, fingerprint=storm.fingerprint)
            assert server.finished(job.id).state == "done"
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium_path()).new_page()
            page.set_default_timeout(120_000)
            tour, poll = record_tour(page, server, runs[0])

        trainings = [jobs.submit_run(workspace, storms[0].id, SETTINGS) for _ in range(30)]
        wait_for(lambda: workspace.runs.get(trainings[0].id).share > 0, "the training to begin")
        until, answers = time.monotonic() + asked.seconds, []
        users = [User(number, runs[0], runs[number % len(runs)], until, answers) for number in range(asked.users)]
        with ThreadPoolExecutor(2 * len(users)) as pool:
            tabs = [pool.submit(*work) for user in users for work in ((user.browse, tour), (user.poll, poll))]
            memory = watch(server, until)
            for tab in tabs:
                tab.result()
        assert all(workspace.runs.get(run.id).state != "failed" for run in trainings), server.log
        assert workspace.runs.get(trainings[-1].id).active, "The trainings ended before the users did"
    publish("Load", summary(answers))
    publish("Memory under load", memory)


if __name__ == "__main__":
    main()
