"""Fill in the cover and build the report, without leaving the notebook."""

import html
import os
import subprocess
import sys
from typing import Any

import anywidget
import ipywidgets
import traitlets

from ..explorers.showing import show
from . import COVER
from .publish import recall
from .workspace import student_folder

CHOICES = {"pdf": "PDF", "docx": "Word", "html": "Web page", "force": "Replace edited files"}
ADVICE = "To build your report from here, choose Run ▸ Run All Cells in JupyterLab."


class BuildButton(anywidget.AnyWidget):
    """A button that also says which files have unsaved changes, as only the page knows that."""

    _esm = """export default { render({ model, el }) {
      el.innerHTML = '<button class="jupyter-button mod-primary">Build the report</button>';
      el.firstChild.style.padding = "0 2em";
      el.firstChild.onclick = (event) => {
        const tabs = document.querySelectorAll(".lm-TabBar-tab.jp-mod-dirty .lm-TabBar-tabLabel");
        const unsaved = [...tabs].map((tab) => tab.textContent);
        model.set("press", { when: event.timeStamp, unsaved });
        model.save_changes();
      };
    } };"""
    press = traitlets.Dict().tag(sync=True)


class HandIn:
    """The form. Leave `HandIn()` as the last line of a cell to show it."""

    def __init__(self) -> None:
        self.folder = student_folder()
        known = recall(self.folder).get("cover", {})
        self.cover = {
            key: ipywidgets.Text(known.get(key, ""), description=label)
            for key, label in COVER.items()
        }
        spaced = {"width": "auto", "margin": "2px 1.5em 2px 2px"}
        self.choices = {
            key: ipywidgets.Checkbox(key == "pdf", description=label, indent=False, layout=spaced)
            for key, label in CHOICES.items()
        }
        self.button, self.log = BuildButton(), ipywidgets.HTML()
        self.button.observe(self._pressed, "press")

    def _pressed(self, _: Any) -> None:
        if unsaved := self.button.press["unsaved"]:
            self._say(f"Not saved: {', '.join(unsaved)}. Choose File ▸ Save All, then press again.")
            return
        options = [f"--{key.replace('_', '-')}={box.value}" for key, box in self.cover.items()]
        chosen = [key for key, box in self.choices.items() if box.value]
        command = [sys.executable, "-um", "labkit", "report", *options, *(f"--{c}" for c in chosen)]
        self._say("Starting")
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as build:
            text = ""
            for line in build.stdout or ():
                text += line.replace("add --force", f"tick “{CHOICES['force']}”")
                self._say(text)
        if build.returncode == 0:
            names = [f"report.{kind}" for kind in (*chosen, "md") if kind != "force"]
            links = (f'<a href="/files/{name}" target="_blank"><u>{name}</u></a>' for name in names)
            self.log.value += f"<b>Open: {', '.join(links)}</b>"

    def _say(self, text: str) -> None:
        look = "white-space: pre-wrap; line-height: 1.5"
        self.log.value = f'<div role="status" style="{look}">{html.escape(text)}</div>'

    def _ipython_display_(self) -> None:
        choices = ipywidgets.Box([*self.choices.values()], layout={"flex_flow": "row wrap"})
        show(ipywidgets.VBox([*self.cover.values(), choices, self.button, self.log]), ADVICE)
