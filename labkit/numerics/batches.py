"""Shuffled batches of the real points, for SGD, in memory that does not grow with N."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .floats import Array
from .problem import System

SHUFFLED = 16_384  # the most points that are shuffled, and held in memory, at once
LEAST_BATCHES = 16  # in each such part, so that few batches are short


class Batches:
    """Rows of the design matrix, in the weights of `system`, with their y."""

    def __init__(self, x: ArrayLike, y: ArrayLike, system: System, size: int) -> None:
        points = checks.points(x, y)
        self.system = system
        self.size = size
        # A large set is shuffled in parts. Each takes every k-th point, and so spans the data.
        count = math.ceil(len(points.x) / max(SHUFFLED, LEAST_BATCHES * size))
        self.parts = [(points.x[k::count], points.y[k::count]) for k in range(count)]
        self.per_epoch = sum(math.ceil(len(y) / size) for _, y in self.parts)
        X = self._rows(points.x[::count])
        steepest = np.vecdot(X, X).max() + system.lam.max() / len(system.y)
        self.safe_rate = 1 / steepest  # so that a step on any one point does not overshoot it

    def _rows(self, x: Array) -> Array:
        return self.system.basis.at(x).T @ self.system.to_basis

    def shuffled(self, rng: "np.random.Generator") -> Iterator[tuple[Array, Array]]:
        """Yield X and y for each batch, epoch after epoch."""
        while True:
            for x, y in self.parts:
                order = rng.permutation(len(x))
                X = self._rows(x[order])
                targets = y[order].astype(float)
                for start in range(0, len(x), self.size):
                    yield X[start : start + self.size], targets[start : start + self.size]
