"""Prepare the document from which pandoc takes Word's styles, margins, header and footer."""

import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from ...language import _

HERE = Path(__file__).parent / "docx"
STYLES = "word/styles.xml"
DOCUMENT = "word/document.xml"
LINKS = "word/_rels/document.xml.rels"
NEEDED = (STYLES, DOCUMENT, LINKS)

STYLE = re.compile(
    r'<w:style [^>]*styleId="(?P<id>[^"]*)"[^>]*>\s*'  # <w:style w:styleId="a">
    r'<w:name w:val="(?P<name>[^"]*)"'  # <w:name w:val="Normal"
    r".*?</w:style>",
    re.DOTALL,
)
PAGE_FIELD = rb'(instrText[^>]*>|instr=")\s*PAGE\b'
# The space under it keeps it off the paper's edge, where a page with no footer would put it.
PAGE_NUMBER = b"""<w:p><w:pPr><w:spacing w:after="400"/><w:jc w:val="center"/></w:pPr>
<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:ftr>"""
FOOTER = b'<w:ftr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"></w:ftr>'
FOOTER_LINK = b"""<Relationship Id="labkit" Target="footer99.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/footer"/></Relationships>"""
FOOTER_USE = rb'\g<0><w:footerReference w:type="default" r:id="labkit"/>'


def write_styles(reference: Path | None, target: Path) -> None:
    """Copy the `reference` or a blank page, with page numbers and the styles that it lacks."""
    # With no reference, pandoc supplies the other parts.
    parts = _read(reference) if reference else {name: (HERE / name).read_bytes() for name in NEEDED}
    parts[STYLES] = _with_our_styles(parts[STYLES].decode()).encode()
    if not re.search(PAGE_FIELD, b"".join(parts.values())):
        _number_pages(parts)
    with ZipFile(target, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def _read(reference: Path) -> dict[str, bytes]:
    """The files inside a Word document, by name. Refuse one that is damaged."""
    try:
        with ZipFile(reference) as archive:
            for name in NEEDED:
                ElementTree.fromstring(archive.read(name).decode())
            return {name: archive.read(name) for name in archive.namelist()}
    except Exception as error:  # a zip file and its XML have a dozen ways to fail
        raise ValueError(
            _(
                "reference.docx cannot be read as a Word document; save it again from Word as "
                ".docx, with no password, or remove it"
            )
        ) from error


def _with_our_styles(styles: str) -> str:
    """Styles are matched by name, since Word in Chinese gives "Normal" the id "a"."""
    ids = {style["name"].lower(): style["id"] for style in STYLE.finditer(styles)}
    ours = (HERE / "styles.xml").read_text("utf-8")
    for style in STYLE.finditer(ours):
        name = style["name"].lower()
        if name not in ids:
            ids[name] = style["id"]
            definition = style[0].format_map(ids)  # it refers to other styles by {name}
            styles = styles.replace("</w:styles>", definition + "</w:styles>")
    return styles


def _number_pages(parts: dict[str, bytes]) -> None:
    """End each footer with the page's number, making a footer if there is none."""
    if not re.search(b'<w:footerReference [^>]*"default"', parts[DOCUMENT]):
        parts["word/footer99.xml"] = FOOTER
        parts[LINKS] = parts[LINKS].replace(b"</Relationships>", FOOTER_LINK)
        parts[DOCUMENT] = re.sub(rb"<w:sectPr\b[^>/]*>", FOOTER_USE, parts[DOCUMENT])
    for name in parts:
        parts[name] = parts[name].replace(b"</w:ftr>", PAGE_NUMBER)
