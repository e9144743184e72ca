"""Every explorer, with every control at both its ends, and what each says."""

import itertools
import re

import ipywidgets
import numpy as np
import pytest

import labkit as lk
from labkit import explorers
from labkit.conjugate import conjugate_steps
from labkit.experiments import UNIT, WIDE
from labkit.explorers import controls
from labkit.explorers.drawing import HEIGHT, WIDTH
from labkit.least_squares import normal_equations

YEARS = np.arange(1990.0, 2000)
NAMES = [name for name in explorers.__all__ if not name.startswith(("Explorer", "your_"))]
MAKERS = {name: getattr(explorers, name) for name in NAMES}
MAKERS["own_data"] = lambda **start: explorers.own_data(YEARS, np.sqrt(YEARS - 1989), **start)


def ends(control):
    if isinstance(control, ipywidgets.Dropdown):
        return control.options
    return [control.notches[0], control.notches[-1]]


def drawn(explorer):
    return explorer.view.frame["panels"]


def axes(explorer):
    return [(panel.x, panel.y) for panel in explorer.frame.panels]


def pull(explorer, index, rise):
    across, up, lines = explorer.frame.panels[0]
    x, y = lines[-1].x[index], lines[-1].y[index]
    start, end = ([across.fractions(x), up.fractions(height)] for height in (y, y + rise))
    explorer.view.drag = {"began": index, "from": start, "to": end}


def swing(explorer):
    curves = {line.label: line.y for line in explorer.frame.panels[0].lines}
    return abs(curves.get("OLS", curves.get("ridge")) - curves["before"]).max()


@pytest.mark.parametrize("name", MAKERS)
def test_each_control_changes_the_picture_and_the_axes_hold_still(name):
    explorer = MAKERS[name]()
    first, limits = drawn(explorer), axes(explorer)
    for key, control in explorer.controls.items():
        original, seen = control.value, set()
        for value in ends(control):
            control.value = value
            seen.add(drawn(explorer))
            assert axes(explorer) == limits
            assert drawn(MAKERS[name](**{key: value})) == drawn(explorer)
        assert len(seen) == len(ends(control))
        control.value = original
    assert drawn(explorer) == first
    explorer.button.click()
    assert (drawn(explorer) == first) == (name == "own_data")


@pytest.mark.parametrize("name", MAKERS)
def test_every_corner_has_a_fit(name):
    explorer = MAKERS[name]()
    for corner in itertools.product(*map(ends, explorer.controls.values())):
        for control, value in zip(explorer.controls.values(), corner):
            control.value = value
        assert "nan" not in explorer.text + drawn(explorer)
        assert "RMS" in explorer.text or "Diverged" in explorer.text and "rate" in explorer.text


@pytest.mark.parametrize("name", MAKERS)
def test_every_limit_can_be_typed(name):
    explorer = MAKERS[name]()
    for control in explorer.controls.values():
        original = control.value
        for value in getattr(control, "limits", ()):
            control.box.value = str(value)
            assert control.value == value and explorer.frame.panels
        control.value = original


@pytest.mark.parametrize("typed", ["", "many", "-1", "2.5", "1001", "nan", "inf"])
def test_a_number_that_cannot_be_used_is_taken_back(typed):
    control = lk.explore(n=37).controls["n"]
    control.box.value = typed
    assert (control.value, control.box.value) == (37, "37")


@pytest.mark.parametrize("start", [{"degree": 26}, {"n": 2.5}, {"lam": -1}, {"lam": "big"}])
def test_a_bad_start_is_refused(start):
    with pytest.raises(ValueError, match="must be a .*number from"):
        lk.explore(**start)


def test_explore_shows_the_numbers_of_the_same_fit():
    explorer = lk.explore(seed=3, degree=6, n=37, lam=2e-5)
    fit = lk.ridge(*lk.make_data(37, seed=3), 6, 2e-5)
    assert f"training RMS {fit.rms:.3f}" in explorer.text
    assert explorer.frame.panels[1].lines[0].y[6] == pytest.approx(fit.rms)


def test_two_explorers_share_nothing():
    one, other = lk.explore(), lk.explore()
    before = drawn(other)
    pull(one, 4, 0.3)
    other.redraw()
    assert drawn(other) == before != drawn(one)


@pytest.mark.parametrize("seed", range(5))
def test_a_pulled_point_swings_degree_9_but_not_degree_3_or_ridge(seed):
    explorer = explorers.ridge(seed, lam=0)
    pull(explorer, 4, 0.2)
    x, y = lk.make_data(seed=seed)
    fit = lk.ols(x, y + 0.2 * (np.arange(10) == 4), 9)
    line = explorer.frame.panels[0].lines[-2]
    np.testing.assert_allclose(line.y, fit(line.x), atol=1e-9)
    assert swing(explorer) > 0.6
    explorer.controls["lam"].value = 1e-3
    assert swing(explorer) < 0.06
    explorer.controls["lam"].value, explorer.controls["degree"].value = 0, 3
    assert swing(explorer) < 0.06


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("degree", [2, 5, 12])
def test_cg_says_at_which_step_it_converged(seed, degree):
    step = int(
        re.search(
            r"converged at step (\d+)", explorers.conjugate(seed, step=250, degree=degree).text
        )[1]
    )
    at, before = (
        lk.conjugate_gradient(*WIDE.draw(seed), degree, precondition=False, tol=1e-16, steps=k)
        for k in (step, step - 1)
    )
    assert at.converged and not before.converged and (step == 3 or degree > 2)


