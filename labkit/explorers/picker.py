"""Choose a data file and its columns. The choice is kept on disk, where the report finds it."""

import html
import itertools
import json
import re
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets

from ..files import MAX_BYTES, Columns, column_names, read_columns
from ..files.writing import write_all
from ..text import printable
from .showing import show

UPLOADS = Path("data")  # beside the notebook
CHOICE = Path("my_data.json")
EXAMPLE = "the example"
GUESS = "(automatic)"
NONE = "(none)"
MENUS = ("x", "y", "sigma", "decimal")  # options of read_columns, with a menu each
HINTS = {  # and those that are typed
    "sheet": "a name or a number",
    "missing": "codes such as 9999, or none",
    "drop": "lines to leave out",
    "keep": "lines that are data",
}
ADVICE = "To choose a file and its columns, choose Run ▸ Run All Cells in JupyterLab."


class DataError(ValueError):
    """Shown as one sentence, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Upload(anywidget.AnyWidget):
    """Sends a file piece by piece, as Python asks. Jupyter drops a message of over 10 MB."""

    _esm = """export default { render({ model, el }) {
      el.innerHTML = '<label>Upload a file <input type="file"></label>';
      const input = el.querySelector("input");
      input.onchange = () => model.send({ name: input.files[0].name, size: input.files[0].size });
      model.on("msg:custom", async ({ from, to }) => {
        const file = input.files[0];
        if (file) model.send({ name: file.name, size: file.size }, undefined,
          [await file.slice(from, to).arrayBuffer()]);
        if (to >= file?.size) input.value = "";
      });
    } };"""
    PIECE = 4_000_000


class Picker:
    """Leave it as the last line of a cell to show it. `read()` gives the chosen columns."""

    def __init__(self, example: str) -> None:
        self.example = example.encode()
        self._received = bytearray()
        self.upload = Upload()
        self.status = ipywidgets.HTML()
        self.file = ipywidgets.Dropdown(description="file")
        self.columns = {key: ipywidgets.Dropdown(description=key) for key in MENUS}
        self.boxes = {
            key: ipywidgets.Text(description=key, placeholder=hint, continuous_update=False)
            for key, hint in HINTS.items()
        }
        self._filling = False
        self.upload.on_msg(self._receive)
        self.file.observe(self._file_chosen, "value")
        for control in (self.columns | self.boxes).values():
            control.observe(self._column_chosen, "value")
        self._show_choice()

    @property
    def choice(self) -> dict[str, Any]:
        """The file's name and its columns; or why there are none. Empty for the example."""
        try:
            return dict(json.loads(CHOICE.read_bytes())) if CHOICE.exists() else {}
        except (ValueError, TypeError):
            return {"file": CHOICE.name, "problem": "it is damaged; choose your file again"}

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
            raise DataError(printable(f"Cannot use {name}: {error}.")) from None

    def _source(self) -> Path | bytes:
        return UPLOADS / self.choice["file"] if "file" in self.choice else self.example

    def _choose(self, **choice: Any) -> None:
        write_all({CHOICE: json.dumps(choice).encode()})
        self._show_choice()

    def _file_chosen(self, change: Any) -> None:
        if not self._filling:
            self._choose(**({} if change.new == EXAMPLE else {"file": change.new}))

    def _column_chosen(self, change: Any) -> None:
        if self._filling:
            return
        controls = self.columns | self.boxes
        if change.owner is self.boxes["sheet"]:  # another sheet has other columns and lines
            controls = {"sheet": change.owner}
        named = {key: c.value for key, c in controls.items() if c.value not in (GUESS, NONE, "")}
        self._choose(**{k: v for k, v in self.choice.items() if k == "file"}, **named)

    def _receive(self, _: Any, file: dict[str, Any], pieces: list[Any]) -> None:
        name = re.sub(r'[\\/:*?"<>|]', "_", printable(file["name"])).strip(". ") or "upload"
        if not pieces:
            self._received = bytearray()
            too_large = f"it is over the limit of {MAX_BYTES:,} bytes; save a part of it"
            unfinished = "its upload has not finished"
            self._choose(file=name, problem=too_large if file["size"] > MAX_BYTES else unfinished)
        self._received += b"".join(pieces)
        if pieces and len(self._received) >= file["size"]:
            self._choose(file=_keep(name, bytes(self._received)).name)
            self._received = bytearray()
        elif file["size"] <= MAX_BYTES:
            self.upload.send(
                {"from": len(self._received), "to": len(self._received) + Upload.PIECE}
            )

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
            found = f"{len(data.x):,} points: {data.y_name} against {data.x_label}."
            words = "\n".join([f"{found} Now run the cells below.", *data.notes])
        except DataError as error:
            words = str(error)
        style = "line-height: 1.5; white-space: pre-line"
        self.status.value = f'<div role="status" style="{style}">{html.escape(words)}</div>'

    def _ipython_display_(self) -> None:
        menus = ipywidgets.Box(
            [self.file, *self.columns.values(), *self.boxes.values()],
            layout={"flex_flow": "row wrap"},
        )
        show(ipywidgets.VBox([self.upload, menus, self.status]), ADVICE)


def _numbers(option: str, typed: str) -> list[float]:
    """Read a list such as '14, 15'. The word 'none' is the empty list."""
    words = re.findall(r"[^\s,;，]+", typed.lower().replace("none", ""))
    try:
        return [float(word) if option == "missing" else int(word) for word in words]
    except ValueError:
        raise ValueError(
            f"cannot take {typed!r} for {option}; type numbers, as in 14, 15"
        ) from None


def _keep(name: str, content: bytes) -> Path:
    """Save an upload under its own name or, if another file has that, with a number."""
    path = UPLOADS / name
    numbered = (path.with_stem(f"{path.stem}-{k}") for k in itertools.count(2))
    places = itertools.chain([path], numbered)
    free = next(place for place in places if not place.exists() or place.read_bytes() == content)
    UPLOADS.mkdir(exist_ok=True)
    write_all({free: content})
    return free
