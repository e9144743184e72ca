"""A teacher's copy of the lab, made ready for students."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..files.writing import write_all
from ..language import LAB_NOTEBOOKS, _
from ..text import printable
from .lessons import OF_AN_EXERCISE, released, stamp, starter, tags
from .notebook import Notebook
from .reading import read_module

# How questions are written. `labkit handout` lists what these find, so that a mistake is seen.
ASKS = [
    r"\A\*[^*]+\*\Z",  # *All in italics.*
    r"[?？]\**\s*([(（\[【][^()（）]*[)）\]】])?\Z",  # Why?  为什么？（10 分）
    r"\A\W*(Question|思考题|问题)\W*\d*\W*[:：.]",  # **Question 2:** Compare them.
    r"\A请(比较|解释|说明|分析|推导|证明|讨论|回答|总结)",  # 请比较两种方法。
]
HIDDEN = re.compile(r"(^|/)(\.|__)")  # .ipynb_checkpoints, __pycache__
WIDTH = 80  # of a question, as it is listed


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
        *filter(Path.is_file, sorted(sources.rglob("*"))),
        *pictures,
    ]
    paths = {path.relative_to(folder).as_posix(): path for path in found}
    paths = {name: path for name, path in paths.items() if not HIDDEN.search(name)}
    modules = {name: read_module(path) for name, path in paths.items() if path.suffix == ".py"}
    modules.pop("notebooks/settings.py", None)
    files = {}
    listed = []
    lessons = set()
    for name, path in sorted(paths.items(), key=lambda item: Path(item[0]).stem):
        if path.suffix != ".ipynb":
            files[target / name] = path.read_bytes()
            continue
        notebook = Notebook.read(path)
        lesson = notebook.lesson.name or path.stem
        if lesson in lessons:
            print(_("{name} began as a copy, and becomes a notebook of its own", name=path.name))
            lesson = path.name
        lessons.add(lesson)
        for question in _reset(notebook, lesson, solutions):
            listed.append(f"  {path.name}: {printable(' '.join(question.split()))[:WIDTH]}")
        notebook.node.metadata.labkit["modules"] = modules
        files[target / name] = nbformat.writes(notebook.node).encode()
    write_all(files)
    print(_("Questions of your own: {count}", count=len(listed)), *listed, sep="\n")
    print(
        _(
            "To make any Markdown cell a question, put an empty Markdown cell under it. "
            "To keep one from being a question, start it with a heading."
        )
    )
    print(
        _(
            "Wrote {count} files to {folder}; students run `labkit lab` in that folder",
            count=len(files),
            folder=target,
        )
    )


def _is_blank(cell: NotebookNode | None) -> bool:
    return cell is not None and cell.cell_type == "markdown" and not cell.source.strip()


def _asks(cell: NotebookNode, below: NotebookNode | None, is_new: bool) -> bool:
    """Whether a Markdown cell is a question. Only one that `is_new` is judged by its wording."""
    if starter(cell):
        return True
    if below and _is_blank(below) and not starter(below):
        return OF_AN_EXERCISE.isdisjoint(tags(cell))
    text = cell.source.strip()
    return is_new and not text.startswith("#") and any(re.search(form, text) for form in ASKS)


def _reset(notebook: Notebook, name: str, solutions: bool) -> list[str]:
    """Give each question a cell for its answer, and stamp them all. Return the teacher's own."""
    nodes = notebook.node.cells
    labs = {cell.index for cell in notebook.cells if cell.original}
    shipped = {
        cell.source.strip() for lesson in released() for cell in lesson.cells if cell.is_question
    }
    questions = []
    kept: list[NotebookNode] = []
    hints = []
    for index, (cell, below) in enumerate(zip(nodes, [*nodes[1:], None])):
        is_markdown = cell.cell_type == "markdown"
        if "exercise-solution" in tags(cell) and not solutions:
            continue
        if _is_blank(cell) or index in hints:
            continue  # a question makes its own answer cell; and one that was emptied is withdrawn
        kept.append(cell)
        if "answer" in tags(cell):  # a hint that has come away from its question is plain text
            cell.metadata.clear()
            continue
        if not (is_markdown and _asks(cell, below, is_new=index not in labs)):
            continue
        if cell.source.strip() not in shipped:
            questions.append(cell.source)
        cell.metadata.update(nbformat.from_dict({"labkit": {"starter": cell.source}}))
        cell.metadata.deletable = False
        hint = ""
        if below and "answer" in tags(below):
            hint = below.source
            hints.append(index + 1)
        marks = {"tags": ["answer"], "labkit": {"starter": cell.source}}
        kept.append(new_markdown_cell(hint, metadata=nbformat.from_dict(marks)))
    notebook.node.cells = kept
    notebook.node.nbformat_minor = max(notebook.node.nbformat_minor, 5)  # the first with cell ids
    stamp(notebook.node, name)
    return questions
