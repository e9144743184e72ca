"""What to report about a fit to a user's own columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..experiments import rms
from ..files import Columns
from ..fit import Fit
from ..language import _
from ..measurements import Rescaled, auto_fit
from ..numerics import Array, Function, checks
from ..selection import degree_sweep, ridge_path
from .record import FEW_DIGITS, NO_ERRORS, Prediction, Summary

METHODS = {"ols": "least squares", "auto_fit": "smoothed", "scaled_ridge": "ridge"}
LEAST_SHARE = 1e-9  # if the other points have less say at a point, it cannot be left out
UNCERTAIN = 3  # a band of this many σ earns a caution
LOW_DEGREE = 5  # a plain fit up to this degree is worth naming
NEARLY = 1.2  # if it predicts within this factor
ROUNDED = 1e3  # a noise so many times the training RMS did not come from the residuals
ALIKE = 0.3  # a correlation that matters
BY_CHANCE = 3  # and one that is real, in standard errors
PERFECT = 1e-20  # 1 − R² below this is rounding


def fit_columns(
    data: Columns, degree: int | None = None, lam: float = 0, noise: str | None = None
) -> Fit:
    """Fit every row: at this degree, with λ on x rescaled; or else by `auto_fit`."""
    if noise == "proportional" and degree is not None:
        raise ValueError(
            _(
                "proportional noise is fitted only with a degree chosen from the data; leave out "
                "the degree and any lam, or state the noise as a column of error bars"
            )
        )
    automatic = auto_fit(data.x, data.y, sigma=data.sigma, noise=noise)
    if degree is None:
        return automatic
    fit = Rescaled(data.x, data.y, degree, data.sigma).ridge(degree, lam)
    return replace(fit, outliers=automatic.outliers)


def _sizes(fit: Fit) -> Function | None:
    """What the noise is a fraction of, if it is proportional."""
    return getattr(fit, "proportional_to", None)


def _bars(fit: Fit, x: Array, sigma: Array | None) -> Array | float:
    """What each residual was divided by."""
    sizes = _sizes(fit)
    if sizes:
        return sizes(x)
    return 1 if sigma is None else sigma


def loo_rms(fit: Fit, x: Array, y: Array, sigma: Array | None = None) -> float:
    """The leave-one-out RMS of a fit to x and y, with its complexity held fixed."""
    if fit.method == "ols" and not _sizes(fit):
        return float(ridge_path(x, y, fit.degree, [0], sigma=sigma).loo_rms[0])
    # band² is a point's own share in its fitted value. Leaving it out scales its residual up.
    share = 1 - (fit.band(x, noise=1) / _bars(fit, x, sigma)) ** 2
    residuals = (fit(x) - y) / (1 if sigma is None else sigma)
    return float(rms(residuals / share)) if share.min() > LEAST_SHARE else math.inf


def summarise(
    data: Columns,
    fit: Fit,
    at: Sequence[float] = (),
    *,
    chosen: bool = True,
    noise: str | None = None,
) -> Summary:
    """Describe a fit, whose degree `auto_fit` may have `chosen`, and predict `at` some x.

    `noise` is the kind that was stated for the fit, if one was.
    """
    loo = loo_rms(fit, data.x, data.y, data.sigma)
    notes = [*data.notes, *_cautions(fit, data, loo)]
    for i in fit.outliers:
        notes.append(
            _(
                "line {line} (x = {x:.10g}, y = {y:.10g}) is in this fit, but far from the "
                "curve of the others; check it",
                line=data.lines[i],
                x=data.x[i],
                y=data.y[i],
            )
        )
    plain_degree = None
    if fit.method == "auto_fit" and math.isfinite(loo) and not _sizes(fit):
        errors = degree_sweep(data.x, data.y, LOW_DEGREE, sigma=data.sigma).loo_rms
        # If a constant predicts as well, leaving points out tells no curve from another.
        plain_degree = int(np.argmax(errors < NEARLY * loo)) or None
        if plain_degree:
            notes.append(
                _(
                    "plain least squares of degree {plain_degree} predicts nearly as well or "
                    "better (leave-one-out RMS {rms:.4g}), and is simpler to report",
                    plain_degree=plain_degree,
                    rms=errors[plain_degree],
                )
            )
    coef = stderr = None
    try:  # on extreme x, the coefficients may be beyond float64's range
        coef = fit.coef.tolist()
        stderr = None if fit.stderr is None else fit.stderr.tolist()
    except ValueError as error:
        notes.append(str(error))
    if coef and not stderr:
        notes.append(NO_ERRORS)
    if coef and fit.formula.faithful and not fit.formula.plain:
        notes.append(FEW_DIGITS)
    series = fit.to_numpy()
    weighted = data.sigma is not None
    if weighted:
        kind = "stated"
    elif _sizes(fit):
        kind = "proportional"
    else:
        kind = "equal"
    return Summary(
        x=data.x_name,
        y=data.y_name,
        x_origin=data.origin,
        points=len(data.x),
        dropped=data.dropped,
        outlier_lines=data.lines[fit.outliers].tolist(),
        without_outliers=_without_outliers(data, fit, chosen, noise) if len(fit.outliers) else None,
        method=METHODS[fit.method],
        degree=fit.degree,
        lam=fit.lam,
        weighted=weighted,
        noise=kind,
        plain_degree=plain_degree,
        equation=fit.equation(),
        latex=fit.formula.latex(),
        series={"coef": series.coef.tolist(), "domain": series.domain.tolist()},
        coef=coef,
        stderr=stderr,
        r2=fit.r2,
        chi2_per_dof=fit.residual_sd**2 if weighted and fit.residual_sd is not None else None,
        residual_sd=fit.residual_sd,
        train_rms=fit.rms,
        loo_rms=loo if math.isfinite(loo) else None,
        x_range=fit.domain,
        predictions=[_predict(fit, x) for x in at],
        notes=notes,
    )


def _without_outliers(data: Columns, fit: Fit, chosen: bool, noise: str | None) -> str:
    """The equation that the same command would give, if the suspects' lines were dropped."""
    rest = checks.points(data.x, data.y, data.sigma).without(fit.outliers)
    others = replace(data, x=rest.x, y=rest.y, sigma=rest.sigma)
    return fit_columns(others, None if chosen else fit.degree, fit.lam, noise).equation()


