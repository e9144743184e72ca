"""What Jupyter showed, the report shows, or a note says why not."""

import base64
import io
import re
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from IPython.core.formatters import DisplayFormatter
from IPython.display import HTML, IFrame, Javascript
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import ExifTags, Image, ImageOps
from pypdf import PdfReader
from sklearn.linear_model import Ridge

from labkit.folder.cell import Author, Cell
from labkit.report import cover, numbering, pictures
from labkit.report.cells import Origin, Writer, join
from labkit.report.formats.typeset import typeset
from labkit.text import cell_options

FRAME = pd.DataFrame({"degree": [1, 9], "error": [0.25, 0.125]})
GRID = "| a | b |\n|--|--|\n| 1 | 2 |"


def encoded(picture, kind, **options):
    content = io.BytesIO()
    picture.save(content, kind, **options)
    return content.getvalue()


PNG = base64.b64encode(encoded(Image.new("RGB", (60, 40), "teal"), "png")).decode()
PLOT = new_output("display_data", {"image/png": PNG, "text/plain": "<Figure size 60x40>"})
FILE = "attachment:p.png"


def shown(value):
    return new_output("execute_result", DisplayFormatter().format(value)[0])


def printed(words):
    return new_output("stream", name="stdout", text=words)


def code(source, *outputs, author=Author.STUDENT):
    return Cell(Path("a.ipynb"), 0, new_code_cell(source, outputs=list(outputs)), source, author)


def text(source, author=Author.STUDENT):
    node = new_markdown_cell(source, attachments={"p.png": {"image/png": PNG}})
    return Cell(Path("a.ipynb"), 0, node, source, author)


def plot(label, author=Author.STUDENT):
    return code(f"#| label: {label}\nplot()", PLOT, author=author)


def write(*cells, for_pandoc=False, opening=""):
    writer, blocks = Writer(for_pandoc=for_pandoc), [opening]
    for cell in cells:
        origin = Origin(cell, "a", 3)
        is_code = bool(cell.code)
        blocks += [
            writer.outputs(cell.outputs, origin)
            if is_code
            else writer.markdown(cell.source, origin)
        ]
    return writer.finish(join(blocks))


def last_line(report):
    return report.text.splitlines()[-1]


def documents(*cells, opening="# Title\n\n## 1 Results"):
    """The page, the Word file's XML and the PDF's words."""
    made = typeset(write(*cells, for_pandoc=True, opening=opening), ["html", "docx", "pdf"])
    word = ZipFile(io.BytesIO(made["report.docx"])).read("word/document.xml").decode()
    sheets = PdfReader(io.BytesIO(made["report.pdf"])).pages
    words = " ".join(" ".join(sheet.extract_text() for sheet in sheets).split())
    return BeautifulSoup(made["report.html"], "html.parser"), word, words


def frames():
    index = pd.MultiIndex.from_product([["ridge", "ols"], [3, 9]], names=["method", "m"])
    columns = pd.MultiIndex.from_product([["train", "test"], ["rms", "max"]])
    nested = pd.DataFrame([[0.5, 1.5, 2.5, 3.5]] * 4, index, columns)
    styled = FRAME.style.format("{:.1%}", subset="error").highlight_min()
    return [FRAME, styled, nested, pd.DataFrame({"a_*b* <c> $5": range(100)})]


def cells_of(table):
    return [
        (cell.text.strip(), cell.get("rowspan", "1"), cell.get("colspan", "1"))
        for cell in table.select("th, td")
        if cell.text.strip()
    ]


def test_a_data_frame_is_the_table_that_jupyter_showed():
    outputs = [shown(frame) for frame in frames()]
    cells = [code(f"#| label: tbl-{n}\n#| tbl-cap: Mine\nf", it) for n, it in enumerate(outputs)]
    page, word, pdf = documents(*cells)
    for written in (page, BeautifulSoup(write(*cells).text, "html.parser")):
        for table, output in zip(written.select("table"), outputs, strict=True):
            assert cells_of(table) == cells_of(
                BeautifulSoup(output.data["text/html"], "html.parser")
            )
    captions = [caption.text.strip() for caption in page.select("caption")]
    assert captions == [f"Table {number}. Mine" for number in (1, 2, 3, 4)]
    assert word.count("<w:tbl>") == 4
    for words in (write(*cells).text, page.main.text, word, pdf):
        assert "12.5%" in words and "100 rows × 1 columns" in words
        assert "background" not in words and "dataframe" not in words
    assert list(write(*cells).notes) == ["the table is shown without its colours and styles"]


def test_printed_text_is_a_table_only_where_there_is_no_other():
    source = "#| label: tbl-a\nf"
    assert write(code(source, printed("1 2"))).text == "**Table 1.**\n\n```text\n1 2\n```\n"
    both = write(code(source, printed("fitting"), shown(FRAME))).text
    assert both.startswith("```text\nfitting\n```\n\n**Table 1.**\n\n<table>")


