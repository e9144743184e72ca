"""Exercises on gradient descent and conjugate gradients. Reading on gives the answers away."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from types import FrameType
from typing import Any

import numpy as np

from ..least_squares import normal_equations
from ..numerics import Array
from .borrowing import SOLVERS
from .checker import Case, Exercise, Function
from .fitting import (
    FREE_INTERCEPT,
    NO_PENALTY,
    SYSTEMS,
    TIMES_N,
    WRONG_SIGN,
    but_first,
    design_matrix,
    penalty_slips,
)

UPHILL = "You are going uphill: check the sign of the residual, and of the step."
TOO_LONG = "Your steps are N times too long."
CONJUGATE = (
    "CG needs one step for each weight. Check β, and that changing r does not change p "
    "(`p = r.copy()`)."
)
DIRECT = (*SOLVERS, np.linalg.solve, np.linalg.inv, np.linalg.pinv, np.linalg.lstsq)
CG_STEPS = 1000  # the limit that the task sets
SAME_PATH = 1e-4  # rounding parts two runs of steepest descent by less than this


def _gradient(X: Array, y: Array, w: Array, lam: Any) -> Array:
    return X.T @ (X @ w - y) + lam * w


def _descend(X: Array, y: Array, lam: Any, lr: float, steps: int) -> Array:
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = _step(X, y, w, lam, lr)
    return w


def _step(X: Array, y: Array, w: Array, lam: float, lr: float) -> Array:
    return w - lr * _gradient(X, y, w, lam) / len(y)


def _step_adding(penalty: Function) -> Function:
    """A step on the data term, to which `penalty(lr, n)` times λw is added."""
    return lambda X, y, w, lam, lr: _step(X, y, w, 0, lr) + penalty(lr, len(y)) * lam * w


_UNSTABLE = (*SYSTEMS[0], 2.0, 6)  # at this rate the loss rises with every step


def _descend_hint(results: list[Array], failed: list[Case], _: object) -> str:
    if all(case is _UNSTABLE for case in failed):
        return (
            "It is right until the loss rises. Do you then lower the rate, or stop? That can be "
            "wise, but this exercise asks for the fixed rate `lr` at every step."
        )
    unmoved = results[-1]  # the last case has a rate of zero
    if unmoved.any():
        return "With `lr = 0` your weights are not zero. Do you start from zero, and step by `lr`?"
    return ""


def _cg_step(A: Array, w: Array, r: Array, p: Array, slip: str = "") -> tuple[Array, ...]:
    alpha = r @ r / (r @ A @ r if slip == "alpha" else p @ A @ p)
    new = r + alpha * A @ p * (1 if slip == "sign" else -1)
    ratio = new @ new / (r @ r)
    beta = {"steepest": 0, "inverted": 1 / ratio}.get(slip, ratio)
    return w + alpha * p, new, (r if slip == "stale" else new) + beta * p


def _equations(X: Array, y: Array, lam: float) -> tuple[Array, Array]:
    return X.T @ X + lam * np.eye(X.shape[1]), X.T @ y


def _cg_case(X: Array, y: Array, lam: float) -> tuple[Array, ...]:
    """A state from the middle of a run, where p is no longer r."""
    A, b = _equations(X, y, lam)
    return A, *_cg_step(A, 0 * b, b, b)


def _steepest(X: Array, y: Array, lam: float) -> Iterator[Array]:
    A, b = _equations(X, y, lam)
    w: Array = np.zeros(len(b))
    for _ in range(CG_STEPS):
        r = b - A @ w
        w = w + (r @ r) / (r @ A @ r) * r
        yield w


def _narrow_bowl(n: int, degree: int, lam: float) -> Case:
    """A problem on which descent crawls. y is large, so that no absolute test stops CG early."""
    y = np.random.default_rng(n).normal(0, 1e6, n).round()
    return design_matrix(np.linspace(0, 1, n), degree), y, lam


# The state after one step on Aw = (1, 1, 0): as in any run, r is perpendicular to the last p.
_TINY_A = np.array([[2.0, 0.0, -1.0], [0.0, 6.0, 3.0], [-1.0, 3.0, 4.0]])
_TINY_B = np.array([1.0, 1.0, 0.0])
_TINY_STEP = (_TINY_A, *_cg_step(_TINY_A, np.zeros(3), _TINY_B, _TINY_B))
_CRAWL = (design_matrix(np.array([1.0, 2.0, 3.0]), 2), np.array([2e6, -1e6, 3e6]), 0.01)
_FIRST_B = _equations(*SYSTEMS[0])[1].tolist()
_TINY_Y = (SYSTEMS[0][0], 1e-15 * SYSTEMS[0][1], 0.5)
_FEW_POINTS = _narrow_bowl(8, 7, 1e-4)  # rounding makes CG need more than 8 steps
_MANY_POINTS = _narrow_bowl(30, 7, 1e-3)


def _changes_b(frame: FrameType) -> bool:
    """Whether r and b ended as one array, which is no longer the first case's Xᵀy."""
    r, b = frame.f_locals.get("r"), frame.f_locals.get("b")
    return r is b and isinstance(b, np.ndarray) and b.ravel().tolist() != _FIRST_B


