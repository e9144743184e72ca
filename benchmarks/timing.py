"""Time labkit and its peers in turns, so that a busy moment slows both."""

import time
from collections.abc import Callable
from typing import NamedTuple

Work = Callable[[], object]


class Row(NamedTuple):
    """One measurement, in seconds, against the fastest of the peers."""

    work: str
    case: str
    ours: float
    theirs: float
    peer: str
    goal: float | None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def once(work: Work, calls: int = 1) -> float:
    """The seconds that a call takes, as the mean of `calls`."""
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def race(work: str, case: str, goal: float | None, ours: Work, peers: dict[str, Work]) -> Row:
    """The best of up to seven turns each. A peer far behind the best one gets no more turns."""
    runners = {"": ours, **peers}
    best = {name: once(run) for name, run in runners.items()}
    for turn in range(7):
        leader = min(best[name] for name in peers)
        for name, run in runners.items():
            if not name or best[name] < (20 if turn == 0 else 2) * leader and turn * best[name] < 1:
                best[name] = min(best[name], once(run, 1 + int(0.01 / best[name])))
    peer = min(peers, key=best.__getitem__)
    return Row(work, case, best[""], best[peer], peer, goal)
