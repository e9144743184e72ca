"""Conjugate gradients: the textbook loop, and a careful one that rounding does not derail."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .fit import Fit
from .least_squares import normal_equations
from .numerics import Array, Judge, checks, numbered, pose, solve

MOST_STEPS = 10_000  # when `steps` is not given
TEXTBOOK_TOL = 1e-12  # when `tol` is not given; the careful loop ends by itself, so it needs none


def conjugate_steps(A: Array, b: Array, w: Array, tol: float) -> Iterator[Array]:
    """Solve Aw = b from `w`, yielding each iterate, until ‖r‖/‖r₀‖ < tol."""
    r = p = b - A @ w
    goal = tol**2 * (r @ r)
    while r @ r >= goal:
        Ap = A @ p
        if not p @ Ap > 0:  # no bowl is left along p
            return
        alpha = (r @ r) / (p @ Ap)  # the lowest point along p
        w = w + alpha * p
        r, previous = r - alpha * Ap, r
        p = r + (r @ r) / (previous @ previous) * p  # conjugate to every earlier p
        yield w


def careful_steps(A: Array, b: Array, w: Array, tol: float) -> Iterator[Array]:
    """The same, but each r is kept perpendicular to all earlier ones, so len(w) steps suffice."""
    r = p = b - A @ w
    goal = tol**2 * (r @ r)
    earlier = np.empty((0, len(w)))  # a row for each earlier r, of length 1
    while len(earlier) < len(w) and r @ r > goal:
        earlier = np.vstack([earlier, r / np.linalg.norm(r)])
        Ap = A @ p
        alpha = (r @ r) / (p @ Ap)
        w = w + alpha * p
        r, previous = r - alpha * Ap, r
        for _ in range(2):  # remove the earlier directions twice, as rounding leaves a little
            r = r - earlier.T @ (earlier @ r)
        p = r + (r @ r) / (previous @ previous) * p
        yield w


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
    """Minimise the loss along conjugate directions, from `start` or from zero.

    Parameters
    ----------
    precondition
        True runs the careful loop, in weights for which the bowl is nearly round. False runs the
        textbook loop on powers of x.
    tol, steps
        Stop once ‖r‖/‖r₀‖ is below `tol`, or after so many steps.

    Examples
    --------
    >>> conjugate_gradient([2, 3, 4, 5, 6], [13, 26, 45, 70, 101], degree=2).equation()
    'y = 5 - 2*x + 3*x**2'
    """
    # Any tol above 1 stops it at once, and a huge one could not be squared.
    tol = min(checks.rate(tol, "tol") or 0, 2)
    steps = checks.count(steps, "steps")
    problem = pose(x, y, degree, lam, penalize_intercept)
    system = problem.system() if precondition else problem.raw_system()
    judge = Judge(system, solve(problem, normal_equations), start)
    A = system.X.T @ system.X + np.diag(system.lam)
    b = system.X.T @ system.y
    if precondition:
        iterates = careful_steps(A, b, judge.start, tol)
        advice = "lower tol or allow more steps" if tol or steps is not None else ""
    else:
        iterates = conjugate_steps(A, b, judge.start, tol or TEXTBOOK_TOL)
        advice = "lower tol, allow more steps, or use precondition=True"
    run = judge.verdict(numbered(iterates, MOST_STEPS if steps is None else steps), advice)
    return Fit("conjugate_gradient", *run)
