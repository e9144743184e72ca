"""What was released keeps working, and what is shipped installs.

Each zip holds a release's manual, and folders as that release's `labkit report` left them, less
the pictures and outputs. In each, every exercise is solved and every question answered.

- `student`, and `student-zh` in Chinese, have a seed. From 0.2.0 they also have a cover, a
  template, an upload, two added cells and an edited one; from 0.3.0, a reference.docx.
- `handout` and `handout-zh` came from `labkit handout`. The teacher kept three notebooks, reworded
  a cell, a prompt and some starter code, and added prose, a question and code. Each of those has
  a mark such as `teacher-prose`.

In the handouts, and in all of 0.3.0, each thing that the student wrote has a mark that names the
section where it belongs, such as `mine-4.2-07` or `mine-appendix-12`. Some answers replace the
question, some are under it, and one goes on in an added cell.
"""

import doctest
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from edits import HandIn
from folders import read, snapshot

ROOT = Path(__file__).parent.parent
STUDENTS_MARK = re.compile(r"mine-(?:[\d.]+|appendix)-\d\d")
SHIPPED_ID = re.compile(r"0\d-\w+")
SHORTEST_PROSE = 30  # characters; a shorter line, such as a heading, may be the template's too
MISSING = ("not written", "not done", "left out", "未写", "未作答", "未完成", "没有收入")


def run(*command, **options):
    done = subprocess.run(
        [sys.executable, "-X", "utf8", *command], capture_output=True, encoding="utf-8", **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def unpack(release, folder):
    with zipfile.ZipFile(ROOT / f"tests/support/released-{release}.zip") as archive:
        archive.extractall(folder)
    return folder


def build(folder, *options):
    """The report and what the command said, having checked that nothing is missing or changed."""
    notebooks = snapshot(folder / "notebooks")
    said = run("-m", "labkit", "report", *options, cwd=folder)
    report = read(folder / "report.md")
    assert [words for words in MISSING if words in said + report] == []
    assert snapshot(folder / "notebooks") == notebooks
    return report, said


def cells_of(folder):
    paths = sorted(folder.glob("notebooks/*.ipynb"))
    return [cell for path in paths for cell in nbformat.read(path, 4).cells]


def labs_cells_in(report, folder):
    """The ids of the shipped cells, other than tasks and prompts, whose source is in the report."""
    found = []
    for cell in cells_of(folder):
        is_set = "labkit" in cell.metadata or "exercise-task" in cell.metadata.get("tags", [])
        if is_set or not SHIPPED_ID.fullmatch(cell.id):
            continue
        # A solution's code is also the student's, so only the prose around it tells.
        prose = re.sub(r"(?s)```.*?```", "", cell.source).splitlines()
        pieces = [cell.source] if cell.cell_type == "code" else prose
        if any(len(piece) >= SHORTEST_PROSE and piece in report for piece in pieces):
            found.append(cell.id)
    return found


def marks_by_section(report):
    """Each of the student's marks, with the number of the heading above it, or "appendix"."""
    found = []
    section = None
    for line in report.splitlines():
        if re.match("## (Appendix|附录)", line):
            section = "appendix"
        elif section != "appendix" and (heading := re.match(r"##+ ([\d.]+) ", line)):
            section = "3" if heading[1].startswith("3.") else heading[1]  # 0.3.0 had no 3.2
        found += [(mark, section) for mark in STUDENTS_MARK.findall(line)]
    return found


def check_hand_in(report, folder, marks):
    """Each of the student's `marks` is there once, in its section, and each exercise passes."""
    written = STUDENTS_MARK.findall("\n".join(cell.source for cell in cells_of(folder)))
    assert len(written) == marks
    expected = [(mark, mark.split("-")[1]) for mark in written]
    assert sorted(marks_by_section(report)) == sorted(expected)
    assert not re.search("Ctrl\\+A|double-click", report)  # how to answer a prompt
    exercises = [cell for cell in cells_of(folder) if "exercise" in cell.metadata.get("tags", [])]
    assert len(re.findall("(?m)(Correct|正确)$", report)) == len(exercises)


def cover_of(folder):
    return json.loads(read(folder / ".labkit.json"))["cover"].values()


@pytest.mark.parametrize("page", ["README.md", "api.md", "conventions.md"])
@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_the_released_manuals_examples_run(tmp_path, release, page):
    path = unpack(release, tmp_path) / "manual" / page
    result = doctest.testfile(str(path), False, encoding="utf-8")
    assert result.attempted and not result.failed


@pytest.mark.slow
@pytest.mark.parametrize("worked", [[], ["--worked"]])
@pytest.mark.parametrize("release, exercises, solvers", [("0.1.0", 21, 2), ("0.2.0", 23, 4)])
def test_an_early_students_folder_builds_with_no_edit(
    tmp_path, release, exercises, solvers, worked
):
    folder = unpack(release, tmp_path) / "student"
    report, said = build(folder, "--name", "Ada", *worked)
    assert f"{solvers} of {solvers} exercises" in said and "6 of 6 questions" in said
    assert report.count("verdict:** Correct") == report.count("Because I worked") == exercises
    assert report.count("This is what I found.") == 7 and "20240017" in report
    assert ("turns round" in report) == bool(worked)
    if not worked:
        assert labs_cells_in(report, folder) == {"0.1.0": [], "0.2.0": ["03-18"]}[release]
    if release == "0.2.0":
        for words in ("# Experiment One", "Machine Learning", "my own 10", "A thought of my own."):
            assert words in report
        assert "150, 600]" in report and "stretch" in report and "My solvers at degree 5" in report


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, title, caption",
    [("student", "# Experiment One", "My ten points"), ("student-zh", "# 实验一", "我的十个点")],
    ids=["en", "zh"],
)
def test_a_students_folder_of_0_3_builds_with_no_edit(tmp_path, name, title, caption):
    folder = unpack("0.3.0", tmp_path) / name
    cover = cover_of(folder)
    report, _said = build(folder, "--docx")
    check_hand_in(report, folder, marks=61)
    assert labs_cells_in(report, folder) == ["04-three"]  # the experiment that the student edited
    assert all(words in report for words in (title, *cover))
    assert report.count("21B03001") >= 2  # on the cover, and as the seed
    assert re.search(rf"\]\(figures/.*\)\n\n.*{caption}", report)
    assert "@fig-ten" not in report  # the citation has its number
    assert "stretch" in report  # a column of the upload
    with zipfile.ZipFile(folder / "report.docx") as document:
        assert b"School Serif" in document.read("word/styles.xml")


