"""A hand-in reads as the student's own report, whichever release its folder or template is from.

These are the lab's real lessons, with nothing run.
"""

import itertools
import re
import zipfile
from pathlib import Path

import pytest
from edits import MARK, HandIn, index_of, lesson, marks_in, places_to_answer, save
from folders import code, read, text, write
from nbformat.v4 import new_output

from labkit.folder.lessons import Original, stamp, tags
from labkit.report.assemble import TEMPLATE
from labkit.report.build import build

TODAYS = read(TEMPLATE)
SOLVERS = ["Least squares", "Ridge regression", "Gradient descent", "Conjugate gradients"]


def released_template(release):
    with zipfile.ZipFile(Path(__file__).parents[1] / f"support/released-{release}.zip") as archive:
        return archive.read("student/template.md").decode()


def answer_all(folder, release="current", but=()):
    """Answer each question, except for those in some slots. Return the cells."""
    cells = []
    numbers = itertools.count()
    for number in range(1, 9):
        name, notebook = lesson(number, release)
        for cell, slot in places_to_answer(notebook.cells):
            if slot not in ("exercises", *but):
                cell.source = f"By mine-{slot}-{next(numbers)}."
        save(folder, name, notebook)
        cells += notebook.cells
    return cells


def questions_of(cells):
    """The report's questions, each as its title and what it asks."""
    sources = [cell.source for cell in cells if Original.of(cell).is_question]
    return [re.fullmatch(r"(?s)### .*?: (.*?)\n\n(.*)", source).groups() for source in sources]


def marks_of(report):
    return sorted(mark[0] for mark in MARK.finditer(report))


def missing(report):
    """The titles that the marker's page gives to code that is not done."""
    return re.findall(r"(?:\| |<br>)(?:\d\.\d )?([^|<>]*): \*\*not done\*\*", report)


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answered")
    return answer_all(folder), HandIn(folder, TODAYS).text


def test_each_answer_stands_under_a_short_heading_and_our_question_is_not_printed(answered):
    cells, report = answered
    assert marks_of(report) == [mark for mark, _slot in marks_in(cells)]
    for section in re.split(r"(?m)^#+ ", report):
        assert len(marks_of(section)) <= 1
    for title, question in questions_of(cells):
        assert title in report  # on the marker's page, at least
        assert question[:40] not in report
    assert not re.search(r"Question \d|My (analysis|note|experiment|derivation)", report)


def test_it_has_their_data_says_what_errors_mean_and_ends_with_their_references(answered):
    _cells, report = answered
    assert re.search(r"### 3.1 Data and model\n\n[^#]*mine-data-", report)
    assert "root mean squares" in report and "The test error is" in report
    assert re.search(r"## 6 References\n\nBy mine-references-\d+\.\s*\Z", report)
    assert "Bishop" not in report


def test_only_required_work_is_missing_and_the_marker_has_its_title(tmp_path):
    cells = answer_all(tmp_path, but=["own-data", "ols"])
    report = HandIn(tmp_path, TODAYS).text
    tasks = [cell for cell in cells if "exercise-task" in tags(cell)]
    required = [cell for cell in tasks if "optional" not in tags(cell)]
    numbers = [re.search(r"\d\.\d", cell.source)[0] for cell in required]
    assert re.findall(r"(\d\.\d) [^|<>]*: \*\*not done", report) == numbers != []
    assert len(missing(report)) == len(required) + 1  # the study
    assert {"Data generator", *SOLVERS} <= set(missing(report))
    assert not re.search(r"(?i)\byour?\b", " ".join(missing(report)))
    [(title, _question)] = questions_of(cell for cell in cells if "report:ols" in tags(cell))
    assert re.findall(r"(?:\| |<br>)([^|<>]*): \*\*not written", report) == [title]
    assert report.count("This is not written") == 1 and "Real data" not in report


