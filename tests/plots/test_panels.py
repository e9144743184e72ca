"""What a panel draws, read back from its axes."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import labkit as lk
from labkit import plots

x, y = lk.make_data(20, seed=0)
FITS = {
    "OLS": lk.ols(x, y, 3),
    "GD": lk.gradient_descent(x, y, 3, steps=50),
    "CG": lk.conjugate_gradient(x, y, 3),
}


def lines_of(panel):
    ax = Figure().add_subplot()
    panel(ax)
    return {line.get_label(): line for line in ax.lines}


def test_a_closed_form_among_loss_curves_leaves_each_method_its_colour():
    lines = lines_of(plots.loss_curves(FITS))
    colours = {label: line.get_color() for label, line in lines.items()}
    assert colours == {"OLS": plots.OLS, "GD": plots.GD, "CG": plots.CG}


@pytest.mark.parametrize("best", [None, 0.01])
def test_a_closed_form_is_a_level_line_as_long_as_the_longest_run(best):
    steps, losses = lines_of(plots.loss_curves(FITS, best))["OLS"].get_data()
    residuals = np.polyval(np.polyfit(x, y, 3), x) - y
    assert losses == pytest.approx(residuals @ residuals / 2 - (best or 0))
    assert (steps[0], steps[-1]) == (1, 50)
