"""Sharing a command's batches among processes."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from joblib import effective_n_jobs, parallel_config

from ..threads import n_threads, one_thread

Result = TypeVar("Result")

_CAN_FORK = sys.platform == "linux"
_MOST_WORKERS = 4  # by default: one process reads for all, and cannot keep many more busy
_AHEAD = 2  # batches for each worker: one in hand and one waiting, so that memory stays bounded
_WATCH_SECONDS = 0.2  # how often a worker looks for its parent
_job: Callable[[Any], Any]  # in a worker


def in_processes(
    job: Callable[[Any], Result], batches: Iterable[Any], n_jobs: int | None
) -> Iterator[Result]:
    """`map(job, batches)`, in order, on `n_jobs` cores. None leaves their number to us.

    joblib's workers take seconds to import NLTK and load the model. Forked ones have both at once.
    """
    if n_jobs is None and not _CAN_FORK:  # threads gain less, but need no time to start
        yield from map(job, batches)
        return
    n_workers = min(n_threads(), _MOST_WORKERS) if n_jobs is None else effective_n_jobs(n_jobs)
    alone, batches = partial(_on_one_core, job), iter(batches)
    # After one batch here the kernels are loaded too, and a short text needs no workers.
    yield from map(alone, batches if n_workers == 1 else islice(batches, 1))
    if (second := next(batches, None)) is not None:
        yield from _in_workers(alone, chain([second], batches), n_workers)


def _in_workers(
    job: Callable[[Any], Result], batches: Iterator[Any], n_workers: int
) -> Iterator[Result]:
    context = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
    running: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(n_workers, context, _start_worker, (job, os.getpid())) as pool:
        while True:
            try:
                batch = next(batches, None)
            except Exception:  # what was read before bad input is still written
                yield from (future.result() for future in running)
                raise
            if batch is None:
                break
            running.append(pool.submit(_run, batch))
            while running and (len(running) > n_workers * _AHEAD or running[0].done()):
                yield running.popleft().result()
        yield from (future.result() for future in running)


def joblib_workers_ending_with_us() -> AbstractContextManager[Any]:
    """Within this, joblib starts workers that cannot outlive the command."""
    return parallel_config("loky", initializer=_end_with, initargs=(os.getpid(),))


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


def _on_one_core(job: Callable[[Any], Result], batch: Any) -> Result:
    with one_thread():
        return job(batch)


def _start_worker(job: Callable[[Any], Any], parent: int) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the first process's to handle
    _end_with(parent)


def _end_with(parent: int) -> None:
    """A killed process cannot stop its workers, so each watches for itself becoming an orphan."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run(batch: Any) -> Any:
    return _job(batch)
