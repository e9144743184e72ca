"""Recognise numbers that are not measurements: missing-value codes and summary rows."""

import re
from itertools import zip_longest

import numpy as np

from .numbers import Vector, is_word

NINES = {float("9" * whole + "." + "9" * part) for whole in range(3, 10) for part in range(5)}
LIMITS = {6999, 7999, 32767, 32768, 65535, 9.9e37, 9.91e37, 1e30, 1e38, 1e99}  # of devices
CODES = [-99, -99.9, -99.99, -99.999, 99.99, -999.25, *NINES, *LIMITS]
CODES += [-code for code in NINES | LIMITS]
FAR = 5  # in steps between the nearest values: no trend jumps so far
SUMMARY = r"(?i)\s*((grand )?totals?|sum|mean|average|合计|总计|平均值?)[ :]*"
SUMMARY_ROWS = 10
UNLABELLED = range(4, 100_000)  # fewer rows add up by chance; more are not summed by hand
ROUNDING = 0.02  # of the SD: any coarser, and ordinary rows would pass for a mean
HALF = 0.51  # of the last digit: the most that rounding moves a value, with room for float error
CHANCE = 1e-5  # for each statistic tried, so under 1e-4 in all
LABELLED_CHANCE = 1e-3  # beside a word that may be a mere remark


@np.errstate(all="ignore")
def find_codes(values: Vector) -> list[float]:
    """List the usual codes for a missing value that lie far from the rest of a column."""
    if np.fmin.reduce(values) not in CODES and np.fmax.reduce(values) not in CODES:
        return []
    rest, codes = np.setdiff1d(values[np.isfinite(values)], CODES), []
    for code in np.intersect1d(values, CODES) if len(rest) else []:
        nearest = rest[np.argsort(abs(rest - np.clip(code, rest[0], rest[-1])))[:2]]
        near, further = nearest[0], nearest[-1]
        growing = 0 < code / near <= 2 * near / further  # as in 1, 10, 100, 999
        if abs(code - near) > max(FAR * abs(near - further), abs(code) / 2) and not growing:
            codes.append(float(code))
    return codes


@np.errstate(all="ignore")
def find_summaries(
    x: Vector, y: Vector, lines: np.ndarray, labels: dict[int, list[str]], left: int
) -> tuple[list[int], list[int]]:
    """List the rows that sum up those above, and those that may.

    `labels` are the cells of the other columns, by line. The first `left` precede the data, where
    a word is a label; after the data it is more often a remark.
    """
    titled = _marked_rows(lines, {line: row[:left] for line, row in labels.items()})[0]
    worded, marked, named = _marked_rows(lines, labels)
    last = range(max(len(x) - SUMMARY_ROWS, 2), len(x))
    sure: list[int] = []
    doubtful, start = [], 0
    for row in sorted(marked.union(last)):
        labelled = row in marked or (row in worded and row - 1 in sure[-1:])
        if row < start or not (labelled or row in UNLABELLED):
            continue
        adds_up = labelled and _adds_up(y[start:row], y[row])
        if not adds_up and row not in last:
            continue
        run = _run(x, y, np.arange(start, row), row, labelled)
        if sure and not run:  # a grand total
            run = _run(x, y, np.delete(np.arange(row), sure), row, labelled)
        ends = row + len(run) == len(x)
        limit = LABELLED_CHANCE if labelled else CHANCE
        if row in named or ((labelled or ends) and np.prod(run) < limit) or (run and row in titled):
            start = row + 1
            # In the middle of a table, only a label tells an SD from the next row of data.
            while start < row + len(run) and (ends or start in worded):
                start += 1
            sure += range(row, start)
        elif adds_up or ends or (labelled and row == last[-1]):
            doubtful.append(row)
            start = row + 1
    return sure, doubtful


def _marked_rows(lines: np.ndarray, labels: dict[int, list[str]]) -> tuple[set[int], ...]:
    """Find rows with a lone word, those of them under a run of like labels, and last 'Total's."""
    first = int(np.searchsorted(lines, min(labels, default=lines[-1] + 1)))
    rows = [labels.get(line, []) for line in lines[first:].tolist()]
    worded, marked, named = set(), set(), set()
    for cells in zip_longest(*rows, fillvalue=""):
        kinds = [cell.strip("0123456789 ") for cell in cells] + [""]  # S1 is like S2
        for at in range(2, len(cells)):
            if kinds[at - 1] != kinds[at] != kinds[at + 1] and is_word(cells[at]):
                worded.add(first + at)
                if kinds[at - 2] == kinds[at - 1]:
                    marked.add(first + at)
        for at in range(2, len(cells))[-SUMMARY_ROWS:]:
            if re.fullmatch(SUMMARY, cells[at]) and cells[at] not in cells[:at]:
                named.add(first + at)
    return worded, marked | named, named


def _last_digit(value: float) -> float:
    decimals = len(np.format_float_positional(value).partition(".")[2])
    return max(0.1**decimals, 1e-12 * abs(value))


def _adds_up(above: Vector, value: float) -> bool:
    """Whether `value` is the sum or the mean of those `above`, to its digits."""
    misses = abs(value - above.sum() / np.array([1, len(above)]))
    return len(above) > 1 and misses.min() <= HALF * _last_digit(value)


def _run(x: Vector, y: Vector, block: np.ndarray, row: int, labelled: bool) -> list[float]:
    """For each row from `row` on that is a statistic of `block`, give the chance of a fluke."""
    if len(block) < (2 if labelled else UNLABELLED.start):
        return []
    above = np.array([x[block], y[block]])
    mean, sd, n = above.mean(axis=1), above.std(axis=1, ddof=1), len(block)
    telling = [mean, n * mean, sd, above.std(axis=1), sd / n**0.5, sd**2]
    # These are also ordinary rows, so they can follow a summary but are no evidence of one.
    others = [*np.percentile(above, [0, 50, 100], axis=1), np.ptp(above, axis=1), [n, n]]
    slope = np.cov(above)[0, 1] / sd[0] ** 2 if sd[0] else 0
    scatter = np.array([sd[0], (above[1] - slope * above[0]).std(ddof=1)])
    chances: list[float] = []
    for cells in zip(x[row : row + SUMMARY_ROWS], y[row:]):
        digit = np.array([_last_digit(cell) for cell in cells])
        rounded = labelled & (digit < 1)  # whole numbers are too often near a mean
        tolerance = np.minimum(HALF * digit, np.where(rounded, np.inf, ROUNDING * sd))
        matches = abs(np.array(telling + others) - cells) <= tolerance
        found = matches[: len(telling)].all(axis=1).any()
        if labelled and not chances:  # the mean or total of y may stand beside the mean or last x
            found = matches[:2, 1].any() and (matches[:2, 0].any() or cells[0] == above[0, -1])
        if found:
            # On a straight line the mean x brings the mean y, so y is judged by its residual.
            offset = cells - mean - [0, slope * (cells[0] - mean[0])]
            spread = np.sqrt(2 * np.pi) * np.maximum(scatter, abs(offset))
            chances.append(np.minimum(digit / spread, 1).prod())
        elif chances and matches.all(axis=1).any():
            chances.append(1)
        else:
            break
    return chances
