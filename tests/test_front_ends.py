"""An explorer shows once, and works, outside JupyterLab too."""

import os
import subprocess
import sys

import pytest
from jupyter_client.manager import run_kernel
from playwright.sync_api import expect

import labkit as lk
from labkit.report.notebook import WIDGET
from scripts import browser

EXPLORE = "import labkit as lk\nlk.explore()"
READY = {
    "notebook": ".jp-Notebook-ExecutionIndicator[data-status=idle]",
    "nbclassic": "#kernel_indicator_icon.kernel_idle_icon",
}


def test_the_lab_prints_its_address_first_even_with_nbclassic_installed(tmp_path):
    pytest.importorskip("nbclassic")
    command = [sys.executable, "-m", "labkit", "lab", "--no-browser"]
    command += ["--port", str(browser.free_port())]
    env = browser.isolated(tmp_path)
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as lab:
        first = lab.stdout.readline()
        lab.terminate()
    assert first == "The lab is at\n"


def test_an_unknown_front_end_gets_one_standard_output():
    messages = []
    with run_kernel() as client:
        client.execute_interactive(EXPLORE, allow_stdin=True, output_hook=messages.append)
    (output,) = [message for message in messages if message["msg_type"] == "display_data"]
    assert set(output["content"]["data"]) == {WIDGET, "image/png", "text/plain"}


@pytest.mark.parametrize("module", READY)
def test_an_explorer_is_live_and_shows_once(module, tmp_path):
    if not browser.chromium() and not os.environ.get("CI"):
        pytest.skip("chromium is not on the PATH (see CONTRIBUTING.md)")
    expect.set_options(timeout=30_000)
    browser.first_notebook(tmp_path, EXPLORE)
    with browser.other_front_end(module, tmp_path) as address, browser.window() as page:
        page.goto(address)
        page.locator(READY[module]).wait_for(state="attached")
        page.get_by_text("lk.explore()").click()
        page.keyboard.press("Control+Enter")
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
