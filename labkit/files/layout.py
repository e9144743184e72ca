"""Find the table: it starts where the rows take on their usual shape, under the nearest names."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, filterfalse, islice, zip_longest
from typing import NamedTuple

from ..language import _
from .dates import is_time
from .numbers import COLOUR, is_word, marks, plain
from .source import Notes

Row = list[str]  # its cells

# What may follow a # that does not start a comment.
SPREADSHEET_ERROR = r"[nN]/[aA]|[A-Z/0]{3,6}[!?]"  # #N/A, #DIV/0! or #NAME?
TOO_NARROW = r"##+[,;\t] ?[-\d]"  # a spreadsheet's ####, and then the next cell's number
COMMENT_SIGN = rf"#(?!{SPREADSHEET_ERROR}|{TOO_NARROW}|{COLOUR})"
COMMENT = rf'\s*"?(?:{COMMENT_SIGN}|```)'

NO_LETTER_OR_DIGIT = r"(?=[\W_]*$)"
STROKE = r"[-=+*_~─═]{3}"  # --- or ===
MARKDOWN_STROKE = r":-|-:|\|-+\|"  # which may be as short as |:-|-:|
RULE = rf"{NO_LETTER_OR_DIGIT}.*({STROKE}|{MARKDOWN_STROKE})"

SAMPLE_ROWS = 1000
SAMPLE_CHARACTERS = 250_000

BRACKETED = r"[(\[（].*[)\]）]"  # (s) or [kg]
SI_UNIT = r"[kMcmµμun]?(s|m|g|V|A|K|N|W|Hz|Pa|L|Ω)(/.*)?"  # kg, or m/s
OTHER_UNIT = r"-*|%|°.?|℃|sec|min"  # a blank or a dash stands for no unit
UNIT = f"{BRACKETED}|{OTHER_UNIT}|{SI_UNIT}"
NAME_AND_UNIT = r"\S+(?: [(\[][^()\[\]]*[)\]])?"  # time, or time (s)


class Layout(NamedTuple):
    """Where the data are."""

    separator: str
    header: Row  # as typed; empty if there is none
    names: Row  # a distinct one for each column
    start: int
    columns: list[list[str]]  # their first cells, as `plain` spells them, without the gaps


def split_rows(
    lines: Iterable[str], separator: str, start: int = 1, *, strict: bool = False
) -> Iterator[tuple[int, Row]]:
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
            raise ValueError(
                _(
                    "line {line} has an unmatched quote or an overlong cell; correct or delete it",
                    line=line,
                )
            ) from None


def key(name: str) -> str:
    """Spell a column name so that letter case and spacing do not matter."""
    return " ".join(name.split()).casefold()


def split_top(text: str, separators: str) -> "Top":
    """Split the top of the file at the separator that gives the tidiest table."""
    if len(text) > SAMPLE_CHARACTERS:
        text = text[:SAMPLE_CHARACTERS].rpartition("\n")[0]
    trials = [Top(text, s) for s in separators if s in text or s == " "]
    most = max((len(trial.data) for trial in trials), default=0)
    if not most:
        raise ValueError(
            _(
                "the file has no rows of data; it needs two columns of numbers, with any units "
                "in the header and not in the cells"
            )
        )
    plausible = [trial for trial in trials if 2 * len(trial.data) >= most]
    return min(plausible, key=Top.untidiness)


def _is_value(cell: str) -> bool:
    return bool(marks(plain(cell))) or is_time(plain(cell))


def is_words(cells: Row) -> bool:
    """Whether a row may be names. One that has only cells like 'NA' or '5 kg' is data."""
    return any(map(is_word, cells)) and not any(map(_is_value, cells))


def filled(cells: Row) -> int:
    """Count the cells up to the last that is not empty."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def value_places(cells: Row) -> tuple[int, ...]:
    """List the places that hold values."""
    return tuple(place for place, cell in enumerate(cells) if _is_value(cell))


