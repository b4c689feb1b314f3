"""The measured records that benchmarks run on."""

from pathlib import Path

import numpy as np
import pandas as pd

from engine.readers import read_record
from engine.record import Channel, Record

STORMS = Path(__file__).parents[2] / "shared" / "storms"
USUAL_SAMPLES = 93_600


def nerc(name: str) -> Path:
    return next(STORMS.glob(f"nerc/*/*/{name}.csv.gz"))


def usual_record(samples: int = USUAL_SAMPLES) -> Record:
    """A measured current at 1 s on which no model was tuned. Past 26 hours it runs there and back, with no step."""
    readings = read_record([nerc("2021E02_10181")]).gic.readings.dropna().iloc[:USUAL_SAMPLES]
    values = np.resize(np.concatenate([readings, readings[::-1]]), samples)
    times = pd.date_range(readings.index[0], periods=samples, freq="1s")
    return Record({"gic": Channel.from_rows(times, values)}, f"{samples} samples")


def spread_of_records(count: int) -> list[Path]:
    """Files at even steps through the training storms, and so of every cadence and length."""
    files = sorted(STORMS.glob("nerc/train/*/*.csv.gz"))
    step = len(files) // count
    return files[step // 2 :: step][:count]
