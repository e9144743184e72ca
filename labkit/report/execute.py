"""Run notebooks in memory, two at a time, leaving no kernel behind."""

import asyncio
import itertools
import os
import signal
import subprocess
from collections.abc import Container, Coroutine, Sequence
from contextlib import closing

import zmq
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from ..folder.authorship import Author
from ..folder.notebook import Cell, Notebook
from ..language import _, joined
from .cancelling import cancelled
from .kernel import ThisPython
from .needed import needed

AT_ONCE = 2
GLANCE = 0.05  # seconds between looks at whether to stop
LONG = 200  # glances; a cell is named each time that it has run for this much longer
ENVIRONMENT = {
    # One thread a kernel: more would fight over the cores, and could change the last digits.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # a set prints in the same order each time
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}


def execute(notebooks: Sequence[Notebook], *, shown: Container[Cell] | None = None) -> None:
    """Replace the notebooks' outputs with new ones.

    For a report, run only what its `shown` cells need, and keep a student's error as an output.
    Any other failure raises ValueError, and Ctrl+C or Cancel KeyboardInterrupt; both name the cell.
    """
    plans = {}
    for notebook in notebooks:
        code = [cell for cell in notebook.cells if cell.node.cell_type == "code"]
        for cell in code:
            cell.node.update(outputs=[], execution_count=None)
        if cells := code if shown is None else needed(notebook, shown):
            plans[notebook] = cells
    runner = _Runner(forgiving=shown is not None)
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


class _Runner:
    """Runs the planned cells of each notebook, until one fails or `stop` is set."""

    def __init__(self, forgiving: bool) -> None:
        self.forgiving = forgiving
        self.turns = asyncio.Semaphore(AT_ONCE)
        self.stop = asyncio.Event()
        self.failure = ""

    async def run_all(self, plans: dict[Notebook, list[Cell]]) -> None:
        await asyncio.gather(*map(self.run, plans, plans.values()))
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}  # from a stopped cell
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)

    async def run(self, notebook: Notebook, cells: list[Cell]) -> None:
        """Go cell by cell, since `NotebookClient.execute` takes over Ctrl+C for its one kernel."""
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=ThisPython())
        client = NotebookClient(
            notebook.node,
            manager,
            record_timing=False,
            allow_error_names=["DataError"],  # a refused upload costs only its section
        )
        name = notebook.path.name
        async with self.turns:
            if self.stop.is_set():
                return
            print(_("Running {name}", name=name), flush=True)
            await self.watch(
                client, _start(client, notebook), _("{name} (starting its kernel)", name=name)
            )
            for count, cell in enumerate(cells, 1):
                if self.stop.is_set():
                    break
                client.allow_errors = self.forgiving and _is_students_to_mend(cell)
                await self.watch(
                    client, client.async_execute_cell(cell.node, cell.index, count), cell.where
                )
                cell.node.outputs = _merge_streams(cell.outputs)
            if client.kc:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=True)

    async def watch(self, client: NotebookClient, step: Coroutine, place: str) -> None:
        """Take a step, and name its place if it is long, is stopped or fails."""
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
        elif error := task.exception():
            self.failure = _("{place} failed: {failure}", place=place, failure=_describe(error))
            self.stop.set()


async def _start(client: NotebookClient, notebook: Notebook) -> None:
    await client.async_start_new_kernel(
        cwd=str(notebook.path.parent),
        env=os.environ | ENVIRONMENT,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    await client.async_start_new_kernel_client()


def _is_students_to_mend(cell: Cell) -> bool:
    return cell.author == Author.STUDENT or "exercise" in cell.tags or "experiment" in cell.tags


def _describe(error: BaseException) -> str:
    if isinstance(error, CellExecutionError):
        return joined(f"{error.ename}: {error.evalue}").rstrip(":")
    return str(error) or type(error).__name__


def _merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join text that arrived in pieces. nbclient's option also joins it across figures."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged
