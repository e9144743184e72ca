"""Turn notebook cells into the report's Markdown, and keep their pictures."""

import base64
import binascii
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from nbformat import NotebookNode
from PIL import Image

from ..text import plain
from .markdown import Picture, code_block, portable
from .notebook import WIDGET, Notebook, is_added, is_starter, starter, tags

NUMBER = "\0"  # stands for a figure's or a table's number, until the whole report is in order
KINDS = {"PNG": "png", "JPEG": "jpg", "GIF": "gif"}  # what every format can show, beside SVG
# Each of these would differ from one run or machine to the next, or is a terminal's colour code.
NOISE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]| at 0x[0-9A-Fa-f]+|^.+\.py:\d+: (?=\w*Warning)|\d+\.py, |^.*\r(?!$)|\r",
    re.MULTILINE,
)
LINKED_IMAGE = re.compile(rb"""<image\b[^>]*href=["'](?!data:)""")  # an SVG that is not whole
PLOT_HANDLE = re.compile(r"\[?<(matplotlib\.|Axes|\w+Container)|Text\(")


@dataclass
class Report:
    """The Markdown; its pictures, by path; each cell's part; and each note, with its first cell."""

    text: str = ""
    figures: dict[str, bytes] = field(default_factory=dict)
    passages: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def where(self, fragment: str) -> str:
        """Name the first cell that put `fragment` in the report."""
        found = (place for place, passage in self.passages.items() if fragment in passage)
        return next(found, "the report's template")


class Origin(NamedTuple):
    """Where some Markdown came from, and where it is going."""

    place: str
    folder: Path
    attachments: Mapping[str, Mapping[str, str]]
    slot: str
    level: int  # of the largest heading that fits there


def join(blocks: Iterable[str]) -> str:
    return "\n\n".join(block.strip("\n") for block in blocks if block.strip())


