"""The explorers, as a student uses them, in real JupyterLab and in report.html."""

import itertools
import math
import os
import re

import nbformat
import pytest
from playwright.sync_api import expect

import labkit as lk
from labkit import explorers
from labkit.explorers.replay import replay
from labkit.folder.notebook import Notebook
from labkit.report.execute import execute
from scripts import browser

EXPLORE = "import labkit as lk\nlk.explore()"


@pytest.fixture(
    scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def name(request):
    if not getattr(browser, request.param)() and not os.environ.get("LABKIT_SKIP_NOTHING"):
        pytest.skip(f"{request.param} is not on the PATH (see CONTRIBUTING.md)")
    expect.set_options(timeout=20_000)
    return request.param


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def enter(page, label, text):
    box(page, label).click()
    box(page, label).select_text()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def shows(page, **settings):
    """The status is that of these settings, and the still picture is out of sight."""
    expect(page.locator(".labkit-view [role=status]")).to_have_text(lk.explore(**settings).text)
    expect(page.locator(".labkit-panels")).to_be_visible()
    expect(page.locator(".labkit-waiting")).to_be_hidden()
    expect(page.locator(".jp-OutputArea img")).to_have_count(1)
    expect(page.locator(".jp-OutputArea img")).to_be_hidden()


def is_still(page):
    expect(page.locator(".jp-OutputArea img")).to_be_visible()
    expect(page.locator(".jp-OutputArea")).to_contain_text("Run All Cells", use_inner_text=True)
    expect(page.get_by_role("slider")).to_have_count(0)
    assert not re.search("Error|Loading|[{}]", page.locator(".jp-OutputArea").inner_text())


def choose_theme(page, theme):
    browser.menu(page, "Settings", "Theme")
    page.get_by_text(f"JupyterLab {theme}", exact=True).click()
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)


def text_height(page):
    return page.locator(".labkit-panels text").first.bounding_box()["height"]


