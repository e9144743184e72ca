"""Choose the degree, or λ, from the data.

The leave-one-out error is the RMS by which each point is missed by a fit to all the others.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .fit import Fit
from .least_squares import closed_form
from .numerics import Array, Problem, checks, frozen, leave_one_out, pose


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """Fits over `values` of the degree or of λ, with their training and leave-one-out RMS.

    `loo_rms` is infinite where leaving a point out leaves no unique fit.
    """

    over: str  # "degree" or "lam"
    values: Array
    train_rms: Array
    loo_rms: Array
    _problem: Problem

    def _fit(self, value: float) -> Fit:
        return closed_form(self._problem.but(**{self.over: value}))

    @cached_property
    def fits(self) -> tuple[Fit, ...]:
        return tuple(self._fit(value) for value in self.values.tolist())

    @cached_property
    def best(self) -> Fit:
        """The fit of least leave-one-out error; in a tie to rounding, the simplest."""
        if self.loo_rms.min() == np.inf:
            raise ValueError("no fit stays unique when a point is left out; add points, or lam")
        tied = self.values[self.loo_rms <= self.loo_rms.min() + self._problem.data.y_rounding]
        return self._fit(min(tied.tolist()) if self.over == "degree" else max(tied.tolist()))

    def __repr__(self) -> str:
        rows = zip(self.values, self.train_rms, self.loo_rms)
        lines = [f"{value:>9.4g} {train:>11.4g} {loo:>11.4g}" for value, train, loo in rows]
        return "\n".join([f"{self.over:>9} {'train_rms':>11} {'loo_rms':>11}", *lines])


def degree_sweep(
    x: ArrayLike, y: ArrayLike, max_degree: int, *, sigma: ArrayLike | None = None
) -> Sweep:
    """Fit every degree from 0 to `max_degree` by least squares.

    Examples
    --------
    >>> degree_sweep([0, 1, 2, 3, 4, 5], [1, 2, 5, 10, 17, 26], max_degree=4).best.degree
    2
    """
    problem = pose(x, y, max_degree, sigma=sigma)
    degrees = frozen(np.arange(problem.terms))
    train, loo = leave_one_out(problem, checks.points(x, y, sigma), "degree", degrees)
    return Sweep("degree", degrees, train, loo, problem)


def ridge_path(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lams: ArrayLike,
    *,
    penalize_intercept: bool = True,
    sigma: ArrayLike | None = None,
) -> Sweep:
    """Fit one degree with each λ in `lams`, kept in the order given.

    Examples
    --------
    >>> ridge_path([-1, 0, 1], [7, 10, 13], degree=1, lams=[0, 2]).fits[1].equation()
    'y = 6 + 1.5*x'
    """
    values = frozen(checks.column(lams, "lams")[0].astype(float))
    checks.amount(float(values.min()), "every lam")
    problem = pose(x, y, degree, 0, penalize_intercept, sigma)
    train, loo = leave_one_out(problem, checks.points(x, y, sigma), "lam", values)
    return Sweep("lam", values, train, loo, problem)
