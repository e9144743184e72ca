"""Newton polynomials on well-spread points: the same curves as powers of x, told apart better.

On [0, 1], x⁸ and x⁹ look almost alike, and a solver loses digits separating them. Here each
polynomial is the last one times (x − node), where the node is the point at which the last one was
largest (Leja's rule). So it is zero where all the earlier ones peak, and looks like none of them,
whether x is even, clustered, far from zero or has a stray value.
"""

import math
from typing import NamedTuple

import numpy as np

from .floats import Array, blocks

SAFE_BITS = 64  # a polynomial is rescaled once its size is this many powers of two from 1
LEAST_EXPONENT = -1000  # so that the scale itself cannot overflow


class Basis(NamedTuple):
    """N₀ = 1, and N_{k+1} = N_k·(x − nodes[k])·scales[k]. Each scale is a power of two."""

    nodes: list[float]
    scales: list[float]

    @classmethod
    def powers(cls, degree: int) -> "Basis":
        """1, x, x², …"""
        return cls([0.0] * degree, [1.0] * degree)

    def up_to(self, degree: int) -> "Basis":
        return Basis(self.nodes[:degree], self.scales[:degree])

    def at(self, x: Array, out: Array | None = None) -> Array:
        """A row for each polynomial and a column for each x. `out` must start with a row of 1s."""
        N = np.ones((len(self.nodes) + 1, len(x))) if out is None else out
        for k, (node, scale) in enumerate(zip(self.nodes, self.scales)):
            row = np.subtract(x, node, N[k + 1], dtype=float)
            if k:
                row *= N[k]
            if scale != 1:
                row *= scale
        return N

    def evaluate(self, c: Array, x: Array) -> Array:
        """The curve Σ c_k·N_k at each x."""
        values = np.empty(len(x))
        for block in blocks(len(x)):
            values[block] = c @ self.at(x[block])
        return values

    def to_raw(self) -> Array:
        """The matrix C that turns weights of these polynomials into those of powers: w = Cc."""
        C = np.eye(len(self.nodes) + 1)
        for k, (node, scale) in enumerate(zip(self.nodes, self.scales)):
            C[k + 1] = np.convolve(C[k, :-1], [-node * scale, scale])
        return C.T


def rescaling(size: float) -> float:
    """The scale that keeps a polynomial of this size far from overflow and underflow."""
    bits = max(math.frexp(size)[1], LEAST_EXPONENT)
    return 1.0 if abs(bits) < SAFE_BITS else 2.0**-bits


def spread_over(x: Array, count: int, weights: Array | float = 1.0) -> Basis:
    """The basis on `count` well-spread values of x, or on all that are distinct, if fewer."""
    nodes: list[float] = []
    scales = []
    values = np.ones(len(x)) * weights
    peak = len(x) // 2 if np.isscalar(weights) else int(values.argmax())
    while len(nodes) < count and values[peak]:
        nodes.append(float(x[peak]))
        values *= x - nodes[-1]
        peak = int(abs(values).argmax())
        scales.append(rescaling(values[peak]))
        if scales[-1] != 1:
            values *= scales[-1]
    return Basis(nodes, scales)


def spread_with_penalty(x: Array, weights: Array, roots: Array) -> Basis:
    """The same for ridge, where a polynomial may be largest in its penalty, `roots`·w.

    The node is then 0, which moves each raw weight up a power, away from that peak.
    """
    nodes = []
    scales = []
    values = weights
    w = np.eye(len(roots))[0]
    sizes = abs(values)
    charge = roots[0]
    for _ in range(len(roots) - 1):
        peak = sizes.argmax()
        nodes.append(float(x[peak]) if sizes[peak] >= charge else 0.0)
        values = values * (x - nodes[-1])
        w = np.convolve(w[:-1], [-nodes[-1], 1])
        sizes = abs(values)
        charge = abs(roots * w).max()
        scale = rescaling(max(sizes.max(), charge))
        scales.append(scale)
        if scale != 1:
            values *= scale
            w *= scale
    return Basis(nodes, scales)


def closest_at_ends(count: int) -> Array:
    """Chebyshev's points, from 0 to 1."""
    return np.sin(np.linspace(0, np.pi / 2, count)) ** 2


def across(low: float, high: float, degree: int) -> Array:
    """Enough points of a range to find a curve's largest value there, within 0.5%."""
    return low + (high - low) * closest_at_ends(16 * degree + 2)
