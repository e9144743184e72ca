"""Explorers of the data, the degree and the penalty."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ..conjugate import conjugate_gradient
from ..data import Seed
from ..descent import gradient_descent, sgd
from ..experiments import UNIT, WIDE, Setting, rms
from ..fit import Fit
from ..least_squares import ridge as ridge_fit
from ..numerics import Array, pose
from ..plots.style import DATA, FAINT, ROLES, TRUTH
from ..selection import ridge_path
from . import controls
from .controls import MOST_DEGREE
from .live import Explorer
from .panels import GAP, curve, error_axis, error_panel, fit_panel, rms_text, shared_digits, verdict
from .scene import Axis, Draw, Frame, Line, Panel

DEGREES = Axis("degree", -0.5, MOST_DEGREE + 0.5)


def _noise(draw: Draw) -> Frame:
    (x, y), left, sigma = draw.points, fit_panel(draw), draw.setting.noise
    noise, (low, high) = y - draw.setting.f(x), draw.setting.domain
    levels = Line(
        [low, high, np.nan, low, high], sigma * np.array([1, 1, 0, -1, -1]), ROLES["test"], "± σ"
    )
    drawn = Line(x, noise, DATA, "y − true curve", width=0, dots=4)
    reach = max(1.5, 3 * draw.base.noise)
    right = Panel(left.x, Axis("noise", -reach, reach), [levels, drawn])
    return Frame([left, right], f"RMS of this draw's noise {rms(noise):.3f}")


def data(
    seed: Seed = 0, setting: Setting = UNIT, *, n: int | None = None, noise: float | None = None
) -> Explorer:
    """N and σ: the points, beside the noise that was added to them."""
    return Explorer(
        _noise, seed, setting, n=controls.n(n, setting), noise=controls.noise(noise, setting)
    )


def _closed_form(draw: Draw, degree: int, lam: float) -> tuple[Fit, Panel]:
    """The fit, and its panel. Once a point has been dragged, that shows the fit before it too."""
    fit = ridge_fit(*draw.points, degree, lam)
    curves = [curve(draw, fit, ROLES[fit.method], "ridge" if lam else "OLS")]
    if draw.moved:
        before = ridge_fit(*replace(draw, moved=()).points, degree, lam)
        curves.insert(0, curve(draw, before, FAINT, "before"))
    return fit, fit_panel(draw, *curves, draggable=True)


def _residuals(draw: Draw, degree: int) -> Frame:
    (x, y), (fit, left) = draw.points, _closed_form(draw, degree, 0)
    zero = Line(draw.setting.domain, [0, 0], ROLES["ols"], width=1.5)
    residuals, reach = (
        Line(x, y - fit(x), DATA, "y − fit", width=0, dots=4),
        left.y.high - left.y.low,
    )
    right = Panel(left.x, Axis("residual", -reach / 2, reach / 2), [zero, residuals])
    return Frame([left, right], *verdict(draw.setting, fit))


def least_squares(seed: Seed = 0, setting: Setting = WIDE, *, degree: int = 1) -> Explorer:
    """The degree, in the Wide setting: the fit, beside its residuals."""
    return Explorer(_residuals, seed, setting, degree=controls.degree(degree))


@lru_cache(maxsize=4)
def _errors_by_degree(draw: Draw, lam: float) -> dict[str, Array]:
    # Each degree adds one whitened polynomial to the fit below it, so one solve gives them all.
    (x, y), setting = draw.points, draw.setting
    top = MOST_DEGREE if lam else min(MOST_DEGREE, len(set(x)) - 1)
    phi = pose(x, y, top, lam).whitened.at
    at_points, on_grid = ((phi(x) @ y)[:, None] * phi(at) for at in (x, setting.grid))
    error = rms(on_grid.cumsum(axis=0) - setting.f(setting.grid))
    return {"training": rms(at_points.cumsum(axis=0) - y), "test": setting.test_rms(error)}


def against_degree(draw: Draw, degree: int, lam: float = 0) -> Frame:
    """The fit, beside both errors at every degree."""
    (fit, left), setting = _closed_form(draw, degree, lam), draw.setting
    errors, scale = _errors_by_degree(draw, lam), error_axis(draw.base)
    degrees, now = np.arange(len(errors["test"])), [fit.rms, setting.test_rms(setting.error(fit))]
    right = error_panel(DEGREES, scale, degrees, errors, degree, now)
    if degrees[-1] < MOST_DEGREE:
        edge = [degrees[-1]] * 2, [scale.low, scale.high]
        right.lines.insert(2, Line(*edge, TRUTH, "last unique fit", width=1, dashed=True))
    return Frame([left, right], *verdict(setting, fit))


def overfitting(
    seed: Seed = 0,
    setting: Setting = UNIT,
    *,
    degree: int = 9,
    n: int | None = None,
    noise: float | None = None,
) -> Explorer:
    """The degree, N and σ: the fit, beside both errors at every degree."""
    data = {"n": controls.n(n, setting), "noise": controls.noise(noise, setting)}
    return Explorer(against_degree, seed, setting, degree=controls.degree(degree), **data)


PATH = np.logspace(-12, 2, 15)


@lru_cache(maxsize=4)
def _errors_by_lam(draw: Draw, degree: int) -> dict[str, Array]:
    path = ridge_path(*draw.points, degree, PATH)
    test = draw.setting.test_rms([draw.setting.error(fit) for fit in path.fits])
    return {"training": path.train_rms, "test": test, "leave-one-out": path.loo_rms}


def _against_lam(draw: Draw, degree: int, lam: float) -> Frame:
    (fit, left), setting = _closed_form(draw, degree, lam), draw.setting
    axes = Axis("λ (zero is at the left edge)", PATH[0] / 10, 200, log=True), error_axis(draw.base)
    now = [fit.rms, setting.test_rms(setting.error(fit))]
    right = error_panel(*axes, PATH, _errors_by_lam(draw, degree), lam, now)
    return Frame([left, right], *verdict(setting, fit))


def ridge(
    seed: Seed = 0,
    setting: Setting = UNIT,
    *,
    degree: int = 9,
    n: int | None = None,
    lam: float = 1e-5,
) -> Explorer:
    """The degree, N and λ: the fit, beside the errors at every λ."""
    sliders = {"degree": controls.degree(degree), "n": controls.n(n, setting)}
    return Explorer(_against_lam, seed, setting, **sliders, lam=controls.lam(lam))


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
    "closed form",
    "textbook CG",
    "GD, 1,000 steps",
    "GD, 400,000 steps",
    "SGD, 30 epochs",
]
LOOK_ALIKE = 2  # shared digits, from which two curves cannot be told apart on a plot


def _shortfall(draw: Draw, fit: Fit, best: Fit) -> str:
    """Why an iteration's curve is not the closed form's, lest it seem to resist overfitting."""
    test = rms_text(draw.setting.test_rms(draw.setting.error(best)))
    if fit.converged:
        return f"Between the points, rounding keeps it from the closed form (test RMS {test})."
    if fit.method == "conjugate_gradient":
        return f"Only rounding keeps CG from the closed form, whose test RMS is {test}."
    return f"Descent has stopped on its way to the closed form, whose test RMS is {test}."


def _weights(draw: Draw, degree: int, lam: float, method: str) -> Frame:
    best = ridge_fit(*draw.points, degree, lam)
    fit = best if METHODS[method] is ridge_fit else METHODS[method](*draw.points, degree, lam)
    colour = ROLES[fit.method]
    weights = [
        Line(range(degree + 1), abs(fit.coef), colour, "this method", width=0, dots=9),
        Line(range(degree + 1), abs(best.coef), DATA, "closed form", width=0, dots=4),
    ]
    scale = Axis("size of the weight", 1e-4, 1e16, log=True)
    right = Panel(DEGREES._replace(label="power of x"), scale, weights)
    target = curve(draw, best, DATA, "closed form", width=1, dashed=True)
    left = fit_panel(draw, curve(draw, fit, colour, "this method"), target)
    status, alarm = verdict(draw.setting, fit)
    digits = shared_digits(fit, best, draw.setting.grid)
    if digits < LOOK_ALIKE:
        alarm = _shortfall(draw, fit, best)
    elif not fit.converged:
        status += GAP + f"digits that agree with the closed form: {digits}"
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
    sliders = {
        "degree": controls.degree(degree),
        "n": controls.n(n, setting),
        "lam": controls.lam(lam),
        "noise": controls.noise(noise, setting),
        "method": controls.menu("method", method, dict(zip(METHODS, METHOD_LABELS))),
    }
    return Explorer(_weights, seed, setting, **sliders)
