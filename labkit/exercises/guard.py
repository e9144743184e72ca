"""Run a student's code: stop a loop that never ends, and keep the start of what it prints."""

import ctypes
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

from ..language import _

SECONDS = 3  # an exercise's solver needs a hundredth of this
AGAIN = 0.05  # seconds between tries, since a bare `except:` swallows even TooSlow
MOST_PRINTED = 2000  # characters; a loop may print without end


class TooSlow(BaseException):
    """The time ran out. Like KeyboardInterrupt, it passes through `except Exception`."""

    def __str__(self) -> str:
        return _(
            "Your function was stopped because it ran too long: does its loop ever end? "
            "If it does, it is only slow: use `@` in place of loops over the points."
        )


class Printed(io.StringIO):
    """The start of what was printed."""

    def write(self, text: str) -> int:
        return super().write(text) if self.tell() < MOST_PRINTED else len(text)


@contextmanager
def guarded(seconds: float = SECONDS) -> Iterator[Printed]:
    """Collect what the block prints, and raise TooSlow in it once it has run for `seconds`.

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
    with redirect_stdout(Printed()) as printed, redirect_stderr(printed):
        try:
            watcher.start()
            yield printed
        finally:
            running.release()
            watcher.join()  # so that nothing is raised after the block
