"""Find the few points that are plainly mistakes, so that they do not choose the model.

Suspects are screened by least squares. Each must then be far from the curve that the other points
choose, and far beyond how those points vary near it, which a sharp feature is not.
"""

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array, Data, blocks
from .inference import f_tail
from .problem import Problem, pose
from .smoothing import choose
from .solution import Solution

SUSPECT, GROSS = 6, 8  # in standard errors
CHANCE = 1e-3  # that clean data have any point so far out, by Student's t
SHARE, MOST = 0.2, 50  # of the points; more than that are not "a few"
MASKED, ROUNDS = 200, 3  # in up to so many points, so many outliers may hide one another
POINTS_A_TERM, SCREEN_DEGREE = 4, 12
NEIGHBOURS, ROUGH = 3, 3  # a miss must be so many times the steps among so many on each side
DENSE = 16  # that test needs so many points
FAR = 2  # otherwise a miss must be this many times the range of the other y


def outliers(x: ArrayLike, y: ArrayLike, sigma: ArrayLike | None = None) -> Array:
    """The indexes of the gross outliers, in rising order."""
    points = checks.points(x, y, sigma)
    suspects = _suspects(points)
    if not len(suspects):
        return checks.frozen(suspects)
    others = points.without(suspects)
    choice = choose(others.x, others.y, others.sigma)
    curve = choice.solve(_least_squares) if isinstance(choice, Problem) else choice
    gross = [i for i in suspects if _is_gross(points, i, others, curve)]
    return checks.frozen(np.array(sorted(gross), int))


def _least_squares(X: Array, y: Array, _: Array) -> Array:
    return np.linalg.lstsq(X, y)[0]


def _suspects(points: Data) -> Array:
    """Take out the worst points round by round, and keep those up to the last that stood out."""
    n = len(points.x)
    most, out, count = min(int(SHARE * n), MOST), np.empty(0, int), 0
    for _ in range(min(ROUNDS, most)):
        worst, stand_out = _worst(points.without(out) if len(out) else points)
        if len(out) + len(worst) > most or not stand_out and n > MASKED:
            break
        out = np.append(out, np.delete(np.arange(n), out)[worst] if len(out) else worst)
        count = len(out) if stand_out else count
    return out[:count]


def _worst(points: Data) -> tuple[Array, bool]:
    """The points that a fit to the others would miss by far, if any; or else the worst one."""
    n = len(points.x)
    problem = pose(
        points.x, points.y, min(max(n // POINTS_A_TERM, 1), SCREEN_DEGREE), sigma=points.sigma
    )
    problem = problem.but(degree=len(problem.data.nodes) - 1)
    data, whitened = problem.data, problem.whitened
    q, freedom = data.z @ whitened.X, max(n - problem.degree - 2, 1)
    floor = n * data.y_rounding**2 + np.finfo(float).tiny
    found, best = [], (0.0, 0)
    for block in blocks(n):
        phi, weights = whitened.at(points.x[block]), points.weights(block)
        gaps = weights * (q @ phi + data.level - points.y[block])
        spare = np.maximum(1 - weights**2 * np.vecdot(phi.T, phi.T), checks.TOLERANCE)
        drops = gaps**2 / spare  # how far rss would fall without each point
        far = drops * freedom > SUSPECT**2 * (np.maximum(data.rss - drops, 0) + floor)
        found += (block.start + np.flatnonzero(far)[: MOST + 1]).tolist()
        best = max(best, (drops.max(), block.start + drops.argmax()))
    # A gross point drags its neighbours' fits along, so in a small set trust only the worst.
    return np.array(found if found and n > MASKED else [best[1]]), bool(found)


def _is_gross(points: Data, i: int, others: Data, curve: Solution) -> bool:
    x, data = points.x[i : i + 1].astype(float), curve.problem.data
    miss, freedom = abs(points.y[i] - curve(x)[0]), data.n - curve.points_used()
    if freedom < 1:
        return False
    noise = max(np.sqrt(curve.rss / freedom), data.y_rounding, np.finfo(float).tiny ** 0.25)
    error = noise * np.hypot(1 / points.weights(i), curve.curve_errors(x)[0])
    if miss < GROSS * error or f_tail((miss / error) ** 2, 1, freedom) * data.n > CHANCE:
        return False
    ys = others.y.astype(float)
    if min(miss, abs(points.y[i] - np.median(ys))) > FAR * np.ptp(ys):
        return True
    inside, dense = others.low <= x[0] <= others.high, data.n >= DENSE
    if curve.problem.degree <= 1:  # a line vouches for itself, but two points past its end may bend
        return bool(inside or dense and data.n == len(points.x) - 1)
    return bool(inside and dense and miss > ROUGH * _local_step(others, x[0]))


def _local_step(points: Data, x: float) -> float:
    """The most that y changes from point to point around x, and more if x lies in a gap."""
    order = np.argsort(points.x)
    place = int(np.searchsorted(points.x[order], x))
    near = order[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS]
    gaps, steps = (np.diff(column[near].astype(float)) for column in (points.x, points.y))
    widest = abs(points.x[near] - x).min() / (np.median(gaps) or np.inf)
    return float(abs(steps).max() * max(widest, 1))
