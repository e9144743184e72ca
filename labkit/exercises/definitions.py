"""Take one function out of a saved notebook, running only the definitions that it needs."""

import ast
import dis
import linecache
import re
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any

from .guard import TooSlow, guarded


def statements(source: str) -> list[CodeType]:
    """A cell's statements, each compiled on its own; or none, if it is not Python."""
    python = re.sub(r"(?m)^[%!].*", "", source)  # without IPython's own commands
    file = f"<cell {hash(python)}>"
    linecache.cache[file] = (0, None, python.splitlines(), file)  # to quote a line that fails
    try:
        return [compile(ast.Module([part], []), file, "exec") for part in ast.parse(python).body]
    except SyntaxError:
        return []


@cache
def _names(code: CodeType, operation: str) -> set[str]:
    """The names that this operation touches, here and in any function inside."""
    inner = (_names(part, operation) for part in code.co_consts if isinstance(part, CodeType))
    return {i.argval for i in dis.get_instructions(code) if i.opname == operation}.union(*inner)


def value_after(program: list[CodeType], name: str) -> Any:
    """What `name` would be after these statements, or None."""
    # An `import *` may define anything.
    needed = {place for place, code in enumerate(program) if ("*",) in code.co_consts}

    def follow(name: str, before: int = len(program)) -> None:
        earlier = [place for place in range(before) if name in _names(program[place], "STORE_NAME")]
        if earlier and earlier[-1] not in needed:
            place = earlier[-1]
            needed.add(place)
            for used in _names(program[place], "LOAD_NAME"):
                follow(used, place)
            # A function looks its names up only when it is called.
            for used in _names(program[place], "LOAD_GLOBAL"):
                follow(used)

    follow(name)
    names: dict[str, Any] = {}
    for place in sorted(needed):
        with suppress(Exception, TooSlow), guarded():  # a solver that needed it will say so
            exec(program[place], names)
    return names.get(name)
