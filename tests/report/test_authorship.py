"""Whose a cell is, and what a hand-in then does with it."""

import nbformat
import pytest
from folders import TEMPLATE, code, exercise, figure, read, text, write

from labkit.cli import main
from labkit.folder.workspace import copy_notebooks
from labkit.report.build import build

PROMPT = "*Your analysis (write here): why?*"


def hand_in(home, template=TEMPLATE + "\n## Summary\n\n{{ summary }}"):
    (home / "template.md").write_text(template, encoding="utf-8")
    build(home, cover={"name": "Ada"})
    return read(home / "report.md")


def edit(path, index, source, saved_as=None):
    notebook = nbformat.read(path, 4)
    notebook.cells[index].source = source
    nbformat.write(notebook, path.with_name(saved_as or path.name))


def labelled(label, caption):
    cell = figure(caption)
    cell.source = f"# The finding\n#| label: {label}\nplot()"
    return cell


def test_an_edited_cell_is_adapted_and_an_edited_experiment_brings_its_figure(home, no_kernel):
    cells = [text("Ours", "report:first"), code("n = 3"), labelled("fig-a", "First")]
    path = write(home, "01_a", *cells, code("n = 5"), labelled("fig-b", "Second"))
    assert "Ours" not in hand_in(home) and "Figure" not in hand_in(home)
    edit(path, 0, "Ours, and mine")
    edit(path, 1, "n = 4")
    report = hand_in(home)
    assert "> Ours, and mine\n> \n> *(Adapted from labkit.)*" in report and "n = 4" in report
    assert "**Figure 1.** First (Adapted from labkit.)" in report and "Second" not in report


def test_a_label_is_cited_from_any_text_but_code(home, no_kernel, capsys):
    cites = "如@fig-b所示, **@fig-b**, `@fig-a`, me@fig-a.org, @tbl-no.\n\n| @fig-b |\n|---|\n| 1 |"
    mine = text(cites, "report:second", starter=PROMPT)
    write(home, "01_a", labelled("fig-b", "Ours"), labelled("fig-c", "Uncited"), mine)
    report = hand_in(home, TEMPLATE + "\nSee @fig-b.")
    assert "如Figure 1 所示, **Figure 1**, `@fig-a`, me@fig-a.org, @tbl-no." in report
    assert "| Figure 1 |" in report and "See Figure 1." in report and "Uncited" not in report
    [note] = [line for line in capsys.readouterr().out.splitlines() if "the label" in line]
    assert "01_a.ipynb, cell 3" in note and note.endswith("tbl-no")


def test_a_labelled_cell_needs_no_tag_and_a_widget_gets_a_note(home, capsys):
    cells = [
        code("#| label: tbl-mine\n#| tbl-cap: At $x=1$\nprint('1 2')", id="table"),
        code(
            "#| label: fig-mine\nimport ipywidgets as w\nw.interact(lambda x=1: x);", id="sliders"
        ),
    ]
    write(home, "Untitled", *cells)
    write(home, "Untitled1", code("1", id="scratch"))
    report = hand_in(home, TEMPLATE + "\n{{ comparisons }}")
    assert "**Table 1.** At $x=1$\n\n```text\n1 2" in report
    printed = capsys.readouterr().out
    assert "cell 2 (#| label: fig-mine): paper cannot show its sliders" in printed
    assert "Untitled1.ipynb is left out" in printed


@pytest.mark.parametrize("copy", ["03_a_mine.ipynb", "03_a-Copy1.ipynb", "00_mine.ipynb"])
def test_of_two_copies_the_one_with_the_work_is_used_once(home, no_kernel, capsys, copy):
    path = write(home, "03_a", text("Title"), text(PROMPT, "report:first", starter=PROMPT))
    edit(path, 1, "In the copy", saved_as=copy)
    report = hand_in(home)
    assert report.count("In the copy") == 1 and "not written" not in report
    assert f"03_a.ipynb is left out, as its copy notebooks/{copy}" in capsys.readouterr().out
    edit(path, 1, "In the original")
    with pytest.raises(ValueError, match=r"(?s)\(In the original\).*\(In the copy\)"):
        hand_in(home)


@pytest.mark.parametrize(
    "source",
    ['say("**Correct.**", outcome="Correct", exercise="rms")', 'check("noise_floor", 0.3)'],
)
def test_only_the_checker_gives_a_verdict_and_a_full_stop_is_no_analysis(home, source):
    cells = exercise("3.1", source)
    cells[1].metadata.labkit.starter = 'check("rms", ...)'
    imports = code("from labkit.exercises import check\nfrom labkit.text import say")
    write(home, "01_a", imports, *cells, text(".", "report:first", starter=PROMPT))
    report = hand_in(home)
    assert "3.1: not checked | Analysis: **not written** |" in report and "verdict" not in report


def test_a_section_that_the_template_drops_is_left_out(home, no_kernel, capsys):
    mine = text("Because.", "report:second", starter=PROMPT)
    write(home, "01_a", text("Ours", "report:second"), mine, text("Kept", "report:first", id="k"))
    report = hand_in(home, TEMPLATE.replace("### 1.1 More\n\n{{ second }}", ""))
    assert "Kept" in report and "Because" not in report and "Ours" not in report
    [note] = [line for line in capsys.readouterr().out.splitlines() if "left out" in line]
    assert "cell 2 (Because.)" in note and note.endswith("second")


@pytest.mark.parametrize(
    "asked, question",
    [("*你的分析（写在这里）：为什么？*", "为什么？"), ("Which is best?", "Which is best?")],
)
def test_a_teachers_question_counts_and_is_printed(home, no_kernel, monkeypatch, asked, question):
    write(home, "01_a", text("Ours", "report:first"), text(asked, id="question"))
    monkeypatch.chdir(home)
    assert main(["handout", "class"]) == 0
    assert "| Analysis: **not written** |" in hand_in(home / "class")
    edit(home / "class/notebooks/01_a.ipynb", 2, "My answer")
    assert f"> {question}\n\nMy answer\n" in hand_in(home / "class")


def test_a_handout_without_solutions_does_not_mention_them(tmp_path, monkeypatch):
    copy_notebooks(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["handout", "class", "--no-solutions"]) == 0
    for path in tmp_path.glob("class/notebooks/*.ipynb"):
        assert not any(words in read(path) for words in ("Solution<", "solutions are"))


def test_a_damaged_question_is_no_answer_and_an_answer_may_follow_a_plot(home, no_kernel):
    damaged = text(PROMPT.rstrip("*"), "report:first", starter=PROMPT)
    whole = text(PROMPT, "report:second", starter=PROMPT)
    write(home, "01_a", damaged, whole, code("1", id="plot"), text("Because.", id="mine"))
    assert "| Analysis: **not written**<br>Analysis: written |" in hand_in(home)


def test_an_exercise_pasted_lower_down_brings_nothing_of_ours(home, no_kernel):
    pasted = code("again = 1", "exercise", starter="pass", id="pasted")
    mine = text("Because.", "report:first", starter=PROMPT)
    write(home, "01_a", *exercise("1.1"), mine, pasted)
    report = hand_in(home)
    assert "again = 1" in report and "The solution" not in report
    assert "> why?\n\nBecause." in report


def test_code_that_the_template_has_no_appendix_for_is_named(home, no_kernel, capsys):
    write(home, "01_a", text("Ours", "report:first"), code("#| label: fig-a\nplot()", id="mine"))
    hand_in(home, TEMPLATE.replace("{{ exercises }}", ""))
    assert "no slot named exercises" in capsys.readouterr().out
