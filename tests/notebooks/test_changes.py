"""Changing an experiment's numbers never gives a traceback, and never leaves an old label."""

import ast
import re
from itertools import takewhile

import pytest
from lessons import NOTEBOOKS, Lesson, is_folded

from labkit.experiments import UNIT, WIDE

UNDRAWN = "cannot be drawn"
MOST_UNDRAWN = 0.1  # the share of changes after which a result may only say that


@pytest.fixture(autouse=True)
def away_from_the_lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def experiments(cells):
    """Each open cell that has results, with the folded cells under it."""
    code = [cell for cell in cells if cell.cell_type == "code"]
    for index, cell in enumerate(code):
        results = list(takewhile(is_folded, code[index + 1 :]))
        if results and not is_folded(cell):
            yield cell, results


def is_number(node):
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def changes(source):
    """The cell with each setting raised, and lowered. Settings are its first lines' numbers."""
    head, gap, rest = source.partition("\n\n")
    try:
        count = len(ast.parse(head).body)
    except SyntaxError:
        return
    for place in range(count):
        for direction in ("up", "down"):
            tree = ast.parse(head)
            line = tree.body[place]
            if not isinstance(line, ast.Assign) or not any(map(is_number, ast.walk(line.value))):
                continue
            if isinstance(line.value, ast.List) and direction == "down":
                del line.value.elts[1:]
            elif isinstance(line.value, ast.List) and is_number(line.value.elts[-1]):
                line.value.elts.append(ast.Constant(moved(line.value.elts[-1].value, "up")))
            else:
                number = [node for node in ast.walk(line.value) if is_number(node)][-1]
                number.value = moved(number.value, direction)
            yield f"{ast.unparse(line)}", ast.unparse(tree) + gap + rest


def moved(value, direction):
    if isinstance(value, int):
        return value + max(1, abs(value) // 2) if direction == "up" else value // 2
    return value * 3 if direction == "up" else value / 3


@pytest.mark.slow
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_setting_may_go_up_and_down(name):
    tried, undrawn = [], []
    with Lesson(name, draws=True) as lesson:
        lesson.run(lesson.cells)
        for cell, results in experiments(lesson.cells):
            shipped = cell.source
            for change, cell.source in changes(shipped):  # noqa: B020
                tried.append(f"{cell.id}: {change}")
                print(tried[-1])
                lesson.run([cell, *results])
                said = " ".join(lesson.said[result.id] for result in results)
                if UNDRAWN in said:
                    undrawn.append((tried[-1], said))
            cell.source = shipped
            lesson.run([cell])
    print(f"{len(tried)} changes, {len(undrawn)} not drawn")
    assert tried and len(undrawn) <= MOST_UNDRAWN * len(tried), undrawn


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_with_no_noise_run_all_goes_on(name):
    with Lesson(name, unit=UNIT.but(noise=0), wide=WIDE.but(noise=0), draws=True) as lesson:
        lesson.run(lesson.cells)
    assert [said for said in lesson.said.values() if UNDRAWN in said] == []


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_result_has_no_degree_or_count_of_its_own(name):
    own = re.compile(r"(?i)\b(degrees?|N|λ|rate) ?=? ?[1-9]|\b\d[\d,]* (points|draws|steps)|cubic")
    for _, results in experiments(Lesson(name).cells):
        for result in results:
            nodes = [n for n in ast.walk(ast.parse(result.source)) if isinstance(n, ast.Constant)]
            assert [node.value for node in nodes if own.search(str(node.value))] == []
