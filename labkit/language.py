"""The lab's language, and its gettext catalogue. A folder's settings.py records the language."""

import re
from functools import cache
from pathlib import Path
from typing import Any

LOCALE = Path(__file__).with_name("locale")  # a folder for each language but English
ENGLISH = "en"
LANGUAGES = [ENGLISH, *sorted(path.parent.name for path in LOCALE.glob("*/messages.po"))]
LAB_NOTEBOOKS = "[0-9][0-9]_*.ipynb"
SETTING = re.compile(r"""(?m)^ *"?LANGUAGE"? *[=:] *["'](\w+)""")  # in Python, or in JSON


def student_folder() -> Path:
    """The current folder or, from inside the lab's notebooks/, the one that holds it."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if folder.name == "notebooks" and any(folder.glob(LAB_NOTEBOOKS)):
            return folder.parent
    return here


def language_of(folder: Path) -> str:
    """The language of the lab in `folder`, or of the one whose notebooks are there."""
    # The notebooks record it too, for when settings.py has been deleted.
    for pattern in ("notebooks/settings.py", "settings.py", f"notebooks/{LAB_NOTEBOOKS}"):
        for path in sorted(folder.glob(pattern)):
            setting = SETTING.search(path.read_text(encoding="utf-8-sig", errors="replace"))
            return setting[1] if setting and setting[1] in LANGUAGES else ENGLISH
    return ENGLISH


@cache
def current() -> str:
    """The language of this kernel or command, which is that of the lab where it started."""
    return language_of(student_folder())


@cache
def catalogue(language: str, context: str | None = None) -> dict[Any, Any]:
    """Each English text's translation. The notebooks' texts have the context "notebook"."""
    if language == ENGLISH:
        return {}
    from babel.messages.pofile import read_po

    with (LOCALE / language / "messages.po").open("rb") as file:
        messages = read_po(file)
    return {entry.id: entry.string for entry in messages if entry.context == context}


def _(message: str, /, **fields: Any) -> str:
    """A whole sentence or label in the current language, with its `{fields}` filled in.

    Examples
    --------
    >>> _("Degree {degree}: error {error:.2f}", degree=3, error=0.1)
    'Degree 3: error 0.10'
    """
    translated = catalogue(current()).get(message) or message
    return translated.format(**fields) if fields else translated


def joined(*sentences: str) -> str:
    """Sentences on one line. Full-width punctuation has its own space, and needs no other."""
    return re.sub("(?<=[。？！；：，）]) ", "", " ".join(" ".join(sentences).split()))
