"""The moving panels that several explorers use."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..experiments import Setting
from ..fit import Fit
from ..numerics import Array
from ..plots import style
from ..plots.curves import frame
from .live import Stage

ERROR_RANGE = 0.004, 20


class FitPanel:
    """The left panel: the true curve, the points and the fit."""

    def __init__(self, stage: Stage, setting: Setting, label: str = "") -> None:
        frame(stage.left, setting)
        self.grid = np.linspace(*setting.domain, 400)
        self.curve = stage.line(stage.left, label)
        self.points = stage.line(stage.left, "data", "o", color=style.DATA, mew=0)

    def show(self, x: Array, y: Array, fit: Fit | None = None) -> None:
        self.points.set(data=(x, y), ms=6 if len(x) <= 40 else 3.5)
        if fit:
            self.curve.set(data=(self.grid, fit(self.grid).clip(-50, 50)))
            self.curve.set(color=style.ROLES[fit.method])


def error_panel(stage: Stage, names: list[str], **axes: Any) -> Callable[..., None]:
    """The right panel: errors against a setting, with a dot on each at the current one."""
    limits = axes.setdefault("ylim", ERROR_RANGE)
    stage.right.set(yscale="log", ylabel="RMS error", **axes)
    stage.right.grid()
    curves = [stage.line(stage.right, name) for name in names]
    dots = [
        stage.line(stage.right, "", "o", color=line.get_color(), ms=9, mec="white", clip_on=False)
        for line in curves
    ]

    def show(across: Array, errors: list[Array], here: float, now: list[float]) -> None:
        for line, values in zip(curves, errors):
            line.set_data(across, np.clip(values, limits[0] / 10, limits[1] * 10))
        for dot, value in zip(dots, now):  # a dot that is off the scale waits at its edge
            dot.set_data([here], [np.clip(value, *limits)])

    return show


def rms_text(value: float) -> str:
    return f"{value:.3f}" if value < 1000 else f"{value:.1e}"


def verdict(setting: Setting, fit: Fit) -> tuple[str, str]:
    """The current errors, and what if anything is wrong with the fit."""
    if fit.status == "diverged":
        return f"Diverged at step {fit.steps:,}", fit.note
    test = setting.test_rms(setting.error(fit))
    numbers = f"training RMS {rms_text(fit.rms)}     test RMS {rms_text(test)}"
    if fit.history is not None:
        numbers += f"     {fit.status} after {fit.steps:,} step{'s' * (fit.steps != 1)}"
    return numbers, "" if fit.unique else "More terms than points: many curves fit exactly"
