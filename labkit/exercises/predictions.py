"""Predict, then run: each answer is measured by an experiment when it is checked."""

import numpy as np

from ..conjugate import conjugate_gradient
from ..descent import max_stable_lr
from ..experiments import UNIT, Trials, rms
from ..language import _
from ..least_squares import ols
from .checker import Prediction

ROUNDING = 1e-9  # a curve with a smaller RMS error passes through its points


def _floor() -> float:
    x, y = UNIT.but(n=100_000, noise=0.3).draw(0)
    return rms(y - UNIT.f(x))


def _interpolating_degree() -> float:
    x, y = UNIT.but(n=7).draw(0)
    return next(degree for degree in range(20) if ols(x, y, degree).rms < ROUNDING)


def _typical_error(n: int) -> float:
    trials = Trials(UNIT.but(n=n), 1000, 0)
    return np.median(trials.errors(9))


def _more_data() -> float:
    few = _typical_error(100)
    many = _typical_error(400)
    return float(many / few)


def _slope() -> float:
    x, y = UNIT.draw(0)
    return float(ols(x / 10, y, 2).coef[2] / ols(x, y, 2).coef[2])


EXERCISES = {
    "noise_floor": Prediction(
        _floor, 0.05, {_("That is the mean squared error, not its root."): 0.09}
    ),
    "interpolation": Prediction(
        _interpolating_degree, 0, {_("That is the number of terms. What degree has that many?"): 7}
    ),
    "more_data": Prediction(
        _more_data, 0.15, {_("That is how the variance changes. The error is its root."): 0.25}
    ),
    "stable_rate": Prediction(
        lambda: max_stable_lr([-10, 0, 10], 1),
        0.05,
        {
            _("That rate removes the steepest offset at once. A larger one is stable too."): 0.015,
            _("Remember that a step divides the gradient by N."): 0.01,
        },
    ),
    "cg_steps": Prediction(
        lambda: conjugate_gradient(*UNIT.but(n=1000).draw(0), 4).steps,
        0,
        {
            _("That is the degree. How many weights are there?"): 4,
            _("The number of points does not change the size of A."): 1000,
        },
    ),
    "units": Prediction(
        _slope,
        0.01,
        {
            _("That is what happens to the coefficient of x. This one multiplies x²."): 10,
            _(
                "The numbers in x get smaller. What must the coefficients do to keep the curve?"
            ): 0.01,
        },
    ),
}
