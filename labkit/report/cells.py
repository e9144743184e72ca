"""Turn one cell into the report's Markdown, with its pictures and their captions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from nbformat import NotebookNode

from ..folder.cell import Cell
from ..folder.notebook import WIDGET
from ..language import _, joined
from ..text import cell_options, plain
from . import pictures
from .markdown import Caption, Picture, code_block, pandoc_mark, portable
from .numbering import Legend, Numbering, without_marks
from .outputs import LIVE, STYLED_CELLS, error_text, on_screen, warnings_in, without_stray_value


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

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self.note)

    def record(self, text: str, cell: Cell) -> str:
        """Remember where some of the report came from."""
        self.passages[cell.where] += "\n\n" + without_marks(text)
        return text

    def finish(self, text: str) -> Report:
        """Number the figures and the tables, now that they are in their order."""
        self.text = self._numbering.finish(text).strip() + "\n"
        return self

    def outputs(self, outputs: Iterable[NotebookNode], origin: Origin) -> str:
        self._numbering.labels.update(origin.cell.labels)
        shown = without_stray_value(list(outputs), origin.cell.code)
        blocks = [self._output(output, origin) for output in shown]
        printed = [index for index, block in enumerate(blocks) if block.startswith("```")]
        is_table = origin.label("tbl") and not self._count("tbl", origin.cell)
        if printed and is_table and not origin.cell.errors:  # one that is made of printed text
            blocks.insert(printed[0], self._legend("tbl", Caption(), origin))
        return self.record(join(blocks), origin.cell)

    def _output(self, output: NotebookNode, origin: Origin) -> str:
        """The richest form of an output that paper can show."""
        data = output.get("data", {})
        marks = output.get("metadata", {}).get("labkit", {})
        place = origin.cell.where
        if WIDGET in data and data.get("text/plain"):  # labkit's widgets have a picture beside them
            self.note(_("paper cannot show its sliders; draw one picture instead"), place)
        if "problem" in marks:
            self.note(marks["problem"], place)
        if output.output_type == "error":
            raised = _("The code raised {ename}: {evalue}", **output)
            return code_block(error_text(raised if output.ename else output.evalue))
        if marks.get("role") or WIDGET in data or (origin.credit and "caption" not in marks):
            return ""
        caption = marks.get("caption", "")
        if picture := pictures.readable(pictures.decoded(data)):
            kept = Picture(caption, self._keep(picture, origin), caption=Caption(plain(caption)))
            return self._figure(kept, origin)
        page = data.get("text/html", "")
        is_still = bool(page) and not LIVE.search(page)
        if is_still and "<table" in page:
            return self._html(page, origin)
        if rich := data.get("text/markdown") or data.get("text/latex"):
            return self.markdown(rich, origin, caption)
        text = on_screen(output.get("text") or data.get("text/plain", ""))
        if output.get("name") == "stderr":
            for warning in warnings_in(text):
                self.note(warning, place)
            return ""
        only_names_it = not text or text.startswith("<")  # <IPython.core.display.HTML object>
        if is_still and only_names_it:
            return self._html(page, origin)
        if only_names_it and set(data) - {"text/plain"}:
            self.note(_("paper cannot show this output; draw one picture instead"), place)
            return ""
        return code_block(text) if text else ""

    def _html(self, page: str, origin: Origin) -> str:
        if STYLED_CELLS.search(page):
            self.note(_("the table is shown without its colours and styles"), origin.cell.where)
        unindented = re.sub(r"(?m)^[ \t]+", "", page)  # or Markdown would take it for code
        return self.markdown(unindented, origin)

    def markdown(self, source: str, origin: Origin, table_caption: str = "") -> str:
        def image(picture: Picture) -> str:
            found = pictures.readable(pictures.load(picture.target, origin.cell))
            if found is None:
                self.note(
                    _("cannot include the picture {name}", name=picture.target[:60]),
                    origin.cell.where,
                )
                return ""
            kept = picture._replace(target=self._keep(found, origin))
            is_figure = picture.caption.label or (picture.alone and origin.slot != "template")
            return self._figure(kept, origin) if is_figure else kept.markdown()

        def legend(typed: Caption) -> str:
            return self._legend("tbl", typed._replace(words=typed.words or computed), origin)

        computed = plain(table_caption)
        links = "notebooks/" if origin.cell.path.parent.name == "notebooks" else ""
        text = portable(source, origin.level, image, legend, links, for_pandoc=self.for_pandoc)
        return self.record(self._numbering.mark_citations(text, origin.cell), origin.cell)

    def _keep(self, picture: tuple[bytes, str], origin: Origin) -> str:
        """Store a picture, under a name that additions to other slots do not change."""
        content, extension = picture
        self._pictures_in[origin.slot] += 1
        path = f"figures/labkit-{origin.slot}-{self._pictures_in[origin.slot]}.{extension}"
        self.figures[path] = content
        return path

    def _count(self, kind: str, cell: Cell) -> int:
        """How many figures, or tables, a cell has had so far."""
        return sum(each.kind == kind and each.cell is cell for each in self._numbering.legends)

    def _legend(self, kind: str, caption: Caption, origin: Origin) -> str:
        """A caption in the cell's options comes before any other. A list has one for each."""
        words = caption.words
        if typed := cell_options(origin.cell.code)[f"{kind}-cap"]:
            turn = min(self._count(kind, origin.cell), len(typed) - 1)
            words = portable(typed[turn], origin.level, lambda it: "", for_pandoc=self.for_pandoc)
        words = self._numbering.mark_citations(words, origin.cell)
        legend = Legend(kind, caption.label or origin.label(kind), origin.cell)
        mark = pandoc_mark(kind) if self.for_pandoc else ""
        return mark + joined(self._numbering.mark_legend(legend), words, origin.credit)

    def _figure(self, picture: Picture, origin: Origin) -> str:
        shown = picture._replace(label=picture.label or _("Figure")).markdown()
        return f"\n\n{shown}\n\n{self._legend('fig', picture.caption, origin)}\n\n"
