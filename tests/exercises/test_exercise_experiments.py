"""The student's own experiments print true numbers, and say what is wrong when they cannot."""

import time

import numpy as np
import pytest

from labkit import explorers
from labkit.data import make_data
from labkit.exercises import (
    check,
    count_steps,
    more_data,
    overfit,
    race,
    reveal,
    show_data,
    show_weights,
    side_by_side,
    study_data,
    try_out,
)
from labkit.exercises.study import DEGREES, LAMS, hidden_setting
from labkit.experiments import UNIT, WIDE
from labkit.plots.picture import UNSEEN


class Page:
    """What an experiment showed: its Markdown with the marks, and its figures' axes."""

    def __init__(self):
        self.texts = []
        self.marks = []
        self.axes = []

    def publish(self, data, metadata):
        self.texts.append(data["text/markdown"])
        self.marks.append(metadata["labkit"])

    @property
    def rows(self):
        [table] = [text for text in self.texts if text.startswith("|")]
        header, _rule, *body = table.splitlines()
        return [line[2:-2].split(" | ") for line in (header, *body)]

    @property
    def words(self):
        return f"{self.texts} {self.marks}"


@pytest.fixture
def page(monkeypatch):
    shown = Page()
    monkeypatch.setenv(UNSEEN, "1")
    monkeypatch.setattr("IPython.display.publish_display_data", shown.publish)
    monkeypatch.setattr("labkit.plots.style.finish", shown.axes.append)
    for module in "comparing", "generating", "grids", "overfitting", "study":
        monkeypatch.setattr(f"labkit.exercises.{module}.display", lambda figure: None)
    return shown


def values(cells):
    return [float(cell.replace("−", "-").replace(",", "")) for cell in cells]


def generator(noise=lambda rng, sigma, n: rng.normal(0, sigma, n), spaced=np.linspace):
    def generate(f, low, high, n, sigma, rng):
        x = spaced(low, high, n)
        return x, f(x) + noise(rng, sigma, n)

    return generate


def solve(X, y, lam):
    stacked = np.vstack([X, np.sqrt(lam) * np.eye(X.shape[1])])
    return np.linalg.lstsq(stacked, np.r_[y, np.zeros(X.shape[1])], rcond=None)[0]


def descend(X, y, lam, lr, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - lr * (X.T @ (X @ w - y) + lam * w) / len(y)
    return w


def cg(X, y, lam):
    A = X.T @ X + lam * np.eye(X.shape[1])
    r = p = b = X.T @ y
    w = 0 * b
    while r @ r > 1e-24 * (b @ b):
        alpha = r @ r / (p @ A @ p)
        w, new = w + alpha * p, r - alpha * A @ p
        r, p = new, new + new @ new / (r @ r) * p
        yield w


def truth(setting, x, y, degree, lam):
    """The training RMS, the test RMS and ‖w‖, by NumPy alone."""
    w = solve(np.vander(x, degree + 1), y, lam)
    distance = np.polyval(w, setting.grid) - setting.f(setting.grid)
    training = np.sqrt(np.mean((np.polyval(w, x) - y) ** 2))
    return [training, np.sqrt(np.mean(distance**2) + setting.noise**2), np.linalg.norm(w)]


def printed(expected):
    """Equal, to three decimals or three digits."""
    return pytest.approx(expected, rel=5e-3, abs=5e-4)


def box_muller(rng, sigma, n):
    return sigma * np.sqrt(-2 * np.log(rng.random(n))) * np.cos(2 * np.pi * rng.random(n))


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng, sigma, n: rng.normal(scale=sigma, size=n),
        lambda rng, sigma, n: -sigma * rng.standard_normal(n),
        lambda rng, sigma, n: [rng.normal(0, sigma) for _ in range(n)],
        box_muller,
    ],
)
def test_any_gaussian_noise_from_the_given_generator_passes(noise):
    assert check("generator", generator(noise)).passed


