"""Experiments that run one solver of a student's at several settings."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from IPython.display import display

from .. import plots
from ..data import Seed
from ..descent import max_stable_lr
from ..experiments import Setting
from ..fit import Fit
from ..language import _, joined
from ..least_squares import ridge
from ..numerics import EXPLODED, Array, NotWritten, Overflowed
from ..plots import style
from ..plots.picture import Panel
from ..text import number, table
from .checker import Function
from .fitting import design_matrix
from .guard import TooSlow
from .running import (
    ABOVE_LIMIT,
    BLANK,
    DESCENT_DIGITS,
    DIGITS,
    RESULTS,
    TEST_RMS,
    Trial,
    attempt,
    brief,
    experiment,
    gap,
    trial,
)

Case = dict[str, Any]  # a value for each of the degree, λ, the rate and the steps

NAMES = {"degree": _("degree"), "lam": "λ", "lr": "η", "steps": _("steps")}
PHRASES = {"degree": _("degree {0}"), "lam": "λ = {0}", "lr": "η = {0}", "steps": _("{0} steps")}
HEADROOM = 10  # a loss is drawn up to this many times the largest after one step
LOWEST = 1e-8  # and down to this fraction of it, since the least loss may be zero
MOST_KAPPA = 1e14  # beyond this, rounding spoils the first two digits of κ
GAP = _("The gap is the weights' distance from the closed form's, relative to their size.")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _words(case: Case, names: Sequence[str]) -> str:
    """These of a case's settings, as in "degree 3, no penalty"."""
    phrases = []
    for name in names:
        if name == "lam" and case[name] == 0:
            phrases.append(_("no penalty"))
        else:
            phrases.append(PHRASES[name].format(number(case[name])))
    return _(", ").join(phrases)


def _run(solve: Function, setting: Setting, x: Array, y: Array, case: Case) -> Trial:
    """A trial, unless the whole experiment would be in vain."""
    result = trial(solve, setting, x, y, **case)
    if isinstance(result.outcome, NotWritten | TooSlow):
        raise result.outcome
    return result


def _listed(values: Sequence[int]) -> str:
    """As in "10, 20 and 60"."""
    *others, last = map(number, values)
    return _(" and ").join([_(", ").join(others), last]) if others else last


def _limits(x: Array, degree: int, lam: float) -> str:
    """The two numbers that explain what descent does at each rate."""
    X = design_matrix(x, degree)
    kappa = np.linalg.cond(X.T @ X + lam * np.eye(degree + 1))
    shown = number(kappa, 2) if kappa < MOST_KAPPA else f"> {number(MOST_KAPPA)}"
    return _(
        "The stability limit is η = {limit}, and the condition number is {kappa}.",
        limit=number(max_stable_lr(x, degree, lam), 4),
        kappa=shown,
    )


def _gap_cell(outcome: Any, x: Array, y: Array) -> str:
    if not isinstance(outcome, Fit):
        return BLANK
    return number(gap(outcome.coef, ridge(x, y, outcome.degree, outcome.lam).coef), 2)


def _name(solve: Function) -> str:
    return getattr(solve, "__name__", "solver")


def _what_ran(solve: Function, setting: Setting, n: Sequence[int], fixed: str) -> str:
    name = _name(solve)
    data = setting.but(n=_listed(n))  # only to be put into words
    if fixed:
        return _("My function {name} on {data}, with {fixed}.", name=name, data=data, fixed=fixed)
    return _("My function {name} on {data}.", name=name, data=data)


def _losses(
    solve: Function, x: Array, y: Array, steps: int, lr: float, degree: int, lam: float = 0
) -> tuple[list[int], list[float]]:
    """Descent returns only its last weights, so run it for `steps`, for half as many, and so on."""
    counts = sorted(steps >> halvings for halvings in range(int(steps).bit_length()))
    losses = []
    for count in counts:
        try:
            losses.append(attempt(solve, x, y, degree, lam, lr=lr, steps=count).loss)
        except Overflowed:
            losses.append(EXPLODED * (y @ y) / 2)  # at least this, which is far above the panel
            break
        except ValueError:  # the table says why
            break
    return counts[: len(losses)], losses


