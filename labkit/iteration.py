"""What iterative solvers share: their variables, their history, and the verdict on them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .basis import across
from .checks import Array
from .fit import Fit, History, Status, frozen
from .minimiser import TOLERANCE, Curve, minimise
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
        self.start = (
            np.zeros(m) if start is None else np.array(checks.column(start, "start")[0], float)
        )
        if len(self.start) != m:
            raise ValueError(f"start has {len(self.start)} weights, but degree {m - 1} needs {m}")
        if precondition:
            R = np.sqrt(problem.n) * np.eye(m)
            spread = replace(problem, R=R, z=np.zeros(m), rss=0.0, points=None)
            ideal = minimise(replace(spread, distinct=m))
            self.to_cheb, self.to_raw = ideal.V, ideal.W
            if self.start.any():
                A = spread.stack(self.to_cheb, self.to_raw)[0]
                self.start = A.T @ (spread.stack(problem.from_raw, np.eye(m))[0] @ self.start)
        else:
            _ = problem.X  # refuses powers that overflow
            self.to_cheb, self.to_raw = problem.from_raw, np.eye(m)
        self.A, self.b = problem.stack(self.to_cheb, self.to_raw)

    def loss(self, U: Array) -> Array:
        """L for each row of U."""
        gaps = U @ self.A.T - self.b
        return (np.vecdot(gaps, gaps) + self.problem.rss) / 2

    def distance(self, U: Array) -> Array:
        """How far each row's curve is from the minimiser, relative to the minimiser's size."""
        problem, curves = self.problem, U @ self.to_cheb.T
        if problem.unique:
            at = across(problem.basis.degree)
            target = self.minimiser.c @ at
        else:  # all minimisers agree at the data, and only there
            assert problem.points is not None
            at, target = problem.basis.at(problem.points.x), problem.points.y
        size = max(abs(target).max(), TOLERANCE * problem.y_size, 1e-150)
        return 1.01 * abs(curves @ at - target).max(axis=-1) / size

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
        steps, rows, stream = [0], [self.start], iter(iterates)
        with np.errstate(all="ignore"):
            ceiling = 1e12 * self.loss(np.array([self.start, 0 * self.start])).max()
            blown = False
            while batch := list(islice(stream, 64)):
                U = np.array([u for _, u in batch])
                losses = self.loss(U)
                wild = ~(losses <= ceiling)
                ends = np.flatnonzero(wild | (early and self.distance(U) <= TOLERANCE))
                keep = ends[0] + int(losses[ends[0]] < 1e290) if len(ends) else len(batch)
                steps += [step for step, _ in batch[:keep]]
                rows += list(U[:keep])
                if len(ends):
                    blown = wild[ends[0]]
                    break
            U = np.array(rows)
            losses, weights, distance = self.loss(U), U @ self.to_raw.T, self.distance(U[-1])
        status: Status = "converged"
        note = ""
        if not distance <= TOLERANCE:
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
