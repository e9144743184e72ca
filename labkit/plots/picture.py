"""Panels, laid out and frozen into a PNG with its caption. No figure is left open."""

import base64
import html
import io
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..language import joined
from ..text import citation
from . import style

Panel = Callable[[Axes], None]

PIXELS_PER_INCH = 80  # on a screen, where labels of 10.5 points are then nearly 12 px
UNSEEN = "LABKIT_UNSEEN"  # a variable that is set while a cell runs whose output nobody will see
SCRIPT = f"<script>{Path(__file__).with_suffix('.js').read_text('utf-8')}</script>"


def bundle(png: bytes, description: str) -> dict[str, str]:
    """A picture as Jupyter stores it."""
    return {"image/png": base64.b64encode(png).decode("ascii"), "text/plain": description}


@dataclass(frozen=True)
class Picture:
    """A finished figure. The caption says what to see, and serves as its alt text."""

    render: Callable[[], bytes] = field(repr=False)
    caption: str
    width: int  # on a screen, in CSS pixels
    wrapper: str = field(repr=False)  # the element that picture.js defines

    @property
    def png(self) -> bytes:
        return self.render()

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        if os.environ.get(UNSEEN):
            return
        # Where no script runs, an unconfined picture scrolls sideways and does not shrink.
        shown = {"alt": self.caption, "width": self.width, "unconfined": True}
        about = {"image/png": shown, "labkit": {"caption": self.caption}}
        publish_display_data(bundle(self.png, "Figure"), about)
        # nbval compares HTML, so this holds no pixels and nothing that was measured.
        words = f'<em class="tex2jax_ignore mathjax_ignore">{html.escape(self.caption)}</em>'
        anchor = ""
        if cited := citation("fig"):
            anchor = f' id="{html.escape(cited[1:])}"'  # where [the figure](#fig-a) leads
            words += f" <code style='white-space: nowrap'>{html.escape(cited)}</code>"
        paragraph = f"<p{anchor}>{words}{self.wrapper}</p>"
        caption = {"text/html": paragraph + SCRIPT, "text/plain": self.caption}
        publish_display_data(caption, {"labkit": {"role": "caption"}})


def figure(*panels: Panel, caption: str, columns: int | None = None) -> Picture:
    """Draw the panels side by side, or in rows of `columns`. In a narrow window, they wrap."""
    columns = columns or len(panels)
    rows = math.ceil(len(panels) / columns)
    inches = 5 if columns == 1 else 10  # a wider panel could not be read on a phone
    is_roomy = rows == 1 and columns <= 2
    row_height = 3.5 if is_roomy else 2.8
    height = row_height * rows
    width = inches * PIXELS_PER_INCH
    grid = f'data-width="{width}" data-columns="{columns}" data-panels="{len(panels)}"'
    wrapper = f"<labkit-figure {grid}></labkit-figure>"
    with style.styled():
        page = Figure((inches, height), dpi=130, layout="constrained")
        # Subfigures are all of one size and hold their own labels, so no cut goes through a label.
        cells = page.subfigures(rows, columns, squeeze=False, wspace=0, hspace=0)
        for panel, cell in zip(panels, cells.flat):
            ax = cell.add_subplot()
            panel(ax)
            style.finish(ax)

    @cache
    def render() -> bytes:
        png = io.BytesIO()
        with style.styled():
            # The report has only the file, so the file says how it is divided.
            page.savefig(png, format="png", metadata={"Software": None, "labkit-grid": grid})
        return png.getvalue()

    # Only the pixels can wait: a panel may draw random numbers, and a later cell may show this.
    if not os.environ.get(UNSEEN):
        render()
    return Picture(render, joined(caption), width, wrapper)
