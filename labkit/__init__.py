"""Fit polynomials by least squares, ridge, gradient descent and conjugate gradients.

All but the lasso minimise the same loss, L(w) = ½‖Xw − y‖² + ½λ‖w‖², where X[i, j] = x[i]^j.

Read the files in this order: data, least_squares, descent, conjugate, fit; then, if you like,
selection and sparse. (experiments and text serve the notebooks.) Each solver's file opens
with the textbook method. You need not read `numerics`, but the solvers use four of its words:

Problem
    Your data, degree and λ, checked. `pose` makes one.
System
    A stand-in X, y and lam with only a row for each weight. It is scaled so that its loss divided
    by its own len(y) is L/N, so a loop can treat it as if it were all the data. `raw_system()` is
    in the weights of 1, x, x², …, and `system()` in those of a well-conditioned basis.
Solution
    A curve that is offered as the answer.
Judge
    It runs an iteration, records it, and compares it with the closed form. Its `start` is the
    first weights, translated for the system.
"""

from typing import Any

from .conjugate import conjugate_gradient
from .data import make_data
from .descent import gradient_descent, max_stable_lr, sgd
from .files import read_xy
from .fit import Fit
from .least_squares import fit_with, ols, ridge
from .measurements import auto_fit
from .selection import Sweep, degree_sweep, ridge_path
from .sparse import lasso

__version__ = "0.4.0"
__all__ = [
    "Fit",
    "Sweep",
    "auto_fit",
    "conjugate_gradient",
    "degree_sweep",
    "explore",
    "fit_with",
    "gradient_descent",
    "lasso",
    "make_data",
    "max_stable_lr",
    "ols",
    "read_xy",
    "ridge",
    "ridge_path",
    "sgd",
]


def explore(x: Any = None, y: Any = None, **start: Any) -> Any:
    """In Jupyter: sliders for the degree, N and λ on the noisy sine, or on your own x and y.

    Keywords set where they start, as in `explore(degree=9, n=10, lam=2e-5, seed=1)`.
    With `solve`, your own solver is drawn too, as for `fit_with`.
    """
    from . import explorers  # only now, so that importing labkit stays quick

    return explorers.explore(x, y, **start)
