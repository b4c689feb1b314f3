import gzip
import shutil
import subprocess
import time
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from engine.errors import GicastError
from engine.live.monitor import Monitor
from engine.live.outlook import Outlook
from engine.live.watcher import watching
from engine.readers import ReadOptions
from engine.workspace import Workspace
from tests.pretrained.monitors import KEYS, NUMBERS, append, forecasts_of, lines_of, ragged, stormy
from tests.serving import GICAST, wait_for

HEADER = "time,gic\n"
READINGS = stormy(0.5)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "neutral.csv"
    path.write_text(HEADER)
    return path


def watch(log, **options):
    return watching(
        Workspace.open(), log, "neutral", ReadOptions(), stale_after_s=60, output=log.with_name("out.csv"), **options
    )


def assert_as_offline(log, readings):
    expected = forecasts_of(readings)
    stored = Monitor.named(Workspace.open(), "neutral").forecasts().table()
    assert_frame_equal(stored.set_index(KEYS)[NUMBERS], expected, check_exact=True)
    written = pd.read_csv(log.with_name("out.csv"))
    np.testing.assert_allclose(written.sort_values(KEYS)[NUMBERS], expected, atol=1e-12)


def test_lines_that_arrive_in_pieces_give_the_forecasts_of_the_finished_file(log):
    log.write_text("")
    text = HEADER + lines_of(ragged())
    cuts = [0, 3, 9, 20, 38, 41, 45, 80, *np.sort(np.random.default_rng(0).integers(81, len(text), 60)), len(text)]
    with watch(log) as watcher:
        for start, end in pairwise(cuts):
            append(log, text[start:end])
            watcher.poll()
    assert_as_offline(log, ragged())


@pytest.mark.parametrize(("header", "provenance"), [(HEADER, "measured"), ("time,gic (simulated)\n", "simulated")])
def test_a_watched_file_has_the_provenance_that_it_states(log, header, provenance):
    log.write_text(header + lines_of(READINGS))
    with watch(log) as watcher:
        watcher.poll()
    assert watcher.monitor.status.provenance == provenance


def rename(log):
    log.rename(log.with_name("neutral.csv.1"))


def copy_and_truncate(log):
    shutil.copy(log, log.with_name("neutral-monday.csv"))
    log.write_text("")


@pytest.mark.parametrize("rotate", [rename, copy_and_truncate])
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("break_at", ["new header", "no header", "inside a value"])
def test_a_rotation_loses_nothing_even_while_the_watcher_is_down(log, rotate, restart, break_at):
    unseen, rest = lines_of(READINGS[200:300]), lines_of(READINGS[300:])
    if break_at == "inside a value":
        unseen, rest = unseen[:-2], unseen[-2:] + rest
    log.with_name("neutral-2.csv").write_text(HEADER + lines_of(READINGS + 50))  # another monitor's

    def logger_goes_on():
        append(log, unseen)
        log.with_name("neutral-2.csv").touch()
        rotate(log)
        append(log, HEADER + rest if break_at == "new header" else rest)

    append(log, lines_of(READINGS[:200]))
    with watch(log) as watcher:
        watcher.poll()
        if not restart:
            logger_goes_on()
            watcher.poll()
    if restart:
        logger_goes_on()
        with watch(log) as watcher:
            watcher.poll()
    assert_as_offline(log, READINGS)


def test_a_restart_after_a_kill_mid_write_carries_on(log):
    append(log, lines_of(READINGS[:500]))
    with watch(log) as watcher:
        watcher.poll()
    for torn in (watcher.monitor.reading_rows.path, watcher.monitor.forecast_rows.path, log.with_name("out.csv")):
        torn.write_bytes(torn.read_bytes()[:-21])
    append(log, lines_of(READINGS[500:]))
    with watch(log) as watcher:
        watcher.poll()
    assert_as_offline(log, READINGS)


