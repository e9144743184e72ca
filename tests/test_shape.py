"""The front stays small and readable, and the machinery stays behind its door."""

import ast
import sys
from pathlib import Path

import numpy as np
import pytest

import labkit as lk
from labkit import conjugate, descent, least_squares

PACKAGE = Path(lk.__file__).parent


def imported(path):
    """The dotted name of everything that a file imports, or takes from `numerics`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value).endswith("numerics"):
            yield f"numerics.{node.attr}"


def test_nothing_outside_reaches_into_the_machinery():
    folders = (PACKAGE, *(PACKAGE.parent / name for name in ("tests", "benchmarks", "scripts")))
    files = [p for folder in folders for p in folder.rglob("*.py") if p.parent.name != "numerics"]
    names = {name.partition("numerics.")[2] for path in files for name in imported(path)}
    offered = {name.rpartition(".")[2] for name in imported(PACKAGE / "numerics" / "__init__.py")}
    assert "pose" in names and names <= {"", *offered}


def test_the_front_is_small():
    files = list(PACKAGE.glob("*.py"))
    assert len(files) <= 12
    assert sum(len(path.read_text(encoding="utf-8").splitlines()) for path in files) <= 1100


@pytest.mark.parametrize(
    "solver, settings, textbook",
    [
        (lk.ols, {}, least_squares.normal_equations),
        (lk.ridge, {"lam": 0.1}, least_squares.normal_equations),
        (lk.gradient_descent, {"steps": 256}, descent.descent_steps),
        (lk.gradient_descent, {"lr": 0.1, "momentum": 0.5, "steps": 999}, descent.descent_steps),
        (lk.gradient_descent, {"steps": 257}, descent.descent_leaps),
        (lk.gradient_descent, {}, descent.descent_leaps),
        (lk.sgd, {}, descent.sgd_steps),
        (lk.conjugate_gradient, {"precondition": False}, conjugate.conjugate_steps),
        (lk.conjugate_gradient, {}, conjugate.careful_steps),
    ],
)
def test_the_function_that_a_notebook_shows_is_the_one_that_runs(solver, settings, textbook):
    called, data = set(), lk.make_data()
    sys.setprofile(lambda frame, *_: called.add(frame.f_code))
    try:
        solver(*data, 3, **settings)
    finally:
        sys.setprofile(None)
    assert textbook.__code__ in called


def test_the_curve_is_the_textbook_functions_answer(monkeypatch):
    x, y = lk.make_data()
    right, real = lk.ridge(x, y, 3, 0.1)(x), least_squares.normal_equations
    monkeypatch.setattr(least_squares, "normal_equations", lambda *system: 2 * real(*system))
    np.testing.assert_allclose(lk.ridge(x, y, 3, 0.1)(x), 2 * right)
