"""Exercises that check themselves."""

from typing import Any

from . import fitting, iterating, predictions
from .checker import Exercise, Prediction, Verdict
from .mine import my_settings, my_solvers
from .solvers import side_by_side, try_out

__all__ = ["EXERCISES", "check", "my_settings", "my_solvers", "side_by_side", "try_out"]

EXERCISES: dict[str, Exercise | Prediction] = {
    **fitting.EXERCISES,
    **iterating.EXERCISES,
    **predictions.EXERCISES,
}


def check(name: str, answer: Any, *, hint: bool = True) -> Verdict:
    """Try your function, or your prediction, for the exercise called `name`.

    Examples
    --------
    >>> check("rms", lambda predicted, y: ((predicted - y) ** 2).mean())
    Not right yet. That is the mean squared error. RMS has the units of y.
    """
    if name not in EXERCISES:
        raise ValueError(f"there is no exercise {name!r}; choose from {', '.join(EXERCISES)}")
    return EXERCISES[name].judge(answer, hint)
