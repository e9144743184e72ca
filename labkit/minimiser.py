"""The closed-form minimiser of a Problem, with an estimate of its own rounding error.

The Hessian is UᵀU for a triangular U. In the variables q = Uc the loss is a round bowl, and
c = Vq, w = Wq lead back. V also gives standard errors and leverages, and it carries rounding
errors to the curve exactly as it carries the noise in y.
"""

import math
from decimal import Decimal
from functools import cached_property

import numpy as np

from . import precise, reduction, refinement
from .checks import Array, blocks
from .problem import Problem

EPS = 2.0**-53  # the relative error of one rounding
TOLERANCE = 1e-6  # every curve is right to this fraction of its size, or refused


class Curve:
    """A polynomial that is offered as an answer to `problem`."""

    def __init__(self, problem: Problem, c: Array, w: Array | None = None) -> None:
        self.problem, self.c, self.w = problem, c, w

    def __call__(self, x: Array) -> Array:
        return self.problem.basis.evaluate(self.c, x)

    def raw(self) -> Array:
        """The coefficients of 1, x, x², …"""
        return self.problem.basis.to_raw() @ self.c if self.w is None else self.w

    @cached_property
    def rss(self) -> float:
        """The sum of squared residuals."""
        gaps = self.problem.R @ self.c - self.problem.z
        return self.problem.rss + float(gaps @ gaps)


class Minimiser(Curve):
    """The curve of least loss, in float64.

    `growth[j]` is the factor by which rounding errors grow in q[j], and `misfit` is √(2L).
    `raw` is recomputed in high precision if a coefficient may be off by more than `accuracy`.
    """

    accuracy = 1e-10

    def __init__(
        self, problem: Problem, V: Array, q: Array, growth: Array, misfit: float, W: Array | None
    ) -> None:
        super().__init__(problem, V @ q)
        self.V, self.q, self.growth, self.misfit = V, q, growth, misfit
        self.rounding = EPS * float(growth @ (abs(q) + misfit))  # the error in q
        if W is not None:
            self.W = W

    @cached_property
    def W(self) -> Array:
        with np.errstate(all="ignore"):
            return self.problem.basis.to_raw() @ self.V

    @cached_property
    def drift(self) -> float:
        """The error in `whiten`."""
        return EPS * float(self.growth.sum())

    @cached_property
    def rss(self) -> float:
        problem = self.problem
        if problem.lam:
            return super().rss
        if problem.points is not None and problem.distinct > problem.terms:
            faint = problem.rss < (1e10 * self.rounding) ** 2  # too near rounding for ten digits
            return Precise(problem).rss if faint else problem.rss
        return problem.rss

    def within(self, tolerance: float, floor: float = 0.0) -> bool:
        """Whether rounding leaves the curve right to this fraction of its size."""
        error = self.rounding * math.sqrt(np.vdot(self.V, self.V))
        return self.drift < tolerance and error <= tolerance * (math.sqrt(self.c @ self.c) + floor)

    def whiten(self, x: Array) -> Array:
        """The basis in which the weights are q. A column's squared length is its leverage."""
        return self.V.T @ self.problem.basis.at(x)

    def raw(self) -> Array:
        problem, w = self.problem, self.W @ self.q
        if problem.points is None and not problem.lam:  # there is nothing to refine it against
            return w
        error, allowed = self.rounding * lengths(self.W), self.accuracy * abs(w)
        if (error <= allowed).all():
            return w
        gain = refinement.GAIN + self.drift
        if not problem.lam and problem.distinct > problem.terms and (gain * error <= allowed).all():
            return refinement.raw(problem, self.c, refinement.correction(problem, self.c, self.V))
        return precise.solve(problem).w.astype(float)

    def truncated(self, degree: int) -> "Minimiser":
        """The unpenalised minimiser at a lower degree, from corners of the same matrices."""
        m, problem = degree + 1, self.problem.truncated(degree)
        V, W = self.V[:m, :m], self.W[:m, :m]
        lower = Minimiser(problem, V, self.q[:m], self.growth[:m], problem.rss**0.5, W)
        return lower if lower.within(TOLERANCE / 100) else minimise(problem)


