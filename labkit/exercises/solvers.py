"""Experiments that run on a student's own solvers. Until one is written, they only say so."""

from collections.abc import Mapping, Sequence
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np
from IPython.display import display

from .. import plots
from ..data import Seed
from ..descent import gradient_descent
from ..experiments import Setting
from ..fit import Fit
from ..least_squares import fit_with, ridge
from ..numerics import Array, NotWritten, Overflowed, correct_digits
from ..plots.picture import Panel
from ..plots.style import ROLES
from ..text import number, plain, say, table
from .checker import Function
from .guard import SECONDS, TooSlow, guarded

NAMES = {"degree": "degree", "lam": "λ", "lr": "rate", "steps": "steps"}
RESULTS = ["test RMS", "digits that agree with labkit"]
LONGER = 10  # a long run of descent is timed on one that is this many times shorter
PATIENCE = 5 * LONGER  # it may then take this many times as long, since a machine may be busy
MESSAGE_WIDTH = 300  # an error's message may quote a whole array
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
        return fit, ["diverged", "labkit diverges too"]
    if not isinstance(fit, Fit):
        return fit, ["none", plain(str(fit)[:MESSAGE_WIDTH])]
    at = setting.grid if fit.unique else x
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
            label = ", ".join(
                f"{NAMES[k]} {number(v)}" for k, v in case.items() if len(grid[k]) > 1
            )
            fits[label], results = _trial(solve, setting, x, y, **case)
            if not results:
                return _quietly("This experiment will run once you have written the solver above.")
            if isinstance(fits[label], TooSlow):
                return say(str(TooSlow()))
            rows.append([size, *values, *results])
        panels.append(
            plots.curves(x, y, _drawn(fits), setting, title=f"N = {size}", legend=not panels)
        )
    say(f"**My experiment**, with my own function `{getattr(solve, '__name__', 'solver')}`.")
    table(["N", *map(NAMES.get, grid), *RESULTS], rows, caption="My own solver's results.")
    display(plots.figure(*panels, caption="The curves from my own solver."))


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
            rows.append([name, penalty, steps, *results])
    if len(rows) < 4:
        _quietly("Your solvers from notebooks 2, 4, 5 and 6 appear here, once written and saved.")
    if rows:
        say(f"**My experiment**, with my own solvers at N = {setting.n} and degree {degree}.")
        table(["my solver", "λ", "steps", *RESULTS], rows, caption="My own solvers' results.")
        drawn = _drawn(fits)
        panel = plots.curves(x, y, drawn, setting, colours=[ROLES[k.lower()] for k in drawn])
        display(plots.figure(panel, caption="My own solvers, on the same data."))
