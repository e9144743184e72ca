"""From key press to painted picture, in real JupyterLab, beside `interact` and bqplot."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator, Page

from labkit.explorers.replay import replay
from scripts import browser

from .timing import Row

DATA = """
import numpy as np
x, grid = np.linspace(0, 1, 30), np.linspace(0, 1, 400)
y = np.sin(2 * np.pi * x) + np.random.default_rng(0).normal(0, 0.1, 30)
errors = [np.std(np.polyval(np.polyfit(x, y, m), x) - y) for m in range(13)]
"""

INTERACT = """
import matplotlib.pyplot as plt
from ipywidgets import interact

@interact(degree=(0, 12))
def show(degree=6):
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), dpi=100)
    left.plot(x, y, "o", label="data")
    left.plot(grid, np.polyval(np.polyfit(x, y, degree), grid), label="fit")
    left.set(xlabel="x", ylabel="y", ylim=(-2, 2), title=f"degree {degree}")
    left.legend()
    right.plot(errors)
    right.plot(degree, errors[degree], "o")
    right.set(xlabel="degree", ylabel="RMS error")
    plt.show()
"""

BQPLOT = """
import bqplot, ipywidgets

scales = {"x": bqplot.LinearScale(), "y": bqplot.LinearScale(min=-2, max=2)}
line = bqplot.Lines(x=grid, y=grid, scales=scales)
axes = [bqplot.Axis(scale=scales["x"]), bqplot.Axis(scale=scales["y"], orientation="vertical")]
slider = ipywidgets.IntSlider(6, 0, 12)
slider.observe(lambda c: setattr(line, "y", np.polyval(np.polyfit(x, y, c.new), grid)), "value")
figure = bqplot.Figure(marks=[bqplot.Scatter(x=x, y=y, scales=scales), line], axes=axes)
ipywidgets.VBox([slider, figure])
"""

# Each explorer at the slowest settings that we know of, and the slider that is moved.
CASES = [
    ("explore(degree=25, n=25)", 1),
    ("explore(degree=25, n=300, lam=1e-11)", 2),
    ("data(n=300)", 1),
    ("least_squares(degree=25)", 0),
    ("overfitting(degree=25, n=25)", 2),
    ("ridge(degree=25, n=20)", 0),
    ("ridge(degree=25, n=300)", 1),
    ("descent(degree=25, steps=400_000)", 0),
    ("descent_path(steps=250)", 0),
    ("conjugate(degree=14, step=250)", 1),
    ("everything(degree=25, n=25, lam=0, method='gradient descent, 400,000 steps')", 0),
    ("everything(degree=25, n=300, method='SGD, 30 epochs')", 0),
    ("own_data(*make_data(100_000), degree=15)", 0),
]


def _median(page: Page, slider: Locator, picture: str = browser.PICTURE) -> float:
    times = []
    for turn, key in enumerate(["ArrowLeft", "ArrowRight"] * 21):
        page.wait_for_timeout(60 + turn % 17)  # so that presses fall all over the screen's cycle
        times.append(browser.press(page, slider, key, picture))
    return statistics.median(times[2:])


def _latency(page: Page, code: str, slider: int = 0, picture: str = browser.PICTURE) -> float:
    return _median(page, browser.run(page, code, picture).nth(slider), picture)


def rows() -> Iterator[Row]:
    imports = "from labkit import *\nfrom labkit import explorers\nexplorers."
    with browser.scratch_notebook() as page, tempfile.TemporaryDirectory() as folder:
        interact = _latency(page, DATA + INTERACT, 0, ".jp-OutputArea img")
        bqplot = _latency(page, DATA + BQPLOT, 0, ".bqplot path.line")
        ours = _latency(page, imports + "explore()")
        times = {call: _latency(page, imports + call, slider) for call, slider in CASES}
        stored = Path(folder, "report.html")
        stored.write_text('<meta charset="utf-8">' + replay(0), encoding="utf-8")
        page.goto(stored.as_uri())
        page.locator(".labkit-awake").wait_for()
        offline = _median(page, page.get_by_role("slider").last)
    slowest = max(times, key=times.__getitem__)
    yield Row("Slider", "`lk.explore()`", ours, interact, "interact", 4)
    yield Row("Slider", "`lk.explore()`", ours, bqplot, "bqplot", 0.8)
    yield Row("Slider, at worst", f"`{slowest}`", times[slowest], interact, "interact", 3)
    yield Row("Slider", "In report.html", offline, bqplot, "bqplot", 2)
