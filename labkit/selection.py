"""Compare degrees, or values of λ, by exact leave-one-out error.

Leaving point i out turns its residual e into e / (1 − h), where h is its leverage. So no fit is
repeated, and one factorisation serves every degree or every λ.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks, precise
from .checks import Array, blocks
from .closed_form import solved
from .fit import Fit, frozen
from .minimiser import EPS, Minimiser, Precise, minimise
from .problem import Problem, pose, reduce
from .reduction import MANY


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
        rounding = 10 * EPS * self._problem.y_size  # of y itself
        tied = self.values[
            self.loo_rms <= least + 1e-12 * self._problem.y_spread + rounding
        ].tolist()
        simplest = min(tied) if self.over == "degree" else max(tied)
        return solved(self._solve(simplest), Minimiser.accuracy)

    def __repr__(self) -> str:
        rows = zip(self.values, self.train_rms, self.loo_rms)
        lines = [f"{value:>9.4g} {train:>11.4g} {loo:>11.4g}" for value, train, loo in rows]
        return "\n".join([f"{self.over:>9} {'train_rms':>11} {'loo_rms':>11}", *lines])


class Family(NamedTuple):
    """Fits that share a basis φ: the j-th is Σ gains[j]·q·φ, with leverage Σ gains[j]·φ²."""

    base: Minimiser
    gains: Array
    q: Array
    rotation: Array | None = None  # from the base's whitened basis to φ

    def misses(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The errors at these points, and 1 − their leverage, with a row for each fit."""
        phi = self.base.whiten(x) if self.rotation is None else self.rotation @ self.base.whiten(x)
        errors, leverages = (self.gains * self.q) @ phi, self.gains @ (phi * phi)
        return np.subtract(errors, y, errors), np.subtract(1, leverages, leverages)

    @property
    def drift(self) -> Array:
        """The rounding error in each fit's leverages."""
        return min(self.base.drift, 1e-8) * np.sqrt(self.gains.max(axis=1))


class PreciseFamily(NamedTuple):
    """The same for penalised fits that swing too wildly for float64, solved one by one."""

    problem: Problem
    lams: Array

    def misses(self, x: Array, y: Array) -> Array:
        each = [precise.misses(replace(self.problem, lam=lam), x, y) for lam in self.lams.tolist()]
        return np.array(each).transpose(1, 0, 2)

    @property
    def drift(self) -> Array:
        return np.zeros(len(self.lams))


Families = Sequence[Family | PreciseFamily]


def _over_degrees(problem: Problem, degrees: Array) -> list[Family]:
    """A lower degree simply drops the last whitened polynomials."""
    top = int(degrees[-1])
    base = minimise(problem if top == problem.basis.degree else problem.truncated(top))
    return [Family(base, (np.arange(top + 1) <= degrees[:, None]).astype(float), base.q)]


def _over_lams(problem: Problem, lams: Array) -> Families:
    """Whiten at the largest λ. One SVD then makes both the data and the penalty diagonal."""
    base = minimise(replace(problem, lam=float(lams[-1])))
    if lams[0] > 0 and isinstance(base, Precise) and base.wild:
        return [PreciseFamily(problem, lams)]
    if len(lams) == 1:
        return [Family(base, np.ones((1, len(base.q))), base.q)]
    if lams[0] > 1e-20 * lams[-1]:
        U, singular, rotation = np.linalg.svd(problem.R @ base.V, full_matrices=False)
        data = singular**2
        gains = 1 / (data + (lams / lams[-1])[:, None] * np.maximum(1 - data, 0))
        if base.drift * gains.max() ** 0.5 < 1e-8:
            return [Family(base, gains, singular * (problem.z @ U), rotation)]
    split = len(lams) // 2  # too wide a range of λ for one factorisation
    return [*_over_lams(problem, lams[:split]), *_over_lams(problem, lams[split:])]


def _misses(families: Families, x: Array, y: Array) -> tuple[Array, Array] | Array:
    if len(families) == 1:
        return families[0].misses(x, y)
    return np.concatenate([family.misses(x, y) for family in families], axis=1)


def _errors(
    data: checks.Data,
    problem: Problem,
    values: Array,
    families: Families,
    refit: Callable[[Problem, Array], Families],
    defined: Array,
) -> tuple[Array, Array]:
    """The training and leave-one-out RMS for each value. The latter exists only where `defined`."""
    x, y = data.x, data.y
    free = refit is _over_degrees or not problem.penalize_intercept
    if free and len(x) <= 10**6 and problem.y_size > 1e3 * problem.y_spread > 0:
        # The errors do not depend on y's level, but dividing by 1 − h would magnify its rounding.
        y = y - np.float64(y[0])
        problem = pose(x, y, problem.basis.degree, 0, problem.penalize_intercept)
        families = refit(problem, values)
    train, loo = np.zeros(len(values)), np.zeros(len(values))
    least = 0.01 if len(x) >= MANY else 0  # an R that comes from sums may have only eight digits
    doubt = np.minimum(1e6 * np.concatenate([f.drift for f in families]) + least, 0.5)[:, None]
    for block in blocks(len(x), max(256, min(checks.BLOCK, 2**15 // len(values)))):
        errors, spare = _misses(families, x[block], y[block])
        train += np.vecdot(errors, errors)
        spare[~defined] = 1
        if spare.min() < doubt.max():
            # Where 1 − h has cancelled to rounding error, really leave the point out.
            doubtful = spare < doubt
            for j in np.flatnonzero(doubtful.any(axis=0)):
                i, rows = block.start + j, doubtful[:, j]
                settings = problem.basis.degree, 0, problem.penalize_intercept
                others = pose(np.delete(x, i), np.delete(y, i), *settings)
                missed = _misses(refit(others, values[rows]), x[i : i + 1], y[i : i + 1])[0]
                errors[rows, j], spare[rows, j] = missed[:, 0], 1
        errors /= spare
        loo += np.vecdot(errors, errors)
    loo[~defined] = np.inf
    return np.sqrt(train / len(x)), np.sqrt(loo / len(x))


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
    families, defined = _over_degrees(problem, unique), unique < _spare_levels(problem)
    train, loo = _errors(data, problem, unique, families, _over_degrees, defined)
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
        results.append(_errors(data, posed, part, _over_lams(posed, part), _over_lams, defined))
    train, loo = np.concatenate(results, axis=1)[:, order]
    return Sweep("lam", frozen(given), frozen(train), frozen(loo), problem)
