"""Whose words a notebook holds, and which question or exercise each of the student's is for.

Words have an author, and cells do not. An answer is whatever the student writes in the cell for it,
or between its question and the lesson's next words or code.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode

from . import python
from .aligning import Line, align
from .cell import Author, Cell
from .lessons import Exercise, Lesson, Original, starter, tags
from .likeness import (
    PROSE,
    letters,
    lines,
    overlap,
    phrases,
    question_lines,
    squeezed,
    without_formulas,
)

LONG_PROSE = 60  # letters; a shorter sentence may resemble one of ours by chance
ADAPTED = 0.7  # the share of phrases in common, above which a paragraph or a cell is not original
REFERENCES = "report:references"  # the tag of our list, and of the question that asks for theirs
FENCE = re.compile(r"\s*(```|~~~)")


def split_prompt(prompt: str) -> tuple[str, str]:
    """A question's instruction, if it is in italics and opens with one, and the question itself.

    Examples
    --------
    >>> split_prompt("*Your analysis (write here): why?*"), split_prompt("**Hard**: why f(x): x?")
    (('Your analysis (write here): ', 'why?'), ('', '**Hard**: why f(x): x?'))
    """
    italic = re.fullmatch(r"\*([^*]+)\*|_([^_]+)_", prompt.strip())
    if not italic:
        return "", prompt.strip()
    text = italic[1] or italic[2]
    instruction = re.match(r".*?[)）]\s*[:：]\s*", text)
    end = instruction.end() if instruction else 0
    return text[:end], text[end:]


def _without_question(source: str, prompt: str) -> str:
    """What was typed in and around a question. A full stop is nothing, nor is the question."""
    instruction, question = split_prompt(prompt)
    written = source
    for ours in [prompt.strip(), *question_lines(prompt), instruction]:
        written = written.replace(ours, "")
    return written if any(map(str.isalnum, written.replace(question, ""))) else ""


def attribute(path: Path, nodes: Sequence[NotebookNode], lesson: Lesson) -> list[Cell]:
    """A notebook's passages, in order. Each of the lesson's questions is there, once."""
    aligned = align(nodes, lesson)
    reader = _Reader(path, nodes, lesson, _answer_cells(nodes, aligned, lesson))
    for index, group in groupby(aligned, key=lambda line: line.index):
        reader.read_cell(index, list(group))
    for question in lesson.cells:
        if question.is_question and question not in reader.asked:
            reader.restore(question)
    return reader.cells


def _answer_cells(
    nodes: Sequence[NotebookNode], aligned: Sequence[Line], lesson: Lesson
) -> dict[int, Original]:
    """The question that each cell's metadata names, by the cell's index.

    Merging and splitting leave neighbours with the same metadata. If those hold a question's own
    words, then position says more, unless the question that they name was typed over.
    """
    asked = [line for line in aligned if line.original and line.original.is_question]
    named: dict[int, Original] = {}
    for (prompt, _tags), group in groupby(
        range(len(nodes)), lambda index: (starter(nodes[index]), tags(nodes[index]))
    ):
        run = list(group)
        above = [line.original for line in aligned if line.original and line.index <= run[0]]
        if question := _question_named(prompt, lesson, above[-1] if above else None):
            is_gone = all(line.original is not question for line in asked)
            if is_gone or all(line.index not in run for line in asked):
                named |= dict.fromkeys(run, question)
    return named


def _question_named(prompt: str, lesson: Lesson, above: Original | None) -> Original | None:
    """The question with these words. Of several, the first from the cell `above` onwards."""
    start = lesson.cells.index(above) if above else 0
    onwards = [*lesson.cells[start:], *reversed(lesson.cells[:start])]
    return next((it for it in onwards if it.is_question and it.source.strip() == prompt), None)


class _Reader:
    """Goes down a notebook, keeping track of the question and the exercise that it is under."""

    def __init__(
        self, path: Path, nodes: Sequence[NotebookNode], lesson: Lesson, named: dict[int, Original]
    ) -> None:
        self.path = path
        self.nodes = nodes
        self.lesson = lesson
        self.named = named
        self.cells: list[Cell] = []
        self.asked: dict[Original, Cell] = {}
        self.question: Original | None = None
        self.exercise: Exercise | None = None

    def read_cell(self, index: int, group: list[Line]) -> None:
        node = self.nodes[index]
        if node.cell_type == "code":
            return self._read_code(index, group[0])
        named = self.named.get(index)
        for (original, is_edited), run in groupby(group, lambda it: (it.original, it.is_edited)):
            text = "".join(line.text for line in run)
            if original and original.is_question:
                self._ask(index, original)
                named = None
                if is_edited:
                    self._read_added(index, text)
            elif original is None or "answer" in original.tags:  # which is a teacher's hint
                if named:
                    self._ask(index, named)
                if original is None or is_edited:
                    self._read_added(index, text)
            else:
                is_chosen = "report" in tags(node) and "report" not in original.tags
                author = Author.BOTH if is_edited or is_chosen else Author.LAB
                self._reach(original)
                self._add(index, text, author, original)

    def _add(self, index: int, text: str, author: Author, original: Original | None) -> None:
        node = self.nodes[index]
        is_answer = original is None and author != Author.LAB and node.cell_type != "code"
        question = self.question if is_answer else None
        cell = Cell(self.path, index, node, text, author, original, question, self.exercise)
        self.cells.append(cell)

    def _reach(self, original: Original) -> None:
        """The lesson goes on, which ends an answer. A solution ends its exercise too."""
        self.question = None
        is_solution = "exercise-solution" in original.tags
        self.exercise = None if is_solution else self.lesson.exercise_of(original)

    def _ask(self, index: int, question: Original) -> None:
        self.question = question
        self.exercise = self.lesson.exercise_of(question)
        if question not in self.asked:
            self._add(index, question.source, Author.LAB, question)
            self.asked[question] = self.cells[-1]
            return
        # Another question has come between this one and its answer, so ask this one again here.
        at = self.cells.index(self.asked[question])
        is_parted = any(cell.is_question for cell in self.cells[at + 1 :])
        if is_parted and all(cell.question is not question for cell in self.cells):
            self.cells.append(self.cells.pop(at))

    def _read_code(self, index: int, line: Line) -> None:
        node = self.nodes[index]
        original = line.original
        if original is None:  # half of a split exercise, or a pasted one, is still that exercise
            ours = (cell for cell in self.lesson.cells if cell.is_code)
            original = next((cell for cell in ours if cell.source.strip() == starter(node)), None)
        if original is None:
            author = _code_author(line.text, self.lesson)
            is_chosen = author == Author.LAB and "report" in tags(node)
            self._add(index, line.text, Author.BOTH if is_chosen else author, None)
            if self.cells[-1].labels:  # a figure or a table is a result, even under an exercise
                self.cells[-1].exercise = None
            return
        is_unchanged = python.normal_form(line.text) == python.normal_form(original.source)
        is_chosen = "report" in tags(node) and "report" not in original.tags
        if is_unchanged and not is_chosen:
            author = Author.LAB
        else:
            author = Author.STUDENT if original.is_starter and not is_unchanged else Author.BOTH
        self._reach(original)
        self._add(index, line.text, author, original)

    def _read_added(self, index: int, text: str) -> None:
        if self.question:
            text = _without_question(text, self.question.source)
        ours = _paragraphs(self.lesson)
        if self.question and REFERENCES in self.question.tags and starter(self.nodes[index]):
            # Everyone cites a source in the same words.
            listed = (cell for cell in self.lesson.cells if REFERENCES in cell.tags)
            entries = {squeezed(line) for cell in listed for line in lines(cell.source)}
            entries -= set(map(squeezed, lines(self.question.source)))
            ours = {line: found for line, found in ours.items() if line not in entries}
        added = lines(text)
        if added and all(_is_ours(line, ours) for line in added):
            has_words = any(letters(line) >= PROSE or "# " in line for line in added)
            is_formula = "$" in text and not has_words
            is_offered = self.question and (is_formula or starter(self.nodes[index]))
            if not is_offered:  # a spare copy of the lab's cell
                return self._add(index, text, Author.LAB, None)
        authors = _authors(added, ours)
        for author, run in groupby(zip(authors, added), key=lambda pair: pair[0]):
            self._add(index, "".join(line for _, line in run), author, None)

    def restore(self, question: Original) -> None:
        """Put back a question that was deleted. A cell added in its place is its answer."""
        order = self.lesson.cells.index
        above = [
            at
            for at, cell in enumerate(self.cells)
            if cell.original and order(cell.original) < order(question)
        ]
        start = end = above[-1] + 1 if above else 0
        while end < len(self.cells) and not self.cells[end].original:
            end += 1
        added = [cell for cell in self.cells[start:end] if cell.is_work and not cell.code]
        answer = [cell for cell in added if not (cell.question and starter(cell.node))]
        if answer and answer[0].question:  # two answers have run together; the last cell is its own
            answer = [cell for cell in answer if cell.node is answer[-1].node]
        exercise = self.lesson.exercise_of(question)
        for cell in answer:
            cell.question = question
            cell.exercise = exercise
        at = self.cells.index(answer[0]) if answer else end
        index = self.cells[min(at, len(self.cells) - 1)].index
        node = NotebookNode(cell_type="markdown", source=question.source, metadata={})
        asked = Cell(self.path, index, node, question.source, Author.LAB, question, None, exercise)
        self.cells.insert(at, asked)


@cache
def _paragraphs(lesson: Lesson) -> dict[str, set]:
    """Each line of Markdown in the whole lab, with its phrases if it is long prose."""
    cells = [cell for each in (lesson, *lesson.edition) for cell in each.cells if not cell.is_code]
    return {squeezed(line): _long_phrases(line) for cell in cells for line in lines(cell.source)}


def _is_ours(line: str, ours: dict[str, set]) -> bool:
    """Whether it is one of the lab's lines, or a long stretch of one."""
    key = squeezed(line)
    return key in ours or (letters(line) >= LONG_PROSE and any(key in our for our in ours))


