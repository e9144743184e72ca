"""The machinery behind the solvers. You need not read it to understand them.

It has two jobs. `pose` checks the input and gives a `Problem`, which hands a solver a small,
well-posed X, y and lam with the same loss as the real ones. Then it judges the answer: a closed
form in `solve`, and an iteration in a `Judge`. These names are the only way in.
"""

from . import checks
from .basis import Basis, closest_at_ends, spread_over
from .batches import Batches
from .checks import Data
from .coefficients import coefficients, raw_weights
from .equation import Equation, describe
from .exact import solve_precisely
from .floats import EPS, FEW, Array, Function, blocks, frozen, triangle
from .foreign import NotWritten, Overflowed, correct_digits, failure, run_foreign
from .leverage import leave_one_out
from .objective import Whitened
from .precision import precision
from .problem import Problem, System, pose
from .runs import EXPLODED, History, Judge, Run, Status, numbered
from .solution import Solution, solve
