"""How much of the assignment the student has done."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from ..language import _
from ..text import markdown_table, plain
from .authorship import starter
from .notebook import Notebook
from .placing import DESIGN, Part, Role, is_answered, is_asked, other_code


def checked_name(notebook: Notebook, span: range) -> str:
    """The name that an exercise was shipped to pass to `check`."""
    shipped = "\n".join(starter(notebook.cells[index]) for index in span)
    return next(iter(re.findall(r'check\("(\w+)"', shipped)), "")


def verdict(output: NotebookNode) -> dict[str, str]:
    """The checker's marks on an output: the `exercise` and the `outcome`. No other has any."""
    return output.get("metadata", {}).get("labkit-verdict", {})


def outcomes(cell: NotebookNode, name: str) -> list[str]:
    """What the checker said in a cell, of the exercise with this name."""
    marks = map(verdict, cell.get("outputs", []))
    return [mark["outcome"] for mark in marks if mark.get("exercise") == name]


def _exercises(notebook: Notebook) -> Iterator[tuple[str, str, str]]:
    """Each exercise's name for `check`, its number, and its state."""
    own_code = {index for index in notebook.work() if notebook.cells[index].cell_type == "code"}
    for span in notebook.exercises():
        number = re.search(r"\d+\.\d+", notebook.cells[span.start].source)
        name = checked_name(notebook, span)
        state = _("not checked")
        for index in span:
            for outcome in outcomes(notebook.cells[index], name):
                state = outcome.lower()
        if own_code.isdisjoint(span):
            state = _("not done")
        yield name, number[0] if number else name, state


def _written(prompt: Part, parts: Sequence[Part]) -> str:
    return _("written") if is_answered(prompt, parts) else _("not written")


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
        asked = [p for p in prompts(parts) if p.notebook is notebook and is_asked(p)]
        derivations = [_written(prompt, parts) for prompt in asked if prompt.slot == DESIGN]
        analyses = [_written(prompt, parts) for prompt in asked if prompt.slot != DESIGN]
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
            "My analysis ({slot}): {state}", slot=prompt.slot, state=_written(prompt, parts)
        )
    return "<br>".join(found[name] for name in names if name in found)


def oversights(notebooks: Sequence[Notebook], parts: Sequence[Part]) -> Iterator[str]:
    """What a student should hear of: a cell that failed, or one of theirs that is left out."""
    for notebook in notebooks:
        for index, cell in enumerate(notebook.cells):
            for output in cell.get("outputs", []):
                if output.output_type == "error":
                    place = notebook.where(index)
                    yield _("{place} raised {ename}: {evalue}", place=place, **output)
        for index in other_code(notebook, parts)[1]:
            yield _(
                "{place} is left out; to include it, start it with `#| label: fig-NAME`",
                place=notebook.where(index),
            )


def count(notebooks: Sequence[Notebook], parts: Sequence[Part]) -> str:
    """How much of the report is the student's own."""
    answered = [is_answered(prompt, parts) for prompt in prompts(parts)]
    return _(
        "It holds your work on {attempted} of {exercises} exercises, "
        "and your answers to {answered} of {questions} questions",
        attempted=sum(len(notebook.attempted()) for notebook in notebooks),
        exercises=sum(len(notebook.exercises()) for notebook in notebooks),
        answered=sum(answered),
        questions=len(answered),
    )
