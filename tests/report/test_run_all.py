"""The report's numbers are those of Run All, and a cell that fails costs only its own result."""

import random
import re

import nbformat
import pytest
from folders import code, read, text, write
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_output

from labkit.report import build
from labkit.report.kernel import ThisPython

COVER = {"name": "Ada"}
SET_UP = """import ipywidgets, numpy as np
from labkit import explorers, plots
from labkit.experiments import UNIT
rng = np.random.default_rng(3)
np.random.seed(4)
values = [5, 3, 8, 1]
def solve(X, y, lam):
    return np.linalg.lstsq(X, y, rcond=None)[0] + 0 * rng.normal(size=X.shape[1])"""
CHANGES = [
    "values.sort()",
    "values.reverse()",
    "rng.shuffle(values)",
    "values.append(int(np.random.randint(100)))",
    "ipywidgets.interact(lambda n=3: values.append(int(rng.integers(n, 100))))",
    "explorers.your_ols(solve, 0, UNIT)",  # sliders, over a solver that draws random numbers
    "plots.figure(lambda ax: ax.plot(rng.normal(size=3)), caption='Noise.')",
    "values.append(7)\n1 / 0\nvalues.append(9)",
]
RESULT = "print('result {}:', values, rng.integers(10**9), np.random.randint(10**9))"
RESULTS = re.compile(r"result \d+: \[.*")


def shown(source, **fields):
    """One of the lab's cells that a hand-in shows."""
    cell = code(source, "report:first", **fields)
    cell.metadata.tags.append("experiment")
    return cell


def run_all(path):
    notebook = nbformat.read(path, 4)
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=ThisPython())
    NotebookClient(notebook, manager, allow_errors=True).execute(cleanup_kc=True)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.get("text", "") for output in outputs)


@pytest.mark.parametrize("seed", range(2))
def test_the_numbers_are_those_of_run_all(home, seed):
    rng = random.Random(seed)
    cells = [code(SET_UP)]
    for number, change in enumerate(rng.sample(CHANGES * 2, k=2 * len(CHANGES))):
        cells.append(code(f"# Step {number}\n{change}"))
        cells[-1].metadata.jupyter = {"source_hidden": rng.random() < 0.5}
        if rng.random() < 0.5:
            cells.append(shown(RESULT.format(number)))
    path = write(home, "01_a", *cells, shown(RESULT.format(99)))
    build.build(home, cover=COVER)
    expected = RESULTS.findall(run_all(path))
    assert len(expected) > 1 and RESULTS.findall(read(home / "report.md")) == expected


def test_a_figure_from_a_cell_out_of_sight_can_be_shown_later(home):
    draws = (
        "from labkit import plots\npicture = plots.figure(lambda ax: ax.plot([1]), caption='A.')"
    )
    write(home, "01_a", code(draws), shown("picture"))
    build.build(home)
    assert (home / "figures/labkit-first-1.png").read_bytes().startswith(b"\x89PNG")


def test_a_notebook_that_was_saved_beside_the_others_finds_its_module(home):
    path = write(home, "01_a", shown("import helper; print('found', helper.N)"))
    path.with_name("helper.py").write_text("N = 12", encoding="utf-8")
    path.rename(home / "mine.ipynb")
    build.build(home)
    assert "found 12" in read(home / "report.md")


def test_no_failure_stops_a_hand_in_or_leaves_a_stale_result(home, capsys):
    stale = [new_output("stream", text="stale")]
    write(
        home,
        "01_a",
        code("kept = 41"),
        code("assert kept < 0"),
        shown("print(missing)", outputs=stale),
        code("[][0]", "report:first", id="theirs", outputs=stale),
        shown("import os; os._exit(1)", outputs=stale),
        code("exit()", "report:first", id="leaves"),
        shown("print('still', kept + 1)"),
    )
    build.build(home, cover=COVER)
    report = read(home / "report.md")
    for mark in ("raised NameError", "raised IndexError", "\nKernel died\n", "still 42"):
        assert mark in report
    advice = "if you changed a number above it, change it back"
    assert "stale" not in report and "DeadKernel" not in report
    assert re.findall(r"cell (\d) \(.*\) failed: (.*)", capsys.readouterr().out) == [
        ("2", f"AssertionError, at `assert kept < 0`; {advice}"),
        ("3", "NameError: name 'missing' is not defined"),
        ("4", "IndexError: list index out of range"),
        ("5", "Kernel died"),
        ("6", "SystemExit"),
    ]


def test_a_result_is_not_drawn_from_the_experiment_before_its_own(home):
    result = code("#| label: tbl-b\nprint('the error is', error)", "report:first")
    experiment = code("error = 0.5 / degree")
    path = write(home, "01_a", code("error = 0.25\ndegree = 1"), experiment, result)
    notebook = nbformat.read(path, 4)
    notebook.cells[1].source = "error = 0.5 / degre"
    nbformat.write(notebook, path)
    build.build(home)
    report = read(home / "report.md")
    assert "This result is lost" in report and "the error is" not in report


def test_an_edit_that_breaks_a_cell_out_of_sight_stops_no_report(home, capsys):
    cells = [code("n = 1"), code("n = 0", id="theirs"), code("1 / n")]
    write(home, "01_a", *cells, code("print('n is', n)", "report:first"))
    build.build(home)
    assert "n is 0" in read(home / "report.md")
    assert "cell 3 (1 / n) failed: ZeroDivisionError" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["01_a.ipynb", "01_a-Copy1.ipynb", "settings.py"])
def test_a_file_that_is_saved_during_the_build_is_named(home, monkeypatch, capsys, name):
    path = write(home, "01_a", text("Hello", "report:first"))

    def save(*notebooks, **options):
        path.with_name(name).write_text("# changed", encoding="utf-8")

    monkeypatch.setattr(build, "execute", save)
    build.build(home)
    assert re.findall(r"(\S+) changed during the build", capsys.readouterr().out) == [name]


def test_a_report_that_is_edited_during_the_build_is_kept(home, no_kernel, monkeypatch):
    write(home, "01_a", text("Hello", "report:first"))
    build.build(home)
    report = home / "report.md"
    edited = "My words\n" + read(report)
    monkeypatch.setattr(build, "execute", lambda *_, **__: report.write_text(edited, "utf-8"))
    with pytest.raises(ValueError, match="report.md"):
        build.build(home)
    assert read(report) == edited
