"""The lab's language, and its gettext catalogue. A folder's settings.py records the language."""

import re
from functools import cache
from pathlib import Path
from typing import Any

LOCALE = Path(__file__).with_name("locale")  # a folder for each language but English
ENGLISH = "en"
LANGUAGES = [ENGLISH, *sorted(path.parent.name for path in LOCALE.glob("*/messages.po"))]


def language_of(folder: Path) -> str:
    """The language of the lab in `folder`, or of the one whose notebooks are there."""
    for path in (folder / "notebooks" / "settings.py", folder / "settings.py"):
        if path.is_file():
            setting = re.search(rb"""(?m)^LANGUAGE *= *["'](\w+)""", path.read_bytes())
            if setting and setting[1].decode() in LANGUAGES:
                return setting[1].decode()
    return ENGLISH


@cache
def current() -> str:
    """The language of this kernel or command, which is that of the folder where it started."""
    return language_of(Path())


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
