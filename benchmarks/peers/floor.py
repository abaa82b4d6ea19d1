"""What the machine needs for the work that a solver can hardly avoid."""

import timeit
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from benchmarks.peers.cells import load


class Floor(NamedTuple):
    support: int
    read: float
    """Seconds for X.T @ y: one read of X."""
    gram: float
    """Seconds for the Gram product of the final support's columns, once they are gathered."""


def floor_of(cell, coef, thread_counts):
    return _floor(cell.data, tuple(np.flatnonzero(coef)), thread_counts)


@cache
def _floor(data, support, thread_counts):
    X, y = load(data)
    columns = X[:, list(support)]
    return Floor(
        len(support), _best(lambda: X.T @ y, thread_counts), _best(lambda: columns.T @ columns, thread_counts)
    )


def _best(task, thread_counts):
    times = []
    for threads in thread_counts:
        with _pools().limit(limits=threads):
            times += timeit.repeat(task, number=1, repeat=3)
    return min(times)


_pools = cache(ThreadpoolController)
