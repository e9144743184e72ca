"""The last step, in real JupyterLab: the form, the terminal, the preview, and a phone."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from folders import read, text, write
from playwright.sync_api import expect

from labkit.report.build import build
from labkit.report.workspace import shipped_notebooks
from scripts import browser

pytestmark = pytest.mark.skipif(
    not browser.chromium() and not os.environ.get("CI"),
    reason="chromium is not on the PATH (see CONTRIBUTING.md)",
)
CORNER = {"x": 20, "y": 10}
WIDE = "$$" + " + ".join(f"w_{{{k}}} x^{{{k}}}" for k in range(12)) + "$$"
PROSE = rf"""So degree-$m$ has $a<b$, $w^*$ and $\{{x\}}\,5\%$; **注意：**正则项 costs $5.

$$\begin{{pmatrix}} a \\ \|b\|_2 \end{{pmatrix}}$$

{WIDE}"""


def test_building_and_reading_the_report_without_leaving_the_lab(tmp_path):
    expect.set_options(timeout=60_000)
    browser.first_notebook(
        tmp_path, "from labkit.report.form import HandIn\nHandIn()", "!labkit --version"
    )
    write(tmp_path, "02_b", text(PROSE, "report:ols"))
    (tmp_path / "ours.md").write_bytes((Path(__file__).parents[1] / "report.md").read_bytes())
    with browser.lab(tmp_path) as address, browser.window() as page:
        browser.visit(page, address)
        browser.menu(page, "Run", "Run All Cells")
        expect(page.locator(".jp-OutputArea").last).to_contain_text("labkit 0.")
        page.get_by_role("textbox", name="Name", exact=True).fill("-Ada <b>")
        page.get_by_role("checkbox", name="Web page").check()
        button = page.get_by_role("button", name="Build the report")
        button.click()
        expect(page.locator(".labkit-live")).to_contain_text("Not saved: 01_data.ipynb")
        assert not (tmp_path / "report.md").exists()
        browser.menu(page, "File", "Save All")
        expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
        button.click()
        with page.expect_popup() as opened:
            page.get_by_role("link", name="report.html").click()
        phone = opened.value
        expect(phone.locator("dd")).to_have_text("-Ada <b>")
        assert (tmp_path / "report.pdf").exists()

        phone.set_viewport_size({"width": 390, "height": 800})
        assert phone.evaluate("document.documentElement.scrollWidth") == 390
        wide = phone.locator(".formula").last
        assert wide.evaluate("box => (box.scrollLeft = 50, box.scrollLeft)") == 50
        assert "gradient" in wide.evaluate("box => getComputedStyle(box).backgroundImage")
        phone.close()

        for name, formulas in (("report.md", 6), ("ours.md", 100)):
            page.goto(address.replace("notebooks/01_data.ipynb", name) + "&reset")
            page.locator(".jp-FileEditor .cm-content").click(button="right", position=CORNER)
            page.get_by_text("Show Markdown Preview").click()
            preview = page.locator(".jp-MarkdownViewer")
            expect(preview.locator("mjx-container").nth(formulas - 1)).to_be_attached()
            expect(preview.locator("mjx-merror, mjx-mtext[style*=red]")).to_have_count(0)
            prose = preview.locator("p").all_inner_texts()
            assert not [p for p in prose if any(sign in p.replace("$5", "") for sign in "$`\\*")]


@pytest.mark.skipif(sys.platform == "win32", reason="these are POSIX shells")
@pytest.mark.parametrize("shell", ["/bin/bash", "", None])
def test_labkit_works_in_the_terminal_whatever_the_shell(tmp_path, monkeypatch, shell):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", shell or "")
    if shell is None:
        monkeypatch.delenv("SHELL")
    browser.first_notebook(tmp_path, "")
    write(tmp_path, "02_b", text("My own words.", "report:ols"))
    with browser.lab(tmp_path) as address, browser.window() as page:
        browser.visit(page, address)
        browser.menu(page, "File", "New")
        with page.expect_websocket(lambda socket: "terminals" in socket.url) as opened:
            page.locator(".lm-Menu-itemLabel").get_by_text("Terminal").click()
        terminal, printed = opened.value, []
        terminal.on("framereceived", lambda frame: printed.append(frame))
        page.locator(".xterm-screen").click()
        with terminal.expect_event("framereceived", lambda frame: re.search(r"exit=\d", frame)):
            page.keyboard.type("labkit report; echo exit=$?\n")  # the terminal opens in notebooks/
    assert "exit=0" in "".join(printed)
    assert "My own words." in read(tmp_path / "report.md")


def test_an_upload_is_kept_and_reaches_the_report(tmp_path):
    expect.set_options(timeout=60_000)
    (notebooks := tmp_path / "notebooks").mkdir()
    shutil.copy(shipped_notebooks()[-1], notebooks)
    rows = "".join(f"{k},ok,{2 * k + k % 3:20}\n" for k in range(400_000))  # over 11 MB
    good = {"name": "mine.csv", "mimeType": "text/csv", "buffer": f"t,note,$v\n{rows}".encode()}
    with browser.lab(tmp_path) as address, browser.window() as page:
        browser.visit(page, address)
        browser.menu(page, "Run", "Run All Cells")
        status, upload = (
            page.locator(".labkit-live [role=status]").first,
            page.get_by_label("Upload a file"),
        )
        expect(status).to_contain_text("24 points")
        upload.set_input_files(good | {"buffer": b"not a table"})
        expect(status).to_contain_text("Cannot use mine.csv: the file has no")
        command = [sys.executable, "-m", "labkit", "report"]
        refused = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert refused.returncode == 0 and b"Cannot use mine.csv" in refused.stdout
        assert "Census" not in read(tmp_path / "report.md")
        upload.set_input_files(good)
        expect(status).to_contain_text("400,000 points: $v against t")
        page.get_by_role("combobox", name="x", exact=True).select_option("$v")
        page.get_by_role("combobox", name="y", exact=True).select_option("t")
        expect(status).to_contain_text("t against $v")
    assert read(notebooks / "data/mine.csv") == "not a table"
    assert (notebooks / "data/mine-2.csv").read_bytes() == good["buffer"]
    build(tmp_path)
    report = read(tmp_path / "report.md")
    assert r"t ($y$) against \$v" in report and "$y = " in report and "Census" not in report
