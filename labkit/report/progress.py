"""How much of the assignment the student has done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from ..folder.cell import Cell
from ..folder.notebook import Notebook
from ..folder.reading import order
from ..language import _
from ..text import markdown_table, plain
from .placing import DESIGN, Part, Role, is_asked


def verdict(output: NotebookNode) -> dict[str, str]:
    """The checker's marks on an output: the `exercise` and the `outcome`. No other has any."""
    return output.get("metadata", {}).get("labkit-verdict", {})


def outcomes(cell: Cell, name: str) -> list[str]:
    """What the checker said in a cell, of the exercise with this name."""
    return [mark["outcome"] for mark in map(verdict, cell.outputs) if mark.get("exercise") == name]


def _exercises(notebook: Notebook) -> Iterator[tuple[str, str, str]]:
    """Each exercise's name for `check`, its number, and its state."""
    for exercise in notebook.lesson.exercises:
        name = exercise.checked[0]
        theirs = notebook.code_for(exercise)
        # The starter's own check counts too, since they may have mended a function that it calls.
        cells = [cell for cell in notebook.cells if cell in theirs or cell.exercise is exercise]
        said = [outcome for cell in cells for outcome in outcomes(cell, name)]
        state = said[-1].lower() if said else _("not checked")
        if _("Correct") in said:  # the version that passes is the one that counts
            state = _("Correct").lower()
        elif not any(cell.exercise or outcomes(cell, name) for cell in theirs):
            state = _("not done")
        yield name, exercise.number, state


def _written(prompt: Part) -> str:
    return _("written") if prompt.is_answered else _("not written")


def prompts(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if part.role == Role.PROMPT]


def overview(notebooks: Sequence[Notebook], parts: Sequence[Part]) -> str:
    """A table for the marker, with a row for each notebook that sets any work."""
    rows = []
    for notebook in notebooks:
        by_state = defaultdict(list)
        for _name, number, state in _exercises(notebook):
            by_state[state].append(number)
        exercises = [
            _("{numbers}: {state}", numbers=_(", ").join(numbers), state=state)
            for state, numbers in by_state.items()
        ]
        asked = [p for p in prompts(parts) if p.cell.path == notebook.path and is_asked(p)]
        derivations = [_written(prompt) for prompt in asked if prompt.slot == DESIGN]
        analyses = [_written(prompt) for prompt in asked if prompt.slot != DESIGN]
        if exercises or asked:
            title = plain(order(notebook))
            rows.append([title, *map(_("; ").join, (derivations, exercises, analyses))])
    header = [_("Notebook"), _("Derivation"), _("Exercises, as checked"), _("Analysis")]
    return markdown_table(header, rows, align=":--")


def states(notebooks: Sequence[Notebook], parts: Sequence[Part], names: Sequence[str]) -> str:
    """The state of some exercises, named as for `check`, and of analyses, named `analysis:SLOT`."""
    found: dict[str, str] = {}
    for notebook in notebooks:
        for name, number, state in _exercises(notebook):
            found.setdefault(name, _("My exercise {number}: {state}", number=number, state=state))
    for prompt in prompts(parts):
        found[f"analysis:{prompt.slot}"] = _(
            "My analysis ({slot}): {state}", slot=prompt.slot, state=_written(prompt)
        )
    return "<br>".join(found[name] for name in names if name in found)


def count(notebooks: Sequence[Notebook], parts: Sequence[Part]) -> str:
    """How much of the report is the student's own."""
    answered = [prompt.is_answered for prompt in prompts(parts)]
    return _(
        "It holds your work on {attempted} of {exercises} exercises, "
        "and your answers to {answered} of {questions} questions",
        attempted=sum(len(notebook.attempted) for notebook in notebooks),
        exercises=sum(len(notebook.lesson.exercises) for notebook in notebooks),
        answered=sum(answered),
        questions=len(answered),
    )
