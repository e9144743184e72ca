"""The student's code: the generator and the solvers first, and the drills last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..folder.cell import Cell
from ..folder.lessons import Exercise
from ..folder.notebook import Notebook
from ..language import _
from ..text import plain
from .cells import Origin, join
from .markdown import code_block
from .placing import is_experiment, other_code
from .progress import outcomes, verdict
from .required import is_leading, is_required, title_of, wording
from .sections import CREDITS, Sections, quoted

SLOT = "exercises"


@dataclass(frozen=True)
class Appendix:
    sections: Sections
    level: int

    def write(self, notebooks: Sequence[Notebook], modules: Sequence[Cell]) -> str:
        attempts = [(each, exercise) for each in notebooks for exercise in each.attempted]
        leading: list[str] = []
        required: list[str] = []
        drills: list[str] = []
        for notebook, exercise in attempts:
            if is_leading(exercise):
                leading += self._exercise(notebook, exercise)
            elif is_required(exercise, notebook.lesson):
                required += self._exercise(notebook, exercise)
            else:
                drills += self._exercise(notebook, exercise)
        for module in modules:
            leading += [self._heading(plain(module.path.name)), *self._source(module)]
        others = [text for notebook in notebooks for text in self._other_code(notebook)]
        return join([*leading, *required, *others, *drills])

    def _heading(self, title: str) -> str:
        return "#" * self.level + " " + title

    def _source(self, cell: Cell) -> Iterator[str]:
        yield self.sections.writer.record(code_block(cell.code, "python"), cell)
        if cell.author in CREDITS and not is_experiment(cell):
            yield f"*{CREDITS[cell.author]}*"

    def _other_code(self, notebook: Notebook) -> Iterator[str]:
        cells = other_code(notebook, self.sections.parts)
        if cells:
            title = notebook.lesson.title or notebook.path.stem
            yield self._heading(_("Other code: {title}", title=plain(title)))
        for cell in cells:
            yield from self._source(cell)

    def _exercise(self, notebook: Notebook, exercise: Exercise) -> Iterator[str]:
        """A solver speaks for itself. Any other exercise comes with what it asked."""
        writer = self.sections.writer
        cells = notebook.cells_of(exercise)
        title, _break, task = exercise.task.partition("\n")
        origin = Origin(cells[0], SLOT, self.level)
        if is_leading(exercise):
            name = title_of(exercise)
            yield self._heading(_("{name} (exercise {number})", name=name, number=exercise.number))
        else:
            yield writer.markdown(title, origin)
            if task.strip():
                yield quoted(writer.markdown(task, origin))
        if not any(cell.code and cell.is_work for cell in cells):
            yield _("*The starter code is unchanged.*")
        for cell in cells:
            origin = Origin(cell, SLOT, self.level + 1)
            if cell.is_question and notebook.is_answered(cell):
                yield quoted(writer.markdown(wording(cell)[1], origin))
            elif cell.is_work and not cell.code:
                yield self.sections.content(origin)
            elif cell.is_work:
                yield from self._source(cell)
                outputs = (output for output in cell.outputs if not verdict(output))
                if printed := writer.outputs(outputs, origin):
                    yield from [_("**Output**"), printed]
                for outcome in outcomes(cell, exercise.checked[0]):
                    yield _("**The checker's verdict:** {outcome}", outcome=outcome)