def test_the_appendix_leads_with_the_solvers_and_gives_a_drill_with_its_question(tmp_path):
    drills = []
    for number in range(1, 9):
        name, notebook = lesson(number)
        for above, cell in itertools.pairwise(notebook.cells):
            if "exercise" in tags(cell):
                cell.source = f"# mine\n{cell.source}"
                drills += [above.source] if "optional" in tags(above) else []
        save(tmp_path, name, notebook)
    appendix = HandIn(tmp_path, TODAYS).text.partition("## Appendix")[2]
    sections = re.split(r"(?m)^### ", appendix)[1:]
    assert [section.partition(" (")[0] for section in sections[:5]] == ["Data generator", *SOLVERS]
    assert drills
    for task, section in zip(drills, sections[-len(drills) :]):
        heading, question = task.removeprefix("### ").split("\n\n", 1)
        assert section.startswith(heading) and f"> {question.split()[0]}" in section


@pytest.mark.parametrize("title", ["", "### Why squares?\n\n"])
def test_a_question_that_a_teacher_reworded_is_printed_and_ours_is_not(tmp_path, title):
    name, notebook = lesson(2)
    (first, _slot), (second, _slot) = list(places_to_answer(notebook.cells))[:2]
    theirs, ours = (notebook.cells[index_of(notebook.cells, it.id) - 1] for it in (first, second))
    theirs.source = f"{title}Compare them with absolute values."
    stamp(notebook, Path(name).stem)
    first.source = "They are smooth."
    second.source = "It overfits."
    save(tmp_path, name, notebook)
    report = HandIn(tmp_path, TODAYS).text.partition("## 3 Design")[2]
    assert f"{title}> Compare them with absolute values.\n\nThey are smooth." in report
    assert "It overfits." in report and ours.source.splitlines()[-1][:40] not in report


@pytest.mark.parametrize("cell_id, is_credited", [("04-a38691", False), ("04-three", True)])
def test_an_edited_experiment_is_credited_only_if_it_runs_our_solver(
    tmp_path, cell_id, is_credited
):
    name, notebook = lesson(4)
    cell = notebook.cells[index_of(notebook.cells, cell_id)]
    cell.source += "\nprint('more')"
    cell.outputs = [new_output("stream", text="more")]
    save(tmp_path, name, notebook)
    report = HandIn(tmp_path, TODAYS).text
    assert "print('more')" in report and "```text\nmore" in report
    assert ("from labkit" in report) == is_credited


def test_the_worked_report_keeps_their_work_apart_from_ours(home, no_kernel):
    ours = [text(f"Ours {number}", "report:first") for number in (1, 2)]
    write(home, "01_a", ours[0], text("Mine", id="mine"), ours[1])
    build(home, cover={"name": "Ada"}, worked=True)
    apart = ["Ours 1", "**The student's own work**", "Mine", "*(End of the student's own work.)*"]
    assert "\n\n".join([*apart, "Ours 2"]) in read(home / "report.md")


def test_two_cells_that_print_the_same_are_both_shown(home, no_kernel):
    printed = [new_output("stream", text="True")]
    write(home, "01_a", *(code(it, "report:first", id=it, outputs=printed) for it in "ab"))
    build(home, cover={"name": "Ada"})
    assert read(home / "report.md").count("```text\nTrue") == 2


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_an_earlier_template_loses_none_of_todays_answers(tmp_path, release):
    cells = answer_all(tmp_path)
    hand_in = HandIn(tmp_path, released_template(release))
    assert marks_of(hand_in.text) == [mark for mark, _slot in marks_in(cells)]
    assert "mine-references" in hand_in.text and hand_in.notes == []
    assert "{{" not in hand_in.text and "not written" not in hand_in.text


def test_the_table_in_the_template_of_0_2_has_every_question_of_a_section(tmp_path):
    answer_all(tmp_path, but=["conclusions"])
    report = HandIn(tmp_path, released_template("0.2.0")).text
    [row] = re.findall(r"(?m)^\| 6 \|.*", report)
    assert row.count(": not written") == 1 and row.count(": written") == 2


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_in_an_earlier_folder_only_solvers_and_questions_can_be_missing(tmp_path, release):
    cells = answer_all(tmp_path, release, but=["own-data", "ols"])
    hand_in = HandIn(tmp_path, TODAYS)
    assert marks_of(hand_in.text) == [mark for mark, _slot in marks_in(cells)]
    assert missing(hand_in.text) == SOLVERS and "0 of 4 exercises" in hand_in.said
    assert hand_in.text.count("**not written**") == hand_in.text.count("This is not written") == 1
    assert "{{" not in hand_in.text and hand_in.notes == []
