"""A student's settings and solvers are read from their folder."""

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from folders import code, write

import labkit as lk
from labkit.cli import main
from labkit.exercises import my_settings, my_solvers
from labkit.experiments import UNIT, Trials


@pytest.mark.parametrize(
    "line, message",
    [
        ("SEED = 0012", 'in quotes: SEED = "0012"'),
        ("SEED = 21B03001  # mine", 'in quotes: SEED = "21B03001"'),
        ("SEED = B12", 'in quotes: SEED = "B12"'),
        ("SEED = ''", "seed is empty"),
        ("SEED = 1.5", "seed must be a whole number"),
        ("UNIT = UNIT.but(noise=-1)", "noise must be"),
        ("import math; UNIT = UNIT.but(f=math.cos)", "as np.cos does"),
        ("SEED = = 1", "settings.py, line 1"),
    ],
)
def test_a_slip_in_the_settings_is_named(tmp_path, line, message):
    (tmp_path / "settings.py").write_text(line, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        my_settings(tmp_path)


@pytest.mark.parametrize(
    "lines, shown",
    [
        ("UNIT = UNIT.but(f=lambda x: np.cos(6*x), n=12)", "`np.cos(6 * x)` (12 "),
        ("def f(x):\n    return x**2\nUNIT = UNIT.but(f=f)", "`x ** 2`"),
        ("def f(x):\n    'A bowl.'\n    return x**2\nUNIT = UNIT.but(f=f)", "`x ** 2`"),
        ("def f(x):\n    g = lambda t: t\n    return -g(x)\nUNIT = UNIT.but(f=f)", "a curve of"),
        ("def f(x):\n    x = 2 * x\n    return x\nUNIT = UNIT.but(f=f)", "a curve of our own"),
        ("f = lambda x: x; g = lambda x: -x\nUNIT = UNIT.but(f=g)", "a curve of our own"),
        ("UNIT = UNIT.but(f=np.tanh)", "`np.tanh(x)`"),
        ("f, g = lambda x: x, lambda x: -x\nUNIT = UNIT.but(f=g)", "a curve of our own"),
    ],
)
def test_a_curve_of_their_own_is_named(tmp_path, lines, shown):
    (tmp_path / "settings.py").write_text(lines, encoding="utf-8")
    assert str(my_settings(tmp_path).UNIT).startswith(shown)


def test_a_solver_is_read_with_its_helpers_and_without_the_experiments(tmp_path):
    task = nbformat.v4.new_markdown_cell(metadata={"tags": ["exercise-task"]})
    sources = [
        "%time 1\nSTEP = 2",
        "def f(:",
        "def starter(X, y, lam): return ...\ncheck('cg_solver', starter)",
        "def g(X, y, lam): return STEP\ncheck('cg_solver', g)",
    ]
    cells = [nbformat.v4.new_code_cell(s) for s in ["x = exit()", *sources]]
    nbformat.write(
        nbformat.v4.new_notebook(cells=[cells[0], task, *cells[1:]]), tmp_path / "06_a.ipynb"
    )
    assert {name: solve(0, 0, 0) for name, solve in my_solvers(tmp_path).items()} == {"CG": 2}


def settings(folder, line):
    folder.mkdir(exist_ok=True)
    (folder / "settings.py").write_text(line, encoding="utf-8")
    return my_settings(folder)


def test_a_text_seed_works_wherever_a_number_does(tmp_path):
    def draws(seed):
        x, y = UNIT.draw((seed, 1))
        rng = np.random.default_rng(seed)
        sgd = lk.sgd(x, y, 1, epochs=2, batch_size=2, seed=seed)
        return [*y, rng.normal(), *sgd.coef, *Trials(UNIT, 2, seed).errors(3)]

    seed = settings(tmp_path, 'SEED = "21B03001"').SEED
    assert f"{seed}" == "21B03001"
    assert draws(seed) == draws(117617272) != draws(settings(tmp_path, 'SEED = "21B03002"').SEED)
    assert draws(settings(tmp_path, 'SEED = "0012"').SEED) == draws(12)


def test_the_report_prints_a_text_seed_as_typed(home, monkeypatch):
    monkeypatch.chdir(home)
    cell = "from labkit.exercises import my_settings\nmine = my_settings()\nSEED = mine.SEED"
    shown = code("print('drawn with', SEED + 0)", "report:first")
    write(home, "01_a", code(cell, "parameters"), shown)
    settings(home / "notebooks", 'SEED = "21B03001"')

    def report(*options):
        main(["report", *options])
        return (home / "report.md").read_text(encoding="utf-8")

    assert "Seed 21B03001." in (text := report()) and "drawn with 117617272" in text
    assert "Seed 0012." in (text := report("--seed", "0012")) and "drawn with 12" in text
    assert r"Seed 学'1\#\\2." in report("--seed", r"学'1#\2")
    assert r"Seed 学'1\#\\2." in report()


def saved(folder, *cells):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "04_a.ipynb")
    return my_solvers(folder)


