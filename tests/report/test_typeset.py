"""How the PDF, the Word file and the page are laid out."""

import io
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from labkit.plots import fonts
from labkit.report.cells import Report
from labkit.report.formats import word
from labkit.report.formats.typeset import WORDS, typeset
from labkit.report.markdown import pandoc_mark, portable
from labkit.report.tex import modern
from labkit.text import plain
from scripts import browser

EVERY = ["html", "pdf", "docx"]
COVER = "# Fitting\n\n- **Name:** Ada\n\n"
SUMMARY = "## Summary\n\nAll done.\n\n| a | b |\n|--|--|\n" + "| 1 | 2 |\n" * 8 + "\n"
SOURCE = "## Appendix\n\n### Exercise\n\nMy words.\n\n```python\nw = 0\n```\n"
BODY = "## 1 Purpose\n\nTo fit.\n\n### 1.1 Data\n\n" + SOURCE
NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
CENTIMETRE = 360_000  # in Word's units for pictures

needs_chinese = pytest.mark.skipif(
    not fonts.chinese() and not os.environ.get("LABKIT_SKIP_NOTHING"),
    reason="no Chinese font is installed",
)
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="no LibreOffice is installed")


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def part(docx, name="document"):
    return ZipFile(io.BytesIO(docx)).read(f"word/{name}.xml").decode()


def printed(docx, folder):
    """The pages of a Word file, as LibreOffice lays them out."""
    (folder / "a.docx").write_bytes(docx)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "a.docx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return pages((folder / "a.pdf").read_bytes())


def picture(size):
    png = io.BytesIO()
    Image.new("RGB", size).save(png, "png", dpi=(100, 100))
    return {"figures/labkit-a-1.png": png.getvalue()}


