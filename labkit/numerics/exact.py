"""The textbook normal equations, in as many digits as they need.

Slow, so they are used only where float64 falls short. Each number is a ball, a midpoint with a
proved error, so the precision is simply doubled until the balls are small enough. python-flint
does the arithmetic.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from flint import arb, arb_mat, arb_poly, ctx

from .basis import Basis
from .floats import EPS, FEW, Array, blocks, crowded
from .objective import Objective, Reduced, Whitened
from .precision import precision

Result = TypeVar("Result")

NEGLIGIBLE = 1e-48  # no term may be further off than this fraction of y
DOUBLINGS = 7  # of the precision, before giving up
SPARE_BITS = 256  # beyond what cancellation takes
MOST_LASSO_BITS = 3000
LARGEST_CURVE = 1e290
TILT = 1e-24  # each power costs the lasso this fraction more, so that a tie goes to the lower
TRACE = 1e-30  # the most that the lasso's trace of ridge pulls on a weight, relative to λ


class Curve(NamedTuple):
    """Weights c in `basis`, the sum of their squared residuals, and the same as raw weights."""

    basis: Basis
    c: Array
    rss: float
    w: Array


def solve(problem: Objective, *, from_points: bool = True) -> Curve:
    """The curve of least loss (of least ‖w‖, if there are many), or a refusal."""
    data = problem.data
    if not problem.unique:
        return _smallest(problem, _means(data)[:, None], partial(_curve, rss=data.rss))

    def attempt() -> Curve | None:
        A, b, squares = _equations(data, problem.terms, from_points)
        w = _solved(_penalised(A, problem), b)
        return _solution(problem, w, A, b, squares) if _settled(w, data, data.y_size) else None

    return _raising_precision(problem, attempt)


def whiten(problem: Objective, B: Array) -> Whitened:
    """The whitened polynomials, by Gram and Schmidt's method on the powers of x."""
    data = problem.data
    m = problem.terms

    def attempt() -> Whitened | None:
        X = arb_mat(B.tolist()) * _powers(data.nodes, m)
        W = arb_mat(m, m)
        hessian = _penalised(X.transpose() * X, problem)
        for k, row in enumerate(hessian.tolist()):
            overlaps = (arb_mat([row]) * W).transpose()  # of x^k with the polynomials so far
            length = (row[k] - _squares(overlaps)).sqrt()
            projection = (W * overlaps).entries()
            for j, weight in enumerate(projection[: k + 1]):
                W[j, k] = (1 if j == k else -weight) / length
        if not _settled(W, data, 1):
            return None
        basis, V = _rounded(problem, W)
        return Whitened(basis, V, B @ basis.at(data.nodes).T @ V, data.rounding)

    return _raising_precision(problem, attempt)


def whiten_smallest(problem: Objective) -> Whitened:
    """The whitened polynomials of the curves of least ‖w‖."""
    basis, V = _smallest(problem, np.linalg.inv(problem.data.B), _rounded)
    return Whitened(basis, V, np.eye(V.shape[1]), problem.data.rounding)


def left_out(problem: Objective, points: Array, others: Reduced | None) -> list[Array]:
    """How far each of the points (x, y, σ) is missed by the fit without it, and at nearby λ.

    With H the Hessian, P the penalty and p a point's powers, the results are: the misses;
    reach = 1/√(1 − h); a column reach·√P·H⁻¹p for each point; √P·w; and √P·H⁻¹√P.
    """
    data = problem.data
    m = problem.terms

    def attempt() -> list[Array] | None:
        x, y, sigma = map(_balls, points)
        roots = np.sqrt(_balls(problem.penalty))[:, None]
        p = _geometric(x, m) / sigma
        y /= sigma
        A, b, _ = _equations(others or data, m, from_points=not others)
        if others:
            rows = arb_mat(p.tolist())
            A = A + rows * rows.transpose()
            b = b + rows * _column(y)
        charges = roots * np.eye(m, m if problem.lam else 0)
        sides = np.hstack([p, b.tolist(), charges])
        solved = _solved(_penalised(A, problem), arb_mat(sides.tolist()))
        a, w, G = np.hsplit(np.array(solved.tolist()), [len(x), len(x) + 1])
        spare = 1 - np.sum(a * p, axis=0)
        misses = (w[:, 0] @ p - y) / spare
        reach = 1 / np.sqrt(spare)
        if not all(_known(miss, data.y_size * NEGLIGIBLE) for miss in misses):
            return None
        return [_floats(part) for part in (misses, reach, roots * a * reach, roots * w, roots * G)]

    return _raising_precision(problem, attempt)


