"""The field's formats. Real files are checked against their raw text, parsed here by other means."""

import csv
import gzip
import json
import math
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from engine.errors import GicastError
from engine.readers import ReadOptions, read_record
from tests.readers.samples import read, refusal, times_of, values_of, zipped


def raw_lines(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode().splitlines()


def test_every_nerc_file(shared):
    paths = [*shared.glob("storms/nerc/*/*/*.csv.gz"), *shared.glob("formats/faulty-monitors/*")]
    assert len(paths) >= 163
    for path in [*paths, shared / "storms/context/2017-09/2017E02_50100.csv"]:
        lines = raw_lines(path)[1:]
        frame = read_record([path]).to_frame()
        assert len(frame) == len({line.split(",")[1] for line in lines}), path
        assert list(frame) == (["gic"] if path in paths else ["x", "y", "z"])
        for _, written, *values in csv.reader([*lines[:: len(lines) // 7], lines[-1]]):
            time = datetime.strptime(written, "%m/%d/%Y %I:%M:%S %p").replace(tzinfo=UTC)
            assert frame.loc[time].tolist() == [float(value) for value in values], (path, written)


def test_every_iaga_file_of_xyz_or_indices(shared):
    paths = [*shared.glob("storms/**/*.min"), *shared.glob("storms/**/ASY*"), *shared.glob("formats/iaga2002/*XYZF*")]
    assert len(paths) >= 10
    for path in paths:
        rows = [line.split() for line in raw_lines(path) if line[:1].isdigit()]
        expected = np.array([row[6:] if "ASY" in path.name else row[3:6] for row in rows], dtype=float)
        frame = read_record([path], ReadOptions(zone="Asia/Shanghai")).to_frame()
        assert list(frame) == (["sym_h"] if "ASY" in path.name else ["x", "y", "z"])
        assert frame.index.strftime("%Y-%m-%d %H:%M:%S.000").tolist() == [" ".join(row[:2]) for row in rows]
        np.testing.assert_array_equal(frame, np.where(expected > 88000, np.nan, expected))


def test_boulders_h_and_d_and_h_and_e_agree_with_its_own_x_and_y(shared):
    folder = shared / "formats/iaga2002"
    from_d, from_e, as_xy = (
        read_record([folder / name]).to_frame().iloc[0]
        for name in ("bou20141101vmin.min", "BOU20200101vsec.sec", "bou20181024_XYZF_vmin.min")
    )
    assert math.hypot(from_d.x, from_d.y) == pytest.approx(20873.75)
    assert math.degrees(math.atan2(from_d.y, from_d.x)) * 60 == pytest.approx(552.7 - 9.99)
    assert math.hypot(from_e.x, from_e.y) == pytest.approx(math.hypot(20826.85, -86.75))
    assert math.atan2(from_e.y, from_e.x) == pytest.approx(math.radians(552.7 / 60) + math.atan2(-86.75, 20826.85))
    assert (from_d.z, from_e.z) == (47477.30, 46874.62)
    for turned in (from_d, from_e):
        assert (turned.x, turned.y) == pytest.approx((as_xy.x, as_xy.y), abs=50)


def test_omniweb_with_its_format_file_beside_given_zipped_or_absent(shared):
    listing, names = (shared / f"formats/omniweb/omni_20011106.{ending}" for ending in ("lst", "fmt"))
    expected = {}
    for year, day, hour, minute, *_, index in (line.split() for line in raw_lines(listing)):
        since = timedelta(days=int(day) - 1, hours=int(hour), minutes=int(minute))
        expected[datetime(int(year), 1, 1, tzinfo=UTC) + since] = float(index)
    assert "--sym-h-column 16" in str(refusal(listing.read_bytes(), "omni.lst"))
    for record in (
        read_record([listing]),
        read_record([names, listing]),
        read(zipped({path.name: path.read_bytes() for path in (listing, names)})),
        read(listing.read_bytes(), "omni.lst", sym_h_column="16"),
    ):
        assert list(record.channels) == ["sym_h"]
        assert record.channels["sym_h"].readings.to_dict() == expected


def test_cdaweb(shared):
    path = shared / "storms/context/2024-05/OMNI_HRO2_1MIN.csv.gz"
    expected = {pd.Timestamp(row[0]): float(row[-1]) for row in csv.reader(raw_lines(path)) if row[0][:1] == "2"}
    record = read_record([path])
    assert list(record.channels) == ["sym_h"]
    assert record.channels["sym_h"].readings.to_dict() == expected


def test_files_at_different_cadences_make_one_storm(shared):
    record = read_record(
        [shared / "storms/nerc/test/20240510/2024E04_10427.csv.gz", *shared.glob("storms/context/2024-05/*")]
    )
    assert {name: channel.cadence_s for name, channel in record.channels.items()} == {"gic": 5} | dict.fromkeys(
        ["x", "y", "z", "sym_h"], 60
    )
    days = read_record(sorted(shared.glob("storms/nov2004/*")))
    assert len(days.channels["x"].readings) == 6 * 1440
    assert days.channels["sym_h"].readings["2004-11-08 05:55Z"] == -394


def iaga(elements, *rows, comment="", kind="variation", day="08"):
    header = [" Format                 IAGA-2002", f" Data Type              {kind}", f" # {comment}"]
    header.append("DATE       TIME         DOY     " + "      ".join(f"GZH{letter}" for letter in elements))
    lines = [
        f"2004-11-{day} 00:0{n}:00.000 313 " + "".join(f"{value:10.2f}" for value in row) for n, row in enumerate(rows)
    ]
    return "\n".join([*(f"{line:69}|" for line in header), *lines]) + "\n"


SIXTY_DOWN = 20000 * math.sqrt(3)


@pytest.mark.parametrize(
    "text",
    [
        iaga("ZFYX", (SIXTY_DOWN, 40000, 10000, 17320.51)),
        iaga("DHZF", (1800, 20000, SIXTY_DOWN, 88888)),
        iaga("DHIF", (1800, 20000, 3600, 40000)),
        iaga("DIFG", (1800, 3600, 40000, 0)),
        iaga("HDZF", (20000, 30, SIXTY_DOWN, 40000), comment="D is given in degrees east"),
        iaga("HDZF", (17320.51, 10000, SIXTY_DOWN, 40000), comment="D in nT"),
        iaga("HDZF", (20000, -60, SIXTY_DOWN, 40000), comment="DECBAS 18600"),
        iaga("HDZF", (20000, 1860, SIXTY_DOWN, 40000), comment="DECBAS 215400"),
        iaga("HDZF", (20000, 1800, SIXTY_DOWN, 40000), comment="DECBAS 18100", kind="definitive"),
        iaga("HEZF", (10000, -17320.51, SIXTY_DOWN, 40000), comment="DECBAS 54000"),
    ],
)
def test_iaga_elements(text):
    assert read(text).to_frame().iloc[0].tolist() == pytest.approx([17320.51, 10000, SIXTY_DOWN], abs=0.02)


def test_iaga_fills_joined_days_and_damage():
    first = iaga("HDZF", (100, 0, 88888, 1), (100, 99999, 3, 1), (99999, 0, 3, 1))
    record = read(first + iaga("ZYXF", (3, 2, 1, 1), day="09"))
    assert record.to_frame().replace(np.nan, None).to_dict("list")["z"] == [None, 3, 3, 3]
    assert record.channels["x"].readings.dropna().tolist() == [100, 1]
    assert "line 6" in str(refusal(first.replace("99999.00", "9x999.00", 1)))
    assert len(read(first[:-25]).to_frame()) == 2


def test_kyoto_wdc_records():
    def line(index, component, hour, values):
        return (
            f"ASYSYM N6E01041108{component}{hour:02}{index}WDCC2KYOTO" + "".join(f"{v:6}" for v in [*values, 0]) + "\n"
        )

    text = (
        line("ASY", "H", 5, [7] * 60)
        + line("SYM", "D", 5, [8] * 60)
        + line("SYM", "H", 5, [99999, *range(-1, -60, -1)])
    )
    record = read(text)
    assert values_of(record, "sym_h") == [None, *range(-1, -60, -1)]
    assert times_of(record, "sym_h")[-1] == "2004-11-08 05:59:00"
    assert "line 3" in str(refusal(text[:-100]))


def test_omniweb_page_and_whole_records():
    page = (
        "<HTML><HEAD><TITLE>OMNIWeb Results</TITLE></HEAD><BODY>\n<B>Listing</B><hr><pre>Selected parameters:\n"
        " 1 SYM/H, nT\n 2 BZ, nT (GSM)\n\nYYYY DOY HR MN    1      2 \n"
        "2004 313  5 54 99999  -20.10\n2004 313  5 55  -394 9999.99\n</pre><hr></BODY></HTML>\n"
    )
    whole = "".join(f"2004 313  5 {m} " + " 1.0" * 37 + f" {v}" + " 2" * 4 + "\n" for m, v in ((54, 99999), (55, -394)))
    for record in (read(page), read(whole, "omni_min2004.asc")):
        assert list(record.channels) == ["sym_h"]
        assert (times_of(record, "sym_h")[1], values_of(record, "sym_h")) == ("2004-11-08 05:55:00", [None, -394])
    assert "without SYM/H" in str(refusal(page.replace("SYM/H", "AE-index")))


def test_cdaweb_spaced_listing_is_day_first():
    text = (
        "#  ****  RECORD VARYING VARIABLES  ****\n#  1. Epoch Time\n"
        "EPOCH_TIME                    BZ,_GSM  1-M_AE  SYM/H_INDEX\ndd-mm-yyyy hh:mm:ss.ms   nT      nT      nT\n"
        "08-11-2004 05:54:00.000  -20.1000  900  99999\n08-11-2004 05:55:00.000  9999.99  901  -394\n#\n# Generated\n"
    )
    record = read(text)
    assert (times_of(record, "sym_h")[1], values_of(record, "sym_h")) == ("2004-11-08 05:55:00", [None, -394])


def hapi(parameters, rows):
    info = {
        "HAPI": "3.1",
        "parameters": [{"name": "Time", "type": "isotime", "units": "UTC", "fill": None}, *parameters],
    }
    return "".join(f"#{line}\n" for line in json.dumps(info, indent=1).splitlines()) + rows


@pytest.mark.parametrize("header", ["", "sep=;\n" + hapi([{"name": "Field_Vector", "size": [3]}, {"name": "F"}], "")])
def test_hapi_saved_again_by_a_spreadsheet(header):
    rows = "".join(f"2004-11-07T00:0{n}Z;38000.5;-1600;{z};45500;\n" for n, z in enumerate(["25000", "#N/A", "25000"]))
    record = read(header + rows)
    assert [values_of(record, name) for name in "xyz"] == [[38000.5] * 3, [-1600] * 3, [25000, None, 25000]]


def test_hapi():
    rows = "2004-11-07T00:00Z,38000.5,-1600,25000,45500\n2004-11-07T00:01Z,99999.0,-1601,25001,99999.0\n"
    vector = {"name": "Field_Vector", "size": [3], "units": "nT", "fill": "99999.0"}
    for text in (hapi([vector, {"name": "Field_Magnitude", "units": "nT"}], rows), rows):
        frame = read(text, zone="Asia/Tokyo").to_frame()
        assert frame.index[0] == pd.Timestamp("2004-11-07T00:00Z")
        np.testing.assert_array_equal(frame, [[38000.5, -1600, 25000], [np.nan, -1601, 25001]])
    angles = hapi([vector | {"units": ["nT", "degrees", "nT"]}], "2004-312T00Z,20000,30,25000\n")
    assert read(angles).to_frame().iloc[0].tolist() == pytest.approx([17320.508, 10000, 25000])
    omni = [{"name": "BZ_GSM", "units": "nT"}, {"name": "SYM_H", "units": "nT", "fill": "-77"}]
    record = read(hapi(omni, "2004-11-07T00:00:00.000Z,1.5,-77\n2004-11-07T00:01:00.000Z,1.5,-12\n"))
    assert (list(record.channels), values_of(record, "sym_h")) == (["sym_h"], [None, -12])


def test_a_bare_index_is_not_taken_for_a_current():
    assert "--sym-h-column" in str(refusal("2004-11-07T00:00:00.000Z,-12\n2004-11-07T00:01:00.000Z,-14\n"))


def test_the_list_of_monitors_is_no_time_series(shared):
    with pytest.raises(GicastError, match=r"gic_monitors\.csv.*times"):
        read_record([shared / "storms/nerc/gic_monitors.csv"])
