"""Print a curve so that, retyped, it is the same curve.

Six-digit coefficients of powers of a year draw a different curve. So take the fewest digits that
draw this one, and if those are too many to read, use a variable u that is centred on the data.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from .basis import Basis
from .checks import Array
from .curve import Curve

WILD = "retyped, this misses the points: the curve swings too far between them"


class Equation(NamedTuple):
    """Σ numbers[k]·x^k or, with an `origin`, a sum of u^k or T_k(u) in u = (x − origin)/unit."""

    numbers: list[str]
    origin: float | None = None
    unit: float = 1
    chebyshev: bool = False
    faithful: bool = True

    def text(self) -> str:
        v = "x" if self.origin is None else "u"
        total = ""
        for k, number in enumerate(self.numbers):
            power = f"*cos({k}*acos(u))" if self.chebyshev else f"*{v}" + f"**{k}" * (k > 1)
            if float(number):
                total += (
                    f" {'-' if number[0] == '-' else '+'} {number.lstrip('-')}{power * (k > 0)}"
                )
        text = "y = " + ((total[3:] if total[1] == "+" else f"-{total[3:]}") if total else "0")
        if self.origin is None:
            return text
        origin, unit = (repr(abs(value)).removesuffix(".0") for value in (self.origin, self.unit))
        text += f", where u = (x {'+' if self.origin < 0 else '-'} {origin})/{unit}"
        return text if self.faithful else f"{text}  # {WILD}"

    def latex(self) -> str:
        text = re.sub(r"\*\*(\d+)", r"^{\1}", self._replace(faithful=True).text())
        text = re.sub(r"cos\((\d+)\*acos\(u\)\)", r"T_{\1}(u)", text)
        text = re.sub(r"/(\S+e\S+)$", r"/(\1)", text)
        text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
        return (
            "$"
            + text.replace("*", " ").replace(", where ", "$, where $")
            + "$"
            + f" ({WILD})" * (not self.faithful)
        )


def describe(curve: Curve) -> Equation:
    """The most readable equation that stays within a millionth of the curve's rise and fall."""
    basis = curve.problem.basis
    mid, half = basis.mid, 1 / basis.scale
    x = mid + half * np.cos(np.linspace(0, np.pi, 8 * basis.degree + 2))
    y = basis.evaluate(curve.c, x)
    size = curve.problem.y_size  # the data's size counts, however far the curve swings between them
    tolerance = 1e-6 * min(np.ptp(y), abs(y).max(), 4 * size or np.inf) + 1e-14 * size

    def shortest(weights: Array, columns: Array, most: int) -> list[str] | None:
        visible = abs(weights) * abs(columns).max(axis=0) > tolerance * 1e-3
        for digits in range(6, most + 1):
            numbers = [f"{w:.{digits}g}" for w in np.where(visible, weights, 0)]
            typed = np.array(numbers, float)
            rounding = 4e-16 * abs(columns) @ abs(typed)  # in whatever order it is summed
            if (abs(columns @ typed - y) + rounding <= tolerance).all():
                return numbers
        return None

    with np.errstate(all="ignore"):
        powers = np.vander(x, len(curve.c), True)
        hopeful = (abs(powers) @ abs(basis.to_raw() @ curve.c)).max() < 1e14 * tolerance
        if hopeful and (numbers := shortest(curve.raw(), powers, 12)):
            return Equation(numbers)
        places = -math.floor(math.log10(half))
        origin, unit = round(mid, places + 1), round(half, places)
        weights = Basis((mid - origin) / unit, unit / half, basis.degree).to_raw() @ curve.c
        if numbers := shortest(weights, np.vander((x - origin) / unit, len(curve.c), True), 17):
            return Equation(numbers, origin, unit)
    # At a high degree no powers will do. A hair more than `half` keeps acos defined at both ends.
    faithful = bool(1e-14 * abs(curve.c) @ (1 + np.arange(len(curve.c))) < tolerance)
    return Equation([f"{c:.16g}" for c in curve.c], mid, half * (1 + 1e-15), True, faithful)
