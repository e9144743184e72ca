"""Panels that show where a solver stepped."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..fit import Fit
from ..language import _
from ..least_squares import ols
from ..numerics import Array
from . import style
from .picture import Panel
from .style import Fits

NUMBERED = 9  # later steps lie too close together
AROUND_PATH = 0.25  # the margin, as a share of the path's extent
CORNER = 0.04  # the side of a right angle's mark, as a share of the picture's height


def _stretch(x: Array) -> Array:
    """The symmetric S with S² = XᵀX, which turns a straight line's contours into circles."""
    _U, lengths, Vt = np.linalg.svd(np.vander(x, 2, increasing=True), full_matrices=False)
    return Vt.T @ np.diag(lengths) @ Vt


def _circles(radii: Iterable[float]) -> Array:
    """Circles around the origin, as one broken line."""
    angle = np.append(np.linspace(0, 2 * np.pi, 120), np.nan)  # the NaN lifts the pen
    circle = np.array([np.cos(angle), np.sin(angle)])
    return np.hstack([radius * circle for radius in radii])


def _path(fit: Fit) -> Array:
    """The weights at each recorded step, a row each. A closed form has only its answer."""
    return fit.history.w if fit.history else fit.coef[None]


def ellipses(x: Array, centre: Array, start: Array | float = 0) -> Array:
    """The contours of a straight line's loss, around its minimiser, as one broken line."""
    S = _stretch(x)
    through_start = np.linalg.norm(S @ (start - centre))
    radii = through_start * np.arange(1, 11) / 5
    return centre[:, None] + np.linalg.inv(S) @ _circles(radii)


def contours(x: Array, y: Array, fits: Fits) -> Panel:
    """The paths of straight-line fits over the contours of their loss. A star marks the minimum."""

    def draw(ax: Axes) -> None:
        centre = ols(x, y, 1).coef
        starts = (fit.history.w[0] for fit in fits.values() if fit.history)
        start = next(starts, np.zeros(2))
        ax.plot(*ellipses(x, centre, start), color=style.FAINT, lw=1)
        ax.plot(*centre, "*", color=style.DATA, ms=11, zorder=4)
        for (label, fit), pen in zip(fits.items(), style.pens(style.by_method(fits))):
            ax.plot(*_path(fit).T, "o-", color=pen["color"], ms=3.5, lw=1.3, label=label)
        reach = 0.65 * abs(centre - start).max()
        w0, w1 = (start + centre) / 2
        ax.set(xlim=(w0 - 1.7 * reach, w0 + 1.7 * reach), ylim=(w1 - reach, w1 + reach))
        ax.set(xlabel=_("w₀ (intercept)"), ylabel=_("w₁ (slope)"), aspect="equal")
        ax.legend(loc="lower left")

    return draw


def conjugacy(x: Array, y: Array, fit: Fit, *, stretched: bool = False, title: str = "") -> Panel:
    """CG's two steps to a straight line, and the step that steepest descent would take second.

    If `stretched`, they are drawn in z = S(w − w*), where the contours are circles.
    """

    def draw(ax: Axes) -> None:
        centre = ols(x, y, 1).coef
        S = _stretch(x)
        A = S @ S
        start, turn, end = _path(fit)[:3]
        r = A @ (centre - turn)
        steepest = turn + (r @ r) / (r @ A @ r) * r
        points = np.array([start, turn, end, steepest])
        z = (points - centre) @ S
        outer, inner = np.linalg.norm(z[:2], axis=1)
        rings = _circles([outer, inner, inner / 2])
        if stretched:
            points = z
            centre = np.zeros(2)
            ax.update_datalim([(-outer, -outer), (outer, outer)])
            ax.set(xlabel="z₀", ylabel="z₁")
        else:
            rings = centre[:, None] + np.linalg.inv(S) @ rings
            ax.margins(AROUND_PATH)  # whole ellipses would leave the steps too small to see
            ax.set(xlabel=_("w₀ (intercept)"), ylabel=_("w₁ (slope)"))
        start, turn, end, steepest = points
        ax.add_artist(Line2D(*rings, color=style.FAINT, lw=1, label="_contours"))
        ax.plot(*centre, "*", color=style.DATA, ms=11)
        ax.plot(*start, "o", color=style.DATA, ms=4, zorder=4)
        _arrow(ax, start, turn, "p₀", style.DATA)
        _arrow(ax, turn, end, "p₁", style.CG)
        _arrow(ax, turn, steepest, "r₁", style.GD)
        side = CORNER * np.ptp(ax.get_ylim())
        _corner(ax, turn, start, end if stretched else steepest, side)
        ax.set(aspect="equal", adjustable="datalim", title=title)
        ax.legend(loc="upper right")

    return draw


def _arrow(ax: Axes, tail: Array, head: Array, label: str, colour: str) -> None:
    """A line for the legend, with a head on it."""
    ax.plot(*np.transpose([tail, head]), color=colour, lw=1.5, label=label)
    look = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", tuple(head), tuple(tail), arrowprops=look)


def _corner(ax: Axes, at: Array, one: Array, other: Array, side: float) -> None:
    """Mark the angle between the lines from `at` to two points: a square, if it is a right one."""
    u = side * (one - at) / np.linalg.norm(one - at)
    v = side * (other - at) / np.linalg.norm(other - at)
    ax.plot(*np.transpose([at + u, at + u + v, at + v]), color=style.DATA, lw=0.8, label="_corner")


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
