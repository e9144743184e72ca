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
SMOOTHER = 2  # residuals are a shape at this many times their own roughness
LUCK = 30  # plus this over N, since a few may be smooth by chance


def suspects(points: Data, curve: Adjusted) -> tuple[list[int], Adjusted]:
    """The suspects' indexes, and the curve of the other points. A gross one may hide a lesser."""
    n = len(points.x)
    others = points
    named: list[int] = []
    most = min(int(SHARE * n), MOST)
    while True:
        found = _far(others, curve, most - len(named))
        if not found:
            return sorted(named), curve
        remaining = np.delete(np.arange(n), named)  # the index of each of the others
        named += remaining[found].tolist()
        others = points.without(named)
        curve = choose(others)


def _far(points: Data, curve: Adjusted, most: int) -> list[int]:
    """Fit again without the points that `curve` misses most, and apply the one rule.

    A suspect is missed by more than noise explains, and by far more than its neighbours are.
    """
    tried = _worst(points, curve)[:most]
    if not len(tried) or len(points.x) < NEAREST:
        return []
    others = choose(points.without(tried))
    misses = abs(points.y - others(points.x))
    least = last_digit(points.y) + others.problem.data.y_rounding
    if others.problem.degree > FAMILIAR:
        least += ROUGH * others.problem.data.y_spread

    def is_suspect(i: int) -> bool:
        nearest = np.argpartition(abs(points.x - float(points.x[i])), NEAREST - 1)[:NEAREST]
        if misses[i] <= max(least, APART * np.median(misses[nearest])):
            return False
        level = 1 - CHANCE / len(points.x)
        noise = others.half_widths(points.x[[i]], level, _bars(points, others, [i]))
        return misses[i] > least + noise[0]

    return list(filter(is_suspect, tried))


def is_a_shape(points: Data, curve: Adjusted) -> bool:
    """Whether residuals are far larger than their distances from the line through each two more."""
    some = _sample(points)
    x = points.x[some].astype(float)
    unit = _bars(points, curve, some)
    residuals = (points.y[some] - curve(x)) / unit
    width = x[2:] - x[:-2]
    share = np.divide(x[1:-1] - x[:-2], width, out=np.full(len(width), 0.5), where=width > 0)
    between = (1 - share) * residuals[:-2] + share * residuals[2:]
    roughness = np.median(abs(residuals[1:-1] - between))
    least = curve.stated() or rounding_noise(last_digit(points.y)) / np.median(unit)
    return np.median(abs(residuals)) > (SMOOTHER + LUCK / len(x)) * max(roughness, least)


def _worst(points: Data, curve: Adjusted) -> Array:
    """The points whose misses, when each is left out, stand out from the rest; the worst first."""

    def misses(which: Any) -> Array:
        x = points.x[which]
        unit = _bars(points, curve, which)
        say = 1 - (curve.curve_errors(x) / unit) ** 2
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
