"""A teacher's copy of the lab, made ready for students."""

import re
from pathlib import Path

import nbformat

from ..files.writing import write_all
from ..language import LAB_NOTEBOOKS, _
from .authorship import stamp
from .notebook import Notebook

# A teacher's cell is a prompt if it is all in italics, as ours are, or ends with a question mark.
QUESTION = re.compile(r"\*[^*]+\*|[^#].*[?？]", re.DOTALL)
HIDDEN = re.compile(r"(^|/)(\.|__)")  # .ipynb_checkpoints, __pycache__


def hand_out(folder: Path, target: Path, pictures: list[Path], *, solutions: bool) -> None:
    """Copy the lab to a new folder, in which nothing yet counts as a student's work.

    The `pictures` are those that its template.md shows.
    """
    sources = folder / "notebooks"
    if not any(sources.glob(LAB_NOTEBOOKS)):
        raise ValueError(_("there are no notebooks here; run `labkit lab` first, and edit them"))
    if target.exists():
        raise ValueError(_("{folder} exists already; name a new folder", folder=target))
    found = [
        *folder.glob("template.md"),
        *folder.glob("reference.docx"),
        *filter(Path.is_file, sources.rglob("*")),
        *pictures,
    ]
    files = {}
    for path in found:
        name = path.relative_to(folder)
        if not HIDDEN.search(name.as_posix()):
            is_notebook = path.suffix == ".ipynb"
            files[target / name] = _reset(path, solutions) if is_notebook else path.read_bytes()
    write_all(files)
    print(
        _(
            "Wrote {count} files to {folder}; students run `labkit lab` in that folder",
            count=len(files),
            folder=target,
        )
    )


def _reset(path: Path, solutions: bool) -> bytes:
    notebook = Notebook.read(path)
    for cell in notebook.cells:
        if cell.is_note and QUESTION.fullmatch(cell.source.strip()):
            cell.node.metadata["labkit"] = nbformat.from_dict({"starter": cell.source})
        if cell.is_added:
            cell.node.metadata.tags = [*cell.tags, "teacher"]
        if "exercise-solution" in cell.tags and not solutions:
            notebook.node.cells.remove(cell.node)
    stamp(notebook.node)
    return nbformat.writes(notebook.node).encode()
