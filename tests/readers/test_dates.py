"""Day, month and year in any order give the true times or a question, never other times."""

import random

import pandas as pd
import pytest

from engine.readers import AmbiguityError
from tests.readers.samples import assert_clean, read, refusal, table, times_of, workbook

# In the last forms of each order the parts have columns of their own.
ORDERS = {
    "day-first": ["%d/%m/%Y ", "%d.%m.%y ", "%d-%b-%y ", "%d %b %y ", "%d%b%y:", "%d/%m/%Y,", "%d,%m,%Y,", "%d,%b,%Y,"],
    "month-first": ["%m/%d/%Y ", "%m-%d-%y ", "%b %d %y ", "%m/%d/%y,", "%m,%d,%Y,", "%b,%d,%Y,"],
    "year-first": ["%Y-%m-%dT", "%y-%b-%d ", "%y/%m/%d ", "%y%b%d ", "%y-%m-%d,", "%Y,%m,%d,"],
    "year-day-month": ["%Y-%d-%m ", "%Y/%d/%m,", "%Y-%d-%b ", "%Y,%d,%m,"],
}


def rows_of(times, form):
    return "".join(f"{time:{form}},{n % 7}.5\n" for n, time in enumerate(times))


@pytest.mark.parametrize("seed", range(250))
def test_dates_in_a_random_order_are_read_right_or_asked_about(seed):
    rng = random.Random(seed)
    order = rng.choice(list(ORDERS))
    date = rng.choice(ORDERS[order])
    day = pd.Timestamp(rng.randint(1989, 2031), rng.randint(1, 12), rng.choice([1, 5, 10, 11, 12, 13, 24, 28]))
    # Within one day, nothing tells 2024-10-05 from the fifth of October.
    through_midnight = rng.random() < 0.5 or (order == "year-day-month" and day.day <= 12)
    start = day + pd.Timedelta("23:57:00" if through_midnight else "09:57:00")
    times = pd.date_range(start, periods=rng.randint(25, 60), freq=rng.choice(["10s", "30s"]))
    clock = "%H,%M,%S" if date.count(",") == 3 and rng.random() < 0.5 else "%H:%M:%S"
    text = rows_of(times[:: rng.choice([1, -1])], date + clock)
    try:
        record = read(text)
    except AmbiguityError:
        assert not through_midnight
        assert order in [choice.value for choice in refusal(text).choices]
        record = read(text, date_order=order)
    assert times_of(record) == [str(time) for time in times]


def test_a_year_of_two_digits_beside_a_months_name_is_asked_unless_the_header_tells():
    text = table("time,gic", "{t:%y-%b-%d %H:%M:%S},{v}")
    assert [choice.label for choice in refusal(text).choices] == ["24 May 2013", "13 May 2024"]
    assert_clean(read(text.replace("time", "time (yy-mmm-dd)")))
    assert_clean(read(table("time (dd-mmm-yy),gic", "{t:%d-%b-%y %H:%M:%S},{v}")))


def test_an_order_meant_for_another_file_leaves_plain_dates_alone():
    assert_clean(read(table("time,gic", "{t:%d-%b-%Y %T},{v}"), date_order="year-first"))
    assert_clean(read(table("time,gic", "{t},{v}"), date_order="day-first"))


def test_year_day_month_by_header_or_option():
    text = "time,gic\n2024-10-05 10:00,1\n2024-10-05 10:01,2\n"
    assert times_of(read(text))[0] == "2024-10-05 10:00:00"
    assert times_of(read(text.replace("time", "time (yyyy-dd-mm)")))[0] == "2024-05-10 10:00:00"
    assert times_of(read(text, date_order="year-day-month"))[0] == "2024-05-10 10:00:00"


def test_one_mistyped_date_does_not_turn_the_others_round():
    times = pd.date_range("2024-04-03 10:00", periods=200, freq="10s")
    assert "line 201" in str(refusal(rows_of(times, "%F %T") + "2024-14-03 10:33:20,1\n"))
    assert "ambiguous" in str(refusal(rows_of(times, "%d/%m/%Y %T") + "03/14/2024 10:33:20,1\n"))


@pytest.mark.parametrize("form", ["%d %b %T", "%b %d %T", "%d.%m. %T"])
def test_an_hour_is_not_taken_for_a_missing_year(form):
    assert "date" in str(refusal(table("time,gic", f"{{t:{form}}},{{v}}")))


def test_dates_that_a_spreadsheet_swapped():
    def saved(times):
        """What an American Excel makes of day-first text."""
        cells = [
            time.replace(day=time.month, month=time.day) if time.day <= 12 else f"{time:%d/%m/%Y %T}" for time in times
        ]
        return workbook({"a": [["time", "gic"], *([cell, 1.5] for cell in cells)]})

    early = pd.date_range("2024-05-10 23:58", periods=4, freq="min")
    assert times_of(read(saved(early))) == [str(time) for time in early]
    assert "line 4: 13 May 2024 00:00 follows 5 Dec" in str(refusal(saved(early + pd.Timedelta(days=2))))
    assert "swapped" in str(refusal(rows_of(early, "%Y%d%m%H%M%S")))


def test_two_storms_months_apart_are_not_swapped_dates():
    times = pd.date_range("2024-05-10 22:00", periods=9, freq="h").append(
        pd.date_range("2024-10-10", periods=9, freq="h")
    )
    assert times_of(read(rows_of(times, "%F %T"))) == [str(time) for time in times]


@pytest.mark.parametrize(
    "names",
    [
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "jan fev mar abr mai jun jul ago set out nov dez",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "tammik. helmik. maalisk. huhtik. toukok. kesäk. heinäk. elok. syysk. lokak. marrask. jouluk.",
        "янв фев мар апр мая июн июл авг сен окт ноя дек",
    ],
)
def test_months_in_other_languages(names):
    text = "".join(f"13 {name} 2024 22:10;1,5\n" for name in names.split())
    assert times_of(read(text)) == [f"2024-{month:02}-13 22:10:00" for month in range(1, 13)]


def test_a_named_column_of_months_names():
    assert_clean(read(table("Day,Month,Year,Time,gic", "{t:%d,%b,%Y,%T},{v}")))


@pytest.mark.parametrize(("header", "between", "blank"), [("date,time,gic", ",", ","), ("time,gic", " ", "")])
def test_a_date_that_is_written_only_when_it_changes(header, between, blank):
    times = pd.date_range("2024-05-10 23:00", periods=400, freq="10s")
    rows = [f"{f'{t:%d/%m/%Y}{between}' if n in (0, 360) else blank}{t:%T},1.5\n" for n, t in enumerate(times)]
    assert times_of(read("".join([header, "\n", *rows]))) == [str(time) for time in times]
    assert "line 2" in str(refusal("".join([header, "\n", *rows[350:]]), date_order="day-first"))
    assert "line 362: the clock passes midnight" in str(
        refusal("".join([header, "\n", *rows]).replace(f"11/05/2024{between}", blank), date_order="day-first")
    )
