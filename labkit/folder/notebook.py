"""A notebook in memory: its passages, the student's work in it, and its seed."""

from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..data import as_seed
from ..language import _
from .authorship import attribute
from .cell import Author, Cell
from .lessons import Exercise, lesson_of
from .python import SEED
from .settings import my_settings

WIDGET = "application/vnd.jupyter.widget-view+json"
GIVEN_SEED = "LABKIT_SEED"  # the variable by which a build's kernels know of --seed


class Notebook:
    """Nothing here writes to its file."""

    def __init__(self, path: Path, node: NotebookNode) -> None:
        self.path = path
        self.node = node
        self.lesson = lesson_of(node)
        self.given_seed = ""  # by --seed

    @cached_property
    def cells(self) -> list[Cell]:
        """Its passages. They are found on demand, since a solver needs only one notebook's."""
        return attribute(self.path, self.node.cells, self.lesson)

    @cached_property
    def work(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_work]

    @cached_property
    def attempted(self) -> list[Exercise]:
        begun = {cell.exercise for cell in self.work}
        return [exercise for exercise in self.lesson.exercises if exercise in begun]

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        """Load a notebook, or say which file is damaged."""
        try:
            node = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise ValueError(
                _(
                    "{name} is not a valid notebook; repair it, or move it out of its folder",
                    name=path.name,
                )
            ) from error
        return cls(path, node)

    def cells_of(self, exercise: Exercise) -> list[Cell]:
        return [cell for cell in self.cells if cell.exercise is exercise]

    def code_for(self, exercise: Exercise) -> list[Cell]:
        """The student's code that may answer an exercise, which is all but the other exercises."""
        return [cell for cell in self.work if cell.code and cell.exercise in (exercise, None)]

    def is_answered(self, question: Cell) -> bool:
        """Whether its answer has any words but the lab's."""
        answer = (cell for cell in self.work if cell.question is question.original)
        return any(cell.author != Author.QUOTED for cell in answer)

    def unverified(self) -> list[int]:
        """The numbers of the cells that a handout of 0.2.0 tags as the teacher's.

        It does not record their text, so nothing can tell whether a student has typed in them.
        """
        if "labkit" in self.node.metadata:
            return []
        cells = (cell for cell in self.cells if "teacher" in cell.tags and not cell.is_work)
        return sorted({cell.index + 1 for cell in cells})

    def append(self, node: NotebookNode) -> Cell:
        """Add a cell that is only to be run."""
        cell = Cell(self.path, len(self.node.cells), node, node.source, Author.LAB)
        self.cells.append(cell)
        self.node.cells.append(node)
        return cell

    def seed(self) -> str | None:
        """The value given to SEED in the `parameters` cell, as written there or in settings.py."""
        for cell in self.cells:
            if "parameters" in cell.tags and (match := SEED.search(cell.code)):
                written = self.given_seed or match[2]
                return (
                    str(my_settings(self.path.parent).SEED) if written == "mine.SEED" else written
                )
        return None

    def set_seed(self, seed: int | str) -> None:
        """Rewrite the assignment itself, so that the rest of its cell sees the new value too."""
        value = f"__import__('labkit.data').data.as_seed({seed!r})"
        self.given_seed = str(as_seed(seed))  # which refuses an empty one
        for cell in self.cells:
            if cell.code and "parameters" in cell.tags:
                cell.node.source = SEED.sub(lambda match: match[1] + value, cell.source)
            elif SEED.search(cell.code) and not self.seed():
                raise ValueError(
                    _(
                        "--seed cannot reach {name}; tag the cell that sets SEED `parameters`",
                        name=self.path.name,
                    )
                )
