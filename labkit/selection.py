"""Compare degrees, or values of λ, by exact leave-one-out error.

Leaving point i out turns its residual e into e / (1 − h), where h is its leverage. So no fit is
repeated, and one factorisation serves every degree or every λ.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array, blocks
from .closed_form import solved
from .fit import Fit, frozen
from .minimiser import Minimiser, minimise
from .problem import Problem, pose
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
    _solve: Callable[[float], Minimiser]
    _tie: float  # errors closer than this differ only by rounding

    @cached_property
    def fits(self) -> tuple[Fit, ...]:
        return tuple(solved(self._solve(value), 1e-10) for value in self.values.tolist())

    @cached_property
    def best(self) -> Fit:
        """The fit of least leave-one-out error; in a tie, the simplest."""
        if not np.isfinite(least := self.loo_rms.min()):
            raise ValueError("no fit stays unique when a point is left out; add points, or lam")
        tied = self.values[self.loo_rms <= least + self._tie].tolist()
        return solved(self._solve(min(tied) if self.over == "degree" else max(tied)), 1e-10)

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

    def at(self, x: Array) -> tuple[Array, Array]:
        """The predictions and the leverages, with a row for each fit."""
        phi = self.base.whiten(x) if self.rotation is None else self.rotation @ self.base.whiten(x)
        return (self.gains * self.q) @ phi, self.gains @ (phi * phi)

    @property
    def drift(self) -> Array:
        """The rounding error in each fit's leverages."""
        return min(self.base.drift, 1e-8) * np.sqrt(self.gains.max(axis=1))


def _over_degrees(problem: Problem, degrees: Array) -> list[Family]:
    """A lower degree simply drops the last whitened polynomials."""
    top = int(degrees[-1])
    base = minimise(problem if top == problem.basis.degree else problem.truncated(top))
    return [Family(base, (np.arange(top + 1) <= degrees[:, None]).astype(float), base.q)]


def _over_lams(problem: Problem, lams: Array) -> list[Family]:
    """Whiten at the largest λ. One SVD then makes both the data and the penalty diagonal."""
    base = minimise(replace(problem, lam=float(lams[-1])))
    if len(lams) == 1:
        return [Family(base, np.ones((1, len(base.q))), base.q)]
    if lams[0] > 0:
        U, singular, rotation = np.linalg.svd(problem.R @ base.V, full_matrices=False)
        data = singular**2
        gains = 1 / (data + (lams / lams[-1])[:, None] * np.maximum(1 - data, 0))
        if base.drift * gains.max() ** 0.5 < 1e-8:
            return [Family(base, gains, singular * (problem.z @ U), rotation)]
    split = len(lams) // 2 if lams[0] > 0 else 1  # too wide a range of λ for one factorisation
    return _over_lams(problem, lams[:split]) + _over_lams(problem, lams[split:])


def _evaluate(families: list[Family], x: Array) -> tuple[Array, Array]:
    if len(families) == 1:
        return families[0].at(x)
    predictions, leverages = zip(*(family.at(x) for family in families))
    return np.concatenate(predictions), np.concatenate(leverages)


def _errors(
    data: checks.Data,
    problem: Problem,
    values: Array,
    families: list[Family],
    refit: Callable[[Problem, Array], list[Family]],
    defined: Array,
) -> tuple[Array, Array]:
    """The training and leave-one-out RMS for each value. The latter exists only where `defined`."""
    x, y = data.x, data.y
    train, loo = np.zeros(len(values)), np.zeros(len(values))
    doubt = np.minimum(1e6 * np.concatenate([family.drift for family in families]), 0.5)
    if len(x) >= MANY:  # R then comes from sums, and may have only eight digits
        doubt = np.maximum(doubt, 0.01)
    for block in blocks(len(x), max(256, min(checks.BLOCK, 2**15 // len(values)))):
        errors, spare = _evaluate(families, x[block])
        errors -= y[block]
        np.subtract(1, spare, spare)
        train += np.vecdot(errors, errors)
        spare[~defined] = 1
        if (spare.min(axis=1) < doubt).any():
            # 1 − h has cancelled to rounding error at a few points, so really leave those out.
            doubtful = spare < doubt[:, None]
            for j in np.flatnonzero(doubtful.any(axis=0)):
                i, rows = block.start + j, doubtful[:, j]
                settings = problem.basis.degree, 0, problem.penalize_intercept
                others = pose(np.delete(x, i), np.delete(y, i), *settings)
                predicted = _evaluate(refit(others, values[rows]), x[i : i + 1])[0]
                errors[rows, j], spare[rows, j] = predicted[:, 0] - y[i], 1
        errors /= spare
        loo += np.vecdot(errors, errors)
    return np.sqrt(train / len(x)), np.where(defined, np.sqrt(loo / len(x)), np.inf)


def _spare_levels(problem: Problem) -> int:
    """How many distinct x remain, whichever point is left out."""
    if problem.distinct > problem.terms:
        return problem.terms
    assert problem.points is not None
    return problem.distinct - int(problem.points.counts.min() == 1)


def _truncated(base: Minimiser, problem: Problem, degree: float) -> Minimiser:
    if degree < base.problem.terms:
        return base.truncated(int(degree))
    return minimise(problem.truncated(int(degree)))


def _penalised(problem: Problem, lam: float) -> Minimiser:
    return minimise(replace(problem, lam=lam))


def degree_sweep(x: ArrayLike, y: ArrayLike, max_degree: int) -> Sweep:
    """Fit every degree from 0 to `max_degree` by least squares.

    Examples
    --------
    >>> degree_sweep([0, 1, 2, 3, 4, 5], [1, 2, 5, 10, 17, 26], max_degree=4).best.degree
    2
    """
    problem = pose(x, y, max_degree)
    if problem.distinct == 1:
        minimise(problem)  # refuses, unless the degree is 0
    degrees = np.arange(problem.terms)
    unique = degrees[: problem.distinct]
    families, defined = _over_degrees(problem, unique), unique < _spare_levels(problem)
    train, loo = _errors(checks.points(x, y), problem, unique, families, _over_degrees, defined)
    if len(unique) < len(degrees):  # more terms cannot fit the points any better
        train = train[np.minimum(degrees, unique[-1])]
        loo = np.concatenate([loo, np.full(len(degrees) - len(unique), np.inf)])
    solve = partial(_truncated, families[0].base, problem)
    tie = 1e-12 * problem.y_size
    return Sweep("degree", frozen(degrees), frozen(train), frozen(loo), solve, tie)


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
    problem = pose(x, y, degree, 0, penalize_intercept)
    given = np.array(given, float)
    values, order = np.unique(given, return_inverse=True)
    defined = np.where(values > 0, problem.n > 1, _spare_levels(problem) >= problem.terms)
    families = _over_lams(problem, values)
    train, loo = _errors(checks.points(x, y), problem, values, families, _over_lams, defined)
    solve, tie = partial(_penalised, problem), 1e-12 * problem.y_size
    return Sweep("lam", frozen(given), frozen(train[order]), frozen(loo[order]), solve, tie)
