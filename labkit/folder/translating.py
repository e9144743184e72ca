"""Swap the words of the lab's notebooks for those of another language, and leave the code alone."""

import re
from collections.abc import Callable
from pathlib import Path

import nbformat

from ..language import ENGLISH, catalogue
from ..text.words import WORDS
from .lessons import starter


def swap_in_code(source: str, translate: Callable[[str], str]) -> str:
    """Offer each comment, and each whole string, as one line."""

    def swap(match: re.Match[str]) -> str:
        english = re.sub(r"\n *", " ", match["comment"] or match["string"])
        translated = translate(english)
        if translated == english:
            return match[0]
        return translated if match["comment"] else f'"{translated}"'

    return WORDS.sub(swap, source)


def swap_in_notebook(notebook: nbformat.NotebookNode, translate: Callable[[str], str]) -> None:
    """The outputs go, as they are in English."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = swap_in_code(cell.source, translate)
            cell.update(outputs=[], execution_count=None)
        elif cell.source:
            cell.source = translate(cell.source)
        if starter(cell):
            is_code = cell.cell_type == "code"
            cell.metadata.labkit.starter = cell.source if is_code else translate(starter(cell))


def edition(path: Path, language: str) -> bytes:
    """One of the lab's notebooks, or its settings.py, in a language."""
    if language == ENGLISH:
        return path.read_bytes()

    def translate(english: str) -> str:
        return catalogue(language, "notebook").get(english) or english

    source = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        return f'{swap_in_code(source, translate)}\nLANGUAGE = "{language}"\n'.encode()
    notebook = nbformat.reads(source, as_version=4)
    swap_in_notebook(notebook, translate)
    notebook.metadata["LANGUAGE"] = language
    return nbformat.writes(notebook).encode()
