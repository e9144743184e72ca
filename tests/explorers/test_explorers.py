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
from labkit.explorers import picker, yours
from labkit.explorers.drawing import HEIGHT, OFF_THE_PLOT, WIDTH
from labkit.least_squares import normal_equations
from labkit.plots.style import ROLES
from labkit.text import number

YEARS = np.arange(1990.0, 2000)
NAMES = [name for name in explorers.__all__ if not name.startswith(("Explorer", "your_"))]
MAKERS = {name: getattr(explorers, name) for name in NAMES}
MAKERS["own_data"] = lambda **start: explorers.own_data(YEARS, np.sqrt(YEARS - 1989), **start)


def ends(control):
    if isinstance(control, ipywidgets.Dropdown):
        return [key for _, key in control.options]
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
        assert "RMS" in explorer.text


@pytest.mark.parametrize("name", MAKERS)
def test_every_limit_can_be_typed(name):
    explorer = MAKERS[name]()
    for control in explorer.controls.values():
        original = control.value
        for value in getattr(control, "limits", ()):
            control.box.value = str(value)
            assert control.value == value and explorer.frame.panels
        control.value = original


@pytest.mark.parametrize(
    "key, typed, reason",
    [
        *(("n", typed, "from 2 to 1,000") for typed in ("-1", "2.5", "1001", "nan", "inf")),
        *(("lam", typed, "is not a number") for typed in ("", "many", "0,001", "1,5", "10^")),
        ("degree", "30", "degree must be a whole number from 0 to 25; got 30."),
    ],
)
def test_a_number_that_cannot_be_used_is_taken_back_with_the_reason(key, typed, reason):
    explorer = lk.explore(n=37)
    control = explorer.controls[key]
    before = control.value, control.box.value, drawn(explorer)
    for _ in range(2):
        control.box.value = typed
        assert (control.value, control.box.value, drawn(explorer)) == before
        assert reason in explorer.text
        explorer.redraw()
        assert reason not in explorer.text


@pytest.mark.parametrize(
    "key, typed, value",
    [
        ("steps", "400,000", 400_000),
        ("steps", "４００", 400),
        ("steps", "４００，０００", 400_000),
        *(("lam", typed, 1e-3) for typed in ("0。001", "０．００１", "０。００１　", "１ｅ－３")),
        ("lam", "10^-3", 1e-3),
        ("lam", "3×10⁻⁶", 3e-6),
        ("lam", " 2.5 * 10**(−4)", 2.5e-4),
        ("lr", "0.10", 0.1),
        *(("lam", number(value), value) for value in (1e-5, 2.04e13, 1230.0)),
    ],
)
def test_a_number_is_taken_as_the_notebooks_write_it(key, typed, value):
    explorer = explorers.descent()
    box = explorer.controls[key].box
    box.value = typed
    assert explorer.controls[key].value == value
    assert explorer.view.frame["controls"][box.model_id] == ["value", box.value]


@pytest.mark.parametrize("typed", ["0", "-1"])
def test_a_learning_rate_must_be_above_zero(typed):
    explorer = explorers.descent()
    explorer.controls["lr"].box.value = typed
    assert f"rate must be a number above 0, and at most 1e+100; got {typed}." in explorer.text


def test_a_list_of_lines_is_taken_with_full_width_punctuation():
    assert picker._option("drop", "１４，15、16；17") == [14, 15, 16, 17]
    assert picker._option("missing", "－9。5") == [-9.5]


@pytest.mark.parametrize("start", [{"degree": 26}, {"n": 2.5}, {"lam": -1}, {"lam": "big"}])
def test_a_bad_start_is_refused(start):
    with pytest.raises(ValueError, match="must be a .*number from"):
        lk.explore(**start)


def test_a_start_for_a_control_that_is_not_there_is_refused():
    with pytest.raises(TypeError, match="no control 'n'; choose from degree, lam"):
        lk.explore(YEARS, YEARS, n=5)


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
    assert "Diverging" in explorers.descent(lr=2).text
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
    path = re.findall(r'd="(m[^"]*)" stroke-width="1.44"', explorer.view.frame["panels"])[0]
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


def test_a_refusal_is_shown():
    assert "every x is 1" in lk.explore([1, 1, 1], [1, 2, 3]).text


def test_an_unexpected_error_is_shown_and_raised():
    explorer = lk.explore()
    explorer.scene = lambda draw, **values: 1 / 0
    with pytest.raises(ZeroDivisionError):
        explorer.controls["degree"].value = 2
    assert "ZeroDivisionError" in explorer.text and explorer.frame.panels == []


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


@pytest.mark.parametrize("make", [*RIGHT, lambda solve: lk.explore(solve=solve)])
def test_an_endless_loop_is_stopped(make, monkeypatch):
    def endless(*_):
        while True:
            pass

    monkeypatch.setattr(yours, "SECONDS", 0.1)
    assert "wait only 0.1 seconds" in make(endless).frame.alarm


def test_the_comparison_runs_the_cg_that_notebook_6_teaches():
    text = explorers.everything(method="conjugate gradients").text
    textbook = lk.conjugate_gradient(*UNIT.draw(0), 9, 1e-5, precondition=False)
    assert f"converged at step {textbook.arrival[1]}" in text and textbook.arrival[1] > 5


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n, degree", [(10, 9), (10, 25), (15, 14), (25, 25)])
@pytest.mark.parametrize("method", ["conjugate gradients", "gradient descent, 400,000 steps"])
def test_no_method_seems_to_resist_overfitting(seed, n, degree, method):
    frame = explorers.everything(seed, n=n, degree=degree, lam=0, method=method).frame
    curves = {line.label: line for line in frame.panels[0].lines}
    best = lk.ols(*UNIT.but(n=n).draw(seed), degree)
    target = best(curves["closed form"].x)
    np.testing.assert_allclose(curves["closed form"].y, target)
    if abs(curves["this method"].y - target).max() > 0.02 * abs(target).max():
        assert "closed form" in frame.alarm
        assert ("rounding" in frame.alarm) == (method == "conjugate gradients")


@pytest.mark.parametrize("steps", [50, 100, 200])
def test_divergence_is_not_dated_to_the_last_step(steps):
    text = explorers.descent(lr=1.2, steps=steps).text
    fit = lk.gradient_descent(*lk.make_data(15), 5, lr=1.2, steps=steps)
    assert f"Diverging: the training RMS is {fit.rms:.3f}" in text and "at step" not in text


def test_whatever_is_off_the_plot_is_marked():
    def marks(explorer, panel):
        return {(arrow, colour) for arrow, _, _, colour in explorer.frame.panels[panel].arrows()}

    gone = explorers.descent(lr=1.2, steps=1000)
    assert marks(gone, 0) and marks(gone, 1) == {("▲", ROLES["gradient_descent"])}
    assert OFF_THE_PLOT in drawn(gone) and OFF_THE_PLOT not in drawn(explorers.descent())
    assert ("▼", ROLES["training"]) in marks(lk.explore(degree=9), 1)
    assert ("◀", ROLES["conjugate_gradient"]) in marks(explorers.conjugate(step=0), 1)
    assert marks(explorers.descent_path(), 1) == set()  # its contours always leave the plot
