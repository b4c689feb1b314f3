"""Habits of loggers and spreadsheets that pass for something else."""

import pandas as pd
import pytest

from tests.readers.samples import (
    AMPERES,
    TIMES,
    assert_clean,
    notes,
    read,
    refusal,
    table,
    times_of,
    values_of,
    workbook,
)

MILLI, MICRO = ("1500", "-250", "12000"), ("1500000", "-250000", "12000000")


@pytest.mark.parametrize(
    "header",
    [
        "Zeit;Strom [µA]",
        "time;GIC µA",
        "time;gic\n;µA",
        "Größe: Äänekoski, 5 °C\ntime;gic_µA",
        "Current in µA\ntime;gic",
        "# all currents are in microamps\ntime;gic",
    ],
)
def test_microamperes_in_windows_text(header):
    assert_clean(read(table(header, "{t};{v}", MICRO).encode("cp1252")))


@pytest.mark.parametrize("header", ["time;GIC(毫安)", "time;GIC值(mA)", "時間;電流(mA)", "time;值/mA"])
def test_a_few_chinese_characters_are_not_windows_text(header):
    assert_clean(read(table(header, "{t};{v}", MILLI).encode("gbk")))


@pytest.mark.parametrize("name", ["mA_gic", "mA neutral", "NeutralmA", "GIC (DC mA)", "GIC (milliamps DC)"])
def test_a_unit_anywhere_in_the_name(name):
    assert_clean(read(table(f"time,{name}", "{t},{v}", MILLI)))


@pytest.mark.parametrize("header", ["time,gic/10", "# Scale factor: 0.1\ntime,gic", "# Output in mV\ntime,value"])
def test_scaled_values_are_not_taken_for_amperes(header):
    assert "not recognised as a unit of current" in str(refusal(table(header, "{t},{v}")))


def test_a_scale_factor_of_one_changes_nothing():
    assert_clean(read(table("# Scale factor: 1.0\ntime,gic", "{t},{v}")))


def test_a_phase_current_is_not_taken_for_gic_beside_another_column():
    assert "several columns" in str(refusal(table("time,Phase current (A),T1", "{t},300.5,{v}")))


@pytest.mark.parametrize(("header", "mark"), [("time,direction,gic", ","), ("time gic", " ")])
def test_a_sign_apart_from_its_digits(header, mark):
    cells = [f"+{mark}1.5", f"-{mark}0.25", f"+{mark}12.0"]
    assert_clean(read(table(header, f"{{t}}{mark}{{v}}", cells)))


@pytest.mark.parametrize(
    ("header", "row", "hours"),
    [
        ("TimeJST,gic", "{t},{v}", 9),
        ("Time (UTC+5.5),gic", "{t},{v}", 5.5),
        ("UTC offset (hours),-5\ntime,gic", "{t},{v}", -5),
        ("Time zone: 8\ntime,gic", "{t},{v}", 8),
        ("time,utc_offset,gic", "{t},8,{v}", 8),
        ("time,utc_offset,gic", "{t},-5,{v}", -5),
        ("Station Helsinki, time series\ntime,zone,gic", "{t},3,{v}", 0),
    ],
)
def test_ways_to_state_the_zone(header, row, hours):
    assert times_of(read(table(header, row))) == [str(pd.Timestamp(t) - pd.Timedelta(hours=hours)) for t in TIMES]


@pytest.mark.parametrize("name", ["Time (New Zealand)", "Time (Helsinki)", "time_ET", "Time (ACST)"])
def test_a_hint_of_local_time_is_asked_about(name):
    assert "--zone" in str(refusal(table(f"{name},gic", "{t},{v}")))


@pytest.mark.parametrize(("form", "step"), [("%y%m%d%H%M", "1min"), ("%Y%j%H%M%S", "10s")])
def test_a_date_run_together_is_not_taken_for_unix_time(form, step):
    times = pd.date_range("2015-03-17 12:00", periods=200, freq=step)
    assert "runs like a clock" in str(refusal("time,gic\n" + "".join(f"{t:{form}},1.5\n" for t in times)))


