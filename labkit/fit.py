"""What a solver returns."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import numerics
from .language import _
from .numerics import Array, Equation, Function, History, Solution, Status, checks, frozen


def _at(x: ArrayLike, f: Function) -> Any:
    """Apply a function of a flat array to x of any shape."""
    array = checks.numbers(x, "x")
    values = f(array.reshape(-1))
    return values.reshape(array.shape) if array.ndim else float(values[0])


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """A fitted polynomial. Call it to evaluate the curve.

    `status` is "converged" only if the curve is within 1e-6 of the minimiser, relative to its
    size. Otherwise `note` says why, and what to try.

    Examples
    --------
    >>> from labkit import ols
    >>> fit = ols([2, 3, 4, 5, 6], [13, 26, 45, 70, 101], degree=2)
    >>> fit.equation(), fit(10)
    ('y = 5 - 2*x + 3*x**2', 285.0)
    """

    method: str
    _curve: Solution  # where the solver ended
    _best: Solution | None  # the closed form, if that is the same curve; error bars come from it
    history: History | None = None
    status: Status = "converged"
    note: str = ""
    arrival: tuple[int, int] | None = None  # it converged at a step in this range
    outliers: Array = field(default_factory=lambda: np.empty(0, int))  # indexes of suspect points

    def __call__(self, x: ArrayLike) -> Any:
        """The curve at x: a float for a number, or an array of x's shape."""
        return _at(x, self._curve)

    @property
    def degree(self) -> int:
        return self._curve.problem.degree

    @property
    def lam(self) -> float:
        return self._curve.problem.lam

    @property
    def penalize_intercept(self) -> bool:
        return self._curve.problem.penalize_intercept

    @property
    def domain(self) -> tuple[float, float]:
        """The range of the training x. Outside it the curve is an extrapolation."""
        return self._curve.problem.data.domain

    @property
    def unique(self) -> bool:
        """False if λ = 0 and there are more terms than distinct x."""
        return self._curve.problem.unique

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def steps(self) -> int:
        return int(self.history.step[-1]) if self.history else 0

    @property
    def rms(self) -> float:
        """The root-mean-square error on the training points."""
        return math.sqrt(self._curve.rss / self._curve.problem.data.n)

    @property
    def r2(self) -> float | None:
        """R², the share of y's variance that the curve explains; None if y does not vary."""
        return self._curve.r2()

    @property
    def loss(self) -> float:
        """L(w), the quantity that was minimised."""
        if not self.lam:
            return self._curve.rss / 2
        sizes = abs(self.coef) if self.method == "lasso" else self.coef**2 / 2
        return self._curve.rss / 2 + float(self._curve.problem.penalty @ sizes)

    @cached_property
    def coef(self) -> Array:
        """The coefficients of 1, x, x², …, in your own x."""
        return numerics.coefficients(self._curve)

    @cached_property
    def residual_sd(self) -> float | None:
        """The noise σ, estimated from the residuals; None if the fit leaves none to go by."""
        return self._best.scatter() if self._best else None

    @cached_property
    def noise(self) -> float | None:
        """The σ behind every error below: `residual_sd` or, with error bars, at least 1."""
        return self._best.noise() if self._best and self.unique else None

    @cached_property
    def stderr(self) -> Array | None:
        """The coefficients' standard errors; None unless the fit is a unique least-squares one."""
        if self._best is None or self.noise is None:
            return None
        errors = self._best.weight_errors()
        return None if errors is None else frozen(self.noise * errors)

    def band(self, x: ArrayLike, noise: float | None = None) -> Array:
        """The curve's standard error at each x (with λ > 0, its posterior standard deviation).

        `noise` is σ, if you know it. New measurements scatter by √(band² + σ²).
        """
        sigma = self.noise if noise is None else checks.amount(noise, "noise")
        if self._best is None or not self.unique or sigma is None:
            raise ValueError(
                "a band needs a unique, converged ols or ridge fit with points to spare"
            )
        return sigma * _at(x, self._best.curve_errors)

    def interval(self, x: ArrayLike, level: float = 0.95, new: bool = False) -> tuple[Any, Any]:
        """The (low, high) that hold the true curve at x or, if `new`, a new measurement there."""
        if self._best is None or self.noise is None:
            raise ValueError("an interval needs a unique, converged fit with points to spare")
        best = self._best
        half = _at(x, lambda flat: best.half_widths(flat, level, best.bars(flat) if new else 0))
        return self(x) - half, self(x) + half

    def to_numpy(self) -> "np.polynomial.Chebyshev":
        """The same curve as a NumPy series, which can be differentiated, solved and saved."""
        return self._curve.series()

    @cached_property
    def formula(self) -> Equation:
        """The terms of `equation()`, which its `latex()` also typesets."""
        return numerics.describe(self._curve)

    def equation(self) -> str:
        """The curve in Python's notation, with enough digits to draw it again."""
        return self.formula.text()

    def __repr__(self) -> str:
        settings = f"degree={self.degree}"
        if self.lam:
            settings += f", lam={self.lam:g}"
        parts = [self._outcome()]
        if not self.unique:
            parts.append(_("not unique, as there are more terms than distinct x"))
        if self.note:
            parts.append(self.note)
        return f"Fit({self.method}, {settings}): " + _("; ").join(parts)

    def _outcome(self) -> str:
        if self.status == "diverged":
            return _("diverged at step {n:,}", n=self.steps) if self.history else _("diverged")
        error = _("training RMS {rms:.4g}", rms=self.rms)
        if not self.history:
            short = _("stopped short of the minimiser, {error}", error=error)
            return error if self.converged else short
        steps = _("1 step") if self.steps == 1 else _("{n:,} steps", n=self.steps)
        if self.converged:
            return _("converged after {steps}, {error}", steps=steps, error=error)
        return _("stopped after {steps}, {error}", steps=steps, error=error)

    def _repr_markdown_(self) -> str:
        if self.status == "diverged":
            return f"`{self!r}`"
        return f"{self.formula.latex()}\n\n`{self!r}`"