def _cg_hint(results: list[Array], failed: list[Case], frames: list[FrameType]) -> str:
    """Where a run is cut short is the student's choice, so look at which problems it fails."""

    def fails_only(*cases: Case) -> bool:
        return {id(case) for case in failed} <= {id(case) for case in cases}

    if any(map(_changes_b, frames)):
        return "Your r and b are one array, so changing r changes b. Start from `r = b.copy()`."
    if any(np.isnan(w).any() for w in results):
        return (
            "Your weights became NaN. Stop when r is zero, or nearly: another step divides 0 by 0. "
            "If you do stop there, check α, β and the signs."
        )
    if fails_only(_TINY_Y):
        return "It fails only for a tiny y. Do you test the absolute residual, or not start at 0?"
    if fails_only(_FEW_POINTS):
        return "It fails only with few points. Do you stop after N steps? Rounding may need more."
    crawled = results[1]
    if crawled.shape == (3,) and not fails_only(_TINY_Y, _FEW_POINTS, _MANY_POINTS):
        gaps = np.linalg.norm(list(_steepest(*_CRAWL)) - crawled, axis=1)
        if gaps.min() < SAME_PATH * np.linalg.norm(crawled):
            return f"It ends on the path of steepest descent. {CONJUGATE}"
    if fails_only(_FEW_POINTS, _MANY_POINTS):
        return "It falls short where rounding slows CG down. Step until ‖r‖ ≤ 10⁻¹²‖b‖."
    if fails_only(_CRAWL, _FEW_POINTS, _MANY_POINTS):
        return f"It works in a round bowl, but not in a narrow one. {CONJUGATE}"
    return ""


def _finished(r: Array, r0: Array, step: int, n: int, tol: float) -> bool:
    return bool(np.linalg.norm(r) / np.linalg.norm(r0) < tol)


def _small(r: Array, r0: Array, step: int, n: int, tol: float) -> bool:
    return bool(np.linalg.norm(r) < tol)


def _finished_hint(results: list[Array], failed: list[Case], _: object) -> str:
    if all(step >= n and not _finished(r, r0, step, n, tol) for r, r0, step, n, tol in failed):
        return "You stop after N steps. The number of points says nothing about convergence."
    return ""


# Residuals on each side of the goal, in three units, before, at and after step n.
_STOPS = [
    (share * tol * unit * np.array([0.6, -0.8]), unit * np.array([0.0, -1.0]), n + late, n, tol)
    for share, unit, late, (n, tol) in product(
        (0.9, 1.1, 300, 0), (10, 1e-7, 1e5), (-3, -1, 0, 1, 9), [(4, 1e-3), (8, 1e-6)]
    )
]

