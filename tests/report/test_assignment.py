"""The whole assignment, done as a student would, with settings of their own."""

import re
from pathlib import Path

import pytest
from folders import read
from pypdf import PdfReader
from student import DERIVATION, EXPLANATION, MY_CELL, do_the_lab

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
    do_the_lab(folder, skip=["01-26", "04-30"])  # an exercise, and an analysis
    (folder / "notebooks/settings.py").write_text(SETTINGS, encoding="utf-8")
    build(folder, cover={"name": "Ada"}, formats=["pdf"])
    return folder


@pytest.fixture(scope="module")
def hand_in(folder):
    return read(folder / "report.md")


def test_the_hand_in_follows_the_settings(hand_in):
    assert "eˣ (10 evenly spaced points" in hand_in and "seed 20240017" in hand_in
    assert "sin 2πx" not in hand_in and "σ = 0.1" not in hand_in


def test_it_holds_nothing_of_the_worked_reports_but_the_frame(hand_in):
    body = WORKED.partition("## 3 Design")[2].partition("## 6 References")[0]
    paragraphs = [p for p in body.split("\n\n") if p and not p.startswith(("#", "!["))]
    assert len(paragraphs) > 100 and [p for p in paragraphs if p in hand_in] == []
    assert "census" not in hand_in and "def normal_equations" not in hand_in


def test_their_solvers_answer_the_requirements(hand_in):
    results = hand_in.partition("## Appendix")[0]
    assert results.count(DERIVATION) == 4 and "**My conclusions**" in results
    assert "raised" not in results and results.count("labkit diverges too") == 2
    rows = re.findall(
        r"^\| (OLS|ridge|GD|CG) \| [\d.]+ \|.*\| [\d.]+\.\d+ \| (\d+) \|$", results, re.M
    )
    assert [name for name, _ in rows] == ["OLS", "ridge", "GD", "CG"]
    assert all(int(digits) >= 6 for _, digits in rows)
    # A line has two weights, so CG takes two steps.
    assert re.findall(r"(?m)^\| CG \| (\d0) \| 2 \|", results) == ["10", "20", "40"]


def test_citations_name_the_right_figures_and_credit_ours(hand_in):
    def number(caption):
        return re.search(rf"\*\*(\w+ \d+)\.\*\* {caption}", hand_in)[1]

    found = f"{number('My least-squares solver on')} and {number('Steps until')} show it."
    assert hand_in.count(found) == 5
    assert f"Compare {number('My ten points')} with {number('Runge')}, not @fig-nil." in hand_in
    assert hand_in.count("(From labkit.)") == hand_in.count("(Adapted from labkit.)") == 1


def test_their_code_is_the_appendix_and_the_summary_is_true(hand_in):
    [appendix] = hand_in.split("## Appendix")[1:]
    assert appendix.count("# my comment") == appendix.count("verdict:** Correct") == 21
    assert appendix.count(EXPLANATION) == 22 and MY_CELL in appendix and "1e-3, 1]" in appendix
    assert "1.1, 1.3: correct; 1.2: not done" in hand_in
    assert "4.3: correct | not written |" in hand_in and hand_in.count("*(not written)*") == 1


def test_the_marker_finds_the_summary_after_the_cover(folder):
    pages = [page.extract_text() for page in PdfReader(folder / "report.pdf").pages]
    assert "Ada" in pages[0] and "20240017" in pages[1] and "1.2: not done" in pages[1]
    assert len(pages) <= 16


@pytest.mark.slow
def test_the_switch_adds_our_explanations_on_their_settings(folder, hand_in):
    build(folder, worked=True)
    report = read(folder / "report.md")
    assert "eˣ (40 evenly spaced points of [0, 1]; σ = 0.2)" in report and "sin 2πx" not in report
    assert "does not hold clearly with these settings" in report
    assert "The training RMS never rises with the degree" in report
    assert report.count(DERIVATION) == 4 and "def normal_equations" in report


def test_with_no_work_a_hand_in_is_a_short_frame_that_says_so(tmp_path):
    build(tmp_path, cover={"name": "Ada"})
    report = read(tmp_path / "report.md")
    assert len(re.findall(r"[A-Za-z]{2,}", report)) < 400 and "![" not in report
    assert report.count("*(not written)*") == 10 and report.count("*(not done)*") == 7


def test_the_projects_own_report_is_finished():
    assert not re.search(r"\*\*My |my code|my work|not done|not written|does not hold", WORKED)
