"""A student's own things, read from their folder, so that each is typed only once."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..data import Seed, seeds
from ..experiments import UNIT, WIDE, Setting

SOLVERS = {"ols_solver": "OLS", "ridge_weights": "ridge", "descend": "GD", "cg_solver": "CG"}
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


class Settings(NamedTuple):
    SEED: Seed
    UNIT: Setting
    WIDE: Setting


def my_settings(folder: Path = Path()) -> Settings:
    """What settings.py says now. With no such file, the lab's own settings."""
    names: dict[str, Any] = {"np": np, "SEED": 0, "UNIT": UNIT, "WIDE": WIDE}
    path = folder / "settings.py"
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    if padded := re.search(r"^SEED\s*=\s*0+([1-9]\d*)", text, re.MULTILINE):
        raise ValueError(
            f"in settings.py, a Python number cannot start with 0; write SEED = {padded[1]}"
        )
    try:
        exec(compile(text, path.absolute(), "exec"), names)
        seeds(names["SEED"])
        for name in ("UNIT", "WIDE"):
            names[name].draw(0)
    except Exception as error:
        raise ValueError(f"settings.py needs mending: {error}") from None
    return Settings(*(names[name] for name in Settings._fields))


def my_solvers(folder: Path = Path()) -> dict[str, Callable[..., Any]]:
    """The four solvers, by their short names, as last saved in the notebooks that ask for them."""
    found: dict[str, Callable[..., Any]] = {}
    for path in sorted(folder.glob("0[2456]_*.ipynb"), key=lambda path: len(path.name)):
        names: dict[str, Any] = {}
        last = {}  # to be checked in this notebook
        in_exercises = False
        for cell in json.loads(path.read_text(encoding="utf-8-sig"))["cells"]:
            source = "".join(cell["source"])
            in_exercises |= "exercise-task" in cell["metadata"].get("tags", [])
            if cell["cell_type"] == "code":
                _define(source, names, constants=in_exercises)
                for exercise, name in re.findall(r"check\(\s*[\"'](\w+)[\"'],\s*(\w+)", source):
                    if exercise in SOLVERS and name in names:
                        last[SOLVERS[exercise]] = names[name]
        found = last | found  # the original notebook comes before a copy
    return {name: found[name] for name in SOLVERS.values() if name in found}


def _define(source: str, names: dict[str, Any], *, constants: bool) -> None:
    """Run a cell's imports and definitions, but not its experiments."""
    python = re.sub(r"^[%!].*", "", source, flags=re.MULTILINE)  # without IPython's own commands
    with suppress(SyntaxError):
        for statement in ast.parse(python).body:
            if (
                isinstance(statement, DEFINITIONS)
                or constants
                and isinstance(statement, ast.Assign)
            ):
                with suppress(Exception):  # a solver that needed this name will say so
                    exec(compile(ast.Module([statement], []), "<cell>", "exec"), names)
