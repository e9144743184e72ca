"""Compare degrees, or values of λ, by exact leave-one-out error.

Leaving point i out turns its residual e into e / (1 − h), where h is its leverage. So no fit is
repeated, and one factorisation serves every degree or every λ.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array, blocks
from .closed_form import solved
from .fit import Fit, frozen
from .minimiser import Minimiser, minimise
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
        tied = self.values[self.loo_rms <= least + 1e-12 * self._problem.y_size].tolist()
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
    x: Array,
    y: Array,
    problem: Problem,
    values: Array,
    families: list[Family],
    refit: Callable[[Problem, Array], list[Family]],
    defined: Array,
) -> tuple[Array, Array]:
    """The training and leave-one-out RMS for each value. The latter exists only where `defined`."""
    train, loo = np.zeros(len(values)), np.zeros(len(values))
    least = 0.01 if len(x) >= MANY else 0  # an R that comes from sums may have only eight digits
    doubt = np.minimum(1e6 * np.concatenate([f.drift for f in families]) + least, 0.5)[:, None]
    for block in blocks(len(x), max(256, min(checks.BLOCK, 2**15 // len(values)))):
        errors, spare = _evaluate(families, x[block])
        errors -= y[block]
        train += np.vecdot(errors, errors)
        np.subtract(1, spare, spare)
        spare[~defined] = 1
        if spare.min() < doubt.max():
            # Where 1 − h has cancelled to rounding error, really leave the point out.
            doubtful = spare < doubt
            for j in np.flatnonzero(doubtful.any(axis=0)):
                i, rows = block.start + j, doubtful[:, j]
                settings = problem.basis.degree, 0, problem.penalize_intercept
                others = pose(np.delete(x, i), np.delete(y, i), *settings)
                predicted = _evaluate(refit(others, values[rows]), x[i : i + 1])[0]
                errors[rows, j], spare[rows, j] = predicted[:, 0] - y[i], 1
        errors /= spare
        loo += np.vecdot(errors, errors)
    loo[~defined] = np.inf
    return np.sqrt(train / len(x)), np.sqrt(loo / len(x))


def _spare_levels(problem: Problem) -> int:
    """How many distinct x remain, whichever point is left out."""
    if problem.distinct > problem.terms:
        return problem.terms
    assert problem.points is not None
    return problem.distinct - int(problem.points.counts.min() == 1)


def leave_one_out(fit: Fit, x: ArrayLike, y: ArrayLike) -> float:
    """The leave-one-out RMS of a closed-form fit to x and y, with its complexity held fixed."""
    if fit.method != "auto_fit":
        held = fit._curve.problem.penalize_intercept
        return float(ridge_path(x, y, fit.degree, [fit.lam], penalize_intercept=held).loo_rms[0])
    x, y, _, _ = checks.points(x, y)  # its penalty has no λ to refit with, so trust its leverages
    spare = 1 - fit.band(x, noise=1) ** 2
    return float(np.sqrt(np.mean(((fit(x) - y) / spare) ** 2))) if spare.min() > 1e-9 else np.inf


def degree_sweep(x: ArrayLike, y: ArrayLike, max_degree: int) -> Sweep:
    """Fit every degree from 0 to `max_degree` by least squares.

    Examples
    --------
    >>> degree_sweep([0, 1, 2, 3, 4, 5], [1, 2, 5, 10, 17, 26], max_degree=4).best.degree
    2
    """
    x, y, _, _ = data = checks.points(x, y)
    problem = reduce(data, max_degree)
    if problem.distinct == 1:
        minimise(problem)  # refuses, unless the degree is 0
    degrees = np.arange(problem.terms)
    unique = degrees[: problem.distinct]
    families, defined = _over_degrees(problem, unique), unique < _spare_levels(problem)
    train, loo = _errors(x, y, problem, unique, families, _over_degrees, defined)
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
    x, y, _, _ = data = checks.points(x, y)
    problem = reduce(data, degree, 0, penalize_intercept)
    given = np.array(given, float)
    values, order = np.unique(given, return_inverse=True)
    defined = np.where(values > 0, problem.n > 1, _spare_levels(problem) >= problem.terms)
    families = _over_lams(problem, values)
    train, loo = _errors(x, y, problem, values, families, _over_lams, defined)
    return Sweep("lam", frozen(given), frozen(train[order]), frozen(loo[order]), problem)