class Top:
    """The top of the file, split at one separator. `data` are the rows with two values or more."""

    def __init__(self, text: str, separator: str) -> None:
        self.text = text.split("\n")
        self.separator = separator
        found = dict(islice(split_rows(self.text, separator), SAMPLE_ROWS))
        self.lines = list(found)
        self.rows = list(found.values())
        self.shapes = list(map(value_places, self.rows))
        self.data = [i for i, shape in enumerate(self.shapes) if len(shape) > 1]
        if self.data:
            uses = Counter(self.shapes)
            self.usual = max(self.data, key=lambda i: (uses[self.shapes[i]], len(self.shapes[i])))
            self.width = filled(self.rows[self.usual])
            self.above = self.rows[self.usual - 1] if self.usual else []

    def untidiness(self) -> tuple[int, int]:
        """Count the rows of odd width from the header on, then the words in a data row."""
        headed = is_words(self.above) and filled(self.above) >= self.width
        widths = Counter(map(len, self.rows[self.data[0] :]))
        words = sum(bool(plain(cell)) and not _is_value(cell) for cell in self.rows[self.usual])
        odd_rows = widths.total() - max(widths.values())
        if not headed:
            odd_rows += 1
        return odd_rows, words

    def is_data(self, cells: Row) -> bool:
        """Tell a row of data, even one with a gap or a bad cell, from a title or a setting."""
        return not is_words(cells) and (filled(cells) == self.width or not is_words(cells[:1]))

    def names(self, cells: Row) -> Row:
        """Return a row as column names, or nothing if it does not fit the data."""
        names = [" ".join(cell.split()) for cell in cells]
        if self.separator == " " and len(names) > self.width:
            names = re.findall(NAME_AND_UNIT, " ".join(names))
            return names if len(names) == self.width else []
        first_cells = [self.rows[i][0].strip() for i in self.data[:2]]
        counted = first_cells in (["0", "1"], ["1", "2"])
        one_short = len(names) > 1 and len(names) == self.width - 1
        if counted and one_short and self.separator in " \t;":
            return ["", *names]  # R's write.table gives its row numbers no header cell
        return names if filled(names) > 1 else []

    def header(self, wanted: set[str]) -> int | None:
        """Find the row with the wanted names, or else the last row of words that are not units."""
        rows = self.rows
        words = set(filterfalse(_is_value, wanted))
        if words:
            upwards = range(self.usual, -1, -1)
            downwards = range(self.usual + 1, len(rows))
            for i in [*upwards, *downwards]:
                if words <= set(map(key, self.names(rows[i]))) and i + 1 < len(rows):
                    return i
        named = [i for i, cells in enumerate(rows) if is_words(cells) and self.names(cells)]
        above = [i for i in named if i < self.usual]
        if not above and self.has_numbers_for_names():
            return self.usual - 1
        if not above:
            middle = self.data[len(self.data) // 2]
            above = [i for i in named if i < middle]
        for i in reversed(above):
            is_units = i - 1 in above and all(re.fullmatch(UNIT, cell.strip()) for cell in rows[i])
            if not is_units:
                return i
        return None

    def has_numbers_for_names(self) -> bool:
        """Whether the row above the data is a header like "dose,450,600" or "size,1,4,Total"."""
        places = self.shapes[self.usual]
        if len(places) < 3 or filled(self.above) != self.width or not is_word(self.above[0]):
            return False
        return any(is_word(self.above[place]) for place in places)

    def layout(self, wanted: set[str], notes: Notes) -> Layout:
        """Find the header and the data. The keys of the `wanted` names help to tell the header."""
        rows = self.rows
        at = self.header(wanted)
        if at is None:
            first = next(i for i, cells in enumerate(rows) if self.is_data(cells))
            header = self.commented_header(self.lines[first])
        else:
            header = self.names(rows[at])
            first = at + 1
        above = [i for i in self.data if i < first]
        table = [i for i in above if 0 in self.shapes[i]]  # a setting starts with its name
        if len(table) > 1:
            raise two_tables(self.lines[table[0]], self.lines[first - 1])
        if above == [at]:
            notes.append(_("took line {line} for the columns' names", line=self.lines[above[0]]))
        elif above:
            notes.append(
                _(
                    "skipped the numbers above the table, from line {line} on",
                    line=self.lines[above[0]],
                )
            )
        chosen = [key(name) in wanted for name in header]
        for cells in rows[first:-1]:
            looked_at = list(compress(cells, chosen)) if sum(chosen) > 1 else cells
            if not is_words(looked_at):
                break
            notes.append(
                _("skipped line {line}, below the header, as units", line=self.lines[first])
            )
            first += 1
        width = len(header) if header else self.width
        blank = [""] * width
        turned = zip_longest(blank, *rows[first:], fillvalue="")
        columns = [list(filter(None, map(plain, column))) for column in turned]
        return Layout(self.separator, header, distinct(header or blank), self.lines[first], columns)

    def commented_header(self, start: int) -> Row:
        """Read names from a comment just above the data, as `numpy.savetxt` writes them."""
        above = self.text[start - 2].strip() if start > 1 else ""
        below = self.text[start - 1 :]
        is_one_name = re.fullmatch(r"\w+", above)
        if is_one_name and all(re.fullmatch(r"(-?\d+,\d+)?", row) for row in below):  # 1,5
            raise ValueError(
                _(
                    "line {line} has one name, so the commas below it may be decimal marks; name "
                    "two columns",
                    line=start - 1,
                )
            )
        if above.startswith("#"):
            for _line, cells in split_rows([above.lstrip("# ")], self.separator):
                if is_words(cells) and filled(self.names(cells)) == self.width:
                    return self.names(cells)
        return []


def distinct(header: Row) -> Row:
    """Give each column a distinct name: its own, or else its position."""
    names = [name or str(number) for number, name in enumerate(header, 1)]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} (column {n})" for n, name in enumerate(names, 1)]


def two_tables(first: int, second: int) -> ValueError:
    """Describe a table whose numbers start on line `first`, and a heading on line `second`."""
    return ValueError(
        _(
            "a table starts on line {first} and another on line {second}; to join them, add "
            "{second} to drop (--drop), and to read only one, drop or delete the other's "
            "lines",
            first=first,
            second=second,
        )
    )
