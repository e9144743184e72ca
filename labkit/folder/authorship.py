"""Who wrote a cell. It is the lab's only if it is known to be, so no student's work is missed."""

import hashlib
import re
from enum import Enum
from pathlib import Path

from nbformat import NotebookNode

SHIPPED = Path(__file__).with_name("shipped.json")  # for each release, its cells' checksums
RELEASED = SHIPPED.read_text(encoding="utf-8")
OUR_ID = re.compile(r"0\d-\w+")  # as each shipped cell has; Jupyter gives a new cell a random one
SEED = re.compile(r"^(SEED\s*(?::\s*int\s*)?=\s*)([^#;\n]*[^#;\s])", re.MULTILINE)

# The lab is labkit with the teacher. Both: the lab wrote the cell, and the student edited it.
Author = Enum("Author", ["LAB", "BOTH", "STUDENT"])


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def starter(cell: NotebookNode) -> str:
    """The text that a cell for the student was shipped with; empty for any other cell."""
    return cell.metadata.get("labkit", {}).get("starter", "").strip()


def split_prompt(prompt: str) -> tuple[str, str]:
    """A prompt's instruction, which ends with a bracket and a colon, and its question.

    Examples
    --------
    >>> split_prompt("*Your analysis (write here): why?*"), split_prompt("Why (or why not)?")
    (('Your analysis (write here): ', 'why?'), ('', 'Why (or why not)?'))
    """
    text = prompt.strip("*_ \n")
    instruction = re.match(r".*?[)）]\s*[:：]\s*", text)
    end = instruction.end() if instruction else 0
    return text[:end], text[end:]


def answer(source: str, prompt: str) -> str:
    """What the student wrote in a prompt's cell. A full stop is nothing, nor is the question."""
    instruction, question = split_prompt(prompt)
    written = source.replace(prompt, "").replace(instruction, "").strip()
    return written if any(map(str.isalnum, written.replace(question, ""))) else ""


def checksum(cell: NotebookNode) -> str:
    """Another seed, or other white space, does not make a cell the student's."""
    words = SEED.sub("", cell.source).split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:10]


def stamp(notebook: NotebookNode) -> None:
    """Record that every cell, as it stands, is the lab's."""
    notebook.metadata["labkit"] = {"checksums": " ".join(map(checksum, notebook.cells))}
    for cell in filter(starter, notebook.cells):
        cell.metadata.labkit.starter = cell.source


def author(cell: NotebookNode, notebook: NotebookNode) -> Author:
    if starter(cell):
        return Author.LAB if starter(cell) == cell.source.strip() else Author.STUDENT
    stamped = notebook.metadata.get("labkit", {}).get("checksums", "")
    is_known = checksum(cell) in RELEASED + stamped
    if "teacher" in tags(cell):  # the handouts of 0.2.0 have this tag, and no checksums
        return Author.LAB if is_known or not stamped else Author.BOTH
    if not cell.source.strip() or (is_known and "report" not in tags(cell)):
        return Author.LAB
    return Author.BOTH if OUR_ID.fullmatch(cell.get("id", "")) else Author.STUDENT
