"""What was released keeps working, and what is shipped installs.

Each zip holds a release's manual, and a student's folder as its `labkit report` left it, less the
pictures: every exercise solved, every analysis written, and the seed 20240017. That of 0.2.0 also
has a cover, a template, an upload, two added cells and an edited one.
"""

import doctest
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from folders import read, snapshot

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(params=["0.1.0", "0.2.0"])
def released(tmp_path, request):
    with zipfile.ZipFile(ROOT / f"tests/support/released-{request.param}.zip") as archive:
        archive.extractall(tmp_path / request.param)
    return tmp_path / request.param


@pytest.mark.parametrize("page", ["README.md", "api.md", "conventions.md"])
def test_the_released_manuals_examples_run(released, page):
    result = doctest.testfile(str(released / "manual" / page), False, encoding="utf-8")
    assert result.attempted and not result.failed


@pytest.mark.slow
@pytest.mark.parametrize("worked", [[], ["--worked"]])
def test_a_released_students_folder_builds_with_no_edit(released, worked):
    folder = released / "student"
    notebooks = snapshot(folder / "notebooks")
    out = run("-m", "labkit", "report", "--name", "Ada", *worked, cwd=folder)
    report = read(folder / "report.md")
    exercises = {"0.1.0": 21, "0.2.0": 23}[released.name]
    assert f"{exercises} of {exercises} exercises" in out and "7 of 7 questions" in out
    assert report.count("verdict:** Correct") == report.count("Because I worked") == exercises
    assert report.count("This is what I found.") == 7 and "20240017" in report
    assert "left out" not in out and "not written" not in report and "not done" not in report
    assert ("turns round" in report) == bool(worked)
    assert snapshot(folder / "notebooks") == notebooks
    if released.name == "0.1.0":
        assert "My experiment" not in report and "My note" not in report
        assert "Adapted" not in report
    else:
        for words in ("# Experiment One", "Machine Learning", "my own 10", "A thought of my own."):
            assert words in report
        assert "150, 600]" in report and "stretch" in report and "My solvers at degree 5" in report


def test_the_wheel_installs_and_holds_everything(tmp_path):
    pytest.importorskip("pip")
    run("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    site, [wheel] = tmp_path / "site", tmp_path.glob("*.whl")
    run("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    sources = [p for p in ROOT.glob("labkit/**/*.*") if "__pycache__" not in p.parts]
    assert all((site / path.relative_to(ROOT)).exists() for path in sources)

    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    code = "from labkit.folder.workspace import *; print(*shipped_notebooks(), sep='\\n')"
    shipped = [Path(line) for line in run("-c", code, **there).splitlines()]
    assert len(shipped) == 8 and all(site in path.parents for path in shipped)
    (tmp_path / "data.csv").write_text("x,y\n0,1\n1,3\n2,5\n3,7\n", encoding="utf-8")
    assert "y = 1 + 2*x" in run("-m", "labkit", "fit", "data.csv", **there)
