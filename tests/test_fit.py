"""Fit, Sweep, make_data and Trials."""

import gc
import math
import pickle
import weakref

import numpy as np
import pytest
from sklearn.linear_model import Ridge, RidgeCV

import labkit as lk
from labkit.experiments import UNIT, WIDE, Trials


def retyped(equation, x):
    formula, _, u = equation.removeprefix("y = ").partition(", where u = ")
    names = {"x": x, "cos": math.cos, "acos": math.acos}
    return eval(formula, names | {"u": eval(u or "0", names)})


@pytest.mark.parametrize("n", [20, 5000])
def test_a_fit_is_immutable_and_lets_go_of_the_data(n):
    x, y = UNIT.but(n=n).draw(0)
    expected, fit, sweep = lk.ols(x, y, 3).coef, lk.ols(x, y, 3), lk.degree_sweep(x, y, 3)
    x[:], y[:] = 0, 0
    alive = weakref.ref(x), weakref.ref(y)
    del x, y
    gc.collect()
    assert not any(ref() is not None for ref in alive)
    for again in (fit, pickle.loads(pickle.dumps(fit)), pickle.loads(pickle.dumps(sweep)).fits[3]):
        np.testing.assert_allclose(again.coef, expected, rtol=1e-10)
    with pytest.raises(AttributeError):
        fit.status = "stopped"
    with pytest.raises(ValueError, match="read-only"):
        fit.coef[0] = 1


@pytest.mark.parametrize("degree", [1, 25])
def test_calling_a_fit_keeps_the_shape(degree):
    fit = lk.ols(np.arange(1, 11) * 1e5, np.arange(10) % 3, degree)
    assert isinstance(fit(2), float) and fit([]).shape == (0,)
    assert fit(np.ones((2, 3))).shape == (2, 3) and np.isnan(fit(np.nan))
    with pytest.raises(ValueError, match="dates"):
        fit(np.datetime64("2024-01-01"))


@pytest.mark.parametrize(
    "low, high", [(0, 1), (-3, 3), (2000, 2020), (1.7e9, 1.7e9 + 60), (0, 1e-9)]
)
@pytest.mark.parametrize("degree", [0, 2, 9, 25, 50])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_the_printed_equation_draws_the_same_curve(low, high, degree, offset):
    x, y = lk.make_data(
        200, domain=(low, high), f=lambda x: offset + np.sin(6 * (x - low) / (high - low))
    )
    fit = lk.ols(x, y, degree)
    equation = fit.equation()
    typed = [retyped(equation, at) for at in x.tolist()]
    assert abs(typed - fit(x)).max() <= 2e-6 * np.ptp(y)
    assert "*" not in fit._repr_markdown_() and "e+" not in fit._repr_markdown_().split("`")[0]


@pytest.mark.parametrize("y", [[1, 1, 2], [1 / 3] * 3])
@pytest.mark.parametrize("degree", [0, 1])
def test_a_level_curve_needs_no_other_variable(y, degree):
    fit = lk.ols([1, 3, 2], y, degree)
    assert float(fit.equation().removeprefix("y = ")) == pytest.approx(np.mean(y), rel=1e-6)


@pytest.mark.parametrize("kind", [np.int32, np.int64])
@pytest.mark.parametrize("coef", [[1, 0, 0, 0, 1e-20], [0, 0, 0, 0, 3], [0, 100_000]])
def test_an_equation_retyped_on_integers_does_not_overflow(kind, coef):
    x = np.arange(0, 100_001, 5000, dtype=kind)
    fit = lk.ols(x, np.polyval(coef[::-1], 1.0 * x), len(coef) - 1)
    np.testing.assert_allclose(retyped(fit.equation(), x), fit(x), atol=1e-6 * np.ptp(fit(x)))


def test_a_year_equation():
    fit = lk.ols(range(2000, 2021, 5), [10, 12, 17, 23, 32], 2)
    assert retyped(fit.equation(), 2010) == pytest.approx(16.657, abs=5e-4)


def test_the_band_is_the_textbook_one():
    x, y = WIDE.draw(0)
    X, at = np.vander(x, 4), np.array([-4.0, 0, 2])
    for lam in (0, 5):
        inverse = np.linalg.inv(X.T @ X + lam * np.eye(4))
        fit, rows = lk.ridge(x, y, 3, lam), np.vander(at, 4)
        sd = np.sqrt(np.sum((fit(x) - y) ** 2) / (100 - np.trace(X @ inverse @ X.T)))
        np.testing.assert_allclose(fit.band(at), sd * np.sqrt(np.diag(rows @ inverse @ rows.T)))
        assert (fit.stderr is None) == bool(lam)


