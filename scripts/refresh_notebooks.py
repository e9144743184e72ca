"""Run the lab's notebooks, or those named, and save their outputs in a form fit to commit."""

import argparse
import os
import sys
from pathlib import Path

import nbformat

from labkit.folder.notebook import WIDGET, Notebook
from labkit.folder.workspace import PACKAGE, shipped_notebooks
from labkit.report.execute import execute
from scripts.originals import record_originals

# All that JupyterLab needs. The rest is widget state, or describes the machine that ran it.
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
CELL_STATE = ("execution", "ExecuteTime", "scrolled", "trusted")


def check_portable(notebook: Notebook) -> None:
    """Refuse an output, usually a warning, that holds a path from this machine."""
    paths = (sys.prefix + os.sep, str(notebook.path.resolve().parent), str(PACKAGE), "ipykernel_")
    for cell in notebook.cells:
        for output in cell.outputs:
            text = output.get("text") or output.get("data", {}).get("text/plain", "")
            if any(path in text for path in paths):
                raise ValueError(f"{cell.where} prints a local path: {text.strip()}")


def save(notebook: Notebook) -> None:
    """Write the notebook back, without what means nothing once its kernel is gone."""
    notebook.node.metadata.pop("widgets", None)
    notebook.node.metadata.update(nbformat.from_dict(METADATA))
    for cell in notebook.node.cells:
        for key in CELL_STATE:
            cell.metadata.pop(key, None)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
    notebook.path.write_text(nbformat.writes(notebook.node) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    """Save nothing unless every notebook runs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="NOTEBOOK")
    paths = parser.parse_args().paths
    try:
        notebooks = [Notebook.read(p) for p in paths or shipped_notebooks()]
        execute(notebooks)
        for notebook in notebooks:
            check_portable(notebook)
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    for notebook in notebooks:
        save(notebook)
    if not paths:
        record_originals()


if __name__ == "__main__":
    main()
