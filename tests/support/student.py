"""Do the required work, and a couple of drills, as a student would."""

from itertools import pairwise

import nbformat
from lessons import solved

from labkit.folder.lessons import starter, tags
from labkit.folder.workspace import copy_notebooks

ANALYSIS = "This is what I found: @fig-my-overfitting and @tbl-my-steps show it."
DERIVATION = r"I set $\nabla L(w) = X^\top (Xw - y) + \lambda w$ to zero."
REFERENCES = "1. A. Author, *The Book That I Read*, 2020."
NOTE = "Compare @fig-ten with @fig-runge, not @fig-nil."
MY_CELL = """#| label: fig-ten
#| fig-cap: My ten points, with $\\sigma$ as set
import matplotlib.pyplot as plt
plt.plot(*UNIT.but(n=10).draw(SEED), "o")"""

STUDY = """#| label: fig-my-study
#| fig-cap: My search
study_lams = [1e-6, 1e-4, 1e-2]
for degree in [3, 6]:
    errors = [leave_one_out(study_x, study_y, degree, lam) for lam in study_lams]
    plt.loglog(study_lams, errors, "o-")
plt.show()"""
DRILLS = ["01-26", "07-25"]  # the second is checked under the name of a solver
RETUNED = ["04-a38691", "04-three"]  # an experiment on their solver, and one of labkit's


def do_the_lab(folder, skip=()):
    """Leave out the exercises and the questions whose cells' ids are in `skip`."""
    for path in copy_notebooks(folder).glob("0[1-7]*.ipynb"):
        notebook = nbformat.read(path, 4)
        for above, cell in pairwise(solved(notebook.cells)):
            if "exercise" in tags(cell):
                is_optional = "optional" in tags(above) and cell.id not in DRILLS
                if is_optional or cell.id in skip:
                    cell.source = starter(cell)
            elif "answer" in tags(cell) and above.id not in skip:
                cell.source = _answer(above)
            elif cell.id == "04-study":
                cell.source = STUDY
            elif cell.id == "04-reveal":
                cell.source = cell.source.replace("...", "6", 1).replace("...", "1e-4", 1)
            elif cell.id in RETUNED:
                cell.source = cell.source.replace("1e-4", "1e-3")
        if path.name.startswith("03"):
            note = nbformat.v4.new_markdown_cell(NOTE)
            notebook.cells += [nbformat.v4.new_code_cell(MY_CELL), note]
        nbformat.write(notebook, path)


def _answer(question):
    if "report:references" in tags(question):
        return REFERENCES
    return DERIVATION if "report:methods" in tags(question) else ANALYSIS
