"""Searching users' sentences: for the best tags, the n best, or all likely ones."""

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
from ..sequence.lattice import UNMERGED, Lattice, Search, require_path
from ..sequence.paths import best_first
from ..sequence.templates import GAP
from .constraints import Constraints, Masks
from .features import Features
from .sentences import Tokens, as_list, in_batches

TOKENS_AT_ONCE = 2000  # enough to hide a call's overhead, and few enough to share out a short text
_DECISIVE_LEAD = 5.0  # bits: odds of 32 to 1, which the other features seldom overturn
_MARGINALS_BEAM = 8  # unlikely paths add to a marginal, though they never win
_NBEST_MARGINS = 8.0, 16.0, 32.0, math.inf  # bits: the first is enough for most sentences
_MOST_ARCS = 200_000_000  # for one token


@dataclass
class Decoder:
    """A model with the settings of its search. To change one, make another with `replace`."""

    features: Features
    classifier: MaxentClassifier
    order: int | None
    beam: int | None
    decisive_lead: float | None = _DECISIVE_LEAD
    decisive_reach: int = GAP  # how many words to either side have a say in that lead

    def __post_init__(self) -> None:
        check_beam(self.order, self.beam)
        lead = self.decisive_lead
        if lead is not None and not (isinstance(lead, Real) and lead >= 0):
            raise ValueError(f"decisive_lead must be 0 or more, or None; got {brief(lead)}")
        self.beam = self.beam and int(self.beam)
        self.decisive_lead = None if lead is None else float(lead)
        self.preference = tie_order(self.model.labels)
        self._for_best = self._search(1, keeps_arcs=False)
        self._for_marginals = self._search(_MARGINALS_BEAM, keeps_arcs=True)
        if self.beam and self.decisive_lead is not None:
            self._for_best = self._for_best._replace(
                decisive_lead=self.decisive_lead, decisive_reach=self.decisive_reach
            )

    @property
    def model(self) -> DictModel:
        """Looked up for each call, since the classifier's weights can be set."""
        return self.classifier.dict_model  # type: ignore[return-value]

    def masks(self, constraints: Constraints | Masks | None) -> Masks | None:
        """Masks can be made once, for many searches."""
        if constraints is None or isinstance(constraints, Masks):
            return constraints
        return Masks(constraints, self.model.labels)

    def best_tags(
        self,
        sentences: list[Tokens],
        constraints: Constraints | Masks | None = None,
        first: int = 0,
    ) -> Array:
        """The number of each position's tag on the best path, with NO_TAG at boundaries.

        Errors number the sentences from `first`.
        """
        return require_path(self._lattice(sentences, self._for_best, constraints, first)).best_tags

    def best_paths(
        self, tokens: Tokens, n: int, constraints: Constraints | Masks | None
    ) -> list[tuple[list[int], float]]:
        """The margin widens until it holds n paths: a long sentence has many close to the best."""
        search, masks = self._search(n, keeps_arcs=True), self.masks(constraints)
        for margin in _NBEST_MARGINS if n > 1 and self.beam else [search.margin]:
            lattice = self._lattice([tokens], search._replace(margin=margin), masks)
            paths = list(best_first(lattice, GAP + len(tokens) - 1, n))
            if n > 1 and len(paths) == n and paths[0][1] - paths[-1][1] < margin:
                break
        return paths

    def all_paths(
        self, sentences: list[Tokens], constraints: Constraints | Masks | None
    ) -> Lattice:
        """The lattice to sum probabilities over."""
        return self._lattice(sentences, self._for_marginals, constraints)

    def _search(self, least_beam: int, keeps_arcs: bool) -> Search:
        """A beam keeps that many hypotheses, of those within a factor of its square of the best."""
        n_tags, beam = len(self.preference), max(self.beam or math.inf, least_beam)
        if self.order is None:
            order, width = UNMERGED, beam
        else:
            order, width = int(self.order), min(beam, n_tags ** max(self.order, 1))
        if width * n_tags > _MOST_ARCS:
            raise ValueError(f"with {n_tags} tags the beam can be at most {_MOST_ARCS // n_tags:,}")
        return Search(order, int(width), 2 * math.log2(beam), self.preference, keeps_arcs)

    def _lattice(
        self,
        sentences: list[Tokens],
        search: Search,
        constraints: Constraints | Masks | None,
        first: int = 0,
    ) -> Lattice:
        if masks := self.masks(constraints):
            allowed = masks.allowed(sentences, first)
            search = search._replace(decisive_lead=math.inf, allowed=allowed, follows=masks.follows)
        return self.features.lattice(sentences, first, self.model, search)


def check_beam(order: int | None, beam: int | None) -> None:
    if beam is not None and not (isinstance(beam, int | Integral) and beam >= 1):
        raise ValueError(f"beam must be a whole number from 1 up, or None; got {brief(beam)}")
    if beam is None and order is None:
        raise ValueError("exact search with your own feature_detector needs its order: 0, 1 or 2")


def batches_of(sentences: Iterable[Any]) -> list[tuple[list[Tokens], int]]:
    """Lists of the sentences to search together, each with the number of its first."""
    checked = (
        tokens if type(tokens) is list else as_list(tokens, f"sentence {number} to be a list")
        for number, tokens in enumerate(as_list(sentences, "a list of sentences"))
    )
    batches = list(in_batches(checked, TOKENS_AT_ONCE))
    return list(zip(batches, accumulate(map(len, batches), initial=0)))
