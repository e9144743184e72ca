"""A row with two numbers is data unless the file says otherwise; a doubt is named, not guessed."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_files import read, values, workbook

from labkit.explorers.picker import DataError, Picker
from labkit.files import column_names, read_columns, read_xy

LINE = [1, 2, 3], [5, 8, 11]


def table(rows):
    return rows.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    "rows",
    [
        "sex,x,y / M,170,60 / M,180,80 / F,175,70 / M,165,62 / M,185,88 / F,160,55",
        "id,x,y / S1,1,2 / S2,2,4 / S3,3,6 / S4,4,8 / S5,5,10 / QC,3,6",
        "id,x,y / ,1,2 / ,2,4 / ,3,6 / ,4,8 / ,5,10 / last,3,6",
        "id,x,y / blank,0,0 / Std,1,2 / Std,2,4",
        "sex,x,y / Total,1,2 / Total,2,4",
        "colour,x,y / #ff0000,1,2 / red,2,4 / blue,3,6",
    ],
)
def test_a_row_that_equals_a_mean_or_has_another_label_is_data(rows):
    columns = read(table(rows))
    assert len(columns.x) == rows.count(" / ") and not columns.notes


@pytest.mark.parametrize("grades", ["poor average good good", "poor average good average"])
def test_a_category_named_average_is_data(grades):
    rows = "".join(f"{grade},{x},{x * x}\n" for x, grade in enumerate(grades.split()))
    assert read("grade,x,y\n" + rows).y.tolist() == [0, 1, 4, 9]


@pytest.mark.parametrize("mean", [5, 70])
def test_a_last_row_labelled_average_is_left_out_whatever_its_numbers(mean):
    text = table(f"id,x,y / a,1,2 / b,2,4 / c,3,9 / Average,2,{mean}")
    assert read(text).y.tolist() == [2, 4, 9] and "line 5" in read(text).notes[0]
    assert read(text, keep=[5]).y.tolist() == [2, 4, 9, mean]


@pytest.mark.parametrize("seed", range(4))
def test_tables_of_small_whole_numbers_lose_no_row_and_get_no_note(seed):
    rng = np.random.default_rng(seed)
    categories = ["M F", "S1 S2 S3 QC", "control treated blank", "甲 乙 丙", "x y", "May June", ""]
    for _ in range(150):
        count = rng.choice([2, 3, 4, 5, 6, 8, 12, 30, 1000], p=[0.12] * 8 + [0.04])
        numbers = rng.integers(rng.choice([-5, 0]), rng.choice([3, 10, 90]), (count, 2))
        rows = [["u", "v"], *numbers.astype(str).tolist()]
        if words := rng.choice(categories).split():
            labels = rng.choice(words, count, p=rng.dirichlet(np.ones(len(words))))
            place = rng.integers(3)
            for row, label in zip(rows, ["kind", *labels]):
                row.insert(place, label)
        text = "\n".join(map(rng.choice(list(",;\t ")).join, rows))
        columns = read(text)
        assert values(columns) == tuple(numbers.T.tolist()) and not columns.notes, text


PRICES = "x,price / 1,1299 / 2,1999 / 3,2999 / 4,3499 / 5,9999"
SUBTOTAL = "id,x,y / a,1,2 / b,2,4 / Subtotal,3,6 / c,4,8"
TWO_TABLES = "x,y,T / 1,2, / 2,4, / 3,6, / x,y,T / 4,8,20 / 5,10,20 / 6,12,20 / 7,14,20"
SERIAL = "10:00:01.100 -> 0,2 / 10:00:02.100 -> 1,5"
XY = {"x": "x", "y": "y"}


@pytest.mark.parametrize(
    "rows, options, message",
    [
        (PRICES, {}, "line 6, column 'price': 9999 .* set missing to 9999.*--missing none"),
        ("x,y / 1,20 / 2,65535 / 3,22", {}, "line 3.*65535 may be a code"),
        ("x,y / 1,50 / 2,-30 / 3,-99.9", {}, "line 4.*-99.9 may be a code"),
        (SUBTOTAL, {}, "line 4 is labelled 'Subtotal'.*--drop.*--keep"),
        (TWO_TABLES, {}, "line 2 and another on line 5"),
        (TWO_TABLES, XY, "line 2 and another on line 5"),
        ("conc,signal,temp / 1,<0.1,20 / 2,<0.1,21 / 3,0.5,20 / 4,1.2,22", {}, "choose x and y"),
        ("conc,signal,temp / 1,BDL,20 / 2,BDL,21 / 3,BDL,20 / 4,1.2,22", {}, "choose x and y"),
        ("rownames,speed,dist / 1,4, / 2,7, / 3,8,", {}, "choose x and y"),
        ("time (min),T / 00:00,80 / 05:00,75 / 10:00,71 / 15:00,68", {}, "hours or minutes"),
        ("time (min),T / 00:00,80 / 05:00,75 / 10:00,71", {}, "hours or minutes"),
        ("day,y / 24.03.01,1 / 24.03.02,2", {}, "line 2.*ambiguous date"),
        ("day,y / 15/01/65,1 / 16/01/65,2", {}, "ambiguous date, as it has no century"),
        (SERIAL, {}, "line 1 is ambiguous.*',' for one.*'.' for two"),
        ("x 1 2 3 4 / y 5 8 11", {}, "line 1 on differ in length"),
        ("x,1,2,3,4,5 / y,5,8,?!,14,17", {}, "runs across.*line 2 is the first point; line 4, "),
        ("id,x,y / a,1,2 / Mean,1,2 / SD,0,0 / b,2,4", {}, "add 3 4 to drop"),
        (PRICES, {"drop": [7]}, "lines from 1 to 6"),
        (PRICES, {"drop": [2], "keep": [2]}, "only one of the two"),
        (PRICES, {"sheet": "2"}, "has no sheets"),
    ],
)
def test_what_reads_two_ways_is_refused(rows, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(table(rows), **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "rows, options, x",
    [
        (PRICES, {"missing": [9999]}, [1, 2, 3, 4]),
        (PRICES, {"missing": []}, [1, 2, 3, 4, 5]),
        (PRICES, {"keep": [6]}, [1, 2, 3, 4, 5]),
        (PRICES, {"drop": [6]}, [1, 2, 3, 4]),
        ("x,y / 1,5 / 2,-9999 / 3,0", {"missing": [0]}, [1, 2]),
        (SUBTOTAL, {"drop": [4]}, [1, 2, 4]),
        (SUBTOTAL, {"keep": [4]}, [1, 2, 3, 4]),
        ("id,x,y / a,1,2 / b,2,4 / Total,3,6", {"keep": [4]}, [1, 2, 3]),
        ("x,y / 1,2 / Subtotal,2 / 3,6", {"drop": [3]}, [1, 3]),
        ("x,y / 1,2 / # 2,4 / 3,6", {"keep": [3]}, [1, 2, 3]),
        (TWO_TABLES, XY | {"drop": [5]}, [1, 2, 3, 4, 5, 6, 7]),
        (TWO_TABLES, XY | {"drop": [1, 2, 3, 4]}, [4, 5, 6, 7]),
        (SERIAL, {"decimal": ","}, [0, 1]),
        (SERIAL, {"decimal": ".", "x": "3", "y": "2"}, [2, 5]),
        ("x 1 2 3 4 / y 5 8 11 14", {"drop": [3]}, [1, 3, 4]),
    ],
)
def test_each_way_out_works(rows, options, x):
    assert read(table(rows), **options).x.tolist() == x


def test_read_xy_takes_the_same_options():
    with pytest.warns(UserWarning, match="left out line 2, as asked"):
        x, _ = read_xy(table(PRICES).encode(), missing=[], drop=[2])
    assert x.tolist() == [2, 3, 4, 5]


@pytest.mark.parametrize(
    "rows, note",
    [
        ("New York 1 2 / Boston 2 4 / Denver 3 6", "numbers above the table, from line 1"),
        ("x,y / 1,2 / # 2,4 / 3,6", "comments with numbers, from line 3"),
        ("conc,signal,temp / 1,,20 / 2,,21", "took 'conc' as x and 'temp' as y"),
        (",a,b / 0,5,6 / 1,7,9", "took 'a' as x and 'b' as y"),
    ],
)
def test_a_skipped_row_or_column_is_named(rows, note):
    (said,) = read(table(rows)).notes
    assert note in said


@pytest.mark.parametrize(
    "rows",
    [
        "Data: y x / 5 1 / 8 2 / 11 3",
        "Data: 1 Response (y) / B0 2.0 0.1 / B1 3.0 0.2 / Data:   y   x / 5 1 / 8 2 / 11 3",
        "x 1 2 3 / y 5 8 11",
        "Table of results / t (s) 1 2 3 / U (V) 5 8 11",
        "x;1;2;3 / y;5,0;8;11",
        "| x | y | / |:-|-:| / | 1 | 5 | / | 2 | 8 | / | 3 | 11 |",
        "# Results /  / x | y / --- | --- / 1 | 5 / 2 | 8 / 3 | 11",
        "| x | 1 | 2 | 3 | / |---|---|---|---| / | y | 5 | 8 | 11 |",
    ],
)
def test_tables_as_they_are_printed(rows):
    assert values(read(table(rows))) == LINE


def test_a_table_that_runs_across_has_its_labels_for_names():
    text = table("x 1 2 3 4 5 / y 5 8 11 14 17")
    assert column_names(text.encode()) == ["x", "y"]
    assert values(read(text, "x", "y")) == ([1, 2, 3, 4, 5], [5, 8, 11, 14, 17])


def test_an_oscilloscope_with_settings_beside_its_units():
    rows = "X,CH1,Start,Increment, / Sequence,Volt,-4e-3,1e-3 / 1,3.0, / 2,5.0, / 3,7.0,"
    assert values(read(table(rows), "X", "CH1")) == ([1, 2, 3], [3, 5, 7])


@pytest.mark.parametrize("name", ["Filip", "Pontius"])
def test_nist_files_as_published(reference, name):
    expected = np.genfromtxt(reference / "nist" / f"{name}.csv", delimiter=",", names=True)
    columns = read_columns(reference / "nist" / f"{name}.dat")
    assert values(columns) == (expected["x"].tolist(), expected["y"].tolist())
    assert columns.lines[0] == 61


def test_accents_above_many_rows_are_as_typed():
    rows = "".join(f"{k};{k},5\n" for k in range(25))
    assert column_names(f"Länge;Größe\n{rows}".encode("cp1252")) == ["Länge", "Größe"]


SHEETS = {
    "Cover": [["Lab 3", "Group 12"]],
    "Run": [["x", "y"], *zip(*LINE)],
    "Again": [["u", "v"], [7, 1], [8, 2], [9, 4]],
}


def ods_cell(value):
    if isinstance(value, str):
        return f'office:value-type="string"><text:p>{value}</text:p>'
    return f'office:value-type="float" office:value="{value}">'


def ods_sheet(name):
    rows = (
        "".join(f"<table:table-cell {ods_cell(value)}</table:table-cell>" for value in row)
        for row in SHEETS[name]
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    return f'<table:table table:name="{name}">{body}</table:table>'


def book(kind):
    content = io.BytesIO()
    if kind == "xls":
        import xlwt

        old = xlwt.Workbook()
        for name, rows in SHEETS.items():
            sheet = old.add_sheet(name)
            for (row, column), cell in np.ndenumerate(np.array(rows, object)):
                sheet.write(row, column, cell)
        old.save(content)
    elif kind == "ods":
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", "".join(map(ods_sheet, SHEETS)))
    else:
        with pd.ExcelWriter(content, engine=kind) as writer:
            for name, rows in SHEETS.items():
                pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return content.getvalue()


@pytest.mark.parametrize("kind", ["xls", "ods", "openpyxl"])
def test_the_sheet_is_named_and_can_be_chosen(kind, monkeypatch):
    content = book(kind)
    columns = read(content)
    assert values(columns) == LINE and "read the sheet 'Run'" in columns.notes[0]
    assert (
        read(content, sheet="Again").x.tolist() == read(content, sheet="3").x.tolist() == [7, 8, 9]
    )
    assert column_names(content, sheet="3") == ["u", "v"]
    with pytest.raises(ValueError, match="no sheet '4'; choose from .*'Again'"):
        read(content, sheet="4")
    with pytest.raises(ValueError, match="not a readable workbook"):
        read(content[:600])
    monkeypatch.setattr("labkit.files.source.MAX_CELLS", 2)
    with pytest.raises(ValueError, match="limit of 2 cells"):
        read(content)


def picker_of(content, **choice):
    Path("data").mkdir()
    Path("data/mine").write_bytes(content)
    Path("my_data.json").write_text(json.dumps({"file": "mine", **choice}), encoding="utf-8")
    return Picker("x,y\n1,2\n")


def test_the_picker_stores_each_way_out_beside_an_older_choice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picker = picker_of(table(PRICES).encode(), x="x", y="price", decimal=".")
    assert "may be a code" in picker.status.value
    for option, typed, x in [
        ("missing", "none", [1, 2, 3, 4, 5]),
        ("missing", "9999", [1, 2, 3, 4]),
        ("drop", "2, 3", [3, 4]),
        ("keep", "6", [3, 4, 5]),
    ]:
        picker.controls[option].value = typed
        reopened = Picker("")
        assert reopened.read().x.tolist() == x and reopened.controls[option].value == typed
    picker.controls["drop"].value = "two"
    with pytest.raises(DataError, match="cannot take 'two' for lines"):
        picker.read()


def test_another_sheet_brings_its_own_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picker = picker_of(workbook(SHEETS["Run"], SHEETS["Again"]), x="x", y="y")
    assert values(picker.read()) == LINE
    picker.controls["sheet"].value = "2"
    assert picker.read().x_name == "u" and "v" in picker.controls["y"].options
