"""A student's own solver, as students really write them."""

import itertools
from functools import partial

import numpy as np
import pytest

import labkit as lk
from labkit import plots
from labkit.experiments import UNIT

x, y = UNIT.but(n=15).draw(0)


def by_inverse(X, y, lam):
    return np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T @ y


def descend(X, y, lam, lr=0.5, steps=None):
    w = np.zeros((X.shape[1], 1))
    for _ in itertools.islice(itertools.count(), steps):
        w -= lr * (X.T @ (X @ w - y[:, None]) + lam * w) / len(y)
        yield w


def vandal(X, y, lam):
    w = by_inverse(X, y, lam)
    X[:], y[:] = 0, 0
    return w


@pytest.mark.parametrize(
    "solve",
    [
        by_inverse,
        vandal,
        lambda *system: by_inverse(*system).tolist(),
        lambda X, y, lam: np.asmatrix(X.T @ X + lam * np.eye(4)).I * (X.T @ y)[:, None],
        partial(descend, steps=20_000),
    ],
)
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_right_solver_converges(solve):
    fit = lk.fit_with(solve, x, y, 3, 0.1)
    assert fit.converged and "digits are right" in repr(fit) and y.any()
    np.testing.assert_allclose(fit.coef, lk.ridge(x, y, 3, 0.1).coef, rtol=1e-9)


@pytest.mark.parametrize("degree", [3, 9, 13])
def test_the_weights_are_theirs_and_the_digits_are_counted(degree):
    w = by_inverse(np.vander(x, degree + 1, increasing=True), y, 0.0)
    fit, at = lk.fit_with(by_inverse, x, y, degree), np.linspace(0, 1, 999)
    assert fit.coef.tolist() == w.tolist() and fit.converged == (degree == 3)
    best = lk.ols(x, y, degree)(at)
    digits = -np.log10(abs(np.polyval(w[::-1], at) - best).max() / abs(best).max())
    assert int(fit.note.split()[0]) == pytest.approx(max(digits - 0.5, 0), abs=0.6)
    assert fit.rms == pytest.approx(np.sqrt(np.mean((np.polyval(w[::-1], x) - y) ** 2)), rel=1e-3)


def test_iterates_that_are_updated_in_place_make_a_history():
    fit = lk.fit_with(partial(descend, steps=50), x, y, 3)
    ours = lk.gradient_descent(x, y, 3, lr=0.5, steps=50)
    assert (fit.status, fit.steps) == ("stopped", 50)
    np.testing.assert_allclose(fit.history.w, ours.history.w[1:])
    np.testing.assert_allclose(fit.history.loss, ours.history.loss[1:])


def test_an_endless_or_an_exploding_generator_is_stopped():
    assert "limit of 1,000 steps" in repr(lk.fit_with(descend, x, y, 3, steps=1000))
    assert lk.fit_with(lambda *_: itertools.repeat([0, 1]), x, y, 1).steps == 10**6
    wild = lk.fit_with(partial(descend, lr=3), x, y, 3)
    assert wild.status == "diverged" and np.isfinite(wild.coef).all()
    assert lk.fit_with(lambda *_: [1e100, 1], x, y, 1).coef.tolist() == [1e100, 1]


@pytest.mark.parametrize(
    "solve, message",
    [
        (lambda X, y, lam: ..., "not written yet"),
        (lambda X, y, lam: None, "gave nothing"),
        (lambda X, y, lam: iter(()), "gave nothing"),
        (lambda X, y: y, "raised TypeError"),
        (lambda X, y, lam: (1 / 0 for _ in y), "raised ZeroDivisionError"),
        (lambda X, y, lam: y, r"shape \(15,\), but there are 4 weights"),
        (lambda X, y, lam: np.eye(2), r"shape \(2, 2\)"),
        (lambda X, y, lam: (y[:4], 7), "only the weights"),
        (lambda X, y, lam: y[:4] * 1j, "only the weights"),
        (lambda X, y, lam: y[:4] * np.nan, "gave nan"),
        (lambda X, y, lam: [1, 1e200, 1, 1], r"gave 1e\+200"),
        (lambda X, y, lam: iter([[1, 1e200, 1, 1]]), r"gave 1e\+200"),
        (y, "solver itself"),
    ],
)
def test_a_slip_gets_a_plain_message(solve, message):
    with pytest.raises(ValueError, match=message):
        lk.fit_with(solve, x, y, 3)


@pytest.mark.parametrize("solve", [by_inverse, partial(descend, steps=20)])
def test_the_fit_works_in_every_plot(solve):
    fit = lk.fit_with(solve, x, y, 1)
    fits = {"mine": fit, "GD": lk.gradient_descent(x, y, 1, steps=9)}
    panels = plots.curves(x, y, fits), plots.residuals(x, y, fit), plots.contours(x, y, fits)
    for picture in (
        plots.figure(*panels, plots.loss_curves(fits), caption=""),
        plots.own_data(x, y, fit),
    ):
        assert picture.png.startswith(b"\x89PNG")


def test_explore_draws_it_beside_labkits_curve():
    explorer = lk.explore(solve=by_inverse, n=30, degree=3)
    for degree, agrees in ((3, True), (16, False)):
        explorer.controls["degree"].value = degree
        curves = {line.label: line.y for line in explorer.frame.panels[0].lines}
        assert np.allclose(curves["yours"], curves["OLS"]) == agrees and "digit" in explorer.text
    broken = lk.explore(solve=lambda X, y, lam: 1 / 0)
    assert "ZeroDivisionError" in broken.text and broken.frame.panels


@pytest.mark.parametrize("n, excuse", [(8, "XᵀX has no inverse"), (30, "is ill-conditioned")])
def test_explore_says_why_even_a_right_solver_may_fail(n, excuse):
    def gives_up(X, y, lam):
        raise np.linalg.LinAlgError("Singular matrix")

    assert excuse in lk.explore(solve=gives_up, n=n, degree=9).text
    assert "even a right solver" not in lk.explore(solve=gives_up, n=n, degree=2).text
