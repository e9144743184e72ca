"""Turn a path or uploaded bytes into text, within the size limits."""

import csv
import io
import os
import re
import warnings
import zipfile
import zlib
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple

from ..language import _

Source = str | os.PathLike[str] | bytes | bytearray | memoryview
Notes = list[str]  # each step of the reading adds what it left out or converted

SEPARATORS = "\t;,|，； "  # in order of preference; the space stands for any run of blanks
MAX_BYTES = 200_000_000
MAX_CELLS = 20_000_000
# Two column names are too little evidence to choose among a hundred code pages.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030", "cp1252"]
LETTERED_LINES = 100  # enough to tell the encoding
TABLE_ROWS = 3  # a cover sheet seldom has this many rows with two numbers
SHEET_SAMPLE = 1000  # rows that are searched for them
ZIP_START = b"PK\x03\x04"  # of an .xlsx or .ods file
XLS_START = b"\xd0\xcf\x11\xe0"
FILLED_CELL = rb'<c r="([A-Z]{1,3})\d+"[^<>/]*>'  # the AB of <c r="AB12">; an empty one ends in />
CELL_ROW = re.compile(rb'<c r="[A-Z]+(\d{1,9})')  # and its 12
# A style with one of Excel's own East Asian formats, such as 2024年3月1日. The releases of
# calamine for Python 3.10 do not know that these are dates.
ASIAN_DATE_STYLE = rb'(<xf [^<>]*?numFmtId=")(?:2[7-9]|3[0-6]|5[0-8])"'
PLAIN_DATE_STYLE = rb'\g<1>22"'


class Merge(NamedTuple):
    """A merged cell of a sheet, and the lines and the places in them that it covers."""

    cell: str
    lines: range
    places: range


class Page(NamedTuple):
    """A file or a sheet as text, and the separators that it may have."""

    text: str
    separators: str
    merges: list[Merge]


def load(source: Source, encoding: str | None, sheet: str | None, notes: Notes) -> Page:
    """Read `source` as text. A sheet's is separated by commas, with a line for each row."""
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        with open(os.path.expanduser(source), "rb") as file:
            data = file.read(MAX_BYTES + 1)
    limit(len(data), MAX_BYTES, _("bytes"))
    if data.startswith((ZIP_START, XLS_START)):
        chosen = _sheet(data, sheet, notes)
        rows = chosen.to_python(skip_empty_area=False)
        return Page(as_csv(rows, ","), ",", _merges(chosen, rows))
    if sheet is not None:
        raise ValueError(_("the file is text, which has no sheets; leave out the sheet option"))
    text = _decode(data.rstrip(b"\x1a"), encoding)  # DOS ends a file with Ctrl+Z
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise ValueError(
            _(
                "the file is not plain text; give its encoding (utf-16-le?), or save the table "
                "as CSV UTF-8 or as .xlsx without a password"
            )
        )
    return Page(text.lstrip("\ufeff"), SEPARATORS, [])


def limit(size: int, most: int, unit: str) -> None:
    if size > most:
        raise ValueError(
            _(
                "the file is over the limit of {most:,} {unit}; save a part of it",
                most=most,
                unit=unit,
            )
        )


def _decode(data: bytes, encoding: str | None) -> str:
    import chardet

    if not encoding:
        # Rows of digits say nothing of the encoding, and drown the few letters that do.
        lines = [] if data.isascii() else data.splitlines()
        lettered = (line for line in lines if not line.isascii())
        letters = b"\n".join(islice(lettered, LETTERED_LINES))
        encoding = chardet.detect(letters, include_encodings=ENCODINGS)["encoding"]
    if not encoding:
        raise ValueError(
            _(
                "the file is not text in a usual encoding; give its own, or save the table as "
                "CSV UTF-8 or as .xlsx without a password"
            )
        )
    try:
        return data.decode(encoding)
    except LookupError:
        raise ValueError(
            _("unknown encoding {encoding!r}; try utf-8, utf-16 or gbk", encoding=encoding)
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            _(
                "line {line} is not {encoding} text; give another encoding",
                line=line,
                encoding=encoding,
            )
        ) from None


