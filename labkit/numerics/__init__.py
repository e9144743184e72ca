"""The machinery behind the solvers. You need not read it to understand them.

It has two jobs. `pose` checks the input and gives a `Problem`, which hands a solver a small,
well-posed X, y and lam with the same loss as the real ones. Then it judges the answer: a closed
form in `Problem.solve`, and an iteration in a `Judge`. These names are the only way in.
"""

from . import checks
from .batches import Batches
from .checks import Array
from .coefficients import coefficients
from .equation import Equation, describe
from .exact import solve_precisely
from .foreign import NotWritten, correct_digits, run_foreign
from .leverage import leave_one_out
from .outliers import outliers
from .problem import Problem, System, pose
from .rescaled import Rescaled
from .runs import History, Judge, Run, Status, numbered
from .smoothing import choose
from .solution import Solution

__all__ = [
    "Array",
    "Batches",
    "Equation",
    "History",
    "Judge",
    "NotWritten",
    "Problem",
    "Rescaled",
    "Run",
    "Solution",
    "Status",
    "System",
    "checks",
    "choose",
    "coefficients",
    "correct_digits",
    "describe",
    "leave_one_out",
    "numbered",
    "outliers",
    "pose",
    "run_foreign",
    "solve_precisely",
]
