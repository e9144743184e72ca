"""Choose two columns of a table and return them as arrays."""

import re
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from .body import collect, find_end, load_plain, usual_marks
from .dates import CLOCK, is_time, read_clock, read_dates, since
from .layout import SEPARATORS, Layout, find_layout, key
from .numbers import Cells, Vector, is_word, plain, read_numbers
from .screen import find_codes, find_summaries
from .source import Source, load

SERIAL_DATE = 40_000  # a spreadsheet's number for a day in 2009


@dataclass(frozen=True, eq=False)
class Columns:
    """The complete rows of two columns, in the file's order, and what was done to them."""

    x: Vector
    y: Vector
    x_name: str
    y_name: str
    notes: tuple[str, ...] = ()
    dropped: int = 0  # rows with a missing value
    origin: str | None = None  # the ISO date or clock time from which x counts
    lines: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    sigma: Vector | None = None

    @property
    def x_label(self) -> str:
        """The name of x, with its unit and origin if it was converted."""
        if self.origin is None:
            return self.x_name
        return f"{self.x_name} ({'days' if '-' in self.origin else 'seconds'} since {self.origin})"

    def place(self, text: str) -> float:
        """The x of a number; or of a date or a clock time, written as a file may write it."""
        with suppress(ValueError):
            return float(text)
        if self.origin and is_time(plain(text)):
            with suppress(ValueError):
                return since(self.origin, text, self.x_name, float(self.x.max()))
        example = f", or a value like {self.origin}" if self.origin else ""
        raise ValueError(f"cannot take {text!r} as an x; give a number{example}")


def read_xy(
    path: Source,
    x: str | None = None,
    y: str | None = None,
    *,
    encoding: str | None = None,
    decimal: str | None = None,
) -> tuple[Vector, Vector]:
    r"""Return x and y as `read_columns` reads them, with a warning for each of its notes.

    Examples
    --------
    >>> read_xy(b"Free fall\n\ntime;depth\n0,5;1,2\n1;4,9\n")
    (array([0.5, 1. ]), array([1.2, 4.9]))
    """
    columns = read_columns(path, x, y, encoding=encoding, decimal=decimal)
    for note in columns.notes:
        warnings.warn(note, stacklevel=2)
    return columns.x, columns.y


