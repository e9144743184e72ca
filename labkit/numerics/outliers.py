"""Find the few points that are plainly mistakes, so that they do not choose the model.

Suspects are screened by least squares. Each must then be far from the curve that the other points
choose, and far beyond how those points vary near it, which a sharp feature is not.
"""

import math
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Array, Data, blocks
from .inference import f_tail
from .problem import pose
from .rounding import last_digit, rounding_noise
from .smoothing import choose
from .solution import Solution

SUSPECT, GROSS = 6, 8  # in standard errors
CHANCE = 1e-3  # that clean data have any point so far out, by Student's t
SHARE, MOST = 0.2, 50  # of the points; more than that are not "a few"
MASKED = 2000  # among up to so many points, outliers may hide one another
ROUNDS = 3  # so at least this many are tried, one by one
MEDIAN_SQUARE = 0.455  # of a standard normal number
POINTS_A_TERM, SCREEN_DEGREE = 4, 12
NEIGHBOURS, ROUGH = 3, 3  # a miss must be so many times the steps among so many on each side
DENSE = 16  # that test needs so many points
FAR = 2  # without it, a miss must be this many times the range of the other y
CLEAR = 20  # a line is beyond doubt if it rises by so many times its noise
MOST_PROPORTIONAL = 0.2  # noise that grows with y may excuse a miss of up to this share of it
LONGEST_RUN = 3  # of neighbouring mistakes
ABRUPT = 0.75  # the least jump to and from them, as a share of the miss
GRADUAL = 0.7  # a flank below this share of a run's height leads up to it
STEEPENING = 1.3  # steps that grow by this factor towards an end may be heading for a pole


def outliers(x: ArrayLike, y: ArrayLike, sigma: ArrayLike | None = None) -> Array:
    """The indexes of the gross outliers, in rising order."""
    points = checks.points(x, y, sigma)
    suspects = sorted(_suspects(points))
    while suspects:  # a suspect that is cleared may go on to vouch for another
        others = _in_order(points.without(suspects))
        curve = choose(others, _least_squares)
        unexplained = _unexplained(points, suspects, others, curve)
        gross = [i for i in unexplained if _is_gross(points, i, others, curve)]
        if gross == suspects and (gross := _abrupt(points, gross, curve)) == suspects:
            break
        suspects = gross
    return checks.frozen(np.array(suspects, int))


def _in_order(points: Data) -> Data:
    order = np.argsort(points.x)
    sigma = None if points.sigma is None else points.sigma[order]
    return checks.points(points.x[order].astype(float), points.y[order].astype(float), sigma)


def _least_squares(X: Array, y: Array, _: Array) -> Array:
    return np.linalg.lstsq(X, y)[0]


def _suspects(points: Data) -> list[int]:
    """Take out the worst points round by round, and keep those up to the last that stood out."""
    n = len(points.x)
    most, count = min(int(SHARE * n), MOST), 0
    out: list[int] = []
    while len(out) < most:
        worst, stand_out, odd = _worst(points.without(out) if out else points)
        worth_trying = n <= MASKED and (odd or len(out) < ROUNDS)
        if len(out) + len(worst) > most or not (stand_out or worth_trying):
            break
        out += np.delete(np.arange(n), out)[worst].tolist()
        count = len(out) if stand_out else count
    strays = _strays(points) if count < most and n <= MASKED else []
    return list({*out[:count], *strays})


def _strays(points: Data) -> list[int]:
    """A possible slip in x, which the screen would miss, since any curve passes through it."""
    ends = (int(points.x.argmin()), int(points.x.argmax()))
    return [i for i in ends if _belongs_inside(points.x[i], points.y[i], points.without(i))]


def _belongs_inside(x: float, y: float, others: Data) -> bool:
    """Whether x is further from the others than they are wide, and yet y is among theirs."""
    gap = max(others.low - x, x - others.high)
    return bool(gap > others.high - others.low > 0 and others.y.min() < y < others.y.max())


