"""Gradient descent: the plain loop, many of its steps at once, and the loop on batches."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from .data import Seed, seeds
from .fit import Fit
from .language import _
from .least_squares import normal_equations
from .numerics import Array, Batches, Judge, Problem, System, checks, numbered, pose, solve

PLAIN_STEPS = 256  # a longer run is taken in leaps, unless it has momentum
MOST_STEPS = 10**12  # when `steps` is not given
MOST_WITH_MOMENTUM = 100_000
E_FOLDS = 64  # an error that shrinks by a factor e so many times is far below rounding
SGD_STEPS = 2000  # when `epochs` is not given
ERRATIC = 100  # SGD's loss may rise by chance, but not to this many times its first value


def descent_steps(
    X: Array, y: Array, lam: float | Array, w: Array, lr: float, momentum: float = 0
) -> Iterator[Array]:
    """Gradient descent from `w`, with the learning rate `lr`, yielding each iterate."""
    move = np.zeros_like(w)
    while True:
        gradient = X.T @ (X @ w - y) + lam * w
        move = momentum * move - lr * gradient / len(y)
        w = w + move
        yield w


def descent_leaps(
    A: Array, b: Array, w: Array, rate: float, steps: int, stops: int = 8
) -> Iterator[tuple[int, Array]]:
    """Yield (step, w) along gradient descent on ½‖Aw − b‖², taking many steps at once.

    Any number of steps is one affine map, w ← w + K(b − Aw). One step has K = rate·Aᵀ, and
    applying a map twice gives the map with 2K − KAK. Each map is applied about `stops` times
    before it is doubled.
    """
    maps = [rate * A.T]  # maps[k] takes 2**k steps
    step = 0
    while step < steps:
        if step >= stops * 2 ** len(maps):
            K = maps[-1]
            maps.append(2 * K - K @ A @ K)
        k = len(maps) - 1
        while step + 2**k > steps:  # end on exactly the number of steps asked for
            k -= 1
        w = w + maps[k] @ (b - A @ w)
        step += 2**k
        yield step, w


def sgd_steps(
    batches: Iterable[tuple[Array, Array]], lam_each: Array, w: Array, rates: Iterable[float]
) -> Iterator[Array]:
    """Descend on each mini-batch's estimate of ∇L/N, yielding each iterate. `lam_each` is λ/N."""
    for (X, y), lr in zip(batches, rates):
        w = w - lr * (X.T @ (X @ w - y) / len(y) + lam_each * w)
        yield w


def as_rows(system: System) -> tuple[Array, Array]:
    """A and b such that the loss is ½‖Aw − b‖²: the penalty becomes a row for each weight."""
    X, y, lam, *_ = system
    return np.vstack([X, np.diag(np.sqrt(lam))]), np.append(y, np.zeros(len(lam)))


def curvatures(system: System) -> Array:
    """The eigenvalues of (XᵀX + λI)/N, from the largest down."""
    return np.linalg.svd(as_rows(system)[0], compute_uv=False) ** 2 / len(system.y)


def max_stable_lr(
    x: ArrayLike, degree: int, lam: float = 0, *, penalize_intercept: bool = True
) -> float:
    """The learning rate above which descent diverges: 2 / the top eigenvalue of (XᵀX + λI)/N.

    Examples
    --------
    >>> round(max_stable_lr([-10, 0, 10], degree=1), 12)
    0.03
    """
    problem = pose(x, x, degree, lam, penalize_intercept)  # any y will do
    return float(2 / curvatures(problem.raw_system())[0])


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
    """Minimise the loss by repeating w ← w − lr·∇L(w)/N, from `start` or from zero.

    With `lr` or `steps`, this is the standard iteration on powers of x. With neither, it changes
    to a basis where the problem is well conditioned, and runs until it converges.

    Parameters
    ----------
    lr
        The learning rate; by default half of `max_stable_lr`.
    steps
        How many steps to take; by default until convergence, or 10¹² (100,000 with momentum).
    momentum
        The fraction of each move that is carried into the next. It needs `lr`.

    Examples
    --------
    >>> gradient_descent([-10, 0, 10], [-19, 1, 21], degree=1, lr=0.015, steps=2000).equation()
    'y = 1 + 2*x'
    """
    lr = checks.rate(lr, "lr")
    steps = checks.count(steps, "steps")
    momentum = checks.amount(momentum, "momentum")
    if momentum >= 1 or (momentum and lr is None):
        raise ValueError(f"momentum must be below 1, and needs lr; got {momentum:g} with lr={lr}")
    problem = pose(x, y, degree, lam, penalize_intercept)
    if lr is None and steps is None:
        return _all_the_way(problem, start)

    system = problem.raw_system()
    judge = Judge(system, solve(problem, normal_equations), start)
    limit = 2 * (1 + momentum) / curvatures(system)[0]  # momentum damps the swings across a valley
    lr = lr or limit / 2
    until_converged = steps is None
    if steps is None:
        steps = MOST_WITH_MOMENTUM if momentum else MOST_STEPS
    if momentum or steps <= PLAIN_STEPS:
        loop = descent_steps(system.X, system.y, system.lam, judge.start, lr, momentum)
        iterates = numbered(loop, steps)  # (step, w), as the leaps yield them
    else:
        iterates = descent_leaps(*as_rows(system), judge.start, lr / len(system.y), steps)
    advice, most_rise = _advice(lr, limit)
    run = judge.verdict(iterates, advice, until_converged=until_converged, most_rise=most_rise)
    return Fit("gradient_descent", *run)


