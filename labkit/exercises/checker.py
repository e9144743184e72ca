"""Judge an answer by what it does, and recognise a known mistake the same way."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from ..language import _
from ..numerics import failure
from ..text import printable
from .borrowing import SOLVERS, Calls, borrowed, recording
from .guard import TooSlow, guarded

Function = Callable[..., Any]
Case = tuple  # a function's arguments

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
    passed: bool = False
    exercise: str = ""

    def __repr__(self) -> str:
        return _("{outcome}. {detail}", **vars(self))

    def _repr_mimebundle_(self, **options: Any) -> tuple:
        markdown = _("**{outcome}.** {detail}", **vars(self))
        data = {"text/plain": repr(self), "text/markdown": markdown}
        return data, {"labkit-verdict": {"outcome": self.outcome, "exercise": self.exercise}}


def _wrong(detail: str) -> Verdict:
    return Verdict(_("Not right yet"), detail)


def _quoted(text: str) -> str:
    """The first lines of a student's text as a block of code, in which nothing is Markdown."""
    lines = text.splitlines()[:MOST_LINES]
    return "\n" + "".join(f"\n    {printable(line[:MOST_WIDTH])}" for line in lines)


class Unusable(Exception):
    """A result that cannot be compared. The message is for the student."""


def _last(iterates: Iterator) -> Any:
    copies = map(copy.copy, iterates)  # a solver may go on to change the array that it yielded
    first = list(islice(copies, MOST_ITERATES + 1))
    if not first:
        raise Unusable(_("Your function ended before it yielded anything."))
    if len(first) > MOST_ITERATES:
        raise Unusable(
            _("Your loop was stopped after {most:,} steps. Does it ever end?", most=MOST_ITERATES)
        )
    return first[-1]


def _array(value: Any) -> Any:
    """A column is as good as a vector."""
    array = np.asarray(value).squeeze()
    if not np.can_cast(array.dtype, float, "same_kind"):
        raise Unusable(_("Your result is not all numbers."))
    return array


