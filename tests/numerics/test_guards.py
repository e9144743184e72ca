"""Inputs on which float64 alone goes wrong. Each needs one of the machinery's guards."""

import numpy as np
import pytest
import truth

import labkit as lk

STAMPS = 1.7e9 + 3600.0 * np.arange(30)


def noise(n):
    return np.round(np.random.default_rng(n).normal(size=n) * 1024) / 1024


def with_stray(n, stray=9999.0):
    """The stray is in the middle, where a sample of the points will miss it."""
    return np.insert(np.round(np.linspace(0, 10, n) * 4096) / 4096, n // 2 + 1, stray)


@pytest.mark.parametrize("n, degree", [(999, 9), (1000, 4), (1499, 20), (100_000, 8)])
@pytest.mark.parametrize("solver", [lk.ols, lk.gradient_descent, lk.conjugate_gradient])
def test_one_stray_x_gets_the_fit(n, degree, solver):
    x = with_stray(n)
    y = np.sin(x) + noise(n + 1)
    fit, w = solver(x, y, degree), truth.coefficients(x, y, degree)
    assert truth.gap(fit, w, x) < 1e-6
    np.testing.assert_allclose(fit(x[:: n // 9]), truth.curve(w, x[:: n // 9]), atol=1e-6)


@pytest.mark.parametrize("x", [np.r_[np.arange(1499) / 2048, 1024], with_stray(100_000)])
def test_rounding_does_not_bend_a_line_on_its_way_to_a_stray(x):
    fit, at = lk.ols(x, 1 + 2 * x, 8), np.linspace(0, x.max(), 50)
    np.testing.assert_allclose(fit(at), 1 + 2 * at)
    with pytest.raises(ValueError, match=f"stray value {x.max():g}.*use ols or ridge"):
        lk.gradient_descent(x, 1 + 2 * x, 8)


def test_with_too_many_points_to_solve_exactly_the_stray_is_named():
    x = with_stray(300_000, -9999)
    with pytest.raises(ValueError, match="stray value -9999.*drop that point"):
        lk.ols(x, 1 + 2 * x, 8)
    assert lk.ols(x, 1 + 2 * x, 2)(-5000) == pytest.approx(-9999)


def test_a_curve_beyond_float64_is_refused():
    with pytest.raises(ValueError, match=r"stray value 1e\+30"):
        lk.ols(with_stray(30, 1e30), noise(31), 20)


def test_a_curve_of_zero_through_many_points_is_not_refused():
    assert abs(lk.ols(np.arange(300_000) // 2, (-1) ** np.arange(300_000), 2)(5)) < 1e-12


def test_a_rare_level_among_many_points_is_found():
    x = np.arange(50_000.0) % 3
    x[25_001] = 1.5
    fit = lk.ols(x, x**3, 3)
    assert fit.unique and not lk.ols(x, x**3, 4).unique
    np.testing.assert_allclose(fit.coef, [0, 0, 0, 1], atol=1e-12)


@pytest.mark.parametrize("degree", [8, 10, 12])
def test_a_long_tail_costs_the_standard_errors_no_digits(degree):
    x = np.round(np.random.default_rng(0).lognormal(size=50_000) * 4096) / 4096
    fit, (A, _) = lk.ols(x, noise(len(x)), degree), truth.normal_equations(x, x, degree)
    variance = float(truth.solve(A, truth.exact([0] * degree + [1]))[-1])
    np.testing.assert_allclose(fit.stderr[-1] / fit.residual_sd, variance**0.5, rtol=1e-12)


@pytest.mark.parametrize("sigma", [None, 0.5])
@pytest.mark.parametrize("typo", [0, 2.0**-20])
def test_faint_noise_among_many_points_is_not_lost_to_cancellation(sigma, typo):
    x, faint = np.arange(20_000) / 2**14, 2.0**-30 * noise(20_000)
    faint[10_001] += typo  # which the sample misses
    fit = lk.ols(x, 1 + 3 * x + faint, 4, sigma=sigma)
    left = faint - np.polyval(np.polyfit(x, faint, 4), x)
    assert fit.rms * (sigma or 1) == pytest.approx(np.sqrt(np.mean(left**2)), rel=1e-6, abs=0)


@pytest.mark.parametrize("degree", [6, 12, 20])
def test_a_free_intercept_far_from_zero(degree):
    y, free = noise(30), {"penalize_intercept": False}
    w = truth.coefficients(STAMPS, y, degree, 1, False)
    for solver in (lk.ridge, lk.gradient_descent, lk.conjugate_gradient):
        assert truth.gap(solver(STAMPS, y, degree, 1, **free), w, STAMPS) < 1e-6
    fit = lk.ridge(STAMPS, y, degree, 1, **free)
    np.testing.assert_allclose(fit.coef, np.array(w, float), rtol=1e-7)
    unit = truth.coefficients(STAMPS, np.eye(30)[3], degree, 1, False)
    assert fit.band(STAMPS[3], 1) ** 2 == pytest.approx(truth.curve(unit, STAMPS[3:4])[0])


@pytest.mark.parametrize("n", [20, 1500])
def test_ridge_weights_on_years_keep_seven_digits(n):
    x, y = 1990 + np.arange(n) % 32, noise(n)
    exact = np.array(truth.coefficients(x, y, 12, 2.0**-10), float)
    np.testing.assert_allclose(lk.ridge(x, y, 12, 2.0**-10).coef, exact, rtol=1e-7)


def test_precision_is_raised_until_it_is_enough():
    x, y = np.r_[np.arange(8) * 2.0**-60, 1], np.r_[np.arange(8) * 2.0**-59, 2]
    assert lk.ols(x, y, 7).coef.tolist() == [0, 2, 0, 0, 0, 0, 0, 0]
    smallest = np.array(truth.coefficients(x, y, 9), float)
    np.testing.assert_allclose(lk.ols(x, y, 9).coef, smallest, rtol=2e-15, atol=1e-40)


@pytest.mark.parametrize(
    "x, degree",
    [
        (np.r_[np.arange(11) / 1024, 1000], 12),  # the left-out stray sees only the tiniest weight
        (1990.0 + np.arange(6), 10),  # every point has a leverage of 1, to rounding
        (np.arange(8) / 8, 12),
        (np.r_[2.0 * np.arange(1, 6), 9999], 10),
    ],
)
def test_leave_one_out_along_a_wide_path(x, degree):
    y, lams = noise(len(x)), 2.0 ** np.array([-120, -80, -40, -20, -1])
    expected = [truth.leave_one_out(x, y, degree, lam) for lam in lams]
    path = lk.ridge_path(x, y, degree, lams)
    np.testing.assert_allclose(path.loo_rms, expected, rtol=1e-6)
    np.testing.assert_allclose(lk.ridge_path(x, y, degree, lams[2:]).loo_rms, expected[2:], 1e-6)
    np.testing.assert_allclose(path.train_rms, [fit.rms for fit in path.fits], atol=1e-9)


@pytest.mark.parametrize("lam", [0, 1])
def test_leave_one_out_of_a_stray_among_many(lam):
    x, y = with_stray(300_000), noise(300_001)
    i = x.argmax()
    w = truth.coefficients(np.delete(x, i), np.delete(y, i), 6, lam)
    miss = abs(truth.curve(w, x[i : i + 1])[0] - y[i])  # which dwarfs the other points' misses
    assert lk.ridge_path(x, y, 6, [lam]).loo_rms[0] == pytest.approx(miss / len(x) ** 0.5, rel=1e-6)


@pytest.mark.parametrize("x", [1990.0 + np.arange(30), with_stray(29), np.arange(30.0) % 12])
def test_the_lasso_is_optimal_at_degree_25(x):
    y, lam = noise(30), 2.0**-10
    fit = lk.lasso(x, y, 25, lam)
    on, (A, b) = np.flatnonzero(fit.coef), truth.normal_equations(x, y, 25)
    pulls = truth.exact(lam * np.sign(fit.coef))
    w = truth.solve([[A[i][j] for j in on] for i in on], [b[i] - pulls[i] for i in on])
    np.testing.assert_allclose(fit.coef[on], np.array(w, float), rtol=1e-14)
    assert all(abs(b[i] - sum(A[i][j] * v for j, v in zip(on, w))) <= lam for i in range(26))


def test_a_path_too_wide_for_one_factorisation():
    path = lk.ridge_path(np.arange(80) / 80, noise(80), 25, [1e-40, 1e-30, 1])
    np.testing.assert_allclose(path.train_rms, [fit.rms for fit in path.fits], rtol=1e-8)


def test_a_penalty_of_zero_on_too_few_levels_has_no_leave_one_out_error():
    path = lk.ridge_path(np.arange(12) % 3, noise(12), 3, [0, 1])
    assert np.isinf(path.loo_rms).tolist() == [True, False]


def test_an_offset_in_y_does_not_spoil_the_refinement():
    x, y = np.linspace(0, 1, 50), 1_234_567_891 + noise(50)
    exact = np.array(truth.coefficients(x, y, 5), float)
    np.testing.assert_allclose(lk.ols(x, y, 5).coef, exact, rtol=2e-15)


def test_powers_too_large_to_work_on_are_refused_at_once():
    with pytest.raises(ValueError, match="too large to iterate on; rescale x"):
        lk.gradient_descent(STAMPS, noise(30), 20, steps=5)
    with pytest.raises(ValueError, match="too large for the lasso"):
        lk.lasso(STAMPS, noise(30), 60, 1)
