import json
import os
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import psutil
import pytest
from folders import code, write

from labkit.folder import workspace
from labkit.folder.notebook import Notebook
from labkit.report.cancelling import TICKET
from labkit.report.execute import execute
from labkit.report.publish import publish
from scripts.browser import free_port, wait_for


@pytest.mark.parametrize("place", ["labkit/notebooks", "notebooks"], ids=["wheel", "checkout"])
def test_only_missing_notebooks_are_copied(tmp_path, monkeypatch, place):
    shipped, home = tmp_path / place, tmp_path / "home"
    shipped.mkdir(parents=True)
    for name in ("01_data.ipynb", "02_ols.ipynb", "Untitled.ipynb", "settings.py"):
        (shipped / name).write_bytes(b"shipped")
    (home / "notebooks").mkdir(parents=True)
    (home / "notebooks/01_data.ipynb").write_bytes(b"mine")
    monkeypatch.setattr(workspace, "PACKAGE", tmp_path / "labkit")
    assert len([*workspace.copy_notebooks(home).iterdir()]) == 1  # what was dropped stays out
    copies = {
        path.name: path.read_bytes()
        for path in workspace.copy_notebooks(home, restore=True).iterdir()
    }
    assert copies == {
        "01_data.ipynb": b"mine",
        "02_ols.ipynb": b"shipped",
        "settings.py": b"shipped",
    }


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_lab_serves_this_python_behind_a_token_until_interrupted(tmp_path):
    rival = tmp_path / "jupyter/kernels/python3"
    rival.mkdir(parents=True)
    spec = {"argv": ["elsewhere"], "display_name": "Rival", "language": "python"}
    (rival / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    settings = {"root_dir": str(rival), "preferred_dir": str(rival)}
    owners = dict.fromkeys(["ServerApp", "ContentsManager", "FileContentsManager"], settings)
    (tmp_path / "jupyter/jupyter_server_config.json").write_text(json.dumps(owners), "utf-8")
    port = free_port()
    lab = subprocess.Popen(
        [sys.executable, "-m", "labkit", "lab", "--no-browser", "--port", str(port)],
        cwd=tmp_path,
        env=os.environ
        | dict.fromkeys(["JUPYTER_PATH", "JUPYTER_CONFIG_DIR"], str(tmp_path / "jupyter")),
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    try:
        address = next(line.strip() for line in lab.stdout if "http" in line)
        page, token = address.split("?")
        assert page == f"http://127.0.0.1:{port}/lab/tree/notebooks/01_data.ipynb"
        assert (tmp_path / "notebooks/01_data.ipynb").exists()
        api = f"http://127.0.0.1:{port}/api/kernelspecs"
        wait_for(port)
        kernels = json.load(get(f"{api}?{token}"))["kernelspecs"]
        assert [kernel["spec"]["argv"][0] for kernel in kernels.values()] == [sys.executable]
        assert b"apputils-extension:announcements" in get(address).read()
        assert get(f"http://127.0.0.1:{port}/api/contents/notebooks/01_data.ipynb?{token}").read()
        with pytest.raises(urllib.error.HTTPError, match="403"):
            get(api)
        lab.send_signal(signal.SIGINT)
        assert lab.wait(20) == 0
    finally:
        lab.kill()
        lab.stdout.close()


def test_a_build_cancelled_while_typesetting_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv(TICKET, str(tmp_path / "gone"))
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path, {"report.md": b"new"})
    assert not list(tmp_path.iterdir())


def test_cancelling_needs_no_signal_and_leaves_no_kernel(tmp_path, monkeypatch, capsys):
    (ticket := tmp_path / "ticket").mkdir()
    monkeypatch.setenv(TICKET, str(ticket))
    source = f"# Endless\nimport os\nos.rmdir({str(ticket)!r})\nwhile True: pass"
    notebook = Notebook.read(write(tmp_path, "01_a", code(source)))
    children = psutil.Process().children(recursive=True)
    with pytest.raises(KeyboardInterrupt):
        execute([notebook])
    assert "Stopped in 01_a.ipynb, cell 1 (# Endless)" in capsys.readouterr().out
    assert psutil.Process().children(recursive=True) == children


def test_output_widgets_do_not_hang_a_run(tmp_path):
    cells = [code("import ipywidgets\nipywidgets.interact(lambda x=1: x);") for each in range(40)]
    notebook = Notebook.read(write(tmp_path, "01_a", *cells))
    execute([notebook])
    assert all(cell.outputs for cell in notebook.cells)
