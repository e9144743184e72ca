"""Read a column of cells as clock times, or as dates with one order of day, month and year."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from itertools import count

import numpy as np

from ..language import _
from .numbers import Cells, Vector, marks

Moments = tuple[np.ndarray, bool]  # microseconds since the year 1, and whether they had zones

SECOND = 1_000_000  # whole microseconds keep differences exact
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# For strptime, once a date's parts are joined by blanks.
ORDERS = (
    "%Y %m %d",  # 2024 02 27
    "%d %m %Y",
    "%m %d %Y",
    "%d %m %y",  # 27 02 24
    "%m %d %y",
    "%y %m %d",
    "%Y %m",  # 2024 02
    "%m %Y",
    "%Y %b %d",  # 2024 Feb 27
    "%d %b %Y",
    "%b %d %Y",
    "%d %b %y",  # Excel's 27-Feb-24
    "%b %d %y",
    "%Y %b",  # 2024 Feb
    "%b %Y",
)

# A date's groups are its three parts, and its time of day.
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
ENDING = r"st|nd|rd|th|(?<=[a-z])[a-z]{1,6}"  # the th of 27th, or the ruary of February
PART = rf"(\d{{1,4}}|{MONTH})(?:{ENDING})?"
TWO_PARTS = rf"{PART}[-/. 年]{{1,3}}{PART}"  # 2024-02, 27 Feb, or 2024年2
THIRD_PART = r"[-/., 月]{1,3}(\d{1,4})日?"  # -27, or 月27日
TIME_OF_DAY = r"(?:T|,? +)(\d\d?:.{2,30})"  # T14:30; CLOCK checks it
TWO_NUMBERS = r"\d+ +\d+$"  # 12 2024, which is no date
DATE = rf"(?i)(?!{TWO_NUMBERS}){TWO_PARTS}(?:{THIRD_PART}|月)?(?:{TIME_OF_DAY})?"

HOUR_AND_MINUTE = r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d(?:\.\d+)?)"  # 14:30, or 1:30.5
AND_SECOND = r":(?P<second>[0-5]\d(?:[.,]\d+)?)"  # :05, or :05,25
OFFSET = r"(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?"  # +08:00, or -05
ZONE = rf"(?P<zone>z|utc|gmt|{OFFSET})"
CLOCK = rf"(?i){HOUR_AND_MINUTE}(?:{AND_SECOND})? ?(?P<half>[ap]m)? ?{ZONE}?"

NINES = str.maketrans("012345678", "999999999")  # a text's shape: each of its digits as a 9
ISO_SHAPE = r"9999-99-99([T ]99:99(:99(\.9{1,6})?)?)?"
SHORT = r"\d+:[\d.]+"  # a time of only two parts, as 1:30 is
HOURS = r"(?i)\bh+:m"  # in a column's name
MINUTES = r"(?i)(?<!:)\b(m+|min):s"
SHORT_UNIT = r"(?i)[(\[（/] ?(s|secs?|seconds|mins?|minutes)\b"  # as in "time (min)"


def is_time(cell: str) -> bool:
    """Whether `cell` has the shape of a date or a clock time, and not that of a number."""
    return bool(re.fullmatch(DATE, cell) or re.fullmatch(CLOCK, cell)) and not marks(cell)


def read_clock(cells: Cells) -> tuple[Vector, str]:
    """Convert a column to seconds since its earliest time, and name that."""
    short = np.array([bool(re.fullmatch(SHORT, cell)) for cell in cells.text])
    not_a_time = _("{cell} is not a clock time; write it as 14:30 or 14:30:05")
    ticks, _zoned = _ticks(cells.text, cells, not_a_time)
    if re.search(MINUTES, cells.name):
        ticks[short] //= 60
    elif short.all() and not re.search(HOURS, cells.name) and _may_be_stopwatch(ticks, cells.name):
        raise cells.error(
            -1, _("{cell} may count hours or minutes; put h:mm or m:ss in the column's name")
        )
    past_midnight = np.diff(ticks) <= -DAY // 2  # so long a step back is a new day
    ticks[1:] += DAY * np.cumsum(past_midnight)
    steps = np.diff(ticks, prepend=ticks[0])
    if (steps > 0).any():
        problem = _(
            "{cell} goes back in time, so its day is unclear; sort the rows or add the dates"
        )
        cells.check(steps >= 0, problem)
    hours, rest = divmod(int(ticks.min()), HOUR)
    if hours < 0:  # a zone's offset took it back before midnight
        hours %= 24
    within_hour = (datetime.min + timedelta(microseconds=rest)).time().isoformat()
    origin = f"{hours:02}" + within_hour.removeprefix("00")
    return (ticks - ticks.min()) / SECOND, origin


def _may_be_stopwatch(ticks: np.ndarray, name: str) -> bool:
    """Whether times such as 1:30, read as hours and minutes, look unlike times of day."""
    small_hours = ticks.min() < HOUR and ticks.max() < 12 * HOUR
    fractions = (ticks % MINUTE).any()
    return bool(re.search(SHORT_UNIT, name) or small_hours or ticks.max() > DAY or fractions)


def read_dates(cells: Cells) -> tuple[Vector, str]:
    """Convert a column to days since its earliest date, and name that."""
    ticks, is_zoned = _iso_moments(cells.text) or _moments(cells)
    start = int(ticks.min())
    origin = (datetime.min + timedelta(microseconds=max(start, 0))).isoformat()
    origin = origin + "+00:00" if is_zoned else origin.removesuffix("T00:00:00")
    return (ticks - start) / DAY, origin


def _iso_moments(text: list[str]) -> Moments | None:
    """A logger's stamps all differ, and NumPy reads this form of them ten times as fast."""
    shape = text[0].translate(NINES)
    if re.fullmatch(ISO_SHAPE, shape) and "".join(text).translate(NINES) == shape * len(text):
        with suppress(ValueError):
            ticks = np.array(text, "datetime64[us]") - np.datetime64(datetime.min)
            return ticks.astype(int), False
    return None


