"""Choose two columns of a table and return them as arrays."""

import re
import warnings
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, zip_longest

import numpy as np
from numpy.typing import NDArray

from .body import amend, collect, find_end, find_labels, load_plain, note_comments, usual_marks
from .dates import CLOCK, is_time, read_clock, read_dates, since
from .layout import SAMPLE_CHARACTERS, SEPARATORS, Layout, check_above, find_layout, key, upright
from .numbers import Cells, Vector, is_word, plain, read_numbers
from .screen import count_measurements, find_codes
from .source import Source, load

SERIAL_DATE = 40_000  # a spreadsheet's number for a day in 2009
DATA_HEADING = r"(?m)^Data:(?=( +[A-Za-z]\w*){2,} *\n\s*[-+.\d])"  # NIST's "Data:  y  x"
STAMPED_PAIR = r"(?m)\d -> -?\d+,\d+$"  # Arduino's "10:00:01.100 -> 0,2"
ROW_NUMBERS = ("", "rownames", "unnamed: 0")  # as R and pandas head them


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
            with suppress(ValueError, TypeError):  # only one of the two may have a zone
                return since(self.origin, plain(text), self.x_name, self.x.max())
        example = f", or a value like {self.origin}" if self.origin else ""
        raise ValueError(f"cannot take {text!r} as an x; give a number{example}")


