"""Compare degrees, or values of λ, by their leave-one-out error."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array
from .closed_form import solved
from .fit import Fit, frozen
from .leverage import over_degrees, over_lams, rms_errors
from .minimiser import EPS, Minimiser, minimise
from .problem import Problem, reduce


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """Fits over `values` of the degree or of λ, with their training and leave-one-out RMS.

    `loo_rms` is infinite where leaving a point out leaves no unique fit.
    """

    over: str
    values: Array
    train_rms: Array
    loo_rms: Array
    _problem: Problem
    _top: Minimiser | None = None  # in a sweep of degrees, the highest unique fit

    def _solve(self, value: float) -> Minimiser:
        if self.over == "degree":
            return minimise(self._problem.truncated(int(value)))
        return minimise(replace(self._problem, lam=value))

    @cached_property
    def fits(self) -> tuple[Fit, ...]:
        known = self._top.nested() if self._top else []
        known += map(self._solve, self.values[len(known) :].tolist())
        return tuple([solved(minimiser, Minimiser.accuracy) for minimiser in known])

    @cached_property
    def best(self) -> Fit:
        """The fit of least leave-one-out error; in a tie to rounding, the simplest."""
        if (least := self.loo_rms.min()) == np.inf:
            raise ValueError("no fit stays unique when a point is left out; add points, or lam")
        rounding = 10 * EPS * self._problem.y_size + 1e-12 * self._problem.y_spread
        tied = self.values[self.loo_rms <= least + rounding].tolist()
        simplest = min(tied) if self.over == "degree" else max(tied)
        return solved(self._solve(simplest), Minimiser.accuracy)

    def __repr__(self) -> str:
        rows = zip(self.values, self.train_rms, self.loo_rms)
        lines = [f"{value:>9.4g} {train:>11.4g} {loo:>11.4g}" for value, train, loo in rows]
        return "\n".join([f"{self.over:>9} {'train_rms':>11} {'loo_rms':>11}", *lines])


def _spare_levels(problem: Problem) -> int:
    """How many distinct x remain, whichever point is left out."""
    if problem.distinct > problem.terms:
        return problem.terms
    assert problem.levels is not None
    return problem.distinct - int(problem.levels.counts.min() == 1)


def degree_sweep(x: ArrayLike, y: ArrayLike, max_degree: int) -> Sweep:
    """Fit every degree from 0 to `max_degree` by least squares.

    Examples
    --------
    >>> degree_sweep([0, 1, 2, 3, 4, 5], [1, 2, 5, 10, 17, 26], max_degree=4).best.degree
    2
    """
    data = checks.points(x, y)
    problem = reduce(data, max_degree)
    if problem.distinct == 1:
        minimise(problem)  # refuses, unless the degree is 0
    degrees = np.arange(problem.terms)
    unique = degrees[: problem.distinct]
    families, defined = over_degrees(problem, unique), unique < _spare_levels(problem)
    unpenalised = replace(problem, penalize_intercept=False)
    train, loo = rms_errors(data, unpenalised, unique, families, over_degrees, defined)
    if len(unique) < len(degrees):  # more terms cannot fit the points any better
        train = train[np.minimum(degrees, unique[-1])]
        loo = np.concatenate([loo, np.full(len(degrees) - len(unique), np.inf)])
    return Sweep("degree", frozen(degrees), frozen(train), frozen(loo), problem, families[0].base)


def ridge_path(
    x: ArrayLike, y: ArrayLike, degree: int, lams: ArrayLike, *, penalize_intercept: bool = True
) -> Sweep:
    """Fit one degree with each λ in `lams`, kept in the order given.

    Examples
    --------
    >>> ridge_path([-1, 0, 1], [7, 10, 13], degree=1, lams=[0, 2]).fits[1].equation()
    'y = 6 + 1.5*x'
    """
    given, least, _ = checks.column(lams, "lams")
    checks.amount(least, "every lam")
    data = checks.points(x, y)
    problem = reduce(data, degree, 0, penalize_intercept)
    given = np.array(given, float)
    values, order = np.unique(given, return_inverse=True)
    results = []
    for part in filter(len, (values[values == 0], values[values > 0])):
        posed = problem if part[0] else replace(problem, penalize_intercept=False)
        defined = np.full(len(part), problem.n > 1 if part[0] else _spare_levels(problem) > degree)
        results.append(rms_errors(data, posed, part, over_lams(posed, part), over_lams, defined))
    train, loo = np.concatenate(results, axis=1)[:, order]
    return Sweep("lam", frozen(given), frozen(train), frozen(loo), problem)
