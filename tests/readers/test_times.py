import time

import pandas as pd
import pytest

from tests.readers.samples import TIMES, assert_clean, notes, read, refusal, table, times_of, values_of

FORMS = [
    *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S.000000000+00:00", "%Y%m%dT%H%M%S", "%Y%m%d%H%M%S", "%Y%m%d_%H%M%S"),
    *("%Y/%m/%d %H:%M:%S UTC", "%Y.%m.%d %H.%M.%S", "%Y-%jT%H:%M:%S", "%Y:%j:%H:%M:%S", "%Y-%m-%d %H:%M:%S:000"),
    *(
        "%d/%m/%Y %H:%M:%S",
        "%d.%m.%Y %H:%M:%S,0",
        "%m/%d/%Y %I:%M:%S %p",
        "%m-%d-%y %I:%M:%S p.m.",
        "%H:%M:%S %d/%m/%Y",
    ),
    *(
        "%d-%b-%Y %H:%M:%S",
        "%Y-%d-%b %H:%M:%S",
        "%Y-%d-%m %H:%M:%S",
        "%d %B %Y %H:%M:%S",
        "%b %d, %Y %I:%M:%S%p",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S %Y",
    ),
    *("%Y年%m月%d日 %H时%M分%S秒", "%Y/%m/%d 下午%I:%M:%S"),
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("delimiter", [";", " "])
def test_written_times_under_any_name(form, delimiter):
    assert_clean(read(table(f"Moment{delimiter}gic", f"{{t:{form}}}{delimiter}{{v}}")))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Time,GIC", "{t:%d/%m/%Y,%H:%M:%S},{v}"),
        ("Time,Date,GIC", "{t:%H:%M:%S,%Y-%m-%d},{v}"),
        ("日期,时间,电流", "{t:%Y-%m-%d 00:00:00,%H:%M:%S},{v}"),
        ("Date,Time,Half,GIC", "{t:%m/%d/%Y,%I:%M:%S,%p},{v}"),
        ("Date,Time,GIC", "{t:%d.%m.%Y,%H.%M.%S},{v}"),
        ("Date,Time,GIC", "{t:%Y%m%d,%H%M%S},{v}"),
        ("Date,Time,GIC", "45426,06:{t:%M:%S}+08:00,{v}"),
        ("Date,Time,GIC", "{t:%F,1899-12-30 %T},{v}"),
        ("Date,Time,GIC", "{t:%F 00:00:00,1/0/1900 %T},{v}"),
        ("Date,Time,Half,Zone,GIC", "{t:%F,06:%M:%S},PM,EDT,{v}"),
        ("Date,Hour,Minute,Second,Half,GIC", "{t:%F,%I,%M,%S,%p},{v}"),
        ("Year,Month,Day,Time,Half,GIC", "{t:%Y,%m,%d,%I:%M:%S,%p},{v}"),
        ("Year,Month,Day,Time,GIC", "{t:%Y,%m,%d,18:%M:%S} EDT,{v}"),
        ("hh mm ss DD MM YYYY GIC", "{t:%H %M %S %d %m %Y} {v}"),
        ("Zeitzone: MESZ\nZeit,GIC", "{t:%Y-%m-14 00:%M:%S},{v}"),
        ("Date,Time,GIC", "45425,{t:%H:%M:%S},{v}"),
        ("Date,Hour,Minute,Second,GIC", "{t:%Y-%m-%d,%H,%M,%S},{v}"),
        ("Year,Month,Day,Hour,Minute,Second,GIC", "{t:%Y,%m,%d,%H,%M,%S},{v}"),
        ("Year,Month,Day,Time,GIC", "{t:%Y,%m,%d,%H:%M:%S},{v}"),
        ("YYYY MM DD hh mm ss GIC", "{t:%Y %m %d %H %M %S} {v}"),
        ("年,月,日,时,分,秒,电流", "{t:%Y,%m,%d,%H,%M,%S},{v}"),
        ("year doy hour min sec gic", "{t:%Y %j %H %M %S} {v}"),
        ("year,doy,time,gic", "{t:%Y,%j,%H:%M:%S},{v}"),
        ("Year,Day,HHMM,Seconds,GIC", "{t:%Y,%j,%H%M,%S},{v}"),
        ("Date,Time (s),GIC", "{t:%Y-%m-%d},798{t:%S},{v}"),
        ("", "{t:%Y %m %d %H %M %S} {v}"),
        ("", "{t:%Y %j %H %M %S} {v}"),
        ("", "{t:%Y %j %H:%M:%S} {v}"),
        ("Time (UTC),Local time,GIC", "{t},{t:%Y-%m-14 06:%M:%S},{v}"),
        ("Exported,When,GIC", "2025-01-01 09:00:00,{t},{v}"),
        ("Time,Zone,GIC", "{t:%Y-%m-14 06:%M:%S},UTC+8,{v}"),
        ("time,gic", "{t:%Y-%m-14T03:40:%S}+05:30,{v}"),
        ("time,gic", "{t:%Y-%m-%d 18:%M:%S} EDT,{v}"),
        ("Time (UTC+8),gic", "{t:%Y-%m-14 06:%M:%S},{v}"),
        ("time_bjt,gic", "{t:%Y-%m-14 06:%M:%S},{v}"),
        ("北京时间,电流", "{t:%Y-%m-14 06:%M:%S},{v}"),
        ("Time [America/New_York],gic", "{t:%Y-%m-%d 18:%M:%S},{v}"),
        ("time,gic\nUTC-04:00,A", "{t:%Y-%m-%d 18:%M:%S},{v}"),
        ("# Time zone: Europe/Helsinki\ntime,gic", "{t:%Y-%m-14 01:%M:%S},{v}"),
        ("# Export time 2024-06-01 10:00:00 CEST\ntime,gic", "{t},{v}"),
    ],
)
def test_times_in_several_columns_and_stated_zones(header, row):
    assert_clean(read(table(header, row)))


