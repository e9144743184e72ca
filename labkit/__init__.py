"""Fit polynomials by least squares, ridge, gradient descent and conjugate gradients.

Every solver minimises the same loss, L(w) = ½‖Xw − y‖² + ½λ‖w‖², where X[i, j] = x[i]^j.

Read the files in this order: data, least_squares, descent, conjugate, fit; then, if you like,
selection and sparse. Each solver's file opens with the textbook method. You can skip `numerics`,
which checks the input, keeps rounding under control and judges the answers.
"""

from typing import Any

from .conjugate import conjugate_gradient
from .data import make_data
from .descent import gradient_descent, max_stable_lr, sgd
from .files import read_xy
from .fit import Fit
from .least_squares import ols, ridge
from .selection import Sweep, auto_fit, degree_sweep, ridge_path
from .sparse import lasso

__all__ = [
    "Fit",
    "Sweep",
    "auto_fit",
    "conjugate_gradient",
    "degree_sweep",
    "explore",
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


def explore(x: Any = None, y: Any = None, *, seed: int = 0) -> Any:
    """In Jupyter: sliders for the degree, N and λ on the noisy sine, or on your own x and y."""
    from . import explorers  # only now, so that importing labkit stays quick

    return explorers.explore(x, y, seed=seed)
