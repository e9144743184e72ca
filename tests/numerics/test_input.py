"""Inputs that trip up other fitters get the right answer, or an error that names the cause."""

import datetime
import decimal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import numpy as np
import pandas as pd
import pytest

import labkit as lk

EXACT = {
    "ols": lk.ols,
    "ridge": lambda x, y, degree: lk.ridge(x, y, degree, 0),
    "gradient_descent": lk.gradient_descent,
    "conjugate_gradient": lk.conjugate_gradient,
    "lasso": lambda x, y, degree: lk.lasso(x, y, degree, 0),
    "degree_sweep": lambda x, y, degree: lk.degree_sweep(x, y, degree).fits[-1],
    "ridge_path": lambda x, y, degree: lk.ridge_path(x, y, degree, [0]).fits[0],
}
EVERY = EXACT | {"sgd": lk.sgd}
each_exact = pytest.mark.parametrize("solve", EXACT.values(), ids=EXACT)
X, Y, NAN = [0, 1, 2, 3], [1, 4, 7, 10], np.nan
DAYS = ["2024-02-27", "2024-02-28", "2024-03-01", "2024-03-04"]


@pytest.mark.parametrize(
    "x, y, degree, message",
    [
        ([0, 1, NAN, NAN], Y, 1, r"x has 2 missing values \(first at index 2\)"),
        (X, [1, np.inf, 7, 10], 1, r"y has 1 infinite value \(first at index 1\)"),
        (X, [1, 4, None, 10], 1, "y has 1 missing"),
        (X, pd.Series([1, 4, pd.NA, 10], dtype="Int64"), 1, "y has 1 missing"),
        (X, pd.Series([1, 4, pd.NA, 10], dtype=object), 1, "y has 1 missing"),
        (X, np.ma.array(Y, mask=[0, 1, 0, 0]), 1, "y has 1 missing"),
        (np.array(DAYS, "datetime64[ns]"), Y, 1, "dates.*timedelta64"),
        (pd.to_datetime(DAYS, utc=True), Y, 1, "dates"),
        ([datetime.date.fromisoformat(day) for day in DAYS], Y, 1, "dates"),
        (np.array(X, "timedelta64[s]"), Y, 1, "durations"),
        (DAYS, Y, 1, "real numbers, but index 0 is '2024-02-27'"),
        (X, [1j, 4, 7, 10], 1, "real numbers"),
        (set(X), Y, 1, "real numbers"),
        (X, Y[:3], 1, "x has 4 values and y has 3"),
        ([], [], 1, "empty"),
        (np.ones((2, 2)), Y, 1, r"shape \(2, 2\)"),
        (3, 4, 0, "one column"),
        ([[0, 1], [2]], Y, 1, "unequal length"),
        (pd.Series(X), pd.Series(Y)[::-1], 1, "different pandas indexes"),
        (np.array(X) + 1_700_000_000 * 10**9, Y, 1, r"subtract x.min\(\)"),
        ([10**20 + 10**4 * k for k in X], Y, 1, r"subtract x.min\(\)"),
        (X, np.array(Y) * 1e200, 1, "rescale"),
        ([0.7] * 3, [1, 2, 6], 1, "every x is 0.7"),
        (X, Y, -1, "degree must be a whole number"),
        (X, Y, 1.5, "degree must be a whole number"),
        (X, Y, "2", "degree must be a whole number"),
        (X, Y, 10**9, "above the limit of 60"),
    ],
)
def test_bad_data_is_refused_by_every_solver(x, y, degree, message):
    for solve in EVERY.values():
        with pytest.raises(ValueError, match=message):
            solve(x, y, degree)


@pytest.mark.parametrize(
    "solver, settings, message",
    [
        *((s, {"lam": -1}, "lam must be") for s in (lk.ridge, lk.lasso, lk.sgd)),
        (lk.conjugate_gradient, {"lam": NAN}, "lam must be"),
        (lk.ridge_path, {"lams": [1, -1]}, "every lam must be"),
        (lk.gradient_descent, {"lr": 0}, "lr must be"),
        (lk.gradient_descent, {"steps": -1}, "steps must be"),
        (lk.gradient_descent, {"momentum": 0.5}, "needs lr"),
        (lk.gradient_descent, {"lr": 0.1, "momentum": 1}, "below 1"),
        (lk.gradient_descent, {"start": [1, 2, 3]}, "degree 1 needs 2"),
        (lk.conjugate_gradient, {"tol": -1}, "tol must be"),
        (lk.sgd, {"batch_size": 0}, "batch_size must be"),
        (lk.sgd, {"decay": 1}, "needs lr"),
    ],
)
def test_bad_settings_are_refused(solver, settings, message):
    with pytest.raises(ValueError, match=message):
        solver(X, Y, 1, **settings)


