"""Notice when an answer hands its work to a function that the student did not write."""

import inspect
import linecache
import sys
from collections.abc import Callable, Sequence
from types import CodeType, FrameType
from typing import Any

from .. import conjugate, descent, least_squares

SOLVERS = (
    *(least_squares.ols, least_squares.ridge, least_squares.normal_equations),
    *(descent.gradient_descent, descent.descent_steps, descent.descent_leaps, descent.sgd_steps),
    *(conjugate.conjugate_gradient, conjugate.conjugate_steps, conjugate.careful_steps),
)

# A student's function may have the same name and the same code as a worked example. So each
# example is known by a line of the cell that defines it.
WORKED = {"gradient": "def loss(X, y, w, lam):", "by_inverse": "def by_inverse(x, y, degree):"}


def _is_worked_example(code: CodeType) -> bool:
    if code.co_name not in WORKED:
        return False
    cell = "".join(linecache.getlines(code.co_filename))
    is_exercise = "check(" in cell
    return WORKED[code.co_name] in cell and not is_exercise


def frames_of(run: Callable[[], Any]) -> list[FrameType]:
    """The frame of each call that `run` makes, holding its variables as they ended."""
    frames: list[FrameType] = []
    previous = sys.getprofile()
    sys.setprofile(lambda frame, *_: frames.append(frame))
    try:
        run()
    finally:
        sys.setprofile(previous)
    return frames


def borrowed(frames: Sequence[FrameType], lenders: Sequence[Callable[..., Any]]) -> str:
    """Name the first lender or worked example that was called, under any alias, or give ""."""
    names = {inspect.unwrap(f).__code__: f"`{f.__module__}.{f.__name__}`" for f in lenders}
    for frame in frames:
        code = frame.f_code
        if code in names:
            return names[code]
        if _is_worked_example(code):
            return f"the notebook's worked example, `{code.co_name}`"
    return ""
