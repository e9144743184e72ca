"""Notice when an answer hands its work to a function that the student did not write."""

import inspect
import linecache
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from ..conjugate import careful_steps, conjugate_gradient, conjugate_steps
from ..descent import descent_leaps, descent_steps, gradient_descent, sgd_steps
from ..language import _
from ..least_squares import normal_equations, ols, ridge

SOLVERS = (
    ols,
    ridge,
    normal_equations,
    gradient_descent,
    descent_steps,
    descent_leaps,
    sgd_steps,
    conjugate_gradient,
    conjugate_steps,
    careful_steps,
)

# A student's function may have the same name and the same code as a worked example. So each
# example is known by a line of the cell that defines it.
WORKED = {"gradient": "def loss(X, y, w, lam):", "by_inverse": "def by_inverse(x, y, degree):"}


Calls = dict[CodeType, FrameType]  # each function's last frame, with its variables as they ended


@contextmanager
def recording() -> Iterator[Calls]:
    """Collect the calls that the block makes."""
    calls: Calls = {}
    previous = sys.getprofile()
    sys.setprofile(lambda frame, *_: calls.update({frame.f_code: frame}))
    try:
        yield calls
    finally:
        sys.setprofile(previous)


def borrowed(calls: Calls, lenders: Sequence[Any]) -> str:
    """Name the first lender or worked example that was called, under any alias, or give ""."""
    names = {inspect.unwrap(f).__code__: f"`{f.__module__}.{f.__name__}`" for f in lenders}
    for code in calls:
        if code in names:
            return names[code]
        if line := WORKED.get(code.co_name):
            cell = "".join(linecache.getlines(code.co_filename))
            if line in cell and "check(" not in cell:
                return _("the notebook's worked example, `{name}`", name=code.co_name)
    return ""
