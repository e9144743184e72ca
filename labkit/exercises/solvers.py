"""Experiments that run on a student's own solvers. Until one is written, they only say so."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np
from IPython.display import display

from .. import plots
from ..data import Seed
from ..descent import gradient_descent, max_stable_lr
from ..experiments import Setting
from ..fit import Fit
from ..language import _
from ..least_squares import fit_with, ridge
from ..numerics import Array, NotWritten, Overflowed
from ..plots.picture import Panel
from ..text import number, plain, say, table
from .checker import Function
from .guard import SECONDS, TooSlow, guarded
from .mine import NoSolver, NotYet

NAMES = {"degree": _("degree"), "lam": "λ", "lr": _("rate"), "steps": _("steps")}
LEGENDS = {"degree": _("degree {0}"), "lam": "λ {0}", "lr": _("rate {0}"), "steps": _("steps {0}")}
LABELS = {"OLS": _("OLS"), "ridge": _("ridge"), "GD": _("GD"), "CG": _("CG")}
COLOURS = {"OLS": plots.OLS, "ridge": plots.RIDGE, "GD": plots.GD, "CG": plots.CG}
RESULTS = [_("test RMS"), _("digits that agree with labkit")]
LONGER = 10  # a long run of descent is timed on one that is this many times shorter
PATIENCE = 5 * LONGER  # it may then take this many times as long, since a machine may be busy
MESSAGE_WIDTH = 300  # an error's message may quote a whole array
ARRIVED = 1e-3  # the weights' distance from the closed form's, relative to their size
DOUBLINGS = [2**k for k in range(17)]  # counts of steps that a person can wait for
DRAWS = 25  # for a median
FAILURES = ValueError, TooSlow
Solvers = Mapping[str, Function]


def _attempt(solve: Function, x: Array, y: Array, degree: int, lam: float, **run: Any) -> Fit:
    """The solver's fit; or else a ValueError, or TooSlow. `run` is descent's rate and steps."""
    start = perf_counter()
    if steps := run.get("steps", 0) // LONGER:
        with suppress(ValueError):
            _attempt(solve, x, y, degree, lam, **run | {"steps": steps})
    with guarded(SECONDS + PATIENCE * (perf_counter() - start)):
        fit = fit_with(lambda *system: solve(*system, *run.values()), x, y, degree, lam)
    if fit.status == "diverged":
        raise Overflowed(fit.note)
    return fit


def _trial(
    solve: Function, setting: Setting, x: Array, y: Array, degree: int, lam: float = 0, **run: Any
) -> tuple[Any, list]:
    """A fit, with its test RMS and the digits shared with labkit's; or an error, with its words."""
    ours = (gradient_descent if run else ridge)(x, y, degree, lam, **run)
    try:
        fit = _attempt(solve, x, y, degree, lam, **run)
    except FAILURES as error:
        if isinstance(error, Overflowed) and ours.status == "diverged":
            return error, [_("diverged"), _("labkit diverges too")]
        return error, [_("none"), _brief(error)]
    return fit, [f"{setting.score(fit):#.3g}", setting.shared_digits(fit, ours)]


def _brief(error: object) -> str:
    return plain(str(error)[:MESSAGE_WIDTH])


def _quietly(text: str) -> None:
    say(f"*{text}*", role="hint")  # which the report leaves out


def _fetch(solvers: Solvers, *names: str) -> dict[str, Function]:
    """Those of the named solvers that can be had. For each of the others, say why not."""
    found = {}
    for name in names:
        try:
            found[name] = solvers[name]
        except NotYet as error:
            _quietly(plain(str(error)))
        except NoSolver as error:
            say(plain(str(error)), problem=str(error))  # which the build repeats
        except KeyError:  # a plain dictionary has only those that were put in it
            continue
    return found


@np.errstate(all="ignore")
def try_out(solve: Function, setting: Setting, seed: Seed, n: Sequence[int], **grid: Any) -> None:
    """Run a solver at each N, `degree` and `lam`; and descent at each `lr` and `steps`."""
    rows = []
    panels: list[Panel] = []
    for size in n:
        x, y = setting.but(n=size).draw(seed)
        fits = {}
        for values in product(*grid.values()):
            case = dict(zip(grid, values))
            label = _(", ").join(
                LEGENDS[k].format(number(v)) for k, v in case.items() if len(grid[k]) > 1
            )
            fit, results = _trial(solve, setting, x, y, **case)
            if isinstance(fit, NotWritten):
                return _quietly(
                    _("This experiment will run once you have written the solver above.")
                )
            if isinstance(fit, TooSlow):
                return say(str(fit))
            if isinstance(fit, Fit):
                fits[label] = fit
            rows.append([size, *values, *results])
        panels.append(plots.curves(x, y, fits, setting, title=f"N = {size}", legend=not panels))
    name = getattr(solve, "__name__", "solver")
    header = ["N", *map(NAMES.get, grid), *RESULTS]
    caption = _("My function {name}, with noise σ = {noise:g}.", name=name, noise=setting.noise)
    table(header, rows, caption=caption)
    display(plots.figure(*panels, caption=_("The curves from my function {name}.", name=name)))


