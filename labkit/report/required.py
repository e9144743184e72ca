"""What the assignment requires, and what each piece of it is called."""

import re

from ..folder.authorship import split_prompt
from ..folder.cell import Cell
from ..folder.lessons import Exercise, Lesson, released
from ..language import _
from ..text import plain

LEADING = {  # by their names for `check`
    "generator": _("Data generator"),
    "ols_solver": _("Least squares"),
    "ridge_weights": _("Ridge regression"),
    "descend": _("Gradient descent"),
    "cg_solver": _("Conjugate gradients"),
}
HEADING = re.compile(r"#+ +(?:[^:：\n]*[:：] *)?(?P<title>.*)")  # ### Question 2A: Its title


def is_leading(exercise: Exercise) -> bool:
    """Whether it is the generator, or one of the four solvers."""
    return exercise.checked[0] in LEADING and not exercise.has_a_bug_to_find


def is_required(exercise: Exercise, lesson: Lesson) -> bool:
    """A lab from before 0.4.0 marks nothing as optional, and requires only the solvers."""
    if any("optional" in cell.tags for cell in exercise.cells):
        return False
    marks = any("optional" in cell.tags for each in lesson.edition for cell in each.cells)
    return marks or is_leading(exercise)


def title_of(exercise: Exercise) -> str:
    """In a report's voice: "Least squares", and not "your least-squares solver"."""
    if is_leading(exercise):
        return LEADING[exercise.checked[0]]
    heading = HEADING.match(exercise.task)
    title = heading["title"] if heading else ""
    return plain(title[:1].upper() + title[1:])


def wording(question: Cell) -> tuple[str, str]:
    """A question's title, if it has one, and what it asks."""
    first, _break, rest = question.source.strip().partition("\n")
    if (heading := HEADING.fullmatch(first)) and rest.strip():
        return heading["title"], rest.strip()
    return "", split_prompt(question.source)[1]


def is_teachers(question: Cell) -> bool:
    """Whether a teacher wrote or reworded it, so that a marker may not know it."""
    return not any(cell.source == question.source for lesson in released() for cell in lesson.cells)
