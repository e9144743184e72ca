"""Let the evidence choose between equal noise, and noise in proportion to y."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..numerics import Array, Data
from .choosing import Choice
from .curves import Adjusted

LEAST_SPAN = 10  # if y spans less than this factor, the two kinds of noise give much the same fit
EVEN_ODDS = 6  # the largest x over the median: it is 2 for even steps, and 10 for two decades
MOST_SHARE = 0.3  # of y; residuals any larger are a shape that the curve misses, and not noise


def choose(points: Data) -> Adjusted:
    """The curve. It has `sizes` if the noise was taken to be proportional."""
    equal = Choice(points)
    crosses_zero = points.y.min() < 0 < points.y.max()
    if points.sigma is not None or crosses_zero or math.isnan(equal.evidence):
        return equal.curve
    if (equal.curve.scatter() or 0) <= equal.step:  # rounding explains it, and that is equal
        return equal.curve
    heights = abs(points.y.astype(float))
    least = heights[heights > 0].min()  # a blank of zero counts as the smallest reading
    if heights.max() < LEAST_SPAN * least:
        return equal.curve
    pilot = Choice(points._replace(sigma=np.maximum(heights, least)), relative=True)
    # The noise follows the curve, not the reading, or a low reading would earn a larger say.
    sizes = partial(_size, pilot.curve, least)
    rival = Choice(points._replace(sigma=sizes(points.x)), relative=True)
    is_likelier = rival.evidence + _log_odds(points.x) > equal.evidence
    if is_likelier and (rival.curve.scatter() or 0) < MOST_SHARE:
        return replace(rival.curve, sizes=sizes)
    return equal.curve


def _log_odds(x: Array) -> float:
    """Before seeing y. People who space their x by decades expect errors of so many per cent."""
    sizes = abs(x[x != 0].astype(float))
    return 2 * math.log(sizes.max() / np.median(sizes) / EVEN_ODDS)


def _size(curve: Adjusted, least: float, x: Array) -> Array:
    return np.maximum(abs(curve(x)), least)
