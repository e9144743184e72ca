"""Panels, laid out and frozen into a PNG with its caption. No figure is left open."""

import base64
import io
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from . import style

Panel = Callable[[Axes], None]


def bundle(png: bytes, description: str) -> dict[str, str]:
    """A picture as Jupyter stores it."""
    return {"image/png": base64.b64encode(png).decode("ascii"), "text/plain": description}


@dataclass(frozen=True)
class Picture:
    """A finished figure. The caption says what to see, and serves as its alt text."""

    png: bytes = field(repr=False)
    caption: str

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        shown = {"alt": self.caption, "width": 900}
        about = {"image/png": shown, "labkit": {"caption": self.caption}}
        publish_display_data(bundle(self.png, "Figure"), about)
        caption = {"text/markdown": f"*{self.caption}*", "text/plain": self.caption}
        publish_display_data(caption, {"labkit": {"role": "caption"}})


def figure(*panels: Panel, caption: str, columns: int | None = None) -> Picture:
    """Draw the panels side by side, or in rows of `columns`."""
    columns = columns or len(panels)
    rows = math.ceil(len(panels) / columns)
    height = (3.5 if columns < 3 and rows == 1 else 2.8) * rows
    margin = 0.15 if columns == 1 else 0  # every figure is as wide, so its text prints as large
    png = io.BytesIO()
    with style.styled():
        page = Figure(
            (10, height),
            dpi=130,
            layout=ConstrainedLayoutEngine(rect=(margin, 0, 1 - 2 * margin, 1)),
        )
        for i, panel in enumerate(panels, 1):
            ax = page.add_subplot(rows, columns, i)
            panel(ax)
            style.finish(ax)
        page.savefig(png, format="png", metadata={"Software": None})
    return Picture(png.getvalue(), " ".join(caption.split()))
