"""Judge an answer by what it does, and recognise a known mistake the same way."""

import copy
import inspect
import io
import textwrap
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from .borrowing import SOLVERS, borrowed

Function = Callable[..., Any]
Case = tuple[Any, ...]

MOST_ITERATES = 2000  # twice as many steps as any exercise allows
MOST_SHOWN = 12  # a larger array is shown by its shape
FEW_DIGITS, MORE_DIGITS = 3, 7  # the second shows any gap that is too wide to pass
SURE_DIGITS = 9  # later ones depend on the machine
MESSAGE_WIDTH = 200  # an error's message may quote a whole array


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

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        data = {"text/plain": repr(self), "text/markdown": self._repr_markdown_()}
        return data, {"labkit": {"outcome": self.outcome}}


def _wrong(detail: str) -> Verdict:
    return Verdict("Not right yet", detail)


class Unusable(Exception):
    """A result that cannot be compared. The message is for the student."""


def _last(iterates: Iterator[Any]) -> Any:
    last = deque(islice(iterates, MOST_ITERATES), maxlen=1)
    if not last:
        raise Unusable("Your function ended before it yielded anything.")
    for _ in iterates:
        raise Unusable(f"Your loop was stopped after {MOST_ITERATES:,} steps. Does it ever end?")
    return last[0]


def _numbers(result: Any, parts: Sequence[str]) -> Any:
    """The result as one array, in which a column is as good as a vector."""
    if result is ...:
        raise NotImplementedError
    if result is None:
        raise Unusable("Your function returned nothing. Does it end with `return`?")
    try:
        if isinstance(result, tuple | list):
            result = [np.asarray(item, float).squeeze() for item in result]
            if len({item.shape for item in result}) > 1:
                raise Unusable(f"Return only {', '.join(parts)}. You gave things of unequal sizes.")
        kind = bool if np.asarray(result).dtype == bool else float
        return np.asarray(result, kind).squeeze()
    except (TypeError, ValueError):
        raise Unusable("Your result is not all numbers.") from None


@dataclass(frozen=True)
class Exercise:
    """A function to write. `mistakes` maps each hint to a function that deserves it.

    The first of the `cases` is tiny, to be shown. Edge values come last, so that a mistake which
    fails on them has been recognised by then.
    """

    solution: Function
    cases: Sequence[Case]
    mistakes: Mapping[str, Any]
    tolerance: float = 1e-6
    observe: Function = np.asarray  # turns a result into the numbers to compare
    parts: Sequence[str] = ("the result",)  # what those numbers are called
    lenders: Sequence[Function] = SOLVERS  # functions that would do the student's work
    # A hint or "", from the results and the cases that failed: for mistakes with many forms.
    diagnose: Callable[[list[Any], list[Case]], str] | None = None
    pace: tuple[Case, int, str] | None = None  # so many iterates must solve it; or else this hint

    def _run(self, function: Function, case: Case, steps: int | None = None) -> Any:
        unheard = io.StringIO()
        with np.errstate(all="ignore"), redirect_stdout(unheard), redirect_stderr(unheard):
            result = function(*copy.deepcopy(case))
            if isinstance(result, Iterator):
                result = _last(islice(result, steps))
            return self.observe(_numbers(result, self.parts))

    def _agree(self, ours: Any, theirs: Any) -> bool:
        if ours.size == 0 or ours.shape != theirs.shape:
            return ours.size == theirs.size == 0
        gap = abs(ours.astype(float) - theirs)
        return bool((gap <= self.tolerance * abs(ours).max()).all())

    def _matches(self, function: Function, results: list[Any]) -> Iterator[bool]:
        for case, result in zip(self.cases, results):
            yield self._agree(self._run(function, case), result)

    def judge(self, answer: Any, hint: bool) -> Verdict:
        if not callable(answer):
            return _wrong("Pass the function itself to `check`, with no brackets after its name.")
        results, trouble = [], ""
        try:
            for case in self.cases:
                results.append(self._run(answer, case))
        except NotImplementedError:
            return Verdict("Not attempted yet", "Write the function, then run this cell again.")
        except Unusable as error:
            trouble = str(error)
        except Exception as error:
            message = textwrap.shorten(str(error).replace("`", ""), MESSAGE_WIDTH)
            trouble = f"{self._given(case)}, your function gave `{type(error).__name__}: {message}`"
        right = list(self._matches(self.solution, results))
        if all(right):
            return _wrong(trouble) if trouble else self._credit(answer)
        advice = self._advice(results, right) if hint else ""
        first = right.index(False)
        return _wrong(advice or self._example(self.cases[first], results[first]))

    def _credit(self, answer: Function) -> Verdict:
        if self.pace:
            case, steps, advice = self.pace
            if not self._agree(self._run(self.solution, case), self._run(answer, case, steps)):
                return _wrong(advice)
        lender = borrowed(lambda: self._run(answer, self.cases[0]), self.lenders)
        if lender:
            nudge = f"The numbers are right, but it calls {lender}. Now try it by hand."
            return Verdict("Right, but borrowed", nudge)
        return Verdict("Correct", f"Your function was right on all {len(self.cases)} inputs.")

    def _advice(self, results: list[Any], right: list[bool]) -> str:
        for advice, mistake in self.mistakes.items():
            if all(self._matches(mistake, results)):
                return advice
        if self.diagnose and len(results) == len(self.cases):
            return self.diagnose(results, [case for case, ok in zip(self.cases, right) if not ok])
        return ""

    def _given(self, case: Case) -> str:
        names = inspect.signature(self.solution).parameters
        pairs = [(n, v) for n, v in zip(names, case) if isinstance(v, np.ndarray | Real)]
        return "With " + ", ".join(f"`{name} = {_show(v, MORE_DIGITS)}`" for name, v in pairs)

    def _example(self, case: Case, theirs: Any) -> str:
        """One input, what came out, and what was wanted."""
        ours, name = self._run(self.solution, case), ", ".join(self.parts)
        if len(self.parts) > 1 and ours.shape == theirs.shape:
            rows = zip(self.parts, ours, theirs)
            name, ours, theirs = next(row for row in rows if not self._agree(*row[1:]))
        looks_right = _show(theirs, FEW_DIGITS) == _show(ours, FEW_DIGITS)
        digits = MORE_DIGITS if looks_right else FEW_DIGITS
        gave, wanted = _show(theirs, digits), _show(ours, digits)
        return f"{self._given(case)}, you gave `{gave}` for {name}, where `{wanted}` was wanted."


def _show(value: Any, digits: int) -> str:
    """A number or an array, on one line and without its rounding errors."""
    array = np.asarray(value)
    if array.size > MOST_SHOWN:
        return f"array of shape {array.shape}"
    if array.dtype == bool:
        return str(array.tolist())
    if array.ndim == 0:
        sure = float(f"{array:.{SURE_DIGITS}g}")
        return f"{sure:.{digits}g}"
    noise = abs(array[np.isfinite(array)]).max(initial=0) / 10**SURE_DIGITS
    cleaned = np.where(abs(array) <= noise, 0, array)
    return "[" + ", ".join(_show(item, digits) for item in cleaned) + "]"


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
