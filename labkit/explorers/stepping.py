"""Explorers of the iterative solvers."""

from functools import lru_cache
from typing import Any

from ..conjugate import conjugate_gradient
from ..data import Seed
from ..descent import PLAIN_STEPS, gradient_descent, max_stable_lr
from ..experiments import UNIT, WIDE, Setting
from ..fit import Fit
from ..language import _
from ..least_squares import ols, ridge
from ..plots.paths import ellipses
from ..plots.style import CG, DATA, FAINT, GD, ROLES
from .controls import Number
from .live import Explorer
from .panels import GAP, curve, dot, fit_panel, target, verdict
from .scene import Axis, Draw, Frame, Line, Plot

FIFTEEN = UNIT.but(n=15)
PATH_RATES = [k / 10 for k in range(1, 19)]
FEW_STEPS = [*range(30), *range(30, 251, 10)]


def _descent_frame(draw: Draw, fit: Fit, lr: float, right: Plot, *curves: Line) -> Frame:
    """Descent's curve over the other `curves`, beside the `right` panel, with the stable rate."""
    left = fit_panel(draw, *curves, curve(draw, fit, GD, _("GD")))
    status, alarm = verdict(draw, fit)
    limit = max_stable_lr(draw.points[0], fit.degree, fit.lam)
    if lr >= limit:
        alarm = _(
            "The learning rate is above the limit of {limit:.4g}, so descent diverges. Lower it.",
            limit=limit,
        )
    status += GAP + _("stable below rate {limit:.4g}", limit=limit)
    return Frame([left, right], status, alarm)


def _losses(fit: Fit, label: str, least: float = 0) -> Line:
    """The loss above `least`, from the first step on."""
    assert fit.history
    return Line(fit.history.step[1:], fit.history.loss[1:] - least, ROLES[fit.method], label)


def against_step(draw: Draw, lr: float, steps: int, degree: int, lam: float) -> Frame:
    """Descent's fit, beside the loss on the way to it."""
    fit = gradient_descent(*draw.points, degree, lam, lr=lr, steps=steps)
    best = ridge(*draw.points, degree, lam)
    across = Axis(_("step"), 1, max(5e5, steps), log=True)
    up = Axis(_("loss L"), 1e-3, 1e3, log=True)
    lines = [
        _losses(fit, _("GD")),
        Line([1, across.high], [best.loss] * 2, DATA, _("closed form"), width=1.8, dotted=True),
    ]
    return _descent_frame(draw, fit, lr, Plot(across, up, lines), target(draw, best))


def descent(seed: Seed = 0, setting: Setting = FIFTEEN, **start: Any) -> Explorer:
    """The rate, the steps, the degree and λ: the fit, beside the loss on the way to it."""
    return Explorer(against_step, seed, setting, start, lr=0.1, steps=1000, degree=5, lam=0)


def _path(draw: Draw, lr: float, steps: int) -> Frame:
    x, y = draw.points
    fit = gradient_descent(x, y, 1, lr=lr, steps=steps)
    centre = ols(x, y, 1).coef
    assert fit.history
    # The axes hold the start and the noise-free minimum, so that new noise does not move them.
    aim = ols(x, draw.base.f(x), 1).coef
    w0, w1 = aim / 2
    reach = 0.8 * abs(aim).max() + 3 * draw.base.noise or 1
    across = Axis(_("w₀ (intercept)"), w0 - 1.55 * reach, w0 + 1.55 * reach)
    up = Axis(_("w₁ (slope)"), w1 - reach, w1 + reach)
    contours = ellipses(x, centre)
    path = fit.history.w.T
    lines = [
        Line(contours[0], contours[1], FAINT, _("loss contours"), width=1),
        Line(path[0], path[1], GD, _("GD"), width=1.2, dots=4),
        Line(centre[:1], centre[1:], DATA, _("minimum"), width=0, dots=7),
    ]
    return _descent_frame(draw, fit, lr, Plot(across, up, lines))


def descent_path(seed: Seed = 0, setting: Setting = UNIT, **start: Any) -> Explorer:
    """The rate and the steps for a straight line: the fit, beside its path over the loss."""
    return Explorer(
        _path,
        seed,
        setting,
        start,
        lr=Number("lr", 1.4, PATH_RATES),
        steps=Number("steps", 12, FEW_STEPS),
    )


def _cg(draw: Draw, degree: int, lam: float, steps: int) -> Fit:
    return conjugate_gradient(*draw.points, degree, lam, precondition=False, tol=1e-16, steps=steps)


@lru_cache(maxsize=4)
def _race(draw: Draw, degree: int, lam: float) -> tuple[Fit, list[Line]]:
    """The closed form, and how far above its loss each method is at every step."""
    best = ridge(*draw.points, degree, lam)
    slow = gradient_descent(*draw.points, degree, lam, steps=PLAIN_STEPS)
    quick = _cg(draw, degree, lam, PLAIN_STEPS)
    return best, [
        _losses(slow, _("GD at a stable rate"), best.loss),
        _losses(quick, _("CG"), best.loss),
    ]


EXCESS = Axis(_("loss above its minimum"), 1e-10, 100, log=True)


def _conjugate(draw: Draw, step: int, degree: int, lam: float) -> Frame:
    fit = _cg(draw, degree, lam, step)
    best, lines = _race(draw, degree, lam)
    across = Axis(_("step"), 1, PLAIN_STEPS, log=True)
    here = dot(fit.steps, fit.loss - best.loss, CG)
    left = fit_panel(draw, target(draw, best), curve(draw, fit, CG, _("CG")))
    return Frame([left, Plot(across, EXCESS, [*lines, here])], *verdict(draw, fit))


def conjugate(seed: Seed = 0, setting: Setting = WIDE, **start: Any) -> Explorer:
    """The step, the degree and λ: standard CG's fit, beside its loss above the minimum."""
    return Explorer(
        _conjugate,
        seed,
        setting,
        start,
        step=Number("steps", 3, FEW_STEPS, PLAIN_STEPS),
        degree=Number("degree", 5, most=14),
        lam=0,
    )
