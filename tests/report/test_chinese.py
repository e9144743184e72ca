"""A Chinese student's lab, from `labkit lab --lang zh` to the hand-in."""

import io
import os
import re
import subprocess
import sys
import zipfile

import pytest
import student
from bs4 import BeautifulSoup
from folders import code, read, snapshot, text, write
from playwright.sync_api import expect
from pypdf import PdfReader

from labkit.cli import lab
from labkit.folder.workspace import copy_notebooks
from labkit.language import catalogue, language_of
from labkit.plots import fonts
from labkit.report.assemble import TEMPLATE
from labkit.report.cells import Report
from labkit.report.formats.typeset import typeset
from labkit.report.markdown import portable
from scripts import browser

needs_font = pytest.mark.skipif(
    not fonts.chinese() and not os.environ.get("CI"), reason="no Chinese font is installed"
)
NAMES = {"labkit", "Python", "NumPy", "Jupyter", "matplotlib", "RMS", "sin", "descend"}
NAMES |= {"bias"}  # in brackets, after its Chinese


def labkit(folder, *arguments):
    """In a process of its own, as the language is fixed for each."""
    command = [sys.executable, "-m", "labkit", *arguments]
    env = os.environ | {"PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    return done.stdout + done.stderr


@pytest.mark.parametrize(("there", "asked"), [("en", "zh"), ("zh", "en")])
def test_a_lab_in_the_other_language_is_left_alone(tmp_path, there, asked):
    copy_notebooks(tmp_path, language=there)
    before = snapshot(tmp_path)
    said = labkit(tmp_path, "lab", "--lang", asked, "--restore", "--no-browser")
    assert f"`labkit lab --lang {asked}`" in said and snapshot(tmp_path) == before


def test_restore_handout_and_template_keep_the_language(tmp_path):
    notebooks = copy_notebooks(tmp_path, language="zh")
    before = snapshot(tmp_path)
    (notebooks / "settings.py").unlink()
    (notebooks / "01_data.ipynb").unlink()
    copy_notebooks(tmp_path, restore=True)
    assert snapshot(tmp_path) == before
    assert "学生在该文件夹中" in labkit(tmp_path, "handout", "class")
    assert language_of(tmp_path / "class") == "zh"
    (notebooks / "data").mkdir()
    assert "已生成" in labkit(notebooks / "data", "template")
    template = read(tmp_path / "template.md")
    slots = re.compile(r"\{\{ (\S+)")
    assert "## 3 设计思想" in template and slots.findall(template) == slots.findall(read(TEMPLATE))


def test_with_no_font_it_says_which_to_install(monkeypatch, capsys):
    monkeypatch.setattr(fonts, "_matplotlib_faces", dict)
    lab._check_font("zh")
    assert "Noto Sans CJK" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("阶数\n升高，\nN 不变。 \n“好”", "阶数升高，N 不变。“好”"),
        ("- 阶数\n  升高\n- 噪声", "- 阶数升高\n- 噪声"),
        ("阶数\nN\n不变", "阶数\nN\n不变"),
        ("### 标题\n正文\n\n下一段  \n下一行", "### 标题\n正文\n\n下一段  \n下一行"),
        ("```\n代码\n代码\n```", "```\n代码\n代码\n```"),
    ],
)
def test_a_broken_line_gains_no_space(source, expected):
    assert portable(source, 3, None) == expected


def test_a_citation_is_spaced_as_chinese(tmp_path):
    cited = "如 @tbl-a 所示。如@tbl-a所示。如\n@tbl-a\n所示。见 @tbl-a，@tbl-a 和 @tbl-a。"
    table = code("#| label: tbl-a\nprint(1)", "report:ols")
    path = write(tmp_path, "01_a", table, text(cited, "report:ols"))
    path.with_name("settings.py").write_text('LANGUAGE = "zh"', encoding="utf-8")
    assert "正在运行" in labkit(path.parent, "report")
    report = read(tmp_path / "report.md").replace("\n", " ")
    assert "如表 1 所示。" * 3 + "见表 1，表 1 和表 1。" in report


@needs_font
def test_chinese_is_never_slanted():
    made = typeset(Report("# 题\n\n## 1 节\n\n*强调 N* *word*"), ["html", "docx"])
    page = BeautifulSoup(made["report.html"], "html.parser")
    assert [tag.text for tag in page.select("em")] == ["word"]
    with zipfile.ZipFile(io.BytesIO(made["report.docx"])) as word:
        assert word.read("word/document.xml").count(b"<w:i />") == 1


@pytest.mark.slow
def test_the_menus_are_those_that_the_instructions_name(tmp_path):
    if not browser.chromium() and not os.environ.get("CI"):
        pytest.skip("chromium is not on the PATH (see CONTRIBUTING.md)")
    copy_notebooks(tmp_path, language="zh")
    texts = [*catalogue("zh").values(), *catalogue("zh", "notebook").values()]
    named = set(re.findall(r"“(\w+) ▸ (\w+)”", " ".join(texts)))
    assert len(named) >= 2
    with browser.lab(tmp_path) as address, browser.window() as page:
        page.goto(address)
        page.locator(".jp-Notebook .jp-Cell").first.wait_for()
        for title, item in named:
            page.locator(".lm-MenuBar-itemLabel").get_by_text(title, exact=True).click()
            expect(page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True)).to_be_visible()
            page.keyboard.press("Escape")
    assert not any((tmp_path / ".jupyter").rglob("*.jupyterlab-settings"))  # the user's own


@pytest.mark.slow
@needs_font
def test_a_hand_in_has_next_to_no_english_outside_code(tmp_path, monkeypatch):
    monkeypatch.setattr(student, "ANALYSIS", "如@fig-my-overfitting所示。")
    monkeypatch.setattr(student, "DERIVATION", "令梯度为零。")
    monkeypatch.setattr(student, "REFERENCES", "1. 我读过的书。")
    monkeypatch.setattr(student, "STUDY", student.STUDY.replace("My search", "我的搜索"))
    monkeypatch.setattr(student, "MY_CELL", "#| label: tbl-mine\nprint(1)")
    monkeypatch.setattr(student, "NOTE", "见 @tbl-mine 和 @fig-runge。")
    copy_notebooks(tmp_path, language="zh")
    student.do_the_lab(tmp_path, skip=["03-33", "04-30"])
    said = labkit(tmp_path, "report", "--name", "张三", "--html", "--pdf", "--docx")
    assert "必做部分" in said and "提示" not in said

    page = BeautifulSoup(read(tmp_path / "report.html"), "html.parser")
    for tag in page.select("code, math, style, script"):
        tag.decompose()
    prose = re.sub(r"实验环境：.*|\w*_\w+", "", page.get_text(" "), flags=re.ASCII)
    assert set(re.findall("[A-Za-z]{3,}", prose)) <= NAMES
    assert re.search(r"如图 \d+ 所示", prose) and "我读过的书" in prose
    assert "我的分析" not in prose and "未写" in prose

    pdf = PdfReader(tmp_path / "report.pdf")
    assert pdf.root_object["/Lang"] == "zh" and "目录" in "".join(
        page.extract_text() for page in pdf.pages[1:3]
    )
    with zipfile.ZipFile(tmp_path / "report.docx") as word:
        assert b'w:eastAsia="zh-CN"' in word.read("word/styles.xml")
