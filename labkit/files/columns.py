"""Choose two columns of a table and return them as arrays."""

import re
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..language import _
from .across import row_names, upright
from .body import amend, collect, find_labels, load_plain, note_comments, table_text, usual_marks
from .dates import CLOCK, is_time, read_clock, read_dates, since
from .layout import SAMPLE_CHARACTERS, Layout, key, split_top
from .numbers import Cells, Vector, is_word, plain, read_numbers
from .repeats import fill_merged, refuse_blanks
from .screen import blank_codes, find_summary
from .source import Notes, Page, Source, load

# Columns with NaN for gaps, their lines, and the origin if x is dates or times.
Parsed = tuple[list[Vector], np.ndarray, str | None]

DATE_NAME = r"(?i)\b(date|day)\b|日期"
SERIAL_DATE = 40_000  # a spreadsheet's number for a day in 2009
# NIST's "Data:  y  x": two names or more, above a line that starts with a number.
HEADING_NAMES = r"( +[A-Za-z]\w*){2,} *\n"
DATA_HEADING = rf"(?m)^Data:(?={HEADING_NAMES}\s*[-+.\d])"
STAMPED_PAIR = r"(?m)\d -> -?\d+,\d+$"  # Arduino's "10:00:01.100 -> 0,2"
ROW_NUMBERS = ("", "rownames", "unnamed: 0")  # as R and pandas head them
MOST_NAMES = 30  # that a refusal lists
LONGEST_NAME = 40  # characters of each
# A note says what was done. After a semicolon that is not in a quoted name, it may give advice.
FINDING = r"""(?:'[^']*'|"[^"]*"|[^;；])*"""


class NoChoice(ValueError):
    """The file is good, but x and y have yet to be chosen."""


@dataclass(frozen=True, eq=False)
class Columns:
    """The complete rows of two columns, in the file's order, and what was done to them."""

    x: Vector
    y: Vector
    x_name: str
    y_name: str
    notes: tuple[str, ...]
    dropped: int  # rows with a missing value
    origin: str | None  # the ISO date or clock time from which x counts
    lines: np.ndarray
    sigma: Vector | None = None

    @property
    def x_label(self) -> str:
        """The name of x, with its unit and origin if it was converted."""
        if self.origin is None:
            return self.x_name
        if "-" in self.origin:
            return _("{name} (days since {origin})", name=self.x_name, origin=self.origin)
        return _("{name} (seconds since {origin})", name=self.x_name, origin=self.origin)

    def without_advice(self) -> "Columns":
        """The same for a report, whose reader has no use for the notes' advice on options."""
        return replace(self, notes=tuple(re.findall(FINDING, note)[0] for note in self.notes))

    def place(self, text: str) -> float:
        """The x of a number; or of a date or a clock time, written as a file may write it."""
        with suppress(ValueError):
            return float(text)
        if not self.origin:
            raise ValueError(_("cannot take {text!r} as an x; give a number", text=text))
        if is_time(plain(text)):
            with suppress(ValueError, TypeError):  # only one of the two may have a zone
                return since(self.origin, plain(text), self.x_name, self.x.max())
        raise ValueError(
            _(
                "cannot take {text!r} as an x; give a number, or a value like {origin}",
                text=text,
                origin=self.origin,
            )
        )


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
        raise ValueError(_("the decimal mark must be '.' or ',', not {decimal!r}", decimal=decimal))
    notes: Notes = []
    asked = [x, y] if sigma is None else [x, y, sigma]
    wanted = {key(str(name)) for name in asked if name}
    page = _open(source, encoding, decimal, sheet, notes)
    turned = upright(page, wanted, notes)
    text, separators, merges = turned
    preface = notes.copy()  # which sheet or table the lines of a refusal are counted in
    try:
        if len(drop) or len(keep):
            text = amend(text, drop, keep, notes)
        text = _settle_stamps(text, decimal)
        layout = split_top(text, separators).layout(wanted, notes)
        places = _choose(layout, asked, row_names(page) if turned is page else [], notes)
        names = [layout.names[place] for place in places]
        text = fill_merged(text, merges, places)
        body = table_text(text, layout, places[0], notes)
        note_comments(text, layout.separator, notes)
        values, lines, origin = _parse(body, layout, places, decimal, notes)
        if re.search(DATE_NAME, names[0]) and (values[0] > SERIAL_DATE).any():
            notes.append(
                _("{name!r} is read as plain numbers; write dates as 2024-01-31", name=names[0])
            )
        if missing is None or not np.isnan(list(missing)).any():
            refuse_blanks(body, layout, places[0], values, lines)
        elif len(missing) == 1:  # nan alone says nothing of the codes
            missing = None

        measured = 1 if origin else 0  # a time is never a code
        for name, column in zip(names[measured:], values[measured:]):
            blank_codes(column, lines, name, missing, keep, notes)
        rows = np.all([np.isfinite(column) for column in values], axis=0)
        if not rows.any():
            raise ValueError(
                _(
                    "no row has values for {x!r} and {y!r}; choose other columns",
                    x=names[0],
                    y=names[1],
                )
            )
        dropped = _note_gaps(lines[~rows], notes)
        if len(layout.names) > len(places):  # another column may hold labels such as 'Total'
            labels = find_labels(body, layout, keep)
            if labels:
                rows &= ~np.isin(lines, find_summary(lines[rows], labels, notes))
        if not rows.all():
            lines = lines[rows]
            values = [column[rows] for column in values]
        bars = None
        if sigma is not None:
            bars = values[2]
            _check_bars(bars, lines, names[2])
    except ValueError as error:
        kind = NoChoice if isinstance(error, NoChoice) else ValueError
        raise kind(_("; ").join([*preface, str(error)])) from None
    return Columns(
        x=values[0],
        y=values[1],
        x_name=names[0],
        y_name=names[1],
        notes=tuple(notes),
        dropped=dropped,
        origin=origin,
        lines=lines,
        sigma=bars,
    )


