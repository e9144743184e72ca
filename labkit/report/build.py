"""The whole build: quick checks first, then the slow part, and the files last."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from . import progress
from .assemble import assemble, check_slots
from .execute import execute
from .notebook import Notebook
from .publish import check_unedited, publish, seal
from .workspace import copy_notebooks

EXPLORER = """# The explorer in report.html
import IPython.display, labkit.explorers.replay
IPython.display.HTML(labkit.explorers.replay.replay(SEED, globals().get("UNIT")))"""


def build(
    folder: Path,
    *,
    seed: int | None = None,
    cover: Mapping[str, str] | None = None,
    formats: Sequence[str] = (),
    force: bool = False,
) -> None:
    """Run `folder`'s notebooks and write report.md there, with any `formats` ("html", "pdf")."""
    cover = cover or {}
    if not force:
        check_unedited(folder)
    if formats:
        try:
            from . import typeset
        except ImportError as error:
            raise ValueError(
                f"--{formats[0]} needs labkit's `pdf` extra; install its packages with: "
                "python -m pip install pypandoc_binary typst ziamath"
            ) from error
    notebooks = _contributing_notebooks(copy_notebooks(folder))
    check_slots(notebooks)
    if "pdf" in formats:
        typeset.check_fonts({"the cover": " ".join(cover.values())} | _written_text(notebooks))
    if seed is not None:
        for notebook in notebooks:
            if any(notebook.analyses()) and notebook.seed() not in (None, str(seed)):
                print(
                    f"Note: your analysis in {notebook.path.name} was written with SEED = "
                    f"{notebook.seed()}; numbers that it quotes will differ from this report's"
                )
            notebook.set_seed(seed)

    explorer = _explorer_cell(notebooks) if "html" in formats else None
    execute(notebooks)
    report = assemble(notebooks, cover)
    documents = {"report.md": seal(report.text).encode()}
    if formats:
        print("Typesetting", flush=True)
        documents |= typeset.typeset(report, formats, _html_of(explorer))

    if not force:
        check_unedited(folder)  # again, as it may have been edited during the run
    publish(folder, report.figures | documents)
    print(f"Wrote {', '.join(documents)}")
    print(progress.count(notebooks))
    for name in ("html", "pdf"):
        if name not in formats and (folder / f"report.{name}").exists():
            print(f"Note: report.{name} is from an earlier build; add --{name} to renew it")


def _explorer_cell(notebooks: Sequence[Notebook]) -> NotebookNode:
    """A cell for report.html's explorer. It runs last in the first notebook that has a SEED."""
    cell = new_code_cell(EXPLORER)
    for notebook in [notebook for notebook in notebooks if notebook.seed()][:1]:
        notebook.cells.append(cell)
    return cell


def _html_of(cell: NotebookNode | None) -> str:
    return "".join(out.get("data", {}).get("text/html", "") for out in cell.outputs) if cell else ""


def _contributing_notebooks(folder: Path) -> list[Notebook]:
    """Read the notebooks that have something for the report, which a scratch notebook has not."""
    notebooks = []
    for path in sorted(folder.glob("[!.]*.ipynb"), key=lambda path: path.name):
        if re.search(r"-Copy\d+$", path.stem):  # it would put every cell in the report twice
            print(f"Note: {path.name} is left out, as it is a duplicate of another notebook")
            continue
        notebook = Notebook.read(path)
        if list(notebook.report_cells()) or notebook.attempted():
            notebooks.append(notebook)
    return notebooks


def _written_text(notebooks: Sequence[Notebook]) -> dict[str, str]:
    """The Markdown cells that will be in the report, which are known before anything runs."""
    return {
        notebook.where(index): notebook.cells[index].source
        for notebook in notebooks
        for _, index in notebook.report_cells()
        if notebook.cells[index].cell_type == "markdown"
    }
