"""A fit's summary, and its three forms: text, JSON and Markdown."""

import json
import math
from dataclasses import asdict, dataclass
from typing import Any
from unicodedata import east_asian_width

from ..language import _
from ..text import claim, number, plain, printable

# Notes on the table of coefficients, which the Markdown does not have.
NO_ERRORS = _("standard errors hold only for plain least squares with points to spare")
FEW_DIGITS = _("to draw the curve, use the equation; six digits of each weight are too few")
METHODS = {"least squares": _("least squares"), "smoothed": _("smoothed"), "ridge": _("ridge")}
NAME_WIDTH = 19  # in a terminal's columns
NOISES = {"equal": _("equal noise"), "stated": _("the error bars")}


@dataclass(frozen=True)
class Prediction:
    """The curve at x, with 95% intervals for the curve and for a new measurement."""

    x: float
    y: float
    curve_interval: tuple[float, float] | None
    new_interval: tuple[float, float] | None
    extrapolated: bool

    def __str__(self) -> str:
        text = _("at x = {x:.12g}: y = {y:.12g}", x=self.x, y=self.y)
        if self.curve_interval and self.new_interval:
            curve = self.curve_interval[1] - self.y
            new = self.new_interval[1] - self.y
            y = self.y
            if curve > 0:  # end y where the third digit of its interval ends
                y = round(y, 2 - math.floor(math.log10(curve)))
            text = _(
                "at x = {x:.12g}: y = {y:.15g} +/- {curve:.3g} (95%; for a new measurement, +/- "
                "{new:.3g})",
                x=self.x,
                y=y,
                curve=curve,
                new=new,
            )
        if self.extrapolated:
            return _("{text}; extrapolation, so it may be far worse", text=text)
        return text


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
    method: str  # a key of METHODS
    degree: int
    lam: float
    weighted: bool
    noise: str  # "equal", "proportional" or "stated"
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
        if self.noise == "proportional":  # a note says so
            return _(
                "{method} with weights, degree {degree}",
                method=METHODS[self.method],
                degree=self.degree,
            )
        how = _(
            "{method} for {noise}, degree {degree}",
            method=METHODS[self.method],
            noise=NOISES[self.noise],
            degree=self.degree,
        )
        return _("{how}, lam {lam:g}", how=how, lam=self.lam) if self.lam else how

    def _figures(self, r2: str, chi2: str) -> dict[str, Any]:
        """Each figure by its name. A terminal may need other names for `r2` and `chi2`."""
        sd: float | str | None = self.residual_sd
        if self.noise == "proportional" and self.residual_sd:
            sd = _("{percent:.3g}% of y", percent=100 * self.residual_sd)
        figures = {
            r2: self.r2,
            _("residual SD"): sd,
            _("training RMS"): self.train_rms,
            _("leave-one-out RMS"): self.loo_rms,
        }
        if self.weighted:
            figures[chi2] = self.chi2_per_dof
        return figures

    def __str__(self) -> str:
        title = _(
            "{y} (y) against {x} (x), {points:,} points: {how}",
            y=self.y,
            x=self.x,
            points=self.points,
            how=self._how(),
        )
        lines = [title, "", self.equation, ""]
        if self.coef:
            lines.append(
                _("term     coefficient  standard error")
                if self.stderr
                else _("term     coefficient")
            )
            for k, value in enumerate(self.coef):
                term = {0: "1", 1: "x"}.get(k, f"x^{k}")
                error = f"{self.stderr[k]:>16.3g}" if self.stderr else ""
                lines.append(f"{term:<6}{value:>14.6g}{error}")
            lines.append("")
        for name, figure in self._figures("R^2", "chi^2/dof").items():
            wide = sum(east_asian_width(letter) == "W" for letter in name)  # two columns each
            form = ".6g" if name == "R^2" else ".4g"
            text = format(figure, form) if isinstance(figure, float) else figure
            lines.append(name.ljust(NAME_WIDTH - wide) + (text or _("none")))
        low, high = self.x_range
        lines.append(_("trust it only for  {low:.12g} <= x <= {high:.12g}", low=low, high=high))
        lines += map(str, self.predictions)
        lines += [_("note: {note}", note=note) for note in self.notes]
        if self.without_outliers:
            drop = " ".join(map(str, self.outlier_lines))
            lines += [
                "",
                _("without the suspect points (--drop {drop}):", drop=drop),
                self.without_outliers,
            ]
        return "\n".join(map(printable, lines))

    def markdown(self) -> str:
        """For a notebook and the report, with the equation typeset."""
        low, high = self.x_range
        figures = self._figures("R²", "χ²/dof").items()
        known = _(", ").join(f"{name} {number(v, 4)}" for name, v in figures if v is not None)
        opening = _(
            "We fitted {y} ($y$) against {x} ($x$), on {points:,} points ({how}):",
            y=plain(self.y),
            x=plain(self.x),
            points=self.points,
            how=self._how(),
        )
        errors = _(
            "It has {known}. It should be trusted only for $x$ from {low:.10g} to {high:.10g}.",
            known=known,
            low=low,
            high=high,
        )
        notes = [claim(True, plain(n)) for n in self.notes if n not in (NO_ERRORS, FEW_DIGITS)]
        if self.without_outliers:
            notes.append(
                _(
                    "Without the suspect points, the fit is `{equation}`.",
                    equation=self.without_outliers,
                )
            )
        bullets = "".join(f"\n- {note}" for note in notes)
        return f"{opening}\n\n{self.latex}\n\n{errors}\n{bullets}"
