"""The student's copy of the notebooks."""

from pathlib import Path

from ..files.writing import write_all
from ..language import LAB_NOTEBOOKS, _, current, language_of
from .translating import edition

PACKAGE = Path(__file__).resolve().parents[1]


def shipped_notebooks() -> list[Path]:
    """List the lab's notebooks: inside the package in a wheel, beside it in a checkout."""
    inside = sorted(PACKAGE.glob(f"notebooks/{LAB_NOTEBOOKS}"))
    return inside or sorted(PACKAGE.parent.glob(f"notebooks/{LAB_NOTEBOOKS}"))


def copy_notebooks(folder: Path, *, restore: bool = False, language: str | None = None) -> Path:
    """Fill `folder`/notebooks if it has none of the lab's, and return that path.

    Otherwise a missing notebook was dropped on purpose, and comes back only with `restore`.
    """
    target = folder / "notebooks"
    present = language_of(folder)
    has_notebooks = any(target.glob(LAB_NOTEBOOKS))
    if language not in (None, present) and (has_notebooks or (target / "settings.py").exists()):
        raise ValueError(
            _(
                "this folder already holds the lab in another language ({present}); leave out "
                "--lang to open it, or run `labkit lab --lang {language}` in a new, empty folder",
                present=present,
                language=language,
            )
        )
    if restore or not has_notebooks:
        sources = shipped_notebooks()
        if sources:
            sources += sources[0].parent.glob("*.py")
        missing = [path for path in sources if not (target / path.name).exists()]
        write_all({target / path.name: edition(path, language or present) for path in missing})
        current.cache_clear()  # an empty folder had no language
        for path in missing:
            print(_("Copied notebooks/{name}", name=path.name))
    return target
