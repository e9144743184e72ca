"""Error bars, R² and intervals, against statsmodels and exact arithmetic."""

import numpy as np
import pytest
import truth
from scipy.optimize import curve_fit
from statsmodels.regression.linear_model import WLS

import labkit as lk


def measured(n, stray=False):
    rng = np.random.default_rng(n)
    x, sigma = rng.uniform(-2, 3, n), 2.0 ** rng.integers(-4, 3, n)
    x[n // 2 + 1] = 9999 if stray else 0
    return x, np.sin(x) + sigma * rng.normal(size=n), sigma


def test_five_weighted_points():
    fit = lk.ols([0, 1, 2, 4, 8], [0.1, 1.9, 4.2, 7.6, 17], 1, sigma=[0.1, 0.1, 0.2, 0.4, 1])
    np.testing.assert_allclose(fit.coef, [0.03212537, 1.97835455], atol=5e-9)
    np.testing.assert_allclose(fit.stderr, [0.10730164, 0.0857104], atol=5e-8)
    assert fit.r2 == pytest.approx(0.9944006, abs=5e-8)


@pytest.mark.parametrize("n", [6, 200, 30_000])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_everything_is_statsmodels(n, weighted, level):
    (x, y, sigma), at = measured(n), np.array([-3, 0.5, 2])
    weights = sigma**-2 if weighted else np.ones(n)
    fit = lk.ols(x, y, 3, sigma=sigma / 4 if weighted else None)  # so the scatter is the larger
    peer = WLS(y, np.vander(x, 4, True), weights).fit()
    np.testing.assert_allclose(fit.coef, peer.params, rtol=1e-9)
    np.testing.assert_allclose(fit.stderr, peer.bse, rtol=1e-9)
    np.testing.assert_allclose(fit.r2, peer.rsquared)
    np.testing.assert_allclose(fit.residual_sd / (4 if weighted else 1), peer.scale**0.5)
    predicted = peer.get_prediction(np.vander(at, 4, True), weights=weights.mean())
    for new in (False, True):
        np.testing.assert_allclose(
            fit.interval(at, level, new), predicted.conf_int(new, 1 - level).T
        )


@pytest.mark.parametrize("n", [4, 6, 200, 30_000])
def test_generous_error_bars_are_believed_as_scipy_and_statsmodels_do(n):
    x, y, sigma = measured(n)
    sigma, at = 10 * sigma, np.array([-3, 0.5, 2])
    fit = lk.ols(x, y, 3, sigma=sigma)
    X, P = np.vander(x, 4, True), np.vander(at, 4, True)
    _, covariance = curve_fit(
        lambda _, *w: X @ w, x, y, np.zeros(4), sigma, absolute_sigma=True, jac=lambda *_: X
    )
    np.testing.assert_allclose(fit.stderr, covariance.diagonal() ** 0.5, rtol=1e-7)
    np.testing.assert_allclose(fit.band(at) ** 2, np.diag(P @ covariance @ P.T), rtol=1e-7)
    if n > 4:
        peer = WLS(y, X, sigma**-2).fit(cov_type="fixed scale")
        np.testing.assert_allclose(fit.interval(at), peer.get_prediction(P).conf_int().T, 1e-7)


@pytest.mark.parametrize("solve", [lambda *a, **k: lk.ols(*a, 1, **k), lk.auto_fit])
def test_points_closer_than_their_bars_do_not_shrink_the_errors(solve):
    fit = solve([1, 2, 3, 4, 5], [2.01, 3.99, 6.01, 8.00, 9.99], sigma=0.5)
    assert fit.stderr[1] == pytest.approx(0.5 / 10**0.5)
    assert fit.interval(3)[1] - fit(3) == pytest.approx(1.959964 * 0.5 / 5**0.5)


def test_error_bars_choose_the_degree():
    x, y = [1, 2, 3, 4], [1.21, 2.79, 4.81, 7.2]
    assert [lk.auto_fit(x, y, sigma=sigma).degree for sigma in (0.01, 0.5)] == [2, 1]


@pytest.mark.parametrize("n, degree", [(5, 8), (12, 7), (1500, 5)])
@pytest.mark.parametrize("lam", [0, 0.5])
def test_half_the_error_bar_is_four_times_the_point(n, degree, lam):
    x, y, _ = measured(n, stray=True)
    x, sigma = np.round(x * 256) / 256, np.where(np.arange(n) % 3, 1, 0.5)
    w = truth.coefficients(*(np.repeat(v, (sigma**-2).astype(int)) for v in (x, y)), degree, lam)
    assert truth.gap(lk.ridge(x, y, degree, lam, sigma=sigma), w, x) < 1e-6


@pytest.mark.parametrize("stray", [False, True])
def test_weighted_leave_one_out_is_refitting(stray):
    x, y, sigma = measured(12, stray)
    for lam in (0, 0.01):
        fits = (lk.ridge(x[k], y[k], 4, lam, sigma=sigma[k]) for k in ~np.eye(12, dtype=bool))
        misses = (np.array([fit(at) for fit, at in zip(fits, x)]) - y) / sigma
        expected = pytest.approx(np.sqrt(np.mean(misses**2)))
        assert lk.ridge_path(x, y, 4, [lam, 1], sigma=sigma).loo_rms[0] == expected
        assert lam or lk.degree_sweep(x, y, 6, sigma=sigma).loo_rms[4] == expected


def test_auto_fit_with_error_bars_does_not_depend_on_units():
    x, y, sigma = measured(300)
    y = y + 9 / (1 + 9 * x**2)
    fit, other = (lk.auto_fit(x, k * y, sigma=k * sigma) for k in (1, 1000))
    np.testing.assert_allclose(fit.interval(x), np.divide(other.interval(x), 1000), atol=1e-6)
    error, unweighted = (
        np.std(f(x) - np.sin(x) - 9 / (1 + 9 * x**2)) for f in (fit, lk.auto_fit(x, y))
    )
    assert error < unweighted / 2 and fit.residual_sd == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("sigma", [[1, 0, 1], [1, -1, 1], [1, 1], [1, np.nan, 1], 1e-200])
def test_bad_error_bars_are_refused(sigma):
    with pytest.raises(ValueError, match="sigma"):
        lk.ols([0, 1, 2], [1, 2, 4], 1, sigma=sigma)


def test_what_does_not_exist_is_not_made_up():
    assert lk.ols([0, 1, 2], [3, 3, 3], 1).r2 is None
    with pytest.raises(ValueError, match="points to spare"):
        lk.ols([0, 1], [1, 2], 1).interval(0.5)
    with pytest.raises(ValueError, match="between 0 and 1"):
        lk.ols([0, 1, 2], [1, 2, 4], 1).interval(0.5, level=95)


@pytest.mark.parametrize("degree", [0, 3, 20])
def test_to_numpy_draws_the_same_curve_on_years(degree):
    x, y = lk.make_data(60, domain=(1960, 2020), f=np.sqrt)
    fit = lk.ols(x, y, degree)
    np.testing.assert_allclose(fit.to_numpy()(x), fit(x), rtol=1e-12)
    assert lk.ols([5, 5], [1, 2], 0).to_numpy()(5) == pytest.approx(1.5)
