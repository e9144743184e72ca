"""Experiments that compare a student's solvers with each other."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from IPython.display import display

from .. import plots
from ..data import Seed
from ..descent import max_stable_lr
from ..experiments import Setting
from ..fit import Fit
from ..language import _, joined
from ..least_squares import ridge
from ..numerics import Array, NotWritten
from ..plots.picture import Panel
from ..text import number, say, table
from .checker import Function
from .fitting import design_matrix
from .guard import TooSlow
from .running import (
    ABOVE_LIMIT,
    BLANK,
    DESCENT_DIGITS,
    DIGITS,
    FAILURES,
    MEASURES,
    RESULTS,
    Solvers,
    attempt,
    brief,
    experiment,
    fetch,
    gap,
    measures,
    quietly,
    trial,
)

LABELS = {"OLS": _("OLS"), "ridge": _("ridge"), "GD": _("GD"), "CG": _("CG")}
COLOURS = {"OLS": plots.OLS, "ridge": plots.RIDGE, "GD": plots.GD, "CG": plots.CG}
CONVERGED = 1e-3  # the weights' distance from the closed form's, relative to their size
DOUBLINGS = [2**k for k in range(17)]  # counts of steps that a person can wait for
LOWEST = 1e-12  # an excess loss is drawn down to this fraction of the largest
YIELD = _("To count and draw the steps of your CG, `yield` the weights after each one.")
COUNTED = _(
    "Steps are counted until the weights are within {gap:.1%} of the closed form's; "
    "descent's count is rounded up to a power of 2.",
    gap=CONVERGED,
)


class Path(NamedTuple):
    """A solver's last fit, the steps at which its weights are known, and those weights."""

    fit: Fit
    steps: Array
    weights: Array
    every_step: bool = True


def _descent_path(solve: Function, x: Array, y: Array, best: Fit, lr: float) -> Path:
    """Descent returns only its last weights, so double the steps until it converges."""
    weights = []
    for steps in DOUBLINGS:
        fit = attempt(solve, x, y, best.degree, best.lam, lr=lr, steps=steps)
        weights.append(fit.coef)
        if gap(fit.coef, best.coef) < CONVERGED:
            break
    return Path(fit, np.array(DOUBLINGS[: len(weights)]), np.array(weights), every_step=False)


def _cg_path(solve: Function, x: Array, y: Array, best: Fit) -> Path:
    """It has no steps unless the solver yields them."""
    fit = attempt(solve, x, y, best.degree, best.lam)
    if not fit.history:
        return Path(fit, np.empty(0, int), np.empty((0, best.degree + 1)))
    steps, weights = fit.history.step, fit.history.w
    if not weights[0].any():  # it yields its start too, which is no step
        return Path(fit, steps[1:] - 1, weights[1:])
    return Path(fit, steps, weights)


def _count(path: Path, best: Fit) -> str:
    """The steps that the solver needed to converge."""
    converged = gap(path.weights, best.coef) < CONVERGED
    if converged.any():
        count = number(path.steps[converged.argmax()])
        return count if path.every_step else f"≤ {count}"
    if len(path.steps):
        return _("over {most:,}", most=path.steps[-1])
    if gap(path.fit.coef, best.coef) < CONVERGED:
        return _("not counted")
    return _("does not converge")


def _failed(name: str, error: BaseException) -> None:
    if isinstance(error, NotWritten):
        quietly(_("Your {name} solver still returns `...`.", name=LABELS[name]))
    else:
        say(_("The {name} solver failed: {error}", name=LABELS[name], error=brief(error)))


@experiment()
def race(
    solve: Function, solvers: Solvers, setting: Setting, seed: Seed, degree: int, lam: float
) -> None:
    """Your CG, `solve`, beside the descent of `my_solvers()` at its best fixed rate."""
    x, y = setting.draw(seed)
    best = ridge(x, y, degree, lam)
    X = design_matrix(x, degree)
    A = X.T @ X + lam * np.eye(degree + 1)
    eigenvalues = np.linalg.eigvalsh(A / len(x))
    rate = 2 / (eigenvalues[0] + eigenvalues[-1])
    try:
        paths = {"CG": _cg_path(solve, x, y, best)}
    except NotWritten:
        raise
    except ValueError as error:
        return _failed("CG", error)
    if descend := fetch(solvers, "GD").get("GD"):
        try:
            paths["GD"] = _descent_path(descend, x, y, best, rate)
        except FAILURES as error:
            _failed("GD", error)

    ran = _(
        "My iterative solvers on {setting}, at degree {degree} and λ = {lam}.",
        setting=setting,
        degree=degree,
        lam=number(lam),
    )
    if "GD" in paths:
        best_rate = _(
            "Descent uses the best fixed rate, η = {rate}.",
            rate=number(rate, 5),  # fewer digits might round it above the stability limit
        )
        ran = joined(ran, best_rate)
    rows = [
        [LABELS[name], _count(it, best), number(it.fit.loss, 4), *measures(setting, it.fit)]
        for name, it in paths.items()
    ]
    rows.append([_("labkit's closed form"), BLANK, number(best.loss, 4), *measures(setting, best)])
    bound = _("Without rounding, CG would need at most {most} steps.", most=degree + 1)
    caption = joined(ran, COUNTED, bound)
    table([_("solver"), _("steps"), _("loss L"), *MEASURES], rows, caption=caption)

    if not len(paths["CG"].steps):
        quietly(YIELD)
    drawn = {name: path for name, path in paths.items() if len(path.steps)}
    if drawn:
        shown = _("The convergence of my iterative solvers: the loss above its minimum, by step.")
        display(plots.figure(_excess_losses(drawn, A, best), caption=shown))


