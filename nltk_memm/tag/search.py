"""Searching users' sentences: for the best tags, the n best, or each tag's probability."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, count, repeat
from numbers import Integral, Real
from typing import Any

from nltk.probability import DictionaryProbDist

from ..checks import brief
from ..classify.classifier import MaxentClassifier
from ..classify.model import DictModel, tie_order
from ..kernels import Array
from ..sequence.lattice import UNMERGED, Lattice, Search, require_path
from ..sequence.paths import best_first, marginals, run_probabilities
from ..sequence.templates import GAP
from .constraints import Constraints, Masks
from .features import Features
from .sentences import Tokens, as_list, in_batches

Runs = Iterable[tuple[int, Sequence[Hashable]]]  # each is an index, and the tags from there on

DECISIVE_LEAD = 5.0  # bits: odds of 32 to 1, which the other features seldom overturn
_MARGINALS_BEAM = 8  # unlikely paths add to a marginal, though they never win
_NBEST_MARGINS = 8.0, 16.0, 32.0, math.inf  # bits: the first is enough for most sentences
_TOKENS_AT_ONCE = 2000  # enough to hide a call's overhead, and few enough to share out a short text
_MOST_ARCS = 200_000_000  # for one token


class Marginal(DictionaryProbDist):
    """One token's row of a sentence's probabilities. It builds its dict only when asked."""

    _log = False

    def __init__(self, tags: Sequence[Hashable], table: Array, index: int, best: Hashable) -> None:
        self._tags, self._table, self._index, self._max = tags, table, index, best

    @cached_property
    def _prob_dict(self) -> dict[Hashable, float]:
        return dict(zip(self._tags, self._table[self._index].tolist()))


@dataclass
class Decoder:
    """A model with the settings of its search. To change one, make another with `replace`."""

    features: Features
    classifier: MaxentClassifier
    order: int | None
    beam: int | None
    decisive_lead: float | None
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

    def masks(self, constraints: Constraints | Masks) -> Masks:
        """Masks can be made once, for many searches."""
        return (
            constraints if isinstance(constraints, Masks) else Masks(constraints, self.model.labels)
        )

    def best_tags(
        self,
        sentences: list[Tokens],
        constraints: Constraints | Masks | None = None,
        first: int = 0,
    ) -> Array:
        """The number of each position's tag on the best path, with NO_TAG at boundaries.

        Errors number the sentences from `first`.
        """
        search = self._constrained(self._for_best, constraints, sentences, first)
        return require_path(self.features.lattice(sentences, first, self.model, search)).best_tags

    def all_paths(
        self, sentences: list[Tokens], constraints: Constraints | Masks | None
    ) -> Lattice:
        """The lattice to sum probabilities over."""
        search = self._constrained(self._for_marginals, constraints, sentences)
        return self.features.lattice(sentences, 0, self.model, search)

    def prob_runs(
        self, sentences: Iterable[tuple[Tokens, Runs]], constraints: Constraints | Masks | None
    ) -> list[float]:
        """The probability of each run of each sentence, all in one list."""
        number_of, probabilities = self.model.labels.index, []
        for batch in in_batches(sentences, _TOKENS_AT_ONCE, lambda pair: len(pair[0])):
            numbered, start = [], GAP
            for tokens, runs in batch:
                for index, tags in runs:
                    if not 0 <= index < index + len(tags) <= len(tokens):
                        run = f"run of {len(tags)} from {index}"
                        raise IndexError(f"{len(tokens)} tokens have no {run}")
                    numbered.append((start + index, list(map(number_of, tags))))
                start += len(tokens) + GAP
            lattice = self.all_paths([tokens for tokens, _ in batch], constraints)
            probabilities += run_probabilities(lattice, numbered)
        return probabilities

    def marginals(self, tokens: Tokens, constraints: Constraints | Masks | None) -> list[Marginal]:
        labels = self.model.labels
        table = marginals(self.all_paths([tokens], constraints))[GAP:-GAP]
        numbers = self.preference[table.take(self.preference, axis=1).argmax(axis=1)]
        best = map(labels.__getitem__, numbers.tolist())
        return list(map(Marginal, repeat(labels), repeat(table), count(), best))

    def best_paths(
        self, tokens: Tokens, n: int, constraints: Constraints | Masks | None
    ) -> list[tuple[list[int], float]]:
        """The margin widens until it holds n paths: a long sentence has many close to the best."""
        search = self._constrained(self._search(n, keeps_arcs=True), constraints, [tokens])
        for margin in _NBEST_MARGINS if n > 1 and self.beam else [search.margin]:
            lattice = self.features.lattice([tokens], 0, self.model, search._replace(margin=margin))
            paths = list(best_first(lattice, GAP + len(tokens) - 1, n))
            if n > 1 and len(paths) == n and paths[0][1] - paths[-1][1] < margin:
                break
        return paths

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

    def _constrained(
        self,
        search: Search,
        constraints: Constraints | Masks | None,
        sentences: list[Tokens],
        first: int = 0,
    ) -> Search:
        if constraints is None:
            return search
        masks = self.masks(constraints)
        allowed = masks.allowed(sentences, first)
        return search._replace(decisive_lead=math.inf, allowed=allowed, follows=masks.follows)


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
    batches = list(in_batches(checked, _TOKENS_AT_ONCE))
    return list(zip(batches, accumulate(map(len, batches), initial=0)))