@pytest.mark.parametrize(
    "release, name, marks",
    [
        pytest.param("0.2.0", "handout", 22, marks=pytest.mark.slow),
        pytest.param("0.3.0", "handout", 23, marks=pytest.mark.slow),
        ("0.3.0", "handout-zh", 23),
    ],
)
def test_a_released_handout_builds_with_no_edit(tmp_path, release, name, marks):
    folder = unpack(release, tmp_path) / name
    cover = cover_of(folder)
    report, _said = build(folder)
    check_hand_in(report, folder, marks)
    assert all(words in report for words in cover)
    assert len(list(folder.glob("notebooks/*.ipynb"))) == 3
    assert report.count("teacher-prompt") == 1  # as the question above its answer
    assert not re.search("teacher-(prose|code|starter)", report)
    if release == "0.2.0":  # its reworded cell has the next test
        assert set(labs_cells_in(report, folder)) <= {"02-04"}
    else:
        assert labs_cells_in(report, folder) == []
        assert report.count("teacher-question") == 1
        assert re.search(r"result-4\.2-\d\d 4", report)  # which needs the teacher's code to run


def test_a_cell_that_a_teacher_reworded_in_0_2_carries_the_credit(tmp_path):
    """That handout does not record who reworded a cell, so it may have been the student."""
    report = HandIn(unpack("0.2.0", tmp_path) / "handout").text
    assert report.count("teacher-reworded") == 1
    assert "(teacher-reworded).\n> \n> *(Adapted from labkit.)*" in report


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
