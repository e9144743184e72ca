"""Fill the template's slots with the cells of executed notebooks."""

import base64
import inspect
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from ..conjugate import careful_steps, conjugate_steps
from ..descent import descent_leaps, descent_steps, sgd_steps
from ..least_squares import normal_equations
from . import progress
from .markdown import code_block, plain, portable
from .notebook import WIDGET, Notebook, is_starter, starter, tags

SOURCE: tuple[Callable, ...] = (
    normal_equations,
    descent_steps,
    descent_leaps,
    sgd_steps,
    conjugate_steps,
    careful_steps,
)

TEMPLATE = Path(__file__).with_name("template.md")
SLOT = re.compile(r"\{\{ *(?P<slot>[\w-]+)(?P<names>[\w :-]*)\}\}")
BUILT_IN = ("cover", "seed", "work", "exercises", "source")
PICTURES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/svg+xml": "svg"}
# Each of these would differ from one run or machine to the next, or is a terminal's colour code.
NOISE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]| at 0x[0-9A-Fa-f]+|^.+\.py:\d+: (?=\w*Warning)|\d+\.py, |^.*\r(?!$)|\r",
    re.MULTILINE,
)
PLOT_HANDLE = re.compile(r"\[?<(matplotlib\.|Axes|\w+Container)|Text\(")


@dataclass
class Report:
    """The report's Markdown, its pictures by path, and the text that came from each cell."""

    text: str = ""
    figures: dict[str, bytes] = field(default_factory=dict)
    passages: dict[str, str] = field(default_factory=dict)

    def where(self, fragment: str) -> str:
        """Name the first cell that put `fragment` in the report."""
        found = (place for place, passage in self.passages.items() if fragment in passage)
        return next(found, "the report's template")


def check_slots(notebooks: Sequence[Notebook]) -> None:
    """Refuse a tag that names no slot, since its cell would be lost."""
    slots = dict.fromkeys(slot for slot, _ in SLOT.findall(TEMPLATE.read_text(encoding="utf-8")))
    known = [slot for slot in slots if slot not in BUILT_IN]
    for notebook in notebooks:
        for slot, index in notebook.report_cells():
            if slot not in known:
                raise ValueError(
                    f"{notebook.where(index)} is tagged `report:{slot}`, but the report has no "
                    f"such slot; tag it `report`, or choose from {', '.join(known)}"
                )


def assemble(notebooks: Sequence[Notebook], cover: Mapping[str, str]) -> Report:
    """Write the report. `cover` maps each label on the cover to its text."""
    template = TEMPLATE.read_text(encoding="utf-8")
    writer = _Writer()

    hand_in = any(cover.values()) or any(map(progress.has_work, notebooks))

    def fill(match: re.Match[str]) -> str:
        headings = re.findall(r"^(#+) ", template[: match.start("slot")], re.MULTILINE)
        writer.slot, writer.level = match["slot"], len(headings[-1]) + 1
        if writer.slot == "cover":
            return _cover(cover)
        if writer.slot == "seed":
            return _seeds(notebooks)
        if writer.slot == "work":
            return progress.summary(notebooks, match["names"].split()) if hand_in else "labkit"
        if writer.slot == "source":
            return code_block("\n\n".join(map(inspect.getsource, SOURCE)), "python")
        if writer.slot == "exercises":
            return _join(chain(writer.exercises(notebooks), writer.tagged_code(notebooks)))
        return _join(writer.tagged_cells(notebooks))

    def place(match: re.Match[str]) -> str:
        """An empty slot takes its blank line with it, and a heading that has nothing else."""
        text, heading, after = fill(match), match["heading"] or "", match["after"] or ""
        if text:
            return heading + text + after
        return "" if re.match(r"#|\Z", template[match.end() :]) else heading

    pattern = rf"(?P<heading>^#.*\n\n)?{SLOT.pattern}(?P<after>\n+)?"
    filled = re.sub(pattern, place, template, flags=re.MULTILINE)
    writer.report.text = filled.strip() + "\n"
    return writer.report


def _join(blocks: Iterator[str]) -> str:
    return "\n\n".join(block.strip("\n") for block in blocks if block.strip())


def _cover(cover: Mapping[str, str]) -> str:
    return "\n".join(
        f"- **{label}:** {plain(text)}" for label, text in cover.items() if plain(text)
    )


def _seeds(notebooks: Sequence[Notebook]) -> str:
    users = defaultdict(list)
    for notebook in notebooks:
        if seed := notebook.seed():
            users[seed].append(notebook.path.stem)
    if len(users) < 2:
        return plain(next(iter(users), "none"))
    return plain(" and ".join(f"{seed} ({', '.join(names)})" for seed, names in users.items()))


