"""What students type in a formula is drawn in every format, or a note says why not."""

import io
import json
import os
import re
from zipfile import ZipFile

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pypdf import PdfReader
from test_typeset import COVER, EVERY, needs_office, pages, part, printed

from labkit.report.cells import Report
from labkit.report.formats.typeset import _read, typeset
from labkit.report.markdown import portable
from labkit.report.tex import modern, unmarked
from scripts import browser

# What is typed, and the plain LaTeX that it means.
MEANINGS = {
    r"\bold{X}^T\bold w": r"\mathbf{X}^T\mathbf w",
    r"\hat\bold w + \bm{w} + \Bbb R": r"\hat{\mathbf w} + \boldsymbol{w} + \mathbb R",
    r"\cfrac{1}{2}\space x": r"\dfrac{1}{2}\ x",
    r"\sum_\limits{i=1}^\limits{n} x": r"\sum\limits_{i=1}^{n} x",
    r"\sum\limits_{i}\limits^{n} x": r"\sum\limits_{i}^{n} x",
    r"\part w \rarr \infin \lang a \rang": r"\partial w \rightarrow \infty \langle a \rangle",
    r"1 \over 2": r"\frac{1}{2}",
    r"{{a \over b} \over w_{j}} + {n \choose k}": r"{\frac{{\frac{a}{b}}}{w_{j}}}+{\binom{n}{k}}",
    r"\color{#FF0000}{x} \LARGE y \label{a} \tag 1": r"{x} y \qquad\text{(1)}",
    r"a \kern 3pt b \textbf w": r"a \hspace{3pt} b \textbf{w}",
    r"\begin{pmatrix}a\\b\\ \end{pmatrix}": r"\begin{pmatrix}a\\b\end{pmatrix}",
    r"\begin{bmatrix*}[r]a\end{bmatrix*}": r"\begin{bmatrix}a\end{bmatrix}",
    r"\begin{aligned}a&=b\end{aligned}\\": r"\begin{aligned}a&=b\end{aligned}",
    r"\begin{align}a&=b\end{align}\\ c": (
        r"\begin{gathered}\begin{aligned}a&=b\end{aligned}\\ c\end{gathered}"
    ),
    r"\begin{equation}a\\ b\end{equation}": r"\begin{gathered}a\\ b\end{gathered}",
    r"\begin{dcases}a&b\end{dcases}": r"\begin{cases}a&b\end{cases}",
}
GRIDS = [
    r"\left\{\begin{array}{**lr**} a \\ b \end{array}\right.",
    r"\left[\begin{array}{c|c} a & b \\ \hline c & d \\ \hline \end{array}\right]",
    r"\begin{matrix} & a \\ \begin{matrix} 1 \\ 2 \end{matrix} & b \end{matrix}",
    r"\begin{rcases} \frac12 & b \\ c \end{rcases} {a \atop b}",
    r"\begin{cases} -1 & x < 0 \\ 1 \end{cases}",
]

needs_chromium = pytest.mark.skipif(
    not browser.chromium() and not os.environ.get("LABKIT_SKIP_NOTHING"), reason="no chromium"
)


def report_of(source, figures=None):
    text = portable(source, 3, None, for_pandoc=True) if figures is None else source
    return Report(f"{COVER}## 1 Work\n\n{text}", figures or {})


def displayed(formulas):
    return report_of("\n\n".join(f"$${tex}$$" for tex in formulas))


def places(pdf):
    """Each run of text on the last page, with how far across and how far up it starts."""
    found = {}

    def note(text, page, line, font, size):
        found[text.strip()] = (page[4] + page[0] * line[4], page[5] + page[3] * line[5])

    PdfReader(io.BytesIO(pdf)).pages[-1].extract_text(visitor_text=note)
    return found


@pytest.mark.parametrize(("typed", "meant"), MEANINGS.items())
def test_a_formula_is_respelled_as_plain_latex(typed, meant):
    assert modern(typed).replace(" ", "") == meant.replace(" ", "")
    assert unmarked(modern(typed)).replace(" ", "") == unmarked(meant).replace(" ", "")


def test_a_name_is_not_respelled_where_it_is_defined_or_after_a_rows_end():
    for tex in (r"\newcommand{\bold}{x}", r"\def\part{x}", r"\begin{matrix}a\\part\end{matrix}"):
        assert modern(tex) == tex


def test_every_format_draws_them():
    formulas = [*MEANINGS, *GRIDS, r"\Big\| a \bigg| b \big\rangle"]
    report = displayed(formulas)
    made = typeset(report, EVERY)
    assert report.notes == {}
    assert len(BeautifulSoup(made["report.html"], "html.parser").select("math")) == len(formulas)
    assert part(made["report.docx"]).count("<m:oMath>") == len(formulas)
    drawn = " ".join(pages(made["report.pdf"])[2:])
    assert not re.search(r"\\|labkit|class|chevron|parallel", drawn)


