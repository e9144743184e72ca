"""What to report about a fit to a user's own columns."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..experiments import rms
from ..files import Columns
from ..fit import Fit
from ..least_squares import scaled_ridge
from ..numerics import Array, Rescaled, checks, outliers
from ..selection import auto_fit, degree_sweep, ridge_path
from .record import FEW_DIGITS, NO_ERRORS, Prediction, Summary

METHODS = {"ols": "least squares", "auto_fit": "smoothed", "scaled_ridge": "ridge"}
LEAST_SHARE = 1e-9  # if the other points have less say at a point, it cannot be left out
UNCERTAIN = 3  # a band of this many σ earns a caution
LOW_DEGREE, NEARLY = 5, 1.2  # a plain fit up to this degree, within this factor, is worth naming
ROUNDED = 1e3  # a residual SD so many times the training RMS did not come from the residuals
ALIKE, BY_CHANCE = 0.3, 3  # a correlation that matters; and in standard errors, one that is real
PERFECT = 1e-20  # 1 − R² below this is rounding


def fit_columns(data: Columns, degree: int | None = None, lam: float = 0) -> Fit:
    """Fit a file's columns at this degree, with λ on x rescaled; or else by `auto_fit`."""
    if degree is None:
        return auto_fit(data.x, data.y, sigma=data.sigma)
    return scaled_ridge(Rescaled(data.x, data.y, degree, data.sigma), degree, lam)


def loo_rms(fit: Fit, x: Array, y: Array, sigma: Array | None = None) -> float:
    """The leave-one-out RMS of a fit to x and y, with its complexity held fixed."""
    if fit.method in ("ols", "ridge"):
        options = {"penalize_intercept": fit.penalize_intercept, "sigma": sigma}
        return float(ridge_path(x, y, fit.degree, [fit.lam], **options).loo_rms[0])  # type: ignore
    # band² is a point's own share in its fitted value. Leaving it out scales its residual up.
    unit = 1 if sigma is None else sigma
    share = 1 - (fit.band(x, noise=1) / unit) ** 2
    return float(rms((fit(x) - y) / unit / share)) if share.min() > LEAST_SHARE else math.inf


def summarise(data: Columns, fit: Fit, at: Sequence[float] = (), *, chosen: bool = True) -> Summary:
    """Describe a fit to `data`, and predict `at` some x.

    Unless `auto_fit` has `chosen` the fit, and so dealt with them, suspect points are named.
    """
    kept = checks.points(data.x, data.y, data.sigma).without(fit.outliers)
    loo, plain_degree = loo_rms(fit, kept.x, kept.y, kept.sigma), None
    notes = [*data.notes, *_odd_points(data, fit, chosen), *_cautions(fit, kept, loo)]
    if fit.method == "auto_fit" and math.isfinite(loo):
        errors = degree_sweep(kept.x, kept.y, LOW_DEGREE, sigma=kept.sigma).loo_rms
        if (errors < NEARLY * loo).any():
            plain_degree = int(np.argmax(errors < NEARLY * loo))
            well = "better" if NEARLY * errors[plain_degree] < loo else "nearly as well"
            notes.append(
                f"plain least squares of degree {plain_degree} predicts {well} "
                f"(leave-one-out RMS {errors[plain_degree]:.4g}), and is simpler to report"
            )
    coef = stderr = None
    try:  # on extreme x, the coefficients may be beyond float64's range
        coef, stderr = fit.coef.tolist(), None if fit.stderr is None else fit.stderr.tolist()
    except ValueError as error:
        notes.append(str(error))
    if coef and not stderr:
        notes.append(NO_ERRORS)
    if coef and fit.formula.faithful and not fit.formula.plain:
        notes.append(FEW_DIGITS)
    series = fit.to_numpy()
    return Summary(
        x=data.x_name,
        y=data.y_name,
        x_origin=data.origin,
        points=len(kept.x),
        dropped=data.dropped,
        outlier_lines=data.lines[fit.outliers].tolist(),
        method=METHODS.get(fit.method, fit.method),
        degree=fit.degree,
        lam=fit.lam,
        weighted=data.sigma is not None,
        plain_degree=plain_degree,
        equation=fit.equation(),
        latex=fit.formula.latex(),
        series={"coef": series.coef.tolist(), "domain": series.domain.tolist()},
        coef=coef,
        stderr=stderr,
        r2=fit.r2,
        residual_sd=fit.residual_sd,
        train_rms=fit.rms,
        loo_rms=loo if math.isfinite(loo) else None,
        x_range=fit.domain,
        predictions=[_predict(fit, x) for x in at],
        notes=notes,
    )


@np.errstate(all="ignore")
def _predict(fit: Fit, x: float) -> Prediction:
    curve = new = None
    if fit.unique and fit.residual_sd is not None:
        curve, new = (tuple(map(float, fit.interval(x, new=flag))) for flag in (False, True))
    if not np.isfinite([x, fit(x), *(new or ())]).all():
        raise ValueError(f"the curve has no finite value at x = {x:g}")
    return Prediction(x, fit(x), curve, new, not fit.domain[0] <= x <= fit.domain[1])  # type: ignore


def _odd_points(data: Columns, fit: Fit, chosen: bool) -> Iterator[str]:
    for i in fit.outliers if chosen else outliers(data.x, data.y, data.sigma):
        point = f"line {data.lines[i]} (x = {data.x[i]:.10g}, y = {data.y[i]:.10g})"
        if chosen:
            yield f"set aside {point}, which is far from the curve of the other points"
        else:
            yield f"{point} looks like a mistake, but is in this fit; check it"


def _is_patterned(fit: Fit, kept: checks.Data) -> bool:
    """Whether residuals resemble those at the next x. A file may list repeats in order of y."""
    order = np.argsort(kept.x)
    residuals = ((kept.y - fit(kept.x)) * kept.weights(slice(None)))[order]
    products = (residuals[1:] * residuals[:-1])[np.diff(kept.x[order]) > 0]
    least = max(ALIKE * len(products), BY_CHANCE * math.sqrt(len(products)))
    return bool(products.sum() > least * np.mean(residuals**2))


def _cautions(fit: Fit, kept: checks.Data, loo: float) -> Iterator[str]:
    if not fit.unique:
        yield "there are more terms than distinct x, so many other curves fit as well"
        return
    if not math.isfinite(loo):
        yield "there are too few points to leave one out"
    elif fit.r2 is not None and 1 - fit.r2 < PERFECT:
        rounded = (fit.residual_sd or 0) > ROUNDED * fit.rms
        errors = "come from the last digit of y" if rounded else "do not allow for rounding in y"
        yield f"the points lie exactly on the curve, so its errors {errors}"
    elif fit.r2 is not None and _is_patterned(fit, kept):
        yield (
            "neighbouring residuals are alike, so the curve misses part of the shape or the noise "
            "is not independent; either way, its errors and intervals are too small"
        )
    if fit.note:
        yield fit.note
    if kept.sigma is not None:
        yield "the SD and both RMS are in units of the error bars; near 1, those are the right size"
    grid, typical = np.linspace(*fit.domain, 200), 1 if kept.sigma is None else kept.sigma.max()
    if len(weak := grid[fit.band(grid, noise=1) > UNCERTAIN * typical]):
        yield (
            f"in places from x = {weak[0]:.6g} to {weak[-1]:.6g} the points are too sparse: "
            f"the curve is over {UNCERTAIN} times as uncertain there as one measurement"
        )
