"""Tagging a stream of any length on joblib's workers, be they processes or a Dask cluster."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, wrap_non_picklable_objects
from joblib.parallel import get_active_backend
from nltk.tag import TaggerI

from .sentences import in_batches

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_TOKENS = 50_000  # enough to hide the cost of sending a batch
_BATCHES_PER_WORKER = 2  # in each round


def tag_in_bulk(
    tagger: TaggerI, sentences: Iterable[Sequence[Any]], n_jobs: int | None = -1
) -> Iterator[list[tuple[Any, Any]]]:
    """Yield what `tagger.tag_sents(sentences)` would return, in order and in bounded memory.

    :param n_jobs: how many workers to use; -1 for all that joblib's backend has. Within
        `joblib.parallel_config(backend="dask")` they are those of the Dask cluster.
    """
    batches = in_batches(sentences, BATCH_TOKENS)
    return chain.from_iterable(spread(tagger.tag_sents, batches, n_jobs))


def spread(
    job: Callable[[Item], Result], batches: Iterable[Item], n_jobs: int | None
) -> Iterator[Result]:
    """`map(job, batches)` on workers, each of which unpickles the job and its model only once."""
    n_workers = effective_n_jobs(n_jobs)
    if n_workers == 1 and n_jobs in (1, None):
        yield from map(job, batches)
        return
    packed = pickle.dumps(wrap_non_picklable_objects(partial(job), keep_wrapper=False))
    if client := getattr(get_active_backend()[0], "client", None):  # Dask's
        packed = client.scatter(packed, broadcast=True, hash=False)  # not again with every batch
    remaining, per_round = iter(batches), max(n_workers, 1) * _BATCHES_PER_WORKER
    # joblib would run ahead of a slow reader without limit, so it gets one round at a time.
    # While the workers do that round, the last is handed over and the next is read.
    with Parallel(n_jobs, return_as="generator", batch_size=1) as parallel:
        done: list[Result] = []
        waiting = list(islice(remaining, per_round))
        while waiting:
            running = parallel([delayed(_run)(packed, batch) for batch in waiting])
            try:
                yield from done
                waiting = list(islice(remaining, per_round))
            finally:
                done = list(running)
        yield from done


_unpack = lru_cache(maxsize=1)(pickle.loads)


def _run(packed: bytes, batch: object) -> Any:
    return _unpack(packed)(batch)
