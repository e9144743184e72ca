"""Choose a data file and its columns. The choice is kept on disk, where the report finds it."""

import html
import json
import re
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets

from ..files import MAX_BYTES, Columns, column_names, read_columns
from ..files.writing import write_all
from ..language import _
from ..text import printable
from .showing import show

UPLOADS = Path("data")  # beside the notebook
CHOICE = Path("my_data.json")
PIECE = 4_000_000  # bytes of an upload in one message
EXAMPLE = _("the example")
GUESS = _("(automatic)")
NONE = _("(none)")
UNSET = (EXAMPLE, GUESS, NONE, "")
# The options of read_columns: those that have a menu, with its label;
MENUS = {"x": "x", "y": "y", "sigma": _("sigma"), "decimal": _("decimal")}
BOXES = {  # and those that are typed, with a label and a hint
    "sheet": (_("sheet"), _("a name or a number")),
    "missing": (_("missing"), _("codes such as 9999, or none")),
    "drop": (_("drop"), _("lines to leave out")),
    "keep": (_("keep"), _("lines that are data")),
}
STATUS = '<div role="status" style="line-height: 1.5; white-space: pre-line">{}</div>'
STYLE = {"description_width": "8em"}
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


class Picker:
    """Leave it as the last line of a cell to show it. `read()` gives the chosen columns."""

    def __init__(self, example: str) -> None:
        self.example = example.encode()
        self._received = b""
        self.upload = Upload()
        self.status = ipywidgets.HTML()
        self.file = ipywidgets.Dropdown(description=_("file"), style=STYLE)
        self.columns = {
            key: ipywidgets.Dropdown(description=label, style=STYLE) for key, label in MENUS.items()
        }
        self.boxes = {
            key: ipywidgets.Text(
                description=label, placeholder=hint, style=STYLE, continuous_update=False
            )
            for key, (label, hint) in BOXES.items()
        }
        self._filling = False
        self.upload.on_msg(self._receive)
        self.controls = (
            {"file": self.file, "sheet": self.boxes["sheet"]} | self.columns | self.boxes
        )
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
        choice = self.choice
        try:
            if "problem" in choice:
                raise ValueError(choice["problem"])
            options = {key: choice[key] for key in [*MENUS, "sheet"] if key in choice}
            for key in ("missing", "drop", "keep"):
                if key in choice:
                    options[key] = _numbers(key, str(choice[key]))
            return read_columns(self._source(), **options)
        except (ValueError, OSError) as error:
            name = choice.get("file", EXAMPLE)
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
        name = re.sub(r'[\\/:*?"<>|]', "_", printable(file["name"])).strip(". ") or "upload"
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
        self._filling = True
        chosen = choice.get("file", EXAMPLE)
        files = sorted(path.name for path in UPLOADS.glob("[!.]*"))
        self.file.options = [*dict.fromkeys([EXAMPLE, *files, chosen])]
        self.file.value = chosen
        try:
            sheet = choice.get("sheet")
            names = [] if "problem" in choice else column_names(self._source(), sheet=sheet)
        except (ValueError, OSError):
            names = []  # reading it says why
        for key, menu in self.columns.items():
            menu.options = [
                NONE if key == "sigma" else GUESS,
                *(".," if key == "decimal" else names),
            ]
            menu.value = choice[key] if choice.get(key) in menu.options else menu.options[0]
        for key, box in self.boxes.items():
            box.value = str(choice.get(key, ""))
        self._filling = False
        try:
            data = self.read()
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


def _numbers(option: str, typed: str) -> list[float]:
    """Read a list such as '14, 15'. The word 'none' is the empty list."""
    words = re.findall(r"[^\s,;，]+", typed.lower().replace("none", ""))
    try:
        return [float(word) if option == "missing" else int(word) for word in words]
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
    UPLOADS.mkdir(exist_ok=True)
    write_all({path: content})
    return path.name
