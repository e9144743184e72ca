"""Seeded property tests against exact rational arithmetic."""

import numpy as np
import pytest
import truth

import labkit as lk
from labkit.experiments import UNIT, WIDE
from labkit.numerics import reduction

SOLVERS = [lk.ridge, lk.gradient_descent, lk.conjugate_gradient]


def short(values):
    """Round to 20 bits of the range, which keeps the exact arithmetic quick."""
    unit = 2.0 ** (np.ceil(np.log2(np.ptp(values))) - 20)
    return np.round(values / unit) * unit


def lab_problem(seed):
    rng = np.random.default_rng(seed)
    setting, n = (WIDE, rng.integers(30, 70)) if seed % 2 else (UNIT, rng.integers(5, 40))
    degree = int(rng.integers(0, 26 if setting is UNIT else min(n // 2, 25) + 1))
    lam = [0.0, 2.0**-40, 2.0 ** rng.integers(-40, 7)][seed % 3]
    return *map(short, setting.but(n=n).draw(seed)), degree, lam, bool(rng.integers(3))


SPREADS = {
    "years": lambda rng, n: 1950 + short(np.linspace(0, 74, n)),
    "timestamps": lambda rng, n: 1.7e9 + np.round(rng.uniform(0, 1e5, n)),
    "tiny": lambda rng, n: short(np.linspace(1e-7, 1e-6, n)),
    "huge": lambda rng, n: short(np.linspace(-1e6, 3e6, n)),
    "clustered": lambda rng, n: short(rng.integers(0, 3, n) + 1e-3 * rng.normal(size=n)),
    "repeated": lambda rng, n: np.arange(n) % 7.0,
    "skewed": lambda rng, n: short(rng.lognormal(size=n)),
}


def awkward(kind, n):
    rng = np.random.default_rng(n)
    x = SPREADS[kind](rng, n)
    return x, short(np.sin(6 * (x - x.min()) / np.ptp(x)) + 0.1 * rng.normal(size=n))


def assert_right(fit, w, x):
    assert fit.converged
    if fit.unique or fit.history is None:
        assert truth.gap(fit, w, x) < 1e-6
    else:  # an iteration has only to agree with the smallest solution at the data
        target = truth.curve(w, x)
        assert abs(fit(x) - target).max() < 1e-6 * abs(target).max()


@pytest.mark.parametrize("seed", range(48))
def test_defaults_give_the_minimiser_across_the_labs_range(seed):
    x, y, degree, lam, held = lab_problem(seed)
    w = truth.coefficients(x, y, degree, lam, held)
    for solver in SOLVERS:
        assert_right(solver(x, y, degree, lam, penalize_intercept=held), w, x)
    fit = lk.ridge(x, y, degree, lam, penalize_intercept=held)
    np.testing.assert_allclose(
        fit.coef, np.array(w, float), rtol=1e-7 if lam else 2e-15, atol=1e-30
    )
    assert fit.rms == pytest.approx(np.sqrt(np.mean((truth.curve(w, x) - y) ** 2)), abs=1e-9)


@pytest.mark.parametrize("kind", SPREADS)
@pytest.mark.parametrize("n, degree", [(5, 6), (40, 3), (40, 14), (1500, 6), (1500, 12)])
@pytest.mark.parametrize("lam", [0, 2.0**-10])
def test_awkward_x_is_right_or_refused(kind, n, degree, lam):
    x, y = awkward(kind, n)
    w = truth.coefficients(x, y, degree, lam)
    solvers = [*SOLVERS, lambda x, y, degree, lam: lk.ridge_path(x, y, degree, [lam, 1]).fits[0]]
    if not lam:
        solvers.append(lambda x, y, degree, lam: lk.degree_sweep(x, y, degree).fits[-1])
    only_moved = kind in ("years", "timestamps", "tiny", "huge")
    promised = only_moved and not lam or kind == "years" and degree <= 6
    for solver in solvers:
        try:
            fit = solver(x, y, degree, lam)
        except ValueError as refusal:
            assert "too clustered" in str(refusal) and not promised
            assert solver in SOLVERS[1:]
        else:
            assert_right(fit, w, x)


@pytest.mark.parametrize("kind", ["years", "timestamps"])
@pytest.mark.parametrize("lam", [0, 1])
def test_degree_25_far_from_zero(kind, lam):
    x, y = awkward(kind, 60)
    assert_right(lk.ridge(x, y, 25, lam), truth.coefficients(x, y, 25, lam), x)


@pytest.mark.parametrize("spread", ["uniform", "normal", "exponential", "lognormal"])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_many_points_lose_no_digits(spread, noise):
    rng = np.random.default_rng(1)
    x = short(getattr(rng, spread)(size=20_000))
    y = 1000 + np.cos(x / x.max()) + noise * rng.normal(size=len(x))
    w, fit = truth.coefficients(x, y, 7), lk.ols(x, y, 7)
    assert truth.gap(fit, w, x) < 1e-11
    assert fit.rms == pytest.approx(np.sqrt(np.mean((fit(x) - y) ** 2)), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("n", [50, 399, 400, 1000])
def test_last_digits_survive_a_huge_residual(n):
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 20, n)
    X = np.vander(x / 20, 6)
    noise = 1e7 * rng.normal(size=n)
    y = np.polyval(np.ones(6), x) + noise - X @ np.linalg.lstsq(X, noise)[0]
    exact = np.array(truth.coefficients(x, y, 5), float)
    np.testing.assert_allclose(lk.ols(x, y, 5).coef, exact, rtol=2e-15)


def test_a_wild_curve_still_passes_through_its_points():
    x, y = np.arange(1, 11) * 1e5, np.arange(10.0) % 3
    np.testing.assert_allclose(lk.ols(x, y, 25)(x), y, atol=1e-12)


@pytest.mark.parametrize(
    "x, degree",
    [
        (np.linspace(0, 1, 9), 7),
        (np.linspace(0, 1, 24), 21),  # the end points' leverage is 1 to eleven digits
        (np.r_[np.linspace(0, 1, 9), 1000], 4),  # and here it is 1 to rounding
        (np.arange(1990.0, 2002), 6),
        (np.array([1.0, 1, 2, 2, 4, 4]), 2),
    ],
)
def test_leave_one_out_is_exact(x, degree):
    x, y = np.round(x * 256) / 256, short(np.random.default_rng(degree).normal(size=len(x)))
    sweep = lk.degree_sweep(x, y, degree)
    for d in (1, degree):
        assert sweep.loo_rms[d] == pytest.approx(truth.leave_one_out(x, y, d), rel=1e-6)
    lams, held = [1.0, 0.0, 2.0**-40], degree % 2 == 1
    path = lk.ridge_path(x, y, min(degree, 9), lams, penalize_intercept=held)
    expected = [truth.leave_one_out(x, y, min(degree, 9), lam, held) for lam in lams]
    np.testing.assert_allclose(path.loo_rms, expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_lasso_meets_its_optimality_conditions(seed):
    x, y, degree, _, held = lab_problem(seed)
    degree, lam = min(degree, 12), 2.0 ** -(seed + 1)
    fit = lk.lasso(x, y, degree, lam, penalize_intercept=held)
    A, b = (np.array(part, object) for part in truth.normal_equations(x, y, degree))
    pull = (b - A @ np.array(truth.exact(fit.coef), object)).astype(float)
    rounding = 2e-16 * abs(A).astype(float) @ abs(fit.coef)  # from storing the weights as floats
    penalty = np.r_[lam * held, [lam] * degree]
    allowed = np.where(fit.coef == 0, penalty, 0) + rounding
    assert (abs(pull - penalty * np.sign(fit.coef)) <= allowed).all()
    np.testing.assert_allclose(fit(x), np.polyval(fit.coef[::-1], x), atol=1e-8)


@pytest.mark.parametrize("x", [[-1, 0, 1], [2015, 2016, 2020], [1e-5, 2e-5, 4e-5]])
def test_lasso_copes_with_more_terms_than_points(x):
    fit = lk.lasso(x, [2, 1, 4], 6, 1e-8)
    assert 1 < np.count_nonzero(fit.coef) <= 3
    assert fit.loss < lk.lasso(x, [2, 1, 4], 0, 1e-8).loss / 2


def test_lower_degrees_still_count_repeated_points():
    x = np.repeat([-2.0, -1, 0, 1, 2, 3], [1, 4, 2, 1, 3, 1])
    y = x + np.array([0, 1, -2, 0.5, 0.25, 0, -1, 1, 0.5, 0, -0.5, 0]) / 8
    y -= float(truth.coefficients(x, y, 1)[0])  # an intercept of nearly zero has to be refined
    for fit in (lk.degree_sweep(x, y, 8).fits[1], lk.auto_fit(x, y)):
        exact = np.array(truth.coefficients(x, y, fit.degree), float)
        np.testing.assert_allclose(fit.coef, exact, rtol=1e-10)


OUTLIER = np.r_[np.arange(29) / 32, 1024]


def test_a_wild_lasso_is_right_at_its_points():
    y = np.sin(6 * OUTLIER)
    fit = lk.lasso(OUTLIER, y, 9, 1e-3)
    np.testing.assert_allclose(fit(OUTLIER[:-1]), np.polyval(fit.coef[::-1], OUTLIER[:-1]))
    assert fit.rms == pytest.approx(np.sqrt(np.mean((fit(OUTLIER) - y) ** 2))) and fit.rms < 0.1


@pytest.mark.parametrize("offset", [0, 2.0**30, 2.0**40])
def test_an_offset_in_y_costs_no_digits(offset):
    x, y = np.arange(20) / 16, np.round(UNIT.but(n=20).draw(0)[1] * 1024) / 1024
    assert lk.degree_sweep(x, y + offset, 15).loo_rms[15] == pytest.approx(
        truth.leave_one_out(x, y, 15), rel=1e-6
    )
    path = lk.ridge_path(8 * x[:10], y[:10] + offset, 9, [2.0**-26, 1], penalize_intercept=False)
    assert path.loo_rms[0] == pytest.approx(
        truth.leave_one_out(8 * x[:10], y[:10], 9, 2.0**-26, False)
    )
    assert lk.ridge_path(x, y + offset, 15, [0, 1]).loo_rms[0] == pytest.approx(
        lk.degree_sweep(x, y, 15).loo_rms[15]
    )
    for at, degree in [(np.arange(20.0) % 4, 3), (np.r_[x[:-1], 10], 6)]:
        exact = np.array(truth.coefficients(at, y + offset, degree), float)
        np.testing.assert_allclose(lk.ols(at, y + offset, degree).coef, exact, rtol=2e-15)
        np.testing.assert_allclose(
            lk.degree_sweep(at, y + offset, degree).fits[-1].coef, exact, rtol=1e-10
        )


def test_leave_one_out_of_wild_penalised_fits():
    x, y, lams = 4.0 * np.arange(8), np.arange(8) % 3, [2.0**-40, 1]
    expected = [truth.leave_one_out(x, y, 16, lam) for lam in lams]
    np.testing.assert_allclose(lk.ridge_path(x, y, 16, lams).loo_rms, expected, rtol=1e-9)


@pytest.mark.parametrize("noise", [0, 1e-9, 1e-4])
@pytest.mark.parametrize("degree", [3, 9])
def test_hardly_any_noise_takes_one_pass_and_loses_no_digits(monkeypatch, degree, noise):
    passes = []
    sums = reduction._sums

    def counted(*arguments, **options):
        passes.append(arguments)
        return sums(*arguments, **options)

    monkeypatch.setattr(reduction, "_sums", counted)
    rng = np.random.default_rng(degree)
    x = short(rng.uniform(0, 1, 3000))
    y = 1 + x - 3 * x**3 + noise * rng.normal(size=len(x))
    fit = lk.ols(x, y, degree)
    w = truth.coefficients(x, y, degree)
    assert len(passes) == 1
    assert truth.gap(fit, w, x) < 1e-14
    true_rms = np.sqrt(np.mean((truth.curve(w, x) - y) ** 2))
    assert fit.rms == pytest.approx(true_rms, rel=1e-12, abs=1e-15)
