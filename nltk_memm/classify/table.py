"""A trained model: a sparse table of weights by feature and label."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Array
from ..linear.sparse import Layout, gather
from .featuresets import Feature, Featureset
from .index import FeatureIndex


class WeightedFeature(NamedTuple):
    """How much `name` having `value` adds to the base-2 score of `label`."""

    name: Hashable
    value: Hashable
    label: Hashable
    weight: float


@dataclass(frozen=True)
class Table:
    labels: list[Any]
    index: FeatureIndex
    layout: Layout
    weights: Array  # base 2
    has_bias: bool  # if so, it is one more feature than the index has, with every label

    @classmethod
    def of_pairs(
        cls, labels: list[Any], pairs: Iterable[tuple[Feature, int]], has_bias: bool
    ) -> tuple["Table", Array]:
        """A table of zeros for these (feature, label number) pairs, and where each pair went.

        A bias takes the last places, and is not among the pairs.
        """
        features: dict[Feature, int] = {}
        cells = [
            features.setdefault(feature, len(features)) * len(labels) + label
            for feature, label in pairs
        ]
        if has_bias:
            cells += range(len(features) * len(labels), (len(features) + 1) * len(labels))
        distinct, places = np.unique(np.array(cells, np.int64), return_inverse=True)
        layout = Layout.of_pairs(*np.divmod(distinct, len(labels)), len(features) + has_bias)
        index = FeatureIndex(list(features).copy)
        return cls(labels, index, layout, np.zeros(len(distinct)), has_bias), places

    @cached_property
    def bias(self) -> Array:
        return self.weights[-len(self.labels) :] if self.has_bias else np.zeros(len(self.labels))

    @property
    def n_pairs(self) -> int:
        """How many weights there are before the bias."""
        return len(self.weights) - self.has_bias * len(self.labels)

    def scores(self, featuresets: Iterable[Featureset], place: Callable[[int], str]) -> Array:
        """Base-2 scores, by featureset and label."""
        rows = self.index.encode(featuresets, place)
        scores = np.empty((len(rows.starts) - 1, len(self.labels)))
        gather(rows, 0, self.layout, self.weights, self.bias, scores)
        return scores

    def ids_for(self, label: int | None) -> Array:
        """The places of a label's weights, or of all, without the bias."""
        labels = self.layout.labels[: self.n_pairs]
        return np.arange(len(labels)) if label is None else np.flatnonzero(labels == label)

    def describe(self, places: Array) -> list[WeightedFeature]:
        """The weights at these places, none of which is in the bias."""
        columns = np.searchsorted(self.layout.starts, places, side="right") - 1
        features = map(self.index.features.__getitem__, columns.tolist())
        labels = map(self.labels.__getitem__, self.layout.labels[places].tolist())
        cells = zip(features, labels, self.weights[places].tolist())
        return [WeightedFeature(name, value, label, w) for (name, value), label, w in cells]

    def only(self, keep: Array) -> tuple["Table", Array]:
        """The table with the bias and the weights in the mask, and which features remain."""
        keep[self.n_pairs :] = True
        layout, remains = self.layout.only(keep)
        index = FeatureIndex(list(compress(self.index.features, remains.tolist())).copy)
        return replace(self, index=index, layout=layout, weights=self.weights[keep]), remains
