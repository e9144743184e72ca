"""Experiments that run on a student's own solvers. Until one is written, they only say so."""

from collections.abc import Mapping, Sequence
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
from ..numerics import Array, NotWritten, Overflowed, correct_digits
from ..plots.picture import Panel
from ..plots.style import ROLES
from ..text import number, plain, say, table
from .checker import Function
from .guard import SECONDS, TooSlow, guarded

NAMES = {"degree": _("degree"), "lam": "λ", "lr": _("rate"), "steps": _("steps")}
LABELS = {"OLS": _("OLS"), "ridge": _("ridge"), "GD": _("GD"), "CG": _("CG")}
RESULTS = [_("test RMS"), _("digits that agree with labkit")]
LONGER = 10  # a long run of descent is timed on one that is this many times shorter
PATIENCE = 5 * LONGER  # it may then take this many times as long, since a machine may be busy
MESSAGE_WIDTH = 300  # an error's message may quote a whole array
ARRIVED = 1e-3  # the weights' distance from the closed form's, relative to their size
MOST_STEPS = 2**16  # of descent, which a person can wait for
DRAWS = 25  # for a median
Outcome = Fit | ValueError | TooSlow


def _attempt(solve: Function, x: Array, y: Array, degree: int, lam: float, **run: Any) -> Outcome:
    """The solver's fit, or what went wrong. `run` is descent's rate and steps."""
    start = perf_counter()
    if steps := run.get("steps", 0) // LONGER:
        short = _attempt(solve, x, y, degree, lam, **run | {"steps": steps})
        if isinstance(short, TooSlow):
            return short
    try:
        with guarded(SECONDS + PATIENCE * (perf_counter() - start)):
            fit = fit_with(lambda *system: solve(*system, *run.values()), x, y, degree, lam)
    except (ValueError, TooSlow) as error:
        return error
    return Overflowed(fit.note) if fit.status == "diverged" else fit


def _trial(
    solve: Function, setting: Setting, x: Array, y: Array, degree: int, lam: float = 0, **run: Any
) -> tuple[Outcome, list[Any]]:
    """A fit, its test RMS, and the digits shared with labkit's; no results until it is written."""
    fit = _attempt(solve, x, y, degree, lam, **run)
    if isinstance(fit, NotWritten):
        return fit, []
    ours = (gradient_descent if run else ridge)(x, y, degree, lam, **run)
    if isinstance(fit, Overflowed) and ours.status == "diverged":
        return fit, [_("diverged"), _("labkit diverges too")]
    if not isinstance(fit, Fit):
        return fit, [_("none"), plain(str(fit)[:MESSAGE_WIDTH])]
    at = setting.grid
    gap = abs(fit(at) - ours(at)).max() / (abs(ours(at)).max() or 1)
    return fit, [f"{setting.test_rms(setting.error(fit)):#.3g}", correct_digits(gap)]


def _quietly(text: str) -> None:
    say(f"*{text}*", role="hint")  # which the report leaves out


def _drawn(fits: Mapping[str, Outcome]) -> dict[str, Fit]:
    return {k: fit for k, fit in fits.items() if isinstance(fit, Fit)}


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
                f"{NAMES[k]} {number(v)}" for k, v in case.items() if len(grid[k]) > 1
            )
            fits[label], results = _trial(solve, setting, x, y, **case)
            if not results:
                return _quietly(
                    _("This experiment will run once you have written the solver above.")
                )
            if isinstance(fits[label], TooSlow):
                return say(str(TooSlow()))
            rows.append([size, *values, *results])
        panels.append(
            plots.curves(x, y, _drawn(fits), setting, title=f"N = {size}", legend=not panels)
        )
    name = getattr(solve, "__name__", "solver")
    header = ["N", *map(NAMES.get, grid), *RESULTS]
    caption = _("My function {name}, with noise σ = {noise:g}.", name=name, noise=setting.noise)
    table(header, rows, caption=caption)
    display(plots.figure(*panels, caption=_("The curves from my function {name}.", name=name)))


@np.errstate(all="ignore")
def side_by_side(
    solvers: Mapping[str, Function],
    setting: Setting,
    seed: Seed,
    degree: int,
    lam: float,
    **run: Any,
) -> None:
    """Give `my_solvers()` one problem. OLS has no penalty, and `run` is for descent."""
    x, y = setting.draw(seed)
    fits = {}
    rows = []
    for name, solve in solvers.items():
        penalty = 0 if name == "OLS" else lam
        own = run if name == "GD" else {}
        fits[name], results = _trial(solve, setting, x, y, degree, penalty, **own)
        if results:
            steps = getattr(fits[name], "steps", 0) or own.get("steps", "")
            rows.append([LABELS[name], penalty, steps, *results])
    if len(rows) < 4:
        _quietly(
            _("Your solvers from notebooks 2, 4, 5 and 6 appear here, once written and saved.")
        )
    if rows:
        caption = _("My solvers at degree {degree}, on {setting}.", degree=degree, setting=setting)
        table([_("my solver"), "λ", _("steps"), *RESULTS], rows, caption=caption)
        drawn = _drawn(fits)
        labelled = {LABELS[name]: fit for name, fit in drawn.items()}
        panel = plots.curves(x, y, labelled, setting, colours=[ROLES[k.lower()] for k in drawn])
        display(plots.figure(panel, caption=_("My solvers, on the same data.")))


