"""Leave out the rows that the file itself marks as no measurement, and refuse doubtful ones."""

import re
from collections.abc import Collection

import numpy as np

from ..language import _
from .numbers import Vector
from .source import Notes

# Codes for a missing value, as they are written with 12 digits.
ALL_NINES = r"9{3,}(\.9+)?"  # 999, 9999 or 999.99
LOGGER_LIMIT = r"6999|7999|32767|32768"
HUGE = r"1e\+30|1e\+38|1e\+99|9\.9e\+37|9\.91e\+37"
# Nothing is measured as one of these by chance, while a price may well be 9999.
CERTAIN = rf"-(99\.9+|999\.25|{ALL_NINES}|{LOGGER_LIMIT})|-?({HUGE})"
DOUBTFUL = rf"-99|99\.99|65535|{ALL_NINES}|{LOGGER_LIMIT}"
MOST_LISTED = 20  # lines in one refusal
FAR = 0.5  # the rest of a column reaches less than this share of a doubtful code
VERY_FAR = 0.1  # and of a certain one: a whole order of magnitude short
SUMMARY = re.compile(
    r"(grand |sub-? ?)?totals?|sum|mean|average|avg"
    r"|(zwischen)?summe|gesamt|mittelwert|moyenne|[合总小]计|平均值?|均值",
    re.IGNORECASE,
)
# These count only under a summary: alone, Std is a standard and SD is South Dakota.
SPREAD = r"(?i)sd|sem?|std|std?\.? ?dev|median|min|max|count|streuung|[eé]cart.type|标准偏?差"


def blank_codes(
    values: Vector,
    lines: np.ndarray,
    name: str,
    missing: Collection[float] | None,
    keep: Collection[int],
    notes: Notes,
) -> None:
    """Turn the `missing` codes, or else the usual ones, into NaN, except on the lines to `keep`."""
    screened = np.where(np.isin(lines, list(keep)), np.nan, values) if len(keep) else values
    for code in _find_codes(screened, lines, name) if missing is None else missing:
        found = screened == code
        if found.any():
            values[found] = np.nan
            notes.append(
                _(
                    "took {code:.12g} in column {name!r} (first on line {line}) as a code for a "
                    "missing value",
                    code=code,
                    name=name,
                    line=lines[found][0],
                )
            )


def _find_codes(values: Vector, lines: np.ndarray, name: str) -> list[float]:
    """List the codes for a missing value at either end of a column, far from the rest."""
    rest = values[np.isfinite(values)]
    suspects = []
    while len(rest):
        if _is_code(rest.min()):
            code = rest.min()
        elif _is_code(rest.max()):
            code = rest.max()
        else:
            break
        suspects.append(code)
        rest = rest[rest != code]
    if not len(rest):  # there is nothing for them to be far from
        return []
    codes = []
    for code in suspects:
        reach = (rest / code).max()
        if reach < VERY_FAR and re.fullmatch(CERTAIN, f"{code:.12g}"):
            codes.append(code)
        elif reach < FAR:
            raise ValueError(
                _(
                    "line {line}, column {name!r}: {code:.12g} may be a code for a missing value; "
                    "if so, set missing to {code:.12g}, and if it is a measurement, to none "
                    "(--missing none, or missing=[])",
                    line=lines[values == code][0],
                    name=name,
                    code=code,
                )
            )
    return codes


def _is_code(value: float) -> bool:
    return bool(re.fullmatch(f"{CERTAIN}|{DOUBTFUL}", f"{value:.12g}"))


def find_summary(lines: np.ndarray, labels: dict[int, str], notes: Notes) -> np.ndarray:
    """Return the last `lines`, if they have `labels` such as 'Total'."""
    measured = np.setdiff1d(lines, list(labels), assume_unique=True)
    if not len(measured):  # a label that every row has is a category
        return measured
    # "Average" is also a grade, between "poor" and "good".
    averages = [line for line in labels if labels[line].lower() == "average"]
    if averages and averages[0] < measured[-1]:
        notes.append(
            _(
                "kept line {line}, labelled 'average'; to leave out a mean, use drop",
                line=averages[0],
            )
        )
        measured = np.union1d(measured, averages)
    summary = np.setdiff1d(lines, measured, assume_unique=True)
    if len(summary):
        line = summary[0]
        if line < measured[-1]:
            listing = " ".join(map(str, summary[:MOST_LISTED]))
            raise ValueError(
                _(
                    "line {line} is labelled {label!r}, so it may sum up other rows; if so, add "
                    "{listing} to drop (--drop), and if it is a measurement, to keep (--keep)",
                    line=line,
                    label=labels[line],
                    listing=listing,
                )
            )
        notes.append(
            _(
                "left out the summary from line {line} on, labelled {label!r}; keep reads it",
                line=line,
                label=labels[line],
            )
        )
    return summary
