"""The notebooks as committed, and proof that their claims can fail."""

import ast
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from lessons import NOTEBOOKS, Lesson, is_folded, solved

import labkit
from labkit.experiments import UNIT, WIDE
from labkit.folder.notebook import Notebook
from labkit.report.execute import execute

FAILED = "does not hold|cannot be drawn"

# Calls that the text offers. Other code in backquotes only names something, or is part of a task.
CALL = re.compile(r"`((?:lk|UNIT|WIDE|fit|path|trials|belief|chosen|quartic)\.[^`]+|fit\([^`]+)`")


@pytest.fixture(autouse=True)
def away_from_the_lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def code_cells(name):
    return [c for c in nbformat.read(NOTEBOOKS[name], 4).cells if c.cell_type == "code"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_an_experiment_is_short_and_makes_no_claims(name):
    for cell in (cell for cell in code_cells(name) if not is_folded(cell)):
        assert len(cell.source.splitlines()) <= 22, cell.id
        assert not re.search(r"\b(say|claim|expect|assert)\b", cell.source), cell.id


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_folded_cell_is_the_set_up_or_a_result(name):
    first, *others = code_cells(name)
    assert first.source.startswith("# Set-up")
    assert all(re.search(rf"\b{tool}\b", first.source) for tool in ("plt", "table", "my_solvers"))
    assert not [cell.id for cell in others if re.search(r"(?m)^(import|from) ", cell.source)]
    for cell in filter(is_folded, others):
        [function] = ast.parse(cell.source).body
        assert cell.source.startswith("# The result") and "claim(" not in cell.source
        assert ast.unparse(function.decorator_list[0]) == "result"


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_after_run_all_each_suggested_call_and_each_experiment_works(name):
    with Lesson(name, 20231234, UNIT.but(noise=0.3), WIDE.but(noise=0.3)) as lesson:
        lesson.run(solved(lesson.cells))
        assert lesson.denied == [] and not re.search(FAILED, str(lesson.said))
        prose = [cell.source for cell in lesson.cells if cell.cell_type == "markdown"]
        for call in CALL.findall(" ".join(prose)):
            eval(call, lesson.names | {"m": 3})

        # From the last section to the first, each experiment and its findings say the same again.
        first_time = dict(lesson.said)
        code = [cell for cell in lesson.cells if cell.cell_type == "code"]
        starts = [index for index, cell in enumerate(code) if not is_folded(cell)]
        for start, end in reversed(list(zip(starts, [*starts[1:], None]))):
            if "experiment" not in code[start].metadata.get("tags", []):
                lesson.run(code[start:end])
        assert lesson.said == first_time


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed, noise, n", [(1, 0.05, 10), (2, 0.5, 10), (3, 0.3, 15), (4, 0.1, 30)]
)
@pytest.mark.parametrize("name", list(NOTEBOOKS)[:7])
def test_the_claims_hold_on_other_settings(name, seed, noise, n):
    with Lesson(name, seed, UNIT.but(noise=noise, n=n), WIDE.but(noise=noise, n=7 * n)) as lesson:
        lesson.run(lesson.cells)
    assert lesson.denied == [] and not re.search(FAILED, str(lesson.said))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_reads_well_without_a_kernel(name):
    notebook = nbformat.read(NOTEBOOKS[name], 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "widget-view" not in nbformat.writes(notebook) and "widgets" not in notebook.metadata
    assert all(output.get("name") != "stderr" for output in outputs)
    assert not re.search(FAILED, str(outputs))
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    ours = [picture for picture in pictures if picture.metadata]
    assert len(ours) >= len(pictures) - 1 and all(p.metadata["image/png"]["alt"] for p in ours)
    assert Notebook(NOTEBOOKS[name], notebook).work == [], "run `make notebooks`"


@pytest.mark.parametrize(
    "solver, name",
    [
        ("ols", "02_ols"),
        ("ols", "03_overfitting"),
        ("ridge", "04_ridge"),
        ("ridge_path", "04_ridge"),
        ("lasso", "04_ridge"),
        ("gradient_descent", "05_gradient_descent"),
        ("sgd", "05_gradient_descent"),
        ("conjugate_gradient", "06_conjugate_gradient"),
        ("ridge", "07_comparisons"),
        ("degree_sweep", "08_your_data"),
    ],
)
def test_a_wrong_solver_fails_a_claim(monkeypatch, solver, name):
    real = getattr(labkit, solver)

    def too_tall(x, y, *rest, **settings):
        return real(x, 1.03 * np.asarray(y), *rest, **settings)

    monkeypatch.setattr(labkit, solver, too_tall)
    with Lesson(name) as lesson:
        for cell in lesson.cells:
            lesson.run([cell])
            if lesson.denied:
                break
    assert lesson.denied


@pytest.mark.parametrize("call", ['expect({}, "it is so")', 'say(claim({}, "it is so"))'])
def test_a_failed_claim_turns_nbval_red(tmp_path, call):
    cell = nbformat.v4.new_code_cell("from labkit.text import *\n" + call.format(True))
    notebook = Notebook(tmp_path / "claim.ipynb", nbformat.v4.new_notebook(cells=[cell]))
    execute([notebook])
    cell.source = cell.source.replace("True", "False")
    nbformat.write(notebook.node, notebook.path)
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", notebook.path]
    assert subprocess.run(nbval, cwd=tmp_path, capture_output=True).returncode == 1
