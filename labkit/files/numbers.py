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
# Typographic minus signs and spaces, and the full-width forms of a Chinese keyboard.
PLAIN = str.maketrans("−–‐‑\u00a0\u202f\u2009’。", "----   '.") | {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)
}
# Keyed by the decimal mark. Thousands separators count only between groups of three digits.
# Fortran writes its exponents with a D.
NUMBER = {
    mark: rf"[+-]?(?:(?:\d+|[1-9]\d?\d?(?:[{group} ']\d\d\d)+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eEdD][+-]?\d+)?"
    for mark, group in (".,", ",.")
}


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
    return [mark for mark, pattern in NUMBER.items() if re.fullmatch(pattern, cell)]


def is_word(cell: str) -> bool:
    """Whether a cell is neither missing nor starts as a number does, as '5 kg' and '<5' do."""
    return bool(re.match(r"(?![-+$€£¥<>≤≥~. ]*\d).", plain(cell)))


def read_numbers(cells: Cells, decimal: str | None, usual: set[str], notes: Notes) -> Vector:
    """Convert a column, with NaN for gaps. The table's `usual` mark settles one like 1,234."""
    text = cells.text
    marked = [cell for cell in text if "." in cell or "," in cell]
    mark = decimal or next((fit[0] for fit in map(marks, marked) if len(fit) == 1), None)
    if not mark and (doubt := next((cell for cell in marked if marks(cell)), None)):
        if len(usual) != 1:
            raise cells.error(
                text.index(doubt),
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
    mark = mark or "."
    as_python = str.maketrans(f"{mark}dD", ".ee", ",. '".replace(mark, ""))
    is_number = re.compile(NUMBER[mark]).fullmatch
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