@pytest.mark.parametrize(
    "number",
    [
        lambda s: f"{s}",
        lambda s: f"{s}.000",
        lambda s: f"{s * 1000}",
        lambda s: f"{s * 10**9}",
        lambda s: f"{s:.9e}",
        lambda s: f"{s / 86400 + 25569:.10f}",
        lambda s: f"{s / 86400 + 25569:.5f}",
        lambda s: f"{s / 86400 + 2440587.5:.7f}",
    ],
)
@pytest.mark.parametrize("header", ["t0,gic\n", ""])
def test_unix_time_and_excel_dates(number, header):
    seconds = [int(pd.Timestamp(time).timestamp()) for time in TIMES]
    assert_clean(read(header + "".join(f"{number(s)},{v}\n" for s, v in zip(seconds, (1.5, -0.25, 12), strict=True))))


def test_gps_seconds_are_not_taken_for_unix_time():
    rows = "1715638200,1\n1715638210,2\n"
    assert "GPS seconds count from 1980" in str(refusal(f"gps_seconds,gic\n{rows}"))
    assert times_of(read(f"gps_unix_time,gic\n{rows}")) == TIMES[:2]


def test_am_and_pm_in_a_column_through_noon_and_midnight():
    times = pd.date_range("2024-05-13 10:30", periods=16, freq="h")
    text = "date,time,half,gic\n" + "".join(f"{t:%F,%I:%M,%p},1\n" for t in times)
    assert times_of(read(text)) == [str(time) for time in times]


def test_a_date_run_together_is_not_an_excel_date():
    assert "--time-origin" in str(refusal(table("date,time,gic", "040524,{t:%T},{v}")))


