"""Fill the template's slots with the cells of executed notebooks."""

import inspect
import itertools
import platform
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from .. import __version__
from ..conjugate import careful_steps, conjugate_steps
from ..descent import descent_leaps, descent_steps, sgd_steps
from ..least_squares import normal_equations
from ..text import plain
from . import COVER, progress
from .cells import NUMBER, Report, Writer, join
from .markdown import code_block
from .notebook import Notebook

SOURCE: tuple[Callable, ...] = (
    normal_equations,
    descent_steps,
    descent_leaps,
    sgd_steps,
    conjugate_steps,
    careful_steps,
)
TEMPLATE = Path(__file__).with_name("template.md")
SLOT = re.compile(r"\{\{ *(?P<slot>[\w-]+)(?P<words>[^{}\n]*)\}\}")
BUILT_IN = ("cover", "seed", "work", "environment", "exercises", "source")


def read_template(folder: Path, notebooks: Sequence[Notebook]) -> str:
    """The folder's own template.md, or else labkit's. Refuse one that would lose a cell."""
    path = folder / "template.md" if (folder / "template.md").exists() else TEMPLATE
    try:
        template = path.read_text(encoding="utf-8-sig").lstrip()
    except UnicodeDecodeError:
        raise ValueError("template.md is not UTF-8 text; save it again as UTF-8") from None
    if not template.startswith("# "):
        raise ValueError("template.md must start with the report's title, after a # and a space")
    slots = dict.fromkeys(slot for slot, _ in SLOT.findall(template))
    known = [slot for slot in slots if slot not in BUILT_IN]
    for notebook in notebooks:
        for slot, index in notebook.report_cells():
            if slot not in known:
                raise ValueError(
                    f"{notebook.where(index)} is tagged `report:{slot}`, but the template has no "
                    f"such slot; tag it `report`, or choose from {', '.join(known)}"
                )
    return template


def assemble(
    folder: Path, notebooks: Sequence[Notebook], cover: Mapping[str, str], *, for_pandoc: bool
) -> Report:
    """Write the report, for people's Markdown viewers or for pandoc. `cover` is keyed as COVER."""
    writer = Writer(for_pandoc)
    template = writer.template(read_template(folder, notebooks), folder) + "\n"
    hand_in = any(cover.values()) or any(map(progress.has_work, notebooks))

    known = {slot for slot, _ in SLOT.findall(TEMPLATE.read_text(encoding="utf-8"))}
    known |= {*BUILT_IN, *(slot for notebook in notebooks for slot, _ in notebook.report_cells())}

    def fill(slot: str, words: str, level: int) -> str:
        if slot == "cover":
            return _cover(cover, words)
        if slot == "seed":
            return _seeds(notebooks)
        if slot == "work":
            return progress.summary(notebooks, words.split()) if hand_in else "labkit"
        if slot == "environment":  # which would keep the project's own report from being repeated
            return _environment() if hand_in else ""
        if slot == "source":
            return code_block("\n\n".join(map(inspect.getsource, SOURCE)), "python")
        if slot == "exercises":
            return join([*writer.exercises(notebooks, level), *writer.added_code(notebooks, level)])
        return join(writer.tagged_cells(notebooks, slot, level))

    def place(match: re.Match[str]) -> str:
        """An empty slot takes its blank line with it, and a heading that has nothing else."""
        level = len(re.findall(r"^(#+) ", template[: match.start("slot")], re.MULTILINE)[-1]) + 1
        heading, after = match["heading"] or "", match["after"] or ""
        if match["slot"] not in known:  # a slip, or braces in a formula: leave it to be seen
            return match[0]
        if text := fill(match["slot"], match["words"], level):
            return heading + text + after
        return "" if re.match(r"#|\Z", template[match.end() :]) else heading

    pattern = rf"(?P<heading>^##.*\n\n)?{SLOT.pattern}(?P<after>\n+)?"
    text = re.sub(pattern, place, template, flags=re.MULTILINE)
    writer.report.text = _numbered(text).strip() + "\n"
    return writer.report


def _numbered(text: str) -> str:
    """Number the figures and the tables, now that they are in their order."""
    counts: dict[str, itertools.count] = defaultdict(lambda: itertools.count(1))
    return re.sub(rf"(\w+) {NUMBER}", lambda kind: f"{kind[1]} {next(counts[kind[1]])}", text)


def _cover(cover: Mapping[str, str], labels: str) -> str:
    """The cover's lines. A template may give its own labels, with commas between them."""
    own = dict(zip(COVER, filter(None, map(str.strip, re.split("[,，]", labels)))))
    lines = {label: plain(cover.get(key, "")) for key, label in (COVER | own).items()}
    return "\n".join(f"- **{label}:** {text}" for label, text in lines.items() if text)


def _seeds(notebooks: Sequence[Notebook]) -> str:
    users = defaultdict(list)
    for notebook in notebooks:
        if seed := notebook.seed():
            users[seed].append(notebook.path.stem)
    if len(users) < 2:
        return plain(next(iter(users), "none"))
    return plain(" and ".join(f"{seed} ({', '.join(names)})" for seed, names in users.items()))


def _environment() -> str:
    packages = [f"{name} {version(name)}" for name in ("NumPy", "matplotlib")]
    packages.append(f"labkit {__version__}")
    system = platform.platform(terse=True).partition("-with-")[0]
    return plain(f"{system}; Python {platform.python_version()}, {', '.join(packages)}.")
