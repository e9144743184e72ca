"""The lasso, solved exactly by an active-set method.

Once we know which weights are not zero, and their signs, the lasso is a linear system. So guess,
solve, and mend the guess; the loss falls every time, and there are finitely many guesses.
Coordinate descent, the usual method, crawls on columns as alike as powers of x.
"""

from dataclasses import replace
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike

from . import precise
from .checks import Array
from .closed_form import solved
from .curve import PreciseCurve
from .fit import Fit
from .minimiser import minimise
from .problem import pose


def active_set(A: Array, b: Array, penalty: Array, digits: int) -> Array:
    """Minimise ½wᵀAw − bᵀw + Σ penalty·|w|, in Decimals."""
    w, signs = 0 * b, np.zeros(len(b), object)
    slack = Decimal(10) ** (-digits // 4)
    # A trace of ridge keeps the system solvable while there are more active weights than points.
    A = A + np.diag(A.diagonal() * slack**2)
    while True:
        pull = b - A @ w
        excess = np.where(signs == 0, abs(pull) - penalty - slack * (penalty + abs(b)), -1)
        if excess.max() <= 0:  # no zero weight is pulled harder than the penalty holds it
            return w
        j = excess.argmax()
        signs[j] = 1 if pull[j] > 0 else -1
        while True:
            on = np.flatnonzero(signs)
            L = precise.cholesky(A[np.ix_(on, on)], spare=digits)
            assert L is not None
            target = precise.backward(L, precise.forward(L, (b - penalty * signs)[on]))
            crossing = [
                (w[k] / (w[k] - t), k) for k, t in zip(on, target) if t * signs[k] < 0 < penalty[k]
            ]
            if not crossing:
                w[on] = target
                break
            fraction, k = min(crossing)  # go as far as the first weight that reaches zero
            w[on] += fraction * (target - w[on])
            w[k], signs[k] = Decimal(0), 0


def lasso(
    x: ArrayLike, y: ArrayLike, degree: int, lam: float, *, penalize_intercept: bool = True
) -> Fit:
    """Minimise ½‖Xw − y‖² + λ‖w‖₁, which sets some weights to exactly zero.

    Examples
    --------
    >>> lasso([-1, 0, 1], [9, 10, 11], degree=1, lam=3).coef
    array([9., 0.])
    """
    problem = pose(x, y, degree, lam, penalize_intercept)
    if not problem.lam:
        return replace(solved(minimise(problem)), method="lasso")
    if problem.points is None:
        minimise(replace(problem, lam=0.0))  # refuses if the reduced problem has lost the curve
    mid, scale, degree = problem.basis
    span = abs(np.log10(abs(mid) + 1 / scale)) * degree  # digits between x⁰ and x^degree
    digits = 4 * (precise.enough_digits(problem) + round(span))
    with precise.working(digits):
        A, b = precise.normal_equations(problem)
        w = active_set(A, b, precise.decimals(problem.penalty), digits)
    return Fit("lasso", PreciseCurve(problem, w, digits), None)
