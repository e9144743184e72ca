"""The student's working folder, and their copy of the notebooks in it."""

from pathlib import Path

from ..files.writing import write_all
from ..language import language_of
from .translating import edition

PACKAGE = Path(__file__).resolve().parents[1]
LAB_NOTEBOOKS = "[0-9][0-9]_*.ipynb"


def student_folder() -> Path:
    """The current folder or, from inside the lab's notebooks/, the one that holds it."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if folder.name == "notebooks" and any(folder.glob(LAB_NOTEBOOKS)):
            return folder.parent
    return here


def shipped_notebooks() -> list[Path]:
    """List the lab's notebooks: inside the package in a wheel, beside it in a checkout."""
    for folder in (PACKAGE / "notebooks", PACKAGE.parent / "notebooks"):
        if notebooks := sorted(folder.glob(LAB_NOTEBOOKS)):
            return notebooks
    raise FileNotFoundError("this copy of labkit has no notebooks; install it again")


def copy_notebooks(folder: Path, *, restore: bool = False, language: str | None = None) -> Path:
    """Fill `folder`/notebooks if it has none of the lab's, and return that path.

    Otherwise a missing notebook was dropped on purpose, and comes back only with `restore`.
    """
    target = folder / "notebooks"
    language = language or language_of(folder)
    if restore or not any(target.glob(LAB_NOTEBOOKS)):
        sources = shipped_notebooks()
        if sources:
            sources += sources[0].parent.glob("*.py")
        missing = [path for path in sources if not (target / path.name).exists()]
        target.mkdir(exist_ok=True)
        write_all({target / path.name: edition(path, language) for path in missing})
        for path in missing:
            print(f"Copied notebooks/{path.name}")
    return target
