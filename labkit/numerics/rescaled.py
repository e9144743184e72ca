"""Ridge whose λ means the same in any units: on x mapped to [−1, 1], with a free intercept."""

from collections.abc import Callable
from dataclasses import replace

from numpy.typing import ArrayLike

from . import checks
from .basis import Basis
from .checks import Array
from .problem import Problem, pose
from .solution import Solution


class Rescaled:
    """The data, posed both on the `original` x and on the mapped x."""

    def __init__(
        self, x: ArrayLike, y: ArrayLike, degree: int, sigma: ArrayLike | None = None
    ) -> None:
        xs, ys, low, high, _ = checks.points(x, y)
        self._mid, self._half = (low + high) / 2, (high - low) / 2 or 1
        self.original = pose(xs, ys, degree, sigma=sigma)
        self._mapped: Problem = pose((xs - self._mid) / self._half, ys, degree, 0, False, sigma)

    def _moved(self, basis: Basis) -> Basis:
        nodes = [self._mid + self._half * node for node in basis.nodes]
        return Basis(nodes, [scale / self._half for scale in basis.scales])

    def solve(self, solver: Callable[..., Array], degree: int, lam: float) -> Solution:
        """The penalised curve, as a function of the user's own x."""
        data = self._mapped.data  # error bars count only by their ratios, or λ would depend on them
        solution = self._mapped.but(degree=degree, lam=lam * data.total / data.n).solve(solver)
        whitened = solution.whitened
        return replace(
            solution,
            problem=self.original.but(degree=degree, lam=lam),
            basis=self._moved(solution.basis),
            w=None,
            smoothing=whitened._replace(basis=self._moved(whitened.basis)),
        )
