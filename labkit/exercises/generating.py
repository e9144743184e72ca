"""The exercise of generating noisy data, and the experiment that shows the student's points."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.axes import Axes

from .. import plots
from ..data import Seed, make_data, noise_generator
from ..experiments import Setting
from ..language import _, joined
from ..numerics import Array, NotWritten, failure
from ..plots.picture import Panel
from ..text import say, table
from .checker import Case, Exercise, Function, Unusable
from .guard import guarded
from .running import brief, experiment, quietly

MANY = 20_000  # points, enough to tell a distribution by
SLACK = 0.05  # in units of σ: seven standard errors of the mean of so many, ten of the deviation
GAUSSIAN_KURTOSIS = 3  # uniform noise has 1.8
KURTOSIS_SLACK = 0.3  # nine standard errors
MOST_TABULATED = 10  # points; more would not fit across a page
SAMPLE = 2000  # points for the histogram


def _points(result: Any, n: int) -> tuple[Array, Array]:
    """A generator's result as x and y."""
    try:
        parts = [result] if result is ... else list(result)
        if any(part is ... for part in parts):
            raise NotImplementedError
        x, y = (np.asarray(part, dtype=float).ravel() for part in parts)
    except (TypeError, ValueError):
        raise Unusable(_("Return the two arrays of numbers, as in `return x, y`.")) from None
    if not len(x) == len(y) == n:
        raise Unusable(
            _(
                "With `n = {n}`, your x has length {x} and your y has length {y}.",
                n=n,
                x=len(x),
                y=len(y),
            )
        )
    return x, y


def _spacing_fault(x: Array, low: float, high: float) -> str:
    if np.allclose(x, np.linspace(low, high, len(x))):
        return ""
    if np.allclose(x, np.linspace(low, high, len(x), endpoint=False)):
        return _("Your x stops short of `high`. Both ends of the interval should be included.")
    return _("Your x should run from `low` to `high` in equal steps.")


def _noise_fault(noise: Array, sigma: float) -> str:
    """What sets many values apart from independent draws of N(0, σ²), if anything."""
    size = noise.std()
    if np.allclose(noise, 0):
        return _("Your y has no noise.")
    if np.allclose(noise, noise[0]):
        return _("All your points share one noise value. Draw `n` values, one for each point.")
    kurtosis = np.mean((noise - noise.mean()) ** 4) / size**4
    if not abs(kurtosis - GAUSSIAN_KURTOSIS) < KURTOSIS_SLACK:
        return _("Your noise is not Gaussian. Is it uniform? Look at `rng.normal`.")
    if np.isclose(size, sigma**2, rtol=SLACK):
        return _("Your noise has the size of the variance. What does NumPy's `scale` stand for?")
    if np.isclose(size, sigma**0.5, rtol=SLACK):
        return _("Your noise has variance σ, but σ is meant to be its standard deviation.")
    if abs(size - sigma) > SLACK * sigma or abs(noise.mean()) > SLACK * sigma:
        return _(
            "With `sigma = {sigma}`, your noise has mean {mean:.2f} and standard deviation "
            "{size:.2f}, where 0 and {sigma} were wanted.",
            sigma=sigma,
            mean=noise.mean(),
            size=size,
        )
    return ""


def _fault(generate: Function, case: Case) -> str:
    f, low, high, n, sigma, rng = case

    def points(source: np.random.Generator) -> tuple[Array, Array]:
        return _points(generate(f, low, high, n, sigma, copy.deepcopy(source)), n)

    x, y = points(rng)
    if fault := _spacing_fault(x, low, high):
        return fault
    if sigma == 0:
        is_exact = np.allclose(y, f(x))
        return "" if is_exact else _("With `sigma = 0`, y should be `f(x)`, for the `f` given.")
    if fault := _noise_fault(y - f(x), sigma):
        return fault
    repeats = np.array_equal(y, points(rng)[1])
    follows = not np.array_equal(y, points(np.random.default_rng(n))[1])
    if not (repeats and follows):
        return _("Draw the noise from the `rng` that is given, so that the seed decides the data.")
    return ""


