"""What is to be minimised, as plain values."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .basis import Basis, across
from .floats import EPS, Array


@dataclass(frozen=True, eq=False)
class Reduced:
    """The data, as seen from a few of its x, the nodes: one for each term, if there are enough.

    A curve whose values at the nodes are `level` + v has the sum of squares ‖Bv − z‖² + rss.
    """

    basis: Basis
    nodes: Array
    B: Array
    z: Array
    rss: float
    level: float  # one of the y, taken off them all so that an offset costs no digits
    y: Array  # z, with the level put back
    y_size: float  # the RMS of y
    rounding: float  # the relative error of B and z
    n: int
    total: float  # the sum of 1/σ², which is n unless there are error bars
    domain: tuple[float, float]
    has_bars: bool
    points: Array | None  # a private copy of x, y and any σ, unless there are too many

    @property
    def reach(self) -> float:
        """The largest size of x, or 1 if that is more: what each power of x may grow by."""
        return max(1, *map(abs, self.domain))

    @property
    def root(self) -> float:
        """The factor that makes the loss per row of B the real loss per point."""
        return math.sqrt(len(self.z) / self.n)

    @property
    def y_rounding(self) -> float:
        """An RMS error below this may be nothing but rounding."""
        return EPS * (10 * self.y_size + 10_000 * self.y_spread) * math.sqrt(self.total / self.n)

    @property
    def y_spread(self) -> float:
        """The standard deviation of y. Only the first row of B sees a constant."""
        return math.sqrt((self.z[1:] @ self.z[1:] + self.rss) / self.total)


@dataclass(frozen=True, eq=False)
class Objective:
    """Minimise ½‖Xw − y‖² + ½λ‖w‖², where X holds the powers of x up to `degree`."""

    data: Reduced
    degree: int
    lam: float
    penalize_intercept: bool

    @property
    def terms(self) -> int:
        return self.degree + 1

    @property
    def grid(self) -> Array:
        """The x at which curves are compared."""
        return across(*self.data.domain, self.degree)

    @property
    def unique(self) -> bool:
        """Whether exactly one curve has the least loss."""
        return self.lam > 0 or len(self.data.nodes) > self.degree

    @property
    def penalty(self) -> Array:
        """The λ that applies to each raw weight."""
        intercept = self.lam if self.penalize_intercept else 0.0
        return np.array([intercept] + [self.lam] * self.degree)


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
