"""The controls. Each call makes a new one, so no two explorers share any state."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import ipywidgets
from traitlets import Any as AnyTrait
from traitlets import validate

from ..language import _
from ..text.punctuation import as_ascii

MOST_DEGREE = 25
MOST_POINTS = 1000
MOST_STEPS = 10**15
LARGEST = 1e100
ABOVE_ZERO = math.ulp(0)  # the least value of a setting that must be positive


def _decades(digits: Sequence[int], first: int, last: int) -> list[float]:
    """Each digit times each power of ten, from the first to the last, as one would type it."""
    values = []
    for power in range(first, last + 1):
        for digit in digits:
            values.append(float(f"{digit}e{power}"))
    return values


LAMS = [0.0, *_decades([1, 3], -12, 1), 100.0]
SIZES = [*range(5, 21), 25, 30, 40, 50, 60, 80, 100, 150, 200, 300]
NOISES = [k / 50 for k in range(26)]
RATES = [*_decades([1, 2, 5], -7, -1), 1.0, 1.2, 1.5, 2.0]
STEPS = [0, 1, 2, 3, 5, *map(int, _decades([1, 2, 5], 1, 4)), 100_000, 200_000, 400_000]


class Slider(NamedTuple):
    """A slider's description and notches, and the least and the most that may be typed."""

    description: str
    notches: Sequence
    least: float
    most: float


SLIDERS = {
    "degree": Slider(_("degree"), range(MOST_DEGREE + 1), least=0, most=MOST_DEGREE),
    "n": Slider("N", SIZES, least=2, most=MOST_POINTS),
    "noise": Slider("σ", NOISES, least=0, most=LARGEST),
    "lam": Slider("λ", LAMS, least=0, most=LARGEST),
    "lr": Slider(_("rate"), RATES, least=ABOVE_ZERO, most=LARGEST),
    "steps": Slider(_("steps"), STEPS, least=0, most=MOST_STEPS),
}
# A row wraps before its tracks get short, but keeps two controls even at a projector.
SHARE_OF_ROW = {"flex": "1 1 clamp(200px, 48%, 270px)", "max_width": "270px"}

RAISED = re.compile("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+")  # 400,000; but 0,001 may mean a thousandth
FACTOR = r"(?:([\d.]+) *[x*·] *)?"  # 3*, which is also what 3× has become
POWER = re.compile(FACTOR + r"10(?:\^|\*\*)\(?([-+]?\d+)\)?")  # 10^-3, or 10**(-3)


class Number(ipywidgets.HBox):
    """A slider over handy `notches`, and a box that takes any number up to `most`.

    Both come from SLIDERS, unless they are given. The box always shows `value`, and the slider
    stands at the nearest notch. What is typed and cannot be used is taken back, and `refused` is
    called with the reason.
    """

    value = AnyTrait()

    def __init__(self, name: str, value: float, notches: Sequence = (), most: float = 0) -> None:
        usual = SLIDERS[name]
        notches = notches or usual.notches
        most = most or usual.most
        self.description = usual.description
        self.notches = [notch for notch in notches if notch <= most]
        self.limits = usual.least, most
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
        elif least == ABOVE_ZERO:
            refusal = _("{name} must be a number above 0, and at most {most:g}; got {got}.")
        else:
            refusal = _("{name} must be a number from {least:g} to {most:g}; got {got}.")
        raise ValueError(
            refusal.format(name=self.description, least=least, most=most, got=written(value))
        )

    def _nearest(self) -> int:
        gaps = [abs(notch - self.value) / (notch + self.value or 1) for notch in self.notches]
        return gaps.index(min(gaps))

    def _show(self, _: object = None) -> None:
        self.label = written(self.value)  # a menu has a label too
        self.box.value = self.label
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
    text = RAISED.sub(r"^\g<0>", typed)  # 10⁻³ becomes 10^⁻³
    text = unicodedata.normalize("NFKC", text)  # and raised or full-width signs, ordinary ones
    text = as_ascii(text).strip()
    power = POWER.fullmatch(text)
    if power:
        factor, exponent = power.groups(default="1")
        text = f"{factor}e{exponent}"
    if GROUPED.fullmatch(text):
        text = text.replace(",", "")
    try:
        return float(text)
    except ValueError:
        raise ValueError(
            _("“{typed}” is not a number such as 12, 0.5 or 3e-6.", typed=typed)
        ) from None


def written(value: Any) -> str:
    """A value as one would type it."""
    if not isinstance(value, float):
        return str(value)
    return repr(value).removesuffix(".0").replace("e-0", "e-").replace("e+", "e")
