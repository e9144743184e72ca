"""A student's solvers, from the saved notebooks in which they wrote them.

The solver is what Python says it is. Its notebook is run, out of sight, down to the last of the
student's cells that defines or checks it. Of several versions, the last that passes is taken.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..folder import python
from ..language import _
from ..numerics import failure
from . import fitting, iterating
from .checker import Function

# Every notebook imports this module, and few need to read another: nbformat takes a second to load.
if TYPE_CHECKING:
    from ..folder.cell import Cell
    from ..folder.lessons import Exercise
    from ..folder.notebook import Notebook
    from ..folder.reading import Folder

SOLVERS = {"OLS": "ols_solver", "ridge": "ridge_weights", "GD": "descend", "CG": "cg_solver"}
JUDGES = fitting.EXERCISES | iterating.EXERCISES


@dataclass
class Loading:
    """A notebook that is being run for its solver, and what its running cell has checked."""

    notebook: Notebook
    checked: list[tuple[str, Any]] = field(default_factory=list)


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
        from ..folder.reading import read_folder

        return read_folder(self._place)

    def _load(self, name: str) -> Function:
        copies = _copies(self._folder, name)
        attempt = _fullest(self._folder, copies)
        if not attempt.cells:
            raise NotYet(
                _(
                    "Exercise {number} is not written yet, or {name} is not saved.",
                    number=attempt.exercise.number,
                    name=attempt.notebook.path.name,
                )
            )
        return _solver(self._folder, attempt)


class Attempt:
    """A solver's exercise, in one copy of its notebook."""

    def __init__(self, notebook: Notebook, exercise: Exercise) -> None:
        self.notebook = notebook
        self.exercise = exercise
        self.name, self.function = exercise.checked  # as in `check("name", function)`
        self.theirs = notebook.code_for(exercise)
        # The starter's name for the solver, and any that the student gives it.
        self.functions = [self.function]
        for cell in self.theirs:
            self.functions += self._checked_in(cell)
        self.cells = [cell for cell in self.theirs if self._defines_or_checks(cell)]

    def _checked_in(self, cell: Cell) -> list[str]:
        return [answer for name, answer in python.checks(cell.code) if name == self.name]

    def _defines_or_checks(self, cell: Cell) -> bool:
        defines = python.defined(cell.code).intersection(self.functions)
        return bool(cell.exercise or defines or self._checked_in(cell))

    @property
    def program(self) -> list[Cell]:
        """The cells to run."""
        last = self.cells[-1].index
        return [cell for cell in self.notebook.cells if cell.code and cell.index <= last]

    @property
    def with_helpers(self) -> list[Cell]:
        """The solver's cells, and those of the student's that define a name which they use."""
        from ..folder.cell import with_helpers

        return with_helpers(self.cells, self.theirs)


def _copies(folder: Folder, name: str) -> list[Attempt]:
    """Each copy of the first lesson that asks for this solver."""
    from ..folder.reading import order

    outer = LOADING.get()
    for copies in folder.copies:
        if outer and order(copies[0]) >= order(outer.notebook):
            break  # a notebook that is run for its own solver sees only earlier ones
        attempts = [
            Attempt(notebook, exercise)
            for notebook in copies
            if (exercise := _exercise(notebook, name))
        ]
        if attempts:
            return attempts
    if folder.damaged:
        raise NoSolver("\n".join(map(str, folder.damaged.values())))
    raise NotYet(_("No notebook here has the exercise for the {name} solver.", name=name))


def _exercise(notebook: Notebook, name: str) -> Exercise | None:
    for exercise in notebook.lesson.exercises:
        if exercise.checked[0] == SOLVERS[name] and not exercise.has_a_bug_to_find:
            return exercise
    return None


def _fullest(folder: Folder, copies: list[Attempt]) -> Attempt:
    """The copy that the report uses. Failing that, the copies need only agree on this solver."""
    attempts = {attempt.notebook: attempt for attempt in copies}
    with suppress(ValueError):
        return attempts[folder.fullest({each.notebook: each.notebook.work for each in copies})]
    try:
        return attempts[folder.fullest({each.notebook: each.with_helpers for each in copies})]
    except ValueError as error:
        raise NoSolver(str(error)) from None


class Version(NamedTuple):
    """A solver, and its notebook's names as they stood after one of the student's cells."""

    solver: Function
    names: dict[str, Any]


def _solver(folder: Folder, attempt: Attempt) -> Function:
    from .rerun import aside

    loading = Loading(attempt.notebook)
    token = LOADING.set(loading)
    try:
        with aside(attempt.notebook, folder.modules(attempt.program)) as names:
            versions = _versions(attempt, names, loading)
            best = _last_that_passes(attempt.name, versions, names)
            names.update(best.names)
            return best.solver
    finally:
        LOADING.reset(token)


def _versions(attempt: Attempt, names: dict[str, Any], loading: Loading) -> list[Version]:
    """Run the program, and take note of the solver after each of the student's cells."""
    from .rerun import run

    versions: list[Version] = []
    failures = []
    for cell in attempt.program:
        before = dict(names)
        loading.checked.clear()
        error = run(cell, names)
        if cell not in attempt.theirs:
            continue
        if error and cell in attempt.cells:
            failures.append(
                _("{place} failed: {failure}", place=cell.where, failure=failure(error))
            )
        defined = [names.get(it) for it in attempt.functions if names.get(it) is not before.get(it)]
        checked = [answer for name, answer in loading.checked if name == attempt.name]
        solvers = {id(it): it for it in [*defined, *checked] if callable(it)}  # each one once
        if solvers:
            versions += [Version(solver, dict(names)) for solver in solvers.values()]
        elif versions and cell in attempt.cells:  # it may have mended a function that is called
            versions.append(Version(versions[-1].solver, dict(names)))
    if not versions:
        raise _no_solver(attempt, failures)
    return versions


def _no_solver(attempt: Attempt, failures: list[str]) -> NoSolver:
    """The first failure is the one to mend, as the others may follow from it."""
    name = attempt.notebook.path.name
    undefined = _("{name} defines no function {function}", name=name, function=attempt.function)
    why = failures[0] if failures else undefined
    number = attempt.exercise.number
    return NoSolver(_("Exercise {number} gives no solver: {why}", number=number, why=why))


def _last_that_passes(name: str, versions: list[Version], names: dict[str, Any]) -> Version:
    """If none passes, the last of all. `names` are the globals that each version reads."""
    if len(versions) > 1:
        for version in reversed(versions):
            names.update(version.names)
            if JUDGES[name].judge(version.solver, hint=False).passed:
                return version
    return versions[-1]
