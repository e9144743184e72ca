"""One look for every picture. Each colour means one thing; most are Okabe and Ito's."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedFormatter, FixedLocator, LogLocator, NullLocator

from ..fit import Fit
from ..text import number, scientific
from . import fonts

DATA, TRUTH, FAINT, ALARM = "#222222", "#8a8a8a", "#cccccc", "#b00020"
OLS = "#0072b2"
RIDGE = "#009e73"
GD = "#d55e00"
CG = "#cc79a7"
TRAINING = "#56b4e9"
TEST = "#e69f00"
ROLES = {  # by a Fit's method, or by the kind of error
    "ols": OLS,
    "ridge": RIDGE,
    "scaled_ridge": RIDGE,
    "auto_fit": RIDGE,
    "gradient_descent": GD,
    "conjugate_gradient": CG,
    "sgd": "#8c510a",
    "lasso": "#5e3c99",
    "yours": ALARM,
    "training": TRAINING,
    "test": TEST,
    "leave-one-out": "#332288",
}
Fits = Mapping[str, Fit]
Colours = Sequence[str | None]
DASHES: list[Any] = ["-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5))]
SHORT_AXIS = 150  # a log axis whose ends have a smaller ratio has room for ticks at 2 and 5
LEAST_PLAIN, MOST_PLAIN = 2e-4, 9e5  # the ticks of an axis between these are written out

_SETTINGS: Any = {
    "font.size": 10.5,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#ececec",
    "legend.fontsize": 9.5,
    "legend.framealpha": 0.85,
    "legend.edgecolor": "none",
    "legend.labelspacing": 0.3,
    "lines.linewidth": 2,
    "text.parse_math": False,  # a column called "cost in $ per $" is text
}


def styled() -> AbstractContextManager[None]:
    """Apply the look inside a `with` block, over matplotlib's defaults, and change nothing else."""
    defaults = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
    return matplotlib.rc_context(
        defaults | _SETTINGS | {"font.family": [fonts.DEFAULT, *fonts.chinese()]}
    )


def by_method(fits: Mapping) -> Colours:
    """Each fit's own colour, if that tells them all apart."""
    colours = [ROLES.get(getattr(fit, "method", "")) for fit in fits.values()]
    return colours if len(set(colours)) == len(colours) else [None] * len(colours)


def pens(colours: Colours) -> list[dict[str, Any]]:
    """A pen for each line. None is the next colour of a ramp, and a repeated colour is dashed."""
    ramp = matplotlib.colormaps["viridis"](np.linspace(0, 0.85, colours.count(None)))
    chosen = []
    for i, colour in enumerate(colours):
        repeat = colours[:i].count(colour)
        pen = {"color": colour or tuple(ramp[repeat])}
        dash = repeat + 1 if colour == DATA else repeat  # a guide is never solid
        if dash:
            pen["linestyle"] = DASHES[dash % len(DASHES)]
        chosen.append(pen)
    return chosen


def log_ticks(low: float, high: float) -> dict[float, str]:
    """The ticks of a log axis, in plain characters, which draw much faster than typeset maths."""
    multiples = (1, 2, 5) if high < SHORT_AXIS * low else (1,)
    locator = LogLocator(subs=multiples, numticks=7)
    plain = (
        low > LEAST_PLAIN and high < MOST_PLAIN
    )  # or else powers of ten throughout, not a mixture
    write = number if plain else scientific
    return {value: write(value) for value in locator.tick_values(low, high)}


def finish(ax: Axes) -> None:
    """Label the axes that are not linear."""
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            ticks = log_ticks(*sorted(axis.get_view_interval()))
            axis.set_major_locator(FixedLocator(list(ticks)))
            axis.set_major_formatter(FixedFormatter(list(ticks.values())))
            axis.set_minor_locator(NullLocator())
        elif axis.get_scale() == "symlog":
            axis.set_major_formatter(lambda value, _: number(value))
