"""A student's settings and solvers are read from their folder."""

import subprocess
import sys

import numpy as np
import pytest
from folders import code, text, write

import labkit as lk
from labkit.cli import main
from labkit.exercises import my_settings, my_solvers
from labkit.experiments import UNIT, Trials

START = "import numpy as np\nfrom labkit.exercises import *\nfrom labkit.experiments import UNIT"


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


def asked(starter, source):
    """An exercise that was given out as `starter`, and now holds `source`."""
    return [
        text("### Exercise 2.1: a solver", "exercise-task"),
        code(source, "exercise", starter=starter),
        text("The solution", "exercise-solution"),
    ]


def solver(body, *, checking="'ols_solver', f"):
    return f"def f(X, y, lam):\n    {body}\ncheck({checking})"


def saved(folder, body):
    write(folder, "02_a", code(START), *asked(solver("return ..."), solver(body)))
    return my_solvers(folder)


def test_a_kernel_in_the_labs_root_finds_the_students_things(tmp_path, monkeypatch):
    settings(tmp_path / "notebooks", "SEED = 7")
    saved(tmp_path, "return 3")
    monkeypatch.chdir(tmp_path)
    assert my_settings().SEED == 7 and list(my_solvers()) == ["OLS"]


def test_a_cell_below_the_solver_is_not_run(tmp_path):
    below = code("open('ran', 'w').close()", id="below")
    write(tmp_path, "02_a", code(START), *asked(solver("return ..."), solver("return 3")), below)
    assert my_solvers(tmp_path)["OLS"](0, 0, 0) == 3
    assert not (tmp_path / "notebooks/ran").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_a_find_the_bug_does_not_stand_in_for_the_solver(tmp_path, order):
    bug = "'ols_solver', f, hint=False"
    right = "return np.linalg.lstsq(X, y, rcond=None)[0]"
    first, second = [
        asked(solver("return ..."), solver("return 'own'")),
        asked(solver("return 0", checking=bug), solver(right, checking=bug)),
    ][::order]
    write(tmp_path, "02_a", code(START), *first, *second)
    assert my_solvers(tmp_path)["OLS"](0, 0, 0) == "own"


def test_a_saved_solver_that_fails_has_its_line_quoted(tmp_path):
    solvers = saved(tmp_path, "return X @ y")
    with pytest.raises(ValueError, match=r"return X @ y  # X.shape = \(3, 2\), y.shape = \(3,\)"):
        lk.fit_with(solvers["OLS"], [1, 2, 3], [1, 2, 4], 1)


@pytest.mark.slow
def test_an_endless_solver_cannot_hang_a_build(home, monkeypatch):
    monkeypatch.chdir(home)
    saved(home, "while True: pass")
    compare = "side_by_side(my_solvers(), UNIT, 0, degree=3, lam=0)"
    write(home, "07_a", code(START), code(compare, "report:second"))
    main(["report"])
    assert "does its loop ever end?" in (home / "report.md").read_text(encoding="utf-8")


def test_a_notebook_that_loads_no_solver_does_not_wait_for_nbformat():
    program = "import sys, labkit.exercises; print('nbformat' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
