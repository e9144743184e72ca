"""Read the chosen columns from the first row of the table to its last."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, compress
from typing import Any

import numpy as np

from ..language import _
from .dates import is_time
from .layout import (
    Layout,
    filled,
    split_rows,
    two_tables,
    value_places,
)
from .numbers import COLOUR, PLAIN, Cells, is_word, marks, plain
from .screen import SPREAD, SUMMARY
from .source import Notes, limit

MAX_LINES = 5_000_000
BLOCK = 65_536  # characters that are split into lines at a time
LINE_START_HASH = r"#(?<![^\n]#)"  # as ^#, but a search that starts with a # is far quicker
COMMENTED = rf"{LINE_START_HASH}(?!{COLOUR})(.*)"
RANGE_SIGN = r"\s*[-~—]\s*"
TAIL_LINES = 1000  # searched for a trailer; more would slow a long file
TAIL_CHARACTERS = 250_000


def line_numbers(typed: str) -> list[int]:
    """Read a list of lines, in which a range includes both of its ends.

    Examples
    --------
    >>> line_numbers("3, 26-28")
    [3, 26, 27, 28]
    """
    lines: list[int] = []
    for word in re.findall(r"[^\s,;、]+", re.sub(RANGE_SIGN, "-", typed.translate(PLAIN))):
        ends = re.fullmatch(r"(\d+)(?:-(\d+))?", word)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not span or span[-1] > MAX_LINES:
            raise ValueError(
                _("cannot take {word!r} for lines of the file; write 14, or 26-40", word=word)
            )
        lines.extend(span)
    return lines


def amend(text: str, drop: Collection[int], keep: Collection[int], notes: Notes) -> str:
    """Empty the lines to `drop`, and take the comment sign off those to `keep`."""
    lines = text.removesuffix("\n").split("\n")
    dropped = set(drop)
    both = dropped.intersection(keep)
    for line in [*drop, *keep]:
        if line not in range(1, len(lines) + 1) or line in both:
            raise ValueError(
                _(
                    "cannot drop or keep line {line!r}; give lines from 1 to {last}, each to only "
                    "one of the two",
                    line=line,
                    last=len(lines),
                )
            )
        index = int(line) - 1
        lines[index] = "" if line in dropped else lines[index].lstrip("# ")
    firsts = sorted(line for line in dropped if line - 1 not in dropped)
    lasts = sorted(line for line in dropped if line + 1 not in dropped)
    for first, last in zip(firsts, lasts):
        if first == last:
            notes.append(_("left out line {line}, as asked", line=first))
        else:
            notes.append(_("left out lines {first} to {last}, as asked", first=first, last=last))
    return "\n".join(lines)


def table_text(text: str, layout: Layout, x: int, notes: Notes) -> str:
    """Return the table from its first row to its last. Words under the last x are a trailer."""
    # Each copy of a long text takes time, so only the body itself is cut out.
    start = 0
    for _line in range(1, layout.start):
        start = text.index("\n", start) + 1
    body = text[start : -1 if text.endswith("\n") else None]
    end = layout.start + _line_breaks(body)
    limit(end, MAX_LINES, _("lines"))
    tail_start = body.rfind("\n", 0, max(len(body) - TAIL_CHARACTERS, 0)) + 1
    tail = body[tail_start:].split("\n")[-TAIL_LINES:]
    rows = list(split_rows(tail, layout.separator, end - len(tail) + 1))
    trailer = None
    for line, cells in reversed(rows):
        cell = plain(cells[x]) if x < len(cells) else ""
        prose = filled(cells) == 1 and (is_word(cells[0]) or " " in cells[0].strip())
        if prose or is_word(cell):
            trailer = line
        elif cell:
            break
    if trailer and trailer > rows[0][0]:
        notes.append(
            _(
                "left out the text or summary under the table, from line {trailer} on",
                trailer=trailer,
            )
        )
        return body.rsplit("\n", end - trailer + 1)[0]
    return body


def _line_breaks(text: str) -> int:
    """As text.count("\\n"), which takes several times as long."""
    blocks = (text[start : start + BLOCK].encode() for start in range(0, len(text), BLOCK))
    return sum(
        int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) for block in blocks
    )


def note_comments(text: str, separator: str, notes: Notes) -> None:
    """Name the first comment that would otherwise be a row of numbers."""
    if "#" not in text:  # far quicker to see than by the pattern
        return
    for match in re.finditer(COMMENTED, text):
        if any(len(value_places(cells)) > 1 for _line, cells in split_rows([match[1]], separator)):
            line = text.count("\n", 0, match.start()) + 1
            notes.append(
                _("skipped comments with numbers, from line {line} on; keep reads them", line=line)
            )
            return


def find_labels(body: str, layout: Layout, keep: Collection[int]) -> dict[int, str]:
    """Find the cells such as 'Total', by line, except on the lines to `keep`."""
    # Most long files have no such word, and with the digits gone that is quick to see.
    letters = body.encode().translate(None, b"0123456789+-.,;")
    if not SUMMARY.search(b" ".join(set(letters.split())).decode()):
        return {}
    labels: dict[int, str] = {}
    kept = set(keep)
    for line, cells in split_rows(_lines(body), layout.separator, layout.start):
        if line in kept:
            continue
        for cell in cells:
            word = cell.strip(" *:：")
            is_spread = line - 1 in labels and re.fullmatch(SPREAD, word)
            if is_spread or SUMMARY.fullmatch(word):
                labels[line] = word
    return labels


def usual_marks(layout: Layout) -> set[str]:
    """Return the decimal marks that the top of the table shows, or else implies."""
    fits = {cell: marks(cell) for cell in chain(*layout.columns)}
    shown = {fit[0] for fit in fits.values() if len(fit) == 1}
    if shown:
        return shown
    has_doubtful_comma = any("," in cell and fits[cell] for cell in fits)  # as in 1,234
    if layout.separator == ";" or has_doubtful_comma:
        return set()
    if layout.separator != "," and any(map(_passes_999, layout.columns)):
        return set()
    return {"."}


def _passes_999(column: list[str]) -> bool:
    """Whether a column is like 950, 990, 1.020, in which the point may well mark thousands."""
    shapes = {re.sub(r"\d", "9", cell.lstrip("-")) for cell in column}
    return "999" in shapes and "9.999" in shapes


def _blocks(body: str) -> Iterator[str]:
    """Cut the text at the first line break after every BLOCK characters."""
    start = 0
    while start <= len(body):
        end = body.find("\n", start + BLOCK)
        if end == -1:
            end = len(body)
        yield body[start:end]
        start = end + 1


def _lines(body: str) -> Iterator[str]:
    """Split a block at a time, which saves room and stays in the processor's cache."""
    return chain.from_iterable(block.split("\n") for block in _blocks(body))


