"""Exercises on data, closed forms and errors. Reading on gives the answers away."""

from typing import Any

import numpy as np

from ..data import make_data
from ..experiments import rms
from ..least_squares import ols, ridge
from ..numerics import Array
from ..selection import ridge_path
from .checker import Exercise

TERMS = "You are one term short: the degree is the highest power, not the number of terms."
DESCENDING = "Your powers run from high to low. In this lab, index j belongs to the j-th power."
WRONG_SIGN = "Your penalty has the wrong sign: it rewards large weights."
FREE_INTERCEPT = "Your penalty leaves the intercept free. This lab's loss penalises every weight."
TIMES_N = "Your data term is divided by N but your penalty is not, so λ acts N times too strongly."
NO_PENALTY = "λ has no effect on your result."
MSE = "That is the mean squared error. RMS has the units of y."


def design_matrix(x: Array, degree: int) -> Array:
    return np.vander(x, degree + 1, increasing=True)


def but_first(size: int) -> Array:
    """Ones, except for the intercept."""
    return np.arange(size).clip(max=1)


def _ridge(X: Array, y: Array, lam: Any) -> Array:
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def _loo(x: Array, y: Array, degree: int, lam: float) -> float:
    return float(ridge_path(x, y, degree, [lam]).loo_rms[0])


def _spread(noisy: Any) -> Array:
    """The noise's size and mean, which do not depend on how it was drawn."""
    noise = np.asarray(noisy, float) - _CLEAN
    return np.array([noise.std(), noise.mean()])


FITS = [
    (*make_data(n, 0.3, np.exp, (-1, 1.5), "random", seed=n), degree, lam)
    for n, degree, lam in [(7, 2, 0.5), (12, 3, 0.05), (20, 1, 2.0), (9, 4, 0.3)]
]
SYSTEMS = [(design_matrix(x, degree), y, lam) for x, y, degree, lam in FITS]
_CLEAN = np.sin(np.linspace(0, 2, 20_000))
_LAMS = np.logspace(-6, 0, 7)

EXERCISES = {
    "design_matrix": Exercise(
        design_matrix,
        [(x, degree) for x, _, degree, _ in FITS],
        {
            TERMS: lambda x, degree: design_matrix(x, degree - 1),
            DESCENDING: lambda x, degree: np.vander(x, degree + 1),
            "Your matrix is transposed: each point needs a row.": (
                lambda x, degree: design_matrix(x, degree).T
            ),
            "No column is left for the intercept to multiply.": (
                lambda x, degree: design_matrix(x, degree)[:, 1:]
            ),
        },
    ),
    "add_noise": Exercise(
        lambda clean, sigma, rng: clean + rng.normal(0, sigma, len(clean)),
        [(_CLEAN, sigma, np.random.default_rng(0)) for sigma in (0.1, 0.4, 3.0)],
        {
            "Your noise has the size of the variance. What does NumPy's `scale` stand for?": (
                lambda clean, sigma, rng: clean + rng.normal(0, sigma**2, len(clean))
            ),
            "Your noise has variance σ, but σ is meant to be its standard deviation.": (
                lambda clean, sigma, rng: clean + rng.normal(0, sigma**0.5, len(clean))
            ),
        },
        tolerance=0.05,
        observe=_spread,
    ),
    "least_squares": Exercise(
        lambda x, y, degree: ols(x, y, degree).coef,
        [case[:3] for case in FITS],
        {
            TERMS: lambda x, y, degree: ols(x, y, degree - 1).coef,
            DESCENDING: lambda x, y, degree: ols(x, y, degree).coef[::-1],
        },
    ),
    "predict": Exercise(
        lambda w, x: design_matrix(x, len(w) - 1) @ w,
        [(y[: degree + 1], x) for x, y, degree, _ in FITS],
        {DESCENDING: np.polyval},
    ),
    "rms": Exercise(
        lambda predicted, y: rms(predicted - y),
        [case[:2] for case in FITS],
        {
            MSE: lambda predicted, y: rms(predicted - y) ** 2,
            "That is the loss, half the sum of squares. It grows with N; an RMS does not.": (
                lambda predicted, y: np.sum((predicted - y) ** 2) / 2
            ),
            "Your error grows with N: it is the root of a sum, not of a mean.": (
                lambda predicted, y: np.linalg.norm(predicted - y)
            ),
            "That is the mean absolute error. In which order do root, mean and square come?": (
                lambda predicted, y: abs(predicted - y).mean()
            ),
        },
    ),
    "ridge_weights": Exercise(
        _ridge,
        SYSTEMS,
        {
            WRONG_SIGN: lambda X, y, lam: _ridge(X, y, -lam),
            FREE_INTERCEPT: lambda X, y, lam: _ridge(X, y, lam * but_first(X.shape[1])),
            TIMES_N: lambda X, y, lam: _ridge(X, y, lam * len(y)),
            NO_PENALTY: lambda X, y, lam: _ridge(X, y, 0),
            "Your λ acts as λ². Which power of it belongs in the equations?": (
                lambda X, y, lam: _ridge(X, y, lam**2)
            ),
            "You added λ to every entry of XᵀX. Which entries should get it?": (
                lambda X, y, lam: np.linalg.solve(X.T @ X + lam, X.T @ y)
            ),
        },
    ),
    "lam_from": Exercise(
        lambda exponent: 10.0**exponent,
        [(-5,), (-12,), (2,)],
        {"The e in `1e-5` is not Euler's number.": np.exp},
    ),
    "choose_lam": Exercise(
        lambda lams, training, validation, test: lams[validation.argmin()],
        [
            (_LAMS, 1 + _LAMS, *(1.0 + abs(np.arange(7) - k) for k in pair))
            for pair in [(2, 4), (5, 3), (4, 1)]
        ],
        {
            "You chose λ on the test set, so the test error that you report will be too good.": (
                lambda lams, training, validation, test: lams[test.argmin()]
            ),
            "Training error always prefers the smallest λ.": (
                lambda lams, training, validation, test: lams[training.argmin()]
            ),
        },
    ),
    "leave_one_out": Exercise(
        _loo,
        FITS,
        {
            MSE: lambda *case: _loo(*case) ** 2,
            "That is the training error: each point helped to fit the curve that predicts it.": (
                lambda *case: ridge(*case).rms
            ),
            NO_PENALTY: lambda x, y, degree, lam: _loo(x, y, degree, 0),
        },
    ),
    "rescale": Exercise(
        lambda x: 2 * (x - x.min()) / np.ptp(x) - 1,
        [(2000 + 10 * case[0][::-1],) for case in FITS],
        {
            "Your values run from 0 to 1.": lambda x: (x - x.min()) / np.ptp(x),
            "That gives mean 0 and deviation 1, which does not put the ends at −1 and 1.": (
                lambda x: (x - x.mean()) / x.std()
            ),
        },
    ),
}
