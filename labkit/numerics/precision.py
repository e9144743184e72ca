"""python-flint has one precision for the whole process, so threads must take turns to set it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_TURN = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work in so many bits, and then restore the caller's precision."""
    with _TURN, ctx.workprec(bits):
        yield
