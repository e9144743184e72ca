"""Check input once, for every solver. Each refusal names the cause and the way out."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .floats import IN_CACHE, Array, blocks

MOST_STEPS = 10**18
SMALLEST = 1e-140  # below this, a sum of squares leaves float64's range
LARGEST = 1e140  # and above this
LARGEST_FACTOR = 1e60  # times the largest power of x, it can still be squared
LEAST_SPREAD = 1e-8  # x that float64 must round keeps eight digits of its spread, or is refused


class Data(NamedTuple):
    """Checked points, still in the caller's own arrays and types, and the range of x."""

    x: Array
    y: Array
    low: float
    high: float
    sigma: Array | None = None  # each y's standard deviation

    def weights(self, which: Any) -> Any:
        """1/σ for some of the points."""
        return 1.0 if self.sigma is None else np.divide(1, self.sigma[which], dtype=float)

    def without(self, indexes: Any) -> "Data":
        """A copy of the other points."""
        sigma = None if self.sigma is None else np.delete(self.sigma, indexes)
        return points(np.delete(self.x, indexes), np.delete(self.y, indexes), sigma)


def _separable(low: float, high: float, name: str) -> None:
    """Refuse numbers that differ only in digits which float64 is about to round away."""
    if high - low < LEAST_SPREAD * max(-low, high):
        raise ValueError(f"{name} has too many digits for float64; subtract {name}.min() first")


def numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of real numbers, with no copy if it is one already."""
    if hasattr(values, "filled") and np.ma.is_masked(values):
        values = np.ma.asarray(values, float).filled(np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length; pass one number a point") from None
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind in "Mm" or any(hasattr(v, "year") for v in array.flat):
        raise ValueError(
            f"{name} holds dates or durations; convert them to numbers first, for example "
            f"({name} - {name}.min()) / np.timedelta64(1, 'D') for days"
        )
    converted = np.empty(array.shape)
    rounded = False
    for i, value in enumerate(array.ravel().tolist()):
        if value is None or str(value) == "<NA>":
            value = math.nan
        if isinstance(value, complex) or not hasattr(value, "__float__"):
            raise ValueError(f"{name} must hold real numbers, but index {i} is {value!r:.40}")
        converted.flat[i] = value
        rounded |= float(value) != value
    if rounded and name == "x" and array.size > 1:
        _separable(converted.min(), converted.max(), name)
    return converted


def column(values: ArrayLike, name: str) -> tuple[Array, float, float]:
    """Return one column of finite numbers, with its least and its greatest."""
    array = numbers(values, name)
    if array.size == 0:
        raise ValueError(f"{name} is empty; there is nothing to fit")
    if array.ndim != 1:
        if array.size not in array.shape:
            raise ValueError(f"{name} has shape {array.shape}; pass one column of numbers")
        array = array.reshape(-1)
    ends = np.array([(array[b].min(), array[b].max()) for b in blocks(len(array), IN_CACHE)], float)
    low = float(ends.min())
    high = float(ends.max())
    if not (math.isfinite(low) and math.isfinite(high)):
        if math.isnan(low):
            kind = "missing"
            bad = np.isnan(array)
        else:
            kind = "infinite"
            bad = np.isinf(array)
        some = f"1 {kind} value" if bad.sum() == 1 else f"{bad.sum()} {kind} values"
        raise ValueError(
            f"{name} has {some} (first at index {bad.argmax()}); drop those points before fitting"
        )
    return array, low, high


def _aligned(values: Any, y: Any, name: str) -> None:
    if hasattr(values, "iloc") and hasattr(y, "iloc") and not values.index.equals(y.index):
        raise ValueError(
            f"{name} and y have different pandas indexes; align them, or pass .to_numpy()"
        )


def points(x: ArrayLike, y: ArrayLike, sigma: ArrayLike | None = None) -> Data:
    """Check that x and y are columns of finite numbers that belong together."""
    xs, low, high = column(x, "x")
    ys, least, most = column(y, "y")
    y_size = max(-least, most)
    if len(xs) != len(ys):
        raise ValueError(f"x has {len(xs)} values and y has {len(ys)}; they must pair up")
    _aligned(x, y, "x")
    for name, size in (("x", high - low or abs(high)), ("y", y_size)):
        if size and not SMALLEST < size < LARGEST:
            raise ValueError(f"{name} is of size {size:.0e}, too extreme to square; rescale it")
    has_huge_integers = xs.dtype.kind in "iu" and max(-low, high) > 2**53
    if has_huge_integers or xs.itemsize > 8:
        _separable(low, high, "x")
    if sigma is None:
        return Data(xs, ys, low, high)
    errors, smallest, largest = column(np.atleast_1d(numbers(sigma, "sigma")), "sigma")
    if len(errors) not in (1, len(ys)):
        raise ValueError(f"sigma has {len(errors)} values and y has {len(ys)}; they must pair up")
    _aligned(sigma, y, "sigma")
    if smallest <= 0:
        raise ValueError(f"sigma must be above zero, but index {errors.argmin()} is {smallest:g}")
    if max(largest, 1 / smallest, largest / smallest, y_size / smallest) > LARGEST_FACTOR:
        raise ValueError("sigma is too extreme to square; rescale it, and y with it")
    return Data(xs, ys, low, high, np.broadcast_to(errors, ys.shape))


def whole(value: Any, name: str, least: int = 0, most: float = math.inf) -> int:
    """Return a whole number from `least` to `most`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value < math.inf and value == int(value)):
        raise ValueError(f"{name} must be a whole number, {least} or more; got {value!r:.40}")
    if value > most:
        raise ValueError(f"{name} {value} is above the limit of {most:,}")
    return int(value)


def amount(value: Any, name: str, *, zero: bool = True) -> float:
    """Return a finite number that is positive or, if `zero` allows it, zero."""
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf and (zero or value)):
        wanted = "zero or more" if zero else "above zero"
        raise ValueError(f"{name} must be a finite number, {wanted}; got {value!r:.40}")
    return float(value)


def rate(value: Any, name: str) -> float | None:
    """Return a number above zero, if one was given."""
    return None if value is None else amount(value, name, zero=False)


def count(value: Any, name: str) -> int | None:
    """Return a number of steps, if one was given."""
    return None if value is None else whole(value, name, most=MOST_STEPS)
