"""Least squares and ridge regression, solved directly."""

from numpy.typing import ArrayLike

from .fit import Fit
from .minimiser import Minimiser, minimise
from .problem import pose


def solved(minimiser: Minimiser, accuracy: float = 1e-15) -> Fit:
    """The Fit of a minimiser, each coefficient right to `accuracy` (1e-7 for ridge)."""
    problem = minimiser.problem
    minimiser.accuracy = 1e-7 if problem.lam else accuracy
    note = "" if problem.unique else "this one has the smallest weights"
    return Fit("ridge" if problem.lam else "ols", minimiser, minimiser, note=note)


def ols(x: ArrayLike, y: ArrayLike, degree: int) -> Fit:
    """Minimise ½‖Xw − y‖². If many curves do, return the one of smallest ‖w‖.

    Examples
    --------
    >>> ols([0, 1, 2, 3], [1, 4, 7, 10], degree=1).coef.round(12)
    array([1., 3.])
    """
    return ridge(x, y, degree, 0.0)


def ridge(
    x: ArrayLike, y: ArrayLike, degree: int, lam: float, *, penalize_intercept: bool = True
) -> Fit:
    """Minimise ½‖Xw − y‖² + ½λ‖w‖², that is, solve (XᵀX + λI)w = Xᵀy.

    Examples
    --------
    >>> ridge([-1, 0, 1], [7, 10, 13], degree=1, lam=2).equation()
    'y = 6 + 1.5*x'
    >>> ridge([-1, 0, 1], [7, 10, 13], degree=1, lam=2, penalize_intercept=False).equation()
    'y = 10 + 1.5*x'
    """
    return solved(minimise(pose(x, y, degree, lam, penalize_intercept)))