_RUNS = [
    (*system, *run)
    for system, run in zip(
        SYSTEMS, [(0.1, 2), (0.05, 1), (0.02, 40), (0.2, 7), (0.01, 25), (0.03, 12)]
    )
]
_PLACES = [(X, y, np.cos(2 * np.arange(X.shape[1])).round(1), lam) for X, y, lam in SYSTEMS]

EXERCISES = {
    "gradient": Exercise(
        _gradient,
        _PLACES,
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
    "descent_step": Exercise(
        _step,
        [(*place, lr) for place, lr in zip(_PLACES, (0.1, 0.05, 0.02, 0.2, 0.01, 0.03, 0))],
        {
            "The penalty makes the weights grow. It belongs in the gradient, with the data term.": (
                _step_adding(lambda lr, n: 1)
            ),
            "The penalty now shrinks the weights, but it is still outside the learning rate.": (
                _step_adding(lambda lr, n: -1)
            ),
            "The penalty follows the rate, but has the wrong sign, and is not divided by N.": (
                _step_adding(lambda lr, n: lr)
            ),
            "The penalty is divided by N, but has the wrong sign, and is outside the rate.": (
                _step_adding(lambda lr, n: 1 / n)
            ),
            "The penalty has the right sign and is divided by N, but is outside the rate.": (
                _step_adding(lambda lr, n: -1 / n)
            ),
            TIMES_N: _step_adding(lambda lr, n: -lr),
            WRONG_SIGN: _step_adding(lambda lr, n: lr / n),
            NO_PENALTY: _step_adding(lambda lr, n: 0),
            TOO_LONG: lambda X, y, w, lam, lr: _step(X, y, w, lam, lr * len(y)),
        },
        parts=("w",),
    ),
    "descend": Exercise(
        _descend,
        [*_RUNS, _UNSTABLE, (*SYSTEMS[-1], 0, 3)],
        {
            **penalty_slips(_descend),
            "Your penalty is outside the learning rate, so it shrinks as if λ were λN/lr.": (
                lambda X, y, lam, lr, steps: _descend(X, y, lam * len(y) / (lr or 1), lr, steps)
            ),
            UPHILL: lambda X, y, lam, lr, steps: _descend(X, y, lam, -lr, steps),
            TOO_LONG: lambda X, y, lam, lr, steps: _descend(X, y, lam, lr * len(y), steps),
            "You take one step too few.": (
                lambda X, y, lam, lr, steps: _descend(X, y, lam, lr, steps - 1)
            ),
            "You take one step too many.": (
                lambda X, y, lam, lr, steps: _descend(X, y, lam, lr, steps + 1)
            ),
            "That is the closed form, borrowed in place of the steps. Take them one by one.": (
                lambda X, y, lam, lr, steps: normal_equations(X, y, lam)
            ),
        },
        parts=("w",),
        lenders=DIRECT,
        diagnose=_descend_hint,
    ),
    "cg_step": Exercise(
        _cg_step,
        [_TINY_STEP, *(_cg_case(*system) for system in SYSTEMS if system[0].shape[1] > 2)],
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
    "cg_solver": Exercise(
        normal_equations,
        [SYSTEMS[0], _CRAWL, _FEW_POINTS, _MANY_POINTS, _TINY_Y],
        {
            **penalty_slips(normal_equations),
            "You stop after one step. Is `return` inside your loop?": (
                lambda *case: next(_steepest(*case))
            ),
        },
        parts=("w",),
        lenders=DIRECT,
        diagnose=_cg_hint,
        # Three weights, and room for a start that is yielded too, and for rounding.
        pace=(_CRAWL, 6, f"It gets there, but slowly. {CONJUGATE}"),
    ),
    "finished": Exercise(
        _finished,
        _STOPS,
        {
            "Your test is on the absolute residual, so it depends on the units of y.": _small,
            "Neither of your two conditions is sound. Try y in smaller units; then fewer points.": (
                lambda r, r0, step, n, tol: _small(r, r0, step, n, tol) or step >= n
            ),
        },
        diagnose=_finished_hint,
    ),
}
