"""Exercises that check themselves."""

from dataclasses import replace
from typing import Any

from ..folder.settings import my_settings
from . import fitting, generating, iterating, predictions
from .checker import Exercise, Prediction, Verdict
from .comparing import count_steps, race, side_by_side
from .generating import show_data
from .grids import show_weights, try_out
from .mine import LOADING, my_solvers
from .overfitting import more_data, overfit
from .study import reveal, study_data

__all__ = [
    "EXERCISES",
    "check",
    "count_steps",
    "more_data",
    "my_settings",
    "my_solvers",
    "overfit",
    "race",
    "reveal",
    "show_data",
    "show_weights",
    "side_by_side",
    "study_data",
    "try_out",
]

EXERCISES: dict[str, Exercise | Prediction] = {
    **generating.EXERCISES,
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
