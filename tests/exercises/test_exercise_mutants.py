"""Every small mechanical change to a folded solution is rejected, unless it is equivalent."""

import ast
import copy
import dataclasses

import numpy as np
import pytest
from test_exercises import NAMES, PAIRS

import labkit as lk
from labkit.exercises import EXERCISES, Exercise

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq]
CALLS = {"min": "max", "max": "min", "argmin": "argmax", "mean": "sum", "zeros": "ones"}
SIGNED = {"X.T @ X", "X.T @ y", "X @ w - y", "lam * w", "A @ p", "w + alpha * p"}
CONDITIONS = {
    "finished": ["step == n", "step > n", "step < n", "step == 1", "np.linalg.norm(r) < tol"],
    "cg_solver": ["_ + 1 == len(y)", "_ + 1 == len(b)", "np.linalg.norm(r) < 1e-12"],
}

# For each exercise: the changes that pass, under the reason why they may.
EQUIVALENT = {
    "generator": {"the noise is symmetric": ["f(x) - noise"]},
    "add_noise": {
        "the noise is symmetric": ["clean - rng.normal(loc=0, scale=sigma, size=len(clean))"]
    },
    "rms": {"it is squared": ["-(predicted - y)"]},
    "leave_one_out": {
        "it is squared": ["-(y[i] - X[i] @ w)"],
        "the columns' signs and order do not change a prediction": [
            "np.vander(-x, degree + 1, increasing=True)",
            "increasing=False",
        ],
    },
    "ridge_weights": {"the extra rows are squared": ["-(np.sqrt(lam) * np.eye(X.shape[1]))"]},
    "choose_lam": {
        "a shift keeps the order": ["np.argmin(validation + 1)", "np.argmin(validation - 1)"]
    },
    "cg_step": {"in a run of CG, p·r = r·r and r·Ap = p·Ap": ["p @ r", "r @ p", "r @ Ap"]},
    "cg_solver": {
        "the goal is met long before the limit": ["range(999)", "range(1001)"],
        "a tie is a matter of rounding": ["np.linalg.norm(new_r) < 1e-12 * np.linalg.norm(b)"],
        "a few more steps give the same weights": [
            "np.linalg.norm(new_r) <= 1e-12 * np.linalg.norm(b) and np.linalg.norm(r) < 1e-12"
        ],
    },
    "finished": {
        "a tie is a matter of rounding": ["np.linalg.norm(r) <= tol * np.linalg.norm(r0)"],
        "a norm has no sign": ["np.linalg.norm(-r)", "np.linalg.norm(-r0)"],
    },
}


def variants(node, arguments, conditions):
    """The source of each expression that could stand in this one's place."""
    text = f"({ast.unparse(node)})"
    if isinstance(node, ast.BinOp):
        for operator in OPERATORS.get(type(node.op), []):
            yield ast.unparse(ast.BinOp(node.left, operator(), node.right))
        yield from (ast.unparse(node.left), ast.unparse(node.right), f"-{text}")
        if ast.unparse(node) in SIGNED:
            yield f"abs{text}"
    elif isinstance(node, ast.UnaryOp):
        yield ast.unparse(node.operand)
    elif isinstance(node, ast.Compare):
        for operator in COMPARISONS:
            yield ast.unparse(ast.Compare(node.left, [operator()], node.comparators))
        yield from ("True", "False")
        yield from (f"{text} {word} {extra}" for word in ("or", "and") for extra in conditions)
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (f"{node.value + 1}", f"{node.value - 1}")
    elif isinstance(node, ast.Constant) and node.value is True:
        yield "False"
    elif isinstance(node, ast.Attribute) and node.attr in CALLS:
        yield f"{ast.unparse(node.value)}.{CALLS[node.attr]}"
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield ast.unparse(node.value)
    elif isinstance(node, ast.Call):
        yield from (f"{text} + 1", f"{text} - 1")
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in arguments:
        yield from (f"-{text}", f"{text} + 1", f"{text} - 1", *arguments)


def asks_size(node):
    """Whether this is `len(...)` or `....shape`, which no change of value can affect."""
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) == "len"
    return isinstance(node, ast.Attribute) and node.attr == "shape"


def mutants(source, conditions, given):
    """Yield (label, function) for each single change. The label is the new text, in context."""
    tree = ast.parse(source)
    function = [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]
    arguments = [argument.arg for argument in function.args.args]
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for node, parent in parents.items():
        if isinstance(node, ast.Name) and asks_size(parent):
            continue
        context = parent if isinstance(node, ast.Name | ast.Constant) else node
        for text in variants(node, arguments, conditions):
            new = ast.parse(text, mode="eval").body
            if ast.dump(new) != ast.dump(node):
                # deepcopy's memo puts `new` in the node's place.
                changed, label = (copy.deepcopy(part, {id(node): new}) for part in (tree, context))
                names = dict(given)
                exec(ast.unparse(changed), names)
                yield ast.unparse(label), names[function.name]


def passes(exercise, function):
    """Judge a case at a time, as nearly all mutants fail on the first."""
    singles = (dataclasses.replace(exercise, cases=[case], pace=None) for case in exercise.cases)
    return all(single.judge(function, hint=False).passed for single in singles)


FUNCTIONS = [
    (name, pair) for name, pair in zip(NAMES, PAIRS) if isinstance(EXERCISES[name], Exercise)
]


@pytest.fixture(autouse=True)
def finite_lstsq(monkeypatch):
    """Some builds of LAPACK never return from a matrix that holds an infinity."""
    lstsq = np.linalg.lstsq
    monkeypatch.setattr(np.linalg, "lstsq", lambda A, b: lstsq(np.asarray_chkfinite(A), b))


@pytest.mark.parametrize("name, pair", FUNCTIONS, ids=[name for name, _ in FUNCTIONS])
def test_only_equivalent_mutants_pass(name, pair):
    given = {"np": np, "lk": lk}
    exec("\n".join(pair.above), given)
    solution = pair.solution
    assert "while" not in solution  # only a bounded loop keeps every mutant from hanging
    solution = solution.replace(" or step >= 1000", "")  # `finished` may have any limit, or none
    changes = list(mutants(solution, CONDITIONS.get(name, []), given))
    survivors = {change for change, function in changes if passes(EXERCISES[name], function)}
    equivalent = {change for group in EQUIVALENT.get(name, {}).values() for change in group}
    assert changes and survivors == equivalent.intersection(dict(changes))
