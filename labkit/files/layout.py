"""Work out a table's separator, column names and first data line from the top of the file."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from .dates import is_date
from .numbers import marks, plain
from .rows import Row, split_rows

SEPARATORS = "\t;,|，； "  # in order of preference; the space stands for any run of blanks
SAMPLE_ROWS, SAMPLE_CHARACTERS = 1000, 250_000
BRACKETED = r"[(\[（].*[)\]）]"


class Layout(NamedTuple):
    """Where the data are. `header` is empty if the columns have no names."""

    separator: str
    header: list[str]
    width: int
    start: int
    sample: list[list[str]]


def key(name: str) -> str:
    """Spell a column name so that letter case and spacing do not matter."""
    return " ".join(name.split()).casefold()


def find_layout(text: str, separator: str | None, wanted: list[str], notes: list[str]) -> Layout:
    """Find the table in `text`. The `wanted` names help to tell the header from other lines."""
    top = text[:SAMPLE_CHARACTERS]
    if len(text) > len(top):
        top = top.rpartition("\n")[0]
    trials = [_Trial(top, s) for s in separator or SEPARATORS if s in top or s == " "]
    trials = [trial for trial in trials if trial.data]
    if not trials:
        raise ValueError(
            "the file has no rows of data; it needs two columns of numbers, "
            "separated by commas, semicolons, tabs or spaces"
        )
    most = max(trial.pairs for trial in trials)
    best = min((trial for trial in trials if 2 * trial.pairs >= most), key=_Trial.untidiness)
    return best.layout(top, wanted, notes)


def _is_value(cell: str) -> bool:
    return bool(marks(plain(cell))) or is_date(plain(cell))


def _is_words(cells: list[str]) -> bool:
    """Whether a row may be names. One that has only cells like 'NA' or '5 kg' is data."""
    named = any(re.match(r"[^-+$€£¥.\d]|--", plain(cell)) for cell in cells)
    return named and not any(map(_is_value, cells))


def _filled(cells: list[str]) -> int:
    """Count the cells up to the last that is not empty."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


class _Trial:
    """The top of the file, split at one candidate separator."""

    def __init__(self, top: str, separator: str) -> None:
        self.separator = separator
        self.rows: list[Row] = []
        with suppress(ValueError):  # broken quoting is reported when the data are read
            self.rows.extend(islice(split_rows(top, separator, strict=False), SAMPLE_ROWS))
        values = [sum(map(_is_value, cells)) * (len(cells) > 1) for _, cells in self.rows]
        self.pairs = sum(count > 1 for count in values)
        self.data = [i for i, count in enumerate(values) if count > bool(self.pairs)]
        if not self.data:  # cells such as "5 kg" deserve an error that points at them
            digits = [sum(bool(re.search(r"\d", c)) for c in cells) for _, cells in self.rows]
            self.data = [i for i, count in enumerate(digits) if count > 1]
        if self.data:
            widths = {i: _filled(self.rows[i][1]) for i in self.data}
            self.width = Counter(widths.values()).most_common(1)[0][0]
            self.first = next(i for i in self.data if widths[i] == self.width)

    def untidiness(self) -> tuple[int, int]:
        """Count the rows of odd width from the header on, then the words in a data row."""
        above = self.rows[self.first - 1][1] if self.first else []
        headed = _is_words(above) and _filled(above) == self.width
        odd = sum(_filled(cells) != self.width for _, cells in self.rows[self.first :])
        words = sum(bool(plain(cell)) and not _is_value(cell) for cell in self.rows[self.first][1])
        return odd + (not headed), words

    def is_data(self, cells: list[str]) -> bool:
        """Tell a row of data, even one with a gap or a bad cell, from a title."""
        return not _is_words(cells) and (_filled(cells) == self.width or not _is_words(cells[:1]))

    def names(self, cells: list[str]) -> list[str]:
        """Return a row as column names, or nothing if it does not fit the data."""
        names = [" ".join(cell.split()) for cell in cells]
        if self.separator == " " and len(names) > self.width:
            names = re.findall(r"\S+(?: [(\[][^()\[\]]*[)\]])?", " ".join(names))  # "time (s)"
            if len(names) != self.width:
                return []
        if self.separator in " \t;" and len(names) == self.width - 1 > 1:
            below = [self.rows[i][1][0].strip() for i in self.data[:2]]
            if below in (["0", "1"], ["1", "2"]):
                return ["", *names]  # R's write.table gives its row numbers no header cell
        return names if _filled(names) > 1 else []

    def header(self, wanted: list[str], notes: list[str]) -> int | None:
        """Find the header among the rows."""
        if any(not _is_value(name) for name in wanted):
            for i in [*range(self.first, -1, -1), *range(self.first + 1, len(self.rows) - 1)]:
                if set(map(key, wanted)) <= set(map(key, self.names(self.rows[i][1]))):
                    return i
        rows = [cells for _, cells in self.rows[: self.first]]
        above = [i for i, cells in enumerate(rows) if _is_words(cells) and self.names(cells)]
        if len(above) > 1 and all(re.fullmatch(f"{BRACKETED}|-*", c) for c in rows[above[-1]]):
            return above[-2]
        if len(above) > 1 and (line := self.rows[above[-1]][0]) == self.rows[above[-2]][0] + 1:
            notes.append(f"took line {line} as the header, not line {line - 1}")
        return above[-1] if above else None

    def layout(self, top: str, wanted: list[str], notes: list[str]) -> Layout:
        """Split the rows into what comes before the table, its header and its data."""
        rows, at = self.rows, self.header(wanted, notes)
        if at is not None and at + 1 < len(rows):
            header, first = self.names(rows[at][1]), at + 1
            line, cells = rows[first]
            if _is_words(cells) and len(cells) > 1 and first + 1 < len(rows):
                notes.append(f"skipped line {line}, below the header, as a row of units")
                first += 1
        else:
            first = next(i for i, row in enumerate(rows) if i == self.first or self.is_data(row[1]))
            header = self.commented_header(top, rows[first][0])
        sample = [cells for _, cells in rows[first:]]
        width = len(header) or max(self.width, 2)
        return Layout(self.separator, header, width, rows[first][0], sample)

    def commented_header(self, top: str, start: int) -> list[str]:
        """Read names from a comment just above the data, as `numpy.savetxt` writes them."""
        above = top.split("\n")[start - 2].strip() if start > 1 else ""
        if self.separator == "," and self.width == 2 and re.fullmatch(r"\w+", above):
            cells = [cell for _, row in self.rows[self.first :] for cell in row]
            if all(cell.lstrip("-").isdigit() for cell in cells):
                raise ValueError(
                    f"line {start - 1} has one name, so the commas below it may be decimal marks; "
                    "if there are two columns, name both"
                )
        if above.startswith("#"):
            for _, cells in split_rows(above.lstrip("# "), self.separator, strict=False):
                if _is_words(cells) and _filled(self.names(cells)) == self.width:
                    return self.names(cells)
        return []
