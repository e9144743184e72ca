"""What was released keeps working, and what is shipped installs.

released-0.1.0.zip holds that release's manual, and a student's folder as its `labkit report` left
it, less the pictures: every exercise solved, every analysis written, and the seed 20240017.
"""

import doctest
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def released(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/released-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "api.md", "conventions.md"])
def test_the_released_manuals_examples_run(released, page):
    result = doctest.testfile(str(released / "manual" / page), False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_a_released_students_folder_builds_with_no_edit(released):
    folder = released / "student"
    notebooks = {path: path.read_bytes() for path in folder.glob("notebooks/*")}
    out = run("-m", "labkit", "report", cwd=folder)
    report = (folder / "report.md").read_text(encoding="utf-8")
    assert "21 of 21 exercises, and 7 of 7 analyses" in out and "20240017" in report
    assert report.count("**Correct.**") == report.count("Because I worked it out.") == 21
    assert "My experiment" not in report and "My note" not in report
    assert "left out" not in out
    assert report.count("This is what I found.") == 7
    assert {path: path.read_bytes() for path in folder.glob("notebooks/*")} == notebooks


def test_the_wheel_installs_and_holds_everything(tmp_path):
    pytest.importorskip("pip")
    run("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    site, [wheel] = tmp_path / "site", tmp_path.glob("*.whl")
    run("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    sources = [p for p in ROOT.glob("labkit/**/*.*") if "__pycache__" not in p.parts]
    assert all((site / path.relative_to(ROOT)).exists() for path in sources)

    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    code = "from labkit.report.workspace import *; print(*shipped_notebooks(), sep='\\n')"
    shipped = [Path(line) for line in run("-c", code, **there).splitlines()]
    assert len(shipped) == 8 and all(site in path.parents for path in shipped)
    (tmp_path / "data.csv").write_text("x,y\n0,1\n1,3\n2,5\n3,7\n", encoding="utf-8")
    assert "y = 1 + 2*x" in run("-m", "labkit", "fit", "data.csv", **there)
