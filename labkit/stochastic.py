"""Stochastic gradient descent: each step sees only a small batch of the points."""

import math
from collections.abc import Iterator
from itertools import count, repeat

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array
from .data import Seed, seeds
from .fit import Fit
from .iteration import Run, sampled
from .problem import reduce

SHUFFLE = 16_384  # the most points that are shuffled, and held in memory, at once


def sgd_steps(
    batches: Iterator[tuple[Array, Array]], w: Array, rates: Iterator[float], penalty: Array | None
) -> Iterator[Array]:
    """Step against each batch's estimate of ∇L/N, yielding each iterate."""
    for (X, y), lr in zip(batches, rates):
        move = (X.dot(w) - y).dot(X) * (lr / len(y))
        w = w - (move if penalty is None else move + lr * penalty.dot(w))
        yield w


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

    Parameters
    ----------
    lr
        The rate of the textbook iteration on raw powers. By default, use preconditioned
        variables and a safe rate that falls to nothing.
    epochs
        The number of passes over the data; by default, enough for 2,000 steps.
    decay
        With `lr`, the rate after e epochs is lr / (1 + decay·e).

    Examples
    --------
    >>> sgd([0, 1, 2, 3], [1, 4, 7, 10], degree=1, batch_size=2).coef.round(3)
    array([1., 3.])
    """
    lr = None if lr is None else checks.amount(lr, "lr", zero=False)
    size, decay = checks.whole(batch_size, "batch_size", 1), checks.amount(decay, "decay")
    if decay and lr is None:
        raise ValueError("decay needs lr; the default rate already falls")
    rng = np.random.default_rng(seeds(seed))
    xs, ys, _, _ = data = checks.points(x, y)
    problem = reduce(data, degree, lam, penalize_intercept)
    run = Run(problem, None, precondition=lr is None)
    n, m = problem.n, problem.terms
    # A large set is shuffled in parts, each of which takes every k-th point and so spans the data.
    parts = math.ceil(n / max(SHUFFLE, 16 * size))
    per_epoch = sum(math.ceil(len(range(k, n, parts)) / size) for k in range(parts))
    passes = math.ceil(2000 / per_epoch) if epochs is None else checks.whole(epochs, "epochs")
    steps = passes * per_epoch

    def features(part: Array) -> Array:
        if lr is None:
            return problem.basis.at(part).T @ run.to_cheb
        return np.vander(part.astype(float), m, increasing=True)

    def batches() -> Iterator[tuple[Array, Array]]:
        whole = features(xs) if parts == 1 else None
        while True:
            for k in range(parts):
                order = rng.permutation(len(range(k, n, parts)))
                X = features(xs[k::parts][order]) if whole is None else whole.take(order, axis=0)
                targets = ys[k::parts].take(order).astype(float)
                for start in range(0, len(order), size):
                    yield X[start : start + size], targets[start : start + size]

    penalty = run.A[:m].T @ run.A[:m] / n if problem.lam else None
    if lr is None:
        safe = n / (m + 1)  # in these variables, no batch has a curvature above (m + 1)/n
        rates: Iterator[float] = (safe * (1 - k / steps) ** 2 for k in count())
    else:
        rates = (lr / (1 + decay * (k // per_epoch)) for k in count()) if decay else repeat(lr)
    iterates = sampled(sgd_steps(batches(), run.start, rates, penalty), steps)
    advice = (
        "lower lr if the loss is rising or erratic; otherwise run more epochs"
        if lr
        else "run more epochs"
    )
    return run.finish("sgd", iterates, advice, rise=100 if lr else math.inf)
