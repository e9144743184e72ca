"""Read a column of cells as clock times, or as dates with one order of day, month and year."""

import re
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .numbers import Cells, Vector, marks, plain

HOUR = 3_600_000_000  # whole microseconds keep differences exact
DAY = 24 * HOUR
MONTHS = "january february march april may june july august september october november december"
NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
DATE = (
    r"(?i)(?!\d+ +\d+$)"  # which is two numbers
    rf"(\d{{1,4}}|{NAME})(?:st|nd|rd|th)?[-/. 年]{{1,3}}(\d{{1,4}}|{NAME})(?:st|nd|rd|th)?"
    r"(?:[-/., 月]{1,3}(\d{1,4})日?|月)?(?:(?:T|,? +)(\d\d?:.{2,30}))?"
)
CLOCK = (
    r"(?i)(\d{1,3}):([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]m)?"
    r" ?(z|utc|gmt|([+-])(\d\d):?(\d\d)?)?"
)
HOURS, MINUTES = r"(?i)\bh+:m", r"(?i)(?<!:)\b(m+|min):s"  # in a column's name
SHORT_UNIT = r"(?i)[(\[（/] ?(s|secs?|seconds|mins?|minutes)\b"  # as in "time (min)"
ADVICE = "write the dates as year-month-day, such as 2024-01-31 or 2024-01-31 14:30"


def is_time(cell: str) -> bool:
    """Whether `cell` has the shape of a date or a clock time, and not that of a number."""
    return bool(re.fullmatch(DATE, cell) or re.fullmatch(CLOCK, cell)) and not marks(cell)


