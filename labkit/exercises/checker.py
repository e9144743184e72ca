"""Judge an answer by what it does, and recognise a known mistake the same way."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

Function = Callable[..., Any]


@dataclass(frozen=True, repr=False)
class Verdict:
    outcome: str
    detail: str

    @property
    def passed(self) -> bool:
        return self.outcome == "Correct"

    def __repr__(self) -> str:
        return f"{self.outcome}. {self.detail}"

    def _repr_markdown_(self) -> str:
        return f"**{self.outcome}.** {self.detail}"


def _wrong(detail: str) -> Verdict:
    return Verdict("Not right yet", detail)


def _numbers(result: Any) -> Any:
    try:
        return np.asarray(result, float)
    except (TypeError, ValueError):
        raise ValueError("its result is not all numbers, in arrays of one size") from None


@dataclass(frozen=True)
class Exercise:
    """A function to write. `mistakes` maps each hint to a function that deserves it.

    `observe` turns a result into the numbers to compare, which may differ by `tolerance`.
    """

    solution: Function
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Any]
    tolerance: float = 1e-6
    observe: Function = _numbers
    parts: Sequence[str] = ()  # the names of the results, if there are several

    def _run(self, function: Function) -> list[Any]:
        with np.errstate(all="ignore"):
            results = [function(*copy.deepcopy(case)) for case in self.cases]
        if all(result is ... for result in results):
            raise NotImplementedError
        if any(result is None for result in results):
            raise ValueError("the function returned nothing; does it end with `return`?")
        return [self.observe(result) for result in results]

    def _agree(self, ours: Any, theirs: Any) -> bool:
        if np.squeeze(ours).shape != np.squeeze(theirs).shape:  # a column is as good as a vector
            return False
        gap = abs(np.squeeze(ours) - np.squeeze(theirs))
        return bool((gap <= self.tolerance * abs(ours).max()).all())

    def judge(self, answer: Any, hint: bool) -> Verdict:
        if not callable(answer):
            return _wrong("Pass the function itself to `check`, with no brackets after its name.")
        try:
            results = self._run(answer)
        except NotImplementedError:
            return Verdict("Not attempted yet", "Write the function, then run this cell again.")
        except Exception as error:
            message = " ".join(str(error).replace("`", "").split())
            return _wrong(f"Trying your function gave `{type(error).__name__}: {message}`")
        expected = self._run(self.solution)
        right = list(map(self._agree, expected, results))
        if all(right):
            return Verdict("Correct", f"Your function was right on all {len(right)} inputs.")
        for advice, mistake in self.mistakes.items() if hint else ():
            if all(map(self._agree, self._run(mistake), results)):
                return _wrong(advice)
        i = right.index(False)
        names = inspect.signature(self.solution).parameters
        given = ", ".join(f"`{name}` {_describe(v)}" for name, v in zip(names, self.cases[i]))
        detail = f"It is wrong on {right.count(False)} of {len(right)} inputs, first with {given}."
        if np.shape(results[i]) != np.shape(expected[i]):
            detail += f" The result has shape {results[i].shape}, not {expected[i].shape}."
        elif self.parts:
            pairs = zip(self.parts, expected[i], results[i])
            wrong = [f"`{name}`" for name, ours, theirs in pairs if not self._agree(ours, theirs)]
            detail += f" Look at your new {' and '.join(wrong)}."
        return _wrong(detail)


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"of shape {value.shape}"
    return f"= {value:g}" if isinstance(value, Real) else f"(a {type(value).__name__})"


@dataclass(frozen=True)
class Prediction:
    """A number to predict, and its experiment. `mistakes` maps hints to numbers."""

    measure: Callable[[], float]
    tolerance: float
    mistakes: Mapping[str, float]

    def judge(self, answer: Any, hint: bool) -> Verdict:
        if answer is ... or answer is None:
            return Verdict("Not attempted yet", "Write your prediction, then run this cell again.")
        if not isinstance(answer, Real) or answer != answer:
            return _wrong("The prediction should be a single number.")
        guess, measured = float(answer), self.measure()
        if abs(guess - measured) <= self.tolerance * measured:
            return Verdict("Correct", f"The experiment gives {measured:.3g}.")
        for advice, value in self.mistakes.items() if hint else ():
            if abs(guess - value) <= self.tolerance * value:
                return _wrong(advice)
        return _wrong(
            f"The experiment gives a {'larger' if measured > guess else 'smaller'} number."
        )
