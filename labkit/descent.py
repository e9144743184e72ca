"""Gradient descent: the plain loop, and a way to take many of its steps at once."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array
from .fit import Fit
from .iteration import DENSE, Run, sampled
from .problem import Problem, pose

CAP = 10**12  # the most steps taken when only `lr` is given
MOMENTUM_CAP = 100_000  # the same with momentum, whose steps are taken one by one


def descent_steps(problem: Problem, w: Array, lr: float, momentum: float = 0) -> Iterator[Array]:
    """Walk downhill from `w`, yielding each iterate."""
    move = np.zeros_like(w)
    while True:
        move = momentum * move - lr * problem.gradient(w) / problem.n
        w = w + move
        yield w


def descent_leaps(
    A: Array, b: Array, w: Array, rate: float, steps: int, stops: int = 8
) -> Iterator[tuple[int, Array]]:
    """Yield (step, w) along plain descent on ½‖Aw − b‖², in leaps that keep doubling.

    Any number of steps is one map, w ← w + K(b − Aw). One step has K = rate·Aᵀ, and applying
    a map twice gives the map with 2K − KAK. Each length of leap is taken `stops` times.
    """
    maps, step = [rate * A.T], 0  # maps[k] takes 2^k steps
    while step < steps:
        if step >= stops << len(maps):
            K = maps[-1]
            maps.append(2 * K - K @ A @ K)
        k = min(len(maps), (steps - step).bit_length()) - 1
        w = w + maps[k] @ (b - A @ w)
        step += 2**k
        yield step, w


def stable_limit(A: Array, n: int) -> float:
    """2 / the largest eigenvalue of AᵀA/n."""
    return 2 * n / float(np.linalg.svd(A, compute_uv=False)[0]) ** 2


def max_stable_lr(
    x: ArrayLike, degree: int, lam: float = 0, *, penalize_intercept: bool = True
) -> float:
    """The rate above which plain descent diverges: 2 / the top eigenvalue of (XᵀX + λI)/N.

    Examples
    --------
    >>> round(max_stable_lr([-10, 0, 10], degree=1), 12)
    0.03
    """
    xs = checks.column(x, "x")[0]
    problem = pose(xs, np.broadcast_to(0.0, xs.shape), degree, lam, penalize_intercept)
    return stable_limit(problem.stack(problem.from_raw, np.eye(problem.terms))[0], problem.n)


def gradient_descent(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0,
    *,
    lr: float | None = None,
    steps: int | None = None,
    momentum: float = 0,
    start: ArrayLike | None = None,
    penalize_intercept: bool = True,
) -> Fit:
    """Minimise the loss by repeating w ← w − lr·∇L(w)/N.

    With neither `lr` nor `steps`, descend in preconditioned variables all the way to the
    minimiser. With either, run the textbook iteration on raw powers of x.

    Parameters
    ----------
    lr
        The learning rate; by default half of `max_stable_lr`.
    steps
        How many steps to take; by default until convergence, or 10¹² (100,000 with momentum).
    momentum
        The fraction of each move that is carried into the next. It needs `lr`.
    start
        The first raw weights; by default zero.

    Examples
    --------
    >>> gradient_descent([-10, 0, 10], [-19, 1, 21], degree=1, lr=0.015, steps=2000).equation()
    'y = 1 + 2*x'
    """
    lr = None if lr is None else checks.amount(lr, "lr", zero=False)
    steps = None if steps is None else checks.whole(steps, "steps")
    if steps and steps > 10**18:
        raise ValueError("steps is above the limit of 10**18")
    momentum = checks.amount(momentum, "momentum")
    if momentum >= 1 or momentum and lr is None:
        raise ValueError(f"momentum must be below 1, and needs lr; got {momentum:g} with lr={lr}")
    problem = pose(x, y, degree, lam, penalize_intercept)
    run = Run(problem, start, precondition=lr is None and steps is None)
    if lr is None and steps is None:
        # The slowest direction shrinks by a factor e in every κ steps, so 64κ leave nothing.
        top, least = np.linalg.svd(run.A, compute_uv=False)[[0, -1]]
        enough = 2 ** math.ceil(math.log2(64 * (top / max(least, 1e-15 * top)) ** 2))
        leaps = descent_leaps(run.A, run.b, run.start, 1 / top**2, enough, stops=2)
        return run.finish("gradient_descent", leaps, None)

    limit = stable_limit(run.A, problem.n) * (1 + momentum)
    lr = lr or limit / 2
    count = steps if steps is not None else MOMENTUM_CAP if momentum else CAP
    if momentum or count <= DENSE:
        iterates = sampled(descent_steps(problem, run.start, lr, momentum), count)
    else:
        iterates = descent_leaps(run.A, run.b, run.start, lr / problem.n, count)
    advice, rise = "take more steps, or leave out lr and steps", math.inf
    if lr > limit * (1 + 1e-12):
        digits = 3 if lr > 1.01 * limit else 9
        advice, rise = f"lr={lr:.9g} is above the limit of {limit:.{digits}g}", 1
    elif lr > limit * (1 - 1e-12):
        advice = f"lr={lr:g} is at the limit of {limit:.3g}, so the weights swing for ever"
    return run.finish("gradient_descent", iterates, advice, early=steps is None, rise=rise)
