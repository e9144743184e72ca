"""Exercises on data, closed forms and errors. Reading on gives the answers away."""

from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from ..experiments import rms
from ..language import _
from ..least_squares import normal_equations, ridge
from ..numerics import Array
from ..selection import degree_sweep, ridge_path
from .borrowing import SOLVERS
from .checker import Exercise, Function, Unusable

TERMS = _("You are one term short: the degree is the highest power, not the number of terms.")
DESCENDING = _("Your powers run from high to low. In this lab, index j belongs to the j-th power.")
WRONG_SIGN = _("Your penalty has the wrong sign: it rewards large weights.")
FREE_INTERCEPT = _(
    "Your penalty leaves the intercept free. This lab's loss penalises every weight."
)
TIMES_N = _(
    "Your data term is divided by N but your penalty is not, so λ acts N times too strongly."
)
NO_PENALTY = _("λ has no effect on your result.")
MSE = _("That is the mean squared error. RMS has the units of y.")
_PENALTIES: dict[str, Function] = {  # what each mistake uses in the place of λ
    WRONG_SIGN: lambda lam, n, terms: -lam,
    FREE_INTERCEPT: lambda lam, n, terms: lam * (np.arange(terms) > 0),
    TIMES_N: lambda lam, n, terms: lam * n,
    NO_PENALTY: lambda lam, n, terms: 0,
    _("Your λ acts as λ². Which power of it belongs in the equations?"): (
        lambda lam, n, terms: lam**2
    ),
    _("Your λ acts as 2λ. What becomes of the ½ in the penalty?"): lambda lam, n, terms: 2 * lam,
    _("You use exp(`lam`), but `lam` is λ itself, not its logarithm."): (
        lambda lam, n, terms: np.exp(lam)
    ),
    _("You use 10 to the power `lam`, but `lam` is λ itself, not its exponent."): (
        lambda lam, n, terms: 10.0**lam
    ),
}


def design_matrix(x: Array, degree: int) -> Array:
    return np.vander(x, degree + 1, increasing=True)


def penalty_slips(solve: Function, place: int = 2) -> dict[str, Function]:
    """The usual mistakes in λ, for a `solve` that takes X first, and λ at this place."""

    def slip(used: Function, *case: Any) -> Any:
        arguments = list(case)
        n, terms = case[0].shape
        arguments[place] = used(case[place], n, terms)
        return solve(*arguments)

    return {advice: partial(slip, used) for advice, used in _PENALTIES.items()}


def _loo(x: Array, y: Array, degree: int, lam: float) -> float:
    return ridge_path(x, y, degree, [lam]).loo_rms[0]


def _ols(x: Array, y: Array, degree: int) -> Array:
    return normal_equations(design_matrix(x, degree), y, 0)


def _noisy(clean: Array, size: float) -> Array:
    """Alternating signs have exactly the mean and deviation that a random draw only nears."""
    return clean + size * (-1) ** np.arange(len(clean))


def _spread(noisy: Array) -> Array:
    """The noise's size and mean, which do not depend on how it was drawn."""
    if noisy.shape != _CLEAN.shape:
        raise Unusable(_("Your result should have one value for each of `clean`."))
    noise = noisy - _CLEAN
    return np.array([noise.std(), noise.mean()]).round(3)


def _points(n: int) -> tuple[Array, Array]:
    """Unsorted points of both signs, in round numbers that print briefly."""
    rng = np.random.default_rng(n)
    x = rng.choice(np.arange(-15, 21), n, replace=False) / 10
    return x, rng.normal(0, 2, n).round(1)


FITS = [  # x, y, the degree and λ
    (np.array([1.0, -2.0, 0.0]), np.array([2.0, 4.0, -1.0]), 1, 0.5),
    (*_points(4), 2, 0.05),
    (*_points(12), 3, 2),
    (*_points(20), 1, 30),
    (*_points(9), 4, 0.3),
    (*_points(5), 2, 0),
    (*_points(2), 0, 0.7),
]
SYSTEMS = [(design_matrix(x, degree), y, lam) for x, y, degree, lam in FITS]
# Four λ, and their training, validation and test errors. Each λ wins on validation in its turn.
_SCORES = [
    (np.logspace(-3, 0, 4), np.arange(1, 5) / 10, np.array(errors), np.roll(errors, 1))
    for errors in permutations([0.3, 0.45, 0.7, 0.55])
]
_CLEAN = np.sin(np.linspace(0, 5, 20_000))

