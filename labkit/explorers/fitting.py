"""Explorers of the data, the degree and the penalty."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..conjugate import conjugate_gradient
from ..data import Seed
from ..descent import gradient_descent, sgd
from ..experiments import UNIT, WIDE, rms
from ..fit import Fit
from ..least_squares import ols
from ..least_squares import ridge as ridge_fit
from ..numerics import Array, pose
from ..plots import style
from ..selection import ridge_path
from . import controls
from .live import Explorer, Stage, Update
from .own import own_data
from .panels import ERROR_RANGE, FitPanel, error_panel, verdict


def data(seed: Seed = 0) -> Explorer:
    """N and σ: the points, beside the noise that was added to them."""

    def scene(stage: Stage) -> Update:
        left = FitPanel(stage, UNIT)
        stage.right.set(xlabel="x", ylabel="noise", xlim=stage.left.get_xlim(), ylim=(-1.5, 1.5))
        sigma = stage.line(stage.right, "± σ", color=style.ROLES["test"], lw=1.5)
        drawn = stage.line(stage.right, "y − true curve", "o", color=style.DATA, ms=4, mew=0)

        def update(seed: Seed, n: int, noise: float) -> tuple[str, str]:
            x, y = UNIT.but(n=n, noise=noise).draw(seed)
            left.show(x, y)
            drawn.set_data(x, y - UNIT.f(x))
            sigma.set_data([0, 1, np.nan, 0, 1], noise * np.array([1, 1, 0, -1, -1]))
            return f"RMS of this draw's noise {rms(y - UNIT.f(x)):.3f}", ""

        return update

    return Explorer(scene, seed, n=controls.n(10), noise=controls.noise(0.1))


def least_squares(seed: Seed = 0) -> Explorer:
    """The degree, in the Wide setting: the fit, beside its residuals."""

    def scene(stage: Stage) -> Update:
        left = FitPanel(stage, WIDE)
        stage.right.set(xlabel="x", ylabel="residual", xlim=stage.left.get_xlim(), ylim=(-1.8, 1.8))
        stage.right.axhline(0, color=style.ROLES["ols"], lw=1.5)
        residuals = stage.line(stage.right, "y − fit", "o", color=style.DATA, ms=3.5, mew=0)

        def update(seed: Seed, degree: int) -> tuple[str, str]:
            x, y = WIDE.draw(seed)
            fit = ols(x, y, degree)
            left.show(x, y, fit)
            residuals.set_data(x, y - fit(x))
            return verdict(WIDE, fit)

        return update

    return Explorer(scene, seed, degree=controls.degree(1))


def _against_degree(stage: Stage) -> Update:
    left = FitPanel(stage, UNIT)
    right = error_panel(stage, ["training", "test"], xlabel="degree", xlim=(-0.5, 25.5))
    edge = stage.line(stage.right, "last unique fit", color=style.TRUTH, lw=1.2, linestyle=":")

    def update(seed: Seed, degree: int, n: int, lam: float = 0, noise: float = 0.1) -> Any:
        setting = UNIT.but(n=n, noise=noise)
        x, y = setting.draw(seed)
        fit = ridge_fit(x, y, degree, lam)
        # Each degree adds one whitened polynomial to the fit below it, so one solve gives them all.
        phi = pose(x, y, 25 if lam else min(25, n - 1), lam).whitened.at
        at = np.concatenate([x, setting.grid])
        gaps = np.cumsum((phi(x) @ y)[:, None] * phi(at), axis=0) - np.r_[y, setting.f(at[n:])]
        errors = [rms(gaps[:, :n]), setting.test_rms(rms(gaps[:, n:]))]
        left.show(x, y, fit)
        edge.set_data([np.nan if lam else n - 1] * 2, ERROR_RANGE)
        right(np.arange(len(gaps)), errors, degree, [fit.rms, setting.test_rms(setting.error(fit))])
        return verdict(setting, fit)

    return update


def explore(x: ArrayLike | None = None, y: ArrayLike | None = None, *, seed: Seed = 0) -> Explorer:
    """The degree, N and λ on the noisy sine; or the degree and λ on your x and y."""
    if x is not None and y is not None:
        return own_data(x, y)
    if x is not None or y is not None:
        raise ValueError("pass both x and y to explore your own data, or neither for the sine")
    sliders = {"degree": controls.degree(9), "n": controls.n(10), "lam": controls.lam(0)}
    return Explorer(_against_degree, seed, **sliders)


def overfitting(seed: Seed = 0) -> Explorer:
    """The degree, N and σ: the fit, beside both errors at every degree."""
    sliders = {"degree": controls.degree(9), "n": controls.n(10), "noise": controls.noise(0.1)}
    return Explorer(_against_degree, seed, **sliders)


def ridge(seed: Seed = 0) -> Explorer:
    """The degree, N and λ: the fit, beside the errors at every λ."""
    lams, zero = np.array(controls.LAMS[1::2]), 1e-13  # λ = 0 is drawn at the left edge

    def scene(stage: Stage) -> Update:
        left = FitPanel(stage, UNIT)
        names, xlabel = ["training", "test", "leave-one-out"], "λ (zero is at the left edge)"
        right = error_panel(stage, names, xlabel=xlabel, xscale="log", xlim=(zero, 200))

        @lru_cache(maxsize=1)
        def errors(seed: Seed, degree: int, n: int) -> list[Array]:
            path = ridge_path(*UNIT.but(n=n).draw(seed), degree, lams)
            test = UNIT.test_rms([UNIT.error(fit) for fit in path.fits])
            return [path.train_rms, test, path.loo_rms]

        def update(seed: Seed, degree: int, n: int, lam: float) -> tuple[str, str]:
            x, y = UNIT.but(n=n).draw(seed)
            fit = ridge_fit(x, y, degree, lam)
            left.show(x, y, fit)
            now = [fit.rms, UNIT.test_rms(UNIT.error(fit))]
            right(lams, errors(seed, degree, n), lam or zero, now)
            return verdict(UNIT, fit)

        return update

    return Explorer(
        scene, seed, degree=controls.degree(9), n=controls.n(10), lam=controls.lam(1e-5)
    )


METHODS: dict[str, Callable[..., Fit]] = {
    "closed form": ridge_fit,
    "conjugate gradients": conjugate_gradient,
    "gradient descent, 1,000 steps": partial(gradient_descent, steps=1000),
    "gradient descent, 400,000 steps": partial(gradient_descent, steps=400_000),
    "SGD, 30 epochs": partial(sgd, lr=0.1, epochs=30, batch_size=5),
}


def everything(seed: Seed = 0) -> Explorer:
    """The degree, N, λ, σ and the method: the fit, beside the size of its weights."""

    def scene(stage: Stage) -> Update:
        left = FitPanel(stage, UNIT)
        stage.right.set(xlabel="power j", ylabel="|weight of xʲ|", yscale="log")
        stage.right.set(xlim=(-0.5, 25.5), ylim=(1e-4, 1e16))
        stage.right.grid()
        weights = stage.line(stage.right, "this method", "o", color=style.TRUTH, ms=7)
        exact = stage.line(stage.right, "closed form", "_", ms=11, mew=1.5)

        def update(seed: Seed, degree: int, n: int, lam: float, noise: float, method: str) -> Any:
            setting = UNIT.but(n=n, noise=noise)
            x, y = setting.draw(seed)
            best = ridge_fit(x, y, degree, lam)
            fit = best if method == "closed form" else METHODS[method](x, y, degree, lam)
            left.show(x, y, fit)
            for line, shown in ((weights, fit), (exact, best)):
                line.set_data(np.arange(degree + 1), abs(shown.coef).clip(1e-4, 1e16))
            return verdict(setting, fit)

        return update

    sliders = {"degree": controls.degree(9), "n": controls.n(10), "lam": controls.lam(1e-5)}
    method = controls.menu("method", METHODS)
    return Explorer(scene, seed, **sliders, noise=controls.noise(0.1), method=method)
