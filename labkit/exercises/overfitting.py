"""Overfitting, shown with a student's least-squares solver: against the degree, and against N."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from IPython.display import display

from .. import plots
from ..data import Seed
from ..experiments import Setting
from ..fit import Fit
from ..language import _, joined
from ..numerics import Array, NotWritten
from ..plots.picture import Panel
from ..text import number, say, table
from .checker import Function
from .running import MEASURES, Solvers, attempt, brief, experiment, fetch, rms_cell

DRAWS = 25  # for a median
MEDIANS = _("Each value is the median over {count} draws of the noise.", count=DRAWS)
BANDS = _(
    "Right: the median errors over {count} draws, in bands that hold the middle 80%.", count=DRAWS
)


class Repeats(NamedTuple):
    """One setting's results on each draw. The first draw is the seed's own."""

    points: tuple[Array, Array]
    first: Fit
    training: list[float]
    test: list[float]
    norms: list[Any]


def _repeat(solve: Function, seed: Seed, runs: Sequence[tuple[Setting, int]]) -> list[Repeats]:
    """The results at each setting and degree; or none, once a failure has been reported."""
    results = []
    for setting, degree in runs:
        draws = [setting.draw(seed), *setting.draws(DRAWS - 1, seed)]
        try:
            fits = [attempt(solve, x, y, degree, 0) for x, y in draws]
        except NotWritten:
            raise
        except ValueError as error:
            words = _("At degree {degree}, with N = {n}: {error}")
            say(words.format(degree=degree, n=setting.n, error=brief(error)))
            return []
        training = [fit.rms for fit in fits]
        test = [setting.score(fit) for fit in fits]
        norms = [np.linalg.norm(fit.coef) for fit in fits]
        results.append(Repeats(draws[0], fits[0], training, test, norms))
    return results


def _tabulate(name: str, values: Sequence[int], results: list[Repeats], ran: str) -> None:
    training = [rms_cell(np.median(each.training)) for each in results]
    test = [rms_cell(np.median(each.test)) for each in results]
    norms = [number(np.median(each.norms), 2) for each in results]
    rows = [[measure, *row] for measure, row in zip(MEASURES, (training, test, norms))]
    table([name, *values], rows, caption=joined(ran, MEDIANS))


def _errors(
    name: str, values: Sequence[int], results: list[Repeats], noise: float, **look: Any
) -> Panel:
    series: Mapping[str, Any] = {
        _("training"): [each.training for each in results],
        _("test"): [each.test for each in results],
    }
    return plots.lines(
        values,
        series,
        name,
        "RMS",
        yscale="linear",
        colours=[plots.TRAINING, plots.TEST],
        levels={_("noise floor σ"): noise},
        ylim=(0, 1.3 * np.median([*series.values()], axis=2).max()),
        **look,
    )


@experiment()
def overfit(solvers: Solvers, setting: Setting, seed: Seed, top: int) -> None:
    """Show overfitting with the least-squares one of `my_solvers()`, at each degree up to `top`."""
    solve = fetch(solvers, "OLS").get("OLS")
    degrees = range(top + 1)
    results = _repeat(solve, seed, [(setting, degree) for degree in degrees]) if solve else []
    if not results:
        return
    ran = _("My least-squares solver at each degree, on {setting}.", setting=setting)
    _tabulate(_("degree"), degrees, results, ran)

    best = int(np.argmin([np.median(each.test) for each in results]))
    shown = {_("degree {0}").format(m): results[m].first for m in sorted({min(1, top), best, top})}
    panels = [
        plots.curves(*results[0].points, shown, setting),
        _errors(_("degree"), degrees, results, setting.noise),
    ]
    left = _("Left: my least-squares fits to one draw.")
    display(plots.figure(*panels, caption=joined(left, BANDS)))


@experiment()
def more_data(
    solvers: Solvers, setting: Setting, seed: Seed, degree: int, n: Sequence[int]
) -> None:
    """Fit one degree to each number of points, with the least-squares one of `my_solvers()`."""
    solve = fetch(solvers, "OLS").get("OLS")
    n = sorted(n)
    results = _repeat(solve, seed, [(setting.but(n=size), degree) for size in n]) if solve else []
    if not results:
        return
    data = setting.but(n="N")  # only to be put into words
    ran = _("My least-squares solver at degree {degree}, on {data}.", degree=degree, data=data)
    _tabulate("N", n, results, ran)

    shown = {f"N = {n[0]}": results[0].first, f"N = {n[-1]}": results[-1].first}
    panels = [
        plots.curves(*results[0].points, shown, setting),
        _errors("N", n, results, setting.noise, xscale="log"),
    ]
    left = _(
        "Left: my fits of degree {degree} to the fewest points, which are drawn, and to the most.",
        degree=degree,
    )
    display(plots.figure(*panels, caption=joined(left, BANDS)))
