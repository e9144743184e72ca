"""Drive real JupyterLab in Chromium, for the browser test, the benchmark and the animation."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import Locator, Page, sync_playwright

PICTURE = ".jp-OutputArea img"


def chromium() -> str | None:
    """The browser named by LABKIT_CHROMIUM, or else one on the PATH."""
    names = (os.environ.get("LABKIT_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(port: int) -> None:
    """Give the lab ten seconds to listen: it prints its address just before it does."""
    for _ in range(100):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


@contextmanager
def jupyterlab(folder: Path, height: int = 1000) -> Iterator[Page]:
    """Run `labkit lab` in `folder`, away from the user's own settings, and open its address."""
    port = free_port()
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    env = os.environ | {name: str(folder / ".jupyter" / name) for name in places}
    command = [sys.executable, "-m", "labkit", "lab", "--no-browser", "--port", str(port)]
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as lab:
        try:
            address = next(line.strip() for line in lab.stdout or () if "http" in line)
            wait_for(port)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium())
                page = browser.new_page(viewport={"width": 1500, "height": height})
                page.goto(address)
                yield page
                browser.close()
        finally:
            lab.terminate()


@contextmanager
def scratch_notebook() -> Iterator[Page]:
    """A page that shows a notebook of one empty cell, with its kernel ready."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        first = Path(name, "notebooks", "01_data.ipynb")
        first.parent.mkdir()
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel), first
        )
        with jupyterlab(Path(name)) as page:
            page.get_by_text("| Idle").wait_for()
            yield page


def run(page: Page, code: str) -> Locator:
    """Type `code` into the cell and run it. Return its sliders, once they and a picture show."""
    cell = page.locator(".jp-CodeCell").first
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    before = cell.locator(".jp-InputPrompt").inner_text()
    page.keyboard.press("ControlOrMeta+Enter")
    count = int(before.strip("[]: \xa0") or 0) + 1
    cell.locator(".jp-InputPrompt", has_text=f"[{count}]").wait_for()
    page.locator(PICTURE).wait_for()
    page.get_by_role("slider").first.wait_for()
    return page.get_by_role("slider")


_PRESS = """selector => {
    const old = document.querySelector(selector)?.src;
    window.redrawn = new Promise(done => addEventListener("keydown", event => {
        const look = () => {
            const picture = document.querySelector(selector);
            if (!picture || picture.src === old || !picture.complete) return setTimeout(look);
            const painted = () => done(performance.now() - event.timeStamp);
            requestAnimationFrame(() => setTimeout(painted));
        };
        look();
        setTimeout(() => done(null), 10000);
    }, {once: true, capture: true}));
}"""


def press(page: Page, slider: Locator, key: str) -> float:
    """Press a key on a slider. Return the seconds until a new picture has been painted."""
    slider.focus()
    page.evaluate(_PRESS, PICTURE)
    page.keyboard.press(key)
    milliseconds = page.evaluate("window.redrawn")
    if milliseconds is None:
        raise TimeoutError("the picture did not change")
    return milliseconds / 1000
