"""A thread pool for kernels.

Work is split by its size alone, so results never depend on the number of threads.
Numba's own `parallel=True` can abort a process that forks or calls from several threads.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

import numba

_is_alone = ContextVar("is_alone", default=False)


def n_threads() -> int:
    """How many threads `run_all` may use, the caller's included."""
    return 1 if _is_alone.get() else numba.config.NUMBA_NUM_THREADS


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep this thread's work to itself, because other processes have the other cores."""
    token = _is_alone.set(True)
    try:
        yield
    finally:
        _is_alone.reset(token)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS - 1, "nltk_memm")


def run_all[Result](function: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
    """`[function(item) for item in items]`, in this thread and any of the pool's that are free.

    The first item is always this thread's, so Ctrl-C can reach it. No work outlives the call.
    """
    if len(items) <= 1:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = deque(enumerate(items))  # unlike an iterator, a deque may be shared by threads
    own = waiting.popleft()

    def work(*reserved: tuple[int, Any]) -> None:
        try:
            for number, item in reserved:
                results[number] = function(item)
            while True:
                try:
                    number, item = waiting.popleft()
                except IndexError:
                    return
                results[number] = function(item)
        finally:
            waiting.clear()  # an error or Ctrl-C stops the others too

    helpers = []
    with suppress(RuntimeError):  # pools take no work while the interpreter exits
        for _ in range(min(len(items), n_threads()) - 1):
            helpers.append(_pool(os.getpid()).submit(work))
    try:
        work(own)
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return results
