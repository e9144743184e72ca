"""Every explorer, with every control at both its ends."""

import gc
import io
import itertools
import weakref
from types import SimpleNamespace

import ipywidgets
import numpy as np
import pytest
from PIL import Image

import labkit as lk
from labkit import explorers
from labkit.explorers import controls, live

YEARS = np.arange(1990.0, 2000)
MAKERS = {name: getattr(explorers, name) for name in explorers.__all__ if name != "Explorer"}
MAKERS["own_data"] = lambda: explorers.own_data(YEARS, np.sqrt(YEARS - 1989), "$a$", "b_$")


def ends(control):
    if isinstance(control, ipywidgets.IntSlider):
        return [control.min, control.max]
    if isinstance(control, ipywidgets.Dropdown):
        return control.options
    return [control.options[0][1], control.options[-1][1]]


def pixels(explorer):
    return np.asarray(Image.open(io.BytesIO(explorer.png)))


def limits(explorer):
    return [ax.axis() for ax in explorer.stage.figure.axes]


@pytest.mark.parametrize("name", MAKERS)
def test_each_control_changes_the_picture_and_the_axes_hold_still(name):
    explorer = MAKERS[name]()
    first, axes = pixels(explorer), limits(explorer)
    for control in explorer.controls.values():
        original, seen = control.value, set()
        for value in ends(control):
            control.value = value
            seen.add(explorer.png)
        assert len(seen) == len(ends(control))
        control.value = original
    assert np.array_equal(pixels(explorer), first)  # the noise stayed, and nothing was left behind
    assert limits(explorer) == axes
    if explorer.button in explorer.box.children:
        explorer.button.click()
        assert not np.array_equal(pixels(explorer), first)


@pytest.mark.parametrize("name", MAKERS)
def test_every_corner_has_a_fit(name):
    explorer = MAKERS[name]()
    for corner in itertools.product(*map(ends, explorer.controls.values())):
        for control, value in zip(explorer.controls.values(), corner):
            control.value = value
        numbers = explorer.text
        assert "nan" not in numbers and ("RMS" in numbers or "Diverged" in numbers)


def test_explore_shows_the_numbers_of_the_same_fit():
    explorer = lk.explore(seed=3)
    assert list(explorer.controls) == ["degree", "n", "lam"]
    for name, value in {"degree": 6, "n": 30, "lam": 1e-3}.items():
        explorer.controls[name].value = value
    fit = lk.ridge(*lk.make_data(30, seed=3), 6, 1e-3)
    assert f"training RMS {fit.rms:.3f}" in explorer.text
    training = explorer.stage.right.lines[0].get_ydata()
    assert training[6] == pytest.approx(fit.rms)


def test_two_explorers_share_nothing():
    one, other = lk.explore(), lk.explore()
    before = other.png
    one.controls["degree"].value = 2
    one.button.click()
    other.redraw()
    assert other.png == before != one.png


def test_divergence_and_refusal_are_written_on_the_picture():
    explorer = explorers.descent()
    explorer.controls["lr"].value = 2.0
    assert "Diverged" in explorer.text and "above the limit" in explorer.text
    explorer = lk.explore([1, 1, 1], [1, 2, 3])
    assert "No fit" in explorer.text and "every x is" in explorer.text


def test_other_errors_are_shown_and_raised():
    explorer = live.Explorer(
        lambda stage: lambda seed, k: (str(1 / k), ""), 0, k=controls.degree(1)
    )
    with pytest.raises(ZeroDivisionError):
        explorer.controls["k"].value = 0
    assert "ZeroDivisionError" in explorer.text


def test_running_a_cell_again_frees_its_figure(monkeypatch):
    shell = SimpleNamespace(user_ns={})
    monkeypatch.setattr(live, "get_ipython", lambda: shell)

    def run(cell, request, name=None):
        shell.parent_header = {"metadata": {"cellId": cell}, "header": {"msg_id": request}}
        explorer = shell.user_ns[name or f"_{request}"] = explorers.data()
        explorer._ipython_display_()
        return weakref.ref(explorer.stage.figure)

    figures = [run("a", "1"), run("b", "2"), run("a", "3"), run("c", "4", "mine"), run("c", "5")]
    gc.collect()
    assert [figure() is not None for figure in figures] == [False, True, True, True, True]
