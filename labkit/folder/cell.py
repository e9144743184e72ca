"""A passage of a notebook that has one author."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from nbformat import NotebookNode

from ..language import _
from ..text import cell_options
from . import python
from .lessons import Exercise, Original, tags


class Author(Enum):
    LAB = "labkit or the teacher, in the lesson"
    QUOTED = "the lab, among the student's own words"
    BOTH = "the lab, as edited by the student"
    STUDENT = "the student"


@dataclass(eq=False)
class Cell:
    """A code cell, or those lines of a Markdown cell that belong together, as they were saved.

    A build changes only the `node`.
    """

    path: Path
    index: int  # of the node, in its notebook
    node: NotebookNode
    source: str
    author: Author
    original: Original | None = None  # the lab's cell that it is, or was edited from
    question: Original | None = None  # that it answers
    exercise: Exercise | None = None

    @property
    def code(self) -> str:
        return self.source.rstrip() if self.node.cell_type == "code" else ""

    @property
    def labels(self) -> list[str]:
        return cell_options(self.code)["label"]

    @property
    def tags(self) -> list[str]:
        """A merge keeps only one cell's tags, so the lab's own come from its originals."""
        if self.original and not self.code:
            return list(self.original.tags)
        return [*tags(self.node), *(self.original.tags if self.original else ())]

    @property
    def is_work(self) -> bool:
        """Whether the student wrote it, changed it or put it there."""
        return self.author != Author.LAB

    @property
    def is_added(self) -> bool:
        return self.is_work and self.original is None

    @property
    def is_question(self) -> bool:
        return bool(self.original and self.original.is_question)

    @property
    def outputs(self) -> list[NotebookNode]:
        return self.node.get("outputs", [])

    @property
    def errors(self) -> list[NotebookNode]:
        return [output for output in self.outputs if output.output_type == "error"]

    @property
    def where(self) -> str:
        """Its place, so that its author can find it."""
        if self.path.suffix != ".ipynb":
            return self.path.name
        return _(
            "{name}, cell {number} ({start})",
            name=self.path.name,
            number=self.index + 1,
            start=self.source.strip().partition("\n")[0][:60],
        )


def with_helpers(cells: list[Cell], among: list[Cell]) -> list[Cell]:
    """Some code cells, and those `among` the others that define a name which they use."""
    found = list(cells)
    for cell in found:
        needs = python.used(cell.code)
        found += [it for it in among if it not in found and needs & python.defined(it.code)]
    return found
