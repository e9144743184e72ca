"""A student's settings.py."""

import re
import traceback
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..data import as_seed
from ..experiments import UNIT, WIDE, Setting
from ..language import _
from ..text.punctuation import punctuation_hint, watch_punctuation

# Python takes 0012, 21B03001 and 2023-001 for broken numbers, and B21 for a name.
BARE_SEED = re.compile(r"SEED\s*=\s*(?P<seed>\w[\w-]*)\s*(#|$)")


class SettingsError(ValueError):
    """A slip in settings.py."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback, which would be all labkit's own code."""
        return [str(self)]


class Settings(NamedTuple):
    SEED: int
    UNIT: Setting
    WIDE: Setting


def _notebooks(folder: Path) -> Path:
    """An editor may start the kernel in the lab's root, and not beside the notebooks."""
    inner = folder / "notebooks"
    return inner if (inner / "settings.py").exists() else folder


def my_settings(folder: Path = Path()) -> Settings:
    """What settings.py says now. With no such file, the lab's own settings.

    Every notebook's set-up calls this, so it also starts the hints on full-width punctuation.
    """
    watch_punctuation()
    names: dict[str, Any] = {"np": np, "SEED": 0, "UNIT": UNIT, "WIDE": WIDE}
    path = (_notebooks(folder) / "settings.py").absolute()
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    except UnicodeDecodeError:
        raise SettingsError(_("settings.py is not UTF-8 text; save it again as UTF-8")) from None
    try:
        exec(compile(text, path, "exec"), names)
        names["SEED"] = as_seed(names["SEED"])
        for name in ("UNIT", "WIDE"):
            names[name].draw(0)
    except Exception as error:
        raise SettingsError(_advice(error, path, text)) from None
    return Settings(*(names[name] for name in Settings._fields))


def _advice(error: Exception, path: Path, text: str) -> str:
    """What to mend in the `text` of settings.py, which raised this error."""
    hint = punctuation_hint(text) if isinstance(error, SyntaxError) else ""
    if hint:
        return _("settings.py needs mending: {error}", error=hint)
    number = _line_number(error, path)
    if number is None:
        return _("settings.py needs mending: {error}", error=error)
    line = text.split("\n")[number - 1].strip()
    bare = BARE_SEED.match(line)
    if bare and not isinstance(error, IndentationError):
        return _('in settings.py, put the seed in quotes: SEED = "{seed}"', seed=bare["seed"])
    return _(
        "settings.py, line {number}, needs mending: {line} ({error})",
        number=number,
        line=line,
        error=error.msg if isinstance(error, SyntaxError) else error,
    )


def _line_number(error: Exception, path: Path) -> int | None:
    """The last line of this file that Python read or ran before the error, if there is one."""
    if isinstance(error, SyntaxError) and error.filename == str(path):
        return error.lineno
    frames = traceback.extract_tb(error.__traceback__)
    numbers = [frame.lineno for frame in frames if frame.filename == str(path)]
    return numbers[-1] if numbers else None
