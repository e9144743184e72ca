"""The edits that people make in JupyterLab, and the hand-in that comes of them.

Each edit takes a notebook's cells and changes the list in place.
"""

import copy
import itertools
import re
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import nbformat

from labkit.folder.lessons import starter, tags
from labkit.folder.reading import read_folder
from labkit.folder.translating import edition
from labkit.folder.workspace import shipped_notebooks
from labkit.report.assemble import TEMPLATE, Plan, read_template, slots_of
from labkit.report.choosing import modules_of, notebooks_of
from labkit.report.placing import parts_of
from labkit.report.progress import count, prompts

MARK = re.compile(r"mine-([a-z-]+)-\d+")  # which names the slot where it belongs
CREDIT = re.compile("(From|Adapted from) labkit")
SLOTS = re.findall(r"(?m)^\{\{ ([a-z-]+) \}\}", TEMPLATE.read_text(encoding="utf-8"))
EVERY_SLOT = "# Title\n\n" + "".join(f"## slot {slot}\n\n{{{{ {slot} }}}}\n\n" for slot in SLOTS)
IDS = (f"new-{number}" for number in itertools.count())


@cache
def _lessons(release, language):
    if release == "current":
        return {path.name: edition(path, language) for path in shipped_notebooks()}
    student = "student" if language == "en" else f"student-{language}"
    with zipfile.ZipFile(Path(__file__).with_name(f"released-{release}.zip")) as archive:
        names = [name for name in archive.namelist() if re.match(f"{student}/.*ipynb", name)]
        return {Path(name).name: archive.read(name) for name in names}


@cache
def _untouched(release, language, number):
    name, saved = sorted(_lessons(release, language).items())[number - 1]
    notebook = nbformat.reads(saved.decode(), 4)
    path = TEMPLATE.parents[1] / f"folder/originals/{release}-{language}.json"
    if release != "current":  # the zip has a student's work in it
        given = nbformat.reader.parse_json(path.read_text(encoding="utf-8"))[Path(name).stem]
        sources = {cell["id"]: cell["source"] for cell in given}
        notebook.cells = [cell for cell in notebook.cells if cell.id in sources]
        for cell in notebook.cells:
            cell.source = sources[cell.id]
    for cell in filter(is_code, notebook.cells):
        cell.outputs = []
    return name, notebook


def lesson(number, release="current", language="en"):
    """A lesson's file name, and its notebook as it was given out."""
    return copy.deepcopy(_untouched(release, language, number))


def is_code(cell):
    return cell.cell_type == "code"


def index_of(cells, cell_id):
    return [cell.id for cell in cells].index(cell_id)


def places_to_answer(cells):
    """Each cell in which an answer is typed, with its question's slot."""
    for cell, below in zip(cells, [*cells[1:], None]):
        if starter(cell) and not is_code(cell) and "answer" not in tags(cell):
            named = (tag.removeprefix("report:") for tag in tags(cell) if "report:" in tag)
            yield below if below and "answer" in tags(below) else cell, next(named, "exercises")


def counts(cells):
    """How many exercises a lesson has, and how many questions beside those of the exercises."""
    exercises = sum("exercise-task" in tags(cell) for cell in cells)
    return exercises, sum(slot != "exercises" for _cell, slot in places_to_answer(cells))


def do_the_work(cells, rng):
    """Answer most questions and exercises. An answer with no cell of its own is typed over."""
    numbers = itertools.count()
    for cell, slot in places_to_answer(cells):
        if rng.random() < 0.8:
            paragraphs = [f"I saw mine-{slot}-{next(numbers)} happen." for _ in range(2)]
            kept = [cell.source] if rng.random() < 0.3 else []
            cell.source = "\n\n".join(kept + paragraphs).strip()
    for cell in cells:
        if "exercise" in tags(cell) and rng.random() < 0.8:
            cell.source = f"# mine-exercises-{next(numbers)}\n{cell.source}"


def clone(cell, source=None):
    twin = copy.deepcopy(cell)
    twin.id = next(IDS)
    twin.source = cell.source if source is None else source
    return twin


def split(cells, index, at):
    """Both halves get the metadata, and the first a new id."""
    cell = cells[index]
    cells.insert(index, clone(cell, cell.source[:at].strip("\n")))
    cell.source = cell.source[at:].strip("\n")


