"""The hand-in: its formats, its template, and whatever a student may write or change."""

import base64
import html
import http.server
import os
import random
import re
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import nbformat
import pypandoc
import pytest
from bs4 import BeautifulSoup
from folders import TEMPLATE, code, exercise, figure, png, read, snapshot, text, write
from PIL import Image
from pypdf import PdfReader

from labkit.cli import main
from labkit.files.writing import write_all
from labkit.plots import fonts
from labkit.report import build
from labkit.report.formats import typeset
from labkit.report.markdown import portable
from labkit.report.tex import for_word

EVERY = ["html", "pdf", "docx"]
needs_chinese = pytest.mark.skipif(
    not fonts.chinese() and not os.environ.get("LABKIT_SKIP_NOTHING"),
    reason="no Chinese font is installed",
)
STYLES = ["{}", "**{}**", "*{}*", "`{}`", "~~{}~~", "<u>{}</u>", "<sub>{}</sub>", "**{}：**"]
STYLES += ["[{}](https://example.org)", "$\\text{{{}}}^2$", "$$\\text{{{}}} < 1$$", "***{}***"]
SIGNS = [*".,;:!?()[]{}#@/\\=+-<>&\"'~^%|_", "。", "，", "（", "）", "“", "//", "/*", "...", "1."]
GAPS = ["", "", " ", " ", "\n", "\n\n", "\n\n- ", "\n\n> ", "\n\n### ", "\n\n1. "]


def documents(home):
    """The text of each format."""
    word = zipfile.ZipFile(home / "report.docx").read("word/document.xml").decode()
    return [
        "".join(page.extract_text() for page in PdfReader(home / "report.pdf").pages),
        BeautifulSoup(read(home / "report.html"), "html.parser").body.text,
        html.unescape(re.sub("<[^>]*>", "", word)),
    ]


@needs_chinese
@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_markup_builds_and_keeps_its_words(home, no_kernel, seed):
    rng, cells, words = random.Random(seed), [], []
    for _ in range(60):
        source = ""
        for _ in range(8):
            words.append(rng.choice(["w", "误"]) + str(1000 + len(words)))
            source += rng.choice(STYLES).format(words[-1])
            source += rng.choice(["", rng.choice(SIGNS)]) + rng.choice(GAPS)
        cells.append(text(source, "report:first"))
    write(home, "01_a", *cells)
    build.build(home, formats=EVERY)
    for document in documents(home):
        assert [word for word in words if word not in re.sub(r"[\s\xad]", "", document)] == []


@pytest.mark.parametrize(
    "tex",
    [r"a<b>c", r"w^*x^*", r"\{x\}\,\;\!", r"\hat{w}_i + \hat{w}_{j}", r"5\% \text{a<b}", r"f[a](b)"]
    + [r"\begin{align*} a &= b \\[2pt] c &= \|d\| \end{align*}"],
)
@pytest.mark.parametrize("form", ["degree-${}$s", "$${}$$"])
def test_githubs_markdown_leaves_a_formula_alone(tex, form):
    written = portable(form.format(tex), 1, None)
    without_maths = "commonmark+strikeout"
    seen = pypandoc.convert_text(written, "plain", without_maths, ["--wrap=none"])
    assert seen.split() == written.split() and "`" not in written
    assert re.search(r"(^| )\$.+\$($| )", " ".join(written.split()))


@needs_chinese
@pytest.mark.parametrize(
    "tex, respelled",
    [
        (r"(a-b)^2 + \left(c\right)", r"\left(a-b\right)^2 + \left(c\right)"),
        (r"|w| p(a|b)", r"\text{|}w\text{|} p\text{(}a\text{|}b\text{)}"),
        (r"|w|^2 p(a|b)_j", r"\left|w\right|^2 p\left(a\text{|}b\right)_j"),
        (r"f|_0 + g|_1", r"f\text{|}_0 + g\text{|}_1"),
        (r"(a & b)^2", r"\text{(}a & b\text{)}^2"),
        (r"(\begin{matrix}a&b\end{matrix})^T", r"\left(\begin{matrix}a&b\end{matrix}\right)^T"),
        (r"r'^\top w^*", r"{r'}^\top w^{\text{*}}"),
        (r"\sqrt[3]{a} \text{(b)}", None),
        (r"\frac{(c}{d)}", r"\frac{\text{(}c}{d\text{)}}"),
        (
            r"\begin{aligned}a &= b\end{aligned}",
            r"\begin{array}{rll}a &\text{ }= b\end{array}",
        ),
    ],
)
def test_formulas_are_respelled_for_libreoffice(tex, respelled):
    assert for_word(tex) == (respelled or tex)


