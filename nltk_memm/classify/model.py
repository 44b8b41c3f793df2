"""A linear model whose features and labels have names, and what it predicts."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from nltk.probability import DictionaryProbDist

from ..kernels import Array
from ..linear import Evidence, Layout, LinearModel
from ..linear.softmax import rank
from .featuresets import Feature, Featureset, Magnitude, Place
from .labels import Outputs
from .vectorizer import FeatureIndex

Batch = tuple[Array, list[int]]  # base-2 log probabilities [example, label], and the best of each


@dataclass(frozen=True)
class DictModel:
    """Scores feature dicts.

    A weight's id, which NLTK calls a feature id, is its place in the layout. Any bias follows.
    """

    labels: list[Any]
    index: FeatureIndex
    linear: LinearModel
    has_bias: bool
    outputs: Outputs

    @classmethod
    def blank(
        cls,
        labels: list[Any],
        index: FeatureIndex,
        layout: Layout,
        has_bias: bool,
        outputs: Outputs,
        evidence: Evidence | None = None,
    ) -> DictModel:
        """A model that waits for `with_weights`. Its zeros take no memory."""
        zeros, bias = np.broadcast_to(0.0, len(layout.outputs)), np.zeros(len(labels))
        linear = LinearModel(layout, zeros, bias, outputs.parts, evidence)
        return cls(labels, index, linear, has_bias, outputs)

    @property
    def n_pairs(self) -> int:
        """How many (feature, output) pairs have a weight."""
        return len(self.linear.weights)

    @property
    def n_weights(self) -> int:
        return self.n_pairs + len(self.labels) if self.has_bias else self.n_pairs

    @property
    def weights(self) -> Array:
        """In base 2, by id."""
        weights, bias = self.linear.weights, self.linear.bias
        return np.append(weights, bias) if self.has_bias else weights

    def with_weights(self, weights: Array) -> DictModel:
        """The same model with other `weights`, which are not copied."""
        bias = weights[self.n_pairs :] if self.has_bias else np.zeros(len(self.labels))
        linear = replace(self.linear, weights=weights[: self.n_pairs], bias=bias)
        return replace(self, linear=linear)

    @cached_property
    def is_plain(self) -> bool:
        """Whether a score is just a sum of weights: there are no magnitudes, and no parts."""
        return not (self.index.magnitudes or self.linear.parts.are_shared)

    def scores(self, featuresets: Iterable[Featureset], place: Place) -> Array:
        """Base-2 scores, by featureset and label."""
        return self.linear.scores(self.index.encode(featuresets, place))

    def ids_for(self, label: int | None) -> Array:
        """The ids of a label's weights, or of all, without the bias."""
        if label is None:
            return np.arange(self.n_pairs)
        outputs = self.linear.parts.members()[label]
        return np.flatnonzero(np.isin(self.linear.layout.outputs, outputs))

    def keys(self, ids: Array) -> list[tuple[Hashable, Hashable, Hashable]]:
        """The (name, value, output) of some ids, none of which is in the bias."""
        layout = self.linear.layout
        columns = np.searchsorted(layout.starts, ids, side="right") - 1
        features = map(self.index.features.__getitem__, columns.tolist())
        outputs = map(self.outputs.names.__getitem__, layout.outputs[ids].tolist())
        return [(name, value, output) for (name, value), output in zip(features, outputs)]

    def pruned(self) -> DictModel:
        """The model without its weights of zero, and the features that have no others."""
        linear, remains = prune(self.linear, self.index.features)
        index = FeatureIndex(list(compress(self.index.features, remains.tolist())))
        return replace(self, index=index, linear=linear)


def prune(linear: LinearModel, features: Sequence[Feature]) -> tuple[LinearModel, Array]:
    """`linear.pruned()`, where the first columns are `features`. The dense block stays whole."""
    needed = np.zeros(linear.layout.n_features, bool)
    needed[: len(features)] = [type(v) is Magnitude and v.fill is not None for _, v in features]
    return linear.pruned(needed)


def tie_order(labels: list[Any]) -> Array:
    """The labels' numbers, in the order in which they win ties: as in NLTK, the greatest first."""
    order = list(range(len(labels)))
    with suppress(TypeError):
        order = sorted(order, key=labels.__getitem__, reverse=True)
    return np.array(order, np.uint32)


class Distribution(DictionaryProbDist):
    """A `DictionaryProbDist` that knows its best label, and builds its dict only when asked."""

    def __init__(
        self, labels: Sequence[Hashable], values: Array, best: int, row: Any = ..., log: bool = True
    ) -> None:
        """`values[row]` are base-2 log probabilities or, without `log`, probabilities."""
        self._labels, self._max, self._log = labels, labels[best], log
        self._values, self._row = values, row

    @cached_property
    def _prob_dict(self) -> dict[Hashable, float]:
        return dict(zip(self._labels, self._values[self._row].tolist()))


def ranked(scores: Array, order: Array) -> Batch:
    """Turn scores into log probabilities, in place, and find the best. Ties are won in `order`."""
    best = np.empty(len(scores), np.uint32)
    rank(scores, order, best)
    return scores, best.tolist()


def best_labels(labels: list[Any], batches: Iterable[Batch]) -> list[Any]:
    return [labels[number] for _, best in batches for number in best]


def distributions(labels: list[Any], batches: Iterable[Batch]) -> list[Distribution]:
    return [Distribution(labels, *example) for batch in batches for example in zip(*batch)]
