"""Run notebooks in memory, two at a time, leaving no kernel behind."""

import asyncio
import os
import re
import signal
import subprocess
from collections.abc import Sequence

from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from ..language import _, joined
from .cancelling import cancelled
from .kernel import ThisPython
from .notebook import Notebook

AT_ONCE = 2
LONG = 10  # seconds; a cell is named each time that it has run for this much longer
GLANCE = 0.05  # seconds between looks at whether to stop
ENVIRONMENT = {
    # One thread a kernel: more would fight over the cores, and could change the last digits.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # a set prints in the same order each time
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}


def execute(notebooks: Sequence[Notebook], *, forgive_exercises: bool = True) -> None:
    """Replace the notebooks' outputs with new ones.

    A failure raises ValueError, and Ctrl+C or Cancel raises KeyboardInterrupt; both name the cell.
    With `forgive_exercises`, an error inside an exercise is only kept among its cell's outputs.
    """
    runs = [_Run(notebook, forgive_exercises) for notebook in notebooks]
    loop = asyncio.SelectorEventLoop()  # ZeroMQ cannot use the default loop of Windows
    stop = asyncio.Event()
    # Raising KeyboardInterrupt at an arbitrary point could lose track of a starting kernel.
    handlers = {
        number: signal.signal(number, lambda *details: stop.set())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        loop.run_until_complete(_run_all(runs, stop))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        loop.close()
    for run in runs:
        if run.failure:
            raise ValueError(_("{place} failed: {failure}", place=run.place, failure=run.failure))
    if stop.is_set():
        for run in runs:
            if run.place:
                print(_("Stopped in {place}", place=run.place))
        raise KeyboardInterrupt


class _Run:
    """One notebook's kernel, and how far it has got."""

    def __init__(self, notebook: Notebook, forgive_exercises: bool) -> None:
        self.notebook = notebook
        self.forgiven = notebook.forgiven() if forgive_exercises else set()
        self.place = ""  # empty before the start and after the end
        self.failure = ""
        self.manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=ThisPython())
        self.client = NotebookClient(
            notebook.node,
            self.manager,
            record_timing=False,
            allow_error_names=["DataError"],  # a refused upload costs only its section
        )

    async def cells(self) -> None:
        """Go cell by cell, since `NotebookClient.execute` takes over Ctrl+C for its one kernel."""
        self.place = _("{name} (starting its kernel)", name=self.notebook.path.name)
        await self.client.async_start_new_kernel(
            cwd=str(self.notebook.path.parent),
            env=os.environ | ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        await self.client.async_start_new_kernel_client()
        for index, cell in enumerate(self.notebook.cells):
            if cell.cell_type == "code":
                self.place = self.notebook.where(index)
                self.client.allow_errors = index in self.forgiven
                cell.update(outputs=[], execution_count=None)
                reminder = asyncio.create_task(self.remind())
                await self.client.async_execute_cell(
                    cell, index, execution_count=self.client.code_cells_executed + 1
                )
                reminder.cancel()
                cell.outputs = _merge_streams(cell.outputs)
        self.place = ""

    async def remind(self) -> None:
        """Keep naming a cell that runs for long."""
        while True:
            await asyncio.sleep(LONG)
            print(_("Still running: {place}", place=self.place), flush=True)

    async def close(self) -> None:
        """Kill the kernel, if there is one."""
        if self.client.kc:
            self.client.kc.stop_channels()
            self.client.kc = None
        if self.manager.has_kernel:
            await self.manager.shutdown_kernel(now=True)


async def _run_all(runs: Sequence[_Run], stop: asyncio.Event) -> None:
    """Return when all have finished, one has failed or `stop` is set."""
    waiting = enumerate(runs, 1)

    async def work() -> None:
        for number, run in waiting:
            running = _("Running {name}", name=run.notebook.path.name)
            print(f"[{number}/{len(runs)}] {running}", flush=True)
            try:
                await run.cells()
                await run.close()
            except Exception as error:  # nbclient reports being cancelled as a dead kernel
                if not stop.is_set():
                    run.failure = _describe(error)
                    stop.set()
            if stop.is_set():
                return

    workers: asyncio.Future = asyncio.gather(
        *(work() for worker in range(AT_ONCE)), return_exceptions=True
    )
    while not (workers.done() or stop.is_set()):
        await asyncio.sleep(GLANCE)
        if cancelled():
            stop.set()
    leftovers = asyncio.all_tasks() - {asyncio.current_task()}
    for task in leftovers:
        task.cancel()
    await asyncio.gather(*leftovers, return_exceptions=True)
    for run in runs:
        await run.close()


def _describe(error: Exception) -> str:
    if isinstance(error, CellExecutionError):
        text = joined(f"{error.ename}: {error.evalue}").rstrip(":")
        line = re.search(r"^-+> *\d+ +(.+)", re.sub(r"\x1b\[[\d;]*m", "", error.traceback), re.M)
        if error.ename == "AssertionError" and line:
            return _(
                "{error}, at `{line}`; if you changed a number above it, change it back",
                error=text,
                line=line[1].strip(),
            )
        return text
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
