"""Whose work a cell is, and how much of the assignment the student has done."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from nbformat import NotebookNode

from .notebook import Notebook, is_starter, starter, tags
from .workspace import shipped_notebooks


@cache
def shipped_ids() -> set[str]:
    return {cell.id for path in shipped_notebooks() for cell in Notebook.read(path).cells}


def is_added(cell: NotebookNode) -> bool:
    """Whether the student put this cell in the report. A cell keeps its id when it is edited."""
    if starter(cell) or "teacher" in tags(cell):
        return False
    return "report" in tags(cell) or cell.get("id") not in shipped_ids()


def has_work(notebook: Notebook) -> bool:
    added = (is_added(notebook.cells[index]) for _, index in notebook.report_cells())
    return bool(notebook.attempted()) or any(notebook.analyses()) or any(added)


def summary(notebooks: Sequence[Notebook], names: Sequence[str]) -> str:
    """The state of some exercises, named as for `check`, and of analyses, named `analysis:SLOT`."""
    states: dict[str, str] = {}
    for notebook in reversed(notebooks):  # so that the first exercise of a name is the one told
        states |= _states(notebook)
    found = [states[name] for name in names if name in states]
    return "<br>".join(found) or "labkit"


def _states(notebook: Notebook) -> Iterator[tuple[str, str]]:
    for span in notebook.exercises():
        label = re.search(r"\d+\.\d+|$", notebook.cells[span[0]].source)
        for cell in (notebook.cells[i] for i in span if "exercise" in tags(notebook.cells[i])):
            marks = [output.get("metadata", {}).get("labkit", {}) for output in cell.outputs]
            outcome = "".join([mark["outcome"] for mark in marks if "outcome" in mark][-1:])
            if is_starter(cell) or outcome == "Not attempted yet":
                outcome = "not done"
            for name in re.findall(r'check\("(\w+)"', starter(cell)):
                yield name, f"My exercise {label and label[0]}: {outcome.lower() or 'not checked'}"
    for slot, index in notebook.report_cells():
        if starter(cell := notebook.cells[index]):
            state = "not written" if is_starter(cell) or not cell.source.strip() else "written"
            yield f"analysis:{slot}", f"My analysis ({slot.replace('-', ' ')}): {state}"


def count(notebooks: Sequence[Notebook]) -> str:
    """How much of the report is the student's own."""
    attempted = sum(len(notebook.attempted()) for notebook in notebooks)
    exercises = sum(len(notebook.exercises()) for notebook in notebooks)
    analyses = [written for notebook in notebooks for written in notebook.analyses()]
    return (
        f"It holds your work on {attempted} of {exercises} exercises, "
        f"and {sum(analyses)} of {len(analyses)} analyses"
    )
