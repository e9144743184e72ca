"""Panels with x across: points, fitted curves, bands and residuals."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..data import Function
from ..experiments import Setting
from ..fit import Fit
from ..language import _, joined
from ..numerics import Array
from ..text import printable
from . import fonts, style
from .picture import Panel, Picture, figure

Span = tuple[float, float]

MOST_POINTS = 5000  # more would only blacken the picture
MOST_BARS = 500
FEW_POINTS = 40  # more are drawn smaller, and behind the curves
MANY_POINTS = 500
MOST_CURVES = 30  # of a bundle
COINCIDE = 0.03  # a curve this near to another, as a fraction of y's range, is hidden by it


def shown(n: int, most: int = MOST_POINTS) -> Array | slice:
    """Which of n points to draw. A random sample, as every k-th point could alias a cycle."""
    return slice(None) if n <= most else np.random.default_rng(0).choice(n, most, replace=False)


def scatter(ax: Axes, x: Array, y: Array, label: str = "", colour: str = style.DATA) -> None:
    """Draw data points, smaller when there are many."""
    some = shown(len(x))
    [dots] = ax.plot(x[some], y[some], "o", color=colour, ms=5, mew=0, zorder=3, label=label)
    if len(x) > FEW_POINTS:
        dots.set(ms=3 if len(x) <= MANY_POINTS else 1.2, zorder=1, alpha=0.6)


def padded(values: Array, margin: float, least: float = 0) -> Span:
    """Limits that leave a margin, as a fraction of the range, on each side."""
    low, high = np.min(values), np.max(values)
    size = high - low
    if size == 0:  # a constant still needs some room
        size = abs(high) or 1
    pad = max(least, margin * size)
    return low - pad, high + pad


def limits(setting: Setting) -> tuple[Span, Span]:
    """Limits of x and y that hold a setting's points, and that no wild fit will change."""
    truth = setting.f(setting.grid)
    return padded(setting.grid, 0.03), padded(truth, 0.45, least=3 * setting.noise)


def frame(ax: Axes, setting: Setting) -> None:
    """Draw a setting's true curve."""
    across, up = limits(setting)
    ax.plot(
        setting.grid,
        setting.f(setting.grid),
        color=style.TRUTH,
        lw=1.5,
        ls="--",
        label=_("true curve"),
    )
    ax.set(xlabel="x", ylabel="y", xlim=across, ylim=up)


def curves(
    x: Array,
    y: Array,
    fits: Mapping[str, Function] | None = None,
    setting: Setting | None = None,
    *,
    title: str = "",
    band: Function | None = None,
    held_out: tuple[Array, Array] | None = None,
    legend: bool = True,
    colours: style.Colours = (),
    **axes: Any,
) -> Panel:
    """Points and fitted curves, over the true curve if there is a `setting`.

    `band` gives a half-width around the first fit. Other keywords, such as `xlim`, go to the axes.
    """
    named = fits or {}

    def draw(ax: Axes) -> None:
        ax.set(xlim=padded(x, 0.03), ylim=padded(y, 0.2), xlabel="x", ylabel="y", title=title)
        if setting:
            frame(ax, setting)
        ax.locator_params(axis="x", nbins=7)  # or quarters' labels touch
        ax.set(**axes)
        scatter(ax, x, y, _("training data") if held_out else "")
        if held_out:
            scatter(ax, *held_out, _("test data"), style.TEST)
        domain = setting.domain if setting else (x.min(), x.max())
        span: Span = axes.get("xlim") or domain
        grid = np.linspace(*span, 400)
        pens = style.pens(colours or style.by_method(named))
        drawn = np.array([fit(grid) for fit in named.values()])
        for i, (label, values, pen) in enumerate(zip(named, drawn, pens)):
            gaps = abs(drawn[:i] - values).max(axis=1)
            hidden = np.sum(gaps < COINCIDE * np.ptp(y))
            if hidden:  # different solvers often draw one curve, and each should show
                pen["linestyle"] = style.DASHES[hidden % len(style.DASHES)]
            ax.plot(grid, values, label=label, **pen)
            if band and i == 0:
                half = band(grid)
                ax.fill_between(grid, values - half, values + half, fc=pen["color"], alpha=0.2)
        if legend and (named or setting):
            ax.legend()

    return draw


