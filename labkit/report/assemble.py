"""Fill the template's slots with the cells of executed notebooks."""

import platform
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from nbformat.v4 import new_markdown_cell

from .. import __version__
from ..conjugate import careful_steps, conjugate_steps
from ..descent import descent_leaps, descent_steps, sgd_steps
from ..folder.cell import Author, Cell
from ..folder.notebook import Notebook
from ..folder.settings import my_settings
from ..language import LOCALE, _, current
from ..least_squares import normal_equations
from ..text import listing, plain
from . import cover, progress
from .appendix import Appendix
from .cells import Origin, Report, Writer, join
from .execute import describe
from .markdown import code_block
from .placing import Part, other_code
from .required import wording
from .sections import CREDITS, Sections

SOURCE: tuple[Callable, ...] = (
    normal_equations,
    descent_steps,
    descent_leaps,
    sgd_steps,
    conjugate_steps,
    careful_steps,
)
TEMPLATE = next(LOCALE.glob(f"{current()}/template.md"), Path(__file__).with_name("template.md"))
SLOT = re.compile(r"\{\{ *(?P<slot>[\w-]+)(?P<words>[^{}\n]*)\}\}")
BUILT_IN = ("cover", "seed", "summary", "work", "environment", "exercises", "source")


def read_template(folder: Path) -> Cell:
    """The folder's own template.md, or else labkit's, as a Markdown cell in that folder."""
    path = next(folder.glob("template.md"), TEMPLATE)
    try:
        template = path.read_text(encoding="utf-8-sig").lstrip()
    except UnicodeDecodeError:
        raise ValueError(_("template.md is not UTF-8 text; save it again as UTF-8")) from None
    if not template.startswith("# "):
        raise ValueError(_("template.md must start with the report's title, after a # and a space"))
    return Cell(folder / path.name, 0, new_markdown_cell(template), template, Author.LAB)


