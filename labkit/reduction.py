"""Shrink any number of points to a small triangular system with the same loss.

With T the Chebyshev design matrix, ‖Tc − y‖² = ‖Rc − z‖² + rss for every c. R and z have only
degree + 1 rows, so what a solver does next takes no longer for a million points than for ten.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from .basis import Basis
from .checks import BLOCK, Array, blocks

MANY = 400  # from this many points, sums are quicker than QR


class Reduced(NamedTuple):
    R: Array
    z: Array
    rss: float


def _tiles(x: Array, y: Array, basis: Basis, shift: float = 0) -> Iterator[Array]:
    """Yield [T, y − shift], transposed, a block of points at a time in one reused buffer."""
    buffer = np.empty((basis.degree + 2, min(len(x), BLOCK)))
    for block in blocks(len(x)):
        tile = buffer[:, : len(x) - block.start]
        basis.at(x[block], tile)
        np.subtract(y[block], shift, tile[-1], dtype=float)
        yield tile


@cache
def _pairs(m: int) -> tuple[Array, Array, Array]:
    """For entry [i, j] of an m × m matrix: i + j, |i − j|, and whether i ≤ j."""
    i, j = np.indices((m, m))
    return i + j, abs(i - j), (i <= j).astype(float)


def triangle(A: Array) -> Reduced:
    """Reduce A = [T, y] by Householder QR."""
    m = A.shape[1] - 1
    U = np.linalg.qr(A, mode="raw")[0].T[: m + 1]  # NumPy's fastest mode leaves a lower triangle
    U = U * _pairs(m + 1)[2][: len(U)]
    return Reduced(U[:m, :m], U[:m, m], float(U[m, m]) ** 2 if len(U) > m else 0.0)


def by_qr(x: Array, y: Array, basis: Basis, counts: Array | None = None) -> Reduced:
    """Reduce by QR, folding in block after block. Accurate for any x; slow for many."""
    tiles = _tiles(x, y, basis, shift := float(y[0]))  # so that an offset in y costs no digits
    R, z, rss = triangle(next(tiles).T if counts is None else (next(tiles) * np.sqrt(counts)).T)
    for tile in tiles:
        R, z, more = triangle(np.vstack([np.column_stack([R, z]), tile.T]))
        rss += more
    z[0] += shift * R[0, 0]
    return Reduced(R, z, rss)


def by_sums(x: Array, y: Array, basis: Basis) -> Reduced:
    """Reduce by Cholesky, RᵀR = TᵀT, from one quick pass over the points.

    Forming TᵀT squares the condition number, which is harmless for evenly spread x. Otherwise a
    second pass fits the residuals and, if need be, factors TR⁻¹, which is nearly orthogonal.
    """
    shift = float(y[0])
    gram, moments, squares = _first_pass(x, y, basis, shift)
    for again in range(3):
        try:
            U = np.linalg.cholesky(gram).T
        except np.linalg.LinAlgError:  # singular to rounding: nudge it, and the next pass mends it
            U = np.linalg.cholesky(gram + 1e-13 * gram.trace() * np.eye(len(gram))).T
        inverse = np.linalg.inv(U)
        gain = moments.dot(inverse)
        rss = float(squares - gain.dot(gain))
        if not again:
            R, z = U, gain
            z[0] += shift * R[0, 0]
        else:
            R, z = U @ R, U @ z + gain
        condition = gram[0, 0] * np.vdot(inverse, inverse)
        if condition < 1000 and (again or rss >= 1e-4 * squares):
            return Reduced(R, z, max(rss, 0.0))
        V = np.linalg.inv(R) if again else inverse
        if again == 2 or len(x) * np.vdot(V, V) > 1e20:
            break
        gram, moments, squares = _next_pass(x, y, basis, V, V @ z, refactor=condition > 1e8)
    return by_qr(x, y, basis)


def _next_pass(
    x: Array, y: Array, basis: Basis, V: Array, c: Array, refactor: bool
) -> tuple[Array, Array, float]:
    """QᵀQ, Qᵀr and rᵀr, for Q = TV and r = y − Tc. Unless `refactor`, QᵀQ is taken to be I."""
    m = len(c)
    gram, sums = np.zeros((m, m)) if refactor else np.eye(m), np.zeros(m + 1)
    for tile in _tiles(x, y, basis):
        tile[m] -= c @ tile[:m]
        sums += tile @ tile[m]
        if refactor:
            for part in blocks(tile.shape[1], 1024):  # BLAS is quickest on what fits its cache
                Q = V.T @ tile[:m, part]
                gram += Q @ Q.T
    return gram, sums[:m] @ V, sums[m]


def _first_pass(x: Array, y: Array, basis: Basis, shift: float) -> tuple[Array, Array, float]:
    """TᵀT, Tᵀy and yᵀy. As 2·T_i·T_j = T_{i+j} + T_{|i−j|}, TᵀT needs only the sums of each T_k."""
    m = basis.degree + 1
    sums = np.zeros(2 * m - 1)  # of T₀ … T_degree, and then of T₁ … T_degree times T_degree
    moments = np.zeros(m + 1)
    for tile in _tiles(x, y, basis, shift):
        sums[1:m] += tile[1:m] @ tile[0]
        sums[m:] += tile[1:m] @ tile[m - 1]
        moments += tile @ tile[m]
    sums[0] = len(x)
    sums[m:] = 2 * sums[m:] - sums[: m - 1][::-1]
    total, gap, _ = _pairs(m)
    return (sums[total] + sums[gap]) / 2, moments[:m], moments[m]
