"""The explorer for a user's own two columns."""

import numpy as np
from numpy.typing import ArrayLike

from ..data import Seed
from ..least_squares import closed_form
from ..numerics import checks, pose
from ..plots import style
from ..plots.curves import label, padded, scatter
from ..selection import Sweep, degree_sweep
from . import controls
from .live import Explorer, Stage, Update
from .panels import error_panel

MOST = 15  # the top of the degree slider


def _sweep(u: checks.Array, y: checks.Array, most: int) -> Sweep:
    """The sweep up to the highest degree that is not refused."""
    try:
        return degree_sweep(u, y, most)
    except ValueError:
        return _sweep(u, y, most - 1)


def own_data(x: ArrayLike, y: ArrayLike, x_name: str = "x", y_name: str = "y") -> Explorer:
    """The degree and λ on your data: the fit, beside the errors of least squares at each degree.

    So that λ means the same in any units, it penalises the weights of x rescaled to [−1, 1], and
    leaves the intercept free.
    """
    xs, ys, low, high = checks.points(x, y)
    grid = np.linspace(low, high, 400)
    u, u_grid = ((2 * (at - low) / (high - low) - 1 if low < high else at) for at in (xs, grid))
    problem, sweep = pose(u, ys, MOST, penalize_intercept=False), _sweep(u, ys, MOST)

    def scene(stage: Stage) -> Update:
        stage.left.set(xlim=padded(xs, 0.03), ylim=padded(ys, 0.2))
        # The margin is fixed, so the labels must stay short.
        stage.left.ticklabel_format(axis="y", scilimits=(-2, 4), useOffset=True)
        scatter(stage.left, xs, ys)
        label(stage.left, x_name, y_name)
        curve = stage.line(stage.left)
        top = sweep.train_rms[0] or 1.0
        limits = max(sweep.train_rms.min() / 2, top / 3e3), 10 * top
        names, xlabel = ["training", "leave-one-out"], "degree (the lines are for λ = 0)"
        right = error_panel(stage, names, xlabel=xlabel, xlim=(-0.5, MOST + 0.5), ylim=limits)
        stage.right.set(xticks=range(0, MOST + 1, 3))

        def update(_: Seed, degree: int, lam: float) -> tuple[str, str]:
            fit = closed_form(problem.but(degree=degree, lam=lam))
            bounds = padded(np.array(stage.left.get_ylim()), 10)
            curve.set_data(grid, fit(u_grid).clip(*bounds))
            curve.set_color(style.ROLES[fit.method])
            known = not lam and degree < len(sweep.values)
            loo = sweep.loo_rms[degree] if known else np.nan
            right(sweep.values, [sweep.train_rms, sweep.loo_rms], degree, [fit.rms, loo])
            numbers = f"training RMS {fit.rms:.4g}" + f"     leave-one-out RMS {loo:.4g}" * known
            return (
                numbers,
                "" if fit.unique else "More terms than distinct x: the fit is not unique",
            )

        return update

    return Explorer(scene, None, degree=controls.degree(1, MOST), lam=controls.lam(0))
