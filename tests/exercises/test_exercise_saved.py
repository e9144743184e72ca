"""The solver that `check` passed is the one that `my_solvers()` gives, in a real kernel."""

import ast
import random
import textwrap
import zipfile
from pathlib import Path

import edits
import nbformat
import pytest
from folders import code, read, text, write
from jupyter_client.manager import KernelManager

from labkit.exercises import check, my_solvers
from labkit.exercises.mine import SOLVERS
from labkit.folder.lessons import starter, tags
from labkit.report import build
from labkit.report.execute import ENVIRONMENT
from labkit.report.kernel import ThisPython

SET_UP = """import numpy as np
from labkit.exercises import check, count_steps, my_solvers, overfit, side_by_side
from labkit.experiments import UNIT
SEED = 0"""
GIVEN = "rng = np.random.default_rng(5)\ndef loss(X, y, w):\n    return np.sum((X @ w - y) ** 2)"
CHECK = 'check("ols_solver", solve)'
LEAST = "np.linalg.solve(X.T @ X, X.T @ y)"


def defining(*lines, name="solve"):
    return f"def {name}(X, y, lam):\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


STARTER = defining("return ...") + CHECK
RIGHT = defining(f"return {LEAST}")
WRONG = defining("return X.T @ y")
MODULE = "import numpy as np\n" + RIGHT
# The line through (0, 1), (1, 2) and (2, 6) has the slope 5/2, and passes through the mean (1, 3).
LINE = "np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([1.0, 2, 6]), 0"
WEIGHTS = pytest.approx([0.5, 2.5])


def added(sources):
    return [nbformat.v4.new_code_cell(source) for source in sources]


def lesson(folder, source, above=(), below=(), name="02_ols", given=STARTER, ours=GIVEN):
    """Save a small lesson with the student's `source` in its exercise, and their other cells."""
    path = write(
        folder,
        "02_ols",
        code(SET_UP, "parameters"),
        code(ours),
        text("A paragraph of the lesson, and then some more.\n\nAnother paragraph of it."),
        *added(above),
        text("### Exercise 2.1: least squares", "exercise-task"),
        code(source, "exercise", starter=given),
        *added(below),
        text("The solution is folded here.", "exercise-solution"),
        text("The end of the lesson."),
    )
    return path.rename(path.parent / f"{name}.ipynb")