def test_a_kernel_in_the_labs_root_finds_the_students_things(tmp_path, monkeypatch):
    settings(tmp_path / "notebooks", "SEED = 7")
    saved(tmp_path / "notebooks", "def f(): pass\ncheck('ols_solver', f)")
    monkeypatch.chdir(tmp_path)
    assert my_settings().SEED == 7 and list(my_solvers()) == ["OLS"]


def test_only_what_a_solver_needs_is_run(tmp_path):
    figures = plt.get_fignums()
    solvers = saved(
        tmp_path,
        "import matplotlib.pyplot as plt\nfrom math import *\nX = plt.figure()",
        "SIZE = plt.figure()\nSIZE: int = 1\nSIZE = SIZE + 1\nSIZE += 1",
        "def f(X, y, lam):\n    return [helper(v) for v in X]",
        "def helper(v):\n    return floor(v) * SIZE",
        "fig, ax = plt.subplots()\ncheck('ols_solver', f)\n# check('ols_solver', helper)",
        "SIZE = plt.figure()\ndef f(): pass",
    )
    assert solvers["OLS"]([1.5], 0, 0) == [3] and plt.get_fignums() == figures


@pytest.mark.parametrize("order", [1, -1])
def test_a_find_the_bug_does_not_stand_in_for_the_solver(tmp_path, order):
    def exercise(name, starter):
        cell = 'def {0}(): return {1}\ncheck("ridge_weights", {0})'
        marks = {"labkit": {"starter": cell.format(name, starter)}}
        return nbformat.v4.new_code_cell(cell.format(name, repr(name)), metadata=marks)

    cells = [exercise("own", "..."), exercise("by_rows", "0")]
    assert saved(tmp_path, *cells[::order])["ridge"]() == "own"


def test_a_saved_solver_that_fails_has_its_line_quoted(tmp_path):
    solvers = saved(tmp_path, "def f(X, y, lam):\n    return X @ y\ncheck('ols_solver', f)")
    with pytest.raises(ValueError, match=r"return X @ y  # X.shape = \(3, 2\), y.shape = \(3,\)"):
        lk.fit_with(solvers["OLS"], [1, 2, 3], [1, 2, 4], 1)


def test_an_endless_solver_cannot_hang_a_build(home, monkeypatch):
    monkeypatch.chdir(home)
    start = "from labkit.exercises import *\nfrom labkit.experiments import UNIT"
    solver = "def f(X, y, lam):\n    while True:\n        pass\ncheck('ols_solver', f)"
    write(home, "02_a", code(start), code(solver, "report:first"))
    compare = "side_by_side(my_solvers(), UNIT, 0, degree=3, lam=0)"
    write(home, "07_a", code(start), code(compare, "report:second"))
    main(["report"])
    assert (home / "report.md").read_text(encoding="utf-8").count("does its loop ever end?") == 2
