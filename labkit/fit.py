"""What a solver returns."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks, equation
from .checks import Array
from .curve import Curve
from .minimiser import Minimiser, lengths

Status = Literal["converged", "stopped", "diverged"]


class History(NamedTuple):
    """The loss L and the raw weights (a row each) at the recorded steps, from step 0."""

    step: Array
    loss: Array
    w: Array


def frozen(array: Array) -> Array:
    """Make an array read-only."""
    array.setflags(write=False)
    return array


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """A fitted polynomial. Call it to evaluate the curve.

    `status` is "converged" only if the curve is within 1e-6 of the minimiser, relative to its
    size. Otherwise `note` says why, and what to try.

    Examples
    --------
    >>> from labkit import ols
    >>> fit = ols([2, 3, 4, 5, 6], [13, 26, 45, 70, 101], degree=2)
    >>> fit.equation()
    'y = 5 - 2*x + 3*x**2'
    >>> round(fit(10), 9)
    285.0
    """

    method: str
    _curve: Curve
    _minimiser: Minimiser | None  # None if this fit is not, or did not reach, that minimiser
    steps: int = 0
    history: History | None = None
    status: Status = "converged"
    note: str = ""

    def __call__(self, x: ArrayLike) -> Any:
        """The curve at x: a float for a number, or an array of x's shape."""
        array = checks.numbers(x, "x")
        values = self._curve(array.reshape(-1))
        return values.reshape(array.shape) if array.ndim else float(values[0])

    @property
    def degree(self) -> int:
        return self._curve.problem.basis.degree

    @property
    def lam(self) -> float:
        return self._curve.problem.lam

    @property
    def penalize_intercept(self) -> bool:
        return self._curve.problem.penalize_intercept

    @property
    def domain(self) -> tuple[float, float]:
        """The range of the training x. Outside it the curve is an extrapolation."""
        return self._curve.problem.domain

    @property
    def unique(self) -> bool:
        """False if λ = 0 and there are more terms than distinct x."""
        return self._curve.problem.unique

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def rms(self) -> float:
        """The root-mean-square error on the training points."""
        return math.sqrt(self._curve.rss / self._curve.problem.n)

    @property
    def loss(self) -> float:
        """L(w), the quantity that was minimised."""
        problem = self._curve.problem
        if not self.lam:
            return self._curve.rss / 2
        sizes = abs(self.coef) if self.method == "lasso" else self.coef**2 / 2
        return self._curve.rss / 2 + float(problem.penalty @ sizes)

    @cached_property
    def coef(self) -> Array:
        """The coefficients of 1, x, x², …, in your own x."""
        w, problem = self._curve.raw(), self._curve.problem
        vanished = abs(w[-1]) < 1e-290 and problem.reach > 150 and problem.y_size and not self.lam
        if vanished or not all(map(math.isfinite, w.tolist())):
            raise ValueError(
                f"the coefficient of x^{self.degree} is beyond float64's range; the curve and "
                "its equation are still right, but to read coefficients, rescale x"
            )
        return frozen(w + 0.0)  # a copy, with no −0

    @cached_property
    def residual_sd(self) -> float | None:
        """The noise σ, estimated from the residuals; None if the fit leaves none to go by."""
        if self._minimiser is None:
            return None
        problem = self._minimiser.problem
        used: float = min(problem.terms, problem.distinct)
        if self.lam:  # a penalty spends fewer degrees of freedom than there are terms
            used = min(used, problem.total_leverage(self._minimiser.V))
        spare = problem.n - used
        return math.sqrt(self._minimiser.rss / spare) if spare > 1e-3 else None

    @cached_property
    def stderr(self) -> Array | None:
        """The coefficients' standard errors; None unless the fit is a unique least-squares one."""
        if self._minimiser is None or self.lam or not self.unique or self.residual_sd is None:
            return None
        errors = self.residual_sd * lengths(self._minimiser.W)
        underflowed = errors.any() and not errors.all()  # only a perfect fit has errors of zero
        return frozen(errors) if np.isfinite(errors).all() and not underflowed else None

    def band(self, x: ArrayLike, noise: float | None = None) -> Array:
        """The curve's standard error at each x (with λ > 0, its posterior standard deviation).

        `noise` is σ, if you know it. New measurements scatter by √(band² + σ²).
        """
        sigma = self.residual_sd if noise is None else checks.amount(noise, "noise")
        if self._minimiser is None or not self.unique or sigma is None:
            raise ValueError(
                "a band needs a unique, converged ols or ridge fit with points to spare"
            )
        array = checks.numbers(x, "x")
        flat, spread = array.reshape(-1), np.empty(array.size)
        for block in checks.blocks(array.size):
            spread[block] = np.linalg.norm(self._minimiser.whiten(flat[block]), axis=0)
        return sigma * spread.reshape(array.shape)

    def equation(self) -> str:
        """The curve in Python's notation, with enough digits to draw it again."""
        return equation.describe(self._curve).text()

    def __repr__(self) -> str:
        settings = f"degree={self.degree}" + (f", lam={self.lam:g}" if self.lam else "")
        state = f"training RMS {self.rms:.4g}"
        if self.status == "diverged":
            state = f"diverged at step {self.steps:,}"
        elif self.history is not None:
            state = f"{self.status} after {self.steps:,} step{'s' * (self.steps != 1)}, {state}"
        many = "not unique, as there are more terms than distinct x" * (not self.unique)
        parts = [f"Fit({self.method}, {settings}): {state}", many, self.note]
        return "; ".join(filter(None, parts))

    def _repr_markdown_(self) -> str:
        if self.status == "diverged":
            return f"`{self!r}`"
        return f"{equation.describe(self._curve).latex()}\n\n`{self!r}`"
