"""What the conditioning explorer measures, against fractions, plain loops and SciPy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.linalg import hilbert, invhilbert
from scipy.sparse.linalg import cg

import labkit as lk
from labkit import explorers
from labkit.experiments import UNIT, WIDE
from labkit.explorers import bases
from labkit.explorers.bases import BASES, CLOSE, design, measure
from labkit.text import number

x, y = UNIT.but(n=15).draw(0)


def rational_design(degree, basis):
    """The design matrix on [0, 1], in fractions."""
    points = np.array([Fraction(value) for value in x])
    t = points if basis == "powers" else 2 * points - 1
    columns = [t**0, t]
    while len(columns) <= degree:
        last = t * columns[-1]
        columns.append(2 * last - columns[-2] if basis == "chebyshev" else last)
    return np.column_stack(columns)


def inverse(A):
    """Gauss–Jordan elimination, which needs no pivoting on a positive definite matrix."""
    size = len(A)
    rows = np.hstack([A, np.eye(size, dtype=int).astype(object)])
    for i in range(size):
        pivot = rows[i] / rows[i, i]
        rows = rows - np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, size:]


def fractions(values):
    return np.array([Fraction(value) for value in values])


def is_close(X, w, fitted):
    return np.linalg.norm(X @ w - fitted) <= CLOSE * np.linalg.norm(y)


@pytest.mark.parametrize("basis, degree", [*((basis, 9) for basis in BASES), ("powers", 14)])
def test_kappa_and_the_digits_agree_with_rational_arithmetic(basis, degree):
    X = rational_design(degree, basis)
    A = X.T @ X
    A_inverse = inverse(A)
    found = measure(x, y, degree, basis)
    kappa = np.linalg.norm(A.astype(float), 2) * np.linalg.norm(A_inverse.astype(float), 2)
    assert found.kappa == pytest.approx(kappa, rel=1e-3)
    best = A_inverse @ (X.T @ fractions(y))
    for name, weights in found.weights.items():
        miss = (X @ (fractions(weights) - best)).astype(float)
        digits = -math.log10(np.linalg.norm(miss) / np.linalg.norm(y))
        assert found.digits[name] == pytest.approx(np.clip(digits, 0, 53 * math.log10(2)))


def test_kappa_of_many_points_approaches_that_of_hilberts_matrix():
    many = np.linspace(0, 1, 2001)
    kappa = np.linalg.norm(hilbert(5), 2) * np.linalg.norm(invhilbert(5), 2)
    assert measure(many, np.exp(many), 4, "powers").kappa == pytest.approx(kappa, rel=0.02)


@pytest.mark.parametrize("basis, degree", [("powers", 2), ("centred", 4), ("chebyshev", 9)])
def test_descents_steps_are_those_of_the_plain_loop(basis, degree):
    X = design(x, degree, basis, (0, 1))
    fitted = lk.ols(x, y, degree)(x)
    rate = 1 / np.linalg.eigvalsh(X.T @ X)[-1]
    w = np.zeros(degree + 1)
    steps = 0
    while not is_close(X, w, fitted):
        w = w - rate * X.T @ (X @ w - y)
        steps += 1
    assert measure(x, y, degree, basis).descent_steps == steps


def test_a_count_too_long_to_run_agrees_with_leaps():
    steps = measure(x, y, 7, "powers").descent_steps
    assert steps > 1e9
    X = design(x, 7, "powers", (0, 1))
    fitted = lk.ols(x, y, 7)(x)
    assert not is_close(X, lk.gradient_descent(x, y, 7, steps=int(0.99 * steps)).coef, fitted)
    assert is_close(X, lk.gradient_descent(x, y, 7, steps=int(1.01 * steps)).coef, fitted)


@pytest.mark.parametrize("basis, degree", [("powers", 2), ("centred", 5), ("chebyshev", 9)])
def test_cgs_steps_are_scipys(basis, degree):
    X = design(x, degree, basis, (0, 1))
    fitted = lk.ols(x, y, degree)(x)
    close = []
    cg(X.T @ X, X.T @ y, rtol=1e-12, callback=lambda w: close.append(is_close(X, w, fitted)))
    assert measure(x, y, degree, basis).cg_steps == close.index(True) + 1


def test_what_cannot_be_counted_is_infinite():
    found = measure(1000 + x, y, 9, "powers")
    assert found.kappa == found.descent_steps == found.cg_steps == math.inf
    assert found.digits["solve"] < 1 < 13 < measure(1000 + x, y, 9, "chebyshev").digits["solve"]


def test_a_singular_matrix_leaves_no_digits():
    found = measure(np.array([0, 1e-200]), np.array([1.0, -1]), 1, "powers")  # x² underflows
    assert np.isnan(found.weights["solve"]).all()
    assert found.digits["inv"] == found.digits["solve"] == 0


@pytest.mark.parametrize(
    "arguments, reason",
    [
        ((x, y, 15, "powers"), "needs 16 distinct x"),
        ((x, y, 3, "legendre"), "choose from powers, centred, chebyshev"),
        ((x, 0 * y, 3, "powers"), "every y is zero"),
    ],
)
def test_a_problem_that_cannot_be_measured_is_refused(arguments, reason):
    with pytest.raises(ValueError, match=reason):
        measure(*arguments)


@pytest.mark.parametrize("setting", [UNIT, UNIT.but(noise=0), WIDE])
def test_the_basis_changes_the_numbers_and_not_the_curve(setting):
    explorer = explorers.conditioning(3, setting)
    points = setting.but(n=15).draw(3)
    best = lk.ols(*points, 9)
    texts = set()
    for basis in BASES:
        explorer.controls["basis"].value = basis
        [curve] = [line for line in explorer.frame.panels[0].lines if line.label == "lstsq"]
        assert abs(curve.y - best(curve.x)).max() < 1e-6 * abs(curve.y).max()
        found = measure(*points, 9, basis)
        assert f"κ = {number(found.kappa, 2)}" in " ".join(explorer.text.split())
        assert f"CG {found.cg_steps}" in " ".join(explorer.text.split())
        texts.add(explorer.text)
    assert len(texts) == len(BASES)


def test_the_explorer_gives_a_bound_and_never_a_cap_as_a_count():
    text = explorers.conditioning(0, UNIT.but(domain=(1000, 1001))).text
    text = " ".join(text.split())
    assert "κ > 10²⁸" in text and f"GD not counted, CG > {bases.MOST_CG_STEPS}" in text
