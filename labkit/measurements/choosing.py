"""Choose the simplest polynomial that is close to the average fit, given that fit's uncertainty."""

import math
from dataclasses import replace

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from ..least_squares import normal_equations
from ..numerics import EPS, Array, Data, Whitened, pose, raw_weights, solve, spread_over
from .averaging import TOP, TRACE, Average, average
from .curves import Adjusted
from .rounding import last_digit, rounding_noise

# The slack: how much a simpler answer may add to the expected squared error, as a fraction of it.
PLAIN_SLACK = np.array([0.8, 0.8, 0.4, 0.4] + [0.1] * (TOP - 3))  # for least squares, by degree
SMOOTH_SLACK = 0.03  # for a smoothed fit with fewer terms

USUAL_TOP = 20  # the highest degree that is tried, unless there are many points
POINTS_PER_DEGREE = 8  # beyond that
RESOLVED = 1e-7  # a degree that x tells from the lower ones by less than this is not tried
NOISE_FREE = 1e-6  # residuals below this fraction of y's spread leave nothing to smooth
FLUKE = 1e-4  # the chance below which rounded y did not fall on a polynomial by luck
LINE = 0.045  # a line is the answer unless the data leave it less probability than this
SCANT = 9  # fewer points than this say little of a bend
LIKELY = 0.1  # on those, a parabola that is so probable is the answer
FAMILIAR = 3  # up to this degree, a polynomial is a likely law
MOST_STAIRS = 20  # steps that a curve could follow
STAIR_SLACK = 1.5  # the variance allowed, over rounding's own


