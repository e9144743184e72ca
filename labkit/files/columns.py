"""Choose two columns of a table and return them as arrays."""

import re
import warnings
from array import array
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from .dates import is_date, read_dates
from .layout import Layout, find_layout, key
from .numbers import Cells, Vector, plain, read_numbers
from .rows import split_rows
from .source import Source, load

SUMMARY = r"(?:(?:grand )?totals?|sum|mean|average|合计|总计|平均值?) ?:?"


@dataclass(frozen=True, eq=False)
class Columns:
    """Two columns of a file, and what the user should know about them.

    Attributes
    ----------
    x, y : ndarray of float64
        The complete rows, in the file's order.
    x_name, y_name : str
        The names in the header, or "1", "2", ... for columns without one.
    notes : tuple of str
        One line for each thing that was dropped, skipped or converted.
    dropped : int
        How many rows had a missing or infinite x or y.
    origin : str or None
        If x was dates, the earliest one in ISO form; x counts days from it.
    """

    x: Vector
    y: Vector
    x_name: str
    y_name: str
    notes: tuple[str, ...] = ()
    dropped: int = 0
    origin: str | None = None
    lines: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    sigma: Vector | None = None

    @property
    def x_label(self) -> str:
        """The name of x, with its unit and origin if it was converted."""
        if self.origin is None:
            return self.x_name
        return f"{self.x_name} ({'days' if '-' in self.origin else 'seconds'} since {self.origin})"


def read_xy(
    path: Source,
    x: str | None = None,
    y: str | None = None,
    *,
    encoding: str | None = None,
    decimal: str | None = None,
) -> tuple[Vector, Vector]:
    r"""Read two columns of a CSV, TSV, whitespace-separated or .xlsx file.

    Parameters
    ----------
    path : str, path or bytes
        The file, or its content.
    x, y : str, optional
        Column names, or positions from "1". A file with two columns needs none.
    encoding : str, optional
        The text encoding, such as "gbk". By default it is detected.
    decimal : {".", ","}, optional
        The decimal mark, for a file in which numbers such as 1,234 leave it open.

    Returns
    -------
    x, y : ndarray of float64
        The rows that have both values. Dates in x become days since the earliest.

    Raises
    ------
    ValueError
        If the file is too large, ambiguous, or has a cell that is not a number.
    OSError
        If the file cannot be opened.

    Warns
    -----
    UserWarning
        When rows are dropped or dates are converted.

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
    """Read a file as `read_xy` does, keeping the names, and with notes in place of warnings.

    Parameters
    ----------
    source : str, path or bytes
        The file, or its content.
    x, y, encoding, decimal : str, optional
        As for `read_xy`.

    Returns
    -------
    Columns
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    notes: list[str] = []
    text, separator = load(source, encoding, notes)
    asked = [None if name is None else str(name) for name in (x, y)]
    asked += [] if sigma is None else [str(sigma)]
    layout = find_layout(text, separator, [name for name in asked if name], notes)
    x_at, y_at, *more = _choose(layout, asked)
    x_cells, y_cells = _collect(text, layout, x_at, y_at)
    bars = _collect(text, layout, x_at, more[0])[1] if more else None
    if "#" in text and (count := len(re.findall(r"(?m)^#\d", text))):
        notes.append(f"lines such as '#1 ...' are comments, not data; skipped {count}")
    del text

    def numbers(cells: Cells) -> Vector:
        return read_numbers(cells, decimal, chain(*layout.sample), layout.separator, notes)

    def dated(cells: Cells) -> bool:
        return is_date(next(filter(None, map(plain, cells.text)), ""))

    if dated(y_cells):
        raise ValueError(
            f"column {y_cells.name!r} holds dates, which can only be x; choose it as x"
        )
    ys, origin = numbers(y_cells), None
    if dated(x_cells):
        xs, origin = read_dates(x_cells, np.isfinite(ys))
        notes.append(f"x is days since {origin}")
    else:
        xs = numbers(x_cells)
        if re.search(r"\bdate\b|日期", key(x_cells.name)) and (xs > 10_000).any():
            notes.append(f"{x_cells.name!r} is read as plain numbers; write dates as 2024-01-31")
    keep = np.isfinite(xs) & np.isfinite(ys)
    sigmas = None
    if bars:
        sigmas = numbers(bars)
        keep &= np.isfinite(sigmas)
        if (bad := keep & (sigmas <= 0)).any():
            raise bars.error(int(bad.argmax()), "is not above zero, as an error bar must be")
        sigmas = sigmas[keep]
    if not keep.any():
        both = f"{x_cells.name!r} and {y_cells.name!r}"
        raise ValueError(f"no row has values for both {both}; fill them in or choose other columns")
    if dropped := int((~keep).sum()):
        rows, line = "row" if dropped == 1 else "rows", x_cells.lines[keep.argmin()]
        notes.append(f"dropped {dropped} {rows} with a missing value (first on line {line})")
    names, lines = (x_cells.name, y_cells.name), x_cells.lines[keep]
    return Columns(xs[keep], ys[keep], *names, tuple(notes), dropped, origin, lines, sigmas)