def test_a_free_intercept_is_scikit_learns():
    x, y = WIDE.draw(0)
    powers, lams = np.vander(x, 6, increasing=True)[:, 1:], np.logspace(-3, 3, 13)
    peer = Ridge(2.0).fit(powers, y)
    ours = lk.ridge(x, y, 5, 2.0, penalize_intercept=False)
    np.testing.assert_allclose(ours.coef, [peer.intercept_, *peer.coef_], rtol=1e-8)
    peer = RidgeCV(lams, store_cv_results=True).fit(powers, y)
    path = lk.ridge_path(x, y, 5, lams, penalize_intercept=False)
    np.testing.assert_allclose(path.loo_rms**2, peer.cv_results_.mean(axis=0), rtol=1e-6)
    assert path.best.lam == peer.alpha_


@pytest.mark.parametrize("n", [10, 60, 3000])
def test_each_fit_of_a_sweep_is_the_single_solvers(n):
    x, y = UNIT.but(n=n).draw(n)
    for sweep in (lk.degree_sweep(x, y, 14), lk.ridge_path(x, y, 14, [1, 0, 1e-9, 1, 1e-4])):
        for fit, train in zip(sweep.fits, sweep.train_rms, strict=True):
            alone = lk.ridge(x, y, fit.degree, fit.lam)
            np.testing.assert_allclose(fit.coef, alone.coef, rtol=1e-9, atol=1e-30)
            assert train == pytest.approx(alone.rms, abs=1e-9) == fit.rms
            assert fit.stderr is None or np.allclose(fit.stderr, alone.stderr)


def test_leave_one_out_is_infinite_without_a_unique_fit():
    sweep = lk.degree_sweep([1, 1, 2, 2, 4], [0, 2, 3, 5, 15], 4)
    assert np.isinf(sweep.loo_rms).tolist() == [False, False, True, True, True]
    assert sweep.best.degree == sweep.loo_rms.argmin()
    path = lk.ridge_path([0, 1, 2], [1, 0, 2], 2, [0, 1])
    assert np.isinf(path.loo_rms).tolist() == [True, False] and path.best.lam == 1
    with pytest.raises(ValueError, match="add points"):
        _ = lk.degree_sweep([1], [1], 0).best


@pytest.mark.parametrize("spacing", ["even", "random"])
def test_make_data_keeps_its_draws(spacing):
    def noise(n, sigma):
        x, y = lk.make_data(n, sigma, np.cos, spacing=spacing, seed=2021110123)
        assert (np.diff(x) >= 0).all()
        return x, ((y - np.cos(x)) / sigma).round(9)

    (x, few), (more_x, more) = noise(10, 0.1), noise(30, 0.4)
    assert set(few) < set(more)
    assert spacing == "even" or set(zip(x, few)) < set(zip(more_x, more))


@pytest.mark.parametrize(
    "bad", [{"n": 0}, {"noise": -1}, {"domain": (1, 0)}, {"spacing": "log"}, {"seed": -1}]
)
def test_make_data_refuses(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        lk.make_data(**bad)


@pytest.mark.parametrize("degree, lam", [(3, 0), (9, 0), (12, 0), (25, 0), (25, 1e-9)])
def test_trials_are_the_single_fits(degree, lam):
    trials = Trials(UNIT, 3, seed=1)
    fits = [lk.ridge(trials.x, y, degree, lam) for y in trials.ys]
    np.testing.assert_allclose(trials.errors(degree, lam), [UNIT.error(f) for f in fits], 1e-8)
    np.testing.assert_allclose(trials.train_rms(degree, lam), [f.rms for f in fits], atol=1e-9)


@pytest.mark.parametrize("degree", range(1, 9))
def test_an_equation_meets_the_points_or_says_that_it_cannot(degree):
    x = np.r_[np.linspace(0, 1, 29), 1000]
    fit = lk.ols(x, np.log(1 + x), degree)
    equation = fit.equation()
    close = np.allclose([retyped(equation, at) for at in x.tolist()], fit(x), atol=1e-5)
    assert close or ("misses the points" in equation and degree > 3)
