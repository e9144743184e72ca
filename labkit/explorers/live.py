"""Controls above a picture that follows them.

The axes are drawn once. A change redraws only the moving artists over that background, and sends
the result as an ordinary PNG output, which a saved or exported notebook keeps.
"""

import io
import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from ..data import Seed, seeds
from ..plots import style
from ..plots.picture import bundle
from ..text import number


class Stage:
    """Two panels whose axes hold still, and the artists that move on them."""

    def __init__(self) -> None:
        self.figure = Figure((10, 4), dpi=100)
        self.canvas = FigureCanvasAgg(self.figure)
        self.left = self.figure.add_axes((0.09, 0.125, 0.395, 0.63))
        self.right = self.figure.add_axes((0.585, 0.125, 0.395, 0.63))
        text = partial(self.figure.text, x=0.09, s="", va="top", animated=True)
        self.settings = text(y=0.985, color="#555555")  # a saved picture has no sliders to read
        self.numbers, self.alarm = text(y=0.935, size=12), text(y=0.875, color=style.ALARM)
        self.moving: list[Artist] = []
        self._background: Any = None

    def line(self, ax: Axes, label: str = "", marker: str = "", **look: Any) -> Line2D:
        """A line that `update` will move, coloured by the role that its label names."""
        pen: Any = style.pens([label])[0] | {"linestyle": "" if marker else "-"} | look
        [line] = ax.plot([], [], marker=marker, label=label, animated=True, **pen)
        self.moving.append(line)
        return line

    def png(self, blank: bool = False) -> bytes:
        if self._background is None:
            for ax in (self.left, self.right):
                style.finish(ax)
                if ax.get_legend_handles_labels()[1]:  # above the panel, where no curve can hide it
                    ax.legend(loc=(0, 1.01), ncols=4, columnspacing=1.2, handlelength=1.6)
            self.canvas.draw()
            self._background = self.canvas.copy_from_bbox(self.figure.bbox)
        self.canvas.restore_region(self._background)
        for artist in [*([] if blank else self.moving), self.settings, self.numbers, self.alarm]:
            self.figure.draw_artist(artist)
        out = io.BytesIO()
        pixels = Image.frombuffer("RGBA", self.canvas.get_width_height(), self.canvas.buffer_rgba())
        pixels.convert("RGB").save(out, "png", compress_level=1)
        return out.getvalue()


# Given a Stage, a scene draws what holds still and returns `update`. That takes the controls'
# values and a seed, moves the artists, and returns the current numbers and any warning.
Update = Callable[..., tuple[str, str]]
Scene = Callable[[Stage], Update]

_shown: dict[str, list[tuple[str, "Explorer"]]] = {}  # by notebook cell, with the run that made it


class Explorer:
    """A scene and its controls. Leave it as the last line of a cell to show it."""

    def __init__(self, scene: Scene, seed: Seed | None, **controls: Any) -> None:
        """With no `seed` the data are real, and there is no button for new noise."""
        self.controls, self._seed, self._draws = controls, seeds(seed or 0), 0
        self._handles: list[Any] = []
        self.button = ipywidgets.Button(description="New noise", tooltip="Draw the noise again")
        self.button.on_click(self._draw_again)
        widgets = [*controls.values(), *([] if seed is None else [self.button])]
        self.box = ipywidgets.Box(widgets, layout=ipywidgets.Layout(flex_flow="row wrap"))
        for control in controls.values():
            control.observe(self.redraw, "value")
        with style.styled():
            self.stage = Stage()
            self._update = scene(self.stage)
            self.redraw()

    @property
    def text(self) -> str:
        """What is written above the picture."""
        return f"{self.stage.numbers.get_text()}\n{self.stage.alarm.get_text()}".strip()

    def _draw_again(self, _: object) -> None:
        self._draws += 1
        self.redraw()

    def redraw(self, _: object = None) -> None:
        """Draw the current settings. A refusal is written on the picture; so is any other error."""
        values = {name: control.value for name, control in self.controls.items()}
        seed = (*self._seed, self._draws) if self._draws else tuple(self._seed)
        chosen = (f"{c.description} = {number(c.value)}" for c in self.controls.values())
        self.stage.settings.set_text(",  ".join(chosen))
        try:
            self._show(*self._update(seed, **values))
        except ValueError as refusal:
            self._show("No fit", str(refusal), blank=True)
        except Exception as error:
            self._show("Error", f"{type(error).__name__}: {error}", blank=True)
            raise

    def _show(self, numbers: str, alarm: str, blank: bool = False) -> None:
        self.stage.numbers.set_text(numbers)
        self.stage.alarm.set_text(textwrap.fill(alarm, 115))
        self.png = self.stage.png(blank)
        for handle in self._handles:
            handle.update(**self._output())

    def _output(self) -> dict[str, Any]:
        about = {"image/png": {"alt": self.text}}
        return {"obj": bundle(self.png, "The explorer's picture"), "raw": True, "metadata": about}

    def _ipython_display_(self) -> None:
        self._replace_earlier_runs()
        names = ", ".join(control.description for control in self.controls.values())
        hint = f"Controls: {names}. Run this cell in JupyterLab to move them."
        display(self.box._repr_mimebundle_() | {"text/plain": hint}, raw=True)
        output = self._output()
        self._handles.append(display(output.pop("obj"), display_id=True, **output))

    def _replace_earlier_runs(self) -> None:
        """ipywidgets keeps a widget alive until it is closed, and with it the explorer's figure."""
        request = getattr(get_ipython(), "parent_header", None) or {}
        if cell := request.get("metadata", {}).get("cellId"):
            run, earlier = request["header"]["msg_id"], _shown.get(cell, [])
            for when, explorer in earlier:
                if when != run and explorer is not self and not explorer._still_named():
                    explorer.close()
            _shown[cell] = [entry for entry in earlier if entry[0] == run] + [(run, self)]

    def _still_named(self) -> bool:
        """Whether a variable of the user's holds this explorer, which may then be shown again."""
        variables = get_ipython().user_ns.items()  # type: ignore[union-attr]
        return any(value is self and not name.startswith("_") for name, value in variables)

    def close(self) -> None:
        """Release the widgets and the figure."""
        if "stage" in vars(self):
            for widget in {self.box, self.button, *self.box.children}:
                widget.close()
            del self.stage, self._update
