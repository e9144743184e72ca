"""What an explorer shows, as plain values. The same frame becomes SVG, or a saved PNG."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..data import Seed
from ..experiments import Setting
from ..numerics import Array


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


class Panel(NamedTuple):
    x: Axis
    y: Axis
    lines: list[Line]


class Frame(NamedTuple):
    """The panels, the current numbers, and what if anything is wrong."""

    panels: list[Panel]
    status: str
    alarm: str = ""


@dataclass(frozen=True)
class Draw:
    """One data set, in which some points may have been dragged to another (index, x, y)."""

    base: Setting  # before the controls changed it; the axes follow this, and so hold still
    setting: Setting
    seed: Seed
    moved: tuple[tuple[int, float, float], ...] = ()

    @cached_property
    def points(self) -> tuple[Array, Array]:
        x, y = self.setting.draw(self.seed)
        for i, *place in self.moved:
            x[i], y[i] = place
        return x, y


# A scene takes a Draw, and by keyword the value of each control other than N and σ.
Scene = Callable[..., Frame]
