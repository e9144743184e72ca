"""The `#|` options of a notebook's cell, and the label of the cell that is running."""

import re
from collections import defaultdict
from itertools import takewhile


def cell_options(source: str) -> defaultdict[str, list[str]]:
    """The values of a cell's `#| name: value` lines, which are among its opening comments.

    Examples
    --------
    >>> cell_options("# Mine\\n#| label: fig-a\\nplot()\\n#| label: fig-b")["label"]
    ['fig-a']
    """
    options = defaultdict(list)
    for line in takewhile(lambda line: line.startswith("#"), source.lstrip().splitlines()):
        if option := re.fullmatch(r"# ?\| *([\w-]+) *[:：](.*)", line):
            options[option[1]].append(option[2].strip().strip('"'))
    return options


def citation(kind: str) -> str:
    """How to cite the "fig" or the "tbl" of the cell that is running, if it has a label."""
    from IPython import get_ipython

    request = getattr(get_ipython(), "parent_header", {})
    labels = cell_options(request.get("content", {}).get("code", ""))["label"]
    return next((f"@{label}" for label in labels if label.startswith(kind)), "")
