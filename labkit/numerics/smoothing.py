"""Choose how complex a curve should be, from the data alone.

1. List some guesses (Gaussian priors) about the curve: a line, a gentle wave, a sharp bend, …
2. Average their fits, each weighted by how probable it makes the data (its evidence).
3. Report the simplest polynomial that is close to that average, given the average's uncertainty.

The guesses are about x mapped to [−1, 1] and y in units of its noise, so your units play no part.
Steps 1 and 2 are Bayesian model averaging: see PRML, sections 3.4, 3.5 and 6.4.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from .basis import across, spread_over
from .checks import EPS, Array, Data
from .problem import Problem, pose
from .rounding import last_digit, rounding_noise
from .solution import Solution, Whitened

TOP = 40  # the highest degree ever tried

# The curve's variance over the noise's, and the log of its prior probability. The prior peaks
# where the noise is about a seventh of the curve, and has long tails so that data can overrule it.
_LOGS = np.concatenate([np.arange(-10.0, 16), np.arange(16.0, 48, 2)])
STRENGTHS = np.exp(_LOGS)
STRENGTH_PRIOR = np.log(np.gradient(_LOGS)) - 3 * np.log1p(((_LOGS - 4) / 5) ** 2)

# The slack: how much a simpler answer may add to the expected squared error, as a fraction of it.
PLAIN_SLACK = np.array([0.8, 0.8, 0.4, 0.4] + [0.1] * (TOP - 3))  # for least squares, by degree
SMOOTH_SLACK = 0.03  # for a smoothed fit with fewer terms

RESOLVED = 1e-7  # a degree that x tells from the lower ones by less than this is not tried
NOISE_FREE = 1e-6  # residuals below this fraction of y's spread leave nothing to smooth
FLUKE = 1e-4  # the chance below which rounded y did not fall on a polynomial by luck
LINE = 0.045  # a line is the answer unless the data leave it less probability than this
SCANT, LIKELY = 9, 0.1  # with fewer points, a parabola that is so probable is the answer
FAMILIAR = 3  # up to this degree, a polynomial is a likely law
MOST_STAIRS, STAIR_SLACK = 20, 1.5  # steps that a curve could follow; noise beside rounding's own
TRACE = 1e-12  # added to a covariance, to keep it invertible


def choose(points: Data, solver: Callable[[Array, Array, Array], Array]) -> Solution:
    """Least squares by `solver`, at a degree where that will do; or else a smoothed curve."""
    n, step = len(points.x), last_digit(points.y)
    problem = pose(points.x, points.y, min(n - 1, max(20, n // 8), TOP), sigma=points.sigma)
    data = problem.data
    # Reduce the problem again, to Chebyshev polynomials, which are what the guesses are about.
    scale = math.sqrt(n / data.total)  # so that error bars count only by their ratios
    Q, R = np.linalg.qr(scale * data.B @ _chebyshev(data.nodes, data.domain, len(data.nodes) - 1))
    m = _resolved(R)
    if n < 3 or m == 1:  # nothing to choose between
        return problem.but(degree=m - 1).solve(solver)
    R, (z, rest) = R[:m, :m], np.split(scale * data.z @ Q, [m])
    rss = scale**2 * data.rss + float(rest @ rest)
    misfits = rss + np.append(np.cumsum(z[:0:-1] ** 2)[::-1], 0)[: n - 1]  # at each degree
    least = rounding_noise(step)

    def plain(degree: int) -> Solution:
        """A bend may have been chosen because it fits the rounding, so its residuals flatter it."""
        curve = problem.but(degree=max(degree, 1)).solve(solver)
        return replace(curve, least_noise=least / scale) if degree > 1 else curve

    noises = np.sqrt(misfits / (n - 1 - np.arange(len(misfits))))
    if (matched := _noise_free_degree(noises, n, data.y_size)) is not None:
        if not _may_be_luck(noises, matched, n, step):
            return problem.but(degree=matched).solve(solver)
        if matched <= FAMILIAR and noises[matched - 1] > step:
            return plain(matched)

    hidden = max(n * least**2 - rss, 0)  # noise that rounding must have added
    V, chances, disagreement = _average(R, z, rss + hidden, n)
    if degree := _likely_degree(chances, n) or _staircase_degree(misfits, points.y, step):
        return plain(degree)
    q = np.append(z[0], z[1:] @ R[1:] @ V[:, 1:])  # VᵀRᵀz
    spare = max(n - np.sum((R @ V) ** 2), TRACE)
    noise = math.sqrt((rss + hidden + np.sum((R @ V @ q - z) ** 2)) / spare)

    # Both matrices are triangular, so column d of a running sum is the fit of degree d.
    gaps = np.cumsum(np.linalg.inv(R) * z, axis=1) - (V @ q)[:, None]
    close = _excess(gaps / noise, R, V) <= PLAIN_SLACK[:m]
    if close[: n - 1].any():  # degree n − 1 would leave no residual to estimate the noise from
        return plain(int(close.argmax()))

    gaps = np.cumsum(V * q, axis=1) - (V @ q)[:, None]
    close = _excess(gaps / noise, R, V) <= SMOOTH_SLACK
    m = int(close.argmax()) + 1 if close.any() else m
    if m <= min(3, n - 1):  # people expect a line or a parabola to be the least-squares one
        return plain(m - 1)
    X = R[:, :m] @ V[:m, :m]
    rss += float(np.sum((X @ q[:m] - z) ** 2))
    curve = _smoothed(
        problem.but(degree=m - 1), scale * V[:m, :m], X, q[:m] / scale, rss / scale**2
    )
    widening = math.sqrt(1 + disagreement / (noise**2 * (n - spare)))
    return replace(curve, widening=widening, least_noise=least / scale)


def _likely_degree(chances: Array, n: int) -> int | None:
    """A line, if the data allow it. Scant data must work harder for a bend, and get a plain one."""
    line, parabola = chances[:2].sum(), chances[2]
    if SCANT > n > 3 and parabola > max(line, LIKELY):
        return 2
    return 1 if line > LINE * min(n / SCANT, 1) else None


def _staircase_degree(misfits: Array, y: Array, step: float) -> int | None:
    """For slow, coarse readings: the low degree, if any, that leaves nothing but their stairs."""
    n, low, high = len(y), float(y.min()), float(y.max())
    yes_or_no = (low, high) == (0, step)
    if yes_or_no or high - low > step * min(MOST_STAIRS, n / 2):
        return None
    allowed = STAIR_SLACK * n * rounding_noise(step) ** 2
    return next((d for d in range(1, len(misfits))[:FAMILIAR] if misfits[d] <= allowed), None)


def _chebyshev(x: Array, domain: tuple[float, float], degree: int) -> Array:
    """A column for each Chebyshev polynomial of the domain."""
    low, high = domain
    return chebvander(2 * (x - low) / (high - low or 1) - 1, degree)


def _smoothed(problem: Problem, V: Array, X: Array, q: Array, rss: float) -> Solution:
    """The curve Vq, moved from Chebyshev polynomials to a Newton basis."""
    domain, degree = problem.data.domain, problem.degree
    basis = spread_over(across(*domain, degree), degree + 1)
    nodes, basis = np.array(basis.nodes), basis.up_to(degree)
    V = np.linalg.solve(basis.at(nodes).T, _chebyshev(nodes, domain, degree) @ V)
    c = V @ q
    c[0] += problem.data.level
    return Solution(problem, basis, c, rss, smoothing=Whitened(basis, V, X, EPS))


def _resolved(R: Array) -> int:
    """How many terms are left, without those that repeated or crowded x cannot tell apart."""
    diagonal = abs(R.diagonal())
    m = int(np.cumprod(diagonal > RESOLVED * diagonal[0]).sum())  # so that there is an inverse
    growth = abs(np.linalg.inv(R[:m, :m])).max(axis=0) * diagonal[0]
    return int(np.cumprod(growth < 1 / RESOLVED).sum())


def _noise_free_degree(noises: Array, n: int, y_size: float) -> int | None:
    """If a polynomial matches y to six digits there is nothing to smooth: return its degree."""
    rounding = 100 * EPS * (y_size or 1)
    if noises.min() > NOISE_FREE * noises[0] + rounding:
        return None
    # Schwarz's criterion, with twice its usual price for a term.
    prices = np.arange(len(noises)) * math.log(n)
    return int(np.argmin(n * np.log(np.maximum(noises, rounding)) + prices))


def _may_be_luck(noises: Array, degree: int, n: int, step: float) -> bool:
    """Rounded y may be on a curve by luck: for each spare point, once in so many steps of noise."""
    if degree <= 1 or step <= noises[degree]:
        return False
    return bool(min(step / noises[degree - 1], 1 / 2) ** (n - 1 - degree) >= FLUKE)


@cache
def _guesses() -> Array:
    """A matrix F for each guess: the weights of T₁, T₂, … are F times standard normal numbers."""
    k = np.arange(TOP)
    sizes = [1.0 * (k < degree) for degree in range(6)]  # a constant, a line, … a quintic
    sizes += [0.2**k, 0.5**k]  # terms that fade, as an exponential's do
    guesses = [np.diag(size) / max(math.hypot(*size), 1) for size in sizes]

    # The other guesses are kernels: they say how alike the curve's values are at two places.
    t = np.cos(np.pi * (np.arange(256) + 0.5) / 256)
    gap = abs(t[:, None] - t)
    kernels = [np.sinc(gap * fastest / np.pi) for fastest in (3.5, 6, 10)]  # waves
    kernels.append((1 + gap / 2) * np.exp(-gap / 2))  # corners
    # A curve that is smooth along a stretched axis changes quickly where the stretch is greatest.
    axes = [(np.arcsinh((t - end) / 0.15), 1.0) for end in (-1, 1)]  # steep at one end
    axes += [(np.arctan((t - at) / 0.4), span) for at in (-0.4, 0, 0.4) for span in (0.15, 0.3)]
    kernels += [np.exp(-(((u[:, None] - u) / (span * np.ptp(u))) ** 2) / 2) for u, span in axes]

    T = chebvander(t, TOP).T[1:]  # orthogonal at these t, so it turns values into weights
    for kernel in kernels:
        covariance = T @ kernel @ T.T
        guesses.append(np.linalg.cholesky(covariance / covariance.trace() + TRACE * np.eye(TOP)))
    return np.array(guesses)


def _average(R: Array, z: Array, rss: float, n: int) -> tuple[Array, Array, float]:
    """A triangular V such that σ²·VVᵀ is the weights' posterior covariance, averaged over guesses.

    Each guess's fit is its own covariance times Rᵀz/σ², so the average fit is VVᵀRᵀz. That is
    a ridge fit with a matrix in place of λ, so it has leverages and a band like any other.
    Also return the probability of each guess (a constant, a line, a parabola, …), and the sum of
    squares by which the guesses' fits differ at the points.
    """
    m = len(z) - 1
    F = _guesses()[:, :m, :m]
    U, s, Wt = np.linalg.svd(R[1:, 1:] @ F)  # row 0 is left out, as y's level is not penalised

    # The share of each direction of z that is left to noise, by [guess, strength, direction].
    left = 1 / (1 + STRENGTHS[:, None] * s[:, None] ** 2)
    misfit = rss + np.vecdot(left, (z[1:] @ U)[:, None] ** 2)
    log_evidence = (np.log(left).sum(axis=2) - (n - 1) * np.log(misfit)) / 2  # for any σ
    odds = np.exp(log_evidence - log_evidence.max() + STRENGTH_PRIOR)
    # A trace of every guess keeps V invertible, so that rounding cannot decide its columns.
    shares = odds / odds.sum() + TRACE / 100 * (STRENGTHS == 1)

    spreads = np.hstack(F @ Wt.mT * np.sqrt((shares * STRENGTHS)[:, None] @ left))
    V = np.eye(m + 1)
    flipped = np.asarray(np.linalg.qr(spreads[::-1].T, "r"))
    V[1:, 1:] = flipped.T[::-1, ::-1]  # flipping before and after makes V upper triangular
    V[0] = (V[0] - R[0, 1:] @ V[1:]) / R[0, 0]  # the level that makes the residuals sum to zero
    misses = (left * (z[1:] @ U)[:, None]) @ U.mT
    gaps = misses - np.tensordot(shares, misses)
    return V, shares.sum(axis=1), float(np.sum(shares * np.vecdot(gaps, gaps)))


def _excess(gaps: Array, R: Array, V: Array) -> Array:
    """Each column's squared distance from the average curve, over the average's own variance.

    It is measured both at the data and evenly across their range, and the worse one counts.
    """
    evenly = chebvander(np.linspace(-0.99, 0.99, 100), len(V) - 1)
    ratios = [np.sum((A @ gaps) ** 2, axis=0) / np.sum((A @ V) ** 2) for A in (R, evenly)]
    return np.max(ratios, axis=0)
