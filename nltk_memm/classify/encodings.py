"""NLTK's encodings, which number (feature, label) pairs, and the models that they make."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from nltk.classify.maxent import BinaryMaxentFeatureEncoding, GISEncoding

from ..checks import brief
from ..kernels import Array
from ..linear.sparse import Layout, Rows, offsets
from .featuresets import BAD_INPUT, Featureset, check_featureset
from .labels import in_given_order
from .model import DictModel, SparseEncoding, WeightedFeature


def check_encoding(encoding: Any) -> None:
    if not all(hasattr(encoding, method) for method in ("encode", "labels", "length")):
        raise TypeError(f"expected a MaxentFeatureEncodingI, got {brief(encoding)}")
    if not len(list(encoding.labels())):
        raise ValueError("the encoding has no labels")


def as_sparse(encoding: Any) -> tuple[SparseEncoding, Array] | None:
    """Our encoding of the same model, and the given one's id for each of ours, if it is known.

    Its features for unseen values are left out: they fire alike for every label, and cancel.
    """
    if isinstance(encoding, SparseEncoding):
        return encoding, np.arange(encoding.length())
    if type(encoding) not in (BinaryMaxentFeatureEncoding, GISEncoding):
        return None  # a subclass may encode in any way
    labels = in_given_order(encoding.labels())
    numbers = {label: number for number, label in enumerate(labels)}
    ids = {
        ((name, value), numbers[label]): f_id
        for (name, value, label), f_id in encoding._mapping.items()
        if label in numbers
    }
    bias = [encoding._alwayson[label] for label in labels] if encoding._alwayson else []
    sparse, places = SparseEncoding.of_pairs(labels, ids, has_bias=bool(bias))
    pairs = np.array(list(ids.values()), np.intp)[np.argsort(places)]
    return sparse, np.append(pairs, np.array(bias, np.intp))


def as_model(encoding: Any, weights: Array) -> "DictModel | JointModel":
    """The fastest way to score by an encoding and its base-2 weights."""
    if isinstance(encoding, SparseEncoding):
        return encoding.model(weights)
    if not (known := as_sparse(encoding)):
        return JointModel(in_given_order(encoding.labels()), encoding, weights)
    sparse, ids = known
    # GIS's correction feature is a constant less one for each feature that fires.
    correction = weights[-1] if type(encoding) is GISEncoding else 0
    return sparse.model(weights[ids] - correction)


@dataclass(frozen=True)
class JointModel:
    """Scores by calling an encoding of any kind, once for each label."""

    labels: list[Any]
    encoding: Any
    weights: Array  # base 2

    def scores(self, featuresets: Iterable[Featureset], place: Callable[[int], str]) -> Array:
        rows, layout, ids = joint_rows(self.encoding, featuresets, place)
        cells = rows.examples() * len(self.labels) + layout.outputs[rows.columns]
        amounts = self.weights[ids[rows.columns]] * rows.values
        scores = np.bincount(cells, amounts, rows.size * len(self.labels)).astype(float)
        return scores.reshape(rows.size, len(self.labels))

    def ids_for(self, label: int | None) -> Array:
        """The ids of a label's weights, or of all, without the bias."""
        if label is None:
            return np.array(list(self._keys) or range(len(self.weights)), np.intp)
        if not self._keys:
            raise ValueError("this encoding does not say which label a feature is for")
        wanted = self.labels[label]
        return np.array([f_id for f_id, key in self._keys.items() if key[2] == wanted], np.intp)

    def describe(self, ids: Array) -> list[WeightedFeature]:
        """An encoding without NLTK's mapping gives its description as the name, and no more."""
        keys = (self._keys.get(i) or (self.encoding.describe(i), None, None) for i in ids.tolist())
        weights = self.weights[ids].tolist()
        return [WeightedFeature._make((*key, weight)) for key, weight in zip(keys, weights)]

    @cached_property
    def _keys(self) -> dict[int, tuple[Hashable, ...]]:
        mapping = getattr(self.encoding, "_mapping", {})
        return {i: key for key, i in mapping.items() if isinstance(key, tuple) and len(key) == 3}


def joint_rows(
    encoding: Any, featuresets: Iterable[Featureset], place: Callable[[int], str]
) -> tuple[Rows, Layout, Array]:
    """Rows with a column for each (id, label) that fires, their layout, and each column's id."""
    labels, length = in_given_order(encoding.labels()), encoding.length()
    cells: list[int] = []
    values: list[float] = []
    sizes: list[int] = []
    for featureset in featuresets:
        row: dict[int, float] = {}
        try:
            for number, label in enumerate(labels):
                for f_id, value in encoding.encode(featureset, label):
                    is_id = isinstance(f_id, (int, np.integer)) and 0 <= f_id < length
                    if not (is_id and -np.inf < value < np.inf):
                        wanted = f"an id below {length} and a finite value"
                        problem = f"the encoding must give {wanted}, but gave {f_id, value}"
                        raise ValueError(f"{place(len(sizes))}: {problem}")
                    if value:
                        cell = int(f_id) * len(labels) + number
                        row[cell] = row.get(cell, 0) + value
        except BAD_INPUT as error:
            if hasattr(featureset, "items") or isinstance(error, AttributeError):
                check_featureset(featureset, place(len(sizes)))
            raise
        cells += row
        values += row.values()
        sizes.append(len(row))
    distinct, columns = np.unique(np.array(cells, np.int64), return_inverse=True)
    ids, label_numbers = np.divmod(distinct, len(labels))
    rows = Rows(offsets(np.array(sizes, int)), columns.astype(np.uint32), np.array(values, float))
    return rows, Layout.of_pairs(np.arange(len(ids)), label_numbers, len(ids)), ids