def school(folder, kind, content):
    """A reference as Word in Chinese saves it, with wide margins and a header or a footer."""
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    tag = {"header": "w:hdr", "footer": "w:ftr"}[kind]
    parts = {
        word.STYLES: f"""<w:styles {NAMESPACE}>
            <w:style w:type="paragraph" w:styleId="a"><w:name w:val="Normal"/></w:style>
            <w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/>
            <w:rPr><w:color w:val="FF0000"/></w:rPr></w:style></w:styles>""",
        word.DOCUMENT: f"""<w:document {NAMESPACE} xmlns:r="{relations}"><w:body>
            <w:sectPr w:rsidR="1"><w:{kind}Reference w:type="default" r:id="rId6"/>
            <w:pgSz w:w="11906" w:h="16838"/>
            <w:pgMar w:top="1440" w:right="2001" w:bottom="1440" w:left="2001"/>
            </w:sectPr></w:body></w:document>""",
        word.LINKS: f"""<Relationships
            xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
            <Relationship Id="rId6" Type="{relations}/{kind}" Target="{kind}1.xml"/>
            </Relationships>""",
        f"word/{kind}1.xml": f"<{tag} {NAMESPACE}><w:p>{content}</w:p></{tag}>",
    }
    with ZipFile(folder / "reference.docx", "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return folder / "reference.docx"


def check_opening(sheets):
    cover, front, first = sheets
    assert "Ada" in cover and "Summary" not in cover
    assert re.search("All done.*Contents.*Purpose.*Data.*Appendix", front)
    assert "Exercise" not in front and "To fit" in first
    assert front.endswith("2") and first.endswith("3")


def test_the_contents_follow_the_summary():
    made = typeset(Report(COVER + SUMMARY + BODY), EVERY, "<p id='explorer'>😀 $x$</p>")
    check_opening(pages(made["report.pdf"]))
    page = BeautifulSoup(made["report.html"], "html.parser")
    headings = [heading.text for heading in page.select("main h1")]
    assert headings == ["Summary", "Contents", "Try it", "1 Purpose", "Appendix"]
    assert page.select_one("#explorer").text == "😀 $x$"
    document = part(made["report.docx"])
    links = re.findall('w:anchor="([^"]*)"', document)
    assert len(links) == 3 and all(f'w:name="{link}"' in document for link in links)
    assert "dirty" not in document and "updateFields" not in part(made["report.docx"], "settings")


def test_the_contents_list_further_studies_but_not_listings():
    studies = "## 1 Purpose\n\n## Further\n\n### Runge\n\n```\nprinted\n```\n\n"
    made = typeset(Report(COVER + studies + SOURCE), ["pdf", "docx"])
    contents = pages(made["report.pdf"])[1]
    assert "Runge" in contents and "Exercise" not in contents
    links = re.findall('w:anchor="([^"]*)"', part(made["report.docx"]))
    assert len(links) == 4  # the three sections, and the study


def test_a_verdict_stays_with_its_listing():
    listings = ["w = 0\n" * (1 + count % 13) for count in range(120)]
    body = "".join(f"```python\n{it}```\n\n**Verdict:** right\n\n" for it in listings)
    sheets = pages(typeset(Report(f"{COVER}## 1 A\n\n{body}"), ["pdf"])["report.pdf"])[2:]
    assert len(sheets) > 10
    assert all(sheet.index("w = 0") < sheet.index("Verdict") for sheet in sheets)


def test_a_long_listing_starts_under_its_question():
    listing = "w = 0\n" * 200
    body = f"## 1 A\n\n## Code\n\n> Asked\n\n```python\n{listing}```\n\n**Verdict:** right"
    first = pages(typeset(Report(COVER + body), ["pdf"])["report.pdf"])[2]
    assert "Asked" in first and "w = 0" in first


def test_a_column_is_as_wide_as_its_longest_line():
    lines = "<br>".join(["one line"] * 30)
    table = f"## 1 A\n\n| a | b |\n|--|--|\n| two more | {lines} |\n"
    document = part(typeset(Report(COVER + table), ["docx"])["report.docx"])
    first, second = re.findall(r'<w:gridCol w:w="(\d+)"', document)
    assert first == second


@pytest.mark.parametrize(("corner", "rows"), [("", 2), ("kind", 3)])
def test_on_paper_the_name_of_an_index_joins_the_header_if_there_is_room(corner, rows):
    head = f"<tr><th>{corner}</th><th>error</th></tr><tr><th>degree</th><th></th></tr>"
    table = f"## 1 A\n\n<table><thead>{head}</thead><tr><th>9</th><td>0.5</td></tr></table>\n"
    document = part(typeset(Report(COVER + table), ["docx"])["report.docx"])
    assert document.count("<w:tr>") == rows
    assert all(word in document for word in (corner, "degree", "error", "0.5"))


@needs_office
def test_word_opens_as_the_pdf_does(tmp_path):
    docx = typeset(Report(COVER + SUMMARY + BODY), ["docx"])["report.docx"]
    check_opening(printed(docx, tmp_path))


def test_with_no_numbered_section_the_contents_follow_the_cover():
    _, contents, summary = pages(typeset(Report(COVER + SUMMARY), ["pdf"])["report.pdf"])
    assert "Contents" in contents and "All done" in summary


@needs_office
@pytest.mark.parametrize(
    ("kind", "number"),
    [("header", ""), ("footer", ""), ("header", '<w:fldSimple w:instr=" PAGE "/>')],
)
def test_word_follows_a_reference_and_numbers_its_pages_once(tmp_path, kind, number):
    reference = school(tmp_path, kind, f"<w:r><w:t>Harbin</w:t></w:r>{number}")
    docx = typeset(Report(COVER + SUMMARY + BODY), ["docx"], reference=reference)["report.docx"]
    assert 'w:left="2001"' in part(docx) and 'w:pStyle w:val="1"' in part(docx)
    styles = part(docx, "styles")
    defined = re.findall('styleId="([^"]*)"', styles)
    used = re.findall('w:(?:pStyle|tblStyle|basedOn) w:val="([^"]*)"', part(docx) + styles)
    assert set(used) <= set(defined) and len(defined) == len(set(defined))
    last = printed(docx, tmp_path)[2]
    assert "Harbin" in last and last.count("3") == 1


def test_a_report_can_be_the_next_ones_reference(tmp_path):
    reference, report = tmp_path / "reference.docx", Report(COVER + BODY)
    reference.write_bytes(typeset(report, ["docx"])["report.docx"])
    docx = typeset(report, ["docx"], reference=reference)["report.docx"]
    assert part(docx).count("footerReference") == 1 and part(docx, "footer99").count("PAGE") == 1
    ElementTree.fromstring(part(docx))


@pytest.mark.parametrize("parts", [None, [], [word.STYLES, word.DOCUMENT, word.LINKS]])
def test_a_damaged_reference_is_refused(tmp_path, parts):
    reference = tmp_path / "reference.docx"
    reference.write_bytes(b"an old .doc")
    if parts is not None:
        with ZipFile(reference, "w") as archive:
            for name in parts:
                archive.writestr(name, "<cut short")
    with pytest.raises(ValueError, match="reference.docx cannot be read.*save it again"):
        typeset(Report(COVER + BODY), ["docx"], reference=reference)


@pytest.mark.parametrize("size", [(640, 480), (1000, 800), (400, 1600), (3000, 600)])
def test_a_plain_plot_takes_at_most_a_third_of_a_page(size):
    plot = "![](figures/labkit-a-1.png)\n\n"
    made = typeset(Report(COVER + "## 1 Plots\n\n" + plot * 2, picture(size)), ["pdf", "docx"])
    assert len(pages(made["report.pdf"])) == 3
    extent = re.search(r'<wp:extent cx="(\d+)" cy="(\d+)"', part(made["report.docx"]))
    width, height = (int(length) / CENTIMETRE for length in extent.groups())
    assert height < 29.7 / 3 and width < 17
    assert width / height == pytest.approx(size[0] / size[1], rel=0.01)


@needs_chinese
def test_no_english_word_carries_meaning(monkeypatch):
    monkeypatch.setitem(WORDS, "lang", "zh")
    monkeypatch.setitem(WORDS, "contents", "目录")
    text = (
        f"# 拟合\n\n- {pandoc_mark('name')}姓名{pandoc_mark('value')}艾达: 乙\n\n"
        "## 1 目的\n\n![](figures/labkit-a-1.png)\n\n"
        f"{pandoc_mark('fig')}**图 3** 曲线\n\n{pandoc_mark('tbl')}**表 1** 步数\n\n"
        "| a |\n|--|\n| 1 |\n\n**分析** *（为何）*\n\n因为"
    )
    made = typeset(Report(text, picture((64, 48))), EVERY)
    page = BeautifulSoup(made["report.html"], "html.parser")
    found = [page.select_one(tag).text.strip() for tag in ("dt", "dd", "figcaption", "caption")]
    assert found == ["姓名", "艾达: 乙", "图 3 曲线", "表 1 步数"]
    assert (
        page.html["lang"] == PdfReader(io.BytesIO(made["report.pdf"])).root_object["/Lang"] == "zh"
    )
    assert "目录" in page.nav.text and "目录" in pages(made["report.pdf"])[1]
    assert "目录" in part(made["report.docx"]) and '"Label"' in part(made["report.docx"])
    assert re.search('<w:lang [^>]*"zh"', part(made["report.docx"], "styles"))


@needs_chinese
def test_the_lines_of_a_long_title_stand_apart():
    lines = set()

    def note(text, page, line, font, size):
        if "拟" in text:
            lines.add(page[5] + page[3] * line[5])

    pdf = typeset(Report(f"# {'多项式拟合' * 4}\n\n{BODY}"), ["pdf"])["report.pdf"]
    PdfReader(io.BytesIO(pdf)).pages[0].extract_text(visitor_text=note)
    assert max(lines) - min(lines) > 32  # the type's size


@pytest.mark.parametrize(
    "source",
    [
        r"$\argmin_w L$, $$\argmax\limits_{w \in \R^n} \norm{\bm{w}} + \abs{x} + \tr A$$",
        r"$$\large {a \over b} \in \Bbb R \textcolor{red}{x} \newline \hbox{so}$$",
        r"$\newcommand{\sq}[1]{#1^2} \def\loss{L}$ so $\sq{\loss}$",
        r"$\DeclareMathOperator*{\argmin}{arg\,min} \newcommand{\R}{\mathbb R}$ $\argmin_\R L$",
        r"$\DeclareMathOperator{\rms}{\mathrm{rms}} \def\sq#1{#1^2} \rms \sq x$",
    ],
)
def test_macros_are_typeset(source):
    report = Report(COVER + BODY + portable(source, 3, None, for_pandoc=True))
    made = typeset(report, EVERY)
    assert report.notes == {}
    assert "\\" not in pages(made["report.pdf"])[-1] and "<m:oMath>" in part(made["report.docx"])


@pytest.mark.parametrize(
    "tex, respelled",
    [
        (r"{\bf \left( X \right)} y", r"{\mathbf{\left( X \right)}} y"),
        (r"\left( \bf X \right) y", r"\left( \mathbf{X }\right) y"),
        (r"{\bf a_{b_{c_{d}}}} e", r"{\mathbf{a_{b_{c_{d}}}}} e"),
        (r"\rm a {\bf b} c \it d", r"\mathrm{a {\mathbf{b}} c }\mathit{d}"),
        (r"\bf\begin{matrix}a&b\end{matrix}", r"\mathbf{\begin{matrix}a&b\end{matrix}}"),
        (r"\begin{matrix}\bf a&b\\it\end{matrix}", r"\begin{matrix}\mathbf{a}&b\\it\end{matrix}"),
        (r"\norm{\bf w} + x", r"\lVert \mathbf{w}\rVert  + x"),
    ],
)
def test_a_font_switch_acts_to_the_end_of_its_group(tex, respelled):
    assert modern(tex) == respelled


def word_formula(tex):
    """The formula's element in a Word file, with no namespaces."""
    report = Report(COVER + BODY + portable(f"${tex}$", 3, None, for_pandoc=True))
    document = part(typeset(report, ["docx"])["report.docx"])
    formula = re.search("<m:oMath>.*</m:oMath>", document, re.DOTALL)[0]
    return ElementTree.fromstring(re.sub(r"\b[mw]:", "", formula))


@pytest.mark.parametrize("tex", ["(A+B)^{-1}", "[A+B]^2", "|A+B|^2", r"\bigl(A+B\bigr)^2"])
def test_word_puts_a_power_on_all_that_the_brackets_hold(tex):
    base = word_formula(tex).find("sSup/e/d")
    assert "".join(base.itertext()) == "A+B"


@needs_office
def test_libreoffice_draws_every_bracket_and_bar(tmp_path):
    formulas = [
        r"(A+B)^{-1} + [0,1)^2 + p(a|b)^2 + |a| + |b|^2 + (w^*)^2 + (\cdot)^T",
        r"f(x)|_{x=0} + g(x)|_{x=1} + |a|",
        r"(+) + (*) + (-)^n + (=)_1 + ()^2",
        r"\hat(x)^2 + x^(i)_j + \frac{(c}{d)^2}",
    ]
    source = "\n\n".join(f"$${tex} + Z$$" for tex in formulas)
    report = Report(COVER + BODY + portable(source, 3, None, for_pandoc=True))
    drawn = printed(typeset(report, ["docx"])["report.docx"], tmp_path)[-1]
    assert "¿" not in drawn and "\\" not in drawn
    assert drawn.count("Z") == len(formulas)  # none was cut short


def test_bold_reaches_inside_brackets_in_word():
    runs = word_formula(r"{\bf \left( X \right)} y").iter("r")
    bold = [run.findtext("t") for run in runs if run.find("rPr/sty[@val='bi']") is not None]
    assert bold == ["X"]


@pytest.mark.skipif(
    not browser.chromium() and not os.environ.get("LABKIT_SKIP_NOTHING"), reason="no chromium"
)
@pytest.mark.slow
def test_jupyters_preview_shows_dollars_as_typed(tmp_path):
    expect.set_options(timeout=60_000)
    typed = ["Price ($) against Cost ($)", "$5 and $10", "From $1 to $2"]
    source = f"{plain(typed[0])}\n\n**{typed[1]}**\n\n<table><tr><td>{typed[2]}</td></tr></table>"
    text = portable(source + "\n\n" + r"$\argmin_w \norm{w}$", 3, None)
    (tmp_path / "report.md").write_text(text, encoding="utf-8")
    browser.first_notebook(tmp_path, "")
    with browser.lab(tmp_path) as address, browser.window() as page:
        page.goto(address.replace("notebooks/01_data.ipynb", "report.md"))
        page.locator(".jp-FileEditor .cm-content").click(
            button="right", position={"x": 20, "y": 10}
        )
        page.get_by_text("Show Markdown Preview").click()
        preview = page.locator(".jp-MarkdownViewer")
        expect(preview.locator("mjx-container")).to_have_count(1)
        expect(preview.locator("mjx-merror, mjx-mtext[style*=red]")).to_have_count(0)
        assert preview.locator("p, td").all_inner_texts()[:3] == typed
