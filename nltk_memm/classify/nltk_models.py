"""To and from NLTK's models: naive Bayes, and encodings, which number (feature, label) pairs."""

import math
import sys
from collections.abc import Hashable, ItemsView, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from nltk.classify.maxent import BinaryMaxentFeatureEncoding, GISEncoding

from ..checks import brief
from ..kernels import Array
from ..linear import Layout, Rows, as_rows
from ..linear.sparse import offsets
from .featuresets import (
    BAD_INPUT,
    FLOATS,
    UNSEEN,
    Feature,
    Featureset,
    Magnitude,
    Place,
    check_featureset,
    read_each,
)
from .labels import Outputs, in_given_order
from .model import DictModel
from .vectorizer import FeatureIndex


class ModelEncoding(BinaryMaxentFeatureEncoding):
    """A `DictModel` as NLTK sees it: what each weight is for, without the weights."""

    _unseen = None

    def __init__(self, model: DictModel) -> None:
        self.model = model.with_weights(np.broadcast_to(0.0, model.n_weights))
        self._labels, self._length = model.labels, model.n_weights
        self._alwayson = dict(zip(model.labels, range(model.n_pairs, model.n_weights))) or None

    def encode(self, featureset: Featureset, label: Hashable) -> list[tuple[int, float]]:
        row, vector = as_rows(self.model.index.encode([featureset], lambda _: "featureset")), []
        for column, amount in zip(row.columns.tolist(), row.explicit_values().tolist()):
            name, value = self.model.index.features[column]
            for output in self._outputs_of.get(label, ()):
                if (f_id := self._mapping.get((name, value, output))) is not None:
                    vector.append((f_id, amount if isinstance(value, Magnitude) else 1))
        if self._alwayson and label in self._alwayson:
            vector.append((self._alwayson[label], 1))
        return vector

    def describe(self, f_id: int) -> str:
        if not 0 <= f_id < self._length:
            raise ValueError(f"bad feature id {f_id}")
        if f_id >= self.model.n_pairs:
            return f"label is {self._labels[f_id - self.model.n_pairs]!r}"
        ((name, value, output),) = self.model.keys(np.array([f_id]))
        verb = "has" if self.model.outputs.parts.are_shared else "is"
        return f"{name}=={value!r} and label {verb} {output!r}"

    @cached_property
    def _mapping(self) -> dict[tuple[Hashable, ...], int]:
        pairs = zip(self.model.keys(np.arange(self.model.n_pairs)), count())
        return _MappingWithMagnitudes(pairs) if self.model.index.magnitudes else dict(pairs)

    @cached_property
    def _outputs_of(self) -> dict[Hashable, list[Hashable]]:
        names, members = self.model.outputs.names, self.model.outputs.parts.members()
        return {label: [names[n] for n in outputs] for label, outputs in zip(self._labels, members)}


class _MappingWithMagnitudes(dict[Any, int]):
    """Tells `nltk.classify.maxent.save_maxent_params` why not, before it overwrites any file."""

    def __iter__(self) -> Iterator[Any]:
        self._refuse("_reject_tab_file_separators")
        return super().__iter__()

    def items(self) -> ItemsView[Any, int]:  # type: ignore[override]
        self._refuse("tupdict2tab")  # NLTK 3.10.0 begins here
        return super().items()

    def _refuse(self, function: str) -> None:
        if sys._getframe(2).f_code.co_name == function:
            raise ValueError(
                "NLTK's tab files hold only categories, and this model has magnitudes: "
                "use classifier.save(path), or train with numeric=False"
            )


def check_encoding(encoding: Any) -> None:
    if not all(hasattr(encoding, method) for method in ("encode", "labels", "length")):
        raise TypeError(f"expected a MaxentFeatureEncodingI, got {brief(encoding)}")
    if not len(list(encoding.labels())):
        raise ValueError("the encoding has no labels")


def as_blank_model(encoding: Any) -> tuple[DictModel, Array] | None:
    """The model of an encoding whose kind is known, and the encoding's id for each weight.

    Its features for unseen values are left out: they fire alike for every label, and cancel.
    """
    if isinstance(encoding, ModelEncoding):
        return encoding.model, np.arange(encoding.length())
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
    model, places = _blank_model(labels, ids, has_bias=bool(bias))
    pairs = np.array(list(ids.values()), np.intp)[np.argsort(places)]
    return model, np.append(pairs, np.array(bias, np.intp))


def as_model(encoding: Any, weights: Array) -> DictModel | JointModel:
    """The fastest way to score by an encoding and its base-2 weights."""
    if isinstance(encoding, ModelEncoding):
        return encoding.model.with_weights(weights)
    if not (known := as_blank_model(encoding)):
        return JointModel(in_given_order(encoding.labels()), encoding, weights)
    model, ids = known
    # GIS's correction feature is a constant less one for each feature that fires.
    correction = weights[-1] if type(encoding) is GISEncoding else 0
    return model.with_weights(weights[ids] - correction)


