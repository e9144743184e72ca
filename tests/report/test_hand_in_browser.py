"""The last step, in real JupyterLab: the form, the terminal, the preview, and a phone."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from folders import code, read, text, write
from playwright.sync_api import expect

from labkit.folder.workspace import shipped_notebooks
from labkit.report.build import build
from scripts import browser

pytestmark = pytest.mark.skipif(
    not browser.chromium(), reason="chromium is not on the PATH (see CONTRIBUTING.md)"
)
FORM = "from labkit.report.form import HandIn\nHandIn()"
ENDLESS = """# Round and round
import os, pathlib, time
pathlib.Path("kernel.pid").write_text(str(os.getpid()))
while True:
    time.sleep(1)"""
CORNER = {"x": 20, "y": 10}
WIDE = "$$" + " + ".join(f"w_{{{k}}} x^{{{k}}}" for k in range(12)) + "$$"
PROSE = rf"""So degree-$m$ has $a<b$, $w^*$ and $\{{x\}}\,5\%$; **注意：**正则项 costs $5.

$$\begin{{pmatrix}} a \\ \|b\|_2 \end{{pmatrix}}$$

{WIDE}"""


class Form:
    """The form on a page, in a folder whose report takes one small notebook."""

    def __init__(self, page, folder):
        self.page = page
        self.folder = folder
        self.box = page.locator(".labkit-live")
        self.name = page.get_by_role("textbox", name="Name", exact=True)
        self.more = page.get_by_role("textbox", name="More lines")
        self.button = page.get_by_role("button", name="Build the report")
        self.cancel = self.box.get_by_role("button", name="Cancel")

    def tick(self, *labels):
        for label in ("PDF", "Word", "Web page", "explanations", "Replace edited"):
            self.box.get_by_role("checkbox", name=label).set_checked(label in labels)

    def save(self):
        with self.page.expect_response(saves_a_notebook):
            browser.menu(self.page, "File", "Save All")
        expect(self.page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)

    def build(self):
        self.button.click()
        expect(self.cancel).to_be_enabled()
        expect(self.button).to_be_enabled()

    def open(self, name):
        with self.page.context.expect_page() as opened:
            self.box.get_by_role("link", name=name).click()
        return opened.value


def saves_a_notebook(reply):
    return reply.request.method == "PUT" and ".ipynb" in reply.url


def prepare(folder):
    expect.set_options(timeout=60_000)
    browser.first_notebook(folder, FORM)
    write(folder, "02_b", text(PROSE, "report:ols", id="mine"))
    (folder / "notebooks/settings.py").write_text("SEED = 0", "utf-8")


@pytest.mark.slow
class TestInTheLab:
    """These share a server and a page, which close before another test opens its own."""

    @pytest.fixture(scope="class")
    @staticmethod
    def lab(tmp_path_factory):
        folder = tmp_path_factory.mktemp("lab")
        prepare(folder)
        with browser.lab(folder) as address, browser.window() as page:
            browser.visit(page, address)
            browser.menu(page, "Run", "Run All Cells")
            yield Form(page, folder), address

    @pytest.fixture
    def form(self, lab):
        form, _ = lab
        form.name.fill("-Ada <b>")
        form.more.fill("")
        form.tick()
        form.save()
        return form

    def test_a_hand_in_needs_a_name(self, form):
        form.name.fill("  ")
        form.button.click()
        expect(form.box).to_contain_text("A hand-in needs your name")
        expect(form.cancel).to_be_disabled()

    def test_the_cover_has_the_further_lines_that_are_in_the_box(self, form):
        form.more.fill("Class=2103101\n\n-Teacher＝Dr Li")
        form.build()
        report = read(form.folder / "report.md")
        assert "**Class:** 2103101" in report and "Teacher:** Dr Li" in report
        form.more.fill("2103102")
        form.button.click()
        expect(form.box).to_contain_text("as Class=2103101, not as 2103102")
        form.more.fill("Class=2103102")
        form.build()
        report = read(form.folder / "report.md")
        assert "**Class:** 2103102" in report and "Dr Li" not in report

    def test_running_the_cell_again_keeps_the_choices_and_must_be_saved(self, form):
        form.tick("Word")
        self.run_again(form)
        expect(form.name).to_have_value("-Ada <b>")
        expect(form.box.get_by_role("checkbox", name="Word")).to_be_checked()
        expect(form.box.get_by_role("checkbox", name="PDF")).not_to_be_checked()
        form.button.click()
        expect(form.box).to_contain_text("Not saved: 01_data.ipynb")
        expect(form.cancel).to_be_disabled()

    def test_the_default_seed_is_pointed_out_until_it_is_changed(self, form):
        expect(form.box).to_contain_text("Your seed is still the default")
        (form.folder / "notebooks/settings.py").write_text('SEED = "21B03001"', "utf-8")
        self.run_again(form)
        expect(form.button).to_be_visible()
        expect(form.box).not_to_contain_text("Your seed")

    def test_a_double_click_builds_once_and_only_the_switch_adds_explanations(self, form):
        spy = """import psutil
