"""Panels of one quantity against a setting or a step count."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ..fit import Fit
from ..text import number
from . import style
from .picture import Panel


def level(ax: Axes, value: float, name: str) -> None:
    """A labelled horizontal line to compare with."""
    ax.axhline(value, color=style.TRUTH, lw=1.2, ls=":", label=name)


def lines(
    across: ArrayLike | None,
    series: Mapping[str, Any],
    xlabel: str,
    ylabel: str,
    *,
    levels: Mapping[str, float] | None = None,
    **axes: Any,
) -> Panel:
    """Lines on a log scale. Other keywords, such as `xscale` or `title`, go to the axes.

    A series with many draws at each position is drawn as their median, in a band that holds the
    middle 80%. If `across` is None, each series is its own pair (positions, values).
    """

    def draw(ax: Axes) -> None:
        ax.set(**{"xlabel": xlabel, "ylabel": ylabel, "yscale": "log"} | axes)
        for (label, entry), pen in zip(series.items(), style.pens(series)):
            at, values = map(np.asarray, entry if across is None else (across, entry))
            if values.ndim == 2:
                low, values, high = np.percentile(values, [10, 50, 90], axis=1)
                ax.fill_between(at, low, high, fc=pen["color"], alpha=0.2)
            ax.plot(at, values, marker="o" if len(at) < 17 else "", ms=4, label=label, **pen)
            if at.dtype.kind == "i" and ax.get_xscale() == "linear":
                ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
        for name, value in (levels or {}).items():
            level(ax, value, name)
        ax.grid()
        if ax.get_legend_handles_labels()[1]:
            ax.legend()

    return draw


def loss_curves(fits: Mapping[str, Fit], best: float | None = None, **axes: Any) -> Panel:
    """The loss at each step. Given the least loss, `best`, show only the excess over it."""
    series, levels = {}, {}
    for label, fit in fits.items():
        if fit.history:
            step, loss, _ = fit.history
            series[label] = step[step > 0], loss[step > 0] - (best or 0)
        else:  # it took no steps
            levels[label] = fit.loss - (best or 0)
    ylabel = "loss L" if best is None else "loss above its minimum"
    return lines(None, series, "step", ylabel, xscale="log", **{"levels": levels} | axes)


def heat_map(
    values: ArrayLike,
    rows: Sequence[Any],
    columns: Sequence[Any],
    xlabel: str,
    ylabel: str,
    title: str,
) -> Panel:
    """A table of errors, darker where they are larger, up to ten times the least."""

    def draw(ax: Axes) -> None:
        cells = np.asarray(values)
        shade = LogNorm(cells.min(), 10 * cells.min())
        ax.imshow(cells, cmap="YlOrBr", norm=shade, origin="lower", aspect="auto")
        for (i, j), value in np.ndenumerate(cells):
            text = (
                f"{value:.3f}"[1:] if value < 0.9995 else number(value, 2) if value < 99 else ">99"
            )
            ink = "white" if value > 4 * cells.min() else style.DATA
            ax.text(j, i, text, ha="center", va="center", size=9, color=ink)
        ax.set_xticks(range(len(columns)), [number(v) for v in columns])
        ax.set_yticks(range(len(rows)), [number(v) for v in rows])
        ax.set(xlabel=xlabel, ylabel=ylabel, title=title)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)

    return draw
