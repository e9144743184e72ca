import tracemalloc

import numpy as np
import pytest

import labkit as lk
from labkit import auto_fit, numerics
from labkit.measurements.choosing import Choice
from labkit.summary import loo_rms

GRID = np.linspace(0, 1, 101)


def sine(x):
    return np.sin(2 * np.pi * x)


def peak(x):
    return 1 / (1 + 100 * (x - 0.4) ** 2)


def sample(f, n=40, noise=0.05, seed=0):
    rng = np.random.default_rng(seed)
    x = np.append(rng.random(n - 2), [0, 1])
    return x, f(x) + noise * rng.standard_normal(n)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("n", [5, 7, 10, 100])
@pytest.mark.parametrize("f", [np.zeros_like, lambda x: 1 + 2 * x])
@pytest.mark.parametrize("digits", [1, 15])
def test_a_noisy_line_comes_back_as_a_line_with_an_honest_interval(f, n, digits):
    lines, covered = [], []
    for seed in range(300):
        x, y = sample(f, n, 0.2, seed)
        fit = auto_fit(x, y.round(digits))
        low, high = fit.interval(GRID)
        lines.append(fit.degree <= 1)
        covered.append((low <= f(GRID)) & (f(GRID) <= high))
    assert np.mean(lines) >= 0.9 and np.mean(covered) >= 0.9


def test_rounded_readings_are_not_an_exact_law():
    assert auto_fit(range(1, 7), [2.1, 3.9, 6.1, 8.1, 9.9, 12.1]).degree == 1
    assert auto_fit(range(5), [0, 1, 4, 9, 16]).degree == 2
    assert auto_fit(range(12), np.arange(12) ** 7).degree == 7


@pytest.mark.parametrize("offset, unit", [(0, 5 / 1023), (-160 / 9, 5 / 9), (273.15, np.pi)])
def test_converted_readings_are_still_rounded(offset, unit):
    assert auto_fit(range(6), offset + unit * np.array([21, 39, 61, 81, 99, 121])).degree == 1


def test_a_bend_through_rounded_readings_has_the_noise_of_their_last_digit():
    t = np.arange(1, 6) / 10
    for g in np.linspace(9, 10.6, 60):
        fit = auto_fit(t, (g / 2 * t**2).round(2))
        low, high = fit.interval(1)
        assert fit.degree == 2 and fit.residual_sd > 0.0028 and low < g / 2 < high
    assert auto_fit(range(40), np.arange(40) ** 2).residual_sd < 1e-9


@pytest.mark.parametrize("n, power", [(4, 2), (5, 2), (5, 3), (6, 3)])
@pytest.mark.parametrize("unit", [1, 2, 2.54, np.pi])
def test_a_few_squares_or_cubes(n, power, unit):
    x = np.arange(1, n + 1)
    assert auto_fit(x, unit * x**power).coef == pytest.approx([0] * power + [unit], abs=1e-10)


@pytest.mark.parametrize("n, slope, noise", [(40, 0.03, 0), (200, 0.02, 0.05), (500, 0.01, 0.15)])
def test_slow_coarse_readings_are_a_line_and_not_a_staircase(n, slope, noise):
    x, rng = np.arange(n), np.random.default_rng(0)
    for start in np.linspace(20, 21, 10):
        assert auto_fit(x, np.round(start + slope * x + noise * rng.normal(size=n))).degree == 1


@pytest.mark.parametrize("height", [1, 5, np.pi])
def test_a_real_step_is_not_taken_for_rounding(height):
    assert auto_fit(GRID, height * (GRID > 0.5))([0.3, 0.7]) / height == pytest.approx(
        [0, 1], abs=0.1
    )


@pytest.mark.parametrize("n", [5, 6, 8])
def test_a_line_on_a_few_random_x(n):
    rng = np.random.default_rng(n)
    x, noise = rng.random((1000, n)), rng.normal(0, 0.2, (1000, n))
    assert np.mean([auto_fit(a, 1 + 2 * a + b).degree == 1 for a, b in zip(x, noise)]) >= 0.9