@pytest.mark.parametrize("step", [1, 10, 20, 50, 60, 300])
def test_unix_time_at_any_cadence(step):
    seconds = range(1_503_171_200, 1_503_171_200 + 200 * step, step)
    record = read("time,gic\n" + "".join(f"{second},1.5\n" for second in seconds))
    assert [time.timestamp() for time in record.gic.readings.index] == list(seconds)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{t:%Y,%j,%H:%M:%S},{v}"),
        ("", "{t:%Y %m %d %H:%M:%S} {v}"),
        ("Y,M,D,h,m,s,gic", "{t:%Y,%m,%d,%H,%M,%S},{v}"),
        ("time,gic", "[{t}],{v}"),
        ('"time,gic"', '"{t},{v}"'),
        ("time,gic;;", "{t},{v};;"),
    ],
)
def test_more_layouts(header, row):
    assert_clean(read(table(header, row)))


def test_a_workbook_with_whole_rows_in_its_first_column():
    rows = [[line] for line in table("time,gic", "{t},{v}").splitlines()]
    record = read(workbook({"Sheet1": rows}), "log.xlsx")
    assert (times_of(record), values_of(record)) == (TIMES, AMPERES)


def test_a_unit_in_the_name_of_the_sheet():
    rows = [["time", "value"], *zip(TIMES, map(float, MILLI), strict=True)]
    assert_clean(read(workbook({"GIC (mA)": rows}), "log.xlsx"))


def test_remarks_under_the_table():
    record = read(table("time,gic", "{t},{v}", MILLI) + "Note: all values in mA\n# Times are UTC+8\n")
    assert (times_of(record)[0], values_of(record)) == ("2024-05-13 14:10:00", AMPERES)


@pytest.mark.parametrize(
    ("remark", "value"),
    [("missing value = -99", None), ("Missing data are marked as -99.", None), ("Missing rows: 99", -99)],
)
def test_a_fill_that_the_file_states(remark, value):
    assert values_of(read(table(f"# {remark}\ntime,gic", "{t},{v}", ("1.5", "-99", "99")))) == [1.5, value, 99]


@pytest.mark.parametrize(
    "summary",
    [
        [["Site", "North"], ["Start", "2024-05-13 22:10:00"], ["Peak", 3.2]],
        [["date", "max GIC"], ["2024-05-13", 55.5], ["2024-05-14", 66.5]],
    ],
)
def test_a_summary_sheet_is_no_part_of_the_readings(summary):
    times = [str(time) for time in pd.date_range("2024-05-13 23:50", periods=100, freq="10s")]
    book = workbook({"Info": summary, "Data": [["time", "gic"], *([time, 1.5] for time in times)]})
    record = read(book, "log.xlsx")
    assert (times_of(record), values_of(record)) == (times, [1.5] * 100)
    assert "Info" in notes(book)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("unix,local,half,gic", "{unix},09:00:00,AM,{v}"),
        ("unix,shift,gic", "{unix},AM,{v}"),
        ("time,shift,gic", "{t:%FT%TZ},AM,{v}"),
        ("time,local,half,gic", "{t:%F %T},09:00:00,AM,{v}"),
        ("Mon,Year,Month,Day,Hour,Minute,Second,GIC", "OTT,{t:%Y,%m,%d,%H,%M,%S},{v}"),
        ("MO,Year,DOY,Hour,Minute,Second,GIC", "OTT,{t:%Y,%j,%H,%M,%S},{v}"),
        ("time,GIC Mäntsälä", "{t},{v}"),
        ("time,GIC (A),Stroomstation", "{t},{v},4"),
    ],
)
def test_words_in_other_columns_do_not_move_the_readings(header, row):
    rows = (
        row.format(t=time, v=value, unix=time.value // 10**9)
        for time, value in zip(pd.to_datetime(TIMES), AMPERES, strict=True)
    )
    assert_clean(read("\n".join([header, *rows])))
