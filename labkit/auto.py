"""Choose how complex a curve should be, from the data alone.

1. List some guesses (Gaussian priors) about the curve: a line, a gentle wave, a sharp bend, …
2. Average their fits, each weighted by how probable it makes the data (its evidence).
3. Report the simplest polynomial that is close to that average, given the average's uncertainty.

The guesses are about x mapped to [−1, 1] and y in units of its noise, so your units play no part.
Steps 1 and 2 are Bayesian model averaging: see PRML, sections 3.4, 3.5 and 6.4.
"""

import math
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .basis import Basis
from .checks import Array
from .closed_form import solved
from .curve import Curve
from .fit import Fit
from .minimiser import Minimiser, minimise
from .problem import Problem, reduce

TOP = 40  # the highest degree ever tried

# The curve's variance over the noise's, and the log of its prior probability. The prior peaks
# where the noise is about a seventh of the curve, and has long tails so that data can overrule it.
_LOGS = np.concatenate([np.arange(-10.0, 16), np.arange(16.0, 48, 2)])
STRENGTHS = np.exp(_LOGS)
STRENGTH_PRIOR = np.log(np.gradient(_LOGS)) - 3 * np.log1p(((_LOGS - 4) / 5) ** 2)

# The slack: how much a simpler answer may add to the expected squared error, as a fraction of it.
PLAIN_SLACK = np.array([0.8, 0.8, 0.4, 0.4] + [0.1] * (TOP - 3))  # for least squares, by degree
SMOOTH_SLACK = 0.03  # for a smoothed fit with fewer terms


class Smoothed(Fit):
    """A fit whose wiggles are penalised. That biases its coefficients, so `stderr` is None."""

    @cached_property
    def stderr(self) -> None:
        return None

    @cached_property
    def residual_sd(self) -> float:
        assert self._minimiser is not None
        return _noise(self._curve, self._minimiser.V)


