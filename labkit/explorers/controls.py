"""The sliders. Each call makes a new one, so no two explorers share any state."""

from collections.abc import Iterable
from typing import Any

import ipywidgets

from ..text import number

LAMS = [0.0, *(float(f"{m}e{e}") for e in range(-12, 2) for m in (1, 3)), 100.0]
STEPS = [0, 1, 2, 3, *(m * 10**e for e in range(5) for m in (5, 10, 20)), 400_000]


def _look(description: str) -> dict[str, Any]:
    size = ipywidgets.Layout(width="290px")
    return {"description": description, "layout": size, "style": {"description_width": "60px"}}


def count(description: str, value: int, low: int, high: int) -> Any:
    return ipywidgets.IntSlider(value, low, high, **_look(description))


def among(description: str, value: float, values: Iterable[float]) -> Any:
    """A slider over chosen values: a log scale that can also hold zero."""
    options = [(number(v), v) for v in values]
    return ipywidgets.SelectionSlider(options=options, value=value, **_look(description))


def menu(description: str, options: Iterable[str]) -> Any:
    return ipywidgets.Dropdown(options=list(options), **_look(description))


def degree(value: int, most: int = 25) -> Any:
    return count("degree", value, 0, most)


def n(value: int) -> Any:
    return among("N", value, [*range(5, 21), 25, 30, 40, 50, 60, 80, 100, 150, 200, 300])


def noise(value: float) -> Any:
    return among("σ", value, [k / 50 for k in range(26)])


def lam(value: float) -> Any:
    return among("λ", value, LAMS)
