"""Record this version's notebooks in each language, to tell them from a student's work."""

import json

import nbformat

from labkit import __version__
from labkit.folder.lessons import ORIGINALS, record
from labkit.folder.translating import edition
from labkit.folder.workspace import shipped_notebooks
from labkit.language import LANGUAGES


def as_text(lessons: dict[str, list[dict]]) -> str:
    """JSON with a line for each cell, so that a change to one is easy to read in a diff."""
    blocks = []
    for name, cells in lessons.items():
        rows = ",\n".join(json.dumps(cell, ensure_ascii=False) for cell in cells)
        blocks.append(f'"{name}": [\n{rows}\n]')
    return "{" + ",\n".join(blocks) + "}\n"


def record_originals() -> None:
    for language in LANGUAGES:
        lessons = {
            path.stem: record(nbformat.reads(edition(path, language).decode(), as_version=4))
            for path in shipped_notebooks()
        }
        target = ORIGINALS / f"{__version__}-{language}.json"
        target.write_text(as_text(lessons), encoding="utf-8", newline="\n")
