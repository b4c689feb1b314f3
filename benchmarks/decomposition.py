"""CEEMDAN beside PyEMD, on a measured record: `python -m benchmarks.decomposition`."""

import argparse
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.records import USUAL_SAMPLES, usual_record
from benchmarks.report import publish
from engine.decomposition import TrailingCeemdan, ceemdan
from engine.decomposition.analysis import mean_periods
from engine.writing import write_csv

TRIALS, SIFTS = 100, 10
PEER_WINDOWS = 30
DEFAULTS_TRIALS = 10


def timed(work: Callable[[], object], repeats: int = 1) -> tuple[float, object]:
    """The median wall time, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def whole_record(values: np.ndarray, repeats: int) -> tuple[float, np.ndarray, float]:
    ceemdan(values[:100])  # loads the compiled kernel
    seconds, components = timed(lambda: ceemdan(values, trials=TRIALS, sifts=SIFTS), repeats)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, components, peak / 1e9


def in_a_fresh_process(values: np.ndarray, repeats: int) -> tuple[float, np.ndarray, float]:
    """So that the peak memory is that of one interpreter with one decomposition."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(whole_record, values, repeats).result()


def row(work: str, seconds: float, peer_s: float | None, target: str = "", peak_gb: float | None = None) -> dict:
    times = f"{peer_s / seconds:,.0f}×" if peer_s else None
    return {
        "Work": work,
        "gicast (s)": seconds,
        "Peak (GB)": peak_gb,
        "PyEMD (s)": peer_s,
        "As fast": times,
        "Target": target,
    }


def main(samples: int) -> None:
    readings = usual_record(samples).gic.readings
    values = readings.to_numpy()
    with tempfile.TemporaryDirectory() as folder:
        write_csv(readings.to_frame("gic"), Path(folder, "storm.csv"))
        command = [sys.executable, "-m", "gicast", "decompose", "storm.csv", "-o", "modes.csv"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)  # compiles, if nothing has yet
        command_s, _ = timed(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 3)
    call_s, ours, peak_gb = in_a_fresh_process(values, 3)
    long_s, long, long_gb = in_a_fresh_process(usual_record(10 * samples).gic.readings.to_numpy(), 1)

    trailing, ends = TrailingCeemdan(), np.arange(255, len(values))
    trailing.tails(values, ends[:1], 1)
    windows_s, _ = timed(lambda: trailing.tails(values, ends, 1), 3)

    from PyEMD import CEEMDAN  # not at the top, where it would count in the fresh processes' memory

    peer_s, theirs = timed(lambda: CEEMDAN(trials=TRIALS, FIXE=SIFTS, parallel=False, seed=0).ceemdan(values))
    defaults_s, _ = timed(lambda: CEEMDAN(trials=DEFAULTS_TRIALS, seed=0).ceemdan(values))
    some = ends[np.linspace(0, len(ends) - 1, PEER_WINDOWS).astype(int)]
    peer_windows_s, _ = timed(lambda: TrailingCeemdan(decomposer="pyemd").tails(values, some, 1))

    publish(
        "Decomposition",
        [
            row(f"Whole record of {len(values):,} samples, as a Python call", call_s, peer_s, "35×, 0.5 GB", peak_gb),
            row("The same through `gicast decompose`, whole process", command_s, peer_s, "20×"),
            row(
                f"Trailing windows at all {len(ends):,} origins (PyEMD extrapolated from {PEER_WINDOWS})",
                windows_s,
                peer_windows_s * len(ends) / PEER_WINDOWS,
                "2,000×",
            ),
            row(
                f"Unequal work: PyEMD with all its defaults (extrapolated from {DEFAULTS_TRIALS} trials)",
                call_s,
                defaults_s * TRIALS / DEFAULTS_TRIALS,
            ),
            row(f"Ten times as long ({len(long)} components), as a Python call", long_s, None, peak_gb=long_gb),
        ],
    )
    agreement = [
        {"Decomposer": name, "Components": len(components)}
        | {f"Period of imf{number} (samples)": period for number, period in enumerate(mean_periods(components[:4]), 1)}
        for name, components in (("gicast", ours), ("PyEMD", theirs))
    ]
    agreement[0]["Largest difference (A)"] = max(np.abs(a - b).max() for a, b in zip(ours, theirs, strict=False))
    publish("Agreement with PyEMD", agreement)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=USUAL_SAMPLES)
    main(parser.parse_args().samples)
