"""Live sliders for each lesson, all on one mechanism, `Explorer`.

Keywords set where the controls start, as in `ridge(degree=25, n=20)`.
"""

from .conditioning import conditioning
from .fitting import data, everything, least_squares, overfitting, ridge
from .live import Explorer
from .own import own_data
from .stepping import conjugate, descent, descent_path
from .yours import explore, your_cg, your_descent, your_ols, your_ridge

__all__ = [
    "Explorer",
    "conditioning",
    "conjugate",
    "data",
    "descent",
    "descent_path",
    "everything",
    "explore",
    "least_squares",
    "overfitting",
    "own_data",
    "ridge",
    "your_cg",
    "your_descent",
    "your_ols",
    "your_ridge",
]