@pytest.mark.parametrize(
    ("tex", "named"),
    [
        (r"\left(\frac{\foo}{\alpha}\right) \sum\limits_i \eqref{a}", r"\foo, \eqref,"),
        (r"\begin{tabular}a\\b\end{tabular}", r"\begin{tabular},"),
        (r"\frac{a}{b", r"\frac{a}{b,"),  # no command is at fault
    ],
)
def test_the_note_names_the_command(tex, named):
    report = displayed([tex])
    assert json.loads(_read(report))["blocks"][-1]["c"][0]["t"] == "Code"
    [note] = report.notes
    assert note.startswith(f"cannot typeset {named}")


def test_a_boxed_formula_stays_in_its_line():
    at = places(typeset(report_of(r"Before $\boxed{w=1}$ after"), ["pdf"])["report.pdf"])
    assert at["after"][1] == pytest.approx(at["Before"][1])


@needs_office
def test_libreoffice_finds_no_term_missing(tmp_path):
    formulas = [
        *GRIDS,
        r"\begin{aligned} a&=b\\&=c\\&\Rightarrow d\\[2pt]&\quad\times e \end{aligned}",
        r"\begin{aligned} a+b \\ =&c+ \\\\ &=d \end{aligned}",
        r"\begin{eqnarray} a&=&b \\ &=&c \end{eqnarray}",
        r"= \lvert x \rvert > \vert y \vert \overset{a}{=} b \xrightarrow[a]{b} c =",
    ]
    drawn = " ".join(printed(typeset(displayed(formulas), ["docx"])["report.docx"], tmp_path))
    assert "¿" not in drawn and "\\" not in drawn


def test_word_gets_an_svg_as_a_picture_of_the_same_size():
    svg = b"""<svg xmlns="http://www.w3.org/2000/svg" width="144pt" height="72pt">
        <rect width="100%" height="100%" fill="red"/></svg>"""
    report = report_of("![](figures/labkit-a-1.svg)", {"figures/labkit-a-1.svg": svg})
    docx = typeset(report, ["docx"])["report.docx"]
    archive = ZipFile(io.BytesIO(docx))
    [name] = [name for name in archive.namelist() if "media/" in name]
    assert (np.array(Image.open(archive.open(name)).convert("RGB")) == (255, 0, 0)).all()
    width = int(re.search(r'<wp:extent cx="(\d+)"', part(docx))[1])
    assert width / 914_400 == pytest.approx(2, rel=0.01)  # inches


@pytest.mark.parametrize("merged", ["", '<tr><th colspan="14">All</th></tr>'])
def test_a_table_too_wide_for_paper_goes_on_below(merged):
    names = [f"validation_{letter}" for letter in "abcdefghijklmn"]
    head = "".join(f"<th>{name}</th>" for name in names)
    row = "".join(f"<td>v{number}.5</td>" for number in range(14))
    table = f"<table><thead>{merged}<tr>{head}</tr></thead><tr>{row}</tr></table>"
    made = typeset(report_of(table), EVERY)
    assert made["report.html"].count(b"<table") == 1
    parts = part(made["report.docx"]).split("<w:tbl>")[1:]
    found = [re.findall(r"validation_[a-n]", piece) for piece in parts]
    assert len(found) > 1 and all(piece[0] == names[0] for piece in found)
    assert [name for piece in found for name in piece[1:]] == names[1:]
    words = pages(made["report.pdf"])[-1].split()  # overprinted words would run together
    assert {*names, *(f"v{number}.5" for number in range(14))} <= set(words)


def test_word_draws_no_bar_beside_part_of_an_algorithm():
    def is_barred(source):
        return "BlockText" in part(typeset(report_of(source), ["docx"])["report.docx"])

    assert not is_barred("> **Algorithm**\n>\n> Repeat:\n>\n> - Step")
    assert is_barred("> Quoted:\n>\n> - Words")


@needs_chromium
def test_a_browser_draws_the_box_and_the_stroke():
    made = typeset(report_of(r"$\boxed{a} \cancel{b}$"), ["html"])
    with browser.window() as page:
        page.set_content(made["report.html"].decode())
        box, stroke = page.locator("menclose").all()
        assert box.evaluate("it => getComputedStyle(it).borderTopWidth") == "1px"
        assert "gradient" in stroke.evaluate("it => getComputedStyle(it).backgroundImage")


@needs_chromium
def test_a_phone_shows_each_panel_whole():
    png, about = io.BytesIO(), PngInfo()
    about.add_text("labkit-grid", 'data-width="800" data-columns="2" data-panels="2"')
    Image.new("RGB", (800, 300)).save(png, "png", pnginfo=about)
    report = report_of("![](figures/labkit-a-1.png)", {"figures/labkit-a-1.png": png.getvalue()})
    with browser.window() as page:
        page.set_content(typeset(report, ["html"])["report.html"].decode())
        for width in (320, 360, 500):
            page.set_viewport_size({"width": width, "height": 700})
            figure = page.locator(".labkit-figure")
            assert figure.evaluate("it => it.scrollWidth - it.clientWidth") == 0
