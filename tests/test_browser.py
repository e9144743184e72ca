"""A slider, dragged in real JupyterLab."""

import base64
import os

import pytest
from playwright.sync_api import expect

import labkit as lk
from scripts import browser


@pytest.mark.skipif(
    not browser.chromium() and not os.environ.get("CI"),
    reason="no Chromium on the PATH; install it, or name a browser in LABKIT_CHROMIUM",
)
def test_dragging_changes_the_picture_and_saving_keeps_it():
    with browser.scratch_notebook() as page:
        code = "import labkit as lk\nlk.explore()"
        box = browser.run(page, code).first.bounding_box()
        picture = page.locator(browser.PICTURE)
        expect(picture).to_have_attribute("src", picture_at_degree(9))

        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] - 200, box["y"], steps=5)
        page.mouse.up()
        expect(page.locator(".widget-readout").first).to_have_text("0")
        expect(picture).to_have_attribute("src", flat := picture_at_degree(0))

        page.keyboard.press("ControlOrMeta+s")
        page.get_by_text("Saving completed").wait_for()
        page.reload()
        expect(picture).to_have_attribute("src", flat, timeout=20_000)

        page.get_by_text("| Idle").wait_for()
        browser.run(page, code)
        figures = "sum(type(o).__name__ == 'Stage' for o in gc.get_objects())"
        browser.run(
            page, f"import gc\ndisplay(lk.explore())\ngc.collect()\nprint('stages', {figures})"
        )
        expect(page.locator(".jp-OutputArea")).to_contain_text("stages 1")


def picture_at_degree(degree):
    explorer = lk.explore()
    explorer.controls["degree"].value = degree
    return "data:image/png;base64," + base64.b64encode(explorer.png).decode()
