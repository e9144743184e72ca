"""Student's t, from the incomplete beta function."""

from functools import lru_cache
from statistics import NormalDist

from flint import arb

from .precision import precision

MOST_FREEDOM = 1e6  # beyond this, t is the normal distribution's z to a few millionths
BITS = 160
HALVINGS = 50


def _tail(t: float, freedom: float) -> float:
    """The chance that Student's distribution lies beyond ±t."""
    with precision(BITS):
        share = freedom / (freedom + arb(t) ** 2)
        return float(share.beta_lower(freedom / 2, 0.5, regularized=True))


@lru_cache(maxsize=64)
def t_width(level: float, freedom: float) -> float:
    """The t such that Student's distribution lies within ±t with the chance `level`."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95; got {level!r}")
    if freedom > MOST_FREEDOM:
        return -NormalDist().inv_cdf((1 - level) / 2)
    low = 0.0
    high = 1.0
    while _tail(high, freedom) > 1 - level:
        low = high
        high *= 2
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        if _tail(middle, freedom) > 1 - level:
            low = middle
        else:
            high = middle
    return high
