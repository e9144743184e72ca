"""The one problem that every solver solves, reduced to a size that does not depend on N."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks, reduction
from .basis import Basis
from .checks import Array, blocks

SMALL = 1000  # up to this many points, a copy is kept for the high-precision solver


class Points(NamedTuple):
    """A private copy of the data. Repeats of an x may be merged into their mean and a count."""

    x: Array
    y: Array
    counts: Array
    scatter: float  # the sum of squares that merging removed


@dataclass
class Problem:
    """Minimise ½‖Rc − z‖² + ½·rss + ½λ‖w‖², over a curve's Chebyshev (c) or raw (w) weights."""

    basis: Basis
    R: Array
    z: Array
    rss: float
    n: int
    domain: tuple[float, float]
    points: Points | None  # every point if there are few, or else `levels`
    levels: Points | None  # a point for each distinct x, unless there are more than terms
    lam: float = 0.0
    penalize_intercept: bool = True

    @property
    def terms(self) -> int:
        return self.basis.degree + 1

    @property
    def distinct(self) -> int:
        """How many distinct x there are, or at least that there are more than terms."""
        return len(self.levels.x) if self.levels else self.terms + 1

    @property
    def unique(self) -> bool:
        """Whether exactly one curve has the least loss."""
        return self.lam > 0 or self.distinct >= self.terms

    @property
    def reach(self) -> float:
        """How many digits the largest power of x has."""
        return math.log10(max(1, *map(abs, self.domain))) * self.basis.degree

    @property
    def y_size(self) -> float:
        """The RMS of y."""
        return math.sqrt((self.z.dot(self.z) + self.rss) / self.n)

    @property
    def y_spread(self) -> float:
        """The standard deviation of y."""
        return math.sqrt((self.z[1:].dot(self.z[1:]) + self.rss) / self.n)

    @cached_property
    def penalty(self) -> Array:
        """The λ that applies to each raw weight."""
        penalty = np.full(self.terms, self.lam)
        penalty[0] *= bool(self.penalize_intercept)
        return penalty

    @cached_property
    def from_raw(self) -> Array:
        """The matrix that turns w into c."""
        if self.reach > 60:
            raise ValueError(f"x^{self.basis.degree} is too large to iterate on; rescale x")
        return self.basis.from_raw(np.eye(self.terms))

    @cached_property
    def X(self) -> Array:
        """A small stand-in for the design matrix: it has the same XᵀX, and Xᵀz is the real Xᵀy."""
        return self.R @ self.from_raw

    def gradient(self, w: Array) -> Array:
        """∇L(w) = Xᵀ(Xw − y) + λw."""
        return self.X.T @ (self.X @ w - self.z) + self.penalty * w

    def stack(self, to_cheb: Array, to_raw: Array) -> tuple[Array, Array]:
        """A and b such that 2L = ‖Au − b‖² + rss, where c = to_cheb·u and w = to_raw·u."""
        if not self.lam:
            return self.R @ to_cheb, self.z
        A = np.concatenate([np.sqrt(self.penalty)[:, None] * to_raw, self.R @ to_cheb])
        return A, np.concatenate([np.zeros(self.terms), self.z])

    def total_leverage(self, V: Array) -> float:
        """The degrees of freedom that a fit spends, if its curve is VVᵀRᵀz."""
        return float(np.sum((self.R @ V) ** 2))

    def truncated(self, degree: int) -> "Problem":
        """The same problem at a lower degree. R is triangular, so that is its top left corner."""
        m, rest = degree + 1, self.z[degree + 1 :]
        basis = Basis(self.basis.mid, self.basis.scale, degree)
        R, z, rss = self.R[:m, :m], self.z[:m], self.rss + float(rest.dot(rest))
        about = self.n, self.domain, self.points, self.levels, self.lam, self.penalize_intercept
        return Problem(basis, R, z, rss, *about)


def pose(
    x: ArrayLike, y: ArrayLike, degree: int, lam: float = 0, penalize_intercept: bool = True
) -> Problem:
    """Check the input and reduce it."""
    return reduce(checks.points(x, y), degree, lam, penalize_intercept)


def reduce(
    data: checks.Data, degree: int, lam: float = 0, penalize_intercept: bool = True
) -> Problem:
    """Reduce points that are already checked."""
    degree, lam = checks.degree(degree), checks.amount(lam, "lam")
    xs, ys, low, high = data
    basis, n = Basis.over(low, high, degree), len(xs)
    points = (
        Points(np.array(xs, float), np.array(ys, float), np.ones(n), 0.0) if n <= SMALL else None
    )
    distinct = _distinct(xs, degree + 1)
    levels = points if distinct else None
    if distinct and len(distinct) < n:
        levels = _merged(xs, ys, distinct)
        R, z, rss = reduction.by_qr(levels.x, levels.y, basis, levels.counts)
        rss += levels.scatter
    else:
        R, z, rss = (reduction.by_qr if n < reduction.MANY else reduction.by_sums)(xs, ys, basis)
    return Problem(
        basis, R, z, rss, n, (low, high), points or levels, levels, lam, penalize_intercept
    )


def _distinct(x: Array, most: int) -> list[float] | None:
    """The distinct values of x, or None as soon as there are more than `most`."""
    seen = set(x[:: 1 + len(x) // (4 * most)].tolist())  # a sample nearly always settles it
    for block in blocks(len(x)):
        if len(seen) > most:
            return None
        seen.update((x[block] if len(x) < 100 else np.unique(x[block])).tolist())
    return sorted(seen) if len(seen) <= most else None


def _merged(x: Array, y: Array, levels: list[float]) -> Points:
    """Merge the points that share an x. Their mean, weighted by their count, gives the same fit."""
    at = np.array(levels, float)
    counts, means, scatter = np.zeros(len(at)), np.zeros(len(at)), 0.0
    for block in blocks(len(x)):
        group = np.searchsorted(at, x[block])
        counts += np.bincount(group, minlength=len(at))
        means += np.bincount(group, y[block].astype(float), len(at))
    means /= counts
    for block in blocks(len(x)):
        gaps = y[block] - means[np.searchsorted(at, x[block])]
        scatter += float(gaps @ gaps)
    return Points(at, means, counts, scatter)
