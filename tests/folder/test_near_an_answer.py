"""What students and teachers put beside an answer stays with it."""

import nbformat
from edits import HandIn, clone, index_of, lesson, places_to_answer, save
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from labkit.folder.handout import hand_out
from labkit.folder.lessons import tags
from labkit.folder.notebook import Notebook
from labkit.folder.python import normal_form
from labkit.folder.reading import read_folder


def read(folder, name, notebook):
    save(folder, name, notebook)
    return Notebook.read(folder / "notebooks" / name)


def table(label):
    shown = new_output("stream", name="stdout", text=f"printed {label}")
    return new_code_cell(f"#| label: {label}\nprint(1)", outputs=[shown])


def test_an_answer_cell_that_is_made_code_is_no_question(tmp_path):
    name, notebook = lesson(3)
    first, _slot = next(places_to_answer(notebook.cells))
    at = index_of(notebook.cells, first.id)
    notebook.cells[at : at + 1] = [
        new_code_cell("print(1)", metadata=first.metadata),
        new_markdown_cell("Because I saw it."),
    ]
    saved = read(tmp_path, name, notebook)
    questions = [cell for cell in saved.cells if cell.is_question]
    assert [saved.is_answered(question) for question in questions] == [True, False]


def test_a_table_under_an_answer_stays_above_the_next_heading(tmp_path):
    name, notebook = lesson(3)
    (first, _), (second, _) = places_to_answer(notebook.cells)
    first.source = "The first answer."
    second.source = "The second answer."
    notebook.cells.insert(index_of(notebook.cells, first.id) + 1, table("tbl-z"))
    save(tmp_path, name, notebook)
    after = HandIn(tmp_path).text.partition("The first answer.")[2]
    assert after.index("printed tbl-z") < after.index("\n#")


def test_a_labelled_cell_under_an_exercise_is_a_result(tmp_path):
    name, notebook = lesson(2)
    solver = next(cell for cell in notebook.cells if "exercise" in tags(cell))
    notebook.cells.insert(index_of(notebook.cells, solver.id) + 1, table("tbl-z"))
    [added] = read(tmp_path, name, notebook).work
    assert added.exercise is None


def test_a_reference_in_our_form_is_the_students_own(tmp_path):
    name, notebook = lesson(7)
    [answer] = (cell for cell, slot in places_to_answer(notebook.cells) if slot == "references")
    ours = [cell for cell in notebook.cells if "report:references" in tags(cell)][-1]
    answer.source = next(line for line in ours.source.splitlines() if "Bishop" in line)
    saved = read(tmp_path, name, notebook)
    assert [cell.author.name for cell in saved.work] == ["STUDENT"]


def test_indentation_tells_two_copies_apart_and_a_docstrings_margin_does_not():
    loop = "for i in x:\n    f(i)\n"
    assert normal_form(loop + "    g()") != normal_form(loop + "g()")
    assert normal_form('def f():\n    """ A. \n  """') == normal_form('def f():\n    """A."""')


def test_a_handout_keeps_a_hint_that_was_split_and_a_lesson_that_was_copied(tmp_path, capsys):
    name, notebook = lesson(3)
    answer, _slot = next(places_to_answer(notebook.cells))
    answer.source = "First hint."
    notebook.cells.insert(index_of(notebook.cells, answer.id) + 1, clone(answer, "Second hint."))
    save(tmp_path, name, notebook)
    save(tmp_path, "09_extra.ipynb", notebook)
    hand_out(tmp_path, tmp_path / "class", [], solutions=True)
    given = nbformat.read(tmp_path / "class/notebooks" / name, 4)
    assert {"First hint.", "Second hint."} <= {cell.source for cell in given.cells}
    assert "09_extra.ipynb began as a copy" in capsys.readouterr().out
    assert [len(copies) for copies in read_folder(tmp_path / "class").copies] == [1, 1]
