"""Print a curve so that, retyped, it is the same curve.

Six-digit coefficients of powers of a year draw a different curve. So take the fewest digits that
draw this one, and if those are too many to read, use a variable u that is centred on the data.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from .basis import across
from .checks import EPS, TOLERANCE, Array
from .coefficients import coefficients
from .solution import Solution

WILD = "retyped, this misses the points: the curve swings too far between them"
PLAIN_DIGITS, READABLE_DIGITS, ALL_DIGITS = 6, 12, 17
UNSEEN_DIGITS = 2  # of the tolerance, which no plot would show
ROUNDING = 100 * EPS  # what evaluating a curve may cost, relative to its size
UNSEEN = 1e-3  # a term below this fraction of the tolerance is left out
LARGEST_INTEGER = 2**31  # beyond this, NumPy's integers may overflow silently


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
        variable, point = "x" if self.origin is None else "u", ".0" if self.floats else ""
        terms = []
        for k, weight in enumerate(self.weights):
            number = f"{abs(weight):.{self.digits}g}"
            power = f"*{variable}" if k == 1 else f"*{variable}**{k}{point}"
            if self.chebyshev:
                power = f"*cos({k}*acos(u))"
            terms.append(number + (point if number.isdigit() else "") + (power if k else ""))
        text = f"y = {self._sum(terms)}"
        if self.origin is not None:
            origin, unit = (repr(abs(v)).removesuffix(".0") for v in (self.origin, self.unit))
            text += f", where u = (x {'+' if self.origin < 0 else '-'} {origin})/{unit}"
        return text if self.faithful else f"{text}  # {WILD}"

    def latex(self) -> str:
        """As Markdown with TeX."""
        variable, terms = "x" if self.origin is None else "u", []
        for k, weight in enumerate(self.weights):
            power = f" {variable}" if k == 1 else f" {variable}^{{{k}}}"
            if self.chebyshev:
                power = f" T_{{{k}}}(u)"
            terms.append(_tex(f"{abs(weight):.{self.digits}g}") + (power if k else ""))
        text = f"$y = {self._sum(terms)}$"
        if self.origin is not None:
            origin, unit = (_tex(repr(abs(v)).removesuffix(".0")) for v in (self.origin, self.unit))
            text += (
                rf", where $u = \frac{{x {'+' if self.origin < 0 else '-'} {origin}}}{{{unit}}}$"
            )
        return text if self.faithful else f"{text} ({WILD})"

    def _sum(self, terms: list[str]) -> str:
        total = ""
        for weight, term in zip(self.weights, terms):
            if weight < 0:
                total += f" - {term}" if total else f"-{term}"
            elif weight > 0:
                total += f" + {term}" if total else term
        return total or "0"


def _tex(number: str) -> str:
    mantissa, _, exponent = number.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def describe(solution: Solution) -> Equation:
    """The most readable equation that stays within a millionth of the curve's rise and fall."""
    data, degree = solution.problem.data, solution.problem.degree
    x = across(*data.domain, degree)
    y = solution(x)
    rise = np.ptp(y) if np.ptp(y) > ROUNDING * data.y_size else data.y_spread
    # The data's size counts, however far the curve swings between them.
    tolerance = TOLERANCE * min(rise, abs(y).max(), 4 * data.y_size or np.inf)
    tolerance += ROUNDING * data.y_size

    def shortest(weights: Array, variable: Array, most: int) -> Equation | None:
        columns = np.vander(variable, len(weights), increasing=True)
        seen = np.where(abs(weights) * abs(columns).max(axis=0) > UNSEEN * tolerance, weights, 0)
        for digits in range(PLAIN_DIGITS, most + 1):
            typed = np.array([f"{w:.{digits}g}" for w in seen], float)
            rounding = 4 * EPS * abs(columns) @ abs(typed)  # in whatever order it is summed
            if (abs(columns @ typed - y) + rounding <= tolerance).all():
                largest = abs(columns[:, 1:]) * np.maximum(abs(typed[1:]), 1) * (typed[1:] != 0)
                return Equation(typed, digits, floats=largest.sum(axis=1).max() > LARGEST_INTEGER)
        return None

    with np.errstate(all="ignore"):
        if np.ptp(y) <= tolerance and (found := shortest(y[:1], x, ALL_DIGITS)):
            return found
        with suppress(ValueError):  # the coefficients are beyond float64's range
            if found := shortest(coefficients(solution), x, READABLE_DIGITS):
                return found
        mid, half = sum(data.domain) / 2, np.ptp(data.domain).item() / 2
        c = np.array(solution.series().coef, float)
        places = -math.floor(math.log10(half))
        origin, unit = round(mid, places + 1), round(half, places)
        weights = Chebyshev(c)(Polynomial([(origin - mid) / half, unit / half])).coef
        if found := shortest(weights, (x - origin) / unit, ALL_DIGITS):
            return found._replace(origin=origin, unit=unit, floats=False)
    # At a high degree no powers will do. A hair more than the range keeps acos defined at its ends.
    faithful = bool(ROUNDING * abs(c) @ (1 + np.arange(len(c))) < tolerance)
    unit = max(data.domain[1] - mid, mid - data.domain[0]) * (1 + 8 * EPS)
    return Equation(c, ALL_DIGITS - 1, mid, unit, chebyshev=True, faithful=faithful)
