"""Write the slots: each part under a lead that says whose it is, and the student's code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..folder.authorship import answer, split_prompt
from ..folder.notebook import Cell, Notebook
from ..language import _
from ..text import plain
from .cells import Origin, Writer, join
from .markdown import code_block
from .placing import DESIGN, Part, Role, is_asked, other_code
from .progress import checked_name, outcomes, verdict

ANSWERS = {
    DESIGN: _("My derivation"),
    "conclusions": _("My conclusions"),
    "exercises": _("My explanation"),
}
CREDITS = {Role.CITED: _("(From labkit.)"), Role.RESULT: _("(Adapted from labkit.)")}


def _lead(slot: str, remark: str) -> str:
    title = ANSWERS.get(slot, _("My analysis"))
    return _("**{title}** *({remark})*", title=title, remark=remark)


@dataclass(frozen=True)
class Sections:
    writer: Writer
    parts: Sequence[Part]
    hand_in: bool

    def slot(self, name: str, level: int) -> str:
        return join(self._part(part, level) for part in self.parts if part.slot == name)

    def _part(self, part: Part, level: int) -> str:
        origin = Origin(part.cell, part.slot, level, CREDITS.get(part.role, ""))
        if part.role == Role.PROMPT:
            if part.is_answered:
                return self._answer(origin)
            return _lead(part.slot, _("not written")) if self.hand_in and is_asked(part) else ""
        text = self._content(origin)
        if not text:
            is_undone = self.hand_in and part.role == Role.EXPERIMENT
            return _("**My experiment** *(not done)*") if is_undone else ""
        if part.role == Role.ADAPTED:
            return join([_("**Adapted from labkit**"), text])
        if part.role == Role.OWN:
            return join([_("**My experiment**") if part.cell.code else _("**My note**"), text])
        return text

    def _content(self, origin: Origin) -> str:
        """A code cell's outputs, or another cell's source."""
        cell = origin.cell
        if cell.code:
            return self.writer.outputs(cell.outputs, origin)
        is_raw = cell.node.cell_type == "raw"
        return self.writer.markdown(code_block(cell.source) if is_raw else cell.source, origin)

    def _answer(self, origin: Origin) -> str:
        cell = origin.cell
        _instruction, question = split_prompt(cell.starter)
        lead = _lead(origin.slot, question)
        return self.writer.markdown(join([lead, answer(cell.source, cell.starter)]), origin)

    def code(self, notebook: Notebook, level: int) -> Iterator[str]:
        """For the appendix: each attempted exercise, and all other code that the student wrote."""
        for exercise in notebook.attempted:
            for cell in exercise:
                yield from self._in_exercise(cell, checked_name(exercise), level)
        others = other_code(notebook, self.parts)
        if others:
            yield "#" * level + " " + _("My other code in {name}", name=plain(notebook.path.stem))
        for cell in others:
            if not cell.is_added:
                yield _("**Adapted from labkit**")
            yield self.writer.record(code_block(cell.code, "python"), cell)

    def _in_exercise(self, cell: Cell, name: str, level: int) -> Iterator[str]:
        origin = Origin(cell, "exercises", level + 1)
        if "exercise-task" in cell.tags:
            is_short = self.hand_in and not cell.is_work
            task = cell.source.partition("\n")[0] if is_short else cell.source
            yield self.writer.markdown(task, Origin(cell, "exercises", level))
        elif cell.code and not cell.is_work:
            yield _("*The starter code is unchanged.*")
        elif cell.code:
            yield self.writer.record(code_block(cell.code, "python"), cell)
            if printed := self.writer.outputs((o for o in cell.outputs if not verdict(o)), origin):
                yield from [_("**Output**"), printed]
            for outcome in outcomes(cell, name):
                yield _("**The checker's verdict:** {outcome}", outcome=outcome)
        elif not cell.starter:
            yield self._content(origin)
        elif answer(cell.source, cell.starter):
            yield self._answer(origin)
