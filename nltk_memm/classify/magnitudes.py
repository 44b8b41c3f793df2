"""Magnitudes and vectors: the dense block, and what a missing value means.

Where most examples have a magnitude, a missing one is unknown. A neutral value, its *fill*, stands
in for it, and the feature (name, MISSING) flags the gap, which may be telling. Otherwise it is 0.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import numpy as np

from ..kernels import Array
from ..linear import Matrix, Rows, as_matrix, as_rows, side_by_side
from ..storage import Marker
from .featuresets import (
    BAD_INPUT,
    FLOATS,
    MISSING,
    Feature,
    Featureset,
    Magnitude,
    Place,
    as_vector,
    check_featureset,
    is_missing,
    pack_floats,
)

_SAMPLE = 1000  # examples: enough for a median
_ENOUGH_FOR_A_LABEL = 20  # examples: the median of fewer counts for less


@dataclass
class Vectors:
    """The values of one name, copied as they are read."""

    length: int
    has_floats: bool  # lists of nothing but ints are likelier ids than magnitudes
    examples: list[int] = field(default_factory=list)
    _numbers: bytearray = field(default_factory=bytearray)
    _dtype: type = np.float32

    @classmethod
    def like(cls, value: Any, is_declared: bool) -> Vectors:
        if isinstance(value, list):
            as_vector(value)  # a list of words is no vector of any length
        if not (length := np.size(value)):
            raise ValueError("an empty vector")
        return cls(length, is_declared)

    def append(self, example: int, value: Any) -> None:
        vector = as_vector(value)
        if len(vector) != self.length:
            raise ValueError("a vector of another length")
        if vector.dtype != np.float32 and self._dtype is np.float32:
            widened = np.frombuffer(self._numbers, np.float32).astype(float)
            self._numbers, self._dtype = bytearray(widened.tobytes()), float
        self._numbers += np.ascontiguousarray(vector, self._dtype).data
        self.examples.append(example)
        if not self.has_floats:
            self.has_floats = vector is value or any(isinstance(item, FLOATS) for item in value)

    def values(self, n_examples: int) -> Array:
        """[example, position], with NaN for the examples that have no vector."""
        found: Array = np.frombuffer(self._numbers, self._dtype).reshape(-1, self.length)
        if len(found) == n_examples:
            return found
        values: Array = np.full((n_examples, self.length), np.nan, self._dtype)
        values[self.examples] = found
        return values


class DenseBlock:
    """The magnitudes that have a fill: first the plain ones, then the positions of each vector."""

    def __init__(self, features: list[Feature]) -> None:
        self._plain: dict[Hashable, list[int]] = {}  # the columns of each name
        self._vectors: dict[Hashable, list[int]] = {}
        flags: dict[Hashable, int] = {}  # the column of (name, MISSING)
        for column, (name, value) in enumerate(features):
            if value is MISSING:
                flags[name] = column
            elif type(value) is Magnitude and value.fill is not None:
                group = self._plain if value.position is None else self._vectors
                group.setdefault(name, []).append(column)
        by_name = self._plain | self._vectors
        columns = list(chain.from_iterable(by_name.values()))
        self.names = set(by_name)
        self._columns = np.array(columns, np.uint32)
        self._owners = [features[column][0] for column in columns]
        self._fills = np.array([features[column][1].fill for column in columns])
        self._firsts = [at for at, column in enumerate(columns) if not features[column][1].position]
        self._has_flag = np.array([name in flags for name in by_name], bool)
        self._flags = np.array([flags[name] for name in by_name if name in flags], np.uint32)

    def read(self, featureset: Featureset) -> bytes:
        """The block's values for one example, packed. A missing one is NaN."""
        values = list(map(featureset.get, self._plain, repeat(math.nan)))
        try:
            numbers = pack_floats(values)
        except BAD_INPUT:
            numbers = pack_floats([math.nan if is_missing(value) else value for value in values])
        for name, columns in self._vectors.items():
            value = featureset.get(name)
            vector = np.full(len(columns), np.nan) if is_missing(value) else as_vector(value)
            if len(vector) != len(columns):
                raise ValueError(name)
            numbers += vector.astype(float, copy=False).tobytes()
        return numbers

    def beside(self, rows: Rows, values: Array, place: Place) -> Matrix:
        """The matrix of the sparse `rows` and the block's `values`, with gaps filled and flagged.

        A name is flagged only where all of its values are missing.
        """
        block = values.reshape(rows.size, len(self._columns))
        if not np.isfinite(block).all():
            for example, at in np.argwhere(np.isinf(block))[:1].tolist():
                check_featureset({self._owners[at]: block.item(example, at)}, place(example))
            are_missing = np.isnan(block)
            np.copyto(block, self._fills, where=are_missing)
            by_name = np.logical_and.reduceat(are_missing, self._firsts, axis=1)
            gaps = as_rows(by_name[:, self._has_flag])
            rows = side_by_side(rows, gaps._replace(columns=self._flags[gaps.columns])).sparse
        return Matrix(rows, block, self._columns)


