"""Measure everything, and write docs/performance.md with its plot. It takes about five minutes."""

import os
import platform
import re
import sys
import warnings
from collections.abc import Iterable
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from matplotlib.axes import Axes
from threadpoolctl import threadpool_info

from labkit import plots
from labkit.plots import style
from labkit.text import number
from scripts import browser

from . import auto, footprint, sliders, solvers
from .timing import Row

DOCS = Path(__file__).parent.parent / "docs"
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")

PAGE = """# Performance

`make bench` wrote this page, from one run on {machine}.

![How many times faster than the fastest peer, for each case](performance.png)

## Accuracy

Correct digits in the worst coefficient of each of NIST's polynomial reference sets. The last two
columns are labkit's standard errors and residual standard deviation. NIST certifies 15 digits.

{accuracy}

## Speed

The ratio is the fastest peer's time over labkit's. Each time is the best of up to seven turns,
taken alternately. Both sides start from x and y, so the peer builds its powers of x. Unless the
row says otherwise, x is evenly spread, λ is 0.001 and coefficients are read. The `np.polyfit` loop
also finds each degree's training RMS, but not the leave-one-out errors that `degree_sweep` adds.
The descent runs take 400,000 steps. Of the {goals} rows with a goal, {misses} miss it, in bold.
The large misses are where float64 cannot vouch for the digits, so that labkit turns to slower
arithmetic: a penalty on years or on skewed x at a high degree, more terms than points, and weights
that are nearly zero. The others are the fixed cost of a call, 0.1 to 0.2 ms.

A slider's time is the median of 20, from a key press to the painted picture, in JupyterLab in
headless Chromium. The peer is `interact` drawing a new two-panel figure of the same size.

{speed}

## Choosing the complexity

`auto_fit` against `RidgeCV` searched over degrees on standardised powers, on {curves} curves with
N from 10 to 200. Error is the RMS distance from the true curve. Its mean error is **{means:.2f}**
of the peer's (the mean of the ratios, case by case, is {ratios:.2f}). It is
**{faster:.0f}x** as fast.

{auto}

## Large data

Extra memory is the peak that `tracemalloc` sees beyond the input.

{memory}

## Waiting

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


def plot(groups: dict[str, list[Row]]) -> bytes:
    def draw(ax: Axes) -> None:
        for height, rows in enumerate(groups.values()):
            for row in rows:
                colour = style.ALARM if missed(row) else style.ROLES["ols"]
                ax.plot(
                    row.ratio, height, "x" if missed(row) else "o", color=colour, ms=5, alpha=0.7
                )
        ax.axvline(1, color=style.TRUTH, lw=1)
        ax.set_yticks(range(len(groups)), list(groups), size=8.5)
        ax.set(xscale="log", xlabel="times as fast as the fastest peer (× is short of its goal)")
        ax.invert_yaxis()
        ax.grid()

    return plots.figure(draw, caption="").png


def main() -> None:
    if held_back := [name for name in HANDICAPS if name in os.environ]:
        sys.exit(f"unset {', '.join(held_back)}, which would hold the peers back")
    if "LABKIT_REFERENCE_DATA" not in os.environ or not browser.chromium():
        sys.exit("the benchmark needs Chromium and LABKIT_REFERENCE_DATA; see CONTRIBUTING.md")
    warnings.simplefilter("ignore")  # the peers warn of their own conditioning
    groups: dict[str, list[Row]] = {}
    for source in (solvers, sliders):
        for row in source.rows():
            print(f"{row.ratio:8.2f}x  {row.work}: {row.case}", flush=True)
            groups.setdefault(row.work, []).append(row)
    rows = [row for group in groups.values() for row in group]
    speed = [["Work", "Case", "labkit", "Peer", "Its time", "Ratio", "Goal"]]
    for row in rows:
        ratio = f"**{number(row.ratio)}**" if missed(row) else number(row.ratio)
        times = duration(row.ours), row.peer, duration(row.theirs)
        speed.append([row.work, row.case, *times, ratio, number(row.goal or "")])
    records = auto.compare()
    by_curve = [["Curve", "Mean error, relative to the peer's"]]
    for curve, group in groupby(sorted(records), lambda record: record.curve):
        by_curve.append([curve, f"{auto.summary(list(group))[0]:.2f}"])
    means, ratios, faster = auto.summary(records)
    page = PAGE.format(
        machine=machine(),
        accuracy=table(footprint.accuracy()),
        misses=sum(map(missed, rows)),
        goals=sum(row.goal is not None for row in rows),
        speed=table(speed),
        curves=len(by_curve) - 1,
        means=means,
        ratios=ratios,
        faster=faster,
        auto=table(by_curve),
        memory=table(footprint.memory()),
        waiting=table(footprint.waiting()),
    )
    (DOCS / "performance.png").write_bytes(plot(groups))
    (DOCS / "performance.md").write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