@pytest.mark.parametrize(
    "attempt, words",
    [
        (generator(lambda rng, s, n: rng.normal(0, s**2, n)), "size of the variance"),
        (generator(lambda rng, s, n: rng.normal(0, s**0.5, n)), "has variance σ"),
        (generator(lambda rng, s, n: rng.uniform(-s, s, n) * 3**0.5), "not Gaussian"),
        (generator(lambda rng, s, n: s * rng.random(n)), "not Gaussian"),
        (generator(lambda rng, s, n: rng.normal(0, s)), "share one noise value"),
        (generator(lambda rng, s, n: rng.normal(s, s, n)), "where 0 and 0.4 were wanted"),
        (generator(lambda rng, s, n: 0), "no noise"),
        (generator(lambda rng, s, n: rng.normal(0, 0.1, n)), "With `sigma = 0`"),
        (generator(lambda rng, s, n: np.random.default_rng().normal(0, s, n)), "`rng` that is"),
        (generator(lambda rng, s, n: np.random.default_rng(7).normal(0, s, n)), "`rng` that is"),
        (generator(spaced=lambda a, b, n: np.arange(a, b, (b - a) / n)), "short of `high`"),
        (generator(spaced=lambda a, b, n: np.linspace(0, 1, n)), "from `low` to `high`"),
        (generator(spaced=lambda a, b, n: np.linspace(a, b)), "`n = 4`"),
        (lambda f, a, b, n, s, rng: np.zeros(n), "`return x, y`"),
        (lambda *case: None, "`return x, y`"),
        (lambda *case: (..., ...), "Not attempted"),
        (lambda *case: ..., "Not attempted"),
        (lambda f, a, b, n, s, rng: make_data(n, s, f, (a, b), seed=rng.integers(99)), "borrowed"),
    ],
)
def test_a_generators_slip_is_named(attempt, words):
    verdict = check("generator", attempt)
    assert not verdict.passed and words in repr(verdict)


@pytest.mark.parametrize("seed", [0, "21B03001"])
def test_the_students_points_are_those_of_the_experiments(page, seed):
    show_data(generator(), UNIT, seed)
    np.testing.assert_allclose(page.axes[0].lines[-1].get_data(), UNIT.draw(seed))
    assert values(page.rows[2][1:]) == pytest.approx(UNIT.draw(seed)[1], abs=0.005)
    assert "these very points" in page.words


@pytest.mark.parametrize("generate, setting", [(generator(box_muller), UNIT), (generator(), WIDE)])
def test_other_points_are_not_said_to_be_the_same(page, generate, setting):
    show_data(generate, setting, 0)
    assert "these very points" not in page.words and "differ from these" in page.words


def test_try_out_gives_both_errors_and_the_norm(page):
    try_out(solve, UNIT, 1, n=[10], degree=[9], lam=[0, 0.01])
    for lam, row in zip([0, 0.01], page.rows[1:], strict=True):
        assert values(row[1:5]) == printed([lam, *truth(UNIT, *UNIT.draw(1), 9, lam)])
    assert "no penalty" in page.axes[0].get_legend_handles_labels()[1]


def test_the_loss_curves_are_the_students_and_one_leaves_the_panel(page):
    try_out(descend, UNIT, 0, n=[10], degree=[3], lam=[0], lr=[0.5, 1.4], steps=[200])
    x, y = UNIT.draw(0)
    X = np.vander(x, 4, increasing=True)
    stable, unstable, _least = page.axes[1].lines
    steps, losses = stable.get_data()
    assert steps[[0, -1]].tolist() == [1, 200]
    expected = [np.sum((X @ descend(X, y, 0, 0.5, k) - y) ** 2) / 2 for k in steps]
    assert losses == pytest.approx(expected)
    assert unstable.get_ydata()[0] < page.axes[1].get_ylim()[1] < unstable.get_ydata()[-1]
    assert "diverges" in unstable.get_label() and page.rows[2][2] == "diverges"


def test_the_weights_are_in_rising_powers(page):
    show_weights(solve, UNIT, 0, degree=[1, 3])
    assert values(row[2] for row in page.rows[1:]) == printed(np.polyfit(*UNIT.draw(0), 3)[::-1])
    assert [row[1] for row in page.rows[3:]] == ["–", "–"]


