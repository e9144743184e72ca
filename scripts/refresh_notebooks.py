"""Run the lab's notebooks, or those named, and save their outputs in a form fit to commit."""

import argparse
import json
import os
import sys
from pathlib import Path

import nbformat

from labkit import __version__
from labkit.folder.authorship import SHIPPED, checksum
from labkit.folder.notebook import WIDGET, Notebook
from labkit.folder.workspace import PACKAGE, shipped_notebooks
from labkit.report.execute import execute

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


def record_checksums() -> None:
    """Note this version's cells, so that no report takes one of them for a student's."""
    cells = [cell for path in shipped_notebooks() for cell in Notebook.read(path).node.cells]
    releases = json.loads(SHIPPED.read_bytes())
    releases[__version__] = " ".join(sorted(set(map(checksum, cells))))
    SHIPPED.write_text(json.dumps(releases, indent=1) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    """Save nothing unless every notebook runs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="NOTEBOOK")
    try:
        notebooks = [Notebook.read(p) for p in parser.parse_args().paths or shipped_notebooks()]
        execute(notebooks)
        for notebook in notebooks:
            check_portable(notebook)
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    for notebook in notebooks:
        save(notebook)
    record_checksums()


if __name__ == "__main__":
    main()
