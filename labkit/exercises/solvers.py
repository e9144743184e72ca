"""Experiments that run on a student's own solvers. Until one is written, they only say so."""

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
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
from ..plots.picture import Panel
from ..text import number, printable, say, table

Solver = Callable[..., Any]
NAMES = {"lam": "λ", "lr": "rate"}
RESULTS = ["test RMS", "digits that agree with labkit"]


def _attempt(solve: Solver, x: Array, y: Array, degree: int, lam: float, **run: Any) -> Fit | str:
    """The solver's fit, or what went wrong. `run` is descent's rate and steps."""
    try:
        with redirect_stdout(io.StringIO()):
            return fit_with(lambda *system: solve(*system, *run.values()), x, y, degree, lam)
    except NotWritten:
        raise
    except ValueError as error:
        return "`" + printable(str(error)).replace("`", "").replace("|", "/")[:150] + "`"


def _results(
    fit: Fit | str, setting: Setting, x: Array, y: Array, degree: int, lam: float, **run: Any
) -> list[Any]:
    """The test RMS, and the digits shared with labkit's descent (with no `run`, its minimiser)."""
    ours = (gradient_descent if run else ridge)(x, y, degree, lam, **run)
    if isinstance(fit, str) or fit.status == "diverged":
        if ours.status == "diverged":
            return ["diverged", "labkit diverges too"]
        return ["none", fit] if isinstance(fit, str) else ["diverged", 0]
    at = setting.grid if fit.unique else x
    gap = abs(fit(at) - ours(at)).max() / (abs(ours(at)).max() or 1)
    return [f"{setting.test_rms(setting.error(fit)):#.3g}", correct_digits(gap)]


def _quietly(text: str) -> None:
    say(f"*{text}*", role="hint")  # which the report leaves out


def _drawn(fits: Mapping[str, Fit | str]) -> dict[str, Fit]:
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
            try:
                fit = fits[label] = _attempt(solve, x, y, degree, lam, **case)
            except NotWritten:
                return _quietly("This experiment will run once you have written the solver above.")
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
        try:
            fit = fits[name] = _attempt(solve, x, y, degree, penalty, **own)
        except NotWritten:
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
