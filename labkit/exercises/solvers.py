"""Experiments that run on a student's own solvers. Until one is written, they only say so."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from IPython.display import display

from .. import plots
from ..data import Seed
from ..descent import gradient_descent
from ..experiments import Setting
from ..fit import Fit
from ..least_squares import fit_with, ridge
from ..numerics import Array, NotWritten, correct_digits
from ..numerics.foreign import Overflowed
from ..plots.picture import Panel
from ..text import number, plain, say, table
from .guard import SECONDS, TooSlow, guarded

Solver = Callable[..., Any]
NAMES = {"lam": "λ", "lr": "rate"}
RESULTS = ["test RMS", "digits that agree with labkit"]
FEW_STEPS = 10
STEP_SECONDS = 1e-3  # a hundred times what a step of descent takes with NumPy
MESSAGE_WIDTH = 300  # an error's message may quote a whole array
Outcome = Fit | ValueError | TooSlow


def _attempt(solve: Solver, x: Array, y: Array, degree: int, lam: float, **run: Any) -> Outcome:
    """The solver's fit, or what went wrong. `run` is descent's rate and steps."""
    steps = run.get("steps", 0)
    if steps > FEW_STEPS:  # a long run gets its time only once a short one has ended
        short = _attempt(solve, x, y, degree, lam, **run | {"steps": FEW_STEPS})
        if isinstance(short, TooSlow):
            return short
    try:
        with guarded(SECONDS + steps * STEP_SECONDS):
            return fit_with(lambda *system: solve(*system, *run.values()), x, y, degree, lam)
    except (ValueError, TooSlow) as error:
        return error


def _results(
    fit: Outcome, setting: Setting, x: Array, y: Array, degree: int, lam: float, **run: Any
) -> list[Any]:
    """The test RMS, and the digits shared with labkit's descent (with no `run`, its minimiser)."""
    ours = (gradient_descent if run else ridge)(x, y, degree, lam, **run)
    if isinstance(fit, Overflowed) and ours.status == "diverged":
        return ["diverged", "labkit diverges too"]
    if not isinstance(fit, Fit):
        return ["none", plain(str(fit)[:MESSAGE_WIDTH])]
    if fit.status == "diverged":
        return ["diverged", "labkit diverges too" if ours.status == "diverged" else 0]
    at = setting.grid if fit.unique else x
    gap = abs(fit(at) - ours(at)).max() / (abs(ours(at)).max() or 1)
    return [f"{setting.test_rms(setting.error(fit)):#.3g}", correct_digits(gap)]


def _quietly(text: str) -> None:
    say(f"*{text}*", role="hint")  # which the report leaves out


def _drawn(fits: Mapping[str, Outcome]) -> dict[str, Fit]:
    return {k: fit for k, fit in fits.items() if isinstance(fit, Fit) and fit.status != "diverged"}


@np.errstate(all="ignore")
def try_out(solve: Solver, setting: Setting, seed: Seed, n: Sequence[int], **grid: Any) -> None:
    """Run a solver at each N, `degree` and `lam`; and descent at each `lr` and `steps`."""
    labels = {name: NAMES.get(name, name) for name in grid}
    rows = []
    panels: list[Panel] = []
    for size in n:
        x, y = setting.but(n=size).draw(seed)
        fits = {}
        for values in product(*grid.values()):
            case = dict(zip(grid, values))
            label = ", ".join(
                f"{labels[k]} {number(v)}" for k, v in case.items() if len(grid[k]) > 1
            )
            degree, lam = case.pop("degree"), case.pop("lam", 0)
            fit = fits[label] = _attempt(solve, x, y, degree, lam, **case)
            if isinstance(fit, NotWritten):
                return _quietly("This experiment will run once you have written the solver above.")
            if isinstance(fit, TooSlow):
                return say(str(fit))
            rows.append([size, *values, *_results(fit, setting, x, y, degree, lam, **case)])
        panels.append(
            plots.curves(x, y, _drawn(fits), setting, title=f"N = {size}", legend=not panels)
        )
    say(f"**My experiment**, with my own function `{getattr(solve, '__name__', 'solver')}`.")
    table(["N", *labels.values(), *RESULTS], rows, caption="My own solver's results.")
    display(plots.figure(*panels, caption="The curves from my own solver."))


@np.errstate(all="ignore")
def side_by_side(
    solvers: Mapping[str, Solver], setting: Setting, seed: Seed, degree: int, lam: float, **run: Any
) -> None:
    """Give `my_solvers()` one problem. OLS has no penalty, and `run` is for descent."""
    (x, y), fits, rows = setting.draw(seed), {}, []
    for name, solve in solvers.items():
        penalty, own = 0 if name == "OLS" else lam, run if name == "GD" else {}
        fit = fits[name] = _attempt(solve, x, y, degree, penalty, **own)
        if isinstance(fit, NotWritten):
            continue
        steps = (fit.steps if isinstance(fit, Fit) else 0) or own.get("steps", "")
        rows.append([name, penalty, steps, *_results(fit, setting, x, y, degree, penalty, **own)])
    if len(rows) < 4:
        _quietly("Your solvers from notebooks 2, 4, 5 and 6 appear here, once written and saved.")
    if rows:
        say(f"**My experiment**, with my own solvers at N = {setting.n} and degree {degree}.")
        table(["my solver", "λ", "steps", *RESULTS], rows, caption="My own solvers' results.")
        panel = plots.curves(x, y, _drawn(fits), setting)
        display(plots.figure(panel, caption="My own solvers, on the same data."))
