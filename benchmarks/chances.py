"""Whether the chances of passing an alert level come true: `python -m benchmarks.chances FOLDER`.

FOLDER is NERC's training storms, a subfolder each. The shipped weights have seen them all, so each storm is forecast
by a smaller model that has not. It takes minutes, so `python -m benchmarks` leaves it out.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from benchmarks.report import publish
from engine.evaluation.exceedance import probability
from engine.pretrained import predict_peaks
from engine.pretrained.training import train
from engine.progress import silent
from engine.readers import ReadOptions
from engine.record import Channel, Record
from gicast.commands.pretrain import read_folders

FOLDS = 3
# Four to a doubling from 1 to 65 A, and off the loggers' round values, so that no reading ties with a level.
LEVELS_A = 1.013 * 2 ** np.arange(0, 6.1, 0.25)
BINS = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.995]


def unseen_peaks(folder: Path) -> Iterator[tuple[int, pd.DataFrame]]:
    """Each record's fold, and its forecasts of the peak once a minute, from ten minutes after its start."""
    storms = [read_folders([storm], ReadOptions(), silent) for storm in sorted(folder.iterdir())]
    for fold in range(FOLDS):
        taught = {name: each for n, storm in enumerate(storms) if n % FOLDS != fold for name, each in storm.items()}
        with tempfile.TemporaryDirectory() as model:
            train(taught, Path(model), members=1, steps=6000, variants=6, seed=0)
            os.environ["GICAST_PRETRAINED"] = model
            for readings in (each for storm in storms[fold::FOLDS] for each in storm.values()):
                rows = predict_peaks(Record({"gic": Channel(readings)}), readings.index[0], readings.index[-1])
                yield fold, rows.dropna(subset="observed").iloc[60::6]


def trials(fold: int, rows: pd.DataFrame, level_a: float) -> pd.DataFrame:
    """Near certainties, which are most rows and say little, are left out."""
    table = pd.DataFrame({"chance": probability(rows, level_a), "passed": rows["observed"] >= level_a})
    return table[table["chance"].between(BINS[0], BINS[-1])].assign(fold=fold, level_a=level_a)


def summary(levels: str, table: pd.DataFrame) -> dict[str, str]:
    row = {"Levels": levels}
    for span, rows in table.groupby(pd.cut(table["chance"], BINS), observed=True):
        heading = f"{100 * span.left:g}–{span.right:.1%}".replace(".0%", "%")
        row[heading] = f"{100 * rows['chance'].mean():.0f} / {100 * rows['passed'].mean():.0f}"
    odds, passed = logit(table[["chance"]]), table["passed"]
    refitted = cross_val_predict(
        LogisticRegression(), odds, passed, groups=table["fold"], cv=LeaveOneGroupOut(), method="predict_proba"
    )[:, 1]
    briers = {"Brier": table["chance"], "Recalibrated": refitted}
    return row | {name: f"{np.mean((chance - passed) ** 2):.4f}" for name, chance in briers.items()}


def main(folder: Path) -> None:
    peaks = list(unseen_peaks(folder))
    fixed = pd.concat([trials(fold, rows, level_a) for fold, rows in peaks for level_a in LEVELS_A])
    hindsight = pd.concat([trials(fold, rows, 1.0001 * rows["observed"].quantile(0.9)) for fold, rows in peaks])
    tables = {
        "Set beforehand, 1 to 65 A": fixed,
        "Of those, 10 A and over": fixed[fixed["level_a"] >= 10],
        "Each record's own 90th percentile": hindsight,
    }
    publish("Chances on unseen storms", [summary(*each) for each in tables.items()], "pretrained.md")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
