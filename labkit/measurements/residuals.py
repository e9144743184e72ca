"""What the residuals say: which points are suspects, and whether a curve misses the shape."""

import math
from typing import Any

import numpy as np

from ..numerics import Array, Data, blocks
from .choosing import FAMILIAR
from .curves import Adjusted
from .noise import choose
from .rounding import last_digit, rounding_noise

SAMPLE = 2000  # points, which are enough to say what is typical
LEAST_SAY = 1e-9  # that the other points are taken to have in the curve at a point
CHANCE = 1e-3  # that Gaussian noise takes any of the points so far from the curve
SHARE = 0.2  # of the points; any more suspects than that are a feature of the data
MOST = 50  # and so are more than this many
NEAREST = 5  # points, which make up a neighbourhood
APART = 5  # a suspect's miss is this many times the median in its neighbourhood
ROUGH = 0.3  # a high degree only approximates a curve, and may miss by this much of y's spread
SMOOTHER = 3  # residuals are a shape if their RMS is this many times the roughness
LUCK = 30  # plus this over N, since a few may be smooth by chance


def suspects(points: Data, curve: Adjusted, noise: str | None) -> tuple[list[int], Adjusted]:
    """The suspects' indexes, and the curve of the other points. A gross one may hide a lesser."""
    n = len(points.x)
    others = points
    named: list[int] = []
    most = min(int(SHARE * n), MOST)
    while True:
        found = _far(others, curve, most - len(named), noise)
        if not found:
            return sorted(named), curve
        remaining = np.delete(np.arange(n), named)  # the index of each of the others
        named += remaining[found].tolist()
        others = points.without(named)
        curve = choose(others, noise)


def _far(points: Data, curve: Adjusted, most: int, noise: str | None) -> list[int]:
    """Fit again without the points that `curve` misses most, and apply the one rule.

    A suspect is missed by more than noise explains, and by far more than its neighbours are.
    """
    tried = _worst(points, curve)[:most]
    if not len(tried) or len(points.x) < NEAREST:
        return []
    others = choose(points.without(tried), noise)
    misses = abs(points.y - others(points.x))
    least = last_digit(points.y) + others.problem.data.y_rounding
    if others.problem.degree > FAMILIAR:
        least += ROUGH * others.problem.data.y_spread

    def is_suspect(i: int) -> bool:
        nearest = np.argpartition(abs(points.x - float(points.x[i])), NEAREST - 1)[:NEAREST]
        if misses[i] <= max(least, APART * np.median(misses[nearest])):
            return False
        level = 1 - CHANCE / len(points.x)
        allowed = others.half_widths(points.x[[i]], level, _bars(points, others, [i]))
        return misses[i] > least + allowed[0]

    return list(filter(is_suspect, tried))


def is_a_shape(points: Data, curve: Adjusted) -> bool:
    """Whether the residuals are far larger than the noise that neighbouring points show."""
    some = _sample(points)
    x = points.x[some].astype(float)
    y = points.y[some].astype(float)
    unit = _bars(points, curve, some)
    residuals = (y - curve(x)) / unit
    # A curve that swings round a jump makes its residuals rougher than the readings themselves.
    roughness = min(_roughness(x, residuals), _roughness(x, y) / np.median(unit))
    least = curve.stated() or rounding_noise(last_digit(points.y)) / np.median(unit)
    rms = math.sqrt(np.mean(residuals**2))
    return bool(rms > (SMOOTHER + LUCK / len(x)) * max(roughness, least))


def _roughness(x: Array, values: Array) -> float:
    """The median distance of a value from the line through its two neighbours. x must rise."""
    width = x[2:] - x[:-2]
    share = np.divide(x[1:-1] - x[:-2], width, out=np.full(len(width), 0.5), where=width > 0)
    between = (1 - share) * values[:-2] + share * values[2:]
    return float(np.median(abs(values[1:-1] - between)))


def _worst(points: Data, curve: Adjusted) -> Array:
    """The points whose misses, when each is left out, stand out from the rest; the worst first."""

    def misses(which: Any) -> Array:
        x = points.x[which]
        unit = _bars(points, curve, which)
        pulls = curve.whitened.at(x) / unit
        say = 1 - np.einsum("ij,ij->j", pulls, pulls)  # 1 less each point's leverage
        return abs(points.y[which] - curve(x)) / unit / np.maximum(say, LEAST_SAY)

    n = len(points.x)
    limit = math.log(n) * np.median(misses(_sample(points))) + curve.problem.data.y_rounding
    far = np.concatenate([b.start + np.flatnonzero(misses(b) > limit) for b in blocks(n)])
    return far[np.argsort(-misses(far))]


def _sample(points: Data) -> Array:
    """The indexes of some points, by rising x. Repeats are shuffled, as files list them by y."""
    n = len(points.x)
    some = np.random.default_rng(0).choice(n, min(n, SAMPLE), replace=False)
    return some[np.argsort(points.x[some], kind="stable")]


def _bars(points: Data, curve: Adjusted, which: Any) -> Any:
    """Some points' own error bars, or else the relative ones that `curve` was fitted with."""
    return curve.bars(points.x[which]) if points.sigma is None else points.sigma[which]
