"""A polynomial that is offered as an answer to a Problem."""

from decimal import Decimal
from functools import cached_property

import numpy as np

from . import precise
from .checks import Array, blocks
from .problem import Problem


class Curve:
    """A curve with Chebyshev weights c, and raw weights w once they are known."""

    def __init__(self, problem: Problem, c: Array, w: Array | None = None) -> None:
        self.problem, self.c, self.w = problem, c, w

    def __call__(self, x: Array) -> Array:
        return self.problem.basis.evaluate(self.c, x)

    def raw(self) -> Array:
        """The coefficients of 1, x, x², … They may overflow, if x is tiny."""
        if self.w is None:
            with np.errstate(all="ignore"):
                self.w = self._raw()
        return self.w

    def _raw(self) -> Array:
        return self.problem.basis.to_raw().dot(self.c)

    @cached_property
    def rss(self) -> float:
        """The sum of squared residuals."""
        gaps = self.problem.R @ self.c - self.problem.z
        return self.problem.rss + float(gaps @ gaps)


class PreciseCurve(Curve):
    """A curve whose raw weights are known as Decimals.

    It may swing so far between its points that float64 would lose its modest values at them.
    """

    def __init__(self, problem: Problem, weights: Array, digits: int) -> None:
        self.problem, self.weights, self.digits = problem, weights, digits
        self.c, self.w = self._chebyshev(weights), weights.astype(float)

    def _chebyshev(self, weights: Array) -> Array:
        with precise.working(self.digits):
            return self.problem.basis.from_raw(weights, Decimal).astype(float)

    def _times_powers(self, weights: Array, x: Array) -> Array:
        with precise.working(self.digits):
            return (weights @ precise.powers(x.astype(float), self.problem.terms)).astype(float)

    def __call__(self, x: Array) -> Array:
        if abs(self.c).max() <= 1e6 * self.problem.y_size:
            return super().__call__(x)
        x = np.where(np.isfinite(x), x, np.nan)
        return np.concatenate([self._times_powers(self.weights, x[b]) for b in blocks(len(x) + 1)])

    @cached_property
    def rss(self) -> float:
        if self.problem.points is None:
            return super().rss
        x, y, counts, scatter = self.problem.points
        with precise.working(self.digits):
            gaps = self.weights @ precise.powers(x, self.problem.terms) - precise.decimals(y)
        return scatter + float(counts @ gaps.astype(float) ** 2)
