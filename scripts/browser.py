"""Drive real JupyterLab in a browser, for the tests, the benchmark and the animation."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from playwright.sync_api import Locator, Page, sync_playwright

PICTURE = ".labkit-panels"
VIEWS = {"notebook": "notebooks", "nbclassic": "nbclassic/notebooks", "jupyterlab": "lab/tree"}


def chromium() -> str | None:
    """The browser named by LABKIT_CHROMIUM, or else one on the PATH."""
    names = (os.environ.get("LABKIT_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def firefox() -> str | None:
    return shutil.which("firefox-esr") or shutil.which("firefox")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(port: int) -> None:
    """Give a server thirty seconds to listen: the lab prints its address just before it does."""
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


def isolated(folder: Path) -> dict[str, str]:
    """An environment that keeps Jupyter away from the user's own settings."""
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    return os.environ | {name: str(folder / ".jupyter" / name) for name in places}


@contextmanager
def lab(folder: Path) -> Iterator[str]:
    """Run `labkit lab` in `folder`, away from the user's own settings. Yield its address."""
    port = free_port()
    env = isolated(folder)
    command = [sys.executable, "-m", "labkit", "lab", "--no-browser", "--port", str(port)]
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            ours = f"http://127.0.0.1:{port}/"  # the browser must be sent nowhere else
            lines = (line.strip() for line in server.stdout or ())
            address = next(line for line in lines if line.startswith(ours))
            wait_for(port)
            yield address
        finally:
            server.terminate()


@contextmanager
def other_front_end(module: str, folder: Path, base: str = "/", inside: str = "") -> Iterator[str]:
    """Run "notebook", "nbclassic" or "jupyterlab" in `folder`. Yield the first notebook's address.

    As on JupyterHub, the server may have a `base` URL, and the lab be `inside` a folder ("lab/").
    """
    port = free_port()
    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options.append(f"--ServerApp.base_url={base}")
    command = [sys.executable, "-m", module, *options, f"--IdentityProvider.token={token}"]
    with subprocess.Popen(
        command, cwd=folder, env=isolated(folder), stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_for(port)
            view = VIEWS[module]
            yield f"http://127.0.0.1:{port}{base}{view}/{inside}notebooks/01_data.ipynb?token={token}"
        finally:
            server.terminate()


@contextmanager
def window(name: str = "chromium", **options: Any) -> Iterator[Page]:
    """A page in Chromium or in "firefox", which is driven through WebDriver BiDi."""
    with sync_playwright() as playwright:
        if name == "firefox":
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=firefox())
        else:
            browser = playwright.chromium.launch(executable_path=chromium())
        options.setdefault("viewport", {"width": 1500, "height": 1000})
        yield browser.new_context(**options).new_page()
        browser.close()


def first_notebook(folder: Path, *sources: str) -> None:
    """Write the notebook that the lab opens on, with these code cells."""
    (folder / "notebooks").mkdir(exist_ok=True)
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
    nbformat.write(notebook, folder / "notebooks" / "01_data.ipynb")


def visit(page: Page, address: str) -> None:
    page.goto(address)
    page.get_by_text("| Idle").wait_for()


@contextmanager
def scratch_notebook(name: str = "chromium", **options: Any) -> Iterator[Page]:
    """A page that shows a notebook of one empty cell, with its kernel ready."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        first_notebook(Path(folder), "")
        with lab(Path(folder)) as address, window(name, **options) as page:
            visit(page, address)
            yield page


def menu(page: Page, title: str, item: str) -> None:
    page.locator(".lm-MenuBar-itemLabel").get_by_text(title, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def run(page: Page, code: str, picture: str = PICTURE) -> Locator:
    """Type `code` into the cell and run it. Return its sliders, once they and a picture show."""
    cell = page.locator(".jp-CodeCell").first
    cell.locator(".cm-content").fill(code)
    before = cell.locator(".jp-InputPrompt").inner_text()
    page.keyboard.press("ControlOrMeta+Enter")
    count = int(before.strip("[]: \xa0") or 0) + 1
    cell.locator(".jp-InputPrompt", has_text=f"[{count}]").wait_for()
    page.locator(picture).first.wait_for()
    page.get_by_role("slider").first.wait_for()
    return page.get_by_role("slider")


def point(page: Page, index: int) -> tuple[float, float]:
    """Where on the page an explorer draws one of its points."""
    return page.locator(".labkit-handle").evaluate(
        """(path, i) => {
            const [x, y] = path.getAttribute("d").split("M")[i + 1].split(/[ h]/);
            const place = new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
            return [place.x, place.y];
        }""",
        index,
    )


_PRESS = """selector => {
    const find = () => document.querySelector(selector), old = find().outerHTML;
    window.redrawn = new Promise(done => addEventListener("keydown", event => {
        const painted = () => done(performance.now() - event.timeStamp);
        const watcher = new MutationObserver(async () => {
            if (!find() || find().outerHTML === old) return;
            watcher.disconnect();
            await find().decode?.();
            requestAnimationFrame(() => setTimeout(painted));
        });
        watcher.observe(document.body, {subtree: true, childList: true, attributes: true});
        setTimeout(() => done(null), 10000);
    }, {once: true, capture: true}));
}"""


def press(page: Page, slider: Locator, key: str, picture: str = PICTURE) -> float:
    """Press a key on a slider. Return the seconds until a new picture has been painted."""
    slider.focus()
    page.evaluate(_PRESS, picture)
    page.keyboard.press(key)
    milliseconds = page.evaluate("window.redrawn")
    if milliseconds is None:
        raise TimeoutError("the picture did not change")
    return milliseconds / 1000
