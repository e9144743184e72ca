"""What to report about a fit to a user's own columns, as text or as JSON."""

import json
import math
from dataclasses import asdict, dataclass

import numpy as np

from .experiments import rms
from .files import Columns
from .fit import Fit
from .numerics import Array
from .selection import ridge_path
from .text import printable

LEAST_SHARE = 1e-9  # if the other points have less say at a point, it cannot be left out
UNCERTAIN = 3  # a band of this many σ earns a caution


@dataclass(frozen=True)
class Summary:
    """None stands for a number that does not exist; `notes` then says why."""

    x: str
    y: str
    x_origin: str | None  # if x is dates, it counts days from this one
    points: int
    dropped: int
    method: str
    degree: int
    lam: float
    equation: str
    coef: list[float] | None
    stderr: list[float] | None
    train_rms: float
    loo_rms: float | None
    x_range: tuple[float, float]
    notes: list[str]

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2, allow_nan=False)

    def __str__(self) -> str:
        how = f"{self.method}, degree {self.degree}" + (f", lam {self.lam:g}" if self.lam else "")
        lines = [f"{self.y} (y) against {self.x} (x), {self.points:,} points: {how}", ""]
        lines += [self.equation, ""]
        if self.coef:
            lines.append("term     coefficient" + ("  standard error" if self.stderr else ""))
            for k, value in enumerate(self.coef):
                error = f"{self.stderr[k]:>16.3g}" if self.stderr else ""
                lines.append(f"{('1', 'x', f'x^{k}')[min(k, 2)]:<6}{value:>14.6g}{error}")
            lines.append("")
        low, high = self.x_range
        lines += [
            f"training RMS       {self.train_rms:.4g}",
            f"leave-one-out RMS  {'none' if self.loo_rms is None else format(self.loo_rms, '.4g')}",
            f"trust it only for  {low:.12g} <= x <= {high:.12g}",
            *(f"note: {note}" for note in self.notes),
        ]
        return "\n".join(map(printable, lines))


def loo_rms(fit: Fit, x: Array, y: Array) -> float:
    """The leave-one-out RMS of a fit to x and y, with its complexity held fixed."""
    if fit.method == "auto_fit":  # it has no λ to refit with
        # band² is a point's own share in its fitted value. Leaving it out scales its residual up.
        share = 1 - fit.band(x, noise=1) ** 2
        return float(rms((fit(x) - y) / share)) if share.min() > LEAST_SHARE else math.inf
    held = fit.penalize_intercept
    return float(ridge_path(x, y, fit.degree, [fit.lam], penalize_intercept=held).loo_rms[0])


def summarise(data: Columns, fit: Fit) -> Summary:
    """Describe a fit to `data` that came from `auto_fit`, `ols` or `ridge`."""
    notes = [*data.notes]
    loo = loo_rms(fit, data.x, data.y)
    if not fit.unique:
        notes.append("there are more terms than distinct x, so many other curves fit as well")
    elif not math.isfinite(loo):
        notes.append("there are too few points to leave one out")
    if fit.note and fit.unique:
        notes.append(fit.note)
    coef = stderr = None
    try:  # on extreme x, the coefficients may be beyond float64's range
        coef, stderr = fit.coef.tolist(), None if fit.stderr is None else fit.stderr.tolist()
    except ValueError as error:
        notes.append(str(error))
    if coef and not stderr:
        notes.append("standard errors hold only for plain least squares with points to spare")
    if coef and fit.formula.faithful and not fit.formula.plain:
        notes.append("to draw the curve, use the equation; the table has too few digits for that")
    if fit.unique:
        grid = np.linspace(*fit.domain, 200)
        if len(weak := grid[fit.band(grid, noise=1) > UNCERTAIN]):
            notes.append(
                f"in places from x = {weak[0]:.6g} to {weak[-1]:.6g} the points are too sparse: "
                f"the curve is over {UNCERTAIN} times as uncertain there as one measurement"
            )
    return Summary(
        data.x_name,
        data.y_name,
        data.origin,
        len(data.x),
        data.dropped,
        {"ols": "least squares", "auto_fit": "smoothed"}.get(fit.method, fit.method),
        fit.degree,
        fit.lam,
        fit.equation(),
        coef,
        stderr,
        fit.rms,
        loo if math.isfinite(loo) else None,
        fit.domain,
        notes,
    )
