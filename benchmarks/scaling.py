"""Each command, and its Python call, on ten minutes, 26 hours and ten times that: `python -m benchmarks.scaling`."""

import tempfile
import time
from pathlib import Path

import gicast as api
from benchmarks.processes import gicast
from benchmarks.records import USUAL_SAMPLES, usual_record
from benchmarks.report import publish
from engine.writing import write_csv

SIZES = {"10 min": 600, "26 h": USUAL_SAMPLES, "260 h": 10 * USUAL_SAMPLES}
COMMANDS = {
    "`convert`": ["convert", "storm.csv", "-o", "out.csv"],
    "`import`, with the quality report": ["import", "storm.csv", "--name", "storm"],
    "`decompose`": ["decompose", "storm.csv", "-o", "modes.csv"],
    "`forecast`": ["forecast", "storm.csv", "-o", "forecasts"],
    "`compare`, six models": ["compare", "storm.csv", "-o", "results"],
}
CALLS = {
    "`gicast.read`": lambda path, storm: api.read(path),
    "`gicast.decompose`": lambda path, storm: api.decompose(storm),
    "`gicast.forecast`": lambda path, storm: api.forecast(storm),
    "`gicast.compare`, baselines": lambda path, storm: api.compare(storm, models="autoregression"),
    "`gicast.figures.overview`": lambda path, storm: api.figures.overview(storm),
}


def row(work: str, seconds: list[float], peaks_gb: list[float] | None = None) -> dict:
    cells = {"Work": work} | {f"{size} (s)": each for size, each in zip(SIZES, seconds, strict=True)}
    cells["Time, tenfold"] = f"{seconds[2] / seconds[1]:.1f}×"
    if peaks_gb:
        cells |= {"Peak at 260 h (GB)": peaks_gb[2], "Memory, tenfold": f"{peaks_gb[2] / peaks_gb[1]:.1f}×"}
    return cells


def call_seconds(call, path: Path) -> float:
    storm = api.read(path)
    started = time.perf_counter()
    call(path, storm)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folders = [Path(temporary, str(samples)) for samples in SIZES.values()]
        for folder, samples in zip(folders, SIZES.values(), strict=True):
            write_csv(usual_record(samples).to_frame(), folder / "storm.csv")
        rows = []
        for work, arguments in COMMANDS.items():
            gicast(folders[0], *arguments)  # compiles, if nothing has yet
            seconds, peaks_gb = zip(*(gicast(folder, *arguments, *again(arguments)) for folder in folders), strict=True)
            rows.append(row(work, list(seconds), list(peaks_gb)))
        for work, call in CALLS.items():
            call_seconds(call, folders[0] / "storm.csv")  # imports
            first, second = zip(
                *([call_seconds(call, each / "storm.csv") for _ in range(2)] for each in folders), strict=True
            )
            rows.append(row(work, list(first)) | {"Time, tenfold, second call": f"{second[2] / second[1]:.1f}×"})
    publish("Small and large records", rows)


def again(arguments: list[str]) -> list[str]:
    """A batch would pass over a record that it has done."""
    return ["--again"] if arguments[0] in ("forecast", "compare") else []


if __name__ == "__main__":
    main()
