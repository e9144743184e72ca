"""Shrink many points to a triangular system, from sums taken a block at a time.

With N the Newton design matrix, ‖Nc − (y − level)‖² = ‖Rc − z‖² + rss for every c. R comes from
Cholesky's factorisation of NᵀN, which is several times quicker than QR.
"""

import math
from typing import Any

import numpy as np

from .basis import Basis, closest_at_ends, spread_over
from .checks import Data
from .floats import BLOCK, IN_CACHE, Array, blocks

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
    x = points.x
    sample, weights = _sample(points)
    basis = spread_over(x[sample].astype(float), terms, weights)
    condition = np.inf
    if len(basis.nodes) == terms:
        U, condition = _factor(_sums(points, level, basis))
    if not condition < TWO_PASSES:  # the sample missed a rare level, or a cluster
        chosen = sample[:0]
        for block in blocks(len(x)):
            rivals = np.append(np.arange(*block.indices(len(x))), chosen)
            values = x[rivals].astype(float)
            basis = spread_over(values, terms, points.weights(rivals))
            chosen = rivals[[np.argmax(values == node) for node in basis.nodes]]
        U, condition = _factor(_sums(points, level, basis))
    if condition < ONE_PASS and U[-1, -1] ** 2 >= FAINT * (U[:, -1] @ U[:, -1]):
        return basis, U, condition
    U[-1, -1] = 1  # so that its inverse turns the last column into the residuals
    again, condition = _factor(_sums(points, level, basis, mix=np.linalg.inv(U).T))
    return basis, again @ U, condition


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


def _factor(sums: Array) -> tuple[Array, float]:
    """The triangle U with UᵀU = sums, and the condition number of their basis part."""
    U = np.zeros_like(sums)
    try:
        U[:-1, :-1] = np.linalg.cholesky(sums[:-1, :-1]).T
        inverse = np.linalg.inv(U[:-1, :-1])
    except np.linalg.LinAlgError:
        return U, np.inf
    z = U[:-1, -1] = sums[-1, :-1] @ inverse
    U[-1, -1] = np.sqrt(max(sums[-1, -1] - z @ z, 0))
    return U, float(sums.diagonal()[:-1] @ np.vecdot(inverse, inverse))


def _sums(points: Data, level: float, basis: Basis, mix: Array | None = None) -> Array:
    """AAᵀ, or that for `mix`·A. A has a row for each polynomial, and one for y − level."""
    x = points.x
    rows = len(basis.nodes) + 1
    at_once = min(len(x), max(BLOCK, IN_CACHE / rows))
    width = TILE * math.ceil(at_once / TILE)
    memory = np.ones(rows * (width + CACHE_LINE) + CACHE_LINE)
    start = -(memory.ctypes.data // memory.itemsize) % CACHE_LINE
    A = memory[start : start - CACHE_LINE].reshape(rows, -1)[:, :width]
    tiles = A.reshape(rows, -1, TILE).transpose(1, 0, 2)
    basis = basis.up_to(rows - 2)
    sums = np.zeros((rows, rows))
    total = 0.0  # of the squared weights
    with np.errstate(all="ignore"):  # an overflow fails the test of the condition number
        for block in blocks(len(x), width):
            if (count := min(width, len(x) - block.start)) < width:
                A[:, count:] = 0
            basis.at(x[block], A[:, :count])
            np.subtract(points.y[block], level, A[-1, :count], dtype=float)
            if points.sigma is not None:
                A[0, :count] = 1
                A[:, :count] *= points.weights(block)
            total += count if points.sigma is None else A[0] @ A[0]
            mixed = tiles if mix is None else mix @ tiles
            # Leaving out the row of 1s keeps NumPy from a slower routine for AAᵀ.
            sums[1:] += (mixed[:, 1:] @ mixed.mT).sum(axis=0)
            del mixed  # or two blocks' worth would be held at once
    sums[0] = np.append(total * (1 if mix is None else mix[0, 0] ** 2), sums[1:, 0])
    return sums
