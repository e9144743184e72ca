"""Exercises that check themselves."""

from dataclasses import replace
from typing import Any

from ..folder.settings import my_settings
from . import fitting, iterating, predictions
from .checker import Exercise, Prediction, Verdict
from .mine import LOADING, my_solvers
from .solvers import count_steps, overfit, side_by_side, try_out

__all__ = [
    "EXERCISES",
    "check",
    "count_steps",
    "my_settings",
    "my_solvers",
    "overfit",
    "side_by_side",
    "try_out",
]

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
    if loading := LOADING.get():
        loading.checked.append((name, answer))
    return replace(EXERCISES[name].judge(answer, hint), exercise=name)
