"""Each language's catalogue is complete, and changes only the words."""

import ast
import re
from collections import Counter

import nbformat
import pytest
from babel.messages.pofile import read_po
from lessons import NOTEBOOKS

from labkit.folder.lessons import starter
from labkit.folder.notebook import Notebook
from labkit.folder.translating import swap_in_code
from labkit.folder.workspace import copy_notebooks
from labkit.language import LANGUAGES, LOCALE, joined, language_of
from labkit.report.execute import execute
from scripts.catalogue import CODE, DIRECTIVE, english

FENCED = r"(?s)```.*?```"
CODE_OR_FORMULA = re.compile(r"```.*?```|`[^`]+`|\$\$.*?\$\$|\$[^$]+\$", re.DOTALL)
STRUCTURE = re.compile(r"\]\([^)]*\)|^#+ ", re.MULTILINE)  # links and headings
WORDY_EXAMPLE = re.compile(r'@fig-residuals |--name "')
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@pytest.fixture(scope="module", params=LANGUAGES[1:])
def language(request):
    return request.param


@pytest.fixture(scope="module")
def entries(language):
    with (LOCALE / language / "messages.po").open("rb") as file:
        return {(e.context, e.id): e.string for e in read_po(file) if e.id and not e.fuzzy}


@pytest.fixture(scope="module")
def edition(language, tmp_path_factory):
    return copy_notebooks(tmp_path_factory.mktemp(language), language=language)


def test_no_entry_is_missing_or_stale(entries):
    assert {key for key, text in entries.items() if text} == set(english()), "run `make catalogue`"


def without_prose(words):
    """A comment or a string, reduced to whatever in it is for the program."""
    return words if words in CODE or DIRECTIVE.match(words) else "#"


def kept(text):
    """What a translation must leave alone. The words in a formula or in code may change."""
    text = re.sub(FENCED, lambda block: swap_in_code(block[0], without_prose), text)
    text = re.sub(r"\\text\{[^}]*\}", "", text)
    found = [part for part in CODE_OR_FORMULA.findall(text) if not WORDY_EXAMPLE.search(part)]
    outside = CODE_OR_FORMULA.sub("", text)
    return Counter([*found, *STRUCTURE.findall(outside), *set(re.findall(r"\{[^{}]*\}", outside))])


def test_formulas_placeholders_and_code_are_unchanged(entries):
    assert [old for (_, old), new in entries.items() if kept(old) != kept(new)] == []


@pytest.mark.parametrize(
    "new", ["$y$ is {n:.1f} in `f`", "$x$ is {n} in `f`", "$x$ is {n:.1f} in `g`", "$x$ in `f`"]
)
def test_such_a_change_would_be_seen(new):
    assert kept(new) != kept("$x$ is {n:.1f} in `f`")


def without_words(source):
    """A cell's syntax tree, with each string reduced to the values that it holds, in any order."""

    class Blank(ast.NodeTransformer):
        def visit_Constant(self, node):
            return ast.Constant("") if isinstance(node.value, str) else node

        def visit_JoinedStr(self, node):
            fields = [ast.dump(part) for part in node.values if not isinstance(part, ast.Constant)]
            return ast.Constant(" ".join(sorted(fields)))

    return ast.dump(Blank().visit(ast.parse(source)))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_editions_have_the_same_code(edition, language, name):
    ours = nbformat.read(NOTEBOOKS[name], 4)
    theirs = Notebook.read(edition / NOTEBOOKS[name].name)
    assert theirs.work == [] and language_of(edition) == language
    for old, new in zip(ours.cells, theirs.node.cells, strict=True):
        if old.cell_type == "code":
            assert without_words(old.source) == without_words(new.source) and new.outputs == []
            assert re.findall("#. label.*", old.source) == re.findall("#. label.*", new.source)
        elif starter(old):
            assert starter(new) != starter(old) and new.source in ("", starter(new))


def numbers(cell):
    texts = (out.get("data", {}).get("text/plain", out.get("text", "")) for out in cell.outputs)
    return set(NUMBER.findall(" ".join(texts)))


@pytest.mark.slow
def test_the_editions_give_the_same_numbers_with_no_error_or_failed_claim(edition, entries):
    notebooks = [Notebook.read(edition / path.name) for path in NOTEBOOKS.values()]
    execute(notebooks)
    [failed] = [text for (_, old), text in entries.items() if "does not hold" in old and "{" in old]
    for notebook in notebooks:
        assert max(failed.split("{finding}"), key=len) not in nbformat.writes(notebook.node)
        ours = nbformat.read(NOTEBOOKS[notebook.path.stem], 4)
        for old, new in zip(ours.cells, notebook.node.cells):
            if old.cell_type == "code" and "nbval-ignore-output" not in old.metadata.get(
                "tags", []
            ):
                assert all(output.get("name") != "stderr" for output in new.outputs), old.id
                assert numbers(old) == numbers(new), old.id


def test_chinese_has_its_own_punctuation_and_no_stray_spaces():
    with (LOCALE / "zh/messages.po").open("rb") as file:
        texts = [re.sub(FENCED, "", entry.string) for entry in read_po(file) if entry.id]
    stray = r"[一-鿿] [一-鿿，。：；]|[，。：；）] +[^ |]|[一-鿿][,;:?!] "
    assert [text for text in texts if re.search(stray, text)] == []
    assert joined("第一句。", "第二句，", "Next one.", "Last") == "第一句。第二句，Next one. Last"