@dataclass(frozen=True)
class Plan:
    """What a report is made of. `cover` is as in cover.py."""

    template: Cell
    notebooks: Sequence[Notebook]
    modules: Sequence[Cell]
    parts: Sequence[Part]
    cover: Mapping[str, str]
    hand_in: bool

    def assemble(self, *, for_pandoc: bool) -> Report:
        """Write the report, for people's Markdown viewers or for pandoc."""
        writer = Writer(for_pandoc=for_pandoc)
        sections = Sections(writer, self.parts, self.hand_in)
        template = (
            writer.markdown(self.template.source, Origin(self.template, "template", 1)) + "\n"
        )
        known = slots_of(TEMPLATE.read_text(encoding="utf-8"))
        known |= {*BUILT_IN, *(part.slot for part in self.parts)}

        def place(match: re.Match[str]) -> str:
            """An empty slot takes its blank line with it, and a heading that has nothing else."""
            if match["slot"] not in known:  # a slip, or braces in a formula: leave it to be seen
                return match[0]
            headings = re.findall(r"^(#+) ", template[: match.start("slot")], re.MULTILINE)
            if text := self._fill(sections, match["slot"], match["words"], len(headings[-1]) + 1):
                return match["heading"] + text + match["after"]
            return "" if re.match(r"#|\Z", template[match.end() :]) else match["heading"]

        pattern = rf"(?P<heading>^##.*\n\n|){SLOT.pattern}(?P<after>\n*)"
        return writer.finish(re.sub(pattern, place, template, flags=re.MULTILINE))

    def oversights(self) -> Iterator[str]:
        """What a student should hear of: a cell that failed, or one of theirs that is left out."""
        slots = slots_of(self.template.source)
        for notebook in self.notebooks:
            in_appendix = other_code(notebook, self.parts)
            for cell in notebook.cells:
                for error in cell.errors:
                    yield _("{place} failed: {failure}", place=cell.where, failure=describe(error))
            for cell in notebook.cells:
                if cell.is_question and not any(cell.node is node for node in notebook.node.cells):
                    yield _(
                        "a question was deleted from {name}, so a cell added in its place counts "
                        "as its answer: {question}",
                        name=notebook.path.name,
                        question=wording(cell)[0] or wording(cell)[1],
                    )
            if numbers := notebook.unverified():
                yield _(
                    "in {name}, these cells count as your teacher's: {numbers}. If you typed in "
                    "one, copy your words into a new cell to hand them in",
                    name=notebook.path.name,
                    numbers=_(", ").join(map(str, numbers)),
                )
            for cell in notebook.work:
                homes = {part.slot for part in self.parts if part.cell is cell}
                if cell.exercise or cell in in_appendix:
                    homes.add("exercises")
                if cell.author in CREDITS and not cell.code:
                    yield _("{place} has labkit's words, and is credited", place=cell.where)
                if not homes:
                    yield _(
                        "{place} is left out; to include it, start it with `#| label: fig-NAME`",
                        place=cell.where,
                    )
                for slot in sorted(homes - slots):
                    yield _(
                        "{place} is left out, as the template has no slot named {slot}",
                        place=cell.where,
                        slot=slot,
                    )

    def _fill(self, sections: Sections, slot: str, words: str, level: int) -> str:
        notebooks = self.notebooks
        # Without this, the project's own report could not be built again on another machine.
        is_personal = any(self.cover.values()) or any(each.work for each in notebooks)
        match slot:
            case "cover":
                return cover.as_markdown(self.cover, words, sections.writer.for_pandoc)
            case "seed":
                return _seeds(notebooks)
            case "summary" if is_personal:
                seed = _("The data were drawn with the seed {seed}.", seed=_seeds(notebooks))
                return join([seed, progress.overview(notebooks, self.parts)])
            case "work":
                states = progress.states(notebooks, self.parts, words.split())
                return (is_personal and states) or ("—" if self.hand_in else "labkit")
            case "environment" if is_personal:
                return _environment()
            case "source" if not self.hand_in:
                return code_block("\n\n".join(map(listing, SOURCE)), "python")
            case "exercises":
                return Appendix(sections, level).write(notebooks, self.modules)
            case "setting":
                return str(my_settings(self.template.path.parent).UNIT)
            case "credit" if self.hand_in:
                return _(
                    "The section headings, the text up to here and the exercises quoted in the "
                    "appendix come with the lab. So do the tools that drew and captioned the "
                    "results of my code. Anything else that is labkit's carries a credit."
                )
        return sections.write(self._parts_for(slot, words.split()), level)

    def _parts_for(self, slot: str, lessons: list[str]) -> list[Part]:
        """`{{ methods 02 }}` takes that lesson's parts, and `{{ methods }}` those that are left."""
        parts = [part for part in self.parts if part.slot == slot]
        if lessons:
            return [part for part in parts if _is_from(part, lessons)]
        found = SLOT.finditer(self.template.source)
        taken = [word for each in found if each["slot"] == slot for word in each["words"].split()]
        return [part for part in parts if not _is_from(part, taken)]


def _is_from(part: Part, lessons: list[str]) -> bool:
    return part.notebook.lesson.name.startswith(tuple(lessons))


def slots_of(template: str) -> set[str]:
    return {match["slot"] for match in SLOT.finditer(template)}


def _seeds(notebooks: Sequence[Notebook]) -> str:
    seeds = dict.fromkeys(filter(None, map(Notebook.seed, notebooks)))
    return plain(_(" and ").join(seeds) or _("none"))


def _environment() -> str:
    return plain(
        _(
            "{system}; Python {python}, NumPy {numpy}, matplotlib {matplotlib}, labkit {labkit}.",
            system=platform.platform(terse=True).partition("-with-")[0],
            python=platform.python_version(),
            numpy=version("numpy"),
            matplotlib=version("matplotlib"),
            labkit=__version__,
        )
    )
