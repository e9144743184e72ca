"""An explorer shows once, and works, outside JupyterLab too."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import nbformat
import pytest
from jupyter_client.manager import run_kernel
from playwright.sync_api import expect

import labkit as lk
from labkit.cli.server import CellNotary
from labkit.folder.notebook import WIDGET
from scripts import browser

EXPLORE = "import labkit as lk\nlk.explore()"
FIGURE = """from labkit import plots
panels = [lambda ax: ax.plot([0, 1]), lambda ax: ax.plot([1, 0])]
plots.figure(*panels, caption=" ".join(["Up,", "then", "down."]))"""
pytestmark = pytest.mark.slow
READY = {
    "notebook": ".jp-Notebook-ExecutionIndicator[data-status=idle]",
    "nbclassic": "#kernel_indicator_icon.kernel_idle_icon",
}


@contextmanager
def run_in(module, folder, code):
    """A page of this front end, in which `code` has been started."""
    if not browser.chromium() and not os.environ.get("LABKIT_SKIP_NOTHING"):
        pytest.skip("chromium is not on the PATH (see CONTRIBUTING.md)")
    expect.set_options(timeout=30_000)
    browser.first_notebook(folder, code)
    with browser.other_front_end(module, folder) as address, browser.window() as page:
        page.goto(address)
        page.locator(READY[module]).wait_for(state="attached")
        page.get_by_text(code.splitlines()[-1]).click()
        started = page.locator(".jp-InputPrompt, .input_prompt", has_text=re.compile(r"[*\d]"))
        for _ in range(30):  # Notebook 7 says "idle", and ignores the key, until it has a kernel
            page.keyboard.press("Control+Enter")
            page.wait_for_timeout(1000)
            if started.count():
                break
        yield page


def test_the_lab_prints_its_own_words_only_even_with_nbclassic_installed(tmp_path):
    pytest.importorskip("nbclassic")
    command = [sys.executable, "-m", "labkit", "lab", "--no-browser"]
    command += ["--port", str(browser.free_port())]
    env = browser.isolated(tmp_path)
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as lab:
        first = next(line for line in lab.stdout if not line.startswith("Copied"))
        lab.terminate()
    assert first == "The lab is at\n"


def test_only_outputs_that_the_user_made_stay_trusted(tmp_path):
    def cell(html, trusted):
        output = nbformat.v4.new_output("display_data", {"text/html": html})
        return nbformat.v4.new_code_cell(outputs=[output], metadata={"trusted": trusted})

    notary = CellNotary(data_dir=str(tmp_path))
    saved = nbformat.v4.new_notebook(cells=[cell("mine", True), cell("theirs", False)])
    assert not notary.check_cells(saved)
    opened = nbformat.v4.new_notebook(
        cells=[cell(html, True) for html in ("mine", "theirs", "new")]
    )
    notary.mark_cells(opened, False)
    notary.store.close()
    assert [cell.metadata.trusted for cell in opened.cells] == [True, False, False]


def test_an_unknown_front_end_gets_one_standard_output():
    messages = []
    with run_kernel() as client:
        client.execute_interactive(EXPLORE, allow_stdin=True, output_hook=messages.append)
    (output,) = [message for message in messages if message["msg_type"] == "display_data"]
    assert set(output["content"]["data"]) == {WIDGET, "image/png", "text/plain"}


@pytest.mark.parametrize("module", READY)
def test_an_explorer_is_live_and_shows_once(module, tmp_path):
    with run_in(module, tmp_path, EXPLORE) as page:
        page.get_by_role("slider", name="degree").press("ArrowLeft")
        expect(page.locator(".labkit-view [role=status]")).to_have_text(lk.explore(degree=8).text)

        page.get_by_role("textbox", name="λ").fill("10^-3")
        x, y = browser.point(page, 4)
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x, y - 30, steps=3)
        page.mouse.up()
        expect(page.locator(".labkit-legend").first).to_contain_text("beforeridge")

        expect(page.locator(".labkit-panels")).to_have_count(1)
        expect(page.get_by_role("img", name="degree = 9")).to_have_count(0)
        expect(page.get_by_text("This is a still picture")).to_be_hidden()


@pytest.mark.parametrize("module", READY)
def test_a_figure_shows_once_and_wraps_in_a_narrow_window(module, tmp_path):
    with run_in(module, tmp_path, FIGURE) as page:
        figure = page.locator(".labkit-figure")
        expect(figure).to_have_accessible_name("Up, then down.")
        expect(page.get_by_text("Up, then down.")).to_be_visible()
        expect(page.locator("img[src^='data:image/png']")).to_have_count(2)  # one in each panel
        for window, stacked in (1280, False), (600, True):
            page.set_viewport_size({"width": window, "height": 1000})
            page.wait_for_timeout(500)
            first, second = (panel.bounding_box() for panel in figure.locator("> div").all())
            assert (second["y"] > first["y"]) == stacked
            assert first["width"] >= 350  # so labels are 10 px or more
            assert first["width"] / first["height"] == pytest.approx(5 / 3.5, rel=0.01)
            assert figure.evaluate("grid => grid.scrollWidth <= grid.clientWidth")
