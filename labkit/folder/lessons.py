"""The lab's notebooks as they were given out, and which of them a student's notebook began as.

originals/ holds the cells of each release, in each language. A teacher's handout holds its own,
in each notebook's metadata.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from nbformat import NotebookNode

from . import python
from .likeness import lines, squeezed

ORIGINALS = Path(__file__).with_name("originals")
OF_AN_EXERCISE = {"exercise-task", "exercise", "exercise-explanation", "exercise-solution"}
TITLE = re.compile(r"# +(?:\d+\. *)?(.+)")  # "# 2. Least squares"
LEAST_SHARE = 0.25  # of a lesson's lines; a notebook with fewer has only borrowed some cells


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def starter(cell: NotebookNode) -> str:
    """What a cell was given out to answer: its first code, or its question. Or else nothing."""
    return cell.metadata.get("labkit", {}).get("starter", "").strip()


@dataclass(eq=False)
class Original:
    """One of the lab's cells. A starter is a question, or code that the student is to change."""

    id: str
    source: str
    tags: Sequence[str]
    is_code: bool
    is_starter: bool

    @classmethod
    def of(cls, cell: NotebookNode) -> "Original":
        is_starter = bool(starter(cell)) and "answer" not in tags(cell)
        source = starter(cell) if is_starter else cell.source
        return cls(cell.get("id", ""), source, tags(cell), cell.cell_type == "code", is_starter)

    @property
    def is_question(self) -> bool:
        return self.is_starter and not self.is_code


@dataclass(eq=False)
class Exercise:
    """An exercise's cells, from its task to its solution."""

    cells: list[Original] = field(default_factory=list)

    @property
    def task(self) -> str:
        return "".join(cell.source for cell in self.cells if "exercise-task" in cell.tags)

    @property
    def starter(self) -> str:
        return "\n".join(cell.source for cell in self.cells if "exercise" in cell.tags)

    @property
    def checked(self) -> tuple[str, str]:
        """The name that it passes to `check`, and that of the function that it asks for."""
        return next(iter(python.checks(self.starter)), ("", ""))

    @property
    def number(self) -> str:
        found = re.search(r"\d+\.\d+", self.task)
        return found[0] if found else self.checked[0]

    @property
    def has_a_bug_to_find(self) -> bool:
        return "hint=False" in squeezed(self.starter)


@dataclass(eq=False)
class Lesson:
    """A notebook as it was given out. With no `name`, it is one that the student started."""

    name: str
    cells: Sequence[Original]
    edition: Sequence["Lesson"] = ()  # all the lessons of its release, in its language

    @cached_property
    def lines(self) -> set[str]:
        return _lines(cell.source for cell in self.cells)

    @property
    def title(self) -> str:
        """Its first heading, without the lesson's number."""
        found = (TITLE.match(cell.source) for cell in self.cells if not cell.is_code)
        return next((title[1] for title in found if title), "")

    @cached_property
    def exercises(self) -> list[Exercise]:
        exercises: list[Exercise] = []
        for cell in self.cells:
            if OF_AN_EXERCISE.intersection(cell.tags):
                if "exercise-task" in cell.tags or not exercises:
                    exercises.append(Exercise())
                exercises[-1].cells.append(cell)
        return exercises

    def exercise_of(self, cell: Original) -> Exercise | None:
        return next((exercise for exercise in self.exercises if cell in exercise.cells), None)


def _lines(sources: Iterable[str]) -> set[str]:
    return {squeezed(line) for source in sources for line in lines(source)}


def record(notebook: NotebookNode) -> list[dict]:
    """A notebook's cells, in the form in which originals are stored."""
    cells = map(Original.of, notebook.cells)
    return [vars(cell) for cell in cells if cell.source.strip()]


def stamp(notebook: NotebookNode, name: str) -> None:
    """Record in a notebook that every cell, as it stands, is the lab's."""
    question = ""
    for cell in filter(starter, notebook.cells):
        if "answer" not in tags(cell):
            question = cell.source
        cell.metadata.labkit.starter = question
    notebook.metadata["labkit"] = {"lesson": name, "cells": record(notebook)}


