"""The folded solutions pass, the starters do not, and each known mistake gets its own hint."""

import ast
import dataclasses
import itertools
import linecache
import re
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from IPython.core.inputtransformer2 import TransformerManager

import labkit as lk
from labkit.exercises import EXERCISES, Exercise, check
from labkit.exercises.borrowing import WORKED
from labkit.folder.workspace import shipped_notebooks

NOTEBOOKS = [nbformat.read(path, 4) for path in shipped_notebooks()]
CELL_NUMBERS = itertools.count()

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")


class Pair(NamedTuple):
    """An exercise's starter and folded solution, and the code above it that they may call."""

    starter: str
    solution: str
    above: list[str]


def definitions(source):
    """A cell's imports and plain functions, without the experiments that it runs."""
    statements = ast.parse(TransformerManager().transform_cell(source)).body
    kinds = ast.Import, ast.ImportFrom, ast.FunctionDef
    kept = [it for it in statements if isinstance(it, kinds) and not vars(it).get("decorator_list")]
    return "\n".join(map(ast.unparse, kept))


def pairs(notebooks):
    """Each solution belongs to the last starter above it, however many cells lie between."""
    found = []
    for notebook in notebooks:
        above = []
        starters = []
        for cell in notebook.cells:
            tags = cell.metadata.get("tags", [])
            if "exercise" in tags:
                starters.append(cell.metadata.labkit.starter)
            elif "exercise-solution" in tags:
                solution = re.search("```python\n(.*?)```", cell.source, re.S)[1]
                found.append(Pair(starters.pop(), solution, above.copy()))
                above.append(definitions(solution))
            elif cell.cell_type == "code":
                above.append(definitions(cell.source))
        assert not starters, "an exercise has no solution"
    return found


def released():
    with zipfile.ZipFile(Path(__file__).parents[1] / "support/released-0.1.0.zip") as archive:
        texts = [archive.read(name).decode() for name in archive.namelist() if ".ipynb" in name]
    return pairs([nbformat.reads(text, 4) for text in texts])


def exercise_name(starter):
    return re.search(r'check\("(\w+)"', starter)[1]


def run_cell(code, names):
    """Run code as Jupyter does, under a file name of its own that `linecache` knows."""
    filename = f"<cell {next(CELL_NUMBERS)}>"
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec"), names)


def verdict(*cells):
    """Run the cells in turn. The last line of the last one is the call to `check`."""
    names = {"np": np, "lk": lk, "check": check}
    body, _, call = cells[-1].rpartition("\n")
    for code in (*cells[:-1], f"{body}\nverdict = {call}"):
        run_cell(code, names)
    return names["verdict"]


def solved(pair):
    return pair.solution + pair.starter.rsplit("\n", 1)[1]


PAIRS = pairs(NOTEBOOKS)
NAMES = [exercise_name(pair.starter) for pair in PAIRS]
CHOICES = {"finished", "choose_lam"}  # so few answers are possible that one case cannot tell
SOLVED = {exercise_name(pair.starter): solved(pair) for pair in released()}


@pytest.mark.parametrize("pair", PAIRS, ids=NAMES)
def test_the_solution_passes_and_the_starter_does_not(pair):
    assert verdict(*pair.above, solved(pair)).passed
    untouched = verdict(*pair.above, pair.starter)
    if "hint=False" in pair.starter:
        assert "was wanted" in untouched.detail
        hint = verdict(*pair.above, pair.starter.replace("hint=False", "hint=True")).detail
        assert hint in EXERCISES[exercise_name(pair.starter)].mistakes
    else:
        assert untouched.outcome == "Not attempted yet"


def test_the_released_solutions_are_still_correct():
    assert [verdict(solved(pair)).outcome for pair in released()] == ["Correct"] * 21


def test_every_exercise_is_in_a_notebook_of_today_or_of_a_release():
    assert {*NAMES, *SOLVED} == set(EXERCISES)


@pytest.mark.parametrize("name", EXERCISES)
def test_no_two_mistakes_look_alike(name):
    for hint, mistake in EXERCISES[name].mistakes.items():
        assert repr(check(name, mistake)) == f"Not right yet. {hint}"


@pytest.mark.parametrize("name", sorted(set(EXERCISES) - CHOICES))
def test_the_first_case_alone_gives_no_false_hint(name):
    """It is all that there is to go on, if the function fails with an error on the second."""
    exercise = EXERCISES[name]
    if isinstance(exercise, Exercise):
        exercise = dataclasses.replace(exercise, cases=exercise.cases[:1])
    for hint, mistake in exercise.mistakes.items():
        assert exercise.judge(mistake, True).detail == hint


