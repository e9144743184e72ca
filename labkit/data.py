"""Noisy samples of a known curve."""

import zlib

import numpy as np

from .numerics import Array, Function, checks

Seed = int | str | tuple[int | str, ...]


def sine(x: Array) -> Array:
    """The lab's default curve, sin 2πx."""
    return np.sin(2 * np.pi * x)


class _TextSeed(int):
    """A number to NumPy, and its text to a reader."""

    text: str

    def __repr__(self) -> str:
        return self.text


def as_seed(seed: int | str) -> int:
    """A seed that NumPy accepts too. Text gives the same number on every machine.

    Examples
    --------
    >>> as_seed("21B03001"), int(as_seed("21B03001")), int(as_seed("0012"))
    (21B03001, 117617272, 12)
    """
    if not isinstance(seed, str):
        return checks.whole(seed, "seed")
    text = seed.strip()
    if not text:
        raise ValueError("the seed is empty; give a whole number, or text such as a student number")
    number = _TextSeed(text if text.isdecimal() else zlib.crc32(text.encode()))
    number.text = text
    return number


def seeds(seed: Seed) -> list[int]:
    """Check a seed: one whole number or text, or a tuple of them such as (seed, trial)."""
    return [as_seed(part) for part in (seed if isinstance(seed, tuple) else (seed,))]


def noise_generator(seed: Seed) -> "np.random.Generator":
    """The random numbers from which `make_data` draws this seed's noise."""
    return np.random.default_rng([2, *seeds(seed)])


def make_data(
    n: int = 10,
    noise: float = 0.1,
    f: Function = sine,
    domain: tuple[float, float] = (0, 1),
    spacing: str = "even",
    seed: Seed = 0,
) -> tuple[Array, Array]:
    """Sample `f` at `n` points of `domain` and add Gaussian noise; x comes back sorted.

    Parameters
    ----------
    noise
        The noise's standard deviation, σ.
    spacing
        "even", or "random" for uniform draws.
    seed
        x and the noise have a stream each, so changing `n` or `noise` keeps the draws made.

    Examples
    --------
    >>> make_data(3, noise=0, f=np.square, domain=(0, 2))
    (array([0., 1., 2.]), array([0., 1., 4.]))
    """
    n = checks.whole(n, "n", 1)
    noise = checks.amount(noise, "noise")
    ends, low, high = checks.column(domain, "domain")
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise ValueError(f"domain must be (low, high), with low below high; got {domain!r}")
    if spacing not in ("even", "random"):
        raise ValueError(f"spacing must be 'even' or 'random'; got {spacing!r}")
    for_x = np.random.default_rng([1, *seeds(seed)])
    for_noise = noise_generator(seed)
    x = np.linspace(low, high, n) if spacing == "even" else for_x.uniform(low, high, n)
    try:
        y = f(x) + noise * for_noise.standard_normal(n)
    except TypeError as error:
        raise ValueError(f"f must take an array, as np.cos does: {error}") from error
    order = np.argsort(x)
    return x[order], y[order]
