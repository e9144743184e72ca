"""The whole assignment, done as a student would, with settings of their own."""

import re
from pathlib import Path

import nbformat
import pytest
from lessons import solved

from labkit.report.build import build
from labkit.report.workspace import copy_notebooks

SETTINGS = """
import numpy as np
from labkit.experiments import UNIT, WIDE
SEED = 20240017
UNIT = UNIT.but(n=40, noise=0.2, f=np.exp)
WIDE = WIDE.but(n=31, noise=0.5)
"""
MY_CELL = "# Ten points are few\nprint('my own', UNIT.n)"


def solve(path, skip=()):
    """Fill in each exercise of a notebook from its folded solution."""
    notebook = nbformat.read(path, 4)
    originals = {cell.id: cell.source for cell in notebook.cells}
    for cell in solved(notebook.cells):
        if any(name in cell.source for name in skip):
            cell.source = originals[cell.id]
        elif cell.source.startswith("*Your analysis") and "overfitting" not in cell.source:
            cell.source = "This is what I found."
    if path.name.startswith("03"):
        notebook.cells.append(nbformat.v4.new_code_cell(MY_CELL, metadata={"tags": ["report"]}))
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    for path in copy_notebooks(folder).glob("*.ipynb"):
        solve(path, skip=['"add_noise"'])
    (folder / "notebooks/settings.py").write_text(SETTINGS, encoding="utf-8")
    build(folder)
    return (folder / "report.md").read_text(encoding="utf-8")


def test_the_report_follows_the_settings(report):
    assert "eˣ (40 evenly spaced points of [0, 1]; σ = 0.2)" in report
    assert "seed 20240017" in report and "sin 2πx" not in report and "σ = 0.1" not in report
    assert "does not hold clearly with these settings" in report
    assert "The training RMS never rises with the degree" in report


def test_their_solvers_run_the_experiments(report):
    results = report.partition("## Appendix")[0]
    assert results.count("**My experiment**") == 6 and "my own 40" in results
    assert "raised" not in results and "**My conclusions**" in results
    assert results.count("labkit diverges too") == 4 and results.count("This is what I found") == 6
    rows = re.findall(r"^\| (OLS|ridge|GD|CG) \|.*\| (\d+) \|$", results, re.M)
    assert [name for name, _ in rows] == ["OLS", "ridge", "GD", "CG"]
    assert all(int(digits) >= 6 for _, digits in rows)


def test_their_code_is_the_appendix_and_the_table_is_true(report):
    mine, labkits = report.split("## Appendix")[1:]
    assert mine.count("# my comment") == mine.count("**Correct.**") == 23 and MY_CELL in mine
    assert labkits.count("\n") < 130
    for state in ("1.1: correct", "1.2: not done", "6.2: correct", "(overfitting): not written"):
        assert state in report


def test_the_projects_own_report_is_finished():
    text = (Path(__file__).parents[1] / "report.md").read_text(encoding="utf-8")
    assert not re.search(r"\*\*My |my code|not done|not written|does not hold", text)
