"""Find the table: it starts where the rows take on their usual shape, under the nearest names."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, islice, takewhile
from typing import NamedTuple

from .dates import is_time
from .numbers import is_word, marks, plain
from .source import as_csv

Row = tuple[int, list[str]]

# A spreadsheet error such as #N/A or #DIV/0!, or a colour such as #ff0000, is not a comment.
COMMENT = r"""\s*"?(?:#(?![nN]/[aA]|[A-Z/0]{3,6}[!?]|##+[,;\t] ?[-\d]|[\da-fA-F]{6}\b)|```)"""
RULE = r"(?=[\W_]*$).*([-=+*_~─═]{3}|:-|-:|\|-+\|)"  # Markdown's may be as short as |:-|-:|
SEPARATORS = "\t;,|，； "  # in order of preference; the space stands for any run of blanks
SAMPLE_ROWS, SAMPLE_CHARACTERS = 1000, 250_000
ACROSS_ROWS = 3  # x, y, and error bars or the number of the trial
UNIT = r"[(\[（].*[)\]）]|-*|%|°.?|℃|sec|min|([kMcmµμun]?(s|m|g|V|A|K|N|W|Hz|Pa|L|Ω))(/.*)?"


class Layout(NamedTuple):
    """Where the data are. `header` is empty if the columns have no names."""

    separator: str
    header: list[str]
    width: int
    start: int
    sample: list[list[str]]
    above: list[Row]  # the header and whatever precedes it


def split_rows(
    lines: Iterable[str], separator: str, start: int = 1, *, strict: bool = False
) -> Iterator[Row]:
    """Yield each row with its line, counted from `start`, except empty rows, rules and comments."""
    is_decoration = re.compile(f"{COMMENT}|{RULE}").match
    lines = ("" if is_decoration(line) else line + "\n" for line in lines)
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\u3000", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = start
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = start + reader.line_num
    except csv.Error:
        if strict:
            problem = "has an unmatched quote or an overlong cell; correct or delete it"
            raise ValueError(f"line {line} {problem}") from None


def key(name: str) -> str:
    """Spell a column name so that letter case and spacing do not matter."""
    return " ".join(name.split()).casefold()


def find_layout(text: str, separator: str | None, wanted: list[str], notes: list[str]) -> Layout:
    """Find the table in `text`. The `wanted` names help to tell the header from other lines."""
    return _best_trial(text, separator).layout(wanted, notes)


def upright(text: str, separator: str | None, notes: list[str]) -> str:
    """Turn a table that runs across the page, so that each point has a line. Leave any other."""
    if len(text) > SAMPLE_CHARACTERS:
        return text
    trial = _best_trial(text, separator)
    if not 1 < len(trial.data) <= ACROSS_ROWS:
        return text
    first = trial.data[0]
    titles = [filled(cells) for _, cells in trial.rows[:first] if trial.names(cells)]
    rows = [_labelled(cells) for _, cells in trial.rows[first : trial.data[-1] + 1]]
    wide = all(len(value_places(row)) > len(rows) for row in rows)
    named = all(row[0] for row in rows)
    if trial.width in titles or not wide or not (named or len(rows) == 2 and trial.width > 3):
        return text
    line = trial.rows[first][0]
    if len(set(map(len, rows))) > 1:
        raise ValueError(f"the rows from line {line} on differ in length; write NA for a gap")
    notes.append(f"the table on line {line} runs across, so its first point counts as line 2")
    return as_csv(zip(*rows), trial.separator)


def _labelled(cells: list[str]) -> list[str]:
    """Join the words that start a row, such as 't' and '(s)', into one cell."""
    label = list(takewhile(lambda cell: is_word(cell) or not cell.strip(), cells))
    return [" ".join(label).strip(), *cells[len(label) :]]


def _best_trial(text: str, separator: str | None) -> "_Trial":
    top = text[:SAMPLE_CHARACTERS]
    lines = (top.rpartition("\n")[0] if len(text) > len(top) else top).split("\n")
    trials = [_Trial(lines, s) for s in separator or SEPARATORS if s in top or s == " "]
    if not (trials := [trial for trial in trials if trial.data]):
        raise ValueError("the file has no rows of data; it needs two columns of numbers")
    most = max(trial.pairs for trial in trials)
    return min((trial for trial in trials if 2 * trial.pairs >= most), key=_Trial.untidiness)


def _is_value(cell: str) -> bool:
    return bool(marks(plain(cell))) or is_time(plain(cell))


def is_words(cells: list[str]) -> bool:
    """Whether a row may be names. One that has only cells like 'NA' or '5 kg' is data."""
    return any(map(is_word, cells)) and not any(map(_is_value, cells))


