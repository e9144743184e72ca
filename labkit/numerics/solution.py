"""The frozen values that solving a Problem gives."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .basis import Basis, lengths
from .checks import Array, blocks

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

    def points_used(self) -> float:
        """The degrees of freedom that the fit spends: the sum of its leverages."""
        return float(np.sum(self.whitened.X**2))
