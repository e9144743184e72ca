"""Explorers of the data, the degree and the penalty."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import ipywidgets
import numpy as np

from ..conjugate import conjugate_gradient
from ..data import Seed
from ..descent import gradient_descent, sgd
from ..experiments import UNIT, WIDE, Setting, rms, whitened_fit
from ..fit import Fit
from ..language import _
from ..least_squares import ridge as ridge_fit
from ..numerics import Array
from ..plots.style import DATA, FAINT, OLS, ROLES, TEST, TRUTH
from ..selection import ridge_path
from .controls import MOST_DEGREE, SHARE_OF_ROW
from .live import Explorer
from .panels import GAP, curve, error_panel, fit_panel, rms_text, target, verdict
from .scene import Axis, Draw, Frame, Line, Plot

LEAST_ERROR = 0.004  # in units of the true curve's half height
MOST_ERROR = 20
DEGREES = Axis(_("degree"), -0.5, MOST_DEGREE + 0.5)


def _noise(draw: Draw) -> Frame:
    x, y = draw.points
    left = fit_panel(draw)
    sigma = draw.setting.noise
    noise = y - draw.setting.f(x)
    ends = [*draw.setting.domain, np.nan]
    levels = Line(ends * 2, np.repeat([sigma, -sigma], 3), TEST, "± σ")
    drawn = Line(x, noise, DATA, _("y − true curve"), width=0, dots=4)
    reach = max(1.5, 3 * draw.base.noise)
    right = Plot(left.x, Axis(_("noise"), -reach, reach), [levels, drawn])
    return Frame([left, right], _("RMS of this draw's noise {rms:.3f}", rms=rms(noise)))


def data(seed: Seed = 0, setting: Setting = UNIT, **start: Any) -> Explorer:
    """N and σ: the points, beside the noise that was added to them."""
    return Explorer(_noise, seed, setting, start, n=setting.n, noise=setting.noise)


def _closed_form(draw: Draw, degree: int, lam: float) -> tuple[Fit, Plot]:
    """The fit, and its panel. Once a point has been dragged, that shows the fit before it too."""
    fit = ridge_fit(*draw.points, degree, lam)
    curves = [curve(draw, fit, ROLES[fit.method], _("ridge") if lam else _("OLS"))]
    if draw.moved:
        before = ridge_fit(*replace(draw, moved=()).points, degree, lam)
        curves.insert(0, curve(draw, before, FAINT, _("before")))
    return fit, fit_panel(draw, *curves, draggable=draw.live)


def _residuals(draw: Draw, degree: int) -> Frame:
    x, y = draw.points
    fit, left = _closed_form(draw, degree, 0)
    zero = Line(draw.setting.domain, [0, 0], OLS, width=1.5)
    residuals = Line(x, y - fit(x), DATA, _("y − fit"), width=0, dots=4)
    reach = (left.y.high - left.y.low) / 2
    right = Plot(left.x, Axis(_("residual"), -reach, reach), [zero, residuals])
    return Frame([left, right], *verdict(draw, fit))


def least_squares(seed: Seed = 0, setting: Setting = WIDE, **start: Any) -> Explorer:
    """The degree, in the Wide setting: the fit, beside its residuals."""
    return Explorer(_residuals, seed, setting, start, degree=1)


@lru_cache(maxsize=4)
def _errors_by_degree(draw: Draw, lam: float) -> dict[str, Array]:
    # Each degree adds one whitened polynomial to the fit below it, so one solve gives them all.
    x, y = draw.points
    grid = draw.setting.grid
    top = MOST_DEGREE if lam else min(MOST_DEGREE, len(set(x)) - 1)
    weights, phi = whitened_fit(x, y, top, lam)
    weights = np.tril(weights)  # a row for each degree
    error = rms(weights @ phi(grid) - draw.setting.f(grid))
    return {"training": rms(weights @ phi(x) - y), "test": draw.setting.test_rms(error)}


def _beside_errors(
    draw: Draw, degree: int, lam: float, axis: Axis, across: Array, errors: dict, here: float
) -> Frame:
    """The fit, beside the errors `across` the values of one setting, which now stands `here`."""
    fit, left = _closed_form(draw, degree, lam)
    size = np.ptp(draw.base.f(draw.base.grid)) / 2 or 1
    scale = Axis(_("RMS error"), size * LEAST_ERROR, size * MOST_ERROR, log=True)
    right = error_panel(axis, scale, across, errors, here, [fit.rms, draw.setting.score(fit)])
    return Frame([left, right], *verdict(draw, fit))


def against_degree(draw: Draw, degree: int, lam: float = 0) -> Frame:
    """The fit, beside both errors at every degree."""
    errors = _errors_by_degree(draw, lam)
    degrees = np.arange(len(errors["test"]))
    frame = _beside_errors(draw, degree, lam, DEGREES, degrees, errors, degree)
    if degrees[-1] < MOST_DEGREE:
        right = frame.panels[1]
        x = [degrees[-1], degrees[-1]]
        y = [right.y.low, right.y.high]
        right.lines.insert(2, Line(x, y, TRUTH, _("last unique fit"), width=1, dashed=True))
    return frame


def overfitting(seed: Seed = 0, setting: Setting = UNIT, **start: Any) -> Explorer:
    """The degree, N and σ: the fit, beside both errors at every degree."""
    return Explorer(
        against_degree, seed, setting, start, degree=9, n=setting.n, noise=setting.noise
    )


PATH = np.logspace(-12, 2, 15)
LAMS = Axis(_("λ (0 is at the left edge)"), PATH[0] / 10, 200, log=True)


@lru_cache(maxsize=4)
def _errors_by_lam(draw: Draw, degree: int) -> dict:
    path = ridge_path(*draw.points, degree, PATH)
    return {
        "training": path.train_rms,
        "test": [draw.setting.score(fit) for fit in path.fits],
        "leave-one-out": path.loo_rms,
    }


def _against_lam(draw: Draw, degree: int, lam: float) -> Frame:
    return _beside_errors(draw, degree, lam, LAMS, PATH, _errors_by_lam(draw, degree), lam)


def ridge(seed: Seed = 0, setting: Setting = UNIT, **start: Any) -> Explorer:
    """The degree, N and λ: the fit, beside the errors at every λ."""
    return Explorer(_against_lam, seed, setting, start, degree=9, n=setting.n, lam=1e-5)


def _safe_sgd(x: Array, y: Array, degree: int, lam: float) -> Fit:
    """There is no control for the rate, so it is one that even the steepest point can bear."""
    steepest = np.sum(abs(x).max() ** (2 * np.arange(degree + 1))) + lam / len(x)
    return sgd(x, y, degree, lam, lr=1 / steepest, epochs=30, batch_size=max(5, len(x) // 3))


# Each runs on the powers of x, as its notebook teaches it.
METHODS: dict[str, Callable[..., Fit]] = {
    "closed form": ridge_fit,
    "conjugate gradients": partial(conjugate_gradient, precondition=False, steps=1000),
    "gradient descent, 1,000 steps": partial(gradient_descent, steps=1000),
    "gradient descent, 400,000 steps": partial(gradient_descent, steps=400_000),
    "SGD, 30 epochs": _safe_sgd,
}
METHOD_MENU = [  # each label, and its key in METHODS
    (_("closed form"), "closed form"),
    (_("standard CG"), "conjugate gradients"),
    (_("GD, 1,000 steps"), "gradient descent, 1,000 steps"),
    (_("GD, 400,000 steps"), "gradient descent, 400,000 steps"),
    (_("SGD, 30 epochs"), "SGD, 30 epochs"),
]
LOOK_ALIKE = 2  # shared digits, from which two curves cannot be told apart on a plot


def _shortfall(draw: Draw, fit: Fit, best: Fit) -> str:
    """Why an iteration's curve is not the closed form's, lest it seem to resist overfitting."""
    test = rms_text(draw.setting.score(best))
    if fit.converged:
        return _(
            "Between the points, rounding keeps it from the closed form (test RMS {test}).",
            test=test,
        )
    if fit.method == "conjugate_gradient":
        return _(
            "Only rounding keeps it from the closed form, whose test RMS is {test}.", test=test
        )
    return _("Descent has not converged to the closed form, whose test RMS is {test}.", test=test)


def _weights(draw: Draw, degree: int, lam: float, method: str) -> Frame:
    best = ridge_fit(*draw.points, degree, lam)
    fit = METHODS[method](*draw.points, degree, lam)
    colour = ROLES[fit.method]
    powers = range(degree + 1)
    weights = [
        Line(powers, abs(fit.coef), colour, _("this method"), width=0, dots=9),
        Line(powers, abs(best.coef), DATA, _("closed form"), width=0, dots=4),
    ]
    scale = Axis(_("size of the weight"), 1e-4, 1e16, log=True)
    right = Plot(DEGREES._replace(label=_("power of x")), scale, weights)
    left = fit_panel(draw, curve(draw, fit, colour, _("this method")), target(draw, best))
    status, alarm = verdict(draw, fit)
    digits = draw.setting.shared_digits(fit, best)
    if digits < LOOK_ALIKE:
        alarm = _shortfall(draw, fit, best)
    elif not fit.converged:
        status += GAP + _("digits that agree with the closed form: {digits}", digits=digits)
    return Frame([left, right], status, alarm)


def everything(seed: Seed = 0, setting: Setting = UNIT, **start: Any) -> Explorer:
    """The degree, N, λ, σ and the method: the fit, beside the size of its weights."""
    menu = ipywidgets.Dropdown(
        options=METHOD_MENU,
        description=_("method"),
        style={"description_width": "55px"},
        layout=SHARE_OF_ROW,
    )
    return Explorer(
        _weights,
        seed,
        setting,
        start,
        degree=9,
        n=setting.n,
        lam=1e-5,
        noise=setting.noise,
        method=menu,
    )
