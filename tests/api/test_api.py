import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gicast
from engine.sources.simulated import november_2004
from engine.workspace import Workspace
from tests.models.records import at, noisy_sines

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


@pytest.fixture
def current():
    return pd.Series(noisy_sines(600), at(np.arange(600)))


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL):
        exec(example, names)
    assert all("measured" in figure.layout.title.text for figure in names["figures"])
    assert (tmp_path / "comparison.html").is_file()


def test_a_series_a_frame_and_a_file_give_the_same_forecasts(current, tmp_path):
    frame = pd.DataFrame({"Time": current.index.tz_convert("Asia/Tokyo"), "GIC": current.to_numpy()})
    frame.to_csv(tmp_path / "storm.csv", index=False)
    sources = [current, current.tz_localize(None), frame[::-1], tmp_path / "storm.csv"]
    first, *others = (gicast.compare(source, models="autoregression").forecasts for source in sources)
    for other in others:
        pd.testing.assert_frame_equal(first, other)


def test_provenance_and_look_ahead_travel_from_a_stored_storm_to_tables_and_figures():
    name = Workspace.open().storms.add(november_2004(1)).name
    storm = gicast.read(name).iloc[:2000]
    run = gicast.compare(storm, protocol="paper", models=["persistence"])
    for table in (run.metrics, run.forecasts, gicast.score(run.forecasts)):
        assert set(zip(table["provenance"], table["look_ahead"], strict=True)) == {("simulated", "uses look-ahead")}
    title = gicast.figures.comparison(run.forecasts).layout.title.text
    assert "simulated" in title
    assert "Uses look-ahead" in title


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda current: gicast.compare(current.reset_index(drop=True)), "needs a time"),
        (lambda current: gicast.compare(current.to_frame("volts")), "no readings in a column called gic"),
        (lambda current: gicast.compare(current.astype(str)), "does not hold numbers"),
        (lambda current: gicast.compare(current, epoch=3), "no setting called 'epoch'"),
        (lambda current: gicast.compare(current, test_start="03/04/2024"), "Cannot read '03/04/2024' as a time"),
        (lambda current: gicast.forecast(current.to_numpy()), "A source is a pandas"),
        (lambda current: gicast.score(current.to_frame()), "cannot be scored"),
        (lambda current: gicast.read("nowhere.csv"), "no file nowhere.csv"),
        (lambda current: gicast.read("nowhere.csv", date_order="odd"), "for date order"),
    ],
)
def test_bad_input_raises_a_plain_error(current, call, cause):
    with pytest.raises(gicast.GicastError, match=cause):
        call(current)
