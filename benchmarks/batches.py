"""What a Dask cluster adds to a batch, and what a large batch would cost: `python -m benchmarks.batches`."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.records import spread_of_records
from benchmarks.report import publish
from tests.batches.commands import assert_same_tables
from tests.batches.dask_processes import dask_cluster
from tests.serving import GICAST

FLEET, CORES = 4000, 100


def run(arguments: list, folder: Path) -> tuple[float, float]:
    """The wall time and the CPU time of one command, which gets a workspace of its own in the folder."""
    environment = os.environ | {"GICAST_HOME": str(folder / "home")}
    before, start = os.times(), time.perf_counter()
    subprocess.run([*GICAST, *arguments, "-o", folder / "out"], env=environment, check=True, capture_output=True)
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])


def cpu_seconds(processes: list[subprocess.Popen]) -> float:
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes)


def measure(title: str, command: list[str], count: int, folder: Path) -> tuple[dict, dict]:
    arguments = [*command, *spread_of_records(count)]
    local_s, _ = run(arguments, folder / "local")
    with dask_cluster(folder / "dask", workers=psutil.cpu_count()) as (address, processes):
        scheduler, *workers = processes.values()
        idle = cpu_seconds([scheduler]), cpu_seconds(workers)
        cluster_s, client_cpu_s = run([*arguments, "--scheduler", address], folder / "cluster")
        scheduler_cpu_s, workers_cpu_s = cpu_seconds([scheduler]) - idle[0], cpu_seconds(workers) - idle[1]
    assert_same_tables(folder / "local" / "out", folder / "cluster" / "out")
    disk = sum(file.stat().st_size for file in (folder / "cluster").rglob("*") if file.is_file())
    overhead = {
        "Batch": f"{title}, {count} records",
        "Local (s)": local_s,
        "Cluster (s)": cluster_s,
        "Overhead": f"{cluster_s / local_s - 1:+.0%}",
        "Workers (CPU s)": workers_cpu_s,
        "Client (CPU s)": client_cpu_s,
        "Scheduler (CPU s)": scheduler_cpu_s,
    }
    scale = FLEET / count
    minutes = {
        f"Workers, on {CORES} cores (min)": workers_cpu_s * scale / CORES / 60,
        "Client, on one core (min)": client_cpu_s * scale / 60,
        "Scheduler (min)": scheduler_cpu_s * scale / 60,
    }
    return overhead, {
        "Batch": title,
        "Core-hours": workers_cpu_s * scale / 3600,
        **minutes,
        "Disk (GB)": disk * scale / 1e9,
    }


def main(small: bool) -> None:
    batches = [
        ("`forecast`", ["forecast"], 2 if small else 24),
        ("`compare`, six models", ["compare", *(["--epochs", "1"] if small else [])], 1 if small else 4),
    ]
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(*batch, Path(folder, str(number))) for number, batch in enumerate(batches)]
    publish("Cluster overhead", [overhead for overhead, _ in rows])
    publish("A large batch", [fleet for _, fleet in rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="only check that it runs")
    main(parser.parse_args().small)
