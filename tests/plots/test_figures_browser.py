"""A figure's labels can be read in a narrow window, and grow with zoom."""

import io
import os
import re
from urllib.parse import urlsplit

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from labkit import plots
from labkit.folder.notebook import Notebook
from labkit.report.cells import Report
from labkit.report.execute import execute
from labkit.report.formats.typeset import typeset
from scripts import browser

LABEL_INCHES = 10.5 / 72
DPI = 130
READABLE = 10  # px
CAPTION = "From $5 to $10, *as* <b>typed</b>."
GRIDS = [(1, 1), (2, 2), (5, 3)]  # panels and columns
CODE = f"""
from labkit import plots

def panel(i):
    return lambda ax: ax.set(facecolor=(i / 5, 0, 1), xlabel="x", ylabel="y", ylim=(0, 10**i))

figures = [
    plots.figure(*map(panel, range(count)), columns=columns, caption={CAPTION!r})
    for count, columns in {GRIDS}
]
"""


@pytest.fixture
def page():
    if not browser.chromium() and not os.environ.get("LABKIT_SKIP_NOTHING"):
        pytest.skip("chromium is not on the PATH (see CONTRIBUTING.md)")
    expect.set_options(timeout=20_000)
    with browser.window() as page:
        yield page


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A lab whose notebook has saved figures, and is not trusted."""
    folder = tmp_path_factory.mktemp("lab")
    browser.first_notebook(folder, CODE + "display(*figures)")
    notebook = Notebook.read(folder / "notebooks" / "01_data.ipynb")
    execute([notebook])
    notebook.node.cells[0].metadata["jupyter"] = {"source_hidden": True}
    nbformat.write(notebook.node, notebook.path)
    with browser.lab(folder) as address:
        assert urlsplit(address).hostname in ("localhost", "127.0.0.1")
        yield address


def label_sizes(page, pictures, window, zoom=1):
    """In the screen's pixels. To a page, zoom is a narrower window of larger pixels."""
    page.set_viewport_size({"width": round(window / zoom), "height": 1000})
    page.wait_for_timeout(500)  # JupyterLab lays itself out after the event
    scales = pictures.evaluate_all("all => all.map(img => img.width / img.naturalWidth)")
    return np.array(scales) * DPI * LABEL_INCHES * zoom


def check_labels(page, pictures):
    for window in (1280, 800, 390):
        usual = label_sizes(page, pictures, window)
        zoomed = label_sizes(page, pictures, window, zoom=1.5)
        assert usual.min() >= READABLE
        assert (zoomed > 1.15 * usual).all()


def check_panels(page, window):
    """Each figure shows each of its panels, and needs no scrolling."""
    page.set_viewport_size({"width": window, "height": 2000})
    page.wait_for_timeout(500)
    figures = page.locator(".labkit-figure").all()
    for figure, (count, _) in zip(figures, GRIDS, strict=True):
        expect(figure).to_have_accessible_name(CAPTION)
        assert figure.evaluate("grid => grid.scrollWidth <= grid.clientWidth")
        shots = [panel.screenshot() for panel in figure.locator("> div").all()]
        reds = [blue_pixels(shot)[:, 0] for shot in shots]
        assert [np.median(red) for red in reds] == [51 * i for i in range(count)]


def blue_pixels(png):
    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGB"))
    return pixels[(pixels[..., 1] == 0) & (pixels[..., 2] == 255)]


@pytest.mark.slow
def test_in_jupyterlab_before_and_after_the_notebook_is_run(page, address):
    browser.visit(page, address)
    pictures = page.locator(".jp-OutputArea img")
    captions = page.locator(".jp-OutputArea p")
    expect(page.locator(".jp-FileBrowser")).to_be_visible()
    expect(pictures).to_have_count(len(GRIDS))
    expect(captions).to_have_text([CAPTION] * len(GRIDS))
    check_labels(page, pictures)

    page.set_viewport_size({"width": 1280, "height": 1000})
    browser.menu(page, "Run", "Run All Cells")
    expect(pictures).to_have_count(sum(count for count, _ in GRIDS))
    check_panels(page, 800)
    check_labels(page, pictures)
    expect(captions).to_have_text([CAPTION] * len(GRIDS))


def test_in_the_report(page, tmp_path):
    drawn = {}
    exec(CODE, drawn)
    report = Report("# Title\n\n## Section\n\n")
    for number, figure in enumerate(drawn["figures"], 1):
        path = f"figures/labkit-a-{number}.png"
        label = re.sub(r"[$*<]", r"\\\g<0>", CAPTION)
        report.text += f"![{label}]({path})\n\n<labkit-fig>**Figure {number}.** Words\n\n"
        report.figures[path] = figure.png
    (tmp_path / "report.html").write_bytes(typeset(report, ["html"])["report.html"])
    page.goto((tmp_path / "report.html").as_uri())
    check_labels(page, page.locator("figure img"))
    for window in (1280, 800, 390):
        check_panels(page, window)


def test_no_cut_goes_through_a_label():
    def wordy(ax):
        ax.set_yticks([0, 1], ["a very long tick label", "b"])

    picture = plots.figure(wordy, lambda ax: None, lambda ax: None, caption="")
    pixels = np.array(Image.open(io.BytesIO(picture.png)).convert("L"))
    for strip in np.array_split(pixels, 3, axis=1):
        assert (strip[:, [0, -1]] == 255).all()
