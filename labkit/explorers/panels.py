"""The panels and the words that several scenes use."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from ..data import Function
from ..fit import Fit
from ..language import _
from ..numerics import Array, closest_at_ends
from ..plots.curves import limits
from ..plots.style import DATA, ROLES, TRUTH
from .scene import Axis, Draw, Line, Plot

GAP = "\u2003"  # a wide space, between one number and the next
FEW_DOTS = 40  # up to this many points are drawn large
ERRORS = {"training": _("training"), "test": _("test"), "leave-one-out": _("leave-one-out")}


def grid(low: float, high: float) -> Array:
    """Where to draw a curve: most densely at the ends, where polynomials turn fastest."""
    return low + (high - low) * closest_at_ends(200)


def curve(draw: Draw, fit: Function, colour: str, label: str, **look: Any) -> Line:
    x = grid(*draw.base.domain)
    return Line(x, fit(x), colour, label, **look)


def target(draw: Draw, best: Fit) -> Line:
    """The curve that an iteration should converge to. It is dotted, as the true one is dashed."""
    return curve(draw, best, DATA, _("closed form"), width=1.8, dotted=True)


def fit_panel(draw: Draw, *curves: Line, draggable: bool = False) -> Plot:
    """The true curve, some fitted ones, and the points."""
    x, y = draw.points
    across, up = limits(draw.base)
    truth = curve(draw, draw.base.f, TRUTH, _("true curve"), width=1.5, dashed=True)
    label = _("data (drag one)") if draggable else _("data")
    size = 7 if len(x) <= FEW_DOTS else 4
    points = Line(x, y, DATA, label, width=0, dots=size, handle=draggable)
    return Plot(Axis("x", *across), Axis("y", *up), [truth, *curves, points])


def error_panel(
    x: Axis, y: Axis, across: ArrayLike, errors: Mapping[str, Array], here: float, now: list[float]
) -> Plot:
    """Errors against a setting, with a dot on each at the current one."""
    lines = [Line(across, values, ROLES[name], ERRORS[name]) for name, values in errors.items()]
    dots = [dot(here, value, line.colour) for line, value in zip(lines, now)]
    return Plot(x, y, lines + dots)


def dot(across: float, up: float, colour: str) -> Line:
    """A large dot, for the current settings."""
    return Line([across], [up], colour, width=0, dots=9)


def rms_text(value: float) -> str:
    return f"{value:.3f}" if value < 1000 else f"{value:.1e}"


def verdict(draw: Draw, fit: Fit) -> tuple[str, str]:
    """The current errors, and what if anything is wrong with the fit."""
    if fit.status == "diverged":
        status = _(
            "Diverging: the training RMS is {rms} by step {step:,}",
            rms=rms_text(fit.rms),
            step=fit.steps,
        )
        return status, ""
    status = _("training RMS {rms}", rms=rms_text(fit.rms))
    status += GAP + _("test RMS {rms}", rms=rms_text(draw.setting.score(fit)))
    if fit.history:
        status += GAP + _progress(fit)
    return status, not_unique(fit)


def _progress(fit: Fit) -> str:
    if not fit.arrival:
        return _("not converged by step {step:,}", step=fit.steps)
    early, late = fit.arrival
    if early == late:
        return _("converged at step {step:,}", step=late)
    return _("converged between steps {early:,} and {late:,}", early=early, late=late)


def not_unique(fit: Fit) -> str:
    return "" if fit.unique else _("More terms than distinct x: many curves fit equally well")
