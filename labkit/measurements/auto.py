"""`auto_fit`, and what it says of its own answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..fit import Fit
from ..language import _
from ..least_squares import ols
from ..numerics import Data, Function, Solution, checks, coefficients, frozen, pose
from .choosing import SCANT
from .curves import Adjusted
from .noise import check_noise, choose
from .residuals import is_a_shape, suspects

PLAINLY = 0.02  # a curve plainly misses if it leaves this share of y's variance
BENT = 0.45  # a parabola that leaves under this share of a line's RMS may be real


@dataclass(frozen=True, repr=False, eq=False)
class AutoFit(Fit):
    """A Fit that says whether the data left its degree open, and which noise it assumed."""

    undecided: bool = False
    proportional_to: Function | None = None  # if the noise is a fraction of this
    _rival: Fit | None = None  # for proportional noise, if the points cannot tell that from equal

    def interval(self, x: ArrayLike, level: float = 0.95, new: bool = False) -> tuple[Any, Any]:
        """As for any Fit; but if the kind of noise is in doubt, it is the wider of the two."""
        low, high = super().interval(x, level, new)
        if self._rival is None or self._rival.noise is None:
            return low, high
        rival_low, rival_high = self._rival.interval(x, level, new)
        extra = np.maximum((rival_high - rival_low) - (high - low), 0) / 2
        if np.ndim(x) == 0:
            extra = float(extra)
        return low - extra, high + extra

    def __repr__(self) -> str:
        if not self.outliers.size:
            return super().__repr__()
        return _(
            "{fit}; suspect points, at index {indexes}",
            fit=super().__repr__(),
            indexes=self.outliers.tolist(),
        )


def auto_fit(
    x: ArrayLike, y: ArrayLike, *, sigma: ArrayLike | None = None, noise: str | None = None
) -> AutoFit:
    """Fit every point with a polynomial whose complexity is chosen from the data.

    It averages many smooth curves, each weighted by how probable it makes the data. If least
    squares at some degree is about as good, you get the lowest such fit. If not, you get the
    average itself, which has a `band` but no `stderr`. Its `note` says so, and gives any reason to
    doubt the curve. `outliers` lists the points that are far from the curve of the others.

    If you know the noise, state it: as error bars in `sigma`, or as `noise="equal"` or
    `noise="proportional"` (to y). Otherwise the data decide between those two kinds.

    Examples
    --------
    >>> auto_fit(range(8), [k**3 - 2 * k for k in range(8)]).equation()
    'y = -2*x + 1*x**3'
    """
    points = checks.points(x, y, sigma)
    check_noise(noise, points)
    curve = choose(points, noise)
    outliers, others = suspects(points, curve, noise)
    r2 = others.r2()
    misses = r2 is not None and r2 < 1 - PLAINLY and len(points.x) > 2
    undecided = misses and _may_bend(points, curve)
    notes = []
    if undecided:
        notes.append(
            _("there are too few points to tell a bend from noise, and a line misses them")
        )
    elif misses and is_a_shape(points.without(outliers) if outliers else points, others):
        notes.append(
            _("no polynomial follows the shape of these points, so do not rely on this one")
        )
    if curve.smoothing:
        notes.append(_("smoothed, so the coefficients are not the least-squares ones"))
    if curve.sizes:
        notes.append(_("the noise is taken to be in proportion to y; its SD is a fraction of y"))
    if curve.sizes and noise is None:
        notes.append(_('if you know that it is equal, say so with --noise equal, or noise="equal"'))
    if curve.rival:
        notes.append(
            _(
                "these points cannot tell equal noise from noise in proportion to y, so the fit is "
                "for equal noise, and its intervals allow for either; if you know which it is, say "
                'so with --noise equal or --noise proportional, or noise="equal" or "proportional"'
            )
        )
    return AutoFit(
        "auto_fit" if curve.smoothing else "ols",
        _curve=_in_units_of_y(points, curve) if curve.sizes else curve,
        _best=curve,
        note=_("; ").join(notes),
        outliers=frozen(np.array(outliers, int)),
        undecided=undecided,
        proportional_to=curve.sizes,
        _rival=Fit("auto_fit", curve.rival, curve.rival) if curve.rival else None,
    )


def _in_units_of_y(points: Data, curve: Adjusted) -> Solution:
    """The same curve, with residuals that are not divided by error bars which nobody gave."""
    problem = pose(points.x, points.y, curve.problem.degree)
    residuals = points.y - curve(points.x)
    return Solution(problem, curve.basis, curve.c, residuals @ residuals, coefficients(curve))


def _may_bend(points: Data, line: Adjusted) -> bool:
    """Whether a line was chosen only for want of points."""
    if line.problem.degree != 1 or line.stated() or len(points.x) >= SCANT:
        return False
    return ols(points.x, points.y, 2).rms < BENT * ols(points.x, points.y, 1).rms