def test_fractions_of_seconds_and_of_days():
    assert times_of(read("t,gic\n1715638200.1,1\n1715638200.2,2\n"))[1] == "2024-05-13 22:10:00.200000"
    assert times_of(read("year,doy,gic\n2024,134.92361,1\n2024,134.92373,2\n")) == TIMES[:2]
    assert times_of(read("time,gic\n2024-05-13 23:59,1\n2024-05-13 24:00,2\n"))[1] == "2024-05-14 00:00:00"
    assert times_of(read("time,gic\n5/13/2024 12:00 AM,1\n5/13/2024 12:00 PM,2\n"))[0] == "2024-05-13 00:00:00"


def test_a_time_of_day_as_a_number():
    assert times_of(read("date,time,gic\n2024-05-13,0.923611,1\n2024-05-13,0.923727,2\n")) == TIMES[:2]
    assert "Name its column" in str(refusal("date,time,gic\n2024-05-13,22.10,1\n2024-05-13,22.11,2\n"))
    assert "times of day are absent" in str(refusal(table("date,gic", "2024-05-13,{v}")))


def test_a_vertical_field_is_not_an_excel_date():
    assert "holds times" in str(refusal("a,b\n" + "".join(f"{45407 + n % 7 / 10},1\n" for n in range(30))))


def test_day_and_month_are_asked_unless_the_data_or_the_header_tell():
    text = "time,gic\n03/04/2024 10:00:00,1\n03/04/2024 10:00:10,2\n"
    error = refusal(text)
    assert "line 2" in str(error)
    assert "--date-order day-first or --date-order month-first" in str(error)
    assert [choice.label for choice in error.choices] == ["3 April 2024", "4 March 2024"]
    assert times_of(read(text, date_order="month-first"))[0] == "2024-03-04 10:00:00"
    assert times_of(read(text.replace("time", "time (dd/mm/yyyy)")))[0] == "2024-04-03 10:00:00"
    assert times_of(read(text.replace("03/04", "04/04")))[0] == "2024-04-04 10:00:00"
    through_midnight = "time,gic\n03/04/2024 23:59:50,1\n04/04/2024 00:00:00,2\n"
    assert times_of(read(through_midnight))[0] == "2024-04-03 23:59:50"
    assert len(refusal("time,gic\n10/05/12 10:00,1\n10/05/12 10:01,2\n").choices) == 3


def local(times, zone="Europe/Helsinki"):
    return "time,gic\n" + "".join(f"{t:%Y-%m-%d %H:%M:%S},{n}\n" for n, t in enumerate(times.tz_convert(zone)))


AUTUMN = pd.date_range("2023-10-28 22:00", "2023-10-29 04:00", freq="10min", tz="UTC")


@pytest.mark.parametrize(
    "rows", [slice(None), slice(None, None, -1), slice(None, 16), slice(20, None), slice(None, None, 6)]
)
def test_the_hour_that_comes_twice(rows):
    times = AUTUMN[rows]
    readings = read(local(times), zone="Europe/Helsinki").gic.readings
    assert readings.to_dict() == {time: n for n, time in enumerate(times)}


def test_an_hour_that_came_twice_but_was_written_once_is_asked():
    text = local(AUTUMN.delete(range(12, 18)))
    assert "--fold first" in str(refusal(text, zone="Europe/Helsinki"))
    assert read(text, zone="Europe/Helsinki", fold="second").gic.readings.index.equals(AUTUMN.delete(range(12, 18)))
    assert len(values_of(read(text, zone="Europe/Helsinki", fold="skip"))) == len(AUTUMN) - 12


def test_a_clock_that_goes_back_is_not_taken_for_utc():
    assert "line 20: the clock goes back an hour" in str(refusal(local(AUTUMN)))
    assert read(local(AUTUMN), zone="UTC").gic.disagreeing_repeats == 6


def test_the_hour_that_never_comes():
    spring = pd.date_range("2024-03-10 05:00", periods=24, freq="10min", tz="UTC")
    assert read(local(spring, "America/New_York"), zone="america/new_york").gic.readings.index.equals(spring)
    assert "line 14: 2024-03-10 02:00:00 never came" in str(
        refusal(local(spring, "Etc/GMT+5"), zone="America/New_York")
    )