def test_what_paper_cannot_show_gets_a_note():
    animation = FuncAnimation(Figure((1, 1)), lambda frame: [], frames=2)
    for value in (HTML(animation.to_jshtml()), IFrame("a.html", 9, 9), Javascript("f()")):
        report = write(code("f", shown(value)))
        assert report.text == "\n" and "paper cannot show" in "".join(report.notes)
    assert write(code("f", shown(Ridge()))).text == "```text\nRidge()\n```\n"
    assert write(text("a<style>p {}</style><SCRIPT>\n\nf()</SCRIPT>b")).text == "ab\n"


@pytest.mark.parametrize(
    ("line", "value", "is_shown"),
    [
        ("plt.hist(x)", Figure().add_subplot().hist([1, 2]), False),
        ("ax.set_xlim(0, 1)", (0.0, 1.0), False),
        ("plt.ylim(0, 1)", (0.0, 1.0), False),
        ("plt.axis('equal')", (0.0, 1.0, 0.0, 1.0), False),
        ("draw(x)", Figure().add_subplot(), False),
        ("best, error", (0.0, 1.0), True),
        ("errors.min()", 0.5, True),
        ("ax.get_xlim()", (0.0, 1.0), True),
    ],
)
def test_only_a_stray_value_is_left_out(line, value, is_shown):
    assert ("```" in write(code(line, shown(value), PLOT)).text) == is_shown


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ("see solver2.py, line 3", None),
        ("a.py:3: UserWarning: mine", None),
        ("stored at 0x1F", None),
        ("  Text(0, 1) @fig-a <b> $x$\n\n\n<Axes>", None),
        ("one line\r\n", "one line"),
        ("step 1 of 2\rstep 2", "step 2 of 2"),
        ("\x1b[31mred\x1b[0m", "red"),
        ("<function f at 0x7f3a5c1d2e40>", "<function f>"),
    ],
)
def test_printed_text_is_as_it_was_seen(sent, expected):
    assert write(code("f", printed(sent))).text == f"```text\n{expected or sent}\n```\n"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Figure @fig-b, fig. @fig-a, table @tbl-t", "Figure 2, fig. 1, table 1"),
        ("config @fig-a, stable @tbl-t", "config Figure 1, stable Table 1"),
        ("@Fig-b, ＠fig-a, _@fig-a_.", "Figure 2, Figure 1, _Figure 1_."),
        ("[@fig-a] [-@fig-b] [Fig @fig-b]", "Figure 1 2 Fig 2"),
        ("[@fig-a; @tbl-t]", "Figure 1, Table 1"),
        ("[The figure](#fig-b), [my sweep](#fig-a)", "Figure 2, my sweep (Figure 1)"),
        ("@fig-a对比 @fig-a0.1.", "Figure 3 Figure 4."),
    ],
)
def test_each_way_to_cite(typed, expected):
    plots = map(plot, ["fig-a", "fig-b", "fig-a对比", "fig-a0.1"])
    report = write(*plots, text(GRID + "\n\n: T {#tbl-t}"), text(typed))
    assert (last_line(report), report.notes) == (expected, {})


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("如图 @fig-a 所示", "如图 1 所示"),
        ("如图@fig-a所示，见表＠tbl-t。", "如图 1 所示，见表 1。"),
        ("如 @fig-a 所示", "如图 1 所示"),
        ("如[上图](#fig-a)所示", "如图 1 所示"),
        ("图@fig-a和图@fig-a", "图 1 和图 1"),
        ("它代表 @tbl-t 的均值", "它代表表 1 的均值"),
    ],
)
def test_each_way_to_cite_in_chinese(typed, expected, monkeypatch):
    monkeypatch.setattr(numbering, "NAMES", {"fig": "图 {}", "tbl": "表 {}"})
    report = write(plot("fig-a"), text(GRID + "\n: T {#tbl-t}"), text(typed))
    assert (last_line(report), report.notes) == (expected, {})


@pytest.mark.parametrize(
    ("typed", "expected", "note"),
    [
        ("@eq-loss", "@eq-loss", r"\tag{1}"),
        ("@fig:a", "@fig:a", "the label fig:a"),
        ("@fig-ab", "@fig-ab", "the label fig-ab"),
        ("@fig-a失败", "@fig-a失败", "the label fig-a失败"),
        ("[the figure](#fig-z)", "the figure", "the label fig-z"),
        ("@fig-a对比了", "Figure 2 了", "is read as citing fig-a对比"),
    ],
)
def test_a_doubtful_citation_gets_a_note(typed, expected, note):
    drew_nothing = code("#| label: fig-a失败\npass")
    report = write(plot("fig-a"), plot("fig-a对比"), drew_nothing, text(typed))
    assert last_line(report) == expected and note in "".join(report.notes)


