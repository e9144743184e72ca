"""What the rounding of y says about its noise."""

import math

import numpy as np

from ..numerics import FEW, Array

MOST_DIGITS = 9  # y that varies by more digits than this is not taken as rounded
MOST_COUNTS = 10_000  # nor y in other steps, if it varies by more of them than this
OFF_GRID = 1e-3  # in steps: what arithmetic on the readings may have added


def last_digit(y: Array) -> float:
    """The step to which y was rounded, or 0. A whole number may be exact, or rounded.

    It is a power of ten or else, for readings that were converted to other units, the largest
    step that divides all their differences.
    """
    values = y[:: len(y) // FEW + 1].astype(float)
    top = math.ceil(math.log10(np.ptp(values) or 1))
    for step in 10.0 ** np.arange(min(top, 0), top - MOST_DIGITS, -1):
        if (abs(values / step - np.round(values / step)) < OFF_GRID).all():
            return float(step)
    values -= values.min()
    span = values.max()
    step = span
    while step * MOST_COUNTS > span:  # Euclid's algorithm
        left = abs(values - step * np.round(values / step))
        if left.max() < span / 10**MOST_DIGITS:
            return float(step) if step < span else 0.0  # two levels show no step
        step = left[left >= span / 10**MOST_DIGITS].min()
    return 0.0


def rounding_noise(step: float) -> float:
    """The standard deviation of an error that is spread evenly over one step."""
    return step / math.sqrt(12)
