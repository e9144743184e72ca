"""Copy the notebooks into this folder and open them in JupyterLab."""

import argparse
import io
import os
import secrets
import signal
import sysconfig
from contextlib import redirect_stdout
from urllib.parse import quote

# Any of these in the user's own Jupyter configuration would lead away from the lab's folder.
FOLDER_SETTINGS = [
    f"{owner}.{name}"
    for owner in ("ServerApp", "ContentsManager", "FileContentsManager", "AsyncFileContentsManager")
    for name in ("root_dir", "preferred_dir")
]
ANNOUNCEMENTS = "@jupyterlab/apputils-extension:announcements"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--port", type=int, help="the port (default: the first free from 8888)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--restore", action="store_true", help="copy in any missing notebooks")


def run(arguments: argparse.Namespace) -> None:
    """Serve JupyterLab on the loopback address until Ctrl+C."""
    if arguments.port is not None and not 0 < arguments.port < 65536:
        raise ValueError(f"--port must be from 1 to 65535, not {arguments.port}")

    import zmq
    from jupyterlab.labapp import LabApp

    from ..report.workspace import LAB_NOTEBOOKS, copy_notebooks, student_folder
    from .server import CellNotary

    folder = student_folder()
    first = min(copy_notebooks(folder, restore=arguments.restore).glob(LAB_NOTEBOOKS))
    page = f"/lab/tree/notebooks/{quote(first.name)}"
    # So that `labkit` and `python` work in the lab's terminals, and in cells that start with !.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    token = secrets.token_hex(24)
    options = [
        "--ip=127.0.0.1",
        "--allow-root",
        "--log-level=ERROR",  # Jupyter's start-up chatter would bury the address
        "--LabApp.log_level=ERROR",
        f"--IdentityProvider.token={token}",
        "--ServerApp.base_url=/",
        *(f"--{setting}={folder}" for setting in FOLDER_SETTINGS),
        "--ServerApp.kernel_spec_manager_class=labkit.report.kernel.ThisPython",
        "--ServerApp.contents_manager_class=labkit.cli.server.ReadOnlyReports",
        "--ServerApp.kernel_websocket_connection_class=labkit.cli.server.PromptConnection",
        f"--LabApp.default_url={page}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    if arguments.port:
        options += [f"--port={arguments.port}", "--port-retries=0"]
    if zmq.has("curve"):  # without this, each kernel warns that its traffic is not encrypted
        options.append("--MappingKernelManager.transport_encryption=auto")
    if os.name != "nt":  # left to itself, Jupyter may start a login shell, which resets the PATH
        shell = os.environ.get("SHELL") or "sh"
        options.append(f"--ServerApp.terminado_settings={dict(shell_command=[shell])!r}")
    if arguments.no_browser:
        options.append("--no-browser")
    with redirect_stdout(io.StringIO()):  # nbclassic, if installed, prints a banner with a link
        server = LabApp.initialize_server(options)
    server.contents_manager.notary = CellNotary(parent=server.contents_manager)
    server.web_app.settings["page_config_hook"] = _without_announcements
    # Jupyter's own handler asks for confirmation in a terminal, and skips the clean-up elsewhere.
    signal.signal(signal.SIGINT, lambda *_: server.stop(from_signal=True))
    address = f"{server.connection_url.rstrip('/')}{page}?token={token}"
    print(f"The lab is at\n\n    {address}\n\nPress Ctrl+C here to stop it.", flush=True)
    server.start()


def _without_announcements(handler: object, page: dict) -> dict:
    """Switch off the plug-in that asks about Jupyter's news, as it does even with no feed."""
    return page | {"disabledExtensions": [*page.get("disabledExtensions", []), ANNOUNCEMENTS]}