def with_magnitudes(
    features: list[Feature],
    rows: Rows,
    vectors: dict[Hashable, Vectors],
    labels: Sequence[Hashable],
    place: Place,
) -> tuple[list[Feature], Matrix]:
    """In training: choose the dense block and its fills, and give the final features and matrix.

    A new magnitude comes with a `Marker` as its value. Those of a model that continues stay as
    they are.
    """
    dense = _dense_columns(features, rows)
    rows, numbers = _split_off(rows, dense, len(features))
    blocks = [numbers] if dense else []
    flagged = {name for name, value in features if value is MISSING}
    known = {name for name, value in features if type(value) is Magnitude}

    fills = dict(zip(dense, _neutral_values(numbers, labels)))
    features = [
        (name, Magnitude(fills.get(column)) if value is Marker.MAGNITUDE else value)
        for column, (name, value) in enumerate(features)
    ]
    with_gaps = [features[dense[at]][0] for at in np.flatnonzero(np.isnan(numbers).any(axis=0))]
    features += [(name, MISSING) for name in with_gaps if name not in flagged]

    for name, its_vectors in vectors.items():
        blocks.append(values := its_vectors.values(rows.size))
        lacks = np.isnan(values).all(axis=1)
        if lacks.any() and name not in flagged:
            features.append((name, MISSING))
        if name not in known:
            is_common = lacks.mean() < 0.5
            neutral = _neutral_values(values, labels) if is_common else [0.0] * its_vectors.length
            features += [(name, Magnitude(fill, position)) for position, fill in enumerate(neutral)]

    if not blocks:
        return features, as_matrix(rows)
    values = np.hstack(blocks) if len(blocks) > 1 else blocks[0]  # which spares a copy
    return features, DenseBlock(features).beside(rows, values, place)


def _dense_columns(features: list[Feature], rows: Rows) -> list[int]:
    """The columns of the plain magnitudes for which missing does not mean 0."""
    counts = rows.count_columns(len(features))
    new = np.array([value is Marker.MAGNITUDE for _, value in features], bool)
    is_common = new & (counts > rows.size / 2)
    if is_common.sum() < new.sum() / 2:
        # Most magnitudes are sparse, as tf-idf is. The commonest words are no different, unless
        # their values keep well away from 0, as years do.
        for column in np.flatnonzero(is_common & (counts < rows.size)).tolist():
            sizes = np.abs(rows.values[rows.columns == column])
            is_common[column] = sizes.min() > sizes.max() / 2 > sizes.min() / 2
    for column, (_, value) in enumerate(features):
        if isinstance(value, Magnitude):
            is_common[column] = value.fill is not None and value.position is None
    return np.flatnonzero(is_common).tolist()


def _split_off(rows: Rows, columns: list[int], n_features: int) -> tuple[Rows, Array]:
    """The rows without these columns or any zeros, and the columns' values, NaN where missing."""
    is_moved = np.isin(np.arange(n_features), columns)
    moves, values = is_moved[rows.columns], rows.explicit_values()
    block = np.full((rows.size, len(columns)), np.nan)
    places = (np.cumsum(is_moved) - 1)[rows.columns[moves]]
    block[rows.examples()[moves], places] = values[moves]
    rest = rows.select(~moves & (values != 0))
    return Rows(rest.starts, rest.columns) if (rest.values == 1).all() else rest, block


def _neutral_values(block: Array, labels: Sequence[Hashable]) -> list[float]:
    """For each column, a value that favours no label: the mean of the labels' medians."""
    by_label: dict[Hashable, list[int]] = {}
    for example in np.random.default_rng(0).permutation(len(block))[:_SAMPLE].tolist():
        by_label.setdefault(labels[example] if labels else None, []).append(example)
    medians, shares, columns = [], [], np.arange(block.shape[1])
    for examples in by_label.values():
        sample = block[examples].astype(float)
        is_given = np.isfinite(sample)
        ranked = np.sort(np.where(is_given, sample, np.nan), axis=0)  # NaN comes last
        counts = is_given.sum(axis=0)
        medians.append(ranked[(counts - 1) // 2, columns] / 2 + ranked[counts // 2, columns] / 2)
        shares.append(counts.clip(max=_ENOUGH_FOR_A_LABEL))
    return np.nansum(np.divide(shares, np.sum(shares, 0).clip(1)) * medians, axis=0).tolist()