class Kernel:
    def __init__(self, client):
        self.client = client
        self.folder = None

    def run(self, source):
        """Every message that a cell sends to the browser."""
        messages = []
        reply = self.client.execute_interactive(source, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"].get("evalue")
        assert not reply["content"]["payload"]
        return [each for each in messages if each["msg_type"] not in ("status", "execute_input")]

    def value(self, expression):
        [message] = self.run(f"repr({expression})")
        return ast.literal_eval(ast.literal_eval(message["content"]["data"]["text/plain"]))

    def enter(self, folder):
        """As if the kernel had been started there."""
        if folder != self.folder:
            self.run(f"import os, sys; os.chdir({str(folder / 'notebooks')!r})")
            self.run("sys.modules.pop('mysolvers', None);")
            self.folder = folder

    def weights(self, folder):
        self.enter(folder)
        assert self.run("loaded = my_solvers()['OLS']") == []
        self.run(f"weights = loaded({LINE})")
        return self.value("weights.tolist()")


@pytest.fixture(scope="module")
def kernel():
    manager = KernelManager(kernel_name="python3", kernel_spec_manager=ThisPython())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MPLBACKEND", ENVIRONMENT["MPLBACKEND"])
        manager.start_kernel()
    client = manager.client()
    client.start_channels()
    try:
        client.wait_for_ready(timeout=120)
        running = Kernel(client)
        running.run(SET_UP)
        yield running
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_pyplot_still_shows_figures_if_a_loaded_notebook_used_it_first(kernel, tmp_path):
    lesson(tmp_path, RIGHT + CHECK, ["import matplotlib.pyplot as plt\nplt.plot([1, 2])"])
    assert kernel.weights(tmp_path) == WEIGHTS
    [shown] = kernel.run("import matplotlib.pyplot as plt\nplt.plot([2, 1]);")
    assert "image/png" in shown["content"]["data"]


WAYS = {
    "plainly": dict(source=RIGHT + CHECK),
    "defined again": dict(source=WRONG + CHECK, below=[RIGHT + CHECK]),
    "defined again, unchecked": dict(source=WRONG + CHECK, below=[RIGHT]),
    "a worse one below": dict(source=RIGHT + CHECK, below=[WRONG + CHECK]),
    "under the untouched starter": dict(source=STARTER, below=[RIGHT + CHECK]),
    "above the untouched starter": dict(source=STARTER, above=[RIGHT + CHECK]),
    "another name": dict(source=(RIGHT + CHECK).replace("solve(X, y", "mine(X, y")[:-6] + "mine)"),
    "a changed dictionary": dict(
        above=['opts = {"rcond": 0.9}', 'opts["rcond"] = None'],
        source=defining("return np.linalg.lstsq(X, y, **opts)[0]") + CHECK,
    ),
    "a helper mended below": dict(
        source="def inner(X, y): return y\n" + defining("return inner(X, y)") + CHECK,
        below=[f"def inner(X, y): return {LEAST}", CHECK],
    ),
    "a space in check": dict(source=RIGHT + 'check("ols_solver" , solve)'),
    "a lambda": dict(source=f'check("ols_solver", lambda X, y, lam: {LEAST})'),
    "a named lambda": dict(source=f"solve = lambda X, y, lam: {LEAST}\n{CHECK}"),
    "check commented out": dict(source=f"{RIGHT}# {CHECK}"),
    "a teacher's starter": dict(
        source=RIGHT + CHECK, given=defining("raise NotImplementedError") + CHECK
    ),
    "their own NotImplementedError": dict(
        source=defining("if lam < 0: raise NotImplementedError", f"return {LEAST}") + CHECK
    ),
    "the lab's names": dict(
        source=defining(f"w = {LEAST}", "return w + 0 * loss(X, y, w) * rng.normal()") + CHECK
    ),
    "failures above": dict(source=RIGHT + CHECK, above=["1 / 0", "def f(:", "exit()", "input()"]),
    "a failure after it": dict(source=f"{RIGHT}{CHECK}\n1 / 0"),
    "a module": dict(source=f"from mysolvers import solve\n{CHECK}"),
}
IPYTHON = {
    "help": dict(source=f"np.linalg.solve?\n{RIGHT}{CHECK}"),
    "an indented %time": dict(
        source=f"{RIGHT}for _ in range(2):\n    %time solve({LINE})\n{CHECK}"
    ),
    "%%time": dict(source=f"%%time\n{RIGHT}{CHECK}"),
    "%%capture": dict(source=f"%%capture\n{RIGHT}{CHECK}"),
    "%run": dict(source=f"%run mysolvers.py\n{CHECK}"),
    "%run above": dict(source=CHECK, above=["%run mysolvers.py"]),
    "%matplotlib and a command": dict(source=f"%matplotlib inline\n!echo hello\n{RIGHT}{CHECK}"),
}


def with_module(path):
    (path.parent / "mysolvers.py").write_text(MODULE, encoding="utf-8")
    return path


@pytest.mark.parametrize("way", WAYS | IPYTHON)
def test_however_it_is_written(kernel, tmp_path, way):
    with_module(lesson(tmp_path, **(WAYS | IPYTHON)[way]))
    assert kernel.weights(tmp_path) == WEIGHTS


@pytest.mark.parametrize("name", ["lab2_ols", "../my_descent"])
def test_under_any_name(kernel, tmp_path, name):
    lesson(tmp_path, RIGHT + CHECK, name=name)
    assert kernel.weights(tmp_path) == WEIGHTS


@pytest.mark.parametrize("name", ["02_ols-Copy1", "02_ols_final", "../my_descent"])
def test_a_copy_is_used_if_the_original_has_no_work(kernel, tmp_path, name):
    lesson(tmp_path, RIGHT + CHECK, name=name)
    lesson(tmp_path, STARTER)
    assert kernel.weights(tmp_path) == WEIGHTS


def test_copies_that_differ_in_the_solver_are_both_named(tmp_path):
    lesson(tmp_path, RIGHT + CHECK, name="02_ols-Copy1")
    lesson(tmp_path, WRONG + CHECK)
    with pytest.raises(KeyError, match="02_ols.ipynb and notebooks/02_ols-Copy1.ipynb are copies"):
        my_solvers(tmp_path)["OLS"]


def test_copies_that_differ_in_its_helper_are_both_named(tmp_path):
    source = defining("return inner(X, y)") + CHECK
    lesson(tmp_path, source, [f"def inner(X, y): return {LEAST}"], name="02_ols-Copy1")
    lesson(tmp_path, source, ["def inner(X, y): return y"])
    with pytest.raises(KeyError, match="are copies"):
        my_solvers(tmp_path)["OLS"]


def test_copies_may_differ_elsewhere(kernel, tmp_path):
    lesson(tmp_path, RIGHT + CHECK, ["print('one')"], name="02_ols-Copy1")
    lesson(tmp_path, RIGHT + CHECK, ["print('two')"])
    assert kernel.weights(tmp_path) == WEIGHTS


def test_the_copy_is_the_one_that_the_report_uses(kernel, tmp_path):
    way = WAYS["a changed dictionary"]
    lesson(tmp_path, **way, name="02_ols-Copy1")
    lesson(tmp_path, way["source"], way["above"][:1])
    assert kernel.weights(tmp_path) == WEIGHTS


@pytest.mark.parametrize("line", ["from mysolvers import solve", "%run mysolvers.py"])
def test_a_module_is_read_again(kernel, tmp_path, line):
    module = lesson(tmp_path, f"{line}\n{CHECK}").with_name("mysolvers.py")
    module.write_text(WRONG, encoding="utf-8")
    assert kernel.weights(tmp_path) == [9, 14]
    module.write_text(MODULE, encoding="utf-8")
    assert kernel.weights(tmp_path) == WEIGHTS


def test_a_nested_call_sees_only_earlier_notebooks(kernel, tmp_path):
    lesson(tmp_path, RIGHT + CHECK, ["assert not my_solvers()"])
    asks = 'def ridge(X, y, lam): return {}\ncheck("ridge_weights", ridge)'
    source = "earlier = dict(my_solvers())\n" + asks.format("earlier")
    task = text("### Exercise 4.1", "exercise-task")
    write(tmp_path, "04_b", code(SET_UP), task, code(source, "exercise", asks.format("...")))
    kernel.enter(tmp_path)
    kernel.run("seen = my_solvers()['ridge'](0, 0, 0)")
    assert kernel.value("list(seen)") == ["OLS"]
    assert kernel.value(f"seen['OLS']({LINE}).tolist()") == WEIGHTS


NOISY = [
    "import sys, warnings\nprint('out')\nprint('err', file=sys.stderr)\nwarnings.warn('careful')",
    "from IPython.display import HTML, clear_output, display\ndisplay(HTML('hi'))\nclear_output()",
    "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nplt.close('all')\nplt.figure()",
    "import ipywidgets\nslider = ipywidgets.IntSlider(9)\nipywidgets.interact(lambda n=3: n)",
    "from labkit import explorers, text\ntext.say('hi')\nexplorers.overfitting(0)",
    "np.set_printoptions(precision=1)\nnp.seterr(all='raise')\nplt.rcParams['font.size'] = 30",
    "%time mine = 'theirs'",
    "warnings.simplefilter('error')\nmine = 'theirs'\nimport os\nos.chdir('..')",
]


def test_loading_shows_nothing_and_leaves_the_caller_alone(kernel, tmp_path):
    lesson(tmp_path, RIGHT + CHECK, NOISY)
    kernel.enter(tmp_path)
    kernel.run("import ipywidgets, warnings, matplotlib.pyplot as plt")
    kernel.run("slider = ipywidgets.IntSlider(4)\nmine = 'mine'")
    sent = kernel.run(
        """
def state():
    settings = np.get_printoptions(), np.geterr(), plt.rcParams["font.size"], [*warnings.filters]
    names = {name: id(value) for name, value in globals().items() if name != "states"}
    return settings, names, os.getcwd(), [*map(plt.figure, plt.get_fignums())], slider.value
plt.figure()
states = [state(), my_solvers()["OLS"], state()]
plt.close()"""
    )
    assert sent == [] and kernel.value("states[0] == states[2]")
    [update] = kernel.run("slider.value = 5")
    assert update["content"]["data"]["state"] == {"value": 5}


EXPERIMENTS = [
    "overfit(my_solvers(), UNIT, 0, top=2)",
    "side_by_side(my_solvers(), UNIT, 0, degree=2, lam=0, lr=0.1, steps=5)",
]
LOST = {
    STARTER: "Exercise 2.1 is not written yet, or 02_ols.ipynb is not saved.",
    f"def solve(:\n{CHECK}": "Exercise 2.1 gives no solver: 02_ols.ipynb, cell 5",
    f"from nowhere import solve\n{CHECK}": "No module named 'nowhere'",
    "answer = 42": "02_ols.ipynb defines no function solve",
}


@pytest.mark.parametrize("source", LOST)
def test_the_experiments_say_why_there_is_no_solver(kernel, tmp_path, source):
    lesson(tmp_path, source)
    kernel.enter(tmp_path)
    for experiment in EXPERIMENTS:
        said = kernel.run(experiment)[0]["content"]["data"]["text/markdown"]
        assert LOST[source] in said.replace("\\", "")


def test_a_damaged_notebook_is_named(tmp_path):
    lesson(tmp_path, RIGHT + CHECK).write_text("{", encoding="utf-8")
    with pytest.raises(KeyError, match="02_ols.ipynb is not a valid notebook"):
        my_solvers(tmp_path)["OLS"]


def test_the_report_says_why_and_the_build_notes_it(home, capsys):
    lesson(home, f"from nowhere import solve\n{CHECK}")
    write(home, "03_b", code(SET_UP), code(EXPERIMENTS[0], "report:first"))
    build.build(home)
    why = "Exercise 2.1 gives no solver"
    assert why in read(home / "report.md") and why in capsys.readouterr().out


def test_the_given_seed_reaches_a_solver(home):
    lesson(home, defining("return SEED") + CHECK)
    write(
        home,
        "03_b",
        code(SET_UP, "parameters"),
        code("print('solver has', my_solvers()['OLS'](0, 0, 0))", "report:first"),
    )
    build.build(home, seed=77)
    assert "solver has 77" in read(home / "report.md")


def test_a_finished_folder_of_an_earlier_release_gives_all_four(tmp_path):
    with zipfile.ZipFile(Path(edits.__file__).with_name("released-0.3.0.zip")) as archive:
        archive.extractall(tmp_path)
    solvers = my_solvers(tmp_path / "student")
    names = [solver.__name__ for solver in solvers.values()]
    assert names == ["my_least_squares", "ridge_weights", "descend", "my_cg"]
    assert all(check(SOLVERS[name], solver).passed for name, solver in solvers.items())


def is_theirs(cell):
    return edits.is_code(cell) and (starter(cell) or not cell.metadata)


def split_their_code(cells, rng):
    """Between two statements."""
    cuts = [
        (index, len("\n".join(cell.source.split("\n")[: statement.lineno - 1])))
        for index, cell in enumerate(cells)
        if is_theirs(cell) and cell.source != STARTER and "def f(:" not in cell.source
        for statement in ast.parse(cell.source).body[1:]
    ]
    if cuts:
        edits.split(cells, *rng.choice(cuts))


def merge_code(cells, rng):
    """Two neighbours, unless the first would stop the second from running."""
    fails = ("1 / 0", "def f(:", "exit()", "input()")
    can_merge = [edits.is_code(it) and not any(map(it.source.count, fails)) for it in cells]
    pairs = [at for at in range(len(cells) - 1) if can_merge[at] and can_merge[at + 1]]
    if pairs:
        index = rng.choice(pairs)
        edits.merge(cells, index, keep=index + rng.randrange(2))


def duplicate_any(cells, rng):
    index = rng.randrange(len(cells))
    cells.insert(index + 1, edits.clone(cells[index]))


def paste_the_labs(cells, rng):
    ours = [cell for cell in cells if not is_theirs(cell) and "def solve" not in cell.source]
    cells.insert(rng.randrange(1, len(cells) + 1), edits.clone(rng.choice(ours)))


def delete_words(cells, rng):
    words = [cell for cell in cells if not edits.is_code(cell)]
    if words:
        cells.remove(rng.choice(words))


EDITS = [split_their_code, merge_code, duplicate_any, paste_the_labs, delete_words, edits.renumber]
NAMES = ["02_ols.ipynb", "lab2.ipynb", "02_ols-Copy1.ipynb", "../mine.ipynb"]


def test_no_edit_loses_a_correct_solver(kernel, tmp_path):
    folders = {}
    for seed in range(60):
        rng = random.Random(seed)
        way = rng.choice(list(WAYS))
        is_formatted = rng.random() < 0.5 and way != "failures above"  # ruff needs valid syntax
        folder = tmp_path / ("formatted" if is_formatted else "typed") / str(seed)
        folder.mkdir(parents=True)
        path = with_module(lesson(folder, **WAYS[way]))
        notebook = nbformat.read(path, 4)
        path.unlink()
        if rng.random() < 0.5:  # Save As leaves the original
            lesson(folder, WAYS[way].get("given", STARTER), given=WAYS[way].get("given", STARTER))
        chosen = rng.choices(EDITS, k=4)
        for edit in chosen:
            edit(notebook.cells, rng)
        edits.save(folder, rng.choice(NAMES), notebook)
        folders[folder] = way, [edit.__name__ for edit in chosen]
    edits.ruff_format(tmp_path / "formatted")
    for folder, story in folders.items():
        print(folder, story)
        assert kernel.weights(folder) == WEIGHTS


@pytest.mark.parametrize("seed", range(3))
def test_nor_does_an_edit_of_the_shipped_notebook(tmp_path, seed):
    rng = random.Random(seed)
    _name, notebook = edits.lesson(2)
    cell = next(it for it in notebook.cells if "exercise" in tags(it) and "ols_solver" in it.source)
    cell.source = "# mine-exercises-0\n" + WAYS["another name"]["source"]
    # Moving or deleting the set-up would stop `check` too.
    for edit in rng.choices(
        [it for it in edits.EDITS if it not in (edits.move, edits.delete)], k=8
    ):
        edit(notebook.cells, rng)
    edits.save(tmp_path, rng.choice(NAMES), notebook)
    solver = my_solvers(tmp_path)["OLS"]
    assert solver.__name__ == "mine" and check("ols_solver", solver).passed
