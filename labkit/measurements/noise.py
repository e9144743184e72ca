"""Fit for equal noise or for noise in proportion to y: as stated, or else as the evidence says."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..language import _
from ..numerics import Array, Data, checks
from .choosing import Choice
from .curves import Adjusted

KINDS = ("equal", "proportional")
LEAST_SPAN = 10  # if y spans less than this factor, the two kinds of noise give much the same fit
CLEAR = math.log(4)  # at shorter odds than 4 to 1, either way, the points cannot tell
MOST_SHARE = 0.3  # of y; residuals any larger are a shape that the curve misses, and not noise
PLENTY = 20_000  # points, to tell the kinds apart
MANY = 10 * PLENTY  # on more than this, a sample that rules out proportional noise saves two fits


def check_noise(noise: str | None, points: Data) -> None:
    """Refuse a kind of noise that is unknown, or that these points cannot have."""
    if noise is None:
        return
    if not isinstance(noise, str) or noise not in KINDS:
        raise ValueError(
            f'noise must be "equal" or "proportional"; got {noise!r:.40}. '
            "If you know its size, pass that as sigma"
        )
    if points.sigma is not None:
        raise ValueError(_("error bars already state the noise, so give sigma or noise, not both"))
    if noise == "proportional" and not _keeps_its_sign(points.y):
        raise ValueError(
            _(
                "the noise cannot be in proportion to a y that changes sign or is always 0; "
                "take it as equal, or give error bars as sigma"
            )
        )


def choose(points: Data, noise: str | None = None) -> Adjusted:
    """The curve. It has `sizes` if the noise is proportional, or a `rival` if it may be."""
    if noise == "proportional" and points.y.any():  # leaving out suspects may leave only zeros
        return _proportional(points)[0]
    equal = Choice(points)
    if noise == "equal" or not _may_be_proportional(points, equal):
        return equal.curve
    rival, evidence = _proportional(points)
    if (rival.scatter() or 0) >= MOST_SHARE:
        return equal.curve
    log_odds = evidence - equal.evidence
    if log_odds > CLEAR:
        return rival
    if log_odds > -CLEAR:
        return replace(equal.curve, rival=rival)
    return equal.curve


def _keeps_its_sign(y: Array) -> bool:
    """Whether y has values on one side of zero, and on one only."""
    return bool(y.min() < 0) != bool(y.max() > 0)


def _may_be_proportional(points: Data, equal: Choice) -> bool:
    """Whether a fit for proportional noise is worth making."""
    if points.sigma is not None or math.isnan(equal.evidence) or not _keeps_its_sign(points.y):
        return False
    if (equal.curve.scatter() or 0) <= equal.step:  # rounding explains it, and that is equal
        return False
    n = len(points.x)
    if n > MANY:
        some = np.random.default_rng(0).integers(n, size=PLENTY)
        curve = choose(checks.points(points.x[some], points.y[some]))
        return bool(curve.sizes or curve.rival)
    heights = _heights(points.y)
    return bool(heights.max() >= LEAST_SPAN * heights.min())


def _heights(y: Array) -> Array:
    """The size of each y. A blank of zero counts as the smallest reading."""
    heights = abs(y.astype(float))
    return np.maximum(heights, heights[heights > 0].min())


def _proportional(points: Data) -> tuple[Adjusted, float]:
    """The curve for noise in proportion to y, and its evidence."""
    heights = _heights(points.y)
    pilot = Choice(points._replace(sigma=heights), relative=True)
    # The noise follows the curve, not the reading, or a low reading would earn a larger say.
    sizes = partial(_size, pilot.curve, heights.min())
    choice = Choice(points._replace(sigma=sizes(points.x)), relative=True)
    return replace(choice.curve, sizes=sizes), choice.evidence


def _size(curve: Adjusted, least: float, x: Array) -> Array:
    return np.maximum(abs(curve(x)), least)
