"""The controls. Each call makes a new one, so no two explorers share any state."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import ipywidgets
from traitlets import Any as AnyTrait
from traitlets import validate

from ..language import _

LAMS = [0.0, *(float(f"{m}e{e}") for e in range(-12, 2) for m in (1, 3)), 100.0]
SIZES = [*range(5, 21), 25, 30, 40, 50, 60, 80, 100, 150, 200, 300]
NOISES = [k / 50 for k in range(26)]
RATES = [float(f"{m}e{e}") for e in range(-7, 0) for m in (1, 2, 5)] + [1.0, 1.2, 1.5, 2.0]
STEPS = [0, 1, 2, 3, *(m * 10**e for e in range(5) for m in (5, 10, 20)), 400_000]
MOST_DEGREE = 25
LARGEST = 1e100
# Each slider's description, its notches, and the least and the most that may be typed.
SLIDERS: dict[str, Any] = {
    "degree": (_("degree"), range(MOST_DEGREE + 1), 0, MOST_DEGREE),
    "n": ("N", SIZES, 2, 1000),
    "noise": ("σ", NOISES, 0, LARGEST),
    "lam": ("λ", LAMS, 0, LARGEST),
    "lr": (_("rate"), RATES, math.ulp(0), LARGEST),
    "steps": (_("steps"), STEPS, 0, 10**15),
}
SHARE_OF_ROW = {"flex": "1 1 200px", "max_width": "270px"}  # two to a row at a projector

RAISED = re.compile("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+")  # 400,000; but 0,001 may mean a thousandth
FACTOR = r"(?:([\d.]+) *[×x*·] *)?"  # 3×
POWER = re.compile(FACTOR + r"10(?:\^|\*\*)\(?([-+]?\d+)\)?")  # 10^-3, or 10**(-3)


class Number(ipywidgets.HBox):
    """A slider over handy `notches`, and a box that takes any number up to `most`.

    Both come from SLIDERS, unless they are given. The box always shows `value`, and the slider
    stands at the nearest notch. What is typed and cannot be used is taken back, and `refused` is
    called with the reason.
    """

    value = AnyTrait()

    def __init__(self, name: str, value: float, notches: Sequence = (), most: float = 0) -> None:
        self.description, usual, least, largest = SLIDERS[name]
        most = most or largest
        self.notches = [notch for notch in notches or usual if notch <= most]
        self.limits = least, most
        self.slider = ipywidgets.IntSlider(
            max=len(self.notches) - 1, readout=False, layout={"flex": "1", "width": "0"}
        )
        self.box = ipywidgets.Text(
            description=self.description,
            continuous_update=False,
            style={"description_width": "48px"},
            layout={"flex": "none", "width": "124px"},
        )
        super().__init__([self.box, self.slider], layout=SHARE_OF_ROW)
        self.refused = ipywidgets.CallbackDispatcher()
        self.observe(self._show, "value")
        self.value = value
        self.slider.observe(self._slid, "value")
        self.box.observe(self._typed, "value")

    @validate("value")
    def _checked(self, proposal: dict) -> float:
        value = proposal["value"]
        least, most = self.limits
        kind = type(self.notches[0])
        if hasattr(value, "__float__") and least <= value <= most and kind(value) == value:
            return kind(value)
        if kind is int:
            refusal = _("{name} must be a whole number from {least:,} to {most:,}; got {got}.")
        else:
            refusal = _("{name} must be a number from {least:g} to {most:g}; got {got}.")
        raise ValueError(
            refusal.format(name=self.description, least=least, most=most, got=written(value))
        )

    def _nearest(self) -> int:
        gaps = [abs(notch - self.value) / (notch + self.value or 1) for notch in self.notches]
        return gaps.index(min(gaps))

    def _show(self, _: object = None) -> None:
        self.label = self.box.value = written(self.value)  # a menu has a label too
        self.slider.value = self._nearest()

    def _slid(self, _: object) -> None:
        if self.slider.value != self._nearest():
            self.value = self.notches[self.slider.value]

    def _typed(self, _: object) -> None:
        try:
            self.value = _read(self.box.value)
        except ValueError as refusal:
            self._show()
            self.refused(str(refusal))
        else:
            self._show()  # even if the value is the same, as when 0.10 is typed over 0.1


def _read(typed: str) -> float:
    """A number in any of the ways that the notebooks, or Python, write one."""
    text = unicodedata.normalize("NFKC", RAISED.sub(r"^\g<0>", typed)).replace("−", "-").strip()
    if power := POWER.fullmatch(text):
        text = f"{power[1] or 1}e{power[2]}"
    try:
        return float(text.replace(",", "") if GROUPED.fullmatch(text) else text)
    except ValueError:
        raise ValueError(
            _("“{typed}” is not a number such as 12, 0.5 or 3e-6.", typed=typed)
        ) from None


def written(value: Any) -> str:
    """A value as one would type it."""
    if not isinstance(value, float):
        return str(value)
    return repr(value).removesuffix(".0").replace("e-0", "e-").replace("e+", "e")
