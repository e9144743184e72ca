"""Leave out the rows that the file itself marks as no measurement, and refuse doubtful ones."""

import re
from collections.abc import Collection

import numpy as np

from .numbers import Vector

# Nothing is measured as one of these by chance, while a price may well be 9999.
CERTAIN = r"-(99\.9+|9{3,}(\.9+)?|999\.25|[67]999|3276[78])|-?(1e\+(3[08]|99)|9\.91?e\+37)"
DOUBTFUL = r"-99|99\.99|9{3,}(\.9+)?|[67]999|3276[78]|65535"
FAR = 0.5  # the rest of a column reaches less than this share of a doubtful code
VERY_FAR = 0.1  # and of a certain one: a whole order of magnitude short
SUMMARY = re.compile(
    r"(grand |sub-? ?)?totals?|sum|mean|average|avg"
    r"|(zwischen)?summe|gesamt|mittelwert|moyenne|[合总小]计|平均值?|均值",
    re.IGNORECASE,
)
# These count only under a summary: alone, Std is a standard and SD is South Dakota.
SPREAD = r"(?i)sd|sem?|std|std?\.? ?dev|median|min|max|count|streuung|[eé]cart.type|标准偏?差"
ROUNDING = 0.01  # a mean is seldom written to fewer than three digits


def find_codes(values: Vector, screened: np.ndarray, lines: np.ndarray, name: str) -> list[float]:
    """List the codes for a missing value at either end of a column, far from the rest."""
    rest = values[screened & np.isfinite(values)]
    suspects = []
    while len(rest) and (ends := [end for end in (rest.min(), rest.max()) if _is_code(end)]):
        suspects.append(ends[0])
        rest = rest[rest != ends[0]]
    codes = []
    for code in suspects if len(rest) else []:
        reach = (rest / code).max()
        if reach < VERY_FAR and re.fullmatch(CERTAIN, f"{code:.12g}"):
            codes.append(code)
        elif reach < FAR:
            line = lines[screened & (values == code)][0]
            raise ValueError(
                f"line {line}, column {name!r}: {code:.12g} may be a code for "
                f"a missing value; if so, set missing to {code:.12g}, and if it is a measurement, "
                "to none (--missing none, or missing=[])"
            )
    return codes


def _is_code(value: float) -> bool:
    return bool(re.fullmatch(f"{CERTAIN}|{DOUBTFUL}", f"{value:.12g}"))


def count_measurements(
    y: Vector, lines: np.ndarray, labels: dict[int, str], keep: Collection[int], notes: list[str]
) -> int:
    """Count the rows above the last ones that have `labels` such as 'Total', given by line."""
    labelled = np.isin(lines, [line for line in labels if line not in keep])
    count = len(np.trim_zeros(~labelled, "b"))
    if not count:  # a label that every row has is a category
        return len(y)
    # "Average" is also a grade, between "poor" and "good".
    grades = [line for line in lines[labelled] if labels[line].lower() == "average"]
    if set(lines[count:]) <= set(grades):
        is_mean = np.isclose(y[count:], y[:count].mean(), rtol=ROUNDING)
        count = count if is_mean.all() else len(y)
    inside = lines[:count][labelled[:count]]
    for line in inside:
        if line not in grades:
            raise ValueError(
                f"line {line} is labelled {labels[line]!r}, so it may sum up other rows; if so, "
                f"add {line} to drop (--drop), and if it is a measurement, to keep (--keep)"
            )
    if len(inside):
        notes.append(f"kept line {inside[0]}, labelled 'average'; if it is a mean, add it to drop")
    if count < len(y):
        line = lines[count]
        notes.append(f"left out the summary from line {line} on, labelled {labels[line]!r}")
    return count
