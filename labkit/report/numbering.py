"""Number the figures and the tables, and give each citation the number that its author meant.

Until the whole report is in order, a mark stands for each number.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote

from ..folder.cell import Author, Cell
from ..language import _
from ..text import plain
from .markdown import CITATION, CITED, HAN, WIDE

NAMES = {"fig": _("Figure {}"), "tbl": _("Table {}")}
LEGEND_MARK = re.compile("\0#([0-9]+)\0")
CITATION_MARK = re.compile("\0=([0-9]+)\0")
# What an author may have typed just before a citation. 试图 and 代表 are other words.
NAMED = {
    "fig": re.compile(r"(?i)(?:(?<![a-z])fig(?:ure)?s?\.?|(?<![试意企])图)\s?\Z"),
    "tbl": re.compile(r"(?i)(?:(?<![a-z])(?:tables?|tab\.|tbl\.?)|(?<![代发])表)\s?\Z"),
}
# A link's words that say no more than the number does: "the figure", "Table 2", 上图
POINTER = re.compile(
    r"(?i)(the |this )?(figure|fig\.?|table)( above| below| ?\d+)?|[上下本该此]?[图表] ?\d*"
)
LINKED = re.compile(r"""(?:\]\(|href=["'])#((?:fig|tbl)-[^\s()"']+)""")  # [the figure](#fig-a)
DECLARED = re.compile(r"\{#((?:fig|tbl)-[^\s{}]+)")  # ![Caption](a.png){#fig-a}


def readings(typed: str, labels: Iterable[str]) -> list[str]:
    """The labels that a citation may mean, longest first. Chinese has no space to end one.

    Examples
    --------
    >>> readings("Fig-a对比所示", ["fig-a", "fig-a对比", "fig-"])
    ['fig-a对比', 'fig-a']
    """
    typed = typed[:3].lower() + typed[3:]
    starts = {label for label in labels if "-" in label.rstrip("-") and typed.startswith(label)}
    whole = (label for label in starts if re.match(rf"\Z|--|{HAN}", typed[len(label) :]))
    return sorted(whole, key=len, reverse=True)


def cited_labels(texts: Iterable[str], cells: Iterable[Cell]) -> set[str]:
    """Those labels of the cells that the texts cite."""
    text = "\n".join(texts)
    labels = [label for cell in cells for label in cell.labels] + DECLARED.findall(text)
    typed = re.findall(CITATION, text, re.VERBOSE) + [unquote(it) for it in LINKED.findall(text)]
    return {label for each in typed for label in readings(each, labels)[:1]}


def without_marks(text: str) -> str:
    return CITATION_MARK.sub("", LEGEND_MARK.sub("", text))


@dataclass(frozen=True)
class Legend:
    kind: str  # a key of NAMES
    label: str
    cell: Cell


@dataclass(frozen=True)
class Citation:
    sign: str  # "@" or "＠"; "-@" for the number alone; "#" in a link
    typed: str  # the label, and any Chinese that runs on from it
    words: str  # of a link
    cell: Cell

    @property
    def is_link(self) -> bool:
        return self.sign == "#"

    @property
    def is_labs(self) -> bool:
        """A template counts as its user's, who may have written in it."""
        return self.cell.author in (Author.LAB, Author.QUOTED) and self.cell.path.suffix != ".md"


@dataclass
class Numbering:
    """The marks that have been given out. `note` takes a remark and its place."""

    note: Callable[[str, str], None]
    labels: set[str] = field(default_factory=set)  # with those of cells that drew nothing
    legends: list[Legend] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)

    def mark_legend(self, legend: Legend) -> str:
        self.labels.add(legend.label)
        self.legends.append(legend)
        return f"\0#{len(self.legends) - 1}\0"

    def mark_citations(self, text: str, cell: Cell) -> str:
        """Remember whose citations these are, in text that `portable` wrote."""

        def mark(cited: re.Match[str]) -> str:
            words = cited["words"] or ""
            self.citations.append(Citation(cited["sign"], cited["typed"], words, cell))
            return f"\0={len(self.citations) - 1}\0"

        return CITED.sub(mark, text)

    def finish(self, text: str) -> str:
        """Replace the marks, now that they are in their order."""
        counts: Counter[str] = Counter()
        numbered: list[tuple[Legend, int]] = []

        def name(mark: re.Match[str]) -> str:
            legend = self.legends[int(mark[1])]
            counts[legend.kind] += 1
            numbered.append((legend, counts[legend.kind]))
            return f"**{NAMES[legend.kind].format(counts[legend.kind])}.**"

        done, *rest = CITATION_MARK.split(LEGEND_MARK.sub(name, text))
        for index, after in zip(rest[::2], rest[1::2]):
            done = self._cite(done, self.citations[int(index)], after, numbered)
        return done

    def _cite(
        self, before: str, citation: Citation, after: str, numbered: list[tuple[Legend, int]]
    ) -> str:
        """The text around a citation, with the citation in its place."""
        label = self._label(citation)
        found = self._meant(citation, [each for each in numbered if each[0].label == label])
        if not found:
            self._note_unknown(citation)
            as_typed = citation.words or plain(citation.sign + citation.typed)
            return before + as_typed + after
        legend, number = found
        name = NAMES[legend.kind].format(number)
        after = citation.typed[len(label) :] + after
        if citation.is_link and not POINTER.fullmatch(citation.words):
            return before + _("{words} ({name})", words=citation.words, name=name) + after
        if NAMED[legend.kind].search(before.rpartition("\n\n")[2]):
            before, name = before.rstrip() + " ", str(number)
        elif citation.sign == "-@":
            name = str(number)
        elif re.match(HAN, name) and re.fullmatch(f"{WIDE} ", before[-2:]):
            before = before[:-1]
        space = " " if re.match(HAN, after) else ""  # 如图 3 所示
        return before + name + space + after

    def _label(self, citation: Citation) -> str:
        """The label that is cited, or else what was typed."""
        labels = readings(citation.typed, self.labels)
        if citation.is_link or not labels:
            return citation.typed
        if len(labels) > 1 and len(labels[0]) < len(citation.typed):
            doubt = _(
                "{typed} is read as citing {label}; put a space after the label that you mean",
                typed=citation.sign + citation.typed,
                label=labels[0],
            )
            self.note(doubt, citation.cell.where)
        return labels[0]

    def _meant(
        self, citation: Citation, bearers: list[tuple[Legend, int]]
    ) -> tuple[Legend, int] | None:
        """Of all that bear one label, labkit means its own, and so does the student."""
        labs = [each for each in bearers if not each[0].cell.is_added]
        theirs = [each for each in bearers if each[0].cell.is_added]
        if citation.is_labs:
            in_lesson = [each for each in labs if each[0].cell.path == citation.cell.path]
            return next(iter(in_lesson + labs), None)
        meant = next(iter(theirs + labs), None)
        if meant and len(bearers) > 1:
            names = [NAMES[legend.kind].format(number) for legend, number in bearers]
            shared = _(
                "{names} share the label {label}, which is cited as {name}; "
                "give each a cell and a label of its own",
                names=_(", ").join(names),
                label=meant[0].label,
                name=names[bearers.index(meant)],
            )
            self.note(shared, citation.cell.where)
        return meant

    def _note_unknown(self, citation: Citation) -> None:
        is_edited = citation.cell.author == Author.BOTH
        if citation.is_link and (citation.is_labs or is_edited and POINTER.match(citation.words)):
            return  # "the figure" is still good prose
        label = citation.typed
        if label.lower().startswith("eq"):
            problem = _(
                "@{label} is left as typed: number an equation with \\tag{{1}}, and cite it as (1)",
                label=label,
            )
        else:
            problem = _("no figure or table in the report has the label {label}", label=label)
        self.note(problem, citation.cell.where)
