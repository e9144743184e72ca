"""Exact leave-one-out errors, for many fits at once.

Leaving point i out turns its residual e into e / (1 − h), where h is its leverage. So no fit is
repeated, and one factorisation serves every degree or every λ.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from . import checks, precise
from .checks import Array, blocks
from .minimiser import Minimiser, Precise, minimise
from .problem import Problem, pose
from .reduction import MANY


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


def over_degrees(problem: Problem, degrees: Array) -> list[Family]:
    """A lower degree simply drops the last whitened polynomials."""
    top = int(degrees[-1])
    base = minimise(problem if top == problem.basis.degree else problem.truncated(top))
    return [Family(base, (np.arange(top + 1) <= degrees[:, None]).astype(float), base.q)]


def over_lams(problem: Problem, lams: Array) -> Families:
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
    return [*over_lams(problem, lams[:split]), *over_lams(problem, lams[split:])]


def _misses(families: Families, x: Array, y: Array) -> tuple[Array, Array] | Array:
    if len(families) == 1:
        return families[0].misses(x, y)
    return np.concatenate([family.misses(x, y) for family in families], axis=1)


def rms_errors(
    data: checks.Data,
    problem: Problem,
    values: Array,
    families: Families,
    refit: Callable[[Problem, Array], Families],
    defined: Array,
) -> tuple[Array, Array]:
    """The training and leave-one-out RMS for each value. The latter exists only where `defined`."""
    x, y = data.x, data.y
    free = not problem.penalize_intercept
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
