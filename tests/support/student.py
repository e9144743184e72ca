"""Do the whole lab as a student would."""

from itertools import pairwise

import nbformat
from lessons import solved

from labkit.folder.lessons import starter, tags
from labkit.folder.workspace import copy_notebooks

ANALYSIS = "This is what I found: @fig-my-overfitting and @tbl-my-steps show it."
DERIVATION = r"I set $\nabla L(w) = X^\top (Xw - y) + \lambda w$ to zero."
EXPLANATION = "Because I worked it out."
NOTE = "Compare @fig-ten with @fig-runge, not @fig-nil."
MY_CELL = """#| label: fig-ten
#| fig-cap: My ten points, with $\\sigma$ as set
import matplotlib.pyplot as plt
plt.plot(*UNIT.but(n=10).draw(SEED), "o")"""


def do_the_lab(folder, skip=()):
    """Solve each exercise and answer each prompt, except for the cells whose ids are in `skip`."""
    for path in copy_notebooks(folder).glob("0[1-7]*.ipynb"):
        notebook = nbformat.read(path, 4)
        for above, cell in pairwise(solved(notebook.cells)):
            if cell.id in skip and cell.cell_type == "code":
                cell.source = starter(cell)
            elif "answer" not in tags(cell) or above.id in skip:
                continue
            elif "exercise-explanation" in tags(above):
                cell.source = EXPLANATION
            else:
                cell.source = DERIVATION if "report:methods" in tags(above) else ANALYSIS
        if path.name.startswith("03"):
            note = nbformat.v4.new_markdown_cell(NOTE)
            notebook.cells += [nbformat.v4.new_code_cell(MY_CELL), note]
        for cell in notebook.cells:
            if cell.id == "04-three":
                cell.source = cell.source.replace("1e-4", "1e-3")
        nbformat.write(notebook, path)
