"""Check input once, for every solver. Each refusal names the cause and the way out."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray[Any, Any]

MAX_DEGREE = 60
BLOCK = 10_000  # points handled at a time: few enough to stay in the processor's cache


class Data(NamedTuple):
    """Checked points, still in the caller's own arrays and types, and the range of x."""

    x: Array
    y: Array
    low: float
    high: float


def blocks(n: int, size: int = BLOCK) -> Iterable[slice]:
    """Cut range(n) into consecutive slices."""
    return map(slice, range(0, n, size), range(size, n + size, size))


def _separable(low: float, high: float, name: str) -> None:
    """Refuse numbers that differ only in digits which float64 is about to round away."""
    if max(-low, high) > 1e8 * (high - low):
        raise ValueError(f"{name} has too many digits for float64; subtract {name}.min() first")


def numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of real numbers, with no copy if it is one already."""
    if hasattr(values, "filled") and np.ma.is_masked(values):
        values = np.ma.filled(np.ma.asarray(values, float), np.nan)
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
    converted, rounded = np.empty(array.shape), False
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
    if len(array) < BLOCK:  # argmin starts sooner, but may copy its input
        low, high = float(array[array.argmin()]), float(array[array.argmax()])
    else:
        low, high = float(array.min()), float(array.max())
    if not (math.isfinite(low) and math.isfinite(high)):
        kind, test = ("missing", np.isnan) if math.isnan(low) else ("infinite", np.isinf)
        bad = test(array)
        raise ValueError(
            f"{name} has {bad.sum()} {kind} value{'s' * int(bad.sum() > 1)} "
            f"(first at index {bad.argmax()}); drop those points before fitting"
        )
    return array, low, high


def points(x: ArrayLike, y: ArrayLike) -> Data:
    """Check that x and y are columns of finite numbers that belong together."""
    (xs, low, high), (ys, least, most) = column(x, "x"), column(y, "y")
    if len(xs) != len(ys):
        raise ValueError(f"x has {len(xs)} values and y has {len(ys)}; they must pair up")
    if hasattr(x, "iloc") and hasattr(y, "iloc") and not x.index.equals(y.index):  # type: ignore
        raise ValueError("x and y have different pandas indexes; align them, or pass .to_numpy()")
    for name, size in (("x", high - low), ("y", max(-least, most))):
        if size and not 1e-140 < size < 1e140:
            raise ValueError(f"{name} is of size {size:.0e}, too extreme to square; rescale it")
    if xs.itemsize > 8 or xs.dtype.kind in "iu" and max(-low, high) > 2**53:
        _separable(low, high, "x")
    return Data(xs, ys, low, high)


def weights(values: ArrayLike, name: str, terms: int) -> Array:
    """Return a copy of one raw weight for each term."""
    array, low, high = column(values, name)
    if len(array) != terms:
        raise ValueError(f"{name} has {len(array)} weights, but degree {terms - 1} needs {terms}")
    if max(-low, high) > 1e60:
        raise ValueError(f"{name} has a weight above 1e60, whose loss would overflow")
    return np.array(array, float)


def whole(value: Any, name: str, least: int = 0) -> int:
    """Return a whole number that is at least `least`."""
    is_number = type(value) is int or isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value < math.inf and value == int(value)):
        raise ValueError(f"{name} must be a whole number, {least} or more; got {value!r:.40}")
    return int(value)


def degree(value: Any) -> int:
    """Return a degree within the limit."""
    checked = whole(value, "degree")
    if checked > MAX_DEGREE:
        raise ValueError(f"degree {checked} is above the limit of {MAX_DEGREE}")
    return checked


def amount(value: Any, name: str, *, zero: bool = True) -> float:
    """Return a finite number that is positive or, if `zero` allows it, zero."""
    if not (
        isinstance(value, (float, Real)) and 0 <= cast(float, value) < 1e308 and (zero or value)
    ):
        wanted = "zero or more" if zero else "above zero"
        raise ValueError(f"{name} must be a finite number, {wanted}; got {value!r:.40}")
    return float(value)
