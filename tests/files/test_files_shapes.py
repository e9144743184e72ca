"""Tables as people lay them out: with x written once, across the page, or under numbers."""

import io
import json
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pytest
import xlwt
from test_files import read, values, workbook
from test_files_rows import SHEETS, picker_of, table

from labkit.cli import main
from labkit.explorers.picker import DataError
from labkit.files import choices, column_names, line_numbers

X = [1, 1, 1, 2, 2, 2, 5, 5, 5, 9, 9, 9]
Y = [10, 11, 12, 20, 21, 22, 50, 51, 52, 90, 91, 92]
ONCE = [None if row % 3 else x for row, x in enumerate(X)]


def merged(rows, areas):
    book = openpyxl.load_workbook(io.BytesIO(workbook(rows)))
    for area in areas.split():
        book.active.merge_cells(area)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_merged_cell_gives_its_rows_their_x():
    rows = [[], [None, "x", "y"], *([None, x, y] for x, y in zip(ONCE, Y))]
    content = merged(rows, "B3:B5 B6:B8 B9:B11 B12:B14 F20:G21")
    assert values(read(content)) == (X, Y) and not read(content).notes
    assert values(read(content, drop=[3, 7])) == (X[1:4] + X[5:], Y[1:4] + Y[5:])


def test_merged_dates_in_an_old_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Run")
    style = xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for row, y in enumerate(Y):
        sheet.write(row, 1, y)
        if ONCE[row]:
            sheet.write_merge(row, row + 2, 0, 0, date(2024, 3, X[row]), style)
    book.save(content := io.BytesIO())
    assert values(read(content.getvalue())) == ([x - 1 for x in X], Y)


def test_merged_cells_in_a_table_that_runs_across():
    content = merged([["x", "(s)", *ONCE], ["y", "(m)", *Y]], "C1:E1 F1:H1 I1:K1 L1:N1")
    assert values(read(content)) == (X, Y)


def test_a_merged_y_is_one_measurement_and_a_merged_error_bar_is_shared():
    rows = [["x", "y", "mean", "s"], [1, 4, 5, 0.5], [None, 6], [2, 7, 8, 0.25], [None, 9]]
    content = merged(rows, "A2:A3 A4:A5 C2:C3 C4:C5 D2:D3 D4:D5")
    assert values(read(content, "x", "mean")) == ([1, 2], [5, 8])
    assert read(content, "x", "y", sigma="s").sigma.tolist() == [0.5, 0.5, 0.25, 0.25]


@pytest.mark.parametrize("form", [",", "\t", ";", " ", "workbook", "across"])
def test_many_blanks_under_x_are_refused_until_they_are_called_missing(form):
    rows = [["x", "y"], *zip(ONCE, Y)]
    if form == "workbook":
        content = workbook(rows)
    elif form == "across":
        content = workbook(list(zip(*rows)))
    else:
        content = "".join(f"{x or ''}{form}{y}\n" for x, y in rows)
    with pytest.raises(ValueError, match=r"empty cell for 'x' \(first on line 3\).*--missing nan"):
        read(content)
    assert values(read(content, missing=[np.nan])) == (X[::3], Y[::3])


def test_calling_blanks_missing_keeps_the_usual_codes():
    text = table("x,y / 1,5 / ,6 / ,7 / 2,-9999 / 3,8")
    assert read(text, missing=[np.nan]).y.tolist() == [5, 8]


@pytest.mark.parametrize(
    "rows",
    [
        "x,y / 1,5 / ,6 / 2,7",
        "x,y / 1,5 / NA,6 / NA,6 / 2,7",
        "x,y / 1,5 / 3, / 4, / 2,7",
        "id,x,y / a,1,5 / b,2,7 / Mean,,6 / SD,,1.4",
    ],
)
def test_other_gaps_are_left_out(rows):
    assert values(read(table(rows))) == ([1, 2], [5, 7])


YEARS = "数据库：年度数据 / 指标,2024年,2023年,2022年,2021年,2020年 / 产值,9,7,6,4,3"
MORE = " / 人口,,15,14,13,12 / 收入,5,4,3,2,1 / 支出,8,6,4,2,0 / 数据来源：统计局"
FOUR_ROWS = "t (s),1,2,3,4,5 / U,2,4,6,8,10 / I,3,6,9,12,15 / P,6,24,54,96,150"


def test_years_above_one_row_are_its_x():
    assert values(read(table(YEARS))) == ([2024, 2023, 2022, 2021, 2020], [9, 7, 6, 4, 3])