@cache
def released() -> list[Lesson]:
    """Every lesson of every release, the newest first."""
    lessons = []
    for path in sorted(ORIGINALS.glob("*.json"), reverse=True):
        edition: list[Lesson] = []
        for name, cells in json.loads(path.read_bytes()).items():
            edition.append(Lesson(name, [Original(**cell) for cell in cells], edition))
        lessons += edition
    return lessons


def lesson_of(notebook: NotebookNode) -> Lesson:
    """What a notebook began as. That depends on its text, and not on its name or its cells' ids."""
    starters = _lines(map(starter, notebook.cells))
    present = starters | _lines(cell.source for cell in notebook.cells)
    name = min(released(), key=lambda lesson: len(lesson.lines ^ present)).name

    def distance(lesson: Lesson) -> tuple[bool, int, int]:
        """Editing leaves checksums and starters as they were, so they best tell the release."""
        is_changed = _is_an_earlier_handout(notebook, lesson)
        return is_changed, len(starters - lesson.lines), len(lesson.lines ^ present)

    nearest = min((lesson for lesson in released() if lesson.name == name), key=distance)
    stamped = notebook.metadata.get("labkit", {})
    if "cells" in stamped:
        cells = [Original(**cell) for cell in stamped["cells"]]
        nearest = Lesson(stamped["lesson"], cells, nearest.edition)
    if len(nearest.lines & present) < LEAST_SHARE * len(nearest.lines):
        nearest = max(released(), key=lambda lesson: len(lesson.lines & present))
        return Lesson("", _vouched_for(notebook, nearest), nearest.edition)
    if "cells" not in stamped and _is_an_earlier_handout(notebook, nearest):
        cells = _with_the_rest(_vouched_for(notebook, nearest), notebook, nearest)
        return Lesson(nearest.name, cells, nearest.edition)
    return nearest


def _checksum(source: str) -> str:
    """What a handout of 0.3.0 holds for each of its cells, in place of the text."""
    words = python.SEED.sub("", source).split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:10]


def _checksums(notebook: NotebookNode) -> set[str]:
    return set(notebook.metadata.get("labkit", {}).get("checksums", "").split())


def _is_an_earlier_handout(notebook: NotebookNode, lesson: Lesson) -> bool:
    """Whether a teacher changed it with 0.2.0 or 0.3.0, whose handouts keep no originals."""
    if checksums := _checksums(notebook):
        return checksums != {_checksum(cell.source) for cell in lesson.cells}
    starters = {cell.source.strip() for each in lesson.edition for cell in each.cells}
    is_reworded = any(starter(cell) not in {"", *starters} for cell in notebook.cells)
    return is_reworded or any("teacher" in tags(cell) for cell in notebook.cells)


def _vouched_for(notebook: NotebookNode, lesson: Lesson) -> list[Original]:
    """The originals of those cells that the notebook's own marks, or the release, vouch for."""
    checksums = _checksums(notebook)
    by_id = {cell.id: cell for cell in lesson.cells}
    by_text = {squeezed(cell.source): cell for cell in lesson.cells}
    originals: dict[str, Original] = {}
    for cell in notebook.cells:
        is_teachers = _checksum(cell.source) in checksums if checksums else "teacher" in tags(cell)
        original = by_text.get(squeezed(cell.source)) or by_id.get(cell.get("id", ""))
        if starter(cell) or (is_teachers and not original) or _checksum(cell.source) in checksums:
            original = Original.of(cell)
        if original and original.source.strip():
            # A starter or a task that was split or pasted is still one.
            is_single = original.is_starter or "exercise-task" in original.tags
            key = original.source if is_single else str(len(originals))
            originals.setdefault(key, original)
    return list(originals.values())


def _with_the_rest(found: list[Original], notebook: NotebookNode, lesson: Lesson) -> list[Original]:
    """Add the release's cells that a handout's checksums list, but that are no longer whole."""
    checksums = _checksums(notebook)
    cells = list(found)
    at = 0
    for cell in lesson.cells:
        texts = [squeezed(each.source) for each in cells]
        if squeezed(cell.source) in texts:
            at = texts.index(squeezed(cell.source)) + 1
        elif _checksum(cell.source) in checksums:
            cells.insert(at, cell)
            at += 1
    return cells
