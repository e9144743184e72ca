"""Particular edits, most of them to the second lesson of 0.3.0, whose cells' ids are fixed."""

import random
import zipfile
from pathlib import Path

import nbformat
import pytest
from edits import (
    CREDIT,
    HandIn,
    clone,
    do_the_work,
    index_of,
    lesson,
    marks_in,
    merge,
    places_to_answer,
    renumber,
    save,
    split,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labkit.folder.lessons import Original
from labkit.folder.notebook import Notebook
from labkit.report.progress import overview

DERIVATION, SOLVER, ASKS_TO_DERIVE, ASKS_TO_ANALYSE = "02-04", "02-788c00", "02-derivation", "02-25"
SUPPORT = Path(__file__).parents[1] / "support"


class Lab:
    def __init__(self, folder, release):
        self.folder = folder
        self.name, self.notebook = lesson(2, release)
        self.cells = self.notebook.cells

    def at(self, cell_id):
        return index_of(self.cells, cell_id)

    def __getitem__(self, cell_id):
        return self.cells[self.at(cell_id)]

    def hand_in(self, name=None):
        save(self.folder, name or self.name, self.notebook)
        return HandIn(self.folder)


@pytest.fixture
def old(tmp_path):
    return Lab(tmp_path, "0.3.0")


@pytest.fixture
def new(tmp_path):
    return Lab(tmp_path, "current")


def questions_of(cells):
    return [cell for cell in cells if Original.of(cell).is_question]


def released_handout(release, folder):
    with zipfile.ZipFile(SUPPORT / f"released-{release}.zip") as archive:
        archive.extractall(folder)
    return folder / "handout"


def test_a_split_derivation_is_still_ours(old):
    split(old.cells, old.at(DERIVATION), old[DERIVATION].source.index("\n\n"))
    assert old.hand_in().work == []


def test_an_answer_that_is_split_from_its_question_is_written(old):
    question = old[ASKS_TO_ANALYSE].source
    old[ASKS_TO_ANALYSE].source += "\n\nBy mine-ols-1."
    split(old.cells, old.at(ASKS_TO_ANALYSE), len(question))
    hand_in = old.hand_in()
    assert hand_in.marks == marks_in(old.cells) and hand_in.answered == 1


@pytest.mark.parametrize("keep", [0, 1])
def test_an_exercise_that_is_merged_with_another_cell_is_checked(old, keep):
    at = old.at(SOLVER)
    old[SOLVER].source = old[SOLVER].source.replace("...", "solve(X.T @ X, X.T @ y)")
    old.cells.insert(at, new_code_cell("from numpy.linalg import solve  # mine-exercises-1"))
    merge(old.cells, at, keep=at + keep)
    verdict = {"labkit-verdict": {"exercise": "ols_solver", "outcome": "Correct"}}
    old.cells[at].outputs = [nbformat.v4.new_output("display_data", {}, metadata=verdict)]
    hand_in = old.hand_in()
    assert hand_in.marks == marks_in(old.cells) and not CREDIT.search(hand_in.text)
    assert (
        "2.1 Least squares: correct" in overview(hand_in.notebooks, []) and hand_in.attempted == 1
    )


@pytest.mark.parametrize("start", [0, 40], ids=["whole", "from mid-sentence"])
def test_our_derivation_pasted_as_an_answer_is_credited_and_not_written(old, start):
    old[ASKS_TO_DERIVE].source = old[DERIVATION].source[start:]
    hand_in = old.hand_in()
    assert hand_in.answered == 0 and "(From labkit.)" in hand_in.slots["methods"]
    assert any("credited" in note for note in hand_in.notes)


def test_two_words_added_to_our_derivation_bring_one_paragraph_with_a_credit(old):
    first, *_, last = old[DERIVATION].source.split("\n\n")
    old[DERIVATION].source = old[DERIVATION].source.replace(first, first + " Very nice.")
    hand_in = old.hand_in()
    assert "Very nice.\n> \n> *(Adapted from labkit.)*" in hand_in.text
    assert last not in hand_in.text and any("credited" in note for note in hand_in.notes)


def test_a_new_cell_in_place_of_a_deleted_question_answers_it(old):
    old.cells[old.at(ASKS_TO_ANALYSE)] = new_markdown_cell("By mine-ols-1.")
    hand_in = old.hand_in()
    assert hand_in.marks == marks_in(old.cells) and hand_in.answered == 1


def test_a_fence_that_a_split_leaves_open_does_not_hide_our_prose(old):
    old[ASKS_TO_DERIVE].source = "Mine.\n```\n\n" + old[DERIVATION].source
    assert "(From labkit.)" in old.hand_in().slots["methods"]


def test_a_deleted_question_still_counts(old):
    questions = old.hand_in().questions
    del old.cells[old.at(ASKS_TO_ANALYSE)]
    assert old.hand_in().questions == questions


def test_a_lesson_with_every_question_deleted_is_still_known(old):
    before = old.hand_in()
    for cell, _slot in list(places_to_answer(old.cells)):
        old.cells.remove(cell)
    assert old.hand_in().text == before.text


def test_the_figure_that_students_are_told_to_edit_is_theirs(old):
    old["02-mine"].source += "\nplt.grid()  # mine-exercises-1"
    hand_in = old.hand_in()
    assert hand_in.marks == marks_in(old.cells) and not CREDIT.search(hand_in.text)


@pytest.mark.parametrize("lab", ["old", "new"])
def test_a_pasted_question_is_no_answer_to_another(request, lab):
    lab = request.getfixturevalue(lab)
    first, *_, last = questions_of(lab.cells)
    lab.cells.insert(lab.at(last.id) + 1, clone(first))
    assert lab.hand_in().work == []


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    "typed",
    [
        "{heading}\n\n{paragraph} {answer}",
        "{heading}\n\n{answer}\n\n{paragraph}",
        "{heading}\n\n{answer}",
        "{paragraph}\n\n{answer}",
    ],
)
@pytest.mark.parametrize("below", [0, 1], ids=["in the question", "in the answer"])
def test_an_answer_is_told_from_either_part_of_its_question(tmp_path, language, typed, below):
    name, notebook = lesson(2, language=language)
    question = questions_of(notebook.cells)[0]
    heading, paragraph = question.source.split("\n\n", 1)
    cell = notebook.cells[index_of(notebook.cells, question.id) + below]
    cell.source = typed.format(heading=heading, paragraph=paragraph, answer="By mine-methods-1.")
    save(tmp_path, name, notebook)
    hand_in = HandIn(tmp_path)
    assert hand_in.slots["methods"].strip() == "By mine-methods-1." and hand_in.answered == 1


