"""Split text into rows of cells. Every format passes through here."""

import csv
import re
from collections.abc import Iterable, Iterator

Row = tuple[int, list[str]]

# A spreadsheet error such as #N/A or #DIV/0! is a cell, not a comment.
COMMENT = r"""\s*"?(?:#(?![nN]/[aA]|[A-Z/0]{3,6}[!?]|##+[,;\t] ?[-\d])|```)"""
RULE = r"(?=[\W_]*$).*[-=+*_~─═]{3}"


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
