"""Sentences, tables and source code for notebooks, so that no result is typed by hand."""

import ast
import html
import inspect
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..language import _, joined
from .cells import cell_options, citation
from .words import swap_in_definition

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# Jupyter pairs even escaped dollar signs into a formula, unless a tag comes between them.
DOLLAR = r"<span>\$</span>"
LEAST_PLAIN = 1e-3  # a smaller number is written with a power of ten
MOST_PLAIN = 1e6  # and so is one from here up


def number(value: Any, digits: int = 3) -> str:
    """A number as a person would write it. Whole numbers and text are left as they are.

    Examples
    --------
    >>> [number(v) for v in (0.1, -1234.5, 1e-5, 2.04e13, 400_000)]
    ['0.1', '−1,230', '10⁻⁵', '2.04×10¹³', '400,000']
    """
    if isinstance(value, str):
        return value
    if hasattr(value, "__index__"):
        return f"{value:,}".replace("-", "−")
    rounded = float(f"{value:.{digits}g}")
    if rounded == 0:
        return "0"  # never −0
    if math.isfinite(rounded) and not LEAST_PLAIN <= abs(rounded) < MOST_PLAIN:
        return scientific(value, digits)
    return f"{rounded:,.12g}".replace("inf", "∞").replace("-", "−")


def scientific(value: float, digits: int = 3) -> str:
    """A number as a multiple of a power of ten."""
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    sign = "−" if value < 0 else ""
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}×"
    return f"{sign}{factor}10{str(int(exponent)).translate(_RAISED)}"


def formula(f: Callable[..., Any]) -> str:
    """What a function of one expression returns, as Markdown code; or else nothing."""
    if isinstance(f, np.ufunc):
        return f"`np.{f.__name__}(x)`"
    try:
        tree = ast.parse(_source_of(f))
    except (OSError, TypeError, SyntaxError):
        return ""
    is_lambda = getattr(f, "__name__", "") == "<lambda>"
    expression = _lambda_body(tree) if is_lambda else _returned(tree.body[0])
    return f"`{ast.unparse(expression)}`" if expression else ""


def _source_of(function: Callable[..., Any]) -> str:
    return textwrap.dedent(inspect.getsource(function))


def _lambda_body(line: ast.Module) -> ast.expr | None:
    """Python gives a lambda's whole line, so two on one line cannot be told apart."""
    bodies = [node.body for node in ast.walk(line) if isinstance(node, ast.Lambda)]
    return bodies[0] if len(bodies) == 1 else None


def _returned(definition: ast.stmt) -> ast.expr | None:
    """What a `def` returns, if it does nothing first and no decorator may change it."""
    if not isinstance(definition, ast.FunctionDef) or definition.decorator_list:
        return None
    statements = definition.body
    if ast.get_docstring(definition) is not None:
        statements = statements[1:]
    if statements and isinstance(statements[0], ast.Return):
        return statements[0].value
    return None


def printable(text: str) -> str:
    """A user's text with its control codes blanked, so that it cannot command a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def plain(text: str) -> str:
    """Escape text for Markdown, so that it stays text, on one line."""
    words = re.sub(r"[\x00-\x1f\x7f]", " ", text).split()
    escaped = re.sub(r"[\\`*_\[\]<>&|~#]", r"\\\g<0>", " ".join(words))
    return escaped.replace("$", DOLLAR)


def claim(holds: Any, finding: str) -> str:
    """A finding as a sentence, if it holds on this run; or else one that says it does not."""
    if not holds:
        return _(
            "The usual finding, that {finding}, does not hold clearly with these settings.",
            finding=finding,
        )
    first = finding[0].upper() if finding[0].isascii() else finding[0]
    return _("{finding}.", finding=first + finding[1:])


def expect(holds: Any, finding: str) -> None:
    """Like `assert`, but a finding that fails is said, and the notebook goes on."""
    if not holds:
        say(f"**{claim(holds, finding)}**")


def result(show: Callable[[], Any]) -> None:
    """Decorate a folded cell's function, to run it at once and display what it returns.

    Its names stay its own. If it fails on a student's new settings, that is said, and Run All
    goes on.
    """
    from IPython.display import display

    try:
        with np.errstate(all="ignore"):
            figure = show()
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        problem = _(
            "This result cannot be drawn with these settings ({error}). "
            "Run the experiment above it again, or change its settings back.",
            error=cause,
        )
        say(f"**{plain(problem)}**", problem=problem)
    else:
        if figure is not None:
            display(figure)


def say(*sentences: str, **marks: str) -> None:
    """Show some Markdown, or several sentences as a paragraph. `marks` are for the report."""
    from IPython.display import publish_display_data

    text = inspect.cleandoc(sentences[0])
    if len(sentences) > 1:  # on one line, since a line that starts with "1." would be a list
        text = joined(*sentences)
    publish_display_data({"text/markdown": text, "text/plain": text}, {"labkit": marks})


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> str:
    """A table whose first column is to the left, and whose others have the rule `align`."""
    rule = [":--"] + [align] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, rule, *rows])


def table(
    header: Sequence[Any], rows: Iterable[Sequence[Any]], digits: int = 3, caption: str = ""
) -> None:
    """Show a table of numbers. The `caption` is for the report."""
    names = [number(name, digits) for name in header]
    cells = [[number(cell, digits) for cell in row] for row in rows]
    say(markdown_table(names, cells, "--:"), caption=caption)
    if cited := citation("tbl"):
        label = f'<span id="{html.escape(cited[1:])}"></span>`{cited}`'  # a link may lead here
        say(f"*{plain(caption)}* {label}" if caption else label, role="caption")


def listing(function: Callable[..., Any]) -> str:
    """A function's code, with its comments and its docstring in the lab's language."""
    return swap_in_definition(_source_of(function), _)


def source(function: Callable[..., Any]) -> None:
    """Show the code that labkit really runs."""
    say(f"```python\n{listing(function)}```")
