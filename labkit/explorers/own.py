"""The explorer for a user's own two columns."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..experiments import UNIT
from ..language import _
from ..measurements import Rescaled
from ..numerics import checks
from ..plots.curves import padded, shown
from ..plots.style import DATA, ROLES
from ..selection import degree_sweep
from .controls import Number
from .live import Explorer
from .panels import FEW_DOTS, GAP, error_panel, grid, not_unique
from .scene import Axis, Draw, Frame, Line, Plot

MOST_DEGREE = 15
MOST_DOTS = 1000  # each is sent again with every frame


def own_data(
    x: ArrayLike,
    y: ArrayLike,
    x_name: str = "x",
    y_name: str = "y",
    *,
    sigma: ArrayLike | None = None,
    **start: Any,
) -> Explorer:
    """The degree and λ on your data: the fit, beside the errors of least squares at each degree.

    So that λ means the same in any units, it penalises the weights of x rescaled to [−1, 1], and
    leaves the intercept free.
    """
    xs, ys, low, high = checks.points(x, y)[:4]
    at = grid(low, high)
    some = shown(len(xs), MOST_DOTS)
    rescaled = Rescaled(xs, ys, MOST_DEGREE, sigma)
    sweep = degree_sweep(xs, ys, MOST_DEGREE if low < high else 0, sigma=sigma)
    axes = Axis(x_name, *padded(xs, 0.03)), Axis(y_name, *padded(ys, 0.2))
    label = _("data")
    if len(xs) > MOST_DOTS:
        label = _("{some:,} of {n:,} points", some=MOST_DOTS, n=len(xs))
    size = 6 if len(xs) <= FEW_DOTS else 3
    points = Line(xs[some].copy(), ys[some].copy(), DATA, label, width=0, dots=size)
    top = sweep.train_rms[0] or 1.0
    scale = Axis(_("RMS error"), max(sweep.train_rms.min() / 2, top / 3000), 10 * top, log=True)
    degrees = Axis(_("degree (lines: λ = 0)"), -0.5, MOST_DEGREE + 0.5)
    errors = {"training": sweep.train_rms, "leave-one-out": sweep.loo_rms}

    def scene(draw: Draw, degree: int, lam: float) -> Frame:
        fit = rescaled.ridge(degree, lam)
        left = Plot(*axes, [points, Line(at, fit(at), ROLES[fit.method], _("fit"))])
        now = [fit.rms]
        status = _("training RMS {rms:.4g}", rms=fit.rms)
        if not lam and np.isfinite(sweep.loo_rms[degree]):
            loo = sweep.loo_rms[degree]
            now.append(loo)
            status += GAP + _("leave-one-out RMS {rms:.4g}", rms=loo)
        right = error_panel(degrees, scale, sweep.values, errors, degree, now)
        return Frame([left, right], status, not_unique(fit))

    return Explorer(scene, None, UNIT, start, degree=Number("degree", 1, most=MOST_DEGREE), lam=0)