def solve_precisely(problem: Objective, method: Callable[..., Array]) -> Curve:
    """Run `method(XᵀX, Xᵀy, penalty, solve)` on arrays of numbers with digits to spare."""

    def solve_equations(A: Array, b: Array) -> Array:
        return np.array(arb_mat(A.tolist()).solve(_column(b), algorithm="approx").entries())

    # A trace of ridge keeps the equations solvable, and so bounds the digits that they need.
    data = problem.data
    m = problem.terms
    with precision(SPARE_BITS):
        size = data.n * arb(data.y_size or 1) ** 2
        trace = TRACE * arb(problem.lam) ** 2 / size
        condition = m * data.n * arb(data.reach) ** (2 * m) / trace + 1
        bits = SPARE_BITS + round(float(condition.log_base(2)))
    if bits > MOST_LASSO_BITS:
        raise ValueError(f"x^{problem.degree} is too large for the lasso at this lam; rescale x")
    with precision(bits):
        A, b, squares = _equations(data, m, data.n <= FEW)
        ridged = np.array(A.tolist()) + np.diag([trace if lam else 0 for lam in problem.penalty])
        penalty = _balls(problem.penalty) * (1 + _balls(TILT * np.arange(m)))
        found = method(ridged, np.array(b.entries()), penalty, solve_equations)
        return _solution(problem, _column(found).mid(), A, b, squares)


def _raising_precision(problem: Objective, attempt: Callable[[], Result | None]) -> Result:
    """Keep doubling the precision until `attempt` gives a result."""
    bits = _first_guess(problem.data, problem.degree)
    for k in range(DOUBLINGS):
        with precision(bits * 2**k):
            result = attempt()
            if result is not None:
                return result
    raise crowded(problem.data.nodes, problem.degree)


def _first_guess(data: Reduced, degree: int) -> int:
    """The bits that are usually enough. Each power of x costs more of them, the larger x is."""
    bits_per_power = 20 + 3 * math.log2(data.reach)
    return SPARE_BITS + round(degree * bits_per_power)


def _solved(A: Any, b: Any) -> Any:
    """A⁻¹b. If the precision is too low, its balls are infinite."""
    return A.solve(b, nonstop=True, algorithm="lu")


def _powers(x: Array, count: int) -> Any:
    """The design matrix: a row for each x, and a column for each power."""
    return arb_mat(_geometric(_balls(x), count).T.tolist())


def _column(values: Array) -> Any:
    return arb_mat(len(values), 1, values.tolist())


def _squares(column: Any) -> Any:
    return (column.transpose() * column)[0, 0]


def _balls(values: Array) -> Array:
    return np.array([arb(value) for value in values.tolist()])


def _geometric(ratios: Array, count: int) -> Array:
    """A row for each power of the ratios, from the 0th on."""
    return np.multiply.accumulate([np.ones(len(ratios), object)] + [ratios] * (count - 1))


def _penalised(A: Any, problem: Objective) -> Any:
    return A + arb_mat(np.diag(problem.penalty).tolist())


@lru_cache(maxsize=2)  # the fits of a sweep share these
def _sums(data: Reduced, terms: int, bits: int) -> tuple[list[Any], list[Any], Any]:
    """Σx^k up to twice the degree, Σx^k·y up to the degree, and Σy².

    Each power is a low one times a high one, so a product of two thin matrices gives them all.
    """
    assert data.points is not None
    step = math.isqrt(2 * terms)
    count = math.ceil(terms / step)
    sums = arb_mat(3 * count, step)
    squares = 0
    with precision(bits):
        for block in blocks(data.n, FEW):
            x, y, *sigma = map(_balls, data.points[:, block])
            low = _geometric(x, step + 1)
            high = _geometric(low[-1], 2 * count)
            if sigma:
                high = high / sigma[0] ** 2
            rows = [*high.tolist(), *(high[:count] * y).tolist()]
            sums += arb_mat(rows) * arb_mat(low[:-1].T.tolist())
            squares += (high[0] * y) @ y
    entries = sums.entries()
    return entries, entries[2 * count * step :], squares


