"""Exercises on gradient descent and conjugate gradients. Reading on gives the answers away."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.linalg import inv, lstsq, norm, pinv, solve

from ..language import _, joined
from ..least_squares import normal_equations
from ..numerics import Array
from .borrowing import SOLVERS, Calls
from .checker import Case, Exercise, Function
from .fitting import DESCENDING, SYSTEMS, TIMES_N, design_matrix, penalty_slips

UPHILL = _("You are going uphill: check the sign of the residual, and of the step.")
CONJUGATE = _(
    "CG needs at most m + 1 steps. Check β, and that changing r does not change p (`p = r.copy()`)."
)
IGNORES_STEPS = _(
    "Your result does not follow `steps`. Take exactly that many steps: do not fix their "
    "number, run until convergence, or use the closed form."
)
DIRECT = (*SOLVERS, solve, inv, pinv, lstsq)
CG_STEPS = 1000  # the limit that the task sets
SAME_PATH = 1e-4  # rounding parts two runs of steepest descent by less than this
NEAR_MINIMUM = 0.02  # relative; a loop that runs until convergence may stop this far away


def _gradient(X: Array, y: Array, w: Array, lam: Any) -> Array:
    return X.T @ (X @ w - y) + lam * w


def _step(X: Array, y: Array, w: Array, lam: float, lr: float) -> Array:
    return w - lr * _gradient(X, y, w, lam) / len(y)


def _descend(
    X: Array, y: Array, lam: float, lr: float, steps: int, step: Function = _step
) -> Array:
    w = np.zeros(X.shape[1])
    for _count in range(steps):
        w = step(X, y, w, lam, lr)
    return w


def _step_adding(penalty: Function) -> Function:
    """A step on the data term, to which `penalty(lr, n)` times λw is added."""
    return lambda X, y, w, lam, lr: _step(X, y, w, 0, lr) + penalty(lr, len(y)) * lam * w


_STEP_SLIPS = {
    **penalty_slips(_step, place=3),
    _("The penalty makes the weights grow. It belongs in the gradient, with the data term."): (
        _step_adding(lambda lr, n: 1)
    ),
    _("The penalty shrinks the weights, but it is still outside the learning rate."): (
        _step_adding(lambda lr, n: -1)
    ),
    _("The penalty follows the rate, but has the wrong sign, and is not divided by N."): (
        _step_adding(lambda lr, n: lr)
    ),
    _("The penalty is divided by N, but has the wrong sign, and is outside the rate."): (
        _step_adding(lambda lr, n: 1 / n)
    ),
    _("The penalty has the right sign and is divided by N, but is outside the rate."): (
        _step_adding(lambda lr, n: -1 / n)
    ),
    UPHILL: lambda X, y, w, lam, lr: _step(X, y, w, lam, -lr),
    _("Your steps are N times too long."): lambda X, y, w, lam, lr: _step(
        X, y, w, lam, lr * len(y)
    ),
}
_X, _Y, _LAM = SYSTEMS[0]
_UNSTABLE = (*SYSTEMS[0], 2.0, 6)  # at this rate the loss rises with every step


def _descend_hint(results: list[Array], wrong: set[int], calls: Calls) -> str:
    if wrong == {len(_RUNS)}:  # the unstable case, which follows them
        return _(
            "It is right until the loss rises. Do you then lower the rate, or stop? That can "
            "be wise, but this exercise asks for the fixed rate `lr` at every step."
        )
    if results[-1].any():  # the last case has a rate of zero
        return _(
            "With `lr = 0` your weights are not zero. Do you start from zero, and step by `lr`?"
        )
    return ""


def _steps_hint(first: Array) -> str:
    """Know descent that is right in all but its number of steps, by where it ends."""
    X, y, lam, lr, steps = _RUNS[0]
    minimum = normal_equations(X, y, lam)
    if first.shape != minimum.shape or np.allclose(first, _descend(*_RUNS[0])):
        return ""
    w = np.zeros_like(minimum)
    while norm(w - minimum) > NEAR_MINIMUM * norm(minimum):
        w = _step(X, y, w, lam, lr)
        if np.allclose(first, w):
            return IGNORES_STEPS
    return IGNORES_STEPS if norm(first - minimum) <= NEAR_MINIMUM * norm(minimum) else ""


def _cg_step(A: Array, w: Array, r: Array, p: Array, slip: str = "") -> Case:
    """The next w, r and p, with the mistake that `slip` names."""
    curvature = r @ A @ r if slip == "alpha" else p @ A @ p
    alpha = r @ r / curvature
    change = alpha * A @ p
    new_r = r + change if slip == "sign" else r - change
    beta = new_r @ new_r / (r @ r)
    if slip == "steepest":
        beta = 0
    if slip == "inverted":
        beta = 1 / beta
    downhill = r if slip == "stale" else new_r
    return w + alpha * p, new_r, downhill + beta * p


def _states(X: Array, y: Array, lam: float, slip: str = "") -> Iterator[Case]:
    """A, w, r and p after each step of CG."""
    A = X.T @ X + lam * np.eye(X.shape[1])
    w = np.zeros(X.shape[1])
    r = p = X.T @ y
    for _count in range(CG_STEPS):
        w, r, p = _cg_step(A, w, r, p, slip)
        yield A, w, r, p


def _first_step(X: Array, y: Array, lam: float) -> Case:
    return next(_states(X, y, lam))


def _ill_conditioned(n: int, degree: int, lam: float) -> Case:
    """A problem on which descent crawls. y is large, so that no absolute test stops CG early."""
    y = np.random.default_rng(n).normal(0, 1e6, n).round()
    return design_matrix(np.linspace(0, 1, n), degree), y, lam


# The state after one step on Aw = (1, 1, 0): as in any run, r is perpendicular to the last p.
_TINY_A = np.array([[2.0, 0.0, -1.0], [0.0, 6.0, 3.0], [-1.0, 3.0, 4.0]])
_TINY_B = np.array([1.0, 1.0, 0.0])
_TINY_STEP = (_TINY_A, *_cg_step(_TINY_A, np.zeros(3), _TINY_B, _TINY_B))
_CRAWL = (design_matrix(np.array([1.0, 2.0, 3.0]), 2), np.array([2e6, -1e6, 3e6]), 0.01)
_TINY_Y = (_X, 1e-15 * _Y, _LAM)
_FEW_POINTS = _ill_conditioned(8, 7, 1e-4)  # rounding makes CG need more than 8 steps
_MANY_POINTS = _ill_conditioned(30, 7, 1e-3)
_CG_CASES = {
    "round": SYSTEMS[0],
    "crawl": _CRAWL,
    "few": _FEW_POINTS,
    "many": _MANY_POINTS,
    "tiny": _TINY_Y,
}


def _changes_b(calls: Calls) -> bool:
    """Whether the student's r and b are one array, which no longer holds Xᵀy."""
    for frame in calls.values():
        r = frame.f_locals.get("r", ())
        is_shared = r is frame.f_locals.get("b")
        if is_shared and not np.array_equal(np.ravel(r), _Y @ _X):
            return True
    return False


