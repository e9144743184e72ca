"""Write a slot: the student's answers under their headings, and the lab's words with a credit."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..folder.cell import Author
from ..language import _
from .cells import Origin, Writer, join
from .markdown import code_block
from .placing import Part, Role
from .required import is_teachers, wording

CREDITS = {Author.QUOTED: _("(From labkit.)"), Author.BOTH: _("(Adapted from labkit.)")}
FIGURE_CREDITS = {Role.CITED: CREDITS[Author.QUOTED], Role.RESULT: CREDITS[Author.BOTH]}
LABS = (Role.EXPLANATION, Role.CITED)
NOT_DONE = _("*The experiment here is not done.*")


def quoted(text: str) -> str:
    return textwrap.indent(text, "> ", lambda line: True)


@dataclass(frozen=True)
class Sections:
    writer: Writer
    parts: Sequence[Part]
    hand_in: bool

    def write(self, parts: Sequence[Part], level: int) -> str:
        blocks = self._hand_in(parts, level) if self.hand_in else self._worked(parts, level)
        texts: list[str] = []
        for text, same in groupby(filter(None, blocks)):
            texts += [text] if text == NOT_DONE else same
        return join(texts)

    def _hand_in(self, parts: Sequence[Part], level: int) -> Iterator[str]:
        """An answer's heading goes above the experiments that lead up to it.

        A section with only one question has its heading already, unless a teacher gave it another.
        """
        asked = [part.cell for part in parts if part.role == Role.PROMPT and part.is_shown]
        is_retitled = any(is_teachers(cell) and wording(cell)[0] for cell in asked)
        has_headings = len(asked) > 1 or is_retitled
        waiting: list[Part] = []
        is_under_answer = False
        for part in parts:
            is_attached = is_under_answer and not waiting and part.cell.is_added
            if part.role not in (Role.PROMPT, Role.ANSWER) and not is_attached:
                waiting.append(part)
                continue
            if part.role == Role.PROMPT and not part.is_shown:
                continue
            if part.role == Role.PROMPT and has_headings:
                origin = Origin(part.cell, part.slot, level)
                yield self.writer.markdown(f"# {part.title}", origin)
            yield from (self._part(each, level + has_headings) for each in [*waiting, part])
            waiting = []
            is_under_answer = True
        yield from (self._part(each, level + has_headings) for each in waiting)

    def _worked(self, parts: Sequence[Part], level: int) -> Iterator[str]:
        """The worked report is labkit's, so there it is the student's work that gets a label."""
        for is_theirs, run in groupby(parts, key=lambda part: part.role not in LABS):
            text = join(self._part(part, level) for part in run)
            if text and is_theirs:
                yield _("**The student's own work**")
                yield text
                yield _("*(End of the student's own work.)*")
            else:
                yield text

    def _part(self, part: Part, level: int) -> str:
        origin = Origin(part.cell, part.slot, level, FIGURE_CREDITS.get(part.role, ""))
        if part.role == Role.PROMPT:
            return self._question(part, origin)
        text = self.content(origin)
        if not text:
            return NOT_DONE if self.hand_in and part.is_required else ""
        if part.role == Role.ADAPTED and part.cell.code:
            return join([text, f"*{CREDITS[Author.BOTH]}*"])
        return text

    def _question(self, part: Part, origin: Origin) -> str:
        if not (part.is_answered or self.hand_in):
            return ""
        asked = ""
        if is_teachers(part.cell):
            asked = quoted(self.writer.markdown(wording(part.cell)[1], origin))
        if part.is_answered or not part.is_required:
            return asked
        return join([asked, _("*This is not written.*")])

    def content(self, origin: Origin) -> str:
        """A code cell's outputs, or another cell's source."""
        cell = origin.cell
        if cell.code:
            return self.writer.outputs(cell.outputs, origin)
        is_raw = cell.node.cell_type == "raw"
        text = self.writer.markdown(code_block(cell.source) if is_raw else cell.source, origin)
        if cell.author in CREDITS:
            return quoted(join([text, f"*{CREDITS[cell.author]}*"]))
        return text
