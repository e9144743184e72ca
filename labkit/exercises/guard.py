"""Stop a student's loop that never ends."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS = 3  # an exercise's solver needs a hundredth of this
AGAIN = 0.05  # seconds between tries, since a bare `except:` swallows even TooSlow


class TooSlow(BaseException):
    """The time ran out. Like KeyboardInterrupt, it passes through `except Exception`."""

    def __str__(self) -> str:
        return "Your function was stopped because it ran too long: does its loop ever end?"


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TooSlow in the block once it has run for `seconds`.

    Windows has no alarm signal, and tracing would slow every loop, so a second thread keeps the
    time. Python raises between two instructions: a single call into C is left to finish.
    """
    thread = ctypes.c_ulong(threading.get_ident())
    running = threading.Lock()

    def watch() -> None:
        wait = seconds
        while not running.acquire(timeout=wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(TooSlow))
            wait = AGAIN

    watcher = threading.Thread(target=watch, daemon=True)
    running.acquire()
    try:
        watcher.start()
        yield
    finally:
        running.release()
        watcher.join()  # so that nothing is raised after the block