@np.errstate(all="ignore")
def overfit(solvers: Mapping[str, Function], setting: Setting, seed: Seed, top: int) -> None:
    """Show overfitting with the least-squares one of `my_solvers()`, at each degree up to `top`."""
    if "OLS" not in solvers:
        return _quietly(_("This experiment will run once you have written and saved exercise 2.1."))
    draws = [setting.draw(seed), *setting.draws(DRAWS - 1, seed)]
    fits = []
    for degree, (x, y) in product(range(top + 1), draws):
        fit = _attempt(solvers["OLS"], x, y, degree, 0)
        if not isinstance(fit, Fit):
            return say(
                _(
                    "At degree {degree}: {error}",
                    degree=degree,
                    error=plain(str(fit)[:MESSAGE_WIDTH]),
                )
            )
        fits.append(fit)
    training = np.reshape([fit.rms for fit in fits], (-1, DRAWS))
    test = setting.test_rms(np.reshape([setting.error(fit) for fit in fits], (-1, DRAWS)))
    errors = {_("training"): training, _("test"): test}
    rows = [[name, *map("{:.3f}".format, np.median(rms, axis=1))] for name, rms in errors.items()]
    caption = _("My solver's median RMS, over {count} draws.", count=DRAWS)
    table([_("degree"), *range(top + 1)], rows, caption=caption)

    typical = np.median(test, axis=1)
    shown = {_degree_label(m): fits[m * DRAWS] for m in sorted({1, int(typical.argmin()), top})}
    against = plots.lines(
        range(top + 1),
        errors,
        _("degree"),
        "RMS",
        yscale="linear",
        colours=[plots.TRAINING, plots.TEST],
        levels={_("noise floor σ"): setting.noise},
        ylim=(0, 1.2 * typical.max()),
    )
    caption = _(
        "My least-squares solver on {setting}: one draw's curves, and the errors of all.",
        setting=setting,
    )
    display(plots.figure(plots.curves(*draws[0], shown, setting), against, caption=caption))


def _degree_label(degree: int) -> str:
    return _("degree {degree}", degree=degree)


def _has_arrived(weights: Array, best: Fit) -> Any:
    return np.linalg.norm(weights - best.coef, axis=-1) < ARRIVED * np.linalg.norm(best.coef)


def _descent_count(solve: Function, x: Array, y: Array, best: Fit) -> str:
    """Descent only returns its last weights, so double the steps until they arrive."""
    rate = max_stable_lr(x, best.degree, best.lam) / 2
    steps = 1
    while steps <= MOST_STEPS:
        fit = _attempt(solve, x, y, best.degree, best.lam, lr=rate, steps=steps)
        if not isinstance(fit, Fit):
            return _("failed")
        if _has_arrived(fit.coef, best):
            return number(steps)
        steps *= 2
    return _("over {most:,}", most=MOST_STEPS)


def _cg_count(solve: Function, x: Array, y: Array, best: Fit) -> str:
    fit = _attempt(solve, x, y, best.degree, best.lam)
    if not isinstance(fit, Fit) or not _has_arrived(fit.coef, best):
        return _("failed")
    if not fit.history:
        return _("not counted")
    return number(fit.history.step[_has_arrived(fit.history.w, best).argmax()])


@np.errstate(all="ignore")
def count_steps(
    solvers: Mapping[str, Function],
    setting: Setting,
    seed: Seed,
    n: Sequence[int],
    degree: Sequence[int],
    lam: float,
) -> None:
    """Tabulate the steps that the descent and the CG of `my_solvers()` need, by N and degree."""
    counters = {"GD": _descent_count, "CG": _cg_count}
    if not counters.keys() & solvers.keys():
        return _quietly(_("This experiment will run once you have written and saved 5.2 or 6.2."))
    rows = []
    for (name, counter), size in product(counters.items(), n):
        x, y = setting.but(n=size).draw(seed)
        counts = [_("not done")] * len(degree)
        if name in solvers:
            counts = [counter(solvers[name], x, y, ridge(x, y, m, lam)) for m in degree]
        rows.append([LABELS[name], size, *counts])
    caption = _(
        "Steps until my weights are within {gap:.1%} of the closed form's, at λ = {lam}. "
        "GD runs at half its stable limit, in counts that are powers of 2.",
        gap=ARRIVED,
        lam=number(lam),
    )
    table([_("my solver"), "N", *map(_degree_label, degree)], rows, caption=caption)