def _note_gaps(gaps: np.ndarray, notes: Notes) -> int:
    """Say that the rows on these lines were dropped, and return how many they are."""
    dropped = len(gaps)
    if dropped == 1:
        notes.append(_("dropped 1 row with a missing value (first on line {line})", line=gaps[0]))
    elif dropped:
        notes.append(
            _(
                "dropped {dropped:,} rows with a missing value (first on line {line})",
                dropped=dropped,
                line=gaps[0],
            )
        )
    return dropped


def _check_bars(bars: Vector, lines: np.ndarray, name: str) -> None:
    wrong = lines[bars <= 0]
    if len(wrong):
        raise ValueError(
            _(
                "line {line}, column {name!r}: an error bar must be above zero; correct it or "
                "leave it empty",
                line=wrong[0],
                name=name,
            )
        )


def column_names(
    source: Source, *, encoding: str | None = None, sheet: str | None = None
) -> list[str]:
    """List the columns that hold data, by distinct names that `read_columns` accepts."""
    page = _open(source, encoding, decimal=None, sheet=sheet, notes=[])
    return _data_names(upright(page, wanted=set(), notes=[]))


def choices(source: Source, *, sheet: str | None = None) -> list[str]:
    """List what x and y may be: the rows if the table may run across, and then the columns."""
    page = _open(source, encoding=None, decimal=None, sheet=sheet, notes=[])
    turned = upright(page, wanted=set(), notes=[])
    rows = row_names(page) if turned is page else []
    return list(dict.fromkeys([*rows, *_data_names(turned)]))


def _data_names(page: Page) -> list[str]:
    layout = split_top(page.text, page.separators).layout(wanted=set(), notes=[])
    return [layout.names[place] for place in _data_places(layout)]


def _open(
    source: Source, encoding: str | None, decimal: str | None, sheet: str | None, notes: Notes
) -> Page:
    """Load the file, without what NIST writes above its table."""
    text, separators, merges = load(source, encoding, sheet, notes)
    if decimal == ",":
        separators = separators.replace(",", "") + ","  # the comma comes last
    heading = re.search(DATA_HEADING, text[:SAMPLE_CHARACTERS])
    if heading:
        above = text.count("\n", 0, heading.start())
        text = "\n" * above + text[heading.end() :]
        notes.append(_("read the table under 'Data:', on line {line}", line=above + 1))
    return Page(text, separators, merges)


def _settle_stamps(text: str, decimal: str | None) -> str:
    """Part a time stamp from the two numbers after it, unless they may be one number."""
    top = text[:SAMPLE_CHARACTERS]
    pair = re.search(STAMPED_PAIR, top) if " -> " in top else None  # the search stops at each digit
    if pair and not decimal:
        line = text.count("\n", 0, pair.start()) + 1
        raise ValueError(
            _(
                "line {line} is ambiguous, as it may end in one number or two; set decimal to "
                "',' for one, or to '.' for two",
                line=line,
            )
        )
    return text.replace(" -> ", ",") if pair and decimal == "." else text


def _data_places(layout: Layout) -> list[int]:
    """Find the columns with any number in them, or failing two, all the columns."""
    every = list(range(len(layout.names)))
    places = [place for place in every if not all(map(is_word, layout.columns[place]))]
    return places if len(places) > 1 else every


