"""Ridge whose λ means the same in any units: on x mapped to [−1, 1], with a free intercept."""

from dataclasses import replace

from numpy.typing import ArrayLike

from . import checks
from .basis import Basis
from .problem import Problem, pose
from .solution import Solution


class Rescaled:
    """`problem` is on the mapped x, and `in_x` carries any of its solutions back."""

    def __init__(
        self, x: ArrayLike, y: ArrayLike, degree: int, sigma: ArrayLike | None = None
    ) -> None:
        xs, ys, low, high, _ = checks.points(x, y)
        self._mid, self._half = (low + high) / 2, (high - low) / 2 or 1
        self.original = pose(xs, ys, degree, sigma=sigma)
        self.problem: Problem = pose((xs - self._mid) / self._half, ys, degree, 0, False, sigma)

    def _moved(self, basis: Basis) -> Basis:
        nodes = [self._mid + self._half * node for node in basis.nodes]
        return Basis(nodes, [scale / self._half for scale in basis.scales])

    def in_x(self, solution: Solution) -> Solution:
        """The same penalised curve, as a function of the user's own x."""
        posed, whitened = solution.problem, solution.whitened
        return replace(
            solution,
            problem=self.original.but(degree=posed.degree, lam=posed.lam),
            basis=self._moved(solution.basis),
            w=None,
            smoothing=whitened._replace(basis=self._moved(whitened.basis)),
        )
