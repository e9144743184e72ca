"""Explorers of the iterative solvers."""

from typing import Any

import numpy as np

from ..conjugate import conjugate_gradient
from ..data import Seed
from ..descent import gradient_descent, max_stable_lr
from ..experiments import UNIT, WIDE
from ..least_squares import ols, ridge
from ..plots import style
from ..plots.paths import ellipses
from . import controls
from .live import Explorer, Stage, Update
from .panels import FitPanel, verdict

RATES = [float(f"{m}e{e}") for e in range(-7, 0) for m in (1, 2, 5)] + [1.0, 1.2, 1.5, 2.0]


def _with_limit(numbers: str, alarm: str, limit: float) -> tuple[str, str]:
    return f"{numbers}     stable below rate {limit:.3g}", alarm


def descent(seed: Seed = 0) -> Explorer:
    """The rate, the steps, the degree and λ: the fit, beside the loss on the way to it."""
    setting = UNIT.but(n=15)

    def scene(stage: Stage) -> Update:
        target = stage.line(stage.left, "closed form", lw=1)
        left = FitPanel(stage, setting, "GD")
        stage.right.set(xlabel="step", ylabel="loss L", xscale="log", yscale="log")
        stage.right.set(xlim=(1, 5e5), ylim=(1e-3, 1e3))
        stage.right.grid()
        loss, least = stage.line(stage.right, "GD"), stage.line(stage.right, "closed form", lw=1)

        def update(seed: Seed, lr: float, steps: int, degree: int, lam: float) -> Any:
            x, y = setting.draw(seed)
            fit, best = (
                gradient_descent(x, y, degree, lam, lr=lr, steps=steps),
                ridge(x, y, degree, lam),
            )
            assert fit.history is not None
            left.show(x, y, fit)
            target.set_data(left.grid, best(left.grid).clip(-50, 50))
            loss.set_data(fit.history.step[1:], fit.history.loss[1:])
            least.set_data([1, 5e5], [max(best.loss, 1.1e-3)] * 2)
            return _with_limit(*verdict(setting, fit), max_stable_lr(x, degree, lam))

        return update

    lr, steps = controls.among("rate", 0.1, RATES), controls.among("steps", 1000, controls.STEPS)
    return Explorer(scene, seed, lr=lr, steps=steps, degree=controls.degree(5), lam=controls.lam(0))


def descent_path(seed: Seed = 0) -> Explorer:
    """The rate and the steps for a straight line: the fit, beside its path over the loss."""

    def scene(stage: Stage) -> Update:
        left = FitPanel(stage, UNIT, "GD")
        stage.right.set(xlabel="w₀ (intercept)", ylabel="w₁ (slope)", xlim=(-1.3, 2.1))
        stage.right.set(ylim=(-1.85, 0.35))
        bowl = stage.line(stage.right, "equal loss", color=style.FAINT, lw=1)
        path = stage.line(stage.right, "GD", "o", linestyle="-", ms=3.5, lw=1.2)
        star = stage.line(stage.right, "minimum", "*", color=style.DATA, ms=11)

        def update(seed: Seed, lr: float, steps: int) -> Any:
            x, y = UNIT.draw(seed)
            fit, centre = gradient_descent(x, y, 1, lr=lr, steps=steps), ols(x, y, 1).coef
            assert fit.history is not None
            left.show(x, y, fit)
            bowl.set_data(*ellipses(x, centre))
            path.set_data(*fit.history.w.T)
            star.set_data(*centre[:, None])
            return _with_limit(*verdict(UNIT, fit), max_stable_lr(x, 1))

        return update

    lr = controls.among("rate", 1.4, [k / 10 for k in range(1, 19)])
    return Explorer(scene, seed, lr=lr, steps=controls.count("steps", 12, 0, 100))


def conjugate(seed: Seed = 0) -> Explorer:
    """The step, the degree and λ: textbook CG's fit, beside how much loss it has left to lose."""
    most, floor = 60, 1e-10

    def scene(stage: Stage) -> Update:
        target = stage.line(stage.left, "closed form", lw=1)
        left = FitPanel(stage, WIDE, "CG")
        stage.right.set(xlabel="step", ylabel="loss above its minimum", yscale="log")
        stage.right.set(xlim=(-1, most + 1), ylim=(floor, 100))
        stage.right.grid()
        slow, fast = stage.line(stage.right, "GD at a safe rate"), stage.line(stage.right, "CG")
        dot = stage.line(stage.right, "", "o", color=fast.get_color(), ms=9, clip_on=False)

        def update(seed: Seed, step: int, degree: int, lam: float) -> Any:
            problem = *WIDE.draw(seed), degree, lam
            fit, whole = (
                conjugate_gradient(*problem, precondition=False, tol=1e-16, steps=k)
                for k in (step, most)
            )
            best = ridge(*problem)
            for line, run in ((fast, whole), (slow, gradient_descent(*problem, steps=most))):
                assert run.history is not None
                line.set_data(run.history.step, np.maximum(run.history.loss - best.loss, floor))
            dot.set_data([fit.steps], [max(fit.loss - best.loss, floor)])
            left.show(*problem[:2], fit)
            target.set_data(left.grid, best(left.grid))
            return verdict(WIDE, fit)

        return update

    step, degree = controls.count("step", 3, 0, most), controls.degree(5, 14)
    return Explorer(scene, seed, step=step, degree=degree, lam=controls.lam(0))