def _is_steepest_descent(weights: Array) -> bool:
    """Whether steepest descent passes through these weights, on the problem where it crawls."""
    path = np.array([w for A, w, r, p in _states(*_CRAWL, "steepest")])
    if weights.shape != path[0].shape:
        return False
    gaps = norm(path - weights, axis=1)
    return bool(gaps.min() < SAME_PATH * norm(weights))


def _is_first_step(weights: Array, case: Case) -> bool:
    first = _first_step(*case)[1]
    return weights.shape == first.shape and np.allclose(weights, first)


def _cg_hint(results: list[Array], wrong: set[int], calls: Calls) -> str:
    """Where a run is cut short is the student's choice, so look at which problems it fails."""
    names = list(_CG_CASES)
    failed = {names[i] for i in wrong}
    if _changes_b(calls):
        return _("Your r and b are one array, so changing r changes b. Start from `r = b.copy()`.")
    if any(np.isnan(w).any() for w in results):
        return _(
            "Your weights became NaN. Stop when r is zero, or nearly: another step divides 0 "
            "by 0. If you do stop there, check α, β and the signs."
        )
    # With two weights, the first step is also the last but one. With three, it is not.
    if _is_first_step(results[names.index("crawl")], _CRAWL):
        return _("You stop after one step. Is `return` inside your loop?")
    if _is_first_step(results[names.index("round")], _CG_CASES["round"]):
        return _(
            "Your last step is missing. `yield w` after each update, and before the test that "
            "ends the loop; and let the loop run until that test is met."
        )
    if failed == {"tiny"}:
        return _(
            "It fails only for a tiny y. Do you test the absolute residual, or not start at 0?"
        )
    if failed == {"few"}:
        return _(
            "It fails only with few points. Do you stop after N steps? Rounding may need more."
        )
    if "crawl" in failed and _is_steepest_descent(results[names.index("crawl")]):
        return joined(_("It ends on the path of steepest descent."), CONJUGATE)
    if failed <= {"few", "many"}:
        return _("It falls short where rounding slows CG down. Step until ‖r‖ ≤ 10⁻¹²‖b‖.")
    if failed <= {"crawl", "few", "many"}:
        return joined(_("It works only on well-conditioned problems."), CONJUGATE)
    return ""


def _finished(r: Array, r0: Array, step: int, n: int, tol: float) -> bool:
    return bool(norm(r) / norm(r0) < tol)


