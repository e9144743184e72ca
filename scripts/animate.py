"""Film `lk.explore()` in real JupyterLab, as the README's docs/sliders.gif."""

import io
from pathlib import Path

from PIL import Image, ImageDraw

from . import browser

TARGET = Path(__file__).parent.parent / "docs" / "sliders.gif"
DEGREE, N, LAM = range(3)
PROMPT = 60  # the width of the cell's prompt, which is cut off
PULL = (0, 8, 16, 24, 12, 0, -12, -24, -12, 0, 12, 20)  # pixels up, frame by frame


def main() -> None:
    frames, pauses = [], []
    with browser.scratch_notebook() as page:
        sliders = browser.run(page, "import labkit as lk\nlk.explore(degree=0)")
        area = page.locator(".jp-OutputArea")

        def shoot(pause: int, pointer: tuple[float, float] | None = None) -> None:
            page.wait_for_timeout(100)
            shot = Image.open(io.BytesIO(area.screenshot())).convert("RGB")
            if pointer and (box := area.bounding_box()):  # a screenshot has no mouse pointer
                centre = pointer[0] - box["x"], pointer[1] - box["y"]
                ImageDraw.Draw(shot).circle(centre, 13, outline="#d55e00", width=3)
            frames.append(shot.crop((PROMPT, 0, shot.width, shot.height)))
            pauses.append(pause)

        def slide(slider: int, key: str, count: int, presses: int) -> None:
            for _ in range(count):
                for _ in range(presses):
                    browser.press(page, sliders.nth(slider), key)
                shoot(300)
            pauses[-1] = 1300

        slide(DEGREE, "ArrowRight", 9, 1)  # into overfitting
        x, y = browser.point(page, 4)
        page.mouse.move(x, y)
        page.mouse.down()
        for rise in PULL:  # where one point swings the whole curve
            page.mouse.move(x, y - rise)
            shoot(160, (x, y - rise))
        page.mouse.up()
        pauses[-1] = 1300
        slide(LAM, "ArrowRight", 8, 2)  # cured by a penalty
        slide(LAM, "ArrowLeft", 2, 8)
        slide(N, "ArrowRight", 9, 2)  # and by more data
    first, *rest = (frame.quantize(64, Image.Quantize.FASTOCTREE) for frame in frames)
    first.save(TARGET, save_all=True, append_images=rest, duration=pauses, loop=0)


if __name__ == "__main__":
    main()