def filled(cells: list[str]) -> int:
    """Count the cells up to the last that is not empty."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def value_places(cells: list[str]) -> tuple[int, ...]:
    """List the places that hold values."""
    return tuple(place for place, cell in enumerate(cells) if _is_value(cell))


class _Trial:
    """The top of the file, split at one candidate separator."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self.lines = lines
        self.separator = separator
        self.rows: list[Row] = list(islice(split_rows(lines, separator), SAMPLE_ROWS))
        shapes = {
            i: value_places(cells) for i, (_, cells) in enumerate(self.rows) if len(cells) > 1
        }
        self.pairs = sum(len(shape) > 1 for shape in shapes.values())
        self.data = [i for i, shape in shapes.items() if len(shape) > bool(self.pairs)]
        if not self.data:  # cells such as "5 kg" deserve an error that points at them
            digits = [sum(bool(re.search(r"\d", c)) for c in cells) for _, cells in self.rows]
            self.data = [i for i, count in enumerate(digits) if count > 1]
        if self.data:
            uses = Counter(shapes[i] for i in self.data)
            self.first = max(self.data, key=lambda i: (uses[shapes[i]], len(shapes[i])))
            self.width = filled(self.rows[self.first][1])

    def untidiness(self) -> tuple[int, int]:
        """Count the rows of odd width from the header on, then the words in a data row."""
        above = self.rows[self.first - 1][1] if self.first else []
        headed = is_words(above) and filled(above) >= self.width
        widths = Counter(len(cells) for _, cells in self.rows[self.data[0] :])
        words = sum(bool(plain(cell)) and not _is_value(cell) for cell in self.rows[self.first][1])
        return widths.total() - max(widths.values()) + (not headed), words

    def is_data(self, cells: list[str]) -> bool:
        """Tell a row of data, even one with a gap or a bad cell, from a title or a setting."""
        return not is_words(cells) and (filled(cells) == self.width or not is_words(cells[:1]))

    def names(self, cells: list[str]) -> list[str]:
        """Return a row as column names, or nothing if it does not fit the data."""
        names = [" ".join(cell.split()) for cell in cells]
        if self.separator == " " and len(names) > self.width:
            names = re.findall(r"\S+(?: [(\[][^()\[\]]*[)\]])?", " ".join(names))  # "time (s)"
            return names if len(names) == self.width else []
        if self.separator in " \t;" and len(names) == self.width - 1 > 1:
            below = [self.rows[i][1][0].strip() for i in self.data[:2]]
            if below in (["0", "1"], ["1", "2"]):
                return ["", *names]  # R's write.table gives its row numbers no header cell
        return names if filled(names) > 1 else []

    def header(self, wanted: list[str]) -> int | None:
        """Find the row with the wanted names, or else the last row of words that are not units."""
        rows = [cells for _, cells in self.rows]
        if words := {key(name) for name in wanted if not _is_value(name)}:
            for i in [*range(self.first, -1, -1), *range(self.first + 1, len(rows))]:
                if words <= set(map(key, self.names(rows[i]))) and i + 1 < len(rows):
                    return i
        named = [i for i, cells in enumerate(rows) if is_words(cells) and self.names(cells)]
        above = [i for i in named if i < self.first]
        top = rows[self.first - 1] if self.first else []
        if not above and filled(top) == len(value_places(rows[self.first])) > 2 and is_word(top[0]):
            return self.first - 1  # names that are numbers, as in "dose,450,600"
        above = above or [i for i in named if i < self.data[len(self.data) // 2]]
        while len(above) > 1 and above[-2] == above[-1] - 1:
            if not all(re.fullmatch(UNIT, cell.strip()) for cell in rows[above[-1]]):
                break
            above.pop()
        return above[-1] if above else None

    def layout(self, wanted: list[str], notes: list[str]) -> Layout:
        """Split the rows into what comes before the table, its header and its data."""
        rows = self.rows
        at = self.header(wanted)
        if at is None:
            first = next(i for i, row in enumerate(rows) if i == self.first or self.is_data(row[1]))
            header = self.commented_header(rows[first][0])
        else:
            header = self.names(rows[at][1])
            first = at + 1
        above = rows[:first]
        chosen = [key(name) in map(key, wanted) for name in header]
        while first + 1 < len(rows):
            line, cells = rows[first]
            if not is_words(list(compress(cells, chosen)) if sum(chosen) > 1 else cells):
                break
            notes.append(f"skipped line {line}, below the header, as units")
            first += 1
        sample = [cells for _, cells in rows[first:]]
        return Layout(self.separator, header, self.width, rows[first][0], sample, above)

    def commented_header(self, start: int) -> list[str]:
        """Read names from a comment just above the data, as `numpy.savetxt` writes them."""
        above = self.lines[start - 2].strip() if start > 1 else ""
        below = self.lines[start - 1 :]
        if re.fullmatch(r"\w+", above) and all(re.fullmatch(r"(-?\d+,\d+)?", row) for row in below):
            problem = "has one name, so the commas below it may be decimal marks; name two columns"
            raise ValueError(f"line {start - 1} {problem}")
        if above.startswith("#"):
            for _, cells in split_rows([above.lstrip("# ")], self.separator):
                if is_words(cells) and filled(self.names(cells)) == self.width:
                    return self.names(cells)
        return []


def check_above(layout: Layout, notes: list[str]) -> None:
    """Name the rows of numbers above the table, and refuse them if they are a table too."""
    rows = [
        (line, value_places(cells)) for line, cells in layout.above if len(value_places(cells)) > 1
    ]
    table = [line for line, shape in rows if shape[0] == 0]  # a setting starts with its name
    if len(table) > 1:
        raise two_tables(table[0], layout.above[-1][0])
    if rows:
        notes.append(f"skipped the numbers above the table, from line {rows[0][0]} on")


def two_tables(first: int, second: int) -> ValueError:
    """Describe a table whose numbers start on line `first`, and a heading on line `second`."""
    return ValueError(
        f"a table starts on line {first} and another on line {second}; to join them, add "
        f"{second} to drop (--drop), and to read only one, drop or delete the other's lines"
    )