def relative(r, r0, tol):
    return np.linalg.norm(r) < tol * np.linalg.norm(r0)


def columns(X, y, lam, lr, steps, start=np.zeros):
    X, y, w = np.matrix(X), np.matrix(y).T, start((X.shape[1], 1))
    for _ in range(steps):
        w = w - lr * (X.T * (X * w - y) + lam * w) / len(y)
    return w


def yielding(X, y, lam, lr, steps):
    for step in range(steps):
        yield columns(X, y, lam, lr, step + 1)


def cg(stop=lambda r, b, step, n: relative(r, b, 1e-12), memory=1, penalty=1):
    def solve(X, y, lam):
        A, b = X.T @ X + penalty * lam * np.eye(X.shape[1]), X.T @ y
        w, r, p = np.zeros(len(b)), b.copy(), b.copy()
        for step in range(1000):
            if stop(r, b, step, len(y)) or not r @ r:
                break
            before = r @ r
            alpha = before / (p @ (A @ p))
            w += alpha * p
            r -= alpha * (A @ p)
            p = r + memory * (r @ r) / before * p
        return w

    return solve


def sharing(X, y, lam):
    A, r = X.T @ X + lam * np.eye(X.shape[1]), X.T @ y
    w, p, goal = 0 * r, r, 1e-24 * (r @ r)  # p and r are one array, until the first step ends
    while (before := r @ r) > goal:
        Ap = A @ p
        alpha = before / (p @ Ap)
        w += alpha * p
        r -= alpha * Ap
        p = r + (r @ r) / before * p
        yield w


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
        ("add_noise", lambda c, s, rng: rng.normal(c, np.sqrt(s)), "has variance σ"),
        ("ols_solver", lambda X, y, lam: X @ np.linalg.pinv(X) @ y, "fitted values"),
        ("ols_solver", lambda X, y, lam: y @ X, "right-hand side"),
        ("descend", lambda *case: columns(*case[:-1], case[-1] + 1), "one step too many"),
        ("design_matrix", lambda x, m: np.array([x**j for j in range(m)]).T, "one term short"),
        ("least_squares", np.polyfit, "high to low"),
        ("rms", lambda p, y: print("oops"), "returned nothing"),
        ("rms", lambda p, y: p[100], "IndexError"),
        ("rms", lambda p, y: np.nan, "you gave `nan`"),
        ("rms", lambda p, y: p, "you gave `[1, -2, 0]`"),
        ("rms", lambda p, y: np.sqrt(np.mean(p - y) ** 2), "mean before you square"),
        ("rms", lambda p, y: 1.0001 * np.sqrt(np.mean((p - y) ** 2)), "`3.559382`"),
        ("design_matrix", lambda x, m: np.column_stack([x**j for j in range(m)]), "one term short"),
        ("choose_lam", lambda lams, tr, va, te: lams[np.argmin(va - tr)], "was wanted"),
        ("finished", lambda r, r0, k, n, tol: relative(r, r0, tol) or k == n, "after N steps"),
        ("finished", lambda r, r0, k, n, tol: relative(r, r0, tol) or k >= n, "after N steps"),
        ("finished", lambda r, r0, k, n, tol: relative(r, r0, tol) or k > n, "after N steps"),
        ("finished", lambda r, r0, k, n, tol: r @ r < tol * (r0 @ r0), "`False` was wanted"),
        ("descend", lambda *case: columns(*case, start=np.ones), "start from zero"),
        ("descend", lambda *c: columns(*c, np.random.default_rng(0).random), "start from zero"),
        ("descend", lambda *case: (columns(*case), case[-1]), "Return only w"),
        ("descend", lambda *case: itertools.repeat(columns(*case)), "Does it ever end?"),
        ("cg_solver", lambda X, y, lam: itertools.repeat(X[0]), "Does it ever end?"),
        ("cg_solver", lambda X, y, lam: iter([]), "before it yielded"),
        ("cg_solver", cg(penalty=0), "λ has no effect"),
        ("cg_solver", cg(penalty=-1), "wrong sign"),
        ("cg_solver", cg(memory=0), "steepest descent"),
        ("cg_solver", cg(lambda r, b, k, n: k == 20, memory=0), "steepest descent"),
        ("cg_solver", cg(lambda r, b, k, n: k == len(b), memory=0), "steepest descent"),
        ("cg_solver", cg(lambda r, b, k, n: k == 1), "after one step"),
        ("cg_solver", cg(lambda r, b, k, n: k == n), "after N steps"),
        ("cg_solver", cg(lambda r, b, k, n: k == n or relative(r, b, 1e-12)), "after N steps"),
        ("cg_solver", cg(lambda r, b, k, n: k == len(b)), "falls short"),
        ("cg_solver", cg(lambda r, b, k, n: np.linalg.norm(r) < 1e-12), "absolute residual"),
        ("cg_solver", cg(lambda r, b, k, n: np.linalg.norm(r) < 1e-6), "absolute residual"),
        ("cg_solver", cg(memory=-1), "Check β"),
        ("cg_solver", sharing, "gets there, but slowly"),
        ("cg_step", lambda A, w, r, p: (w, r, ...), "not all numbers"),
        ("cg_step", lambda A, w, r, p: (w + r @ r / (p @ A @ p) * p, r, p), "for r, where"),
        ("rms", 0.3, "function itself"),
        ("noise_floor", "low", "single number"),
        ("noise_floor", np.nan, "single number"),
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
        ("add_noise", lambda c, s, rng: rng.normal(c, s)[:, None]),
        ("ols_solver", lambda X, y, lam: np.matrix(X.T @ X).I * X.T * np.matrix(y).T),
        ("descend", columns),
        ("descend", yielding),
        ("cg_solver", cg()),
        ("finished", lambda r, r0, k, n, tol: r @ r <= tol**2 * (r0 @ r0) or k >= 1000),
    ],
)
def test_any_correct_solution_passes_twice(name, attempt):
    assert check(name, attempt).passed and check(name, attempt).passed