def column_names(source: Source, *, encoding: str | None = None) -> list[str]:
    """List the columns that hold data, each by a name that `read_columns` accepts."""
    text, separator = load(source, encoding, [])
    names = list(_names(find_layout(text, separator, [], [])).values())
    return [name if names.count(name) == 1 else str(n) for n, name in enumerate(names, 1)]


def _names(layout: Layout) -> dict[int, str]:
    """Name each column by its place in the row, leaving out those with no name and no data."""
    used = {place for row in layout.sample for place, cell in enumerate(row) if cell.strip()}
    header = layout.header or [""] * layout.width
    places = [place for place, name in enumerate(header) if name or place in used]
    return {place: header[place] or str(number) for number, place in enumerate(places, 1)}


def _counts_rows(layout: Layout, place: int) -> bool:
    """Whether a column is the row numbers that R and pandas write."""
    if not layout.header or key(layout.header[place]) not in ("", "rownames", "unnamed: 0"):
        return False
    cells = [plain("".join(row[place : place + 1])) for row in layout.sample]
    counts = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d*)?([eE][+-]?\d+)?", cell)]
    in_step = counts in (list(range(len(counts))), list(range(1, len(counts) + 1)))
    return 2 * len(counts) > len(cells) and (in_step or bool(layout.header[place]))


def _choose(layout: Layout, asked: list[str | None]) -> list[int]:
    """Return the places of the x and y columns."""
    names = _names(layout)
    places = list(names)
    listing = ", ".join(repr(names[place][:40]) for place in places[:30])
    listing += ", ..." if len(places) > 30 else ""

    def find(name: str) -> int:
        found = (
            [place for place in places if names[place] == name.strip()]
            or [place for place in places if key(names[place]) == key(name)]
            or [place for number, place in enumerate(places, 1) if str(number) == name.strip()]
        )
        if not found:
            garbled = "" if listing.isascii() else " (if these look garbled, give the encoding)"
            raise ValueError(f"there is no column {name!r}; choose from {listing}{garbled}")
        if len(found) > 1:
            numbers = " or ".join(str(places.index(place) + 1) for place in found[:30])
            raise ValueError(f"several columns are called {name!r}; give its number, {numbers}")
        return found[0]

    if len(places) < 2:
        raise ValueError("the file has only one column of data; it needs one for x and one for y")
    chosen = [None if name is None else find(name) for name in asked]
    pair = places[1:] if len(places) == 3 and _counts_rows(layout, places[0]) else places
    rest = [place for place in pair if place not in chosen]
    if None in chosen and len(rest) != chosen.count(None):
        raise ValueError(f"the file has {len(places)} columns; choose x and y from {listing}")
    return [rest.pop(0) if place is None else place for place in chosen]


def _collect(text: str, layout: Layout, x: int, y: int) -> tuple[Cells, Cells]:
    """Gather two columns from every row, checking that the row lines up with the header."""
    names = _names(layout)
    width, xs, ys, lines = max(names) + 1, [], [], array("q")
    for line, row in split_rows(text, layout.separator, layout.start):
        if len(row) != width:
            # Between blanks, an empty cell leaves no trace of which column it was in.
            gap = layout.separator == " " and len(row) < width and width > 2
            if gap or "".join(row[width:]).strip():
                raise ValueError(
                    f"line {line} has {len(row)} cells but the table has {width} columns; "
                    "quote any cell that contains the separator, and write NA for a missing one"
                )
        xs.append(row[x] if x < len(row) else "")
        ys.append(row[y] if y < len(row) else "")
        lines.append(line)
    for cell in set(row) - set(layout.sample[0]):
        if re.fullmatch(SUMMARY, key(cell)):
            raise ValueError(f"line {line} is a summary ({cell!r}), not a measurement; delete it")
    numbers = np.asarray(lines, dtype=np.int64)
    return Cells(names[x], xs, numbers), Cells(names[y], ys, numbers)
