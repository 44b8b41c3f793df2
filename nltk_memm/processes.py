"""Sharing work among processes: results come in order, and a worker gets its job only once.

Work goes through joblib, whose backend may be a Dask cluster. Its workers take seconds to import
NLTK and load a model, so a command that must start at once forks its own.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs, parallel_config, wrap_non_picklable_objects
from joblib.parallel import get_active_backend

from .threads import n_threads, one_thread

_CAN_FORK = sys.platform == "linux"
_MOST_WORKERS = 4  # by default: one process reads for all, and cannot keep many more busy
_AHEAD = 2  # batches for each worker: one in hand and one waiting, so that memory stays bounded
_WATCH_SECONDS = 0.2  # how often a worker looks for its parent
_job: Callable[[Any], Any]  # in a worker


def in_processes[Result](
    job: Callable[[Any], Result], items: Iterable[Any], n_jobs: int | None, is_stream: bool = True
) -> Iterator[Result]:
    """`map(job, items)` on joblib's workers. An item is taken only when it is soon to be run.

    :param is_stream: whether workers must wait for a slow reader of results, to bound the memory.
    """
    n_workers = effective_n_jobs(n_jobs)
    if n_workers == 1 and n_jobs in (1, None):
        yield from map(job, items)
        return
    tasks = map(partial(delayed(_run_packed), _packed(job)), items)
    with Parallel(n_jobs, return_as="generator", batch_size=1) as parallel:
        if is_stream:
            yield from _in_rounds(parallel, tasks, max(n_workers, 1) * _AHEAD)
        else:
            yield from parallel(tasks)


def _packed(job: Callable[[Any], Any]) -> Any:
    """The job and its model, pickled once for all items. Dask's workers are sent it now."""
    packed = pickle.dumps(wrap_non_picklable_objects(partial(job), keep_wrapper=False))
    if client := getattr(get_active_backend()[0], "client", None):
        return client.scatter(packed, broadcast=True, hash=False)
    return packed


_unpacked = lru_cache(maxsize=1)(pickle.loads)


def _run_packed(packed: bytes, item: object) -> Any:
    return _unpacked(packed)(item)


def _in_rounds(parallel: Parallel, tasks: Iterator[Any], size: int) -> Iterator[Any]:
    """While the workers do one round, the last is handed over and the next is read."""
    done: list[Any] = []
    waiting = list(islice(tasks, size))
    while waiting:
        running = parallel(waiting)
        try:
            yield from done
            waiting = list(islice(tasks, size))
        finally:
            done = list(running)
    yield from done


def in_forks[Result](
    job: Callable[[Any], Result], batches: Iterable[Any], n_jobs: int | None
) -> Iterator[Result]:
    """`map(job, batches)`, in order, on `n_jobs` cores. None leaves their number to us."""
    if n_jobs is None and not _CAN_FORK:  # threads gain less, but need no time to start
        yield from map(job, batches)
        return
    n_workers = min(n_threads(), _MOST_WORKERS) if n_jobs is None else effective_n_jobs(n_jobs)
    alone, batches = partial(_on_one_core, job), iter(batches)
    # After one batch here the kernels are loaded too, and a short text needs no workers.
    yield from map(alone, batches if n_workers == 1 else islice(batches, 1))
    if (second := next(batches, None)) is not None:
        yield from _in_workers(alone, chain([second], batches), n_workers)


def _in_workers[Result](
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
            running.append(pool.submit(_run_inherited, batch))
            while running and (len(running) > n_workers * _AHEAD or running[0].done()):
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _on_one_core[Result](job: Callable[[Any], Result], batch: Any) -> Result:
    with one_thread():
        return job(batch)


def _start_worker(job: Callable[[Any], Any], parent: int) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the first process's to handle
    _end_with(parent)


def _run_inherited(batch: Any) -> Any:
    return _job(batch)


def workers_ending_with_us() -> AbstractContextManager[Any]:
    """Within this, joblib starts workers that cannot outlive the command."""
    return parallel_config("loky", initializer=_end_with, initargs=(os.getpid(),))


def _end_with(parent: int) -> None:
    """A killed process cannot stop its workers, so each watches for itself becoming an orphan."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