class Choice:
    """The `curve` chosen for some points, and the log of their probability, the `evidence`.

    The points' error bars are believed, unless they are only `relative`.
    """

    def __init__(self, points: Data, *, relative: bool = False) -> None:
        n = len(points.x)
        self.n = n
        top = min(n - 1, max(USUAL_TOP, n // POINTS_PER_DEGREE), TOP)
        self.problem = pose(points.x, points.y, top, sigma=points.sigma)
        data = self.problem.data
        # A typical error bar. With weights whose product is 1, evidence can be compared as it is.
        self.scale = 1 if points.sigma is None else math.exp(np.log(points.sigma).mean())
        self.stated = self.scale if data.has_bars and not relative else 0
        self.step = 0 if data.has_bars else last_digit(points.y)

        # Reduce the problem again, to Chebyshev polynomials, which are what the guesses are about.
        Q, R = np.linalg.qr(self.scale * data.B @ self._chebyshev(data.nodes, len(data.nodes) - 1))
        m = _resolved(R)
        self.R = R[:m, :m]
        self.z, rest = np.split(self.scale * data.z @ Q, [m])
        self.rss = self.scale**2 * data.rss + float(rest @ rest)
        higher_terms = np.cumsum(self.z[:0:-1] ** 2)[::-1]  # what each degree leaves out of z
        self.misfits = self.rss + np.append(higher_terms, 0)

        self.evidence = math.nan  # if the data leave nothing to weigh; it then beats no rival
        self.curve = self._beyond_doubt() or self._by_evidence(points.y)

    def _chebyshev(self, x: Array, degree: int) -> Array:
        """A column for each Chebyshev polynomial of the range of x."""
        low, high = self.problem.data.domain
        return chebvander(2 * (x - low) / (high - low or 1) - 1, degree)

    def _least_squares(self, degree: int) -> Adjusted:
        return Adjusted(**vars(solve(self.problem.but(degree=degree), normal_equations)))

    def _plain(self, degree: int) -> Adjusted:
        """A bend may have been chosen because it fits the rounding, so its residuals flatter it."""
        if degree <= 1:
            return self._least_squares(1)
        return replace(self._least_squares(degree), least_noise=rounding_noise(self.step))

    def _beyond_doubt(self) -> Adjusted | None:
        """The curve, if there is nothing to choose between, or if a polynomial matches y."""
        n = self.n
        if n < 3 or len(self.z) == 1:
            return self._least_squares(len(self.z) - 1)
        misfits = self.misfits[: n - 1]
        noises = np.sqrt(misfits / (n - 1 - np.arange(len(misfits))))
        degree = _noise_free_degree(noises, n, self.problem.data.y_size)
        if degree is None:
            return None
        if not _may_be_luck(noises, degree, n, self.step):
            return self._least_squares(degree)
        if degree <= FAMILIAR and noises[degree - 1] > self.step:
            return self._plain(degree)
        return None

    def _by_evidence(self, y: Array) -> Adjusted:
        R = self.R
        z = self.z
        n = self.n
        rss = max(self.rss, n * rounding_noise(self.step) ** 2)  # rounding must have added so much
        mean = average(R, z, rss, n, self.stated)
        self.evidence = mean.evidence
        most = n if self.stated else n - 1  # terms; without error bars, a residual must be left
        degree = _likely_degree(mean.chances, n, most)
        if degree is None:
            degree = _staircase_degree(self.misfits[:most], y, self.step)
        if degree is not None:
            return self._plain(degree)

        weights = mean.V @ mean.q
        spare = max(n - np.sum((R @ mean.V) ** 2), TRACE)
        misfit = rss + np.sum((R @ weights - z) ** 2)
        noise = max(math.sqrt(misfit / spare), self.stated)

        # Both matrices are triangular, so column d of a running sum is the fit of degree d.
        gaps = np.cumsum(np.linalg.inv(R) * z, axis=1) - weights[:, None]
        close = _excess(gaps / noise, R, mean.V) <= PLAIN_SLACK[: len(z)]
        if close[:most].any():
            return self._plain(int(close.argmax()))

        gaps = np.cumsum(mean.V * mean.q, axis=1) - weights[:, None]
        close = _excess(gaps / noise, R, mean.V) <= SMOOTH_SLACK
        terms = int(close.argmax()) + 1 if close.any() else len(z)
        if terms <= min(3, most):  # people expect a line or a parabola to be the least-squares one
            return self._plain(terms - 1)
        widening = math.sqrt(1 + mean.disagreement / (noise**2 * (n - spare)))
        return self._smoothed(mean, terms, widening)

    def _smoothed(self, mean: Average, terms: int, widening: float) -> Adjusted:
        """The first terms of the average, moved from Chebyshev polynomials to a Newton basis."""
        problem = self.problem.but(degree=terms - 1)
        V = mean.V[:terms, :terms]
        X = self.R[:, :terms] @ V
        rss = self.rss + float(np.sum((X @ mean.q[:terms] - self.z) ** 2))
        basis = spread_over(problem.grid, terms)
        nodes = np.array(basis.nodes)
        basis = basis.up_to(problem.degree)
        V = np.linalg.solve(basis.at(nodes).T, self._chebyshev(nodes, problem.degree) @ V)
        c = V @ mean.q[:terms]
        c[0] += problem.data.level
        return Adjusted(
            problem,
            basis,
            c,
            rss / self.scale**2,
            raw_weights(basis, c),
            smoothing=Whitened(basis, self.scale * V, X, EPS),
            widening=widening,
            least_noise=rounding_noise(self.step),
        )


def _likely_degree(chances: Array, n: int, most: int) -> int | None:
    """A line, if the data allow it. Scant data must work harder for a bend, and get a plain one."""
    line = chances[:2].sum()
    parabola = chances[2]
    if n < SCANT and most >= 3 and parabola > max(line, LIKELY):
        return 2
    return 1 if line > LINE * min(n / SCANT, 1) else None


def _staircase_degree(misfits: Array, y: Array, step: float) -> int | None:
    """For slow, coarse readings: the low degree, if any, that leaves nothing but their stairs."""
    n = len(y)
    low = float(y.min())
    high = float(y.max())
    yes_or_no = low == 0 and high == step
    if yes_or_no or high - low > step * min(MOST_STAIRS, n / 2):
        return None
    allowed = STAIR_SLACK * n * rounding_noise(step) ** 2
    for degree in range(1, min(FAMILIAR + 1, len(misfits))):
        if misfits[degree] <= allowed:
            return degree
    return None


def _leading(passed: Array) -> int:
    """How many pass before the first that fails."""
    return len(passed) if passed.all() else int(passed.argmin())


def _resolved(R: Array) -> int:
    """How many terms are left, without those that repeated or crowded x cannot tell apart."""
    diagonal = abs(R.diagonal())
    m = _leading(diagonal > RESOLVED * diagonal[0])  # so that there is an inverse
    growth = abs(np.linalg.inv(R[:m, :m])).max(axis=0) * diagonal[0]
    return _leading(growth < 1 / RESOLVED)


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
    chance_each = min(step / noises[degree - 1], 1 / 2)
    spare = n - 1 - degree
    return bool(chance_each**spare >= FLUKE)


def _excess(gaps: Array, R: Array, V: Array) -> Array:
    """Each column's squared distance from the average curve, over the average's own variance.

    It is measured both at the data and evenly across their range, and the worse one counts.
    """
    evenly = chebvander(np.linspace(-0.99, 0.99, 100), len(V) - 1)
    ratios = [np.sum((A @ gaps) ** 2, axis=0) / np.sum((A @ V) ** 2) for A in (R, evenly)]
    return np.max(ratios, axis=0)
