"""Film `lk.explore()` in real JupyterLab, as the README's docs/sliders.gif."""

import io
from pathlib import Path

from PIL import Image

from . import browser

TARGET = Path(__file__).parent.parent / "docs" / "sliders.gif"
DEGREE, N, LAM = range(3)
# Each move is a slider, a direction and a number of frames; then the key presses in a frame.
STORY = [
    (DEGREE, "ArrowRight", 9, 1),  # into overfitting
    (LAM, "ArrowRight", 8, 2),  # cured by a penalty
    (LAM, "ArrowLeft", 4, 4),
    (N, "ArrowRight", 9, 2),  # and by more data
]


def main() -> None:
    frames, pauses = [], []
    with browser.scratch_notebook() as page:
        sliders = browser.run(page, "import labkit as lk\nlk.explore()")
        for _ in range(9):
            browser.press(page, sliders.nth(DEGREE), "ArrowLeft")
        area = page.locator(".jp-OutputArea")
        for slider, key, count, presses in STORY:
            for frame in range(count):
                for _ in range(presses):
                    browser.press(page, sliders.nth(slider), key)
                shot = Image.open(io.BytesIO(area.screenshot())).convert("RGB")
                frames.append(shot.crop((60, 0, shot.width, shot.height)))  # less the prompt
                pauses.append(1500 if frame == count - 1 else 300)
    first, *rest = (frame.quantize(64, Image.Quantize.FASTOCTREE) for frame in frames)
    first.save(TARGET, save_all=True, append_images=rest, duration=pauses, loop=0)


if __name__ == "__main__":
    main()
