"""The folded solutions pass, the starters do not, and each known mistake gets its own hint."""

import re

import nbformat
import numpy as np
import pytest

import labkit as lk
from labkit.exercises import EXERCISES, check
from labkit.report.workspace import shipped_notebooks


def tagged(tag):
    notebooks = (nbformat.read(path, 4) for path in shipped_notebooks())
    return [c for nb in notebooks for c in nb.cells if tag in c.metadata.get("tags", [])]


def verdict(code):
    body, call = code.rsplit("\n", 1)
    names = {"np": np, "lk": lk, "check": check}
    exec(body, names)
    return eval(call, names)


STARTERS = [cell.metadata.labkit.starter for cell in tagged("exercise")]
SOLUTIONS = [
    re.search("```python\n(.*?)```", c.source, re.S)[1] for c in tagged("exercise-solution")
]


@pytest.mark.parametrize(
    "starter, solution", [*zip(STARTERS, SOLUTIONS, strict=True)], ids=range(len(STARTERS))
)
def test_the_solution_passes_and_the_starter_does_not(starter, solution):
    assert verdict(solution + starter.rsplit("\n", 1)[1]).passed
    if "hint=False" in starter:
        assert "It is wrong on" in verdict(starter).detail
        hint = verdict(starter.replace("hint=False", "hint=True")).detail
        assert hint in EXERCISES[re.search(r'check\("(\w+)"', starter)[1]].mistakes
    else:
        assert verdict(starter).outcome == "Not attempted yet"


def test_every_exercise_is_in_a_notebook():
    assert set(re.findall(r'check\("(\w+)"', "".join(STARTERS))) == set(EXERCISES)


@pytest.mark.parametrize("name", EXERCISES)
def test_no_two_mistakes_look_alike(name):
    for hint, mistake in EXERCISES[name].mistakes.items():
        assert repr(check(name, mistake)) == f"Not right yet. {hint}"


def loop(update):
    def descend(X, y, lam, lr, steps):
        w = np.zeros(X.shape[1])
        for _ in range(steps):
            w -= update(X.T @ (X @ w - y), lam * w, lr, len(y))
        return w

    return descend


@pytest.mark.parametrize(
    "name, attempt, words",
    [
        ("descend", loop(lambda data, pen, lr, n: lr * (data - pen) / n), "wrong sign"),
        (
            "descend",
            loop(lambda data, pen, lr, n: lr * data / n + pen),
            "outside the learning rate",
        ),
        ("descend", loop(lambda data, pen, lr, n: lr * (data / n + pen)), "divided by N"),
        (
            "descend",
            loop(lambda data, pen, lr, n: lr * (data + np.r_[0, pen[1:]]) / n),
            "intercept",
        ),
        ("rms", lambda p, y: sum((p - y) ** 2) / len(y), "mean squared"),
        ("rms", lambda p, y: (p - y) @ (p - y) / 2, "half the sum"),
        ("add_noise", lambda c, s, rng: rng.normal(c, s * s), "variance"),
        ("design_matrix", lambda x, m: np.array([x**j for j in range(m)]).T, "one term short"),
        ("least_squares", np.polyfit, "high to low"),
        ("rms", lambda p, y: print("oops"), "returned nothing"),
        ("rms", lambda p, y: p[100], "IndexError"),
        ("rms", lambda p, y: np.nan, "wrong on 4 of 4"),
        ("rms", lambda p, y: p, "shape"),
        ("cg_step", lambda A, w, r, p: (w, r, ...), "not all numbers"),
        ("cg_step", lambda A, w, r, p: (w + r @ r / (p @ A @ p) * p, r, p), "new `r` and `p`"),
        ("rms", 0.3, "function itself"),
        ("noise_floor", "low", "single number"),
        ("noise_floor", 0, "larger"),
    ],
)
def test_a_students_slip_is_named(name, attempt, words):
    result = check(name, attempt)
    assert not result.passed and words in result.detail


@pytest.mark.parametrize(
    "name, attempt",
    [
        ("design_matrix", lambda x, m: [[t**j for j in range(m + 1)] for t in x]),
        ("least_squares", lambda x, y, m: np.polyfit(x, y, m)[::-1, None]),
        ("add_noise", lambda c, s, rng: c - s * np.random.default_rng(9).standard_normal(c.shape)),
        ("rms", lambda p, y: np.sqrt(np.mean(np.subtract(p, y, out=p) ** 2))),
        ("lam_from", lambda k: float(f"1e{k}")),
    ],
)
def test_any_correct_solution_passes_twice(name, attempt):
    assert check(name, attempt).passed and check(name, attempt).passed
