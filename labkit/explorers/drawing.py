"""Draw a frame's panels: as SVG for the browser, or through matplotlib for a saved picture."""

import html
import math
from functools import lru_cache, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from ..numerics import Array
from ..plots import Picture, figure, style
from ..plots.curves import label
from ..text import number, printable, scientific
from .scene import Axis, Line, Panel

# SVG units, ten to a pixel, so that whole numbers are exact enough. The plot's corner is (0, 0).
WIDTH, HEIGHT, TEXT = 3400, 2200, 135
TOP, RIGHT, BOTTOM, LEFT = 90, 150, 450, 330  # margins; the left also holds the tick labels
DIGIT = 0.62 * TEXT  # the width of one
POINT = 12  # a typographic point
BEYOND = 8  # a wild curve is cut this many plots away, where its slope can no longer be seen
THEMED = {style.DATA: "currentColor", style.FAINT: "#8886"}  # these suit a dark page too
MOST_TICKS, LONGEST_LABEL = 7, 44


def markup(panels: list[Panel]) -> str:
    """HTML for the panels, each with its legend. view.css styles it."""
    return "".join(f"<div>{_legend(panel)}{_plot(panel)}</div>" for panel in panels)


def _ink(line: Line) -> str:
    return f'style="--ink:{THEMED.get(line.colour, line.colour)}"'


def _legend(panel: Panel) -> str:
    keys = ""
    for line in panel.lines:
        kind = "dashed" if line.dashed else "solid" if line.width else "dots"
        keys += f'<span class="{kind}" {_ink(line)}>{line.label}</span>' if line.label else ""
    return f'<div class="labkit-legend">{keys}</div>'


def _plot(panel: Panel) -> str:
    inside = outside = ""
    for line in panel.lines:
        x, y = panel.x.fractions(line.x), 1 - panel.y.fractions(line.y)
        if line.width:
            dashes = ' stroke-dasharray="50 50"' if line.dashed else ""
            path = _path(*_cut(x, y))
            inside += (
                f'<path d="{path}" stroke-width="{line.width * POINT:g}"{dashes} {_ink(line)}/>'
            )
        if line.dots:  # drawn whole, even on the edge
            seen = (np.maximum(abs(x - 0.5), abs(y - 0.5)) < 0.501).nonzero()
            path = "".join(map("M{:.0f} {:.0f}h0".format, x[seen] * WIDTH, y[seen] * HEIGHT))
            outside += f'<path d="{path}" stroke-width="{line.dots * POINT:g}" {_ink(line)}/>'
            if line.handle:
                outside += f'<path d="{path}" class="labkit-handle"/>'
    area = f'<svg width="{WIDTH}" height="{HEIGHT}" class="labkit-area"><rect/>{inside}</svg>'
    return f"{_axes(panel.x, panel.y)}{area}{outside}</svg>"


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
    left = LEFT + DIGIT * max([4, *map(len, up.values())])
    x_name, y_name = (html.escape(_shortened(axis.label)) for axis in (x, y))
    parts = [
        f'<svg viewBox="{-left:.0f} {-TOP} {left + WIDTH + RIGHT:.0f} {TOP + HEIGHT + BOTTOM}" '
        f'font-size="{TEXT}" role="img" aria-label="{y_name} against {x_name}">'
    ]
    for at, text in across.items():
        parts.append(f'<line x1="{at * WIDTH:.0f}" x2="{at * WIDTH:.0f}" y2="{HEIGHT}"/>')
        parts.append(f'<text x="{at * WIDTH:.0f}" y="{HEIGHT}" dy="1.3em">{text}</text>')
    for at, text in up.items():
        height = f"{(1 - at) * HEIGHT:.0f}"
        parts.append(f'<line x2="{WIDTH}" y1="{height}" y2="{height}"/>')
        parts.append(f'<text dx="-.5em" y="{height}" dy=".35em" class="labkit-left">{text}</text>')
    parts.append(f'<text x="{WIDTH / 2:g}" y="{HEIGHT}" dy="2.8em">{x_name}</text>')
    turned = f'transform="rotate(-90)" x="{-HEIGHT / 2:g}" y="{TEXT * 1.2 - left:.0f}"'
    parts.append(f"<text {turned}>{y_name}</text>")
    parts.append(f'<path d="M0 0V{HEIGHT}H{WIDTH}" class="labkit-edge"/>')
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
    label(ax, x.label, y.label)
    ax.grid()
    if any(line.label for line in lines):
        ax.legend(loc=(0, 1.01), ncols=4, columnspacing=1.2, handlelength=1.6)
