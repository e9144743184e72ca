"""The lab's pictures. Each helper returns a panel for one visual role; `figure` lays them out."""

from .curves import bundle, curves, own_data, residuals
from .errors import heat_map, lines, loss_curves
from .paths import contours, parabola
from .picture import Picture, figure
from .style import teach_pyplot_chinese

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
    "own_data",
    "parabola",
    "residuals",
]