def test_every_format_has_the_cover_tables_formulas_and_pictures(home, no_kernel):
    (home / "notebooks").mkdir()
    Image.new("RGB", (400, 20)).save(home / "notebooks/mine.png", "bmp")
    (home / "notebooks/broken.png").write_bytes(b"not a picture")
    prose = (
        "It **overfits**.Then **注意：**正则项\nbefore\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"
        '<table><tr><td><img src="mine.png"></td><td>$\\rm d$</td></tr></table>\n\n'
        '<img src="mine.png" width="50" alt="Small">\n\n![](broken.png)'
    )
    write(home, "01_a", figure("First"), text(prose, "report:second"))
    build.build(home, cover={"name": "Ada"}, worked=True, formats=EVERY)
    for document in documents(home):
        for part in ("Ada", "overfits.Then", "Table 1.", "Table 2.", "Figure 2. Small"):
            assert part in document
        assert "注意：**" not in document and "mine.png" not in document
    page = BeautifulSoup(read(home / "report.html"), "html.parser")
    assert page.select("td img") and page.select("td math") and page.select('img[width="50"]')
    assert "\\rm" not in documents(home)[0] and "注意：" in [b.text for b in page.select("strong")]
    word = zipfile.ZipFile(home / "report.docx").read("word/document.xml").decode()
    assert (word.count("<w:tbl>"), word.count("<m:oMath>"), word.count("<w:drawing>")) == (2, 1, 3)


def test_nothing_is_fetched(home, no_kernel):
    asked = []

    class Listener(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a"
        tags = [f'<{tag} src="{url}"></{tag}>' for tag in ("iframe", "img", "video", "script")]
        tags += [f'<link href="{url}">', f'<b style="background: url({url})">b</b>']
        tags += [f"![a]({url})", f"![a][r]\n\n[r]: {url}"]
        (home / "notebooks").mkdir()
        svg = f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{url}"/></svg>'
        (home / "notebooks/a.svg").write_text(svg, encoding="utf-8")
        cells = [f"{tag}\n\n<table><tr><td>{tag}</td></tr></table>" for tag in tags]
        write(home, "01_a", *(text(cell, "report:first") for cell in [*cells, "![](a.svg)"]))
        build.build(home, formats=EVERY)
        server.shutdown()
    page = BeautifulSoup(read(home / "report.html"), "html.parser")
    assert asked == [] and all(tag["src"].startswith("data:") for tag in page.find_all(src=True))


@pytest.mark.parametrize(
    "rejected, place", [(b"Culprit", "01_a.ipynb, cell 2"), (b"Contents", "the PDF")]
)
def test_what_typst_rejects_is_traced_to_its_cell(home, no_kernel, monkeypatch, rejected, place):
    real = typeset._render
    monkeypatch.setattr(typeset, "_render", lambda *a: real(*a).replace(rejected, b"#nosuch"))
    write(home, "01_a", text("Fine", "report:first"), text("Culprit", "report:first"))
    with pytest.raises(ValueError, match=f"cannot typeset {place}.*: .*nosuch"):
        build.build(home, formats=["pdf"])


@pytest.mark.parametrize("name", [f"report.{kind}" for kind in EVERY])
def test_a_changed_document_is_refused_then_backed_up(home, no_kernel, name):
    path, formats = home / name, [name.partition(".")[2]]
    path.write_bytes(b"from an earlier release")
    build.build(home, formats=formats)
    build.build(home, formats=formats)
    path.write_bytes(b"mine")
    with pytest.raises(ValueError, match=f"{name} was edited.*--force"):
        build.build(home, formats=formats)
    build.build(home, formats=formats, force=True)
    kept = [path.read_bytes() for path in sorted(home.glob("report.backup*"))]
    assert kept == [b"from an earlier release", b"mine"]


@pytest.mark.parametrize("report_too", [False, True])
def test_a_changed_figure_is_backed_up(home, no_kernel, report_too):
    write(home, "01_a", figure("A"))
    build.build(home)
    os.utime(home / "report.md", (0, 0))
    (home / "figures/labkit-first-1.png").write_bytes(b"mine")
    if report_too:
        (home / "report.md").write_bytes(b"mine")
    build.build(home, force=report_too)
    assert (home / "figures/labkit-first-1.backup-1.png").read_bytes() == b"mine"
    assert (home / "figures/labkit-first-1.png").read_bytes() == base64.b64decode(png())


def test_a_full_disk_leaves_the_old_files_whole(tmp_path, monkeypatch):
    write_all({tmp_path / "a": b"old"})
    before, real = snapshot(tmp_path), Path.write_bytes

    def fill_up(path, content):
        real(path, content[:1])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OSError, match="cannot write a .No space"):
        write_all({tmp_path / "a": b"new"})
    assert snapshot(tmp_path) == before


def test_what_can_fail_at_once_is_found_first(home, monkeypatch):
    monkeypatch.setattr(build, "execute", None)
    with pytest.raises(OSError, match="read-only, work in another"):
        build.build(home / "missing")
    (home / "pandoc").write_bytes(b"for another processor")
    monkeypatch.setattr(pypandoc, "get_pandoc_path", lambda: str(home / "pandoc"))
    with pytest.raises(ValueError, match="pandoc will not run.*rosetta"):
        build.build(home, formats=["docx"])


