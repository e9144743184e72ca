"""An x that is written once for several rows: in a merged cell, or with blanks under it."""

import csv

import numpy as np

from ..language import _
from .layout import Layout, split_rows
from .numbers import Vector, is_word
from .source import Merge, as_csv

# Fewer blanks than both of these are taken for missing values.
MANY_BLANKS = 2
SHARE_OF_BLANKS = 0.1


def fill_merged(text: str, merges: list[Merge], places: list[int]) -> str:
    """Write a merged x or error bar beside each of its y. A merged y is only one measurement."""
    x, y, *bars = places
    shared = [merge for merge in merges if merge.places.start in (x, *bars)]
    if not shared:
        return text
    rows = list(csv.reader(text.split("\n")))
    for merge in shared:
        if is_word(merge.cell):
            continue
        for cells in rows[merge.lines.start : merge.lines.stop - 1]:  # those under the first
            if y < len(cells) and cells[y]:
                cells[merge.places.start] = merge.cell
    return as_csv(rows, ",")


def refuse_blanks(
    body: str, layout: Layout, place: int, values: list[Vector], lines: np.ndarray
) -> None:
    """Refuse many empty cells between the values of x, which is the column at this `place`."""
    has_x = np.isfinite(values[0])
    has_y = np.isfinite(values[1])
    between_blanks = layout.separator == " "  # where a y with no x is taken for the first cell
    lone = has_x != has_y if between_blanks else has_y & ~has_x
    many = max(MANY_BLANKS, SHARE_OF_BLANKS * len(lines))
    complete = lines[has_x & has_y]
    if lone.sum() < many or not len(complete):
        return
    # Under the last x there may be totals, and an NA says that its value is missing.
    suspects = set(lines[lone & (complete[0] < lines) & (lines < complete[-1])].tolist())
    blanks = []
    for line, cells in split_rows(body.split("\n"), layout.separator, layout.start):
        is_short = between_blanks and len(cells) < len(layout.names)
        if line in suspects and (is_short or not "".join(cells[place : place + 1]).strip()):
            blanks.append(line)
    if len(blanks) >= many:
        raise ValueError(
            _(
                "{count:,} rows have an empty cell for {name!r} (first on line {line}); if they "
                "repeat the value above, write it on every row, and if it is unknown, set "
                "missing to nan (--missing nan) to leave them out",
                count=len(blanks),
                name=layout.names[place],
                line=blanks[0],
            )
        )
