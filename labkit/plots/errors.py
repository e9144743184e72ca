"""Panels of one quantity against a setting or a step count."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ..experiments import Setting
from ..language import _
from ..text import number
from . import style
from .picture import Panel
from .style import Fits

DARKEST = 300  # times the least error in a heat map
NEEDS_WHITE = 0.42  # the darkness from which black figures cannot be read on a cell
MOST_MARKED = 16  # a line of more points has no dots


def _announce_symlog(ax: Axes) -> None:
    """Such an axis has a zero and both signs, so a reader would take it for a linear one."""
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "symlog":
            axis.set_label_text(_("{label} (symmetric log scale)", label=axis.get_label_text()))


def lines(
    across: ArrayLike | None,
    series: Mapping[str, Any],
    xlabel: str,
    ylabel: str,
    *,
    levels: Mapping[str, float] | None = None,
    colours: style.Colours = (),
    legend: bool = True,
    **axes: Any,
) -> Panel:
    """Lines on a log scale. Other keywords, such as `xscale` or `title`, go to the axes.

    A series with many draws at each position is drawn as their median, in a band that holds the
    middle 80%. If `across` is None, each series is its own pair (positions, values).
    `colours` has one for each series, such as `plots.TEST`, or None for any.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = Figure().add_subplot()
    >>> lines([1, 2], {"w": [-100, 10]}, "λ", "weight", xscale="log", yscale="symlog")(ax)
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('λ', 'weight (symmetric log scale)')
    """

    def draw(ax: Axes) -> None:
        usual = {"xlabel": xlabel, "ylabel": ylabel, "yscale": "log"}
        ax.set(**(usual | axes))
        if ax.get_yscale() == "symlog":
            ax.set_yscale("symlog", linthresh=1)  # so the ticks −1, 0 and 1 do not touch
        _announce_symlog(ax)
        pens = style.pens(colours or [None] * len(series))
        for (label, entry), pen in zip(series.items(), pens):
            pair = entry if across is None else (across, entry)
            at, values = map(np.asarray, pair)
            if values.ndim == 2:
                low, values, high = np.percentile(values, [10, 50, 90], axis=1)
                ax.fill_between(at, low, high, fc=pen["color"], alpha=0.2)
            marker = "o" if len(at) <= MOST_MARKED else ""
            ax.plot(at, values, marker=marker, ms=4, label=label, **pen)
            if at.dtype.kind == "i" and ax.get_xscale() == "linear":
                ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
        for name, value in (levels or {}).items():
            ax.axhline(value, color=style.TRUTH, lw=1.2, ls=":", label=name)
        ax.grid()
        _handles, labels = ax.get_legend_handles_labels()
        if legend and labels:
            ax.legend()

    return draw


def loss_curves(fits: Fits, best: float | None = None, **look: Any) -> Panel:
    """Each run's loss at each step. A closed form takes no steps, so its line is level.

    Given the least loss, `best`, show only the excess over it.
    """
    least = best or 0
    longest = max((fit.steps for fit in fits.values() if fit.history), default=0)
    every_step = np.geomspace(1, max(longest, 2))  # a level line needs some length
    series = {}
    for label, fit in fits.items():
        if fit.history:
            step, loss = fit.history.step, fit.history.loss
            series[label] = step[step > 0], loss[step > 0] - least
        else:
            series[label] = every_step, np.full_like(every_step, fit.loss - least)
    ylabel = _("loss L") if best is None else _("loss above its minimum")
    look.setdefault("colours", style.by_method(fits))
    return lines(None, series, _("step"), ylabel, xscale="log", **look)


def weights(fits: Fits, **look: Any) -> Panel:
    """Each fit's weights, on a scale that is logarithmic on both sides of zero."""
    series = {label: (np.arange(fit.degree + 1), fit.coef) for label, fit in fits.items()}
    look = {"colours": style.by_method(fits), "yscale": "symlog"} | look
    return lines(None, series, _("power of x"), _("weight"), **look)


def misses(setting: Setting, fits: Fits, **look: Any) -> Panel:
    """Each curve minus the true one, which shows differences too small to see between curves."""
    grid = setting.grid
    series = {label: fit(grid) - setting.f(grid) for label, fit in fits.items()}
    return lines(
        grid,
        series,
        "x",
        _("fit − true curve"),
        colours=style.by_method(fits),
        yscale="linear",
        prop_cycle=cycler(linestyle=style.DASHES),  # so that curves which coincide all show
        **look,
    )


def _brief(value: float) -> str:
    """An error in the few characters that fit a heat map's cell."""
    if round(value, 3) < 1:
        return f"{value:.3f}"
    return number(value, 2) if value < 99 else ">99"


def heat_map(
    values: ArrayLike,
    rows: Sequence[Any],
    columns: Sequence[Any],
    xlabel: str,
    ylabel: str,
    title: str,
) -> Panel:
    """A table of errors, darker where they are larger."""

    def draw(ax: Axes) -> None:
        cells = np.asarray(values)
        # The root spreads out the many cells near the least, and leaves room for the huge ones.
        darkness = np.sqrt(np.log(cells / cells.min()) / np.log(DARKEST))
        ax.imshow(darkness, cmap="inferno_r", vmin=0, vmax=1, origin="lower", aspect="auto")
        for (i, j), value in np.ndenumerate(cells):
            ink = "white" if darkness[i, j] > NEEDS_WHITE else style.DATA
            ax.text(j, i, _brief(value), ha="center", va="center", size=9, color=ink)
        ax.set_xticks(range(len(columns)), map(number, columns))
        ax.set_yticks(range(len(rows)), map(number, rows))
        ax.set(xlabel=xlabel, ylabel=ylabel, title=title)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)

    return draw
