"""The whole build: quick checks first, then the slow part, and the files last."""

import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from . import FORMATS, progress
from .assemble import assemble, read_template
from .execute import execute
from .notebook import Notebook
from .publish import check_unedited, check_writable, publish, recall, seal
from .workspace import copy_notebooks

EXPLORER = """# The explorer in report.html
import IPython.display, labkit.explorers.replay
IPython.display.HTML(labkit.explorers.replay.replay(SEED, globals().get("UNIT")))"""


def build(
    folder: Path,
    *,
    seed: int | str | None = None,
    cover: Mapping[str, str] | None = None,
    formats: Sequence[str] = (),
    worked: bool = False,
    force: bool = False,
) -> None:
    """Run `folder`'s notebooks and write report.md there, with any of the other FORMATS.

    The seed, and each line of the cover, is remembered for a build that does not give it.
    """
    memory, names = recall(folder), [f"report.{kind}" for kind in ("md", *formats)]
    cover = memory.get("cover", {}) | dict(cover or {})
    check_writable(folder, names)
    if not force:
        check_unedited(folder, names)
    if formats:
        try:
            from . import typeset
        except ImportError as error:
            raise ValueError(
                f"--{formats[0]} needs labkit's `pdf` extra; install its packages with: "
                "python -m pip install pypandoc_binary typst ziamath"
            ) from error
        typeset.check_pandoc()
    notebooks = _contributing_notebooks(copy_notebooks(folder))
    template = read_template(folder, notebooks)
    if "pdf" in formats:
        given = {"the cover": " ".join(cover.values()), "the template": template}
        typeset.check_fonts(given | _written_text(notebooks))
    own_seeds = sorted({notebook.seed() or "" for notebook in notebooks})
    if seed is None and memory.get("seed") is not None and memory.get("instead_of") == own_seeds:
        seed = memory["seed"]
        print(f"Using --seed {seed}, as last time; it lasts until you change SEED itself")
    if seed is not None:
        _set_seed(notebooks, seed)

    _say_when_saved(notebooks)
    explorer = _explorer_cell(notebooks if "html" in formats else [])
    execute(notebooks)
    report = assemble(folder, notebooks, cover, for_pandoc=False)
    documents = {"report.md": seal(report.text).encode()}
    if formats:
        print("Typesetting", flush=True)
        report = assemble(folder, notebooks, cover, for_pandoc=True)
        page = "".join(out.get("data", {}).get("text/html", "") for out in explorer.outputs)
        documents |= typeset.typeset(report, formats, page)
    for note, place in report.notes.items():
        print(f"Note: {place}: {note}")
    for note in (note for notebook in notebooks for note in progress.oversights(notebook)):
        print(f"Note: {note}")

    if not force:
        check_unedited(folder, names)  # again, as they may have been edited during the run
    publish(folder, report.figures | documents, cover=cover, seed=seed, instead_of=own_seeds)
    print(f"Wrote {', '.join(documents)}, in {folder}")
    print(progress.count(notebooks))
    for name in FORMATS:
        if name not in formats and (folder / f"report.{name}").exists():
            print(f"Note: report.{name} is from an earlier build; add --{name} to renew it")


def _set_seed(notebooks: Sequence[Notebook], seed: int | str) -> None:
    for notebook in notebooks:
        if any(notebook.analyses()) and notebook.seed() not in (None, str(seed)):
            print(
                f"Note: your analysis in {notebook.path.name} was written with SEED = "
                f"{notebook.seed()}; numbers that it quotes will differ from this report's"
            )
        notebook.set_seed(seed)


def _say_when_saved(notebooks: Sequence[Notebook]) -> None:
    """Only the browser knows of unsaved work, so say what is being built."""
    if notebooks:
        latest = time.localtime(max(notebook.path.stat().st_mtime for notebook in notebooks))
        when = time.strftime("%Y-%m-%d %H:%M", latest)
        print(f"Building from the notebooks as saved (last at {when}), without any unsaved changes")


def _explorer_cell(notebooks: Sequence[Notebook]) -> NotebookNode:
    """A cell for report.html's explorer. It runs last in the first notebook that has a SEED."""
    cell = new_code_cell(EXPLORER, id="00-explorer")
    if first := next((notebook for notebook in notebooks if notebook.seed()), None):
        first.cells.append(cell)
    return cell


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