def merge(cells, index, keep):
    """Join a cell with the next. That at `keep` gives its metadata."""
    source = cells[index].source + "\n\n" + cells[index + 1].source
    cells[index : index + 2] = [clone(cells[keep], source)]


def _split_at(pattern, cells, rng):
    cuts = [
        (index, [match.start() for match in re.finditer(pattern, cell.source)])
        for index, cell in enumerate(cells)
        if not is_code(cell)
    ]
    index, places = rng.choice([cut for cut in cuts if cut[1]])
    split(cells, index, rng.choice(places))


def split_at_a_paragraph(cells, rng):
    _split_at(r"\n\n", cells, rng)


def split_in_mid_line(cells, rng):
    _split_at(r"(?<=\S) |(?<=[，。])\S", cells, rng)


def merge_two(cells, rng):
    pairs = [at for at in range(len(cells) - 1) if not any(map(is_code, cells[at : at + 2]))]
    index = rng.choice(pairs)
    merge(cells, index, keep=index + rng.randrange(2))


def _one_of_the_labs(cells, rng):
    return rng.choice([at for at, cell in enumerate(cells) if not MARK.search(cell.source)])


def duplicate(cells, rng):
    index = _one_of_the_labs(cells, rng)
    cells.insert(index + 1, clone(cells[index]))


def paste(cells, rng):
    cells.insert(rng.randrange(len(cells) + 1), clone(cells[_one_of_the_labs(cells, rng)]))


def delete(cells, rng):
    index = _one_of_the_labs(cells, rng)
    if cells[index].metadata.get("deletable", True):
        del cells[index]


def move(cells, rng):
    """Drag one of the lab's cells a little way."""
    index = _one_of_the_labs(cells, rng)
    cells.insert(max(0, index + rng.choice([-3, -2, -1, 1, 2, 3])), cells.pop(index))


def renumber(cells, rng=None):
    for number, cell in enumerate(cells):
        cell.id = str(number)


EDITS = [
    split_at_a_paragraph,
    split_in_mid_line,
    merge_two,
    duplicate,
    paste,
    delete,
    move,
    renumber,
]


def ruff_format(folder):
    """With ruff's own defaults, which are not the project's."""
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", folder]
    subprocess.run(command, check=True, capture_output=True)


def save(folder, name, notebook):
    """`name` is from notebooks/, so that "../a.ipynb" is beside it."""
    (folder / "notebooks").mkdir(parents=True, exist_ok=True)
    text = nbformat.v4.writes(notebook)
    (folder / "notebooks" / name).write_text(text, encoding="utf-8")


class HandIn:
    """A folder's hand-in, with nothing run. By default, each slot has a heading that names it."""

    def __init__(self, folder, template=EVERY_SLOT):
        (folder / "template.md").write_text(template, encoding="utf-8")
        saved = read_folder(folder)
        self.notebooks = notebooks_of(saved)
        template = read_template(folder)
        parts = parts_of(self.notebooks, template.source, slots_of(template.source), hand_in=True)
        modules = modules_of(saved, self.notebooks)
        plan = Plan(template, self.notebooks, modules, parts, {"name": "Ada"}, hand_in=True)
        self.text = plan.assemble(for_pandoc=False).text
        self.notes = list(plan.oversights())
        self.work = [cell for notebook in self.notebooks for cell in notebook.work]
        self.said = count(self.notebooks, parts)
        self.attempted = sum(len(notebook.attempted) for notebook in self.notebooks)
        self.exercises = sum(len(notebook.lesson.exercises) for notebook in self.notebooks)
        self.answered = sum(prompt.is_answered for prompt in prompts(parts))
        self.questions = len(prompts(parts))
        pieces = re.split(r"(?m)^## slot (.*)", self.text)
        self.slots = dict.fromkeys(SLOTS, "") | dict(zip(pieces[1::2], pieces[2::2]))

    @property
    def marks(self):
        """Each mark, with the slot that it is in."""
        found = self.slots.items()
        return sorted((mark[0], slot) for slot, text in found for mark in MARK.finditer(text))


def marks_in(cells):
    """Each mark, with the slot where it belongs."""
    return sorted((mark[0], mark[1]) for cell in cells for mark in MARK.finditer(cell.source))
