"""Judge an answer by what it does, and recognise a known mistake the same way."""

import copy
import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np

from ..numerics.foreign import failing_line
from ..text import printable
from .borrowing import SOLVERS, borrowed, frames_of
from .guard import TooSlow, guarded

Function = Callable[..., Any]
Case = tuple[Any, ...]

MOST_ITERATES = 2000  # twice as many steps as any exercise allows
MOST_SHOWN = 12  # a larger array is shown by its shape
FEW_DIGITS, MORE_DIGITS = 3, 7  # the second shows any gap that is too wide to pass
SURE_DIGITS = 9  # later ones depend on the machine
MOST_LINES, MOST_WIDTH = 10, 200  # of a student's text; an error may quote a whole array
CONVINCING = 2  # wrong arrays that one mistake explains; so many do not agree by chance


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


def _quoted(text: str) -> str:
    """The first lines of a student's text as a block of code, in which nothing is Markdown."""
    lines = text.splitlines()[:MOST_LINES]
    return "\n" + "".join(f"\n    {printable(line[:MOST_WIDTH])}" for line in lines)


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
    # For mistakes with many forms: a hint or "", from the results, the cases that failed, and
    # the frames of a run on the first case.
    diagnose: Callable[[list[Any], list[Case], list[FrameType]], str] | None = None
    pace: tuple[Case, int, str] | None = None  # so many iterates must solve it; or else this hint

    def _run(self, function: Function, case: Case, steps: int | None = None) -> Any:
        with np.errstate(all="ignore"):
            result = function(*copy.deepcopy(case))
            if isinstance(result, Iterator):
                result = _last(islice(result, steps))
            return self.observe(_numbers(result, self.parts))

    def _agree(self, ours: Any, theirs: Any) -> bool:
        if ours.size == 0 or ours.shape != theirs.shape:
            return ours.size == theirs.size == 0
        gap = abs(ours.astype(float) - theirs)
        return bool((gap <= self.tolerance * abs(ours).max()).all())

    def _matches(self, function: Function, results: list[Any]) -> list[bool]:
        return [self._agree(self._run(function, c), r) for c, r in zip(self.cases, results)]

    def _frames(self, answer: Function) -> list[FrameType]:
        with guarded():
            return frames_of(lambda: self._run(answer, self.cases[0]))

    def judge(self, answer: Any, hint: bool) -> Verdict:
        if not callable(answer):
            return _wrong("Pass the function itself to `check`, with no brackets after its name.")
        results, trouble = [], ""
        try:
            with guarded() as printed:
                for case in self.cases:
                    results.append(self._run(answer, case))
        except NotImplementedError:
            return Verdict("Not attempted yet", "Write the function, then run this cell again.")
        except (Unusable, TooSlow) as error:
            trouble = str(error)
        except Exception as error:
            failure = _quoted(f"{failing_line(error)}\n{type(error).__name__}: {error}".strip())
            trouble = f"With {self._given(case)}, your function failed:{failure}"
        right = self._matches(self.solution, results)
        if all(right):
            verdict = _wrong(trouble) if trouble else self._credit(answer)
        else:
            advice = self._advice(answer, results, right) if hint else ""
            first = right.index(False)
            verdict = _wrong(advice or self._example(self.cases[first], results[first]))
        if text := printed.getvalue().strip():
            detail = f"{verdict.detail}\n\nThe first lines that it printed:{_quoted(text)}"
            return Verdict(verdict.outcome, detail)
        return verdict

    def _credit(self, answer: Function) -> Verdict:
        if self.pace:
            case, steps, advice = self.pace
            with guarded():
                early = self._run(answer, case, steps)
            if not self._agree(self._run(self.solution, case), early):
                return _wrong(advice)
        if lender := borrowed(self._frames(answer), self.lenders):
            nudge = f"The numbers are right, but it calls {lender}. Now try it by hand."
            return Verdict("Right, but borrowed", nudge)
        return Verdict("Correct", f"Your function was right on all {len(self.cases)} inputs.")

    def _advice(self, answer: Function, results: list[Any], right: list[bool]) -> str:
        """A mistake need not explain every result, since a second habit may change some."""
        matches = {advice: self._matches(f, results) for advice, f in self.mistakes.items()}
        likeliest = max(matches, key=lambda advice: sum(matches[advice]))
        explained = sum(same and not ok for same, ok in zip(matches[likeliest], right))
        if all(matches[likeliest]) or (explained >= CONVINCING and results[0].size > 1):
            return likeliest
        if self.diagnose and len(results) == len(self.cases):
            failed = [case for case, ok in zip(self.cases, right) if not ok]
            return self.diagnose(results, failed, self._frames(answer))
        return ""

    def _given(self, case: Case) -> str:
        names = inspect.signature(self.solution).parameters
        pairs = [(n, v) for n, v in zip(names, case) if isinstance(v, np.ndarray | Real)]
        return ", ".join(f"`{name} = {_show(v, MORE_DIGITS)}`" for name, v in pairs)

    def _example(self, case: Case, theirs: Any) -> str:
        """One input, what came out, and what was wanted."""
        ours, name = self._run(self.solution, case), ", ".join(self.parts)
        if len(self.parts) > 1 and ours.shape == theirs.shape:
            rows = zip(self.parts, ours, theirs)
            name, ours, theirs = next(row for row in rows if not self._agree(*row[1:]))
        given = self._given(case)
        looks_right = _show(theirs, FEW_DIGITS) == _show(ours, FEW_DIGITS)
        digits = MORE_DIGITS if looks_right else FEW_DIGITS
        gave, wanted = _show(theirs, digits), _show(ours, digits)
        return f"With {given}, you gave `{gave}` for {name}, where `{wanted}` was wanted."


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
