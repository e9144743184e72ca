"""Run a student's solver for an experiment, and put its result, or its failure, into words."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ..descent import gradient_descent
from ..experiments import Setting
from ..fit import Fit
from ..language import _
from ..least_squares import fit_with, ridge
from ..numerics import Array, NotWritten, Overflowed
from ..text import number, plain, say
from .checker import Function
from .guard import SECONDS, TooSlow, guarded
from .mine import NoSolver, NotYet

Solvers = Mapping[str, Function]

LONGER = 10  # a long run of descent is timed on one that is this many times shorter
PATIENCE = 5 * LONGER  # it may then take this many times as long, since a machine may be busy
MESSAGE_WIDTH = 300  # an error's message may quote a whole array
FAILURES = ValueError, TooSlow
BLANK = "–"
MEASURES = [_("training RMS"), _("test RMS"), "‖w‖"]
RESULTS = [*MEASURES, _("digits")]
TEST_RMS = _(
    "The test RMS is the error on new points, √(d² + σ²), "
    "where d is the RMS distance from the true curve."
)
DIGITS = _("The last column counts the digits that my curve shares with the closed form's.")
DESCENT_DIGITS = _(
    "Descent's digits are those shared with labkit's descent after as many steps: "
    "they test the code, and do not show convergence."
)
DIVERGED = _("diverges")
ABOVE_LIMIT = _("Where descent diverges, the learning rate is above the stability limit.")


def attempt(solve: Function, x: Array, y: Array, degree: int, lam: float, **run: Any) -> Fit:
    """The solver's fit; or else a ValueError, or TooSlow. `run` is descent's rate and steps."""
    start = perf_counter()
    if steps := run.get("steps", 0) // LONGER:
        with suppress(ValueError):
            attempt(solve, x, y, degree, lam, **run | {"steps": steps})
    extra = [run["lr"], run["steps"]] if run else []
    with guarded(SECONDS + PATIENCE * (perf_counter() - start)):
        fit = fit_with(lambda *system: solve(*system, *extra), x, y, degree, lam)
    if fit.status == "diverged":
        raise Overflowed(fit.note)
    return fit


class Trial(NamedTuple):
    """A fit, or else the error that prevented it; and its cells under RESULTS."""

    outcome: Any
    cells: list

    @property
    def diverged(self) -> bool:
        """Whether it diverged where a right solver does too."""
        return self.cells[0] == DIVERGED


def trial(
    solve: Function, setting: Setting, x: Array, y: Array, degree: int, lam: float = 0, **run: Any
) -> Trial:
    """Run the solver, and labkit's own on the same problem."""
    ours = (gradient_descent if run else ridge)(x, y, degree, lam, **run)
    try:
        fit = attempt(solve, x, y, degree, lam, **run)
        if ours.status == "diverged" and fit.loss > y @ y / 2:  # which is the loss at the start
            raise Overflowed(ours.note)
    except FAILURES as error:
        if isinstance(error, Overflowed) and ours.status == "diverged":
            return Trial(error, [DIVERGED, BLANK, BLANK, BLANK])
        return Trial(error, [BLANK, BLANK, BLANK, brief(error)])
    return Trial(fit, [*measures(setting, fit), setting.shared_digits(fit, ours)])


def measures(setting: Setting, fit: Fit) -> list[str]:
    """A fit's cells under MEASURES."""
    return [rms_cell(fit.rms), rms_cell(setting.score(fit)), number(np.linalg.norm(fit.coef))]


def gap(weights: Array, best: Array) -> Any:
    """The distance of the weights, or of each row of them, from `best`, relative to its size."""
    return np.linalg.norm(weights - best, axis=-1) / np.linalg.norm(best)


def rms_cell(error: float) -> str:
    """Three decimals, so that a column lines up and rounding error reads as zero."""
    return f"{error:.3f}" if error < 10 else number(error)


def brief(error: object) -> str:
    return plain(str(error)[:MESSAGE_WIDTH])


def quietly(text: str) -> None:
    say(f"*{text}*", role="hint")  # which the report leaves out


@contextmanager
def experiment() -> Iterator[None]:
    """Decorate an experiment, so that it only says so if its function is unwritten or too slow."""
    try:
        with np.errstate(all="ignore"):
            yield
    except NotWritten:
        quietly(_("Run this cell again once you have written the function that it calls."))
    except TooSlow as error:
        say(str(error))


def fetch(solvers: Solvers, *names: str) -> dict[str, Function]:
    """Those of the named solvers that can be had. For each of the others, say why not."""
    found = {}
    for name in names:
        try:
            found[name] = solvers[name]
        except NotYet as error:
            quietly(plain(str(error)))
        except NoSolver as error:
            say(plain(str(error)), problem=str(error))  # which the build repeats
        except KeyError:  # a plain dictionary has only those that were put in it
            continue
    return found
