"""Runs every benchmark, one after another and each in a process of its own: `python -m benchmarks`."""

import subprocess
import sys

BENCHMARKS = [
    "decomposition",
    "experiment",
    "latency",
    "limits",
    "scaling",
    "batches",
    "forecasting",
    "pages",
    "upload",
    "replay",
    "start",
    "load",
]

failed = [name for name in BENCHMARKS if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
