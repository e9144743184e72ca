"""The lasso, solved exactly by an active-set method.

Once we know which weights are not zero, and their signs, the lasso is a linear system. So guess,
solve, and mend the guess; the loss falls every time, and there are finitely many guesses.
Coordinate descent, the usual method, is slow on nearly dependent columns like powers of x.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .fit import Fit
from .least_squares import closed_form
from .numerics import Array, Solution, pose, solve_precisely

GUESSES = 5  # ridge fits in the first guess
TINY = 1e-300  # keeps that guess from dividing by 0
SLACK = 1e-27  # a pull must beat the penalty by this fraction, so that rounding cannot win


def active_set(A: Array, b: Array, penalty: Array, solve: Callable[[Array, Array], Array]) -> Array:
    """Minimise ½wᵀAw − bᵀw + Σ penalty·|w|, where A = XᵀX and b = Xᵀy.

    The arrays hold numbers with many digits, and `solve` is `np.linalg.solve` for those.
    NumPy keeps such numbers as objects; `0 * b` makes zeros of their kind.
    """
    # For a first guess, take |w| as w²/|last w|, which is ridge. Keep the weights it pulls on.
    w = 1 + 0 * b
    for _ in range(GUESSES):
        w = solve(A + np.diag(penalty / (abs(w) + TINY)), b)
    w = np.where(abs(b - A @ w) >= penalty / 2, w, 0 * b)
    signs = np.where(w > 0, 1, np.where(w < 0, -1, 0)).astype(object)  # 0 holds a weight at zero
    while True:
        on = np.flatnonzero(signs)
        target = 0 * w  # the minimiser, if the signs are right
        target[on] = solve(A[np.ix_(on, on)], (b - penalty * signs)[on])
        if flipped := [k for k in on if penalty[k] > 0 and target[k] * signs[k] < 0]:
            # Go only as far as the first weight that reaches zero, and hold that one there.
            fraction, k = min((w[k] / (w[k] - target[k]), k) for k in flipped)
            w = w + fraction * (target - w)
            signs[k] = 0
            continue
        w = target
        pull = b - A @ target  # the pull is minus the gradient of the squares
        excess = np.where(signs == 0, abs(pull) - penalty - SLACK * penalty, 0)
        k = np.argmax(excess)
        if not excess[k] > 0:  # no zero weight is pulled harder than the penalty holds it
            return w
        signs[k] = 1 if pull[k] > 0 else -1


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
        return replace(closed_form(problem), method="lasso")
    return Fit("lasso", Solution(problem, *solve_precisely(problem, active_set)), None)
