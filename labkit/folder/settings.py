"""A student's settings.py."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..data import as_seed
from ..experiments import UNIT, WIDE, Setting
from ..language import _


class Settings(NamedTuple):
    SEED: int
    UNIT: Setting
    WIDE: Setting


def _notebooks(folder: Path) -> Path:
    """An editor may start the kernel in the lab's root, and not beside the notebooks."""
    inner = folder / "notebooks"
    return inner if (inner / "settings.py").exists() else folder


def my_settings(folder: Path = Path()) -> Settings:
    """What settings.py says now. With no such file, the lab's own settings."""
    names: dict[str, Any] = {"np": np, "SEED": 0, "UNIT": UNIT, "WIDE": WIDE}
    path = _notebooks(folder) / "settings.py"
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    try:
        exec(compile(text, path.absolute(), "exec"), names)
        names["SEED"] = as_seed(names["SEED"])
        for name in ("UNIT", "WIDE"):
            names[name].draw(0)
    except Exception as error:
        # Python takes 0012 and 21B03001 for broken numbers, and B21 for a name.
        if bare := re.search(r"(?m)^SEED\s*=\s*(0\d+|\d*[A-Za-z]+\d\w*)\s*(#|$)", text):
            raise ValueError(
                _('in settings.py, put the seed in quotes: SEED = "{seed}"', seed=bare[1])
            ) from None
        raise ValueError(_("settings.py needs mending: {error}", error=error)) from None
    return Settings(*(names[name] for name in Settings._fields))
