"""A linear model whose features and labels have names."""

import sys
from collections.abc import Callable, Hashable, ItemsView, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np
from nltk.classify.maxent import BinaryMaxentFeatureEncoding

from ..kernels import Array
from ..linear import Evidence, Layout, LinearModel, as_rows
from .featuresets import Feature, Featureset, Magnitude
from .index import FeatureIndex
from .parts import Outputs


class WeightedFeature(NamedTuple):
    """How much `name` having `value` adds to the base-2 score of `label`, or of a part of it."""

    name: Hashable
    value: Hashable
    label: Hashable
    weight: float


class _MappingWithMagnitudes(dict[Any, int]):
    """Tells `nltk.classify.maxent.save_maxent_params` why not, before it overwrites any file."""

    def __iter__(self) -> Iterator[Any]:
        self._refuse("_reject_tab_file_separators")
        return super().__iter__()

    def items(self) -> ItemsView[Any, int]:  # type: ignore[override]
        self._refuse("tupdict2tab")  # older releases of NLTK begin here
        return super().items()

    def _refuse(self, function: str) -> None:
        if sys._getframe(2).f_code.co_name == function:
            raise ValueError(
                "NLTK's tab files hold only categories, and this model has magnitudes: "
                "use classifier.save(path), or train with numeric=False"
            )


class SparseEncoding(BinaryMaxentFeatureEncoding):
    """What each weight of a `LinearModel` is for. It holds no weights itself.

    NLTK's feature ids are the places in the layout, and then any bias of each label.
    """

    _unseen = None

    def __init__(
        self,
        labels: list[Any],
        index: FeatureIndex,
        layout: Layout,
        has_bias: bool,
        outputs: Outputs | None = None,
        evidence: Evidence | None = None,
    ) -> None:
        self.evidence = evidence
        self.index, self.layout, self.has_bias = index, layout, has_bias
        self.outputs = outputs or Outputs.plain(labels)
        self.n_pairs = len(layout.outputs)
        self._labels = labels
        self._length = self.n_pairs + len(labels) if has_bias else self.n_pairs
        self._alwayson = dict(zip(labels, range(self.n_pairs, self._length))) or None

    @classmethod
    def of_pairs(
        cls, labels: list[Any], pairs: Iterable[tuple[Feature, int]], has_bias: bool
    ) -> tuple["SparseEncoding", Array]:
        """The encoding of these (feature, label number) pairs, and the id of each."""
        features: dict[Feature, int] = {}
        cells = [
            features.setdefault(feature, len(features)) * len(labels) + label
            for feature, label in pairs
        ]
        distinct, ids = np.unique(np.array(cells, np.int64), return_inverse=True)
        layout = Layout.of_pairs(*np.divmod(distinct, len(labels)), len(features))
        return cls(labels, FeatureIndex(list(features)), layout, has_bias), ids

    def model(self, weights: Array) -> "DictModel":
        """The model that has these base-2 weights, by feature id."""
        bias = weights[self.n_pairs :] if self.has_bias else np.zeros(len(self._labels))
        pairs, parts = weights[: self.n_pairs], self.outputs.parts
        return DictModel(self, LinearModel(self.layout, pairs, bias, parts, self.evidence))

    def keys(self, ids: Array) -> list[tuple[Hashable, Hashable, Hashable]]:
        """The (name, value, output) of some feature ids, none of which is in the bias."""
        columns = np.searchsorted(self.layout.starts, ids, side="right") - 1
        features = map(self.index.features.__getitem__, columns.tolist())
        outputs = map(self.outputs.names.__getitem__, self.layout.outputs[ids].tolist())
        return [(name, value, output) for (name, value), output in zip(features, outputs)]

    def encode(self, featureset: Featureset, label: Hashable) -> list[tuple[int, float]]:
        row, vector = as_rows(self.index.encode([featureset], lambda _: "featureset")), []
        for column, amount in zip(row.columns.tolist(), row.explicit_values().tolist()):
            name, value = self.index.features[column]
            for output in self._outputs_of.get(label, ()):
                if (f_id := self._mapping.get((name, value, output))) is not None:
                    vector.append((f_id, amount if isinstance(value, Magnitude) else 1))
        if self._alwayson and label in self._alwayson:
            vector.append((self._alwayson[label], 1))
        return vector

    def describe(self, f_id: int) -> str:
        if not 0 <= f_id < self._length:
            raise ValueError(f"bad feature id {f_id}")
        if f_id >= self.n_pairs:
            return f"label is {self._labels[f_id - self.n_pairs]!r}"
        ((name, value, output),) = self.keys(np.array([f_id]))
        verb = "has" if self.outputs.parts.are_shared else "is"
        return f"{name}=={value!r} and label {verb} {output!r}"

    @cached_property
    def _mapping(self) -> dict[tuple[Hashable, ...], int]:
        pairs = zip(self.keys(np.arange(self.n_pairs)), count())
        return _MappingWithMagnitudes(pairs) if self.index.magnitudes else dict(pairs)

    @cached_property
    def _outputs_of(self) -> dict[Hashable, list[Hashable]]:
        names, members = self.outputs.names, self.outputs.parts.members()
        return {label: [names[n] for n in outputs] for label, outputs in zip(self._labels, members)}


@dataclass(frozen=True)
class DictModel:
    """Scores feature dicts."""

    encoding: SparseEncoding
    linear: LinearModel

    @classmethod
    def of(
        cls,
        labels: list[Any],
        index: FeatureIndex,
        linear: LinearModel,
        has_bias: bool,
        outputs: Outputs,
    ) -> "DictModel":
        encoding = SparseEncoding(labels, index, linear.layout, has_bias, outputs, linear.evidence)
        return cls(encoding, linear)

    @property
    def labels(self) -> list[Any]:
        return self.encoding.labels()

    @property
    def index(self) -> FeatureIndex:
        return self.encoding.index

    @cached_property
    def is_plain(self) -> bool:
        """Whether a score is just a sum of weights: there are no magnitudes, and no parts."""
        return not (self.index.magnitudes or self.linear.parts.are_shared)

    @cached_property
    def weights(self) -> Array:
        """In base 2, by feature id."""
        weights, bias = self.linear.weights, self.linear.bias
        return np.append(weights, bias) if self.encoding.has_bias else weights

    def scores(self, featuresets: Iterable[Featureset], place: Callable[[int], str]) -> Array:
        """Base-2 scores, by featureset and label."""
        return self.linear.scores(self.index.encode(featuresets, place))

    def ids_for(self, label: int | None) -> Array:
        """The ids of a label's weights, or of all, without the bias."""
        if label is None:
            return np.arange(self.encoding.n_pairs)
        outputs = self.linear.parts.members()[label]
        return np.flatnonzero(np.isin(self.linear.layout.outputs, outputs))

    def describe(self, ids: Array) -> list[WeightedFeature]:
        """The weights with these ids, none of which is in the bias."""
        cells = zip(self.encoding.keys(ids), self.linear.weights[ids].tolist())
        return [WeightedFeature(*key, weight) for key, weight in cells]

    def pruned(self) -> "DictModel":
        """The model without its weights of zero, and the features that have no others."""
        old, (linear, remains) = self.encoding, prune(self.linear, self.index.features)
        index = FeatureIndex(list(compress(self.index.features, remains.tolist())))
        return DictModel.of(self.labels, index, linear, old.has_bias, old.outputs)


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
