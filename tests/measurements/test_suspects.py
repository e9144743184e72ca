"""auto_fit fits every point, and names those that are far from the curve of the others."""

import itertools

import numpy as np
import pytest
from test_auto import GRID, rms, sample, sine

import labkit as lk
from benchmarks.auto import CURVES
from labkit import auto_fit


@pytest.mark.parametrize(
    "x, y",
    [
        ([0, 0.2, 0.4, 0.5, 0.6, 0.7], [0, 0, 0.01, 0.05, 1.1, 14]),
        (range(0, 40, 5), [0, 2.75, 2.84, 2.92, 2.90, 2.97, 2.93, 2.96]),
    ],
    ids=["diode", "saturation"],
)
def test_the_one_informative_point_is_fitted(x, y):
    fit = auto_fit(x, y)
    assert fit.domain == (min(x), max(x)) and fit.rms == pytest.approx(rms(fit(x) - y))
    assert abs(fit(x) - y).max() < 0.1 * np.ptp(y)


@pytest.mark.parametrize("n", [6, 12, 100])
@pytest.mark.parametrize("where, factor", [(0, 10), (-1, 0.1), (-1, 0)])
def test_a_slip_at_the_end_of_a_line(n, where, factor):
    x = np.arange(1.0, n + 1)
    y = 2 * x + np.random.default_rng(n).normal(0, 0.1, n)
    where = [-2, -1] if n > 10 and not factor else [where]
    y[where] *= factor
    fit = auto_fit(x, y)
    assert fit.outliers.tolist() == np.arange(n)[where].tolist()


@pytest.mark.parametrize("typed", [2100, 210, 20100])
def test_a_slip_in_x(typed):
    x = np.arange(2000.0, 2021)
    y = 5 * (x - 2000) + np.random.default_rng(0).normal(size=len(x))
    fit = auto_fit(np.where(x == 2010, typed, x), y)
    assert fit.outliers.tolist() == [10]


@pytest.mark.parametrize("width", [1.5, 2, 4])
@pytest.mark.parametrize(
    "shape", [lambda u: np.exp(-(u**2) / 2), lambda u: 1 / (1 + u**2), lambda u: abs(u) < 2]
)
def test_a_narrow_peak_is_no_mistake(shape, width):
    x, rng = np.arange(200.0), np.random.default_rng(0)
    for centre in (60, 100.3, 150.5):
        y = 100 * shape((x - centre) / width) + rng.normal(size=200)
        assert auto_fit(x, y).outliers.size == 0


def test_a_knee_and_noise_that_grows_with_y_are_no_mistakes():
    assert auto_fit(range(20), [0] * 16 + [1, 5, 12, 25]).outliers.size == 0
    x, rng = np.repeat([1, 2, 5, 10, 20, 50, 100], 3), np.random.default_rng(0)
    ys = 3 * x * rng.normal(1, 0.02, (200, len(x)))
    assert np.mean([auto_fit(x, y).outliers.size > 0 for y in ys]) < 0.05


@pytest.mark.parametrize(
    "typos", [{12: 250}, {29: 590}, {0: -90}, {3: 70, 4: 90, 20: 4.1}, {7: 1500, 8: 170}]
)
@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_typo_is_fitted_and_named(typos, noise):
    x = np.arange(30.0)
    y = 1 + 2 * x + noise * np.random.default_rng(0).normal(size=30)
    y[[*typos]] = [*typos.values()]
    fit = auto_fit(x, y)
    assert fit.outliers.tolist() == [*typos] and f"index {[*typos]}" in repr(fit)
    assert fit.rms == pytest.approx(rms(fit(x) - y), abs=1e-9)
    assert lk.ols(x, y, 1).outliers.size == 0


@pytest.mark.parametrize("n", [8, 40, 5000])
def test_outliers_on_a_curve(n):
    x, y = sample(np.exp if n < 10 else sine, n, 0.02)
    wrong = [2] if n < 10 else [2, 5, 11]
    y[wrong] += 20
    assert auto_fit(x, y).outliers.tolist() == wrong


@pytest.mark.parametrize("n, count", [(50, 4), (100, 5), (100, 15), (201, 10), (3000, 40)])
def test_outliers_do_not_hide_one_another(n, count):
    x, y = sample(lambda x: 2 * x, n, 0.05)
    wrong = np.sort(np.random.default_rng(n).choice(n, count, replace=False))
    y[wrong] += 1000
    assert auto_fit(x, y).outliers.tolist() == wrong.tolist()


def test_a_typo_among_repeats_or_at_a_curves_end():
    x = np.repeat(np.arange(5.0), 4)
    y = x**2 + 0.05 * np.sin(np.arange(20)) + 8 * (np.arange(20) == 9)
    assert auto_fit(x, y).outliers.tolist() == [9]
    assert auto_fit(GRID, sine(GRID) + 50 * (GRID == 1)).outliers.tolist() == [100]


def test_a_last_digit_is_no_mistake():
    x = np.arange(1.0, 21)
    assert auto_fit(x, 20.1 + (x == 8) / 10).outliers.size == 0


def test_clean_data_seldom_get_a_suspect():
    rng, named = np.random.default_rng(1), []
    for f, n, noise in itertools.product(CURVES.values(), (10, 20, 50, 300), (0, 0.01, 0.1)):
        for x in (np.linspace(0, 1, n), *rng.random((3, n))):
            named.append(auto_fit(x, f(x) + noise * rng.normal(size=n)).outliers.size > 0)
    assert np.mean(named) < 0.05
