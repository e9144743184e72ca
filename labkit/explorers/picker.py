"""Choose a data file and its columns. The choice is kept on disk, where the report finds it."""

import html
import json
import re
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets

from ..files import MAX_BYTES, Columns, NoChoice, choices, line_numbers, read_columns
from ..files.writing import write_all
from ..language import _
from ..text import printable
from ..text.punctuation import as_ascii
from .showing import show

UPLOADS = Path("data")  # beside the notebook
CHOICE = Path("my_data.json")
PIECE = 4_000_000  # bytes of an upload in one message
NOT_IN_A_NAME = r'[\\/:*?"<>|]'  # of a file, on Windows
EXAMPLE = _("the example")
GUESS = _("(automatic)")
NONE = _("(none)")
UNSET = (EXAMPLE, GUESS, NONE, "")
# The label of each control. All but the first are options of read_columns.
LABELS = {
    "file": _("file"),
    "sheet": _("sheet"),
    "x": "x",
    "y": "y",
    "sigma": _("sigma"),
    "decimal": _("decimal"),
    "missing": _("missing"),
    "drop": _("drop"),
    "keep": _("keep"),
}
HINTS = {  # of those that are typed; the rest are menus
    "sheet": _("a name or a number"),
    "missing": _("codes such as 9999, or none"),
    "drop": _("lines to leave out: 14, 26-40"),
    "keep": _("lines that are data"),
}
STATUS = '<div role="status" style="line-height: 1.5; white-space: pre-line">{}</div>'
ADVICE = _("To choose a file and its columns, choose Run ▸ Run All Cells in JupyterLab.")