@dataclass(frozen=True)
class JointModel:
    """Scores by calling an encoding of any kind, once for each label."""

    labels: list[Any]
    encoding: Any
    weights: Array  # base 2

    def scores(self, featuresets: Iterable[Featureset], place: Place) -> Array:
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

    def keys(self, ids: Array) -> list[tuple[Any, ...]]:
        """The (name, value, label) of some ids. Without NLTK's mapping, a name alone is known."""
        return [self._keys.get(i) or (self.encoding.describe(i), None, None) for i in ids.tolist()]

    @cached_property
    def _keys(self) -> dict[int, tuple[Hashable, ...]]:
        mapping = getattr(self.encoding, "_mapping", {})
        return {i: key for key, i in mapping.items() if isinstance(key, tuple) and len(key) == 3}


def joint_rows(
    encoding: Any, featuresets: Iterable[Featureset], place: Place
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


class Unconverted(dict[Feature, list[float]]):
    """Each feature's base-2 weight for each label, looked up in a binary encoding when first met.

    `nltk.ne_chunk` loads its model anew for each sentence, and converting all of it each time would
    cost more than it saves.
    """

    def __init__(self, encoding: Any, labels: list[Hashable], weights: Array) -> None:
        self._mapping, self._labels, self._weights = encoding._mapping, labels, weights
        bias = encoding._alwayson or {}
        self._bias = [weights.item(bias[label]) if bias else 0.0 for label in labels]
        # Converting takes about a microsecond for each weight, and starting Numba half a second.
        # By this many calls, several times that has been saved over NLTK's own classifier.
        self.calls_left = 20_000 + len(weights) // 20

    @classmethod
    def of(cls, encoding: Any, labels: list[Hashable], weights: Array) -> Unconverted | None:
        """`None` for other encodings, and for infinite weights, which need care."""
        is_binary = type(encoding) is BinaryMaxentFeatureEncoding
        return cls(encoding, labels, weights) if is_binary and np.isfinite(weights).all() else None

    def __missing__(self, feature: Feature) -> list[float]:
        name, value = feature
        if isinstance(value, FLOATS) and math.isinf(value):
            raise ValueError(name)
        ids = [self._mapping.get((name, value, label)) for label in self._labels]
        self[feature] = row = [0.0 if f_id is None else self._weights.item(f_id) for f_id in ids]
        return row

    def logprobs(self, featuresets: Iterable[Featureset], place: Place) -> Array:
        """[featureset, label], in base 2."""
        sums = read_each(self._scores, featuresets, place)
        self.calls_left -= len(sums)
        scores = np.array(sums).reshape(len(sums), len(self._labels))
        return scores - np.logaddexp2.reduce(scores, axis=1, keepdims=True)

    def _scores(self, featureset: Featureset) -> list[float]:
        return list(map(sum, zip(self._bias, *map(self.__getitem__, featureset.items()))))


def from_naive_bayes(model: Any) -> DictModel:
    """Naive Bayes as the log-linear model that it is: its weights are log probabilities."""
    labels, distributions = list(model.labels()), model._feature_probdist
    values: dict[Any, dict[Any, None]] = {}
    for (_, name), distribution in distributions.items():
        values.setdefault(name, {UNSEEN: None}).update(dict.fromkeys(distribution.samples()))
    features = [(name, value) for name in values for value in values[name]]
    pairs = ((feature, label) for feature in features for label in range(len(labels)))
    blank, _ = _blank_model(labels, pairs, has_bias=True)
    likelihoods = [
        distributions[label, name].logprob(value) if (label, name) in distributions else -np.inf
        for name, value in features
        for label in labels
    ]
    bias = [model._label_probdist.logprob(label) for label in labels]
    weights = np.array(likelihoods + bias, float)
    weights[weights <= -1e300] = -np.inf  # NLTK's stand-in for log(0)
    # Only differences between labels count. Centred weights can be ranked, and admit new labels.
    rows = weights.reshape(-1, len(labels))
    rows -= np.ma.masked_invalid(rows).mean(axis=1, keepdims=True).filled(0)
    return blank.with_weights(weights)


def _blank_model(
    labels: list[Any], pairs: Iterable[tuple[Feature, int]], has_bias: bool
) -> tuple[DictModel, Array]:
    """The model of these (feature, label number) pairs, and the id of each."""
    features: dict[Feature, int] = {}
    cells = [
        features.setdefault(feature, len(features)) * len(labels) + label
        for feature, label in pairs
    ]
    distinct, ids = np.unique(np.array(cells, np.int64), return_inverse=True)
    layout = Layout.of_pairs(*np.divmod(distinct, len(labels)), len(features))
    index = FeatureIndex(list(features))
    return DictModel.blank(labels, index, layout, has_bias, Outputs.plain(labels)), ids