with open("builds.txt", "a") as log:
    for process in psutil.Process().parents():
        if "labkit" in process.cmdline() and "report" in process.cmdline():
            print("worked" if "--worked" in process.cmdline() else "hand-in", file=log)
            break"""
        notebook = write(form.folder, "03_spy", code(spy, "report:ols", id="spy"))
        form.button.evaluate("button => { button.click(); button.click() }")
        expect(form.cancel).to_be_enabled()
        expect(form.button).to_be_enabled()
        form.tick("explanations")
        form.build()
        notebook.unlink()
        assert read(form.folder / "notebooks/builds.txt").split() == ["hand-in", "worked"]

    def test_an_endless_cell_is_named_and_cancel_leaves_no_kernel(self, form):
        notebook = write(form.folder, "02_a", code(ENDLESS, "report:ols", id="endless"))
        form.button.click()
        expect(form.box).to_contain_text("Still running: 02_a.ipynb, cell 1 (# Round and round)")
        kernel = psutil.Process(int(read(form.folder / "notebooks/kernel.pid")))
        notebook.unlink()
        self.run_again(form)  # the new form still has hold of the build
        form.cancel.click()
        expect(form.box).to_contain_text("Stopped in 02_a.ipynb, cell 1")
        expect(form.button).to_be_enabled()
        assert not kernel.is_running()

    def test_the_web_page_opens_and_fits_a_phone(self, form):
        form.tick("Web page")
        form.build()
        phone = form.open("report.html")
        expect(phone.locator("dd").first).to_have_text("-Ada <b>")
        phone.set_viewport_size({"width": 390, "height": 800})
        assert phone.evaluate("document.documentElement.scrollWidth") == 390
        wide = phone.locator(".formula").last
        assert wide.evaluate("box => (box.scrollLeft = 50, box.scrollLeft)") == 50
        assert "gradient" in wide.evaluate("box => getComputedStyle(box).backgroundImage")
        phone.close()

    def test_save_all_cannot_bring_back_a_pdf_that_is_open_in_a_tab(self, form):
        page = form.page
        pdf = form.folder / "report.pdf"
        form.tick("PDF")
        form.build()
        expect(form.box.get_by_role("link", name="report.pdf")).to_have_attribute(
            "target", "_blank"
        )
        old = pdf.read_bytes()
        self.open_file(page, "report.pdf")
        page.locator(".jp-PDFContainer").wait_for()
        page.get_by_role("tab", name="01_data.ipynb").click()
        form.name.fill("Grace")
        form.build()
        new = pdf.read_bytes()
        form.save()
        expect(page.get_by_role("alert").filter(has_text="report.pdf")).to_contain_text("read-only")
        expect(page.get_by_role("button", name="Overwrite")).to_have_count(0)
        assert pdf.read_bytes() == new != old

    def test_the_link_to_the_markdown_shows_it_as_typed(self, form):
        form.build()
        page = form.open("report.md")
        self.check_preview(page, formulas=6)
        expect(page.locator(".jp-MarkdownViewer")).to_contain_text("注意：正则项")
        page.close()

    def test_the_worked_report_reads_well_in_the_preview(self, lab):
        form, address = lab
        shutil.copy(Path(__file__).parents[2] / "report.md", form.folder / "ours.md")
        page = form.page.context.new_page()
        page.goto(address.replace("tree/notebooks/01_data.ipynb", "workspaces/w/tree/ours.md"))
        page.locator(".jp-FileEditor .cm-content").click(button="right", position=CORNER)
        page.get_by_text("Show Markdown Preview").click()
        self.check_preview(page, formulas=100)
        page.close()

    @staticmethod
    def run_again(form):
        prompt = form.page.locator(".jp-InputPrompt").first
        count = int(prompt.inner_text().strip("[]: \xa0"))
        browser.menu(form.page, "Run", "Run All Cells")
        expect(prompt).to_contain_text(f"[{count + 1}]")

    @staticmethod
    def open_file(page, name):
        page.locator(".jp-BreadCrumbs-home").click()
        page.locator(".jp-DirListing-item", has_text=name).dblclick()

    @staticmethod
    def check_preview(page, formulas):
        preview = page.locator(".jp-MarkdownViewer")
        expect(preview.locator("mjx-container").nth(formulas - 1)).to_be_attached()
        expect(preview.locator("mjx-merror, mjx-mtext[style*=red]")).to_have_count(0)
        prose = preview.locator("p").all_inner_texts()
        assert not [p for p in prose if any(sign in p.replace("$5", "") for sign in "$`\\*")]


@pytest.mark.slow
@pytest.mark.parametrize("module", ["jupyterlab", "notebook"])
def test_the_form_under_a_base_url_and_below_the_root(tmp_path, module):
    (folder := tmp_path / "my lab").mkdir()
    prepare(folder)
    server = browser.other_front_end(module, tmp_path, base="/user/ada/", inside="my%20lab/")
    with server as address, browser.window() as page:
        page.goto(address)
        page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for(state="attached")
        form = Form(page, folder)
        for _ in range(10):  # Notebook 7 says "idle", and ignores this, until it has a kernel
            browser.menu(page, "Run", "Run All Cells")
            page.wait_for_timeout(1000)
            if page.locator(".jp-InputPrompt", has_text=re.compile(r"[*\d]")).count():
                break
        form.name.fill("Ada")
        form.tick("Web page")
        form.button.click()
        expect(form.box).to_contain_text("Not saved: 01_data.ipynb")
        assert ("other browser tabs" in form.box.inner_text()) == (module == "notebook")
        form.save()
        form.build()
        expect(form.open("report.html").locator("dd").first).to_have_text("Ada")
        expect(form.open("report.md").locator(".jp-MarkdownViewer")).to_contain_text("注意：正则项")


@pytest.mark.skipif(sys.platform == "win32", reason="these are POSIX shells")
@pytest.mark.slow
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


@pytest.mark.slow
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
    assert r"t ($y$) against <span>\$</span>v" in report
    assert "$y = " in report and "Census" not in report
