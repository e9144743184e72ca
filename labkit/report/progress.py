"""How much of the assignment the student has done."""

import re
from collections.abc import Iterator, Sequence

from ..text import printable
from .notebook import Notebook, is_added, is_starter, starter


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
        cells = [notebook.cells[index] for index in span]
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        marks = [output.get("metadata", {}).get("labkit", {}) for output in outputs]
        outcome = "".join([mark["outcome"] for mark in marks if "outcome" in mark][-1:])
        code = [cell for cell in cells if cell.cell_type == "code" and cell.source.strip()]
        if all(map(is_starter, code)) or outcome == "Not attempted yet":
            outcome = "not done"
        for name in re.findall(r'check\("(\w+)"', "\n".join(map(starter, code))):
            yield name, f"My exercise {label and label[0]}: {outcome.lower() or 'not checked'}"
    for slot, index in notebook.report_cells():
        if starter(notebook.cells[index]):
            state = "written" if notebook.is_written(index) else "not written"
            yield f"analysis:{slot}", f"My analysis ({slot.replace('-', ' ')}): {state}"


def oversights(notebook: Notebook) -> Iterator[str]:
    """What a student should hear of: a cell that failed, or one of theirs that is left out."""
    for index, cell in enumerate(notebook.cells):
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                yield printable(f"{notebook.where(index)} raised {output.ename}: {output.evalue}")
    for index in sorted(set(notebook.scratch()) - set(notebook.helpers())):
        yield printable(f"{notebook.where(index)} is left out; to include it, tag it `report`")


def count(notebooks: Sequence[Notebook]) -> str:
    """How much of the report is the student's own."""
    attempted = sum(len(notebook.attempted()) for notebook in notebooks)
    exercises = sum(len(notebook.exercises()) for notebook in notebooks)
    analyses = [written for notebook in notebooks for written in notebook.analyses()]
    return (
        f"It holds your work on {attempted} of {exercises} exercises, "
        f"and {sum(analyses)} of {len(analyses)} analyses"
    )