def test_a_plain_answer_is_exactly_least_squares():
    x, y = sample(lambda x: 1 + 2 * x)
    fit, line = auto_fit(x, y), lk.ols(x, y, 1)
    assert fit.coef == pytest.approx(line.coef, rel=1e-12)
    assert fit.stderr == pytest.approx(line.stderr)
    assert fit.band(GRID) == pytest.approx(line.band(GRID))
    keep = ~np.eye(len(x), dtype=bool)
    gaps = [np.polyval(np.polyfit(x[k], y[k], 1), x[~k]) - y[~k] for k in keep]
    assert loo_rms(fit, x, y) == pytest.approx(rms(gaps))


def test_a_smoothed_answer_says_so_and_reports_itself_truly():
    x, y = sample(peak)
    fit = auto_fit(x, y)
    assert fit.stderr is None and "smoothed" in fit.note and "smoothed" in repr(fit)
    assert fit.rms == pytest.approx(rms(fit(x) - y))
    assert np.polyval(fit.coef[::-1], GRID / 2) == pytest.approx(fit(GRID / 2), abs=1e-5)
    assert fit.residual_sd == pytest.approx(0.05, rel=0.3)


def test_smoothed_leave_one_out_equals_refitting_with_the_same_penalty():
    x, y = sample(peak, n=25)
    fit = auto_fit(x, y)
    assert fit.method == "auto_fit"
    X = Choice(numerics.checks.points(x, y)).curve.whitened.at(x).T
    penalty = np.eye(fit.degree + 1) - X.T @ X

    def refit(keep):
        return np.linalg.solve(X[keep].T @ X[keep] + penalty, X[keep].T @ y[keep])

    assert X @ refit(slice(None)) == pytest.approx(fit(x))
    gaps = [X[~keep] @ refit(keep) - y[~keep] for keep in ~np.eye(len(x), dtype=bool)]
    assert loo_rms(fit, x, y) == pytest.approx(rms(gaps))


def test_it_beats_the_best_cross_validated_degree_and_its_band_holds_the_truth():
    ours, theirs, inside = [], [], []
    for seed in range(40):
        x, y = sample(peak, seed=seed)
        fit = auto_fit(x, y)
        ours.append(rms(fit(GRID) - peak(GRID)))
        theirs.append(rms(lk.degree_sweep(x, y, 15).best(GRID) - peak(GRID)))
        inside.append(abs(fit(GRID) - peak(GRID)) < 2 * fit.band(GRID))
    assert np.mean(ours) < 0.05
    assert np.median(ours) < 0.8 * np.median(theirs)
    assert 0.85 < np.mean(inside) < 0.99


@pytest.mark.parametrize("f", [np.exp, sine, peak])
@pytest.mark.parametrize(
    ("a", "b", "c", "d"), [(1990, 30, 1e6, 5), (0, -1e-9, 0, -1e12), (1.7e9, 86400, -40, 1e-3)]
)
def test_units_do_not_matter(f, a, b, c, d):
    x, y = sample(f)
    fit, other = auto_fit(x, y), auto_fit(a + b * x, c + d * y)
    assert other.degree == fit.degree
    assert (other(a + b * GRID) - c) / d == pytest.approx(fit(GRID), abs=1e-6)
    assert other.band(a + b * GRID) / abs(d) == pytest.approx(fit.band(GRID), rel=1e-4)


@pytest.mark.parametrize(
    ("x", "y", "coef"),
    [
        ([3], [7], [7]),
        ([1, 3], [2, 6], [0, 2]),
        ([0, 1, 2], [1, 3, 5], [1, 2]),
        ([0, 1, 2], [1, 3.1, 5], [31 / 30, 2]),
        ([4, 4, 4], [1, 2, 6], [3]),
        (range(30), [0] * 30, [0]),
        (range(30), [0.1] * 30, [0.1]),
        ([0, 0, 0, 1, 1, 1], [0.9, 1, 1.1, 2.9, 3, 3.1], [1, 2]),
    ],
)
def test_tiny_and_degenerate_data(x, y, coef):
    assert auto_fit(x, y).coef == pytest.approx(coef, abs=1e-12)


