"""Print a curve so that, retyped, it is the same curve.

Six-digit coefficients of powers of a year draw a different curve. So take the fewest digits that
draw this one, and if those are too many to read, use a variable u that is centred on the data.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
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


class Notation(NamedTuple):
    """How to write a number, and the forms of an equation's other parts."""

    number: Callable[[str], str] = str
    curve: str = "y = {}"
    linear: str = "*{v}"
    power: str = "*{v}**{k}"
    chebyshev: str = "*cos({k}*acos(u))"
    where: str = ", where u = (x + {})/{}"


def _tex(number: str) -> str:
    mantissa, _, exponent = number.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


PYTHON = Notation()
FLOATS = Notation(number=partial(re.sub, r"^-?\d+$", r"\g<0>.0"), power="*{v}**{k}.0")
TEX = Notation(
    number=_tex,
    curve="$y = {}$",
    linear=" {v}",
    power=" {v}^{{{k}}}",
    chebyshev=" T_{{{k}}}(u)",
    where=r", where $u = \frac{{x + {}}}{{{}}}$",
)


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
        text = self._written(FLOATS if self.floats else PYTHON)
        return text if self.faithful else f"{text}  # {WILD}"

    def latex(self) -> str:
        """As Markdown with TeX."""
        text = self._written(TEX)
        return text if self.faithful else f"{text} ({WILD})"

    def _written(self, notation: Notation) -> str:
        variable = "x" if self.origin is None else "u"
        terms = []
        for k in np.flatnonzero(self.weights):
            term = notation.number(f"{self.weights[k]:.{self.digits}g}")
            if k:
                power = notation.linear if k == 1 else notation.power
                term += (notation.chebyshev if self.chebyshev else power).format(v=variable, k=k)
            terms.append(term)
        text = notation.curve.format(" + ".join(terms) or "0")
        if self.origin is not None:
            numbers = (
                notation.number(repr(v).removesuffix(".0")) for v in (-self.origin, self.unit)
            )
            text += notation.where.format(*numbers)
        return text.replace("+ -", "- ")


def describe(solution: Solution) -> Equation:
    """The most readable equation that stays within a millionth of the curve's rise and fall."""
    data = solution.problem.data
    x = across(*data.domain, solution.problem.degree)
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
                factors = np.maximum(abs(typed), 1) * (typed != 0)
                largest = (abs(columns[:, 1:]) @ factors[1:]).max()
                return Equation(typed, digits, floats=largest > LARGEST_INTEGER)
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