def medians(setting, degree):
    draws = [setting.draw(0), *setting.draws(24, 0)]
    return np.median([truth(setting, x, y, degree, 0)[:2] for x, y in draws], axis=0)


def test_overfitting_against_the_degree(page):
    overfit({"OLS": solve}, UNIT, 0, top=3)
    assert values(row[-1] for row in page.rows[1:3]) == printed(medians(UNIT, 3))


def test_overfitting_against_n(page):
    more_data({"OLS": solve}, UNIT, 0, degree=9, n=[40, 12])
    assert page.rows[0] == ["N", "12", "40"]
    assert values(row[-1] for row in page.rows[1:3]) == printed(medians(UNIT.but(n=40), 9))


def best_pair(seed):
    x, y = study_data(seed)
    scores = {(m, k): truth(hidden_setting(seed), x, y, m, k)[1] for m in DEGREES for k in LAMS}
    pair = min(scores, key=scores.get)
    return pair, scores[pair]


def test_students_have_different_best_pairs():
    pairs = [best_pair(seed)[0] for seed in range(20)]
    assert len(set(pairs)) > len(pairs) / 2


def test_reveal_compares_with_the_best_on_the_grid(page):
    reveal(solve, 3, degree=np.int64(4), lam=0.01)
    _header, mine, best = page.rows
    assert values(mine[4:]) == printed(truth(hidden_setting(3), *study_data(3), 4, 0.01))
    assert float(best[5]) == printed(best_pair(3)[1])
    x, y = study_data(3)
    X = np.vander(x, 5)
    misses = [X[i] @ solve(np.delete(X, i, 0), np.delete(y, i), 0.01) - y[i] for i in range(20)]
    assert float(mine[3]) == printed(np.sqrt(np.mean(np.square(misses))))


def test_reveal_copes_with_a_fit_through_every_point(page):
    reveal(solve, 3, degree=19, lam=0)
    assert page.rows[1][1] == "19" and "nan" not in page.rows[1]


@pytest.mark.parametrize(
    "degree, lam, words",
    [
        (..., 0.1, "once you have chosen"),
        (3, ..., "once you have chosen"),
        *((degree, 0, "from 0 to 19") for degree in (-1, 2.5, 20, "3", [3], np.arange(3), None)),
        *((3, lam, "not its exponent") for lam in (-4, np.nan, np.inf, "1e-4", [0.1])),
    ],
)
def test_reveal_gives_nothing_away_without_a_pair(page, degree, lam, words):
    reveal(solve, 0, degree=degree, lam=lam)
    [said] = page.texts
    assert words in said and not page.axes


def from_the_start(X, y, lam):
    yield np.zeros(X.shape[1])
    yield from cg(X, y, lam)


