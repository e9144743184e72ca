"""Equal or proportional noise: found, stated, or left in doubt."""

import numpy as np
import pytest

from labkit import auto_fit, ols
from labkit.measurements.noise import MANY

FIVE = np.array([1, 3, 10, 30, 100.0])
READINGS = np.array([0.016, 0.037, 0.133, 0.375, 1.214])


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def half_width(fit, x, **options):
    return fit.interval(x, **options)[1] - fit(x)


DECADES = np.array([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000.0])


def test_a_calibration_over_three_decades_is_a_line():
    y = np.array([2.91, 5.89, 15.1, 29.7, 60.6, 152, 291, 612, 1480, 3130])
    fit = auto_fit(DECADES, y)
    low, high = fit.interval(750)
    assert fit.degree == 1 and low < 2250 < high < 2350 and "in proportion to y" in fit.note
    assert fit.rms == pytest.approx(rms(fit(DECADES) - y))
    assert fit.r2 == pytest.approx(1 - fit.rms**2 / y.var())
    new = np.ptp(fit.interval([10, 1000], new=True), axis=0)
    assert new[1] / new[0] == pytest.approx(100, rel=0.1)


@pytest.mark.parametrize("x", [DECADES, DECADES[::2], np.r_[0, DECADES], np.logspace(0, 3, 40)])
@pytest.mark.parametrize("share", [0.02, 0.1])
def test_noise_in_proportion_to_y_gives_a_line_and_an_honest_interval(x, share):
    rng, at = np.random.default_rng(len(x)), np.linspace(1, x[-1], 20)
    fits = [auto_fit(x, 3 * x * rng.normal(1, share, len(x))) for _ in range(120)]
    covered = [abs(fit(at) - 3 * at) <= fit.interval(at)[1] - fit(at) for fit in fits]
    assert np.mean([fit.degree == 1 for fit in fits]) >= 0.85 and np.mean(covered) >= 0.85


def test_equal_noise_on_an_exponential_is_taken_as_equal():
    x, rng = np.linspace(0, 1, 30), np.random.default_rng(0)
    fits = [auto_fit(x, np.exp(4 * x) + 0.2 * rng.normal(size=30)) for _ in range(60)]
    assert np.mean([fit.proportional_to is None for fit in fits]) >= 0.95


@pytest.mark.parametrize("x", [FIVE, 4.0 ** np.arange(6), np.arange(1, 13.0), DECADES[:7]])
def test_equal_noise_is_seldom_called_proportional(x):
    rng = np.random.default_rng(0)
    fits = [auto_fit(x, x + rng.normal(0, 0.0025 * x[-1], len(x))) for _ in range(150)]
    assert np.mean([fit.proportional_to is not None for fit in fits]) < 0.1


def test_a_blank_under_tenfold_dilutions_is_seldom_called_proportional():
    x = 10.0 ** np.arange(5)
    readings = 300 + x + np.random.default_rng(0).normal(0, 100, (200, len(x)))
    assert np.mean([auto_fit(x, y).proportional_to is not None for y in readings]) < 0.1


def test_points_that_cannot_tell_get_least_squares_and_the_wider_interval():
    fit = auto_fit(FIVE, READINGS)
    assert fit.coef == pytest.approx(np.polyfit(FIVE, READINGS, 1)[::-1])
    assert "cannot tell" in fit.note and "--noise" in fit.note and "noise=" in fit.note
    stated = [auto_fit(FIVE, READINGS, noise=kind) for kind in ("equal", "proportional")]
    for new in (False, True):
        widths = [half_width(each, FIVE, new=new) for each in stated]
        assert half_width(fit, FIVE, new=new) == pytest.approx(np.max(widths, axis=0))
    assert [type(end) for end in fit.interval(100)] == [float, float]


def test_five_points_with_proportional_noise_are_covered_at_the_top():
    rng = np.random.default_rng(0)
    fits = [auto_fit(FIVE, FIVE * rng.normal(1, 0.02, 5)) for _ in range(150)]
    assert np.mean([abs(fit(100) - 100) <= half_width(fit, 100) for fit in fits]) >= 0.85


def test_stated_equal_noise_is_least_squares_with_no_note():
    y = 3 * DECADES * np.random.default_rng(0).normal(1, 0.02, len(DECADES))
    assert "--noise equal" in auto_fit(DECADES, y).note
    assert auto_fit(DECADES, y, noise="equal").proportional_to is None
    fit = auto_fit(FIVE, READINGS, noise="equal")
    assert not fit.note
    assert fit.interval(100) == pytest.approx(ols(FIVE, READINGS, 1).interval(100))


@pytest.mark.parametrize("sign", [1, -1])
def test_stated_proportional_noise_is_weighted_least_squares(sign):
    x = np.arange(1, 9.0)
    y = sign * (2 + x) * np.random.default_rng(0).normal(1, 0.02, len(x))
    fit = auto_fit(x, y, noise="proportional")
    assert fit.coef == pytest.approx(np.polyfit(x, y, 1, w=1 / abs(fit(x)))[::-1], rel=1e-3)
    assert "in proportion to y" in fit.note and "--noise" not in fit.note


@pytest.mark.parametrize("y", [[7], [2, 6], [3] * 6, [0, 2, 4, 6], [1, 4, 9, 16, 25]])
def test_exact_data_come_back_whatever_the_noise(y):
    x = np.arange(len(y))
    assert auto_fit(x, y, noise="proportional")(x) == pytest.approx(y, abs=1e-9)


def test_one_reading_among_blanks_is_a_suspect():
    y = np.zeros(20)
    y[7] = 5
    assert auto_fit(range(20), y, noise="proportional").outliers.tolist() == [7]


@pytest.mark.parametrize(
    "y, options, words",
    [
        (READINGS, {"noise": "relative"}, '"equal" or "proportional"'),
        (READINGS, {"noise": 0.1}, "pass that as sigma"),
        (READINGS, {"noise": READINGS}, "pass that as sigma"),
        (READINGS, {"noise": "equal", "sigma": 0.1}, "not both"),
        (READINGS - 0.1, {"noise": "proportional"}, "changes sign"),
        (READINGS * 0, {"noise": "proportional"}, "always 0"),
    ],
)
def test_a_noise_that_cannot_be_is_refused(y, options, words):
    with pytest.raises(ValueError, match=words):
        auto_fit(FIVE, y, **options)


def test_the_kind_of_noise_is_found_on_very_many_points():
    x = np.linspace(1, 100, MANY + 1)
    errors = np.random.default_rng(0).normal(0, 0.02, len(x))
    assert auto_fit(x, x + errors).proportional_to is None
    fit = auto_fit(x, x * (1 + errors))
    assert fit.proportional_to and fit.residual_sd == pytest.approx(0.02, rel=0.01)
