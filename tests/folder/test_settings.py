"""A slip in settings.py, or full-width punctuation in a cell, is named plainly."""

import ast

import pytest
from folders import code, write

from labkit.folder.notebook import Notebook
from labkit.folder.settings import SettingsError, my_settings
from labkit.report.execute import execute
from labkit.text.punctuation import punctuation_hint


def refusal(folder, text, encoding="utf-8"):
    (folder / "settings.py").write_text(text, encoding=encoding)
    with pytest.raises(SettingsError) as caught:
        my_settings(folder)
    return str(caught.value)


@pytest.mark.parametrize("seed", ["2023112345X", "21B03001", "B21", "0012", "2023-001", "张三"])
def test_a_bare_student_number_is_told_to_take_quotes(tmp_path, seed):
    assert refusal(tmp_path, f"# Mine\nSEED = {seed}  # me\n").endswith(f'SEED = "{seed}"')


@pytest.mark.parametrize(
    "text, said",
    [
        ("# 设置，\nSEED = “2023112345”", 'Line 2 .* replace “ with " and ” with "$'),
        ("SEED = ２0", "replace ２ with 2$"),
        ("SEED = 0\nUNIT = UNIT.but(n=10，noise=0。1)", r"Line 2 .* ， with , and 。 with \.$"),
        ("s1 = 5\nSEED = s1\nUNIT = UNIT.but(n=ten)", r"line 3, .*n=ten.*'ten' is not defined"),
        ("SEED = 7\nUNIT = UNIT.but(n=10", "line 2, needs mending: UNIT = "),
        ("UNIT = UNIT.but(n=10)\n SEED = 7", "line 2, .*unexpected indent"),
    ],
)
def test_the_line_at_fault_is_named(tmp_path, text, said):
    (tmp_path / "settings.py").write_text(text, encoding="utf-8")
    with pytest.raises(SettingsError, match=said):
        my_settings(tmp_path)


def test_another_encoding_is_named(tmp_path):
    assert "save it again as UTF-8" in refusal(tmp_path, "SEED = 1  # 学号", "gbk")


@pytest.mark.parametrize(
    "source, line, swaps",
    [
        ("print（1）", 1, "（ with ( and ） with )"),
        ('print("你好，世界”)', 1, '” with "'),
        ("print(‘你好，世界’)", 1, "‘ with ' and ’ with '"),
        ('"""说明：\n“好”"""\nif x：  # 注释。\n    pass', 3, "： with :"),
        ("a = 1\nb =\u3000a", 2, "the full-width space with an ordinary one"),
        ("w【0】", 1, "【 with [ and 】 with ]"),
    ],
)
def test_the_hint_names_each_character_and_its_twin(source, line, swaps):
    with pytest.raises(SyntaxError):
        ast.parse(source)
    hint = punctuation_hint(source)
    assert hint.startswith(f"Line {line} ") and hint.endswith(f"replace {swaps}")


@pytest.mark.parametrize(
    "source", ['print("“好”，"', "阶数 = = 3  # 注释，“好”", r"print('it\'s，' 1)", "ｘ = = 1"]
)
def test_words_in_strings_comments_and_names_get_no_hint(source):
    assert punctuation_hint(source) == ""


def test_in_a_kernel_there_is_one_hint_and_no_traceback_through_labkit(tmp_path):
    cells = [
        "from labkit.folder.settings import my_settings\nmy_settings()",
        "my_settings()",
        "max(1，2)",
        "max(1 2)",
    ]
    path = write(tmp_path, "01_a", *map(code, cells))
    path.with_name("settings.py").write_text("SEED = 2023112345X", encoding="utf-8")
    notebook = Notebook.read(path)
    execute([notebook], shown=notebook.cells, hand_in=True)
    set_up, _again, full_width, other = notebook.cells
    [error] = set_up.outputs
    assert error.traceback == ['in settings.py, put the seed in quotes: SEED = "2023112345X"']
    printed = "".join(output.get("text", "") for output in full_width.outputs)
    assert printed.count("replace ， with ,") == 1
    assert [output.output_type for output in other.outputs] == ["error"]
