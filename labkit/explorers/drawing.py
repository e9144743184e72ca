"""Draw a frame's panels: as SVG for the browser, or through matplotlib for a saved picture."""

import html
import math
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from ..numerics import Array
from ..plots import Picture, figure, style
from ..plots.curves import label
from ..text import number, printable, scientific
from .scene import Axis, Panel

# Lines are drawn on a grid this fine, and stretched to the page. Text and pens are not stretched.
WIDTH, HEIGHT = 3400, 2200
DIGIT = 0.6  # its width, in em
POINT = 1.2  # a typographic point, in pixels
BEYOND = 8  # a wild curve is cut this many plots away, where its slope can no longer be seen
THEMED = {style.DATA: "currentColor", style.FAINT: "#8886"}  # these suit a dark page too
MOST_TICKS, LONGEST_LABEL = 7, 44
EDGE = 0.501  # from the plot's middle; a point on the edge is still on the plot
ARROWS = {"▲": "^", "▼": "v", "◀": "<", "▶": ">"}  # with matplotlib's name for each
ARROWS_PER_LINE, ARROWS_PER_DOTS = 8, 30  # at most, along one edge
OFF_THE_PLOT = "▲ off the plot"


def markup(panels: list[Panel]) -> str:
    """HTML for the panels, each with its legend. view.css styles it."""
    return "".join(f"<div>{_legend(panel)}{_plot(panel)}</div>" for panel in panels)


def _ink(colour: str) -> str:
    return f'style="--ink:{THEMED.get(colour, colour)}"'


def _legend(panel: Panel) -> str:
    keys = ""
    for line in panel.lines:
        kind = "dashed" if line.dashed else "solid" if line.width else "dots"
        if line.label:
            keys += f'<span class="{kind}" {_ink(line.colour)}>{line.label}</span>'
    return f'<div class="labkit-legend">{keys}</div>'


def arrows(panel: Panel) -> Iterator[tuple[str, float, float, str]]:
    """An arrow, its fractions of the two axes and its colour, wherever a line is off the plot."""
    for line in panel.lines:
        if line.colour == style.FAINT:  # a backdrop, such as contours
            continue
        places = np.column_stack([panel.x.fractions(line.x), panel.y.fractions(line.y)])
        off = places[abs(places - 0.5).max(axis=1) > EDGE].clip(0, 1)
        slots = (off * (ARROWS_PER_LINE if line.width else ARROWS_PER_DOTS)).round()
        for x, y in dict(zip(map(tuple, slots.tolist()), off.tolist())).values():
            yield {1: "▲", 0: "▼"}.get(y, "▶" if x else "◀"), x, y, line.colour


def _plot(panel: Panel) -> str:
    lines = dots = marks = ""
    for line in panel.lines:
        x, y = panel.x.fractions(line.x), 1 - panel.y.fractions(line.y)
        ink = _ink(line.colour)
        if line.width:
            dashes = ' stroke-dasharray="5 5"' if line.dashed else ""
            path = _path(*_cut(x, y))
            lines += f'<path d="{path}" stroke-width="{line.width * POINT:g}"{dashes} {ink}/>'
        if line.dots:
            seen = (np.maximum(abs(x - 0.5), abs(y - 0.5)) <= EDGE).nonzero()
            path = "".join(map("M{:.0f} {:.0f}h0".format, x[seen] * WIDTH, y[seen] * HEIGHT))
            dots += f'<path d="{path}" stroke-width="{line.dots * POINT:g}" {ink}/>'
            if line.handle:
                dots += f'<path d="{path}" class="labkit-handle"/>'
    for arrow, across, up, colour in arrows(panel):
        marks += f'<text x="{across:.1%}" y="{1 - up:.1%}" dy=".35em" {_ink(colour)}>{arrow}</text>'
    if marks:
        marks += f'<text y="100%" dy="3.8em" x="50%">{OFF_THE_PLOT}</text>'
    layer = f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" preserveAspectRatio="none"'
    return (
        f"{_axes(panel.x, panel.y)}{layer}>{lines}</svg>"
        f'{layer} class="labkit-dots">{dots}</svg><g class="labkit-off">{marks}</g></svg>'
    )


