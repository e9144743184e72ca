"""A first attempt gets help: its output, its failing line, a hint, and an end to its loop."""

import sys
import time

import numpy as np
import pytest
from markdown_it import MarkdownIt
from test_exercises import verdict

from labkit.exercises import EXERCISES, check, side_by_side, try_out
from labkit.exercises.guard import SECONDS
from labkit.experiments import UNIT
from labkit.least_squares import normal_equations

CG = """
def cg(X, y, lam):
    A = X.T @ X + lam * np.eye(X.shape[1])
    b = X.T @ y
    w = np.zeros(len(b))
    r = b - A @ w
    p = r.copy()
    for _ in range(1000):
        if np.linalg.norm(r) <= 1e-12 * np.linalg.norm(b):
            break
        before = r @ r
        alpha = before / (p @ A @ p)
        w += alpha * p
        r -= alpha * A @ p
        p = r + (r @ r) / before * p
    return w
check("cg_solver", cg)"""
DESCEND = """
def descend(X, y, lam, lr, steps):
    loss = lambda w: np.sum((X @ w - y) ** 2) + lam * w @ w
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        new = w - lr * (X.T @ (X @ w - y) + lam * w) / len(y)
        pass
        w = new
    return w
check("descend", descend)"""
SIGN = {"X + lam": "X - lam"}
SHARED = {"b - A @ w": "b"}
NO_STOP = {"break": "pass"}
LATE_YIELD = {
    "        if np.linalg.norm(r) <= 1e-12 * np.linalg.norm(b):\n            break\n": "",
    "    return w": "        if r @ r <= 1e-24 * (b @ b): break\n        yield w",
}
UNTIL_FLAT = "while np.linalg.norm(X.T @ (X @ w - y) + lam * w) > 1e-3 and lr:"
HALVING = {"pass": "if loss(new) > loss(w): lr /= 2"}


@pytest.mark.parametrize(
    "source, changes, words",
    [
        (CG, {}, "Correct"),
        (CG, SIGN | {"np.zeros": "np.random.default_rng(0).random"}, "wrong sign"),
        (CG, SIGN | {"1e-12 * np.linalg.norm(b)": "1e-6"}, "wrong sign"),
        (CG, SIGN | {"1000": "len(b)"}, "wrong sign"),
        (CG, {"+ lam": "+ 0", "1e-12 * np.linalg.norm(b)": "1e-6"}, "no effect"),
        (CG, NO_STOP | {"1000": "100"}, "Stop when r is zero"),
        (CG, NO_STOP, "Stop when r is zero"),
        (CG, SHARED, "changing r changes b"),
        (CG, SHARED | {"<=": "<"}, "changing r changes b"),
        (CG, SHARED | {"<=": "<", "    return w": "        yield w"}, "changing r changes b"),
        (CG, SHARED | {"r -= alpha": "r = r - alpha"}, "Correct"),
        (CG, LATE_YIELD, "last step is missing"),
        (CG, LATE_YIELD | {"w += ": "w = w + "}, "last step is missing"),
        (
            CG,
            {"    return w": "", "        before": "        yield w\n        before"},
            "last step is",
        ),
        (CG, {"1000": "len(b) - 1"}, "last step is missing"),
        (CG, {"    return w": "        yield w"}, "Correct"),
        (CG, {"    return w": "        return w"}, "after one step"),
        (CG, {"return w": "return np.poly1d(w[::-1])"}, "`poly1d` object"),
        (CG, {"return w": "return np.polynomial.Polynomial(w)"}, "`Polynomial` object"),
        (CG, {"return w": "return w[::-1]"}, "high to low"),
        (CG, {"+ lam": "+ np.exp(lam)"}, "not its logarithm"),
        (CG, {"+ lam": "+ 10**lam"}, "not its exponent"),
        (DESCEND, {"+ lam * w)": "+ np.exp(lam) * w)"}, "not its logarithm"),
        (DESCEND, {"+ lam * w)": "+ 2 * lam * w)"}, "acts as 2λ"),
        (DESCEND, {"range(steps)": "range(10)"}, "does not follow `steps`"),
        (DESCEND, {"range(steps)": "range(500)"}, "does not follow `steps`"),
        (DESCEND, {"for _ in range(steps):": UNTIL_FLAT}, "does not follow `steps`"),
        (DESCEND, {}, "Correct"),
        (DESCEND, HALVING, "asks for the fixed rate"),
        (DESCEND, {"pass": "if loss(new) > loss(w): lr /= 2; continue"}, "asks for the fixed rate"),
        (DESCEND, HALVING | {"+ lam * w)": "- lam * w)"}, "wrong sign"),
        (DESCEND, {" + lam * w) / len(y)": ") / len(y) + lam * w"}, "makes the weights grow"),
        (DESCEND, {"    return w": "        return w"}, "Only one step counts"),
        (DESCEND, {"        w = new": "    w = new"}, "Only one step counts"),
        (DESCEND, {"pass": "if loss(new) > loss(w): return"}, "Does every path end"),
        (DESCEND, {"pass": "if loss(new) > loss(w): raise SystemExit"}, "SystemExit"),
    ],
)
def test_the_hint_names_the_real_mistake(source, changes, words):
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    assert words in repr(verdict(source))