@pytest.mark.parametrize(
    "penalty, words",
    [
        ("+ lam * w", "makes the weights grow"),
        ("- lam * w", "still outside the learning rate"),
        ("+ lr * lam * w", "wrong sign, and is not divided by N"),
        ("+ lam * w / len(y)", "wrong sign, and is outside the rate"),
        ("- lam * w / len(y)", "divided by N, but is outside the rate"),
        ("- lr * lam * w", "N times too strongly"),
        ("+ lr * lam * w / len(y)", "rewards large weights"),
        ("", "no effect"),
        ("- lr * lam * w / len(y)", "Correct"),
    ],
)
def test_each_half_mended_step_is_told_what_is_left(penalty, words):
    step = f"lambda X, y, w, lam, lr: w - lr * X.T @ (X @ w - y) / len(y) {penalty}"
    assert words in repr(verdict(f"check('descent_step', {step})"))


def test_an_unknown_mistake_is_shown_on_a_tiny_input():
    assert check("choose_lam", lambda lams, tr, va, te: np.argmin(va)).detail.endswith(
        "you gave `0` for the result, where `0.001` was wanted."
    )
    assert check("ols_solver", lambda X, y, lam: [1e-17, 1 / 3]).detail == (
        "With `X = [[1, 1], [1, -2], [1, 0]]`, `y = [2, 4, -1]`, `lam = 0`, "
        "you gave `[0, 0.333]` for w, where `[1.36, -0.929]` was wanted."
    )


def test_a_students_prints_go_to_the_verdict_alone(capsys):
    def chatty(*case):
        for w in yielding(*case):
            print(w)
            print(w, file=sys.stderr)
            yield w

    result = check("descend", chatty)
    assert result.passed and result.detail.count("\n    ") == 10
    assert capsys.readouterr() == ("", "")


def test_the_display_carries_the_outcome():
    data, metadata = DisplayFormatter().format(check("lam_from", lambda k: 10**k))
    assert data["text/markdown"].startswith("**Correct.** ")
    assert data["text/plain"].startswith("Correct. ")
    assert metadata == {"labkit-verdict": {"outcome": "Correct", "exercise": "lam_from"}}


EXAMPLES = {
    "gradient": """
def loss(X, y, w, lam):
    return (np.sum((X @ w - y) ** 2) + lam * w @ w) / 2
def gradient(X, y, w, lam):
    return X.T @ (X @ w - y) + lam * w""",
    "by_inverse": """
def by_inverse(x, y, degree):
    X = np.vander(x, degree + 1, increasing=True)
    return np.linalg.inv(X.T @ X) @ X.T @ y""",
}


@pytest.mark.parametrize("name", WORKED)
def test_a_notebooks_worked_example_is_known_by_its_line(name):
    cells = [cell.source for nb in NOTEBOOKS for cell in nb.cells if cell.cell_type == "code"]
    defining = [cell for cell in cells if f"def {name}(" in cell and "check(" not in cell]
    assert all(WORKED[name] in cell for cell in [EXAMPLES[name], *defining])