def test_of_two_with_one_label_each_author_cites_their_own():
    figures = plot("fig-a", Author.LAB), plot("fig-a")
    theirs = write(*figures, text("@fig-a"))
    assert last_line(theirs) == "Figure 2" and "Figure 1, Figure 2 share" in "".join(theirs.notes)
    link = text("[the figure](#fig-a)", Author.LAB)
    assert last_line(write(*figures, link)) == "Figure 1"
    without = write(figures[1], link)
    assert (last_line(without), without.notes) == ("the figure", {})


def test_a_lesson_cites_its_own_figure_before_that_of_another():
    earlier = plot("fig-a", Author.LAB)
    earlier.path = Path("earlier.ipynb")
    link = text("[the figure](#fig-a)", Author.LAB)
    assert last_line(write(earlier, plot("fig-a", Author.LAB), link)) == "Figure 2"


def test_only_what_is_cited_joins_a_hand_in():
    cells = [plot(label) for label in ("fig-a", "fig-a对比", "fig-b", "fig-c", "fig-d")]
    texts = ["见@fig-a对比所示", "@Fig-b and [it](#fig-c)"]
    assert numbering.cited_labels(texts, cells) == {"fig-a对比", "fig-b", "fig-c"}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("|\n#|   One\n#|   note: two", ["One note: two"]),
        (">-\n#|   One\n#|   two", ["One two"]),
        ("One\n#|   two", ["One two"]),
        ("One\n#| two", ["One two"]),
        ("'It''s mine'", ["It's mine"]),
        (r'"$\\lambda$"', [r"$\lambda$"]),
        (r'"$\lambda$"', [r"$\lambda$"]),
        (r'"$\beta$"', [r"$\beta$"]),
        (r"Ridge: $\lambda$", [r"Ridge: $\lambda$"]),
        ('"Best" run #3', ['"Best" run #3']),
        ("|w| by degree", ["|w| by degree"]),
        ("[0, 1]", ["[0, 1]"]),
        ("\n#|   - One\n#|   - 2", ["One", "2"]),
    ],
)
def test_a_caption_is_yaml_or_as_typed(typed, expected):
    options = cell_options(f"#| fig-cap: {typed}\n#| label: fig-a  # mine\nplot()")
    assert (options["fig-cap"], options["label"]) == (expected, ["fig-a"])


def test_a_list_has_a_caption_for_each_plot():
    report = write(code('#| fig-cap: ["A", "B"]\nplot()', PLOT, PLOT))
    assert re.findall(r"\*\*Figure.*", report.text) == ["**Figure 1.** A", "**Figure 2.** B"]


MARKDOWN = [
    f"## <center>Mine</center>\n\n![First *one*]({FILE}){{#fig-p width=50%}}",
    f"![Second][1]\n\n`w[1]` and $w[1]$\n\n[1]: {FILE}",
    f'<figure id="fig-q">\n    <img src="{FILE}">\n    <figcaption>Third</figcaption>\n</figure>',
    f"{GRID}\n\n: Errors {{#tbl-t}}\n\nSee @fig-p, @fig-q and @tbl-t.",
]


def test_captions_that_are_typed_in_markdown():
    cells = [text(source) for source in MARKDOWN]
    page, word, pdf = documents(*cells)
    captions = ["Figure 1. First one", "Figure 2. Second", "Figure 3. Third", "Table 1. Errors"]
    assert [each.text.strip() for each in page.select("figcaption, caption")] == captions
    assert page.select_one("main h2").text == "Mine" and page.select_one("main code").text == "w[1]"
    assert word.count("<pic:pic>") == 3
    report = write(*cells)
    for words in (report.text.replace("*", ""), re.sub("<[^>]*>", "", word), pdf):
        assert all(caption in words for caption in captions)
        assert "See Figure 1, Figure 3 and Table 1." in words
        assert not re.search("{#|figcaption|center|attachment|<labkit", words)
    assert not report.notes


def test_only_what_is_marked_is_a_caption_or_a_name_on_the_cover():
    lines = cover.as_markdown({"name": "Ada: *B*", "1. Room: 2": "x"}, "", for_pandoc=True)
    bold = text(f"> ![a]({FILE})\n>\n> **Step 1** is mine")
    page, _word, pdf = documents(bold, opening=f"# Title\n\n{lines}\n\n## 1 Results")
    assert [each.text for each in page.select("dt, dd")] == ["Name", "Ada: *B*", "1. Room: 2", "x"]
    assert not page.select("figcaption") and "Ada: *B*" in pdf


@pytest.mark.parametrize("kind", ["jpeg", "mpo"])
def test_a_photograph_is_stored_upright(kind):
    sideways = Image.new("RGB", (64, 32))
    sideways.paste("white", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # its left side is its top
    frames = {"save_all": True, "append_images": [sideways]} if kind == "mpo" else {}
    content, extension = pictures.readable(encoded(sideways, kind, exif=exif, **frames))
    stored = Image.open(io.BytesIO(content))
    assert extension == "jpg" and stored.size == ImageOps.exif_transpose(stored).size == (32, 64)
    assert min(stored.getpixel((16, 8))) > 200