class TestOnOnePage:
    """Each runs its own code in the same cell, since a lab takes seconds to open."""

    @pytest.fixture(scope="class")
    @classmethod
    def shared(cls, name):
        with browser.scratch_notebook(name) as page:
            yield page

    @pytest.fixture
    def page(self, shared):
        shared.set_viewport_size({"width": 1500, "height": 1000})
        return shared

    def test_typing_sliding_dragging_and_a_narrow_window(self, page):
        browser.run(page, EXPLORE)
        enter(page, "N", "37")
        enter(page, "λ", "2e-5")
        shows(page, n=37, lam=2e-5)
        expect(page.get_by_role("slider", name="λ")).to_have_attribute("aria-valuetext", "2e-5")
        enter(page, "λ", "-1")
        expect(box(page, "λ")).to_have_value("2e-5")
        expect(page.locator(".labkit-view [role=status]")).to_contain_text("λ must be a number")
        enter(page, "λ", "0")
        enter(page, "N", "10")
        page.get_by_role("slider", name="degree").press("ArrowLeft")
        shows(page, degree=8)

        x, y = browser.point(page, 4)
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 5, y - 40, steps=20)
        page.mouse.up()
        expect(page.locator(".labkit-legend").first).to_contain_text("before")
        expect(page.locator("body")).to_contain_text("| Idle")
        page.wait_for_timeout(300)
        assert browser.point(page, 4) == pytest.approx((x + 5, y - 40), abs=1.5)
        page.get_by_role("button", name="Reset points").click()
        shows(page, degree=8)

        page.set_viewport_size({"width": 800, "height": 1000})
        left, right = page.locator(".labkit-panels > div").all()
        expect(left).to_be_visible()
        page.wait_for_timeout(500)
        assert right.bounding_box()["y"] > left.bounding_box()["y"] and text_height(page) > 12

    def test_a_slider_keeps_plain_keys_and_leaves_shortcuts_to_jupyter(self, page):
        def is_save(response):
            return response.request.method == "PUT" and "/api/contents/" in response.url

        browser.run(page, EXPLORE)
        slider = page.get_by_role("slider", name="degree")
        for degree, focused in (8, slider), (7, box(page, "N")), (6, slider):
            slider.press("ArrowLeft")
            shows(page, degree=degree)
            with page.expect_response(is_save) as saving:
                focused.press("ControlOrMeta+s")
            assert saving.value.ok

        for key in "b", "d", "d", "m", "ArrowUp":  # Jupyter would add, delete and change a cell
            slider.press(key)
        shows(page, degree=7)
        expect(page.locator(".jp-Cell")).to_have_count(1)
        slider.press("ControlOrMeta+Enter")
        shows(page)

    def test_a_typed_value_counts_when_the_box_is_left_by_a_drag(self, page):
        browser.run(page, "import labkit as lk\nlk.explore(lam=1e-5)")
        slider = page.get_by_role("slider", name="degree").bounding_box()
        handle = slider["x"] + 8, slider["y"] + 8
        for typed, curve, (x, y) in ("0", "OLS", browser.point(page, 4)), ("1", "ridge", handle):
            box(page, "λ").click()
            box(page, "λ").select_text()
            page.keyboard.type(typed)
            page.mouse.move(x, y)
            page.mouse.down()
            page.mouse.move(x - 15, y - 15, steps=3)
            page.mouse.up()
            expect(page.locator(".labkit-legend").first).to_contain_text(curve)

    def test_a_number_is_taken_as_written_or_refused_with_the_reason(self, page):
        browser.run(page, "from labkit import explorers; explorers.descent()")
        status = page.locator(".labkit-view [role=status]")
        enter(page, "steps", "400,000")
        for typed, lam in ("10^-3", 1e-3), ("3×10⁻⁶", 3e-6):
            enter(page, "λ", typed)
            expect(status).to_have_text(explorers.descent(steps=400_000, lam=lam).text)
        enter(page, "degree", "30")
        expect(status).to_contain_text("degree must be a whole number from 0 to 25; got 30.")
        expect(box(page, "degree")).to_have_value("5")

    @pytest.mark.slow
    def test_controls_and_plots_fit_together_at_a_projector(self, page):
        wordiest = [
            "data()",
            "least_squares()",
            "overfitting(degree=14)",
            "ridge(degree=14, lam=0)",
            "descent_path(lr=1.7)",
            "descent(lr=1.2)",
            "conjugate()",
            "everything(degree=25, lam=0, method='conjugate gradients')",
            "own_data(range(1990, 2000), [1000 * k**1.5 for k in range(10)])",
            *(f"your_{kind}(lambda X, *_: X[0])" for kind in ("ols", "ridge", "descent", "cg")),
        ]
        zoomed = {"width": 853, "height": 533}  # 1280 × 800 at 150%
        right_edge = "all => Math.max(...all.map(text => text.getBoundingClientRect().right))"
        page.set_viewport_size(zoomed)
        page.wait_for_timeout(500)  # JupyterLab lays itself out after the event
        room = page.locator(".jp-WindowedPanel-outer").bounding_box()
        for call in wordiest:
            browser.run(page, f"from labkit import explorers; explorers.{call}")
            whole = page.locator(".labkit-live").bounding_box()
            assert whole["height"] < room["height"], call
            assert text_height(page) > 12
            labels = page.locator(".labkit-panels text")
            assert labels.evaluate_all(right_edge) <= whole["x"] + whole["width"], call

    @pytest.mark.parametrize("call", ["conjugate()", "descent(lr=1.2)", "everything()"])
    @pytest.mark.slow
    def test_on_a_laptop_it_fits_its_pane_and_has_long_tracks(self, page, call):
        browser.run(page, f"from labkit import explorers; explorers.{call}")
        for width, height in (1024, 768), (1280, 720), (1366, 768), (1100, 900):
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_timeout(500)  # JupyterLab lays itself out after the event
            room = page.locator(".jp-WindowedPanel-outer").bounding_box()
            assert page.locator(".labkit-live").bounding_box()["height"] < room["height"], width
            for track in page.locator(".noUi-base").all():
                assert track.bounding_box()["width"] > 100, width

    @pytest.mark.slow
    def test_no_two_curves_look_alike_in_the_dark_theme(self, page):
        painted = """key => {
            const canvas = new OffscreenCanvas(1, 1).getContext("2d");
            canvas.fillStyle = "#111";
            canvas.fillRect(0, 0, 1, 1);
            canvas.fillStyle = getComputedStyle(key, "::before").borderTopColor;
            canvas.fillRect(0, 0, 1, 1);
            return [...canvas.getImageData(0, 0, 1, 1).data];
        }"""
        browser.run(
            page, "from labkit import explorers; explorers.your_descent(lambda X, *_: X[0])"
        )
        choose_theme(page, "Dark")
        keys = page.locator(".labkit-legend").first.locator("span:not(.dots)").all()
        colours = {key.inner_text(): key.evaluate(painted) for key in keys}
        choose_theme(page, "Light")
        assert set(colours) == {"true curve", "closed form", "GD", "yours"}
        for one, other in itertools.combinations(colours, 2):
            assert math.dist(colours[one], colours[other]) > 75, (one, other)
        assert keys[0].get_attribute("class") != keys[1].get_attribute("class")


