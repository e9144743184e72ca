"""Read a column of cells as numbers, with one decimal mark for the whole column."""

import re
import reprlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..language import _
from .source import Notes

Vector = NDArray[np.float64]

MISSING = frozenset(
    {"", "?", ".", "-", "--", "—", "na", "n/a", "n.a.", "#n/a", "<na>", "nat", "null", "none"}
    | {sign + word for sign in ("", "+", "-") for word in ("nan", "inf", "infinity", "∞")}
)
FULL_WIDTH_SHIFT = ord("！") - ord("!")
# Typographic signs, and the full-width forms of a Chinese keyboard, each with its ASCII.
PLAIN = {
    **str.maketrans("−–‐‑", "----"),
    **str.maketrans("\u00a0\u202f\u2009", "   "),
    **str.maketrans("’。", "'."),
    **{code + FULL_WIDTH_SHIFT: code for code in range(ord("!"), ord("~") + 1)},
}
COLOUR = r"[\da-fA-F]{6}\b"  # after its #, as in #ff0000
NUMBER_START = r"[-+$€£¥<>≤≥~. ]*\d"  # 5, -.5, $5 or <5


def _number_pattern(mark: str, thousands: str) -> str:
    """The pattern of a number that has this decimal mark."""
    grouped = rf"[1-9]\d?\d?(?:[{thousands} ']\d\d\d)+"  # 12,345 or 12 345 or 12'345
    with_whole_part = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?"  # 12 or 12. or 12.5
    only_fraction = rf"[{mark}]\d+"  # .5
    exponent = r"[eEdD][+-]?\d+"  # Fortran writes it with a D
    return rf"[+-]?(?:{with_whole_part}|{only_fraction})(?:{exponent})?"


NUMBER = {
    ".": re.compile(_number_pattern(".", thousands=",")),
    ",": re.compile(_number_pattern(",", thousands=".")),
}
# For each decimal mark: what to replace, by what, and what to delete, so that float() reads it.
AS_PYTHON = {".": str.maketrans("dD", "ee", ", '"), ",": str.maketrans(",dD", ".ee", ". '")}


class Cells(NamedTuple):
    """One column as plain text, with the line that each cell is on."""

    name: str
    text: list[str]
    lines: Any  # a list or an array

    @property
    def first(self) -> str:
        """The first cell that is not missing."""
        return next(filter(None, self.text), "")

    def check(self, passed: Iterable[Any], problem: str) -> None:
        """Refuse the first cell that has not passed some test."""
        for index, is_right in enumerate(passed):
            if not is_right:
                raise self.error(index, problem)

    def error(self, index: int, problem: str, **fields: Any) -> ValueError:
        """Describe a problem with one cell, by a sentence that has a `{cell}` to fill in."""
        problem = problem.format(cell=reprlib.repr(self.text[index]), **fields)
        return ValueError(
            _(
                "line {line}, column {name!r}: {problem}",
                line=self.lines[index],
                name=self.name,
                problem=problem,
            )
        )


def plain(cell: str) -> str:
    """Spell a cell in ASCII where possible; a missing value becomes the empty string."""
    cell = (cell if cell.isascii() else cell.translate(PLAIN)).strip()
    return "" if cell.lower() in MISSING else cell


def marks(cell: str) -> list[str]:
    """List the decimal marks with which `cell` is a number."""
    return [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell)]


def is_word(cell: str) -> bool:
    """Whether a cell is neither missing nor starts as a number does, as '5 kg' and '<5' do."""
    text = plain(cell)
    return bool(text) and not re.match(NUMBER_START, text)


def _decimal_mark(cells: Cells, usual: set[str], notes: Notes) -> str:
    """The mark that some cell shows. The table's `usual` one settles a cell like 1,234."""
    doubt = None  # the first cell that is a number with either mark
    for cell in cells.text:
        if "." in cell or "," in cell:
            fitting = marks(cell)
            if len(fitting) == 1:
                return fitting[0]
            if fitting and doubt is None:
                doubt = cell
    if doubt is None:
        return "."
    if len(usual) != 1:
        raise cells.error(
            cells.text.index(doubt),
            _(
                "{cell} is ambiguous, as its mark may be for decimals or thousands; say which "
                "mark is the decimal one with the decimal option, '.' or ','"
            ),
        )
    (mark,) = usual
    if mark not in doubt:
        notes.append(
            _(
                "in column {name!r}, {doubt} is read with a thousands separator",
                name=cells.name,
                doubt=doubt,
            )
        )
    return mark


def read_numbers(cells: Cells, decimal: str | None, usual: set[str], notes: Notes) -> Vector:
    """Convert a column, with NaN for gaps."""
    text = cells.text
    mark = decimal or _decimal_mark(cells, usual, notes)
    as_python = AS_PYTHON[mark]
    is_number = NUMBER[mark].fullmatch
    values = np.full(len(text), np.nan)
    for index, cell in enumerate(text):
        if is_number(cell):
            values[index] = float(cell.translate(as_python))
        elif marks(cell):
            raise cells.error(
                index,
                _("{cell} does not fit the decimal mark {mark!r}; use one throughout"),
                mark=mark,
            )
        elif cell:
            raise cells.error(
                index, _("{cell} is not a number; correct it, or add the line to drop (--drop)")
            )
    return values
