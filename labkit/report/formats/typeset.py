"""Turn the report into one offline HTML file, a Word document, and a PDF by way of Typst."""

import base64
import html
import io
import json
import logging
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import cast

import pypandoc
import typst
from matplotlib import font_manager
from PIL import Image

from ...files.writing import write_all
from ...language import _, joined
from ...plots import fonts
from ...plots.picture import SCRIPT
from ..cells import Report
from ..tex import for_word, trials
from .word import write_styles

HERE = Path(__file__).parent  # pandoc runs here, beside its filters and templates
MATHS_FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"  # browsers need it for tall brackets
DRAWING_DPI = 200  # for an SVG in a Word file
# Jupyter shows the three that are taken away as plain text.
READER = "gfm+east_asian_line_breaks-yaml_metadata_block-emoji-alerts"
# The report's language, and all that the formats say for themselves, by their templates' names.
WORDS = {
    "lang": _("en"),  # the language's tag, with its region if it needs one
    "serif": _("Libertinus Serif"),  # a translation lists the serif fonts of its script
    "kind": _("Lab report"),
    "contents": _("Contents"),
    "explorer-title": _("Try it"),
    "explorer-text": _(
        "A polynomial fitted to this report's own data, beside its errors at every degree."
    ),
}


def check_pandoc() -> None:
    """Refuse if pandoc will not run, as its wheel's copy will not on a Mac without Rosetta."""
    logging.getLogger("pypandoc").addHandler(logging.NullHandler())  # it logs each failure's trace
    try:
        _pandoc("", "json", reader=READER)
    except (OSError, ValueError) as error:
        raise ValueError(
            _(
                "pandoc will not run on this computer; install it from pandoc.org, or on a Mac "
                "with Apple silicon run: softwareupdate --install-rosetta"
            )
        ) from error


def typeset(
    report: Report, formats: Sequence[str], explorer: str = "", reference: Path | None = None
) -> dict[str, bytes]:
    """Return report.html, report.pdf and report.docx, as asked.

    The page holds the `explorer`'s HTML, and the Word file follows the `reference` document.
    """
    tree = _read(report)
    documents = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_all({folder / name: content for name, content in report.figures.items()})
        if "html" in formats:
            documents["report.html"] = _html(tree, folder, explorer)
        if "docx" in formats:
            documents["report.docx"] = _docx(tree, folder, reference)
        if "pdf" in formats:
            check_fonts(report.passages)
            try:
                documents["report.pdf"] = _pdf(tree, folder)
            except typst.TypstError as error:
                place = _rejected_place(report, folder)
                problem = _("cannot typeset {place}: {problem}", place=place, problem=error.message)
                raise ValueError(problem) from error
    return documents


def _rejected_place(report: Report, folder: Path) -> str:
    """Name the first cell that Typst rejects when it stands alone, or else the PDF as a whole."""
    if _is_accepted("", folder):  # or every cell would fail, through no fault of its own
        for place, passage in report.passages.items():
            if not _is_accepted(passage, folder):
                return place
    return _("the PDF")


def _is_accepted(passage: str, folder: Path) -> bool:
    alone = Report(f"# Title\n\n## Section\n\n{passage}")
    try:
        _pdf(_read(alone), folder)
    except typst.TypstError:
        return False
    return True


def check_fonts(texts: Mapping[str, str]) -> None:
    """Refuse text that Typst would draw as empty boxes, naming the place that it came from."""
    for place, text in texts.items():
        try:
            _families(text)
        except ValueError as error:
            raise ValueError(_("{place}: {problem}", place=place, problem=error)) from error


@cache
def _font_book() -> typst.Fonts:
    """The system's fonts, with matplotlib's own, and the Chinese one wherever it found that."""
    files = (font_manager.findfont(family) for family in (fonts.DEFAULT, *fonts.chinese()))
    return typst.Fonts(font_paths=[Path(file).parent for file in files])


def _families(text: str) -> list[str]:
    """Choose among the fonts that Typst finds, whose names are not always matplotlib's."""
    regular_last = sorted(
        _font_book().fonts(), key=lambda f: (f.style, f.weight) == ("normal", 400)
    )
    faces = {font.family: (font.path, font.index) for font in regular_last if font.path}
    return fonts.choose(html.unescape(text) + WORDS["kind"], faces)


def _pandoc(text: str, to: str, *options: str, reader: str = "json") -> bytes:
    command = [
        pypandoc.get_pandoc_path(),
        f"--from={reader}",
        f"--to={to}",
        "--wrap=none",
        "--eol=lf",
        "--quiet",
        *options,
    ]
    done = subprocess.run(command, input=text.encode(), capture_output=True, cwd=HERE)
    if done.returncode:
        problem = joined(done.stderr.decode(errors="replace"))
        raise ValueError(_("pandoc failed: {problem}", problem=problem))
    return done.stdout


