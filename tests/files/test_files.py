import csv
import io
import subprocess
import sys
import warnings
import zipfile
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest

from labkit.files import body, column_names, read_columns, read_xy, source

X, Y = [0.5, 2, 3], [2.25, -3.5, 1400]
CLEAN = "t,v\n0.5,2.25\n2,-3.5\n3,1400\n"


def read(text, *names, **options):
    return read_columns(text.encode() if isinstance(text, str) else text, *names, **options)


def values(columns):
    return columns.x.tolist(), columns.y.tolist()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"page {number}") if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "dos": CLEAN + "\x1a",
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "aligned": "  t      v\n0.5   2.25\n  2\t-3.5 \n  3   1400\n",
    "aligned with tabs": "t\t\tv\n0.5\t2.25\n2\t\t-3.5\n3\t\t1400\n",
    "chinese commas": CLEAN.replace(",", "，"),
    "spaces after commas": CLEAN.replace(",", " , "),
    "decimal commas": "t;v\n0,5;2,25\n2;-3,5\n3;1.400\n",
    "decimal commas and spaces": "t v\n0,5 2,25\n2 -3,5\n3 1400\n",
    "quoted decimal commas": 't,v\n"0,5","2,25"\n2,"-3,5"\n3,1\u00a0400\n',
    "thousands": CLEAN.replace("1400", '"1,400"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("1400", "１４００"),
    "title": "Run 3, 2 May\n\n" + CLEAN,
    "metadata": "Device,Probe\nSamples,3\n" + CLEAN,
    "comments": '# a,"b\n' + CLEAN.replace("2,-", "# 7,8\n2,-"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,\n \n"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.split()),
    "units": CLEAN.replace("v\n", "v\n(s),(m)\n"),
    "rules": "Spectrum\n++++++++\n" + CLEAN.replace("v\n", "v\n----,----\n") + ">>>>>End<<<<<\n",
    "several headers": "Range,0,10\nStart,10:05:00\n" + CLEAN.replace("v\n", "v\ns,mV\n[a],[b]\n"),
    "trailer": CLEAN + "\n3 rows exported\nPoints,3\nChecked by,me,today\n",
    "remarks": "t,v,remark\n0.5,2.25,\n2,-3.5,\n3,1400,lamp flickered\n",
    "labels": "run,t,v\nfirst,0.5,2.25\nsecond,2,-3.5\nthird,3,1400\n",
    "fortran": "t v\n5.0D-01 2.25d0\n2.0D+00 -3.5D+00\n3 1.4D+03\n",
    "numpy": "# " + CLEAN.replace(",", " "),
    "pandas": ",t,v\n0,0.5,2.25\n1,2,-3.5\n2,3,1400\n",
    "R table": '"t" "v"\n"1" 0.5 2.25\n"2" 2 -3.5\n"3" 3 1400\n',
    "R": '"","t","v"\n"1",0.5,2.25\n"2",2,-3.5\n"3",3,1400\n',
    "workbook": workbook([["Run 3"], [], [None, "t", "v"], *([None, *p] for p in zip(X, Y))]),
    "second sheet": workbook([["Notes"], ["By", "me"]], [["t", "v"], *zip(X, Y)]),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("names", [(), (" T", "V "), (None, "v")])
def test_every_way_of_saving_gives_the_same_columns(form, names):
    columns = read(SAVED[form], *names)
    assert values(columns) == (X, Y)
    assert (columns.x_name, columns.y_name, columns.dropped) == ("t", "v", 0)


@pytest.mark.parametrize("title", ["", "My first long run\n", "Run 3\n\n"])
@pytest.mark.parametrize("separator, mark", [",.", "\t.", ";,", " ,", " ."])
def test_without_a_header(title, separator, mark):
    if title.startswith("Run") and separator == " ":
        title = "# " + title  # otherwise it is a row with a bad cell
    rows = "".join(f"{x}{separator}{y}\n".replace(".", mark) for x, y in zip(X, Y))
    columns = read(title + rows)
    assert values(columns) == (X, Y) and (columns.x_name, columns.y_name) == ("1", "2")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("names", [("年", "人"), ("时间", "温度（℃）"), ("浓度", "吸光度")])
def test_chinese_names_in_a_very_short_file(encoding, names):
    columns = read((",".join(names) + "\n1,2\n").encode(encoding))
    assert (columns.x_name, columns.y_name) == names


@pytest.mark.parametrize("start", ["# a", "```", '"Run"', "【实验】", "\t"])
@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_the_first_character_does_not_sway_the_encoding(start, encoding):
    assert read(f"{start}\n年,人\n1,2\n".encode(encoding)).x_name == "年"


def test_encoding_overrides_detection():
    assert read("時間,溫度\n1,2\n".encode("big5"), encoding="big5").y_name == "溫度"


def test_choosing_columns():
    assert values(read("a,b,c\n1,2,3\n", "c", "a")) == ([3], [1])
    assert values(read("1 2 3\n4 5 6\n", "3", "1")) == ([3, 6], [1, 4])
    assert values(read("t,T,u\n1,2,3\n", "T", "t")) == ([2], [1])
    assert values(read("dose,450,600\n1,2,3\n", "dose", "600")) == ([1], [3])
    assert values(read("dose,450,600\n1,2,3\n", "2", "3")) == ([2], [3])
    assert values(read("a\tb\tcar\n1\t2\tbmw 320\n3\t4\tfiat 128\n", "a", "b")) == ([1, 3], [2, 4])
    assert read("time (s)  depth (m)\n1 2\n").y_name == "depth (m)"


def test_missing_values_are_dropped_and_counted(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(b"x,y\n0,3\n1,5\n2,NaN\n3,9\nNaN,11\n5,13\n")
    with pytest.warns(UserWarning, match="dropped 2 rows .* line 4"):
        x, y = read_xy(path)
    assert (x.tolist(), y.tolist()) == ([0, 1, 3, 5], [3, 5, 9, 13])
    assert x.dtype == y.dtype == np.float64


@pytest.mark.parametrize("row", ["1,", "1", ",1", "?,1", "#N/A,1", "1,-inf", "NA,NA"])
def test_a_first_row_with_a_gap_is_not_a_header(row):
    for header in ("", "x,y\n"):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            columns = read(f"{header}{row}\n2,3\n4,5\n")
        assert values(columns) == ([2, 4], [3, 5]) and columns.dropped == 1


@pytest.mark.parametrize(
    "text, names, note",
    [
        ("x,y\ns,m\n1,2\n", (), "skipped line 2"),
        ("100,200\n" + CLEAN, (), "numbers above the table, from line 1"),
        ("x,y\ns,m\n1,2\n", ("x", "y"), "skipped line 2"),
        ("id,x,y\n#1,5,6\nb,1,2\n", ("x", "y"), "comments with numbers, from line 2"),
        ("x;y\n0,5;1.234\n", (), "thousands separator"),
        ("date,y\n20240227,1\n", (), "plain numbers"),
        (SAVED["second sheet"], (), "sheet 'page 1'"),
    ],
    ids=range(7),
)
def test_a_doubtful_reading_is_said(text, names, note):
    (said,) = read(text, *names).notes
    assert note in said


def test_the_decimal_mark_comes_from_the_file_or_the_option():
    assert read("x;y\n0,5;1.234\n").y == [1234]
    assert read("x;y\n0.5;1.234\n").y == [1.234]
    assert read("x,y\n1,1.234\n").y == [1.234]
    assert read("x;y\n1;1,234\n", decimal=",").y == [1.234]
    assert read("x;y\n1;1,234\n", decimal=".").y == [1234]
    assert values(read(workbook([["x", "y"], ["0,5", 1.234]]))) == ([0.5], [1.234])


DAYS = [date(2024, 2, 27), date(2024, 2, 28), date(2024, 3, 1), date(2024, 3, 4)]
SPELLINGS = "%Y-%m-%d|%Y/%m/%d|%d/%m/%Y|%m/%d/%y|%d.%m.%Y|%d %b %Y|%d-%b-%y|%B %d, %Y|%Y-%m-%d 0:00"


@pytest.mark.parametrize("spelling", [*SPELLINGS.split("|"), "chinese", "workbook"])
def test_dates_become_days(spelling):
    rows = list(zip(DAYS, [5, 6, 14, 41]))
    if spelling == "workbook":
        content = workbook([["day", "y"], *rows])
    elif spelling == "chinese":
        content = "".join(f"{d.year}年{d.month}月{d.day}日,{y}\n" for d, y in rows)
        content = f"日期,值\n{content}".encode("gbk")
    else:
        content = "".join(f'"{d:{spelling}}",{y}\n' for d, y in rows).encode()
    with pytest.warns(UserWarning, match="x is days since 2024-02-27$"):
        x, y = read_xy(content)
    assert (x.tolist(), y.tolist()) == ([0, 1, 3, 6], [5, 6, 14, 41])


@pytest.mark.parametrize(
    "cells, days, origin",
    [
        (["2024-03", "2024-01"], [60, 0], "2024-01-01"),
        (["1/31/2024 6:00 PM", "2/1/2024 12:00 AM"], [0, 0.25], "2024-01-31T18:00:00"),
        (["2024-03-31T00:00Z", "2024-03-31T14:00+02:00"], [0, 0.5], "2024-03-31T00:00:00+00:00"),
        ([datetime(2024, 1, 1), datetime(2024, 1, 2, 6)], [0, 1.25], "2024-01-01"),
    ],
)
def test_months_times_and_zones(cells, days, origin):
    columns = read(workbook([["t", "y"], *([cell, 1] for cell in cells)]))
    assert (columns.x.tolist(), columns.origin) == (days, origin)


@pytest.mark.parametrize(
    "content, options, message",
    [
        ("x,y\n\n1,2\n3,abc\n", {}, "line 4, column 'y': 'abc' is not a number"),
        ("x,y\n1a,2b\n3,4\n", {}, "line 2.*not a number"),
        ("x,y\n1 kg,2 kg\n", {}, "units in the header and not in the cells"),
        ("x,y\n1,2 kg\n3,4\n", {}, "line 2.*'2 kg' is not a number"),
        ("abc,2\n3,4\n", {}, "line 1.*not a number"),
        ("x,y\n1,2\nabc,\n3,4\n", {}, "line 3.*not a number"),
        ("x,y\n1,2\n#DIV/0!,4\n5,6\n", {}, "line 3.*not a number"),
        ("x,y\n1,1_0\n2,3\n", {}, "line 2.*not a number"),
        (workbook([[], ["x", "y"], [1, 2], [3, "#DIV/0!"]]), {}, "line 4.*not a number"),
        ("x;y\n1;1,234\n", {}, "line 2.*ambiguous.*decimal option"),
        ("x;y\n1;1.234\n", {}, "line 2.*ambiguous"),
        ("x\ty\n1\t1.234\n2\t5,678\n", {}, "line 2.*ambiguous"),
        ("x\ty\n1\t990\n2\t1.020\n", {}, "line 3.*ambiguous.*decimal option"),
        ("t,y\n0:00,1\n0:30,2\n1:00,3\n", {}, "line 4.*hours or minutes; put h:mm or m:ss"),
        ("t,y\n20:00,1\n30:00,2\n", {}, "hours or minutes"),
        ("t,y\n1:05.2,1\n2:10.4,2\n", {}, "hours or minutes"),
        ("d,y\n2024-01-01 25:00,1\n", {}, "line 2.*not a date"),
        ("x;y\n1;1,5\n2;2.5\n", {}, "line 3.*decimal mark"),
        ("x,y\n1,2,5\n2,3,5\n", {}, "line 2 has 3 cells"),
        ("y\n1,5\n2,5\n", {}, "line 1.*decimal marks"),
        ("a b c\n1 2 3\n4 6\n", {"x": "a", "y": "b"}, "line 3 has 2 cells"),
        ('a,b,c\n1,2,"u\n3,4,v\n', {"x": "a", "y": "b"}, "line 2.*quote"),
        ("t,y\n10:00,1\n11:00,2\n09:00,3\n", {}, "line 4.*back in time"),
        ("t,y\n10:00,1\n10:75,2\n", {}, "line 3.*not a clock time"),
        ("x,y,s\n1,2,1\n2,3,0\n", {"sigma": "s"}, "line 3, column 's'.*above zero"),
        ("x,y\n1,2\n2,3\n3,4\nx,y\n4,5\n", {}, "on line 2 and another on line 5"),
        ("d,y\n01/02/2024,1\n", {}, "line 2.*ambiguous date .2024-02-01 or 2024-01-02"),
        ("d,y\n2024-02-27,1\n2024-02-30,2\n", {}, "line 3.*not a date"),
        ("d,y\n13/01/2024,1\n01/14/2024,2\n", {}, "line 3.*not a date"),
        ("d,y\n2024-01-01 10:00Z,1\n2024-01-01 11:00,2\n", {}, "line 3.*zone"),
        ("n,x,y\n1,2,3\n2,4,5\n", {}, "choose x and y from 'n', 'x', 'y'"),
        (",x,y\n1990,2,3\n1991,4,5\n", {}, "choose x and y"),
        ("1,2,3\n2,4,5\n", {}, "choose x and y"),
        ("a,a,b\n1,2,3\n", {"x": "a", "y": "b"}, r"choose from .a \(column 1\)"),
        (CLEAN, {"x": "time"}, "no column 'time'; choose from 't', 'v'"),
        ("x,y\n1,\n2,3\n", {"missing": [3]}, "no row has values"),
        ("", {}, "no rows of data"),
        ("a1,b2\n", {}, "no rows of data"),
        ("x,y\n", {}, "no rows of data"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding"),
        ("x,y\n1,温\n".encode("gbk"), {"encoding": "utf-8"}, "line 2 is not utf-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", {}, "not .*text"),
        (SAVED["workbook"][:500], {}, "not a readable workbook"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_with_the_cause(content, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(content, **options)
    assert "\n" not in str(caught.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(OSError, match="absent"):
        read_xy(tmp_path / "absent.csv")


def test_size_limits(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="limit of 20,000,000 cells"):
        read(workbook([[1, 2], *[[]] * 2000, {"XFD": 3}]))
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    monkeypatch.setattr(body, "MAX_LINES", 10)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 1001)
    (tmp_path / "big.csv").write_bytes(b"1,2\n" * 251)
    (tmp_path / "long.csv").write_bytes(b"1,2\n" * 11)
    for name, unit in [("big.xlsx", "unpacked"), ("big.csv", "bytes"), ("long.csv", "lines")]:
        with pytest.raises(ValueError, match=f"over the limit.*{unit}"):
            read_xy(tmp_path / name)


def test_a_long_file_keeps_every_digit():
    table = np.random.default_rng(0).normal(size=(20_000, 2))
    np.savetxt(content := io.BytesIO(), table)
    assert np.array_equal(np.transpose(read_xy(content.getvalue())), table)


def test_importing_loads_no_file_library():
    code = "import sys, labkit.files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code]).decode().split()
    assert not {"chardet", "python_calamine", "pandas"} & set(loaded)


@pytest.mark.parametrize(
    "name, names, count, first, dropped",
    [
        ("Auto", ("horsepower", "mpg"), 392, (130, 18), 5),
        ("cars", (), 50, (4, 2), 0),
        ("mcycle", (), 133, (2.4, 0), 0),
        ("USPop", (), 22, (1790, 3.929214), 0),
        ("co2_annmean_mlo", ("year", "mean"), 63, (1959, 315.98), 0),
    ],
)
def test_public_files_however_they_are_saved(reference, name, names, count, first, dropped):
    path = reference / "real" / f"{name}.csv"
    columns = read_columns(path, *names)
    assert (len(columns.x), (columns.x[0], columns.y[0]), columns.dropped) == (
        count,
        first,
        dropped,
    )
    rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
    assert values(read(workbook(rows), *names)) == values(columns)
    for separator, mark, encoding in [
        (";", ",", "cp1252"),
        ("\t", ",", "utf-16"),
        (" ", ".", "utf-8"),
        (",", ",", "utf-8-sig"),
    ]:
        writer = csv.writer(text := io.StringIO(), delimiter=separator)
        writer.writerows([cell.replace(".", mark) for cell in row] for row in rows)
        assert values(read(text.getvalue().encode(encoding), *names)) == values(columns)


def test_dates_in_the_second_column_must_be_chosen_as_x():
    file = b"n,day\n5,2024-02-27\n6,2024-02-28\n"
    with pytest.raises(ValueError, match="'day' holds dates or times; choose it as x"):
        read_columns(file)
    assert read_columns(file, x="day").y.tolist() == [5, 6]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("names", [("t (s)", "T (°C)"), ("t (µs)", "U (V)")])
def test_units_in_the_header_are_as_typed(encoding, names):
    assert column_names((",".join(names) + "\n1,2\n").encode(encoding)) == list(names)


def test_a_rule_above_and_an_end_line_below():
    columns = read("Spectrum\n++++++++\n400.5\t12\n401.5\t14\n>>>>>End<<<<<\n")
    assert values(columns) == ([400.5, 401.5], [12, 14]) and columns.lines.tolist() == [3, 4]
    assert "line 5" in columns.notes[0]


def test_positions_are_those_of_a_spreadsheet():
    assert values(read("a,1,,2\nb,4,,5\n", "2", "4")) == ([1, 4], [2, 5])


def test_every_name_in_the_menu_chooses_its_column():
    content = b"who,a,a,,,b\nme,1,2,,3,4\nyou,5,6,,7,8\n"
    names = ["a (column 2)", "a (column 3)", "5"]
    assert column_names(content) == [*names, "b"]
    assert [read(content, "b", name).y[0] for name in names] == [1, 2, 3]


def test_error_bars_and_lines():
    columns = read("s,x,y\n0.1,1,2\n,2,3\n\n0.3,3,4\n", sigma="s")
    assert values(columns) == ([1, 3], [2, 4]) and columns.sigma.tolist() == [0.1, 0.3]
    assert (columns.lines.tolist(), columns.dropped, columns.x_label) == ([2, 5], 1, "x")


@pytest.mark.parametrize(
    "cells, seconds, origin",
    [
        (["10:05:00", "10:05:30.5", "10:07"], [0, 30.5, 120], "10:05:00"),
        (["23:59:00", "00:00:00", "00:01:00"], [0, 60, 120], "23:59:00"),
        (["6:00 AM", "8:00 PM", "6:00 AM"], [0, 50400, 86400], "06:00:00"),
    ],
)
def test_clock_times_become_seconds(cells, seconds, origin):
    columns = read("t,y\n" + "".join(f"{cell},1\n" for cell in cells))
    assert (columns.x.tolist(), columns.x_label) == (seconds, f"t (seconds since {origin})")
    assert columns.notes == (f"x is seconds since {origin}",)


@pytest.mark.parametrize(
    "name, cells, seconds",
    [
        ("time (mm:ss)", ["0:00", "0:30", "75:00"], [0, 30, 4500]),
        ("t / min:s", ["1:05.2", "2:10", "1:00:00"], [0, 64.8, 3534.8]),
        ("time (hh:mm)", ["0:00", "0:30", "30:00"], [0, 1800, 108_000]),
        ("h:mm:ss", ["1:00", "1:30"], [0, 1800]),
        ("t", ["00:00", "06:00", "18:00"], [0, 21_600, 64_800]),
        ("t", ["12:00:00", "36:00:00", "120:00:00"], [0, 86_400, 388_800]),
        ("t", [timedelta(hours=h, seconds=h) for h in (12, 36)], [0, 86_424]),
    ],
)
def test_elapsed_times(name, cells, seconds):
    assert read(workbook([[name, "y"], *([cell, 1] for cell in cells)])).x.tolist() == seconds


def test_decimal_commas_between_blanks_need_no_header():
    assert values(read("0,5   2,31\n1,0   4,42\n")) == ([0.5, 1], [2.31, 4.42])
    assert values(read("0,5 231,5\n1,0 442,5\n", decimal=",")) == ([0.5, 1], [231.5, 442.5])


def series(ys):
    return "x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(ys))


@pytest.mark.parametrize("code", ["-99.99", "-999", "9.9e37", "-9999.0", "-7999"])
def test_a_missing_value_code_is_dropped_and_said(code):
    columns = read(series([370.1, 372.2, code, 376.0, 378.3, code]))
    assert columns.x.tolist() == [0, 1, 3, 4] and columns.dropped == 2
    assert "first on line 4) as a code" in columns.notes[0]


@pytest.mark.parametrize(
    "ys",
    [
        [990, 995, 999],
        [-60, -61, -63, -99],
        [98.1, 99.5, 99.99],
        [0, 2, 4, 6],
    ],
)
def test_a_plausible_value_stays(ys):
    columns = read(series(ys))
    assert columns.y.tolist() == ys and not columns.notes


@pytest.mark.parametrize(
    "labels",
    [
        "1,2,3,4,5,Mean,SD",
        "S1,S2,S3,S4,S5,Mittelwert,Streuung",
        ",,,,,平均,标准差",
        "Ann,Bo,Cy,Di,Ed,moyenne,écart type",
    ],
)
def test_summary_rows_are_left_out_by_their_label(labels):
    rows = ["1,2.1", "2,3.9", "3,6.2", "4,8.1", "5,9.8", "3,6.02", "1.58,3.1"]
    text = "id,x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(labels.split(","), rows))
    columns = read(text, "x", "y")
    assert columns.x.tolist() == [1, 2, 3, 4, 5]
    assert columns.notes[0].startswith("left out the summary from line 7 on")


def test_a_summary_labelled_in_the_x_column():
    columns = read("x,y\n1,2\n2,4\nSumme,6\n")
    assert columns.x.tolist() == [1, 2] and "line 4" in columns.notes[0]


def test_a_new_group_in_the_last_rows_is_data():
    assert len(read("g,x,y\nold,1,2\nold,2,4\nold,3,7\nnew,4,9\n").x) == 4


def test_a_remark_in_the_middle_is_data():
    columns = read("x,y,remark\n1,2,\n2,5,\n3,6,\n4,9,lamp flickered\n5,11,\n")
    assert len(columns.x) == 5 and not columns.notes


def test_names_that_may_be_garbled_point_to_the_encoding():
    content = "时间,温度\n1,2\n3,4\n".encode("gbk")
    with pytest.raises(ValueError, match="no column '时间'.*garbled, give the encoding"):
        read(content, "时间", encoding="cp1252")
    with pytest.raises(ValueError, match="choose from 't', 'v'$"):
        read(CLEAN, "time")
