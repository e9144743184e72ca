"""labkit's changes to the Jupyter server."""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from nbformat import NotebookNode
from nbformat.sign import NotebookNotary


class ReadOnlyReports(AsyncLargeFileManager):
    """Opens the report read-only, or Save All would write a stale tab over a newer build."""

    async def get(self, *arguments: Any, **options: Any) -> dict:
        model = await super().get(*arguments, **options)
        if model["path"] in ("report.md", "report.html", "report.pdf"):
            model["writable"] = False
        return model


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each kernel message at once. By default TCP holds a dragged slider's back for 40 ms."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


class CellNotary(NotebookNotary):
    """Remembers which outputs the user made, cell by cell. No other output gains any trust.

    Jupyter trusts a saved notebook whole or not at all, and shows widgets only if it does. So
    one cell that has not been run yet would cost all the others their sliders, after a reload.
    """

    def check_cells(self, nb: NotebookNode) -> bool:
        """Called on saving, when the page has marked the cells that it ran."""
        for cell in nb.cells:
            if cell.get("outputs") and cell.metadata.get("trusted"):
                self.sign(_outputs(cell))
        return super().check_cells(nb)

    def mark_cells(self, nb: NotebookNode, trusted: bool) -> None:
        """Called on opening, with whether the whole notebook is trusted."""
        super().mark_cells(nb, trusted)
        for cell in nb.cells:
            if cell.get("outputs") and not trusted:
                cell.metadata.trusted = self.check_signature(_outputs(cell))


def _outputs(cell: NotebookNode) -> NotebookNode:
    """A cell's outputs, with as much of a notebook as a signature needs."""
    return NotebookNode(nbformat=4, metadata={}, outputs=cell.outputs)
