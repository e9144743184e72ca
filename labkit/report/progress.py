"""How much of the assignment the student has done."""

from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from ..folder.cell import Cell
from ..folder.lessons import Exercise
from ..folder.notebook import Notebook
from ..folder.reading import order
from ..language import _
from ..text import markdown_table, plain
from .placing import DESIGN, Part, Role
from .required import is_required, title_of, wording


def verdict(output: NotebookNode) -> dict[str, str]:
    """The checker's marks on an output: the `exercise` and the `outcome`. No other has any."""
    return output.get("metadata", {}).get("labkit-verdict", {})


def outcomes(cell: Cell, name: str) -> list[str]:
    """What the checker said in a cell, of the exercise with this name."""
    return [mark["outcome"] for mark in map(verdict, cell.outputs) if mark.get("exercise") == name]


def _state(notebook: Notebook, exercise: Exercise) -> str:
    """What became of an exercise, or nothing if it was not attempted."""
    name = exercise.checked[0]
    theirs = notebook.code_for(exercise)
    # The starter's own check counts too, since they may have mended a function that it calls.
    cells = [cell for cell in notebook.cells if cell in theirs or cell.exercise is exercise]
    said = [outcome for cell in cells for outcome in outcomes(cell, name)]
    if _("Correct") in said:  # the version that passes is the one that counts
        return _("Correct").lower()
    if not any(cell.exercise or outcomes(cell, name) for cell in theirs):
        return ""
    return said[-1].lower() if said else _("not checked")


def _written(prompt: Part) -> str:
    return _("written") if prompt.is_answered else _("not written")


def prompts(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if part.role == Role.PROMPT]


def _asked(parts: Sequence[Part]) -> list[Part]:
    """The questions that a marker hears of. An optional one cannot be missing."""
    return [part for part in prompts(parts) if part.is_required or part.is_answered]


def _line(title: str, state: str, is_missing: bool) -> str:
    """What is missing stands out."""
    shown = f"**{state}**" if is_missing else state
    return _("{title}: {state}", title=title, state=shown)


def _code_lines(notebook: Notebook, parts: Sequence[Part]) -> Iterator[str]:
    """Each required exercise by its title; then the others that were attempted, by state."""
    optional: dict[str, list[str]] = {}
    for exercise in notebook.lesson.exercises:
        state = _state(notebook, exercise)
        if is_required(exercise, notebook.lesson):
            title = f"{exercise.number} {title_of(exercise)}"
            yield _line(title, state or _("not done"), not state)
        elif state:
            optional.setdefault(state, []).append(exercise.number)
    for part in parts:  # a study that the student must fill in, and that is no exercise
        original = part.cell.original
        if part.is_required and part.cell.code and original and original.is_starter:
            is_done = any("caption" in _marks(output) for output in part.cell.outputs)
            state = _("done") if is_done else _("not done")
            yield _line(_study_title(part, parts), state, not is_done)
    for state, numbers in optional.items():
        yield _line(_("Practice {numbers}", numbers=_(", ").join(numbers)), state, False)


def _marks(output: NotebookNode) -> dict[str, str]:
    return output.get("metadata", {}).get("labkit", {})


def _study_title(study: Part, parts: Sequence[Part]) -> str:
    """That of the question which it leads up to, as the lesson's headings speak to the student."""
    below = prompts(parts[parts.index(study) :])
    title = wording(below[0].cell)[0] if below else ""
    return plain(title) or _("Experiment")


def overview(notebooks: Sequence[Notebook], parts: Sequence[Part]) -> str:
    """A table for the marker, with a row for each notebook that has any work, set or done."""
    rows = []
    for notebook in notebooks:
        own = [part for part in parts if part.notebook is notebook]
        code = list(_code_lines(notebook, own))
        writing = [_line(_name(part), _written(part), not part.is_answered) for part in _asked(own)]
        if code or writing:
            title = plain(notebook.lesson.title or order(notebook))
            rows.append([title, "<br>".join(code), "<br>".join(writing)])
    header = [_("Notebook"), _("Code, as checked"), _("Writing")]
    return markdown_table(header, rows, align=":--")


def _name(question: Part) -> str:
    title = wording(question.cell)[0]
    return plain(title) or (_("Derivation") if question.slot == DESIGN else _("Analysis"))


def states(notebooks: Sequence[Notebook], parts: Sequence[Part], names: Sequence[str]) -> str:
    """The state of some exercises, named as for `check`, and of analyses, named `analysis:SLOT`."""
    found: dict[str, list[str]] = {}
    for notebook in notebooks:
        for exercise in notebook.lesson.exercises:
            state = _state(notebook, exercise)
            if state or is_required(exercise, notebook.lesson):
                title = _("Exercise {number}", number=exercise.number)
                found.setdefault(exercise.checked[0], [_line(title, state or _("not done"), False)])
    for prompt in _asked(parts):
        line = _line(_name(prompt), _written(prompt), False)
        found.setdefault(f"analysis:{prompt.slot}", []).append(line)
    return "<br>".join(line for name in names for line in found.get(name, []))


def count(notebooks: Sequence[Notebook], parts: Sequence[Part]) -> str:
    """How much of the required work is in the report."""
    attempted = [
        bool(_state(notebook, exercise))
        for notebook in notebooks
        for exercise in notebook.lesson.exercises
        if is_required(exercise, notebook.lesson)
    ]
    answered = [prompt.is_answered for prompt in prompts(parts) if prompt.is_required]
    return _(
        "Of the required work, it holds {attempted} of {exercises} exercises, "
        "and your answers to {answered} of {questions} questions",
        attempted=sum(attempted),
        exercises=len(attempted),
        answered=sum(answered),
        questions=len(answered),
    )