@np.errstate(all="ignore")
def side_by_side(
    solvers: Solvers,
    setting: Setting,
    seed: Seed,
    degree: int,
    lam: float,
    **run: Any,
) -> None:
    """Give `my_solvers()` one problem. OLS has no penalty, and `run` is for descent."""
    x, y = setting.draw(seed)
    fits = {}
    colours = []
    rows = []
    for name, solve in _fetch(solvers, *LABELS).items():
        penalty = 0 if name == "OLS" else lam
        own = run if name == "GD" else {}
        fit, results = _trial(solve, setting, x, y, degree, penalty, **own)
        if isinstance(fit, NotWritten):
            _quietly(_("Your {name} solver still returns `...`.", name=LABELS[name]))
            continue
        steps = getattr(fit, "steps", 0) or own.get("steps", "")
        rows.append([LABELS[name], penalty, steps, *results])
        if isinstance(fit, Fit):
            fits[LABELS[name]] = fit
            colours.append(COLOURS[name])
    if rows:
        caption = _("My solvers at degree {degree}, on {setting}.", degree=degree, setting=setting)
        table([_("my solver"), "λ", _("steps"), *RESULTS], rows, caption=caption)
        panel = plots.curves(x, y, fits, setting, colours=colours)
        display(plots.figure(panel, caption=_("My solvers, on the same data.")))


def overfit(solvers: Solvers, setting: Setting, seed: Seed, top: int) -> None:
    """Show overfitting with the least-squares one of `my_solvers()`, at each degree up to `top`."""
    solvers = _fetch(solvers, "OLS")
    if not solvers:
        return
    draws = [setting.draw(seed), *setting.draws(DRAWS - 1, seed)]
    fits = []
    degrees = range(top + 1)
    for degree in degrees:
        try:
            fits.append([_attempt(solvers["OLS"], x, y, degree, 0) for x, y in draws])
        except FAILURES as error:
            return say(_("At degree {degree}: {error}", degree=degree, error=_brief(error)))
    errors = {
        _("training"): [[fit.rms for fit in row] for row in fits],
        _("test"): [[setting.score(fit) for fit in row] for row in fits],
    }
    training, test = np.median([*errors.values()], axis=2)
    rows = [[name, *map("{:.3f}".format, rms)] for name, rms in zip(errors, (training, test))]
    caption = _("My solver's median RMS, over {count} draws.", count=DRAWS)
    table([_("degree"), *degrees], rows, caption=caption)

    shown = {_("degree {0}").format(m): fits[m][0] for m in sorted({1, test.argmin(), top})}
    against = plots.lines(
        degrees,
        errors,
        _("degree"),
        "RMS",
        yscale="linear",
        colours=[plots.TRAINING, plots.TEST],
        levels={_("noise floor σ"): setting.noise},
        ylim=(0, 1.2 * test.max()),
    )
    caption = _(
        "My least-squares solver on {setting}: one draw's curves, and the errors of all.",
        setting=setting,
    )
    display(plots.figure(plots.curves(*draws[0], shown, setting), against, caption=caption))


def _count(name: str, solve: Function, x: Array, y: Array, degree: int, lam: float) -> str:
    """The steps that "GD" or "CG" needs to reach the closed form."""
    best = ridge(x, y, degree, lam).coef

    def has_arrived(weights: Array) -> Any:
        return np.linalg.norm(weights - best, axis=-1) < ARRIVED * np.linalg.norm(best)

    with suppress(*FAILURES):
        if name == "GD":  # it only returns its last weights, so double the steps until they arrive
            rate = max_stable_lr(x, degree, lam) / 2
            for steps in DOUBLINGS:
                if has_arrived(_attempt(solve, x, y, degree, lam, lr=rate, steps=steps).coef):
                    return number(steps)
            return _("over {most:,}", most=steps)
        fit = _attempt(solve, x, y, degree, lam)
        if has_arrived(fit.coef):
            if not fit.history:
                return _("not counted")
            return number(fit.history.step[has_arrived(fit.history.w).argmax()])
    return _("failed")


def count_steps(
    solvers: Solvers,
    setting: Setting,
    seed: Seed,
    n: Sequence[int],
    degree: Sequence[int],
    lam: float,
) -> None:
    """Tabulate the steps that the descent and the CG of `my_solvers()` need, by N and degree."""
    solvers = _fetch(solvers, "GD", "CG")
    if not solvers:
        return
    rows = []
    for name, size in product(("GD", "CG"), n):
        x, y = setting.but(n=size).draw(seed)
        solve = solvers.get(name)
        counts = [_count(name, solve, x, y, m, lam) if solve else _("not done") for m in degree]
        rows.append([LABELS[name], size, *counts])
    caption = _(
        "Steps until my weights are within {gap:.1%} of the closed form's, at λ = {lam}. "
        "GD runs at half its stable limit, in counts that are powers of 2.",
        gap=ARRIVED,
        lam=number(lam),
    )
    table([_("my solver"), "N", *map(_("degree {0}").format, degree)], rows, caption=caption)