def solver(*lines):
    body = "\n    ".join(lines)
    return verdict(f"def f(X, y, lam):\n    {body}\ncheck('ols_solver', f)")


@pytest.mark.parametrize(
    "line, error",
    [("return np.linalg.inv(X) @ y", "LinAlgError"), ("return X.T * X * y", "ValueError")],
)
def test_an_error_comes_with_the_line_and_the_shapes(line, error):
    detail = solver("print(X.shape)", line).detail
    assert f"failed:\n\n    {error}: " in detail
    assert f"    {line}  # X.shape = (3, 2), y.shape = (3,)\n" in detail
    assert detail.endswith("printed:\n\n    (3, 2)")


@pytest.mark.parametrize(
    "name, attempt, words",
    [
        ("ols_solver", lambda X, y, lam: (X.T @ X) ** -1 @ X.T @ y, "inverts each entry"),
        ("ols_solver", lambda X, y, lam: print("so far") or ..., "printed:\n\n    so far"),
        ("ridge_weights", lambda X, y, lam: normal_equations(X, y, np.exp(lam)), "its logarithm"),
        ("ridge_weights", lambda *case: np.poly1d(normal_equations(*case)[::-1]), "`poly1d`"),
        ("ridge_weights", lambda *case: normal_equations(*case)[::-1], "high to low"),
        ("lam_from", lambda k: 10 ^ k, "not `^`"),
        ("lam_from", lambda k: f"1e{k}", "not all numbers"),
        ("add_noise", lambda clean, sigma, rng: rng.normal(0, sigma, 10), "one value for each"),
    ],
)
def test_a_beginners_slip_is_named(name, attempt, words):
    result = check(name, attempt)
    assert not result.passed and words in result.detail


@pytest.mark.parametrize("good_calls", range(len(EXERCISES["cg_solver"].cases) + 1))
def test_an_error_on_any_call_is_a_verdict(good_calls):
    calls = iter(range(good_calls))

    def tiring(X, y, lam):
        next(calls)
        return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

    assert "next(calls)" in check("cg_solver", tiring).detail


def test_a_students_text_stays_text():
    text = "```\n<b>x</b> **y**\r# z\x1b[31m"
    result = solver(f"print({text!r})", f"raise ValueError({text!r})")
    html = MarkdownIt().render(result._repr_mimebundle_()[0]["text/markdown"])
    assert html.count("&lt;b&gt;x&lt;/b&gt; **y**") == 3 and html.count("<pre>") == 2
    assert "<b>" not in html and "<h1>" not in html and "\x1b" not in html


def endless(*_):
    while True:
        print("again")


def descend(X, y, lam, lr, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - lr * (X.T @ (X @ w - y) + lam * w) / len(y)
    return w


@pytest.fixture
def said(monkeypatch):
    """The Markdown that an experiment shows."""
    texts = []
    for module in "grids", "comparing":
        monkeypatch.setattr(f"labkit.exercises.{module}.display", lambda figure: None)
    monkeypatch.setattr(
        "IPython.display.publish_display_data", lambda data, _: texts.append(data["text/markdown"])
    )
    return texts


def experiment(solve, lr, steps=20_000):
    try_out(solve, UNIT, 0, n=[10, 60], degree=[3, 9], lam=[1e-4], lr=[lr], steps=[steps])


@pytest.mark.parametrize(
    "cell",
    [
        lambda: check("descend", endless),
        lambda: experiment(endless, 0.5),
        lambda: side_by_side({"GD": endless}, UNIT, 0, degree=5, lam=0, lr=0.5, steps=100_000),
    ],
    ids=["check", "try_out", "side_by_side"],
)
def test_an_endless_loop_costs_a_cell_one_time_limit(cell, said):
    start = time.monotonic()
    result = cell()
    assert time.monotonic() - start < 2 * SECONDS
    assert "does its loop ever end?" in f"{result} {said}"


def test_a_loop_that_sticks_only_late_is_stopped_too(said):
    def late(X, y, lam, lr, steps):
        return endless() if steps > 50_000 else np.zeros(X.shape[1])

    start = time.monotonic()
    side_by_side({"GD": late}, UNIT, 0, degree=5, lam=0, lr=0.5, steps=100_000)
    assert time.monotonic() - start < 5 * SECONDS
    assert "does its loop ever end?" in said[-1]


def test_a_long_honest_descent_gets_its_time(said):
    def slow(X, y, lam, lr, steps):
        for _ in range(40):
            time.sleep(steps * SECONDS / 300_000)
        return descend(X, y, lam, lr, steps)

    side_by_side({"GD": slow}, UNIT, 0, degree=3, lam=0, lr=0.5, steps=10_000)
    assert "| GD |" in said[-1] and "stopped" not in said[-1]


def test_a_crash_is_not_divergence(said):
    experiment(descend, lr=5, steps=2000)
    assert said[-1].count("| diverges |") == 4
    experiment(lambda *case: gradeint(*case), lr=5, steps=2000)  # noqa: F821
    assert "diverge" not in said[-1] and said[-1].count("NameError") == 4
    experiment(lambda *case: sys.exit("give up"), lr=5, steps=2000)
    assert "diverge" not in said[-1] and said[-1].count("SystemExit") == 4
