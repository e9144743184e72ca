"""Turn a table that runs across the page, so that each point has a line."""

import re
from itertools import takewhile

from ..language import _
from .layout import (
    SAMPLE_CHARACTERS,
    Row,
    Top,
    distinct,
    filled,
    is_words,
    key,
    split_top,
    value_places,
)
from .numbers import is_word, plain
from .source import Merge, Notes, Page, as_csv

Rows = dict[int, Row]  # by their lines

ACROSS_ROWS = 3  # x, y, and error bars or the number of the trial
YEAR_SIGN = r"(?<=\b\d{4})年(?!\w| \d\d?月)"  # of 2024年, but not of 2024年3月


def upright(page: Page, wanted: set[str], notes: Notes) -> Page:
    """Turn a table if the `wanted` names are its rows', or if it plainly runs across."""
    top = _top(page)
    if top is None:
        return page
    rows = _named_rows(top, wanted) or _few_long_rows(top)
    if not rows:
        return page
    line = min(rows)
    if len(set(map(len, rows.values()))) > 1:
        raise ValueError(
            _("the rows from line {line} on differ in length; write NA for a gap", line=line)
        )
    notes.append(
        _(
            "the table on line {line} of the file runs across, so it was turned on its "
            "side, where line 1 is the labels and line 2 is the first point",
            line=line,
        )
    )
    text = as_csv(zip(*rows.values()), top.separator)
    return Page(text, page.separators, _turned_merges(page.merges, rows, top))


def row_names(page: Page) -> list[str]:
    """List the rows' labels, if the table may run across."""
    top = _top(page)
    if top is None:
        return []
    rows = _labelled_rows(top)
    wide = all(len(row) - 1 > len(rows) for row in rows.values())
    headed = any(is_words(cells) and filled(cells) >= top.width for cells in top.rows)
    return _labels(rows) if wide or not headed else []


def _top(page: Page) -> Top | None:
    """Split a table that is short enough to be turned. A year in it is then a number."""
    if len(page.text) > SAMPLE_CHARACTERS:
        return None
    return split_top(re.sub(YEAR_SIGN, "", page.text), page.separators)


def _named_rows(top: Top, wanted: set[str]) -> Rows:
    """The rows as long as the `wanted` ones, if those are labels of rows and not of columns."""
    if not wanted:
        return {}
    if any(wanted <= set(map(key, top.names(cells))) for cells in filter(is_words, top.rows)):
        return {}
    rows = _labelled_rows(top)
    lengths = dict(zip(map(key, _labels(rows)), map(len, rows.values())))
    if not wanted <= set(lengths):
        return {}
    wanted_lengths = {lengths[name] for name in wanted}
    return {line: row for line, row in rows.items() if len(row) in wanted_lengths}


def _few_long_rows(top: Top) -> Rows:
    """The rows of a table that has two or three long ones, and no header."""
    if not 1 < len(top.data) <= ACROSS_ROWS:
        return {}
    first = top.data[0]
    table = slice(first, top.data[-1] + 1)
    titles = [filled(cells) for cells in top.rows[:first] if top.names(cells)]
    rows = _join_labels(dict(zip(top.lines[table], top.rows[table])), top.separator)
    wide = all(len(value_places(row)) > len(rows) for row in rows.values())
    named = all(row[0] for row in rows.values())
    is_bare_pair = len(rows) == 2 and top.width > ACROSS_ROWS  # x above y, with no labels
    return rows if wide and (named or is_bare_pair) and top.width not in titles else {}


def _labelled_rows(top: Top) -> Rows:
    """The rows that have a label and then numbers, if there are two or more."""
    rows = {}
    for line, cells in zip(top.lines, top.rows):
        label = cells[: _label_width(cells)]
        numbers = [cell for cell in cells if plain(cell) and not is_word(cell)]
        if any(map(is_word, label)) and len(numbers) > 1:
            rows[line] = cells
    return _join_labels(rows, top.separator) if len(rows) > 1 else {}


def _labels(rows: Rows) -> list[str]:
    return distinct([" ".join(row[0].split()) for row in rows.values()])


def _label_width(cells: Row) -> int:
    return len(list(takewhile(lambda cell: is_word(cell) or not cell.strip(), cells)))


def _join_labels(rows: Rows, separator: str) -> Rows:
    """Join the words that start each row, such as 't' and '(s)', into one cell."""
    widths = list(map(_label_width, rows.values()))
    is_grid = separator != " " and len(set(map(len, rows.values()))) == 1
    if is_grid:  # an empty first value is then a gap, and no part of its row's label
        widths = [min(widths)] * len(rows)
    return {
        line: [" ".join(cells[:width]).strip(), *cells[width:]]
        for (line, cells), width in zip(rows.items(), widths)
    }


def _turned_merges(merges: list[Merge], rows: Rows, top: Top) -> list[Merge]:
    """Where the merged cells of these rows are, once the rows are columns."""
    turned = []
    for merge in merges:
        line = merge.lines.start
        if line in rows:
            place = list(rows).index(line)
            joined = len(top.rows[top.lines.index(line)]) - len(rows[line])
            lines = range(merge.places.start - joined + 1, merge.places.stop - joined + 1)
            cell = re.sub(YEAR_SIGN, "", merge.cell)
            turned.append(Merge(cell, lines, range(place, place + 1)))
    return turned