def load_plain(
    body: str, layout: Layout, places: list[int], usual: set[str]
) -> tuple[list[np.ndarray], np.ndarray]:
    """Let NumPy parse a table of plain numbers, gaps and empty rows, and give each row's line.

    An x of dates or times is left as text. For any other table there are no columns.
    """
    numbers = layout.start + np.arange(_line_breaks(body) + 1)
    if '"' in body and body.count('"') % 2:  # NumPy would close the last quote without a word
        return [], numbers
    if usual == {","} and layout.separator != ",":  # a point is then no part of a number
        body = body.replace(".", "?!").replace(",", ".")
    elif usual != {"."}:
        return [], numbers
    x_cells = layout.columns[places[0]]
    x_is_time = bool(x_cells) and is_time(x_cells[0])
    kinds: list[Any] = ["U1"] * len(layout.names)  # of an unwanted column, keep one character
    for place in places:
        kinds[place] = float
    if x_is_time:
        kinds[places[0]] = object
    types = [(str(place), kind) for place, kind in enumerate(kinds)]
    delimiter = None if layout.separator == " " else layout.separator

    def parse(lines: Iterator[str], count: int, converters: Any = None) -> list[np.ndarray]:
        try:
            table = np.loadtxt(
                lines,
                dtype=types,
                comments=None,
                delimiter=delimiter,
                converters=converters,
                ndmin=1,
                quotechar='"',
            )
        except ValueError:
            return []
        commented = table["0"].dtype != float and "#" in table["0"].astype("U1")
        if commented or len(table) != count:  # lines would be numbered wrongly
            return []
        return [table[str(place)].copy() for place in places]

    values = parse(_lines(body), len(numbers))
    if values:
        return values, numbers
    # Try again, more slowly: without the empty rows, and allowing for gaps.
    blank = layout.separator + ' \t"'
    used = [bool(line.strip(blank)) for line in _lines(body)]
    number_places = places[1:] if x_is_time else places
    converters = dict.fromkeys(number_places, _number_or_gap)
    return parse(compress(_lines(body), used), sum(used), converters), numbers[used]


def _number_or_gap(cell: str) -> float:
    try:
        return float(cell.replace("_", "?"))  # Python alone takes 1_000 for a number
    except ValueError:
        if plain(cell):
            raise
        return np.nan


def collect(body: str, layout: Layout, places: list[int]) -> list[Cells]:
    """Gather some columns as text, checking that each row lines up with the header."""
    columns: dict[int, list[str]] = {place: [] for place in places}
    width = len(layout.names)
    lines: list[int] = []
    for line, row in split_rows(_lines(body), layout.separator, layout.start, strict=True):
        if lines and filled(row) > 1 and all(map(is_word, filter(None, row))):
            raise two_tables(layout.start, line)
        # Between blanks, an empty cell leaves no trace of which column it was in.
        gap = layout.separator == " " and len(row) < width and width > 2
        if gap or "".join(row[width:]).strip():
            raise ValueError(
                _(
                    "line {line} has {count} cells but the table has {width} columns; name every "
                    "column, quote any cell that contains the separator, and write NA for a "
                    "missing one",
                    line=line,
                    count=len(row),
                    width=width,
                )
            )
        for place, cells in columns.items():
            cells.append(plain(row[place]) if place < len(row) else "")
        lines.append(line)
    return [Cells(layout.names[place], columns[place], np.array(lines)) for place in places]
