"""The tables of docs/results.md: `python -m benchmarks.skill [causal] [protocols] [fields]`. About 8 minutes."""

import sys

import numpy as np
import pandas as pd

import gicast
from benchmarks.records import STORMS, nerc
from benchmarks.report import publish
from engine.names import DEFAULT_MODELS, MODEL_LABELS

PAGE = "results.md"
# No default was chosen on these. They were picked for their monitors and cadences, before any was scored.
RECORDS = (
    "2018E01_10193",
    "2015E06_10184",
    "2015E02_10107",
    "2013E01_10215",
    "2023E02_10427",
    "2023E02_10385",
    "2015E06_10397",
    "2024E02_10380",
)
FIELD_STORMS = {"20170907": "2017-09", "20240510": "2024-05"}
SEEDS = 5
CLOCK_IS_OFF = "2024E04_10397"


def cells(skills: pd.Series) -> dict[str, str]:
    return {label: f"{skill:.3f}" for label, skill in skills.items()}


def skill_by_model(source, **settings) -> pd.Series:
    metrics = gicast.compare(source, **settings).metrics
    return metrics.set_index("model")["skill"].reindex(DEFAULT_MODELS).rename(MODEL_LABELS)


def causal() -> None:
    storms = {name: gicast.read(nerc(name)) for name in RECORDS}
    skills = pd.DataFrame({name: skill_by_model(storm, horizons=[10]) for name, storm in storms.items()})
    rows = [
        {"Record": f"`{name}`", "Cadence": f"{storm.index.diff().median().seconds} s"} | cells(skills[name])
        for name, storm in storms.items()
    ]
    summaries = {"**Mean**": skills.mean(axis=1), "Least": skills.min(axis=1)}
    publish("Causal skill", rows + [{"Record": name} | cells(each) for name, each in summaries.items()], PAGE)


def protocols() -> None:
    times = pd.date_range("2020-01-01", periods=12_000, freq="1s")
    walk = pd.Series(np.random.default_rng(0).normal(size=len(times)).cumsum(), times)
    rows = []
    for name, source in {"`2015E01_10184`": nerc("2015E01_10184"), "Random walk": walk}.items():
        paper = pd.DataFrame(skill_by_model(source, protocol="paper", seed=seed) for seed in range(SEEDS))
        skills = {
            "causal": skill_by_model(source),
            "paper (uses look-ahead)": paper.iloc[0],
            f"the same, mean of {SEEDS} seeds": paper.mean(),
            "their standard deviation": paper.std(),
        }
        rows += [{"Record": name, "Protocol": label} | cells(each) for label, each in skills.items()]
    publish("Both protocols", rows, PAGE)


def fields() -> None:
    rows, gains = [], []
    for storm, context in FIELD_STORMS.items():
        for path in sorted((STORMS / "nerc" / "test" / storm).iterdir()):
            name = path.name.split(".")[0]
            if name == CLOCK_IS_OFF:
                continue
            frame = gicast.read(path, *sorted((STORMS / "context" / context).iterdir()))
            start = max(frame[channel].first_valid_index() for channel in frame)
            end = min(frame[channel].last_valid_index() for channel in frame)
            settings = {"models": "ceemdan-cnn-lstm-attention", "horizons": [10, 60, 300]}
            alone, helped = (
                gicast.compare(frame[start:end], inputs=inputs, **settings).metrics.query("model != 'persistence'")
                for inputs in ((), ("x", "y", "z", "sym_h"))
            )
            labels = [f"{horizon:g} s" for horizon in alone["horizon_s"]]
            alone, helped = (pd.Series(each["skill"].to_numpy(), labels) for each in (alone, helped))
            gains.append(pd.concat([alone.add_suffix(", current alone"), (helped - alone).add_suffix(", gain")]))
            rows.append({"Record": f"`{name}`"} | cells(gains[-1]))
    publish("Field inputs", [*rows, {"Record": "**Mean**"} | cells(pd.DataFrame(gains).mean())], PAGE)


if __name__ == "__main__":
    for table in (causal, protocols, fields):
        if table.__name__ in sys.argv or not sys.argv[1:]:
            table()
