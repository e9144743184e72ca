"""Read a notebook, and what its tags say: the seed and the exercises."""

from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..exercises.mine import my_settings
from ..language import _
from .authorship import SEED, Author, author, starter, tags

WIDGET = "application/vnd.jupyter.widget-view+json"


@dataclass
class Notebook:
    """A notebook in memory. Nothing here writes to its file."""

    path: Path
    node: NotebookNode
    given_seed: str | None = None  # by --seed

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        """Load a notebook, or say which file is damaged."""
        try:
            return cls(path, nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4))
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise ValueError(
                _(
                    "{name} is not a valid notebook; repair it, or move it out of its folder",
                    name=path.name,
                )
            ) from error

    @property
    def cells(self) -> list[NotebookNode]:
        """Every cell, of any type."""
        return self.node.cells

    def where(self, index: int) -> str:
        """Name a cell so that its author can find it."""
        first_line = self.cells[index].source.strip().partition("\n")[0]
        return _(
            "{name}, cell {number} ({start})",
            name=self.path.name,
            number=index + 1,
            start=first_line[:60],
        )

    def author(self, index: int) -> Author:
        return author(self.cells[index], self.node)

    def work(self) -> list[int]:
        """The cells that the student wrote or changed."""
        return [index for index in range(len(self.cells)) if self.author(index) != Author.LAB]

    def is_note(self, index: int) -> bool:
        """Whether this is a Markdown cell that the student added."""
        cell = self.cells[index]
        is_added = self.author(index) == Author.STUDENT and not starter(cell)
        return is_added and cell.cell_type == "markdown"

    def seed(self) -> str | None:
        """The value given to SEED in the `parameters` cell, as written there or in settings.py."""
        if self.given_seed:
            return self.given_seed
        found = (SEED.search(cell.source) for cell in self.cells if "parameters" in tags(cell))
        written = next((match[2] for match in found if match), None)
        return str(my_settings(self.path.parent).SEED) if written == "mine.SEED" else written

    def set_seed(self, seed: int | str) -> None:
        """Rewrite the assignment itself, so that the rest of its cell sees the new value too."""
        value = f"__import__('labkit.data').data.as_seed({seed!r})"
        for cell in self.cells:
            if "parameters" in tags(cell) and SEED.search(cell.source):
                cell.source = SEED.sub(lambda match: match[1] + value, cell.source)
                self.given_seed = str(seed)
        if self.seed() is None and any(SEED.search(cell.source) for cell in self.cells):
            raise ValueError(
                _(
                    "--seed cannot reach {name}; tag the cell that sets SEED `parameters`",
                    name=self.path.name,
                )
            )

    def exercises(self) -> list[range]:
        """The cells of each exercise, from its task to its explanation and any notes under that."""
        spans: list[range] = []
        for index, cell in enumerate(self.cells):
            goes_on = bool(spans) and spans[-1].stop == index and self.is_note(index)
            if "exercise-task" in tags(cell):
                spans.append(range(index, index + 1))
            elif goes_on or {"exercise", "exercise-explanation"} & set(tags(cell)):
                start = spans.pop().start if spans else index
                spans.append(range(start, index + 1))
        return spans

    def attempted(self) -> list[range]:
        """The exercises that the student has changed, or added to."""
        work = set(self.work())
        return [span for span in self.exercises() if work.intersection(span)]

    def forgiven(self) -> set[int]:
        """The cells whose errors are the student's to mend, and so do not stop a report."""
        return {
            index
            for index, cell in enumerate(self.cells)
            if "experiment" in tags(cell) or self.author(index) == Author.STUDENT
        }.union(*self.exercises())