def test_an_answer_stays_with_its_question_when_another_is_dragged_between(new):
    (first, slot), (second, _slot) = list(places_to_answer(new.cells))[-2:]
    first.source = f"By mine-{slot}-1."
    new.cells.insert(new.at(first.id), new.cells.pop(new.at(second.id) - 1))
    hand_in = new.hand_in()
    assert hand_in.marks == marks_in(new.cells) and hand_in.answered == 1


def test_a_copy_of_a_short_code_cell_is_ours_unless_it_is_tagged_for_the_report(old):
    old.cells.append(clone(old["02-5ef05e"]))
    assert old.hand_in().work == []
    old.cells[-1].metadata.tags = ["report"]
    assert old.cells[-1].source in old.hand_in().text


@pytest.mark.parametrize("name", ["02_ols-Copy1.ipynb", "lab2_ols.ipynb", "../my_descent.ipynb"])
def test_work_in_a_copy_is_used_once_whatever_its_name_and_ids(old, capsys, name):
    old.hand_in()
    do_the_work(old.cells, random.Random(0))
    renumber(old.cells)
    assert old.hand_in(name).marks == marks_in(old.cells)
    assert "02_ols.ipynb is left out" in capsys.readouterr().out


@pytest.mark.parametrize(
    "cell, name", [(SOLVER, "02_ols-Copy1.ipynb"), (ASKS_TO_ANALYSE, "02_ols_final.ipynb")]
)
def test_a_draft_and_its_rewrite_stop_the_build(old, cell, name):
    old[cell].source = "draft = 1"
    old.hand_in()
    old[cell].source = "final = 2"
    with pytest.raises(ValueError) as refusal:
        old.hand_in(name)
    for words in ("02_ols.ipynb", name, "(draft = 1)", "(final = 2)", "notebooks/old"):
        assert words in str(refusal.value)
    (old.folder / "notebooks/old").mkdir()
    (old.folder / "notebooks/02_ols.ipynb").rename(old.folder / "notebooks/old/02_ols.ipynb")
    assert "final = 2" in HandIn(old.folder).text