def _finished_hint(results: list[Array], wrong: set[int], calls: Calls) -> str:
    """Know `step == n`, `step >= n` and `step > n` alike: each is wrong only from step n on."""
    for i in wrong:
        r, r0, step, n, tol = _STOPS[i]
        if step < n or _finished(r, r0, step, n, tol):
            return ""
    return _("You stop after N steps. The number of points says nothing about convergence.")


def _stops() -> Iterator[Case]:
    """Residuals on each side of the goal, in three units, before, at and after step n."""
    shares_of_goal = 0.9, 1.1, 300, 0
    units = 10, 1e-7, 1e5
    steps_after_n = -3, -1, 0, 1, 9
    goals = (4, 1e-3), (8, 1e-6)
    for share, unit, late, (n, tol) in product(shares_of_goal, units, steps_after_n, goals):
        r = share * tol * unit * np.array([0.6, -0.8])
        r0 = unit * np.array([0.0, -1.0])
        yield r, r0, n + late, n, tol


_STOPS = list(_stops())
_RATES = 0.1, 0.05, 0.02, 0.2, 0.01, 0.03
_STEP_COUNTS = 3, 1, 40, 7, 25, 12
_RUNS = [(*system, lr, steps) for system, lr, steps in zip(SYSTEMS, _RATES, _STEP_COUNTS)]
_PLACES = [(X, y, np.cos(2 * np.arange(X.shape[1])).round(1), lam) for X, y, lam in SYSTEMS]

EXERCISES = {
    "gradient": Exercise(
        _gradient,
        _PLACES,
        {
            **penalty_slips(_gradient, place=3),
            TIMES_N: lambda X, y, w, lam: _gradient(X, y, w, lam * len(y)) / len(y),
            UPHILL: lambda X, y, w, lam: -_gradient(X, y, w, -lam),
            _("That points downhill. The gradient points uphill."): lambda *case: -_gradient(*case),
            _("That is ∇L/N. The step divides by N; the gradient does not."): (
                lambda X, y, w, lam: _gradient(X, y, w, lam) / len(y)
            ),
            _("That is twice the gradient. What becomes of the ½ in the loss?"): (
                lambda *case: 2 * _gradient(*case)
            ),
        },
    ),
    "descent_step": Exercise(
        _step,
        [(*place, lr) for place, lr in zip(_PLACES, [*_RATES, 0])],
        _STEP_SLIPS,
        parts=("w",),
    ),
    "descend": Exercise(
        _descend,
        [*_RUNS, _UNSTABLE, (*SYSTEMS[-1], 0, 3)],
        {
            **{advice: partial(_descend, step=step) for advice, step in _STEP_SLIPS.items()},
            _("You take one step too few."): (
                lambda X, y, lam, lr, steps: _descend(X, y, lam, lr, steps - 1)
            ),
            _(
                "Only one step counts. Is `return` inside your loop, or the change to w outside it?"
            ): (lambda X, y, lam, lr, steps: _descend(X, y, lam, lr, 1)),
            _("You take one step too many."): (
                lambda X, y, lam, lr, steps: _descend(X, y, lam, lr, steps + 1)
            ),
            IGNORES_STEPS: lambda X, y, lam, lr, steps: normal_equations(X, y, lam),
            DESCENDING: lambda *case: _descend(*case)[::-1],
        },
        parts=("w",),
        lenders=DIRECT,
        diagnose=_descend_hint,
        glance=_steps_hint,
    ),
    "cg_step": Exercise(
        _cg_step,
        [_TINY_STEP, *(_first_step(*system) for system in SYSTEMS if system[0].shape[1] > 2)],
        {
            advice: partial(_cg_step, slip=slip)
            for slip, advice in {
                "alpha": _("Your step length uses the curvature along r, but you move along p."),
                "sign": _("Your residual moves the wrong way: r = b − Aw must still hold."),
                "steepest": _("Your new direction forgets the old one: that is steepest descent."),
                "inverted": _("Your β is upside down."),
                "stale": _("Your new direction starts from the old residual."),
            }.items()
        },
        parts=("w", "r", "p"),
    ),
    "cg_solver": Exercise(
        normal_equations,
        list(_CG_CASES.values()),
        {
            **penalty_slips(normal_equations),
            DESCENDING: lambda *case: normal_equations(*case)[::-1],
        },
        parts=("w",),
        lenders=DIRECT,
        diagnose=_cg_hint,
        # Three weights, and room for a start that is yielded too, and for rounding.
        pace=(_CRAWL, 6, joined(_("It gets there, but slowly."), CONJUGATE)),
    ),
    "finished": Exercise(
        _finished,
        _STOPS,
        {
            _("Your test is on the absolute residual, so it depends on the units of y."): (
                lambda r, r0, step, n, tol: norm(r) < tol
            ),
            _(
                "Neither of your two conditions is sound. Try y in smaller units; then fewer "
                "points."
            ): (lambda r, r0, step, n, tol: norm(r) < tol or step >= n),
        },
        diagnose=_finished_hint,
    ),
}
