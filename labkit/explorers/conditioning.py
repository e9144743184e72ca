"""The explorer in which the basis changes, and the curve does not."""

import math
from functools import lru_cache
from typing import Any

import ipywidgets

from ..data import Seed
from ..experiments import UNIT, Setting
from ..language import _
from ..least_squares import ols
from ..plots.style import CG, DATA, GD, OLS, RIDGE, TEST
from ..text import number
from .bases import BASES, MOST_CG_STEPS, MOST_KAPPA, Conditioning, design, measure
from .controls import SHARE_OF_ROW, Number
from .live import Explorer
from .panels import GAP, dot, fit_panel, grid, verdict
from .scene import Axis, Draw, Frame, Line, Plot

POINTS = 15
DEGREES = range(POINTS)  # all that have one best fit
SOLVER_COLOURS = {"inv": TEST, "solve": RIDGE, "lstsq": OLS}
DEGREE = Axis(_("degree"), DEGREES[0], DEGREES[-1])
COUNT = Axis(_("κ, and steps"), 0.1, 1e25, log=True)
DIGITS = Axis(_("correct digits"), -0.5, 16.5)


@lru_cache(maxsize=len(BASES))
def _by_degree(draw: Draw, basis: str) -> list[Conditioning]:
    return [measure(*draw.points, degree, basis) for degree in DEGREES]


def _drawn(steps: float) -> float:
    """A count on a log axis. Zero has no place there, and nor has a count that was given up."""
    return float(steps) if 0 < steps < math.inf else math.nan


def _against_degree(up: Axis, lines: list[Line], degree: int) -> Plot:
    """The lines, with a dot on each at the current degree."""
    values: list[Any] = [line.y for line in lines]
    dots = [dot(degree, y[degree], line.colour) for line, y in zip(lines, values)]
    return Plot(DEGREE, up, lines + dots)


def _status(found: Conditioning) -> str:
    if math.isfinite(found.kappa):
        kappa = f"κ = {number(found.kappa, 2)}"
        descent = number(float(found.descent_steps), 2)
    else:
        kappa = f"κ > {number(MOST_KAPPA)}"
        descent = _("not counted")
    cg = number(found.cg_steps) if math.isfinite(found.cg_steps) else f"> {MOST_CG_STEPS}"
    steps = _("steps: GD {descent}, CG {cg}", descent=descent, cg=cg)
    digits = _(", ").join(f"{name} {kept:.1f}" for name, kept in found.digits.items())
    parts = [kappa, steps, _("digits: {digits}", digits=digits)]
    return GAP.join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)


def _scene(draw: Draw, basis: str, degree: int) -> Frame:
    x, y = draw.points
    results = _by_degree(draw, basis)
    found = results[degree]
    best = ols(x, y, degree)

    across = grid(*draw.base.domain)
    X = design(across, degree, basis, (x.min(), x.max()))
    curves = [
        Line(across, X @ found.weights[name], SOLVER_COLOURS[name], name)
        for name in ("solve", "lstsq")
    ]
    counts = [
        Line(DEGREES, [_drawn(each.descent_steps) for each in results], GD, _("GD")),
        Line(DEGREES, [_drawn(each.cg_steps) for each in results], CG, _("CG")),
        Line(DEGREES, [each.kappa for each in results], DATA, "κ", width=1, dashed=True),
    ]
    digits = [
        Line(DEGREES, [each.digits[name] for each in results], colour, name)
        for name, colour in SOLVER_COLOURS.items()
    ]
    left = fit_panel(draw, *curves)
    truth, *_curves, points = left.lines  # a third of the page has no room to name these
    panels = [
        left._replace(lines=[truth._replace(label=""), *curves, points._replace(label="")]),
        _against_degree(COUNT, counts, degree),
        _against_degree(DIGITS, digits, degree),
    ]
    errors, alarm = verdict(draw, best)
    return Frame(panels, errors + GAP + _status(found), alarm)


def conditioning(seed: Seed = 0, setting: Setting = UNIT, **start: Any) -> Explorer:
    """The basis and the degree: the fit to 15 points, beside its κ, steps and correct digits."""
    menu = ipywidgets.Dropdown(
        options=[(label, basis) for basis, label in BASES.items()],
        description=_("basis"),
        style={"description_width": "55px"},
        layout=SHARE_OF_ROW,
    )
    degree = Number("degree", 9, most=DEGREES[-1])
    return Explorer(_scene, seed, setting.but(n=POINTS), start, basis=menu, degree=degree)