def test_a_notebook_of_their_own_beside_the_folder_is_named(old, capsys):
    save(old.folder, "../scratch.ipynb", new_notebook(cells=[new_code_cell("mine = 1")]))
    old.hand_in()
    assert "scratch.ipynb is left out; to include it, move it" in capsys.readouterr().out


@pytest.mark.parametrize("line", ["from mysolvers import solve", "%run mysolvers.py"])
def test_a_module_of_their_own_joins_the_appendix(old, capsys, line):
    old[SOLVER].source = f"{line}\n{old[SOLVER].source}"
    old.hand_in()
    modules = {"mysolvers": "import steps  # mine-exercises-1", "steps": "# mine-exercises-2"}
    for name, source in (modules | {"unused": "# mine-exercises-3"}).items():
        (old.folder / f"notebooks/{name}.py").write_text(source, encoding="utf-8")
    assert old.hand_in().marks == [(f"mine-exercises-{n}", "exercises") for n in (1, 2)]
    assert "unused.py is left out" in capsys.readouterr().out


def test_merging_our_cells_in_a_handout_of_0_3_changes_nothing(tmp_path):
    folder = released_handout("0.3.0", tmp_path)
    before = HandIn(folder)
    notebook = nbformat.read(folder / "notebooks/02_ols.ipynb", 4)
    for cell_id in ("02-09", "02-38"):
        at = index_of(notebook.cells, cell_id)
        merge(notebook.cells, at, keep=at)
    renumber(notebook.cells)
    save(folder, "02_ols.ipynb", notebook)
    assert HandIn(folder).text == before.text


def test_an_answer_in_a_teachers_cell_of_0_2_is_not_dropped_without_a_word(tmp_path):
    folder = released_handout("0.2.0", tmp_path)
    [path] = [p for p in folder.glob("notebooks/*.ipynb") if b"teacher-question" in p.read_bytes()]
    notebook = nbformat.read(path, 4)
    at = index_of(notebook.cells, "1f5f7970")
    notebook.cells[at].source += "\n\nNo, it would not."
    save(folder, path.name, notebook)
    [note] = [note for note in HandIn(folder).notes if f"in {path.name}, these cells" in note]
    assert str(at + 1) in note and "new cell" in note


HONEST = [
    ("en", "$$X^\\top X w = X^\\top y$$"),
    ("en", "Setting the gradient to zero gives the normal equations."),
    ("en", "The gradient is\n\n$$\\nabla L(w) = X^\\top (Xw - y)$$\n\nand I set it to zero."),
    (
        "en",
        "Ordinary least squares chooses the weights that minimise the sum of the squared "
        "residuals, so I differentiate and solve.",
    ),
    ("zh", "令梯度为零，得到正规方程\n\n$$X^\\top X w = X^\\top y$$"),
    ("zh", "当噪声服从独立同分布的高斯分布时，最大化似然函数等价于最小化误差平方和。"),
    ("zh", "不会。"),
]


@pytest.mark.parametrize("language, answer", HONEST)
def test_an_honest_answer_is_written_and_needs_no_credit(language, answer):
    name, node = lesson(2, language=language)
    next(cell for cell, slot in places_to_answer(node.cells) if slot == "methods").source = answer
    notebook = Notebook(Path(name), node)
    [written] = notebook.work
    assert (written.source, written.author.name) == (answer, "STUDENT") and written.question
