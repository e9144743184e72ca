"""The one problem that every solver solves, at a size that does not depend on N."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks, exact, reduction
from .basis import Basis, across, lengths, spread_over, spread_with_penalty
from .checks import EPS, FEW, MAX_DEGREE, MOST_KEPT, TOLERANCE, Array
from .solution import Solution, Whitened

MARGIN = 10  # rounding errors are estimated, not bounded, so they must be this far inside the limit
MOST_DRIFT = 1e-10  # whitening with more rounding error than this is done exactly
RSS_DIGITS = 10  # a small fit whose rss would have fewer is solved exactly
MOST_RAW_DIGITS = 60  # the largest power of x that an iteration can square, twice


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
    points: Array | None  # a private copy of x, y and any σ, unless there are too many

    @property
    def y_rounding(self) -> float:
        """An RMS error below this may be nothing but rounding."""
        return EPS * (10 * self.y_size + 10_000 * self.y_spread) * math.sqrt(self.total / self.n)

    @property
    def y_spread(self) -> float:
        """The standard deviation of y. Only the first row of B sees a constant."""
        return math.sqrt((self.z[1:] @ self.z[1:] + self.rss) / self.total)


class System(NamedTuple):
    """A small X, y and lam (one for each weight) whose loss per row is the real loss per point.

    Its weights u stand for the curve with the weights `to_basis`·u in `basis`.
    """

    X: Array
    y: Array
    lam: Array
    basis: Basis
    to_basis: Array


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise ½‖Xw − y‖² + ½λ‖w‖², where X holds the powers of x up to `degree`."""

    data: Reduced
    degree: int
    lam: float
    penalize_intercept: bool

    def but(self, **changes: Any) -> "Problem":
        """The same data at a lower `degree`, or with another `lam`."""
        return replace(self, **changes)

    @property
    def unique(self) -> bool:
        """Whether exactly one curve has the least loss."""
        return self.lam > 0 or len(self.data.nodes) > self.degree

    @property
    def penalty(self) -> Array:
        """The λ that applies to each raw weight."""
        return np.array([self.lam if self.penalize_intercept else 0.0] + [self.lam] * self.degree)

    def raw_system(self) -> System:
        """The problem in the weights of 1, x, x², …, as the textbook poses it."""
        data, basis = self.data, Basis.powers(self.degree)
        if math.log10(max(1, *map(abs, data.domain))) * self.degree > MOST_RAW_DIGITS:
            raise ValueError(f"x^{self.degree} is too large to iterate on; rescale x")
        root = math.sqrt(len(data.z) / data.n)
        X = root * data.B @ basis.at(data.nodes).T
        return System(X, root * data.y, root**2 * self.penalty, basis, np.eye(self.degree + 1))

    def system(self, *, even: bool = False) -> System:
        """The problem in weights for which the loss is nearly a round bowl. They never depend on y.

        It would be exactly round if every point lay on a node: each node holding the points near
        it or, with `even`, an equal share.
        """
        data = self.data
        shares = np.full(len(data.z), data.n / len(data.z)) ** 0.5 if even else lengths(data.B.T)
        basis, M, ideal, _ = self._whiten(np.diag(shares))
        X, lam = (data.B / shares) @ ideal, np.zeros(M.shape[1])
        if self.lam:  # turn the bowl so that the penalty charges for each weight separately
            _, fitted, turn = np.linalg.svd(ideal)
            X, M, lam = X @ turn.T, M @ turn.T, lam + 1
            lam[: len(fitted)] = np.maximum(1 - fitted**2, 0)
        root = math.sqrt(len(data.z) / data.n)
        return System(root * X, root * data.y, root**2 * lam, basis, M)

    def solve(self, solver: Callable[[Array, Array, Array], Array]) -> Solution:
        """The minimiser, by `solver(X, y, lam)` where float64 will do and exactly where not."""
        data, (level, target) = self.data, self.centred()
        if not self.unique:
            return exact.solve(self)
        with np.errstate(all="ignore"):  # an overflow fails the test of accuracy
            whitened, (X, _, lam, basis, M) = self.whitened, self.system()
            root = math.sqrt(len(data.z) / data.n)
            u = solver(X, root * target, lam)
            c, gaps = M @ u, X @ u / root - target
            c[0] += level
            rss = data.rss + float(gaps @ gaps) if self.lam or len(gaps) > len(u) else data.rss
            error = whitened.drift * math.sqrt(target @ target + data.rss)
            N = basis.at(across(*data.domain, self.degree)).T
            doubt, size = error * lengths(N @ M).max(), abs(N @ c).max()
        if data.points is None:  # a minimiser that is all but zero is measured against y
            size = max(size, TOLERANCE * data.y_size)
        interpolates = data.n == len(u)
        faint = data.n <= FEW and not self.lam and rss < (error * 10**RSS_DIGITS) ** 2
        if MARGIN * doubt <= TOLERANCE * size < math.inf and (interpolates or not faint):
            return Solution(self, basis, c, rss, error=error)
        if data.points is None:
            raise checks.crowded(data.nodes, self.degree)
        return exact.solve(self)

    def centred(self) -> tuple[float, Array]:
        """A constant that can be taken off y and added to the fit, and the small y without it."""
        held = self.lam and self.penalize_intercept
        return (0.0, self.data.y) if held else (self.data.level, self.data.z)

    @cached_property
    def whitened(self) -> Whitened:
        """Polynomials of rising degree in whose weights the loss is exactly a round bowl."""
        return self._whiten(self.data.B) if self.unique else exact.whiten_smallest(self)

    def _whiten(self, B: Array) -> Whitened:
        """The same for any B, by QR with the penalty as extra rows."""
        basis, values, charges = self._columns
        U = np.asarray(np.linalg.qr(np.vstack([charges, B @ values]), "r"))
        with np.errstate(all="ignore"):  # an overflow fails the test of drift
            V = np.linalg.inv(U)
            drift = EPS * float(lengths(lengths(U.T) @ abs(V)))
        if not drift < MOST_DRIFT:
            return exact.whiten(self, B)
        return Whitened(basis, V, B @ values @ V, self.data.rounding + drift)

    @cached_property
    def _columns(self) -> tuple[Basis, Array, Array]:
        """A basis that suits the loss, its values at the nodes, and its raw weights times √λ."""
        data = self.data
        if self.lam:
            roots = np.sqrt(self.penalty)
            basis = spread_with_penalty(data.nodes, lengths(data.B.T), roots)
            return basis, basis.at(data.nodes).T, roots[:, None] * basis.to_raw()
        basis = data.basis.up_to(min(self.degree, len(data.nodes) - 1))
        return basis, basis.at(data.nodes).T, np.empty((0, len(basis.nodes) + 1))