def read_columns(
    source: Source,
    x: str | None = None,
    y: str | None = None,
    *,
    sigma: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Columns:
    """Read two columns of a text or .xlsx file; docs/files.md has the options and the errors."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    notes: list[str] = []
    text, separator = load(source, encoding, notes)
    if decimal == "," and not separator:
        separator = SEPARATORS.replace(",", "") + ","  # the comma comes last
    asked = [None if name is None else str(name) for name in (x, y)]
    asked += [] if sigma is None else [str(sigma)]
    layout = find_layout(text, separator, [name for name in asked if name], notes)
    names = _names(layout)
    places = _choose(layout, names, asked)
    x_name, y_name = names[places[0]], names[places[1]]
    end, tail = find_end(text, layout, places[0], notes)
    if "#" in text and (count := len(re.findall(r"(?m)^#\d", text))):
        notes.append(f"lines such as '#1 ...' are comments, not data; skipped {count}")

    usual, origin = {decimal} if decimal else usual_marks(layout), None
    values, lines = load_plain(text, layout, end, len(names), places, usual)
    if not values:
        cells = collect(text, layout, end, names, places)
        values, origin = _convert(cells, decimal, usual, notes)
        lines = cells[0].lines
    if re.search(r"\b(date|day)\b|日期", key(x_name)) and (values[0] > SERIAL_DATE).any():
        notes.append(f"{x_name!r} is read as plain numbers; write dates as 2024-01-31")

    keep = np.ones(len(lines), dtype=bool)
    for place, column in zip(places, values):
        for code in [] if origin and place == places[0] else find_codes(column):
            where = f"in column {names[place]!r} (first on line {lines[column == code][0]})"
            notes.append(f"took {code:.12g} {where} as a code for a missing value")
            keep &= column != code
        keep &= np.isfinite(column)
    if not keep.any():
        raise ValueError(f"no row has values for {x_name!r} and {y_name!r}; choose other columns")
    if dropped := len(keep) - int(np.count_nonzero(keep)):
        rows, line = "row" if dropped == 1 else "rows", lines[keep.argmin()]
        notes.append(f"dropped {dropped} {rows} with a missing value (first on line {line})")
        lines, values = lines[keep], [column[keep] for column in values]
    spare = [place for place in range(len(names)) if place not in places]
    labels = {line: [row[at] for at in spare if at < len(row)] for line, row in tail if spare}
    sure, doubtful = find_summaries(values[0], values[1], lines, labels, min(places))
    if doubtful:
        notes.append(f"kept line {lines[doubtful[0]]}, which may be a summary; if so, delete it")
    if sure:
        what = "the summary of the rows above" if sure[0] + len(sure) == len(lines) else "subtotals"
        notes.append(f"left out {what}, from line {lines[sure[0]]} on")
        lines, values = np.delete(lines, sure), [np.delete(column, sure) for column in values]
    bars = None if sigma is None else values[2]
    if bars is not None and (bars <= 0).any():
        where = f"line {lines[bars <= 0][0]}, column {names[places[2]]!r}"
        raise ValueError(f"{where}: an error bar must be above zero; correct it or leave it empty")
    return Columns(values[0], values[1], x_name, y_name, tuple(notes), dropped, origin, lines, bars)


def column_names(source: Source, *, encoding: str | None = None) -> list[str]:
    """List the columns that hold data, by distinct names that `read_columns` accepts."""
    layout = find_layout(*load(source, encoding, []), [], [])
    names = _names(layout)
    return [names[place] for place in _data_places(layout, names)]


def _names(layout: Layout) -> list[str]:
    """Give each column a distinct name: its own, or else its position."""
    names = layout.header or [""] * max(layout.width, 2)
    names = [name or str(number) for number, name in enumerate(names, 1)]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} (column {n})" for n, name in enumerate(names, 1)]


def _data_places(layout: Layout, names: list[str]) -> list[int]:
    """Find the columns with more numbers than words, or failing two, all that are in use."""
    cells = [(at, cell) for row in layout.sample for at, cell in enumerate(row) if plain(cell)]
    words = Counter(place for place, cell in cells if is_word(cell))
    used = Counter(place for place, _ in cells)
    places = [place for place in range(len(names)) if used[place] > 2 * words[place]]
    return places if len(places) > 1 else list(range(len(names)))


def _counts_rows(layout: Layout, place: int) -> bool:
    """Whether a column is the row numbers that R and pandas write."""
    if not layout.header or key(layout.header[place]) not in ("", "rownames", "unnamed: 0"):
        return False
    cells = [plain(cell) for row in layout.sample for cell in row[place : place + 1]]
    counts = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d*)?([eE][+-]?\d+)?", cell)]
    in_step = all(count - counts[0] == step for step, count in enumerate(counts))
    return bool(layout.header[place]) or (in_step and counts[:1] in ([0], [1]))


def _choose(layout: Layout, names: list[str], asked: list[str | None]) -> list[int]:
    """Return the places of the asked columns, filling in x and y if there is no choice."""
    places = _data_places(layout, names)
    listing = ", ".join(repr(names[place][:40]) for place in places[:30])

    def find(name: str) -> int:
        found = (
            [place for place, own in enumerate(names) if own == name.strip()]
            or [place for place, own in enumerate(names) if key(own) == key(name)]
            or [place for place in range(len(names)) if str(place + 1) == name.strip()]
        )
        if len(found) != 1:
            garbled = "" if listing.isascii() else " (if these look garbled, give the encoding)"
            raise ValueError(f"there is no column {name!r}; choose from {listing}{garbled}")
        return found[0]

    chosen = [None if name is None else find(name) for name in asked]
    counted = len(places) == len(asked) + 1 and _counts_rows(layout, places[0])
    rest = [place for place in (places[1:] if counted else places) if place not in chosen]
    if None in chosen and len(rest) != chosen.count(None):
        raise ValueError(f"the file has {len(places)} columns; choose x and y from {listing}")
    return [rest.pop(0) if place is None else place for place in chosen]


def _convert(
    columns: list[Cells], decimal: str | None, usual: set[str], notes: list[str]
) -> tuple[list[Vector], str | None]:
    """Turn cells into numbers, and name the origin if x is dates or clock times."""
    x, *rest = columns
    firsts = [next(filter(None, map(plain, cells.text)), "") for cells in columns]
    for cells, first in zip(rest, firsts[1:]):
        if is_time(first):
            raise ValueError(f"column {cells.name!r} holds dates or times; choose it as x")
    values = [read_numbers(cells, decimal, usual, notes) for cells in rest]
    if not is_time(firsts[0]):
        return [read_numbers(x, decimal, usual, notes), *values], None
    keep = np.isfinite(values).all(axis=0) & np.array([bool(plain(cell)) for cell in x.text])
    if not keep.any():
        return [np.full(len(keep), np.nan), *values], None
    clock = re.fullmatch(CLOCK, firsts[0])
    times, origin = read_clock(x, keep) if clock else read_dates(x, keep)
    notes.append(f"x is {'seconds' if clock else 'days'} since {origin}")
    return [times, *values], origin
