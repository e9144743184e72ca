"""Copy the notebooks into this folder and open them in JupyterLab."""

import argparse
import io
import json
import os
import secrets
import signal
import sysconfig
from contextlib import redirect_stdout
from pathlib import Path
from urllib.parse import quote

from ..files.writing import write_all
from ..language import ENGLISH, LAB_NOTEBOOKS, LANGUAGES, _, catalogue, language_of, student_folder
from ..report import note

# Any of these in the user's own Jupyter configuration would lead away from the lab's folder.
FOLDER_SETTINGS = [
    f"{owner}.{name}"
    for owner in ("ServerApp", "ContentsManager", "FileContentsManager", "AsyncFileContentsManager")
    for name in ("root_dir", "preferred_dir")
]
ANNOUNCEMENTS = "@jupyterlab/apputils-extension:announcements"
MENUS = "@jupyterlab/translation-extension/plugin.jupyterlab-settings"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--lang", choices=LANGUAGES, help="the language of a new lab (default: en)")
    parser.add_argument("--port", type=int, help="the port (default: the first free from 8888)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--restore", action="store_true", help="copy in any missing notebooks")


def run(arguments: argparse.Namespace) -> None:
    """Serve JupyterLab on the loopback address until Ctrl+C."""
    if arguments.port is not None and not 0 < arguments.port < 65536:
        raise ValueError(_("--port must be from 1 to 65535, not {port}", port=arguments.port))

    import zmq
    from jupyterlab.labapp import LabApp

    from ..folder.workspace import copy_notebooks
    from .server import CellNotary

    folder = student_folder()
    language = arguments.lang or language_of(folder)
    if language != ENGLISH:
        _check_font(language)  # first, so that in a new folder it speaks English, which is legible
    notebooks = copy_notebooks(folder, restore=arguments.restore, language=language)
    first = min(notebooks.glob(LAB_NOTEBOOKS))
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
        "--LanguageServerManager.autodetect=False",  # the search would run npm
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    if language != ENGLISH:
        options.append(f"--LabApp.user_settings_dir={_settings_with_language(folder)}")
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
    signal.signal(signal.SIGINT, lambda *details: server.stop(from_signal=True))
    address = f"{server.connection_url.rstrip('/')}{page}?token={token}"
    print(
        _("The lab is at\n\n    {address}\n\nPress Ctrl+C here to stop it.", address=address),
        flush=True,
    )
    server.start()


def _check_font(language: str) -> None:
    """Say which font to install, if none can draw a sample of the language."""
    from ..plots.fonts import families_for

    try:
        families_for(catalogue(language)["Lab report"])
    except ValueError as error:
        note(str(error))


def _settings_with_language(folder: Path) -> Path:
    """JupyterLab's language is a user's setting, so this lab keeps settings of its own."""
    settings = folder / ".jupyterlab-settings"
    menus = json.dumps({"locale": _("en").replace("-", "_")})
    write_all({settings / MENUS: menus.encode()})
    return settings


def _without_announcements(handler: object, page: dict) -> dict:
    """Switch off the plug-in that asks about Jupyter's news, as it does even with no feed."""
    return page | {"disabledExtensions": [*page.get("disabledExtensions", []), ANNOUNCEMENTS]}
