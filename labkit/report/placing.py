"""Which notebooks and cells go into a report, and into which of the template's slots."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from pathlib import Path

from nbformat import NotebookNode

from ..language import _
from ..text import cell_options
from . import note
from .authorship import OUR_ID, Author, answer, starter, tags
from .markdown import CITATION
from .notebook import Notebook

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


@dataclass(frozen=True, eq=False)
class Part:
    """A cell, and its place in the report."""

    notebook: Notebook
    index: int
    slot: str
    role: Role

    @property
    def cell(self) -> NotebookNode:
        return self.notebook.cells[self.index]

    @property
    def where(self) -> str:
        return self.notebook.where(self.index)

    @property
    def is_work(self) -> bool:
        return self.notebook.author(self.index) != Author.LAB


def read_notebooks(folder: Path) -> list[Notebook]:
    """Those that have something for a report. Of several copies, the one with the most work."""
    copies = defaultdict(list)
    for path in sorted(folder.glob("[!.]*.ipynb"), key=lambda path: len(path.name)):
        notebook = Notebook.read(path)
        if any(place(notebook, hand_in=False, cited=set())) or notebook.attempted():
            ids = (cell.get("id", "") for cell in notebook.cells)
            copies[next(filter(OUR_ID.fullmatch, ids), path.name)].append(notebook)
        elif notebook.work():
            note(_("{name} is left out, as none of its cells has a `#| label:`", name=path.name))
    chosen = []
    for same in copies.values():
        best = max(same, key=lambda notebook: len(notebook.work()))
        kept = {cell.source for cell in best.cells}
        for other in same:
            if other is not best:
                note(
                    _(
                        "{name} is left out, for its copy {copy}",
                        name=other.path.name,
                        copy=best.path.name,
                    )
                )
            for index in other.work():
                if other.cells[index].source not in kept:
                    note(
                        _(
                            "{place} is your work; copy it there to include it",
                            place=other.where(index),
                        )
                    )
        chosen.append((min(notebook.path.name for notebook in same), best))
    return [notebook for name, notebook in sorted(chosen)]


def parts_of(notebooks: Sequence[Notebook], template: str, hand_in: bool) -> list[Part]:
    """All that goes into the slots, in order. The exercises have an appendix to themselves."""
    written = [notebook.cells[index].source for notebook in notebooks for index in notebook.work()]
    cited = set(re.findall(CITATION, "\n".join([template, *written])))
    return [part for notebook in notebooks for part in place(notebook, hand_in, cited)]


def _named_slot(cell: NotebookNode) -> str:
    named = (tag.removeprefix("report:") for tag in tags(cell) if tag.startswith("report:"))
    return next(named, "").strip()


def _has_place(cell: NotebookNode) -> bool:
    return bool(_named_slot(cell)) or "report" in tags(cell)


def _labels(cell: NotebookNode) -> list[str]:
    return cell_options(cell.source)["label"] if cell.cell_type == "code" else []


def _uses_own_file(notebook: Notebook) -> bool:
    choice = notebook.path.with_name("my_data.json")
    return choice.exists() and b'"file"' in choice.read_bytes()


def place(notebook: Notebook, hand_in: bool, cited: set[str]) -> Iterator[Part]:
    """The parts of one notebook. A cell that names no slot joins the results above it."""
    if not any(_has_place(cell) or _labels(cell) for cell in notebook.cells):
        return
    results = [slot for slot in map(_named_slot, notebook.cells) if slot not in ("", DESIGN)]
    section = results[0] if results else ELSEWHERE
    in_exercises = {index for span in notebook.exercises() for index in span}
    above: Part | None = None
    edited = False  # whether the student has changed the experiment above
    for index, cell in enumerate(notebook.cells):
        if index in in_exercises or not (cell.source.strip() or starter(cell)):
            continue
        named = _named_slot(cell)
        if named in results:
            section = named
        slot = named or section
        author = notebook.author(index)
        labels = _labels(cell)  # each finding has one

        if starter(cell):
            role: Role | None = Role.PROMPT
        elif above and above.role in (Role.PROMPT, Role.SEQUEL) and notebook.is_note(index):
            role = Role.SEQUEL
            slot = named or above.slot
        elif author == Author.STUDENT:
            is_wanted = notebook.is_note(index) or _has_place(cell) or labels
            role = Role.OWN if is_wanted else None
        elif author == Author.BOTH:
            role = Role.ADAPTED
        elif "experiment" in tags(cell) or (named == OWN_DATA and _uses_own_file(notebook)):
            role = Role.EXPERIMENT
        elif _has_place(cell) and not hand_in:
            role = Role.EXPLANATION
        elif edited and labels:
            role = Role.RESULT
        else:
            role = Role.CITED if cited.intersection(labels) else None

        if cell.cell_type == "code" and not labels and author != Author.STUDENT:
            edited = author == Author.BOTH and "parameters" not in tags(cell)
        above = Part(notebook, index, slot, role) if role else None
        if above:
            yield above


def is_answered(prompt: Part, parts: Sequence[Part]) -> bool:
    """Whether the student has answered a prompt, in its own cell or in the next."""
    written = answer(prompt.cell)
    for part, following in pairwise(parts):
        if part is prompt and following.role == Role.SEQUEL:
            written += following.cell.source
    return any(map(str.isalnum, written))


def is_asked(prompt: Part) -> bool:
    """Whether a prompt must be answered. That on one's own data is only for who has some."""
    return prompt.slot != OWN_DATA or _uses_own_file(prompt.notebook)


def other_code(notebook: Notebook, parts: Sequence[Part]) -> tuple[list[int], list[int]]:
    """The student's cells outside the exercises: the code for the appendix, and what is left out.

    A cell with no place of its own is in the appendix if it defines a function that they call.
    """
    shown = {part.index for part in parts if part.notebook is notebook}
    placed = shown.union(*notebook.exercises())
    code = " ".join(notebook.cells[index].source for index in placed.intersection(notebook.work()))
    called = set(re.findall(r"(\w+)\(", code))
    listed = []
    left_out: list[int] = []
    for index in notebook.work():
        cell = notebook.cells[index]
        if index in shown and cell.cell_type == "code":
            listed.append(index)
        elif index not in placed:
            is_called = called.intersection(re.findall(r"(?m)^def (\w+)", cell.source))
            (listed if is_called else left_out).append(index)
    return listed, left_out
