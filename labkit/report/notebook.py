"""Read a notebook, and what its tags say: the seed, the report's cells and the exercises."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..exercises.mine import my_settings

WIDGET = "application/vnd.jupyter.widget-view+json"
OUR_ID = re.compile(r"0\d-\w+")  # as each shipped cell has; Jupyter gives a new cell a random one
SEED = re.compile(r"^(SEED\s*(?::\s*int\s*)?=\s*)([^#;\n]*[^#;\s])", re.MULTILINE)


def tags(cell: NotebookNode) -> list[str]:
    """The cell's tags."""
    return cell.metadata.get("tags", [])


def starter(cell: NotebookNode) -> str:
    """The text that a cell for the student was shipped with; empty for any other cell."""
    return cell.metadata.get("labkit", {}).get("starter", "").strip()


def is_starter(cell: NotebookNode) -> bool:
    """Whether the cell still holds the prompt that it was shipped with."""
    return bool(starter(cell)) and starter(cell) == cell.source.strip()


def is_added(cell: NotebookNode) -> bool:
    """Whether the student made this cell, or tagged it. A cell keeps its id when it is edited."""
    if starter(cell) or "teacher" in tags(cell) or not cell.source.strip():
        return False
    return "report" in tags(cell) or not OUR_ID.fullmatch(cell.get("id", ""))


@dataclass
class Notebook:
    """A notebook in memory. Nothing here writes to its file."""

    path: Path
    node: NotebookNode
    given_seed: str | None = None  # by --seed

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        """Load a notebook, or say which file is damaged."""
        try:
            return cls(path, nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4))
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise ValueError(
                f"{path.name} is not a valid notebook; repair it, or move it out of its folder"
            ) from error

    @property
    def cells(self) -> list[NotebookNode]:
        """Every cell, of any type."""
        return self.node.cells

    def where(self, index: int) -> str:
        """Name a cell so that its author can find it."""
        first_line = self.cells[index].source.strip().partition("\n")[0]
        return f"{self.path.name}, cell {index + 1} ({first_line[:60]})"

    def seed(self) -> str | None:
        """The value given to SEED in the `parameters` cell, as written there or in settings.py."""
        if self.given_seed:
            return self.given_seed
        found = (SEED.search(cell.source) for cell in self.cells if "parameters" in tags(cell))
        written = next((match[2] for match in found if match), None)
        return str(my_settings(self.path.parent).SEED) if written == "mine.SEED" else written

    def set_seed(self, seed: int | str) -> None:
        """Rewrite the assignment itself, so that the rest of its cell sees the new value too."""
        value = f"__import__('labkit.data').data.as_seed({seed!r})"
        for cell in self.cells:
            if "parameters" in tags(cell) and SEED.search(cell.source):
                cell.source = SEED.sub(lambda match: match[1] + value, cell.source)
                self.given_seed = str(seed)
        if self.seed() is None and any(SEED.search(cell.source) for cell in self.cells):
            raise ValueError(
                f"--seed cannot reach {self.path.name}; tag the cell that sets SEED `parameters`"
            )

    def exercises(self) -> list[range]:
        """The cells of each exercise, from its task to its explanation."""
        spans: list[range] = []
        for index, cell in enumerate(self.cells):
            if "exercise-task" in tags(cell):
                spans.append(range(index, index + 1))
            elif {"exercise", "exercise-explanation"} & set(tags(cell)):
                start = spans.pop().start if spans else index
                spans.append(range(start, index + 1))
        return spans

    def attempted(self) -> list[range]:
        """The exercises whose code or explanation the student has changed, or added to."""
        changed = {
            index
            for index, cell in enumerate(self.cells)
            if {"exercise", "exercise-explanation"} & set(tags(cell)) and not is_starter(cell)
        }
        changed |= {i for i, cell in enumerate(self.cells) if is_added(cell) and not tags(cell)}
        return [span for span in self.exercises() if changed.intersection(span)]

    def forgiven(self) -> set[int]:
        """The cells whose errors are the student's to mend, and so do not stop a report."""
        experiments = {i for i, cell in enumerate(self.cells) if "experiment" in tags(cell)}
        return experiments.union(*self.exercises(), self.scratch())

    def scratch(self) -> list[int]:
        """The cells that the student added, and that have no place in the results."""
        placed = {index for _, index in self.report_cells()}.union(*self.exercises())
        return [i for i, cell in enumerate(self.cells) if is_added(cell) and i not in placed]

    def helpers(self) -> list[int]:
        """The scratch cells that define a function which an exercise's code calls."""
        code = " ".join(self.cells[index].source for span in self.attempted() for index in span)
        called = set(re.findall(r"(\w+)\(", code))
        defined = {i: re.findall(r"(?m)^def (\w+)", self.cells[i].source) for i in self.scratch()}
        return [index for index, names in defined.items() if called.intersection(names)]

    def is_written(self, index: int) -> bool:
        """Whether the student has answered a prompt, in its own cell or in the next."""
        cell, later = self.cells[index], self.cells[index + 1 :]
        below = [other for other in later if other.source.strip()][:1]
        if any(other.cell_type == "markdown" and is_added(other) for other in below):
            return True
        return bool(cell.source.strip()) and not is_starter(cell)

    def analyses(self) -> list[bool]:
        """For each cell that asks for the student's analysis, whether they have written it."""
        return [self.is_written(i) for _, i in self.report_cells() if starter(self.cells[i])]

    def report_cells(self) -> Iterator[tuple[str, int]]:
        """Yield the slot and index of each cell that is tagged, or continues an analysis."""
        named = {
            index: tag.removeprefix("report:").strip()
            for index, cell in enumerate(self.cells)
            for tag in tags(cell)
            if tag.startswith("report:")
        }
        in_exercises = {index for span in self.attempted() for index in span}
        slot = next(iter(named.values()), None)
        in_analysis = False
        for index, cell in enumerate(self.cells):
            slot = named.get(index, slot)
            if not is_added(cell) and cell.source.strip():
                in_analysis = index in named and bool(starter(cell))
            goes_on = in_analysis and cell.cell_type == "markdown" and is_added(cell)
            if index in named or goes_on or ("report" in tags(cell) and index not in in_exercises):
                if slot is None:
                    raise ValueError(
                        f"{self.where(index)} is tagged `report`, but no cell of that notebook "
                        "names a slot; tag it `report:NAME`, as in the lab's own notebooks"
                    )
                yield slot, index
