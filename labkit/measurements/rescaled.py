"""Ridge whose λ means the same in any units: on x mapped to [−1, 1], with a free intercept."""

from numpy.typing import ArrayLike

from ..fit import Fit
from ..language import _
from ..least_squares import closed_form, normal_equations
from ..numerics import Basis, checks, pose, raw_weights, solve
from .curves import Adjusted


class Rescaled:
    """The data, posed both on the user's x and on the mapped x, for any degree up to this one."""

    def __init__(
        self, x: ArrayLike, y: ArrayLike, degree: int, sigma: ArrayLike | None = None
    ) -> None:
        xs, ys, low, high, _ = checks.points(x, y)
        self._mid = (low + high) / 2
        self._half = (high - low) / 2 or 1
        self._original = pose(xs, ys, degree, sigma=sigma)
        mapped_x = (xs - self._mid) / self._half
        self._mapped = pose(mapped_x, ys, degree, penalize_intercept=False, sigma=sigma)

    def _moved(self, basis: Basis) -> Basis:
        nodes = [self._mid + self._half * node for node in basis.nodes]
        return Basis(nodes, [scale / self._half for scale in basis.scales])

    def ridge(self, degree: int, lam: float) -> Fit:
        """The penalised curve, as a function of the user's own x."""
        problem = self._original.but(degree=degree, lam=checks.amount(lam, "lam"))
        if not lam:
            return closed_form(problem)
        weight = problem.data.total / problem.data.n  # or λ would depend on the error bars' units
        mapped = solve(self._mapped.but(degree=degree, lam=lam * weight), normal_equations)
        basis = self._moved(mapped.basis)
        whitened = mapped.whitened._replace(basis=self._moved(mapped.whitened.basis))
        w = raw_weights(basis, mapped.c)
        curve = Adjusted(problem, basis, mapped.c, mapped.rss, w, smoothing=whitened)
        return Fit("scaled_ridge", curve, curve, note=_("lam acts on x rescaled to [-1, 1]"))
