"""Read the chosen columns from the first row of the table to its last."""

import io
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from .layout import SAMPLE_CHARACTERS, Layout, Row, filled, split_rows
from .numbers import Cells, Vector, is_word, marks, plain

TAIL_LINES = 5000  # searched for a trailer and for labels; more would slow a long file
BLOCK_CHARACTERS = 65_536


def find_end(text: str, layout: Layout, x: int, notes: list[str]) -> tuple[int, list[Row]]:
    """Return the table's last line and last rows. Words under the last x are a trailer."""
    end = text.count("\n") + 1
    lines = text[-SAMPLE_CHARACTERS:].split("\n")[-min(TAIL_LINES, end - layout.start + 1) :]
    rows = list(split_rows(lines, layout.separator, end - len(lines) + 1))
    trailer = None
    for line, cells in reversed(rows):
        cell = plain("".join(cells[x : x + 1]))
        prose = filled(cells) == 1 and (is_word(cells[0]) or " " in cells[0].strip())
        if prose or is_word(cell):
            trailer = line
        elif cell:
            break
    if trailer and trailer > rows[0][0]:
        notes.append(f"left out the text or summary under the table, from line {trailer} on")
        return trailer - 1, [row for row in rows if row[0] < trailer]
    return end - text.endswith("\n"), rows


def usual_marks(layout: Layout) -> set[str]:
    """Return the decimal marks that the top of the table shows, or else implies."""
    fits = {cell: marks(cell) for cell in map(plain, chain(*layout.sample))}
    shown = {fit[0] for fit in fits.values() if len(fit) == 1}
    if shown or layout.separator == ";" or any("," in cell and fits[cell] for cell in fits):
        return shown
    return {"."}


def _blocks(text: str) -> Iterator[io.StringIO]:
    """Cut `text` at line ends. As one stream it would take four times the room, and be slower."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + BLOCK_CHARACTERS) + 1 or len(text)
        yield io.StringIO(text[start:end])
        start = end


def _lines(text: str, start: int, end: int) -> Iterator[str]:
    return islice(chain.from_iterable(_blocks(text)), start - 1, end)


def load_plain(text: str, layout: Layout, end: int, width: int, places: list[int]) -> list[Vector]:
    """Let NumPy parse a table that has plain numbers on every line; for any other, return []."""
    types = [(str(place), float if place in places else "U1") for place in range(width)]
    lines, delimiter = _lines(text, layout.start, end), layout.separator.strip(" ") or None
    try:
        table = np.loadtxt(lines, types, None, delimiter, ndmin=1, quotechar='"')
    except ValueError:
        return []
    commented = 0 not in places and (table["0"] == "#").any()
    if commented or len(table) != end - layout.start + 1:  # lines would be numbered wrongly
        return []
    return [table[str(place)].copy() for place in places]


def collect(
    text: str, layout: Layout, end: int, names: list[str], places: list[int]
) -> list[Cells]:
    """Gather the named columns as text, checking that each row lines up with the header."""
    columns: dict[int, list[str]] = {place: [] for place in places}
    width = len(names)
    lines, body = [], _lines(text, layout.start, end)
    for line, row in split_rows(body, layout.separator, layout.start, strict=True):
        # Between blanks, an empty cell leaves no trace of which column it was in.
        gap = layout.separator == " " and len(row) < width and width > 2
        if gap or "".join(row[width:]).strip():
            raise ValueError(
                f"line {line} has {len(row)} cells but the table has {width} columns; "
                "quote any cell that contains the separator, and write NA for a missing one"
            )
        for place, cells in columns.items():
            cells.append(row[place] if place < len(row) else "")
        lines.append(line)
    return [Cells(names[place], columns[place], np.array(lines)) for place in places]
