"""Which of a folder's notebooks and modules go into its report. The others are named."""

from collections.abc import Sequence

from nbformat.v4 import new_code_cell

from ..folder.cell import Author, Cell
from ..folder.notebook import Notebook
from ..folder.reading import Folder, read_module
from ..language import _
from . import note
from .placing import has_place


def notebooks_of(folder: Folder) -> list[Notebook]:
    """One copy of each lesson, and the student's own notebooks that have something to show."""
    for path, error in folder.damaged.items():
        if folder.is_inside(path):
            raise error
        note(str(error))
    chosen = []
    for copies in folder.copies:
        best = folder.fullest({notebook: notebook.work for notebook in copies})
        name = folder.name(best.path)
        for other in copies:
            if other is not best:
                note(
                    _(
                        "{name} is left out, as its copy {copy} has all of its work",
                        name=folder.name(other.path),
                        copy=name,
                    )
                )
        if not (best.lesson.name or folder.is_inside(best.path)):
            if best.work:
                note(_("{name} is left out; to include it, move it into notebooks/", name=name))
        elif best.lesson.name or best.attempted or any(map(_is_for_the_report, best.cells)):
            chosen.append(best)
        elif best.work:
            note(_("{name} is left out, as none of its cells has a `#| label:`", name=name))
    return chosen


def _is_for_the_report(cell: Cell) -> bool:
    return bool(has_place(cell) or cell.labels or cell.is_question)


def modules_of(folder: Folder, notebooks: Sequence[Notebook]) -> list[Cell]:
    """The student's own .py files that their cells use, each as one cell."""
    given = folder.given_modules()
    used = folder.modules(cell for notebook in notebooks for cell in notebook.work)
    for path in folder.files("[!.]*.py"):
        if path not in given and path not in used:
            note(_("{name} is left out, as none of your cells imports it", name=folder.name(path)))
    sources = {path: read_module(path) for path in used if path not in given}
    return [
        Cell(path, 0, new_code_cell(source), source, Author.STUDENT)
        for path, source in sources.items()
        if source.strip()
    ]