@np.errstate(all="ignore")
def _predict(fit: Fit, x: float) -> Prediction:
    curve = new = None
    if fit.noise is not None:
        curve = fit.interval(x)
        new = fit.interval(x, new=True)
    if not np.isfinite([x, fit(x), *(new or ())]).all():
        raise ValueError(_("the curve has no finite value at x = {x:g}", x=x))
    low, high = fit.domain
    return Prediction(x, fit(x), curve, new, extrapolated=not low <= x <= high)


def _is_patterned(fit: Fit, data: Columns) -> bool:
    """Whether residuals resemble those at the next x. A file may list repeats in order of y."""
    order = np.argsort(data.x)
    residuals = ((data.y - fit(data.x)) / _bars(fit, data.x, data.sigma))[order]
    products = (residuals[1:] * residuals[:-1])[np.diff(data.x[order]) > 0]
    least = max(ALIKE * len(products), BY_CHANCE * math.sqrt(len(products)))
    return bool(products.sum() > least * np.mean(residuals**2))


def _cautions(fit: Fit, data: Columns, loo: float) -> Iterator[str]:
    if not fit.unique:
        yield _("there are more terms than distinct x, so many other curves fit as well")
        return
    if fit.note:
        yield fit.note
    is_perfect = fit.r2 is None or 1 - fit.r2 < PERFECT
    if not math.isfinite(loo):
        yield _("there are too few points to leave one out")
    elif is_perfect and data.sigma is None:
        if (fit.noise or 0) > ROUNDED * fit.rms:
            yield _(
                "the points lie exactly on the curve, so its standard errors come from the last "
                "digit of y"
            )
        else:
            yield _(
                "the points lie exactly on the curve, so its standard errors ignore any "
                "rounding in y"
            )
    elif not is_perfect and _is_patterned(fit, data):
        yield (
            _(
                "neighbouring residuals are alike, so the curve misses part of the shape or the "
                "noise is not independent; either way, its standard errors and intervals are "
                "too small"
            )
        )
    if data.sigma is not None:
        yield _(
            "the SD and both RMS are in units of the error bars; an SD over 1 widens the "
            "standard errors"
        )
    grid = np.linspace(*fit.domain, 200)
    typical = _bars(fit, grid, None) if data.sigma is None else data.sigma.max()
    weak = grid[fit.band(grid, noise=1) > UNCERTAIN * typical]
    if len(weak):
        yield (
            _(
                "in places from x = {low:.6g} to {high:.6g} the points are too sparse: the "
                "curve is over {times} times as uncertain there as one measurement",
                low=weak[0],
                high=weak[-1],
                times=UNCERTAIN,
            )
        )