def _numbers(result: Any, parts: Sequence[str]) -> Any:
    """The result as one array."""
    if result is ...:
        raise NotImplementedError
    if result is None:
        raise Unusable(_("Your function returned nothing. Does every path end with `return`?"))
    if callable(result):  # such as np.poly1d, whose coefficients run from high to low
        raise Unusable(
            _(
                "You returned a `{kind}` object. Return only the numbers, and give any weights "
                "as an array that starts with the constant term.",
                kind=type(result).__name__,
            )
        )
    if isinstance(result, tuple | list):
        result = list(map(_array, result))
        if len(set(map(np.shape, result))) > 1:
            raise Unusable(
                _("Return only {parts}. You gave things of unequal sizes.", parts=", ".join(parts))
            )
    return _array(result)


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
    parts: Sequence[str] = (_("the result"),)  # what those numbers are called
    lenders: Sequence[Function] = SOLVERS  # functions that would do the student's work
    # For mistakes with many forms: a hint or "", from the results, the indexes of those that are
    # wrong, and the calls made on the first case.
    diagnose: Function = lambda *_: ""
    glance: Function = lambda first: ""  # the same from the first result, should later cases fail
    pace: tuple[Case, int, str] | None = None  # so many iterates must solve it; or else this hint

    def _run(self, function: Function, case: Case, steps: int | None = None) -> Any:
        result = function(*copy.deepcopy(case))
        if isinstance(result, Iterator):
            result = _last(islice(result, steps))
        return self.observe(_numbers(result, self.parts))

    def _agree(self, ours: Any, theirs: Any) -> bool:
        gap = self.tolerance * abs(ours[np.isfinite(ours)]).max(initial=0)
        return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=0, atol=gap)

    def _misses(self, function: Function, results: list) -> set[int]:
        """The cases on which `function` does not give these results."""
        pairs = enumerate(zip(self.cases, results))
        return {i for i, (case, got) in pairs if not self._agree(self._run(function, case), got)}

    @np.errstate(all="ignore")
    def judge(self, answer: Any, hint: bool) -> Verdict:
        if not callable(answer):
            return _wrong(
                _("Pass the function itself to `check`, with no brackets after its name.")
            )
        results: list = []
        case = self.cases[0]
        try:
            with guarded() as printed:
                with recording() as calls:
                    results.append(self._run(answer, case))
                for case in self.cases[1:]:
                    results.append(self._run(answer, case))
                verdict = self._credit(answer, calls)
        except NotImplementedError:
            verdict = Verdict(
                _("Not attempted yet"), _("Write the function, then run this cell again.")
            )
        except (Unusable, TooSlow) as error:
            verdict = _wrong(str(error))
        except (Exception, SystemExit) as error:
            failed = _("With {given}, your function failed:", given=self._given(case))
            verdict = _wrong(failed + _quoted(failure(error)))
        if wrong := self._misses(self.solution, results):
            advice = hint and self._advice(results, wrong, calls)
            verdict = _wrong(advice or self._example(self.cases[min(wrong)], results[min(wrong)]))
        if text := printed.getvalue().strip():
            heading = _("The first lines that it printed:")
            return replace(verdict, detail=f"{verdict.detail}\n\n{heading}{_quoted(text)}")
        return verdict

    def _credit(self, answer: Function, calls: Calls) -> Verdict:
        """The verdict if every result is right."""
        if self.pace:
            case, steps, advice = self.pace
            if not self._agree(self._run(self.solution, case), self._run(answer, case, steps)):
                return _wrong(advice)
        if lender := borrowed(calls, self.lenders):
            nudge = _(
                "The numbers are right, but it calls {lender}. Now try it by hand.", lender=lender
            )
            return Verdict(_("Right, but borrowed"), nudge)
        detail = _("Your function was right on all {count} inputs.", count=len(self.cases))
        return Verdict(_("Correct"), detail, passed=True)

    def _advice(self, results: list, wrong: set[int], calls: Calls) -> str:
        """A mistake need not explain every result, since a second habit may change some."""
        misses = {advice: self._misses(f, results) for advice, f in self.mistakes.items()}
        advice = min(misses, key=lambda advice: len(misses[advice]))
        explained = wrong - misses[advice]
        if not misses[advice] or (len(explained) >= CONVINCING and results[0].size > 1):
            return advice
        is_complete = len(results) == len(self.cases)
        diagnosis = self.diagnose(results, wrong, calls) if is_complete else ""
        return diagnosis or self.glance(results[0])

    def _given(self, case: Case) -> str:
        pairs = zip(inspect.signature(self.solution).parameters, case)
        shown = [(name, value) for name, value in pairs if name not in ("f", "rng")]
        return _(", ").join(f"`{name} = {_show(value)}`" for name, value in shown)

    def _example(self, case: Case, theirs: Any) -> str:
        """One input, what came out, and what was wanted."""
        ours, name = self._run(self.solution, case), ", ".join(self.parts)
        if len(self.parts) > 1 and ours.shape == theirs.shape:
            rows = zip(self.parts, ours, theirs)
            name, ours, theirs = next(row for row in rows if not self._agree(*row[1:]))
        for digits in FEW_DIGITS, MORE_DIGITS:
            gave, wanted = _show(theirs, digits), _show(ours, digits)
            if gave != wanted:
                break
        return _(
            "With {given}, you gave `{gave}` for {name}, where `{wanted}` was wanted.",
            given=self._given(case),
            gave=gave,
            name=name,
            wanted=wanted,
        )


def _show(value: Any, digits: int = MORE_DIGITS) -> str:
    """A number or an array, on one line and without its rounding errors."""
    array = np.asarray(value)
    if array.size > MOST_SHOWN:
        return _("array of shape {shape}", shape=array.shape)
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
            return Verdict(
                _("Not attempted yet"), _("Write your prediction, then run this cell again.")
            )
        if not isinstance(answer, Real) or np.isnan(float(answer)):
            return _wrong(_("The prediction should be a single number."))
        guess = float(answer)
        measured = self.measure()
        if np.isclose(guess, measured, self.tolerance):
            detail = _("The experiment gives {value:.3g}.", value=measured)
            return Verdict(_("Correct"), detail, passed=True)
        for advice, value in self.mistakes.items() if hint else ():
            if np.isclose(guess, value, self.tolerance):
                return _wrong(advice)
        if measured > guess:
            return _wrong(_("The experiment gives a larger number."))
        return _wrong(_("The experiment gives a smaller number."))