IMPORTS = """
from labkit.conjugate import conjugate_steps
from labkit.descent import descent_steps
from labkit.experiments import rms
from labkit.least_squares import normal_equations as renamed
from itertools import islice
A = lambda X, lam: X.T @ X + lam * np.eye(X.shape[1])
"""
DESCEND = """
def descend(X, y, lam, lr, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w -= lr * {}(X, y, w, lam) / len(y)
        print(rms(X @ w - y))
    return w
check("descend", descend)"""


@pytest.mark.parametrize(
    "name, answer, lender",
    [
        ("design_matrix", "lambda x, m: np.vander(x, m + 1)[:, ::-1]", "numpy.vander"),
        ("least_squares", "lambda x, y, m: lk.ols(x, y, m).coef", "least_squares.ols"),
        ("ols_solver", "renamed", "normal_equations"),
        ("ridge_weights", "lambda *case: renamed(*case)", "normal_equations"),
        (
            "ols_solver",
            "lambda X, y, lam: by_inverse(X[:, :2][:, -1], y, X.shape[1] - 1)",
            "by_inverse",
        ),
        ("rms", "lambda p, y: rms(p - y)", "experiments.rms"),
        ("gradient", "lambda X, y, w, lam: gradient(X, y, w, lam)", "worked example"),
        ("gradient", "gradient", "worked example"),
        (
            "descend",
            "lambda X, y, lam, lr, k: islice(descent_steps(X, y, lam, 0 * X[0], lr), k)",
            "descent_steps",
        ),
        (
            "cg_solver",
            "lambda X, y, lam: conjugate_steps(A(X, lam), X.T @ y, 0 * X[0], 1e-12)",
            "conjugate_steps",
        ),
        ("cg_solver", "lambda X, y, lam: np.linalg.solve(A(X, lam), X.T @ y)", "linalg.solve"),
        ("cg_solver", "lambda X, y, lam: np.linalg.inv(A(X, lam)) @ X.T @ y", "linalg.inv"),
        ("cg_solver", "lambda X, y, lam: np.linalg.lstsq(A(X, lam), X.T @ y)[0]", "linalg.lstsq"),
        ("leave_one_out", "lambda x, y, m, k: lk.ridge_path(x, y, m, [k]).loo_rms", "ridge_path"),
    ],
)
def test_a_borrowed_answer_is_told_so(name, answer, lender):
    call = f"check({name!r}, {answer})"
    result = verdict(IMPORTS, EXAMPLES["gradient"], EXAMPLES["by_inverse"], call)
    assert result.outcome == "Right, but borrowed" and not result.passed
    assert lender in result.detail


def test_the_closed_form_is_not_descent():
    answer = "lambda X, y, lam, lr, steps: np.linalg.solve(A(X, lam), X.T @ y)"
    result = verdict(IMPORTS, f"check('descend', {answer})")
    assert not result.passed and "does not follow `steps`" in result.detail


def test_a_students_own_functions_are_not_borrowed():
    start, own = (IMPORTS, EXAMPLES["gradient"]), SOLVED["gradient"]
    namesake = own.replace("my_gradient", "gradient")
    assert verdict(*start, DESCEND.format("gradient")).outcome == "Right, but borrowed"
    assert verdict(*start, own, DESCEND.format("my_gradient")).passed
    assert verdict(*start, namesake).passed
    assert verdict(*start, *namesake.rsplit("\n", 1)).passed
    assert verdict(*start, namesake, DESCEND.format("gradient")).passed


def test_cg_may_be_built_on_the_students_own_step():
    solver = """
def my_cg(X, y, lam):
    b = X.T @ y
    w, r, p = 0 * b, b, b
    while np.linalg.norm(r) > 1e-12 * np.linalg.norm(b):
        w, r, p = cg_step(A(X, lam), w, r, p)
    return w
check("cg_solver", my_cg)"""
    assert verdict(IMPORTS, SOLVED["cg_step"], solver).passed


@pytest.mark.parametrize(
    "prediction",
    [
        "lk.ridge(x[rest], y[rest], degree, lam)(x[i])",
        "X[i] @ ridge_weights(X[rest], y[rest], lam)",
    ],
)
def test_leave_one_out_may_be_built_on_either_ridge(prediction):
    answer = f"""
def ridge_weights(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
def leave_one_out(x, y, degree, lam):
    X = np.vander(x, degree + 1, increasing=True)
    errors = []
    for i in range(len(x)):
        rest = np.arange(len(x)) != i
        errors.append({prediction} - y[i])
    return np.sqrt(np.mean(np.square(errors)))
check("leave_one_out", leave_one_out)"""
    assert verdict(answer).passed
