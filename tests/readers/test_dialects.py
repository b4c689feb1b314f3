"""Each way of saving a table gives the same record as the clean file, or an error that says where and why not."""

import gzip
import io
import lzma

import pandas as pd
import pytest
import xlwt

from tests.readers.samples import AMPERES, TIMES, assert_clean, notes, read, refusal, table, values_of, workbook, zipped

CLEAN = table("time,gic", "{t},{v}")
COMMAS = ("1,5", "-0,25", "12,0")
LAYOUTS = {
    "semicolons and decimal commas": table("time;gic", "{t};{v}", COMMAS),
    "tabs": table("time\tgic", "{t}\t{v}", COMMAS),
    "bars": table("| time | gic |\n|---|---|", "| {t} | {v} |"),
    "spaces": table("time gic", "{t} {v}"),
    "spaces and decimal commas": table("date time gic", "{t} {v}", COMMAS),
    "padded spaces": table("Date       Time      Neutral current (A)", "  {t}   {v:>8}  "),
    "spaced names with units": table("Time (UTC) GIC (A)", "{t} {v}"),
    "spaced bare unit": table("Time GIC mA", "{t} {v}", ("1500", "-250", "12000")),
    "spaced units row": table("Date Time GIC\nyyyy-mm-dd hh:mm:ss mA", "{t} {v}", ("1500", "-250", "12000")),
    "spaced lone unit": table("Time GIC\n     mA", "{t} {v}", ("1500", "-250", "12000")),
    "spaced units in cells": table("time gic", "{t} {v} mA", ("1500", "-250", "12000")),
    "spaces and quotes": table('"time" "gic"', '"{t}" {v}'),
    "quoted decimal commas": table('"time","gic"', '"{t}","{v}"', COMMAS),
    "commas in a quoted note": table("time,note,gic", '{t},"a, ""b"", c",{v}'),
    "line breaks in quoted cells": table('time,note,"GIC\n(A)"', '{t},"one\ntwo",{v}'),
    "a stray quote": table("time,note,gic", '{t},5" pipe,{v}'),
    "trailing delimiters": table("time,gic,,", "{t},{v},,"),
    "trailing delimiters on rows only": table("time,gic", "{t},{v},"),
    "sep line": table("sep=;\ntime;gic", "{t};{v}"),
    "no header": table("", "{t},{v}"),
    "no header under a title": table("Ling'ao unit 1", "{t},{v}"),
    "no header under a padded title": table("GIC record,", "{t},{v}"),
    "no header under comments": table("# logger 7\n# firmware 2.1, build 9", "{t} {v}"),
    "no header, with device": table("", "10184,{t},{v}"),
    "no header, with counter": table("", "{n},{t},{v}"),
    "header in a comment": table("# made by savetxt\n# time,gic", "{t},{v}"),
    "header above comments": table("time,gic\n# calibrated", "{t},{v}"),
    "metadata like rows": table("Start,2024-05-13 22:10:00\nLatitude,22.6\n2024,5\n\ntime,gic", "{t},{v}"),
    "a date for a title": table("2024-05-13,\nLogger,7\ntime,gic", "{t},{v}"),
    "units row": table("time,gic\nUTC,mA", "{t},{v}", ("1500", "-250", "12000")),
    "Campbell TOA5": table(
        '"TOA5","Sub1","CR1000"\n"TIMESTAMP","RECORD","GIC_Avg"\n"TS","RN","kA"\n"","","Avg"',
        '"{t}",{n},{v}',
        ("0.0015", "-0.00025", "0.012"),
    ),
    "unit above the table": table("# Unit: mA\ntime,gic", "{t},{v}", ("1500", "-250", "12000")),
    "unit in the title": table("Neutral current in mA", "{t},{v}", ("1500", "-250", "12000")),
    "Chinese unit above": table("单位：毫安\n时间,电流", "{t},{v}", ("1500", "-250", "12000")),
    "units in cells": table("time,gic", "{t},{v}", ("1.5 A", "-250mA", "0.012 kA")),
    "a unit column": table("time,value,unit", "{t},{v},mA", ("1500", "-250", "12000")),
    "a historian's tag": table("tag,time,value", "GIC_T1_mA,{t},{v}", ("1500", "-250", "12000")),
    "a state that looks like a unit": table("Substation in MA\ntime,gic", "{t},{v}"),
    "one name for date and time": table("time,gic_mA", "{t:%Y-%m-%d,%H:%M:%S},{v}", ("1500", "-250", "12000")),
    "tabs as padding": table("time\t\t\tgic (mA)", "{t}\t\t{v}", ("1500", "-250", "12000")),
    "pandas index": table(",time,gic", "{n},{t},{v}"),
    "R row names": table('"time","gic"', '"{n}",{t},{v}'),
    "current first": table("gic,time", "{v},{t}"),
    "other columns": table("No.,Site,When,Temp (°C),GIC,GIC flag,Battery current (A)", "{n},A,{t},21.5,{v},0,0.2"),
    "typographic numbers": table("time,gic", "{t},{v}", ("＋１.５", "−0.25", "1.2E+01")),
    "accountants' numbers": table("time,gic", "{t},{v}", ("+1.5", "(0.25)", "12.")),
    "grouped thousands": table("time,gic (mA)", '{t},"{v}"', ("1,500.0", "-250.0", "12,000.0")),
    "European thousands": table("time;gic (mA)", "{t};{v}", ("1.500,0", "-250,0", "12\xa0000,0")),
    "empty rows": CLEAN.replace("\n", "\n,\n \n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip(),
    "padding after a power cut": CLEAN + "\0" * 50,
    "newest first": "time,gic\n" + "".join(reversed(CLEAN.splitlines(True)[1:])),
    "repeated header": CLEAN.replace("-0.25\n", "-0.25\n\ufefftime,gic\n"),
    "remark between rows": CLEAN.replace("-0.25\n", "-0.25\nLogger restarted\n"),
    "footer": CLEAN + "Mean,4.4\nExported 2024-05-14 09:00 by SCADA\n3 rows\n",
    "cut off in the time": CLEAN + "2024-05-13 22:1",
    "gzip": gzip.compress(CLEAN.encode()),
    "zip from a Mac": zipped({"a/log.csv": CLEAN, "__MACOSX/a/._log.csv": b"\0\5\26\7", "README": "Hello, world"}),
    "gzip in a zip": zipped({"log.csv.gz": gzip.compress(CLEAN.encode())}),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(name):
    assert_clean(read(LAYOUTS[name]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk", "gb18030"])
def test_chinese_header_in_each_encoding(encoding):
    assert_clean(
        read(table("岭澳核电站\n时间,中性点电流（毫安）", "{t},{v}", ("1500", "-250", "12000")).encode(encoding))
    )


def test_windows_text_and_a_named_encoding():
    assert_clean(read(table("Mäntsälä\nZeit;Strom (A);Temp °C", "{t};{v};3", COMMAS).encode("cp1252")))
    assert_clean(read(table("時間,電流(A)", "{t},{v}").encode("big5"), encoding="big5"))
    assert "utf-8" in str(refusal(CLEAN, encoding="rot13"))


def test_workbook_with_title_notes_sheet_and_split_times():
    times = [pd.Timestamp(time).to_pydatetime() for time in TIMES]
    rows = [[None, time, value] for time, value in zip(times, AMPERES, strict=True)]
    assert_clean(
        read(workbook({"Notes": [["Read me", "first"]], "Data": [["Title"], [], [None, "Time", "GIC"], *rows]}))
    )
    split = [[time.date(), time.time(), value] for _, time, value in rows]
    assert_clean(read(workbook({"Data": [["Date", "Time", "GIC"], *split]})))


def test_a_workbook_of_excel_97():
    book, saved = xlwt.Workbook(), io.BytesIO()
    book.add_sheet("Read me").write(0, 0, "Exported on 2024-06-17")
    sheet = book.add_sheet("Data")
    sheet.write(0, 0, "时间")
    sheet.write(0, 1, "电流 (mA)")
    for row, (time, value) in enumerate(zip(TIMES, AMPERES, strict=True), 1):
        sheet.write(row, 0, pd.Timestamp(time).to_pydatetime(), xlwt.easyxf(num_format_str="d/m/yy h:mm"))
        sheet.write(row, 1, value * 1000)
    book.save(saved)
    assert_clean(read(saved.getvalue(), "log.xls"))
    assert "cannot be opened as a workbook" in str(refusal(saved.getvalue()[:700], "log.xls"))


@pytest.mark.parametrize("name", ["Ток, мА", "GIC мА", "Corriente (mA)", "Strøm [mA]", "Virta_mA"])
def test_the_current_in_other_languages(name):
    assert_clean(read(table(f"time;{name}", "{t};{v}", ("1500", "\u2010250", "12000"))))


def test_a_unit_in_an_unknown_encoding_is_not_taken_for_amperes():
    assert "unit" in str(refusal(table("Время;GIC мА", "{t};{v}").encode("cp1251")))


def test_sheets_are_joined_unless_they_are_different_monitors():
    def sheet(rows, factor=1):
        return [["time", "gic"], *([TIMES[row], AMPERES[row] * factor] for row in rows)]

    assert_clean(read(workbook({"early": sheet([0, 1]), "late": sheet([2])})))
    rivals = workbook({"T1": sheet(range(3), 2), "T2": sheet(range(3))})
    assert [choice.value for choice in refusal(rivals).choices] == ["T1", "T2"]
    assert_clean(read(rivals, sheet="T2"))
    assert '"T3"' in str(refusal(rivals, sheet="T3"))


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "NaN",
        "NA",
        "n/a",
        "#N/A",
        "#DIV/0!",
        "null",
        "--",
        "inf",
        "-9999",
        "99999",
        "缺测",
        "#¡DIV/0!",
        "#Н/Д",
        "-2147483648",
    ],
)
def test_missing_values(cell):
    assert values_of(read(table("time,gic", "{t},{v}", (cell, "-0.25", "12")))) == [None, -0.25, 12]


def test_nines_among_like_readings_are_no_fill():
    assert values_of(read(table("time,gic_mA", "{t},{v}", ("-999", "-1200", "400")))) == [-0.999, -1.2, 0.4]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("-0.25", "abc"), 'line 3: "abc" in "gic" is not a number'),
        (CLEAN.replace("-0.25", "-0.25x"), 'line 3: "-0.25x" is not a number'),
        (CLEAN.replace("-0.25", "1.2.3"), "line 3"),
        (CLEAN.replace("22:10:10", "22:70:10"), 'line 3: "2024-05-13 22:70:10" is not a time'),
        (CLEAN.replace("2024-05-13 22:10:00", "noon"), 'line 2: "noon" is not a time'),
        (CLEAN.replace("2024-05-13 22:10:20", "2024-02-30 22:10:20"), "line 4"),
        (CLEAN.replace("2024-05-13 22:10:10", ""), "line 3"),
        (CLEAN.replace(",-0.25", ";-0.25"), "line 3"),
        (CLEAN.replace("-0.25", "-0,25"), "line 3: the row has more cells"),
        ("\n\n" + CLEAN.replace("-0.25", "abc").replace("\n", "\r\n"), "line 5"),
    ],
)
def test_a_bad_row_is_named_and_can_be_left_out(text, words):
    error = refusal(text)
    assert f"log.csv, {words}" in str(error)
    assert "--skip-bad-rows" in str(error)
    assert len(values_of(read(text, skip_bad_rows=True))) == 2
    assert "Left out line" in notes(text, skip_bad_rows=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (table("time,gic", "{t},{v}", COMMAS), "decimal mark"),
        (table("time,gic", "{t},{v}", ("1,5", "2", "3")), "decimal mark"),
        (table("time,gic", "{t},{v}", ("1,5", "2,5", "3")), "decimal mark"),
        (table("time,gic,", "{t},{v},", COMMAS), "decimal mark"),
        (CLEAN.replace("-0.25\n", "-0.25\ntime,gic (mA)\n"), "line 4: a new header"),
        (table("# time,gic", "{t},{v}").replace("-0.25\n", "-0.25\n# time,gic_mA\n"), "line 4: the columns change"),
        (table("time gic", "{t} {v}").replace("-0.25\n", "-0.25\ntime gic_mA\n"), "line 4"),
        (table("time x y z", "{t} 1 2 {v}").replace(" 2 -0.25", " -0.25"), "line 3: a cell is absent"),
        (table("Input 4-20 mA\ntime,gic", "{t},{v}"), "--unit mA"),
        (table("time,a,b", "{t},{v},1"), "--gic-column a or --gic-column b"),
        (table("time,gic", "{t},<{v}"), 'line 2: "<1.5" in "gic" is not a number'),
        (b"log.csv".ljust(257, b"\0") + b"ustar".ljust(255, b"\0") + CLEAN.encode(), "tar archive"),
        ("time\tgic\n#\n2024-05-13 22:10:00\tabc\n", "line 3"),
        (lzma.compress(CLEAN.encode()), "Unpack it first"),
        (table("date,time,gic", "{t:%Y-%m-%d,%H:%M:%S},{v}").replace("22:10:10", ""), "line 3"),
        (table("time,gic", "20052012 {t:%H%M%S},{v}"), "is not a time"),
        ("", "is empty"),
        ("time,gic\n", "no rows"),
        (table("time,gic", "{t},"), "every value is missing"),
        ("a,b\n1,2\n3,4\n", "holds times"),
        (b"%PDF-1.7\n\x89\x81\x8d\x00\xff\xfe" * 9, "log.csv"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or cut off"),
    ],
)
def test_refusals(text, words):
    assert words in str(refusal(text))


def test_a_negative_reading_after_a_spaced_time_is_not_its_zone():
    assert values_of(read(table("", "{t} {v}", ("-1,5", "-10,25", "-12,0")))) == [-1.5, -10.25, -12]


def test_thousands_or_decimals_is_asked():
    text = table("time,gic (mA)", '{t},"{v}"', ("1,500", "-250", "12,000"))
    assert [choice.flag for choice in refusal(text).choices] == ["--decimal point", "--decimal comma"]
    assert_clean(read(text, decimal="point"))
    assert "ambiguous" in str(refusal(table("time;gic (mA)", "{t};{v}", ("1.500", "-250", "12.000"))))
    assert values_of(read(table("time;gic", "{t};{v}", ("1,500", "-2,250", "12,000")))) == [1.5, -2.25, 12]


def test_a_last_value_that_lost_its_decimals_is_left_out():
    text = "time,gic\n" + "".join(f"2024-05-13 22:{n // 60:02}:{n % 60:02},{10 + n / 7:.2f}\n" for n in range(100))
    assert len(values_of(read(text.strip()))) == 100
    assert len(values_of(read(text[:-5]))) == 99
    assert "line 101 at the end, which is cut off" in notes(text[:-5])