def bundle(setting: Setting, fitted: Array, title: str) -> Panel:
    """Some of many fitted curves (a row each, on the setting's grid), and the mean of them all."""

    def draw(ax: Axes) -> None:
        ax.plot(setting.grid, fitted[:MOST_CURVES].T, color=style.OLS, lw=0.7, alpha=0.3)
        ax.plot(setting.grid, fitted.mean(axis=0), color=style.OLS, label=_("mean fit"))
        frame(ax, setting)
        ax.set(title=title)
        ax.legend(loc="upper right")

    return draw


def residuals(x: Array, y: Array, fit: Fit, title: str = "", **look: Any) -> Panel:
    """What the fit leaves over. A pattern here is a part of the curve that it missed."""
    zero = {"": np.zeros_like}
    return curves(
        x,
        y - fit(x),
        zero,
        title=title,
        legend=False,
        colours=[style.ROLES[fit.method]],
        ylabel=_("residual"),
        **look,
    )


def label(ax: Axes, x_name: str, y_name: str) -> None:
    """Label axes with a user's own words, in fonts that can draw them."""
    for axis, name in ((ax.xaxis, x_name), (ax.yaxis, y_name)):
        text = textwrap.fill(printable(name), 36, max_lines=2, placeholder="…")
        axis.set_label_text(text, fontfamily=fonts.families_for(text))


def own_data(
    x: Array, y: Array, fit: Fit, x_name: str = "x", y_name: str = "y", sigma: Array | None = None
) -> Picture:
    """A user's points with any error bars, the fit with its interval, and the residuals."""
    banded = fit.noise is not None
    title = _("Degree {degree}", degree=fit.degree)
    caption = _(
        "The data with a fit of degree {degree}, and the residuals that it leaves.",
        degree=fit.degree,
    )
    if banded:
        title = _("Degree {degree}, with the curve's 95% interval", degree=fit.degree)
        meaning = _(
            "The band is a confidence interval for the curve, not for single points. "
            "It assumes an adequate model and independent noise."
        )
        caption = joined(caption, meaning)

    def half_width(at: Array) -> Array:
        _low, high = fit.interval(at)
        return high - fit(at)

    band = half_width if banded else None

    def mark(ax: Axes, heights: Array) -> None:
        if sigma is not None and len(x) <= MOST_BARS:
            ax.errorbar(x, heights, sigma, fmt="none", color=style.DATA, lw=1)
            ax.set(ylim=padded(np.r_[heights - sigma, heights + sigma], 0.1))
        ax.plot(
            x[fit.outliers],
            heights[fit.outliers],
            "o",
            color=style.ALARM,
            fillstyle="none",
            ms=11,
            mew=1.5,
            label=_("suspect (fitted too)"),
        )

    def left(ax: Axes) -> None:
        curves(x, y, {"_fit": fit}, title=title, band=band, legend=False)(ax)
        mark(ax, y)
        if len(fit.outliers):
            ax.legend(edgecolor=style.TRUTH)  # or its key would look like one more point
        label(ax, x_name, y_name)

    def right(ax: Axes) -> None:
        heading = _("Residuals")
        if len(x) > MOST_POINTS:
            heading = _("Residuals ({some:,} of {n:,} points drawn)", some=MOST_POINTS, n=len(x))
        # Beside the curve, the band is often too thin to see.
        residuals(x, y, fit, heading, band=band)(ax)
        ax.autoscale(axis="y")
        mark(ax, y - fit(x))
        label(ax, x_name, _("residual"))

    return figure(left, right, caption=caption)
