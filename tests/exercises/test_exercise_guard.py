"""A loop that never ends is stopped, and nothing else is."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from labkit.exercises.guard import TooSlow, guarded


def idle():
    while True:
        pass


def catching():
    while True:
        try:
            np.linalg.solve(np.eye(3), np.ones(3))
        except Exception:
            continue


def catching_everything_once():
    try:
        idle()
    except BaseException:
        idle()


def stopped(loop):
    with pytest.raises(TooSlow, match="does its loop ever end"), guarded(0.1):
        loop()


@pytest.mark.parametrize("loop", [idle, catching, catching_everything_once])
def test_an_endless_loop_is_stopped_on_any_thread(loop):
    stopped(loop)
    with ThreadPoolExecutor() as pool:
        pool.submit(stopped, loop).result()


def test_nothing_outlives_the_block():
    threads = threading.active_count()
    stopped(idle)
    with guarded(0.2):
        pass
    time.sleep(0.4)
    assert threading.active_count() == threads
