"""Settings give the textbook iteration, step for step, and the status is true."""

import numpy as np
import pytest

import labkit as lk
from labkit.experiments import UNIT, WIDE

x, y = UNIT.but(n=15).draw(0)
LINE = [-10, 0, 10], [-19, 1, 21], 1


@pytest.mark.parametrize("steps, momentum", [(0, 0), (7, 0), (256, 0), (12_345, 0), (3001, 0.9)])
@pytest.mark.parametrize("lam, held", [(0, True), (0.01, True), (0.01, False)])
def test_descent_is_the_plain_loop(steps, momentum, lam, held):
    X, start = np.vander(x, 15, increasing=True), np.linspace(-1, 1, 15)
    penalty, path, move = lam * np.r_[held, np.ones(14)], [start], 0
    for _ in range(steps):
        move = momentum * move - 0.1 * (X.T @ (X @ path[-1] - y) + penalty * path[-1]) / len(y)
        path.append(path[-1] + move)
    settings = {"lr": 0.1, "steps": steps, "momentum": momentum, "start": start}
    fit = lk.gradient_descent(x, y, 14, lam, penalize_intercept=held, **settings)
    assert fit.steps == fit.history.step[-1] == steps and len(fit.history.step) < 400
    w = np.array(path)[fit.history.step]
    np.testing.assert_allclose(fit.history.w, w, atol=1e-11)
    losses = (((w @ X.T - y) ** 2).sum(axis=1) + w**2 @ penalty) / 2
    np.testing.assert_allclose(fit.history.loss, losses, rtol=1e-10)
    np.testing.assert_allclose(fit(x), X @ path[-1], atol=1e-10)
    assert fit.loss == pytest.approx(losses[-1])


