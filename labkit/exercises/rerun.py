"""Run another notebook's cells in this process, with names of their own and nothing shown."""

import linecache
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import comm
import matplotlib.pyplot as plt
import numpy as np
from IPython import get_ipython
from matplotlib._pylab_helpers import Gcf

from ..folder import python
from ..folder.cell import Cell
from ..folder.notebook import GIVEN_SEED, Notebook
from ..plots.picture import UNSEEN
from .guard import TooSlow, guarded

SECONDS = 20  # for a cell; the slowest of the lab's own takes about one


@contextmanager
def aside(notebook: Notebook, modules: Iterable[Path]) -> Iterator[dict[str, Any]]:
    """A fresh kernel's names, in which to run a notebook. Its `modules` are read again."""
    if GIVEN_SEED in os.environ:
        notebook.set_seed(os.environ[GIVEN_SEED])
    _forget(modules)
    main = ModuleType("__main__")
    vars(main).update(exit=sys.exit, quit=sys.exit, get_ipython=get_ipython)
    home = notebook.path.parent
    # pyplot sets itself up on first use. If that came below it would be undone, and the calling
    # notebook's own figures would no longer appear.
    plt.draw_if_interactive()
    with ExitStack() as stack:
        stack.callback(os.chdir, Path.cwd())
        os.chdir(home)
        # Save As may put a notebook beside notebooks/, away from the modules that it imports.
        places = [str(home), *sys.path, str(home / "notebooks")]
        stack.enter_context(mock.patch.object(sys, "path", places))
        for change in [*_apart(), *_unseen()]:
            stack.enter_context(change)
        if shell := get_ipython():
            for name, value in {"user_module": main, "user_ns": vars(main)}.items():
                stack.callback(setattr, shell, name, getattr(shell, name))
                setattr(shell, name, value)  # where `%run` and `%time` put their names
        yield vars(main)


def _forget(modules: Iterable[Path]) -> None:
    files = set(map(str, modules))
    for name, module in list(sys.modules.items()):
        if getattr(module, "__file__", None) in files:
            del sys.modules[name]


def _apart() -> list[AbstractContextManager]:
    """What keeps the calling notebook's figures and settings as they were."""
    return [
        mock.patch.dict(Gcf.figs, clear=True),  # pyplot's open figures
        plt.rc_context(),
        np.printoptions(),
        np.errstate(**np.geterr()),
        warnings.catch_warnings(),
    ]


def _unseen() -> list[AbstractContextManager]:
    """What keeps anything from reaching the screen. `guarded` takes what is printed."""
    changes: list[AbstractContextManager] = [
        mock.patch.dict(os.environ, {UNSEEN: "1"}),
        mock.patch("builtins.input", _no_input),
        mock.patch.object(plt, "show"),
        mock.patch.object(comm, "create_comm", comm.DummyComm),  # a widget's line to the browser
    ]
    shell = get_ipython()
    if shell is None:
        return [*changes, mock.patch("IPython.display.publish_display_data")]
    return [
        *changes,
        mock.patch.object(shell.display_formatter, "format", return_value=({}, {})),
        mock.patch.object(shell.display_pub, "publish"),
        mock.patch.object(shell.display_pub, "clear_output"),
        mock.patch.object(shell.payload_manager, "write_payload"),  # the help for `f?`
        mock.patch.object(shell, "showtraceback"),
    ]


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
