"""What an explorer shows, as plain values. The same frame becomes SVG, or a saved PNG."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ..data import Seed
from ..experiments import Setting
from ..numerics import Array
from ..plots.curves import label
from ..plots.style import FAINT

Point = tuple[float, float]

EDGE = 0.501  # from the plot's middle; a point on the edge is still on the plot
ARROWS_PER_LINE = 8  # at most, along one edge
ARROWS_PER_DOTS = 30
MOST_TICKS = 7
TICK_STEPS = [1, 2, 5, 10]  # without 2.5, which is no degree and no count


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    log: bool = False

    def fractions(self, values: ArrayLike) -> Array:
        """Where values lie along the axis: 0 at its low end, and 1 at its high end."""
        if not self.log:
            return (np.asarray(values, float) - self.low) / (self.high - self.low)
        logs = np.log(np.maximum(values, math.ulp(0))) - math.log(self.low)
        return logs / math.log(self.high / self.low)

    def at(self, fraction: float) -> Any:
        """The value at this fraction of a linear axis; beyond an end, the value at that end."""
        return np.interp(fraction, (0, 1), (self.low, self.high))


class Line(NamedTuple):
    """A line, broken wherever x is NaN. Sizes are in points; `dots` is their diameter."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    label: str = ""
    width: float = 2
    dots: float = 0
    dashed: bool = False
    handle: bool = False  # whether its dots can be dragged
    dotted: bool = False

    @property
    def pattern(self) -> str:
        """The name of its line's style, as matplotlib and CSS both have it."""
        if not self.width:
            return "none"
        if self.dotted:
            return "dotted"
        return "dashed" if self.dashed else "solid"


def from_middle(places: Array) -> Array:
    """How far each place is from the plot's middle, along the axis where it is further."""
    return abs(places - 0.5).max(axis=1)


def _arrow(across: float, up: float) -> str:
    """The arrow that points off the plot from this place on its edge."""
    if up == 1:
        return "▲"
    if up == 0:
        return "▼"
    return "▶" if across else "◀"


class Plot(NamedTuple):
    """Lines on two axes."""

    x: Axis
    y: Axis
    lines: list[Line]

    def places(self, x: ArrayLike, y: ArrayLike) -> Array:
        """A row for each point, with its fractions of the two axes."""
        return np.column_stack([self.x.fractions(x), self.y.fractions(y)])

    def arrows(self) -> Iterator[tuple[str, float, float, str]]:
        """An arrow, its place and its colour, wherever a line is off the plot."""
        for line in self.lines:
            if line.colour == FAINT:  # a backdrop, such as contours
                continue
            places = self.places(line.x, line.y)
            off = places[from_middle(places) > EDGE].clip(0, 1)
            slots = (off * (ARROWS_PER_LINE if line.width else ARROWS_PER_DOTS)).round()
            by_slot = dict(zip(map(tuple, slots.tolist()), off.tolist()))  # the last in each
            for across, up in by_slot.values():
                yield _arrow(across, up), across, up, line.colour

    def draw(self, ax: Axes) -> None:
        """Draw on matplotlib's axes: this method is a panel for `plots.figure`."""
        x, y, lines = self
        ax.set(xscale="log" if x.log else "linear", yscale="log" if y.log else "linear")
        ax.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
        for axis, drawn in (x, ax.xaxis), (y, ax.yaxis):
            if not axis.log:
                drawn.set_major_locator(MaxNLocator(MOST_TICKS, steps=TICK_STEPS))
        for line in lines:
            ax.plot(
                line.x,
                line.y,
                marker="o",
                linestyle=line.pattern,
                color=line.colour,
                lw=line.width,
                ms=line.dots,
                mew=0,
                label=line.label,
            )
        for arrow, across, up, colour in self.arrows():
            ax.text(
                across, up, arrow, color=colour, ha="center", va="center", transform=ax.transAxes
            )
        label(ax, x.label, y.label)
        ax.grid()
        ax.legend(loc=(0, 1.01), ncols=4, columnspacing=1.2, handlelength=1.6)


class Frame(NamedTuple):
    """The panels, the current numbers, and what if anything is wrong."""

    panels: list[Plot]
    status: str
    alarm: str = ""


@dataclass(frozen=True)
class Draw:
    """One data set, in which some points may have been dragged: each is an index and a place."""

    base: Setting  # before the controls changed it; the axes follow this, and so hold still
    setting: Setting
    seed: Seed
    moved: tuple[tuple[int, Point], ...] = ()
    live: bool = True  # whether there is a kernel to answer a drag

    @cached_property
    def points(self) -> tuple[Array, Array]:
        x, y = self.setting.draw(self.seed)
        for i, place in self.moved:
            x[i], y[i] = place
        return x, y


# A scene takes a Draw, and by keyword the value of each control other than N and σ.
Scene = Callable[..., Frame]
