"""Print a curve so that, retyped, it is the same curve.

Six-digit coefficients of powers of a year draw a different curve. So take the fewest digits that
draw this one, and if those are too many to read, use a variable u that is centred on the data.
"""

import math
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from ..language import _
from .coefficients import coefficients
from .floats import EPS, TOLERANCE, Array
from .solution import Solution

WILD = _("retyped, this misses the points: the curve swings too far between them")
PLAIN_DIGITS = 6
READABLE_DIGITS = 12
ALL_DIGITS = 17
UNSEEN_DIGITS = 2  # of the tolerance, which no plot would show
ROUNDING = 100 * EPS  # what evaluating a curve may cost, relative to its size
UNSEEN = 1e-3  # a term below this fraction of the tolerance is left out
LARGEST_INTEGER = 2**31  # beyond this, NumPy's integers may overflow silently
MOST_SWING = 4  # times y's size; a curve that swings further earns no more tolerance


def _as_tex(text: str) -> str:
    """Turn Python's notation into TeX."""
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)  # 2e-05
    text = re.sub(r"\*cos\((\d+)\*acos\(u\)\)", r" T_{\1}(u)", text)  # *cos(3*acos(u))
    text = re.sub(r"\*\*(\d+)", r"^{\1}", text)  # **2
    return text.replace("*", " ")


class Equation(NamedTuple):
    """Σ weights[k]·x^k or, with an `origin`, a sum of u^k or T_k(u) in u = (x − origin)/unit."""

    weights: Array
    digits: int
    origin: float | None = None
    unit: float = 1
    chebyshev: bool = False
    faithful: bool = True
    floats: bool = False  # write 3.0*x**4.0, so that an x of integers cannot overflow

    @property
    def plain(self) -> bool:
        """Whether six digits of each raw coefficient draw the curve as well as a plot shows it."""
        return self.origin is None and self.digits <= PLAIN_DIGITS + UNSEEN_DIGITS

    def text(self) -> str:
        """In Python's notation."""
        text = self._written(self.floats, _("{sum}, where u = (x + {shift})/{unit}"))
        return text if self.faithful else f"{text}  # {WILD}"

    def latex(self) -> str:
        """As Markdown with TeX."""
        where = _("{sum}, where {u}", sum="{sum}$", u=r"$u = \frac{{x + {shift}}}{{{unit}}}")
        text = _as_tex(self._written(False, where))
        return f"${text}$" if self.faithful else f"${text}$ ({WILD})"

    def _written(self, floats: bool, with_u: str) -> str:
        variable = "x" if self.origin is None else "u"
        point = ".0" if floats else ""
        terms = []
        for k in np.flatnonzero(self.weights):
            term = f"{self.weights[k]:.{self.digits}g}"
            if term.removeprefix("-").isdigit():
                term += point
            if k and self.chebyshev:
                term += f"*cos({k}*acos(u))"
            elif k:
                term += f"*{variable}" if k == 1 else f"*{variable}**{k}{point}"
            terms.append(term)
        text = "y = " + (" + ".join(terms) or "0")
        if self.origin is not None:
            shift = repr(-self.origin).removesuffix(".0")
            unit = repr(self.unit).removesuffix(".0")
            text = with_u.format(sum=text, shift=shift, unit=unit)
        return text.replace("+ -", "- ")


def describe(solution: Solution) -> Equation:
    """The most readable equation that stays within a millionth of the curve's rise and fall."""
    data = solution.problem.data
    x = solution.problem.grid
    y = solution(x)
    rise = np.ptp(y) if np.ptp(y) > ROUNDING * data.y_size else data.y_spread
    # The data's size counts, however far the curve swings between them.
    tolerance = TOLERANCE * min(rise, abs(y).max(), MOST_SWING * data.y_size or np.inf)
    tolerance += ROUNDING * data.y_size

    def shortest(weights: Array, variable: Array, most: int) -> Equation | None:
        columns = np.vander(variable, len(weights), increasing=True)
        sizes = abs(columns).max(axis=0)
        seen = np.where(abs(weights) * sizes > UNSEEN * tolerance, weights, 0)
        for digits in range(PLAIN_DIGITS, most + 1):
            typed = np.array([f"{w:.{digits}g}" for w in seen], float)
            rounding = 4 * EPS * abs(columns) @ abs(typed)  # in whatever order it is summed
            if (abs(columns @ typed - y) + rounding <= tolerance).all():
                factors = np.maximum(abs(typed), 1) * (typed != 0)
                return Equation(typed, digits, floats=sizes[1:] @ factors[1:] > LARGEST_INTEGER)
        return None

    with np.errstate(all="ignore"):
        if np.ptp(y) <= tolerance:  # a constant may do
            found = shortest(y[:1], x, ALL_DIGITS)
            if found:
                return found
        with suppress(ValueError):  # the coefficients are beyond float64's range
            found = shortest(coefficients(solution), x, READABLE_DIGITS)
            if found:
                return found
        low, high = data.domain
        mid = (low + high) / 2
        half = (high - low) / 2
        c = np.array(solution.series().coef, float)
        places = -math.floor(math.log10(half))
        origin = round(mid, places + 1)
        unit = round(half, places)
        mapped = Polynomial([origin - mid, unit]) / half  # the variable of the series, from u
        weights = Chebyshev(c)(mapped).coef
        found = shortest(weights, (x - origin) / unit, ALL_DIGITS)
        if found:
            return found._replace(origin=origin, unit=unit, floats=False)
    # At a high degree no powers will do. A hair more than the range keeps acos defined at its ends.
    rounding = ROUNDING * abs(c) @ (1 + np.arange(len(c)))  # T_k magnifies it about k times
    faithful = bool(rounding < tolerance)
    unit = max(high - mid, mid - low) * (1 + 8 * EPS)
    return Equation(c, ALL_DIGITS - 1, mid, unit, chebyshev=True, faithful=faithful)
