"""The geometry of the contour pictures, read back from their axes."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import labkit as lk
from labkit import plots

x, y = lk.make_data(20, seed=0)
X = np.vander(x, 2, increasing=True)
BEST = np.linalg.lstsq(X, y)[0]
STARTS = [(0, 0), (3, -1)]


def drawn(panel):
    ax = Figure().add_subplot()
    panel(ax)
    return ax, {line.get_label(): line.get_xydata() for line in ax.lines}


def cg_from(start):
    return lk.conjugate_gradient(x, y, 1, precondition=False, start=start)


def rings(broken_line):
    pieces = np.split(broken_line, np.flatnonzero(np.isnan(broken_line[:, 0])) + 1)
    return [piece[:-1] for piece in pieces[:-1]]


def cosine(one, other):
    u, v = one[-1] - one[0], other[-1] - other[0]
    return u @ v / np.linalg.norm(u) / np.linalg.norm(v)


def loss(w):
    return np.sum((w @ X.T - y) ** 2, axis=-1) / 2


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("stretched, right, oblique", [(False, "r₁", "p₁"), (True, "p₁", "r₁")])
def test_stretching_moves_the_right_angle_to_cgs_direction(start, stretched, right, oblique):
    ax, lines = drawn(plots.conjugacy(x, y, cg_from(start), stretched=stretched))
    assert ax.get_aspect() == 1
    assert cosine(lines["p₀"], lines[right]) == pytest.approx(0, abs=1e-9)
    assert cosine(lines["p₀"], lines[oblique]) != pytest.approx(0, abs=1e-3)
    assert cosine(lines["_corner"][:2], lines["_corner"][1:]) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("start", STARTS)
def test_each_step_leaves_a_contour_of_the_loss_which_is_a_circle_once_stretched(start):
    _, plain = drawn(plots.conjugacy(x, y, cg_from(start)))
    _, stretched = drawn(plots.conjugacy(x, y, cg_from(start), stretched=True))
    assert plain["p₀"][0] == pytest.approx(start)
    assert plain["p₁"][1] == pytest.approx(BEST)
    for k, step in enumerate(["p₀", "p₁"]):
        level = loss(plain[step][0])
        assert loss(rings(plain["_contours"])[k]) == pytest.approx(level)
        z = np.vstack([rings(stretched["_contours"])[k], stretched[step][0]])
        assert np.sum(z**2, axis=1) / 2 == pytest.approx(level - loss(BEST))


@pytest.mark.parametrize("start", STARTS)
def test_contours_pass_through_the_start_and_frame_it_with_the_minimum(start):
    ax, _ = drawn(plots.contours(x, y, {"CG": cg_from(start)}))
    level = loss(np.array(start))
    assert any(np.allclose(loss(ring), level) for ring in rings(ax.lines[0].get_xydata()))
    assert ax.viewLim.contains(*start) and ax.viewLim.contains(*BEST)