def _moments(column: Cells) -> Moments:
    """Read dates in any form, each distinct cell only once."""
    firsts: dict[str, int] = {}  # the row on which each distinct cell first appears
    # This is firsts.setdefault(cell, row) for every row, without a slow Python loop.
    first_rows = np.fromiter(map(firsts.setdefault, column.text, count()), int)
    distinct = list(firsts.values())
    cells = Cells(column.name, list(firsts), np.take(column.lines, distinct))
    matches = list(map(re.compile(DATE).fullmatch, cells.text))
    not_a_date = _(
        "{cell} is not a date; write the dates as year-month-day, such as 2024-01-31 or "
        "2024-01-31 14:30"
    )
    cells.check(matches, not_a_date)
    parts = [match.groups("") for match in matches if match]
    ticks, zoned = _ticks([part[-1] or "0:00" for part in parts], cells, not_a_date)
    cells.check((ticks <= DAY) | zoned, not_a_date)
    cells.check(
        zoned == zoned[0], _("{cell} mixes times with and without a zone; give all or none one")
    )
    days = _days([" ".join(part[:3]).strip() for part in parts], cells)
    ticks += DAY * np.array([day.toordinal() - 1 for day in days])
    return ticks[np.searchsorted(distinct, first_rows)], zoned[0]


def _ticks(times: list[str], cells: Cells, problem: str) -> np.ndarray:
    """Return a row for each result of `_clock`."""
    clocks = list(map(cache(_clock), times))
    cells.check(clocks, problem)
    return np.array(clocks).T


def since(origin: str, text: str, name: str, last: float) -> float:
    """One more time, for the column `name`. A clock time falls before the `last` x if it can."""
    if "-" in origin:
        _days_since, moment = read_dates(Cells(name, [text], [0]))
        elapsed = datetime.fromisoformat(moment) - datetime.fromisoformat(origin)
        return elapsed / timedelta(days=1)
    both, _earliest = read_clock(Cells(name, [origin, text], [0, 0]))
    seconds = float(both[1] - both[0])
    next_day = seconds + DAY / SECOND
    return next_day if seconds < 0 and next_day <= last else seconds


def _days(days: list[str], cells: Cells) -> list[datetime]:
    """Read the days in the one order that fits them all."""
    # Those who write 01.02.2024 never put the month first.
    dotted = re.match(r"\d\d?\.", cells.text[0])
    orders = [order for order in ORDERS if not (dotted and order.startswith("%m %d"))]
    readings = [_read(days, order) for order in orders]
    best = max(readings, key=len)
    if len(best) < len(days):
        raise cells.error(
            len(best),
            _(
                "{cell} is not a date in this column's order; write the dates as "
                "year-month-day, such as 2024-01-31 or 2024-01-31 14:30"
            ),
        )
    for rival in readings:
        if len(rival) == len(best) and rival != best:
            row = next(i for i in range(len(best)) if best[i] != rival[i])
            raise cells.error(
                row,
                _(
                    "{cell} is an ambiguous date ({one} or {other}); write the dates as "
                    "year-month-day, such as 2024-01-31 or 2024-01-31 14:30"
                ),
                one=best[row].date(),
                other=rival[row].date(),
            )
    row = best.index(max(best))
    if best[row] > datetime.now() and str(best[row].year) not in days[row]:
        raise cells.error(
            row,
            _(
                "{cell} is an ambiguous date, as it has no century; write the dates as "
                "year-month-day, such as 2024-01-31 or 2024-01-31 14:30"
            ),
        )
    return best


def _read(days: list[str], order: str) -> list[datetime]:
    """Read the days up to the first that is not a date in this order."""
    parse = cache(datetime.strptime)
    reading = []
    with suppress(ValueError):
        for day in days:
            reading.append(parse(day, order))
    return reading


def _clock(text: str) -> tuple[int, bool] | None:
    """Return the microseconds since midnight (in UTC, given a zone), and whether it has a zone."""
    match = re.fullmatch(CLOCK, text)
    if not match:
        return None
    hours = int(match["hour"])
    if match["half"]:
        if hours > 12:
            return None
        hours %= 12
        if match["half"].lower() == "pm":
            hours += 12
    offset = 60 * int(match["zone_hour"] or 0) + int(match["zone_minute"] or 0)
    if match["sign"] == "-":
        offset = -offset
    minutes = 60 * hours + float(match["minute"]) - offset
    second = (match["second"] or "0").replace(",", ".")
    seconds = 60 * minutes + float(second)
    return round(seconds * SECOND), match["zone"] is not None
