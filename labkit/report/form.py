"""Fill in the cover and build the hand-in, without leaving the notebook."""

import os
import sys
from contextlib import suppress
from functools import cache
from html import escape
from itertools import accumulate
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from urllib.parse import quote

from anywidget import AnyWidget
from ipywidgets import HTML, Box, Checkbox, Text, Textarea, VBox
from traitlets import Bool, List

from ..exercises import my_settings
from ..explorers.showing import show
from ..language import _, student_folder
from . import COVER, FORMATS
from .cancelling import TICKET
from .cover import further_lines
from .publish import recall

CHOICES = {  # by their options in `labkit report`
    "pdf": "PDF",
    "docx": "Word",
    "html": _("Web page"),
    "worked": _("Add labkit's explanations (not for handing in)"),
    "force": _("Replace edited files"),
}
ADVICE = _("To build your report from here, choose Run ▸ Run All Cells in JupyterLab.")
DEFAULT_SEED = _(
    "Your seed is still the default, 0, so your data are the same as everyone else's. In "
    'settings.py, set SEED to your student number, such as SEED = "21B03001", and save. '
    "Then run your notebooks again, and check the numbers that you quote."
)
STATUS = '<div role="status" style="white-space: pre-wrap; line-height: 1.5">{}</div>'
# A tab of the browser, unlike one of the lab, can never save an old report over a new one.
LINK = '<a href="{0}files/{1}.{2}" target="_blank"><u>report.{2}</u></a>'
# Jupyter serves Markdown with no character set, which a browser garbles, so use its own preview.
PREVIEW = """<a href="{}doc/workspaces/report/tree/{}.md?open-with=Markdown+Preview"
    target="_blank"><u>report.md</u></a>"""


class Buttons(AnyWidget):
    """Build and Cancel. Build tells what only the page knows: its server, and unsaved files."""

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
    function server() {
      const text = document.getElementById("jupyter-config-data")?.textContent;
      const config = JSON.parse(text ?? "{}");
      const base = config.baseUrl ?? "/";
      // Only JupyterLab names its root. Elsewhere the address shows how far it is above the kernel.
      const path = location.pathname.slice(base.length).match(/notebooks.(.*)/)?.[1];
      const above = "../".repeat(path ? path.split("/").length - 1 : 1);
      return { base, root: config.serverRoot ?? above };
    }
    export default { render({ model, el }) {
      const [buildLabel, cancelLabel, otherTabs] = model.get("labels");
      const [build, cancel] = [buildLabel, cancelLabel].map((label) => {
        const button = el.appendChild(document.createElement("button"));
        button.className = "jupyter-widgets jupyter-button widget-button";
        button.textContent = label;
        return button;
      });
      if (document.body.dataset.notebook) el.append(" ", otherTabs);
      build.classList.add("mod-primary");
      const update = () => {
        build.disabled = model.get("busy");
        cancel.disabled = !model.get("busy");
      };
      model.on("change:busy", update);
      update();
      build.onclick = () => model.send({ unsaved: unsavedFiles().join(", "), ...server() });
      cancel.onclick = () => model.send("cancel");
    } };"""
    labels = List(
        [
            _("Build the report"),
            _("Cancel"),
            _("First save the notebooks in your other browser tabs."),
        ]
    ).tag(sync=True)
    busy = Bool().tag(sync=True)


@cache  # one to a kernel: running the cell again keeps the choices, and a build under way
class HandIn:
    """The form. Leave `HandIn()` as the last line of a cell to show it."""

    def __init__(self) -> None:
        self.folder = student_folder()
        known = recall(self.folder).get("cover", {})
        self.cover = {
            key: Text(known.get(key, ""), description=label) for key, label in COVER.items()
        }
        self.further = Textarea(
            "\n".join(f"{label}={text}" for label, text in further_lines(known).items()),
            description=_("More lines"),
            placeholder=_("Class=2103101\nTeacher=…"),
            rows=2,
        )
        self.choices = {
            key: Checkbox(
                key == "pdf",
                description=label,
                indent=False,
                layout={"width": "auto", "margin": "2px 1.5em 2px 2px"},
            )
            for key, label in CHOICES.items()
        }
        self.seed = HTML()
        self.log = HTML()
        self.buttons = Buttons()
        self.buttons.on_msg(self._pressed)

    def _check_seed(self) -> None:
        with suppress(ValueError):  # the build says what is wrong with settings.py
            chosen = my_settings(self.folder).SEED or recall(self.folder).get("seed")
            self.seed.value = "" if chosen else DEFAULT_SEED

    def _pressed(self, widget: Any, message: Any, *buffers: Any) -> None:
        self._check_seed()
        if message == "cancel":
            self.ticket.cleanup()
        elif self.buttons.busy:  # the second half of a double click
            return
        elif not (self.cover["name"].value.strip() or self.choices["worked"].value):
            self._say(_("A hand-in needs your name. Type it above, then press again."))
        elif unsaved := message["unsaved"]:
            self._say(
                _("Not saved: {files}. Choose File ▸ Save All, then press again.", files=unsaved)
            )
        else:
            self.ticket: TemporaryDirectory = TemporaryDirectory()
            self.buttons.busy = True
            self._say(_("Starting"))
            # In a thread, so that the kernel is free to hear Cancel.
            Thread(target=self._build, args=[message], daemon=True).start()

    def _build(self, page: dict) -> None:
        options = [f"--{key.replace('_', '-')}={box.value}" for key, box in self.cover.items()]
        # Whatever was remembered and is no longer in the box must go.
        gone = [f"{label}=" for label in further_lines(recall(self.folder).get("cover", {}))]
        options += [f"--cover={line}" for line in [*gone, *self.further.value.splitlines()]]
        chosen = [key for key, box in self.choices.items() if box.value]
        options += [f"--{key}" for key in chosen]
        try:
            with (
                self.ticket as ticket,
                Popen(
                    [sys.executable, "-um", "labkit", "report", *options],
                    cwd=self.folder,
                    env=os.environ | {"PYTHONIOENCODING": "utf-8", TICKET: ticket},
                    stdin=DEVNULL,
                    stdout=PIPE,
                    stderr=STDOUT,
                    encoding="utf-8",
                ) as build,
            ):
                for text in accumulate(build.stdout or ()):
                    self._say(text)
            if build.returncode == 0:
                with suppress(ValueError):  # no links to a folder outside the server's root
                    self.log.value += self._links(page, chosen)
        finally:
            self.buttons.busy = False

    def _links(self, page: dict, chosen: list[str]) -> str:
        """On JupyterHub, the server has a base URL, and its root is above the lab's folder."""
        root = Path(page["root"]).expanduser().resolve()
        stem = quote((self.folder / "report").relative_to(root).as_posix())
        links = [LINK.format(page["base"], stem, c) for c in chosen if c in FORMATS]
        links.append(PREVIEW.format(page["base"], stem))
        return _("<b>Open: {links}</b>", links=_(", ").join(links))

    def _say(self, text: str) -> None:
        self.log.value = STATUS.format(escape(text))

    def _ipython_display_(self) -> None:
        self._check_seed()
        choices = Box([*self.choices.values()], layout={"flex_flow": "row wrap"})
        lines = [*self.cover.values(), self.further]
        show(VBox([*lines, choices, self.seed, self.buttons, self.log]), ADVICE)
