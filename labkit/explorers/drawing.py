"""Draw a frame's panels as SVG, for the browser."""

import html
from functools import lru_cache

import numpy as np
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from ..language import _
from ..numerics import Array
from ..plots import style
from ..text import printable
from .scene import EDGE, MOST_TICKS, TICK_STEPS, Axis, Plot, from_middle

# Lines are drawn on a grid this fine, and stretched to the page. Text and pens are not stretched.
WIDTH = 3400
HEIGHT = 2200
DIGIT = 0.65  # its width, in em
POINT = 1.2  # a typographic point, in pixels
THEMED = {style.DATA: "currentColor", style.FAINT: "#8886"}  # these suit a dark page too
# A dark page lightens the other colours. These two would then look like the data's and like GD's.
ON_DARK = {style.TRUTH: style.TRUTH, style.ALARM: "#f0e442"}
DASHES = {"solid": "", "dashed": ' stroke-dasharray="5 5"', "dotted": ' stroke-dasharray="0.1 4"'}
FEW_TICKS = 3  # if their labels need room
LONG_TICK = 6  # characters, from which they do
LONGEST_LABEL = 44
OFF_THE_PLOT = _("▲ off the plot")


def markup(panels: list[Plot]) -> str:
    """HTML for the panels, each with its legend. view.css styles it."""
    return "".join(f"<div>{_legend(panel)}{_plot(panel)}</div>" for panel in panels)


def _ink(colour: str) -> str:
    ink = f"--ink:{THEMED.get(colour, colour)}"
    if colour in ON_DARK:
        ink += f";--dark-ink:{ON_DARK[colour]}"
    return f'style="{ink}"'


def _legend(panel: Plot) -> str:
    keys = ""
    for line in panel.lines:
        kind = line.pattern if line.width else "dots"
        if line.label:
            keys += f'<span class="{kind}" {_ink(line.colour)}>{line.label}</span>'
    return f'<div class="labkit-legend">{keys}</div>'


def _plot(panel: Plot) -> str:
    lines = ""
    dots = ""
    marks = ""
    for line in panel.lines:
        places = panel.places(line.x, line.y)
        on_grid = (places - (0, 1)) * (WIDTH, -HEIGHT)  # SVG's y runs downwards
        ink = _ink(line.colour)
        if line.width:
            dashes = DASHES[line.pattern]
            path = _path(on_grid)
            lines += f'<path d="{path}" stroke-width="{line.width * POINT:g}"{dashes} {ink}/>'
        if line.dots:
            visible = on_grid[from_middle(places) <= EDGE]
            path = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in visible.tolist())
            dots += f'<path d="{path}" stroke-width="{line.dots * POINT:g}" {ink}/>'
            if line.handle:
                dots += f'<path d="{path}" class="labkit-handle"/>'
    for arrow, across, up, colour in panel.arrows():
        marks += f'<text x="{across:.1%}" y="{1 - up:.1%}" dy=".35em" {_ink(colour)}>{arrow}</text>'
    if marks:
        marks += f'<text y="100%" dy="3.8em" x="50%">{OFF_THE_PLOT}</text>'
    layer = f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" preserveAspectRatio="none"'
    return (
        f"{_axes(panel.x, panel.y)}{layer}>{lines}</svg>"
        f'{layer} class="labkit-dots">{dots}</svg><g class="labkit-off">{marks}</g></svg>'
    )


def _path(points: Array) -> str:
    """Short relative steps along a line, with a jump wherever it is NaN or off the plot."""
    line = Path(points).cleaned(remove_nans=True, clip=(0, 0, WIDTH, HEIGHT))
    corners = np.rint(line.vertices)[:-1].astype(int)  # the last is STOP
    across, down = np.diff(corners, axis=0, prepend=0).T.tolist()
    moves = np.where(line.codes == Path.MOVETO, "m", "l").tolist()
    return "".join(f"{move}{dx} {dy}" for move, dx, dy in zip(moves, across, down))


def _ticks(axis: Axis) -> dict[float, str]:
    """The label at each fraction of the axis. A log axis is labelled as in every other figure."""
    if axis.log:
        ticks = style.log_ticks(axis.low, axis.high)
    else:
        count = MOST_TICKS if len(f"{axis.high:.0f}") < LONG_TICK else FEW_TICKS
        values = MaxNLocator(count, steps=TICK_STEPS).tick_values(axis.low, axis.high)
        ticks = {value: f"{value + 0.0:.12g}".replace("-", "−") for value in values}
    places = axis.fractions(list(ticks))
    return {at: text for at, text in zip(places, ticks.values()) if abs(at - 0.5) <= EDGE}


@lru_cache
def _axes(x: Axis, y: Axis) -> str:
    """An open <svg>, with all that holds still."""
    across = _ticks(x)
    up = _ticks(y)
    left = 1.5 + DIGIT * max([3, *map(len, up.values())])  # in em, for the name and the ticks
    x_name = html.escape(_shortened(x.label))
    y_name = html.escape(_shortened(y.label))
    name = _("{y} against {x}", y=y_name, x=x_name)
    svg = (
        f'<svg class="labkit-plot" style="--left:{left:.1f}em" role="img" '
        f'aria-label="{name}"><rect/>'
    )
    for at, text in across.items():
        svg += f'<line x1="{at:.2%}" x2="{at:.2%}" y2="100%"/>'
        svg += f'<text x="{at:.2%}" y="100%" dy="1.3em" class="labkit-below">{text}</text>'
    for at, text in up.items():
        height = f"{1 - at:.2%}"
        svg += f'<line x2="100%" y1="{height}" y2="{height}"/>'
        svg += f'<text dx="-.4em" y="{height}" dy=".35em" class="labkit-left">{text}</text>'
    return (
        f'{svg}<text x="50%" y="100%" dy="2.6em">{x_name}</text>'
        f'<text class="labkit-turned" y="{0.9 - left:.1f}em">{y_name}</text>'
    )


def _shortened(name: str) -> str:
    return printable(name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…")
