"""Fit polynomials by least squares, ridge, gradient descent and conjugate gradients.

Every solver minimises the same loss, L(w) = ½‖Xw − y‖² + ½λ‖w‖², where X[i, j] = x[i]^j.
Importing labkit loads only NumPy; pictures and sliders load when they are first used.
"""

from typing import Any

from .auto import auto_fit
from .closed_form import ols, ridge
from .conjugate import conjugate_gradient
from .data import make_data
from .descent import gradient_descent, max_stable_lr
from .files import read_xy
from .fit import Fit
from .selection import Sweep, degree_sweep, ridge_path
from .sparse import lasso
from .stochastic import sgd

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
    from . import explorers

    return explorers.explore(x, y, seed=seed)