@pytest.mark.slow
def test_controls_and_picture_agree_whatever_happens_to_the_kernel(name, tmp_path):
    browser.first_notebook(tmp_path, "")
    with browser.window(name) as page:
        with browser.lab(tmp_path) as address:
            browser.visit(page, address)
            browser.run(page, EXPLORE)
            enter(page, "degree", "3")
            shows(page, degree=3)
            browser.menu(page, "File", "Save Notebook")
            page.get_by_text("Saving completed").wait_for()

            page.reload()
            shows(page, degree=3)
            enter(page, "degree", "5")
            shows(page, degree=5)

            second = page.context.new_page()
            browser.visit(second, address.replace("/lab/", "/lab/workspaces/second/"))
            enter(second, "N", "30")
            shows(second, degree=5, n=30)
            second.close()
            shows(page, degree=5, n=30)
            expect(box(page, "N")).to_have_value("30")

            browser.menu(page, "Kernel", "Restart Kernel…")
            page.get_by_role("button", name="Confirm Kernel Restart").click()
            is_still(page)
            page.get_by_text("| Idle").wait_for()
            browser.menu(page, "Run", "Run All Cells")
            shows(page)
            browser.menu(page, "Kernel", "Shut Down Kernel")
            is_still(page)
        page = page.context.new_page()
        with browser.lab(tmp_path) as address:
            browser.visit(page, address)
            page.wait_for_timeout(1000)  # for JupyterLab to give up on the saved widgets
            is_still(page)
            browser.menu(page, "Run", "Run All Cells")
            shows(page)
        is_still(page)  # the lab has stopped, under an open tab


@pytest.mark.slow
def test_a_partly_run_notebook_keeps_its_sliders_after_a_reload(name, tmp_path):
    browser.first_notebook(tmp_path, EXPLORE, "lk.explore(degree=2)")
    shipped = Notebook.read(tmp_path / "notebooks" / "01_data.ipynb")
    execute([shipped])  # so the second cell names widgets that the student's kernel never had
    nbformat.write(shipped.node, shipped.path)
    with browser.lab(tmp_path) as address, browser.window(name) as page:
        browser.visit(page, address)
        page.get_by_text("lk.explore()").click()
        page.keyboard.press("ControlOrMeta+Enter")
        enter(page, "degree", "3")
        status = page.locator(".labkit-view [role=status]")
        expect(status).to_have_text(lk.explore(degree=3).text)
        browser.menu(page, "File", "Save Notebook")
        page.get_by_text("Saving completed").wait_for()

        page.reload()
        expect(status).to_have_text(lk.explore(degree=3).text)
        enter(page, "degree", "5")
        expect(status).to_have_text(lk.explore(degree=5).text)
        was_run, was_not = page.locator(".jp-OutputArea img").all()
        expect(was_run).to_be_hidden()
        expect(was_not).to_be_visible()


@pytest.mark.slow
def test_the_controls_survive_a_reload_in_a_browser_whose_timers_run_late(name):
    late = """const onTime = setTimeout;
        setTimeout = (call, ms, ...rest) => onTime(call, ms > 50 ? ms + 3000 : ms, ...rest)"""
    with browser.scratch_notebook(name) as page:
        browser.run(page, EXPLORE)
        browser.menu(page, "File", "Save Notebook")
        page.get_by_text("Saving completed").wait_for()
        page.add_init_script(late)  # as in a background tab, or on a busy laptop
        page.reload()
        shows(page)


@pytest.mark.slow
def test_a_busy_kernel_is_owned_up_to_and_a_finger_can_drag():
    if not browser.chromium() and not os.environ.get("LABKIT_SKIP_NOTHING"):
        pytest.skip("chromium is not on the PATH (see CONTRIBUTING.md)")
    slow = "e.controls['n'].box.observe(lambda _: __import__('time').sleep(2), 'value')"
    with browser.scratch_notebook(has_touch=True) as page:
        browser.run(page, f"import labkit as lk\ne = lk.explore()\n{slow}\ne")
        x, y = browser.point(page, 4)
        finger = page.context.new_cdp_session(page)
        for kind, rise in (
            ("touchStart", 0),
            ("touchMove", 20),
            ("touchMove", 50),
            ("touchEnd", 0),
        ):
            touches = [] if kind == "touchEnd" else [{"x": x, "y": y - rise}]
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
            page.wait_for_timeout(200)
        assert browser.point(page, 4) == pytest.approx((x, y - 50), abs=1.5)
        enter(page, "N", "20")
        enter(page, "degree", "2")
        expect(page.locator(".labkit-waiting")).to_be_visible()
        shows(page, n=20, degree=2)


@pytest.mark.slow
def test_the_report_explorer_needs_no_python_and_no_network(name, tmp_path):
    stored = tmp_path / "report.html"
    stored.write_text('<meta charset="utf-8">' + replay(7), encoding="utf-8")
    assert stored.stat().st_size < 1_000_000
    with browser.window(name) as page:
        page.goto(stored.as_uri())
        status = page.get_by_role("status")
        page.get_by_role("slider", name="degree").press("ArrowLeft")
        page.get_by_role("slider", name="N").press("ArrowRight")
        page.get_by_role("slider", name="λ").press("ArrowRight")
        expect(status).to_contain_text(lk.explore(seed=7, degree=8, n=15, lam=1e-9).text)
        assert page.evaluate("performance.getEntriesByType('resource').length") == 0
    if name == "chromium":
        with browser.window(java_script_enabled=False) as page:
            page.goto(stored.as_uri())
            expect(page.locator(".labkit-panels")).to_be_visible()
            expect(page.get_by_role("slider")).to_have_count(0)