@pytest.mark.parametrize("n", [5, 12, 300, 5000])
def test_an_exact_cubic_comes_back(n):
    x = np.linspace(-1, 3, n)
    assert auto_fit(x, 2 - x + 0.5 * x**3).coef == pytest.approx([2, -1, 0, 0.5], abs=1e-10)


@pytest.mark.parametrize(("n", "error"), [(10, 1e-3), (20, 1e-9), (100, 1e-12)])
def test_a_noise_free_sine_is_recovered(n, error):
    x = np.linspace(0, 1, n)
    assert auto_fit(x, sine(x))(GRID) == pytest.approx(sine(GRID), abs=error)


@pytest.mark.parametrize("n", [30, 2000])
@pytest.mark.parametrize(
    "spread",
    [
        lambda u: np.round(4 * u),
        lambda u: np.round(2 * u) + 1e-4 * u,
        lambda u: np.exp(12 * u),
        lambda u: np.append(u[1:], 1e6),
    ],
    ids=["repeated", "clustered", "skewed", "outlying"],
)
def test_awkward_x(spread, n):
    u, noise = sample(np.zeros_like, n)
    x = spread(u)
    truth = (x / x.max()) ** 2
    fit = auto_fit(x, truth + noise)
    assert rms(fit(x) - truth) < 0.04
    assert abs(fit(GRID * x.max())).max() < 2
    assert np.isfinite(fit.band(x)).all()
    assert loo_rms(fit, x, truth + noise) > fit.rms


def test_a_million_points_are_not_copied():
    x, y = sample(sine, 10**6, 0.1)
    auto_fit(*sample(sine))  # builds the tables
    tracemalloc.start()
    fit = auto_fit(x, y)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < x.nbytes
    assert rms(fit(GRID) - sine(GRID)) < 1e-3


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="y has 1 missing value"):
        auto_fit([1, 2, 3], [1, np.nan, 3])


@pytest.mark.parametrize("y", [[100, 37, 13.5, 5], [1, 8, 27, 64], [1, 4, 9]])
def test_too_few_points_for_a_bend_are_said(y):
    fit = auto_fit(range(1, len(y) + 1), y)
    assert fit.undecided and "too few points to tell a bend from noise" in fit.note


@pytest.mark.parametrize("y", [[2.1, 3.9, 6.2, 7.9], [1, 4, 9, 16], [1, 3.1, 5], [1, 2]])
def test_a_few_points_that_a_curve_follows_get_no_note(y):
    assert not auto_fit(range(1, len(y) + 1), y).note


def test_a_titration_is_said_to_be_no_polynomial():
    x = [0, 5, 10, 15, 20, 24, 24.9, 25, 25.1, 26, 30, 40, 50]
    y = [1, 1.18, 1.37, 1.6, 1.95, 2.69, 3.7, 7, 10.3, 11.29, 11.96, 12.36, 12.52]
    assert "no polynomial follows" in auto_fit(x, y).note


def test_a_jump_that_few_points_lie_on_is_said_to_be_no_polynomial():
    x = [0, 5, 10, 15, 20, 22, 24, 24.5, 25, 25.5, 26, 28, 30, 35]
    y = np.array([2.9, 4.1, 4.6, 4.9, 5.3, 5.6, 6.1, 6.4, 8.7, 11, 11.3, 11.7, 11.9, 12.2])
    assert "no polynomial follows" in auto_fit(x, y).note
    repeats = y + np.random.default_rng(0).normal(0, 0.05, (30, len(y)))
    assert np.mean(["no polynomial follows" in auto_fit(x, r).note for r in repeats]) >= 0.9


@pytest.mark.parametrize("n", [5, 8, 13, 60])
def test_mere_noise_is_seldom_taken_for_a_shape(n):
    notes = [auto_fit(*sample(sine, n, 0.3, seed)).note for seed in range(150)]
    assert np.mean(["no polynomial" in note for note in notes]) < 0.05
