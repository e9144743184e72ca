"""The whole build: quick checks first, then the slow part, and the files last."""

import time
from collections.abc import Sequence
from pathlib import Path

from nbformat.v4 import new_code_cell

from ..folder.reading import Folder, read_folder
from ..folder.workspace import copy_notebooks
from ..language import _
from ..text import printable
from . import FORMATS, note, progress
from .assemble import Plan, read_template, slots_of
from .choosing import modules_of, notebooks_of
from .execute import execute
from .placing import parts_of
from .publish import check_unedited, check_writable, publish, recall, seal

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
    lines = memory.get("cover", {}) | (cover or {})
    cover = {label: text for label, text in lines.items() if text}
    check_writable(folder, names)
    if not force:
        check_unedited(folder, names)
    if formats:
        try:
            from .formats import typeset
        except ImportError as error:
            raise ValueError(
                _(
                    "--{format} needs labkit's `pdf` extra; install its packages with: "
                    "python -m pip install pypandoc_binary typst ziamath",
                    format=formats[0],
                )
            ) from error
        typeset.check_pandoc()
    lab = copy_notebooks(folder)
    before = _contents(folder)
    saved = read_folder(lab)
    notebooks = notebooks_of(saved)
    template = read_template(folder)
    hand_in = bool(cover.get("name")) and not worked
    parts = parts_of(notebooks, template.source, slots_of(template.source), hand_in)
    plan = Plan(template, notebooks, modules_of(saved, notebooks), parts, cover, hand_in)
    if "pdf" in formats:
        prose = [template, *(part.cell for part in parts if not part.cell.code)]
        typeset.check_fonts({_("the cover"): " ".join([*cover, *cover.values()])})
        for cell in prose:
            typeset.check_fonts({cell.where: cell.source})
    own_seeds = sorted({notebook.seed() or "" for notebook in notebooks})
    if seed is None and memory.get("seed") is not None and memory.get("instead_of") == own_seeds:
        seed = memory["seed"]
        print(
            _("Using --seed {seed}, as last time; it lasts until you change SEED itself", seed=seed)
        )
    if seed is not None:
        _set_seed(plan, seed)

    # Only the browser knows of unsaved work, so say what is being built.
    latest = max((notebook.path.stat().st_mtime for notebook in notebooks), default=None)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(latest))
    print(
        _(
            "Building from the notebooks as saved (last at {when}), without any unsaved changes",
            when=when,
        )
    )
    shown = {part.cell for part in parts}
    explorer = new_code_cell(EXPLORER)
    seeded = [notebook for notebook in notebooks if notebook.seed()]
    if seeded and "html" in formats:
        shown.add(seeded[0].append(explorer))
    execute(notebooks, shown=shown, hand_in=hand_in)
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
    for oversight in plan.oversights():
        note(printable(oversight))
    after = _contents(folder)
    for path in sorted(before | after):
        if before.get(path) != after.get(path):
            note(_("{name} changed during the build; build again to include that", name=path.name))

    if not force:
        check_unedited(folder, names)  # again, as they may have been edited during the run
    publish(folder, report.figures | documents, cover=cover, seed=seed, instead_of=own_seeds)
    print(_("Wrote {files}, in {folder}", files=_(", ").join(documents), folder=folder))
    print(progress.count(notebooks, parts))
    for name in FORMATS:
        if name not in formats and (folder / f"report.{name}").exists():
            note(
                _(
                    "report.{kind} is from an earlier build; to renew it, tick its box in the "
                    "form, or add --{kind} to the command",
                    kind=name,
                )
            )


def _contents(folder: Path) -> dict[Path, bytes]:
    """The notebooks and modules, any of which may be saved while a build runs."""
    lab = Folder(folder)
    paths = [*lab.files("[!.]*.ipynb"), *lab.files("[!.]*.py")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def _set_seed(plan: Plan, seed: int | str) -> None:
    analysed = [part.cell.path for part in progress.prompts(plan.parts) if part.is_answered]
    for notebook in plan.notebooks:
        if notebook.path in analysed and notebook.seed() not in (None, str(seed)):
            note(
                _(
                    "your analysis in {name} was written with SEED = {seed}; "
                    "numbers that it quotes will differ from this report's",
                    name=notebook.path.name,
                    seed=notebook.seed(),
                )
            )
        notebook.set_seed(seed)