@pytest.mark.parametrize("mine, count", [(cg, "3"), (from_the_start, "3"), (solve, "not counted")])
def test_the_race_counts_each_solvers_steps(page, mine, count):
    race(mine, {"GD": descend}, UNIT, 0, degree=2, lam=0.01)
    x, y = UNIT.draw(0)
    X = np.vander(x, 3, increasing=True)
    low, _, high = np.linalg.eigvalsh((X.T @ X + 0.01 * np.eye(3)) / 10)
    best = solve(X, y, 0.01)
    steps = int(*values([page.rows[2][1].removeprefix("≤ ")]))
    gaps = [descend(X, y, 0.01, 2 / (low + high), k) - best for k in (steps, steps // 2)]
    assert np.linalg.norm(gaps[0]) < 1e-3 * np.linalg.norm(best) < np.linalg.norm(gaps[1])
    assert page.rows[1][:2] == ["CG", count] and page.rows[2][1].startswith("≤")
    least = (np.sum((X @ best - y) ** 2) + 0.01 * best @ best) / 2
    assert values(row[2] for row in page.rows[1:]) == printed([least] * 3)


@pytest.mark.parametrize("steps, words", [(5, "preset; not converged"), (900, "preset; converged")])
def test_descents_steps_are_called_a_budget(page, steps, words):
    side_by_side({"OLS": solve, "GD": descend}, UNIT, 0, degree=1, lam=0.1, lr=0.5, steps=steps)
    assert words in page.rows[2][2] and "a different loss" in page.words


@pytest.mark.parametrize("n, words", [([10], "(10 evenly"), ([5, 10, 60], "(5, 10 and 60 evenly")])
def test_a_caption_lists_the_sizes(page, n, words):
    try_out(solve, UNIT, 0, n=n, degree=[1])
    assert words in page.words


def test_a_figure_leaves_the_setting_to_its_table(page, monkeypatch):
    captions = []
    monkeypatch.setattr("labkit.plots.figure", lambda *_, caption, **look: captions.append(caption))
    try_out(solve, UNIT, 0, n=[10], degree=[1])
    [caption] = captions
    assert "solve" in caption and "evenly" not in caption and "evenly" in page.words


def test_descents_table_gives_its_gap_its_limit_and_kappa(page):
    try_out(descend, UNIT, 0, n=[10], degree=[1], lam=[0.1], lr=[0.5], steps=[10])
    x, y = UNIT.draw(0)
    X = np.vander(x, 2, increasing=True)
    low, high = np.linalg.eigvalsh((X.T @ X + 0.1 * np.eye(2)) / 10)
    best = solve(X, y, 0.1)
    gap = np.linalg.norm(descend(X, y, 0.1, 0.5, 10) - best) / np.linalg.norm(best)
    assert page.rows[1][-2] == f"{gap:.2g}"
    assert f"η = {2 / high:.4g}, and the condition number is {high / low:.2g}." in page.words


EXPERIMENTS = {
    "show_data": lambda f: show_data(f, UNIT, 0),
    "try_out": lambda f: try_out(f, UNIT, 0, n=[10], degree=[1], lr=[0.1], steps=[20]),
    "show_weights": lambda f: show_weights(f, UNIT, 0, degree=[1]),
    "overfit": lambda f: overfit({"OLS": f}, UNIT, 0, top=1),
    "more_data": lambda f: more_data({"OLS": f}, UNIT, 0, degree=1, n=[10]),
    "reveal": lambda f: reveal(f, 0, degree=1, lam=0),
    "race": lambda f: race(f, {}, UNIT, 0, degree=1, lam=0),
    "side_by_side": lambda f: side_by_side({"CG": f}, UNIT, 0, degree=1, lam=0),
    "count_steps": lambda f: count_steps({"GD": f}, UNIT, 0, n=[10, 20], degree=[1, 2], lam=0),
}


def raising(*case):
    raise NotImplementedError


@pytest.mark.parametrize("unwritten", [lambda *case: ..., raising])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_unwritten_function_gives_only_a_hint(page, name, unwritten):
    EXPERIMENTS[name](unwritten)
    assert page.marks == [{"role": "hint"}] and not page.axes


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_failure_is_given_its_reason_once(page, name):
    EXPERIMENTS[name](lambda *case: 1 / 0)
    assert "".join(page.texts).count("ZeroDivisionError") == 1


def test_the_experiments_run_without_noise(page):
    exact = UNIT.but(noise=0)
    show_data(generator(), exact, 0)
    overfit({"OLS": solve}, exact, 0, top=0)
    try_out(descend, exact, 0, n=[3], degree=[3], lr=[0.5], steps=[10])
    assert len(page.axes) == 5


def test_the_sliders_call_a_slow_solver_slow(monkeypatch):
    def slow(X, y, lam):
        for _ in range(100):
            time.sleep(0.01)
        return solve(X, y, lam)

    monkeypatch.setattr("labkit.explorers.yours.SECONDS", 0.05)
    alarm = explorers.your_ridge(slow).frame.alarm
    assert "only slow" in alarm and "ever end" not in alarm


@pytest.mark.parametrize("old", [lambda *case: ..., lambda *case: 1 / 0, lambda X, y, lam: X[0]])
def test_the_sliders_say_to_run_their_cell_again(old):
    assert "run this cell again" in explorers.your_ols(old).frame.status.lower()
