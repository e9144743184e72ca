"""The notebooks as committed, and proof that their assertions can fail."""

import os
import subprocess
import sys

import nbformat
import pytest

from labkit.report.workspace import shipped_notebooks

NOTEBOOKS = {path.stem: path for path in shipped_notebooks()}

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
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert pictures and all(picture.metadata["image/png"]["alt"] for picture in pictures)
    for cell in notebook.cells:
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
def test_a_wrong_solver_fails_an_assertion_under_nbval(tmp_path, solver, name):
    startup = tmp_path / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "sabotage.py").write_text(SABOTAGE.format(solver), encoding="utf-8")
    # The lax mode compares no output, so only the notebook's own assertions can object.
    options = [
        "-x",
        "-o",
        "addopts=",
        "-p",
        "no:cacheprovider",
        "--nbval-lax",
        "--nbval-current-env",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, str(NOTEBOOKS[name])],
        env=os.environ | {"IPYTHONDIR": str(tmp_path)},
        capture_output=True,
    )
    assert done.returncode == 1 and b"AssertionError" in done.stdout
