"""Running the lattice search over users' sentences."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from numbers import Integral, Real
from typing import Any

from ..checks import brief
from ..classify.classifier import MaxentClassifier
from ..classify.model import DictModel, tie_order
from ..kernels import Array
from ..sequence.lattice import UNMERGED, Lattice, Search, build, require_path
from ..sequence.paths import best_first
from ..sequence.templates import GAP
from .constraints import Constraints, Masks
from .features import Features
from .sentences import Tokens, as_list, count_positions, in_batches

Batch = tuple[list[Tokens], int]  # sentences, and the number by which errors name the first
Limits = Constraints | Masks | None

DECISIVE_LEAD = 7.0  # bits: odds of 128 to 1, which context seldom overturns
_MARGINALS_BEAM = 8  # unlikely paths add to a marginal, though they never win
_NBEST_MARGINS = 8.0, 16.0, 32.0, math.inf  # bits: the first is enough for most sentences
_BATCH = 2000  # tokens: enough to hide a call's overhead, and few enough to share out a short text
_MOST_ARCS = 200_000_000  # for one token


@dataclass
class Decoder:
    """A model with the settings of its search. To change one, make another with `replace`."""

    features: Features
    classifier: MaxentClassifier
    order: int | None
    beam: int | None
    decisive_lead: float | None

    def __post_init__(self) -> None:
        check_beam(self.order, self.beam)
        lead = self.decisive_lead
        if lead is not None and not (isinstance(lead, Real) and lead >= 0):
            raise ValueError(f"decisive_lead must be 0 or more, or None; got {brief(lead)}")
        self.beam = self.beam and int(self.beam)
        self.decisive_lead = None if lead is None else float(lead)
        self.preference = tie_order(self.model.labels)
        self._for_best, self._for_marginals = self._search(1), self._search(_MARGINALS_BEAM)
        if self.beam and self.decisive_lead is not None:
            self._for_best = self._for_best._replace(decisive_lead=self.decisive_lead)

    @property
    def model(self) -> DictModel:
        """Looked up for each call, since the classifier's weights can be set."""
        return self.classifier.dict_model  # type: ignore[return-value]

    def masks(self, limits: Limits) -> Masks | None:
        return Masks(limits, self.model.labels) if not isinstance(limits, Masks | None) else limits

    def best_tags(self, batch: Batch, limits: Limits) -> Array:
        """The number of each position's tag on the best path, with NO_TAG at boundaries."""
        return require_path(self._lattice(batch, limits, self._for_best, False)).best_tags

    def all_paths(self, tokens: Tokens, limits: Limits) -> Lattice:
        """The lattice to take marginals from."""
        return self._lattice(([tokens], 0), limits, self._for_marginals, True)

    def best_paths(self, tokens: Tokens, n: int, limits: Limits) -> list[tuple[list[int], float]]:
        """The margin widens until it holds n paths: a long sentence has many close to the best."""
        search, masks = self._search(n), self.masks(limits)
        for margin in _NBEST_MARGINS if n > 1 and self.beam else [search.margin]:
            lattice = self._lattice(([tokens], 0), masks, search._replace(margin=margin), True)
            paths = list(best_first(lattice, GAP + len(tokens) - 1, n))
            if n > 1 and len(paths) == n and paths[0][1] - paths[-1][1] < margin:
                break
        return paths

    def _search(self, least_beam: int) -> Search:
        """A beam keeps that many hypotheses, of those within a factor of its square of the best."""
        n_tags, beam = len(self.preference), max(self.beam or math.inf, least_beam)
        if self.order is None:
            order, width = UNMERGED, beam
        else:
            order, width = int(self.order), min(beam, n_tags ** max(self.order, 1))
        if width * n_tags > _MOST_ARCS:
            raise ValueError(f"with {n_tags} tags the beam can be at most {_MOST_ARCS // n_tags:,}")
        return Search(order, int(width), 2 * math.log2(beam), self.preference)

    def _lattice(self, batch: Batch, limits: Limits, search: Search, keep_arcs: bool) -> Lattice:
        if masks := limits is not None and self.masks(limits):
            allowed = masks.allowed(*batch)
            search = search._replace(decisive_lead=math.inf, allowed=allowed, follows=masks.follows)
        extend = self.features.scorer(*batch, self.model, search)
        return build(extend, count_positions(batch[0]), len(self.preference), keep_arcs)


def check_beam(order: int | None, beam: int | None) -> None:
    if beam is not None and not (isinstance(beam, int | Integral) and beam >= 1):
        raise ValueError(f"beam must be a whole number from 1 up, or None; got {brief(beam)}")
    if beam is None and order is None:
        raise ValueError("exact search with your own feature_detector needs its order: 0, 1 or 2")


def batches_of(sentences: Iterable[Any]) -> list[Batch]:
    checked = (
        tokens if type(tokens) is list else as_list(tokens, f"sentence {number} to be a list")
        for number, tokens in enumerate(as_list(sentences, "a list of sentences"))
    )
    batches = list(in_batches(checked, _BATCH))
    return list(zip(batches, accumulate(map(len, batches), initial=0)))
