"""Panels that show where a solver stepped."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ..language import _
from ..least_squares import ols
from ..numerics import Array
from . import style
from .picture import Panel
from .style import Fits

NUMBERED = 9  # later steps lie too close together


def ellipses(x: Array, centre: Array) -> Array:
    """The contours of a straight line's loss, around its minimiser, as one broken line."""
    R = np.linalg.qr(np.vander(x, 2, increasing=True), "r")  # ‖Rw‖ = ‖Xw‖ for every w
    angle = np.append(np.linspace(0, 2 * np.pi, 120), np.nan)  # the NaN lifts the pen
    ellipse = np.linalg.inv(R) @ [np.cos(angle), np.sin(angle)]
    through_zero = np.linalg.norm(R @ centre)  # the size of the contour on which descent starts
    sizes = through_zero * np.arange(1, 11) / 5
    return centre[:, None] + np.hstack([size * ellipse for size in sizes])


def contours(x: Array, y: Array, fits: Fits) -> Panel:
    """The paths of straight-line fits over the contours of their loss. A star marks the minimum."""

    def draw(ax: Axes) -> None:
        centre = ols(x, y, 1).coef
        ax.plot(*ellipses(x, centre), color=style.FAINT, lw=1)
        ax.plot(*centre, "*", color=style.DATA, ms=11, zorder=4)
        for (label, fit), pen in zip(fits.items(), style.pens(style.by_method(fits))):
            path = fit.history.w if fit.history else fit.coef[None]
            ax.plot(*path.T, "o-", color=pen["color"], ms=3.5, lw=1.3, label=label)
        reach = 0.65 * abs(centre).max()
        w0, w1 = centre / 2
        ax.set(xlim=(w0 - 1.7 * reach, w0 + 1.7 * reach), ylim=(w1 - reach, w1 + reach))
        ax.set(xlabel=_("w₀ (intercept)"), ylabel=_("w₁ (slope)"), aspect="equal")
        ax.legend(loc="lower left")

    return draw


def parabola(path: Sequence[float]) -> Panel:
    """Descent on y = x², with its first steps numbered."""

    def draw(ax: Axes) -> None:
        steps = np.array(path)
        x = np.linspace(-1.1, 1.1, 200) * abs(steps).max()
        ax.plot(x, x**2, color=style.TRUTH, lw=1.5)
        ax.plot(steps, steps**2, "o", color=style.GD, ms=5)
        for k, at in enumerate(steps[:NUMBERED]):
            ax.annotate(str(k), (at, at**2), (7, -7), textcoords="offset points", color=style.GD)
        ax.set(xlabel="x", ylabel="x²")

    return draw