def as_csv(rows: Any, separator: str) -> str:
    """Write rows of cells as text, a line for each."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_spell, row) for row in rows)
    return text.getvalue()


def _sheet(data: bytes, asked: str | None, notes: Notes) -> Any:
    """Return the sheet that is asked for, or else the first with a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    damaged = zipfile.BadZipFile, zlib.error, EOFError, OSError, UnicodeError, RuntimeError
    try:
        file = _unpack(data) if data.startswith(ZIP_START) else data
        book = CalamineWorkbook.from_filelike(io.BytesIO(file))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        choices = {str(number): name for number, name in enumerate(names, 1)}
        choices.update(zip(names, names))
        if not names or (asked is not None and str(asked) not in choices):
            raise ValueError(
                _("there is no sheet {asked!r}; choose from {names}", asked=asked, names=names)
            )
        with warnings.catch_warnings():
            # It asks for a keyword that the releases for Python 3.10 do not have.
            warnings.simplefilter("ignore", DeprecationWarning)
            candidates = names if asked is None else [choices[str(asked)]]
            sheet = max(map(book.get_sheet_by_name, candidates), key=_rows_of_numbers)
    except (*damaged, CalamineError):
        raise ValueError(
            _(
                "the file is not a readable workbook; save the table as CSV UTF-8 or as .xlsx "
                "without a password"
            )
        ) from None
    if asked is None and len(names) > 1:
        notes.append(
            _(
                "read the sheet {sheet!r}; to read another, set sheet to one of {names}",
                sheet=sheet.name,
                names=names,
            )
        )
    limit(sheet.total_height * sheet.total_width, MAX_CELLS, _("cells (rows times columns)"))
    return sheet


def _merges(sheet: Any, rows: list[list[Any]]) -> list[Merge]:
    """List the merged cells. calamine does not find those of an .ods file."""
    from python_calamine import CalamineError

    areas = None
    with suppress(CalamineError):
        areas = sheet.merged_cell_ranges
    return [
        Merge(_spell(rows[top][left]), range(top + 1, bottom + 2), range(left, right + 1))
        for (top, left), (bottom, right) in areas or []
        if top < len(rows) and left < len(rows[top])
    ]


def _unpack(data: bytes) -> bytes:
    """Copy an .xlsx or .ods archive, if it is within the limits, with its errors as text."""
    unpacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(unpacked, "w") as copy:
        limit(sum(part.file_size for part in packed.infolist()), MAX_BYTES, _("bytes unpacked"))
        if any(part.header_offset < 0 for part in packed.infolist()):
            raise zipfile.BadZipFile
        for part in set(packed.namelist()):
            xml = packed.read(part)
            if part.startswith("xl/worksheets/"):
                limit(_area(xml), MAX_CELLS, _("cells (rows times columns)"))
            if part == "xl/styles.xml":
                xml = re.sub(ASIAN_DATE_STYLE, PLAIN_DATE_STYLE, xml)
            # As text, #DIV/0! is reported as it is in a CSV; as an error it reads as empty.
            copy.writestr(part, xml.replace(b' t="e"', b' t="str"'))
    return unpacked.getvalue()


def _rows_of_numbers(sheet: Any) -> int:
    """Count the rows with digits in two cells, up to as many as make a table."""
    count = 0
    for row in sheet.to_python(nrows=SHEET_SAMPLE):
        with_digits = [cell for cell in row if re.search(r"\d", str(cell))]
        if len(with_digits) > 1:
            count += 1
    return min(count, TABLE_ROWS)


def _spell(cell: object) -> str:
    """Write a cell on one line, and a number so that its point cannot mean thousands."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        decimals = text.partition(".")[2]
        return text + "0" if len(decimals) == 3 and "e" not in text else text
    if isinstance(cell, timedelta):  # in hours, however many days they make
        hours, rest = divmod(cell, timedelta(hours=1))
        return str(hours) + str(rest).removeprefix("0")  # the rest is written as 0:30:00
    return " ".join(str(cell).split())


def _area(xml: bytes) -> int:
    """Count the cells from A1 to the farthest filled one, since calamine allocates them all."""
    columns = set(re.findall(FILLED_CELL, xml)) or {b"A"}
    last = max(columns, key=lambda letters: (len(letters), letters))
    width = 0
    for letter in last:  # A is 1, Z is 26 and AA is 27
        width = 26 * width + letter - ord("A") + 1
    last_cell_end = max(xml.rfind(b"</c>"), 0)
    last_cell_start = max(xml.rfind(b"<c ", 0, last_cell_end), 0)
    row = CELL_ROW.match(xml, last_cell_start)
    return width * int(row[1]) if row else 0