def test_late_repeated_and_bad_rows_are_treated_as_in_a_finished_file(log):
    final = READINGS.copy()
    final.iloc[599] = 9.9
    pieces = [
        lines_of(READINGS[:600].drop(READINGS.index[400])),
        lines_of(final[599:600]),
        lines_of(READINGS[400:401]),
        "2022-02-03T04:99,7\n2022-02-03T04:25:06Z,6553.5\n",
        "2099-01-01T00:00:00Z,1.0\n",
        lines_of(READINGS[600:]),
    ]
    problems = []
    with watch(log) as watcher:
        for piece in pieces:
            append(log, piece)
            watcher.poll()
            problems.append(watcher.status.problem)
    assert [bool(problem) for problem in problems[:5]] == [False, False, False, True, True]
    assert "beyond ±3,000 A" in problems[3]
    assert_as_offline(log, final)


def test_only_current_moving_readings_give_an_all_clear(log):
    def state(seconds_later=0):
        watcher.poll()
        return Outlook.of(watcher.monitor).state(watcher.monitor.status, time.time() + seconds_later)[0]

    readings = stormy(2)
    readings.iloc[1001], readings.iloc[2000:] = 500.0, 1.0
    with watch(log) as watcher:
        watcher.monitor.set_level(300)
        assert state() == "waiting"
        append(log, lines_of(readings[:1001]))
        assert (state(), state(61)) == ("clear", "stale")
        append(log, lines_of(readings[1001:1002]))
        assert (state(), state(61)) == ("alert", "stale")
        append(log, lines_of(readings[1002:2100]))
        assert state() == "clear"
        append(log, lines_of(readings[2100:]))
        assert state() == "stuck"
    assert Outlook.of(watcher.monitor).state(watcher.monitor.status, time.time())[0] == "stale"


def test_one_name_is_one_file_with_one_watcher(log, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text(HEADER + lines_of(READINGS[500:]))
    append(log, lines_of(READINGS[:100]))
    with watch(log) as watcher:
        watcher.poll()
        with pytest.raises(GicastError, match="already being watched"), watch(log):
            pass
    with pytest.raises(GicastError, match="--afresh"), watch(other):
        pass
    with watch(other, afresh=True) as watcher:
        watcher.poll()
    assert_as_offline(other, READINGS[500:])


def test_a_packed_file_is_refused(log):
    log.write_bytes(gzip.compress(HEADER.encode()))
    with pytest.raises(GicastError, match="plain text"), watch(log) as watcher:
        watcher.poll()


def test_the_command_follows_a_nerc_file_and_ends_cleanly(shared, tmp_path):
    lines = gzip.decompress((shared / "storms/nerc/train/20150911/2015E03_10385.csv.gz").read_bytes()).splitlines(True)
    log, said = tmp_path / "neutral.csv", tmp_path / "said.txt"
    log.write_bytes(b"".join(lines[:100]))
    monitor = Monitor.named(Workspace.open(), "neutral")
    with said.open("w") as words:
        process = subprocess.Popen([*GICAST, "watch", log, "--level", "5", "-o", tmp_path / "live.csv"], stdout=words)
    try:
        wait_for(lambda: len(monitor.readings()) == 99, "the first readings")
        append(log, b"".join(lines[100:]).decode())
        wait_for(lambda: len(monitor.readings()) == len(lines) - 1 and "Alert." in said.read_text(), "the rest")
        wait_for(lambda: len(pd.read_csv(tmp_path / "live.csv")) == 4 * (len(lines) - 1), "the forecasts")
    finally:
        process.terminate()
    assert process.wait(60) == 0
    assert not monitor.status.running
    subprocess.run([*GICAST, "forecast", log, "-o", tmp_path / "out"], check=True, capture_output=True)
    live, finished = (
        pd.read_csv(tmp_path / name).set_index(KEYS).sort_index()[NUMBERS] for name in ("live.csv", "out/neutral.csv")
    )
    assert_frame_equal(live, finished)
