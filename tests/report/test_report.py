import base64
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from bs4 import BeautifulSoup
from folders import TEMPLATE, code, exercise, figure, png, read, snapshot, text, write
from pypdf import PdfReader

import labkit.report.formats
from labkit.folder.notebook import Notebook
from labkit.plots import fonts
from labkit.report import build
from labkit.report.publish import check_unedited, publish, seal


def test_a_real_run_follows_the_seed_and_repeats_exactly(home, capsys):
    write(
        home,
        "01_a",
        code("SEED = 0  # yours\ndouble = 2 * SEED", "parameters"),
        code(
            "import os, warnings\nprint(double, os.path.basename(os.getcwd()), object())\n"
            "warnings.warn('careful')",
            "report:first",
        ),
        *exercise("1.1", "def f(:", "My reason", extra=[code("1 / 0", id="mine")]),
        *exercise("1.2"),
    )
    write(home, "Untitled", code("raise SystemError"))
    notebooks = snapshot(home)
    build.build(home, seed=10**20)
    report = read(home / "report.md")
    assert f"Seed {10**20}." in report and f"{2 * 10**20} notebooks <object object>" in report
    assert (
        "UserWarning" not in report and capsys.readouterr().out.count("UserWarning: careful") == 1
    )
    for part in ("### Exercise 1.1", "def f(:", "SyntaxError", "ZeroDivisionError", "My reason"):
        assert part in report
    assert "Exercise 1.2" not in report and "The solution" not in report
    assert snapshot(home / "notebooks") == notebooks
    build.build(home)  # the seed is remembered
    assert read(home / "report.md") == report


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("raise ValueError('wrong')", "ValueError: wrong"),
        (
            "assert 1 > 2",
            "AssertionError, at `assert 1 > 2`; if you changed a number above it, change it back",
        ),
        ("import os; os._exit(1)", "Kernel died"),
    ],
)
def test_a_failure_names_its_cell_and_leaves_everything_as_it_was(home, source, error):
    publish(home, {"report.md": seal("old").encode(), "figures/labkit-first-1.png": b"old"})
    write(home, "01_slow", code("import time; time.sleep(60)", "report:first"))
    write(home, "02_bad", text("Hello"), code(source, "report:second"))
    before, children = snapshot(home), psutil.Process().children()
    with pytest.raises(ValueError) as failure:
        build.build(home)
    assert str(failure.value) == f"02_bad.ipynb, cell 2 ({source}) failed: {error}"
    assert snapshot(home) == before and psutil.Process().children() == children


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interruption_names_its_cell_and_stops_the_kernel(home, capsys):
    source = f"# Slow\nimport os, time\nos.kill({os.getpid()}, {signal.SIGINT:d})\ntime.sleep(60)"
    write(home, "01_a", code(source, "report:first"))
    children, start = psutil.Process().children(), time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        build.build(home)
    assert "Stopped in 01_a.ipynb, cell 1 (# Slow)" in capsys.readouterr().out
    assert psutil.Process().children() == children and time.monotonic() - start < 30
    assert not (home / "report.md").exists()


def test_cells_reach_their_slots(home, no_kernel, capsys):
    pasted = {"a.png": {"image/png": png()}}
    cells = [
        code("SEED = 3", "parameters"),
        text("Above", id="above"),
        text("# Mine {{ seed }}\n![a.png](attachment:a.png)", "report:second", attachments=pasted),
        text("*Your analysis*", "report:second", starter="*Your analysis*"),
        figure("λ*2 <x $"),
        text("Below", "report", id="below"),
        text("Untagged"),
    ]
    write(home, "01_a", *cells)
    write(home, "01_a-Copy1", *cells)
    prompt = "*Your analysis (replace this): why?*"
    kept = text(f"{prompt}\nLast", "report:first", starter=prompt)
    write(home, "02_b", code("SEED = 4", "parameters"), kept)
    build.build(home)
    body = read(home / "report.md").partition("## 1 Results")[2].partition("## Appendix")[0]
    assert body.strip().split("\n\n") == [
        "Seed 3 and 4.",
        r"![λ\*2 \<x \$](figures/labkit-first-1.png)",
        r"**Figure 1.** λ\*2 \<x <span>\$</span>",
        "**The student's own work**",
        "Below",
        "> why?",
        "Last",
        "*(End of the student's own work.)*",
        "### 1.1 More",
        "**The student's own work**",
        "Above",
        "*(End of the student's own work.)*",
        "#### Mine {{ seed }}",
        "![Figure](figures/labkit-second-1.png)",
        "**Figure 2.**",
    ]
    assert (home / "figures/labkit-second-1.png").read_bytes() == base64.b64decode(png())
    build.build(home, seed=3)
    printed = capsys.readouterr().out
    assert (
        "analysis in 02_b.ipynb was written with SEED = 4" in printed
        and "1 of 2 questions" in printed
    )


