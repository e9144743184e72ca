"""The frozen values that solving a Problem gives."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .basis import Basis, across, lengths
from .checks import Array, blocks
from .inference import t_width

if TYPE_CHECKING:
    from .problem import Problem


class Whitened(NamedTuple):
    """Polynomials φ, a column of V each in `basis`, such that the fit is Σ_i φ(x)·φ(x_i)·y_i.

    They carry the noise in y, and rounding errors too, to the curve and its coefficients.
    """

    basis: Basis
    V: Array
    X: Array  # the small design matrix in these polynomials
    drift: float  # their relative rounding error

    def at(self, x: Array) -> Array:
        """A row for each polynomial, and a column for each x."""
        return self.V.T @ self.basis.at(x)


@dataclass(frozen=True, eq=False)
class Solution:
    """A curve that is offered as an answer to `problem`, with the weights c in `basis`."""

    problem: "Problem"
    basis: Basis
    c: Array
    rss: float  # the sum of its squared residuals
    w: Array | None = None  # its raw weights, if they are known
    error: float = 0.0  # how far rounding may have moved its whitened weights from the minimiser's
    smoothing: Whitened | None = None  # for a fit that has a penalty of its own, in place of λ
    widening: float = 1.0  # of its intervals, for the doubt about which penalty is right
    least_noise: float = 0.0  # that y is known to have, whatever the residuals say

    def __call__(self, x: Array) -> Array:
        return self.basis.evaluate(self.c, x)

    @property
    def whitened(self) -> Whitened:
        return self.smoothing or self.problem.whitened

    def curve_errors(self, x: Array) -> Array:
        """The curve's standard error at each x, if σ is 1."""
        errors = np.empty(len(x))
        for block in blocks(len(x)):
            errors[block] = lengths(self.whitened.at(x[block]).T)
        return errors

    def weight_errors(self) -> Array | None:
        """Each raw weight's standard error, if σ is 1; None if float64 cannot hold them."""
        with np.errstate(all="ignore"):
            errors = lengths(self.whitened.basis.to_raw() @ self.whitened.V)
        return errors if np.isfinite(errors).all() and errors.all() else None

    def r2(self) -> float | None:
        """The share of y's variance that the curve explains; None if y does not vary."""
        data = self.problem.data
        return 1 - self.rss / (data.total * data.y_spread**2) if data.y_spread else None

    def half_widths(self, x: Array, level: float, new: bool) -> Array:
        """Half of each interval, by Student's t. A new point has the data's typical error bar."""
        data = self.problem.data
        errors = self.widening * self.curve_errors(x)
        errors = np.hypot(errors, np.sqrt(data.n / data.total)) if new else errors
        return t_width(level, round(self.spare(), 9)) * self.noise() * errors

    def series(self) -> "np.polynomial.Chebyshev":
        """The same curve in Chebyshev polynomials, which hold it at any degree and on any x."""
        (low, high), degree = self.problem.data.domain, self.problem.degree
        if low == high:
            low, high = low - (abs(low) or 1), high + (abs(low) or 1)
        x = across(low, high, degree)
        T, y = (
            np.polynomial.chebyshev.chebvander((x - (low + high) / 2) * 2 / (high - low), degree),
            self(x),
        )
        c = np.linalg.lstsq(T, y - y[0])[0]
        c[0] += y[0]
        return np.polynomial.Chebyshev(c, (low, high))

    def spare(self) -> float:
        """The degrees of freedom left. Each weight uses up one point, or less if penalised."""
        return self.problem.data.n - float(np.sum(self.whitened.X**2))

    def noise(self) -> float:
        """The estimate of σ. It needs points to spare."""
        return max(math.sqrt(self.rss / self.spare()), self.least_noise)
