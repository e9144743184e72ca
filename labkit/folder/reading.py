"""The one reading of a student's folder: which file is each lesson, and what else is there."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..language import _
from . import python
from .cell import Cell
from .likeness import lines, squeezed
from .notebook import Notebook

MOST_LISTED = 5  # cells that differ, for each copy
NOT_THEIRS = ("labkit", "settings.py")  # in a clone, the package itself is beside notebooks/


@dataclass
class Folder:
    """The notebooks in notebooks/ and directly beside it, as they were saved."""

    root: Path
    copies: list[list[Notebook]] = field(default_factory=list)  # of each notebook, in order
    damaged: dict[Path, ValueError] = field(default_factory=dict)

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def is_inside(self, path: Path) -> bool:
        return path.parent == self.root / "notebooks"

    def files(self, pattern: str) -> list[Path]:
        """Those in notebooks/ come first, and an original comes before its copies."""
        found = [*self.root.glob(f"notebooks/{pattern}"), *self.root.glob(pattern)]
        return sorted(found, key=lambda path: (not self.is_inside(path), len(path.name), path))

    def fullest(self, work: Mapping[Notebook, Sequence[Cell]]) -> Notebook:
        """The copy that has all of the others' `work`. With no such copy, say how they differ."""
        pieces = {notebook: set().union(*map(_pieces, cells)) for notebook, cells in work.items()}
        best = max(pieces, key=lambda notebook: len(pieces[notebook]))
        other = next((each for each in pieces if not pieces[each] <= pieces[best]), None)
        if other is None:
            return best

        def only_in(one: Notebook, rival: Notebook) -> list[str]:
            cells = [cell for cell in work[one] if not _pieces(cell) <= pieces[rival]]
            places = list(dict.fromkeys(f"  {cell.where}" for cell in cells))
            return places[:MOST_LISTED] + ["  …"] * (len(places) > MOST_LISTED)

        problem = _(
            "{one} and {other} are copies of one notebook, and each has work that the other "
            "lacks. Copy what you want to keep into one of them. Then delete the other, or move "
            "it to a new folder such as notebooks/old. These cells differ:",
            one=self.name(best.path),
            other=self.name(other.path),
        )
        raise ValueError("\n".join([problem, *only_in(best, other), *only_in(other, best)]))

    def modules(self, cells: Iterable[Cell]) -> list[Path]:
        """The folder's .py files that these cells import or run, and any that those import."""
        found: list[Path] = []
        sources = [(cell.path.parent, cell.code) for cell in cells]
        for home, source in sources:
            for name in python.imported(source):
                places = (home, self.root / "notebooks", self.root)
                path = next((at / name for at in places if (at / name).is_file()), None)
                if path is None or Path(name).parts[0] in NOT_THEIRS:
                    continue
                path = path.resolve()
                if path.is_relative_to(self.root) and path not in found:
                    found.append(path)
                    sources.append((path.parent, read_module(path)))
        return found

    def given_modules(self) -> list[Path]:
        """The .py files that came with the lab: those that it imports, or a handout records."""
        notebooks = [notebook for copies in self.copies for notebook in copies]
        given = self.modules(cell for each in notebooks for cell in each.cells if not cell.is_work)
        recorded: dict[str, str] = {}
        for notebook in notebooks:
            recorded |= notebook.node.metadata.get("labkit", {}).get("modules", {})
        for name, source in recorded.items():
            path = self.root / name
            saved = read_module(path) if path.is_file() else ""
            if python.normal_form(saved) == python.normal_form(source):
                given.append(path)
        return [*given, *self.files("settings.py")]


def read_module(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _pieces(cell: Cell) -> set[tuple]:
    """A cell's work, in a form that a split or a formatter leaves alone."""
    if cell.code:
        return {("code", python.normal_form(cell.code))}
    question = cell.question.source if cell.question else ""
    pictures = cell.node.get("attachments", {})
    pasted = {
        ("picture", str(picture)) for name, picture in pictures.items() if name in cell.source
    }
    return pasted | {(question, squeezed(line)) for line in lines(cell.source)}


def read_folder(place: Path) -> Folder:
    """Read the lab that is in `place`, or whose notebooks/ that is."""
    place = place.resolve()
    is_inner = place.name == "notebooks" and not (place / "notebooks").is_dir()
    folder = Folder(place.parent if is_inner else place)
    copies = defaultdict(list)
    for path in folder.files("[!.]*.ipynb"):
        try:
            notebook = Notebook.read(path)
        except ValueError as error:
            folder.damaged[path] = error
            continue
        # A teacher's own notebook, in a handout of 0.3.0, is known only by its checksums.
        stamp = notebook.node.metadata.get("labkit", {}).get("checksums")
        copies[notebook.lesson.name or stamp or path].append(notebook)
    folder.copies = sorted(copies.values(), key=lambda same: order(same[0]))
    return folder


def order(notebook: Notebook) -> str:
    """A lesson keeps its place in the lab under any name."""
    return notebook.lesson.name or notebook.path.stem
