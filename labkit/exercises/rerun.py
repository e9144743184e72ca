"""Run another notebook's cells in this process, with names of their own and nothing shown."""

import linecache
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import matplotlib
from IPython import get_ipython
from matplotlib._pylab_helpers import Gcf

from ..folder import python
from ..folder.cell import Cell
from ..plots.picture import UNSEEN
from .guard import TooSlow, guarded

SECONDS = 20  # for a cell; the slowest of the lab's own takes about one


@contextmanager
def aside(home: Path, modules: Iterable[Path]) -> Iterator[dict[str, Any]]:
    """A fresh kernel's names, for a notebook in the folder `home`. Its `modules` are read again."""
    main = ModuleType("__main__")
    vars(main).update(exit=sys.exit, quit=sys.exit, input=_no_input)
    files = set(map(str, modules))
    for name, module in list(sys.modules.items()):
        if getattr(module, "__file__", None) in files:
            del sys.modules[name]
    with ExitStack() as stack:
        stack.callback(os.chdir, Path.cwd())
        os.chdir(home)
        changes: list[Any] = [
            mock.patch.object(sys, "path", [str(home), *sys.path]),
            mock.patch.dict(os.environ, {UNSEEN: "1"}),
            mock.patch.dict(Gcf.figs, clear=True),  # pyplot's open figures
            matplotlib.rc_context(),
            mock.patch("matplotlib.pyplot.show"),
            mock.patch("IPython.display.publish_display_data"),
        ]
        if shell := get_ipython():
            vars(main).update(get_ipython=get_ipython)
            for name, value in {"user_module": main, "user_ns": vars(main)}.items():
                stack.callback(setattr, shell, name, getattr(shell, name))
                setattr(shell, name, value)  # where `%run` and `%time` put their names
            changes += [
                mock.patch.object(shell.display_formatter, "format", return_value=({}, {})),
                mock.patch.object(shell.display_pub, "publish"),
                mock.patch.object(shell.display_pub, "clear_output"),
                mock.patch.object(shell.payload_manager, "write_payload"),  # the help for `f?`
                mock.patch.object(shell, "showtraceback"),
            ]
        for change in changes:
            stack.enter_context(change)
        yield vars(main)


def _no_input(prompt: str = "") -> str:
    raise EOFError("nobody can type an answer here")


def run(cell: Cell, names: dict[str, Any]) -> BaseException | None:
    """Run a cell. Return its error, if it fails."""
    file = f"<{cell.path.name}, cell {cell.index + 1}>"
    try:
        source = python.translated(cell.node.source)
        linecache.cache[file] = (0, None, source.splitlines(True), file)  # to quote a failing line
        with guarded(SECONDS):
            exec(compile(source, file, "exec"), names)
    except (Exception, SystemExit, TooSlow) as error:
        return error
    return None
