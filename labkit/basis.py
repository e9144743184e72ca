"""Chebyshev polynomials on the range of x: the same curves as powers of x, told apart better.

On [0, 1], x⁸ and x⁹ look almost alike, and a solver loses digits separating them. The Chebyshev
polynomials T₀, T₁, … of t = (x − mid)·scale, which runs from −1 to 1, all look different.
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .checks import BLOCK, Array, blocks


class Basis(NamedTuple):
    """T₀ … T_degree of t = (x − mid)·scale."""

    mid: float
    scale: float
    degree: int

    @classmethod
    def over(cls, low: float, high: float, degree: int) -> "Basis":
        """The basis that maps [low, high] to [−1, 1]."""
        half = (high - low) / 2
        return cls(low + half, 1 / (half or abs(low) or 1), degree)

    def at(self, x: Array, out: Array | None = None) -> Array:
        """A row for each polynomial and a column for each x, by T_k = 2t·T_{k−1} − T_{k−2}."""
        T = np.empty((self.degree + 1, len(x))) if out is None else out
        rows = list(T)
        rows[0].fill(1)
        if self.degree:
            t = np.subtract(x, self.mid, rows[1], dtype=float)
            t *= self.scale
            twice = t + t
            for k in range(2, self.degree + 1):
                np.subtract(np.multiply(twice, rows[k - 1], rows[k]), rows[k - 2], rows[k])
        return T

    def evaluate(self, c: Array, x: Array) -> Array:
        """The curve with Chebyshev coefficients `c`, at each x."""
        if len(x) <= BLOCK:
            return c.dot(self.at(x))
        values = np.empty(len(x))
        for block in blocks(len(x)):
            values[block] = self.evaluate(c, x[block])
        return values

    def to_raw(self) -> Array:
        """The matrix C that turns Chebyshev coefficients into those of powers of x: w = Cc."""
        m = self.degree + 1
        times_2t, C = np.zeros((m, m)), np.zeros((m, m))  # C is transposed while it is built
        times_2t.flat[:: m + 1], times_2t.flat[m :: m + 1] = (
            -2 * self.scale * self.mid,
            2 * self.scale,
        )
        C[0, 0], C[1:2], rows = 1, times_2t[:, 0] / 2, list(C)
        for k in range(2, m):
            np.subtract(times_2t.dot(rows[k - 1]), rows[k - 2], rows[k])
        return C.T

    def from_raw(self, w: Array, number: Any = float) -> Array:
        """Turn coefficients of powers of x into Chebyshev ones, in floats or in Decimals.

        The binomial theorem expands x^k = (mid + t/scale)^k, and a table rewrites the powers of t.
        """
        table, binomial, gap = _tables(self.degree, number)
        k = np.arange(self.degree + 1).astype(table.dtype if number is float else object)
        mids = number(self.mid) ** k if self.mid else (k == 0).astype(k.dtype)
        return table @ ((binomial * mids[gap] * (1 / number(self.scale)) ** k[:, None]) @ w)


@cache
def across(degree: int) -> Array:
    """The basis at enough points of its range to find a curve's largest value, within 0.5%."""
    return Basis(0, 1, degree).at(np.cos(np.linspace(0, np.pi, 16 * degree + 2)))


@cache
def _tables(degree: int, number: Any) -> tuple[Array, Array, Array]:
    """For entry [j, k]: the amount of T_j in t^k, the binomial coefficient, and k − j."""
    m = range(degree + 1)
    table = [
        [
            number(f"{math.comb(k, (k - j) // 2) * (2 if j else 1) * 5**k}e-{k}")  # exactly ÷ 2^k
            if j <= k and (k - j) % 2 == 0
            else number(0)
            for k in m
        ]
        for j in m
    ]
    binomial = [[number(math.comb(k, j)) for k in m] for j in m]
    return np.array(table), np.array(binomial), np.array([[abs(k - j) for k in m] for j in m])
