"""Run a solver that someone else wrote, and judge it like any other."""

import linecache
import math
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..language import _
from . import checks
from .floats import EPS, Array
from .runs import History, Judge, Run, numbered
from .solution import Solution

MOST_WORK = 10**10  # steps times entries of X, after which an iteration is stopped
ALL_DIGITS = 15
LIBRARIES = {"labkit", "numpy", "scipy", *sys.stdlib_module_names}  # any other code is the user's
VARIABLE = r"(?<![.\w])\w+"  # a whole name that follows no dot: the X of X.T, but not the T


class NotWritten(ValueError):
    """The solver still returns the `...` that it came with."""


class Overflowed(ValueError):
    """The solver ran without an error, but its weights are NaN or huge."""


def run_foreign(
    solve: Callable[..., Any], x: ArrayLike, y: ArrayLike, best: Solution, steps: int
) -> Run:
    """Call `solve(X, y, lam)` on the real design matrix. It may return weights, or yield them."""
    if not callable(solve):
        raise ValueError(_("pass your solver itself, with no brackets after its name"))
    problem = best.problem
    points = checks.points(x, y)
    judge = Judge(problem.raw_system(), best)
    X = np.vander(points.x.astype(float), problem.terms, increasing=True)
    most = min(checks.whole(steps, "steps", 1), MOST_WORK // X.size + 1)
    with np.errstate(all="ignore"):
        try:
            answer = solve(X, points.y.astype(float), problem.lam)
        except (Exception, SystemExit) as error:
            raise _raised(error) from error
        is_iteration = isinstance(answer, Iterator)
        results = _watched(answer) if is_iteration else iter([answer])
        first = _weights(next(results, None), problem.terms)
        later = (_weights(result, problem.terms) for result in results)
        iterates = numbered(chain([first], later), most)
        run = judge.verdict(iterates, _("its weights grew huge, or became NaN"))
        digits = correct_digits(judge.distances(run.last.c))
    history = History(*(column[1:] for column in run.history or ()))  # its start is not known
    if not len(history.step):  # not even its first weights have a loss
        raise Overflowed(
            _(
                "your solver gave {value} for a weight; "
                "look for a division by zero, or for steps that grow without bound",
                value=first[abs(first).argmax()],
            )
        )
    note = _("{digits} of the curve's digits are right", digits=digits)
    if digits == 1:
        note = _("1 of the curve's digits is right")
    if not is_iteration:
        return run._replace(history=None, note=note, arrival=None)
    if run.status == "diverged":
        note = run.note
    elif history.step[-1] == most:
        note = _("{note}; it was stopped at the limit of {most:,} steps", note=note, most=most)
    return run._replace(history=history, note=note)


def correct_digits(error: Any) -> int:
    """How many digits an error of this relative size leaves."""
    if not error < 1:  # or it is NaN
        return 0
    digits = -math.log10(max(error, EPS))
    return int(min(digits, ALL_DIGITS))


def failure(error: BaseException) -> str:
    """An error, and under it the user's line that raised it."""
    return f"{type(error).__name__}: {error}\n{_failing_line(error)}".strip()


def _failing_line(error: BaseException) -> str:
    """The last line of the user's own code that ran, with its arrays' shapes as a comment."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package in LIBRARIES:
            continue
        line = linecache.getline(frame.f_code.co_filename, number).strip()
        known = frame.f_globals | dict(frame.f_locals)
        shapes = []
        for name in dict.fromkeys(re.findall(VARIABLE, line)):  # each name once, in order
            if isinstance(known.get(name), np.ndarray):
                shapes.append(f"{name}.shape = {known[name].shape}")
        return f"{line}  # {', '.join(shapes)}" if shapes else line
    return ""


def _raised(error: BaseException) -> ValueError:
    if isinstance(error, NotImplementedError):
        return NotWritten(_("your solver is not written yet: it raises NotImplementedError"))
    return ValueError(_("your solver raised {error}", error=failure(error)))


def _watched(results: Iterator[Any]) -> Iterator[Any]:
    """Yield a solver's results. A generator runs only now, so it may raise an error here too."""
    try:
        yield from results
    except (Exception, SystemExit) as error:
        raise _raised(error) from error


def _weights(result: Any, terms: int) -> Array:
    """A flat copy, since a solver may go on to change its own array."""
    if result is ...:
        raise NotWritten(_("your solver is not written yet: it returns `...`"))
    if result is None:
        raise ValueError(_("your solver gave nothing; it should return the weights, or yield them"))
    try:
        w = np.array(result).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise ValueError(
            _("your solver should give only the weights, not {result!r:.60}", result=result)
        ) from None
    if w.size != terms or w.size not in (*w.shape, 1):
        raise ValueError(
            _(
                "your solver gave shape {shape}, but there are {terms} weights",
                shape=w.shape,
                terms=terms,
            )
        )
    return w.reshape(terms)
