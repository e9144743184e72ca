"""Run notebooks in memory, two at a time, leaving no kernel behind."""

import asyncio
import itertools
import os
import re
import signal
import subprocess
from collections.abc import Container, Coroutine, Sequence
from contextlib import closing

import zmq
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output

from ..folder.cell import Cell
from ..folder.notebook import GIVEN_SEED, Notebook
from ..language import _, joined
from ..plots.picture import UNSEEN
from .cancelling import cancelled
from .kernel import ThisPython

AT_ONCE = 2
GLANCE = 0.05  # seconds between looks at whether to stop
LONG = 200  # glances; a cell is named each time that it has run for this much longer
COLOUR = re.compile(r"\x1b\[[\d;]*m")  # a terminal's code for it
FAILING_LINE = re.compile(r"^-+> *\d+ +(.+)", re.MULTILINE)  # "----> 3 assert x", in a traceback
PREPARATION = """import os, sys
# IPython's own `exit()` ends the kernel a moment later, and the next cell would be blamed.
names.update(exit=sys.exit, quit=sys.exit)
# Save As may put a notebook beside notebooks/, away from the modules that it imports.
sys.path.append(os.path.abspath("notebooks"))"""
ENVIRONMENT = {
    # One thread a kernel: more would fight over the cores, and could change the last digits.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # a set prints in the same order each time
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}


def execute(
    notebooks: Sequence[Notebook], *, shown: Container[Cell] | None = None, hand_in: bool = False
) -> None:
    """Replace the notebooks' outputs with those of Run All.

    For a report, go down to the last cell that is `shown`, or is the student's. An error is kept
    as an output if it is the student's to mend, or if this is a `hand_in`. Any other raises
    ValueError, and Ctrl+C or Cancel KeyboardInterrupt; both name the cell.
    """
    runner = _Runner(shown, hand_in)
    plans = {}
    for notebook in notebooks:
        cells = [cell for cell in notebook.cells if cell.code]
        for cell in cells:
            cell.node.update(outputs=[], execution_count=None)
        while cells and not runner.is_seen(cells[-1]):
            cells.pop()
        if cells:
            plans[notebook] = cells
    # Raising KeyboardInterrupt at an arbitrary point could lose track of a starting kernel.
    handlers = {
        number: signal.signal(number, lambda *details: runner.stop.set())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        with closing(asyncio.SelectorEventLoop()) as loop:  # ZeroMQ cannot use Windows' default
            loop.run_until_complete(runner.run_all(plans))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if runner.failure:
        raise ValueError(runner.failure)
    if runner.stop.is_set():
        raise KeyboardInterrupt
    for cells in plans.values():
        for above, cell in itertools.pairwise(cells):
            if above.errors and _is_result_of(cell, above) and not cell.errors:
                # It was drawn from whatever values earlier cells had left.
                cell.node.outputs = [_lost(_("This result is lost, as the cell above it failed"))]


def _is_result_of(cell: Cell, above: Cell) -> bool:
    """Whether it is the lab's figure or table, directly under one of the lab's experiments."""
    is_experiment = above.original and not above.labels and not above.exercise
    is_result = cell.labels and not cell.is_work and "experiment" not in cell.tags
    return bool(is_experiment and is_result and cell.index == above.index + 1)


class _Runner:
    """Runs the planned cells of each notebook, until one fails or `stop` is set."""

    def __init__(self, shown: Container[Cell] | None, hand_in: bool) -> None:
        self.shown = shown
        self.hand_in = hand_in
        self.turns = asyncio.Semaphore(AT_ONCE)
        self.stop = asyncio.Event()
        self.failure = ""

    def is_seen(self, cell: Cell) -> bool:
        return self.shown is None or cell in self.shown or cell.is_work

    def may_fail(self, notebook: Notebook, cell: Cell) -> bool:
        if self.shown is None:
            return False
        if notebook.work and not self.is_seen(cell):  # an edit may break a cell that nobody needs
            return True
        is_theirs = cell.is_work or cell.exercise or "experiment" in cell.tags
        # An upload that is refused costs only its section.
        return bool(self.hand_in or is_theirs or cell.errors[0].ename == "DataError")

    async def run_all(self, plans: dict[Notebook, list[Cell]]) -> None:
        await asyncio.gather(*map(self.run, plans, plans.values()))
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}  # from a stopped cell
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)

    async def run(self, notebook: Notebook, cells: list[Cell]) -> None:
        """Run a notebook. If a cell kills its kernel, start again without that cell."""
        async with self.turns:
            if not self.stop.is_set():
                print(_("Running {name}", name=notebook.path.name), flush=True)
            while cells and not self.stop.is_set():
                killer = await self.run_in_one_kernel(notebook, cells)
                cells = [cell for cell in cells if killer and cell is not killer]

    async def run_in_one_kernel(self, notebook: Notebook, cells: list[Cell]) -> Cell | None:
        """Go cell by cell, since `NotebookClient.execute` takes over Ctrl+C for its one kernel."""
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=ThisPython())
        client = NotebookClient(notebook.node, manager, record_timing=False, allow_errors=True)
        place = _("{name} (starting its kernel)", name=notebook.path.name)
        if error := await self.watch(client, _start(client, notebook), place):
            self.fail(place, str(error) or type(error).__name__)
        killer = None
        for count, cell in enumerate(cells, 1):
            if self.stop.is_set() or killer:
                break
            step = _run_cell(client, cell, count, self.is_seen(cell))
            error = await self.watch(client, step, cell.where)
            cell.node.outputs = _merge_streams(cell.outputs)
            if isinstance(error, DeadKernelError):
                killer = cell
            if error:
                cell.node.outputs.append(_as_output(error))
            if cell.errors and not self.may_fail(notebook, cell):
                self.fail(cell.where, describe(cell.errors[0]))
        if client.kc:
            client.kc.stop_channels()
        if manager.has_kernel:
            await manager.shutdown_kernel(now=True)
        return killer

    def fail(self, place: str, failure: str) -> None:
        self.failure = _("{place} failed: {failure}", place=place, failure=failure)
        self.stop.set()

    async def watch(
        self, client: NotebookClient, step: Coroutine, place: str
    ) -> BaseException | None:
        """Take a step, and name its place if it is long or is stopped. Return any error."""
        task = asyncio.create_task(step)
        for glances in itertools.count(1):
            await asyncio.wait([task], timeout=GLANCE)
            if client.kc:  # a reply goes unnoticed if it comes while nbclient writes to a widget
                client.kc.shell_channel.socket.get(zmq.EVENTS)
            if cancelled():
                self.stop.set()
            if task.done() or self.stop.is_set():
                break
            if glances % LONG == 0:
                print(_("Still running: {place}", place=place), flush=True)
        if self.stop.is_set():
            print(_("Stopped in {place}", place=place))
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
            return None
        return task.exception()


