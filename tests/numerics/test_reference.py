"""Published tables: NIST's certified values, Bishop's weights, and ISLR's leave-one-out errors."""

import json
from fractions import Fraction

import numpy as np
import pytest

import labkit as lk

NIST = ["Norris", "Pontius", "Filip", *(f"Wampler{k}" for k in range(1, 6))]


def columns(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)


@pytest.fixture
def bishop(reference):
    expected = json.loads((reference / "prml/exact.json").read_text(encoding="utf-8"))
    return *columns(reference / "prml/curvefitting.csv"), expected


@pytest.mark.parametrize("name", NIST)
def test_nist(reference, name):
    certified = json.loads((reference / "nist/certified.json").read_text(encoding="utf-8"))[name]
    fit = lk.ols(*columns(reference / f"nist/{name}.csv"), certified["degree"])
    np.testing.assert_allclose(fit.coef, np.array(certified["coef"], float), rtol=1e-13)
    sd = float(certified["residual_sd"])
    tolerance = {"rtol": 1e-10, "atol": 0 if sd else 1e-10}
    np.testing.assert_allclose(fit.stderr, np.array(certified["stderr"], float), **tolerance)
    np.testing.assert_allclose(fit.residual_sd, sd, **tolerance)


@pytest.mark.parametrize("ratio", [1, 10], ids=["Wampler1", "Wampler2"])
def test_wamplers_formulas(ratio):
    coef = [Fraction(1, ratio**k) for k in range(6)]
    y = [float(sum(w * x**k for k, w in enumerate(coef))) for x in range(21)]
    fit = lk.ols(range(21), y, 5)
    np.testing.assert_allclose(fit.coef, np.array(coef, float), rtol=1e-13)
    assert fit.residual_sd <= (0 if ratio == 1 else 1e-14) and fit.stderr.max() < 1e-14


@pytest.mark.parametrize("solver", [lk.ols, lk.gradient_descent, lk.conjugate_gradient])
@pytest.mark.parametrize("degree", [0, 1, 3, 9])
def test_bishop_table(bishop, solver, degree):
    x, y, expected = bishop
    fit = solver(x, y, degree)
    book = np.array(expected["book"]["table_1_1"][f"M={degree}"], float)
    np.testing.assert_allclose(fit.coef, book, rtol=2e-5 * (degree == 9), atol=0.005)
    exact = np.array(expected["x_as_printed"]["ols"][f"M={degree}"]["coef"], float)
    np.testing.assert_allclose(fit.coef, exact, rtol=1e-10)


@pytest.mark.parametrize("solver", [lk.ridge, lk.gradient_descent, lk.conjugate_gradient])
@pytest.mark.parametrize("log_lam", [-18, 0])
@pytest.mark.parametrize("intercept", ["penalised", "free"])
def test_bishop_ridge(bishop, solver, log_lam, intercept):
    x, y, expected = bishop
    exact = expected["x_as_printed"]["ridge_M9"][f"ln_lambda={log_lam},intercept_{intercept}"]
    fit = solver(x, y, 9, np.exp(log_lam), penalize_intercept=intercept == "penalised")
    np.testing.assert_allclose(fit.coef, np.array(exact["coef"], float), rtol=1e-8)
    assert fit.rms == pytest.approx(float(exact["train_rms"]), rel=1e-10)


def test_auto_leave_one_out(reference):
    with pytest.warns(UserWarning, match="5 rows"):
        x, y = lk.read_xy(reference / "real/Auto.csv", "horsepower", "mpg")
    published = [24.231514, 19.248213, 19.334984, 19.424430, 19.033214]
    np.testing.assert_allclose(lk.degree_sweep(x, y, 5).loo_rms[1:] ** 2, published, atol=5e-7)
