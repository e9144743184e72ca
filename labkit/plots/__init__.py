"""The lab's pictures. Each helper returns a panel for one visual role; `figure` lays them out."""

from .curves import bundle, curves, own_data, padded, residuals
from .errors import heat_map, lines, loss_curves, misses, weights
from .fonts import teach_pyplot_chinese
from .paths import conjugacy, contours, parabola
from .picture import Picture, figure
from .style import CG, GD, OLS, RIDGE, TEST, TRAINING
from .style import DATA as GUIDE  # for a prediction, or a closed form to compare with

teach_pyplot_chinese()

__all__ = [
    "CG",
    "GD",
    "GUIDE",
    "OLS",
    "RIDGE",
    "TEST",
    "TRAINING",
    "Picture",
    "bundle",
    "conjugacy",
    "contours",
    "curves",
    "figure",
    "heat_map",
    "lines",
    "loss_curves",
    "misses",
    "own_data",
    "padded",
    "parabola",
    "residuals",
    "weights",
]