def test_no_cell_that_a_student_adds_is_lost_without_a_word(home, capsys):
    prompt = "*Your analysis (replace this): why?*"
    starter = 'check("rms", lambda p, y: ...)'
    answer = 'check("rms", lambda p, y: length(p - y) / len(y) ** 0.5)'
    cells = [
        code("from labkit.exercises import check"),
        code("def length(v):\n    return (v @ v) ** 0.5", id="helper"),
        text("### Exercise 3.1: task", "exercise-task"),
        code(starter, "exercise", starter=starter),
        code(answer, id="below"),
        text("Why?", "exercise-explanation", starter="Why?"),
        text(prompt.replace("?", "? Because."), "report:first", starter=prompt),
        text(prompt, "report:second", starter=prompt),
        text("And another thing.", id="more"),
        text("## What we learnt"),
        text("A reminder", id="reminder"),
        code("1 / 0", id="scratch"),
    ]
    write(home, "01_a", *cells)
    (home / "template.md").write_text(TEMPLATE + "\n{{ work rms }}", encoding="utf-8")
    build.build(home)
    report, printed = read(home / "report.md"), capsys.readouterr().out
    for words in ("def length", answer, "3.1: correct", "Because.", "And another thing."):
        assert words in report
    assert "replace this" not in report and "A reminder" in report
    assert "(1 / 0) is left out" in printed and "(1 / 0) failed: ZeroDivision" in printed
    assert printed.count("is left out;") == 1 and "2 of 2 questions" in printed


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([code("SEED = 0", "report:first")], {"seed": 1}, "--seed cannot reach 01_a"),
        ([], {"formats": ["pdf"], "cover": {"name": "\U00040000"}}, "the cover: .*install"),
        ([text("\U00040000", "report:first")], {"formats": ["pdf"]}, "cell 1.*install"),
    ],
)
def test_refusals_come_before_the_slow_part(home, monkeypatch, cells, options, message):
    monkeypatch.setattr(build, "execute", None)
    write(home, "01_a", *cells)
    with pytest.raises(ValueError, match=message):
        build.build(home, **options)