class _Writer:
    """Turns cells into Markdown for one slot after another, numbering the figures as it goes."""

    def __init__(self) -> None:
        self.report = Report()
        self.slot = ""
        self.level = 2  # of the largest heading that fits in the slot
        self.figure_count = 0
        self.pictures_in: Counter[str] = Counter()

    def tagged_cells(self, notebooks: Sequence[Notebook]) -> Iterator[str]:
        """The cells that belong in the current slot."""
        for notebook in notebooks:
            for slot, index in notebook.report_cells():
                if slot == self.slot and (text := self.cell(notebook, index, self.level)):
                    cell = notebook.cells[index]
                    if progress.is_added(cell):
                        yield "**My experiment**" if cell.cell_type == "code" else "**My note**"
                    yield text

    def tagged_code(self, notebooks: Sequence[Notebook]) -> Iterator[str]:
        """The code of the cells that the student added to the report."""
        for notebook in notebooks:
            cells = [notebook.cells[index] for _, index in notebook.report_cells()]
            added = [c.source for c in cells if c.cell_type == "code" and progress.is_added(c)]
            if added:
                self.report.passages[notebook.path.name] = "".join(added)
                yield f"{'#' * self.level} My experiments in {plain(notebook.path.stem)}"
                yield from (code_block(source, "python") for source in added)

    def exercises(self, notebooks: Sequence[Notebook]) -> Iterator[str]:
        """Each attempted exercise: the task, then all that the student wrote, with its output."""
        for notebook in notebooks:
            for index in (index for span in notebook.attempted() for index in span):
                cell = notebook.cells[index]
                is_task = "exercise-task" in tags(cell)
                text = self.cell(notebook, index, self.level + (not is_task))
                if cell.cell_type == "code" and cell.source.strip():
                    self.report.passages[notebook.where(index)] += cell.source
                    yield "**Starter code, unchanged**" if is_starter(cell) else "**My code**"
                    yield code_block(cell.source, "python")
                    if text:
                        yield "**Verdict**" if "exercise" in tags(cell) else "**Output**"
                yield text

    def cell(self, notebook: Notebook, index: int, level: int) -> str:
        """A code cell's outputs, or another cell's source."""
        cell = notebook.cells[index]

        def image(label: str, target: str, alone: bool) -> str:
            picture = _load_picture(target, cell, notebook.path.parent)
            if picture is None:
                print(f"Note: {notebook.where(index)}: cannot include the picture {target[:60]}")
                return f"[{plain(label) or 'picture'}](<{target}>)"
            is_file_name = re.search(r"\.[A-Za-z]{3,4}$", label)  # as pasting leaves it
            return self.picture(*picture, "" if is_file_name else label, numbered=alone)

        def markdown(source: str) -> str:
            return portable(source, level, image)

        if cell.cell_type == "code":
            text = _join(self.output(output, markdown) for output in cell.outputs)
        elif is_starter(cell) or not cell.source.strip():
            text = ""
        elif prompt := starter(cell):
            kind = "explanation" if "exercise-explanation" in tags(cell) else "analysis"
            kind = "conclusions" if self.slot == "conclusions" else kind
            question = prompt.partition("): ")[2].rstrip("*")
            asked = f" *({plain(question)})*" if question else ""
            text = f"**My {kind}**{asked}\n\n{markdown(cell.source.replace(prompt, '').strip())}"
        else:
            text = (
                markdown(cell.source) if cell.cell_type == "markdown" else code_block(cell.source)
            )
        self.report.passages[notebook.where(index)] = text
        return text

    def output(self, output: NotebookNode, markdown: Callable[[str], str]) -> str:
        """The richest form of an output that paper can show."""
        data = output.get("data", {})
        marks = output.get("metadata", {}).get("labkit", {})
        if marks.get("role") in ("caption", "hint") or WIDGET in data:
            return ""
        if picture := _decode_picture(data):
            return self.picture(*picture, marks.get("caption", ""), numbered=True)
        if rich := data.get("text/markdown") or data.get("text/latex"):
            return markdown(rich)
        text = output.get("text") or data.get("text/plain", "")
        if output.output_type == "error":
            text = f"The code raised {output.ename}: {output.evalue}".rstrip(": ")
        elif "text/html" in data and text.startswith("<"):  # the plain form only names the object
            return markdown(data["text/html"])
        elif output.output_type == "execute_result" and PLOT_HANDLE.match(text):
            return ""
        text = NOISE.sub("", text).rstrip()
        return code_block(text) if text else ""

    def picture(self, content: bytes, extension: str, caption: str, *, numbered: bool) -> str:
        """Keep a picture, under a name that additions to other slots do not change."""
        self.pictures_in[self.slot] += 1
        path = f"figures/labkit-{self.slot}-{self.pictures_in[self.slot]}.{extension}"
        self.report.figures[path] = content
        if not numbered:
            return f"![{plain(caption)}]({path})"
        self.figure_count += 1
        label = f"Figure {self.figure_count}"
        legend = f"**{label}.** {plain(caption)}".rstrip()
        return f"\n![{plain(caption) or label}]({path})\n\n{legend}\n"


def _decode_picture(bundle: Mapping[str, str]) -> tuple[bytes, str] | None:
    for kind, extension in PICTURES.items():
        if content := bundle.get(kind):
            is_text = content.lstrip().startswith("<")  # an SVG output is not base64
            return content.encode() if is_text else base64.b64decode(content), extension
    return None


def _load_picture(target: str, cell: NotebookNode, folder: Path) -> tuple[bytes, str] | None:
    """Find a picture that is pasted into the cell or saved on disk. Nothing is downloaded."""
    if target.startswith("attachment:"):
        name = unquote(target.removeprefix("attachment:"))
        return _decode_picture(cell.get("attachments", {}).get(name, {}))
    if inline := re.fullmatch(r"data:([^;]+);base64,(.+)", target):
        return _decode_picture({inline[1]: inline[2]})
    path = folder / unquote(target)
    extension = path.suffix.lower().replace("jpeg", "jpg")[1:]
    if extension in PICTURES.values() and os.path.isfile(path):
        return path.read_bytes(), extension
    return None
