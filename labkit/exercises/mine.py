"""A student's own things, read from their folder, so that each is typed only once."""

import json
import re
from pathlib import Path

from ..folder.settings import _notebooks
from .checker import Function
from .definitions import statements, value_after

SOLVERS = {"ols_solver": "OLS", "ridge_weights": "ridge", "descend": "GD", "cg_solver": "CG"}
CHECK = re.compile(r"""^[^#\n]*check\(\s*["'](\w+)["'],\s*(\w+)""", re.MULTILINE)


def my_solvers(folder: Path = Path()) -> dict[str, Function]:
    """The four solvers, by their short names, as last saved in the notebooks that ask for them."""
    found = {}
    paths = _notebooks(folder).glob("*0[2456]_*.ipynb")
    for path in sorted(paths, key=lambda path: -len(path.name)):  # the original overrides a copy
        program = []
        starter = ""
        for cell in json.loads(path.read_text(encoding="utf-8-sig"))["cells"]:
            source = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            program += statements(source)
            starter = cell["metadata"].get("labkit", {}).get("starter", starter)
            for exercise, name in CHECK.findall(source):
                finds_a_bug = f'"{exercise}"' in starter and "..." not in starter
                if exercise in SOLVERS and not finds_a_bug and source.strip() != starter:
                    found[exercise] = value_after(program, name)
    return {short: found[exercise] for exercise, short in SOLVERS.items() if found.get(exercise)}
