"""Each solver beside the peers that do the same work. Both sides start from x and y."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.polynomial import Polynomial
from sklearn.linear_model import Ridge, RidgeCV

import labkit as lk
from labkit import experiments
from labkit.checks import Array

from .timing import Row, Work, race

LAM = 1e-3


def sample(n: int, spread: str = "even") -> tuple[Array, Array]:
    rng = np.random.default_rng(n)
    x = {
        "even": lambda: np.linspace(0, 1, n),
        "noise-free": lambda: np.linspace(0, 1, n),
        "uniform": lambda: rng.uniform(-3, 3, n),
        "years": lambda: np.linspace(1950, 2025, n),
        "normal": lambda: rng.normal(size=n),
        "exponential": lambda: rng.exponential(size=n),
        "log-normal": lambda: rng.lognormal(size=n),
        "40 levels": lambda: rng.integers(0, 40, n).astype(float),
    }[spread]()
    noise = 0 if spread == "noise-free" else 0.1
    return x, np.sin(2 * np.pi * (x - x.min()) / np.ptp(x)) + noise * rng.normal(size=n)


def label(n: int, degree: int, spread: str = "even") -> str:
    return f"N = {n:,}, degree {degree}" + f", {spread}" * (spread != "even")


def powers(x: Array, degree: int) -> Array:
    return np.vander(x, degree + 1, increasing=True)


def ols(work: str, goal: float | None, n: int, degree: int, spread: str = "even") -> Row:
    x, y = sample(n, spread)
    peers: dict[str, Work] = {
        "np.polyfit": lambda: np.polyfit(x, y, degree),
        "Polynomial.fit": lambda: Polynomial.fit(x, y, degree),
    }
    return race(work, label(n, degree, spread), goal, lambda: lk.ols(x, y, degree).coef, peers)


def small_ols(n: int, degree: int) -> Iterator[Row]:
    (x, y), grid, case = sample(n), np.linspace(0, 1, 200), label(n, degree)
    small = n <= 100
    yield race(
        "ols, small: the curve",
        case,
        1 if small else None,
        lambda: lk.ols(x, y, degree)(grid),
        {"Polynomial.fit": lambda: Polynomial.fit(x, y, degree)(grid)},
    )
    yield race(
        "ols, small: refined coefficients",
        case,
        0.5 if small else None,
        lambda: lk.ols(x, y, degree).coef,
        {"Polynomial.fit.convert": lambda: Polynomial.fit(x, y, degree).convert()},
    )


def penalised(name: str, goal: float | None, n: int, degree: int, spread: str = "even") -> Row:
    (x, y), solver = sample(n, spread), getattr(lk, name)

    def peer(method: str) -> Array:
        model = Ridge(LAM, fit_intercept=False, solver=method, copy_X=False, tol=1e-10)
        return model.fit(powers(x, degree), y).coef_

    peers: dict[str, Work] = {
        f"Ridge({method})": partial(peer, method) for method in ("cholesky", "svd", "sparse_cg")
    }
    return race(name, label(n, degree, spread), goal, lambda: solver(x, y, degree, LAM).coef, peers)


def ridge_path(n: int, degree: int, spread: str = "even") -> Row:
    (x, y), lams = sample(n, spread), np.logspace(-8, 2, 100)

    def peer(mode: str) -> Array:
        return RidgeCV(lams, fit_intercept=False, gcv_mode=mode).fit(powers(x, degree), y).coef_

    modes = ("auto", "svd", "eigen") if n < 2000 else ("auto", "svd")
    peers: dict[str, Work] = {f"RidgeCV({mode})": partial(peer, mode) for mode in modes}
    case = label(n, degree, spread)
    return race("ridge_path", case, 5, lambda: lk.ridge_path(x, y, degree, lams).best.coef, peers)


def degree_sweep(n: int, degree: int, spread: str = "even") -> Iterator[Row]:
    x, y = sample(n, spread)

    def loop() -> list[tuple[Array, float]]:
        fits = (np.polyfit(x, y, d) for d in range(degree + 1))
        return [(w, np.sqrt(np.mean((np.polyval(w, x) - y) ** 2))) for w in fits]

    def every() -> list[Array]:
        return [fit.coef for fit in lk.degree_sweep(x, y, degree).fits]

    goal, case, peers = 5 if n >= 1000 else 2, label(n, degree, spread), {"np.polyfit loop": loop}
    yield race("degree_sweep: every fit's coefficients", case, goal, every, peers)
    yield race("degree_sweep: the errors", case, goal, lambda: lk.degree_sweep(x, y, degree), peers)


def descent(n: int, degree: int) -> Row:
    x, y = sample(n)

    def loop() -> Array:
        X, w = powers(x, degree), np.zeros(degree + 1)
        for _ in range(400_000):
            w = w - 0.1 / n * (X.T @ (X @ w - y))
        return w

    def ours() -> Array:
        return lk.gradient_descent(x, y, degree, lr=0.1, steps=400_000).coef

    return race("gradient_descent", label(n, degree), 500, ours, {"NumPy loop": loop})


def sgd(n: int, degree: int, epochs: int, size: int) -> Row:
    x, y = sample(n)

    def loop() -> Array:
        X, w, rng = powers(x, degree), np.zeros(degree + 1), np.random.default_rng(0)
        for _ in range(epochs):
            order = rng.permutation(n)
            for start in range(0, n, size):
                rows = order[start : start + size]
                batch = X[rows]
                w = w - 0.1 / len(rows) * (batch.T @ (batch @ w - y[rows]))
        return w

    def ours() -> Array:
        return lk.sgd(x, y, degree, lr=0.1, epochs=epochs, batch_size=size).coef

    case = f"{label(n, degree)}, {epochs} epochs, batches of {size}"
    return race("sgd", case, 1, ours, {"NumPy loop": loop})


def trials(n: int, degree: int) -> Row:
    lams, grid = np.logspace(-8, 1, 20), np.linspace(0, 1, 200)

    def loop() -> list[float]:
        x, rng = np.linspace(0, 1, n), np.random.default_rng(0)
        X, G, truth = powers(x, degree), powers(grid, degree), np.sin(2 * np.pi * grid)
        ys = np.sin(2 * np.pi * x) + 0.1 * rng.normal(size=(1000, n))
        fits = (Ridge(lam, fit_intercept=False).fit(X, y) for y in ys for lam in lams)
        return [np.sqrt(np.mean((G @ fit.coef_ - truth) ** 2)) for fit in fits]

    def ours() -> list[Array]:
        many = experiments.Trials(experiments.UNIT.but(n=n), count=1000, seed=0)
        return [many.errors(degree, lam) for lam in lams]

    return race("1,000 trials × 20 λ", label(n, degree), 100, ours, {"Ridge loop": loop})


def rows() -> Iterator[Row]:
    for degree in (3, 9, 16, 25):
        yield ols("ols, a million points", 10, 10**6, degree)
    for spread in ("uniform", "years", "noise-free", "40 levels"):
        yield ols("ols, a million points", None, 10**6, 6, spread)
    for n, degree in ((10**4, 3), (10**4, 9), (10**4, 25), (37_000, 5), (10**5, 3), (10**5, 25)):
        yield ols("ols, 10,000 to 100,000", 4, n, degree)
    for spread in ("normal", "exponential", "log-normal"):
        for n, degree in ((10**5, 3), (10**5, 9), (10**6, 9)):
            yield ols("ols, uneven x", 3, n, degree, spread)
    for n, degree in (
        (10, 3),
        (10, 9),
        (30, 5),
        (100, 3),
        (100, 9),
        (100, 25),
        (1000, 9),
        (10, 15),
    ):
        yield from small_ols(n, degree)
    for n, degree in ((10, 3), (10, 9), (15, 14), (100, 9), (100, 25), (1000, 9), (10**4, 5)):
        yield penalised("ridge", 2, n, degree)
    yield penalised("ridge", 2, 100, 7, "uniform")
    for n, degree, spread in ((75, 3, "years"), (60, 12, "years"), (300, 12, "log-normal")):
        yield penalised("ridge", 2, n, degree, spread)
    for name in ("ridge", "conjugate_gradient"):
        for n, degree in ((10**5, 3), (10**5, 9), (10**5, 25), (10**6, 9)):
            yield penalised(name, 3, n, degree)
    for n, degree in ((10, 9), (45, 9), (100, 25), (1000, 9), (60_000, 3), (60_000, 9)):
        yield ridge_path(n, degree)
    yield ridge_path(70, 5, "years")
    for n, degree in ((10, 8), (30, 12), (100, 9), (100, 25), (1000, 9), (1000, 25), (10**5, 9)):
        yield from degree_sweep(n, degree)
    for case in ((20, 4, "even"), (1000, 3, "even"), (10, 20, "even"), (200, 10, "noise-free")):
        yield from degree_sweep(*case)
    yield from (descent(15, 14), descent(100, 3))
    yield from (sgd(100, 3, 100, 10), sgd(100, 9, 20, 1), sgd(50_000, 5, 3, 32))
    yield trials(10, 9)
