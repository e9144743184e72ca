"""What is not a race: correct digits, memory, and how long a user waits."""

import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike
from sklearn.linear_model import LinearRegression

import labkit as lk
from labkit.folder.notebook import Notebook
from labkit.folder.workspace import shipped_notebooks
from labkit.report.execute import execute

from .timing import Row, once, race

Table = Iterator[list[str]]


def _digits(found: ArrayLike, certified: ArrayLike) -> str:
    """The correct digits of the worst entry. NIST gives 15; where it gives zero, count decimals."""
    truth = np.array(certified, float)
    error = np.max(abs(found - truth) / np.where(truth, abs(truth), 1))
    return f"{np.clip(-np.log10(error + 1e-300), 0, 15):.1f}"


def accuracy() -> Table:
    folder = Path(os.environ["LABKIT_REFERENCE_DATA"], "nist")
    yield ["Set", "labkit", "np.polyfit", "Polynomial.fit", "scikit-learn", "labkit: stderr", "σ"]
    for name, truth in json.loads((folder / "certified.json").read_text(encoding="utf-8")).items():
        x, y = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1, unpack=True)
        fit = lk.ols(x, y, degree := truth["degree"])
        linear = LinearRegression().fit(np.vander(x, degree + 1, True)[:, 1:], y)
        found = [
            fit.coef,
            np.polyfit(x, y, degree)[::-1],
            Polynomial.fit(x, y, degree).convert().coef,
            np.r_[linear.intercept_, linear.coef_],
        ]
        spreads = (
            _digits(fit.stderr, truth["stderr"]),
            _digits(fit.residual_sd, truth["residual_sd"]),
        )
        yield [name, *(_digits(coef, truth["coef"]) for coef in found), *spreads]


def memory() -> Table:
    yield ["Degree 9", "2 million points", "20 million", "Extra memory at 20 million"]
    n = 20_000_000
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        x = np.random.default_rng(0).uniform(size=n)
        y = np.sin(6 * x) + np.random.default_rng(1).normal(0, 0.1, n)
        np.save(Path(folder, "xy.npy"), np.array([x, y], np.float32))
        mapped = np.load(Path(folder, "xy.npy"), mmap_mode="r")
        cases = {
            "`ols`": (partial(lk.ols, degree=9), x, y),
            "`ols`, memory-mapped float32": (partial(lk.ols, degree=9), *mapped),
            "`ridge`": (partial(lk.ridge, degree=9, lam=1e-3), x, y),
            "`gradient_descent`": (partial(lk.gradient_descent, degree=9), x, y),
            "`sgd`, batches of 1,000": (partial(lk.sgd, degree=9, batch_size=1000), x, y),
            "`degree_sweep`": (partial(lk.degree_sweep, max_degree=9), x, y),
            "`auto_fit` (any degree)": (lk.auto_fit, x, y),
        }
        for name, (solve, xs, ys) in cases.items():
            seconds = [once(partial(solve, xs[:k], ys[:k])) for k in (n // 10, n)]
            tracemalloc.start()
            solve(xs, ys)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield [name, *(f"{s:.2f} s" for s in seconds), f"{peak / 1e6:.1f} MB"]


def reading() -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "million.csv")
        np.savetxt(path, np.transpose(lk.make_data(10**6)), "%.8g", ",", header="x,y", comments="")
        peers = {"np.loadtxt": partial(np.loadtxt, path, delimiter=",", skiprows=1)}
        return race("`read_xy`", "A million rows", 0.5, partial(lk.read_xy, path), peers)


def waiting() -> Table:
    yield ["What", "Time"]
    code = (
        "import numpy, time; t = time.perf_counter(); import labkit; print(time.perf_counter() - t)"
    )
    imports = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7)]
    yield ["`import labkit`, after NumPy", f"{1000 * np.median(imports):.0f} ms"]
    seconds = {}
    for path in shipped_notebooks():
        seconds[path.name] = once(partial(execute, [Notebook.read(path)]))
    slowest = max(seconds, key=seconds.__getitem__)
    yield [f"The slowest notebook, {slowest}, with its kernel's start", f"{seconds[slowest]:.1f} s"]
    with tempfile.TemporaryDirectory() as folder:
        for name, n in (("small.csv", 100), ("million.csv", 10**6)):
            np.savetxt(
                Path(folder, name),
                np.transpose(lk.make_data(n)),
                "%.8g",
                ",",
                header="x,y",
                comments="",
            )
        moments = np.datetime64("2024-01-01T00:00:00") + 60 * np.arange(10**6)
        rows = (f"{when},{y:.5f}\n" for when, y in zip(moments, lk.make_data(10**6)[1]))
        Path(folder, "dated.csv").write_text("time,y\n" + "".join(rows), encoding="utf-8")
        commands = [
            "fit small.csv",
            "fit small.csv --plot fit.png",
            "fit million.csv --plot fit.png",
            "fit dated.csv",
        ]
        for command in [*commands, "report --html --pdf", "report --pdf --name Ada"]:
            start = time.perf_counter()
            subprocess.check_output([sys.executable, "-m", "labkit", *command.split()], cwd=folder)
            yield [f"`labkit {command}`", f"{time.perf_counter() - start:.1f} s"]
