"""A study in model selection, on a curve that is hidden until the student has chosen."""

from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler

from .. import plots
from ..data import Seed, seeds
from ..experiments import Setting
from ..language import _, joined
from ..least_squares import ridge
from ..numerics import Array, NotWritten
from ..plots.picture import Panel
from ..plots.style import ALARM, DASHES
from ..selection import ridge_path
from ..text import number, say, table
from .checker import Function
from .running import MEASURES, attempt, brief, experiment, measures, quietly, rms_cell

POINTS = 20
NOISE = 0.15
CYCLES = 0.5, 1.6  # of the hidden wave across [0, 1]; the more, the higher the degree that it needs
STREAM = 4  # of random numbers, beside those of make_data and Trials
DEGREES = range(13)
LAMS = [0, *(10.0**power for power in range(-12, 1))]


def hidden_setting(seed: Seed) -> Setting:
    """A wave on a slope, whose frequency, phase and slope depend on the seed."""
    rng = np.random.default_rng([STREAM, *seeds(seed)])
    cycles = rng.uniform(*CYCLES)
    phase = rng.uniform(0, 2 * np.pi)
    slope = rng.uniform(-1, 1)

    def curve(x: Array) -> Array:
        return np.sin(2 * np.pi * cycles * x + phase) + slope * x

    return Setting(curve, (0, 1), "even", POINTS, NOISE)


def study_data(seed: Seed) -> tuple[Array, Array]:
    """20 noisy points of [0, 1], from a smooth curve that differs from seed to seed."""
    return hidden_setting(seed).draw((*seeds(seed), 0, STREAM))


def _objection(degree: Any, lam: Any) -> str:
    """What is wrong with the student's pair, if anything."""
    if not isinstance(degree, Real) or degree not in range(POINTS):
        return _(
            "The degree should be one whole number from 0 to {most}, not {given}.",
            most=POINTS - 1,
            given=brief(repr(degree)),
        )
    if not isinstance(lam, Real) or not 0 <= float(lam) < np.inf:
        return _(
            "λ should be one number, zero or more, such as `1e-4`, not {given}. "
            "Give λ itself, not its exponent.",
            given=brief(repr(lam)),
        )
    return ""


def _against_degree(scores: dict[tuple[int, float], float], degree: int, mine: float) -> Panel:
    series = {
        _("the best λ at each degree"): [min(scores[m, lam] for lam in LAMS) for m in DEGREES],
        _("no penalty"): [scores[m, 0] for m in DEGREES],
    }

    def draw(ax: Axes) -> None:
        ax.set_prop_cycle(cycler(linestyle=DASHES))  # the two lines coincide at low degrees
        ax.plot(degree, mine, "*", color=ALARM, ms=13, zorder=3, label=_("my choice"))
        plots.lines(
            DEGREES,
            series,
            _("degree"),
            _("test RMS"),
            levels={_("noise floor σ"): NOISE},
            colours=[plots.RIDGE, plots.OLS],
            yscale="linear",
            ylim=(0, 1.4 * max(mine, scores[0, 0])),
        )(ax)

    return draw


@experiment()
def reveal(solve: Function, seed: Seed, degree: Any, lam: Any) -> None:
    """Show the curve behind `study_data(seed)`, and your pair's test RMS beside the best pair's."""
    if degree is ... or lam is ...:
        return quietly(_("The true curve will appear here once you have chosen the degree and λ."))
    if objection := _objection(degree, lam):
        return say(objection, problem=objection)
    degree = int(degree)
    lam = float(lam)
    setting = hidden_setting(seed)
    x, y = study_data(seed)
    try:
        mine = attempt(solve, x, y, degree, lam)
    except NotWritten:
        raise
    except ValueError as error:
        return say(_("At degree {degree}: {error}", degree=degree, error=brief(error)))
    scores = {pair: setting.score(ridge(x, y, *pair)) for pair in product(DEGREES, LAMS)}
    best = ridge(x, y, *min(scores, key=scores.__getitem__))

    fits = {_("my choice"): mine, _("best possible"): best}
    rows = []
    for name, fit in fits.items():
        [validation] = ridge_path(x, y, fit.degree, [fit.lam]).loo_rms
        rows.append([name, fit.degree, fit.lam, rms_cell(validation), *measures(setting, fit)])
    ran = _(
        "My choice of the degree and λ for {n} points of a hidden curve (σ = {noise:g}), "
        "beside the pair with the least test RMS.",
        n=POINTS,
        noise=NOISE,
    )
    grid = _(
        "labkit finds that pair with the true curve, among degrees 0 to {top}, "
        "with λ = 0 or a power of ten from {low} to {high}.",
        top=DEGREES[-1],
        low=number(LAMS[1]),
        high=number(LAMS[-1]),
    )
    header = [_("pair"), _("degree"), "λ", _("leave-one-out RMS"), *MEASURES]
    table(header, rows, caption=joined(ran, grid))
    panels = [
        plots.curves(x, y, fits, setting, colours=[ALARM, plots.RIDGE]),
        _against_degree(scores, degree, setting.score(mine)),
    ]
    shown = _(
        "Left: my choice and the best possible, on the hidden curve. "
        "Right: the test RMS at each degree, as labkit computes it."
    )
    display(plots.figure(*panels, caption=shown))