async def _start(client: NotebookClient, notebook: Notebook) -> None:
    seed = {GIVEN_SEED: notebook.given_seed} if notebook.given_seed else {}
    await client.async_start_new_kernel(
        cwd=str(notebook.path.parent),
        env=os.environ | ENVIRONMENT | seed,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    kernel = await client.async_start_new_kernel_client()
    kernel.execute(f"exec({PREPARATION!r}, {{'names': globals()}})", silent=True)


async def _run_cell(client: NotebookClient, cell: Cell, count: int, is_seen: bool) -> None:
    """A cell that the report does not show still runs, but labkit does not draw its figure."""
    assert client.kc
    flag = "" if is_seen else "1"
    client.kc.execute(f"__import__('os').environ[{UNSEEN!r}] = {flag!r}", silent=True)
    await client.async_execute_cell(cell.node, cell.index, count)


def _as_output(error: BaseException) -> NotebookNode:
    """A failure that the kernel could not report."""
    if isinstance(error, DeadKernelError):
        return _lost(_("Kernel died"))
    return new_output("error", ename=type(error).__name__, evalue=str(error), traceback=[])


def _lost(why: str) -> NotebookNode:
    """An error output with no exception's name."""
    return new_output("error", ename="", evalue=why, traceback=[])


def describe(error: NotebookNode) -> str:
    """An error output, on one line. A bare `assert`, as older notebooks have, is quoted."""
    if not error.ename:
        return error.evalue
    text = joined(f"{error.ename}: {error.evalue}").rstrip(":")
    line = FAILING_LINE.search(COLOUR.sub("", "\n".join(error.traceback)))
    if error.ename == "AssertionError" and line:
        return _(
            "{error}, at `{line}`; if you changed a number above it, change it back",
            error=text,
            line=line[1].strip(),
        )
    return text


def _merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join text that arrived in pieces. nbclient's option also joins it across figures."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged
