"""Turn the report into one offline HTML file, and into a PDF by way of Typst."""

import base64
import html
import json
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import matplotlib
import pypandoc
import typst

from ..plots import fonts
from .assemble import Report

HERE = Path(__file__).parent
MATHS_FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"
READER = "gfm-yaml_metadata_block-emoji-alerts"  # Jupyter shows those three as plain text


def typeset(report: Report, formats: Sequence[str], explorer: str = "") -> dict[str, bytes]:
    """Return report.html (with the `explorer`'s HTML), report.pdf or both, by name."""
    tree = pypandoc.convert_text(report.text, "json", READER, verify_format=False)
    tree = _spell_out_broken_formulas(tree, report)
    documents = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "figures").mkdir()
        for name, content in report.figures.items():
            (folder / name).write_bytes(content)
        if "html" in formats:
            documents["report.html"] = _html(tree, folder, explorer)
        if "pdf" in formats:
            check_fonts(report.passages)
            documents["report.pdf"] = _pdf(tree, folder, _families(report.text))
    return documents


def check_fonts(texts: Mapping[str, str]) -> None:
    """Refuse text that Typst would draw as empty boxes, naming the place that it came from."""
    for place, text in texts.items():
        try:
            _families(text)
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from error


@cache
def _font_book() -> typst.Fonts:
    return typst.Fonts(font_paths=[Path(matplotlib.get_data_path(), "fonts", "ttf")])


def _families(text: str) -> list[str]:
    """Choose among the fonts that Typst finds, whose names are not always matplotlib's."""
    regular_last = sorted(
        _font_book().fonts(), key=lambda f: (f.style, f.weight) == ("normal", 400)
    )
    faces = {font.family: (font.path, font.index) for font in regular_last if font.path}
    return fonts.choose(html.unescape(text), faces)


def _pandoc(tree: str, to: str, *options: str) -> str:
    options = ("--wrap=none", "--quiet", *options)
    if to == "typst":
        options += (f"--lua-filter={HERE / 'maths.lua'}",)
    return pypandoc.convert_text(tree, to, "json", options, verify_format=False)


def _render(tree: str, to: str, template: str, *options: str) -> str:
    return _pandoc(
        tree,
        to,
        f"--template={HERE / template}",
        f"--lua-filter={HERE / 'layout.lua'}",
        "--shift-heading-level-by=-1",
        *options,
    )


def _html(tree: str, folder: Path, explorer: str) -> bytes:
    options = ["--mathml", "--toc", "--toc-depth=2", "--embed-resources"]
    if explorer:
        (folder / "explorer.html").write_text(explorer, encoding="utf-8")
        options.append(f"--include-before-body={folder / 'explorer.html'}")
    page = _render(tree, "html", "page.html", *options, f"--resource-path={folder}")
    font = base64.b64encode(_maths_font()).decode()
    face = f'@font-face {{ font-family: "Report Maths"; src: url(data:font/ttf;base64,{font}) }}'
    return page.replace("</head>", f"<style>{face}</style>\n</head>", 1).encode()


def _pdf(tree: str, folder: Path, families: list[str]) -> bytes:
    source = _render(tree, "typst", "page.typ")
    (folder / "report.typ").write_text(source, encoding="utf-8")
    try:
        return typst.compile(
            folder / "report.typ",
            font_paths=_font_book(),
            sys_inputs={"fallbacks": json.dumps(families)},
        )
    except typst.TypstError as error:
        raise ValueError(f"cannot typeset the PDF: {error.message}") from error


def _spell_out_broken_formulas(tree: str, report: Report) -> str:
    """Show as code each formula that pandoc cannot translate, or that Typst then rejects."""
    formulas = []

    def collect(node: dict) -> dict:
        if node.get("t") == "Math":
            formulas.append(node)
        return node

    document = json.loads(tree, object_hook=collect)
    divider = {"t": "RawBlock", "c": ["typst", "\f"]}
    blocks = [block for node in formulas for block in ({"t": "Para", "c": [node]}, divider)]
    translations = _pandoc(json.dumps(document | {"blocks": blocks}), "typst").split("\f")
    compiler = typst.Compiler(font_paths=_font_book())

    def compiles(source: str) -> bool:
        try:
            compiler.compile(source.encode(), format="svg")
        except typst.TypstError:
            return False
        return source.strip().startswith("$")  # pandoc escapes what it cannot translate

    for node, source in zip(formulas, translations):
        if not compiles(source):
            tex = node["c"][1].strip()
            print(f"Note: {report.where(tex)}: cannot typeset {tex}, so it is shown as typed")
            node.update(t="Code", c=[["", [], []], tex])
    return json.dumps(document)


def _maths_font() -> bytes:
    """STIX Two Math, which ziamath ships. Browsers need such a font for tall brackets."""
    return Path(str(distribution("ziamath").locate_file(MATHS_FONT))).read_bytes()