def test_steps_alone_uses_a_safe_rate_and_lr_alone_runs_to_convergence():
    data = WIDE.draw(0)
    assert (np.diff(lk.gradient_descent(*data, 9, steps=100).history.loss) < 0).all()
    fit = lk.gradient_descent(*data, 3, lr=0.01)
    assert fit.converged
    assert not lk.gradient_descent(*data, 3, lr=0.01, steps=fit.steps // 2).converged
    assert lk.gradient_descent(x, y, 14, lr=0.1).steps == 10**12


def test_the_limit_is_two_over_the_top_eigenvalue():
    X = np.vander(x, 6, increasing=True)
    for held in (True, False):
        top = np.linalg.eigvalsh(X.T @ X + 3 * np.diag(np.r_[held, np.ones(5)])).max()
        assert lk.max_stable_lr(x, 5, 3, penalize_intercept=held) == pytest.approx(30 / top)
    assert lk.max_stable_lr([2, 2], 1) == pytest.approx(0.4)


@pytest.mark.parametrize("steps", [200, 2000, None])
def test_at_and_past_the_limit(steps):
    at, past, far = (lk.gradient_descent(*LINE, lr=lr, steps=steps) for lr in (0.03, 0.06, 1e300))
    assert not at.converged and "at the limit of 0.03" in repr(at)
    for fit in (past, far):
        assert fit.status == "diverged" and "above the limit of 0.03" in repr(fit)
        assert np.isfinite([*fit.coef, fit.rms, fit(1), *fit.history.loss]).all()


def test_a_stopping_rule_is_not_convergence():
    data, start = WIDE.draw(0), np.full(8, 0.5)
    fit = lk.conjugate_gradient(*data, 7, precondition=False, tol=1e-5, start=start)
    assert fit.status == "stopped" and "lower tol" in repr(fit) and fit.stderr is None


@pytest.mark.parametrize("solver", [lk.gradient_descent, lk.conjugate_gradient])
def test_a_start_does_not_change_where_defaults_end(solver):
    start = np.arange(6.0)
    fit = solver(x, y, 5, 1e-3, start=start)
    np.testing.assert_allclose(fit.history.w[0], start, atol=1e-9)
    np.testing.assert_allclose(fit.coef, lk.ridge(x, y, 5, 1e-3).coef, rtol=1e-8)


def test_textbook_cg_matches_scipy():
    from scipy.sparse.linalg import cg

    X, path = np.vander(x, 4, increasing=True), []
    A, b = X.T @ X + 0.1 * np.eye(4), X.T @ y
    cg(A, b, rtol=1e-7, callback=lambda w: path.append(w.copy()))
    fit = lk.conjugate_gradient(x, y, 3, 0.1, precondition=False, tol=1e-7)
    np.testing.assert_allclose(fit.history.w[1:], path, rtol=1e-6)


def test_sgd_with_one_batch_is_descent():
    ours = lk.sgd(x, y, 4, 0.1, lr=0.2, epochs=50, batch_size=15)
    np.testing.assert_allclose(ours.coef, lk.gradient_descent(x, y, 4, 0.1, lr=0.2, steps=50).coef)


def test_sgd_is_the_plain_loop():
    X, w, rng = np.vander(x, 4, increasing=True), np.zeros(4), np.random.default_rng(5)
    for epoch in range(6):
        for rows in np.split(rng.permutation(15), [4, 8, 12]):
            gradient = X[rows].T @ (X[rows] @ w - y[rows]) / len(rows) + 0.5 * w / 15
            w = w - 0.3 / (1 + 0.2 * epoch) * gradient
    fit = lk.sgd(x, y, 3, 0.5, lr=0.3, epochs=6, batch_size=4, decay=0.2, seed=5)
    np.testing.assert_allclose(fit.coef, w)
    assert fit.steps == 24 and fit.status == "stopped"


@pytest.mark.parametrize(
    "data, degree, lam",
    [
        ((x, y), 5, 0),
        ((x, y), 14, 1e-3),
        (WIDE.draw(1), 9, 0),
        ((1950 + 70 * x, y), 4, 0),
        (UNIT.but(n=40_000).draw(0), 9, 0),
        (([-1, 0, 1], [1, -2, 1]), 1, 0),
    ],
)
def test_default_sgd_ends_near_the_minimiser(data, degree, lam):
    at = np.linspace(min(data[0]), max(data[0]))
    assert abs(lk.sgd(*data, degree, lam)(at) - lk.ridge(*data, degree, lam)(at)).max() < 0.05


@pytest.mark.parametrize("lr, epochs", [(0.06, 300), (0.04, 20), (1e200, 3)])
def test_sgd_says_when_it_diverges(lr, epochs):
    fit = lk.sgd(*LINE, lr=lr, epochs=epochs)
    assert fit.status == "diverged" and np.isfinite(fit.coef).all()


@pytest.mark.parametrize("solver", [lk.gradient_descent, lk.conjugate_gradient])
def test_descending_to_a_curve_of_zero(solver):
    fit = solver([-1, 0, 1], [0, 0, 0], 1, start=[1, 2])
    assert fit.converged and abs(fit.coef).max() < 1e-12


def test_a_tiny_or_a_level_curve_does_not_converge_too_soon():
    assert not lk.gradient_descent(x, y, 3, 1e14, steps=0).converged
    assert lk.gradient_descent(x, y, 3, 1e14, lr=1e160, steps=5).status == "diverged"
    assert lk.gradient_descent(x, y + 1e7, 3, lr=0.5).rms == pytest.approx(lk.ols(x, y, 3).rms)


def test_the_explorer_says_that_a_converged_curve_differs_only_between_the_points():
    from labkit.explorers import everything

    explorer = everything(method="conjugate gradients", n=10, lam=0)
    differing = 0
    for degree in range(10, 26):  # which of these converge depends on rounding
        explorer.controls["degree"].value = degree
        converged = "not converged" not in explorer.frame.status
        if "rounding" in explorer.frame.alarm:
            assert ("Between the points" in explorer.frame.alarm) == converged
            differing += converged
    assert differing
