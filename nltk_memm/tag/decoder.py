"""Running the lattice search over users' sentences."""

import math
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any, TypeVar

from ..classify.featuresets import brief
from ..classify.table import Table
from ..core.compiled import Array
from ..core.lattice import UNMERGED, Lattice, Search, build
from ..core.threads import start
from .constraints import Masks
from .sentences import Tokens, as_list, count_positions
from .state import Features

Result = TypeVar("Result")

_BATCH = 2000  # tokens
_MOST_ARCS = 200_000_000  # for one token


def search_for(order: int | None, beam: int | None, preference: Array) -> Search:
    """A beam keeps that many hypotheses, of those within a factor of its square of the best."""
    if beam is not None and not (isinstance(beam, Integral) and beam >= 1):
        raise ValueError(f"beam must be a whole number from 1 up, or None; got {brief(beam)}")
    if beam is None and order is None:
        raise ValueError("exact search with your own feature_detector needs its order: 0, 1 or 2")
    n_tags = len(preference)
    width = min(beam or math.inf, math.inf if order is None else n_tags ** max(order, 1))
    if width * n_tags > _MOST_ARCS:
        raise ValueError(f"with {n_tags} tags the beam can be at most {_MOST_ARCS // n_tags:,}")
    margin = 2 * math.log2(beam) if beam else math.inf
    return Search(UNMERGED if order is None else int(order), int(width), margin, preference)


def prepare(
    features: Features,
    model: Table,
    search: Search,
    masks: Masks | None,
    sentences: list[Tokens],
    first: int = 0,
) -> Callable[[bool], Lattice]:
    """Read the sentences. The result searches them, and keeps the arcs if its argument is true."""
    if masks:
        search = search._replace(allowed=masks.allowed(sentences, first), follows=masks.follows)
    extend, size = features.scorer(sentences, first, model, search), count_positions(sentences)
    return lambda keep_arcs: build(extend, size, len(model.labels), keep_arcs)


def in_batches(
    sentences: Iterable[Any],
    work: Callable[[list[Tokens], int], Callable[[], Result]],
    overlap: bool,
) -> Iterator[tuple[list[Tokens], Result]]:
    """With `overlap`, another thread finishes a batch's work while this one begins the next."""
    waiting: list[tuple[list[Tokens], Callable[[], Result]]] = []
    for batch, first in _batches(sentences):
        finish = work(batch, first)
        waiting.append((batch, start(finish) if overlap else finish))
        if len(waiting) > 2 * overlap:
            batch, finish = waiting.pop(0)
            yield batch, finish()
    for batch, finish in waiting:
        yield batch, finish()


def _batches(sentences: Iterable[Any]) -> Iterator[tuple[list[Tokens], int]]:
    batch: list[Tokens] = []
    size = first = 0
    for number, tokens in enumerate(as_list(sentences, "a list of sentences")):
        if type(tokens) is not list:
            tokens = as_list(tokens, f"sentence {number} to be a list of tokens")
        batch.append(tokens)
        if (size := size + len(tokens) + 1) >= _BATCH:
            yield batch, first
            batch, size, first = [], 0, number + 1
    if batch:
        yield batch, first