def read_xy(
    path: Source,
    x: str | None = None,
    y: str | None = None,
    *,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Collection[float] | None = None,
    drop: Collection[int] = (),
    keep: Collection[int] = (),
) -> tuple[Vector, Vector]:
    r"""Return x and y as `read_columns` reads them, with a warning for each of its notes.

    Examples
    --------
    >>> read_xy(b"Free fall\n\ntime;depth\n0,5;1,2\n1;4,9\n")
    (array([0.5, 1. ]), array([1.2, 4.9]))
    """
    columns = read_columns(
        path,
        x,
        y,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
        missing=missing,
        drop=drop,
        keep=keep,
    )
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
    sheet: str | None = None,
    missing: Collection[float] | None = None,
    drop: Collection[int] = (),
    keep: Collection[int] = (),
) -> Columns:
    """Read two columns of a text file or a workbook; docs/files.md has the options."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    notes: list[str] = []
    text, separator = _open(source, encoding, decimal, sheet, notes)
    if len(drop) or len(keep):
        text = amend(text, drop, keep, notes)
    if decimal != "," and (pair := re.search(STAMPED_PAIR, text[:SAMPLE_CHARACTERS])):
        if not decimal:
            line = text.count("\n", 0, pair.start()) + 1
            raise ValueError(
                f"line {line} is ambiguous, as it may end in one number or two; "
                "set decimal to ',' for one, or to '.' for two"
            )
        text = text.replace(" -> ", ",")
    asked = [x, y] if sigma is None else [x, y, sigma]
    layout = find_layout(text, separator, [str(name) for name in asked if name], notes)
    check_above(layout, notes)
    names = _names(layout)
    places = _choose(layout, names, asked, notes)
    x_name, y_name = names[places[0]], names[places[1]]
    end = find_end(text, layout, places[0], notes)
    if "#" in text:
        note_comments(text, layout.separator, notes)

    usual, origin = {decimal} if decimal else usual_marks(layout), None
    values, lines = load_plain(text, layout, end, len(names), places, usual)
    if not values:
        cells = collect(text, layout, end, names, places)
        values, origin = _convert(cells, decimal, usual, notes)
        lines = cells[0].lines
    if re.search(r"\b(date|day)\b|日期", key(x_name)) and (values[0] > SERIAL_DATE).any():
        notes.append(f"{x_name!r} is read as plain numbers; write dates as 2024-01-31")

    complete = np.ones(len(lines), dtype=bool)
    screened = np.isin(lines, list(keep), invert=True)
    for place, column in zip(places, values):
        complete &= np.isfinite(column)
        if origin and place == places[0]:
            continue
        name = names[place]
        codes = find_codes(column, screened, lines, name) if missing is None else missing
        for code in codes:
            if (found := screened & (column == code)).any():
                notes.append(
                    f"took {code:.12g} in column {name!r} (first on line {lines[found][0]}) "
                    "as a code for a missing value"
                )
                complete &= ~found
    if not complete.any():
        raise ValueError(f"no row has values for {x_name!r} and {y_name!r}; choose other columns")
    if dropped := int(np.count_nonzero(~complete)):
        rows = "row" if dropped == 1 else "rows"
        line = lines[complete.argmin()]
        notes.append(f"dropped {dropped} {rows} with a missing value (first on line {line})")
        lines = lines[complete]
        values = [column[complete] for column in values]
    if len(names) > len(places) and (labels := find_labels(text, layout)):
        lines = lines[: count_measurements(values[1], lines, labels, keep, notes)]
        values = [column[: len(lines)] for column in values]
    bars = None if sigma is None else values[2]
    if bars is not None and (bars <= 0).any():
        where = f"line {lines[bars <= 0][0]}, column {names[places[2]]!r}"
        raise ValueError(f"{where}: an error bar must be above zero; correct it or leave it empty")
    return Columns(values[0], values[1], x_name, y_name, tuple(notes), dropped, origin, lines, bars)


def column_names(
    source: Source, *, encoding: str | None = None, sheet: str | None = None
) -> list[str]:
    """List the columns that hold data, by distinct names that `read_columns` accepts."""
    layout = find_layout(*_open(source, encoding, None, sheet, []), [], [])
    names = _names(layout)
    return [names[place] for place in _data_places(layout, names)]


def _open(
    source: Source, encoding: str | None, decimal: str | None, sheet: str | None, notes: list[str]
) -> tuple[str, str | None]:
    """Return text in which the table runs down the page, and the separators that it may have."""
    text, separator = load(source, encoding, sheet, notes)
    if decimal == "," and not separator:
        separator = SEPARATORS.replace(",", "") + ","  # the comma comes last
    if heading := re.search(DATA_HEADING, text[:SAMPLE_CHARACTERS]):
        above = text.count("\n", 0, heading.start())
        text = "\n" * above + text[heading.end() :]
        notes.append(f"read the table under 'Data:', on line {above + 1}")
    return upright(text, separator, notes), separator


def _names(layout: Layout) -> list[str]:
    """Give each column a distinct name: its own, or else its position."""
    names = layout.header or [""] * max(layout.width, 2)
    names = [name or str(number) for number, name in enumerate(names, 1)]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} (column {n})" for n, name in enumerate(names, 1)]


def _data_places(layout: Layout, names: list[str]) -> list[int]:
    """Find the columns with any number in them, or failing two, all the columns."""
    columns = zip_longest(*layout.sample, fillvalue="")
    places = [
        place
        for place, cells in zip(range(len(names)), columns)
        if not all(map(is_word, filter(plain, cells)))
    ]
    return places if len(places) > 1 else list(range(len(names)))


def _counts_rows(layout: Layout, place: int) -> bool:
    """Whether a column is the row numbers that R and pandas write."""
    unnamed = layout.header and key(layout.header[place]) in ROW_NUMBERS
    return bool(unnamed) and layout.sample[0][place : place + 1] in (["0"], ["1"])


def _choose(
    layout: Layout, names: list[str], asked: list[str | None], notes: list[str]
) -> list[int]:
    """Return the places of the asked columns, filling in x and y if there is no choice."""
    places = _data_places(layout, names)
    listing = ", ".join(repr(names[place][:40]) for place in places[:30])

    def find(name: str) -> int:
        found = (
            [place for place, own in enumerate(names) if own == name]
            or [place for place, own in enumerate(names) if key(own) == key(name)]
            or [place for place in range(len(names)) if str(place + 1) == name]
        )
        if len(found) != 1:
            garbled = "" if listing.isascii() else " (if these look garbled, give the encoding)"
            raise ValueError(f"there is no column {name!r}; choose from {listing}{garbled}")
        return found[0]

    chosen = [None if name is None else find(str(name).strip()) for name in asked]
    used = {place for row in layout.sample for place, cell in enumerate(row) if plain(cell)}
    empty = [place for place, name in enumerate(layout.header) if name and place not in used]
    spare = len({*places, *empty}) > len(asked)
    rest = [place for place in places if place not in chosen]
    if spare and rest and _counts_rows(layout, rest[0]):
        del rest[0]
    if None in chosen and len(rest) != chosen.count(None):
        raise ValueError(f"the file does not show what to fit; choose x and y from {listing}")
    if [key(names[place]) for place in rest] == ["y", "x"]:
        rest.reverse()
    found = [rest.pop(0) if place is None else place for place in chosen]
    if spare and None in chosen:
        notes.append(
            f"took {names[found[0]]!r} as x and {names[found[1]]!r} as y, "
            "as the other columns are empty or count the rows"
        )
    return found


def _convert(
    columns: list[Cells], decimal: str | None, usual: set[str], notes: list[str]
) -> tuple[list[Vector], str | None]:
    """Turn cells into numbers, and name the origin if x is dates or clock times."""
    x, *rest = columns
    first, *others = [next(filter(None, cells.text), "") for cells in columns]
    for cells in compress(rest, map(is_time, others)):
        raise ValueError(f"column {cells.name!r} holds dates or times; choose it as x")
    values = [read_numbers(cells, decimal, usual, notes) for cells in rest]
    if not is_time(first):
        return [read_numbers(x, decimal, usual, notes), *values], None
    complete = np.isfinite(values).all(axis=0) & np.array(list(map(bool, x.text)))
    times = np.full(len(complete), np.nan)
    if not complete.any():
        return [times, *values], None
    x = Cells(x.name, list(compress(x.text, complete)), x.lines[complete])
    if re.fullmatch(CLOCK, first):
        times[complete], origin = read_clock(x)
        notes.append(f"x is seconds since {origin}")
    else:
        times[complete], origin = read_dates(x)
        notes.append(f"x is days since {origin}")
    return [times, *values], origin
