"""Which of a notebook's cells must run, for the report to be what running them all would give."""

import re
from collections.abc import Container
from symtable import symtable

from ..folder.notebook import Cell, Notebook

# An explorer, the form or a function's source, with nothing else in the cell
ON_SCREEN = re.compile(r"(explorers\.\w+|lk\.explore|HandIn|source)\(.*\)")
FINDING = re.compile(r"\b(say|table|figure)\(")  # which a folded set-up cell never calls


def needed(notebook: Notebook, shown: Container[Cell]) -> list[Cell]:
    """Going upwards: the student's cells, those `shown`, and whatever may prepare for them."""
    wanted = set(notebook.work).union(*notebook.attempted)
    cells: list[Cell] = []
    names: set[str] = set()  # that the cells below may read
    for cell in reversed(notebook.cells):
        if not cell.code:
            continue
        assigned = set() if cell.is_work else _assigned(cell.code)
        may_prepare = cells and (names & assigned or not _only_shows(cell))
        if cell in wanted or cell in shown or may_prepare:
            cells.insert(0, cell)
            names = names.union(re.findall(r"\w+", cell.code)) - assigned
    return cells


def _only_shows(cell: Cell) -> bool:
    is_folded = cell.node.metadata.get("jupyter", {}).get("source_hidden")
    return bool(ON_SCREEN.fullmatch(cell.code) or (is_folded and FINDING.search(cell.code)))


def _assigned(code: str) -> set[str]:
    try:
        symbols = symtable(code, "cell", "exec").get_symbols()
    except SyntaxError:  # a teacher's cell may have IPython's own syntax
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_local()}
