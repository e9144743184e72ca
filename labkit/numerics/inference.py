"""Student's t and Fisher's F, from the incomplete beta function."""

from functools import lru_cache

from flint import arb, ctx

MOST_FREEDOM = 1e6  # beyond this, more points change neither by a millionth
BITS, HALVINGS = 160, 70


def f_tail(ratio: float, top: float, bottom: float) -> float:
    """The chance that F, on `top` and `bottom` degrees of freedom, is above `ratio`."""
    bottom = min(bottom, MOST_FREEDOM)
    with ctx.workprec(BITS):
        share = bottom / (bottom + arb(top) * max(ratio, 0))
        return float(share.beta_lower(bottom / 2, top / 2, regularized=True))


@lru_cache(maxsize=64)
def t_width(level: float, freedom: float) -> float:
    """The t such that Student's distribution lies within ±t with the chance `level`."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95; got {level!r}")
    low, high = 0.0, 1.0
    while f_tail(high * high, 1, freedom) > 1 - level:
        low, high = high, 2 * high
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if f_tail(middle**2, 1, freedom) > 1 - level else (low, middle)
    return high
