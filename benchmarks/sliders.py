"""From key press to painted picture, in real JupyterLab, beside a two-panel `interact`."""

import statistics
from collections.abc import Iterator

from playwright.sync_api import Page

from scripts import browser

from .timing import Row

INTERACT = """
import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import interact

x, grid = np.linspace(0, 1, 30), np.linspace(0, 1, 400)
y = np.sin(2 * np.pi * x) + np.random.default_rng(0).normal(0, 0.1, 30)
errors = [np.std(np.polyval(np.polyfit(x, y, m), x) - y) for m in range(13)]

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

# The explorer, its settings (the slowest that we know of), and the slider that is moved.
CASES = [
    ("explore", {}, 0),
    ("explore", {"degree": 25, "n": 25}, 1),
    ("explore", {"degree": 25, "n": 300, "lam": 1e-11}, 2),
    ("data", {"n": 300}, 1),
    ("least_squares", {"degree": 25}, 0),
    ("overfitting", {"degree": 25, "n": 25}, 2),
    ("ridge", {"degree": 25, "n": 20}, 0),
    ("ridge", {"degree": 25, "n": 300}, 1),
    ("descent", {"degree": 25, "steps": 400_000}, 0),
    ("descent_path", {"steps": 100}, 0),
    ("conjugate", {"degree": 14, "step": 60}, 1),
    (
        "everything",
        {"degree": 25, "n": 25, "lam": 0, "method": "gradient descent, 400,000 steps"},
        0,
    ),
    ("everything", {"degree": 25, "n": 300, "method": "SGD, 30 epochs"}, 0),
    ("own_data", {"degree": 15}, 0),
]


def _latency(page: Page, code: str, slider: int) -> float:
    handle = browser.run(page, code).nth(slider)
    times = []
    for key in ["ArrowLeft", "ArrowRight"] * 11:
        page.wait_for_timeout(60)
        times.append(browser.press(page, handle, key))
    return statistics.median(times[2:])


def rows() -> Iterator[Row]:
    found = []
    with browser.scratch_notebook() as page:
        peer = _latency(page, INTERACT, 0)
        for name, settings, slider in CASES:
            data = "*lk.make_data(100_000)" if name == "own_data" else ""
            code = (
                f"import labkit as lk, labkit.explorers\nshown = lk.explorers.{name}({data})\n"
                f"for key, value in {settings}.items(): shown.controls[key].value = value\nshown"
            )
            found.append(
                Row("Sliders", f"`{name}`", _latency(page, code, slider), peer, "interact", 2)
            )
    yield found[0]
    yield min(found, key=lambda row: row.ratio)._replace(work="Sliders, at worst")