class Precise(Minimiser):
    """The curve of least loss, from high-precision arithmetic."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.exact = problem, precise.solve(problem)
        self.q, self.c = self.exact.q.astype(float), self._chebyshev(self.exact.w)

    def _chebyshev(self, w: Array) -> Array:
        with precise.working(self.exact.digits):
            return self.problem.basis.from_raw(w, Decimal).astype(float)

    def _times_powers(self, weights: Array, x: Array) -> Array:
        with precise.working(self.exact.digits):
            return (weights @ precise.powers(x.astype(float), self.problem.terms)).astype(float)

    @cached_property
    def _whitener(self) -> Array:
        return self.exact.whitener()

    @cached_property
    def V(self) -> Array:  # type: ignore[override]
        return self._chebyshev(self._whitener)

    @cached_property
    def W(self) -> Array:
        return self._whitener.astype(float)

    @cached_property
    def growth(self) -> Array:  # type: ignore[override]
        return lengths(self.problem.R.T) @ abs(self.V)

    @cached_property
    def rounding(self) -> float:  # type: ignore[override]
        """The error that q inherits from R, if it was computed from R."""
        return EPS * float(self.growth @ (abs(self.q) + self.rss**0.5))

    @cached_property
    def rss(self) -> float:
        if self.problem.points is None:
            return super().rss
        x, y, counts, scatter = self.problem.points
        with precise.working(self.exact.digits):
            gaps = self.exact.w @ precise.powers(x, self.problem.terms) - precise.decimals(y)
        return scatter + float(counts @ gaps.astype(float) ** 2)

    def __call__(self, x: Array) -> Array:
        if abs(self.c).max() < 1e6 * self.problem.y_size or not np.isfinite(x).all():
            return super().__call__(x)
        # So wild a curve would lose, in float64, its modest values at the data.
        return np.concatenate([self._times_powers(self.exact.w, x[b]) for b in blocks(len(x) + 1)])

    def whiten(self, x: Array) -> Array:
        if self.drift < 1e-9 or self.problem.points is None:
            return super().whiten(x)
        return self._times_powers(self._whitener.T, x)

    def raw(self) -> Array:
        return self.exact.w.astype(float)

    def truncated(self, degree: int) -> Minimiser:
        return minimise(self.problem.truncated(degree))


def lengths(A: Array) -> Array:
    """The length of each row, even where squaring would overflow."""
    return np.hypot.reduce(A, axis=1)


def _in_floats(problem: Problem) -> Minimiser:
    """Factor the reduced problem by QR, with the penalty stacked on top as extra rows."""
    U, q, misfit, W = problem.R, problem.z, problem.rss, None
    if problem.lam:
        identity = np.eye(problem.terms)
        # The unknowns may be w or c. The penalty is simple in w, and the data are simple in c.
        reach = math.log10(max(1, *map(abs, problem.domain))) * problem.basis.degree
        in_raw = reach < 3
        to_cheb = problem.from_raw if in_raw else identity
        to_raw = identity if in_raw else problem.basis.to_raw()
        U, q, rest = reduction.triangle(np.column_stack(problem.stack(to_cheb, to_raw)))
        misfit += rest
    V = np.linalg.inv(U)
    growth = np.sqrt(np.vecdot(U.T, U.T)) @ abs(V)
    if problem.lam:
        V, W = to_cheb @ V, to_raw @ V
    return Minimiser(problem, V, q, growth, misfit**0.5, W)


def minimise(problem: Problem) -> Minimiser:
    """The curve of least loss (of least ‖w‖, if there are many), or a refusal."""
    if problem.unique:
        try:
            with np.errstate(all="ignore"):  # an overflow fails the test of accuracy
                quick = _in_floats(problem)
                if quick.within(TOLERANCE / 10):
                    return quick
        except np.linalg.LinAlgError:
            pass
    elif problem.distinct == 1:
        raise ValueError(
            f"every x is {problem.domain[0]:g}, which says nothing about a slope; "
            "use degree 0, or measure at other x"
        )
    slow = Precise(problem)
    if not np.isfinite(slow.c).all() or abs(slow.c).max() > 1e150:
        raise precise.crowded(problem)
    if problem.points is None and not slow.within(TOLERANCE, TOLERANCE * problem.y_size):
        raise precise.crowded(problem)
    return slow