def _excess_losses(paths: dict[str, Path], A: Array, best: Fit) -> Panel:
    series = {}
    for name, path in paths.items():
        errors = path.weights - best.coef
        excess = np.vecdot(errors @ A, errors) / 2  # L(w) − L(w*), with no digits lost
        series[LABELS[name]] = path.steps, np.maximum(excess, np.finfo(float).tiny)
    top = 10 * max(excess.max() for _steps, excess in series.values())
    return plots.lines(
        None,
        series,
        _("step"),
        _("loss above its minimum"),
        colours=[COLOURS[name] for name in paths],
        xscale="log",
        ylim=(LOWEST * top, top),
    )


def _budget(steps: int, fit: Fit, best: Fit) -> str:
    """Descent runs for as many steps as it is told to, which may be too few or too many."""
    if gap(fit.coef, best.coef) < CONVERGED:
        return _("{steps:,} (preset; converged)", steps=steps)
    return _("{steps:,} (preset; not converged)", steps=steps)


@experiment()
def side_by_side(
    solvers: Solvers, setting: Setting, seed: Seed, degree: int, lam: float, **run: Any
) -> None:
    """Give `my_solvers()` one problem. OLS has no penalty, and `run` is for descent."""
    x, y = setting.draw(seed)
    ran = [_("My solvers at degree {degree}, on {setting}.", degree=degree, setting=setting)]
    notes = [DIGITS]
    fits = {}
    colours = []
    rows = []
    for name, solve in fetch(solvers, *LABELS).items():
        penalty = 0 if name == "OLS" else lam
        own = run if name == "GD" else {}
        result = trial(solve, setting, x, y, degree, penalty, **own)
        if isinstance(result.outcome, NotWritten):
            _failed(name, result.outcome)
            continue
        if own:
            ran.append(_("Descent uses η = {rate}.", rate=number(own["lr"])))
            notes.append(DESCENT_DIGITS)
        if penalty != lam:
            ran.append(_("Least squares has no penalty, so it minimises a different loss."))
        if result.diverged:
            notes.append(ABOVE_LIMIT)
        steps = getattr(result.outcome, "steps", 0) or own.get("steps", BLANK)
        if own and isinstance(result.outcome, Fit):
            steps = _budget(own["steps"], result.outcome, ridge(x, y, degree, lam))
        rows.append([LABELS[name], penalty, steps, *result.cells])
        if isinstance(result.outcome, Fit):
            fits[LABELS[name]] = result.outcome
            colours.append(COLOURS[name])
    if rows:
        table([_("my solver"), "λ", _("steps"), *RESULTS], rows, caption=joined(*ran, *notes))
    if fits:
        panel = plots.curves(x, y, fits, setting, colours=colours)
        shown = _(
            "The fits of my solvers at degree {degree}. Dashes tell apart those that coincide.",
            degree=degree,
        )
        display(plots.figure(panel, caption=shown))


def _steps_needed(name: str, solve: Function, x: Array, y: Array, degree: int, lam: float) -> str:
    best = ridge(x, y, degree, lam)
    if name == "CG":
        return _count(_cg_path(solve, x, y, best), best)
    rate = max_stable_lr(x, degree, lam) / 2
    return _count(_descent_path(solve, x, y, best, rate), best)


@experiment()
def count_steps(
    solvers: Solvers,
    setting: Setting,
    seed: Seed,
    n: Sequence[int],
    degree: Sequence[int],
    lam: float,
) -> None:
    """Tabulate the steps that the descent and the CG of `my_solvers()` need, by N and degree."""
    solvers = fetch(solvers, "GD", "CG")
    failures: dict[str, BaseException] = {}  # each solver's first
    rows = []
    for name, size in product(solvers, n):
        x, y = setting.but(n=size).draw(seed)
        counts = []
        for m in degree:
            if isinstance(failures.get(name), TooSlow):  # it would cost a time limit each time
                counts.append(BLANK)
                continue
            try:
                counts.append(_steps_needed(name, solvers[name], x, y, m, lam))
            except FAILURES as error:
                failures.setdefault(name, error)
                counts.append(_("failed"))
        if not isinstance(failures.get(name), NotWritten):
            rows.append([LABELS[name], size, *counts])
    if rows:
        data = setting.but(n="N")  # only to be put into words
        ran = _(
            "The steps that my solvers need on {data}, at λ = {lam}. "
            "Descent's learning rate is half its stability limit.",
            data=data,
            lam=number(lam),
        )
        header = [_("my solver"), "N", *map(_("degree {0}").format, degree)]
        table(header, rows, caption=joined(ran, COUNTED))
    for name, failure in failures.items():
        _failed(name, failure)
    if any(_("not counted") in row for row in rows):
        quietly(YIELD)
