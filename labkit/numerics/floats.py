"""What float64 can hold and the cache can take, and the refusal when the digits run out."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Function = Callable[[Array], Array]

IN_CACHE = 100_000  # floats that the processor's cache holds
BLOCK = 12_288  # points handled at a time
FEW = 1000  # up to this many points, coefficients are refined to their last digits
EPS = 2.0**-53  # the relative error of one rounding
TOLERANCE = 1e-6  # every curve is right to this fraction of its size, or refused
STRAY = 10  # an x is stray if its gap to the others is this many times their range


def blocks(n: int, size: int = BLOCK) -> Iterable[slice]:
    """Cut range(n) into consecutive slices."""
    starts = range(0, n, size)
    stops = range(size, n + size, size)
    return map(slice, starts, stops)


def lengths(A: Array) -> Array:
    """The length of each row, even where squaring would overflow."""
    return np.hypot.reduce(A, axis=-1, initial=0)


def triangle(A: Array) -> Array:
    """The R of A = QR."""
    return np.asarray(np.linalg.qr(A, "r"))


def crowded(nodes: Array, degree: int, advice: str = "lower the degree") -> ValueError:
    """The refusal for x that does not pin a curve down. `nodes` are some well-spread x."""
    ordered = np.sort(nodes)
    for end, others in ((ordered[-1], ordered[:-1]), (ordered[0], ordered[1:])):
        if len(others) > 1 and abs(others - end).min() > STRAY * np.ptp(others):
            return ValueError(
                f"x is too clustered beside the stray value {end:.12g}: at degree {degree}, "
                f"float64 cannot hold six digits of the curve; {advice}, or drop that point"
            )
    return ValueError(
        f"x is too clustered: at degree {degree}, float64 cannot hold six digits of the curve; "
        f"{advice}, or spread x out (by a logarithm, say)"
    )


def frozen(array: Array) -> Array:
    """Make an array read-only."""
    array.setflags(write=False)
    return array
