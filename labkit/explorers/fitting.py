"""Explorers of the data, the degree and the penalty."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ..conjugate import conjugate_gradient
from ..data import Seed
from ..descent import gradient_descent, sgd
from ..experiments import UNIT, WIDE, Setting, rms, whitened_fit
from ..fit import Fit
from ..language import _
from ..least_squares import ridge as ridge_fit
from ..numerics import Array
from ..plots import OLS, TEST
from ..plots.style import DATA, FAINT, ROLES, TRUTH
from ..selection import ridge_path
from . import controls
from .controls import MOST_DEGREE
from .live import Explorer
from .panels import (
    GAP,
    curve,
    error_axis,
    error_panel,
    fit_panel,
    rms_text,
    target,
    verdict,
)
from .scene import Axis, Draw, Frame, Line, Plot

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


def data(
    seed: Seed = 0, setting: Setting = UNIT, *, n: int | None = None, noise: float | None = None
) -> Explorer:
    """N and σ: the points, beside the noise that was added to them."""
    return Explorer(
        _noise, seed, setting, n=controls.n(n, setting), noise=controls.noise(noise, setting)
    )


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


def least_squares(seed: Seed = 0, setting: Setting = WIDE, *, degree: int = 1) -> Explorer:
    """The degree, in the Wide setting: the fit, beside its residuals."""
    return Explorer(_residuals, seed, setting, degree=controls.degree(degree))


@lru_cache(maxsize=4)
def _errors_by_degree(draw: Draw, lam: float) -> dict[str, Array]:
    # Each degree adds one whitened polynomial to the fit below it, so one solve gives them all.
    x, y = draw.points
    setting = draw.setting
    top = MOST_DEGREE if lam else min(MOST_DEGREE, len(set(x)) - 1)
    weights, phi = whitened_fit(x, y, top, lam)
    weights = np.tril(weights)  # a row for each degree
    error = rms(weights @ phi(setting.grid) - setting.f(setting.grid))
    return {"training": rms(weights @ phi(x) - y), "test": setting.test_rms(error)}


def against_degree(draw: Draw, degree: int, lam: float = 0) -> Frame:
    """The fit, beside both errors at every degree."""
    fit, left = _closed_form(draw, degree, lam)
    errors = _errors_by_degree(draw, lam)
    scale = error_axis(draw.base)
    degrees = np.arange(len(errors["test"]))
    right = error_panel(DEGREES, scale, degrees, errors, degree, [fit.rms, draw.setting.score(fit)])
    if degrees[-1] < MOST_DEGREE:
        edge = [degrees[-1]] * 2, [scale.low, scale.high]
        right.lines.insert(2, Line(*edge, TRUTH, _("last unique fit"), width=1, dashed=True))
    return Frame([left, right], *verdict(draw, fit))


def overfitting(
    seed: Seed = 0,
    setting: Setting = UNIT,
    *,
    degree: int = 9,
    n: int | None = None,
    noise: float | None = None,
) -> Explorer:
    """The degree, N and σ: the fit, beside both errors at every degree."""
    return Explorer(
        against_degree,
        seed,
        setting,
        degree=controls.degree(degree),
        n=controls.n(n, setting),
        noise=controls.noise(noise, setting),
    )


PATH = np.logspace(-12, 2, 15)
LAMS = Axis(_("λ (0 is at the left edge)"), PATH[0] / 10, 200, log=True)


@lru_cache(maxsize=4)
def _errors_by_lam(draw: Draw, degree: int) -> dict[str, Array]:
    path = ridge_path(*draw.points, degree, PATH)
    test = np.array([draw.setting.score(fit) for fit in path.fits])
    return {"training": path.train_rms, "test": test, "leave-one-out": path.loo_rms}


def _against_lam(draw: Draw, degree: int, lam: float) -> Frame:
    fit, left = _closed_form(draw, degree, lam)
    errors = _errors_by_lam(draw, degree)
    right = error_panel(
        LAMS, error_axis(draw.base), PATH, errors, lam, [fit.rms, draw.setting.score(fit)]
    )
    return Frame([left, right], *verdict(draw, fit))


def ridge(
    seed: Seed = 0,
    setting: Setting = UNIT,
    *,
    degree: int = 9,
    n: int | None = None,
    lam: float = 1e-5,
) -> Explorer:
    """The degree, N and λ: the fit, beside the errors at every λ."""
    return Explorer(
        _against_lam,
        seed,
        setting,
        degree=controls.degree(degree),
        n=controls.n(n, setting),
        lam=controls.lam(lam),
    )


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
METHOD_LABELS = [
    _("closed form"),
    _("textbook CG"),
    _("GD, 1,000 steps"),
    _("GD, 400,000 steps"),
    _("SGD, 30 epochs"),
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
            "Only rounding keeps CG from the closed form, whose test RMS is {test}.", test=test
        )
    return _(
        "Descent has stopped on its way to the closed form, whose test RMS is {test}.", test=test
    )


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


def everything(
    seed: Seed = 0,
    setting: Setting = UNIT,
    *,
    degree: int = 9,
    n: int | None = None,
    lam: float = 1e-5,
    noise: float | None = None,
    method: str = "closed form",
) -> Explorer:
    """The degree, N, λ, σ and the method: the fit, beside the size of its weights."""
    return Explorer(
        _weights,
        seed,
        setting,
        degree=controls.degree(degree),
        n=controls.n(n, setting),
        lam=controls.lam(lam),
        noise=controls.noise(noise, setting),
        method=controls.menu(_("method"), method, zip(METHOD_LABELS, METHODS)),
    )
