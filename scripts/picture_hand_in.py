"""Set pages of a hand-in side by side, as the README's docs/hand-in.png. It needs pdftoppm."""

import argparse
import io
import subprocess
from pathlib import Path

from PIL import Image, ImageOps

TARGET = Path(__file__).parent.parent / "docs" / "hand-in.png"
WIDTH = 1600  # of the whole picture, in pixels
GAP = 16
BACKGROUND = "#e9edf1"
EDGE = "#b8c2cc"


def sheet(pdf: Path, number: int, width: int) -> Image.Image:
    """One page with a thin edge. It is drawn large and then shrunk, so that its type is smooth."""
    command = ["pdftoppm", "-png", "-r", "150", "-f", str(number), "-l", str(number), str(pdf)]
    drawn = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    page = Image.open(io.BytesIO(drawn))
    inside = width - 2
    height = round(inside * page.height / page.width)
    return ImageOps.expand(page.resize((inside, height), Image.Resampling.LANCZOS), 1, EDGE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    parser.add_argument("pages", type=int, nargs="+", help="their numbers; the cover is 1")
    options = parser.parse_args()

    pitch = (WIDTH - GAP) // len(options.pages)
    sheets = [sheet(options.pdf, number, pitch - GAP) for number in options.pages]
    picture = Image.new("RGB", (WIDTH, sheets[0].height + 2 * GAP), BACKGROUND)
    for place, page in enumerate(sheets):
        picture.paste(page, (GAP + place * pitch, GAP))
    picture.save(TARGET, optimize=True)


if __name__ == "__main__":
    main()
