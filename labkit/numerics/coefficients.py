"""A solution's raw weights, with the digits that rounding took from them won back.

The gradient Nᵀ(y − Nc) at a nearly right c is a tiny difference of large sums, so it needs more
digits than float64 has. Split every number into a 21-bit head and a small tail: products of heads,
and sums of a thousand such products, are exact, and rounding touches only the tails.
"""

import math
from typing import Any

import flint
import numpy as np

from . import exact
from .basis import Basis
from .floats import EPS, FEW, Array, frozen, lengths
from .precision import precision
from .solution import Solution

HEAD_BITS = 21
# The most that a coefficient may be off, relative to itself.
OLS_ERROR = 1e-15
RIDGE_ERROR = 1e-8
RAW_BITS = 200  # more than cancellation takes from weights that float64 can vouch for
UNDERFLOW_DIGITS = 150  # past this size of x^degree, a top weight of zero has underflowed
SPLITTER = 2.0**27 + 1  # Dekker's constant, for cutting a float into halves


def coefficients(solution: Solution) -> Array:
    """The weights of 1, x, x², …, or a refusal if float64 cannot hold them."""
    problem = solution.problem
    w = _refined(solution) if solution.w is None else solution.w
    if w is None:
        w = exact.solve(problem, from_points=problem.data.n <= FEW).w
    reach = math.log10(problem.data.reach) * problem.degree
    underflowed = solution.c[-1] and not w[-1] and reach > UNDERFLOW_DIGITS and not problem.lam
    if underflowed or not np.isfinite(w).all():
        raise ValueError(
            f"the coefficient of x^{problem.degree} is beyond float64's range; the curve and "
            "its equation are still right, but to read coefficients, rescale x"
        )
    return frozen(w + 0.0)  # a copy, with no −0


@np.errstate(all="ignore")  # an overflow fails the test of accuracy
def _refined(solution: Solution) -> Array | None:
    """The raw weights, or None if float64 cannot vouch for their digits."""
    problem = solution.problem
    basis = solution.basis
    c = solution.c
    error = solution.error
    data = problem.data
    if problem.lam:
        w = raw_weights(basis, c)
        C = basis.to_raw()
        allowed = RIDGE_ERROR
        errors = error * lengths(C @ problem.whitened.V) + EPS * abs(C) @ abs(c)
    elif data.points is None or data.n > FEW:
        return raw_weights(basis, c)
    elif data.has_bars:
        return None  # the refinement knows nothing of error bars
    else:  # one Newton step, on an accurate gradient
        V = problem.whitened.V
        step = V @ (_downhill(basis, c, *data.points) @ V)
        w = raw_weights(basis, c, step)
        allowed = OLS_ERROR
        error += EPS * data.y_size * math.sqrt(data.n)  # the level is rounded too
        left = error * (2.0**-HEAD_BITS + problem.whitened.drift)  # after the step
        errors = left * lengths(basis.to_raw() @ V)
    return w if np.isfinite(w).all() and (errors <= allowed * abs(w)).all() else None


def raw_weights(basis: Basis, c: Array, extra: Array | None = None) -> Array:
    """The raw weights of the curve c + extra, by Horner's rule on polynomials."""
    extra = 0 * c if extra is None else extra
    with precision(RAW_BITS):
        weights = [flint.arb(a) + b for a, b in zip(c.tolist(), extra.tolist())]
        curve = flint.arb_poly(weights[-1:])
        for k in reversed(range(len(c) - 1)):
            curve = curve * flint.arb_poly([-basis.nodes[k], 1]) * basis.scales[k] + weights[k]
    return np.array([float(curve[k]) for k in range(len(c))])


def _downhill(basis: Basis, c: Array, x: Array, y: Array) -> Array:
    """Nᵀ(y − Nc), to 21 more bits than float64 would give."""
    N = basis.at(x)
    # What each factor and each product lost to rounding, relative to itself, adds up along N.
    factors, lost = _difference(x, np.array(basis.nodes)[:, None])
    high, low = _halves(N[:-1])
    upper, lower = _halves(factors)
    products = N[:-1] * factors
    rounded_off = ((high * upper - products) + high * lower + low * upper) + low * lower  # Dekker
    lost = N[:-1] * lost + rounded_off
    slips = np.cumsum(lost / np.where(products, products, 1), axis=0)

    sizes = 2.0 ** np.frexp(abs(N).max(axis=1))[1]
    N = N / sizes[:, None]
    c = c * sizes
    head = _head(N, 1)
    c_head = _head(c, abs(c).max())
    tail = N - head
    tail[1:] += N[1:] * slips
    r, r_tail = _difference(y, c_head @ head)
    curve_tail = (c - c_head) @ head + c @ tail
    r, r_tail = _difference(r, curve_tail - r_tail)
    r_head = _head(r, abs(r).max())
    from_tails = head @ (r - r_head + r_tail) + tail @ r
    return sizes * (head @ r_head + from_tails)


def _head(a: Array, largest: float) -> Array:
    """Round to 21 bits of `largest`, by adding a number so big that the other bits fall off."""
    big = math.ldexp(1.5, math.frexp(largest)[1] + 52 - HEAD_BITS)
    return (a + big) - big


def _halves(a: Array) -> tuple[Array, Array]:
    """Two 26-bit numbers whose sum is a, so that their products are exact."""
    big = SPLITTER * a
    high = big - (big - a)
    return high, a - high


def _difference(a: Array, b: Any) -> tuple[Array, Array]:
    """a − b, and what the subtraction rounded away (Knuth's two-sum)."""
    total = a - b
    part = total - a
    return total, (a - (total - part)) - (b + part)
