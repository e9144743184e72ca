"""Read a notebook, and what its tags say: the seed and the exercises."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..data import as_seed
from ..language import _
from ..text import cell_options
from .authorship import SEED, Author, author, starter, tags
from .settings import my_settings

WIDGET = "application/vnd.jupyter.widget-view+json"
IN_EXERCISE = {"exercise-task", "exercise", "exercise-explanation"}


class Cell:
    """What is known of a cell, as it was saved. A build changes only its `node`."""

    def __init__(self, notebook: "Notebook", index: int, node: NotebookNode) -> None:
        self.notebook = notebook
        self.index = index
        self.node = node
        self.source = node.source
        self.code = node.source.rstrip() if node.cell_type == "code" else ""
        self.labels = cell_options(self.code)["label"]
        self.tags = tags(node)
        self.starter = starter(node)
        self.author = author(node, notebook.node)
        self.is_work = self.author != Author.LAB
        self.is_added = self.author == Author.STUDENT and not self.starter
        self.is_note = self.is_added and node.cell_type == "markdown"
        self.where = _(  # so that its author can find it
            "{name}, cell {number} ({start})",
            name=notebook.path.name,
            number=index + 1,
            start=node.source.strip().partition("\n")[0][:60],
        )

    @property
    def outputs(self) -> list[NotebookNode]:
        return self.node.get("outputs", [])


class Notebook:
    """A notebook in memory. Nothing here writes to its file."""

    def __init__(self, path: Path, node: NotebookNode) -> None:
        self.path = path
        self.node = node
        self.cells = [Cell(self, index, cell) for index, cell in enumerate(node.cells)]
        self.work = [cell for cell in self.cells if cell.is_work]  # written or changed
        self.exercises = _exercises(self.cells)
        self.attempted = [cells for cells in self.exercises if any(c.is_work for c in cells)]
        self.given_seed = ""  # by --seed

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

    def append(self, node: NotebookNode) -> Cell:
        """Add a cell that is only to be run."""
        cell = Cell(self, len(self.cells), node)
        self.cells.append(cell)
        self.node.cells.append(node)
        return cell

    def seed(self) -> str | None:
        """The value given to SEED in the `parameters` cell, as written there or in settings.py."""
        for cell in self.cells:
            if "parameters" in cell.tags and (match := SEED.search(cell.source)):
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
            if "parameters" in cell.tags:
                cell.node.source = SEED.sub(lambda match: match[1] + value, cell.source)
            elif SEED.search(cell.code) and not self.seed():
                raise ValueError(
                    _(
                        "--seed cannot reach {name}; tag the cell that sets SEED `parameters`",
                        name=self.path.name,
                    )
                )


def _exercises(cells: list[Cell]) -> list[list[Cell]]:
    """Each exercise's own cells, with those that the student added among them, or noted below."""
    exercises: list[list[Cell]] = []
    added: list[Cell] = []
    for cell in cells:
        is_tagged = IN_EXERCISE.intersection(cell.tags)
        if "exercise-task" in cell.tags or (is_tagged and not exercises):
            exercises.append([cell])
        elif is_tagged or (
            cell.is_note and exercises and exercises[-1][-1].index == cell.index - 1
        ):
            exercises[-1] += [*added, cell]
        elif cell.is_added:
            added.append(cell)
            continue
        elif not cell.source.strip():
            continue
        added = []
    return exercises
