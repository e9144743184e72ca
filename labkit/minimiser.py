"""The closed-form minimiser of a Problem, with an estimate of its own rounding error.

The Hessian is UᵀU for a triangular U. In the variables q = Uc the loss is a round bowl, and
c = Vq, w = Wq lead back. V also gives standard errors and leverages, and it carries rounding
errors to the curve exactly as it carries the noise in y.
"""

import math
from functools import cached_property

import numpy as np

from . import precise, reduction, refinement
from .checks import Array
from .curve import Curve, PreciseCurve
from .problem import Problem

EPS = 2.0**-53  # the relative error of one rounding
TOLERANCE = 1e-6  # every curve is right to this fraction of its size, or refused


class Minimiser(Curve):
    """The curve of least loss, in float64."""

    accuracy = 1e-10  # raw coefficients that may be further off than this are refined
    shrinkage = 0.0  # what the penalty adds to 2L

    def __init__(self, problem: Problem, V: Array, q: Array) -> None:
        self.problem, self.V, self.q, self.c, self.w = problem, V, q, V.dot(q), None

    @cached_property
    def W(self) -> Array:
        with np.errstate(all="ignore"):
            return self.problem.basis.to_raw().dot(self.V)

    @cached_property
    def growth(self) -> Array:
        """The factor by which rounding errors in R grow, in each entry of q."""
        return math.sqrt(self.problem.n) * np.add.reduce(abs(self.V))

    @property
    def drift(self) -> float:
        """The rounding error in `whiten`."""
        return EPS * float(np.add.reduce(self.growth))

    @property
    def rounding(self) -> float:
        """The error that rounding in R leaves in q. The residuals' size is about √(2L)."""
        residuals = math.sqrt(self.problem.rss + self.shrinkage)
        return EPS * float(self.growth.dot(abs(self.q) + residuals))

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
        problem, spread = self.problem, math.sqrt(np.vdot(self.V, self.V))
        allowed = tolerance * (math.sqrt(self.c.dot(self.c)) + floor)
        if not problem.lam:  # a crude bound nearly always settles it, and much sooner
            worst = 2 * EPS * len(self.q) * problem.n * spread**2
            if worst < tolerance and worst * problem.y_size <= allowed:
                return True
        return self.drift < tolerance and self.rounding * spread <= allowed

    def whiten(self, x: Array) -> Array:
        """The basis in which the weights are q. A column's squared length is its leverage."""
        return self.V.T.dot(self.problem.basis.at(x))

    def _raw(self) -> Array:
        problem = self.problem
        if problem.points is None and not problem.lam:  # there is nothing to refine it against
            return super()._raw()
        w = self.W.dot(self.q)
        error, allowed = self.rounding * lengths(self.W), self.accuracy * abs(w)
        if (error <= allowed).all():
            return w
        gain = refinement.GAIN + self.drift
        plain = not problem.lam and problem.points and len(problem.points.x) == problem.n
        if plain and (gain * error <= allowed).all():
            return refinement.raw(problem, self.c, refinement.correction(problem, self.c, self.V))
        return precise.solve(problem).w.astype(float)

    def nested(self) -> list["Minimiser"]:
        """The unpenalised minimiser at each degree up to this one, from corners of V and q."""
        lower = [
            Minimiser(self.problem.truncated(m - 1), self.V[:m, :m], self.q[:m])
            for m in range(1, len(self.q) + 1)
        ]
        # Column d of a running sum belongs to degree d, so judge all the degrees at once.
        misfits = np.sqrt([each.problem.rss for each in lower])
        rounding = EPS * ((self.growth * abs(self.q)).cumsum() + self.growth.cumsum() * misfits)
        with np.errstate(all="ignore"):
            both = np.array([self.V, self.W])
            values = (both * self.q).cumsum(axis=2)
            errors = rounding * np.hypot.accumulate(both, axis=2)
            curves = (errors[0].sum(axis=0) <= TOLERANCE / 10 * abs(values[0]).max(axis=0)).tolist()
            weights = (errors[1] <= self.accuracy * abs(values[1])).all(axis=0).tolist()
        for d, each in enumerate(lower):
            if not curves[d]:
                lower[d] = minimise(each.problem)
            elif weights[d]:
                each.w = values[1, : d + 1, d]
        return lower


class Precise(PreciseCurve, Minimiser):
    """The curve of least loss, from high-precision arithmetic."""

    def __init__(self, problem: Problem) -> None:
        self.exact = precise.solve(problem)
        super().__init__(problem, self.exact.w, self.exact.digits)
        self.q = self.exact.q.astype(float)
        self.shrinkage = max(0.0, problem.z @ problem.z - self.q @ self.q)

    @cached_property
    def _whitener(self) -> Array:
        return self.exact.whitener()

    @cached_property
    def V(self) -> Array:  # type: ignore[override]
        return self._chebyshev(self._whitener)

    @cached_property
    def W(self) -> Array:
        return self._whitener.astype(float)

    @property
    def wild(self) -> bool:
        """Whether V is too large to use in float64, and the points can stand in for it."""
        return self.problem.points is not None and self.drift > 1e-9

    def whiten(self, x: Array) -> Array:
        return self._times_powers(self._whitener.T, x) if self.wild else super().whiten(x)

    def nested(self) -> list[Minimiser]:
        return [minimise(self.problem.truncated(degree)) for degree in range(len(self.q))]


def lengths(A: Array) -> Array:
    """The length of each row, even where squaring would overflow."""
    return np.hypot.reduce(A, axis=1)


def _penalised(problem: Problem) -> Minimiser:
    """Stack the penalty on the reduced problem as extra rows, and reduce again."""
    # The unknowns may be w or c. The penalty is simple in w, which will do if x^degree is modest.
    identity = np.eye(problem.terms)
    in_raw = problem.reach < 3
    to_cheb = problem.from_raw if in_raw else identity
    to_raw = identity if in_raw else problem.basis.to_raw()
    U, q, rest = reduction.triangle(np.column_stack(problem.stack(to_cheb, to_raw)))
    inverse = np.linalg.inv(U)
    best = Minimiser(problem, to_cheb.dot(inverse), q)
    best.W, best.growth = to_raw.dot(inverse), np.sqrt(np.vecdot(U.T, U.T)).dot(abs(inverse))
    best.shrinkage = rest
    return best


def minimise(problem: Problem) -> Minimiser:
    """The curve of least loss (of least ‖w‖, if there are many), or a refusal."""
    if problem.unique:
        try:
            with np.errstate(all="ignore"):  # an overflow fails the test of accuracy
                if problem.lam:
                    quick = _penalised(problem)
                else:
                    quick = Minimiser(problem, np.linalg.inv(problem.R), problem.z)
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
    if not abs(slow.c).max() < 1e150:
        raise precise.crowded(problem)
    if problem.points is None and not slow.within(TOLERANCE, TOLERANCE * problem.y_size):
        raise precise.crowded(problem)
    return slow