class Generating(Exercise):
    """Noise can be drawn in many right ways, so it is judged by its distribution."""

    def _run(self, function: Function, case: Case, steps: int | None = None) -> Any:
        if fault := _fault(function, case):
            raise Unusable(fault)
        return np.array(True)


def _generate(
    f: Callable, low: float, high: float, n: int, sigma: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    x = np.linspace(low, high, n)
    return x, f(x) + rng.normal(0, sigma, n)


EXERCISES = {
    "generator": Generating(
        _generate,
        [
            (np.cos, -1, 2, 4, 0, np.random.default_rng(0)),
            (np.sin, 0, 5, MANY, 0.4, np.random.default_rng(1)),
            (np.square, -2.5, 1.5, MANY, 3.0, np.random.default_rng(2)),
        ],
        {},
        lenders=(make_data,),
    )
}


def _draw(generate: Function, setting: Setting, seed: Seed) -> tuple[Array, Array]:
    """The student's points, from the random numbers that `setting.draw(seed)` uses."""
    with guarded():
        result = generate(
            setting.f, *setting.domain, setting.n, setting.noise, noise_generator(seed)
        )
    x, y = _points(result, setting.n)
    if not np.isfinite([x, y]).all():
        raise Unusable(_("Your result is not all numbers."))
    return x, y


def _histogram(noise: Array, sigma: float) -> Panel:
    def draw(ax: Axes) -> None:
        ax.hist(noise, bins=30, density=True, color=plots.TRAINING, label=_("my noise"))
        at = np.linspace(-4 * sigma, 4 * sigma, 200)
        density = np.exp(-((at / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))
        ax.plot(at, density, color=plots.GUIDE, lw=1.5, label="N(0, σ²)")
        ax.set(xlabel="y − f(x)", ylabel=_("density"))
        ax.legend(loc="upper right")

    return draw


@experiment()
def show_data(generate: Function, setting: Setting, seed: Seed) -> None:
    """Tabulate and draw the points from your `generate(f, low, high, n, sigma, rng)`."""
    even = setting.but(spacing="even")
    try:
        x, y = _draw(generate, even, seed)
        many_x, many_y = _draw(generate, even.but(n=SAMPLE), seed)
    except NotImplementedError:
        raise NotWritten from None
    except Unusable as error:
        return say(str(error))
    except (Exception, SystemExit) as error:
        return say(_("The generator failed: {error}", error=brief(failure(error))))

    ran = _("The points from my generator: {setting}.", setting=even)
    noise = y - setting.f(x)
    notes = [
        _(
            "Their noise has mean {mean} and standard deviation {size}.",
            mean=_decimals(noise.mean(), 3),
            size=_decimals(noise.std(), 3),
        )
    ]
    if len(x) > MOST_TABULATED:
        notes.append(_("The first {count} are listed.", count=MOST_TABULATED))
    if np.allclose([x, y], setting.draw(seed)):
        notes.append(_("The later experiments with this N use these very points."))
    else:
        quietly(_("The later experiments draw their own points, which differ from these."))
    lines = {"x": x, "f(x)": setting.f(x), "y": y, _("noise"): noise}
    header, *rows = [
        [name, *(_decimals(value, 2) for value in values[:MOST_TABULATED])]
        for name, values in lines.items()
    ]
    table(header, rows, caption=joined(ran, *notes))

    panels = [plots.curves(x, y, setting=even)]
    shown = _("The points from my generator.")
    if setting.noise:
        panels.append(_histogram(many_y - setting.f(many_x), setting.noise))
        right = _(
            "Right: the noise in {count:,} such points, and its density in theory.", count=SAMPLE
        )
        shown = joined(shown, right)
    display(plots.figure(*panels, caption=shown))


def _decimals(value: float, places: int) -> str:
    rounded = round(value, places) or 0  # never −0
    return f"{rounded:.{places}f}".replace("-", "−")
