"""Which notebooks and cells go into a report, and into which of the template's slots."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from ..folder.authorship import OUR_ID, answer
from ..folder.notebook import Cell, Notebook
from ..language import _
from . import note
from .markdown import CITATION

DESIGN = "methods"  # a slot of derivations, where results do not belong
OWN_DATA = "own-data"
ELSEWHERE = "comparisons"  # the slot for a notebook that names none


class Role(Enum):
    EXPLANATION = "the lab's own text or finding"
    PROMPT = "a question for the student"
    SEQUEL = "more of the answer above"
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
    is_answered: bool  # for a prompt: in its own cell, or in a sequel


def read_notebooks(folder: Path) -> list[Notebook]:
    """Those that have something for a report. Of several copies, the one with the most work."""
    copies = defaultdict(list)
    for path in sorted(folder.glob("[!.]*.ipynb"), key=lambda path: len(path.name)):
        notebook = Notebook.read(path)
        if notebook.attempted or any(_has_place(cell) or cell.labels for cell in notebook.cells):
            ids = (cell.node.get("id", "") for cell in notebook.cells)
            copies[next(filter(OUR_ID.fullmatch, ids), path.name)].append(notebook)
        elif notebook.work:
            note(_("{name} is left out, as none of its cells has a `#| label:`", name=path.name))
    in_order = sorted(copies.values(), key=lambda same: min(each.path for each in same))
    return [_fullest(same) for same in in_order]


def _fullest(copies: list[Notebook]) -> Notebook:
    best = max(copies, key=lambda notebook: len(notebook.work))
    kept = {cell.source for cell in best.cells}
    copies.remove(best)
    for other in copies:
        note(
            _("{name} is left out, for its copy {copy}", name=other.path.name, copy=best.path.name)
        )
        for cell in other.work:
            if cell.source not in kept:
                note(_("{place} is your work; copy it there to include it", place=cell.where))
    return best


def parts_of(notebooks: Sequence[Notebook], template: str, hand_in: bool) -> list[Part]:
    """All that goes into the slots, in order. The exercises have an appendix to themselves."""
    written = [cell.source for notebook in notebooks for cell in notebook.work]
    cited = set(re.findall(CITATION, "\n".join([template, *written])))
    return [part for notebook in notebooks for part in _place(notebook, hand_in, cited)]


def _named_slot(cell: Cell) -> str:
    named = (tag.removeprefix("report:") for tag in cell.tags if tag.startswith("report:"))
    return next(named, "").strip()


def _has_place(cell: Cell) -> bool:
    return bool(_named_slot(cell)) or "report" in cell.tags


def _uses_own_file(notebook: Notebook) -> bool:
    choice = notebook.path.with_name("my_data.json")
    return choice.exists() and b'"file"' in choice.read_bytes()


def _place(notebook: Notebook, hand_in: bool, cited: set[str]) -> Iterator[Part]:
    """The parts of one notebook. A cell that names no slot joins the results above it."""
    results = [slot for slot in map(_named_slot, notebook.cells) if slot not in ("", DESIGN)]
    section = results[0] if results else ELSEWHERE
    in_exercises = set().union(*notebook.exercises)
    own_data = OWN_DATA if _uses_own_file(notebook) else None
    prompt: Part | None = None  # the one above, until the lab's next cell
    edited = False  # whether the student has changed the experiment above
    for cell in notebook.cells:
        if cell in in_exercises or not (cell.source.strip() or cell.starter):
            continue
        named = _named_slot(cell)
        if named in results:
            section = named
        slot = named or section
        is_written = bool(answer(cell.source, cell.starter))

        if cell.starter:
            role: Role | None = Role.PROMPT
        elif prompt and cell.is_note:
            role = Role.SEQUEL
            slot = named or prompt.slot
            prompt.is_answered |= is_written
        elif cell.is_added:
            role = Role.OWN if cell.is_note or _has_place(cell) or cell.labels else None
        elif cell.is_work:
            role = Role.ADAPTED
        elif "experiment" in cell.tags or (cell.code and named == own_data):
            role = Role.EXPERIMENT
        elif _has_place(cell) and not hand_in:
            role = Role.EXPLANATION
        elif edited and cell.labels:  # a finding with a figure or a table
            role = Role.RESULT
        else:
            role = Role.CITED if cited.intersection(cell.labels) else None

        part = Part(cell, slot, role, is_written) if role else None
        if part:
            yield part
        if not cell.is_added:
            prompt = part if cell.starter else None
            if cell.code and not cell.labels:
                edited = cell.is_work and "parameters" not in cell.tags


def is_asked(prompt: Part) -> bool:
    """Whether a prompt must be answered. That on one's own data is only for who has some."""
    return prompt.slot != OWN_DATA or _uses_own_file(prompt.cell.notebook)


def other_code(notebook: Notebook, parts: Sequence[Part]) -> list[Cell]:
    """The student's code for the appendix, beside the exercises.

    A cell with no place of its own is there if it defines a function that the others call.
    """
    in_exercises = set().union(*notebook.exercises)
    placed = in_exercises.union(part.cell for part in parts)
    code = " ".join(cell.code for cell in notebook.work if cell in placed)
    called = set(re.findall(r"(\w+)\(", code))
    return [
        cell
        for cell in notebook.work
        if cell.code and cell not in in_exercises
        if cell in placed or called.intersection(re.findall(r"(?m)^def (\w+)", cell.code))
    ]
