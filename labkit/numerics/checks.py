"""Check input once, for every solver. Each refusal names the cause and the way out."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray[Any, Any]

MAX_DEGREE, MOST_STEPS = 60, 10**18
IN_CACHE = 100_000  # floats that the processor's cache holds
BLOCK = 12_288  # points handled at a time
FEW = 1000  # up to this many points, coefficients are refined to their last digits
MOST_KEPT = 200_000  # up to this many, a copy is kept for the exact solver
EPS = 2.0**-53  # the relative error of one rounding
TOLERANCE = 1e-6  # every curve is right to this fraction of its size, or refused
SMALLEST, LARGEST = 1e-140, 1e140  # beyond these, a sum of squares leaves float64's range
LARGEST_START = 1e60  # times the largest power of x, it can still be squared
LEAST_SPREAD = 1e-8  # x that float64 must round keeps eight digits of its spread, or is refused
STRAY = 10  # an x is stray if its gap to the others is this many times their range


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


def blocks(n: int, size: int = BLOCK) -> Iterable[slice]:
    """Cut range(n) into consecutive slices."""
    return map(slice, range(0, n, size), range(size, n + size, size))


def _separable(low: float, high: float, name: str) -> None:
    """Refuse numbers that differ only in digits which float64 is about to round away."""
    if high - low < LEAST_SPREAD * max(-low, high):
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
    ends = np.array([(array[b].min(), array[b].max()) for b in blocks(len(array), IN_CACHE)], float)
    low, high = float(ends.min()), float(ends.max())
    if not (math.isfinite(low) and math.isfinite(high)):
        kind, test = ("missing", np.isnan) if math.isnan(low) else ("infinite", np.isinf)
        bad = test(array)
        count = f"1 {kind} value" if bad.sum() == 1 else f"{bad.sum()} {kind} values"
        raise ValueError(
            f"{name} has {count} (first at index {bad.argmax()}); drop those points before fitting"
        )
    return array, low, high


def _aligned(values: Any, y: Any, name: str) -> None:
    if hasattr(values, "iloc") and hasattr(y, "iloc") and not values.index.equals(y.index):
        raise ValueError(
            f"{name} and y have different pandas indexes; align them, or pass .to_numpy()"
        )


def points(x: ArrayLike, y: ArrayLike, sigma: ArrayLike | None = None) -> Data:
    """Check that x and y are columns of finite numbers that belong together."""
    (xs, low, high), (ys, least, most) = column(x, "x"), column(y, "y")
    if len(xs) != len(ys):
        raise ValueError(f"x has {len(xs)} values and y has {len(ys)}; they must pair up")
    _aligned(x, y, "x")
    for name, size in (("x", high - low or abs(high)), ("y", max(-least, most))):
        if size and not SMALLEST < size < LARGEST:
            raise ValueError(f"{name} is of size {size:.0e}, too extreme to square; rescale it")
    if xs.itemsize > 8 or xs.dtype.kind in "iu" and max(-low, high) > 2**53:
        _separable(low, high, "x")
    if sigma is None:
        return Data(xs, ys, low, high)
    errors, smallest, largest = column(np.atleast_1d(numbers(sigma, "sigma")), "sigma")
    if len(errors) not in (1, len(ys)):
        raise ValueError(f"sigma has {len(errors)} values and y has {len(ys)}; they must pair up")
    _aligned(sigma, y, "sigma")
    if smallest <= 0:
        raise ValueError(f"sigma must be above zero, but index {errors.argmin()} is {smallest:g}")
    if max(largest, 1 / smallest, largest / smallest, max(-least, most) / smallest) > LARGEST_START:
        raise ValueError("sigma is too extreme to square; rescale it, and y with it")
    return Data(xs, ys, low, high, np.broadcast_to(errors, ys.shape))


def weights(values: ArrayLike, name: str, terms: int) -> Array:
    """Return a copy of one raw weight for each term."""
    array, low, high = column(values, name)
    if len(array) != terms:
        raise ValueError(f"{name} has {len(array)} weights, but degree {terms - 1} needs {terms}")
    if max(-low, high) > LARGEST_START:
        raise ValueError(f"{name} has a weight above 1e60, whose loss would overflow")
    return np.array(array, float)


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


def lams(values: ArrayLike) -> Array:
    """Return a copy of some values of λ."""
    array, least, _ = column(values, "lams")
    amount(least, "every lam")
    return frozen(np.array(array, float))


def descent(lr: Any, steps: Any, momentum: Any) -> tuple[float | None, int | None, float]:
    """Check the settings of gradient descent."""
    lr = None if lr is None else amount(lr, "lr", zero=False)
    steps, momentum = _count(steps, "steps"), amount(momentum, "momentum")
    if momentum >= 1 or momentum and lr is None:
        raise ValueError(f"momentum must be below 1, and needs lr; got {momentum:g} with lr={lr}")
    return lr, steps, momentum


def sgd(lr: Any, epochs: Any, size: Any, decay: Any) -> tuple[float | None, int | None, int, float]:
    """Check the settings of SGD."""
    lr = None if lr is None else amount(lr, "lr", zero=False)
    if amount(decay, "decay") and lr is None:
        raise ValueError("decay needs lr; the default rate already falls")
    return lr, _count(epochs, "epochs"), whole(size, "batch_size", 1), float(decay)


def stopping(tol: Any, steps: Any) -> tuple[float | None, int | None]:
    """Check CG's stopping rule. Every `tol` above 1 stops it at once, so 2 stands for them all."""
    return None if tol is None else min(amount(tol, "tol", zero=False), 2), _count(steps, "steps")


def _count(value: Any, name: str) -> int | None:
    return None if value is None else whole(value, name, most=MOST_STEPS)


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
