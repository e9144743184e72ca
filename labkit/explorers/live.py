"""Controls above a picture that follows them.

The picture is a widget's state, so a reloaded page or a second window gets it from the kernel,
together with the controls. A still picture is saved beside it, for when there is no kernel.
"""

from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import ipywidgets
import numpy as np
import traitlets

from ..data import Seed, seeds
from ..experiments import Setting
from ..language import _
from ..numerics import Array
from ..plots import figure
from . import drawing
from .controls import Number
from .scene import Draw, Frame, Point, Scene
from .showing import show

SCRIPT = Path(__file__).with_name("view.js").read_text("utf-8")
STYLE = Path(__file__).with_name("view.css").read_text("utf-8")
ADVICE = _("This is a still picture. For live controls, choose Run ▸ Run All Cells in JupyterLab.")
WAITING = _(
    "Waiting for Python: this picture is for the earlier settings. If no cell is "
    "running, run all the cells again."
)


class View(anywidget.AnyWidget):
    """The picture. view.js draws `frame`, and sets `drag`."""

    _esm = SCRIPT
    _css = STYLE
    frame = traitlets.Dict().tag(sync=True)
    drag = traitlets.Dict().tag(sync=True, echo_update=False)


class Grip(NamedTuple):
    """A drag: when it began, the point that it holds, and that point's place from the pointer."""

    began: float
    point: int
    offset: Array


class Explorer:
    """A scene and its controls. Leave it as the last line of a cell to show it."""

    def __init__(
        self, scene: Scene, seed: Seed | None, setting: Setting, start: dict, **controls: Any
    ) -> None:
        """Each control is a widget, or the value at which the usual slider of that name begins.

        `start` moves some of them. With no `seed` the data are real, and there is no new noise.
        """
        for name, control in controls.items():
            if not isinstance(control, ipywidgets.Widget):
                controls[name] = Number(name, control)
        for name, value in start.items():
            if name not in controls:
                raise TypeError(f"there is no control {name!r}; choose from {', '.join(controls)}")
            controls[name].value = value
        self.scene = scene
        self.setting = setting
        self.controls = controls
        self._seed = seeds(seed or 0)
        self._draws = 0
        self._moved: dict[int, Point] = {}
        self._grip: Grip | None = None
        self.view = View()
        self.button = ipywidgets.Button(description=_("New noise"), layout={"width": "auto"})
        self.reset = ipywidgets.Button(description=_("Reset points"), layout={"width": "auto"})
        self.redraw()

        widgets = list(controls.values())
        if seed is not None:
            widgets.append(self.button)
        if any(line.handle for panel in self.frame.panels for line in panel.lines):
            widgets.append(self.reset)
        row = ipywidgets.Box(widgets, layout={"flex_flow": "row wrap"})
        self.box = ipywidgets.VBox([row, self.view])
        self.button.on_click(self._draw_again)
        self.reset.on_click(self._put_back)
        self.view.observe(self._dragged, "drag")
        for name, control in controls.items():
            control.observe(self._put_back if name == "n" else self.redraw, "value")
            if isinstance(control, Number):
                control.refused.register_callback(lambda reason: self._show(self.frame, reason))

    @property
    def text(self) -> str:
        """What is written above the picture."""
        return f"{self.frame.status}\n{self.view.frame['alarm']}".strip()

    def _draw_again(self, _: object) -> None:
        self._draws += 1
        self._put_back()

    def _put_back(self, _: object = None) -> None:
        self._moved = {}
        self.redraw()

    def _dragged(self, _: object) -> None:
        """Move the point that was nearest to where the drag began, and keep it in sight."""
        if not self.frame.panels:
            return
        drag = self.view.drag
        plot = self.frame.panels[0]
        if self._grip is None or drag["began"] != self._grip.began:
            places = plot.places(*self._draw.points)
            gaps = (places - drag["from"]) * (drawing.WIDTH, drawing.HEIGHT)
            nearest = int(np.hypot(*gaps.T).argmin())
            self._grip = Grip(drag["began"], nearest, places[nearest] - drag["from"])
        right, above = drag["to"] + self._grip.offset
        x = np.clip(plot.x.at(right), *self.setting.domain)
        self._moved[self._grip.point] = x, plot.y.at(above)
        self.redraw()

    def redraw(self, change: object = None) -> None:
        """Draw the current settings. A refusal, or an error, is written in their place."""
        values = {name: control.value for name, control in self.controls.items()}
        data = {name: values.pop(name) for name in ("n", "noise") if name in values}
        seed = (*self._seed, self._draws) if self._draws else tuple(self._seed)
        self._draw = Draw(self.setting, self.setting.but(**data), seed, tuple(self._moved.items()))
        try:
            self._show(self.scene(self._draw, **values))
        except ValueError as refusal:
            self._show(Frame([], _("No fit"), str(refusal)))
        except Exception as error:  # a widget's traceback goes only to the log
            self._show(Frame([], _("Error"), f"{type(error).__name__}: {error}"))
            raise

    def _show(self, frame: Frame, refusal: str = "") -> None:
        inputs: dict[str, list] = {}
        for control in self.controls.values():
            if isinstance(control, Number):
                for part in control.children:
                    inputs[part.model_id] = ["value", part.value]
            else:
                inputs[control.model_id] = ["index", control.index]
        self.frame = frame
        self.reset.disabled = not self._moved
        self.view.frame = {
            "panels": drawing.markup(frame.panels),
            "status": frame.status,
            "alarm": f"{refusal} {frame.alarm}".strip(),
            "waiting": WAITING,
            "controls": inputs,  # as they are drawn, so the page can tell if they have moved on
        }

    def _ipython_display_(self) -> None:
        settings = _(", ").join(f"{c.description} = {c.label}" for c in self.controls.values())
        caption = _("{settings}: {status}", settings=settings, status=self.text)
        panels = [plot.draw for plot in self.frame.panels]
        picture = figure(*panels, caption=caption) if panels else None
        show(self.box, ADVICE, caption, picture)
