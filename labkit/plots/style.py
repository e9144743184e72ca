"""One look for every picture. Each colour means one thing; most are Okabe and Ito's."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ..text import number, scientific
from . import fonts

DATA, TRUTH, FAINT, ALARM = "#222222", "#8a8a8a", "#cccccc", "#b00020"
ROLES = {
    "ols": "#0072b2",
    "ridge": "#009e73",
    "gradient_descent": "#d55e00",
    "conjugate_gradient": "#cc79a7",
    "sgd": "#8c510a",
    "lasso": "#5e3c99",
    "yours": "#b00020",
    "training": "#56b4e9",
    "test": "#e69f00",
    "leave-one-out": "#332288",
}
ROLES |= {"gd": ROLES["gradient_descent"], "cg": ROLES["conjugate_gradient"]}
ROLES |= dict.fromkeys(["auto_fit", "scaled_ridge"], ROLES["ridge"])  # both are penalised
Colours = Sequence[str | None]
DASHES: list[Any] = ["-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5))]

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


def teach_pyplot_chinese() -> None:
    """Put a Chinese font first in a student's own plots. A label with $maths$ tries no other."""
    if fonts.chinese() and matplotlib.rcParams["font.family"] == ["sans-serif"]:
        matplotlib.rcParams["font.family"] = [*fonts.chinese(), "sans-serif"]


def by_method(fits: Iterable[Any]) -> Colours:
    """Each fit's own colour, if that tells them all apart."""
    colours = [ROLES.get(getattr(fit, "method", "")) for fit in fits]
    return colours if len(set(colours)) == len(colours) else [None] * len(colours)


def pens(colours: Colours) -> list[dict[str, Any]]:
    """A pen for each line. None is the next colour of a ramp, and a repeated colour is dashed."""
    ramp = matplotlib.colormaps["viridis"](np.linspace(0, 0.85, colours.count(None)))
    chosen = []
    for i, colour in enumerate(colours):
        repeat = colours[:i].count(colour)
        dash = DASHES[(repeat + (colour == DATA)) % len(DASHES)]
        chosen.append({"color": colour or tuple(ramp[repeat]), "linestyle": dash})
    return chosen


def _log_ticks(axis: Axis) -> None:
    low, high = sorted(axis.get_view_interval())
    plain = low > 2e-4 and high < 9e5  # or else powers of ten throughout, not a mixture
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 150 * low else (1,), numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda v, _: number(v) if plain else scientific(v)))
    axis.set_minor_locator(NullLocator())


def finish(ax: Axes) -> None:
    """Label log axes in plain characters, which draw much faster than typeset maths."""
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            _log_ticks(axis)
        elif axis.get_scale() == "symlog":
            axis.set_major_formatter(lambda value, _: number(value))
