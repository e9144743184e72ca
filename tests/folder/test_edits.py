"""Whatever is done to a notebook in Jupyter, each person's words stay theirs, and in place."""

import random

import pytest
from edits import (
    CREDIT,
    EDITS,
    MARK,
    HandIn,
    counts,
    delete,
    do_the_work,
    duplicate,
    is_code,
    lesson,
    marks_in,
    merge_two,
    move,
    paste,
    places_to_answer,
    renumber,
    ruff_format,
    save,
    split_at_a_paragraph,
    split_in_mid_line,
)

from labkit.folder.lessons import starter, tags

LESSONS = range(1, 9)
SENTENCE = 80  # bytes; a shorter line may be a heading or a formula
NAMES = ["lab.ipynb", "00_first.ipynb", "我的 实验.ipynb", "../beside.ipynb"]

pytestmark = pytest.mark.parametrize(
    "release, language", [("current", "en"), ("current", "zh"), ("0.3.0", "en"), ("0.3.0", "zh")]
)


def prose(cells):
    """The lab's lines, less the tasks and questions, which a hand-in quotes as such."""
    lessons = [cell for cell in cells if not (starter(cell) or "exercise-task" in tags(cell))]
    lines = [line for cell in lessons if not is_code(cell) for line in cell.source.splitlines()]
    return [line for line in lines if len(line.encode()) >= SENTENCE and line[0] not in "$ |"]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_moves_no_answer_and_brings_in_nothing_of_ours(tmp_path, release, language, edit):
    for number in LESSONS:
        rng = random.Random(number)
        name, notebook = lesson(number, release, language)
        given = counts(notebook.cells)
        do_the_work(notebook.cells, rng)
        marks = marks_in(notebook.cells)
        edit(notebook.cells, rng)
        save(tmp_path / str(number), rng.choice([name, *NAMES]), notebook)
        hand_in = HandIn(tmp_path / str(number))
        # Two answers that were typed over their questions, and merged, cannot be told apart.
        is_told = any("a question was deleted" in note for note in hand_in.notes)
        if release == "0.3.0" and edit is merge_two and is_told:
            assert [mark for mark, _slot in hand_in.marks] == [mark for mark, _slot in marks]
        else:
            assert hand_in.marks == marks
        assert (hand_in.exercises, hand_in.questions) == given
        assert not CREDIT.search(hand_in.text)


# These are apart because a copy that is merged into an answer is a quotation, and half of a
# sentence that has been moved may be anyone's.
REARRANGING = [duplicate, paste, delete, move] * 3
RECUTTING = [delete, *[merge_two, split_at_a_paragraph] * 4, split_in_mid_line, split_in_mid_line]


@pytest.mark.parametrize("edits", [REARRANGING, RECUTTING], ids=["rearranged", "recut"])
@pytest.mark.parametrize("number", LESSONS)
def test_an_untouched_lesson_stays_untouched(tmp_path, release, language, number, edits):
    rng = random.Random(number)
    name, notebook = lesson(number, release, language)
    given = counts(notebook.cells)
    for edit in edits:
        edit(notebook.cells, rng)
    renumber(notebook.cells)
    save(tmp_path, name, notebook)
    hand_in = HandIn(tmp_path)
    assert [cell.source for cell in hand_in.work] == []
    assert (hand_in.attempted, hand_in.answered) == (0, 0)
    assert (hand_in.exercises, hand_in.questions) == given
    assert not CREDIT.search(hand_in.text)


@pytest.mark.parametrize("number", LESSONS)
def test_no_run_of_edits_loses_a_word_or_takes_ours_without_credit(
    tmp_path, release, language, number
):
    rng = random.Random(number)
    name, notebook = lesson(number, release, language)
    given, ours = counts(notebook.cells), prose(notebook.cells)
    do_the_work(notebook.cells, rng)
    marks = marks_in(notebook.cells)
    rng.choice(list(places_to_answer(notebook.cells)))[0].source += "\n\n" + rng.choice(ours)
    for edit in rng.choices(EDITS, k=20):
        edit(notebook.cells, rng)
    save(tmp_path, name, notebook)
    hand_in = HandIn(tmp_path)
    assert [mark for mark, _slot in hand_in.marks] == [mark for mark, _slot in marks]
    assert (hand_in.exercises, hand_in.questions) == given
    uncredited = [line for line in hand_in.text.splitlines() if not line.startswith(">")]
    assert not set(uncredited).intersection(ours)


def test_a_formatter_changes_nothing(tmp_path, release, language):
    for number in LESSONS:
        save(tmp_path, *lesson(number, release, language))
    before = [path.read_bytes() for path in sorted(tmp_path.glob("notebooks/*"))]
    ruff_format(tmp_path)
    assert [path.read_bytes() for path in sorted(tmp_path.glob("notebooks/*"))] != before
    assert [cell.source for cell in HandIn(tmp_path).work] == []


@pytest.mark.parametrize("number", LESSONS)
def test_after_save_as_the_fuller_copy_is_used_or_both_are_named(
    tmp_path, capsys, release, language, number
):
    rng = random.Random(number)
    name, notebook = lesson(number, release, language)
    do_the_work(notebook.cells, rng)
    save(tmp_path, name, notebook)
    answers = [cell for cell, _slot in places_to_answer(notebook.cells)]
    cell, slot = rng.choice(list(places_to_answer(notebook.cells)))
    cell.source += f"\n\nAnd mine-{slot}-99."
    renumber(notebook.cells)
    other = rng.choice(NAMES)
    save(tmp_path, other, notebook)
    assert HandIn(tmp_path).marks == marks_in(notebook.cells)
    assert f"{name} is left out" in capsys.readouterr().out

    save(tmp_path, name, notebook)
    for cell in answers:
        cell.source = MARK.sub("second thoughts", cell.source)
    save(tmp_path, other, notebook)
    with pytest.raises(ValueError, match="delete the other") as refusal:
        HandIn(tmp_path)
    assert name in str(refusal.value) and other.removeprefix("../") in str(refusal.value)
