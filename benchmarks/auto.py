"""Compare `auto_fit` with scikit-learn's RidgeCV searched over degrees, for error and for speed.

Run `python benchmarks/auto.py [SEED]`. Give a new seed for draws on which nothing was tuned.
"""

import itertools
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_limits

from labkit import auto_fit
from labkit.numerics import Array

Function = Callable[[Array], Array]

CURVES: dict[str, Function] = {
    "line": lambda x: 1 + 2 * x,
    "cubic": lambda x: (x - 0.1) * (x - 0.5) * (x - 0.8),
    "sine": lambda x: np.sin(2 * np.pi * x),
    "exponential": lambda x: np.exp(3 * x),
    "square root": np.sqrt,
    "logistic": lambda x: 1 / (1 + np.exp(-15 * (x - 0.4))),
    "Runge": lambda x: 1 / (1 + 25 * (2 * x - 1) ** 2),
    "chirp": lambda x: np.sin(4 * np.pi * x**2),
    "corner": lambda x: abs(x - 0.3),
    "step": lambda x: 1.0 * (x > 0.55),
}
SIZES = (10, 20, 50, 100, 200)
NOISES = (0.1, 0.3)  # every curve is scaled to a standard deviation of 1

# The peer's best of 98 settings on other curves: centred x beats raw x, and a higher degree or a
# smaller alpha only adds wild fits.
DEGREES = range(1, 13)
ALPHAS = np.logspace(-5, 3, 17)


class Record(NamedTuple):
    """Means over noise levels, even and random x, and draws. Times are seconds for one fit."""

    curve: str
    n: int
    error: float
    peer_error: float
    time: float
    peer_time: float
    coverage: float  # the share of the true curve inside auto_fit's 95% interval


def peer(x: Array, y: Array) -> Function:
    """The degree and alpha of least leave-one-out error. A Pipeline would only slow it down."""

    def powers(at: Array) -> Array:
        return np.vander(at - x.mean(), DEGREES[-1] + 1, increasing=True)[:, 1:]

    X = powers(x)
    mean, sd = X.mean(axis=0), X.std(axis=0)
    X = (X - mean) / sd
    models = [RidgeCV(alphas=ALPHAS).fit(X[:, :degree], y) for degree in DEGREES]
    best = max(models, key=lambda model: model.best_score_)
    return lambda at: best.predict(((powers(at) - mean) / sd)[:, : best.n_features_in_])


def _trial(method: Callable, x: Array, y: Array, truth: Function) -> tuple[float, ...]:
    """The RMS distance from the true curve, the time to fit, and the interval's coverage."""
    start = time.perf_counter()
    fit = method(x, y)
    seconds = time.perf_counter() - start
    grid = np.linspace(x.min(), x.max(), 400)
    gaps = abs(fit(grid) - truth(grid))
    allowed = fit.interval(grid)[1] - fit(grid) if method is auto_fit else 0
    return float(np.sqrt(np.mean(gaps**2))), seconds, float(np.mean(gaps <= allowed))


def _standardised(f: Function) -> Function:
    sd = f(np.linspace(0, 1, 1001)).std()
    return lambda x: f(x) / sd


def compare(seed: int = 2027, draws: int = 7) -> list[Record]:
    """A record for each curve and N, from `draws` data sets for each noise level and spacing."""
    rng, records = np.random.default_rng(seed), []
    with threadpool_limits(1):  # threads only slow down matrices this small
        for method in (auto_fit, peer):  # the first call pays for imports and tables
            method(np.arange(10.0), np.arange(10.0) % 3)
        for (name, f), n in itertools.product(CURVES.items(), SIZES):
            truth, trials = _standardised(f), []
            for noise, even, _ in itertools.product(NOISES, (True, False), range(draws)):
                x = np.linspace(0, 1, n) if even else rng.random(n)
                y = truth(x) + noise * rng.standard_normal(n)
                trials.append([_trial(method, x, y, truth) for method in (auto_fit, peer)])
            records.append(Record(name, n, *np.mean(trials, axis=0).T.ravel()[:5].tolist()))
    return records


def summary(records: list[Record]) -> tuple[float, ...]:
    """The ratio of mean errors, the mean of the records' own ratios, the speed-up and coverage."""
    ours, theirs, our_time, their_time, covered = np.array([record[2:] for record in records]).T
    speed = their_time.sum() / our_time.sum()
    return float(ours.sum() / theirs.sum()), float(np.mean(ours / theirs)), speed, covered.mean()


if __name__ == "__main__":
    results = compare(*map(int, sys.argv[1:]))
    groups = {name: [r for r in results if r.curve == name] for name in CURVES}
    groups |= {f"N = {n}": [r for r in results if r.n == n] for n in SIZES}
    print(f"{'':12} ratio of means  mean of ratios  speed-up  coverage")
    for label, group in (groups | {"all": results}).items():
        print("{:12} {:14.3f} {:15.3f} {:8.1f}x {:9.3f}".format(label, *summary(group)))