def _counts_rows(layout: Layout, place: int) -> bool:
    """Whether a column is the row numbers that R and pandas write."""
    unnamed = key(layout.header[place]) in ROW_NUMBERS
    return unnamed and layout.columns[place][:1] in (["0"], ["1"])


def _find(name: str, names: list[str], listing: str) -> int:
    """The place of a column: by its exact name, or in any letter case, or by its number."""
    found = [place for place, own in enumerate(names) if own == name]
    if not found:
        found = [place for place, own in enumerate(names) if key(own) == key(name)]
    if not found:
        found = [place for place in range(len(names)) if str(place + 1) == name]
    if len(found) == 1:
        return found[0]
    if listing.isascii():
        raise ValueError(
            _("there is no column {name!r}; choose from {listing}", name=name, listing=listing)
        )
    raise ValueError(
        _(
            "there is no column {name!r}; choose from {listing} (if these look garbled, "
            "give the encoding)",
            name=name,
            listing=listing,
        )
    )


def _listing(names: list[str]) -> str:
    return ", ".join(repr(name[:LONGEST_NAME]) for name in names[:MOST_NAMES])


def _choose(layout: Layout, asked: list[str | None], rows: list[str], notes: Notes) -> list[int]:
    """Return the places of the asked columns, filling in x and y if there is no choice.

    A refusal offers the labels of the `rows` too.
    """
    names = layout.names
    places = _data_places(layout)
    listing = _listing([names[place] for place in places])
    if rows:
        listing = _(
            "the rows {rows} if the table runs across, or else from the columns {columns}",
            rows=_listing(rows),
            columns=listing,
        )
    chosen = [None if name is None else _find(str(name).strip(), names, listing) for name in asked]
    empty = [
        place for place, name in enumerate(layout.header) if name and not layout.columns[place]
    ]
    spare = len({*places, *empty}) > len(asked)
    rest = [place for place in places if place not in chosen]
    if spare and rest and layout.header and _counts_rows(layout, rest[0]):
        del rest[0]
    if None in chosen and len(rest) != chosen.count(None):
        raise NoChoice(
            _("the file does not show what to fit; choose x and y from {listing}", listing=listing)
        )
    if [key(names[place]) for place in rest] == ["y", "x"]:
        rest.reverse()
    found = [rest.pop(0) if place is None else place for place in chosen]
    if found[0] == found[1]:
        raise ValueError(
            _("x and y are both {name!r}; choose another for one of them", name=names[found[0]])
        )
    if spare and None in chosen:
        notes.append(
            _(
                "took {x!r} as x and {y!r} as y, as the other columns are empty or count the rows",
                x=names[found[0]],
                y=names[found[1]],
            )
        )
    return found


def _parse(
    body: str, layout: Layout, places: list[int], decimal: str | None, notes: Notes
) -> Parsed:
    """Read the columns at these places: by NumPy if it can, or else cell by cell."""
    usual = {decimal} if decimal else usual_marks(layout)
    values, lines = load_plain(body, layout, places, usual)
    if values and values[0].dtype == float:
        return values, lines, None
    if values:
        with suppress(ValueError):  # the careful reading below tidies the cells, or refuses them
            return _timed(
                Cells(layout.names[places[0]], values[0].tolist(), lines), values[1:], notes
            )
    x, *rest = collect(body, layout, places)
    for cells in rest:
        if is_time(cells.first):
            raise ValueError(
                _("column {name!r} holds dates or times; choose it as x", name=cells.name)
            )
    values = [read_numbers(cells, decimal, usual, notes) for cells in rest]
    if is_time(x.first):
        return _timed(x, values, notes)
    return [read_numbers(x, decimal, usual, notes), *values], x.lines, None


def _timed(x: Cells, values: list[Vector], notes: Notes) -> Parsed:
    """The same for an x of dates or times, which counts from the earliest complete row."""
    complete = np.isfinite(values).all(axis=0) & np.fromiter(map(bool, x.text), bool)
    times = np.full(len(complete), np.nan)
    origin = None
    if complete.any():
        used = Cells(x.name, list(compress(x.text, complete.tolist())), x.lines[complete])
        if re.fullmatch(CLOCK, x.first):
            times[complete], origin = read_clock(used)
            notes.append(_("x is seconds since {origin}", origin=origin))
        else:
            times[complete], origin = read_dates(used)
            notes.append(_("x is days since {origin}", origin=origin))
    return [times, *values], x.lines, origin
