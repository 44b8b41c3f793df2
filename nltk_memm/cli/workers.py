"""Sharing a command's batches among processes."""

import gc
import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

Result = TypeVar("Result")

_AHEAD = 2  # batches for each worker: one in hand and one waiting, so that memory stays bounded
_job: Callable[[Any], Any]  # in a worker


def in_processes(
    job: Callable[[Any], Result], batches: Iterable[Any], n_jobs: int
) -> Iterator[Result]:
    """`map(job, batches)`, in order.

    joblib's workers take seconds to import NLTK and load the model. Forked ones have both at once.
    """
    batches = iter(batches)
    if n_jobs == 1:
        yield from map(job, batches)
        return
    # After one batch here the kernels are loaded too, and a short text needs no workers.
    yield from map(job, islice(batches, 1))
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(n_jobs, context, _start_worker, (job,)) as pool:
        running: deque[Future[Result]] = deque()
        for batch in batches:
            running.append(pool.submit(_run, batch))
            if len(running) > n_jobs * _AHEAD:
                yield running.popleft().result()
        for future in running:
            yield future.result()


@contextmanager
def few_collections() -> Iterator[None]:
    """Rows of cells make no cycles, and searching them for any would double the time to read."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def _start_worker(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the first process's to handle


def _run(batch: Any) -> Any:
    return _job(batch)