def read_clock(cells: Cells, keep: NDArray[np.bool_]) -> tuple[Vector, str]:
    """Convert a column to seconds since the earliest time in the rows to `keep`, and name it."""
    rows = np.flatnonzero(keep)
    ticks, short = np.zeros_like(rows), np.zeros(len(rows), bool)
    for index, row in enumerate(rows.tolist()):
        if not (time := _clock(cell := plain(cells.text[row]))):
            raise cells.error(row, "is not a clock time; write it as 14:30 or 14:30:05")
        ticks[index], short[index] = time[0], bool(re.fullmatch(r"\d+:[\d.]+", cell))
    if re.search(MINUTES, cells.name):
        ticks[short] //= 60
    elif (
        short.all() and not re.search(HOURS, cells.name) and _may_be_a_stopwatch(ticks, cells.name)
    ):
        problem = "may count hours or minutes; put h:mm or m:ss in the column's name"
        raise cells.error(rows[-1], problem)
    ticks[1:] += DAY * np.cumsum(np.diff(ticks) <= -DAY // 2)  # so long a step back is midnight
    steps = np.diff(ticks)
    if (steps < 0).any() and (steps > 0).any():
        problem = "goes back in time, so its day is unclear; sort the rows or add the dates"
        raise cells.error(rows[(steps < 0).argmax() + 1], problem)
    seconds = np.full(len(keep), np.nan)
    seconds[rows] = (ticks - ticks.min()) / 1e6
    hours, rest = divmod(int(ticks.min()), HOUR)
    origin = (datetime.min + timedelta(microseconds=rest)).time().isoformat()
    return seconds, f"{hours % 24 if hours < 0 else hours:02}{origin[2:]}"


def _may_be_a_stopwatch(ticks: NDArray[np.int64], name: str) -> bool:
    """Whether times such as 1:30, read as hours and minutes, look unlike times of day."""
    small_hours = ticks.min() < HOUR and ticks.max() < 12 * HOUR
    fractions = (ticks % (HOUR // 60)).any()
    return bool(re.search(SHORT_UNIT, name) or small_hours or ticks.max() > DAY or fractions)


def read_dates(cells: Cells, keep: NDArray[np.bool_]) -> tuple[Vector, str]:
    """Convert a column to days since the earliest date in the rows to `keep`, and name it."""
    split, clock = re.compile(DATE).fullmatch, cache(_clock)
    days: dict[tuple[str, ...], int] = {}  # each distinct day, and the first row that has it
    first = np.full(len(cells.text), -1)
    ticks = np.zeros(len(cells.text), dtype=np.int64)
    zoned = None
    for index, cell in enumerate(map(plain, cells.text)):
        if not cell:
            continue
        match = split(cell)
        if not match or not (time := clock(match[4] or "0:00")) or time[0] > DAY and not time[1]:
            raise cells.error(index, f"is not a date; {ADVICE}")
        if zoned is not None and zoned != time[1]:
            raise cells.error(index, "mixes times with and without a zone; give all or none one")
        first[index] = days.setdefault(match.group(1, 2, 3), index)
        ticks[index], zoned = time
    ordinals = np.zeros_like(ticks)
    ordinals[list(days.values())] = _ordinals(days, cells)
    ticks += (ordinals[first] - 1) * DAY
    start = int(ticks[keep].min())
    origin = (datetime.min + timedelta(microseconds=max(start, 0))).isoformat()
    origin = origin + "+00:00" if zoned else origin.removesuffix("T00:00:00")
    return np.where(keep, (ticks - start) / DAY, np.nan), origin


def since(origin: str, text: str, name: str, last: float) -> float:
    """One more time, for the column `name`. A clock time falls before the `last` x if it can."""
    both, lines = np.ones(2, bool), np.arange(2)
    if "-" in origin:
        days = read_dates(Cells(name, [text, origin], lines), both)[0]
        return float(days[0] - days[1])
    seconds = float(np.diff(read_clock(Cells(name, [origin, text], lines), both)[0])[0])
    next_day = seconds + DAY / 1e6
    return next_day if seconds < 0 and next_day <= last else seconds


def _ordinals(days: dict[tuple[str, ...], int], cells: Cells) -> list[int]:
    """Number the days in the one order that fits them all."""
    rows = list(days.values())
    # Those who write 01.02.2024 never put the month first.
    dotted = re.match(r"\s*\d\d?\.", cells.text[rows[0]])
    orders = ["dmy", "ymd"] if dotted else ["dmy", "mdy", "ymd"]
    readings: list[list[int]] = [[] for _ in orders]
    for order, reading in zip(orders, readings):
        for parts in days:
            if not (ordinal := _ordinal(parts, order)):
                break
            reading.append(ordinal)
    best = max(readings, key=len)
    if len(best) < len(rows):
        raise cells.error(rows[len(best)], f"is not a date in this column's order; {ADVICE}")
    for rival in readings:
        if len(rival) == len(best) and rival != best:
            row, *both = next(found for found in zip(rows, best, rival) if found[1] != found[2])
            either = " or ".join(str(date.fromordinal(day)) for day in both)
            raise cells.error(row, f"is an ambiguous date ({either}); {ADVICE}")
    for parts, row, day in zip(days, rows, best):
        if day > date.today().toordinal() and str(date.fromordinal(day).year) not in parts:
            raise cells.error(row, f"is an ambiguous date, as it has no century; {ADVICE}")
    return best


def _ordinal(parts: tuple[str, ...], order: str) -> int | None:
    """Number one day, or return None if it is not a date in this order."""
    a, b, c = parts
    if len(a) == 4 and a.isdigit():
        year, month, day = a, b, c or "1"
    elif not c:
        year, month, day = b if len(b) == 4 else "", a, "1"
    elif order == "ymd":
        year, month, day = a, b if b.isdigit() else "", c  # 27-Feb-24 is Excel's day-month-year
    else:
        year, month, day = (c, b, a) if order == "dmy" else (c, a, b)
    for number, name in enumerate(MONTHS.split() if month.isalpha() else [], 1):
        if name.startswith(month.lower()):
            month = str(number)
    try:
        century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000  # as in POSIX
        ordinal = date(century + int(year), int(month), int(day)).toordinal()
    except ValueError:
        return None
    return ordinal if len(year) in (2, 4) else None


def _clock(text: str) -> tuple[int, bool] | None:
    """Return the microseconds since midnight (in UTC, given a zone), and whether it has a zone."""
    match = re.fullmatch(CLOCK, text)
    if not match or (match[4] and int(match[1]) > 12):
        return None
    hour, minute, second, half, zone, sign, zone_hour, zone_minute = match.groups("0")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if match[4] else int(hour)
    offset = (60 * int(zone_hour) + int(zone_minute)) * (-1 if sign == "-" else 1)
    seconds = 60 * (60 * hours + float(minute) - offset) + float(second.replace(",", "."))
    return round(seconds * 1e6), zone != "0"
