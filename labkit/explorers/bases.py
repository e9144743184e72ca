"""What one least-squares fit costs, and how well it comes out, in each of three bases.

Every distance here is ‖Xw − Xŵ‖/‖y‖: how far the fitted values are from the exact ones, beside
the data. It does not depend on the basis, and neither descent nor CG ever lets it rise.
"""

import math
from collections.abc import Callable
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat
from numpy.polynomial.chebyshev import chebvander
from numpy.polynomial.polynomial import polyvander

from ..conjugate import conjugate_steps
from ..language import _
from ..numerics import EPS, Array, checks, precision

CLOSE = 1e-3  # an iteration has converged at this distance
MOST_CG_STEPS = 500
MOST_KAPPA = 1e28  # beyond this, rounding in X spoils the first two digits of κ
BITS = 2000  # stands in for exact arithmetic: 600 digits, of which κ costs log₁₀ κ
BASES = {
    "powers": _("powers of x"),
    "centred": _("centred powers"),
    "chebyshev": _("Chebyshev"),
}
SOLVERS: dict[str, Callable[[Array, Array], Array]] = {
    "inv": lambda X, y: np.linalg.inv(X.T @ X) @ (X.T @ y),
    "solve": lambda X, y: np.linalg.solve(X.T @ X, X.T @ y),
    "lstsq": lambda X, y: np.linalg.lstsq(X, y)[0],
}


class Conditioning(NamedTuple):
    """One basis's results. `weights` and `digits` have an entry for each of SOLVERS.

    κ and descent's steps are infinite beyond MOST_KAPPA, and CG's beyond MOST_CG_STEPS. Those of
    CG, and the digits, depend on how the machine rounds.
    """

    kappa: float
    descent_steps: float
    cg_steps: float
    weights: dict[str, Array]
    digits: dict[str, float]


def design(x: Array, degree: int, basis: str, domain: tuple[float, float]) -> Array:
    """The design matrix. All bases but the powers of x first move the domain to [−1, 1].

    Examples
    --------
    >>> design(np.array([0, 0.5, 1]), 2, "chebyshev", (0, 1)).tolist()
    [[1.0, -1.0, 1.0], [1.0, 0.0, -1.0], [1.0, 1.0, 1.0]]
    """
    if basis not in BASES:
        raise ValueError(f"there is no basis {basis!r}; choose from {', '.join(BASES)}")
    if basis == "powers":
        return polyvander(x, degree)
    low, high = domain
    t = (2 * x - low - high) / (high - low)
    return polyvander(t, degree) if basis == "centred" else chebvander(t, degree)


def measure(x: Array, y: Array, degree: int, basis: str) -> Conditioning:
    """Fit without a penalty, in a basis on the range of x, by every method.

    Examples
    --------
    >>> found = measure(np.array([0, 0.5, 1]), np.array([1.0, 2, 3]), 1, "centred")
    >>> round(found.kappa, 9), found.descent_steps, found.cg_steps
    (1.5, 6, 2)
    """
    degree = checks.whole(degree, "degree")
    needed = max(degree + 1, 2)  # one x would have no range
    if len(np.unique(x)) < needed:
        raise ValueError(f"degree {degree} needs {needed} distinct x; add points, or lower it")
    if not y.any():
        raise ValueError("every y is zero, so there is nothing to fit")
    domain = float(x.min()), float(x.max())
    X = design(x, degree, basis, domain)
    weights = {name: _attempt(solver, X, y) for name, solver in SOLVERS.items()}
    with precision(BITS):
        exact_X = arb_mat(design(np.array([*map(arb, x.tolist())]), degree, basis, domain).tolist())
        normal = exact_X.transpose() * exact_X
        fitted = exact_X * normal.solve(exact_X.transpose() * _column(y), algorithm="approx")
        misses = {name: _floats(exact_X * _column(w) - fitted) for name, w in weights.items()}
    digits = {name: _digits(miss, y) for name, miss in misses.items()}
    kappa, descent_steps = _descent(X, y)
    return Conditioning(kappa, descent_steps, _cg_steps(X, y, _floats(fitted)), weights, digits)


def _attempt(solver: Callable[[Array, Array], Array], X: Array, y: Array) -> Array:
    """A solver's weights, or NaN if rounding has made XᵀX singular."""
    try:
        return solver(X, y)
    except np.linalg.LinAlgError:
        return np.full(X.shape[1], np.nan)


def _column(values: Array) -> arb_mat:
    return arb_mat(len(values), 1, values.tolist())


def _floats(column: arb_mat) -> Array:
    return np.array([float(entry) for entry in column.entries()])


def _distance(miss: Array, y: Array) -> float:
    return float(np.linalg.norm(miss) / np.linalg.norm(y))


def _digits(miss: Array, y: Array) -> float:
    distance = _distance(miss, y)
    return -math.log10(max(distance, EPS)) if distance < 1 else 0.0  # NaN has none


def _descent(X: Array, y: Array) -> tuple[float, float]:
    """κ(XᵀX), and the steps that descent needs from zero, at half its stability limit.

    With X = USVᵀ, each step multiplies the miss along column i of U by 1 − (sᵢ/s₀)².
    """
    U, s, _Vt = np.linalg.svd(X, full_matrices=False)
    shares = (s / s[0]) ** 2
    if shares[-1] < 1 / MOST_KAPPA:
        return math.inf, math.inf
    first_miss = U.T @ y
    decay = np.log1p(-np.minimum(shares, 1 - EPS))  # 1 − share itself would round to 1

    def has_converged(steps: int) -> bool:
        return _distance(first_miss * np.exp(float(steps) * decay), y) <= CLOSE

    too_few = -1
    enough = math.ceil(-math.log(CLOSE) / shares[-1])  # even for the slowest direction alone
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        if has_converged(middle):
            enough = middle
        else:
            too_few = middle
    return float(1 / shares[-1]), enough


def _cg_steps(X: Array, y: Array, fitted: Array) -> float:
    """The steps that standard CG takes from zero, in ordinary floats."""
    start = np.zeros(X.shape[1])
    iterates = islice(conjugate_steps(X.T @ X, X.T @ y, start, tol=0), MOST_CG_STEPS)
    with np.errstate(all="ignore"):  # a run that has failed may overflow
        for step, w in enumerate(chain([start], iterates)):
            if _distance(X @ w - fitted, y) <= CLOSE:
                return step
    return math.inf