def test_a_twelve_hour_clock_without_am_or_pm():
    assert "no AM or PM" in str(
        refusal("t,gic\n" + "".join(f"2024-05-13 {c},1\n" for c in ("12:58", "12:59", "1:00", "1:01")))
    )


@pytest.mark.parametrize(
    "text",
    [
        table("time,gic", "{t} CST,{v}"),
        *(
            table(f"{words},gic", "{t},{v}")
            for words in ("Local time", "Heure locale", "All times are local\ntime", "Station 1 (UTC+8)\ntime")
        ),
    ],
)
def test_an_unclear_zone_is_asked(text):
    assert "--zone" in str(refusal(text))
    assert times_of(read(text, zone="UTC+8"))[0] == "2024-05-13 14:10:00"


def test_a_named_zone_leaves_zoned_times_alone():
    text = table("time,gic", "{t}Z,{v}")
    assert_clean(read(text, zone="Asia/Shanghai"))
    assert "not applied" in notes(text, zone="Asia/Shanghai")
    for name in ("Mars/Olympus", "localtime", "../etc/passwd", "UTC+99"):
        assert "not one time zone" in str(refusal(text, zone=name))


def test_the_machines_zone_never_matters(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Pacific/Chatham")
        time.tzset()
        records = [read(table("time,gic", "{t},{v}")), read("t,gic\n1715638200,1.5\n1715638210,-0.25\n1715638220,12\n")]
    time.tzset()
    for record in records:
        assert_clean(record)


def test_times_without_a_date_need_an_origin():
    clocks = "time,gic\n23:59:50,1\n00:00:00,2\n"
    assert "--time-origin" in str(refusal(clocks))
    assert times_of(read(clocks, time_origin="2024-05-13")) == ["2024-05-13 23:59:50", "2024-05-14 00:00:00"]
    assert_clean(read("t (s),gic\n0,1.5\n10,-0.25\n20,12\n", time_origin="2024-05-14T06:10:00+08:00"))


def test_two_time_columns_are_asked_about():
    text = table("From,To,GIC", "{t:%Y-%m-%d %H:09:%S},{t},{v}")
    assert [choice.value for choice in refusal(text).choices] == ["From", "To"]
    assert_clean(read(text, time_column="to"))


def test_lost_seconds_are_named():
    times = pd.date_range("2024-05-13 22:10:20", periods=20, freq="10s")
    text = "time,gic\n" + "".join(f"{t:%m/%d/%Y %H:%M},{n}\n" for n, t in enumerate(times))
    assert "seconds were lost" in str(refusal(text))
    assert times_of(read(text, repeats="spread")) == [str(time) for time in times]


def test_the_latest_row_of_a_repeated_time_wins_in_either_order():
    rows = [f"2024-05-13 22:10:{second:02},{n}\n" for n, second in enumerate([0, 1, 1, 2, 3])]
    for ordered in (rows, rows[::-1]):
        record = read("time,gic\n" + "".join(ordered))
        assert (values_of(record), record.gic.disagreeing_repeats) == ([0, 2, 3, 4], 1)


def test_a_given_cadence_steadies_or_thins_without_dating_a_reading_earlier():
    def seconds(written, cadence):
        text = "time,gic\n" + "".join(f"2024-05-13 22:10:{s:06.3f},{n}\n" for n, s in enumerate(written))
        return {time.second + time.microsecond / 1e6: n for time, n in read(text, cadence=cadence).gic.readings.items()}

    assert seconds([0.02, 0.97, 2.05, 3, 3.9], 1) == {0: 0, 1: 1, 2: 2, 3: 3, 4: 4}
    assert seconds(range(13), 5) == {0: 0, 5: 5, 10: 10, 15: 12}
    assert "10 s apart" in str(refusal(table("time,gic", "{t},{v}"), cadence=1))
