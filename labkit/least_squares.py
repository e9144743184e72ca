"""Least squares and ridge regression: by the normal equations, or by a solver of your own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import numerics
from .fit import Fit
from .language import _
from .numerics import Array, Problem, pose, run_foreign


def normal_equations(X: Array, y: Array, lam: float | Array) -> Array:
    """Solve (XᵀX + λI)w = Xᵀy. `lam` is one number, or one for each weight."""
    A = X.T @ X + lam * np.eye(X.shape[1])
    return np.linalg.solve(A, X.T @ y)


def closed_form(problem: Problem) -> Fit:
    """Hand the problem to `normal_equations`.

    Its X does not hold powers of x, which are so nearly dependent that XᵀX would lose its digits.
    It holds other polynomials that make the same curves, and has one row for each weight. Where
    even that is not enough, or many curves fit, `solve` uses exact arithmetic in its place.
    """
    solution = numerics.solve(problem, normal_equations)
    note = "" if problem.unique else _("this is the solution of least norm")
    return Fit("ridge" if problem.lam else "ols", _curve=solution, _best=solution, note=note)


def ols(x: ArrayLike, y: ArrayLike, degree: int, *, sigma: ArrayLike | None = None) -> Fit:
    """Minimise ½‖Xw − y‖². If many curves do, return the solution of least norm.

    `sigma` gives each y's error bar, by which its residual is then divided. No standard error
    is then smaller than the bars imply.

    Examples
    --------
    >>> ols([0, 1, 2, 3], [1, 4, 7, 10], degree=1).coef
    array([1., 3.])
    """
    return closed_form(pose(x, y, degree, sigma=sigma))


def ridge(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float,
    *,
    penalize_intercept: bool = True,
    sigma: ArrayLike | None = None,
) -> Fit:
    """Minimise ½‖Xw − y‖² + ½λ‖w‖².

    Examples
    --------
    >>> ridge([-1, 0, 1], [7, 10, 13], degree=1, lam=2).equation()
    'y = 6 + 1.5*x'
    """
    return closed_form(pose(x, y, degree, lam, penalize_intercept, sigma))


def fit_with(
    solve: Callable[..., Any],
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0,
    *,
    steps: int = 10**6,
) -> Fit:
    """Fit with your own `solve(X, y, lam)`, and see how many of its digits are right.

    It gets the real design matrix. It may return the weights, or yield them at each step, and is
    then stopped after `steps`. The weights of the Fit are yours; the closed form only judges them.
    """
    best = numerics.solve(pose(x, y, degree, lam), normal_equations)
    return Fit("yours", *run_foreign(solve, x, y, best, steps))