def test_descents_status_is_true():
    assert "above the limit" in explorers.descent_path(lr=1.7, steps=3).text
    assert "Diverged" in explorers.descent(lr=2).text
    assert "converged at step" in explorers.descent_path(steps=250).text
    assert "not converged" in explorers.descent(steps=400_000).text
    early, late = re.search(
        r"between steps (\S+) and (\S+)", explorers.descent(steps=400_000, lam=0.1).text
    ).groups()
    early, late = (int(count.replace(",", "")) for count in (early, late))
    before, at = (
        lk.gradient_descent(*lk.make_data(15), 5, 0.1, lr=0.1, steps=k) for k in (early - 1, late)
    )
    assert at.converged and not before.converged


def test_a_path_that_escapes_is_drawn_only_where_it_goes():
    explorer = explorers.descent_path(lr=1.7, steps=250)
    across, up, lines = explorer.frame.panels[1]
    real = np.column_stack([across.fractions(lines[1].x), 1 - up.fractions(lines[1].y)])
    starts, steps = real[:-1], np.diff(real, axis=0)
    path = re.findall(r'd="(m[^"]*)" stroke-width="14.4"', explorer.view.frame["panels"])[0]
    moves = re.findall(r"([ml])(-?\d+) (-?\d+)", path)
    places = np.cumsum([(int(a), int(b)) for _, a, b in moves], axis=0) / (WIDTH, HEIGHT)
    drawn = [(a + b) / 2 for a, b, move in zip(places, places[1:], moves[1:]) if move[0] == "l"]
    assert abs(real).max() > 1000 and len(drawn) > 50
    for middle in drawn:
        along = (np.vecdot(middle - starts, steps) / np.vecdot(steps, steps)).clip(0, 1)
        assert abs(starts + along[:, None] * steps - middle).max(axis=1).min() < 1e-3


def test_a_users_names_stay_text():
    explorer = explorers.own_data(YEARS, YEARS, '"><script>', "$a$")
    assert "<script>" not in drawn(explorer) and "&lt;script&gt;" in drawn(explorer)


def test_a_refusal_is_shown_and_another_error_is_also_raised():
    assert "every x is 1" in lk.explore([1, 1, 1], [1, 2, 3]).text
    explorer = explorers.Explorer(
        lambda draw, k: 1 / k and lk.explore().frame, 0, k=controls.degree(1)
    )
    with pytest.raises(ZeroDivisionError):
        explorer.controls["k"].value = 0
    assert "ZeroDivisionError" in explorer.text


def my_ols(X, y, lam):
    return np.linalg.solve(X.T @ X, X.T @ y)


def my_descent(X, y, lam, lr, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - lr * (X.T @ (X @ w - y) + lam * w) / len(y)
    return w


def my_cg(X, y, lam):
    A = X.T @ X + lam * np.eye(X.shape[1])
    yield from itertools.islice(conjugate_steps(A, X.T @ y, np.zeros(len(A)), 1e-12), 1000)


RIGHT = {
    explorers.your_ols: my_ols,
    explorers.your_ridge: normal_equations,
    explorers.your_descent: my_descent,
    explorers.your_cg: my_cg,
}


def agreement(explorer):
    found = re.search(r"agree with labkit: (\d+)", explorer.text)
    return int(found[1]) if found else 0


@pytest.mark.parametrize("make", RIGHT)
def test_a_right_solver_runs_on_the_students_data_and_is_never_called_wrong(make):
    setting = UNIT.but(n=17, noise=0.3)
    explorer = make(RIGHT[make], 20231234, setting)
    np.testing.assert_array_equal(explorer.frame.panels[0].lines[-1].y, setting.draw(20231234)[1])
    assert agreement(explorer) >= 6 and not explorer.frame.alarm
    assert ("lam" in explorer.controls) == (make is not explorers.your_ols)
    notches = [[c.notches[0], c.value, c.notches[-1]] for c in explorer.controls.values()]
    for values in itertools.product(*notches):
        for control, value in zip(explorer.controls.values(), values):
            control.value = value
        assert agreement(explorer) >= 6 or "even a right solver" in explorer.text, values


@pytest.mark.parametrize("make", RIGHT)
def test_a_wrong_solver_gets_no_excuse(make):
    explorer = make(lambda X, *_: np.ones(X.shape[1]))
    assert "labkit: 0" in explorer.text and "right solver" not in explorer.text


@pytest.mark.parametrize("make", RIGHT)
def test_an_unwritten_solver_is_met_calmly(make):
    frame = make(lambda *_: ...).frame
    assert "once you have written" in frame.status and frame.panels and not frame.alarm


@pytest.mark.parametrize("make", RIGHT)
def test_a_crash_gets_its_error_even_where_labkit_diverges(make):
    explorer = make(lambda *_: gradient)  # noqa: F821
    for control in explorer.controls.values():
        control.value = control.notches[-1]
    assert "NameError" in explorer.text and "diverge" not in explorer.text.lower()


def test_a_least_squares_solver_is_not_blamed_for_the_penalty():
    explorer = lk.explore(solve=my_ols, degree=3, lam=0.1)
    assert "least-squares curve" in explorer.text and not explorer.frame.alarm
