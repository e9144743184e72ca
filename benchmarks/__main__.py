"""Measure everything, and write docs/performance.md. It takes about five minutes."""

import os
import platform
import re
import sys
import warnings
from collections.abc import Iterable
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from threadpoolctl import threadpool_info

from labkit.text import number
from scripts import browser

from . import auto, footprint, sliders, solvers
from .timing import Row

DOCS = Path(__file__).parent.parent / "docs"
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")

PAGE = """# Performance

`make bench` wrote this page, from one run on {machine}.

## Accuracy

Correct digits in the worst coefficient of each of NIST's polynomial reference sets. The last two
columns are labkit's standard errors and residual standard deviation. NIST certifies 15 digits.

{accuracy}

## Speed

The ratio is the fastest peer's time over labkit's. Of {goals} rows, {misses} miss, in bold.
Each time is the best of up to seven turns, taken alternately. Both sides start from x and y, and
coefficients are read. Unless the row says otherwise, x is evenly spread, y is noisy and λ is 0.001.

On a million points the peers are polars-ds's `lin_reg`, and NumPy's normal equations on
`chebvander`. On noise-free data, and on x with a long tail, labkit does a little more
work, to keep digits that those peers lose.

An "at worst" row is the slowest of 90 cases: 10 to 1,000 points; degrees 3 to 25; with and without
noise; and x that is even, years, log-normal, on 12 levels, or has one stray value. In those cases
labkit uses exact arithmetic, where the peer returns whatever float64 gives.

A slider's time is the median of 40, from a key press to the painted picture, in JupyterLab in
headless Chromium. The peers are `interact` drawing a two-panel figure, and bqplot moving one line.

{speed}

## Choosing the complexity

`auto_fit` against `RidgeCV` searched over degrees on standardised powers, on {curves} curves with
N from 10 to 200. Error is the RMS distance from the true curve. Its mean error is **{means:.2f}**
of the peer's (the mean of the ratios, case by case, is {ratios:.2f}). It is
**{faster:.1f}x** as fast, and its 95% interval holds {covered:.1%} of the true curve, on average.

## Large data

Extra memory is the peak that `tracemalloc` sees beyond the input.

{memory}

## Waiting

million.csv and dated.csv have a million rows. The hand-in has no work in it.

{waiting}
"""


def table(rows: Iterable[list[str]]) -> str:
    header, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{number(seconds * scale)} {unit}"


def missed(row: Row) -> bool:
    return row.ratio < (row.goal or 0)


def machine() -> str:
    about = Path("/proc/cpuinfo")
    model = about.exists() and re.search(r"model name\s*: (.*)", about.read_text(encoding="utf-8"))
    blas = next((i for i in threadpool_info() if i["user_api"] == "blas"), {})
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.processor()} "
        f"({platform.system()}), with\nPython {platform.python_version()}, "
        f"NumPy {version('numpy')} "
        f"and scikit-learn {version('scikit-learn')}. BLAS ran its {blas.get('architecture')} "
        f"kernels on {blas.get('num_threads')} threads"
    )


def main() -> None:
    if held_back := [name for name in HANDICAPS if name in os.environ]:
        sys.exit(f"unset {', '.join(held_back)}, which would hold the peers back")
    if "LABKIT_REFERENCE_DATA" not in os.environ or not browser.chromium():
        sys.exit("the benchmark needs Chromium and LABKIT_REFERENCE_DATA; see CONTRIBUTING.md")
    warnings.simplefilter("ignore")  # the peers warn of their own conditioning
    rows = []
    for row in chain(solvers.rows(), [footprint.reading()], sliders.rows()):
        print(f"{row.ratio:8.2f}x  {row.work}: {row.case}", flush=True)
        rows.append(row)
    speed = [["Work", "Case", "labkit", "Peer", "Its time", "Ratio", "Goal"]]
    for row in rows:
        ratio = f"**{number(row.ratio)}**" if missed(row) else number(row.ratio)
        times = duration(row.ours), row.peer, duration(row.theirs)
        speed.append([row.work, row.case, *times, ratio, number(row.goal or "")])
    means, ratios, faster, covered = auto.summary(auto.compare())
    page = PAGE.format(
        machine=machine(),
        accuracy=table(footprint.accuracy()),
        misses=sum(map(missed, rows)),
        goals=sum(row.goal is not None for row in rows),
        speed=table(speed),
        curves=len(auto.CURVES),
        means=means,
        ratios=ratios,
        faster=faster,
        covered=covered,
        memory=table(footprint.memory()),
        waiting=table(footprint.waiting()),
    )
    (DOCS / "performance.md").write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