def auto_fit(x: ArrayLike, y: ArrayLike) -> Fit:
    """Fit a polynomial whose complexity is chosen from the data.

    Returns
    -------
    Fit
        The same as `ols` at the chosen degree, if that is about as good as any curve. Otherwise
        a `Smoothed` fit, which has a `band` but no `stderr`, and says so in its `note`.

    Examples
    --------
    >>> auto_fit([1, 2, 3, 4, 5, 6], [3.1, 4.9, 7.0, 9.1, 10.9, 13.0]).degree
    1
    >>> auto_fit(range(8), [k**3 - 2 * k for k in range(8)]).equation()
    'y = -2*x + 1*x**3'
    """
    data = checks.points(x, y)
    n = len(data.x)
    problem, inverse = _resolved(reduce(data, min(n - 1, max(20, n // 8), TOP)))
    if n < 3 or problem.terms == 1:  # nothing to choose between
        return _plain(problem, problem.basis.degree)
    if (degree := _noise_free_degree(problem)) is not None:
        return _plain(problem, degree)

    V = _average(problem)
    q = np.append(problem.z[0], problem.z[1:] @ problem.R[1:] @ V[:, 1:])  # VᵀRᵀz
    average = Curve(problem, V @ q)

    # Both matrices are triangular, so column d of a running sum is the fit of degree d.
    close = _excess(np.cumsum(inverse * problem.z, axis=1), average, V) <= PLAIN_SLACK[: len(q)]
    if close[: n - 1].any():  # degree n − 1 would leave no residual to estimate the noise from
        return _plain(problem, int(close.argmax()))

    close = _excess(np.cumsum(V * q, axis=1), average, V) <= SMOOTH_SLACK
    m = int(close.argmax()) + 1 if close.any() else problem.terms
    if m <= min(3, n - 1):  # people expect a line or a parabola to be the least-squares one
        return _plain(problem, m - 1)
    problem = problem.truncated(m - 1)
    best = Minimiser(problem, V[:m, :m], q[:m])
    note = "smoothed, so the coefficients are not the least-squares ones"
    return Smoothed("auto_fit", Curve(problem, best.c), best, note=note)


def _plain(problem: Problem, degree: int) -> Fit:
    return solved(minimise(problem.truncated(degree)))


def _resolved(problem: Problem) -> tuple[Problem, Array]:
    """Drop the degrees that repeated or crowded x cannot tell apart. Also return R⁻¹."""
    diagonal = abs(problem.R.diagonal()[: problem.distinct])
    m = int(np.cumprod(diagonal > 1e-7 * diagonal[0]).sum())  # so that there is an inverse
    inverse = np.linalg.inv(problem.R[:m, :m])
    m = int(np.cumprod(abs(inverse).max(axis=0) * diagonal[0] < 1e7).sum())
    return problem.truncated(m - 1), inverse[:m, :m]


def _noise_free_degree(problem: Problem) -> int | None:
    """If a polynomial matches y to six digits there is nothing to smooth: return its degree."""
    n = problem.n
    rss = problem.rss + np.append(np.cumsum(problem.z[:0:-1] ** 2)[::-1], 0)[: n - 1]
    degrees = np.arange(len(rss))
    noise = np.sqrt(rss / (n - 1 - degrees))
    rounding = 1e-14 * problem.y_size + 1e-300
    if noise.min() > 1e-6 * noise[0] + rounding:
        return None
    # Schwarz's criterion, with twice its usual price for a term.
    return int(np.argmin(n * np.log(np.maximum(noise, rounding)) + degrees * math.log(n)))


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

    T = Basis(0, 1, TOP).at(t)[1:]  # orthogonal at these t, so it turns values into weights
    for kernel in kernels:
        covariance = T @ kernel @ T.T
        guesses.append(np.linalg.cholesky(covariance / covariance.trace() + 1e-12 * np.eye(TOP)))
    return np.array(guesses)


def _average(problem: Problem) -> Array:
    """A triangular V such that σ²·VVᵀ is the weights' posterior covariance, averaged over guesses.

    Each guess's fit is its own covariance times Rᵀz/σ², so the average fit is VVᵀRᵀz. That is
    a ridge fit with a matrix in place of λ, so it has leverages and a band like any other.
    """
    R, z, m = problem.R, problem.z, problem.basis.degree
    F = _guesses()[:, :m, :m]
    U, s, Wt = np.linalg.svd(R[1:, 1:] @ F)  # row 0 is left out, as y's level is not penalised

    # The share of each direction of z that is left to noise, by [guess, strength, direction].
    left = 1 / (1 + STRENGTHS[:, None] * s[:, None] ** 2)
    misfit = problem.rss + np.vecdot(left, (z[1:] @ U)[:, None] ** 2)
    log_evidence = (np.log(left).sum(axis=2) - (problem.n - 1) * np.log(misfit)) / 2  # for any σ
    odds = np.exp(log_evidence - log_evidence.max() + STRENGTH_PRIOR)
    # A trace of every guess keeps V invertible, so that rounding cannot decide its columns.
    shares = odds / odds.sum() + 1e-14 * (STRENGTHS == 1)

    spreads = np.hstack(F @ Wt.mT * np.sqrt((shares * STRENGTHS)[:, None] @ left))
    V = np.eye(m + 1)
    flipped = np.asarray(np.linalg.qr(spreads[::-1].T, mode="r"))
    V[1:, 1:] = flipped.T[::-1, ::-1]  # flipping before and after makes V upper triangular
    V[0] = (V[0] - R[0, 1:] @ V[1:]) / R[0, 0]  # the level that makes the residuals sum to zero
    return V


def _noise(curve: Curve, V: Array) -> float:
    """Estimate σ from the residuals. A smoothed curve uses up the sum of its leverages."""
    used = curve.problem.total_leverage(V)
    return math.sqrt(curve.rss / max(curve.problem.n - used, 1e-9))


def _excess(curves: Array, average: Curve, V: Array) -> Array:
    """Each column's squared distance from the average, over the average's own variance.

    It is measured both at the data and evenly across their range, and the worse one counts.
    """
    problem = average.problem
    gaps = (curves - average.c[:, None]) / _noise(average, V)
    evenly = Basis(0, 1, problem.basis.degree).at(np.linspace(-0.99, 0.99, 100)).T
    ratios = [np.sum((A @ gaps) ** 2, axis=0) / np.sum((A @ V) ** 2) for A in (problem.R, evenly)]
    return np.max(ratios, axis=0)