@cache  # every lesson of a folder asks about the same lines
def _long_phrases(line: str) -> set:
    return phrases(without_formulas(line)) if letters(line) >= LONG_PROSE else set()


def _authors(added: list[str], ours: dict[str, set]) -> Iterator[Author]:
    """Each line's author. One of ours that is not prose goes with the prose above it, or below."""
    judged: list[Author | None] = []
    fences = [bool(FENCE.match(line)) for line in added]
    are_paired = sum(fences) % 2 == 0  # a split may leave one, which must not hide the prose below
    in_code = False
    for line, is_fence in zip(added, fences):
        in_code ^= is_fence and are_paired
        is_ours = _is_ours(line, ours)
        if in_code or is_fence or letters(line) < PROSE:
            judged.append(None if is_ours or in_code or is_fence else Author.STUDENT)
        elif is_ours:
            judged.append(Author.QUOTED)
        else:
            mine = _long_phrases(line)
            is_adapted = any(overlap(mine, our) >= ADAPTED for our in ours.values())
            judged.append(Author.BOTH if is_adapted else Author.STUDENT)
    author = next(filter(None, judged), Author.STUDENT)
    for verdict in judged:
        author = verdict or author
        yield author


def _code_author(source: str, lesson: Lesson) -> Author:
    """Whose an added code cell is. It may be a copy of one of ours, perhaps with changes."""
    mine = phrases(source)
    cells = [cell for each in (lesson, *lesson.edition) for cell in each.cells if cell.is_code]
    if any(python.normal_form(source) == python.normal_form(cell.source) for cell in cells):
        return Author.LAB
    for our in (phrases(cell.source) for cell in cells if not cell.is_starter):
        if len(mine & our) >= ADAPTED * max(len(mine), len(our), 1):
            return Author.BOTH
    return Author.STUDENT
