"""Fill in the cover and build the hand-in, without leaving the notebook."""

import html
import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from urllib.parse import quote

import anywidget
import ipywidgets
import traitlets

from ..exercises import my_settings
from ..explorers.showing import show
from . import COVER, FORMATS
from .cancelling import TICKET
from .publish import recall
from .workspace import student_folder

CHOICES = {  # by their options in `labkit report`
    "pdf": "PDF",
    "docx": "Word",
    "html": "Web page",
    "worked": "Add labkit's explanations (not for handing in)",
    "force": "Replace edited files",
}
ADVICE = "To build your report from here, choose Run ▸ Run All Cells in JupyterLab."
NO_NAME = "A hand-in needs your name. Type it above, then press again."
DEFAULT_SEED = (
    "Your seed is still the default, 0, so your data are the same as everyone else's. In "
    'settings.py, set SEED to your student number, such as SEED = "21B03001", and save. '
    "Then run your notebooks again, and check the numbers that you quote."
)
# A tab of the browser, unlike one of the lab, can never save an old report over a new one.
LINK = '<a href="{0}.{1}" target="_blank"><u>report.{1}</u></a>'
# Jupyter serves Markdown with no character set, which a browser garbles, so use its own preview.
PREVIEW = """<a href="#" data-commandlinker-command="markdownviewer:open"
    data-commandlinker-args="{}"><u>report.md</u></a>"""


class BuildButton(anywidget.AnyWidget):
    """A button that also tells what only the page knows: its port, and which files are unsaved."""

    _esm = """
    function unsavedFiles() {
      if (document.body.dataset.notebook) {
        // Notebook 7 has one file to a page, and tells only by objecting to the page's closing.
        const closing = new Event("beforeunload");
        Object.defineProperty(closing, "returnValue", { value: "", writable: true });
        window.dispatchEvent(closing);
        return closing.returnValue ? [decodeURIComponent(location.pathname.split("/").pop())] : [];
      }
      const tabs = document.querySelectorAll(".lm-TabBar-tab.jp-mod-dirty .lm-TabBar-tabLabel");
      return [...tabs].map((tab) => tab.textContent);
    }
    export default { render({ model, el }) {
      const button = el.appendChild(document.createElement("button"));
      button.className = "jupyter-widgets jupyter-button widget-button mod-primary";
      button.textContent = model.get("label");
      const update = () => { button.disabled = model.get("disabled"); };
      model.on("change:disabled", update);
      update();
      button.onclick = () => model.send({ unsaved: unsavedFiles(), port: Number(location.port) });
    } };"""
    label = traitlets.Unicode("Build the report").tag(sync=True)
    disabled = traitlets.Bool().tag(sync=True)


class HandIn:
    """Leave `HandIn()` as the last line of a cell to show the form."""

    def _ipython_display_(self) -> None:
        form = _Form(student_folder())
        form.check_seed()
        show(form.box, ADVICE)


@cache  # so that running the cell again keeps the choices, and a build that is under way
class _Form:
    """The widgets for one folder, and what they do."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        known = recall(folder).get("cover", {})
        self.cover = {
            key: ipywidgets.Text(known.get(key, ""), description=label)
            for key, label in COVER.items()
        }
        spaced = {"width": "auto", "margin": "2px 1.5em 2px 2px"}
        self.choices = {
            key: ipywidgets.Checkbox(description=label, indent=False, layout=spaced)
            for key, label in CHOICES.items()
        }
        for kind in FORMATS:
            self.choices[kind].value = kind == "pdf" or (folder / f"report.{kind}").exists()
        self.seed = ipywidgets.HTML()
        self.log = ipywidgets.HTML()
        self.button = BuildButton()
        self.button.on_msg(self._pressed)
        self.cancel = ipywidgets.Button(description="Cancel", disabled=True)
        self.cancel.on_click(lambda _: self.ticket.cleanup())
        choices = ipywidgets.Box([*self.choices.values()], layout={"flex_flow": "row wrap"})
        buttons = ipywidgets.HBox([self.button, self.cancel])
        self.box = ipywidgets.VBox([*self.cover.values(), choices, self.seed, buttons, self.log])

    def check_seed(self) -> None:
        """Say so if the report would have the default seed."""
        self.seed.value = ""
        with suppress(ValueError):  # the build says what is wrong with settings.py
            if my_settings(self.folder).SEED == 0 and not recall(self.folder).get("seed"):
                self.seed.value = _status(DEFAULT_SEED)

    def _pressed(self, _button: Any, page: dict, _buffers: Any) -> None:
        if self.button.disabled:  # the second half of a double click
            return
        self.check_seed()
        if not self.cover["name"].value.strip() and not self.choices["worked"].value:
            self.log.value = _status(NO_NAME)
        elif unsaved := ", ".join(page["unsaved"]):
            self.log.value = _status(
                f"Not saved: {unsaved}. Choose File ▸ Save All, then press again."
            )
        else:
            self.ticket = TemporaryDirectory()
            self.button.disabled = True
            self.cancel.disabled = False
            self.log.value = _status("Starting")
            # In a thread, so that the kernel is free to hear Cancel.
            Thread(target=self._build, args=[page["port"]], daemon=True).start()

    def _build(self, port: int) -> None:
        options = [f"--{key.replace('_', '-')}={box.value}" for key, box in self.cover.items()]
        chosen = [key for key, box in self.choices.items() if box.value]
        options += [f"--{key}" for key in chosen]
        try:
            with subprocess.Popen(
                [sys.executable, "-um", "labkit", "report", *options],
                cwd=self.folder,
                env=os.environ | {"PYTHONIOENCODING": "utf-8", TICKET: self.ticket.name},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            ) as build:
                text = ""
                for line in build.stdout or ():
                    text += line
                    self.log.value = _status(text)
            if build.returncode == 0:
                self.choices["force"].value = False  # it was meant for the edits made so far
                self.log.value += _links(self.folder, chosen, port)
        finally:
            self.ticket.cleanup()
            self.cancel.disabled = True
            self.button.disabled = False


def _status(text: str) -> str:
    look = "white-space: pre-wrap; line-height: 1.5"
    return f'<div role="status" style="{look}">{html.escape(text)}</div>'


def _links(folder: Path, chosen: list[str], port: int) -> str:
    """Links to the new files, through the Jupyter server that shows this folder, if one does."""
    from jupyter_server.serverapp import list_running_servers

    servers = list_running_servers()
    for server in sorted(servers, key=lambda server: server["port"] != port):  # a hub has its own
        with suppress(ValueError):  # this one shows another folder
            inside = folder.relative_to(Path(server["root_dir"]).resolve())
            stem = (inside / "report").as_posix()
            address = f"{server['base_url']}files/{quote(stem)}"
            links = [LINK.format(address, kind) for kind in chosen if kind in FORMATS]
            links.append(PREVIEW.format(html.escape(json.dumps({"path": f"{stem}.md"}))))
            return f"<b>Open: {', '.join(links)}</b>"
    return ""
