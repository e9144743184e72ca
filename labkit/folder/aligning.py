"""Line a notebook up with the lesson that it began as, as `diff` would.

Jupyter copies a cell's metadata to both halves of a split, keeps one cell's in a merge, and gives
new ids. The text survives all that, so the unit here is a line of Markdown, or a code cell.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby

from nbformat import NotebookNode

from . import python
from .lessons import Lesson, Original, starter
from .likeness import letters, lines, overlap, phrases, question_lines, squeezed

MOST_PIECES = 12  # into which splitting or rewrapping may have broken a paragraph
DISTINCTIVE = 8  # letters; a line with fewer, such as $$ or ```python, could be anyone's
EDITED = 0.5  # the share of its phrases that an edited line keeps


@dataclass(eq=False)
class Line:
    index: int  # of its cell
    text: str
    is_code: bool
    original: Original | None = None  # the lab's cell, if this line has that one's place
    is_edited: bool = False

    @cached_property
    def key(self) -> str:
        return "code:" + python.normal_form(self.text) if self.is_code else squeezed(self.text)


def _split(index: int, source: str, is_code: bool) -> list[Line]:
    texts = [source] if is_code and source.strip() else lines(source)
    return [Line(index, text, is_code) for text in texts]


def align(cells: Sequence[NotebookNode], lesson: Lesson) -> list[Line]:
    """A notebook's lines, each with the cell of the lesson that it stands for, if any."""
    ours = [
        line
        for index, cell in enumerate(lesson.cells)
        for line in _split(index, cell.source, cell.is_code)
    ]
    pieces = [
        line
        for index, cell in enumerate(cells)
        for line in _split(index, cell.source, cell.cell_type == "code")
    ]
    theirs = list(_mended(pieces, {line.key: line.text for line in ours}))
    missing = dict.fromkeys(ours)  # a set, in order

    def pair(line: Line, our: Line) -> None:
        line.original = lesson.cells[our.index]
        line.is_edited = line.key != our.key
        missing.pop(our, None)

    # First what is unchanged and in its place.
    keys = [line.key for line in ours], [line.key for line in theirs]
    gaps = []
    for kind, start, end, first, last in SequenceMatcher(None, *keys, False).get_opcodes():
        block = ours[start:end]
        is_whole_cell = any(our.text == lesson.cells[our.index].source for our in block)
        if kind == "equal" and (is_whole_cell or _is_distinctive(block)):
            for line, our in zip(theirs[first:last], block):
                pair(line, our)
        else:
            gaps.append((theirs[first:last], block))

    # Then what was moved.
    for _index, group in groupby(theirs, key=lambda line: line.index):
        unpaired = [line for line in group if not line.original]
        gone = {our.key: our for our in missing}
        if all(line.key in gone for line in unpaired) and _is_distinctive(unpaired):
            for line in unpaired:
                pair(line, gone[line.key])

    # A question is the same question wherever it is pasted.
    questions = {our.key: our for our in ours if _is_a_question(our, lesson)}
    for line in theirs:
        if not line.original and line.key in questions:
            pair(line, questions[line.key])

    # Last, what was edited.
    left = {our.index for our in ours if our not in missing}
    gone_cells = [our for our in missing if our.index not in left]
    for new, old in gaps:
        replaced = [our for our in old if our in missing]
        for line in (line for line in new if not line.original):
            cell = cells[line.index]
            if starter(cell) and not line.is_code:
                continue  # whatever is typed in a question's cell, or in its answer's, is an answer
            marked = (our for our in gone_cells if _is_marked(cell, lesson.cells[our.index]))
            if source := next(marked, None) or _most_like(line, replaced):
                pair(line, source)
    return theirs


def _mended(pieces: list[Line], paragraphs: dict[str, str]) -> Iterator[Line]:
    """Join again any of the lab's `paragraphs` that was broken in mid-line."""
    start = 0
    while start < len(pieces):
        line = pieces[start]
        end = start + 1
        key = ""
        for count, piece in enumerate(pieces[start : start + MOST_PIECES], 1):
            key += piece.key
            if key in paragraphs:
                if count > 1:
                    line = Line(line.index, paragraphs[key], is_code=False)
                    end = start + count
                break
        yield line
        start = end


def _is_distinctive(block: Sequence[Line]) -> bool:
    is_landmark = any(line.is_code or line.key.startswith("#") for line in block)
    return is_landmark or sum(letters(line.text) for line in block) >= DISTINCTIVE


def _is_a_question(our: Line, lesson: Lesson) -> bool:
    original = lesson.cells[our.index]
    return original.is_question and our.text.strip() in question_lines(original.source)


def _is_marked(cell: NotebookNode, original: Original) -> bool:
    """Whether a cell's id or metadata say that it began as this one, whatever it holds now."""
    if original.is_code != (cell.cell_type == "code"):
        return False
    has_its_starter = original.is_starter and starter(cell) == original.source.strip()
    return has_its_starter or cell.get("id") == original.id


def _most_like(line: Line, candidates: Sequence[Line]) -> Line | None:
    mine = phrases(line.text)
    shares = {
        our: overlap(mine, phrases(our.text)) for our in candidates if our.is_code == line.is_code
    }
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] >= EDITED else None
