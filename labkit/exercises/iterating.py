"""Exercises on gradient descent and conjugate gradients. Reading on gives the answers away."""

from functools import partial
from typing import Any

import numpy as np

from ..numerics import Array
from .checker import Exercise
from .fitting import FREE_INTERCEPT, NO_PENALTY, SYSTEMS, TIMES_N, WRONG_SIGN, but_first

UPHILL = "You are going uphill: check the sign of the residual, and of the step."


def _gradient(X: Array, y: Array, w: Array, lam: Any) -> Array:
    return X.T @ (X @ w - y) + lam * w


def _descend(X: Array, y: Array, lam: Any, lr: float, steps: int) -> Array:
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - lr * _gradient(X, y, w, lam) / len(y)
    return w


def _cg_step(A: Array, w: Array, r: Array, p: Array, slip: str = "") -> tuple[Array, ...]:
    alpha = r @ r / (r @ A @ r if slip == "alpha" else p @ A @ p)
    new = r + alpha * A @ p * (1 if slip == "sign" else -1)
    ratio = new @ new / (r @ r)
    beta = {"steepest": 0, "inverted": 1 / ratio}.get(slip, ratio)
    return w + alpha * p, new, (r if slip == "stale" else new) + beta * p


def _cg_case(X: Array, y: Array, lam: float) -> tuple[Array, ...]:
    """A state from the middle of a run, where p is no longer r."""
    A, b = X.T @ X + lam * np.eye(X.shape[1]), X.T @ y
    return A, *_cg_step(A, 0 * b, b, b)


def _finished(r: Array, r0: Array, step: int, n: int, tol: float) -> bool:
    return bool(np.linalg.norm(r) / np.linalg.norm(r0) < tol)


def _small(r: Array, r0: Array, step: int, n: int, tol: float) -> bool:
    return bool(np.linalg.norm(r) < tol)


EXERCISES = {
    "gradient": Exercise(
        _gradient,
        [(X, y, np.cos(np.arange(X.shape[1])), lam) for X, y, lam in SYSTEMS],
        {
            WRONG_SIGN: lambda X, y, w, lam: _gradient(X, y, w, -lam),
            FREE_INTERCEPT: lambda X, y, w, lam: _gradient(X, y, w, lam * but_first(len(w))),
            TIMES_N: lambda X, y, w, lam: _gradient(X, y, w, lam * len(y)) / len(y),
            NO_PENALTY: lambda X, y, w, lam: _gradient(X, y, w, 0),
            UPHILL: lambda X, y, w, lam: -_gradient(X, y, w, -lam),
            "That points downhill. The gradient points uphill.": lambda *case: -_gradient(*case),
            "That is ∇L/N. The step divides by N; the gradient does not.": (
                lambda X, y, w, lam: _gradient(X, y, w, lam) / len(y)
            ),
            "That is twice the gradient. What becomes of the ½ in the loss?": (
                lambda *case: 2 * _gradient(*case)
            ),
        },
    ),
    "descend": Exercise(
        _descend,
        [(*system, 0.02, steps) for system, steps in zip(SYSTEMS, (5, 40, 12, 100))],
        {
            WRONG_SIGN: lambda X, y, lam, lr, steps: _descend(X, y, -lam, lr, steps),
            "Your penalty is outside the learning rate, so it shrinks as if λ were λN/lr.": (
                lambda X, y, lam, lr, steps: _descend(X, y, lam * len(y) / lr, lr, steps)
            ),
            TIMES_N: lambda X, y, lam, lr, steps: _descend(X, y, lam * len(y), lr, steps),
            FREE_INTERCEPT: (
                lambda X, y, lam, lr, steps: _descend(X, y, lam * but_first(X.shape[1]), lr, steps)
            ),
            NO_PENALTY: lambda X, y, lam, lr, steps: _descend(X, y, 0, lr, steps),
            UPHILL: lambda X, y, lam, lr, steps: _descend(X, y, lam, -lr, steps),
            "Your steps are N times too long.": (
                lambda X, y, lam, lr, steps: _descend(X, y, lam, lr * len(y), steps)
            ),
            "You take one step too few.": (
                lambda X, y, lam, lr, steps: _descend(X, y, lam, lr, steps - 1)
            ),
        },
    ),
    "cg_step": Exercise(
        lambda A, w, r, p: _cg_step(A, w, r, p),
        [_cg_case(*system) for system in SYSTEMS if system[0].shape[1] > 2],
        {
            advice: partial(_cg_step, slip=slip)
            for slip, advice in {
                "alpha": "Your step length uses the curvature along r, but you move along p.",
                "sign": "Your residual moves the wrong way: r = b − Aw must still hold.",
                "steepest": "Your new direction forgets the old one: that is steepest descent.",
                "inverted": "Your β is upside down.",
                "stale": "Your new direction starts from the old residual.",
            }.items()
        },
        parts=("w", "r", "p"),
    ),
    "finished": Exercise(
        _finished,
        [
            (size * np.array([0.6, -0.8]), first * np.array([0.8, 0.6]), step, 8, 1e-6)
            for size, first, step in [
                (1e-8, 1e-7, 1),
                (1e-3, 1e5, 3),
                (1e-2, 1.0, 9),
                (1e-9, 1.0, 4),
                (1e-4, 1.0, 2),
            ]
        ],
        {
            "Your test is on the absolute residual, so it depends on the units of y.": _small,
            "You stop after N steps. The number of points says nothing about convergence.": (
                lambda r, r0, step, n, tol: _finished(r, r0, step, n, tol) or step >= n
            ),
            "Neither of your two conditions is sound. Try y in smaller units; then fewer points.": (
                lambda r, r0, step, n, tol: _small(r, r0, step, n, tol) or step >= n
            ),
        },
    ),
}
