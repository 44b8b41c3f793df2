"""A thread pool for kernels. Work is split by its size alone, so results never depend on it.

Numba's own `parallel=True` can abort a process that forks or calls from several threads.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numba

Result = TypeVar("Result")


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS - 1, "nltk_memm")


def start(function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
    """Begin a call in the background, and return a function that gives its result.

    If no thread has taken the call when its result is wanted, the caller does the work itself.
    """
    future = None
    if numba.config.NUMBA_NUM_THREADS > 1:  # joblib lowers this in its workers
        with suppress(RuntimeError):  # pools take no work while the interpreter exits
            future = _pool(os.getpid()).submit(function, *arguments)
    return lambda: function(*arguments) if future is None or future.cancel() else future.result()


def run_all(function: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
    """`[function(item) for item in items]`, on as many threads as are free."""
    waiting = [start(function, item) for item in items[:-1]]
    last = function(items[-1])
    # The pool works from the front, so the caller helps from the back.
    return [*[result() for result in reversed(waiting)][::-1], last]