def pose(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0,
    penalize_intercept: bool = True,
    sigma: ArrayLike | None = None,
) -> Problem:
    """Check the input, and reduce it to one row for each term."""
    xs, ys, low, high, errors = given = checks.points(x, y, sigma)
    degree, lam = checks.whole(degree, "degree", most=MAX_DEGREE), checks.amount(lam, "lam")
    n, level, points = len(xs), float(ys[len(ys) // 2]), None
    if n <= MOST_KEPT:
        points = np.empty((2 if errors is None else 3, n))
        points[:] = (xs, ys, errors)[: len(points)]
    if points is not None and n <= FEW:
        weights = 1.0 if errors is None else 1 / points[2]
        basis, growth = spread_over(points[0], degree + 1, weights), 1.0
        A = basis.at(points[0])
        A[-1] = points[1] - level
        U = np.asarray(np.linalg.qr((A * weights).T, "r"))
    else:
        basis, U, growth = reduction.reduce(given, level, degree + 1)
    nodes, m = np.array(basis.nodes), len(basis.nodes)
    B, z = U[:m, :m] @ np.linalg.inv(basis.at(nodes)[:m]).T, U[:m, m]
    whole, rss = z + level * B.sum(axis=1), float(U[m:, m] @ U[m:, m])
    total = float(U[0, 0] ** 2)
    size, rounding = math.sqrt((whole @ whole + rss) / total), EPS * (growth + m)
    data = Reduced(
        basis, nodes, B, z, rss, level, whole, size, rounding, n, total, (low, high), points
    )
    return Problem(data, degree, lam, bool(penalize_intercept))
