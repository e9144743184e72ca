"""Conjugate gradients: the standard method, and a variant that rounding does not derail."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .fit import Fit
from .language import _
from .least_squares import normal_equations
from .numerics import Array, Judge, checks, numbered, pose, solve

MOST_STEPS = 10_000  # when `steps` is not given
TEXTBOOK_TOL = 1e-12  # when `tol` is not given; `careful_steps` ends by itself, so it needs none


def conjugate_steps(A: Array, b: Array, w: Array, tol: float) -> Iterator[Array]:
    """Solve Aw = b from `w`, yielding each iterate, until ‖r‖/‖r₀‖ < tol."""
    r = p = b - A @ w
    goal = tol**2 * (r @ r)
    while r @ r >= goal:
        Ap = A @ p
        if not p @ Ap > 0:  # the loss has no positive curvature along p
            return
        alpha = (r @ r) / (p @ Ap)  # exact line search: the minimum along p
        w = w + alpha * p
        r, previous = r - alpha * Ap, r
        p = r + (r @ r) / (previous @ previous) * p  # conjugate to every earlier p
        yield w


def careful_steps(A: Array, b: Array, w: Array, tol: float) -> Iterator[Array]:
    """CG that keeps each residual r orthogonal to all earlier ones: at most len(w) steps."""
    r = p = b - A @ w
    goal = tol**2 * (r @ r)
    earlier = np.empty((0, len(w)))  # each row is an earlier r, scaled to unit length
    while len(earlier) < len(w) and r @ r > goal:
        earlier = np.vstack([earlier, r / np.linalg.norm(r)])
        Ap = A @ p
        alpha = (r @ r) / (p @ Ap)
        w = w + alpha * p
        r, previous = r - alpha * Ap, r
        for _pass in range(2):  # orthogonalise twice, as one pass leaves some rounding error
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
        True runs `careful_steps`, in a basis where the problem is well conditioned. False runs
        standard CG on powers of x.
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
        advice = _("lower tol or allow more steps") if tol or steps is not None else ""
    else:
        iterates = conjugate_steps(A, b, judge.start, tol or TEXTBOOK_TOL)
        advice = _("lower tol, allow more steps, or use precondition=True")
    run = judge.verdict(numbered(iterates, MOST_STEPS if steps is None else steps), advice)
    return Fit("conjugate_gradient", *run)