class Writer:
    """Writes one part of the report after another."""

    def __init__(self, for_pandoc: bool) -> None:
        self.report, self.for_pandoc = Report(), for_pandoc
        self._pictures_in: Counter[str] = Counter()

    def template(self, source: str, folder: Path) -> str:
        self.report.passages["the report's template"] = source
        return self._markdown(source, Origin("template.md", folder, {}, "template", 1))

    def tagged_cells(self, notebooks: Sequence[Notebook], slot: str, level: int) -> Iterator[str]:
        """The cells that belong in a slot."""
        for notebook in notebooks:
            for index in (index for named, index in notebook.report_cells() if named == slot):
                cell, text = notebook.cells[index], self._cell(notebook, index, slot, level)
                if text and is_added(cell):
                    yield "**My experiment**" if cell.cell_type == "code" else "**My note**"
                yield text

    def added_code(self, notebooks: Sequence[Notebook], level: int) -> Iterator[str]:
        """The code of the cells that the student added to the report."""
        for notebook in notebooks:
            cells = {index: notebook.cells[index] for _, index in notebook.report_cells()}
            added = [i for i, c in cells.items() if c.cell_type == "code" and is_added(c)]
            if added:
                yield f"{'#' * level} My experiments in {plain(notebook.path.stem)}"
            yield from (self._code(notebook, index) for index in added)

    def exercises(self, notebooks: Sequence[Notebook], level: int) -> Iterator[str]:
        """Each attempted exercise: the task, then all that the student wrote, with its output."""
        for notebook in notebooks:
            for index in notebook.helpers():
                yield f"{'#' * level} My helper in {plain(notebook.path.stem)}"
                yield self._code(notebook, index)
            for index in (index for span in notebook.attempted() for index in span):
                cell = notebook.cells[index]
                is_task = "exercise-task" in tags(cell)
                text = self._cell(notebook, index, "exercises", level if is_task else level + 1)
                if cell.cell_type == "code" and cell.source.strip():
                    yield "**Starter code, unchanged**" if is_starter(cell) else "**My code**"
                    yield self._code(notebook, index)
                    if text:
                        yield "**Verdict**" if "exercise" in tags(cell) else "**Output**"
                yield text

    def _code(self, notebook: Notebook, index: int) -> str:
        place, code = notebook.where(index), code_block(notebook.cells[index].source, "python")
        self.report.passages[place] = join([self.report.passages.get(place, ""), code])
        return code

    def _cell(self, notebook: Notebook, index: int, slot: str, level: int) -> str:
        """A code cell's outputs, or another cell's source."""
        cell, place = notebook.cells[index], notebook.where(index)
        origin = Origin(place, notebook.path.parent, cell.get("attachments", {}), slot, level)
        if cell.cell_type == "code":
            text = join(self._output(output, origin) for output in cell.outputs)
        elif is_starter(cell) or not cell.source.strip():
            text = ""
        elif prompt := starter(cell):
            kind = "conclusions" if slot == "conclusions" else "analysis"
            kind = "explanation" if "exercise-explanation" in tags(cell) else kind
            lead, colon, question = prompt.strip("*").rpartition("): ")
            written = cell.source.replace(prompt, "").replace(lead + colon, "")
            answer = self._markdown(written.strip(), origin)
            text = f"**My {kind}** *({plain(question)})*\n\n{answer}"
        elif cell.cell_type == "markdown":
            text = self._markdown(cell.source, origin)
        else:
            text = code_block(cell.source)
        self.report.passages[place] = text
        return text

    def _output(self, output: NotebookNode, origin: Origin) -> str:
        """The richest form of an output that paper can show."""
        data = output.get("data", {})
        marks = output.get("metadata", {}).get("labkit", {})
        if marks.get("role") in ("caption", "hint") or WIDGET in data:
            return ""
        if picture := _readable(_decoded(data)):
            return self._figure(self._keep(picture, origin), marks.get("caption", ""))
        if rich := data.get("text/markdown") or data.get("text/latex"):
            return self._markdown(rich, origin, marks.get("caption", ""))
        text = NOISE.sub("", output.get("text") or data.get("text/plain", "")).rstrip()
        if output.get("name") == "stderr":  # warnings, each of which may quote its line, indented
            for line in (line for line in text.splitlines() if line[:1].strip()):
                self.report.notes.setdefault(line, origin.place)
            return ""
        if output.output_type == "error":
            text = NOISE.sub("", f"The code raised {output.ename}: {output.evalue}").rstrip(": ")
        elif "text/html" in data and text.startswith("<"):  # the plain form only names the object
            return self._markdown(data["text/html"], origin)
        elif output.output_type == "execute_result" and PLOT_HANDLE.match(text):
            return ""
        return code_block(text) if text else ""

    def _markdown(self, source: str, origin: Origin, table_caption: str = "") -> str:
        def image(picture: Picture) -> str:
            found = _readable(_load(picture.target, origin))
            if found is None:
                note = f"cannot include the picture {picture.target[:60]}"
                self.report.notes.setdefault(note, origin.place)
                return ""
            is_file_name = re.search(r"\.[A-Za-z]{3,4}$", picture.label)  # as pasting leaves it
            kept = picture._replace(target=self._keep(found, origin))
            kept = kept._replace(label="") if is_file_name else kept
            is_figure = picture.alone and origin.slot != "template"
            return self._figure(kept, kept.label) if is_figure else kept.markdown()

        label = f"**Table {NUMBER}.** {plain(table_caption)}".rstrip()
        links = "" if origin.slot == "template" else "notebooks/"
        return portable(source, origin.level, image, label, links, for_pandoc=self.for_pandoc)

    def _keep(self, picture: tuple[bytes, str], origin: Origin) -> str:
        """Store a picture, under a name that additions to other slots do not change."""
        self._pictures_in[origin.slot] += 1
        path = f"figures/labkit-{origin.slot}-{self._pictures_in[origin.slot]}.{picture[1]}"
        self.report.figures[path] = picture[0]
        return path

    def _figure(self, picture: Picture | str, caption: str) -> str:
        shown = Picture("", picture) if isinstance(picture, str) else picture
        legend = f"**Figure {NUMBER}.** {plain(caption)}".rstrip()
        return f"\n{shown._replace(label=caption or 'Figure').markdown()}\n\n{legend}\n"


def _decoded(bundle: Mapping[str, str]) -> bytes:
    for content in (content for kind, content in bundle.items() if kind.startswith("image/")):
        try:  # an SVG output is not base64
            return content.encode() if content.lstrip()[:1] == "<" else base64.b64decode(content)
        except binascii.Error:
            continue
    return b""


def _load(target: str, origin: Origin) -> bytes:
    """A picture that is pasted into the cell or saved on disk. Nothing is downloaded."""
    if target.startswith("attachment:"):
        return _decoded(origin.attachments.get(unquote(target.removeprefix("attachment:")), {}))
    if inline := re.fullmatch(r"data:([^;]+);base64,(.+)", target):
        return _decoded({inline[1]: inline[2]})
    path = origin.folder / unquote(target)
    is_local = not re.match(r"[/\\]{2}", unquote(target))  # Windows would ask the network for it
    return path.read_bytes() if is_local and os.path.isfile(path) else b""


def _readable(content: bytes) -> tuple[bytes, str] | None:
    """A picture and its true extension, converted if need be; None if it is not a picture."""
    try:
        if content.lstrip().startswith(b"<"):
            is_svg = ElementTree.fromstring(content).tag.endswith("svg")
            return (content, "svg") if is_svg and not LINKED_IMAGE.search(content) else None
        picture, png = Image.open(io.BytesIO(content)), io.BytesIO()
        picture.load()
        if picture.format in KINDS:
            return content, KINDS[picture.format]
        picture.convert("RGBA").save(png, "png")
        return png.getvalue(), "png"
    except (OSError, SyntaxError):
        return None
