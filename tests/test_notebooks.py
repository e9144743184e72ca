"""The notebooks as committed, and proof that their claims can fail."""

import subprocess
import sys

import nbformat
import pytest

from labkit.report.execute import execute
from labkit.report.notebook import Notebook, is_added
from labkit.report.workspace import shipped_notebooks

NOTEBOOKS = {path.stem: path for path in shipped_notebooks()}
FAILED = "does not hold"

# Run first in the kernel, this makes one solver return a curve that is 3% too tall.
SABOTAGE = """
import labkit, numpy
labkit.{0} = lambda x, y, *rest, real=labkit.{0}, **settings: real(
    x, 1.03 * numpy.asarray(y), *rest, **settings
)
"""


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_reads_well_without_a_kernel(name):
    notebook = nbformat.read(NOTEBOOKS[name], 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "widget-view" not in nbformat.writes(notebook) and "widgets" not in notebook.metadata
    assert all(output.get("name") != "stderr" for output in outputs)
    assert FAILED not in str(outputs)
    assert all(len(c.source.splitlines()) <= 16 for c in notebook.cells if c.cell_type == "code")
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert pictures and all(picture.metadata["image/png"]["alt"] for picture in pictures)
    for cell in notebook.cells:
        assert not is_added(cell)
        assert cell.metadata.get("labkit", {}).get("starter", cell.source) == cell.source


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
def test_a_wrong_solver_fails_a_claim(tmp_path, monkeypatch, solver, name):
    startup = tmp_path / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "sabotage.py").write_text(SABOTAGE.format(solver), encoding="utf-8")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = Notebook.read(NOTEBOOKS[name])
    try:
        execute([notebook])
    except ValueError as failure:
        assert "AssertionError" in str(failure)
    else:
        assert FAILED in nbformat.writes(notebook.node)


@pytest.mark.parametrize("call", ['expect({}, "it is so")', 'say(claim({}, "it is so"))'])
def test_a_failed_claim_turns_nbval_red(tmp_path, call):
    cell = nbformat.v4.new_code_cell("from labkit.text import *\n" + call.format(True))
    notebook = Notebook(tmp_path / "claim.ipynb", nbformat.v4.new_notebook(cells=[cell]))
    execute([notebook])
    cell.source = cell.source.replace("True", "False")
    nbformat.write(notebook.node, notebook.path)
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", notebook.path]
    assert subprocess.run(nbval, cwd=tmp_path, capture_output=True).returncode == 1
