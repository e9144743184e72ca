"""Write the slots: each part under a lead that says whose it is, and the student's code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from ..language import _
from ..text import plain
from .authorship import Author, answer, split_prompt, starter, tags
from .cells import Origin, Writer, join
from .markdown import code_block
from .notebook import Notebook
from .placing import DESIGN, Part, Role, is_answered, is_asked, other_code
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
        origin = Origin.of(part.notebook, part.index, part.slot, level, CREDITS.get(part.role, ""))
        if part.role == Role.PROMPT:
            if is_answered(part, self.parts):
                return self._answer(part.cell, origin)
            return _lead(part.slot, _("not written")) if self.hand_in and is_asked(part) else ""
        text = self._content(part.cell, origin)
        if not text:
            is_undone = self.hand_in and part.role == Role.EXPERIMENT
            return _("**My experiment** *(not done)*") if is_undone else ""
        if part.role == Role.ADAPTED:
            return join([_("**Adapted from labkit**"), text])
        if part.role == Role.OWN:
            return join([_("**My experiment**") if origin.code else _("**My note**"), text])
        return text

    def _content(self, cell: NotebookNode, origin: Origin) -> str:
        """A code cell's outputs, or another cell's source."""
        if cell.cell_type == "code":
            return self.writer.outputs(cell.outputs, origin)
        if cell.cell_type == "markdown":
            return self.writer.markdown(cell.source, origin)
        return self.writer.record(code_block(cell.source), origin)

    def _answer(self, cell: NotebookNode, origin: Origin) -> str:
        _instruction, question = split_prompt(starter(cell))
        lead = _lead(origin.slot, question)
        return self.writer.markdown(join([lead, answer(cell)]), origin)

    def code(self, notebook: Notebook, level: int) -> Iterator[str]:
        """For the appendix: each attempted exercise, and all other code that the student wrote."""
        work = notebook.work()
        for span in notebook.attempted():
            name = checked_name(notebook, span)
            for index in span:
                yield from self._in_exercise(notebook, index, level)
                for outcome in outcomes(notebook.cells[index], name) if index in work else []:
                    yield _("**The checker's verdict:** {outcome}", outcome=outcome)
        others, _left_out = other_code(notebook, self.parts)
        if others:
            yield "#" * level + " " + _("My other code in {name}", name=plain(notebook.path.stem))
        for index in others:
            if notebook.author(index) == Author.BOTH:
                yield _("**Adapted from labkit**")
            origin = Origin.of(notebook, index, "exercises", level)
            yield self.writer.record(code_block(origin.code, "python"), origin)

    def _in_exercise(self, notebook: Notebook, index: int, level: int) -> Iterator[str]:
        cell = notebook.cells[index]
        is_ours = notebook.author(index) == Author.LAB
        origin = Origin.of(notebook, index, "exercises", level + 1)
        if "exercise-task" in tags(cell):
            task = cell.source.partition("\n")[0] if self.hand_in and is_ours else cell.source
            yield self.writer.markdown(task, Origin.of(notebook, index, "exercises", level))
        elif origin.code and is_ours:
            yield _("*The starter code is unchanged.*")
        elif origin.code:
            yield self.writer.record(code_block(origin.code, "python"), origin)
            if printed := self.writer.outputs((o for o in cell.outputs if not verdict(o)), origin):
                yield from [_("**Output**"), printed]
        elif starter(cell):
            yield self._answer(cell, origin) if answer(cell) else ""
        else:
            yield self._content(cell, origin)
