"""The one problem that every solver solves, at a size that does not depend on N."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks, exact, reduction
from .basis import Basis, spread_over, spread_with_penalty
from .floats import EPS, FEW, Array, lengths, triangle
from .objective import Objective, Reduced, Whitened

MAX_DEGREE = 60
MOST_KEPT = 200_000  # up to this many points, a copy is kept for the exact solver
MOST_DRIFT = 1e-10  # whitening with more rounding error than this is done exactly
MOST_RAW_DIGITS = 60  # the largest power of x that an iteration can square, twice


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
class Problem(Objective):
    """An objective, with the systems of equations that a solver can work on."""

    def but(self, **changes: Any) -> "Problem":
        """The same data at a lower `degree`, or with another `lam`."""
        return replace(self, **changes)

    def raw_system(self) -> System:
        """The problem in the weights of 1, x, x², …, as the textbook poses it."""
        data = self.data
        basis = Basis.powers(self.degree)
        if math.log10(data.reach) * self.degree > MOST_RAW_DIGITS:
            raise ValueError(f"x^{self.degree} is too large to iterate on; rescale x")
        X = data.root * data.B @ basis.at(data.nodes).T
        lam = data.root**2 * self.penalty
        return System(X, data.root * data.y, lam, basis, np.eye(self.terms))

    def system(self, *, even: bool = False) -> System:
        """The problem in weights for which it is well conditioned. They never depend on y.

        The Hessian would be I if every point lay on a node: each node holding the points near
        it or, with `even`, an equal share.
        """
        data = self.data
        count = len(data.nodes)
        shares = np.full(count, data.n / count) ** 0.5 if even else lengths(data.B.T)
        basis, M, ideal, _ = self._whiten(np.diag(shares))
        X = (data.B / shares) @ ideal
        lam = np.zeros(M.shape[1])
        if self.lam:  # rotate the basis so that the penalty charges for each weight separately
            _, fitted, turn = np.linalg.svd(ideal)
            X = X @ turn.T
            M = M @ turn.T
            lam += 1
            lam[: len(fitted)] = np.maximum(1 - fitted**2, 0)
        return System(data.root * X, data.root * data.y, data.root**2 * lam, basis, M)

    def centred(self) -> tuple[float, Array]:
        """A constant that can be taken off y and added to the fit, and the small y without it."""
        if self.lam and self.penalize_intercept:  # a shift of y would change the penalty
            return 0.0, self.data.y
        return self.data.level, self.data.z

    @cached_property
    def whitened(self) -> Whitened:
        """Polynomials of rising degree in whose weights the Hessian of the loss is the identity."""
        return self._whiten(self.data.B) if self.unique else exact.whiten_smallest(self)

    def _whiten(self, B: Array) -> Whitened:
        """The same for any B, by QR with the penalty as extra rows."""
        basis, values, charges = self._columns
        X = B @ values
        U = triangle(np.vstack([charges, X]))
        with np.errstate(all="ignore"):  # an overflow fails the test of drift
            V = np.linalg.inv(U)
            condition = lengths(lengths(U.T) @ abs(V))  # of U, with columns of length 1
        drift = EPS * float(condition)
        if not drift < MOST_DRIFT:
            return exact.whiten(self, B)
        return Whitened(basis, V, X @ V, self.data.rounding + drift)

    @cached_property
    def _columns(self) -> tuple[Basis, Array, Array]:
        """A basis that suits the loss, its values at the nodes, and its raw weights times √λ."""
        data = self.data
        if self.lam:
            roots = np.sqrt(self.penalty)
            basis = spread_with_penalty(data.nodes, lengths(data.B.T), roots)
            charges = roots[:, None] * basis.to_raw()
        else:
            basis = data.basis.up_to(min(self.degree, len(data.nodes) - 1))
            charges = np.empty((0, len(basis.nodes) + 1))
        return basis, basis.at(data.nodes).T, charges


def pose(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0,
    penalize_intercept: bool = True,
    sigma: ArrayLike | None = None,
) -> Problem:
    """Check the input, and reduce it to one row for each term."""
    given = checks.points(x, y, sigma)
    xs, ys, low, high, errors = given
    degree = checks.whole(degree, "degree", most=MAX_DEGREE)
    lam = checks.amount(lam, "lam")
    n = len(xs)
    level = float(ys[n // 2])
    columns = [xs, ys] if errors is None else [xs, ys, errors]
    points = np.array(columns, float) if n <= MOST_KEPT else None
    if points is not None and n <= FEW:
        weights = given.weights(...)
        basis = spread_over(points[0], degree + 1, weights)
        growth = 1.0
        A = basis.at(points[0])
        A[-1] = points[1] - level
        U = triangle((A * weights).T)
    else:
        basis, U, growth = reduction.reduce(given, level, degree + 1)
    nodes = np.array(basis.nodes)
    m = len(basis.nodes)
    from_nodes = np.linalg.inv(basis.at(nodes)[:m]).T  # turns a curve's values into its weights
    B = U[:m, :m] @ from_nodes
    z = U[:m, m]
    unfitted = U[m:, m]
    whole = z + level * B.sum(axis=1)
    rss = float(unfitted @ unfitted)
    total = float(U[0, 0] ** 2)
    data = Reduced(
        basis=basis,
        nodes=nodes,
        B=B,
        z=z,
        rss=rss,
        level=level,
        y=whole,
        y_size=math.sqrt((whole @ whole + rss) / total),
        rounding=EPS * (growth + m),
        n=n,
        total=total,
        domain=(low, high),
        has_bars=errors is not None,
        points=points,
    )
    return Problem(data, degree, lam, bool(penalize_intercept))
