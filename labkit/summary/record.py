"""A fit's summary, and its three forms: text, JSON and Markdown."""

import json
import math
from dataclasses import asdict, dataclass
from typing import Any

from ..text import number, plain, printable

# Notes on the table of coefficients, which the Markdown does not have.
NO_ERRORS = "standard errors hold only for plain least squares with points to spare"
FEW_DIGITS = "to draw the curve, use the equation; six digits of each weight are too few"
SYMBOLS = {"R^2": "R²", "chi^2/dof": "χ²/dof"}
NOISES = {
    "equal": "equal noise",
    "proportional": "noise in proportion to y",
    "stated": "the error bars",
}


@dataclass(frozen=True)
class Prediction:
    """The curve at x, with 95% intervals for the curve and for a new measurement."""

    x: float
    y: float
    curve_interval: tuple[float, float] | None
    new_interval: tuple[float, float] | None
    extrapolated: bool

    def __str__(self) -> str:
        text = f"at x = {self.x:.12g}: y = {self.y:.12g}"
        if self.curve_interval and self.new_interval:
            curve = self.curve_interval[1] - self.y
            new = self.new_interval[1] - self.y
            y = round(self.y, 2 - math.floor(math.log10(curve))) if curve > 0 else self.y
            text = (
                f"at x = {self.x:.12g}: y = {y:.15g} +/- {curve:.3g} "
                f"(95%; for a new measurement, +/- {new:.3g})"
            )
        return text + ("; extrapolation, so it may be far worse" if self.extrapolated else "")


@dataclass(frozen=True)
class Summary:
    """None stands for a number that does not exist; `notes` then says why."""

    x: str
    y: str
    x_origin: str | None  # if x is dates or times, it counts from this one
    points: int
    dropped: int
    outlier_lines: list[int]
    without_outliers: str | None  # the equation
    method: str
    degree: int
    lam: float
    weighted: bool
    noise: str  # a key of NOISES
    plain_degree: int | None  # of least squares that predicts nearly as well as a smoothed fit
    equation: str
    latex: str
    series: dict[str, Any]
    coef: list[float] | None
    stderr: list[float] | None
    r2: float | None
    chi2_per_dof: float | None
    residual_sd: float | None
    train_rms: float
    loo_rms: float | None
    x_range: tuple[float, float]
    predictions: list[Prediction]
    notes: list[str]

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2, allow_nan=False)

    def _how(self) -> str:
        how = f"{self.method} for {NOISES[self.noise]}, degree {self.degree}"
        return how + (f", lam {self.lam:g}" if self.lam else "")

    def _figures(self) -> dict[str, float | None]:
        figures = {
            "R^2": self.r2,
            "residual SD": self.residual_sd,
            "training RMS": self.train_rms,
            "leave-one-out RMS": self.loo_rms,
        }
        return figures | {"chi^2/dof": self.chi2_per_dof} if self.weighted else figures

    def __str__(self) -> str:
        lines = [f"{self.y} (y) against {self.x} (x), {self.points:,} points: {self._how()}", ""]
        lines += [self.equation, ""]
        if self.coef:
            lines.append("term     coefficient" + ("  standard error" if self.stderr else ""))
            for k, value in enumerate(self.coef):
                error = f"{self.stderr[k]:>16.3g}" if self.stderr else ""
                lines.append(f"{('1', 'x', f'x^{k}')[min(k, 2)]:<6}{value:>14.6g}{error}")
            lines.append("")
        for name, figure in self._figures().items():
            form = ".6g" if name == "R^2" else ".4g"
            lines.append(f"{name:<19}{'none' if figure is None else format(figure, form)}")
        lines.append("trust it only for  {:.12g} <= x <= {:.12g}".format(*self.x_range))
        lines += [*map(str, self.predictions), *(f"note: {note}" for note in self.notes)]
        if self.without_outliers:
            drop = " ".join(map(str, self.outlier_lines))
            lines += ["", f"without the suspect points (--drop {drop}):", self.without_outliers]
        return "\n".join(map(printable, lines))

    def markdown(self) -> str:
        """For a notebook and the report, with the equation typeset."""
        low, high = self.x_range
        figures = self._figures().items()
        known = (f"{SYMBOLS.get(k, k)} {number(v, 4)}" for k, v in figures if v is not None)
        said = [note for note in self.notes if note not in (NO_ERRORS, FEW_DIGITS)]
        notes = "".join(f"\n- {plain(note[0].upper() + note[1:])}." for note in said)
        if self.without_outliers:
            notes += f"\n- Without the suspect points, the fit is `{self.without_outliers}`."
        return (
            f"We fitted {plain(self.y)} ($y$) against {plain(self.x)} ($x$), on {self.points:,} "
            f"points ({self._how()}):\n\n{self.latex}\n\nIt has {', '.join(known)}. It should be "
            f"trusted only for $x$ from {low:.10g} to {high:.10g}.\n{notes}"
        )
