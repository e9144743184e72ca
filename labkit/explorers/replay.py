"""`lk.explore()` for a page with no Python: every frame is computed now, and stored."""

import base64
import gzip
import html
import json
from collections.abc import Sequence
from itertools import product

from ..data import Seed
from ..experiments import UNIT, Setting
from ..language import _
from ..text import number
from .controls import MOST_DEGREE
from .drawing import markup
from .fitting import against_degree
from .live import SCRIPT, STYLE
from .scene import Draw

SIZES = (10, 15, 30, 60, 150)
LAMS = (0, 1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10)


def replay(seed: Seed, setting: Setting | None = None) -> str:
    """HTML that works offline. With scripts off, and in print, it is a picture."""
    setting = setting or UNIT
    sliders: dict[str, Sequence] = {
        "N": sorted({*SIZES, setting.n}),
        "λ": LAMS,
        _("degree"): range(MOST_DEGREE + 1),
    }
    first = (setting.n, 0, 9)  # N, λ and the degree
    frames = {values: _stored(seed, setting, *values) for values in product(*sliders.values())}
    packed = gzip.compress(json.dumps([*frames.values()]).encode(), 4, mtime=0)
    inputs = "".join(
        f'<label>{name} <input type="range" max="{len(values) - 1}" value="{values.index(value)}" '
        f'autocomplete="off"><output aria-hidden="true"></output></label>'
        for (name, values), value in zip(sliders.items(), first)
    )
    still = frames[first]
    return f"""<style>{STYLE}</style>
<div class="labkit-replay" data-frames="{base64.b64encode(packed).decode()}">{inputs}
<div class="labkit-view"><p role="status">{html.escape(still["status"])}</p>
<div class="labkit-panels">{still["panels"]}</div></div></div>
<script type="module">{SCRIPT}
replay(document.querySelector(".labkit-replay"));</script>"""


def _stored(seed: Seed, setting: Setting, n: int, lam: float, degree: int) -> dict:
    draw = Draw(setting, setting.but(n=n), seed, live=False)
    frame = against_degree(draw, degree, lam)
    values = [number(n), number(lam), number(degree)]
    status = _("N = {0}, λ = {1}, degree {2}: {3}").format(*values, frame.status)
    return {
        "panels": markup(frame.panels),
        "status": status,
        "alarm": frame.alarm,
        "values": values,
    }
