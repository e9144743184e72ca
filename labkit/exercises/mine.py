"""A student's solvers, from the saved notebooks in which they wrote them.

The solver is what Python says it is. Its notebook is run, out of sight, down to the last of the
student's cells that defines or checks it. Of several versions, the last that passes is taken.
"""

import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..folder import python
from ..folder.cell import Cell
from ..folder.lessons import Exercise
from ..folder.notebook import GIVEN_SEED, Notebook
from ..folder.reading import Folder, order, read_folder
from ..language import _
from ..numerics import failure
from . import fitting, iterating
from .checker import Function
from .rerun import aside, run

SOLVERS = {"OLS": "ols_solver", "ridge": "ridge_weights", "GD": "descend", "CG": "cg_solver"}
JUDGES = fitting.EXERCISES | iterating.EXERCISES


@dataclass
class Loading:
    """A notebook that is being run for its solver, and what it has passed to `check` so far."""

    notebook: Notebook
    checked: list[tuple[str, Any]]


LOADING: ContextVar[Loading | None] = ContextVar("loading", default=None)


class NoSolver(KeyError):
    """A solver cannot be had. The message says why."""

    def __str__(self) -> str:
        return self.args[0]


class NotYet(NoSolver):
    """The student has yet to write it, or to save it."""


def my_solvers(folder: Path = Path()) -> Mapping[str, Function]:
    """Your solvers "OLS", "ridge", "GD" and "CG", as last saved. One that is missing says why."""
    return Solvers(folder.resolve())


class Solvers(Mapping):
    """Each solver is loaded when it is first asked for."""

    def __init__(self, place: Path) -> None:
        self._place = place
        self._loaded: dict[str, Function | NoSolver] = {}

    def __getitem__(self, name: str) -> Function:
        if name not in SOLVERS:
            known = ", ".join(SOLVERS)
            raise NoSolver(
                _("there is no solver {name}; choose from {known}", name=name, known=known)
            )
        if name not in self._loaded:
            try:
                self._loaded[name] = self._load(name)
            except NoSolver as error:
                self._loaded[name] = error
        found = self._loaded[name]
        if isinstance(found, NoSolver):
            raise found
        return found

    def __iter__(self) -> Iterator[str]:
        return (name for name in SOLVERS if name in self)

    def __len__(self) -> int:
        return sum(name in self for name in SOLVERS)

    @cached_property
    def _folder(self) -> Folder:

        return read_folder(self._place)

    def _load(self, name: str) -> Function:

        folder = self._folder
        outer = LOADING.get()  # a notebook that is run for its solver sees only earlier ones
        homes = {
            notebook: exercise
            for copies in folder.copies
            for notebook in copies
            if outer is None or order(notebook) < order(outer.notebook)
            for exercise in notebook.lesson.exercises
            if exercise.checked[0] == SOLVERS[name] and not exercise.has_a_bug_to_find
        }
        programs = {notebook: _program(notebook, homes[notebook]) for notebook in homes}
        work = {
            notebook: [cell for cell in cells if cell in notebook.code_for(homes[notebook])]
            for notebook, cells in programs.items()
        }
        if not any(work.values()):
            for error in folder.damaged.values():
                raise NoSolver(str(error))
            for notebook, exercise in homes.items():
                raise NotYet(
                    _(
                        "Exercise {number} is not written yet, or {name} is not saved.",
                        number=exercise.number,
                        name=notebook.path.name,
                    )
                )
            raise NotYet(_("No notebook here has the exercise for the {name} solver.", name=name))
        try:
            notebook = folder.fullest(work)
        except ValueError as error:
            raise NoSolver(str(error)) from None
        return _solver(folder, notebook, homes[notebook], programs[notebook])


def _program(notebook: Notebook, exercise: Exercise) -> list[Cell]:
    """The code cells, down to the last of the student's that defines or checks the solver."""

    name, function = exercise.checked
    theirs = notebook.code_for(exercise)
    checks = {cell: dict(python.checks(cell.code)) for cell in theirs}
    functions = {function, *(found[name] for found in checks.values() if name in found)}
    last = -1
    for cell in theirs:
        if cell.exercise or name in checks[cell] or functions & python.defined(cell.code):
            last = cell.index
    return [cell for cell in notebook.cells if cell.code and cell.index <= last]


def _solver(
    folder: Folder, notebook: Notebook, exercise: Exercise, program: list[Cell]
) -> Function:

    name, function = exercise.checked
    if GIVEN_SEED in os.environ:
        notebook.set_seed(os.environ[GIVEN_SEED])
    loading = Loading(notebook, [])
    theirs = notebook.code_for(exercise)
    versions = []  # each with the notebook's names as they then stood
    problem = _("{name} defines no function {function}", name=notebook.path.name, function=function)
    token = LOADING.set(loading)
    try:
        with aside(notebook.path.parent, folder.modules(program)) as names:
            for cell in program:
                before = names.get(function)
                loading.checked.clear()
                error = run(cell, names)
                if cell not in theirs:
                    continue
                answers = [answer for asked, answer in loading.checked if asked == name]
                if answers:  # from here on, follow whatever name the student gave it
                    given = (key for key, value in names.items() if value is answers[-1])
                    function = next(given, function)
                elif names.get(function) is not before:
                    answers = [names.get(function)]
                versions += [(answer, dict(names)) for answer in answers if callable(answer)]
                if error and (cell.exercise or not versions):
                    problem = _(
                        "{place} failed: {failure}", place=cell.where, failure=failure(error)
                    )
            if not versions:
                raise NoSolver(
                    _(
                        "Exercise {number} gives no solver: {why}",
                        number=exercise.number,
                        why=problem,
                    )
                )
            # The last version is tried again at the end, for when none of them passes.
            for solver, state in [*reversed(versions), versions[-1]]:
                names.update(state)
                if len(versions) == 1 or JUDGES[name].judge(solver, False).passed:
                    break
            return solver
    finally:
        LOADING.reset(token)