def _render(tree: str, to: str, folder: Path, *options: str) -> bytes:
    words = (f"--metadata={name}:{text}" for name, text in WORDS.items())
    return _pandoc(
        tree,
        to,
        "--lua-filter=layout.lua",
        "--lua-filter=tables.lua",
        "--shift-heading-level-by=-1",
        f"--resource-path={folder}",
        *words,
        *options,
    )


def _html(tree: str, folder: Path, explorer: str) -> bytes:
    font = Path(str(distribution("ziamath").locate_file(MATHS_FONT))).read_bytes()
    variables = {"font": base64.b64encode(font).decode(), "explorer": explorer, "script": SCRIPT}
    defaults = folder / "defaults.json"  # they are too long for a command line
    defaults.write_bytes(json.dumps({"variables": variables}, ensure_ascii=False).encode())
    return _render(
        tree,
        "html",
        folder,
        f"--defaults={defaults}",
        "--template=page.html",
        "--mathml",
        "--toc",
        "--toc-depth=2",
    )


def _docx(tree: str, folder: Path, reference: Path | None) -> bytes:
    styled = folder / "reference.docx"
    write_styles(reference, styled)
    for drawing in folder.glob("figures/*.svg"):
        tree = tree.replace(f"figures/{drawing.name}", f"figures/{_as_png(drawing).name}")
    document, formulas = _with_formulas(tree)
    for node in formulas:
        node["c"][1] = for_word(node["c"][1])
    return _render(json.dumps(document), "docx", folder, "--output=-", f"--reference-doc={styled}")


def _as_png(drawing: Path) -> Path:
    """Save a PNG of the same size beside an SVG, which many readers of Word files leave blank."""
    source = f'#set page(width: auto, height: auto, margin: 0pt)\n#image("{drawing.name}")'
    compiler = typst.Compiler(root=drawing.parent, font_paths=_font_book())
    try:
        png = compiler.compile(source.encode(), format="png", ppi=DRAWING_DPI)
    except typst.TypstError as error:
        problem = _("cannot typeset {place}: {problem}", place=drawing.name, problem=error.message)
        raise ValueError(problem) from error
    target = drawing.with_suffix(".svg.png")
    Image.open(io.BytesIO(cast(bytes, png))).save(target, dpi=(DRAWING_DPI, DRAWING_DPI))
    return target


def _pdf(tree: str, folder: Path) -> bytes:
    source = _render(tree, "typst", folder, "--template=page.typ", "--lua-filter=maths.lua")
    inputs = {"fallbacks": json.dumps(_families(tree))}
    # Typst's annotations want the source and the root to be of one type.
    return typst.compile(source, root=folder, font_paths=_font_book(), sys_inputs=inputs)  # type: ignore[type-var]


def _with_formulas(tree: str | bytes) -> tuple[dict, list[dict]]:
    """Pandoc's document, and those of its nodes that are formulas."""
    formulas = []

    def collect(node: dict) -> dict:
        if node.get("t") == "Math":
            formulas.append(node)
        return node

    return json.loads(tree, object_hook=collect), formulas


def _read(report: Report) -> str:
    """Pandoc's tree of the report. A formula that pandoc or Typst rejects is shown as code."""
    tree = _pandoc(report.text, "json", "--lua-filter=macros.lua", reader=READER)
    document, formulas = _with_formulas(tree)
    for node, is_drawn in zip(formulas, _can_draw(document, formulas)):
        if not is_drawn:
            tex = node["c"][1].strip()
            report.note(_why_not(document, tex), report.where(tex))
            node.update(t="Code", c=[["", [], []], tex])
    return json.dumps(document, ensure_ascii=False)


def _why_not(document: dict, tex: str) -> str:
    """The note on a formula that cannot be drawn, naming each command that fails on its own."""
    tried = trials(tex)
    formulas = [{"t": "Math", "c": [{"t": "InlineMath"}, trial]} for trial in tried.values()]
    unknown = [name for name, is_drawn in zip(tried, _can_draw(document, formulas)) if not is_drawn]
    if not unknown:
        return _("cannot typeset {tex}, so it is shown as typed", tex=tex)
    return _(
        "cannot typeset {commands}, so this formula is shown as typed: {tex}",
        commands=_(", ").join(unknown),
        tex=tex,
    )


def _can_draw(document: dict, formulas: list[dict]) -> list[bool]:
    """Whether pandoc and Typst both take each formula, when it is all that the document holds."""
    divider = {"t": "RawBlock", "c": ["typst", "\f"]}
    blocks = []
    for node in formulas:
        blocks += [{"t": "Para", "c": [node]}, divider]
    apart = json.dumps(document | {"blocks": blocks})
    translations = _pandoc(apart, "typst", "--lua-filter=maths.lua").decode().split("\f")
    compiler = typst.Compiler(font_paths=_font_book())

    def compiles(source: str) -> bool:
        try:
            compiler.compile(source.encode(), format="svg")
        except typst.TypstError:
            return False
        return source.strip().startswith("$")  # pandoc escapes what it cannot translate

    return [compiles(source) for source in translations[: len(formulas)]]
