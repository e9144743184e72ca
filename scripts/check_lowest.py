"""Install the lowest versions that pyproject.toml allows, and use the lab with them."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jupyter_client.session import Session
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

CELL = "import labkit; labkit.explore()"
ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 60  # seconds, for a kernel to start


def install(folder: Path) -> Path:
    """Make an environment, and return its Python."""
    uv = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    lowest = ["--resolution", "lowest-direct", "--only-binary", ":all:", "--no-binary", "labkit"]
    wanted = ["--requirements", ROOT / "pyproject.toml", "--extra", "pdf", "--editable", ROOT]
    subprocess.run([*uv, "pip", "install", "--python", python, *lowest, *wanted], check=True)
    return python


async def run_a_cell(address: str) -> None:
    """Do as the lab's page does: ask for a kernel, and have it run some code."""
    root = address.partition("/lab/")[0]
    token = address.partition("?")[2]
    client = AsyncHTTPClient()
    started = await client.fetch(f"{root}/api/kernels?{token}", method="POST", body="{}")
    channels = f"{root}/api/kernels/{json.loads(started.body)['id']}/channels?{token}"
    socket = await websocket_connect(channels.replace("http", "ws", 1))
    request = Session().msg("execute_request", {"code": CELL, "silent": False})
    await socket.write_message(json.dumps(request | {"channel": "shell"}, default=str))
    while (reply := json.loads(await socket.read_message()))["msg_type"] != "execute_reply":
        pass
    if reply["content"]["status"] != "ok":
        sys.exit(f"the kernel could not run the cell: {reply['content']}")


def open_the_lab(labkit: list, folder: Path) -> None:
    command = [*labkit, "lab", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.strip() for line in server.stdout or () if "//127.0.0.1:" in line)
            time.sleep(2)  # it prints its address just before it listens
            asyncio.run(asyncio.wait_for(run_a_cell(address), PATIENCE))
        finally:
            server.terminate()


def main() -> None:
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        labkit = [install(folder / "venv"), "-m", "labkit"]
        open_the_lab(labkit, folder)
        table = "Länge;Größe\n0;1\n1;3\n2;5\n3;7\n"
        (folder / "data.csv").write_text(table, encoding="cp1252")
        fit = subprocess.check_output([*labkit, "fit", "data.csv", "--plot", "a.png"], cwd=folder)
        if b"y = 1 + 2*x" not in fit:
            sys.exit(f"`labkit fit` gave {fit!r}")
        subprocess.run([*labkit, "report", "--html", "--pdf", "--docx"], cwd=folder, check=True)
        if "does not hold" in (folder / "report.md").read_text(encoding="utf-8"):
            sys.exit("a claim in the report failed")
    print("With the lowest versions, a kernel starts, a file is fitted and the report builds")


if __name__ == "__main__":
    main()