EXERCISES = {
    "design_matrix": Exercise(
        design_matrix,
        [(x, degree) for x, y, degree, lam in FITS],
        {
            TERMS: lambda x, degree: design_matrix(x, degree - 1),
            DESCENDING: lambda x, degree: np.vander(x, degree + 1),
            _("Your matrix is transposed: each point needs a row."): (
                lambda x, degree: design_matrix(x, degree).T
            ),
            _("No column is left for the intercept to multiply."): (
                lambda x, degree: design_matrix(x, degree)[:, 1:]
            ),
        },
        lenders=(np.vander, np.polynomial.polynomial.polyvander),
    ),
    "add_noise": Exercise(
        lambda clean, sigma, rng: _noisy(clean, sigma),
        [(_CLEAN, sigma, np.random.default_rng(0)) for sigma in (0.4, 0.1, 3.0, 0)],
        {
            _("Your noise has the size of the variance. What does NumPy's `scale` stand for?"): (
                lambda clean, sigma, rng: _noisy(clean, sigma**2)
            ),
            _("Your noise has variance σ, but σ is meant to be its standard deviation."): (
                lambda clean, sigma, rng: _noisy(clean, sigma**0.5)
            ),
        },
        tolerance=0.05,
        observe=_spread,
        parts=(_("the noise's standard deviation and mean"),),
    ),
    "ols_solver": Exercise(
        normal_equations,
        [(X, y, 0) for X, y, lam in SYSTEMS],
        {
            DESCENDING: lambda *case: normal_equations(*case)[::-1],
            _("`** -1` inverts each entry, not the matrix. Look at `np.linalg.solve`."): (
                lambda X, y, lam: (X.T @ X) ** -1 @ X.T @ y
            ),
            _("Those are the fitted values, Xw. Return the weights."): (
                lambda X, y, lam: X @ normal_equations(X, y, lam)
            ),
            _("That is Xᵀy, the right-hand side. The equations are still to be solved."): (
                lambda X, y, lam: X.T @ y
            ),
        },
        parts=("w",),
    ),
    "least_squares": Exercise(
        _ols,
        [case[:3] for case in FITS],
        {
            TERMS: lambda x, y, degree: _ols(x, y, degree - 1),
            DESCENDING: lambda *case: _ols(*case)[::-1],
        },
        parts=("w",),
    ),
    "predict": Exercise(
        lambda w, x: design_matrix(x, len(w) - 1) @ w,
        [(y[: degree + 1], x) for x, y, degree, lam in FITS],
        {DESCENDING: np.polyval},
    ),
    "rms": Exercise(
        lambda predicted, y: rms(predicted - y),
        [case[:2] for case in FITS] + [(np.ones(2), np.ones(2))],
        {
            MSE: lambda predicted, y: rms(predicted - y) ** 2,
            _("That is the loss, half the sum of squares. It grows with N; an RMS does not."): (
                lambda predicted, y: np.sum((predicted - y) ** 2) / 2
            ),
            _("Your error grows with N: it is the root of a sum, not of a mean."): (
                lambda predicted, y: np.linalg.norm(predicted - y)
            ),
            _("That is the mean absolute error. In which order do root, mean and square come?"): (
                lambda predicted, y: abs(predicted - y).mean()
            ),
            _("You take the mean before you square, so errors of opposite sign cancel."): (
                lambda predicted, y: abs((predicted - y).mean())
            ),
        },
        lenders=(rms, *SOLVERS),
    ),
    "ridge_weights": Exercise(
        normal_equations,
        SYSTEMS,
        {
            **penalty_slips(normal_equations),
            DESCENDING: lambda *case: normal_equations(*case)[::-1],
            _("You added λ to every entry of XᵀX. Which entries should get it?"): (
                lambda X, y, lam: np.linalg.solve(X.T @ X + lam, X.T @ y)
            ),
        },
        parts=("w",),
    ),
    "lam_from": Exercise(
        lambda exponent: 10.0**exponent,
        [(-5,), (-12,), (2,), (1,), (0,)],
        {
            _("The e in `1e-5` is not Euler's number."): np.exp,
            _("In Python a power is written `**`, not `^`."): lambda exponent: 10 ^ exponent,
        },
    ),
    "choose_lam": Exercise(
        lambda lams, training, validation, test: lams[validation.argmin()],
        _SCORES,
        {
            _("You chose λ on the test set, so the test error that you report will be too good."): (
                lambda lams, training, validation, test: lams[test.argmin()]
            ),
            _("Training error always prefers the smallest λ."): (
                lambda lams, training, validation, test: lams[training.argmin()]
            ),
        },
    ),
    "leave_one_out": Exercise(
        _loo,
        FITS,
        {
            MSE: lambda *case: _loo(*case) ** 2,
            _("That is the training error: each point helped to fit the curve that predicts it."): (
                lambda *case: ridge(*case).rms
            ),
            NO_PENALTY: lambda x, y, degree, lam: _loo(x, y, degree, 0),
        },
        lenders=(ridge_path, degree_sweep),
    ),
    "rescale": Exercise(
        lambda x: 2 * (x - x.min()) / np.ptp(x) - 1,
        [(x + shift,) for shift in (0, 2000, -50) for x, *rest in FITS[:3]],
        {
            _("Your values run from 0 to 1."): lambda x: (x - x.min()) / np.ptp(x),
            _("That gives mean 0 and deviation 1, which does not put the ends at −1 and 1."): (
                lambda x: (x - x.mean()) / x.std()
            ),
        },
    ),
}
