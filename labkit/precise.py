"""The textbook normal equations, (XᵀX + λI)w = Xᵀy, in as many digits as they need.

Slow, so it is used only where float64 falls short: for the last digits of a small fit, for a
penalty on powers of an x that lies far from zero, and for more terms than points.
"""

import math
from contextlib import AbstractContextManager
from decimal import Context, Decimal, localcontext
from typing import NamedTuple

import numpy as np

from .checks import Array
from .problem import Problem


class Exact(NamedTuple):
    """The solution w = Wq, with the Cholesky factor L of the equations that gave it."""

    w: Array
    q: Array
    L: Array
    X: Array | None  # the design matrix, if the equations were those of the smallest ‖w‖
    digits: int

    def whitener(self) -> Array:
        """W: the inverse of Lᵀ or, for the smallest ‖w‖, the pseudo-inverse of X."""
        with working(self.digits):
            if self.X is None:
                return forward(self.L, decimals(np.eye(len(self.L)))).T
            return backward(self.L, forward(self.L, self.X)).T


def working(digits: int) -> AbstractContextManager[Context]:
    """Compute with this many digits, whatever the caller's own decimal settings are."""
    return localcontext(Context(prec=digits, Emin=-(10**8), Emax=10**8))


def decimals(array: Array) -> Array:
    """The same numbers, exactly, as Decimals."""
    return np.fromiter(map(Decimal.from_float, array.ravel().tolist()), object).reshape(array.shape)


def powers(x: Array, terms: int) -> Array:
    """A row for each power of x, from 0 up."""
    rows = np.full((terms, len(x)), Decimal(1))
    rows[1:] = +decimals(x)
    return np.multiply.accumulate(rows)


def enough_digits(problem: Problem) -> int:
    """A first guess. Each power of x costs more digits the further x lies from zero."""
    mid, scale, degree = problem.basis
    return 32 + round(degree * (2 * math.log10(1 + abs(mid) * scale) + 1.3))


def normal_equations(problem: Problem) -> tuple[Array, Array]:
    """XᵀX and Xᵀy: from the points if they were kept, or else from the reduced problem."""
    m = problem.terms
    if problem.points is None:
        X = decimals(problem.R) @ problem.basis.from_raw(decimals(np.eye(m)), Decimal)
        return X.T @ X, decimals(problem.z) @ X
    x, y, counts, _ = problem.points
    P = powers(x, m)
    weighted = P if len(x) == problem.n else P * decimals(counts)
    sums = np.concatenate([weighted.sum(axis=1), weighted[1:] @ P[-1]])  # of x⁰ … x^(2·degree)
    return sums[np.add.outer(np.arange(m), np.arange(m))], weighted @ +decimals(y)


def cholesky(A: Array, spare: int) -> Array | None:
    """L such that LLᵀ = A, or None if cancellation leaves a pivot under 10^−spare of its entry."""
    L = np.full(A.shape, Decimal(0))
    for j in range(len(A)):
        column = A[j:, j] - L[j:, :j] @ L[j, :j] if j else A[:, 0]
        if column[0] <= A[j, j].scaleb(-spare):
            return None
        L[j:, j] = column * (1 / column[0].sqrt())
    return L


def forward(L: Array, b: Array) -> Array:
    """Solve Lq = b for a lower triangular L."""
    q = b.copy()
    for i in range(len(L)):
        q[i] = (b[i] - L[i, :i] @ q[:i] if i else b[0]) / L[i, i]
    return q


def backward(L: Array, q: Array) -> Array:
    """Solve Lᵀw = q, which is lower triangular when read from the end."""
    return forward(L.T[::-1, ::-1], q[::-1])[::-1]


def solve(problem: Problem, extra: int = 0) -> Exact:
    """Solve to 20 + `extra` digits, doubling the precision until that many survive cancellation."""
    digits = enough_digits(problem) + extra
    while digits < 30_000:
        with working(digits):
            X = None
            if problem.unique:
                A, b = normal_equations(problem)
                A[np.diag_indices_from(A)] += decimals(problem.penalty)
            else:  # the smallest w with Xw = y is Xᵀ(XXᵀ)⁻¹y
                assert problem.levels is not None
                x, y, counts, _ = problem.levels
                roots = np.sqrt(decimals(counts))
                X, b = (powers(x, problem.terms) * roots).T, decimals(y) * roots
                A = X @ X.T
            L = cholesky(A, spare=digits - extra - 24 - round(0.6 * problem.terms))
            if L is not None:
                q = forward(L, b)
                w = backward(L, q)
                return Exact(w, q, L, X, digits) if X is None else Exact(w @ X, b, L, X, digits)
        digits *= 2
    raise crowded(problem)


def misses(problem: Problem, x: Array, y: Array) -> tuple[Array, Array]:
    """A penalised fit's errors at these points, and 1 − their leverage, however small."""
    exact = solve(problem, extra=round(2 * problem.reach + abs(math.log10(problem.lam))))
    with working(exact.digits):
        P = powers(x.astype(float), problem.terms)
        errors = exact.w @ P - decimals(y.astype(float))
        return errors.astype(float), (1 - (forward(exact.L, P) ** 2).sum(axis=0)).astype(float)


def crowded(problem: Problem) -> ValueError:
    """The refusal for data that do not pin the curve down."""
    return ValueError(
        f"x is too clustered for degree {problem.basis.degree}: rounding would change the curve "
        "in its first six digits; lower the degree, or spread x out (by a logarithm, say)"
    )
