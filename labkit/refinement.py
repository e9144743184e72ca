"""Win back the last digits of a least-squares fit, with float64 alone.

The gradient Tᵀ(y − Tc) at a nearly right c is a tiny difference of large sums, so it needs more
digits than float64 has. Split every number into a 21-bit head and a small tail: products of heads,
and sums of a thousand such products, are exact, and rounding touches only the tails.
"""

import math
from decimal import Decimal
from typing import Any

import numpy as np

from . import precise
from .checks import Array
from .problem import Problem

GAIN = 2.0**-21  # the factor by which this shrinks rounding errors


def _head(a: Any, largest: float) -> Any:
    """Round to 21 bits of `largest`, by adding a number so big that the other bits fall off."""
    big = math.ldexp(1.5, math.frexp(largest)[1] + 31)
    return (a + big) - big


def _difference(a: Array, b: Any) -> tuple[Array, Array]:
    """a − b as a head and a tail, keeping what the subtraction rounds away (Knuth's two-sum)."""
    total = a - b
    part = total - a
    head = _head(total, abs(total).max())
    return head, (total - head) + ((a - (total - part)) - (b + part))


def correction(problem: Problem, c: Array, V: Array) -> Array:
    """What to add to c: one Newton step, on an accurate gradient. No points may be merged."""
    assert problem.points is not None
    (x, y, _, _), basis = problem.points, problem.basis
    x_head, x_tail = _difference(x, basis.mid)
    scale_head = _head(basis.scale, basis.scale)
    t = _head(x_head * scale_head, 1)
    t_tail = (x_head * scale_head - t) + x_head * (basis.scale - scale_head) + x_tail * basis.scale

    T = _head(basis.at(x), 1)
    tail = np.zeros_like(T)  # what T's heads lack obeys the same recurrence as T, with a source
    tail[1:2] = (t - T[1:2]) + t_tail
    tail[2:] = (2 * t * T[1:-1] - T[:-2] - T[2:]) + 2 * t_tail * T[1:-1]
    twice = 2 * (t + t_tail)
    for k in range(2, len(T)):
        tail[k] += twice * tail[k - 1] - tail[k - 2]

    c_head = _head(c, abs(c).max())
    r, r_tail = _difference(y, c_head @ T)
    r, r_tail = _difference(r, (c - c_head) @ T + c @ tail - r_tail)  # split again, now it is small
    return V @ ((T @ r + (T @ r_tail + tail @ (r + r_tail))) @ V)


def raw(problem: Problem, c: Array, extra: Array) -> Array:
    """The raw weights of the curve c + extra, by Clenshaw's recurrence on polynomials in x."""
    with precise.working(40):
        slope = 2 * Decimal.from_float(problem.basis.scale)
        offset = -slope * Decimal.from_float(problem.basis.mid)
        weights = (precise.decimals(c) + precise.decimals(extra)).tolist()
        last = weights[-1:]
        before: list[Any] = []
        for k in reversed(range(len(weights) - 1)):
            if k == 0:  # the last step multiplies by t, not 2t
                slope, offset = slope / 2, offset / 2
            terms = zip([*last, 0], [0, *last], [*before, 0, 0])
            last, before = [offset * p + slope * q - r for p, q, r in terms], last
            last[0] += weights[k]
    return np.array(last, float)