def _all_the_way(problem: Problem, start: ArrayLike | None) -> Fit:
    """Descend at a stable learning rate, in a well-conditioned basis, until it converges."""
    system = problem.system()
    judge = Judge(system, solve(problem, normal_equations), start)
    h = curvatures(system)
    # At the rate 1/h[0], every h[0]/h[-1] steps shrink even the slowest error by a factor e.
    rate = 1 / (h[0] * len(system.y))
    steps = math.ceil(E_FOLDS * h[0] / h[-1])
    leaps = descent_leaps(*as_rows(system), judge.start, rate, steps)
    return Fit("gradient_descent", *judge.verdict(leaps))


def _advice(lr: float, limit: float) -> tuple[str, float]:
    """What to say if a run falls short, and the rise in its loss that would count as diverging."""
    if math.isclose(lr, limit, rel_tol=1e-12):
        swings = _("lr={lr:g} is at the limit of {limit:.3g}, so the weights oscillate for ever")
        return swings.format(lr=lr, limit=limit), math.inf
    if lr > limit:
        digits = 9 if math.isclose(lr, limit, rel_tol=0.01) else 3
        written = f"{limit:.{digits}g}"
        return _("lr={lr:.9g} is above the limit of {limit}", lr=lr, limit=written), 1
    return _("take more steps, or leave out lr and steps"), math.inf


def sgd(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0,
    *,
    lr: float | None = None,
    epochs: int | None = None,
    batch_size: int = 10,
    decay: float = 0,
    seed: Seed = 0,
    penalize_intercept: bool = True,
) -> Fit:
    """Descend on shuffled batches. It normally ends near the minimiser, as "stopped".

    With `lr`, this is the standard iteration, at the rate lr / (1 + decay·epoch). Without it, the
    basis is well conditioned, and a stable rate decays to zero. An epoch is one pass over
    the data; by default there are enough for 2,000 steps.

    Examples
    --------
    >>> sgd([0, 1, 2, 3], [1, 4, 7, 10], degree=1, batch_size=2).coef.round(3)
    array([1., 3.])
    """
    lr = checks.rate(lr, "lr")
    epochs = checks.count(epochs, "epochs")
    if checks.amount(decay, "decay") and lr is None:
        raise ValueError("decay needs lr; the default rate already falls")
    problem = pose(x, y, degree, lam, penalize_intercept)
    # With `even`, no one point is so steep that it forces a tiny rate.
    system = problem.raw_system() if lr else problem.system(even=True)
    judge = Judge(system, solve(problem, normal_equations))
    batches = Batches(x, y, system, checks.whole(batch_size, "batch_size", 1))
    if epochs is None:
        epochs = math.ceil(SGD_STEPS / batches.per_epoch)
    steps = epochs * batches.per_epoch
    if lr:
        rates = (lr / (1 + decay * (k // batches.per_epoch)) for k in range(steps))
        advice = _("lower lr if the loss is rising or erratic; otherwise run more epochs")
    else:
        rates = (batches.safe_rate * (1 - k / steps) ** 2 for k in range(steps))
        advice = _("run more epochs")
    shuffled = batches.shuffled(np.random.default_rng(seeds(seed)))
    iterates = sgd_steps(shuffled, system.lam / len(system.y), judge.start, rates)
    run = judge.verdict(numbered(iterates, steps), advice, most_rise=ERRATIC if lr else math.inf)
    return Fit("sgd", *run)
