"""Shrink many points to a triangular system, from sums taken a block at a time.

With N the Newton design matrix, ‖Nc − (y − level)‖² = ‖Rc − z‖² + rss for every c. R comes from
Cholesky's factorisation of NᵀN, which is several times quicker than QR.
"""

import math
from typing import Any

import numpy as np

from .basis import Basis, closest_at_ends, spread_over
from .checks import Data
from .floats import BLOCK, EPS, IN_CACHE, Array, blocks, triangle

SAMPLE = 1000  # the nodes are chosen from this many points, unless that proves too few
COVERED = 0.9  # a sample that spans less of x than this has missed a tail
PARTS = 100  # the extremes of so many parts are then added to it
TILE = 512  # BLAS multiplies this many columns without first copying them
CACHE_LINE = 8  # in floats; rows that start on one are a fifth quicker
ONE_PASS = 3000  # the condition number up to which one pass keeps twelve digits
TWO_PASSES = 1e8  # and up to which a second one, on polynomials made orthogonal, wins them back
FAINT = 1e-4  # an rss below this fraction of Σy² has lost too many digits to cancellation


def reduce(points: Data, level: float, terms: int) -> tuple[Basis, Array, float]:
    """The basis; the triangle [[R, z], [0, √rss]]; and how much the sums magnified rounding."""
    sample, weights = _sample(points)
    basis = spread_over(points.x[sample].astype(float), terms, weights)
    condition = np.inf
    guess = None
    if len(basis.nodes) == terms:
        guess = _near_perfect_fit(points, sample, level, basis)
        U, condition = _factor(_sums(points, level, basis, guess))
    if not condition < TWO_PASSES:  # the sample missed a rare level, or a cluster
        basis = _spread_over_all(points, terms)
        guess = None
        U, condition = _factor(_sums(points, level, basis))

    summed = U[:, -1] @ U[:, -1]  # Σ(y − level − guess)², from which the rss was left over
    if guess is not None:
        U[:-1, -1] += U[:-1, :-1] @ guess  # z for y − level itself
    rss = U[-1, -1] ** 2
    unseen = EPS**2 * (U[:, -1] @ U[:, -1])  # an rss that the rounding of y alone would make
    if condition < ONE_PASS and rss + unseen >= FAINT * summed:
        return basis, U, condition

    U[-1, -1] = 1  # so that its inverse turns the last column into the residuals
    orthogonalise = np.linalg.inv(U).T
    again, condition = _factor(_sums(points, level, basis, mix=orthogonalise))
    return basis, again @ U, condition


def _spread_over_all(points: Data, terms: int) -> Basis:
    """Choose the nodes from every point: each block competes with the nodes chosen so far."""
    x = points.x
    chosen = np.array([], int)
    for block in blocks(len(x)):
        newcomers = np.arange(*block.indices(len(x)))
        rivals = np.append(newcomers, chosen)
        values = x[rivals].astype(float)
        basis = spread_over(values, terms, points.weights(rivals))
        winners = [np.argmax(values == node) for node in basis.nodes]
        chosen = rivals[winners]
    return basis


def _sample(points: Data) -> tuple[Array, Any]:
    """The indexes of some points, and their weights. Sorted x has its tails at the ends."""
    x = points.x
    sample = (closest_at_ends(SAMPLE) * (len(x) - 1)).astype(int)
    if np.ptp(x[sample].astype(float)) >= COVERED * (points.high - points.low):
        return sample, points.weights(sample)
    parts = blocks(len(x), max(len(x) // PARTS, 1))  # their extremes mark out a long tail
    tails = [part.start + find(x[part]) for part in parts for find in (np.argmin, np.argmax)]
    stands_for = np.repeat([len(x) / SAMPLE, 1], [SAMPLE, len(tails)])
    sample = np.append(sample, tails)
    return sample, points.weights(sample) * np.sqrt(stands_for)


def _near_perfect_fit(points: Data, sample: Array, level: float, basis: Basis) -> Array | None:
    """The sample's fit, if it leaves so little that the sums would lose it to cancellation.

    With that curve taken off y, the rss keeps its digits, and no second pass is needed.
    """
    A = basis.at(points.x[sample])
    A[-1] = np.subtract(points.y[sample], level, dtype=float)
    U, condition = _factor(A @ A.T)
    if not np.isfinite(condition):
        return None
    rss = U[-1, -1] ** 2
    if rss >= FAINT * (A[-1] @ A[-1]):
        return None
    U = triangle(A.T)  # slower than Cholesky, but right to the last digits
    return np.linalg.solve(U[:-1, :-1], U[:-1, -1])


def _factor(sums: Array) -> tuple[Array, float]:
    """The triangle U with UᵀU = sums, and the condition number of their basis part."""
    U = np.zeros_like(sums)
    try:
        U[:-1, :-1] = np.linalg.cholesky(sums[:-1, :-1]).T
        inverse = np.linalg.inv(U[:-1, :-1])
    except np.linalg.LinAlgError:
        return U, np.inf
    z = sums[-1, :-1] @ inverse
    U[:-1, -1] = z
    U[-1, -1] = np.sqrt(max(sums[-1, -1] - z @ z, 0))
    return U, float(sums.diagonal()[:-1] @ np.vecdot(inverse, inverse))


def _aligned_ones(rows: int, width: int) -> Array:
    """An array of 1s in which each row starts on a cache line, and is followed by a spare one."""
    stride = width + CACHE_LINE
    memory = np.ones(rows * stride + CACHE_LINE)
    address = memory.ctypes.data // memory.itemsize
    start = -address % CACHE_LINE
    aligned = memory[start : start + rows * stride]
    return aligned.reshape(rows, stride)[:, :width]


def _sums(
    points: Data, level: float, basis: Basis, guess: Array | None = None, mix: Array | None = None
) -> Array:
    """AAᵀ, or that for `mix`·A. A has a row for each polynomial, and one for y − level − guess."""
    x = points.x
    rows = len(basis.nodes) + 1
    at_once = min(len(x), max(BLOCK, IN_CACHE / rows))
    width = TILE * math.ceil(at_once / TILE)
    A = _aligned_ones(rows, width)
    tiles = A.reshape(rows, -1, TILE).transpose(1, 0, 2)
    basis = basis.up_to(rows - 2)
    sums = np.zeros((rows, rows))
    total = 0.0  # of the squared weights
    with np.errstate(all="ignore"):  # an overflow fails the test of the condition number
        for block in blocks(len(x), width):
            count = min(width, len(x) - block.start)
            if count < width:
                A[:, count:] = 0
            basis.at(x[block], A[:, :count])
            np.subtract(points.y[block], level, A[-1, :count], dtype=float)
            if points.sigma is not None:
                A[0, :count] = 1
                A[:, :count] *= points.weights(block)
            if guess is not None:
                A[-1] -= guess @ A[:-1]
            total += count if points.sigma is None else A[0] @ A[0]
            mixed = tiles if mix is None else mix @ tiles
            # Leaving out the row of 1s keeps NumPy from a slower routine for AAᵀ.
            sums[1:] += (mixed[:, 1:] @ mixed.mT).sum(axis=0)
            del mixed  # or two blocks' worth would be held at once
    sums[0, 1:] = sums[1:, 0]
    sums[0, 0] = total if mix is None else total * mix[0, 0] ** 2
    return sums
