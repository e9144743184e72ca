"""What iterative solvers share: their variables, their history, and the verdict on them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, repeat

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .basis import across
from .checks import Array
from .curve import Curve
from .fit import Fit, History, Status, frozen
from .minimiser import TOLERANCE, minimise
from .problem import Problem

Iterates = Iterable[tuple[int, Array]]  # (step, weights after that step)

DENSE = 256  # every step up to this one is recorded


def sampled(iterates: Iterable[Array], steps: int) -> Iterator[tuple[int, Array]]:
    """Run up to `steps` steps. Keep the first few and the last, and log-spaced ones between."""
    wanted = kept = step = 0
    for step, w in enumerate(islice(iterates, min(steps, 2**62)), 1):
        if step >= wanted:
            yield step, w
            kept, wanted = step, step + 1 + (step >= DENSE) * (step // 32)
    if step != kept:
        yield step, w


class Run:
    """One run of an iterative solver, on ½‖Au − b‖², starting from u = `start`.

    In a textbook run, u is the raw weights w. A preconditioned run uses variables in which the
    loss would be a round bowl if x were ideally spread over its range. They depend only on that
    range, N and λ. For λ = 0 they are the Chebyshev coefficients.
    """

    def __init__(self, problem: Problem, start: ArrayLike | None, precondition: bool) -> None:
        self.problem, self.minimiser = problem, minimise(problem)
        m = problem.terms
        self.start = np.zeros(m) if start is None else checks.weights(start, "start", m)
        if precondition:
            R, z = np.sqrt(problem.n) * np.eye(m), np.zeros(m)
            spread = replace(problem, R=R, z=z, rss=0.0, points=None, levels=None)
            ideal = minimise(spread)
            self.to_cheb, self.to_raw = ideal.V, ideal.W
            if self.start.any():
                A = spread.stack(self.to_cheb, self.to_raw)[0]
                self.start = A.T @ (spread.stack(problem.from_raw, np.eye(m))[0] @ self.start)
        else:
            self.to_cheb, self.to_raw = problem.from_raw, np.eye(m)
        self.A, self.b = problem.stack(self.to_cheb, self.to_raw)

        if problem.unique:
            self._at = across(problem.basis.degree)
            self._target = self.minimiser.c @ self._at
        else:  # all minimisers agree at the data, and only there
            assert problem.levels is not None
            self._at, self._target = problem.basis.at(problem.levels.x), problem.levels.y
        # A minimiser that is zero has no size, so measure against what might have pulled on it.
        pull = problem.y_size * problem.n / (problem.n + problem.penalty[0])
        pull = pull or abs(self.to_cheb @ self.start).max() or 1
        self._size = max(abs(self._target).max(), TOLERANCE * pull)

    def loss(self, U: Array) -> Array:
        """L for each row of U."""
        gaps = U @ self.A.T - self.b
        return (np.vecdot(gaps, gaps) + self.problem.rss) / 2

    def distance(self, U: Array) -> Array:
        """How far each row's curve is from the minimiser, relative to the minimiser's size."""
        gaps = abs(U @ self.to_cheb.T @ self._at - self._target).max(axis=-1)
        return 1.01 * gaps / self._size  # allowing for what falls between the points compared

    def _record(
        self, iterates: Iterator[tuple[int, Array]], early: bool
    ) -> tuple[list[int], Array, bool]:
        """The steps and their weights, up to where the run ends, and whether it exploded."""
        steps, rows = [0], [self.start]
        ceiling = 1e12 * self.loss(np.array([self.start, 0 * self.start])).max()
        # An early stop waits for the curve's shape too, which may be small beside its level.
        goal = TOLERANCE * min(1, max(np.ptp(self._target) / self._size, 1e-6)) if early else -1
        while batch := list(islice(iterates, 64)):  # judging many at once is quicker
            U = np.array([u for _, u in batch])
            distances = self.distance(U).tolist() if early else repeat(0)
            for (step, u), loss, distance in zip(batch, self.loss(U).tolist(), distances):
                if loss < 1e290:  # never keep weights that have overflowed
                    steps.append(step)
                    rows.append(u)
                if not loss <= ceiling or distance <= goal:
                    return steps, np.array(rows), not loss <= ceiling
        return steps, np.array(rows), False

    def finish(
        self,
        method: str,
        iterates: Iterates,
        advice: str | None,
        *,
        early: bool = False,
        rise: float = np.inf,
    ) -> Fit:
        """Record the iterates and judge the last. With `early`, stop at the first that converged.

        `advice` says why the run may have fallen short; with None, falling short is a refusal.
        A run has diverged if its loss explodes, or ends over `rise` times where it began.
        """
        with np.errstate(all="ignore"):
            steps, U, blown = self._record(iter(iterates), early)
            losses, weights, distance = self.loss(U), U @ self.to_raw.T, self.distance(U[-1])
        status: Status = "converged"
        note = ""
        if blown or not distance <= TOLERANCE:
            if advice is None:
                raise ValueError(
                    f"{method} cannot reach six digits: x is too clustered, or too sparse, for "
                    f"degree {self.problem.basis.degree}; lower the degree, or use ols or ridge"
                )
            if blown or losses[-1] > rise * losses[0]:
                status, note = "diverged", advice
            else:
                status, note = "stopped", f"{distance:.2g} from the minimiser (relative); {advice}"
        step = np.array(steps, int if steps[-1] < 2**63 else float)
        history = History(frozen(step), frozen(losses), frozen(weights))
        curve = Curve(self.problem, self.to_cheb @ U[-1], weights[-1])
        reached = self.minimiser if status == "converged" else None
        return Fit(method, curve, reached, steps[-1], history, status, note)
