"""Take one function out of a saved notebook, running only the definitions that it needs."""

import ast
import dis
import linecache
import math
import re
from contextlib import suppress
from types import CodeType
from typing import Any

from .guard import TooSlow, guarded


def _names(code: CodeType, operation: str) -> set[str]:
    """The names that this operation touches, here and in any function inside."""
    inner = (_names(part, operation) for part in code.co_consts if isinstance(part, CodeType))
    return {i.argval for i in dis.get_instructions(code) if i.opname == operation}.union(*inner)


class Definitions:
    """The statements of the cells read so far."""

    def __init__(self) -> None:
        self.statements: list[CodeType] = []
        self.places: dict[str, list[int]] = {}  # the statements that give each name a value

    def read(self, source: str) -> None:
        """Add a cell. Nothing in it is run."""
        python = re.sub(r"(?m)^[%!].*", "", source)  # without IPython's own commands
        file = f"<cell {hash(python)}>"
        linecache.cache[file] = (0, None, python.splitlines(), file)  # to quote a line that fails
        with suppress(SyntaxError):
            for statement in ast.parse(python).body:
                code = compile(ast.Module([statement], []), file, "exec")
                is_star = ast.unparse(statement).endswith("import *")
                for name in ["*"] if is_star else _names(code, "STORE_NAME"):
                    self.places.setdefault(name, []).append(len(self.statements))
                self.statements.append(code)

    def value(self, name: str) -> Any:
        """What `name` would be after those cells, or None."""
        needed = set(self.places.get("*", []))  # such an import may define anything
        self._follow(name, needed)
        names: dict[str, Any] = {}
        for place in sorted(needed):
            with suppress(Exception, TooSlow), guarded():  # a solver that needed it will say so
                exec(self.statements[place], names)
        return names.get(name)

    def _follow(self, name: str, needed: set[int], before: float = math.inf) -> None:
        earlier = [place for place in self.places.get(name, []) if place < before]
        if earlier and earlier[-1] not in needed:
            place = earlier[-1]
            needed.add(place)
            for used in _names(self.statements[place], "LOAD_NAME"):
                self._follow(used, needed, place)
            # A function looks its names up only when it is called.
            for used in _names(self.statements[place], "LOAD_GLOBAL"):
                self._follow(used, needed)
