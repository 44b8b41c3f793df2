"""Running the lattice search over users' sentences."""

import math
from collections.abc import Iterable
from itertools import accumulate
from numbers import Integral
from typing import Any

from ..checks import brief
from ..classify.model import DictModel
from ..compiled import Array
from ..sequence.lattice import UNMERGED, Lattice, Search, build
from .constraints import Masks
from .sentences import Tokens, as_list, count_positions, in_batches
from .state import Features

Batch = tuple[list[Tokens], int]  # sentences, and the number by which errors name the first

_BATCH = 1000  # tokens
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


def decode(
    features: Features,
    model: DictModel,
    search: Search,
    masks: Masks | None,
    batch: Batch,
    arcs: bool,
) -> Lattice:
    """The lattice of some sentences, with its `arcs` if more than the best path is wanted."""
    if masks:
        allowed = masks.allowed(*batch)
        search = search._replace(decisive_lead=math.inf, allowed=allowed, follows=masks.follows)
    extend = features.scorer(*batch, model, search)
    return build(extend, count_positions(batch[0]), len(model.labels), arcs)


def batches_of(sentences: Iterable[Any]) -> list[Batch]:
    checked = (
        tokens if type(tokens) is list else as_list(tokens, f"sentence {number} to be a list")
        for number, tokens in enumerate(as_list(sentences, "a list of sentences"))
    )
    batches = list(in_batches(checked, _BATCH))
    return list(zip(batches, accumulate(map(len, batches), initial=0)))
