"""Bring each language's catalogue up to date: add the new English texts, and drop the old."""

import ast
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
from labkit.report.assemble import SOURCE
from labkit.text.words import swap_in_definition
from scripts.originals import record_originals

# Strings and comments in the notebooks that are for programs, and not for people.
CODE = {*EXERCISES, "even", "random", "log", "symlog", "linear", "diverged", "ols", "file"}
CODE |= {"proportional", "colours", "levels", "ylim", "held_out"}
DIRECTIVE = re.compile(r"#\| label:|# fmt:|# noqa")
PLACEHOLDER = re.compile(r"\{[^{}]*\}")
PRINTED = re.compile(r"\bsource\((?:\w+\.)*(\w+)\)")  # source(f), or source(module.f)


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


def printed_names() -> set[str]:
    """The functions whose code a notebook, or the worked report's appendix, prints."""
    names = {function.__name__ for function in SOURCE}
    for path in shipped_notebooks():
        names.update(PRINTED.findall(path.read_text(encoding="utf-8")))
    return names


def listing_texts() -> dict[str, str]:
    """Each comment and docstring of those functions, and the first file that has it."""
    texts: dict[str, str] = {}
    names = printed_names()
    for path in sorted(PACKAGE.rglob("*.py")):

        def collect(text: str, name: str = path.relative_to(PACKAGE).as_posix()) -> str:
            texts.setdefault(text, name)
            return text

        code = path.read_text(encoding="utf-8")
        for node in ast.parse(code).body:
            if isinstance(node, ast.FunctionDef) and node.name in names:
                lines = code.split("\n")[node.lineno - 1 : node.end_lineno]
                swap_in_definition("\n".join(lines), collect)
    return texts


def english() -> dict[tuple[str | None, str], str]:
    """Every text that needs translating, by its context and itself, with its file."""
    found: dict[tuple[str | None, str], str] = {}
    for name, _, text, *_ in extract_from_dir(PACKAGE, keywords={"_": None}):
        found.setdefault((None, text), name.replace("\\", "/"))
    for text, name in listing_texts().items():
        found.setdefault((None, text), name)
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
