"""Conjugate gradients: the textbook loop, and a careful one that rounding does not derail."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array
from .fit import Fit
from .iteration import Run, sampled
from .problem import pose

CAP = 10_000  # the most steps that the textbook loop takes, unless `steps` says otherwise


def conjugate_steps(A: Array, b: Array, w: Array, tol: float) -> Iterator[Array]:
    """Solve Aw = b from `w`, yielding each iterate, until ‖r‖/‖r₀‖ < tol."""
    r = p = b - A @ w
    goal = tol**2 * (r @ r)
    while r @ r >= goal and (curvature := p @ A @ p) > 0:
        alpha = (r @ r) / curvature  # the lowest point along p
        w = w + alpha * p
        r, previous = r - alpha * (A @ p), r
        p = r + (r @ r) / (previous @ previous) * p  # conjugate to every earlier p
        yield w


def careful_steps(A: Array, b: Array, w: Array, tol: float) -> Iterator[Array]:
    """The same iteration for AᵀAw = Aᵀb, never forming AᵀA, and keeping each r orthogonal."""
    misfit = b - A @ w
    r = p = A.T @ misfit
    goal, earlier = tol**2 * (r @ r), np.empty((0, len(w)))
    while len(earlier) < min(A.shape) and r @ r > goal:
        earlier = np.vstack([earlier, r / np.sqrt(r @ r)])
        Ap = A @ p
        alpha = (r @ r) / (Ap @ Ap)
        w, misfit = w + alpha * p, misfit - alpha * Ap
        r, previous = A.T @ misfit, r
        for _ in range(2):  # once leaves a trace when most of r is removed
            r = r - (earlier @ r) @ earlier
        p = r + (r @ r) / (previous @ previous) * p
        yield w


def _restarted(run: Run, tol: float | None) -> Iterator[Array]:
    """Run the careful loop and, unless `tol` is the rule, again while rounding leaves it short."""
    u = run.start
    for _ in range(8):
        for u in careful_steps(run.A, run.b, u, tol or 1e-24):  # noqa: B020
            yield u
        if tol or run.distance(u) < 1e-8:
            return


def conjugate_gradient(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0,
    *,
    precondition: bool = True,
    tol: float | None = None,
    steps: int | None = None,
    start: ArrayLike | None = None,
    penalize_intercept: bool = True,
) -> Fit:
    """Minimise the loss along conjugate directions: degree + 1 steps, in exact arithmetic.

    Parameters
    ----------
    precondition
        False runs the textbook iteration on (XᵀX + λI)w = Xᵀy.
    tol
        Stop once ‖r‖/‖r₀‖ is below this. By default, run to the minimiser (the textbook
        iteration: to 1e-12).
    steps
        The most steps to take; by default 10,000.
    start
        The first raw weights; by default zero.

    Examples
    --------
    >>> fit = conjugate_gradient([2, 3, 4, 5, 6], [13, 26, 45, 70, 101], degree=2)
    >>> fit.equation(), fit.steps
    ('y = 5 - 2*x + 3*x**2', 3)
    """
    tol = None if tol is None else min(checks.amount(tol, "tol", zero=False), 2)
    count = CAP if steps is None else checks.whole(steps, "steps")
    run = Run(pose(x, y, degree, lam, penalize_intercept), start, precondition)
    advice = None if tol is None and steps is None else "lower tol or allow more steps"
    if precondition:
        iterates = _restarted(run, tol)
    else:
        iterates = conjugate_steps(run.A.T @ run.A, run.A.T @ run.b, run.start, tol or 1e-12)
        advice = "lower tol, allow more steps, or use precondition=True"
    return run.finish("conjugate_gradient", sampled(iterates, count), advice)
