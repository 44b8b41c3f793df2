"""Tagging a stream of any length on joblib's workers, be they processes or a Dask cluster."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from nltk.tag import TaggerI

from ..processes import in_processes
from .sentences import in_batches

BATCH_TOKENS = 50_000  # enough to hide the cost of sending a batch


def tag_in_bulk(
    tagger: TaggerI, sentences: Iterable[Sequence[Any]], n_jobs: int | None = -1
) -> Iterator[list[tuple[Any, Any]]]:
    """Yield what `tagger.tag_sents(sentences)` would return, in order and in bounded memory.

    :param n_jobs: how many workers to use; -1 for all that joblib's backend has. Within
        `joblib.parallel_config(backend="dask")` they are those of the Dask cluster.
    """
    batches = in_batches(sentences, BATCH_TOKENS)
    return chain.from_iterable(in_processes(tagger.tag_sents, batches, n_jobs))
