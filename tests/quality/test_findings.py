import numpy as np
import pandas as pd
import pytest

from engine.corrections import corrected
from engine.marks import marks
from engine.quality import findings, suspect
from engine.readers import read_record
from engine.record import Channel, Record, nanoseconds

HEALTHY = ["20151220/2015E06_10184", "20151220/2015E06_10397", "20150317/2015E01_10205", "20231201/2023E04_10253"]


@pytest.fixture(scope="module")
def training(shared):
    return lambda name: read_record([shared / f"storms/nerc/train/{name}.csv.gz"]).gic.readings.dropna()


@pytest.fixture(scope="module")
def healthy(training):
    return training("20150317/2015E01_10205")


def record_of(readings, **others):
    series = {"gic": readings, **others}
    return Record({name: Channel.from_rows(each.index, each) for name, each in series.items()})


def by_kind(readings, **others):
    return {each.kind: each for each in findings(record_of(readings, **others))}


def changed(readings, rows, values):
    readings = readings.copy()
    readings.iloc[rows] = values
    return readings


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("2017E02_10420", {"interpolated", "one-sided"}, {"wrapped"}),
        ("2024E02_10116", {"spikes"}, {"wrapped", "interpolated", "flat", "one-sided"}),
        ("2024E04_10701", {"wrapped"}, {"impossible", "interpolated"}),
    ],
)
def test_the_faulty_monitors_are_flagged_for_the_right_reasons(shared, name, present, absent):
    record = read_record([shared / f"formats/faulty-monitors/{name}.csv.gz"])
    kinds = {each.kind for each in findings(record)}
    assert present <= kinds
    assert not absent & kinds
    assert abs(marks(record)[0].value) < 100


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_rounded_records_are_left_alone(training, name):
    readings = training(name)
    assert by_kind(readings).keys() <= {"gaps"}
    assert not suspect(readings).any()


@pytest.mark.parametrize("name", ["20150622/2015E02_10184", "20131002/2013E02_10397", "20230323/2023E02_10385"])
@pytest.mark.parametrize("every", ["2s", "10s", "60s", "300s"])
def test_a_real_peak_is_never_a_spike_however_slow_the_logger(training, name, every):
    readings = training(name).resample(every).first().dropna()
    large = readings.abs() > 0.6 * readings.abs().max()
    assert not suspect(readings, ["spikes"])[large].any()


def test_spikes_are_found_at_their_rows_and_the_worst_comes_first(healthy):
    rows = [5000, 20_000, 20_001, 20_010]
    spiked = changed(healthy, rows, healthy.iloc[rows] + [8, -60, -20, 30])
    assert np.flatnonzero(suspect(spiked)).tolist() == rows
    assert [*by_kind(spiked)["spikes"].worst] == [*healthy.index[[20_000, 20_001]]]


@pytest.mark.parametrize("scale", [1e-3, 20])
def test_faults_are_found_at_any_scale(healthy, scale):
    assert by_kind(changed(healthy, 5000, 30) * scale).keys() - {"offset"} == {"spikes"}


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("flat", np.full(600, 1.23)),
        ("interpolated", np.linspace(-1, 2, 600)),
        ("interpolated", np.linspace(-1, 2, 600).round(1)),
        ("wrapped", 6553.6 - np.linspace(0.1, 9, 600)),
        ("impossible", np.full(600, -9999)),
    ],
)
def test_a_faulty_run_is_located_and_its_correction_clears_it(healthy, kind, values):
    faulty = changed(healthy, slice(20_000, 20_600), values)
    rows = np.flatnonzero(suspect(faulty))
    assert len(rows) > 500
    assert 19_990 < rows[0] < rows[-1] < 20_610
    [found] = findings(record_of(faulty))
    assert found.kind == kind
    assert findings(corrected(record_of(faulty), [found.fix]), [found.fix]) == []


def test_a_wrap_at_hundredths_of_an_ampere_is_found(healthy):
    assert (suspect(healthy % 655.36, ["wrapped"]) == (healthy < 0)).all()


def test_offsets_and_lost_signs(healthy):
    assert by_kind(healthy - 4)["offset"].fix.amount == pytest.approx(-4, abs=0.3)
    assert "one-sided" in by_kind(healthy.abs())
    assert by_kind(healthy.iloc[:300] + 5) == {}


def test_gaps_are_counted_whether_rows_are_absent_or_empty(healthy):
    holed = changed(healthy, slice(9000, 9010), np.nan).drop(healthy.index[[100, *range(3000, 4000)]])
    [found] = findings(record_of(holed))
    assert found.spans.tolist() == nanoseconds(healthy.index)[[[2999, 4000], [8999, 9010], [99, 101]]].tolist()
    assert found.message.startswith("3 gaps")


def test_a_change_of_cadence_is_not_a_row_of_gaps(healthy):
    found = by_kind(pd.concat([healthy.iloc[:20_000], healthy.iloc[20_000::5]]))
    assert [*found] == ["cadence"]
    assert found["cadence"].message.startswith("From 2 s to 10 s")
    assert found["cadence"].worst[0] == healthy.index[20_000]


def test_jitter_is_no_fault(healthy):
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-200, 200, len(healthy)), unit="ms")
    assert by_kind(healthy.set_axis(healthy.index + jitter)) == {}


def test_repeats_that_disagree_are_counted(healthy):
    message = by_kind(pd.concat([healthy, healthy.iloc[:5], healthy.iloc[10:12] + 0.1]))["repeats"].message
    assert message.startswith("7 rows")
    assert "At 2 times the values disagree" in message


def test_a_clock_in_local_time_is_found_against_a_magnetometer(shared):
    field = read_record([shared / "storms/context/2024-05/frd20240510min.min"]).channels
    field = {name: field[name].readings for name in "xy"}
    local, right, unrelated = (
        read_record([shared / f"storms/nerc/{name}.csv.gz"]).gic.readings
        for name in ("test/20240510/2024E04_10397", "test/20240510/2024E04_10427", "train/20230323/2023E02_10397")
    )
    assert by_kind(local, **field)["clock"].fix.amount == 4 * 3600
    assert by_kind(right.shift(freq="330min"), **field)["clock"].fix.amount == -5.5 * 3600
    for readings in (local.shift(freq="4h"), right, unrelated.shift(freq=right.index[0] - unrelated.index[0])):
        assert "clock" not in by_kind(readings, **field)


@pytest.mark.parametrize("seed", range(40))
def test_odd_records_give_a_report(seed):
    random = np.random.default_rng(seed)

    def odd():
        count = random.choice([1, 2, 3, 40, 70, 2000])
        values = random.choice(random.choice([0, 0.1, -3, 6553, 1e300, np.nan], random.integers(1, 4)), count)
        steps = random.choice([1e-3, 1, 60, 1e5], random.integers(1, 3))
        return pd.Series(values, pd.to_datetime(random.choice(steps, count).cumsum(), unit="s", utc=True))

    record = record_of(odd(), x=odd(), sym_h=odd())
    assert all(each.message.endswith(".") for each in findings(record))
    assert len(suspect(record.gic.readings)) == len(record.gic.readings)
    assert all(record.start <= each.time <= record.end for each in marks(record))


def test_a_spike_down_to_the_median_is_dated_by_its_own_time():
    values = np.r_[np.zeros(600), np.full(400, 9.0)]
    values[800] = 0
    readings = pd.Series(values, pd.date_range("2024-05-13", periods=1000, freq="s", tz="UTC"))
    assert "0 A at 13 May 2024 00:13:20" in by_kind(readings)["spikes"].message
