"""The lab's pictures. Each helper returns a panel for one visual role; `figure` lays them out."""

from .curves import bundle, curves, own_data, padded, residuals
from .errors import heat_map, lines, loss_curves, misses, weights
from .fonts import teach_pyplot_chinese
from .paths import contours, parabola
from .picture import Picture, figure
from .style import DATA, ROLES

OLS = ROLES["ols"]
RIDGE = ROLES["ridge"]
GD = ROLES["gradient_descent"]
CG = ROLES["conjugate_gradient"]
TRAINING = ROLES["training"]
TEST = ROLES["test"]
GUIDE = DATA  # for a prediction, or a closed form to compare with

teach_pyplot_chinese()

__all__ = [
    "Picture",
    "bundle",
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
