"""Average the fits of many guesses about the curve, each by how probable it makes the data.

A guess is a Gaussian prior: a line, a gentle wave, a sharp bend, … It is about x mapped to [−1, 1]
and y in units of its noise, so your units play no part. See PRML, sections 3.4, 3.5 and 6.4.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from ..numerics import Array, triangle

TOP = 40  # the highest degree ever tried
TRACE = 1e-12  # added to a covariance, to keep it invertible
TRUST = 3  # error bars that are k times too small are k^TRUST times less probable than right ones

# The curve's variance over the noise's, and the log of its prior probability. The prior peaks
# where the noise is about a seventh of the curve, and has long tails so that data can overrule it.
_LOGS = np.concatenate([np.arange(-10.0, 16), np.arange(16.0, 48, 2)])
STRENGTHS = np.exp(_LOGS)
STRENGTH_PRIOR = np.log(np.gradient(_LOGS)) - 3 * np.log1p(((_LOGS - 4) / 5) ** 2)


class Average(NamedTuple):
    """The average fit has the Chebyshev weights Vq, and σ²·VVᵀ is their posterior covariance.

    It is a ridge fit with a matrix in place of λ, so it has leverages and a band like any other.
    """

    V: Array  # upper triangular
    q: Array
    chances: Array  # of each guess: a constant, a line, a parabola, …
    disagreement: float  # the sum of squares by which the guesses' fits differ at the points
    evidence: float  # the log of the data's probability, but for a constant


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
    stretches = []  # each is an axis, and the kernel's width as a share of its range
    for end in (-1, 1):  # steep at one end
        stretches.append((np.arcsinh((t - end) / 0.15), 1.0))
    for centre in (-0.4, 0, 0.4):  # steep inside
        for span in (0.15, 0.3):
            stretches.append((np.arctan((t - centre) / 0.4), span))
    for u, span in stretches:
        distance = (u[:, None] - u) / (span * np.ptp(u))
        kernels.append(np.exp(-(distance**2) / 2))

    T = chebvander(t, TOP).T[1:]  # orthogonal at these t, so it turns values into weights
    for kernel in kernels:
        covariance = T @ kernel @ T.T
        guesses.append(np.linalg.cholesky(covariance / covariance.trace() + TRACE * np.eye(TOP)))
    return np.array(guesses)


def average(R: Array, z: Array, rss: float, n: int, stated: float) -> Average:
    """Fit n points whose squares are ‖Rw − z‖² + rss, and whose noise is at least `stated`."""
    m = len(z) - 1
    F = _guesses()[:, :m, :m]
    U, s, Wt = np.linalg.svd(R[1:, 1:] @ F)  # row 0 is left out, as y's level is not penalised
    signal = (z[1:] @ U)[:, None]

    # The share of each direction of z that is left to noise, by [guess, strength, direction].
    left = 1 / (1 + STRENGTHS[:, None] * s[:, None] ** 2)
    misfit = rss + np.vecdot(left, signal**2)
    freedom = n - 1 + (TRUST if stated else 0)
    variance = np.maximum(misfit / freedom, stated**2)
    evidence = (np.log(left).sum(axis=2) - freedom * np.log(variance) - misfit / variance) / 2
    odds = np.exp(evidence - evidence.max() + STRENGTH_PRIOR)
    # A trace of every guess keeps V invertible, so that rounding cannot decide its columns.
    shares = odds / odds.sum() + TRACE / 100 * (STRENGTHS == 1)

    # A guess's posterior covariance is F·W·diag(strength·left)·WᵀFᵀ. Factor the mean of them all.
    variances = (shares * STRENGTHS)[:, None] @ left
    directions = F @ Wt.mT
    factors = np.hstack(directions * np.sqrt(variances))
    flipped = triangle(factors[::-1].T)
    V = np.eye(m + 1)
    V[1:, 1:] = flipped.T[::-1, ::-1]  # flipping before and after makes V upper triangular
    V[0] = (V[0] - R[0, 1:] @ V[1:]) / R[0, 0]  # the level that makes the residuals sum to zero

    misses = (left * signal) @ U.mT
    gaps = misses - np.tensordot(shares, misses)
    return Average(
        V=V,
        q=np.append(z[0], z[1:] @ R[1:] @ V[:, 1:]),  # VᵀRᵀz
        chances=shares.sum(axis=1),
        disagreement=float(np.sum(shares * np.vecdot(gaps, gaps))),
        evidence=evidence.max() + math.log(odds.sum() / abs(R[0, 0])),
    )