def _equations(data: Reduced, m: int, from_points: bool) -> tuple[Any, Any, Any]:
    """XᵀX, Xᵀy and yᵀy: from the points themselves, or from the small system."""
    if from_points:
        terms = max(m, len(data.nodes))
        bits = max(ctx.prec, _first_guess(data, terms - 1))  # the same for all of a sweep
        sums, with_y, squares = _sums(data, terms, bits)
        A = arb_mat([sums[k : k + m] for k in range(m)])
        return A, arb_mat(m, 1, with_y[:m]), squares
    X = arb_mat(data.B.tolist()) * _powers(data.nodes, m)
    y = _column(data.z) + X * _column(data.level * np.eye(m)[0])
    return X.transpose() * X, X.transpose() * y, _squares(y) + data.rss


def _means(data: Reduced) -> Array:
    """The mean y at each node, when every point lies on one."""
    if data.points is None:
        return np.linalg.solve(data.B, data.z) + data.level
    x, y, *sigma = data.points
    weights = (sigma[0].min() / sigma[0]) ** 2 if sigma else np.ones(len(x))
    return np.array([np.average(y[x == node], weights=weights[x == node]) for node in data.nodes])


def _smallest(problem: Objective, values: Array, finish: Callable[..., Result]) -> Result:
    """For each column of values at the nodes, the smallest w that meets them: Xᵀ(XXᵀ)⁻¹·values.

    `finish(problem, w)` turns them into floats, while the precision is still raised.
    """
    data = problem.data
    if len(data.nodes) == 1:
        raise ValueError(
            f"every x is {data.nodes[0]:g}, which says nothing about a slope; "
            "use degree 0, or measure at other x"
        )

    def attempt() -> Result | None:
        X = _powers(data.nodes, problem.terms)
        w = X.transpose() * _solved(X * X.transpose(), arb_mat(values.tolist()))
        return finish(problem, w) if _settled(w, data, abs(values).max()) else None

    return _raising_precision(problem, attempt)


def _known(ball: Any, allowed: Any) -> bool:
    """Whether a number is known to its last bit, or is zero to within what is `allowed`."""
    if ball.contains(0):
        return ball.rad() <= allowed
    return ball.rel_accuracy_bits() > -math.log2(EPS)


def _settled(w: Any, data: Reduced, size: float) -> bool:
    """Whether each weight is known, and well enough for its term, where the terms may cancel."""
    reach = max(map(abs, data.domain)) or 1
    allowed = arb(size) * NEGLIGIBLE
    for row in w.tolist():
        if not all(_known(weight, allowed) and weight.rad() <= allowed for weight in row):
            return False
        allowed /= reach
    return True


def _rounded(problem: Objective, w: Any) -> tuple[Basis, Array]:
    """A basis in which floats can hold these curves, and a column of weights in it for each."""
    data = problem.data
    m = problem.terms
    scale = 2.0 ** -math.frexp(np.ptp(data.domain))[1]
    # The nodes may run out, and are then used again.
    basis = Basis(data.basis.nodes * m, data.basis.scales + [scale] * m).up_to(problem.degree)
    c = []
    for column in w.transpose().tolist():
        rest = arb_poly(column)
        for node, scale in zip(*basis):
            rest, remainder = divmod(rest, arb_poly([-node, 1]) * scale)
            c.append(remainder[0])
        c.append(rest[0])
    return basis, _floats(c).reshape(-1, m).T


def _floats(balls: Any) -> Array:
    rounded = [0.0 if ball.contains(0) else float(ball) for ball in np.ravel(balls)]
    return np.reshape(rounded, np.shape(balls))


def _solution(problem: Objective, w: Any, A: Any, b: Any, squares: Any) -> Curve:
    rss = (w.transpose() * (A * w - 2 * b))[0, 0] + squares
    return _curve(problem, w, float(_floats(rss)))


def _curve(problem: Objective, w: Any, rss: float) -> Curve:
    """The curve of one column of weights, unless it swings beyond float64's range."""
    basis, column = _rounded(problem, w)
    c = column.ravel()
    with np.errstate(all="ignore"):
        if not abs(basis.evaluate(c, problem.grid)).max() < LARGEST_CURVE:
            raise crowded(problem.data.nodes, problem.degree)
    return Curve(basis, c, rss, _floats(w.entries()))
