"""Which cells go into a report, and into which of the template's slots."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from ..folder import python
from ..folder.cell import Author, Cell, with_helpers
from ..folder.lessons import Original
from ..folder.notebook import Notebook
from ..language import _
from .numbering import cited_labels
from .required import wording

DESIGN = "methods"  # a slot of derivations, where results do not belong
OWN_DATA = "own-data"
FURTHER = "further"  # the worked report's appendix, for the cells that are tagged so
REFERENCES = "references"
NOT_RESULTS = ("", DESIGN, "abstract", REFERENCES)  # no other cell falls into these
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
    notebook: Notebook

    @property
    def is_answered(self) -> bool:
        return self.role == Role.PROMPT and self.notebook.is_answered(self.cell)

    @property
    def is_required(self) -> bool:
        """Whether it is "not done" if it is missing. Notebook 8 is optional in any lab."""
        is_optional = "optional" in self.cell.tags or self.slot == OWN_DATA
        return self.role in (Role.PROMPT, Role.EXPERIMENT) and not is_optional

    @property
    def is_shown(self) -> bool:
        """For a question: whether a hand-in has anything under it."""
        answers = (cell.question is self.cell.original for cell in self.notebook.work)
        return self.is_required or any(answers)

    @property
    def title(self) -> str:
        """For a question. Those of a teacher, or of an older lab, may have none of their own."""
        if title := wording(self.cell)[0]:
            return title
        if self.slot == DESIGN:
            return self.notebook.lesson.title or _("Derivation")
        return _("Analysis")


def parts_of(
    notebooks: Sequence[Notebook], template: str, slots: Container[str], hand_in: bool
) -> list[Part]:
    """All that goes into the template's `slots`, in order. The exercises have their own."""
    written = [cell.source for notebook in notebooks for cell in notebook.work]
    cited = cited_labels([template, *written], (cell for each in notebooks for cell in each.cells))
    parts = [part for notebook in notebooks for part in _place(notebook, hand_in, cited)]
    for part in parts:
        if part.role == Role.EXPLANATION and FURTHER in part.cell.tags and FURTHER in slots:
            part.slot = FURTHER
        if part.slot == REFERENCES and REFERENCES not in slots and part.role != Role.EXPLANATION:
            part.slot = "conclusions"  # a template.md from before 0.4.0 has no slot for them
    return parts


def _named_slot(cell: Cell) -> str:
    named = (tag.removeprefix("report:") for tag in cell.tags if tag.startswith("report:"))
    return next(named, "").strip()


def has_place(cell: Cell) -> bool:
    return bool(_named_slot(cell)) or "report" in cell.tags


def is_experiment(cell: Cell) -> bool:
    """Whether it runs the student's own code. Its settings are there to be changed."""
    return bool(cell.original) and "experiment" in cell.tags


def _uses_own_file(cell: Cell) -> bool:
    choice = cell.path.with_name("my_data.json")
    return choice.exists() and b'"file"' in choice.read_bytes()


def _place(notebook: Notebook, hand_in: bool, cited: set[str]) -> Iterator[Part]:
    """The parts of one notebook. A cell that names no slot joins the results above it."""
    results = [slot for slot in map(_named_slot, notebook.cells) if slot not in NOT_RESULTS]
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
            yield Part(cell, slot, role, notebook)
        if cell.code and cell.original and not cell.labels:
            edited = cell.is_work and "parameters" not in cell.tags


def _role(cell: Cell, hand_in: bool, edited: bool, cited: set[str]) -> Role | None:
    if cell.is_question:
        return Role.PROMPT
    if cell.question:
        return Role.ANSWER
    if cell.is_added and cell.code and not (has_place(cell) or cell.labels):
        return None
    if is_experiment(cell):
        return Role.EXPERIMENT
    if cell.is_work:
        return Role.ADAPTED if cell.author == Author.BOTH else Role.OWN
    if not cell.original:  # a spare copy of the lab's cell
        return None
    if cell.code and _named_slot(cell) == OWN_DATA and _uses_own_file(cell):
        return Role.EXPERIMENT
    if has_place(cell) and not hand_in and not cell.original.is_starter:
        return Role.EXPLANATION
    if edited and cell.labels:  # a finding with a figure or a table
        return Role.RESULT
    return Role.CITED if cited.intersection(cell.labels) else None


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
