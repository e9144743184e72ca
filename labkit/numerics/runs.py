"""The history of an iterative solver, and the verdict on it."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..language import _
from . import checks
from .floats import TOLERANCE, Array, crowded, frozen
from .problem import System
from .solution import Solution

Status = Literal["converged", "stopped", "diverged"]
Iterate = tuple[int, Array]  # a step, and the weights after it

DENSE = 256  # every step up to this one is recorded
SPACING = 32  # and after it, steps that are this fraction of the count apart
AT_ONCE = 64  # iterates judged together, which is quicker
EXPLODED = 1e12  # a run ends once its loss is this many times the first
LARGEST_LOSS = 1e290  # weights beyond this are about to overflow, and are never kept
BETWEEN = 1.01  # allows for a larger gap between the points at which curves are compared


class History(NamedTuple):
    """The loss L and the raw weights (a row each) at the recorded steps, from step 0."""

    step: Array
    loss: Array
    w: Array


class Run(NamedTuple):
    """A Fit's fields, in order: the last iterate, the minimiser if reached, and the verdict."""

    last: Solution
    reached: Solution | None
    history: History | None
    status: Status
    note: str
    arrival: tuple[int, int] | None = None  # it converged at a step in this range


def numbered(iterates: Iterable[Array], steps: int) -> Iterator[Iterate]:
    """Run up to `steps` steps. Keep the first few and the last, and log-spaced ones between."""
    wanted = 0  # the next step to keep
    kept = 0  # the last that was kept
    step = 0
    for step, w in zip(range(1, steps + 1), iterates):
        if step >= wanted:
            yield step, w
            kept = step
            wanted = step + 1
            if step >= DENSE:
                wanted += step // SPACING
    if step != kept:
        yield step, w


class Judge:
    """Compares a run on `system`, from the raw weights `start`, with the minimiser `best`."""

    def __init__(self, system: System, best: Solution, start: ArrayLike | None = None) -> None:
        self.system = system
        self.best = best
        problem = best.problem
        self.problem = problem
        # If there are many minimisers, they agree at the data, and only there.
        data = problem.data
        at = problem.grid if problem.unique else data.nodes
        self._target = best(at)
        self._curves = system.to_basis.T @ system.basis.at(at)
        self.start = np.zeros(len(system.lam)) if start is None else self._from_raw(start, at)
        # A minimiser that is zero has no size, so measure against what might have pulled on it.
        pull = data.y_size * data.n / (data.n + problem.penalty[0])
        pull = pull or abs(self.start @ self._curves).max() or 1
        self._size = max(abs(self._target).max(), TOLERANCE * pull)

    def _from_raw(self, start: ArrayLike, at: Array) -> Array:
        """The system's weights for the curve that these raw weights draw `at` some x."""
        w = checks.column(start, "start")[0].astype(float)
        terms = self.problem.terms
        if len(w) != terms:
            raise ValueError(f"start has {len(w)} weights, but degree {terms - 1} needs {terms}")
        if abs(w).max() > checks.LARGEST_FACTOR:
            raise ValueError("start has a weight above 1e60, whose loss would overflow")
        powers = self.problem.raw_system().basis.at(at)
        if np.array_equal(powers, self._curves):
            return w
        return np.linalg.lstsq(self._curves.T, w @ powers)[0]

    def _losses(self, U: Array) -> tuple[Array, Array]:
        """The loss of each row of weights, and its sum of squared residuals."""
        X, y, lam, *_ = self.system
        data = self.problem.data
        rss = data.n * np.mean((U @ X.T - y) ** 2, axis=-1) + data.rss
        penalty = data.n / len(y) * U**2 @ lam
        return (rss + penalty) / 2, rss

    def distances(self, U: Array) -> Array:
        """How far each row's curve is from the minimiser, relative to the minimiser's size."""
        return BETWEEN * abs(U @ self._curves - self._target).max(axis=-1) / self._size

    def _record(self, iterates: Iterator[Iterate], goal: float) -> tuple[list[Iterate], bool]:
        """The iterates, up to one that is within `goal` or explodes; and whether it did explode."""
        kept = [(0, self.start)]
        first_losses, _rss = self._losses(np.array([self.start, 0 * self.start]))
        ceiling = EXPLODED * first_losses.max()
        while batch := list(islice(iterates, AT_ONCE)):
            U = np.array([u for _, u in batch])
            for iterate, loss, distance in zip(batch, self._losses(U)[0], self.distances(U)):
                if loss < LARGEST_LOSS:
                    kept.append(iterate)
                if not loss <= ceiling:
                    return kept, True
                if distance <= goal:
                    return kept, False
        return kept, False

    def verdict(
        self,
        iterates: Iterator[Iterate],
        advice: str = "",
        *,
        until_converged: bool = False,
        most_rise: float = math.inf,
    ) -> Run:
        """Run the (step, weights) pairs out, or only `until_converged`, and judge the last.

        `advice` says why the run may have fallen short; with none, falling short is a refusal.
        A run has diverged if its loss explodes, or ends over `most_rise` times where it began.
        """
        system = self.system
        problem = self.problem
        # An early stop waits for the curve's shape too, which may be small beside its level.
        goal = TOLERANCE * np.clip(np.ptp(self._target) / self._size, TOLERANCE, 1)
        with np.errstate(all="ignore"):
            kept, exploded = self._record(iterates, goal if until_converged else -1)
            steps = np.array([step for step, _u in kept])
            U = np.array([u for _step, u in kept])
            losses, rss = self._losses(U)
            distances = self.distances(U)
            C = U @ system.to_basis.T
            weights = np.zeros((len(U), problem.terms))
            weights[:, : C.shape[1]] = C @ system.basis.to_raw().T
        history = History(frozen(steps), frozen(losses), frozen(weights))
        last = Solution(problem, system.basis, C[-1], float(rss[-1]), weights[-1])
        if distances[-1] <= TOLERANCE and not exploded:
            outside = np.flatnonzero(distances > TOLERANCE)
            first = outside[-1] + 1 if len(outside) else 0  # from here on, it stays within
            earliest = int(steps[first - 1]) + 1 if first else 0
            arrival = (earliest, int(steps[first]))
            return Run(last, self.best, history, "converged", "", arrival)
        if not advice:
            raise crowded(problem.data.nodes, problem.degree, "use ols or ridge")
        if exploded or losses[-1] > most_rise * losses[0]:
            return Run(last, None, history, "diverged", advice)
        note = _(
            "{gap:.2g} from the minimiser (relative); {advice}", gap=distances[-1], advice=advice
        )
        return Run(last, None, history, "stopped", note)
