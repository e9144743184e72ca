"""Split text into rows of cells. Every format passes through here."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

Row = tuple[int, list[str]]

# A spreadsheet error such as #N/A or #DIV/0! is a cell, not a comment.
COMMENT = r"""\s*"?(?:#(?![nN]/[aA]|[A-Z/0]{3,6}[!?]|##+[,;\t] ?[-\d])|```)"""


def split_rows(text: str, separator: str, start: int = 1, *, strict: bool = True) -> Iterator[Row]:
    """Yield each row from line `start` on with its line number, except empty rows and comments."""
    # StringIO would hold four bytes for each character.
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")
    lines = islice(lines, start - 1, None)
    if "#" in text or "`" in text:
        is_comment = re.compile(COMMENT).match
        lines = ("" if is_comment(line) else line for line in lines)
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
        raise ValueError(
            f"line {line} has an unmatched quote or an overlong cell; correct or delete it"
        ) from None
