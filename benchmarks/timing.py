"""Timing, and the rows of the table."""

import time
from statistics import median

from threadpoolctl import threadpool_limits


def seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def as_covary_runs():
    """With one BLAS thread, as main.py sets. Peers keep every thread."""
    return threadpool_limits(1, user_api="blas")


def ours(work, repeats=3):
    with as_covary_runs():
        return seconds(work, repeats)


def shown(value):
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def versus(work, own, peer, times, remark=""):
    """A row whose target is a ratio to the peer."""
    return (
        work,
        shown(own) + remark,
        shown(peer),
        f"{peer / own:.1f}×",
        f"{times}×",
        peer / own >= times,
    )


def within(work, own, limit, remark=""):
    """A row whose target is a time."""
    return work, shown(own) + remark, "", "", shown(limit), own <= limit
