"""The `#|` options of a notebook's cell, and the label of the cell that is running."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import takewhile

OPTION_LINE = re.compile(r"# ?\|(.*)")
OPTION = re.compile(r"(?P<indent> *)(?P<name>[\w-]+) *[:：](?P<value>.*)")
# A quotation, a block or a list. Any other value is as typed, though it hold a colon or a #.
MARKED_UP = re.compile(r"""["'|>]|\[ *["']|- """)
# In double quotes, YAML would read the \b of "$\beta$" as a backspace.
UNESCAPED_TEX = re.compile(r'"[^$]*\$.*(?<!\\)\\[A-Za-z]', re.DOTALL)


def cell_options(source: str) -> defaultdict[str, list[str]]:
    """The values of a cell's `#| name: value` lines, which are YAML among its opening comments.

    Examples
    --------
    >>> cell_options("# Mine\\n#| label: fig-a\\nplot()\\n#| label: fig-b")["label"]
    ['fig-a']
    """
    comments = takewhile(lambda line: line.startswith("#"), source.lstrip().splitlines())
    entries: list[tuple[str, list[str]]] = []
    margin = 0  # a line that is indented further goes on with the value above it
    for line in (found[1] for found in map(OPTION_LINE.fullmatch, comments) if found):
        option = OPTION.fullmatch(line)
        if option and (not entries or len(option["indent"]) <= margin):
            margin = max(len(option["indent"]), 1)
            entries.append((option["name"], [option["value"]]))
        elif entries:
            entries[-1][1].append(line)
    options: defaultdict[str, list[str]] = defaultdict(list)
    for name, lines in entries:
        options[name] += _values(lines)
    options["label"] = [label.partition(" #")[0].strip() for label in options["label"]]
    return options


def _values(lines: list[str]) -> list[str]:
    """One option's value, or the items of its list, each on one line."""
    typed = "\n ".join(lines)
    values = [typed.strip()]
    if MARKED_UP.match(values[0]):
        if quoted := re.fullmatch(r"""(["'])((?:(?!\1).)*)\1""", values[0], re.DOTALL):
            values = [quoted[2]]  # unless YAML can read it
        if not UNESCAPED_TEX.match(typed.strip()):
            import yaml  # only now, so that importing labkit stays quick

            with suppress(yaml.YAMLError):
                read = yaml.load(f"value: {typed}", yaml.BaseLoader)["value"]
                items = read if isinstance(read, list) else [read]
                if all(isinstance(item, str) for item in items):
                    values = items
    return [" ".join(value.split()) for value in values]


def citation(kind: str) -> str:
    """How to cite the "fig" or the "tbl" of the cell that is running, if it has a label."""
    from IPython import get_ipython

    request = getattr(get_ipython(), "parent_header", {})
    labels = cell_options(request.get("content", {}).get("code", ""))["label"]
    return next((f"@{label}" for label in labels if label.startswith(kind)), "")
