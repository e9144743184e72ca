"""Write the slots: each part under a lead that says whose it is, and the student's code."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..folder.authorship import split_prompt
from ..folder.cell import Author, Cell
from ..folder.lessons import Exercise
from ..folder.notebook import Notebook
from ..language import _
from ..text import plain
from .cells import Origin, Writer, join
from .markdown import code_block
from .placing import DESIGN, Part, Role, is_asked, other_code
from .progress import outcomes, verdict

ANSWERS = {
    DESIGN: _("My derivation"),
    "conclusions": _("My conclusions"),
    "exercises": _("My explanation"),
}
CREDITS = {Author.QUOTED: _("(From labkit.)"), Author.BOTH: _("(Adapted from labkit.)")}
FIGURE_CREDITS = {Role.CITED: CREDITS[Author.QUOTED], Role.RESULT: CREDITS[Author.BOTH]}


def _lead(slot: str, remark: str) -> str:
    title = ANSWERS.get(slot, _("My analysis"))
    if "*" in remark or "\n" in remark:  # a teacher's question, with markup of its own
        return f"**{title}**\n\n{remark}"
    return _("**{title}** *({remark})*", title=title, remark=remark)


@dataclass(frozen=True)
class Sections:
    writer: Writer
    parts: Sequence[Part]
    hand_in: bool

    def slot(self, name: str, level: int) -> str:
        return join(self._part(part, level) for part in self.parts if part.slot == name)

    def _part(self, part: Part, level: int) -> str:
        origin = Origin(part.cell, part.slot, level, FIGURE_CREDITS.get(part.role, ""))
        if part.role == Role.PROMPT:
            if part.is_answered:
                return self._question(origin)
            return _lead(part.slot, _("not written")) if self.hand_in and is_asked(part) else ""
        text = self._content(origin)
        if not text:
            is_undone = self.hand_in and part.role == Role.EXPERIMENT
            return _("**My experiment** *(not done)*") if is_undone else ""
        if part.role == Role.ADAPTED and part.cell.code:
            return join([_("**Adapted from labkit**"), text])
        if part.role == Role.OWN and part.cell.author == Author.STUDENT:
            return join([_("**My experiment**") if part.cell.code else _("**My note**"), text])
        return text

    def _content(self, origin: Origin) -> str:
        """A code cell's outputs, or another cell's source."""
        cell = origin.cell
        if cell.code:
            return self.writer.outputs(cell.outputs, origin)
        is_raw = cell.node.cell_type == "raw"
        text = self.writer.markdown(code_block(cell.source) if is_raw else cell.source, origin)
        if cell.author not in CREDITS:
            return text
        return textwrap.indent(join([text, f"*{CREDITS[cell.author]}*"]), "> ", lambda line: True)

    def _question(self, origin: Origin) -> str:
        _instruction, question = split_prompt(origin.cell.source)
        return self.writer.markdown(_lead(origin.slot, question), origin)

    def code(self, notebook: Notebook, level: int) -> Iterator[str]:
        """For the appendix: each attempted exercise, and all other code that the student wrote."""
        for exercise in notebook.attempted:
            yield from self._exercise(notebook, exercise, level)
        others = other_code(notebook, self.parts)
        if others:
            yield "#" * level + " " + _("My other code in {name}", name=plain(notebook.path.stem))
        for cell in others:
            yield from self._source(cell)

    def module(self, cell: Cell, level: int) -> str:
        return join(["#" * level + " " + plain(cell.path.name), *self._source(cell)])

    def _source(self, cell: Cell) -> Iterator[str]:
        if cell.author == Author.BOTH:
            yield _("**Adapted from labkit**")
        yield self.writer.record(code_block(cell.code, "python"), cell)

    def _exercise(self, notebook: Notebook, exercise: Exercise, level: int) -> Iterator[str]:
        cells = notebook.cells_of(exercise)
        task = exercise.task.partition("\n")[0] if self.hand_in else exercise.task
        yield self.writer.markdown(task, Origin(cells[0], "exercises", level))
        if not any(cell.code and cell.is_work for cell in cells):
            yield _("*The starter code is unchanged.*")
        for cell in cells:
            origin = Origin(cell, "exercises", level + 1)
            if cell.is_question and notebook.is_answered(cell):
                yield self._question(origin)
            elif cell.is_work and not cell.code:
                yield self._content(origin)
            elif cell.is_work:
                yield from self._source(cell)
                outputs = (output for output in cell.outputs if not verdict(output))
                if printed := self.writer.outputs(outputs, origin):
                    yield from [_("**Output**"), printed]
                for outcome in outcomes(cell, exercise.checked[0]):
                    yield _("**The checker's verdict:** {outcome}", outcome=outcome)
