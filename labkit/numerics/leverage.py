"""Exact leave-one-out errors, for many fits at once.

Leaving point i out turns its residual e into e / (1 − h), where h is its leverage. So no fit is
repeated, and one factorisation serves every degree, or a wide range of λ.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from . import checks, exact
from .floats import BLOCK, EPS, FEW, TOLERANCE, Array, blocks, frozen, lengths
from .objective import Reduced, Whitened
from .problem import Problem, pose

MOST_DRIFT = 1e-9  # a range of λ is split if one factorisation would be less accurate than this
WIDEST = 1e12  # the same for one exact solution: the ratio of the largest λ to the least
CELLS = 2**15  # fits times points handled at a time
LEAST_BLOCK = 256  # points; with fewer, Python's own time would dominate


class Family(NamedTuple):
    """Fits that share polynomials φ. The j-th is level + Σ gains[j]·q·φ."""

    whitened: Whitened
    gains: Array
    q: Array
    level: float

    def misses(self, points: checks.Data, block: slice) -> tuple[Array, Array]:
        """Each fit's errors at some points, in units of their σ, and the points' leverages."""
        weights = points.weights(block)
        phi = self.whitened.at(points.x[block]) * weights
        errors = (self.gains * self.q) @ phi
        errors -= np.subtract(points.y[block], self.level, dtype=float) * weights
        return errors, self.gains @ phi**2


def leave_one_out(
    problem: Problem, points: checks.Data, over: str, values: Array
) -> tuple[Array, Array]:
    """The training and leave-one-out RMS at each of the `values` of the "degree" or of "lam".

    The latter is infinite where leaving a point out leaves no unique fit.
    """
    reached = values
    if over == "degree" and len(problem.data.nodes) > 1:  # more terms cannot fit the points better
        reached = np.minimum(values, len(problem.data.nodes) - 1)
    rising, order = np.unique(reached, return_inverse=True)
    train, loo, doubtful = _by_leverage(list(_families(problem, over, rising)), points)
    unique = np.array([problem.but(**{over: value}).unique for value in rising.tolist()])
    if doubtful:
        loo = np.hypot(loo, _exactly(problem, points, over, rising, doubtful))
    loo = np.where(unique[order] & (reached == values), loo[order], np.inf)
    root = len(points.x) ** 0.5
    return frozen(train[order] / root), frozen(loo / root)


def _families(problem: Problem, over: str, values: Array) -> Iterator[Family]:
    top = problem.but(**{over: values[-1].item()})
    whitened = top.whitened
    level, target = top.centred()
    q = target @ whitened.X
    if over == "degree":  # a lower degree simply drops the last polynomials
        is_kept = np.arange(len(q)) <= values[:, None]
        yield Family(whitened, is_kept.astype(float), q, level)
    elif len(values) == 1:
        yield Family(whitened, np.ones((1, len(q))), q, level)
    elif values[0] > values[-1] * (whitened.drift / MOST_DRIFT) ** 2:
        # At the largest λ, one SVD makes both the data's part and the penalty's part diagonal.
        _, singular, turn = np.linalg.svd(whitened.X, full_matrices=False)
        fitted = np.minimum(singular**2, 1)
        charged = np.outer(values / values[-1], 1 - fitted)
        gains = 1 / (fitted + charged)
        yield Family(whitened._replace(V=whitened.V @ turn.T), gains, turn @ q, level)
    else:
        cut = len(values) // 2 if values[0] else 1  # λ = 0 is a family of its own
        for part in np.split(values, [cut]):
            yield from _families(problem, over, part)


def _by_leverage(
    families: list[Family], points: checks.Data
) -> tuple[Array, Array, dict[int, Array]]:
    """The lengths of each fit's residuals and of its misses.

    Where 1 − h has cancelled to rounding error, the miss is left out of that length. The third
    result maps each such point to the fits that it concerns.
    """
    drifts = np.concatenate([f.whitened.drift * f.gains.max(axis=1) ** 0.5 for f in families])
    least = drifts[:, None] / TOLERANCE  # for each fit, the smallest 1 − h that can be trusted
    size = min(BLOCK, max(CELLS // len(least), LEAST_BLOCK))
    train = np.zeros(len(least))
    loo = np.zeros(len(least))
    doubtful: dict[int, Array] = {}
    for block in blocks(len(points.x), size):
        parts = [family.misses(points, block) for family in families]
        errors, leverages = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        train += np.vecdot(errors, errors)
        spare = np.subtract(1, leverages, out=leverages)
        if spare.min() < least.max():
            lost = spare < least
            for i in np.flatnonzero(lost.any(axis=0)):
                doubtful[block.start + i] = lost[:, i]
            spare[lost] = np.inf
        errors /= spare
        loo += np.vecdot(errors, errors)
    return np.sqrt(train), np.sqrt(loo), doubtful


def _exactly(
    problem: Problem, points: checks.Data, over: str, values: Array, doubtful: dict[int, Array]
) -> Array:
    """The length of each fit's misses at its doubtful points."""
    where = list(doubtful)
    lost = np.transpose([*doubtful.values()])
    sigma = np.ones(len(where)) if points.sigma is None else points.sigma[where]
    some = np.array([points.x[where], points.y[where], sigma], float)
    counts = np.unique(points.x, return_counts=True)[1]
    left = len(counts)  # distinct x that remain, whichever is left out
    if counts.min() == 1:
        left -= 1
    others = None
    if len(points.x) > FEW:  # reduced without these points, so that rounding cannot hide them
        rest = points.without(where)
        others = pose(rest.x, rest.y, problem.degree, sigma=rest.sigma).data
    misses = np.full(lost.shape, np.inf)
    penalised = lost.any(axis=1) & (values > 0) & (over == "lam")
    if penalised.any() and left:
        misses[penalised] = _along_path(problem, values[penalised], some, others)
    for j in np.flatnonzero(lost.any(axis=1) & ~penalised):
        one = problem.but(**{over: values[j].item()})
        if one.degree < left:
            misses[j] = exact.left_out(one, some, others)[0]
    return lengths(np.where(lost, misses, 0))


def _along_path(problem: Problem, lams: Array, some: Array, others: Reduced | None) -> Array:
    """These points' misses at each λ: exact at the least, and from there by Woodbury's identity."""
    if lams[-1] / WIDEST < lams[0]:
        first, reach, a, w, G = exact.left_out(problem.but(lam=lams[0].item()), some, others)
        if len(lams) == 1:
            return first[None]
        more = lams[:, None] / lams[0] - 1
        M = np.eye(len(G)) + more[:, None] * G
        with np.errstate(all="ignore"):  # an overflow fails the test of accuracy
            solved = np.linalg.solve(M, np.column_stack([a, w]))
            Ma = solved[..., :-1]  # M⁻¹a
            Mw = solved[..., -1]  # M⁻¹w
            spare = 1 + more * np.sum(a * Ma, axis=1)
            misses = (first - more * reach * (Mw @ a)) / spare
            # The same sums over the terms' sizes say what rounding may have done to the misses.
            sizes = reach * abs(Mw[..., None]) + abs(misses[:, None] * Ma)
            through_solve = np.sum(abs(Ma) * (abs(M) @ sizes), axis=1)
            summed = abs(first) + more * through_solve
            doubt = EPS * len(G) * summed / spare
        allowed = TOLERANCE * lengths(misses) + problem.data.y_rounding
        if np.isfinite(allowed).all() and (lengths(doubt) <= allowed).all():
            return misses
    return np.vstack([_along_path(problem, part, some, others) for part in np.array_split(lams, 2)])
