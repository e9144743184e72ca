"""Recognise numbers that are not measurements: missing-value codes and summary rows."""

import re
from itertools import zip_longest

import numpy as np

from .layout import key
from .numbers import Vector, is_word

NINES = {float("9" * whole + "." + "9" * part) for whole in range(3, 10) for part in range(5)}
LIMITS = {32767, 32768, 65535, 9.9e37, 9.91e37, 1e30, 1e38, 1e99}  # of integers and instruments
CODES = [-99, -99.9, -99.99, -99.999, 99.99, -999.25, *NINES, *LIMITS]
CODES += [-code for code in NINES | LIMITS]
FAR = 5  # in steps between the nearest values: no trend jumps so far
SUMMARY = r"(?:(?:grand )?totals?|sum|mean|average|合计|总计|平均值?) ?:?"
SUMMARY_ROWS = 10
ROUNDING = 0.02  # of the SD: any coarser, and ordinary rows would pass for a mean
# How many rows a summary may stand under: fewer add up by chance; more are not summed by hand.
LABELLED, UNLABELLED = range(3, 2_000_000), range(4, 100_000)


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
def count_summaries(
    x: Vector, y: Vector, lines: np.ndarray, tail: dict[int, list[str]], places: list[int]
) -> int:
    """Count the last rows that sum up those above. `tail` has their cells, by line."""
    rows = [tail[line] for line in lines[-len(tail) :] if line in tail]
    columns = [list(cells) for cells in zip_longest(*rows, fillvalue="")]
    for count in range(min(SUMMARY_ROWS, len(rows) - 2), 0, -1):
        labels = [cells for cells in columns if _is_new_word(cells[-count], cells[:-count])]
        if any(re.fullmatch(SUMMARY, key(cells[-count])) for cells in labels):
            return count
        if any(_breaks_pattern(cells, count) for cells in columns[: min(places)]):
            return count
        if len(x) - count in (LABELLED if labels else UNLABELLED):
            both = _matches(x, count) & _matches(y, count)
            telling = both[0] if labels else both[0, :4]  # a minimum or a median is also a row
            if telling.any() and both.any(axis=1).mean() > (0.5 if labels else 0.9):
                return count
    return 0


def _is_new_word(cell: str, above: list[str]) -> bool:
    return is_word(cell) and not re.search(r"\d", cell) and cell not in above


def _breaks_pattern(labels: list[str], count: int) -> bool:
    """Whether labels that were numbered or empty end in `count` different words."""
    above, last = labels[:-count], labels[-count:]
    numbered = not any(_is_new_word(cell, []) for cell in above)
    return numbered and _is_new_word(last[0], []) and len(set(last)) == count < len(above)


def _matches(values: Vector, count: int) -> np.ndarray:
    """Tabulate which statistics of the rows above each of the last values is, to its digits."""
    above, last = values[:-count], values[-count:, None]
    sd, n = above.std(ddof=1), len(above)
    statistics = [above.mean(), above.sum(), sd, above.std(), sd / n**0.5, sd**2, n]
    statistics += [above.min(), above.max(), np.median(above), np.ptp(above)]
    decimals = [[len(np.format_float_positional(v).partition(".")[2])] for v in values[-count:]]
    digit = np.maximum(0.51 * 0.1 ** np.array(decimals), 1e-12 * abs(last))
    return abs(last - statistics) <= np.minimum(digit, ROUNDING * sd)
