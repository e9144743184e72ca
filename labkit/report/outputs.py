"""Read a code cell's outputs as Jupyter showed them."""

import ast
import re

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from nbformat import NotebookNode

from ..folder import python

TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")  # a colour, or a move of the cursor
# These three would differ from one run or machine to the next.
ADDRESS = re.compile(r" at 0x(?:[0-9A-Fa-f]{9,}|[0-9A-Fa-f]{6,}(?=>))")  # <function f at 0x7f…>
WARNING_FILE = re.compile(r"^.+\.py:\d+: (?=\w*Warning)", re.MULTILINE)
CELL_FILE = re.compile(r"(?<=\()\d+\.py, (?=line \d+\)$)")  # invalid syntax (2817.py, line 3)

PLOT_HANDLE = re.compile(r"<(matplotlib\.|mpl_toolkits\.|seaborn\.|Axes|\w+Container)|\bText\(")
LIVE = re.compile(r"(?i)<(script|iframe|video|audio|canvas|object|embed|svg)\b")
STYLED_CELLS = re.compile(r"#T_\w+[^{}<]*\{")  # a rule of a DataFrame's Styler


def on_screen(text: str) -> str:
    """Printed text, in which a carriage return writes over its line."""
    lines = []
    for line in TERMINAL_CODE.sub("", text).split("\n"):
        shown = ""
        for stroke in line.split("\r"):
            shown = stroke + shown[len(stroke) :]
        lines.append(shown)
    return ADDRESS.sub("", "\n".join(lines)).rstrip()


def error_text(message: str) -> str:
    return CELL_FILE.sub("", on_screen(message)).rstrip(":： ")


def warnings_in(stderr: str) -> list[str]:
    """Each may quote its line of code, indented."""
    return [line for line in WARNING_FILE.sub("", stderr).splitlines() if line[:1].strip()]


def without_stray_value(outputs: list[NotebookNode], code: str) -> list[NotebookNode]:
    """Leave out what a last line such as `plt.hist(x)` returns. Any other value is a result."""
    kinds = [kind for output in outputs for kind in output.get("data", {})]
    has_drawn = any(kind.startswith("image/") for kind in kinds)

    def is_stray(output: NotebookNode) -> bool:
        if output.output_type != "execute_result" or set(output.data) != {"text/plain"}:
            return False
        text = output.data["text/plain"]
        is_handle = PLOT_HANDLE.search(text) and not text.startswith(("'", '"'))
        return bool(is_handle) or (has_drawn and _ends_by_drawing(code))

    return [output for output in outputs if not is_stray(output)]


def _ends_by_drawing(code: str) -> bool:
    match python.tree(code):
        case ast.Module([*_, ast.Expr(ast.Call(ast.Attribute(attr=name)))]):
            is_method = hasattr(Axes, name) or hasattr(Figure, name)
            is_setter = name.startswith("set_") or hasattr(Axes, f"set_{name}")  # plt.xlim
            return (is_method or is_setter) and not name.startswith("get_")
    return False
