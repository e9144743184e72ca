"""Each solver beside the peers that do the same work. Both sides start from x and y."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import polars
import polars_ds
from numpy.polynomial import Polynomial
from numpy.polynomial.chebyshev import chebvander
from sklearn.linear_model import Lasso, Ridge, RidgeCV

import labkit as lk
from labkit.numerics import Array

from .timing import Row, Work, race

LAM, LAMS = 1e-3, np.logspace(-8, 2, 100)
AWKWARD = ("even", "years", "log-normal", "12 levels", "one stray")


def sample(n: int, spread: str = "even", noise: float = 0.1) -> tuple[Array, Array]:
    rng = np.random.default_rng(n)
    x = {
        "even": np.linspace(0, 1, n),
        "years": np.linspace(1950, 2025, n),
        "log-normal": rng.lognormal(size=n),
        "12 levels": np.arange(n) % 12 + 1.0,
        "one stray": np.append(np.linspace(0, 10, n - 1), 9999),
        "unsorted": np.random.default_rng(0).uniform(size=n),
    }[spread]
    return x, np.sin(6 * (x - x.min()) / np.ptp(x)) + noise * rng.normal(size=n)


def label(n: int, degree: int, spread: str = "even", noise: float = 0.1) -> str:
    unusual = ([] if spread == "even" else [spread]) + ([] if noise else ["no noise"])
    return ", ".join([f"N = {n:,}", f"degree {degree}", *unusual])


def powers(x: Array, degree: int) -> Array:
    return np.vander(x, degree + 1, increasing=True)


def large_ols(n: int, degree: int, spread: str = "even", noise: float = 0.1) -> Row:
    x, y = sample(n, spread, noise)

    def normal_equations() -> Array:
        T = chebvander(2 * (x - x.min()) / np.ptp(x) - 1, degree)
        return np.linalg.solve(T.T @ T, T.T @ y)

    def lin_reg() -> object:
        columns = [(polars.col("x") ** k).alias(f"x{k}") for k in range(1, degree + 1)]
        frame = polars.DataFrame({"x": x, "y": y})
        return frame.select(polars_ds.lin_reg(*columns, target="y", add_bias=True))

    peers: dict[str, Work] = {"normal equations": normal_equations, "polars-ds": lin_reg}
    return race(
        "`ols`", label(n, degree, spread, noise), 2, lambda: lk.ols(x, y, degree).coef, peers
    )


def against_numpy(n: int, degree: int) -> Row:
    x, y = sample(n)
    peers: dict[str, Work] = {
        "np.polyfit": lambda: np.polyfit(x, y, degree),
        "Polynomial.fit": lambda: Polynomial.fit(x, y, degree),
    }
    return race("`ols`", label(n, degree), 10, lambda: lk.ols(x, y, degree).coef, peers)


def ridge_peer(x: Array, y: Array, degree: int) -> Array:
    return Ridge(LAM, fit_intercept=False, solver="svd").fit(powers(x, degree), y).coef_


# For each solver: labkit's call, the matching peer's name, and the peer's call.
Call = Callable[[Array, Array, int], object]
MATCHES: dict[str, tuple[Call, str, Call]] = {
    "ols": (
        lambda x, y, m: lk.ols(x, y, m).coef,
        "Polynomial.fit.convert",
        lambda x, y, m: Polynomial.fit(x, y, m).convert(),
    ),
    "ridge": (lambda x, y, m: lk.ridge(x, y, m, LAM).coef, "Ridge", ridge_peer),
    "gradient_descent": (lambda *case: lk.gradient_descent(*case, LAM).coef, "Ridge", ridge_peer),
    "conjugate_gradient": (lambda *c: lk.conjugate_gradient(*c, LAM).coef, "Ridge", ridge_peer),
    "lasso": (
        lambda x, y, m: lk.lasso(x, y, m, LAM).coef,
        "Lasso",
        lambda x, y, m: Lasso(LAM / len(x), fit_intercept=False).fit(powers(x, m), y),
    ),
    "ridge_path": (
        lambda x, y, m: lk.ridge_path(x, y, m, LAMS).best.coef,
        "RidgeCV",
        lambda x, y, m: RidgeCV(LAMS, fit_intercept=False).fit(powers(x, m), y),
    ),
    "degree_sweep": (
        lambda x, y, m: lk.degree_sweep(x, y, m).best.coef,
        "Polynomial.fit loop",
        lambda x, y, m: [Polynomial.fit(x, y, k) for k in range(m + 1)],
    ),
}


def matched(name: str, goal: float, n: int, degree: int, *kind: object) -> Row:
    (ours, peer, theirs), case = MATCHES[name], (*sample(n, *kind), degree)
    peers: dict[str, Work] = {peer: partial(theirs, *case)}
    return race(f"`{name}`", label(n, degree, *kind), goal, partial(ours, *case), peers)


def worst(name: str) -> Row:
    """The slowest case, relative to its peer, of many awkward ones."""
    found, refused = [], 0
    for case in product((10, 100, 1000), (3, 12, 25), AWKWARD, (0.1, 0)):
        try:
            found.append(matched(name, 1 / 20, *case))
        except ValueError:
            refused += 1
    row = min(found, key=lambda row: row.ratio)
    return row._replace(work=f"{row.work}, at worst" + (f" ({refused} refused)" if refused else ""))


def descent(n: int, degree: int) -> Row:
    x, y = sample(n)

    def loop() -> Array:
        X, w = powers(x, degree), np.zeros(degree + 1)
        for _ in range(400_000):
            w = w - 0.1 / n * (X.T @ (X @ w - y))
        return w

    def ours() -> Array:
        return lk.gradient_descent(x, y, degree, lr=0.1, steps=400_000).coef

    return race("Leaps to step 400,000", label(n, degree), 2, ours, {"NumPy loop": loop})


def rows() -> Iterator[Row]:
    for n, degree in ((10**6, 3), (10**6, 9), (10**6, 25), (10**7, 3)):
        yield large_ols(n, degree)
    yield from (large_ols(1_500_000, degree, "unsorted") for degree in (3, 7, 20))
    yield large_ols(10**6, 9, "even", 0)
    yield large_ols(10**6, 9, "log-normal")
    yield from (against_numpy(10**6, 3), against_numpy(10**6, 25))
    for n, degree in ((10, 3), (100, 9), (1000, 3), (1000, 25)):
        yield matched("ols", 0.5, n, degree)
    yield matched("ridge_path", 2, 60_000, 9)
    yield descent(15, 14)
    yield from map(worst, MATCHES)
