"""The whole build: quick checks first, then the slow part, and the files last."""

import time
from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ..language import _
from ..text import printable
from . import FORMATS, note, progress
from .assemble import Plan, read_template
from .execute import execute
from .notebook import Notebook
from .placing import parts_of, read_notebooks
from .publish import check_unedited, check_writable, publish, recall, seal
from .workspace import copy_notebooks

EXPLORER = """# The explorer in report.html
import IPython.display, labkit.explorers.replay
IPython.display.HTML(labkit.explorers.replay.replay(SEED, globals().get("UNIT")))"""


def build(
    folder: Path,
    *,
    seed: int | str | None = None,
    cover: dict[str, str] | None = None,
    formats: Sequence[str] = (),
    worked: bool = False,
    force: bool = False,
) -> None:
    """Run `folder`'s notebooks and write report.md there, with any of the other FORMATS.

    With a name on the cover it is a hand-in, unless `worked` asks for labkit's explanations too.
    The seed, and each line of the cover, is remembered for a build that does not give it.
    """
    memory = recall(folder)
    names = [f"report.{kind}" for kind in ("md", *formats)]
    cover = memory.get("cover", {}) | (cover or {})
    check_writable(folder, names)
    if not force:
        check_unedited(folder, names)
    if formats:
        try:
            from . import typeset
        except ImportError as error:
            raise ValueError(
                _(
                    "--{format} needs labkit's `pdf` extra; install its packages with: "
                    "python -m pip install pypandoc_binary typst ziamath",
                    format=formats[0],
                )
            ) from error
        typeset.check_pandoc()
    notebooks = read_notebooks(copy_notebooks(folder))
    template = read_template(folder)
    hand_in = bool(cover.get("name")) and not worked
    parts = parts_of(notebooks, template, hand_in)
    plan = Plan(folder, template, notebooks, parts, cover, hand_in)
    if "pdf" in formats:
        texts = {_("the cover"): " ".join(cover.values()), _("the template"): template}
        for part in parts:
            if part.cell.cell_type == "markdown":
                texts[part.where] = part.cell.source
        typeset.check_fonts(texts)
    own_seeds = sorted({notebook.seed() or "" for notebook in notebooks})
    if seed is None and memory.get("seed") is not None and memory.get("instead_of") == own_seeds:
        seed = memory["seed"]
        print(
            _("Using --seed {seed}, as last time; it lasts until you change SEED itself", seed=seed)
        )
    if seed is not None:
        _set_seed(plan, seed)

    # Only the browser knows of unsaved work, so say what is being built.
    saved = max((notebook.path.stat().st_mtime for notebook in notebooks), default=None)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(saved))
    print(
        _(
            "Building from the notebooks as saved (last at {when}), without any unsaved changes",
            when=when,
        )
    )
    explorer = _explorer_cell(notebooks if "html" in formats else [])
    execute(notebooks)
    report = plan.assemble(for_pandoc=False)
    documents = {"report.md": seal(report.text).encode()}
    if formats:
        print(_("Typesetting"), flush=True)
        report = plan.assemble(for_pandoc=True)
        page = "".join(out.get("data", {}).get("text/html", "") for out in explorer.outputs)
        documents |= typeset.typeset(
            report, formats, page, next(folder.glob("reference.docx"), None)
        )
    for problem, place in report.notes.items():
        note(_("{place}: {problem}", place=place, problem=problem))
    for oversight in (*progress.oversights(notebooks, parts), *plan.dropped()):
        note(printable(oversight))

    if not force:
        check_unedited(folder, names)  # again, as they may have been edited during the run
    publish(folder, report.figures | documents, cover=cover, seed=seed, instead_of=own_seeds)
    print(_("Wrote {files}, in {folder}", files=_(", ").join(documents), folder=folder))
    print(progress.count(notebooks, parts))
    for name in FORMATS:
        if name not in formats and (folder / f"report.{name}").exists():
            note(_("report.{kind} is from an earlier build; add --{kind} to renew it", kind=name))


def _set_seed(plan: Plan, seed: int | str) -> None:
    analysed = [part.notebook for part in progress.prompts(plan.parts) if part.is_work]
    for notebook in plan.notebooks:
        if notebook in analysed and notebook.seed() not in (None, str(seed)):
            note(
                _(
                    "your analysis in {name} was written with SEED = {seed}; "
                    "numbers that it quotes will differ from this report's",
                    name=notebook.path.name,
                    seed=notebook.seed(),
                )
            )
        notebook.set_seed(seed)


def _explorer_cell(notebooks: Sequence[Notebook]) -> NotebookNode:
    """A cell for report.html's explorer. It runs last in the first notebook that has a SEED."""
    cell = new_code_cell(EXPLORER, metadata={"labkit": {"starter": EXPLORER}})  # not a student's
    if first := next((notebook for notebook in notebooks if notebook.seed()), None):
        first.cells.append(cell)
    return cell
