"""How much of the assignment the student has done."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from ..folder.notebook import Cell, Notebook
from ..language import _
from ..text import markdown_table, plain
from .placing import DESIGN, Part, Role, is_asked


def checked_name(exercise: Sequence[Cell]) -> str:
    """The name that an exercise was shipped to pass to `check`."""
    found = re.search(r'check\("(\w+)"', "".join(cell.starter for cell in exercise))
    return found[1] if found else ""


def verdict(output: NotebookNode) -> dict[str, str]:
    """The checker's marks on an output: the `exercise` and the `outcome`. No other has any."""
    return output.get("metadata", {}).get("labkit-verdict", {})


def outcomes(cell: Cell, name: str) -> list[str]:
    """What the checker said in a cell, of the exercise with this name."""
    return [mark["outcome"] for mark in map(verdict, cell.outputs) if mark.get("exercise") == name]


def _exercises(notebook: Notebook) -> Iterator[tuple[str, str, str]]:
    """Each exercise's name for `check`, its number, and its state."""
    for exercise in notebook.exercises:
        number = re.search(r"\d+\.\d+", exercise[0].source)
        name = checked_name(exercise)
        said = [outcome for cell in exercise for outcome in outcomes(cell, name)]
        state = said[-1].lower() if said else _("not checked")
        if not any(cell.is_work and cell.code for cell in exercise):
            state = _("not done")
        yield name, number[0] if number else name, state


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
        asked = [p for p in prompts(parts) if p.cell.notebook is notebook and is_asked(p)]
        derivations = [_written(prompt) for prompt in asked if prompt.slot == DESIGN]
        analyses = [_written(prompt) for prompt in asked if prompt.slot != DESIGN]
        if exercises or asked:
            title = plain(notebook.path.stem)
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
        exercises=sum(len(notebook.exercises) for notebook in notebooks),
        answered=sum(answered),
        questions=len(answered),
    )
