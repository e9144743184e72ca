"""The controls. Each call makes a new one, so no two explorers share any state."""

import math
from collections.abc import Iterable
from typing import Any

import ipywidgets
from traitlets import Any as AnyTrait
from traitlets import TraitError, validate

from ..experiments import Setting

LAMS = [0.0, *(float(f"{m}e{e}") for e in range(-12, 2) for m in (1, 3)), 100.0]
SIZES = [*range(5, 21), 25, 30, 40, 50, 60, 80, 100, 150, 200, 300]
MOST_DEGREE, MOST_POINTS, MOST_STEPS, LARGEST = 25, 1000, 10**15, 1e100


class Number(ipywidgets.HBox):
    """A slider over handy `notches`, and a box that takes any number from `least` to `most`.

    The box always shows `value`, and the slider stands at the nearest notch.
    """

    value = AnyTrait()

    def __init__(
        self, description: str, value: float, notches: Iterable[float], least: float, most: float
    ) -> None:
        self.description, self.notches, self.limits = description, list(notches), (least, most)
        self.slider = ipywidgets.IntSlider(
            max=len(self.notches) - 1, readout=False, layout={"width": "130px"}
        )
        self.box = ipywidgets.Text(
            description=description,
            continuous_update=False,
            style={"description_width": "48px"},
            layout={"width": "130px"},
        )
        super().__init__([self.box, self.slider], layout={"margin": "0 4px 0 0"})
        self.observe(self._show, "value")
        try:
            self.value = value
        except TraitError as refusal:
            raise ValueError(refusal) from None
        self.slider.observe(self._slid, "value")
        self.box.observe(self._typed, "value")

    @validate("value")
    def _checked(self, proposal: dict[str, Any]) -> float:
        (least, most), value, kind = self.limits, proposal["value"], type(self.notches[0])
        if not (hasattr(value, "__float__") and least <= value <= most and kind(value) == value):
            wanted = "a whole number" if kind is int else "a number"
            raise TraitError(
                f"{self.description} must be {wanted} from {least:g} to {most:g}; got {value!r}"
            )
        return kind(value)

    def _nearest(self) -> int:
        gaps = [abs(notch - self.value) / (notch + self.value or 1) for notch in self.notches]
        return gaps.index(min(gaps))

    def _show(self, _: object = None) -> None:
        self.box.value, self.slider.value = written(self.value), self._nearest()

    def _slid(self, _: object) -> None:
        if self.slider.value != self._nearest():
            self.value = self.notches[self.slider.value]

    def _typed(self, _: object) -> None:
        try:
            self.value = float(self.box.value.replace("−", "-"))
        except (ValueError, TraitError):
            self._show()  # the box goes back to the value that is drawn


def written(value: Any) -> str:
    """A value as one would type it."""
    if not isinstance(value, float):
        return str(value)
    return repr(value).removesuffix(".0").replace("e-0", "e-").replace("e+", "e")


def menu(description: str, value: str, options: Iterable[str]) -> Any:
    if value not in options:
        raise ValueError(f"{description} must be one of {', '.join(map(repr, options))}")
    look = {"style": {"description_width": "55px"}, "layout": {"width": "290px"}}
    return ipywidgets.Dropdown(options=list(options), value=value, description=description, **look)


def degree(value: int, most: int = MOST_DEGREE) -> Number:
    return Number("degree", value, range(most + 1), 0, most)


def n(value: int | None, setting: Setting) -> Number:
    return Number("N", setting.n if value is None else value, SIZES, 2, MOST_POINTS)


def noise(value: float | None, setting: Setting) -> Number:
    value = setting.noise if value is None else value
    return Number("σ", value, [k / 50 for k in range(26)], 0, LARGEST)


def lam(value: float) -> Number:
    return Number("λ", value, LAMS, 0, LARGEST)


def rate(value: float, notches: Iterable[float]) -> Number:
    return Number("rate", value, notches, math.ulp(0), LARGEST)


def steps(value: int, notches: Iterable[int], most: int = MOST_STEPS) -> Number:
    return Number("steps", value, notches, 0, most)
