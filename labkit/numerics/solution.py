"""Solve a Problem in closed form, and say how far the noise in y may have moved the curve."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import exact
from .basis import Basis, across
from .floats import FEW, TOLERANCE, Array, blocks, crowded, lengths
from .inference import t_width
from .objective import Whitened
from .problem import Problem

MARGIN = 10  # rounding errors are estimated, not bounded, so they must be this far inside the limit
RSS_DIGITS = 10  # a small fit whose rss would have fewer is solved exactly
LEAST_SPARE = 1e-3  # with fewer degrees of freedom left, the residuals say nothing of the noise


@dataclass(frozen=True, eq=False)
class Solution:
    """A curve that is offered as an answer to `problem`, with the weights c in `basis`."""

    problem: Problem
    basis: Basis
    c: Array
    rss: float  # the sum of its squared residuals
    w: Array | None = None  # its raw weights, if they are known
    error: float = 0.0  # how far rounding may have moved its whitened weights from the minimiser's

    def __call__(self, x: Array) -> Array:
        return self.basis.evaluate(self.c, x)

    @property
    def whitened(self) -> Whitened:
        return self.problem.whitened

    def curve_errors(self, x: Array) -> Array:
        """The curve's standard error at each x, if σ is 1."""
        errors = np.empty(len(x))
        for block in blocks(len(x)):
            errors[block] = lengths(self.whitened.at(x[block]).T)
        return errors

    def weight_errors(self) -> Array | None:
        """Each raw weight's standard error, if σ is 1; None if it is biased, or beyond float64."""
        if self.problem.lam:
            return None
        with np.errstate(all="ignore"):
            errors = lengths(self.whitened.basis.to_raw() @ self.whitened.V)
        return errors if np.isfinite(errors).all() and errors.all() else None

    def r2(self) -> float | None:
        """The share of y's variance that the curve explains; None if y does not vary."""
        data = self.problem.data
        return 1 - self.rss / (data.total * data.y_spread**2) if data.y_spread else None

    def series(self) -> "np.polynomial.Chebyshev":
        """The same curve in Chebyshev polynomials, which hold it at any degree and on any x."""
        low, high = self.problem.data.domain
        if low == high:
            margin = abs(low) or 1
            low -= margin
            high += margin
        x = across(low, high, self.problem.degree)
        y = self(x)
        series = np.polynomial.Chebyshev.fit(x, y - y[0], self.problem.degree, (low, high))
        series.coef[0] += y[0]
        return series

    def spare(self) -> float:
        """The degrees of freedom left. Each weight uses up one point, or less if penalised."""
        return self.problem.data.n - float(np.sum(self.whitened.X**2))

    def scatter(self) -> float | None:
        """The estimate of σ from the residuals, if there are points to spare."""
        spare = self.spare()
        return math.sqrt(self.rss / spare) if spare > LEAST_SPARE else None

    def stated(self) -> float | None:
        """The σ that error bars state, which is 1 in their own units."""
        return 1.0 if self.problem.data.has_bars else None

    def noise(self) -> float | None:
        """The larger of those two: the Particle Data Group's rule."""
        known = [sigma for sigma in (self.scatter(), self.stated()) if sigma is not None]
        return max(known, default=None)

    def bars(self, x: Array) -> Array | float:
        """The error bar of a new measurement at each x: that of a point of average weight."""
        return math.sqrt(self.problem.data.n / self.problem.data.total)

    def half_widths(self, x: Array, level: float, bars: Array | float) -> Array:
        """Half of each interval, for measurements with these `bars`; or, at 0, for the curve."""
        width = t_width(level, math.inf) if self.stated() else 0
        scatter = self.scatter()
        if scatter is not None:
            width = max(width, t_width(level, round(self.spare(), 9)) * scatter)
        return width * np.hypot(self.curve_errors(x), bars)


def solve(problem: Problem, solver: Callable[[Array, Array, Array], Array]) -> Solution:
    """The minimiser, by `solver(X, y, lam)` where float64 will do and exactly where not."""
    if not problem.unique:
        return Solution(problem, *exact.solve(problem))
    data = problem.data
    level, target = problem.centred()
    with np.errstate(all="ignore"):  # an overflow fails the test of accuracy
        X, _, lam, basis, M = problem.system()
        u = solver(X, data.root * target, lam)
        c = M @ u
        c[0] += level
        gaps = X @ u / data.root - target
        meets_nodes = not problem.lam and len(gaps) == len(u)  # so any gaps are rounding
        rss = data.rss if meets_nodes else data.rss + float(gaps @ gaps)
        error = problem.whitened.drift * math.sqrt(target @ target + data.rss)
        N = basis.at(problem.grid).T
        doubt = error * lengths(N @ M).max()
        size = abs(N @ c).max()
    if data.points is None:  # a minimiser that is all but zero is measured against y
        size = max(size, TOLERANCE * data.y_size)
    interpolates = data.n == len(u)
    faint = data.n <= FEW and not problem.lam and rss < (error * 10**RSS_DIGITS) ** 2
    is_accurate = MARGIN * doubt <= TOLERANCE * size < math.inf
    if is_accurate and (interpolates or not faint):
        return Solution(problem, basis, c, rss, error=error)
    if data.points is None:
        raise crowded(data.nodes, problem.degree)
    return Solution(problem, *exact.solve(problem))