@np.errstate(all="ignore")
def _cut(x: Array, y: Array) -> tuple[Array, Array]:
    """Shorten what lies far off the plot. A line that leaves sideways must keep its direction."""
    if (abs(x) > BEYOND).any():
        ends = np.column_stack([x, y])
        start, step = ends[:-1], np.diff(ends, axis=0)
        crossings = (np.array([-BEYOND, BEYOND])[:, None, None] - start) / step
        enters = crossings.min(axis=0).max(axis=1).clip(min=0)
        leaves = crossings.max(axis=0).min(axis=1).clip(max=1)
        shares = np.column_stack([enters, leaves, enters * np.nan])[enters < leaves]
        start, step = start[enters < leaves, None], step[enters < leaves, None]
        x, y = (start + shares[..., None] * step).reshape(-1, 2).T
    return x.clip(-BEYOND, BEYOND), y.clip(-BEYOND, BEYOND)


def _path(x: Array, y: Array) -> str:
    """Short relative steps from point to point, with a jump wherever one is NaN."""
    places = np.column_stack([x * WIDTH, y * HEIGHT])
    known = np.flatnonzero(~np.isnan(places).any(axis=1))
    steps = np.diff(places[known].round().astype(int), axis=0, prepend=0)
    moves = np.where(np.diff(known, prepend=-2) > 1, "m", "l")
    return "".join(map("{}{} {}".format, moves.tolist(), *steps.T.tolist()))


def _ticks(axis: Axis) -> dict[float, str]:
    """The label at each fraction of the axis."""
    if axis.log and axis.high > 100 * axis.low:
        low, high = math.ceil(math.log10(axis.low)), math.floor(math.log10(axis.high))
        stride = (high - low) // MOST_TICKS + 1
        values = 10.0 ** np.array([k for k in range(low, high + 1) if k % stride == 0])
        plain = low >= -3 and high <= 4
        labels = [f"{value:g}" if plain else scientific(value) for value in values]
    elif axis.log:
        values = LogLocator(subs=(1, 2, 5)).tick_values(axis.low, axis.high)
        labels = [number(value) for value in values]
    else:
        count = MOST_TICKS if len(f"{axis.high:.0f}") < 6 else 3  # long labels need room
        values = MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(axis.low, axis.high)
        labels = [f"{value + 0.0:.12g}".replace("-", "−") for value in values]
    return {at: text for at, text in zip(axis.fractions(values), labels) if -1e-9 < at < 1 + 1e-9}


@lru_cache(maxsize=64)
def _axes(x: Axis, y: Axis) -> str:
    """An open <svg>, with all that holds still."""
    across, up = _ticks(x), _ticks(y)
    left = 1.4 + DIGIT * max([3, *map(len, up.values())])  # in em, for the name and the ticks
    x_name, y_name = (html.escape(_shortened(axis.label)) for axis in (x, y))
    parts = [
        f'<svg class="labkit-plot" style="--left:{left:.1f}em" role="img" '
        f'aria-label="{y_name} against {x_name}"><rect/>'
    ]
    for at, text in across.items():
        parts.append(f'<line x1="{at:.2%}" x2="{at:.2%}" y2="100%"/>')
        parts.append(f'<text x="{at:.2%}" y="100%" dy="1.3em" class="labkit-below">{text}</text>')
    for at, text in up.items():
        height = f"{1 - at:.2%}"
        parts.append(f'<line x2="100%" y1="{height}" y2="{height}"/>')
        parts.append(f'<text dx="-.4em" y="{height}" dy=".35em" class="labkit-left">{text}</text>')
    parts.append(f'<text x="50%" y="100%" dy="2.6em">{x_name}</text>')
    parts.append(f'<text class="labkit-turned" y="{0.9 - left:.1f}em">{y_name}</text>')
    return "".join(parts)


def _shortened(name: str) -> str:
    return printable(name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…")


def picture(panels: list[Panel], caption: str) -> Picture:
    """The same panels as a PNG, which every viewer of notebooks can show."""
    return figure(*(partial(_on_axes, panel) for panel in panels), caption=caption)


def _on_axes(panel: Panel, ax: Axes) -> None:
    x, y, lines = panel
    ax.set(xscale="log" if x.log else "linear", yscale="log" if y.log else "linear")
    ax.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
    for line in lines:
        dashes = "--" if line.dashed else "-" if line.width else ""
        look = {"color": line.colour, "lw": line.width, "ms": line.dots, "mew": 0}
        ax.plot(line.x, line.y, marker="o", linestyle=dashes, label=line.label, **look)  # type: ignore
    for arrow, across, up, colour in arrows(panel):
        ax.plot(across, up, ARROWS[arrow], color=colour, transform=ax.transAxes, clip_on=False)
    label(ax, x.label, y.label)
    ax.grid()
    if any(line.label for line in lines):
        ax.legend(loc=(0, 1.01), ncols=4, columnspacing=1.2, handlelength=1.6)