def test_a_missing_extra_says_what_to_install(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    monkeypatch.delitem(sys.modules, "labkit.report.formats.typeset", raising=False)
    monkeypatch.delattr(labkit.report.formats, "typeset", raising=False)
    with pytest.raises(ValueError, match="pip install"):
        build.build(home, formats=["pdf"])


def test_a_damaged_notebook_is_named(tmp_path):
    (tmp_path / "01_a.ipynb").write_bytes(b"<<<<<<< HEAD")
    with pytest.raises(ValueError, match="01_a.ipynb is not a valid notebook"):
        Notebook.read(tmp_path / "01_a.ipynb")


def test_hand_edits_are_refused_then_backed_up(home, no_kernel):
    report = home / "report.md"
    build.build(home)
    report.write_bytes(report.read_bytes().replace(b"\n", b"\r\n"))
    check_unedited(home, ["report.md"])
    for number, edited in enumerate([report.read_bytes() + b"mine", b"\xff not labkit's"], 1):
        report.write_bytes(edited)
        with pytest.raises(ValueError, match="--force"):
            build.build(home)
        build.build(home, force=True)
        assert (home / f"report.backup-{number}.md").read_bytes() == edited
        check_unedited(home, ["report.md"])


def test_only_labkits_stale_figures_are_removed(home):
    publish(home, {"figures/labkit-a-1.png": b"", "figures/mine-1.png": b""})
    publish(home, {"figures/labkit-b-1.png": b""})
    assert sorted(os.listdir(home / "figures")) == ["labkit-b-1.png", "mine-1.png"]


def test_a_locked_pdf_leaves_every_file_as_it_was(home, monkeypatch):
    old = {"figures/labkit-a-1.png": b"old", "report.md": seal("old").encode(), "report.pdf": b""}
    publish(home, old)
    before, replace = snapshot(home), Path.replace

    def locked(path, target):
        if target.name == "report.pdf":
            raise PermissionError(13, "in use")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(OSError, match="report.pdf.*close it"):
        publish(home, dict.fromkeys(["figures/labkit-b-1.png", "report.md", "report.pdf"], b"new"))
    assert snapshot(home) == before


def test_html_and_pdf_keep_all_that_was_written(home, no_kernel, capsys):
    name = r'*A* <b>$x$ #1 "q" \ _b_ a@b.org -- &amp; [c](d) :smile: // `e`'
    prose = (
        r"If a <b then $5 @name #let <u>under</u> [next](02_b.ipynb) [lost](#nowhere) $\nosuch$"
        "\n\n<table><tr><td>tabled</td></tr></table>\n\n![far](https://example.invalid/a.png)\n\n"
        r"$$\begin{pmatrix} {\rm d}x \\ \|w\|^2 \odot v \end{pmatrix} \tag{77}$$"
    )
    write(home, "01_a", figure("A caption"), text(prose, "report:second"))
    build.build(home, cover={"name": name, "course": ""}, worked=True, formats=["html", "pdf"])
    notes = [line for line in capsys.readouterr().out.splitlines() if "cannot typeset" in line]
    assert len(notes) == 1 and "01_a.ipynb, cell 2" in notes[0] and r"\nosuch" in notes[0]

    pages = [page.extract_text() for page in PdfReader(home / "report.pdf").pages]
    page = BeautifulSoup(read(home / "report.html"), "html.parser")
    assert name in " ".join(pages[0].split()) and "Course" not in pages[0]
    assert page.dd.text == name
    assert "Contents" in pages[1] and "More" in pages[1] and pages[2].rstrip().endswith("3")
    for document in (" ".join(" ".join(pages).split()), page.main.text):
        for part in ("If a <b then $5 @name #let under next lost", r"\nosuch", "tabled", "(77)"):
            assert part in document
        assert "Figure 1. A caption" in document and "def normal_equations" in document
    assert page.find("mtable") and "data:font/ttf;base64,AAEAAA" in page.head.decode()
    assert [tag["src"][:15] for tag in page.find_all(src=True)] == ["data:image/png;"]
    assert not page.find("link") and not page.find("script")


def test_the_html_holds_an_explorer_on_the_reports_own_seed(home):
    write(home, "01_a", code("SEED = 0", "parameters"), text("Hello", "report:first"))
    build.build(home, seed=5, formats=["html"])
    page = BeautifulSoup(read(home / "report.html"), "html.parser")
    assert labkit.explore(seed=5).text in page.select_one(".labkit-replay [role=status]").text
    assert "replay" not in read(home / "report.md")


def test_chinese_is_drawn_in_the_pdf(home, no_kernel):
    try:
        fonts.families_for("姓名误差")
    except ValueError:
        pytest.skip("no Chinese font is installed")
    write(home, "01_a", text(r"$\text{误}$ `差`", "report:first"))
    build.build(home, cover={"name": "姓名"}, worked=True, formats=["pdf"])
    pages = PdfReader(home / "report.pdf").pages
    assert "姓名" in pages[0].extract_text() and {"误", "差"} <= set(pages[2].extract_text())


def test_refreshed_notebooks_hold_no_widget_state_and_pass_nbval(tmp_path):
    source = "print('a', flush=True)\nprint('b')\nimport ipywidgets\nipywidgets.IntSlider()"
    path = write(tmp_path, "01_a", code(source))
    refresh = [sys.executable, "-m", "scripts.refresh_notebooks", path]
    subprocess.run(refresh, check=True, cwd=Path(__file__).parents[2])
    stream, slider = Notebook.read(path).cells[0].outputs
    assert stream.text == "a\nb\n" and list(slider.data) == ["text/plain"]
    assert not any(word in read(path) for word in ('"widgets"', '"execution"', '"version"'))
    nbval = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", path]
    subprocess.run(nbval, check=True, cwd=tmp_path)
