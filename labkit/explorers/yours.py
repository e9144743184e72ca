"""Explorers that run a student's own solver, and draw its curve over labkit's."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data import Seed
from ..descent import gradient_descent
from ..exercises.checker import Function as Solver
from ..exercises.guard import SECONDS, TooSlow, guarded
from ..experiments import UNIT, Setting
from ..fit import Fit
from ..language import _
from ..least_squares import fit_with, ridge
from ..numerics import NotWritten, Overflowed
from ..plots.style import ALARM
from .controls import Number
from .fitting import against_degree
from .live import Explorer
from .own import own_data
from .panels import GAP, curve, rms_text
from .scene import Draw, Frame
from .stepping import against_step

DIVERGES = _("Your solver diverges, as labkit's does.")
UNWRITTEN = _("Run this cell again once you have written the solver, and your curve will appear.")
RUN_AGAIN = _("After you change your solver, run this cell again.")  # the sliders keep the old one
LIVE_STEPS = 20_000  # of a student's iteration, so that a slider stays quick
ILL_CONDITIONED = 1e6  # beyond this, a loop's usual tolerance may leave few digits
SAME_CURVE = 6  # digits, as for a Fit's "converged"


@np.errstate(all="ignore")
def _with_yours(frame: Frame, draw: Draw, solve: Solver, ours: Fit, excuse: str) -> Frame:
    """Add the solver's curve. `excuse` says why even a right one may fail at these settings."""
    panels = frame.panels
    try:
        with guarded(SECONDS):
            fit = fit_with(solve, *draw.points, ours.degree, ours.lam, steps=LIVE_STEPS)
    except NotWritten:
        return Frame(panels, UNWRITTEN)
    except TooSlow:
        stopped = _(
            "The sliders wait only {seconds} seconds for your solver. If the check says that it "
            "is correct, it is only slow: try fewer steps, fewer points or a lower degree.",
            seconds=SECONDS,
        )
        return Frame(panels, RUN_AGAIN, stopped)
    except ValueError as error:
        if isinstance(error, Overflowed) and ours.status == "diverged":
            return Frame(panels, DIVERGES, excuse)
        crashed = error.__cause__ and not isinstance(error.__cause__, np.linalg.LinAlgError)
        return Frame(panels, RUN_AGAIN if crashed else excuse or RUN_AGAIN, str(error))
    yours = curve(draw, fit, ALARM, _("yours"), width=2.5, dashed=True)
    panels[0].lines.insert(-1, yours)
    if ours.status == fit.status == "diverged":
        return Frame(panels, DIVERGES, excuse)
    test = rms_text(draw.setting.score(fit))
    digits = draw.setting.shared_digits(fit, ours)
    status = [
        _("yours: training RMS {training}, test RMS {test}", training=rms_text(fit.rms), test=test),
        _("digits that agree with labkit: {digits}", digits=digits),
    ]
    if digits < SAME_CURVE:
        unpenalised = ridge(*draw.points, ours.degree, 0)
        if ours.lam and draw.setting.shared_digits(fit, unpenalised) >= SAME_CURVE:
            excuse = _("Yours is the least-squares curve, which labkit's is only at λ = 0.")
        status.append(excuse or RUN_AGAIN)
    return Frame(panels, GAP.join(status).strip(), frame.alarm)


def _minimiser(solve: Solver, draw: Draw, degree: int, lam: float = 0) -> Frame:
    ours = ridge(*draw.points, degree, lam)
    X = np.vander(draw.points[0], degree + 1)
    excuse = ""
    if not ours.unique:
        excuse = _("XᵀX has no inverse here, so even a right solver may fail.")
    elif np.linalg.cond(X.T @ X + lam * np.eye(degree + 1)) > ILL_CONDITIONED:
        excuse = _("The matrix is ill-conditioned here, so even a right solver loses digits.")
    return _with_yours(against_degree(draw, degree, lam), draw, solve, ours, excuse)


def _descent(solve: Solver, draw: Draw, degree: int, lam: float, lr: float, steps: int) -> Frame:
    ours = gradient_descent(*draw.points, degree, lam, lr=lr, steps=steps)
    frame = against_step(draw, lr, steps, degree, lam)
    excuse = _("At this rate even a right solver diverges.") if ours.status == "diverged" else ""
    return _with_yours(frame, draw, lambda *system: solve(*system, lr, steps), ours, excuse)


def explore(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    seed: Seed = 0,
    setting: Setting = UNIT,
    solve: Solver | None = None,
    **start: Any,
) -> Explorer:
    """The degree, N and λ on the noisy sine; or the degree and λ on your x and y."""
    if x is None and y is None:
        scene = partial(_minimiser, solve) if solve else against_degree
        return Explorer(scene, seed, setting, start, degree=9, n=setting.n, lam=0)
    if x is None or y is None or solve:
        raise ValueError("to explore your own data pass both x and y, and no solve")
    return own_data(x, y, **start)


def your_ols(solve: Solver, seed: Seed = 0, setting: Setting = UNIT) -> Explorer:
    """The degree and N, for your `solve(X, y, lam)`. λ stays at zero."""
    return Explorer(partial(_minimiser, solve), seed, setting, {}, degree=3, n=setting.n)


def your_ridge(solve: Solver, seed: Seed = 0, setting: Setting = UNIT) -> Explorer:
    """The degree, N and λ, for your `solve(X, y, lam)`."""
    return explore(seed=seed, setting=setting, lam=1e-3, solve=solve)


def your_cg(solve: Solver, seed: Seed = 0, setting: Setting = UNIT) -> Explorer:
    """The degree, N and λ, for your `solve(X, y, lam)`, which may yield each step's weights."""
    return explore(seed=seed, setting=setting, degree=5, lam=1e-3, solve=solve)


def your_descent(solve: Solver, seed: Seed = 0, setting: Setting = UNIT) -> Explorer:
    """The degree, λ, rate and steps, for your `solve(X, y, lam, lr, steps)`."""
    steps = Number("steps", 2000, most=LIVE_STEPS)
    return Explorer(
        partial(_descent, solve), seed, setting, {}, degree=3, lam=0, lr=0.5, steps=steps
    )