@pytest.mark.parametrize("form", [",", "\t", "workbook"])
@pytest.mark.parametrize(
    "rows, names, points",
    [
        (YEARS + MORE, ("指标", "收入"), ([2024, 2023, 2022, 2021, 2020], [5, 4, 3, 2, 1])),
        (YEARS + MORE, ("人口", "产值"), ([15, 14, 13, 12], [7, 6, 4, 3])),
        (FOUR_ROWS, ("t (s)", "P"), ([1, 2, 3, 4, 5], [6, 24, 54, 96, 150])),
        (
            "Range,0,10 / " + FOUR_ROWS,
            ("I", "U"),
            ([3, 6, 9, 12, 15], [2, 4, 6, 8, 10]),
        ),
        ("item,Jan,Feb,Mar / ads,1,2,4 / sales,5,7,9", ("ads", "sales"), ([1, 2, 4], [5, 7, 9])),
    ],
)
def test_two_rows_are_offered_and_read_by_name(rows, names, points, form):
    if form == "workbook":
        content = workbook([row.split(",") for row in rows.split(" / ")])
    else:
        content = table(rows).replace(",", form).encode()
    assert values(read(content, *names)) == points
    assert set(names) <= set(choices(content))
    with pytest.raises(ValueError, match=f"choose x and y from the rows .*'{names[1]}'.* across"):
        read(content)


def test_years_still_name_columns():
    text = table("地区,2023年,2024年 / 北京,1,2 / 上海,3,5 / 天津,4,7")
    assert values(read(text, "2023年", "2024年")) == values(read(text)) == ([1, 3, 4], [2, 5, 7])


def test_a_header_comes_before_settings_of_the_same_names():
    assert values(read(table("x,0,10 / y,0,50 / x,y / 1,5 / 2,7 / 3,8"), "x", "y"))[0] == [1, 2, 3]


@pytest.mark.parametrize("last", ["Total", "other"])
@pytest.mark.parametrize("sizes", ["SML", "789"])
def test_numbers_among_the_names_are_names(last, sizes):
    text = table("size,1,4,{} / {},2,3,5 / {},4,5,9 / {},6,8,14".format(last, *sizes))
    assert column_names(text.encode())[-3:] == ["1", "4", last]
    assert values(read(text, "1", "4")) == ([2, 4, 6], [3, 5, 8])
    assert read(text, "1", "4").notes == ("took line 1 for the columns' names",)
    assert values(read(text, "4", last)) == ([3, 5, 8], [5, 9, 14])


@pytest.mark.parametrize("names", [("x", "x"), ("1", "X")])
def test_one_column_is_not_both_x_and_y(names):
    with pytest.raises(ValueError, match="x and y are both 'x'"):
        read(table("x,y / 1,2 / 3,4"), *names)


@pytest.mark.parametrize("style", [27, 31, 57, 58])
def test_excels_chinese_date_formats_are_dates(style):
    book = openpyxl.Workbook()
    for row, day in enumerate([45352, 45355], 1):  # Excel's numbers for 1 and 4 March 2024
        book.active.append([day, row])
        book.active.cell(row, 1).number_format = "mm-dd-yy"  # its format 14
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(content := io.BytesIO(), "w") as new:
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b'FmtId="14"', b'FmtId="%d"' % style))
    columns = read(content.getvalue())
    assert (columns.x.tolist(), columns.origin) == ([0, 3], "2024-03-01")


@pytest.mark.parametrize("typed", ["2 4-6", "2, 4 - 6", "２，４～６", "2、4–6", "2;4—6"])
def test_a_range_of_lines(typed):
    assert line_numbers(typed) == [2, 4, 5, 6]


@pytest.mark.parametrize("typed", ["6-4", "4-", "-4", "1-2-3", "1.5", "1-99999999999"])
def test_what_is_no_range_is_refused(typed):
    with pytest.raises(ValueError, match="write 14, or 26-40"):
        line_numbers(typed)


SQUARES = "x,y\n" + "".join(f"{x},{x * x}\n" for x in range(2, 12))  # x is its own line


def test_the_command_drops_a_range_with_one_note(tmp_path, capsys):
    path = tmp_path / "squares.csv"
    path.write_text(SQUARES, encoding="utf-8")
    main(["fit", str(path), "--degree", "2", "--json", "--drop", "8-11", "2"])
    found = json.loads(capsys.readouterr().out)
    assert (found["points"], found["x_range"]) == (5, [3, 7])
    assert found["notes"][:2] == ["left out line 2, as asked", "left out lines 8 to 11, as asked"]


def test_the_picker_drops_a_range(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picker = picker_of(SQUARES.encode())
    picker.controls["drop"].value = "2, 6-11"
    assert picker.read().x.tolist() == [3, 4, 5]


def test_the_picker_asks_for_a_choice_and_offers_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picker = picker_of(workbook([row.split(",") for row in FOUR_ROWS.split(" / ")], [["Notes"]]))
    assert "Choose x and y for mine" in picker.status.value
    assert "Cannot" not in picker.status.value
    picker.controls["x"].value = "U"
    with pytest.raises(DataError, match="^Choose x and y"):
        picker.read()
    picker.controls["y"].value = "U"
    assert "x and y are both" in picker.status.value
    picker.controls["y"].value = "I"
    assert values(picker.read()) == ([2, 4, 6, 8, 10], [3, 6, 9, 12, 15])


def test_advice_stays_in_the_picker_and_out_of_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [["id", "x", "y"], ["a", 1, 2], ["b", 2, 4], ["Total", 3, 6]]
    picker = picker_of(workbook(rows, SHEETS["Cover"]))
    assert "set sheet" in picker.status.value and "keep reads it" in picker.status.value
    assert picker.read().notes == (
        "read the sheet 'Sheet'",
        "left out the summary from line 4 on, labelled 'Total'",
    )
