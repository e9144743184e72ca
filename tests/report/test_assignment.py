"""The whole assignment, done as a student would, with settings of their own."""

import re
from pathlib import Path

import pytest
from folders import read
from pypdf import PdfReader
from student import DERIVATION, DRILLS, MY_CELL, REFERENCES, STUDY, do_the_lab

from labkit.report.build import build

SETTINGS = """
import numpy as np
from labkit.experiments import UNIT, WIDE
SEED = 20240017
UNIT = UNIT.but(n=40, noise=0.2, f=np.exp)
WIDE = WIDE.but(n=31, noise=0.5)
"""
WORKED = read(Path(__file__).parents[2] / "report.md")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    do_the_lab(folder, skip=["03-33", "04-30"])  # an exercise, and an analysis
    (folder / "notebooks/settings.py").write_text(SETTINGS, encoding="utf-8")
    build(folder, cover={"name": "Ada"}, formats=["pdf"])
    return folder


@pytest.fixture(scope="module")
def hand_in(folder):
    return read(folder / "report.md")


def test_the_hand_in_follows_the_settings(hand_in):
    assert "eˣ (40 evenly spaced points" in hand_in and "seed 20240017" in hand_in
    assert "sin 2πx" not in hand_in and not re.search(r"σ = 0\.1\b", hand_in)


def test_it_holds_nothing_of_the_worked_reports_but_the_frame(hand_in):
    body = WORKED.partition("## 3 Design")[2].partition("## 6 References")[0]
    paragraphs = [p for p in body.split("\n\n") if p and not p.startswith(("#", "!["))]
    assert len(paragraphs) > 100 and [p for p in paragraphs if p in hand_in] == []
    assert "census" not in hand_in and "def normal_equations" not in hand_in


def test_their_solvers_answer_the_requirements(hand_in):
    results = hand_in.partition("## Appendix")[0]
    assert results.count(DERIVATION) == 4 and results.rstrip().endswith(REFERENCES)
    assert "raised" not in results and "experiment here is not done" not in results
    assert re.search(r"### 3.1 Data and model\n\n\*\*Table 1.", results)
    assert results.count("| diverges |") == 1  # the rate that is above the limit
    assert "My search" in results and re.search(r"\| my choice \| 6 \| 10⁻⁴ \|", results)
    rows = re.findall(r"^\| (OLS|ridge|GD|CG) \| 0[\d.]* \|.*\| (\d+) \|$", results, re.M)
    assert [name for name, _ in rows] == ["OLS", "ridge", "GD", "CG"]
    assert all(int(digits) >= 6 for _, digits in rows[1:])
    # With no penalty, degree 9 interpolates and loses most digits, so take those of degree 3.
    assert re.search(r"(?m)^\| OLS \| 0 \| – \| 0.000 \|", results)
    least_squares = results.partition("### 4.1")[2]
    assert int(re.search(r"(?m)^\| 40 \| 3 \|.* (\d+) \|$", least_squares)[1]) >= 6
    # A line has two weights, so CG takes two steps.
    assert re.findall(r"(?m)^\| CG \| (\d0) \| 2 \|", results) == ["10", "20", "40"]


def test_citations_name_the_right_figures_and_credit_ours(hand_in):
    def number(kind, words):
        return re.search(rf"\*\*({kind} \d+)\.\*\* .*{words}", hand_in)[1]

    found = (
        f"{number('Figure', 'my least-squares fits')} and {number('Table', 'steps that')} show it."
    )
    assert hand_in.count(found) == hand_in.count("This is what I found") == 8
    mine, ours = number("Figure", "My ten points"), number("Figure", "25x².*From labkit")
    assert f"Compare {mine} with {ours}, not @fig-nil." in hand_in
    assert hand_in.count("(From labkit.)") == 1
    # Of the two experiments that they edited, only ours: its table, its figure and its code.
    assert hand_in.count("(Adapted from labkit.)") == 3


def test_their_code_is_the_appendix_and_the_summary_is_true(hand_in):
    [appendix] = hand_in.split("## Appendix")[1:]
    assert appendix.count("# my comment") == appendix.count("verdict:** Correct") == 8 + len(DRILLS)
    assert MY_CELL in appendix and STUDY in appendix and "1e-3, 1]" in appendix
    summary = hand_in.partition("## 1 Purpose")[0]
    assert summary.count(": correct") == 8 + len(DRILLS) and summary.count(": done") == 1
    assert re.search(r"3\.1 [^|]*: \*\*not done", summary) and hand_in.count("not done") == 1
    assert re.search(r"\| Ridge.*\*\*not written", summary) and summary.count("not written") == 1
    assert hand_in.count("This is not written") == 1


def test_the_marker_finds_the_summary_after_the_cover(folder):
    pages = [page.extract_text() for page in PdfReader(folder / "report.pdf").pages]
    assert "Ada" in pages[0] and "20240017" in pages[1] and "not done" in pages[1]
    assert len(pages) <= 16


@pytest.mark.slow
def test_the_switch_adds_our_explanations_on_their_settings(folder, hand_in):
    build(folder, worked=True)
    report = read(folder / "report.md")
    assert "eˣ (40 evenly spaced points of [0, 1]; σ = 0.2)" in report and "sin 2πx" not in report
    assert "does not hold clearly with these settings" in report
    assert "the training error never rises with the degree" in report
    assert report.count(DERIVATION) == 4 and "def normal_equations" in report


@pytest.mark.slow
def test_with_no_work_a_hand_in_is_a_short_frame_that_says_so(tmp_path):
    build(tmp_path, cover={"name": "Ada"})
    report = read(tmp_path / "report.md")
    assert len(re.findall(r"[A-Za-z]{2,}", report)) < 700 and "![" not in report
    assert report.count("**not written**") == report.count("This is not written") == 14
    assert report.count("**not done**") == 10  # nine exercises, and the study
    results = re.split(r"(?m)^###+ ", report.partition("## 4 Results")[2].partition("## 5")[0])
    sections = [section for section in results if section.strip().count("\n")]
    assert sections and all(section.count("here is not done") == 1 for section in sections)


def test_the_projects_own_report_is_finished():
    assert not re.search(
        r"own work\*\*|\*\*My |my code|my work|not done|not written|does not hold", WORKED
    )
