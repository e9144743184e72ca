"""The lab's two settings, and the same experiment repeated over many draws of the noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .data import Function, Seed, make_data, seeds, sine
from .language import _
from .numerics import Array, checks, correct_digits, pose
from .text import formula, number

CURVES: dict[Function, str] = {sine: "sin 2πx", np.sin: "sin x", np.cos: "cos x", np.exp: "eˣ"}


def rms(values: Array) -> Any:
    """The root mean square, along the last axis."""
    return np.sqrt(np.vecdot(values, values) / values.shape[-1])


def whitened_fit(x: Array, ys: Array, degree: int, lam: float) -> tuple[Array, Function]:
    """The weights for y, or for each row of `ys`, and the basis phi: a fit is weights @ phi(x).

    A fit's values are X(XᵀX + λI)⁻¹Xᵀy, and phi(x) is Xᵀ in a basis where that inverse is I.
    So the first m + 1 weights are those of degree m.
    """
    phi = pose(x, np.atleast_2d(ys)[0], degree, lam).whitened.at
    return ys @ phi(x).T, phi


@dataclass(frozen=True)
class Setting:
    """A true curve, and how it is sampled."""

    f: Function
    domain: tuple[float, float]
    spacing: str
    n: int
    noise: float

    def but(self, **changes: Any) -> "Setting":
        """The same setting with, say, another `n` or `noise`."""
        return replace(self, **changes)

    def __str__(self) -> str:
        curve = CURVES.get(self.f) or formula(self.f) or _("a curve of our own choosing")
        if self.spacing == "even":
            text = _("{curve} ({n} evenly spaced points of [{low}, {high}]; σ = {noise:g})")
        else:
            text = _("{curve} ({n} random points of [{low}, {high}]; σ = {noise:g})")
        low, high = map(number, self.domain)
        return text.format(curve=curve, n=self.n, low=low, high=high, noise=self.noise)

    def draw(self, seed: Seed) -> tuple[Array, Array]:
        """One data set."""
        return make_data(self.n, self.noise, self.f, self.domain, self.spacing, seed)

    def draws(self, count: int, seed: Seed) -> list[tuple[Array, Array]]:
        """Many independent data sets."""
        return [self.draw((*seeds(seed), trial + 1)) for trial in range(count)]

    @property
    def grid(self) -> Array:
        """The points at which curves are compared with the truth."""
        return np.linspace(*self.domain, 200)

    def error(self, curve: Function, at: Array | None = None) -> float:
        """The RMS distance from the true curve: across the domain, or `at` given points."""
        at = self.grid if at is None else at
        return float(rms(curve(at) - self.f(at)))

    def test_rms(self, error: Any) -> Any:
        """The RMS on an endless test set, √(error² + σ²): new noise is independent of the fit."""
        return np.hypot(error, self.noise)

    def score(self, curve: Function) -> float:
        """A curve's test RMS."""
        return self.test_rms(self.error(curve))

    def shared_digits(self, curve: Function, ours: Function) -> int:
        """How many digits two curves share, across the domain."""
        right = ours(self.grid)
        gap = abs(curve(self.grid) - right).max()
        return correct_digits(gap / (abs(right).max() or 1))


UNIT = Setting(sine, (0, 1), "even", n=10, noise=0.1)
WIDE = Setting(np.sin, (-3, 3), "random", n=100, noise=0.2)


class Trials:
    """Many draws of the noise on one set of x, with a row of `ys` for each.

    A fit is linear in y, so a single matrix product fits every draw.

    Examples
    --------
    >>> trials = Trials(UNIT, count=500, seed=0)
    >>> bool(np.median(trials.errors(degree=9)) > np.median(trials.errors(degree=5)))
    True
    """

    def __init__(self, setting: Setting, count: int, seed: Seed) -> None:
        self.setting = setting
        self.x = setting.draw(seed)[0]
        # A third stream, beside make_data's two; point by point, so a larger N keeps its draws.
        shape = setting.n, checks.whole(count, "count", 1)
        noise = np.random.default_rng([3, *seeds(seed)]).standard_normal(shape).T
        self.ys = setting.f(self.x) + setting.noise * noise

    def curves(self, degree: int, lam: float = 0, at: Array | None = None) -> Array:
        """Each draw's fitted curve, on the setting's grid or `at` given points."""
        weights, phi = whitened_fit(self.x, self.ys, degree, lam)
        return weights @ phi(self.setting.grid if at is None else at)

    def errors(self, degree: int, lam: float = 0) -> Array:
        """Each draw's RMS distance from the true curve."""
        return rms(self.curves(degree, lam) - self.setting.f(self.setting.grid))

    def train_rms(self, degree: int, lam: float = 0) -> Array:
        """Each draw's RMS error on its own points."""
        return rms(self.curves(degree, lam, self.x) - self.ys)

    def test_rms(self, degree: int, lam: float = 0) -> Array:
        """Each draw's RMS error on new points."""
        return self.setting.test_rms(self.errors(degree, lam))
