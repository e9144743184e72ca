"""Which cells go into a report, and into which of the template's slots."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from ..folder import python
from ..folder.cell import Author, Cell, with_helpers
from ..folder.lessons import Original
from ..folder.notebook import Notebook
from .markdown import CITATION

DESIGN = "methods"  # a slot of derivations, where results do not belong
OWN_DATA = "own-data"
ELSEWHERE = "comparisons"  # the slot for a notebook that names none


class Role(Enum):
    EXPLANATION = "the lab's own text or finding"
    PROMPT = "a question for the student"
    ANSWER = "some of the answer to the question above"
    EXPERIMENT = "the lab's cell, run on the student's solvers or file"
    OWN = "a cell that the student added"
    ADAPTED = "the lab's cell, which the student edited"
    RESULT = "the figure of an experiment that the student edited"
    CITED = "the lab's figure, which the student cites"


@dataclass
class Part:
    """A cell, and its place in the report."""

    cell: Cell
    slot: str
    role: Role
    is_answered: bool  # for a prompt: in words of the student's own


def parts_of(notebooks: Sequence[Notebook], template: str, hand_in: bool) -> list[Part]:
    """All that goes into the slots, in order. The exercises have an appendix to themselves."""
    written = [cell.source for notebook in notebooks for cell in notebook.work]
    cited = set(re.findall(CITATION, "\n".join([template, *written])))
    return [part for notebook in notebooks for part in _place(notebook, hand_in, cited)]


def _named_slot(cell: Cell) -> str:
    named = (tag.removeprefix("report:") for tag in cell.tags if tag.startswith("report:"))
    return next(named, "").strip()


def has_place(cell: Cell) -> bool:
    return bool(_named_slot(cell)) or "report" in cell.tags


def _uses_own_file(cell: Cell) -> bool:
    choice = cell.path.with_name("my_data.json")
    return choice.exists() and b'"file"' in choice.read_bytes()


def _place(notebook: Notebook, hand_in: bool, cited: set[str]) -> Iterator[Part]:
    """The parts of one notebook. A cell that names no slot joins the results above it."""
    results = [slot for slot in map(_named_slot, notebook.cells) if slot not in ("", DESIGN)]
    section = results[0] if results else ELSEWHERE
    slots: dict[Original, str] = {}  # of the questions so far
    lessons_tags = {tag for cell in notebook.lesson.cells for tag in cell.tags}
    edited = False  # whether the student has changed the experiment above
    for cell in notebook.cells:
        if cell.exercise:
            continue
        named = _named_slot(cell)
        if named in results and not cell.question:
            section = named
        slot = named or section
        # One of the lesson's own tags may have come with a split or a merge, and says nothing.
        if cell.question and (not named or f"report:{named}" in lessons_tags):
            slot = slots[cell.question]
        if cell.original and cell.is_question:
            slots[cell.original] = slot
        if role := _role(cell, hand_in, edited, cited):
            yield Part(cell, slot, role, cell.is_question and notebook.is_answered(cell))
        if cell.code and cell.original and not cell.labels:
            edited = cell.is_work and "parameters" not in cell.tags


def _role(cell: Cell, hand_in: bool, edited: bool, cited: set[str]) -> Role | None:
    if cell.is_question:
        return Role.PROMPT
    if cell.question:
        return Role.ANSWER
    if cell.is_added and cell.code and not (has_place(cell) or cell.labels):
        return None
    if cell.is_work:
        return Role.ADAPTED if cell.author == Author.BOTH else Role.OWN
    if not cell.original:  # a spare copy of the lab's cell
        return None
    is_their_data = cell.code and _named_slot(cell) == OWN_DATA and _uses_own_file(cell)
    if "experiment" in cell.tags or is_their_data:
        return Role.EXPERIMENT
    if has_place(cell) and not hand_in:
        return Role.EXPLANATION
    if edited and cell.labels:  # a finding with a figure or a table
        return Role.RESULT
    return Role.CITED if cited.intersection(cell.labels) else None


def is_asked(prompt: Part) -> bool:
    """Whether a prompt must be answered. That on one's own data is only for who has some."""
    return prompt.slot != OWN_DATA or _uses_own_file(prompt.cell)


def other_code(notebook: Notebook, parts: Sequence[Part]) -> list[Cell]:
    """The student's code for the appendix, beside the exercises.

    A cell with no place of its own is there if it defines a name that the others use.
    """
    theirs = [cell for cell in notebook.work if cell.code]
    placed = {part.cell for part in parts}
    shown = [cell for cell in theirs if cell.exercise or cell in placed]
    checked = {exercise.checked[0] for exercise in notebook.lesson.exercises}
    shown += [cell for cell in theirs if checked.intersection(dict(python.checks(cell.code)))]
    shown = with_helpers(shown, theirs)
    return [cell for cell in theirs if cell in shown and not cell.exercise]
