"""Turn one cell into the report's Markdown: keep its pictures, and number them with its tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from nbformat import NotebookNode

from ..folder.cell import Cell
from ..folder.notebook import WIDGET
from ..language import _, joined
from ..text import cell_options, plain
from . import pictures
from .markdown import HAN, WIDE, Picture, code_block, portable

NAMES = {"fig": _("Figure {}"), "tbl": _("Table {}")}
# Until the whole report is in order, these marks stand for the numbers.
LEGEND = re.compile("\0#(?P<label>(?P<kind>fig|tbl)[^\0]*)\0")
CITED = re.compile(
    f"(?P<before>(?<={WIDE}) )?"  # a space after Chinese
    "(?P<citation>\0@(?P<label>[^\0\1]*)(?:\1(?P<words>[^\0]*))?\0)"
    f"(?P<after> ?(?={HAN}))?"  # a space, or none, before a Chinese word
)
# Each of these would differ from one run or machine to the next, or is a terminal's colour code.
NOISE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]| at 0x[0-9A-Fa-f]+|^.+\.py:\d+: (?=\w*Warning)|\d+\.py, |^.*\r(?!$)|\r",
    re.MULTILINE,
)
PLOT_HANDLE = re.compile(r"\[?<(matplotlib\.|Axes|\w+Container)|Text\(")


@dataclass
class Report:
    """The Markdown; its pictures, by path; each cell's part; and each note, with its first cell."""

    text: str = ""
    figures: dict[str, bytes] = field(default_factory=dict)
    passages: dict[str, str] = field(default_factory=lambda: defaultdict(str))
    notes: dict[str, str] = field(default_factory=dict)

    def note(self, text: str, place: str) -> None:
        self.notes.setdefault(text, place)

    def where(self, fragment: str) -> str:
        """Name the first cell that put `fragment` in the report."""
        found = (place for place, passage in self.passages.items() if fragment in passage)
        return next(found, "template.md")


@dataclass(frozen=True)
class Origin:
    """The cell that some Markdown came from, and where it is going."""

    cell: Cell
    slot: str
    level: int  # of the largest heading that fits there
    credit: str = ""  # for a figure or table that the student did not draw

    def label(self, kind: str) -> str:
        return next((label for label in self.cell.labels if label.startswith(kind)), "")


def join(blocks: Iterable[str]) -> str:
    return "\n\n".join(block.strip("\n") for block in blocks if block.strip())


@dataclass
class Writer(Report):
    """A report that is being written, one passage after another."""

    for_pandoc: bool = False
    _pictures_in: Counter[str] = field(default_factory=Counter)

    def record(self, text: str, cell: Cell) -> str:
        """Remember where some of the report came from."""
        self.passages[cell.where] += "\n\n" + re.sub("[\0\1]", "", text)
        return text

    def finish(self, text: str) -> Report:
        """Number the figures and the tables, now that they are in their order."""
        counts: Counter[str] = Counter()
        names: dict[str, str] = {}

        def legend(mark: re.Match[str]) -> str:
            kind = mark["kind"]
            counts[kind] += 1
            name = NAMES[kind].format(counts[kind])
            names.setdefault(mark["label"], name)
            return f"**{name}.**"

        def citation(mark: re.Match[str]) -> str:
            label = mark["label"]
            if label not in names and mark["words"]:
                return mark[0].replace(mark["citation"], mark["words"])
            if label not in names:
                unknown = _("no figure or table in the report has the label {label}", label=label)
                self.note(unknown, self.where(f"@{label}"))
            name = names.get(label, plain(f"@{label}"))
            if re.match(HAN, name):  # 如图 3 所示
                return name if mark["after"] is None else name + " "
            return mark[0].replace(mark["citation"], name)

        self.text = CITED.sub(citation, LEGEND.sub(legend, text)).strip() + "\n"
        return self

    def outputs(self, outputs: Iterable[NotebookNode], origin: Origin) -> str:
        return self.record(join(self._output(output, origin) for output in outputs), origin.cell)

    def _output(self, output: NotebookNode, origin: Origin) -> str:
        """The richest form of an output that paper can show."""
        data = output.get("data", {})
        marks = output.get("metadata", {}).get("labkit", {})
        if WIDGET in data and data.get("text/plain"):  # labkit's widgets have a picture beside them
            self.note(
                _("paper cannot show its sliders; draw one picture instead"), origin.cell.where
            )
        if "problem" in marks:
            self.note(marks["problem"], origin.cell.where)
        if output.output_type == "error":
            raised = _("The code raised {ename}: {evalue}", **output)
            error = raised if output.ename else output.evalue
            return code_block(NOISE.sub("", error).rstrip(":： "))
        caption = marks.get("caption", "")
        if marks.get("role") or WIDGET in data or (origin.credit and "caption" not in marks):
            return ""
        if picture := pictures.readable(pictures.decoded(data)):
            return self._figure(Picture(caption, self._keep(picture, origin)), origin)
        if rich := data.get("text/markdown") or data.get("text/latex"):
            return self.markdown(rich, origin, caption)
        text = NOISE.sub("", output.get("text") or data.get("text/plain", "")).rstrip()
        if output.get("name") == "stderr":  # warnings, each of which may quote its line, indented
            for line in (line for line in text.splitlines() if line[:1].strip()):
                self.note(line, origin.cell.where)
            return ""
        if "text/html" in data and text.startswith("<"):  # the plain form only names the object
            return self.markdown(data["text/html"], origin)
        if not text or (output.output_type == "execute_result" and PLOT_HANDLE.match(text)):
            return ""
        legend = self._legend("tbl", "", origin) if origin.label("tbl") else ""
        return join([legend, code_block(text)])

    def markdown(self, source: str, origin: Origin, table_caption: str = "") -> str:
        def image(picture: Picture) -> str:
            found = pictures.readable(pictures.load(picture.target, origin.cell))
            if found is None:
                self.note(
                    _("cannot include the picture {name}", name=picture.target[:60]),
                    origin.cell.where,
                )
                return ""
            is_file_name = re.search(r"\.[A-Za-z]{3,4}$", picture.label)  # as pasting leaves it
            label = "" if is_file_name else picture.label
            kept = picture._replace(label=label, target=self._keep(found, origin))
            is_figure = picture.alone and origin.slot != "template"
            return self._figure(kept, origin) if is_figure else kept.markdown()

        legend = self._legend("tbl", table_caption, origin)
        links = "notebooks/" if origin.cell.path.parent.name == "notebooks" else ""
        text = portable(source, origin.level, image, legend, links, for_pandoc=self.for_pandoc)
        return self.record(text, origin.cell)

    def _keep(self, picture: tuple[bytes, str], origin: Origin) -> str:
        """Store a picture, under a name that additions to other slots do not change."""
        content, extension = picture
        self._pictures_in[origin.slot] += 1
        path = f"figures/labkit-{origin.slot}-{self._pictures_in[origin.slot]}.{extension}"
        self.figures[path] = content
        return path

    def _legend(self, kind: str, caption: str, origin: Origin) -> str:
        """A caption in the cell's options is Markdown, and comes before one that was computed."""
        words = plain(caption)
        for typed in cell_options(origin.cell.code)[f"{kind}-cap"]:
            words = portable(typed, origin.level, lambda picture: "", for_pandoc=self.for_pandoc)
        return joined(f"\0#{origin.label(kind) or kind}\0", words, origin.credit)

    def _figure(self, picture: Picture, origin: Origin) -> str:
        shown = picture._replace(label=picture.label or _("Figure")).markdown()
        return f"\n{shown}\n\n{self._legend('fig', picture.label, origin)}\n"