def _loss_panel(
    solve: Function, x: Array, y: Array, runs: Mapping[str, Case], colours: style.Colours
) -> Panel:
    series = {label: _losses(solve, x, y, **case) for label, case in runs.items()}
    minima = {ridge(x, y, case["degree"], case.get("lam", 0)).loss for case in runs.values()}
    firsts = [losses[0] for _counts, losses in series.values() if losses]
    top = HEADROOM * max([y @ y / 2, *firsts])
    return plots.lines(
        None,
        series,
        _("step"),
        _("loss L"),
        levels={_("least loss"): min(minima)} if len(minima) == 1 else None,
        colours=colours,
        xscale="log",
        ylim=(max(min(minima) / 2, LOWEST * top), top),
        title=f"N = {len(x)}",
    )


@experiment()
def try_out(solve: Function, setting: Setting, seed: Seed, n: Sequence[int], **grid: Any) -> None:
    """Run a solver at each N, `degree` and `lam`; and descent at each `lr` and `steps`."""
    cases = [dict(zip(grid, values)) for values in product(*grid.values())]
    varied = [name for name in grid if len(grid[name]) > 1] or ["degree"]
    fixed = [name for name in grid if name not in varied]
    palette = [pen["color"] for pen in style.pens([None] * len(cases))]
    is_descent = "lr" in grid
    rows = []
    panels: list[Panel] = []
    any_diverged = False
    for size in n:
        x, y = setting.but(n=size).draw(seed)
        fits = {}
        longest = {}  # a shorter run's loss curve is the start of the longest's
        colours = {}
        for case, colour in zip(cases, palette):
            result = _run(solve, setting, x, y, case)
            rows.append([size, *(case[name] for name in varied), *result.cells])
            if is_descent:
                rows[-1].insert(-1, _gap_cell(result.outcome, x, y))
            label = _words(case, varied)
            if result.diverged:
                any_diverged = True
                label = _("{settings} (diverges)", settings=label)
            colours[label] = colour
            if isinstance(result.outcome, Fit):
                fits[label] = result.outcome
            if is_descent and case["steps"] == max(grid["steps"]):
                longest[label] = case
        pens = [colours[label] for label in fits]
        title = f"N = {size}"
        panels.append(
            plots.curves(x, y, fits, setting, title=title, legend=not panels, colours=pens)
        )
        if is_descent:
            panels.append(_loss_panel(solve, x, y, longest, [colours[it] for it in longest]))

    ran = _what_ran(solve, setting, n, _words(cases[0], fixed))
    header = ["N", *(NAMES[name] for name in varied), *RESULTS]
    notes = [DIGITS] if "lam" in grid else [TEST_RMS, DIGITS]  # a report's first table defines it
    if is_descent:
        header.insert(-1, _("gap"))
        notes = [GAP, DESCENT_DIGITS]
        problems = list(product(n, grid["degree"], grid.get("lam", [0])))
        if len(problems) == 1:
            notes.insert(0, _limits(x, *problems[0][1:]))
    if any_diverged:
        notes.append(ABOVE_LIMIT)
    table(header, rows, caption=joined(ran, *notes))
    if is_descent:
        shown = _("Left: the fits of my function {name}. Right: its loss at each number of steps.")
    else:
        shown = _("The fits of my function {name}. The dots are the training points.")
    columns = 2 if is_descent or len(panels) > 3 else None
    display(plots.figure(*panels, caption=shown.format(name=_name(solve)), columns=columns))


@experiment()
def show_weights(solve: Function, setting: Setting, seed: Seed, degree: Sequence[int]) -> None:
    """Tabulate a solver's weights with no penalty, in a column for each degree."""
    x, y = setting.draw(seed)
    terms = max(degree) + 1
    columns = []
    for m in degree:
        fit = _run(solve, setting, x, y, {"degree": m}).outcome
        cells = [*fit.coef] if isinstance(fit, Fit) else [brief(fit)]
        columns.append(cells + [BLANK] * (terms - len(cells)))
    names = [f"w{power}".translate(SUBSCRIPTS) for power in range(terms)]
    caption = joined(
        _what_ran(solve, setting, [setting.n], ""),
        _("Each column holds the weights of one fit, from the constant term to the highest power."),
    )
    header = [_("weight"), *map(PHRASES["degree"].format, degree)]
    table(header, list(zip(names, *columns)), caption=caption)
