"""Sharing a pass over the data between cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Share = TypeVar("Share")
Result = TypeVar("Result")

_borrowing = threading.Lock()


def thread_count() -> int:
    """As many as BLAS may use, so that threadpoolctl, joblib and OMP_NUM_THREADS govern us too."""
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


def in_shares(items: Sequence[Item], count: int) -> list[Sequence[Item]]:
    """At most `count` consecutive runs, all of one length but the last."""
    size = -(-len(items) // count)
    return [items[first : first + size] for first in range(0, len(items), size)]


def run_each(task: Callable[[Share], Result], shares: Sequence[Share]) -> list[Result]:
    """`task` on every share at once; the calling thread takes the first."""
    others = [_pool().submit(task, share) for share in shares[1:]]
    return [task(shares[0]), *(other.result() for other in others)]


@contextmanager
def own_threads() -> Iterator[int]:
    """Hold BLAS to one thread, and give the number that it had, for `run_each` to use instead.

    BLAS's threads spin for a while after each call, and would take half of each core from ours.
    A caller that finds them already borrowed gets one thread, and does not wait.
    """
    if not _borrowing.acquire(blocking=False):
        yield 1
        return
    try:
        count = thread_count()
        with _blas().limit(limits=1) if count > 1 else nullcontext():
            yield count
    finally:
        _borrowing.release()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="lassocert")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child inherits the pool without its threads.