def test_the_cover_and_the_seed_are_remembered(home, no_kernel, monkeypatch):
    def rebuilt(*options):
        assert main(["report", *options]) == 0
        return read(home / "report.md")

    write(home, "01_a", code("SEED = 0", "parameters"), text("Hi", "report:first"))
    monkeypatch.chdir(home / "notebooks")
    rebuilt("--name", "Ada", "--course", "ML", "--seed", "7")
    report = rebuilt("--course", "")
    assert "Ada" in report and "Seed 7" in report and "Course" not in report
    write(home, "01_a", code("SEED = 3", "parameters"), text("Hi", "report:first"))
    assert "Seed 3" in rebuilt() and not (home / "notebooks/notebooks").exists()


def test_further_lines_of_the_cover_are_remembered_until_emptied(home, no_kernel, monkeypatch):
    def cover(*options):
        assert main(["report", *options]) == 0
        return re.findall(r"(?m)^- \*\*(.*):\*\* (.*)", read(home / "report.md"))

    monkeypatch.chdir(home)
    lines = [("Name", "Ada"), ("Class", "2103101"), ("Teacher", "Dr Li")]
    assert cover("--name=Ada", "--cover", "Class=2103101", "--cover", "Teacher ＝ Dr Li") == lines
    assert cover() == lines
    assert cover("--cover", "Class=") == cover() == [("Name", "Ada"), ("Teacher", "Dr Li")]
    assert cover("--cover", "Teacher=At 9:30", "--cover", "name=Grace") == [
        ("Name", "Grace"),
        ("Teacher", "At 9:30"),
    ]


@pytest.mark.parametrize("line", ["2103101", "=2103101"])
def test_a_line_of_the_cover_needs_a_label(home, monkeypatch, capsys, line):
    monkeypatch.chdir(home)
    assert main(["report", "--cover", line]) == 1
    assert "as Class=2103101" in capsys.readouterr().err and not (home / "report.md").exists()


def test_a_line_that_was_removed_cannot_stop_the_pdf(home, no_kernel):
    in_no_font = "\U00040000"
    build.build(home, cover={"name": "Ada", in_no_font: "1"})
    build.build(home, cover={in_no_font: ""}, formats=["pdf"])
    assert "Ada" in PdfReader(home / "report.pdf").pages[0].extract_text()


def test_further_lines_of_the_cover_stay_text_in_every_format(home, no_kernel):
    label, line = "*C* <b> #1", r"**a** $x$ <i>b</i> @fig-c [d](e) `f` \ _g_"
    build.build(home, cover={"name": "Ada", label: line, "Teacher": "Dr Li"}, formats=EVERY)
    first_page = PdfReader(home / "report.pdf").pages[0].extract_text()
    for document in [first_page, *documents(home)]:
        for words in (label, line, "Teacher", "Dr Li"):
            assert words in " ".join(document.split())


def test_a_template_in_the_folder_replaces_ours(home, no_kernel, monkeypatch):
    monkeypatch.chdir(home)
    assert main(["template"]) == 0 and main(["template"]) == 1
    own = (
        read(home / "template.md").replace("Title", "实验一").replace("cover", "cover 校，课，姓名")
    )
    (home / "template.md").write_text(
        own + "\n{{ environment }} {{ slip }}\n", encoding="utf-8-sig"
    )
    build.build(home)
    assert "Python 3" not in read(home / "report.md")
    build.build(home, cover={"name": "Ada"})
    assert all(
        part in read(home / "report.md")
        for part in ("# 实验一", "**姓名:** Ada", "Python 3", "{{ slip }}")
    )


def test_a_teachers_changes_are_not_the_students_work(home, no_kernel, monkeypatch, capsys):
    reworded = text("*Explain it.*", "report:first", starter="*Your analysis*")
    extra = [text("Mine", "report", id="mine"), text("Answer", "exercise-solution")]
    write(home, "01_a", reworded, *extra, *exercise("1.1", "pass  # a hint"))
    monkeypatch.chdir(home)
    Image.new("RGB", (9, 9)).save(home / "logo.png")
    (home / "template.md").write_text(TEMPLATE + "\n![](logo.png)", encoding="utf-8")
    assert main(["handout", "class", "--no-solutions"]) == 0 and main(["handout", "class"]) == 1
    build.build(home / "class")
    report = read(home / "class/report.md")
    assert "labkit-template-1.png" in report
    assert "Mine" in report and "own work" not in report and "Explain it" not in report
    assert "Exercise 1.1" not in report
    assert "your answers to 0 of 1 questions" in capsys.readouterr().out
    assert "Answer" not in nbformat.writes(nbformat.read(home / "class/notebooks/01_a.ipynb", 4))


@needs_chinese
def test_chinese_is_drawn_in_any_plot():
    script = """
from labkit import plots
import io, numpy as np, matplotlib.pyplot as plt
x = np.arange(3.0)
plots.figure(plots.curves(x, x, {"拟合": np.sin}, title="九阶拟合", xlabel="温度"), caption="")
plt.rcParams["font.sans-serif"] = ["DejaVu Sans"]
plt.plot(-x, label=r"误差 $x^2$"), plt.legend(), plt.title("图"), plt.savefig(io.BytesIO())
"""
    env = os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run(
        [sys.executable, "-"], input=script.encode(), env=env, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert re.fullmatch(r"labkit \d+\.\d+\.\d+\n", capsys.readouterr().out)