@each_exact
@pytest.mark.parametrize(
    "x, y, coef",
    [
        (
            range(2015, 2025),
            [-98, -41, -8, 7, 10, 7, 4, 7, 22, 55],
            [-8242399913, 12241196, -6060, 1],
        ),
        ([0.7] * 3, [1, 2, 6], [3]),
        ([1, 1, 2, 2, 4, 4], [0, 2, 3, 5, 15, 17], [0, 0, 1]),
        ([2, 3, 4, 5, 6], [13, 26, 45, 70, 101], [5, -2, 3]),
        ([-1, 0, 1], [1, -2, 1], [0, 0]),
        ([-1, 0, 1], [0, 0, 0], [0, 0]),
        (X, [[1], [4], [7], [10]], [1, 3]),
        (pd.Series(X, list("abcd")), pd.DataFrame({"y": Y}, list("abcd")), [1, 3]),
        (np.array(X, np.uint8), np.array(Y, np.float16), [1, 3]),
        (np.array(X, np.longdouble), np.array(Y, np.longdouble), [1, 3]),
        ([Fraction(v) for v in X], [decimal.Decimal(v) for v in Y], [1, 3]),
        ([False, True, True], [1, 4, 4], [1, 3]),
    ],
)
def test_right_coefficients(solve, x, y, coef):
    fit = solve(x, y, len(coef) - 1)
    assert fit.converged
    np.testing.assert_allclose(fit.coef, coef, rtol=1e-10, atol=1e-12)


@each_exact
def test_integers_do_not_overflow(solve):
    assert solve(np.arange(6) * 2000, np.arange(6) ** 5, 5)(5000) == pytest.approx(97.65625)


@each_exact
def test_more_terms_than_distinct_x(solve):
    fit = solve([1, 1, 2, 2, 4, 4], [0, 2, 3, 5, 15, 17], 3)
    assert "not unique" in repr(fit) and fit.stderr is None and fit.rms == pytest.approx(1)
    np.testing.assert_allclose(fit([1, 2, 4]), [1, 4, 16])


def test_ols_takes_the_smallest_weights():
    np.testing.assert_allclose(lk.ols([-1, 0, 1], [2, 1, 4], 4).coef, [1, 0.5, 1, 0.5, 1], 1e-15)


def test_the_callers_precision_plays_no_part():
    with flint.ctx.workprec(5):
        test_ols_takes_the_smallest_weights()
        assert lk.ols(X, Y, 1).coef.tolist() == [1, 3] and flint.ctx.prec == 5


def test_fits_on_four_threads_keep_their_digits_and_the_callers_precision():
    x, y = lk.make_data()

    def work(k):
        line = lk.ols(x, y, 1)
        exact = lk.ols(x, y, 12 + k % 9).coef, lk.lasso(x, y, 5, 0.01).coef
        return np.hstack([*exact, line.coef, line.interval(0.5, level=0.5 + k / 100)])

    before, interval = flint.ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # so that threads often change in mid-fit
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(work, range(40)))
    finally:
        sys.setswitchinterval(interval)
    assert flint.ctx.prec == before
    np.testing.assert_array_equal(np.hstack(together), np.hstack([work(k) for k in range(40)]))


def test_coefficients_beyond_float64_are_refused_but_the_curve_is_right():
    for unit in (1e-40, 1e40):
        x = np.arange(20) * unit
        fit = lk.ols(x, np.arange(20) ** 2, 9)
        assert fit(2.5 * unit) == pytest.approx(6.25)
        with pytest.raises(ValueError, match="rescale x"):
            _ = fit.coef


@pytest.mark.parametrize("name", ["ols", "conjugate_gradient", "degree_sweep", "ridge_path"])
def test_memory_does_not_grow_with_the_data(tmp_path, name):
    n = 1_000_000
    x = np.memmap(tmp_path / "x", np.float32, "w+", shape=n)
    x[:] = np.linspace(0, 1, n)
    y = (100 * x).astype(np.int16)
    tracemalloc.start()
    fit = EVERY[name](x, y, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * n and fit(0.5) == pytest.approx(49.5, abs=0.01)  # one float64 copy is 8n


def test_importing_labkit_loads_only_its_arithmetic():
    code = (
        "import sys, numpy, flint; before = set(sys.modules); import labkit;"
        "print(*{m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    # Python 3.15 leaves one of its own modules out of stdlib_module_names.
    assert set(loaded.split()) - {"numpy", "_missing_stdlib_info"} == {"labkit"}