def _worst(points: Data) -> tuple[list[int], bool, bool]:
    """The worst points; whether a fit to the others misses them by far; and whether they are odd.

    Odd means large beside the median miss, which other outliers do not inflate.
    """
    n = len(points.x)
    degree = min(max(n // POINTS_A_TERM, 1), SCREEN_DEGREE)
    problem = pose(points.x, points.y, degree, sigma=points.sigma)
    problem = problem.but(degree=len(problem.data.nodes) - 1)
    data, whitened = problem.data, problem.whitened
    q, freedom = data.z @ whitened.X, max(n - problem.degree - 2, 1)
    floor = n * data.y_rounding**2 + np.finfo(float).tiny
    found: list[int] = []
    for block in blocks(n):
        phi, weights = whitened.at(points.x[block]), points.weights(block)
        gaps = weights * (q @ phi + data.level - points.y[block])
        spare = np.maximum(1 - weights**2 * np.vecdot(phi.T, phi.T), checks.TOLERANCE)
        drops = gaps**2 / spare  # how far rss would fall without each point
        far = drops * freedom > SUSPECT**2 * (np.maximum(data.rss - drops, 0) + floor)
        found += (block.start + np.flatnonzero(far)[: MOST + 1]).tolist()
    if n > MASKED:
        return found, bool(found), False
    # A gross point drags its neighbours' fits along, so in a small set trust only the worst.
    odd = drops.max() > 2 * math.log(n) * np.median(drops) / MEDIAN_SQUARE + floor
    return [int(drops.argmax())], bool(found), bool(odd)


def _unexplained(points: Data, suspects: list[int], others: Data, curve: Solution) -> list[int]:
    """The suspects that are further from the `others`' `curve` than noise or rounding explains."""
    freedom, n = curve.spare(), len(others.x)
    if freedom < 1:
        return []
    noise = curve.noise() + curve.problem.data.y_rounding
    rounding = rounding_noise(last_digit(points.y))
    share = _proportional(others, curve) if points.sigma is None else 0
    found = []
    for i in suspects:
        x, y = np.array([points.x[i]], float), float(points.y[i])
        miss = abs(y - curve(x)[0])
        error = noise * math.hypot(1 / points.weights(i), curve.curve_errors(x)[0])
        error = max(error, rounding, math.ulp(y))
        if miss < GROSS * error or f_tail((miss / error) ** 2, 1, freedom) * n > CHANCE:
            continue
        if miss >= share * abs(curve(x)[0]):
            found.append(i)
    return found


def _is_gross(points: Data, i: int, others: Data, curve: Solution) -> bool:
    """Whether point i is far beyond how the `others`, which are in order of x, vary near it."""
    x, y, n = np.array([points.x[i]], float), float(points.y[i]), len(others.x)
    miss = abs(y - curve(x)[0])
    first, last = np.searchsorted(others.x, x[0]), np.searchsorted(others.x, x[0], "right")
    if last - first > 1:  # it was measured again
        return bool(miss > ROUGH * np.ptp(others.y[first:last]))
    inside = others.low <= x[0] <= others.high
    near = slice(max(first - NEIGHBOURS, 0), first + NEIGHBOURS)
    gaps, steps = np.diff(others.x[near]), abs(np.diff(others.y[near]))
    is_far = min(miss, abs(y - np.median(others.y))) > FAR * np.ptp(others.y)
    if curve.problem.degree <= 1:  # a line vouches for itself, but points past its end may bend
        alone = n >= DENSE and n == len(points.x) - 1
        return bool(is_far or inside or alone or _breaks_off(x[0], y, others, curve))
    if not inside:
        outer, inner = steps[:2] if first == 0 else steps[:-3:-1]
        return bool(is_far and outer < STEEPENING * inner)
    in_gap = max(abs(others.x[near] - x[0]).min() / (np.median(gaps) or np.inf), 1)
    return bool(is_far or n >= DENSE and miss > ROUGH * in_gap * steps.max())


def _proportional(others: Data, curve: Solution) -> float:
    """The share of its value by which a good reading may be off, if the noise grows with y."""
    fitted = curve(others.x)
    misses = abs(others.y - fitted)
    shares = misses / (np.maximum(abs(fitted), misses) + np.finfo(float).tiny)
    return min(GROSS * float(np.median(shares)) / math.sqrt(MEDIAN_SQUARE), MOST_PROPORTIONAL)


def _breaks_off(x: float, y: float, others: Data, line: Solution) -> bool:
    """Whether a point past the end of a clear line leaves it as no bend would."""
    end, far_end = (others.low, others.high) if x < others.low else (others.high, others.low)
    expected, at_end, at_far_end = line(np.array([x, end, far_end]))
    if abs(at_end - at_far_end) < CLEAR * math.sqrt(line.rss / line.problem.data.total):
        return False
    return abs(y - expected) > ROUGH * abs(expected - at_end) or _belongs_inside(x, y, others)


def _abrupt(points: Data, suspects: list[int], curve: Solution) -> list[int]:
    """The suspects that the data jump to and from. A long or a gradual run of them is a feature."""
    order = np.argsort(points.x)
    misses = points.y[order] - curve(points.x[order])
    places = np.flatnonzero(np.isin(order, suspects)).tolist()
    abrupt = []
    for _, members in groupby(enumerate(places), lambda p: (p[1] - p[0], misses[p[1]] > 0)):
        run = [place for _, place in members]
        edges = (run[0], run[0] - 1), (run[-1], run[-1] + 1)
        jumps = [abs(1 - misses[b] / misses[a]) for a, b in edges if 0 <= b < len(order)]
        if min(jumps) > ABRUPT and not _is_shaped(abs(misses[run])):
            abrupt += order[run].tolist()
    return sorted(abrupt)


def _is_shaped(heights: Array) -> bool:
    """Whether a run of misses is long, or rises and falls as a peak or a knee does."""
    if len(heights) != LONGEST_RUN:
        return len(heights) > LONGEST_RUN
    first, middle, last = heights
    return bool(min(first, last) < middle and min(first, last) < GRADUAL * heights.max())