class DataError(ValueError):
    """Shown as one sentence, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Upload(anywidget.AnyWidget):
    """Sends a file piece by piece, as Python asks. Jupyter drops a message of over 10 MB."""

    _esm = """export default { render({ model, el }) {
      el.innerHTML = '<label>LABEL <input type="file"></label>';
      const input = el.querySelector("input");
      input.onchange = () => model.send({ name: input.files[0].name, size: input.files[0].size });
      model.on("msg:custom", async ({ from, to }) => {
        const file = input.files[0];
        if (file) model.send({ name: file.name, size: file.size }, undefined,
          [await file.slice(from, to).arrayBuffer()]);
        if (to >= file?.size) input.value = "";
      });
    } };""".replace("LABEL", html.escape(_("Upload a file")))


def _control(key: str) -> Any:
    look = {"description": LABELS[key], "style": {"description_width": "8em"}}
    if key in HINTS:
        return ipywidgets.Text(placeholder=HINTS[key], continuous_update=False, **look)
    return ipywidgets.Dropdown(**look)


class Picker:
    """Leave it as the last line of a cell to show it. `read()` gives the chosen columns."""

    def __init__(self, example: str) -> None:
        self.example = example.encode()
        self._received = b""
        self._filling = False  # while true, a control's change is ours and not the user's
        self.upload = Upload()
        self.status = ipywidgets.HTML()
        self.upload.on_msg(self._receive)
        self.controls = {key: _control(key) for key in LABELS}
        for control in self.controls.values():
            control.observe(self._changed, "value")
        self._show_choice()

    @property
    def choice(self) -> dict[str, Any]:
        """The file's name and its columns; or why there are none. Empty for the example."""
        try:
            return dict(json.loads(CHOICE.read_bytes())) if CHOICE.exists() else {}
        except (ValueError, TypeError):
            return {"file": CHOICE.name, "problem": _("it is damaged; choose your file again")}

    def read(self) -> Columns:
        """The chosen data. If they cannot be read, nothing else takes their place."""
        return self._read().without_advice()

    def _read(self) -> Columns:
        choice = self.choice
        name = choice.pop("file", EXAMPLE)
        try:
            if "problem" in choice:
                raise ValueError(choice["problem"])
            options = {key: _option(key, choice[key]) for key in LABELS if key in choice}
            return read_columns(self._source(), **options)
        except NoChoice:
            ask = _("Choose x and y for {name} in the menus, then run the cells below.", name=name)
            raise DataError(printable(ask)) from None
        except (ValueError, OSError) as error:
            raise DataError(
                printable(_("Cannot use {name}: {error}.", name=name, error=error))
            ) from None

    def _source(self) -> Path | bytes:
        return UPLOADS / self.choice["file"] if "file" in self.choice else self.example

    def _choose(self, **choice: Any) -> None:
        write_all({CHOICE: json.dumps(choice).encode()})
        self._show_choice()

    def _changed(self, change: Any) -> None:
        if self._filling:
            return
        choice = {}
        for key, control in self.controls.items():
            if control.value not in UNSET:
                choice[key] = control.value
            if control is change.owner and key in ("file", "sheet"):
                break  # the controls after these were set for another table
        self._choose(**choice)

    def _receive(self, widget: Any, file: dict[str, Any], pieces: list[Any]) -> None:
        name = re.sub(NOT_IN_A_NAME, "_", printable(file["name"]))
        name = name.strip(". ") or "upload"
        if file["size"] > MAX_BYTES:
            self._choose(
                file=name,
                problem=_(
                    "it is over the limit of {most:,} bytes; save a part of it", most=MAX_BYTES
                ),
            )
            return
        if not pieces:
            self._received = b""
            self._choose(file=name, problem=_("its upload has not finished"))
        self._received += b"".join(pieces)
        done = len(self._received)
        if pieces and done >= file["size"]:
            self._choose(file=_keep(name, self._received))
        else:
            self.upload.send({"from": done, "to": done + PIECE})

    def _show_choice(self) -> None:
        choice = self.choice
        try:
            sheet = choice.get("sheet")
            names = [] if "problem" in choice else choices(self._source(), sheet=sheet)
        except (ValueError, OSError):
            names = []  # reading it says why
        files = sorted(path.name for path in UPLOADS.glob("[!.]*"))
        menus = {
            "file": [*dict.fromkeys([EXAMPLE, *files, choice.get("file", EXAMPLE)])],
            "x": [GUESS, *names],
            "y": [GUESS, *names],
            "sigma": [NONE, *names],
            "decimal": [GUESS, ".", ","],
        }
        self._filling = True
        for key, control in self.controls.items():
            chosen = str(choice.get(key, ""))
            offered = menus.get(key)
            if offered:
                control.options = offered
                chosen = chosen if chosen in offered else offered[0]
            control.value = chosen
        self._filling = False
        try:
            data = self._read()
            found = _(
                "{points:,} points: {y} against {x}. Now run the cells below.",
                points=len(data.x),
                y=data.y_name,
                x=data.x_label,
            )
            words = "\n".join([found, *data.notes])
        except DataError as error:
            words = str(error)
        self.status.value = STATUS.format(html.escape(words))

    def _ipython_display_(self) -> None:
        menus = ipywidgets.Box([*self.controls.values()], layout={"flex_flow": "row wrap"})
        show(ipywidgets.VBox([self.upload, menus, self.status]), ADVICE)


def _option(option: str, typed: Any) -> Any:
    """A control's value for read_columns. A list is typed as '14, 15', or as 'none'."""
    if option not in ("missing", "drop", "keep"):
        return typed
    text = as_ascii(str(typed)).lower().replace("none", "")
    if option != "missing":
        return line_numbers(text)
    try:
        return [float(word) for word in re.findall(r"[^\s,;]+", text)]
    except ValueError:
        raise ValueError(
            _(
                "cannot take {typed!r} for {option}; type numbers, as in 14, 15",
                typed=typed,
                option=option,
            )
        ) from None


def _keep(name: str, content: bytes) -> str:
    """Save an upload under its own name or, if another file has that, with a number."""
    path = UPLOADS / name
    number = 1
    while path.exists() and path.read_bytes() != content:
        number += 1
        path = path.with_stem(f"{Path(name).stem}-{number}")
    write_all({path: content})
    return path.name
