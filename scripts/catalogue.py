"""Bring each language's catalogue up to date: add the new English texts, and drop the old."""

import re
import sys

import nbformat
from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from labkit.exercises import EXERCISES
from labkit.folder.translating import swap_in_code, swap_in_notebook
from labkit.folder.workspace import PACKAGE, shipped_notebooks
from labkit.language import LANGUAGES, LOCALE
from scripts.originals import record_originals

# Strings and comments in the notebooks that are for programs, and not for people.
CODE = {*EXERCISES, "even", "random", "log", "symlog", "linear", "diverged", "ols", "file"}
CODE |= {"colours", "levels", "ylim", "held_out"}
DIRECTIVE = re.compile(r"#\| label:|# fmt:|# noqa")
PLACEHOLDER = re.compile(r"\{[^{}]*\}")


def notebook_texts() -> dict[str, str]:
    """Each text that has words in it, and the first file that has it."""
    texts: dict[str, str] = {}
    notebooks = shipped_notebooks()
    for path in [*notebooks, notebooks[0].with_name("settings.py")]:

        def collect(text: str, name: str = path.name) -> str:
            has_words = re.search("[A-Za-z]{2}", PLACEHOLDER.sub("", text))
            if has_words and text not in CODE and not DIRECTIVE.match(text):
                texts.setdefault(text, name)
            return text

        if path.suffix == ".py":
            swap_in_code(path.read_text(encoding="utf-8"), collect)
        else:
            swap_in_notebook(nbformat.read(path, 4), collect)
    return texts


def english() -> dict[tuple[str | None, str], str]:
    """Every text that needs translating, by its context and itself, with its file."""
    found: dict[tuple[str | None, str], str] = {}
    for name, _, text, *_ in extract_from_dir(PACKAGE, keywords={"_": None}):
        found.setdefault((None, text), name.replace("\\", "/"))
    return found | {("notebook", text): name for text, name in notebook_texts().items()}


def main() -> None:
    """A language that is named on the command line is started, if it has no catalogue."""
    for language in {*LANGUAGES[1:], *sys.argv[1:]}:
        path = LOCALE / language / "messages.po"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        with path.open("rb") as file:
            old = read_po(file)
        new = Catalog()
        for (context, text), name in english().items():
            known = old.get(text, context)
            new.add(text, known.string if known else "", [(name, None)], context=context)
            new.get(text, context).flags.clear()
        header = f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n'
        header += '"Content-Type: text/plain; charset=utf-8\\n"\n\n'
        with path.open("wb") as file:
            file.write(header.encode())
            write_po(file, new, width=None, omit_header=True)
        missing = sum(not entry.string for entry in new if entry.id)
        print(f"{path.relative_to(PACKAGE.parent)}: {missing} of {len(new)} left to translate")
    record_originals()


if __name__ == "__main__":
    main()
