"""What a teacher changes is the lab's, and each question of theirs is like a shipped one."""

import nbformat
import pytest
from edits import HandIn, counts, index_of, is_code, lesson, places_to_answer, save
from nbformat.v4 import new_code_cell, new_markdown_cell

from labkit.folder.handout import hand_out
from labkit.folder.lessons import starter

NAME, GIVEN = lesson(2)
_EXERCISES, QUESTIONS = counts(GIVEN.cells)


@pytest.fixture
def notebook():
    return lesson(2)[1]


def handed_out(folder, notebook):
    """The students' folder, and its notebook."""
    save(folder, NAME, notebook)
    hand_out(folder, folder / "class", [], solutions=True)
    return folder / "class", nbformat.read(folder / "class/notebooks" / NAME, 4)


def last_question(notebook):
    answer = next(cell for cell, slot in places_to_answer(notebook.cells) if slot == "ols")
    return notebook.cells[index_of(notebook.cells, answer.id) - 1]


def answered(folder, notebook, question):
    notebook.cells[index_of(notebook.cells, question.id) + 1].source = "By mine-ols-1."
    save(folder, NAME, notebook)
    return HandIn(folder)


@pytest.mark.parametrize(
    "asked",
    ["思考题：为什么会过拟合？（10 分）", "请比较两种方法.", "**思考题**：为什么？", "Why?"],
)
def test_a_question_is_found_listed_and_printed_as_written(tmp_path, capsys, notebook, asked):
    question = new_markdown_cell(asked)
    notebook.cells += [question, new_markdown_cell("Bring this to class.")]
    folder, notebook = handed_out(tmp_path, notebook)
    printed = capsys.readouterr().out
    assert f"Questions of your own: 1\n  {NAME}: {asked}\n" in printed
    assert "put an empty Markdown cell under it" in printed
    assert HandIn(folder).work == []
    hand_in = answered(folder, notebook, question)
    assert (hand_in.answered, hand_in.questions) == (1, QUESTIONS + 1)
    assert hand_in.marks == [("mine-ols-1", "ols")] and "Bring this" not in hand_in.text
    assert asked in hand_in.text and "*(**" not in hand_in.text  # italics cannot hold its bold


def test_an_empty_cell_makes_a_question_of_any_cell(tmp_path, capsys, notebook):
    ours = next(cell for cell in notebook.cells[1:] if not is_code(cell))
    notebook.cells.insert(index_of(notebook.cells, ours.id) + 1, new_markdown_cell())
    notebook.cells += [new_markdown_cell("Draw it."), new_markdown_cell()]
    folder, _notebook = handed_out(tmp_path, notebook)
    assert "Questions of your own: 2" in capsys.readouterr().out
    assert HandIn(folder).questions == QUESTIONS + 2


def test_a_reworded_question_is_listed_and_asked_in_its_new_words(tmp_path, capsys, notebook):
    question = last_question(notebook)
    question.source = "*Defend your degree.*"
    folder, notebook = handed_out(tmp_path, notebook)
    assert "Defend your degree." in capsys.readouterr().out and HandIn(folder).work == []
    hand_in = answered(folder, notebook, question)
    assert (hand_in.answered, hand_in.questions) == (1, QUESTIONS)
    assert "Defend your degree." in hand_in.text


def test_an_emptied_question_is_withdrawn(tmp_path, notebook):
    question = last_question(notebook)
    question.source = ""
    folder, notebook = handed_out(tmp_path, notebook)
    assert starter(question) not in map(starter, notebook.cells)
    assert HandIn(folder).questions == QUESTIONS - 1


def test_a_teachers_module_is_not_the_students_until_they_change_it(tmp_path, notebook):
    save(tmp_path, NAME, notebook)
    (tmp_path / "notebooks/course.py").write_text("DEGREE = 4\n", encoding="utf-8")
    folder, notebook = handed_out(tmp_path, notebook)
    notebook.cells.append(new_code_cell("#| label: fig-a\nimport course"))
    save(folder, NAME, notebook)
    assert "DEGREE = 4" not in HandIn(folder).text
    (folder / "notebooks/course.py").write_text("DEGREE = 5\n", encoding="utf-8")
    assert "DEGREE = 5" in HandIn(folder).text


def test_a_handout_of_a_handout_keeps_its_questions(tmp_path, capsys, notebook):
    first, second = new_markdown_cell("Why?"), new_markdown_cell("And why not?")
    notebook.cells.append(first)
    folder, notebook = handed_out(tmp_path, notebook)
    cells = len(notebook.cells)
    notebook.cells.append(second)
    folder, notebook = handed_out(folder, notebook)
    assert "Questions of your own: 2" in capsys.readouterr().out
    assert len(notebook.cells) == cells + 2 and HandIn(folder).work == []
    hand_in = answered(folder, notebook, first)
    assert (hand_in.answered, hand_in.questions) == (1, QUESTIONS + 2)
